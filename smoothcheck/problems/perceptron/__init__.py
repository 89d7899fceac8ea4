"""The perceptron: a halfspace through the origin that separates labelled points."""

from smoothcheck.problems.perceptron.problem import PROBLEM
from smoothcheck.problems.perceptron.reference import reference
from smoothcheck.problems.perceptron.solver import solve
from smoothcheck.problems.perceptron.types import PerceptronResult

instances = PROBLEM.instances

__all__ = ["PROBLEM", "PerceptronResult", "instances", "reference", "solve"]
