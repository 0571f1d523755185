"""A Numba value that holds one number for each of LANES replicates, in vector registers.

Numba vectorises short loops only by luck. With this type a kernel reads as if it handled one
replicate, and runs about three times as fast. Matrices must be C-contiguous with LANES columns.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 32


class Lanes(types.Type):
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        vector = ir.VectorType(manager[lanes.dtype].get_value_type(), LANES)
        super().__init__(manager, lanes, vector)  # type: ignore[no-untyped-call]


def _instruction(returns: Callable[..., Any]) -> Callable[[Callable[..., Any]], Any]:
    """Make a Numba intrinsic from its result type and a function that emits its code."""

    def define(emit: Callable[..., Any]) -> Any:
        def typed(typing_context: Any, *given: Any) -> Any:
            def lower(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
                values = cgutils.unpack_tuple(builder, packed[0])
                return emit(context, builder, signature.return_type(*given), *values)

            return returns(*given)(types.StarArgTuple.from_types(given)), lower

        typed.__name__ = emit.__name__
        return intrinsic(typed)

    return define


def _address(context: Any, builder: Any, signature: Any, matrix: Any, row: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, matrix)
    index = context.cast(builder, row, signature.args[1], types.intp)
    vector = context.get_value_type(Lanes(signature.args[0].dtype))
    return builder.bitcast(builder.gep(array.data, [builder.mul(index, index.type(LANES))]), vector.as_pointer())


@_instruction(lambda matrix, row: Lanes(matrix.dtype))
def load(context: Any, builder: Any, signature: Any, matrix: Any, row: Any) -> Any:
    return builder.load(_address(context, builder, signature, matrix, row), align=1)


@_instruction(lambda matrix, row, lanes: types.none)
def store(context: Any, builder: Any, signature: Any, matrix: Any, row: Any, lanes: Any) -> Any:
    builder.store(lanes, _address(context, builder, signature, matrix, row), align=1)
    return context.get_dummy_value()


@_instruction(lambda matrix, row: types.none)
def prefetch(context: Any, builder: Any, signature: Any, matrix: Any, row: Any) -> Any:
    address = builder.bitcast(_address(context, builder, signature, matrix, row), cgutils.voidptr_t)
    read_keep_data = [cgutils.int32_t(option) for option in (0, 3, 1)]
    hint = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
    builder.call(cgutils.get_or_insert_function(builder.module, hint, "llvm.prefetch.p0"), [address, *read_keep_data])
    return context.get_dummy_value()


@_instruction(Lanes)
def fill(context: Any, builder: Any, signature: Any, value: Any) -> Any:
    vector = context.get_value_type(signature.return_type)
    first = builder.insert_element(vector(ir.Undefined), value, cgutils.int32_t(0))
    return builder.shuffle_vector(first, first, ir.VectorType(cgutils.int32_t, LANES)(None))


@_instruction(lambda lanes, dtype: Lanes(dtype.instance_type))
def cast(context: Any, builder: Any, signature: Any, lanes: Any, dtype: Any) -> Any:
    """Convert booleans or non-negative integers to another type of number."""
    target = context.get_value_type(signature.return_type)
    if isinstance(signature.return_type.dtype, types.Float):
        return builder.uitofp(lanes, target)
    return (builder.zext if lanes.type.element.width < target.element.width else builder.trunc)(lanes, target)


@_instruction(lambda mask: types.uint32)
def bits(context: Any, builder: Any, signature: Any, mask: Any) -> Any:
    """A comparison's outcomes as an integer, which is zero when all are false."""
    return builder.bitcast(mask, ir.IntType(LANES))


def _define_operator(symbol: Any, for_floats: str, for_unsigned: str, *comparison: str) -> None:
    def typer(left: Any, right: Any) -> Any:
        if isinstance(left, Lanes) and left == right:
            return Lanes(types.boolean) if comparison else left
        return None

    def lower(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
        name = for_floats if isinstance(signature.args[0].dtype, types.Float) else for_unsigned
        return getattr(builder, name)(*comparison, *operands)

    type_callable(symbol)(lambda context: typer)
    lower_builtin(symbol, Lanes, Lanes)(lower)


_define_operator(operator.add, "fadd", "add")
_define_operator(operator.iadd, "fadd", "add")
_define_operator(operator.sub, "fsub", "sub")
_define_operator(operator.mul, "fmul", "mul")
_define_operator(operator.gt, "fcmp_ordered", "icmp_unsigned", ">")
