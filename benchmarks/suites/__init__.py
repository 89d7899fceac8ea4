"""The asv suites.

asv imports this package as `suites`, beside whichever commit of smoothcheck it has installed. So the
imports within it are relative, and smoothcheck is imported only once a benchmark is set up: what
that commit lacks is skipped.
"""
