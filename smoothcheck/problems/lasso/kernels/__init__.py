"""The LASSO's compiled code.

All of it minimises |y - X h|^2 / 2 + sum(penalty |h|). The dual of that is the point nearest to y whose
correlation with each column is at most that column's penalty.
"""
