"""The code whose measurements release 0.1.0 stored beside it. Any edit makes it other code."""

import smoothcheck


def rounds(X):
    yield from X


def peak(values):
    """One step on the family, and many once noise has moved the first value."""
    yield from range(2 + 9 * bool(values[0]))


PROBLEM = smoothcheck.Problem(
    name="peak",
    families=[smoothcheck.Family("zeros", lambda rng, n: {"values": 0 * rng.random(n)})],
    check=lambda instance, answer: True,
    reference=peak,
)
