"""The exact comparison of two swaps' gains, for kernels.

A float filter settles most. Ties in l1, between equal edges or along a line are settled in
error-free float arithmetic (Shewchuk, "Adaptive Precision Floating-Point Arithmetic and Fast Robust
Geometric Predicates"), and the rest in Python's integers.
"""

import math
from typing import Any

import numba
import numba.extending
import numpy as np
from numba.core import cgutils

from smoothcheck.core.jit import allocating, inner
from smoothcheck.core.types import Floats
from smoothcheck.problems.two_opt.kernels.exact import packed_length_sign
from smoothcheck.problems.two_opt.kernels.metrics import L1, L2, ROUNDING, ZERO, distance

Swap = tuple[int, int, int, int]
"""The points u, v, x, y: edges uv and xy go, and ux and vy come."""
Walk = tuple[int, ...]
"""Two closed walks of four points. Edges count as added and subtracted in turn."""

NO_SWAP: Swap = (ZERO, ZERO, ZERO, ZERO)
_UNDERFLOW = 1e-320


@allocating
def gains_more(data: Floats, metric: int, swap: Swap, other: Swap) -> bool:
    """Whether `swap` shortens a tour by strictly more than `other`, which may be `NO_SWAP`."""
    walk = (swap[0], swap[1], swap[3], swap[2], other[0], other[2], other[3], other[1])
    edges = 4 if other[0] == other[1] else 8
    total, error = 0.0, _UNDERFLOW
    for k in range(edges):
        length = distance(data, metric, walk[k], walk[_following(k)])
        total += -length if k & 1 else length
        error += 2 * ROUNDING * abs(length)
    if abs(total) > error:
        return total > 0
    total = _exact_total(data, metric, walk, edges)
    if metric == L2 and edges == 4 and not math.isfinite(total):
        total = _zigzag_total(data, walk)
    if math.isfinite(total):
        return total > 0
    packed = np.empty(4 * edges + 1)
    for k in range(edges):
        for axis in range(2):
            packed[4 * k + axis] = data[walk[k], axis]
            packed[4 * k + 2 + axis] = data[walk[_following(k)], axis]
    packed[4 * edges] = 1.0 if metric == L2 else 0.0
    return _sign_in_python(packed) > 0  # type: ignore[call-arg]


@inner
def _following(k: int) -> int:
    return k - 3 if k & 3 == 3 else k + 1


@inner
def _exact_total(data: Floats, metric: int, walk: Walk, edges: int) -> float:
    """A float with the sign of the walk's total; not finite after overflow, or if a square root remains."""
    legs = np.empty(4 * edges)  # For each edge, the longer and the shorter leg, each as a sum of two floats.
    for k in range(edges):
        a, b = walk[k], walk[_following(k)]
        long, short = (distance(data, metric, a, b), 0.0), (0.0, 0.0)
        if metric <= L2:
            long, short = _gap(data[a, 0], data[b, 0]), _gap(data[a, 1], data[b, 1])
            if long[0] < short[0]:
                long, short = short, long
        legs[4 * k], legs[4 * k + 1], legs[4 * k + 2], legs[4 * k + 3] = long[0], long[1], short[0], short[1]
    for k in range(edges):
        if metric != L1 and legs[4 * k + 2] != 0 and not _cancel_twin(legs, k):
            return math.nan
    # The terms are folded, in place, into non-overlapping parts of growing magnitude.
    parts = 0
    for term in range(4 * edges):
        carry, kept = -legs[term] if term & 4 else legs[term], 0
        if carry != 0:
            for part in range(parts):
                carry, legs[kept] = _two_sum(carry, legs[part])
                kept += legs[kept] != 0
            legs[kept] = carry
            parts = kept + (carry != 0)
    return legs[parts - 1] if parts else 0.0


@inner
def _cancel_twin(legs: Floats, k: int) -> bool:
    """Clears edge k and a later edge of the opposite sign with the same legs, if there is one."""
    for twin in range(k + 1, len(legs) // 4, 2):
        same = True
        for column in range(4):
            same &= legs[4 * k + column] == legs[4 * twin + column]
        if same:
            for column in range(4):
                legs[4 * k + column] = legs[4 * twin + column] = 0.0
            return True
    return False


@inner
def _zigzag_total(data: Floats, walk: Walk) -> float:
    """As `_exact_total`, for four l2 edges that run back and forth along nearly one line.

    Their projections on the line cancel exactly. What remains of each is its excess over its
    projection, which a cross product gives to full relative accuracy.
    """
    line_x = line_y = total = uncertainty = 0.0
    for k in range(4):
        a, b = (walk[k], walk[_following(k)]) if k & 1 else (walk[k + 1], walk[k])
        (x, x_rest), (y, y_rest) = _two_sum(data[a, 0], -data[b, 0]), _two_sum(data[a, 1], -data[b, 1])
        for part in x, x_rest, y, y_rest:
            if part != 0 and not 1e-40 < abs(part) < 1e20:  # The products below must stay in range.
                return math.nan
        if line_x == 0 and line_y == 0:
            line_x, line_y = x, y
        if x == 0 and y == 0:
            continue
        (left, left_rest), (right, right_rest) = _two_product(x, line_y), _two_product(y, line_x)
        high, low, up, down = left - right, left_rest - right_rest, x_rest * line_y, y_rest * line_x
        cross, along = high + low + (up - down), x * line_x + y * line_y
        if not along > abs(cross):
            return math.nan
        error = 4 * ROUNDING * (abs(high) + abs(low) + abs(up) + abs(down))
        divisor = along + math.sqrt(along * along + cross * cross)
        total += (-cross if k & 1 else cross) * cross / divisor
        uncertainty += error * (2 * abs(cross) + error) / divisor
    return total if abs(total) > uncertainty or uncertainty == 0 else math.nan


@inner
def _gap(a: float, b: float) -> tuple[float, float]:
    return _two_sum(a, -b) if a > b else _two_sum(b, -a)


@inner
def _two_sum(a: float, b: float) -> tuple[float, float]:
    """The rounded sum and its exact error."""
    total = a + b
    share = total - a
    return total, (a - (total - share)) + (b - share)


@inner
def _two_product(a: float, b: float) -> tuple[float, float]:
    """The rounded product and its exact error."""
    return a * b, _multiply_add(a, b, -(a * b))  # type: ignore[call-arg]


@numba.extending.intrinsic
def _multiply_add(typing: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c with a single rounding."""
    return a(a, a, a), lambda context, builder, signature, arguments: builder.fma(*arguments)


@numba.extending.intrinsic
def _sign_in_python(typing: Any, packed: Any) -> Any:
    """Calls `packed_length_sign` on an array's bytes. `numba.objmode` would compile anew in each process."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        python = context.get_python_api(builder)
        array = context.make_array(packed)(context, builder, arguments[0])
        content = python.bytes_from_string_and_size(
            builder.bitcast(array.data, cgutils.voidptr_t), builder.mul(array.nitems, array.itemsize)
        )
        function = python.unserialize(python.serialize_object(packed_length_sign))
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, function)):
            context.call_conv.return_exc(builder)
        answer = python.call_function_objargs(function, [content])
        python.decref(function)
        python.decref(content)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, answer)):
            context.call_conv.return_exc(builder)
        sign = python.long_as_longlong(answer)
        python.decref(answer)
        return sign

    return numba.types.int64(packed), emit
