from properties.suite import Properties
from smoothcheck.problems import ilp


class TestIlp(Properties):
    problem = ilp.PROBLEM
    holds = "D7"
