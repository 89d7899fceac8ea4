"""The perceptron: a halfspace through the origin that separates labelled points."""

from smoothcheck.problems.perceptron.jitted import solve
from smoothcheck.problems.perceptron.reference import reference

__all__ = ["reference", "solve"]
