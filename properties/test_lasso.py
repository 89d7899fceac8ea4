from properties.suite import Properties
from smoothcheck.problems import lasso


class TestLasso(Properties):
    problem = lasso.PROBLEM
    holds = "D11"
