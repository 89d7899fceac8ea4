from properties.suite import Properties
from smoothcheck.problems import knapsack


class TestKnapsack(Properties):
    problem = knapsack.PROBLEM
    holds = "E1 E2 E3"
