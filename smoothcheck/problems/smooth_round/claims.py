"""Kaul & Gordon's argument, step by step: what holds, and a witness for each step that doesn't."""

import dataclasses
import itertools
import math
from fractions import Fraction

import numpy as np

from smoothcheck.core.claims import SLIDES, Claim, Evidence, require
from smoothcheck.core.trial import FALLBACKS, Trial
from smoothcheck.core.types import Instance, Rng
from smoothcheck.problems import best_subset, ilp, lasso
from smoothcheck.problems.regression.families import between, planted
from smoothcheck.problems.smooth_round import (
    adaptive,
    contract,
    equational,
    error_bounds,
    pipeline,
    smoothing,
)
from smoothcheck.problems.smooth_round.error_bounds import RNGS
from smoothcheck.problems.smooth_round.problem import PROBLEM
from smoothcheck.problems.smooth_round.program import Program, Solution, make_program
from smoothcheck.problems.smooth_round.reference import enumerate_grid


def _small_program(rng: Rng, most_columns: int = 4, most_rows: int = 6) -> Program:
    """Few enough points to enumerate. Some boxes leave out zero, and some data are signs, which tie."""
    columns = between(rng, 1, most_columns)
    s = between(rng, 1, min(columns, 2))
    X, y, h = planted(rng, between(rng, 1, most_rows), columns, s, 0.5)
    if rng.random() < 0.25:
        X, y = np.sign(X), np.rint(y)
    return make_program(X, y, s, 1, *smoothing.box(h + rng.normal(0, 0.7, columns), 0.6, 1))


def _plateau() -> Program:
    """Two equal rows with targets -1 and 1: every h between the targets has the same loss."""
    return make_program([[1], [1]], [-1, 1], 1, 2, [-8], [8])


def _require_same(ours: Solution, theirs: Solution) -> None:
    """A certified answer is the enumeration's only optimum; any other is within 2E of the best."""
    program, certificate = theirs.program, ours.certificate
    excess = program.value(ours.H) - program.value(theirs.H)
    require(0 <= excess <= 2 * certificate.error, f"{ours.H} is {float(excess):.3g} off the best, {theirs.H}")
    if ours.status == "optimal":
        require(excess == 0 < theirs.certificate.gap, f"{ours.H} was certified, but {theirs.H} is as good")
    else:
        gap = theirs.certificate.gap
        require(gap <= 4 * certificate.error, f"a gap of {float(gap):.3g}, above 4E, was not certified")
    if certificate.runner_up is not None:
        off = abs(Fraction(certificate.gap) - Fraction(theirs.certificate.gap))
        require(off <= 2 * certificate.error, f"the gap to the runner-up is off by {float(off):.3g}")


def _agreement(trial: Trial) -> Evidence:
    def on_a_program(instance: Instance) -> None:
        program = contract.program_of(instance)
        while program.points * len(program.y) > 3000 and program.s > 0:
            program = dataclasses.replace(program, s=program.s - 1)
        _require_same(adaptive.certify(program), enumerate_grid(program))

    def on_a_sample(rng: Rng) -> None:
        X, y, _ = planted(rng, between(rng, 2, 8), 4, 2, 0.25)
        ours = pipeline.solve(X, y, 2, k=1, noise=0.1)
        _require_same(ours, enumerate_grid(ours.program))

    def on_the_box(rng: Rng) -> None:
        """Both searches are given one program. Each end of its box is 2 to 3 half-steps from the seed."""
        X, y, _ = planted(rng, 24, 4, 2, 0.25)
        program, centre = pipeline.solve(X, y, 2, k=1, lam=0.1).program, lasso.reference(X, y, 0.1).answer
        reaches = np.array([2 * centre - program.low, program.high - 2 * centre])
        require(
            (np.abs(reaches - 2.5) < 0.6).all(), "the box is not the radius round the exact LASSO's answer"
        )

    trial.for_all(PROBLEM.instances(size=(1, 6)), on_a_program, 50)
    trial.for_all(RNGS, on_a_sample, 10)
    trial.for_all(RNGS, on_the_box, 5)
    return Evidence("same winner and gap")


