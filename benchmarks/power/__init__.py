"""The power of `fuzz` against plain Hypothesis, on the corpus: `python -m benchmarks.power --help`."""
