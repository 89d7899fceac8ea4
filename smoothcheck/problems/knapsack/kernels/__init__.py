"""The compiled code of the knapsack methods."""