def _fast_paths(trial: Trial) -> Evidence:
    """Without its relaxations the search is still right, by trying nearly every point."""
    samples, most = trial.count(30), 2000
    drawn = (planted(trial.rng, 24, 8, 3, 0.25) for _ in range(samples))
    runs = [pipeline.solve(X, y, 3, max_steps=most) for X, y, _ in drawn]
    fallbacks = trial.answered_by("first-bits", runs, "planted samples")
    slow = sum(run.status != "optimal" or not run.H.any() for run in runs)
    trial.at_most(slow, samples, FALLBACKS, f"no certified fit within {most} steps")
    trial.cases -= samples  # Both tests saw the same samples.
    steps = np.median([run.steps for run in runs])
    return Evidence(
        f"median {steps:.0f} steps; fallbacks: {fallbacks}", f"{most} steps; {FALLBACKS:.0%} of runs"
    )


def _round_is_the_milp(trial: Trial) -> Evidence:
    from scipy.optimize import Bounds, LinearConstraint, milp

    def against_highs(rng: Rng) -> None:
        program = _small_program(rng)
        model, least = program.model(), float(program.value(enumerate_grid(program).H))
        found = milp(
            model.costs,
            integrality=model.integer,
            bounds=Bounds(model.lower, model.upper),
            constraints=LinearConstraint(model.matrix, model.row_lower, model.row_upper),
            options={"mip_rel_gap": 0},
        )
        require(found.success and abs(found.fun - least) < 1e-4, f"the MILP gives {found.fun}, not {least}")

    def big_m(rng: Rng) -> None:
        X, y, _ = planted(rng, between(rng, 2, 6), 4, 2, 1.0)
        least = min(np.linalg.svd(X[:, pair])[1][-1] for pair in itertools.combinations(range(4), 2))
        largest = np.abs(best_subset.solve(X, y, 2, loss="l1").answer).max()
        require(largest <= 2 * np.abs(y).sum() / least, f"an optimum of DIRECT_1 reaches {largest:.3g}")

    h = adaptive.certify(make_program([[1]], [1], 1, 1, [-4], [4])).h[0]
    require(h == 1, f"x = y = 1 gives h = {h}")
    H = adaptive.certify(make_program([[1]], [0], 1, 0, [2], [3])).H[0]
    require(H == 0, f"a box above zero forces H = {H}")
    trial.for_all(RNGS, against_highs, 20)
    trial.for_all(RNGS, big_m, 10)
    return Evidence("MILP = enumeration")


def _certificate(trial: Trial) -> Evidence:
    counts = {"optimal": 0, "undecided": 0}

    def test(rng: Rng) -> None:
        plain = _small_program(rng)
        program = smoothing.smoothed(plain, 0.1 * (rng.random() < 0.7), 0.1 * (rng.random() < 0.3), rng)
        truth = enumerate_grid(program)
        for cap in 0, 1, 2, 3, 5, 8, None:
            solution = adaptive.certify(program, bits=0, max_bits=cap)
            _require_same(solution, truth)
            counts[solution.status] += 1

    trial.for_all(RNGS, test, 60)
    return Evidence(f"{counts['optimal']} of {sum(counts.values())} certified, all right", "gap > 2E")


def _noise_leaves_ties(trial: Trial) -> Evidence:
    for noise in (0.01, 0.1) * (draws := trial.count(50)):
        solution = adaptive.certify(program := smoothing.smoothed(_plateau(), noise, 0, trial.rng), bits=40)
        second = solution.certificate.runner_up
        tied = second is not None and (second != solution.H).any()
        tied = tied and second is not None and program.value(second) == program.value(solution.H)
        require(tied and solution.status == "undecided", f"noise of {noise} gave a winner, {solution.H}")
    trial.cases += 2 * draws
    return Evidence(f"exact tie in {2 * draws} of {2 * draws} draws", "gap > 0")


