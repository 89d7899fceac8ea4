from properties.suite import Properties
from smoothcheck.problems import perceptron


class TestPerceptron(Properties):
    problem = perceptron.PROBLEM
    holds = "B1 B3 B4 B5 B6 B7"
    refuted = "B2"
