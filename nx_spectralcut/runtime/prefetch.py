"""A hint, inside kernels, that an array's element will soon be read."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types

_intrinsic: Callable[[Any], Any] = extending.intrinsic


@_intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading ``array[index]``. It never faults, and changes no result."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        offset = context.cast(builder, arguments[1], index, types.intp)
        address = builder.bitcast(builder.gep(data, [offset]), ir.IntType(8).as_pointer())
        kind = ir.FunctionType(ir.VoidType(), [address.type, *[ir.IntType(32)] * 3])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        # For reading, into every level of the data cache.
        builder.call(function, [address, *map(ir.IntType(32), (0, 3, 1))])

    return types.none(array, index), generate
