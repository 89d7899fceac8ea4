"""What is true of 2-OPT, and which steps of the lecture's proof are not."""

from smoothcheck.core.claims import LECTURE, Claim
from smoothcheck.problems.two_opt.claims import chances, gains, runs

CLAIMS = (
    Claim(
        "A1",
        "In l1, each coordinate adds 0 or +-2 times the gap between its two middle values to a swap's gain",
        gains.gain_formula,
        f"{LECTURE}, proof of Lemma 3.2",
    ),
    Claim(
        "A2",
        "With u, v and x fixed, at most three values of y1 give one value of S1, so a bad swap is unlikely",
        chances.conditioning_fails,
        f"{LECTURE}, proof of Lemma 3.2",
        refutes=True,
        note="S1 is constant once y1 passes v1 and x1. With u = (0, 0), x = (t, t) and v = (2t, 2t), the "
        "gain is 4t for every y beyond v, so for eps = 5t the swap is almost surely bad.",
    ),
    Claim(
        "A3",
        "An l1 swap gains between 0 and eps with probability at most 2 phi eps, and some swap does with "
        "probability at most phi eps n(n-1)(n-2)(n-3)/2",
        chances.bad_swaps_are_rare,
        f"{LECTURE}, Lemma 3.2",
        note="The lemma holds, but not by the lecture's proof (A2). The gain has slope 0 or +-2 in each of "
        "the 8 coordinates, and by A1 a bad swap has a non-zero slope in at least two of them.",
    ),
    Claim(
        "A4",
        "Under any rule, the mean number of l1 swaps is at most phi n^6 ln n; in each run, the swaps times "
        "the least gain used are at most the fall in length, which is at most 2n",
        runs.smoothed_steps,
        f"{LECTURE}, Theorem 3.1",
        note="phi is 1/sigma in the lecture, whose sigma is an area. The bound on the mean is billions "
        "of swaps where runs make dozens, so the verdict is vacuous. The test fails if a run breaks its own "
        "inequality or stops short of a 2-optimum. A3 is the step of the proof that samples can test.",
    ),
    Claim(
        "A5",
        "Gains of exactly zero survive noise: in l1, 1/9 of the swaps on uniform points have one",
        chances.ties_survive,
        f"{LECTURE}, section 3.2",
        note="The lecture rightly counts a swap as bad only if its gain is strictly between 0 and eps.",
    ),
    Claim(
        "A6",
        "Swapping whenever the float delta is below 0 implements 2-OPT",
        gains.floats_cycle,
        f"{LECTURE}, section 3.1, read in floats",
        refutes=True,
        note="On (0.2, 0), (0, 0.1), (0, 0.2), (0, 0), a swap and its reverse both have a negative float "
        "delta and an exact gain of 0, so the search cycles. Use exact signs (A7) or a threshold.",
    ),
    Claim(
        "A7",
        "A float gain has the right sign beyond 2^-50 of its four distances, and exact arithmetic "
        "settles the rest, in l1 and l2",
        gains.exact_signs,
        "rounding analysis",
    ),
    Claim(
        "A8",
        "On 8g points there is an improving sequence of 2^(g+3) - 14 swaps, in l1 and in l2",
        runs.exponential_sequences,
        "Englert, Roeglin & Voecking",
        note="Only the scripted order is exponential: the rules first and best finish quickly. The l1 "
        "coordinates come from a search, and are not those of the paper.",
    ),
    Claim(
        "A9",
        "A swap's four-point gain equals the change in length, whatever the rest of the tour",
        gains.locality,
        f"{LECTURE}, equation (3)",
    ),
    Claim(
        "A10",
        "With g the least positive gain of any swap, every improving sequence ends at a 2-optimum within "
        "(fall in length)/g <= 2n/g swaps",
        runs.condition_number,
        f"{LECTURE}, section 3.2",
    ),
    Claim(
        "two-opt-descent",
        "Every step of every rule swaps two edges of the tour and strictly shortens it",
        runs.strict_descent,
        f"{LECTURE}, section 3.1",
    ),
    Claim(
        "two-opt-local-optimum",
        "Every rule ends at a tour that no swap improves, in exact arithmetic",
        runs.local_optimality,
        f"{LECTURE}, section 3.1",
    ),
    Claim(
        "two-opt-fast-paths",
        "Under first and nearby, floats settle every tie without Python's integers in 95% of runs: in l1, "
        "on repeated points and along a line",
        runs.floats_settle_ties,
    ),
    Claim(
        "two-opt-agreement",
        "Reference and jitted code make identical swaps under first and best, from any start or none",
        runs.agreement,
    ),
)
