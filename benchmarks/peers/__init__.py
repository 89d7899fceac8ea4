"""The race against other libraries: `python -m benchmarks.peers`. A module a problem; see `harness`."""
