"""What is true of 2-OPT, and which steps of the lecture's proof are not."""

from smoothcheck.core.claims import claims_in
from smoothcheck.problems.two_opt.claims import gains, probabilities, runs

CLAIMS = claims_in(gains, probabilities, runs)
