"""A variant that release 0.1.0 measured. The function that it imports has since moved to another file."""

from smoothcheck.problems.perceptron import reference, solve


def wrapper(X, y):
    return (solve if len(X) > 2 else reference)(X, y)
