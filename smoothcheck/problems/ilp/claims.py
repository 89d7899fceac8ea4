"""The dynamic program is right and pseudopolynomial at constant width; the widths are what they say."""

import functools
import itertools
import sys

import numpy as np
from hypothesis import strategies as st

from smoothcheck.core.claims import SLIDES, Evidence, claim, claims_in, require
from smoothcheck.core.trial import FALLBACKS, Trial, few_fallbacks, generators
from smoothcheck.core.types import Floats, Instance, Ints, Result, Rng
from smoothcheck.problems.ilp.families import band, mix_rows
from smoothcheck.problems.ilp.reference import reference
from smoothcheck.problems.ilp.solver.dynamic_program import solve
from smoothcheck.problems.ilp.solver.widths import branchwidth, connectivity, decompose, width
from smoothcheck.problems.ilp.types import Tree

_CUNNINGHAM_GEELEN = (
    'Cunningham & Geelen, "On Integer Programming and the Branch-Width of the Constraint Matrix"'
)
_ROUNDING = 1e-13
"""The error allowed in an objective, as a share of its terms."""
_LARGE = (100, 200)
"""Numbers of columns at which only a narrow tree keeps the tables small."""
_NARROW = 3
"""The branchwidth of the families `banded` and `tree`, at most."""


def _require_optimal(instance: Instance, result: Result, best: float | None) -> None:
    """`best` is the optimal value, or None if no point is feasible."""
    require((result.answer is None) == (best is None), f"{result.status}, but the optimum is {best}")
    if best is not None:
        x, c, upper = result.answer, instance["c"], instance["upper"]
        require((x >= 0).all() and (x <= upper).all(), f"{x} is out of bounds")
        require((instance["A"] @ x == instance["b"]).all(), f"{x} is not feasible")
        require(abs(c @ x - best) <= _ROUNDING * (np.abs(c) @ upper), f"{c @ x} is not the optimum, {best}")


def _optimum_by_enumeration(A: Ints, b: Ints, c: Floats, upper: Ints) -> float | None:
    points = np.indices((upper + 1).tolist()).reshape(len(c), -1).T
    values = points[(points @ A.T == b).all(axis=1)] @ c
    return values.max() if len(values) else None


def _with_known_optimum(rng: Rng, A: Ints, costs: Floats, bound: int) -> tuple[Instance, float]:
    """A program with this matrix and bound, and its optimal value.

    A random point is made optimal. The objective is a combination of the rows, which is constant on the
    feasible set, plus the size of each cost toward any bound at which the point lies.
    """
    upper, best = np.full(len(costs), bound), rng.integers(0, bound + 1, len(costs))
    outward = np.select([best == bound, best == 0], [1, -1], 0)
    sizes = np.abs(costs) / (np.abs(costs).max() or 1)
    c = rng.normal(size=len(A)) @ A + outward * sizes
    return {"A": A, "b": A @ best, "c": c, "upper": upper}, c @ best


def _shuffle_columns(rng: Rng, A: Ints) -> Ints:
    return A[:, rng.permutation(A.shape[1])]


@claim("D7", source=f"{SLIDES}; {_CUNNINGHAM_GEELEN}")
def dynamic_program_is_optimal_and_pseudopolynomial_at_constant_width(trial: Trial) -> Evidence:
    """Dynamic programming over a branch decomposition solves signed, bounded integer programs, with at
    most (R + 1)^(k - 1) states a node at width k, where R is the greatest range of a row.

    The main theorem is for non-negative matrices; bounds on the variables take the place of that.
    It doesn't make ROUND fast, as the width sits in the exponent and ROUND's grows linearly (D6).
    """
    seen = []

    def matches_enumeration(instance: Instance) -> None:
        best = _optimum_by_enumeration(**instance)
        for tree in (None, decompose(instance["A"]).tree):
            _require_optimal(instance, solve(**instance, tree=tree), best)

    def keeps_few_states(case: tuple[Instance, Rng], shuffled: bool = False, mixed: bool = False) -> None:
        instance, rng = case
        sparse = _shuffle_columns(rng, instance["A"]) if shuffled else instance["A"]
        A = mix_rows(rng, sparse) if mixed else sparse
        found = decompose(A)
        require(found.upper <= _NARROW, f"found a tree of width {found.upper}, where {_NARROW} is possible")
        for bound in (1, 3, 6):
            program, best = _with_known_optimum(rng, A, instance["c"], bound)
            result = solve(**program, tree=found.tree)
            _require_optimal(program, result, best)
            # Mixing rows maps states one to one, so the smaller ranges of the sparse rows still bound them.
            row_range = int((np.abs(sparse) @ program["upper"]).max())
            allowed = len(found.tree.spans) * (row_range + 1) ** (_NARROW - 1)
            require(result.steps <= allowed, f"{result.steps} states, but the bound is {allowed}")
            seen.append((result.steps, allowed, A.shape[1]))

    instances = trial.problem.instances
    bands = st.tuples(instances(size=_LARGE, family="banded"), generators())
    trees = st.tuples(instances(size=_LARGE, family="tree"), generators())
    trial.for_all(instances(size=(1, 7)), matches_enumeration, 60)
    trial.for_all(bands, keeps_few_states, 3)
    trial.for_all(bands, functools.partial(keeps_few_states, shuffled=True), 3)
    trial.for_all(bands, functools.partial(keeps_few_states, mixed=True), 3)
    trial.for_all(trees, keeps_few_states, 3)
    states, allowed, columns = max(seen)
    return Evidence(f"{states:,} states, {columns} columns", f"{allowed:,}")


