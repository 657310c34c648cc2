"""Which calls compile, and to which dtype."""

import inspect
from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np
from llvmlite import ir
from numba import from_dtype, types
from numba.core.cpu import CPUContext
from numba.core.errors import TypingError
from numba.core.typing.templates import AbstractTemplate, Signature, infer_global
from numba.extending import lower_builtin
from numba.np.numpy_support import as_dtype

from .. import _core
from .._operation import Operation
from .._stats.matrices import dot
from .._stats.products import norm
from .._stats.reductions import mean, sum
from .._typing import DType
from .calls import DOT, MEAN, NORM, SUM, compute
from .communicators import COMM

_Given: TypeAlias = dict[str, types.Type]
_Function: TypeAlias = Callable[..., object]

_NUMBERS = (types.Boolean, types.Integer, types.Float)
# Numba gives these types to Python's numbers as well as to NumPy's.
_PYTHON_NUMBERS = (types.boolean, types.int64, types.uint64, types.float64)
_TAKEN = {"a", "b", "axis", "dtype", "weights", "where", "comm"}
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


def _given(function: _Function, args: tuple[types.Type, ...], keywords: _Given) -> _Given:
    """The arguments by name, without those that are None."""
    try:
        bound = inspect.signature(function).bind(*args, **keywords).arguments
    except TypeError as error:
        raise TypingError(f"efp.{function.__name__}: {error}") from None
    given = {name: kind for name, kind in bound.items() if not isinstance(kind, types.NoneType)}
    for name in bound:
        if name not in _TAKEN or (name == "axis" and name in given):
            raise TypingError(
                f"under Numba, efp.{function.__name__} reduces whole arrays and takes no {name}=; "
                "call it on a slice, or outside the compiled function"
            )
    for name in {"a", "b", "where"} & set(bound) - set(given):
        raise TypingError(f"{name} cannot be None")
    if given.get("comm", COMM) != COMM:
        raise TypingError(f"comm must be an mpi4py communicator or None, not {given['comm']}")
    return given


def _default_dtype(statistic: int, dtypes: list[DType], weights: types.Type | None) -> DType:
    """A weight that is a Python number yields to the values' dtype, and a NumPy one does not."""
    operation = _OPERATIONS[statistic] | Operation.WEIGHTED * (len(dtypes) > 1)
    for_numpy = _core.default_dtype(operation, *dtypes)
    if weights is None or types.unliteral(weights) not in _PYTHON_NUMBERS:
        return for_numpy
    promoted = np.result_type(dtypes[0], dtypes[1].type(1).item())
    for_python = _core.default_dtype(operation, dtypes[0], promoted)
    if for_python != for_numpy and not isinstance(weights, types.Literal):
        raise TypingError(
            f"with {dtypes[0]} values, a scalar weight gives {for_python} if it is a Python number "
            f"and {for_numpy} if it is NumPy's {dtypes[1]}, and Numba cannot tell which it is; "
            f"pass dtype=np.{for_python} or dtype=np.{for_numpy}"
        )
    return for_python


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
    if "dtype" not in given:
        return _default_dtype(statistic, dtypes, given.get("weights"))
    chosen = given["dtype"]
    if not isinstance(chosen, types.DTypeSpec):
        raise TypingError(f"dtype must be a NumPy type, such as np.float64, not {chosen}")
    return _element("dtype", chosen.dtype)


def _register(function: _Function, statistic: int) -> None:
    # Numba puts a call's arguments in this order, with None for those that are left out.
    names = [name for name in inspect.signature(function).parameters if name in _TAKEN]
    either = inspect.Parameter.POSITIONAL_OR_KEYWORD
    parameters = inspect.Signature([inspect.Parameter(x, either, default=None) for x in names])

    class Template(AbstractTemplate):
        key = function
        prefer_literal = True

        def generic(self, args: tuple[types.Type, ...], keywords: _Given) -> Signature:
            given = _given(function, args, keywords)
            kinds = [types.unliteral(given.get(name, types.none)) for name in names]
            result = from_dtype(_result_dtype(statistic, given))
            return Signature(result, kinds, None, parameters)

    def lower(
        context: CPUContext, builder: ir.IRBuilder, call: Signature, args: Sequence[ir.Value]
    ) -> ir.Value:
        arguments = dict(zip(names, zip(call.args, args, strict=True), strict=True))
        return compute(context, builder, statistic, arguments, call.return_type)

    infer_global(function, types.Function(Template))
    lower_builtin(function, types.VarArg(types.Any))(lower)


_register(sum, SUM)
_register(mean, MEAN)
_register(dot, DOT)
_register(norm, NORM)
