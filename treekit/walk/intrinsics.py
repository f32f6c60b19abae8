"""Two operations that numba has no words for, written with its extension API.

They use LLVM's portable vectors, so they suit any processor.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_intrinsic: Callable[[Any], Any] = intrinsic

TILE = 4
_INT32 = ir.IntType(32)


def _address(context: Any, builder: Any, kind: Any, array: Any, indices: list[Any]) -> Any:
    return cgutils.get_item_pointer(
        context, builder, kind, context.make_array(kind)(context, builder, array), indices
    )


@_intrinsic
def transpose_tile(_: Any, rows: Any, row: Any, column: Any, block: Any, place: Any) -> Any:
    """Copy the 4 by 4 values at `rows[row, column]`, transposed, to `block[column, place]`.

    In both arrays, the values of a row must lie side by side.
    """

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        source, first_row, first_column, target, first_place = arguments
        vector = ir.VectorType(context.get_data_type(rows.dtype), TILE).as_pointer()

        def line(kind: Any, array: Any, down: Any, step: int, across: Any) -> Any:
            indices = [builder.add(down, down.type(step)), across]
            return builder.bitcast(_address(context, builder, kind, array, indices), vector)

        lines = [
            builder.load(line(rows, source, first_row, at, first_column), align=1)
            for at in range(TILE)
        ]
        halves = [
            ir.Constant(ir.VectorType(_INT32, TILE), mask) for mask in ([0, 4, 1, 5], [2, 6, 3, 7])
        ]
        for _ in range(2):  # Interleaving twice transposes.
            lines = [
                builder.shuffle_vector(lines[at], lines[at + 2], half)
                for at in (0, 1)
                for half in halves
            ]
        for at, values in enumerate(lines):
            builder.store(values, line(block, target, first_column, at, first_place), align=1)
        return context.get_dummy_value()

    return types.void(rows, types.intp, types.intp, block, types.intp), build


@_intrinsic
def prefetch(_: Any, address: Any) -> Any:
    """Start fetching the memory at an address. Any address is safe."""

    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT32, _INT32, _INT32])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        pointer = builder.inttoptr(arguments[0], cgutils.voidptr_t)
        builder.call(function, [pointer, _INT32(0), _INT32(3), _INT32(1)])
        return context.get_dummy_value()

    return types.void(types.intp), build
