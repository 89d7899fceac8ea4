"""The benchmark gate: `python -m benchmarks.gate BASE` compares HEAD with BASE on this machine."""
