"""The dynamic program is right and pseudopolynomial at constant width; the widths are what they say."""

import functools
import itertools
from collections.abc import Iterator

import numpy as np

from smoothcheck.core.claims import SLIDES, Claim, Evidence, require
from smoothcheck.core.trial import FALLBACKS, Trial, few_fallbacks
from smoothcheck.core.types import Instance, Ints, Result, Rng
from smoothcheck.problems.ilp import families
from smoothcheck.problems.ilp.problem import PROBLEM
from smoothcheck.problems.ilp.reference import reference
from smoothcheck.problems.ilp.solver import solve
from smoothcheck.problems.ilp.tree import Tree
from smoothcheck.problems.ilp.widths import branchwidth, connectivity, decompose, width

_COLUMNS = 200


def _random_tree(rng: Rng, n: int) -> Tree:
    roots, merges = list(range(n)), []
    for node in range(n, 2 * n - 1):
        merges.append([roots.pop(int(rng.integers(len(roots)))) for _ in range(2)])
        roots.append(node)
    return Tree.from_merges(merges)


def _require_optimal(instance: Instance, result: Result, best: float | None) -> None:
    require((result.answer is None) == (best is None), f"{result.status}, but the optimum is {best}")
    if best is not None:
        x, c, upper = result.answer, instance["c"], instance["upper"]
        require((x >= 0).all() and (x <= upper).all(), f"{x} is out of bounds")
        require((instance["A"] @ x == instance["b"]).all(), f"{x} is not feasible")
        require(abs(c @ x - best) <= 1e-13 * (np.abs(c) @ upper), f"{c @ x} is not the optimum, {best}")


def _matches_enumeration(instance: Instance) -> None:
    points = np.indices(instance["upper"] + 1).reshape(len(instance["c"]), -1).T
    values = points[(points @ instance["A"].T == instance["b"]).all(axis=1)] @ instance["c"]
    for tree in (None, decompose(instance["A"]).tree):
        _require_optimal(instance, solve(**instance, tree=tree), values.max() if len(values) else None)


def _narrow_matrices(rng: Rng) -> Iterator[tuple[Ints, Ints]]:
    """Matrices as the solver gets them, each with a sparse form of the same rows."""
    band, tree = families.band(rng, _COLUMNS), families.hierarchy(rng, _COLUMNS)
    shuffled = band[:, rng.permutation(_COLUMNS)]
    yield from ((band, band), (shuffled, shuffled), (families.mix_rows(rng, band), band), (tree, tree))


def _pseudopolynomial(trial: Trial) -> Evidence:
    """At width k a node's states differ in k - 1 dimensions, so in that many rows of the sparse form."""
    trial.for_all(PROBLEM.instances(size=(1, 7)), _matches_enumeration, 60)
    rng, most = trial.rng, (0, 0)
    for _ in range(trial.count(1)):
        for A, sparse in _narrow_matrices(rng):
            found = decompose(A)
            require(found.upper <= 3, f"found only a tree of width {found.upper}, where 3 is possible")
            for bound in (1, 3, 6):
                # The planted point is optimal: c is a combination of the rows, plus pulls toward its bounds.
                upper, best = np.full(_COLUMNS, bound), rng.integers(0, bound + 1, _COLUMNS)
                pull = rng.random(_COLUMNS) * ((best == bound).astype(int) - (best == 0))
                c = rng.normal(size=len(A)) @ sparse + pull
                instance = {"A": A, "b": A @ best, "c": c, "upper": upper}
                result = solve(**instance, tree=found.tree)
                _require_optimal(instance, result, c @ best)
                allowed = len(found.tree.spans) * int((np.abs(sparse) @ upper).max() + 1) ** 2
                require(result.steps <= allowed, f"{result.steps} states, but the bound is {allowed}")
                most = max(most, (result.steps, allowed))
                trial.cases += 1
    return Evidence(f"{most[0]:,} states, {_COLUMNS} columns", f"{most[1]:,}")


def _solved_without_a_tree(rng: Rng, A: Ints) -> Result:
    upper = np.full(A.shape[1], 2)
    return solve(A, A @ rng.integers(0, 3, len(upper)), rng.normal(size=len(upper)), upper, max_states=10**6)


