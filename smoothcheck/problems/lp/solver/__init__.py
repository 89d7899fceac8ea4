"""`solve`, in `methods`: floats propose a basis, and a proof or exact arithmetic decides.

`phases` drives the float kernels, `exact` carries on in rationals, `halfspace` is the route by way of the
perceptron, and `certificates` checks any of their results.
"""
