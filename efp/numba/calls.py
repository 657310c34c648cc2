"""The machine code that describes arrays to ``efp_compute`` of efp.h, and calls it."""

import ctypes
from collections.abc import Callable, Mapping, Sequence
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
from .cache import BUILD, Stamp
from .communicators import COMM
from .parallel import replace_error

_Lowering: TypeAlias = Callable[[CPUContext, ir.IRBuilder, Signature, Sequence[ir.Value]], ir.Value]
_Call: TypeAlias = Callable[[ir.IRBuilder, Sequence[ir.Value]], ir.Value]
_Argument: TypeAlias = tuple[types.Type, ir.Value]

# In the order of efp.h's enums.
SUM, MEAN, DOT, NORM = range(4)
DTYPES = [
    np.dtype(code)
    for code in ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"]
]

_INT, _SIZE, _POINTER = cgutils.int32_t, cgutils.intp_t, cgutils.voidptr_t


def _declare(name: str, address: int | None, kind: ir.FunctionType) -> _Call:
    # By name, not by address, so that cached code works in another process.
    symbol = f"efp_{name}_{BUILD}"
    binding.add_symbol(symbol, address)
    return lambda builder, arguments: builder.call(
        cgutils.get_or_insert_function(builder.module, kind, symbol), arguments
    )


_call_compute = _declare(
    "compute",
    _core.COMPUTE_ADDRESS,
    ir.FunctionType(_INT, [_INT, _POINTER, _POINTER, _POINTER, _POINTER, _INT, _POINTER]),
)
_call_replace_error = _declare(
    "replace_error",
    ctypes.cast(replace_error, ctypes.c_void_p).value,
    ir.FunctionType(ir.VoidType(), [_INT.as_pointer(), _INT, _POINTER]),
)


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


def _fail(_: object, status: types.Integer) -> tuple[Signature, _Lowering]:
    """Unless the status is 0, raises what Python's call would, with no need of the interpreter."""

    def lower(
        context: CPUContext, builder: ir.IRBuilder, call: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        # Every function that calls efp links this one, and so is cached with its constants.
        context.environment.consts.append(Stamp())  # type: ignore[attr-defined]
        for code in range(1, _core.LAST_STATUS + 1):
            error = _core.error_for(code)
            with builder.if_then(builder.icmp_signed("==", args[0], _INT(code))):
                context.call_conv.return_user_exc(builder, type(error), error.args)
        return context.get_dummy_value()

    return types.none(types.int32), lower


# Compiled code calls this with a value, where the function above takes its type.
_fail_with: Callable[..., None] = intrinsic(_fail)


def _raise(status: int) -> None:
    _fail_with(status)


def compute(
    context: CPUContext,
    builder: ir.IRBuilder,
    statistic: int,
    arguments: Mapping[str, _Argument],
    kind: types.Type,
) -> ir.Value:
    """Emits the call inside the user's own function, and returns its result as a ``kind``.

    A function of efp's would be linked by its name, which Numba makes unique with a counter that
    starts anew in each process. So the only one is ``_raise``, which always means the same.
    """
    absent = (types.none, None)
    values, shape = _described(context, builder, *arguments["a"])
    shape = [] if statistic == DOT else shape
    weights, mask = (
        _described(context, builder, *arguments.get(name, absent), shape)[0]
        for name in ("b" if statistic == DOT else "weights", "where")
    )
    comm_kind, comm = arguments.get("comm", absent)
    ranks = builder.extract_value(comm, 1) if comm_kind == COMM else _POINTER(None)
    slot = cgutils.alloca_once(builder, context.get_data_type(kind))
    result = builder.bitcast(slot, _POINTER)
    status = _call_compute(
        builder, [_INT(statistic), values, weights, mask, ranks, _type_code(kind), result]
    )
    with cgutils.if_unlikely(builder, cgutils.is_not_null(builder, status)):
        remaining = cgutils.alloca_once_value(builder, status)
        with builder.if_then(builder.not_(context.call_conv.check_try_status(builder).in_try)):
            _call_replace_error(builder, [remaining, _INT(ord(as_dtype(kind).char)), result])
        context.compile_internal(
            builder, _raise, types.none(types.int32), [builder.load(remaining)]
        )
    return context.data_model_manager[kind].load_from_data_pointer(builder, slot)
