"""Which calls compile, and to which dtype."""

import inspect
from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numba import from_dtype, types
from numba.core.errors import TypingError
from numba.extending import overload, register_jitable
from numba.np.numpy_support import as_dtype

from .. import _core
from .._operation import Operation
from .._stats.products import dot, norm
from .._stats.reductions import mean, sum
from .._typing import DType
from .calls import DOT, MEAN, NORM, SUM, compute, fail
from .communicators import COMM

_Given: TypeAlias = dict[str, types.Type]
_Compiled: TypeAlias = Callable[..., object]

_NUMBERS = (types.Boolean, types.Integer, types.Float)
_OPERATIONS = {
    SUM: Operation.TOTAL,
    MEAN: Operation.MEAN,
    DOT: Operation.TOTAL | Operation.NARROW_INTEGERS,
    NORM: Operation.NORM,
}


def _element(name: str, kind: types.Type, most_axes: int | None = None) -> DType:
    element = types.unliteral(getattr(kind, "dtype", kind))
    is_plain = isinstance(kind, (types.Array, *_NUMBERS)) and isinstance(element, _NUMBERS)
    if not is_plain or element == types.float16:
        raise TypingError(f"{name} must be an array or a number of a real dtype, not {kind}")
    if most_axes is not None and isinstance(kind, types.Array) and kind.ndim > most_axes:
        raise TypingError(f"{name} has {kind.ndim} axes, and the values only {most_axes}")
    dtype: DType = as_dtype(element)
    return dtype


def _given(function: _Compiled, args: tuple[types.Type, ...], keywords: _Given) -> _Given:
    """The arguments by name, without those that are None."""
    try:
        bound = inspect.signature(function).bind(*args, **keywords).arguments
    except TypeError as error:
        raise TypingError(f"efp.{function.__name__}: {error}") from None
    given = {name: kind for name, kind in bound.items() if not isinstance(kind, types.NoneType)}
    taken = {"a", "b", "axis", "dtype", "weights", "where", "comm"}
    for name in bound:
        if name not in taken or (name == "axis" and name in given):
            raise TypingError(
                f"compiled, efp.{function.__name__} is of whole arrays and takes no {name}="
            )
    for name in {"a", "b", "where"} & set(bound) - set(given):
        raise TypingError(f"{name} cannot be None")
    if given.get("comm", COMM) != COMM:
        raise TypingError(f"comm must be an mpi4py communicator or None, not {given['comm']}")
    return given


def _result_dtype(statistic: int, given: _Given) -> DType:
    dtypes, axes = [_element("a", given["a"])], getattr(given["a"], "ndim", 0)
    if "where" in given and _element("where", given["where"], axes).kind != "b":
        raise TypingError(f"where must be boolean, not {given['where']}")
    if "b" in given:
        dtypes.append(_element("b", given["b"]))
        if axes != 1 or getattr(given["b"], "ndim", 0) != 1:
            raise TypingError(f"a and b must be 1-D, not {given['a']} and {given['b']}")
    if "weights" in given:
        dtypes.append(_element("weights", given["weights"], axes))
        if not isinstance(given["weights"], types.Array):  # promoted as a Python number is
            dtypes[1] = np.result_type(dtypes[0], dtypes[1].type(1).item())
    if "dtype" not in given:
        operation = _OPERATIONS[statistic] | Operation.WEIGHTED * (len(dtypes) > 1)
        return _core.default_dtype(operation, *dtypes)
    chosen = given["dtype"]
    if not isinstance(chosen, types.DTypeSpec):
        raise TypingError(f"dtype must be a NumPy type, such as np.float64, not {chosen}")
    return _element("dtype", chosen.dtype)


@register_jitable
def _raise(status: int) -> None:
    fail(status)


def _compiled(statistic: int, given: _Given) -> _Compiled:
    kind = from_dtype(_result_dtype(statistic, given))

    def call(a: object, weights: object, mask: object, comm: object) -> object:
        result, status = compute(statistic, a, weights, mask, comm, kind)
        if status:
            _raise(status)
        return result

    compiled: _Compiled = register_jitable(call)
    return compiled


def _overload_weighted(function: _Compiled, statistic: int) -> None:
    @overload(function, strict=False)
    def _(*args: types.Type, **keywords: types.Type) -> _Compiled:
        call = _compiled(statistic, _given(function, args, keywords))
        return lambda a, axis=None, dtype=None, where=None, weights=None, comm=None: call(
            a, weights, where, comm
        )


_overload_weighted(sum, SUM)
_overload_weighted(mean, MEAN)


@overload(dot, strict=False)
def _dot(*args: types.Type, **keywords: types.Type) -> _Compiled:
    call = _compiled(DOT, _given(dot, args, keywords))
    return lambda a, b, comm=None: call(a, b, None, comm)


@overload(norm, strict=False)
def _norm(*args: types.Type, **keywords: types.Type) -> _Compiled:
    call = _compiled(NORM, _given(norm, args, keywords))
    return lambda a, axis=None, where=None, comm=None: call(a, None, where, comm)
