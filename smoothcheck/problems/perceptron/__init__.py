"""The perceptron: a halfspace through the origin that separates labelled points."""

from smoothcheck.problems.perceptron.call import Run
from smoothcheck.problems.perceptron.jitted import solve
from smoothcheck.problems.perceptron.problem import PROBLEM
from smoothcheck.problems.perceptron.reference import reference

instances = PROBLEM.instances

__all__ = ["PROBLEM", "Run", "instances", "reference", "solve"]
