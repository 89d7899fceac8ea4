"""What the regression problems share: their promise about X, noise and moves that keep it, and exact losses.

The promise is that columns are exactly dependent, or conditioned at most 1e8 after scaling. In between,
the optimum needs coefficients that floats cannot carry, and a correct variant would be blamed for it.
"""

from collections.abc import Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from smoothcheck.core import exact
from smoothcheck.core.errors import InputError
from smoothcheck.core.grades import Scale, condition_scale, entry_scales
from smoothcheck.core.inputs import as_floats, as_layout, same_length
from smoothcheck.core.noise import in_range, nudge
from smoothcheck.core.options import Setting
from smoothcheck.core.types import Floats, Instance, Rng

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CONDITION = 1e8
EPSILON = 2.0**-52
INPUTS = {
    "X": "rows x columns; the columns are exactly dependent, or conditioned at most 1e8 after scaling",
    "y": "the target, one value a row",
}
AXES: dict[str, tuple[str | None, ...]] = {"X": ("rows", "columns"), "y": ("rows",)}

_ROUNDING = 1e-13
"""A singular value below this share of the largest may be an exact zero."""
_LEAST_WIDE_NOISE = 1e-5
_NORMS = (1e-153, 1e153)
"""Squares of norms in this range are ordinary floats."""


def as_shaped(X: Any, y: Any) -> tuple[Floats, Floats]:
    """A caller's design and target, checked but for the values of X, which may stay in Fortran order."""
    by_columns = type(X) is np.ndarray and X.ndim == 2 and X.flags.f_contiguous
    X, y = as_layout("X", X.T, 2).T if by_columns else as_layout("X", X, 2), as_floats("y", y, 1)
    if not X.size:
        raise InputError(f"X must have at least one row and one column, but has shape {X.shape}")
    same_length("y", len(y), "rows of X", len(X))
    return X, y


def as_data(X: Any, y: Any) -> tuple[Floats, Floats]:
    """A caller's design and target, checked and in C order."""
    return as_shaped(as_floats("X", X, 2), y)