def _first_tree_answers(trial: Trial) -> Evidence:
    """A band is narrow as it stands. Shuffled, it passes the limit on states unless a guess restores it."""
    rng = trial.rng
    runs = (_solved_without_a_tree(rng, families.band(rng, 60)) for _ in range(trial.count(30)))
    fallbacks = trial.answered_by("column-order", runs, "banded programs")
    for _ in range(trial.count(2)):
        shuffled = _solved_without_a_tree(rng, families.band(rng, _COLUMNS)[:, rng.permutation(_COLUMNS)])
        require(shuffled.status == "optimal", f"a shuffled band ends {shuffled.status}")
        trial.cases += 1
    # With its rows mixed too, no row is sparse, and only the greedy order finds the band.
    hidden = [families.mix_rows(rng, families.band(rng, 60)) for _ in range(trial.count(14))]
    wide = sum(decompose(A[:, rng.permutation(60)]).upper > 7 for A in hidden)
    trial.at_most(wide, len(hidden), FALLBACKS, "a hidden band gets a tree wider than 7")
    return few_fallbacks(fallbacks + wide)


def _agreement(trial: Trial) -> Evidence:
    def agree(instance: Instance) -> None:
        n, rng = len(instance["c"]), np.random.default_rng(np.abs(instance["b"]))
        tree = _random_tree(rng, n) if n <= 9 else decompose(instance["A"]).tree
        ours, textbook = solve(**instance, tree=tree), reference(**instance, tree=tree)
        _require_optimal(instance, ours, textbook.objective)
        _require_optimal(instance, textbook, ours.objective)
        # The test modulo a prime may keep a useless state, about once in two billion.
        require(0 <= ours.steps - textbook.steps <= 1, f"{ours.steps} states against {textbook.steps}")

    small = [name for name in PROBLEM.family if name != "wide-bounds"]
    trial.for_all(PROBLEM.instances(size=(1, 9), family=small), agree, 60)
    trial.for_all(PROBLEM.instances(size=(15, 40), family=["tree", "flow", "mixed-band"]), agree, 12)
    return Evidence("same optima and states")


def _branchwidth_by_definition(A: Ints) -> int:
    @functools.cache
    def narrowest(columns: frozenset[int]) -> int:
        splits = (
            frozenset(half) for k in range(1, len(columns)) for half in itertools.combinations(columns, k)
        )
        below = min((max(narrowest(half), narrowest(columns - half)) for half in splits), default=1)
        return max(connectivity(A, columns), below)

    return narrowest(frozenset(range(A.shape[1])))


def _widths(trial: Trial) -> Evidence:
    rng = trial.rng
    for _ in range(trial.count(10)):
        small = rng.integers(-2, 3, (rng.integers(1, 5), rng.integers(1, 8)))
        require(
            branchwidth(small) == _branchwidth_by_definition(small), f"wrong branchwidth of {small.tolist()}"
        )
        A = rng.integers(-2, 3, (rng.integers(2, 9), 15))
        A *= rng.random(A.shape) < rng.uniform(0.2, 1)
        found, true = decompose(A), branchwidth(A)
        require(found.lower <= true <= found.upper, f"{true} is not in {found.lower}..{found.upper}")
        cuts = [*found.tree.clusters(), *([j] for j in range(15))]
        widest = max(connectivity(A, columns) for columns in cuts)
        require(
            found.upper == width(A, found.tree) == widest, f"the tree has width {widest}, not {found.upper}"
        )
        trial.cases += 2
    return Evidence("equal, and within bounds")


CLAIMS = (
    Claim(
        "D7",
        "Dynamic programming over a branch decomposition solves signed, bounded integer programs, with at "
        "most (R + 1)^(k - 1) states a node at width k, where R is the greatest range of a row",
        _pseudopolynomial,
        source=f'{SLIDES}; Cunningham & Geelen, "On Integer Programming and the Branch-Width of the '
        'Constraint Matrix"',
        note="The main theorem is for non-negative matrices; bounds on the variables take the place of that. "
        "It doesn't make ROUND fast, as the width sits in the exponent and ROUND's grows linearly (D6).",
    ),
    Claim(
        "ilp-branchwidth",
        "The exact branchwidth meets its definition in exact ranks, and lies within `decompose`'s bounds",
        _widths,
    ),
    Claim(
        "ilp-fast-paths",
        "In 95% of runs a banded program is solved in the order of its columns, without a race among trees; "
        "shuffled, the race solves it within a million states; with its rows mixed too, 95% of guessed trees "
        "have width at most 7",
        _first_tree_answers,
    ),
    Claim("ilp-agreement", "On any tree, reference and jitted keep as many states and agree", _agreement),
)
