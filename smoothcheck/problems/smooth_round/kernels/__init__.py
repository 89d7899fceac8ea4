"""The compiled search of a truncated program. `solver.search` drives it."""
