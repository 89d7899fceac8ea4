from properties.suite import Properties
from smoothcheck.problems import best_subset


class TestBestSubset(Properties):
    problem = best_subset.PROBLEM
    holds = "D9"
