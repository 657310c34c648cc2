"""The machine code that describes arrays to ``efp_compute`` of efp.h, and calls it."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.cpu import CPUContext
from numba.core.typing.templates import Signature
from numba.extending import intrinsic
from numba.np.numpy_support import as_dtype

from .. import _core
from .communicators import COMM

_Lowering: TypeAlias = Callable[[CPUContext, ir.IRBuilder, Signature, Sequence[ir.Value]], ir.Value]

# In the order of efp.h's enums.
SUM, MEAN, DOT, NORM = range(4)
DTYPES = [
    np.dtype(code)
    for code in ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"]
]

_INT, _SIZE, _POINTER = cgutils.int32_t, cgutils.intp_t, cgutils.voidptr_t
_COMPUTE = ir.FunctionType(_INT, [_INT, _POINTER, _POINTER, _POINTER, _POINTER, _INT, _POINTER])
# By name, not by address, so that cached code works in another process.
binding.add_symbol("efp_compute_compiled", _core.COMPUTE_ADDRESS)


def _type_code(kind: types.Type) -> ir.Constant:
    return _INT(DTYPES.index(as_dtype(kind)))


def _on_stack(builder: ir.IRBuilder, value: ir.Value) -> ir.Value:
    return builder.bitcast(cgutils.alloca_once_value(builder, value), _POINTER)


def _described(
    context: CPUContext,
    builder: ir.IRBuilder,
    kind: types.Type,
    value: ir.Value,
    broadcast_to: Sequence[ir.Value] = (),
) -> tuple[ir.Value, list[ir.Value]]:
    """An ``efp_array`` for an array or a number, or NULL for None; and its shape."""
    shape: list[ir.Value] = []
    strides: list[ir.Value] = []
    if isinstance(kind, types.NoneType):
        return _POINTER(None), shape
    if isinstance(kind, types.Array):
        array, element = context.make_array(kind)(context, builder, value), kind.dtype
        data = builder.bitcast(array.data, _POINTER)
        shape, strides = (cgutils.unpack_tuple(builder, x) for x in (array.shape, array.strides))
    else:
        data, element = _on_stack(builder, context.get_value_as_data(builder, kind, value)), kind
    for axis in range(-min(len(shape), len(broadcast_to)), 0):
        is_one = builder.icmp_signed("==", shape[axis], _SIZE(1))
        shape[axis] = builder.select(is_one, broadcast_to[axis], shape[axis])
        strides[axis] = builder.select(is_one, _SIZE(0), strides[axis])
    lists = [_on_stack(builder, cgutils.pack_array(builder, x, _SIZE)) for x in (shape, strides)]
    fields = [data, _type_code(element), _INT(len(shape)), *lists]
    return _on_stack(builder, cgutils.make_anonymous_struct(builder, fields)), shape


def _compute(
    _: object,
    statistic: types.IntegerLiteral,
    values: types.Type,
    weights: types.Type,
    mask: types.Type,
    comm: types.Type,
    result: types.DTypeSpec,
) -> tuple[Signature, _Lowering]:
    """The result as a number of the given class, and the status."""
    operands = [types.unliteral(x) for x in (values, weights, mask)]
    kind = result.dtype

    def lower(
        context: CPUContext, builder: ir.IRBuilder, call: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        first, shape = _described(context, builder, operands[0], args[1])
        shape = [] if statistic.literal_value == DOT else shape
        others = [_described(context, builder, operands[i], args[i + 1], shape)[0] for i in (1, 2)]
        ranks = builder.extract_value(args[4], 1) if comm == COMM else _POINTER(None)
        slot = cgutils.alloca_once(builder, context.get_data_type(kind))
        function = cgutils.get_or_insert_function(builder.module, _COMPUTE, "efp_compute_compiled")
        arguments = [_INT(statistic.literal_value), first, *others, ranks, _type_code(kind)]
        status = builder.call(function, [*arguments, builder.bitcast(slot, _POINTER)])
        number = context.data_model_manager[kind].load_from_data_pointer(builder, slot)
        return context.make_tuple(builder, call.return_type, [number, status])

    return types.Tuple([kind, types.int32])(statistic, *operands, comm, result), lower


def _fail(_: object, status: types.Integer) -> tuple[Signature, _Lowering]:
    """Raises what Python's call would, with no need of the interpreter."""

    def lower(
        context: CPUContext, builder: ir.IRBuilder, call: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        for code in range(1, _core.LAST_STATUS + 1):
            error = _core.error_for(code)
            with builder.if_then(builder.icmp_signed("==", args[0], _INT(code))):
                context.call_conv.return_user_exc(builder, type(error), error.args)
        return context.get_dummy_value()

    return types.none(types.int32), lower


# Compiled code calls these with values, where the functions above take their types.
compute: Callable[..., tuple[object, int]] = intrinsic(prefer_literal=True)(_compute)
fail: Callable[..., None] = intrinsic(_fail)