def _branchwidth_by_definition(A: Ints) -> int:
    @functools.cache
    def narrowest(columns: frozenset[int]) -> int:
        splits = (
            frozenset(half) for k in range(1, len(columns)) for half in itertools.combinations(columns, k)
        )
        below = min((max(narrowest(half), narrowest(columns - half)) for half in splits), default=1)
        return max(connectivity(A, columns), below)

    return narrowest(frozenset(range(A.shape[1])))


@claim("ilp-branchwidth")
def branchwidth_meets_its_definition_and_its_bounds(trial: Trial) -> Evidence:
    """The exact branchwidth meets its definition in exact ranks, and lies within `decompose`'s bounds."""

    def matrices(columns: int) -> st.SearchStrategy[Ints]:
        """Each family is narrow, so the rows of several instances are stacked to reach greater widths."""
        rows = trial.problem.instances(size=columns).map(lambda instance: instance["A"])
        return st.lists(rows, min_size=1, max_size=3).map(np.vstack)

    def meets_the_definition(A: Ints) -> None:
        computed, defined = branchwidth(A), _branchwidth_by_definition(A)
        require(computed == defined, f"the branchwidth is {defined}, not {computed}")

    def lies_within_the_bounds(A: Ints) -> None:
        found, exact = decompose(A), branchwidth(A)
        require(found.lower <= exact <= found.upper, f"{exact} is not in {found.lower}..{found.upper}")
        cuts = [*found.tree.clusters(), *([j] for j in range(A.shape[1]))]
        widest = max(connectivity(A, columns) for columns in cuts)
        require(
            found.upper == width(A, found.tree) == widest, f"the tree has width {widest}, not {found.upper}"
        )

    trial.for_all(st.integers(1, 7).flatmap(matrices), meets_the_definition, 30)
    # This is the fewest columns at which `decompose` has to guess.
    trial.for_all(matrices(15), lies_within_the_bounds, 20)
    return Evidence("equal, and within bounds")


def _solve_without_a_tree(rng: Rng, A: Ints) -> Result:
    """Solves a random feasible program with this matrix, within a million states."""
    upper = np.full(A.shape[1], 2)
    return solve(A, A @ rng.integers(0, 3, len(upper)), rng.normal(size=len(upper)), upper, max_states=10**6)


@claim("ilp-fast-paths")
def bands_are_solved_in_column_order_and_found_when_hidden(trial: Trial) -> Evidence:
    """In 95% of runs a banded program is solved in the order of its columns, without a race among trees;
    shuffled, the race solves it within a million states; with its rows mixed too, 95% of guessed trees
    have width at most 7.
    """
    rng, columns = trial.rng, 60
    runs = (_solve_without_a_tree(rng, band(rng, columns)) for _ in range(trial.count(30)))
    fallbacks = trial.answered_by("column-order", runs, "banded programs")

    def is_solved_when_shuffled(case: tuple[Instance, Rng]) -> None:
        instance, rng = case
        result = _solve_without_a_tree(rng, _shuffle_columns(rng, instance["A"]))
        require(result.status == "optimal", f"a shuffled band ends {result.status}")

    bands = trial.problem.instances(size=_LARGE, family="banded")
    trial.for_all(st.tuples(bands, generators()), is_solved_when_shuffled, 3)

    # With its rows mixed too, no row is sparse, and only the greedy order finds the band.
    hidden = [_shuffle_columns(rng, mix_rows(rng, band(rng, columns))) for _ in range(trial.count(14))]
    wide = sum(decompose(A).upper > 7 for A in hidden)
    trial.at_most(wide, len(hidden), FALLBACKS, "a hidden band gets a tree wider than 7")
    return few_fallbacks(fallbacks + wide)


def _random_tree(rng: Rng, n: int) -> Tree:
    roots, merges = list(range(n)), []
    for node in range(n, 2 * n - 1):
        merges.append([roots.pop(int(rng.integers(len(roots)))) for _ in range(2)])
        roots.append(node)
    return Tree.from_merges(merges)


@claim("ilp-agreement")
def solver_and_reference_agree_on_any_tree(trial: Trial) -> Evidence:
    """On any tree, reference and jitted keep as many states and agree."""

    def agree(instance: Instance, tree: Tree) -> None:
        jitted, textbook = solve(**instance, tree=tree), reference(**instance, tree=tree)
        _require_optimal(instance, jitted, textbook.objective)
        _require_optimal(instance, textbook, jitted.objective)
        # The test modulo a prime may keep a useless state, about once in two billion.
        require(0 <= jitted.steps - textbook.steps <= 1, f"{jitted.steps} states against {textbook.steps}")

    def agree_on_a_random_tree(case: tuple[Instance, Rng]) -> None:
        instance, rng = case
        agree(instance, _random_tree(rng, len(instance["c"])))

    def agree_on_a_narrow_tree(instance: Instance) -> None:
        agree(instance, decompose(instance["A"]).tree)

    problem = trial.problem
    small = problem.instances(size=(1, 9), family=[name for name in problem.family if name != "wide-bounds"])
    narrow = problem.instances(size=(15, 40), family=["tree", "flow", "mixed-band"])
    trial.for_all(st.tuples(small, generators()), agree_on_a_random_tree, 60)
    trial.for_all(narrow, agree_on_a_narrow_tree, 12)
    return Evidence("same optima and states")


CLAIMS = claims_in(sys.modules[__name__])
