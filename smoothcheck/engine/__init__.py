"""Runs variants and claims in worker processes. Names no problem and prints nothing."""
