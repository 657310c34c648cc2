"""An mpi4py communicator as an argument of a compiled function."""

import abc

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.pythonapi import NativeValue, _BoxContext, _UnboxContext
from numba.core.typing.typeof import Purpose, _TypeofContext
from numba.extending import box, models, register_model, typeof_impl, unbox

from .._ranks import Ranks


class _CommType(types.Type):
    pass


COMM = _CommType("mpi4py.MPI.Comm")


class _AnyComm(abc.ABC):  # noqa: B024
    """Stands for ``MPI.Comm``, whose import would start MPI."""

    @classmethod
    def __subclasshook__(cls, other: type) -> bool:
        return any((x.__module__, x.__name__) == ("mpi4py.MPI", "Comm") for x in other.__mro__)


@typeof_impl.register(_AnyComm)
def _typeof(comm: object, context: _TypeofContext) -> _CommType:
    if context.purpose is Purpose.constant:
        raise TypingError("comm must be passed to the compiled function as an argument")
    return COMM


@register_model(_CommType)
class _Model(models.StructModel):
    """A ``Ranks``, and the reference that keeps it alive."""

    def __init__(self, manager: object, kind: _CommType) -> None:
        owner = types.MemInfoPointer(types.voidptr)
        super().__init__(manager, kind, [("owner", owner), ("ranks", types.voidptr)])  # type: ignore[no-untyped-call]


@unbox(_CommType)  # type: ignore[untyped-decorator]
def _unbox(kind: _CommType, comm: ir.Value, c: _UnboxContext) -> NativeValue:
    api, native = c.pyapi, cgutils.create_struct_proxy(kind)(c.context, c.builder)
    ranks_class = api.unserialize(api.serialize_object(Ranks))
    ranks = api.call_function_objargs(ranks_class, [comm])
    api.decref(ranks_class)
    with c.builder.if_then(cgutils.is_not_null(c.builder, ranks)):
        native.ranks = c.builder.bitcast(ranks, cgutils.voidptr_t)
        native.owner = api.nrt_meminfo_new_from_pyobject(native.ranks, ranks)
        api.decref(ranks)
    return NativeValue(native._getvalue(), is_error=cgutils.is_null(c.builder, ranks))


@box(_CommType)  # type: ignore[untyped-decorator]
def _box(kind: _CommType, value: ir.Value, c: _BoxContext) -> ir.Value:
    native = cgutils.create_struct_proxy(kind)(c.context, c.builder, value=value)
    comm = c.pyapi.object_getattr_string(c.builder.bitcast(native.ranks, c.pyapi.pyobj), "comm")
    c.context.nrt.decref(c.builder, kind, value)
    return comm
