"""asv suites, the race against peers, and the corpus of variants that measures the power of `fuzz`."""
