"""What kernels ask of the processor and of LLVM, where numba has no word for it."""

from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import extending, types

_intrinsic: Callable[[Any], Any] = extending.intrinsic
_typing: Callable[..., Callable[[Any], Any]] = extending.type_callable
_lowering: Callable[..., Callable[[Any], Any]] = extending.lower_builtin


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


def expect_short_loops() -> None:
    """Keep the calling function's loops as written.

    An unrolled loop has several exits, and on rows of uneven length each is a wrong guess.
    """


_typing(expect_short_loops)(lambda _: lambda: types.none)


@_lowering(expect_short_loops)
def _optimise_for_size(_: Any, builder: Any, *__: Any) -> None:
    builder.function.attributes.add("optsize")


@_intrinsic
def exchange_if(_: Any, array: Any, index: Any, expected: Any, value: Any) -> Any:
    """Set ``array[index]`` to `value` if it is as `expected`, atomically. Return whether it was."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        kinds = types.intp, array.dtype, array.dtype
        offset, old, new = map(
            partial(context.cast, builder), arguments[1:], signature.args[1:], kinds
        )
        outcome = builder.cmpxchg(builder.gep(data, [offset]), old, new, "acq_rel", "acquire")
        return builder.extract_value(outcome, 1)

    return types.boolean(array, index, expected, value), generate
