"""Eight numbers as one value inside kernels, so that eight vectors cost about as much as one.

numba does not vectorise a loop this short by itself. `Lanes` maps to an LLVM vector, and
supports ``+``, ``-`` and ``*`` with other lanes or, on the right, with a number.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import extending, types

from nx_spectralcut.runtime.numba_internals import check_bounds

WIDTH = 8
HALF_WIDTH = WIDTH // 2

# To Python's type checkers, a value that exists only in compiled code.
Lanes = Any
_intrinsic: Callable[[Any], Any] = extending.intrinsic
_lowering: Callable[..., Callable[[Any], Any]] = extending.lower_builtin


class _LanesType(types.Type):
    def __init__(self, dtype: Any, width: int) -> None:
        self.dtype, self.width = dtype, width
        super().__init__(f"Lanes({dtype}, {width})")


@extending.register_model(_LanesType)
class _LanesModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: _LanesType) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.width))


def _row_pointer(context: Any, builder: Any, signature: Any, arguments: Any, width: int) -> Any:
    panel_type, row_type = signature.args[:2]
    panel = context.make_array(panel_type)(context, builder, arguments[0])
    row = context.cast(builder, arguments[1], row_type, types.intp)
    if context.enable_boundscheck:
        check_bounds(context, builder, row, builder.extract_value(panel.shape, 0))
    vector = context.get_value_type(_LanesType(panel_type.dtype, width))
    return builder.gep(builder.bitcast(panel.data, vector.as_pointer()), [row])


def _loader(width: int) -> Any:
    @_intrinsic
    def load(_: Any, panel: Any, row: Any) -> Any:
        """Row `row` of a contiguous array with `width` columns."""

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return builder.load(
                _row_pointer(context, builder, signature, arguments, width), align=4
            )

        return _LanesType(panel.dtype, width)(panel, row), generate

    return load


load, load_half = _loader(WIDTH), _loader(HALF_WIDTH)


@_intrinsic
def store(_: Any, panel: Any, row: Any, lanes: Any) -> Any:
    """Overwrite row `row` of a contiguous array with as many columns, in its precision."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer = _row_pointer(context, builder, signature, arguments, lanes.width)
        kind = context.get_value_type(_LanesType(panel.dtype, lanes.width))
        builder.store(builder.fptrunc(arguments[2], kind), pointer, align=4)

    return types.none(panel, row, lanes), generate


@_intrinsic
def zeros_like(_: Any, panel: Any) -> Any:
    """Zero lanes of an array's precision."""
    lanes = _LanesType(panel.dtype, WIDTH)
    return lanes(panel), lambda context, *_: context.get_constant_null(lanes)


@_intrinsic
def widen(_: Any, lanes: Any) -> Any:
    """The same lanes in double precision."""
    wide = _LanesType(types.float64, lanes.width)

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return builder.fpext(arguments[0], context.get_value_type(wide))

    return wide(lanes), generate


def _define(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    @extending.type_callable(operation)
    def result_type(_: Any) -> Any:
        return lambda left, right: left if isinstance(left, _LanesType) else None

    @_lowering(operation, _LanesType, _LanesType)
    @_lowering(operation, _LanesType, types.Float)
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (left_type, right_type), (left, right) = signature.args, arguments
        if right_type != left_type:
            number = context.cast(builder, right, right_type, left_type.dtype)
            first = builder.insert_element(left, number, ir.IntType(32)(0))
            all_first = ir.VectorType(ir.IntType(32), left_type.width)(None)
            right = builder.shuffle_vector(first, first, all_first)
        return getattr(builder, instruction)(left, right, flags=["contract"])


for _operation in operator.add, operator.iadd:
    _define(_operation, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
