"""The picture of an answer is that of any regression: its coefficients beside better ones."""

from smoothcheck.problems.regression.plot import draw

__all__ = ["draw"]
