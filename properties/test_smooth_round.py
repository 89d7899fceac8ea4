from properties.suite import Properties
from smoothcheck.problems import smooth_round


class TestSmoothRound(Properties):
    problem = smooth_round.PROBLEM
    holds = "D1 D2 D3 D5"
    refuted = "D4 D6 D8"