def _tilt_isolates(trial: Trial) -> Evidence:
    """On a loss that is flat in three two-valued entries, where the bound is all but attained."""
    tau, eps, samples = 0.01, 0.01 / 80, trial.count(1200)
    flat = make_program(np.ones((2, 3)), [-9, 9], 3, 2, [0, 0, 0], [1, 1, 1])
    bound, hits = eps * 2**flat.k * int((flat.choices - 1).sum()) / tau, 0
    for _ in range(samples):
        hits += adaptive.certify(smoothing.smoothed(flat, 0, tau, trial.rng), bits=40).certificate.gap <= eps
    trial.at_most(hits, samples, bound, "a gap of at most eps")

    def extra_loss(rng: Rng) -> None:
        plain = _small_program(rng)
        tilted = adaptive.certify(smoothing.smoothed(plain, 0, 0.2, rng))
        extra = plain.value(tilted.H) - plain.value(enumerate_grid(plain).H)
        require(extra <= 0.4 * plain.reach / 2**plain.k, f"the tilt costs {float(extra):.3g}, above 2 tau W")

    trial.for_all(RNGS, extra_loss, 20)
    freed = adaptive.certify(smoothing.smoothed(_plateau(), 0.1, tau, trial.rng))
    require(freed.status == "optimal", "the tilt left D4's witness tied")
    return Evidence(f"P = {hits / samples:.3f} +- {math.sqrt(bound / samples):.3f}", f"{bound:.3f}")