def rescale(X: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The columns of X and then y, as rows with norms in [1/2, 1) or 0, and what each was divided by.

    The divisors are powers of two, so no bit is lost and exact dependence stays exact.
    """
    vectors = np.empty((X.shape[1] + 1, len(y)))
    vectors[:-1], vectors[-1] = X.T, y
    norms = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    if not _NORMS[0] <= norms.min() <= norms.max() <= _NORMS[1]:
        outside = ((norms < _NORMS[0]) | (norms > _NORMS[1])) & vectors.any(axis=1)
        if outside.any():
            name = "y" if outside[-1] else f"column {outside.argmax()} of X"
            raise InputError(f"the norm of {name} is outside [{_NORMS[0]:g}, {_NORMS[1]:g}]: rescale it")
    scales = np.ldexp(1.0, np.frexp(norms)[1])
    vectors /= scales[:, None]
    return vectors, scales


def in_units(h: Floats, scales: Floats) -> Floats:
    """Coefficients of the rescaled data, in the units of the original."""
    with np.errstate(over="ignore"):
        h = h * (scales[-1] / scales[:-1]) + 0.0
    if not np.isfinite(h).all():
        raise InputError("the coefficients overflow: bring X and y to nearer scales")
    return h


def magnitudes(values: Floats) -> Any:
    """The root mean square of a vector, or of each column of a matrix."""
    return np.sqrt(np.einsum("i...,i...->...", values, values) / len(values))


def _unit_columns(X: Floats) -> tuple[Floats, Floats]:
    """The non-zero columns, as they are and scaled to norm 1."""
    norms = np.sqrt(np.einsum("ij,ij->j", X, X))
    if not norms.all():
        X, norms = X[:, norms > 0], norms[norms > 0]
    return X, X / norms


def _spectrum(unit: Floats) -> Floats:
    """The singular values as shares of the largest, descending."""
    values = np.linalg.svd(unit, compute_uv=False)
    return values / values[0]


def condition(X: Floats) -> float:
    """The condition number of the scaled columns, exact dependence aside."""
    _, unit = _unit_columns(X)
    spectrum = _spectrum(unit) if unit.size else np.ones(1)
    return 1 / float(spectrum[spectrum > _ROUNDING][-1])


def scales(instance: Instance, setting: Setting) -> list[Scale]:
    """The figures that say whether X and y are ordinary."""
    return [*entry_scales(instance["X"], instance["y"]), condition_scale(condition(instance["X"]))]


def _has_near_twins(X: Floats, unit: Floats) -> bool:
    """Whether two columns are almost, but not exactly, parallel."""
    cosines = unit.T @ unit
    close = np.abs(cosines) > 1 - 1e-12
    if np.count_nonzero(close) == len(close):
        return False
    i, j = np.nonzero(close)
    apart = np.linalg.norm(unit[:, i] - unit[:, j] * np.sign(cosines[i, j]), axis=0)
    pivot = np.abs(X).argmax(axis=0)[i]
    parallel = (X[:, i] * X[pivot, j] == X[:, j] * X[pivot, i]).all(axis=0)
    return bool(((apart < 2 / CONDITION) & ~parallel).any())


def well_posed(X: Floats) -> bool:
    """Whether X keeps the promise, as a whole and in each pair of columns."""
    X, unit = _unit_columns(X)
    if min(X.shape) <= 1:
        return True
    spectrum = _spectrum(unit)
    rank = int(np.count_nonzero(spectrum >= 1 / CONDITION))
    if rank == X.shape[1]:
        return True
    if _has_near_twins(X, unit):
        return False
    if rank == len(X):
        return True
    from flint import fmpz_mat

    return spectrum[rank] < _ROUNDING and fmpz_mat(exact.integers(X)[0].tolist()).rank() == rank


def repair(instance: Instance) -> Instance | None:
    """The instance with X and y in range; None if X then breaks the promise."""
    X, y = in_range(instance["X"]), in_range(instance["y"])
    return instance | {"X": X, "y": y} if X.size and well_posed(X) else None


def _in_range_like(changed: Floats, values: Floats) -> Floats:
    """The changed values in the usual range, unless they come from a user's that were not."""
    kept = in_range(changed)
    return kept if (kept == changed).all() or (in_range(values) == values).all() else changed


def _jitter(values: Floats, sigma: float, rng: Rng) -> Floats:
    return _in_range_like(values + sigma * magnitudes(values) * rng.standard_normal(values.shape), values)


def perturb_target(instance: Instance, sigma: float, rng: Rng) -> Instance:
    """Gaussian noise on y, of sigma times its root mean square."""
    return instance | {"y": _jitter(instance["y"], sigma, rng)}


def perturb_data(instance: Instance, sigma: float, rng: Rng) -> Instance:
    """The same noise on y and on each column, except that X stays as it is if it would break the promise.

    Faint noise turns exact dependence into the near dependence that is ruled out. With more columns than
    rows that can happen within any subset, unseen in the whole, so there X takes no faint noise at all.
    """
    noisy, X = perturb_target(instance, sigma, rng), instance["X"]
    if (len(X) >= X.shape[1] or sigma >= _LEAST_WIDE_NOISE) and well_posed(X := _jitter(X, sigma, rng)):
        noisy["X"] = X
    return noisy


NOISE = {"gaussian": perturb_data, "target": perturb_target}


def mutate(instance: Instance, rng: Rng) -> Instance | None:
    """One small change to X or y, made on scaled columns so that each keeps its own magnitude."""
    key = "X" if rng.random() < 0.6 else "y"
    values = instance[key]
    exponents = np.frexp(magnitudes(values))[1]
    moved = nudge(np.ldexp(values, -exponents).T, rng).T
    moved = _in_range_like(np.ldexp(moved, exponents - np.frexp(magnitudes(moved))[1], order="C"), values)
    return instance | {key: moved} if key == "y" or well_posed(moved) else None


def residual_error(X: Floats, y: Floats, h: Floats) -> Floats:
    """A bound on the rounding error in each entry of `y - X @ h`."""
    return (len(h) + len(y) + 2) * EPSILON * (np.abs(X) @ np.abs(h) + np.abs(y))


def exact_residuals(X: Floats, y: Floats, h: Floats) -> tuple[NDArray[Any], Fraction]:
    """Python integers and their unit, whose product is y - X h exactly."""
    used = np.flatnonzero(h)
    data, e = exact.integers(np.column_stack([y, X[:, used]]))
    weights, f = exact.integers(np.append(1.0, -h[used]))
    return data @ weights, Fraction(1, 1 << (e + f))


def draw(axes: "Axes", instance: Instance, answer: Any, evidence: Mapping[str, Any]) -> None:
    """The coefficients that came back beside better ones, each in units of its column's size."""
    sizes = magnitudes(instance["X"])
    places = np.arange(len(sizes))
    bars = {"returned": answer, "better": evidence.get("better")}
    shown = {label: np.ravel(h).astype(float) * sizes for label, h in bars.items() if h is not None}
    for shift, (label, heights) in enumerate((shown or {"column size": sizes}).items()):
        axes.bar(places + 0.4 * shift - 0.2 * (len(shown) > 1), heights, 0.4, label=label)
    axes.set(xlabel="column", ylabel="coefficient x column size" if shown else "root mean square")
    axes.locator_params(axis="x", integer=True)
    axes.legend()
