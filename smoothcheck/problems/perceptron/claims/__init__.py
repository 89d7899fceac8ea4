"""The perceptron's theorems, tested on the jitted solver and on the noise that `fuzz` and `measure` use."""

from smoothcheck.core.claims import claims_in
from smoothcheck.problems.perceptron.claims import agreement, convergence, smoothed

CLAIMS = claims_in(convergence, smoothed, agreement)
