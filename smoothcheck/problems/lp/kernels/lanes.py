"""A 256-bit register of floats, for kernels: four float64 or eight float32.

LLVM vectorises a loop several registers at a time, behind checks for aliasing. Rows here often have
only 5 to 50 entries, and would spend most of their time outside that loop.
"""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model

_FUSED = ("contract",)
intrinsic: Any = extending.intrinsic
"""Callers leave out an intrinsic's first argument, which type checkers can't know."""


class _Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        super().__init__(f"lp.lanes({dtype})")
        self.count = 256 // dtype.bitwidth


def _vector(lanes: _Lanes) -> Any:
    return ir.VectorType(ir.DoubleType() if lanes.count == 4 else ir.FloatType(), lanes.count)


register_model(_Lanes)(lambda manager, lanes: models.PrimitiveModel(manager, lanes, _vector(lanes)))


def _pick(builder: Any, vector: Any, lanes: Any) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), list(lanes))
    return builder.shuffle_vector(vector, vector, mask)


def _address(context: Any, builder: Any, kinds: Any, values: Any) -> Any:
    """Of the entries from an index on. Under NUMBA_BOUNDSCHECK, the last of them is checked."""
    array, lanes = context.make_array(kinds[0])(context, builder, values[0]), _Lanes(kinds[0].dtype)
    *outer, first = cgutils.unpack_tuple(builder, values[1])
    if context.enable_boundscheck:
        last = builder.add(first, first.type(lanes.count - 1))
        cgutils.get_item_pointer(context, builder, kinds[0], array, [*outer, last], boundscheck=True)
    pointer = cgutils.get_item_pointer(context, builder, kinds[0], array, [*outer, first])
    return builder.bitcast(pointer, _vector(lanes).as_pointer())


@intrinsic
def width(typing: Any, array: Any) -> Any:
    """How many of the array's entries fill the register."""
    return types.intp(array), lambda context, *_: context.get_constant(types.intp, _Lanes(array.dtype).count)


@intrinsic
def zeros(typing: Any, array: Any) -> Any:
    """A register for the array's kind of entries."""
    return _Lanes(array.dtype)(array), lambda *_: ir.Constant(_vector(_Lanes(array.dtype)), None)


@intrinsic
def repeat(typing: Any, value: Any) -> Any:
    lanes = _Lanes(value)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = builder.insert_element(ir.Constant(_vector(lanes), None), values[0], ir.IntType(32)(0))
        return _pick(builder, first, [0] * lanes.count)

    return lanes(value), emit


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """Entries of a C-ordered array, from a tuple of indices on."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature.args, values), align=4)

    return _Lanes(array.dtype)(array, types.UniTuple(types.intp, array.ndim)), emit


@intrinsic
def store(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, signature.args, values), align=4)
        return context.get_dummy_value()

    return types.none(array, types.UniTuple(types.intp, array.ndim), lanes), emit


@intrinsic
def add_product(typing: Any, start: Any, left: Any, right: Any) -> Any:
    """start + left * right."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.fadd(values[0], builder.fmul(values[1], values[2], flags=_FUSED), flags=_FUSED)

    return start(start, left, right), emit


@intrinsic
def totals(typing: Any, first: Any, second: Any, third: Any, fourth: Any) -> Any:
    """The sum of each register, as four float64. Adding neighbours of two registers is one instruction."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def fold(left: Any, right: Any, lanes: list[int], gap: int) -> Any:
            masks = (
                ir.Constant(ir.VectorType(ir.IntType(32), len(lanes)), [k + by for k in lanes])
                for by in (0, gap)
            )
            return builder.fadd(*(builder.shuffle_vector(left, right, mask) for mask in masks))

        a, b, c, d = values
        if first.count == 4:
            return fold(fold(a, b, [0, 4, 2, 6], 1), fold(c, d, [0, 4, 2, 6], 1), [0, 1, 4, 5], 2)
        pairs = [0, 2, 8, 10, 4, 6, 12, 14]
        halves = fold(fold(a, b, pairs, 1), fold(c, d, pairs, 1), pairs, 1)
        return builder.fpext(fold(halves, halves, [0, 1, 2, 3], 4), _vector(signature.return_type))

    return _Lanes(types.float64)(first, second, third, fourth), emit


@intrinsic
def total(typing: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector, count = values[0], lanes.count
        while count > 1:
            count //= 2
            low, high = _pick(builder, vector, range(count)), _pick(builder, vector, range(count, 2 * count))
            vector = builder.fadd(low, high)
        return builder.fpext(builder.extract_element(vector, ir.IntType(32)(0)), ir.DoubleType())

    return types.float64(lanes), emit
