"""What a variant's `answer` must satisfy.

`oracle` finds the truth, `terms` scales the tolerances, `status` judges a wrong status, and `ordinary` says
on which programs a violation is a fault.
"""
