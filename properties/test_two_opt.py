from properties.suite import Properties
from smoothcheck.problems import two_opt


class TestTwoOpt(Properties):
    problem = two_opt.PROBLEM
    holds = "A1 A3 A5 A7 A8 A9 A10"
    refuted = "A2 A6"
    vacuous = "A4"
