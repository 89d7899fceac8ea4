"""Drives the float kernels from a program to a proposed basis: scaling, Phase I and Phase II."""

import math
from dataclasses import dataclass

import numpy as np

from smoothcheck.core.types import Floats, Ints
from smoothcheck.problems.lp.kernels import dual, primal
from smoothcheck.problems.lp.kernels.algebra import CAPPED, INFEASIBLE, LOST, OPTIMAL, balance, invert
from smoothcheck.problems.lp.types import PINNED, RULES, seeded_draws

_NO_TRAIL, _ONE = np.empty((0, 0)), np.ones(1)


@dataclass(slots=True)
class Proposal:
    """The basis at which a float method stopped, and why it stopped. Nothing is proved yet."""

    basis: Ints
    edges: Floats
    ending: int = OPTIMAL
    index: int = -1
    """The violated row, or the position of the endless edge."""
    steps: int = 0
    trail: Floats | None = None


@dataclass(slots=True)
class Program:
    """A x <= b with balanced columns. Scaling columns by powers of two changes no rule's path."""

    A: Floats
    b: Floats
    sizes: Floats
    """Each row's largest entry before scaling."""
    scales: Floats
    rescaled: bool = False

    @classmethod
    def balanced(cls, A: Floats, b: Floats) -> "Program":
        sizes, scales = np.empty(A.shape[0]), np.empty(A.shape[1])
        rescaled = balance(A, sizes, scales)
        return cls(A * scales if rescaled else A, b, sizes, scales, rescaled)

    def costs(self, c: Floats) -> Floats:
        return c * self.scales if self.rescaled else c

    def unscaled(self, state: Proposal) -> Proposal:
        if self.rescaled:
            state.edges *= self.scales
            state.edges[state.basis == PINNED] /= self.scales[state.basis == PINNED, None]
        if state.trail is not None:
            state.trail *= self.scales
        return state


def by_dual(A: Floats, b: Floats, c: Floats, limit: int) -> Proposal:
    """The dual simplex method on the data as they are, which settles most programs."""
    d = len(c)
    basis, edges = np.empty(d, np.int64), np.zeros((d, d))
    return Proposal(basis, edges, *dual.run(A, b, c, limit, basis, edges))


def polished(A: Floats, b: Floats, c: Floats, limit: int, state: Proposal) -> Proposal:
    """A second try: balanced columns, a fresh inverse, and primal pivots to undo the shifts of c."""
    program = Program.balanced(A, b)
    costs = program.costs(c)
    if program.rescaled:
        state = by_dual(program.A, b, costs, limit)
    if state.ending != CAPPED and not invert(program.A, state.basis, state.edges):
        state.ending = LOST
    if state.ending == OPTIMAL:
        _walk(program, state, primal.STEEPEST, costs, seeded_draws(0, len(b)), limit)
    return program.unscaled(state)


def by_rule(
    A: Floats, b: Floats, c: Floats, rule: str, seed: int, start: Floats | None, limit: int, trail: int
) -> Proposal:
    """The primal simplex method with one of the textbook rules in both phases."""
    program, draws, code, d = Program.balanced(A, b), seeded_draws(seed, len(b)), RULES.index(rule), len(c)
    state, x = Proposal(np.empty(d, np.int64), np.zeros((d, d))), np.empty(d)
    state.basis.fill(PINNED)
    state.edges.ravel()[:: d + 1] = 1
    primal.walk(
        program.A, b, c, c, draws[1, :-1] * program.sizes, program.scales, primal.NEAREST, -1, d,
        state.basis, state.edges, x, _NO_TRAIL,
    )  # fmt: skip
    _phase_one(program, state, code, x, draws, limit)
    if state.ending != OPTIMAL:
        return program.unscaled(state)
    u = None
    if start is not None:
        _walk(program, state, code, program.costs(start), draws, limit)
        if state.ending == OPTIMAL:
            u, state.steps = program.costs(start), 0
    _walk(program, state, code, program.costs(c), draws, limit, u, trail=trail)
    return program.unscaled(state)


def _phase_one(program: Program, state: Proposal, rule: int, x: Floats, draws: Floats, limit: int) -> None:
    """Relaxes the rows outside the basis by t >= 0 and minimises t, unless x is feasible already."""
    n, d = program.A.shape
    lifted, sides = np.zeros((n + 1, d + 1)), np.empty(n + 1)
    if (first := primal.relax(program.A, program.b, program.sizes, state.basis, x, lifted, sides)) < 0:
        return
    sizes, scales = np.concatenate((program.sizes, _ONE)), np.concatenate((program.scales, _ONE))
    relaxed = Proposal(np.array([*state.basis.tolist(), first], np.int64), np.empty((d + 1, d + 1)), LOST)
    if invert(lifted, relaxed.basis, relaxed.edges):
        _walk(Program(lifted, sides, sizes, scales), relaxed, rule, lifted[n], draws, limit, goal=n)
    state.steps, state.ending = relaxed.steps, CAPPED if relaxed.ending == CAPPED else LOST
    if relaxed.ending != OPTIMAL:
        return
    if n in (rows := relaxed.basis.tolist()):
        dropped = rows.index(n)
    else:  # The multipliers are a Farkas vector: a row that has one is violated at the others' vertex.
        multipliers = -relaxed.edges[:, d] * sizes[relaxed.basis]
        dropped = np.argmax(np.where(relaxed.basis == PINNED, -1, multipliers))
    state.index, relaxed.basis[dropped] = rows[dropped], rows[d]
    state.basis = relaxed.basis[:d]
    if invert(program.A, state.basis, state.edges):
        state.ending = OPTIMAL if state.index == n else INFEASIBLE


def _walk(
    program: Program,
    state: Proposal,
    rule: int,
    c: Floats,
    draws: Floats,
    limit: int,
    u: Floats | None = None,
    goal: int = -1,
    trail: int = 0,
) -> None:
    """Pivots from a feasible basis to the end, in stretches between which the inverse is renewed."""
    A, (n, d) = program.A, program.A.shape
    drawn, nudge, x = np.empty(d), np.empty(n), np.empty(d)
    primal.draw_objective_and_nudge(A, program.sizes, draws, state.basis, drawn, nudge)
    if rule == primal.BLAND:
        nudge.fill(0)
    u, vertices, first = drawn if u is None else u, np.empty((trail, d)), state.steps
    best, improved = -math.inf, first
    stretch, most_without_gain = 40 + 2 * d, 1000 + 20 * (n + d)
    while True:
        state.ending, state.index, steps = primal.walk(
            A, program.b, c, u, nudge, program.scales, rule, goal, min(limit - state.steps, stretch),
            state.basis, state.edges, x, vertices[state.steps - first :],
        )  # fmt: skip
        state.steps += steps
        if state.ending != CAPPED or state.steps == limit:
            break
        if (value := float(c @ x)) > best:
            best, improved = value, state.steps
        if state.steps - improved > most_without_gain or not invert(A, state.basis, state.edges):
            state.ending = LOST
            break
    if trail:
        state.trail = vertices[: state.steps - first + 1]