def _square_round(rng: Rng, side: int) -> equational.Equations:
    """ROUND on a Gaussian sample with M = D, at enough bits to leave it generic."""
    X, y, h = planted(rng, side, side, max(1, side // 4), 0.25)
    return equational.equations(
        make_program(X, y, max(1, side // 4), 3, *smoothing.box(h, 1, 3)).truncated(30)
    )


def _width_grows(trial: Trial) -> Evidence:
    widths = []
    for side in range(2, 9):
        # What is left of ROUND's matrix: the fit rows, in the columns of H and P.
        A = _square_round(trial.rng, side).A
        widths.append(ilp.branchwidth(A[:side, np.r_[:side, 2 * side : 3 * side]]))
        expected = math.ceil(2 * side / 3) + 1
        require(widths[-1] == expected, f"at M = D = {side} the minor has width {widths[-1]}, not {expected}")
        if side == 2:
            require(ilp.branchwidth(A) >= widths[-1], "ROUND's whole matrix is narrower than its minor")
    trial.cases += len(widths)
    for side in 12, 24, 48:
        # Any tree has an edge with a third to a half of the columns on one side; sample such cuts.
        minor = _square_round(trial.rng, side).A[:side, np.r_[:side, 2 * side : 3 * side]]
        cut = trial.rng.permutation(2 * side)[: between(trial.rng, 2 * side // 3, side)]
        require(ilp.connectivity(minor, cut) == len(cut) + 1, f"a balanced cut at D = {side} is narrow")
        trial.cases += 1
    return Evidence(f"D = 2..8: width {' '.join(map(str, widths))}", "constant")


def _grid_error_is_polynomial(trial: Trial) -> Evidence:
    least = math.inf
    for k in range(1, 25):
        program = make_program([[1]], [0.5 + 2.0 ** -(k + 1)], 1, k, *smoothing.box(np.zeros(1), 1, k))
        error, values = abs(adaptive.certify(program).h[0] - program.y[0]), int(program.choices[0])
        require(Fraction(1, values) <= error <= Fraction(2, values), f"{values} values leave {error:.3g}")
        least = min(least, error * values)
        trial.cases += 1
    return Evidence(f"error * K >= {least:.2f} R, K to 2^25", "exponentially small")


def _dynamic_program(trial: Trial) -> Evidence:
    states = []

    def test(rng: Rng) -> None:
        program = smoothing.smoothed(_small_program(rng, 3, 2), 0.1, 0.5, rng)
        truncated = program.truncated(1)
        result = ilp.solve(*equational.equations(truncated))
        require(result.status == "optimal", "the equational form is infeasible")
        H = result.answer[: len(program.low)] + np.minimum(program.low, 0)
        best = adaptive.certify(program, max_bits=1).H
        allowed = (H == 0) | ((program.low <= H) & (program.high >= H))
        require(
            allowed.all() and np.count_nonzero(H) <= program.s, f"the dynamic program's {H} is infeasible"
        )
        require(truncated.cost(H) == truncated.cost(best), f"the dynamic program gives {H}, not {best}")
        states.append(result.steps)

    trial.for_all(RNGS, test, 12)
    return Evidence(f"same optimum, {max(states):,} states")


CLAIMS = [
    Claim(
        "D1",
        "ROUND, as a mixed-integer program, is DIRECT_1 on the grid h = H / 2^k within the box",
        _round_is_the_milp,
        f"{SLIDES}, ROUND",
        note="The slides scale x and y alike, which fits H and not H / 2^k, and their box can forbid zero. "
        "Here y takes a further 2^k and both bounds are multiplied by I. The box may miss DIRECT_1's "
        "optimum: the only sure bound on |h| is 2 |y|_1 over the least singular value of any S columns.",
    ),
    Claim(
        "D2",
        "SMOOTHROUND's loss is within Eg + 2E + 2 |rho|_1 / M of that of any sparse h in the box",
        error_bounds.total,
        f"{SLIDES}, steps 1 to 3",
        note="The slides say only that the programs are nearly the same.",
    ),
    Claim(
        "D2-grid",
        "The nearest grid point is within sqrt(S) 2^-(k+1), and keeps every entry above 2^-(k+1)",
        error_bounds.grid,
        f"{SLIDES}, step 1",
    ),
    Claim(
        "D2-loss",
        "Moving to the grid changes the loss by at most Eg = 2^-(k+1) C_S",
        error_bounds.loss,
        f"{SLIDES}, step 1",
        note="C_S is the sum of the S largest column means of |X|.",
    ),
    Claim(
        "D2-perturbation",
        "Noise rho ~ N(0, r^2 I) on y changes the loss by at most |rho|_1 / M",
        error_bounds.perturbation,
        f"{SLIDES}, step 2",
    ),
    Claim(
        "D2-truncation",
        "Truncation to b bits changes the loss by at most E = 2^-(b+1) (W + 2^-k), W the largest |h|_1",
        error_bounds.truncation,
        f"{SLIDES}, step 3",
        note="A tilt is rounded with the data, and then E grows by 2^-(b+1) W / M.",
    ),
    Claim(
        "D3",
        "A truncated lead of more than 2E proves the one optimum, and a true gap above 4E is always proved",
        _certificate,
        f"{SLIDES}, step 3",
        note="The slides fix b in advance. Here it rises until the lead is proved, or to a cap.",
    ),
    Claim(
        "D4",
        "Noise on y opens a gap between the best grid point and the next",
        _noise_leaves_ties,
        f"{SLIDES}, step 3",
        refutes=True,
        note="Two points whose residuals have the same signs differ by an amount that y doesn't enter. "
        "With X = (1, 1) and y = (-1, 1) the optimum ties under every draw. D5 is the repair.",
    ),
    Claim(
        "D5",
        "With a tilt c.h, c uniform on [-tau, tau], P[gap <= eps] <= eps 2^k sum(K_d - 1) / tau",
        _tilt_isolates,
        f"{SLIDES}, step 3, repaired",
        note="The slides have no tilt. K_d counts the values of H_d, and the tilt costs at most 2 tau W.",
    ),
    Claim(
        "D6",
        "ROUND's constraint matrix has constant branchwidth",
        _width_grows,
        f"{SLIDES}, step 4",
        refutes=True,
        note="It has the minor [X | -I], for Gaussian X a uniform matroid, so its width is at least "
        "min(M, D, ceil((M + D) / 3)) + 1. That is linear in D, and no polynomial time follows.",
    ),
    Claim(
        "D8",
        "Polynomially many grid values leave an exponentially small error",
        _grid_error_is_polynomial,
        f"{SLIDES}, step 1",
        refutes=True,
        note="K values across a width of 2R leave an error of at least R / K. An inverse-polynomial error "
        "is enough to keep the support (D2-grid).",
    ),
    Claim(
        "round-by-branch-decomposition",
        "The dynamic program over a branch decomposition solves a tiny ROUND program exactly",
        _dynamic_program,
        f"{SLIDES}, step 4",
        note="Its tables grow exponentially with the width, so by D6 it reaches only tiny programs.",
    ),
    Claim(
        "smooth-round-fast-paths",
        "In 95% of runs on planted samples with 8 columns, the first truncation of the first draw answers; "
        "in 95%, the certificate takes at most 2000 steps",
        _fast_paths,
    ),
    Claim(
        "smooth-round-agreement",
        "Branch and bound finds the enumeration's winner, and its gap within 2E",
        _agreement,
    ),
]
