"""The perceptron's numba code: the update `rules`, the quick `scan` of rows, and exact `signs`."""
