"""The numba code: the `primal` and `dual` simplex methods, the `proof` of a basis, and their `algebra`."""
