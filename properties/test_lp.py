from properties.suite import Properties
from smoothcheck.problems import lp


class TestLp(Properties):
    problem = lp.PROBLEM
    holds = "B8 C1 C2 C3 C5 C6 C7"
