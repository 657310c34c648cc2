"""The format that a result is rounded to, and its way into ``out`` or a masked array."""

import math
import numbers
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np

from .. import _core
from .._operation import Operation
from .._optional import is_instance
from .._typing import Array, DType, DTypeLike, Rounded, Shape
from .convert import integer, number
from .inputs import Inputs
from .mode import in_default_mode
from .refusals import check_no_unit

_LARGE_BYTES = 1 << 20
_MOST_ELEMENTS_PER_OUTPUT = 64
_T = TypeVar("_T")
_ROOT_OR_VARIANCE = int(Operation.VARIANCE | Operation.STD | Operation.NORM)
_SHAPE = int(Operation.SKEWNESS | Operation.KURTOSIS)
_ZERO = (0.0, 0.0, 0.0, 0.0)


class Rounding(NamedTuple):
    dtype: DType
    ddof: float = 0.0
    min_count: float = 0.0
    initial: tuple[float, ...] = _ZERO
    ddof_of_count: bool = False  # as in xarray's covariance; it needs a min_count
    slope_unit: float = 1.0
    divisor: float = 1.0  # of a plain weighted sum or an integral: a whole number of up to 2**53

    @in_default_mode
    def describe_options(self) -> str:
        """Those that are not the defaults, with each float as C's printf can write it."""
        defaults = self._field_defaults
        if self[1:] == tuple(defaults.values()):
            return ""
        return "".join(
            f", {name} {x:.17g}" if isinstance(x, float) else f", {name} {x}"
            for (name, default), x in zip(defaults.items(), self[1:], strict=True)
            if x != default
        )


class Freedom(NamedTuple):
    """NumPy's options for a variance. They travel as ``ddof``, to where a rank may fail."""

    ddof: float
    correction: float | None
    mean: object

    def chosen(self) -> float:
        if self.mean is not None:
            raise TypeError(
                "mean= is refused: efp uses the exact mean, and a rounded one would change the "
                "result; leave it out"
            )
        if number(self.ddof, "ddof") != 0 or self.correction is None:
            raise ValueError("ddof and correction are the same option; give only one")
        return self.correction


def _initial_terms(initial: Any) -> tuple[float, ...]:
    initial = number(initial, "initial")
    if isinstance(initial, numbers.Integral | np.bool_):
        whole = int(initial)
        if whole.bit_length() > 104:
            raise OverflowError(f"initial={initial} is too large; add it to an Accumulator")
        low = whole % 2**52 if abs(whole) > 2**53 else 0
        return float(whole - low), float(low), 0.0, 0.0
    if not isinstance(initial, float | complex | np.float16 | np.float32 | np.complex64):
        raise TypeError(f"initial must be an integer, a float or a complex, not {type(initial)}")
    return float(initial.real) + 0.0, 0.0, float(initial.imag) + 0.0, 0.0


def choose_dtype(
    operation: Operation, inputs: tuple[DType, ...], dtype: DTypeLike | None, out: object
) -> tuple[DType, bool]:
    """The format to round to, and whether ``dtype`` or ``out`` named it."""
    natural = _core.default_dtype(operation, *inputs)
    if out is not None:
        if not isinstance(out, np.ndarray):
            raise TypeError(f"out must be a NumPy array, not {type(out)}")
        check_no_unit(out)
        if not out.flags.writeable:
            raise ValueError("out is read-only")
        _core.default_dtype(operation, out.dtype)
        # A second rounding on the way into `out` must not happen.
        if (
            dtype is None
            or not np.can_cast(dtype, out.dtype)
            or (np.dtype(dtype).kind in "iu") != (out.dtype.kind in "iu")
        ):
            dtype = out.dtype
    if dtype is None:
        return natural, False
    named = np.dtype(dtype)
    _core.default_dtype(operation, named)
    if int(operation) & _ROOT_OR_VARIANCE:
        if named.kind not in "fc":
            raise TypeError(
                f"a variance, standard deviation or norm needs a floating dtype, not {named}"
            )
    elif int(operation) & _SHAPE and named.kind != "f":
        raise TypeError(f"a skewness or a kurtosis needs a real floating dtype, not {named}")
    elif natural.kind == "c" and named.kind != "c":
        raise TypeError(
            f"rounding a complex result to {named} would drop its imaginary part; take .real of "
            "the result"
        )
    return named.newbyteorder("="), True


def make_rounding(
    dtype: np.dtype[Any], ddof: Any = 0, min_count: Any = 0, initial: Any = 0
) -> Rounding:
    if type(ddof) is type(min_count) is type(initial) is int and not (ddof or min_count or initial):
        return Rounding(dtype)
    return _rounding_with_options(dtype, ddof, min_count, initial)


@in_default_mode
def _rounding_with_options(dtype: DType, ddof: Any, min_count: Any, initial: Any) -> Rounding:
    ddof = number(ddof.chosen() if isinstance(ddof, Freedom) else ddof, "ddof")
    min_count = 0 if min_count is None else integer(min_count, "min_count")
    if isinstance(ddof, np.longdouble | np.complexfloating) or (
        math.isfinite(ddof) and float(ddof) != ddof
    ):
        raise TypeError(f"ddof must be a number that float64 holds exactly, not {ddof!r}")
    if not math.isfinite(ddof):
        raise ValueError(f"ddof must be finite, not {ddof}")
    terms = (
        _ZERO
        if initial is None or (type(initial) is int and not initial)
        else _initial_terms(initial)
    )
    if terms[2] != 0 and dtype.kind != "c":
        raise TypeError(f"a result of dtype {dtype} cannot hold the complex initial={initial}")
    return Rounding(dtype, float(ddof) + 0.0, float(min_count), terms)


def check_out(out: Array | None, shape: Shape) -> None:
    if out is not None and out.shape != shape:
        raise ValueError(f"out has shape {out.shape}, but the result has shape {shape}")


def writable_in_place(out: Array, dtype: DType | None, inputs: Inputs) -> Array | None:
    """``out``, if it is large and the engine can fill it without failing or spoiling its input.

    Ctrl-C then waits for the end of the call, so a result that is small beside the work is copied.
    """
    if inputs.values.data.size > _MOST_ELEMENTS_PER_OUTPUT * out.size:
        return None
    if out.nbytes < _LARGE_BYTES or is_instance(out, "numpy.ma", "MaskedArray"):
        return None
    fits = out.dtype == dtype and out.dtype.kind in "fc" and out.flags.forc and out.flags.aligned
    arrays = [
        array for x in inputs.operands.values() for array in x if isinstance(array, np.ndarray)
    ]
    return out if fits and not any(np.may_share_memory(out, array) for array in arrays) else None


def uninterrupted(write: Callable[[], _T]) -> _T:
    """Call ``write``, which may be repeated, until it is complete. Only then raise an interrupt."""
    try:
        return write()
    except KeyboardInterrupt:
        uninterrupted(write)
        raise
    except BaseException:  # perhaps from another signal's handler
        write()
        raise


@in_default_mode
def _write(out: Array, values: Array) -> None:
    """``out`` may be wider than the values."""
    np.copyto(out.view(np.ndarray), values)


def _write_masked(out: Any, values: Any, empty: Any) -> None:
    _write(out, values)
    out.mask = False if empty is None else empty


def arrays_in(result: Rounded) -> list[Array]:
    """The values that the engine returned, and any mask."""
    return list(result) if isinstance(result, tuple) else [np.asarray(result)]


def overwrite(whole: Any, index: tuple[slice | Array, ...], part: Any) -> None:
    """Both are what the engine returned: values, or values and where nothing contributed."""
    for array, items in zip(whole, part, strict=True) if type(whole) is tuple else [(whole, part)]:
        array[index] = items


def deliver(result: Any, out: Array | None = None) -> Any:
    """``result`` is what the engine returned: values, or values and where nothing contributed."""
    values, empty = result if type(result) is tuple else (result, None)
    if out is None:
        if empty is None:
            return values
        if values.ndim == 0:
            return np.ma.masked if empty else values[()]
        return np.ma.MaskedArray(values, empty)
    if is_instance(out, "numpy.ma", "MaskedArray"):
        uninterrupted(lambda: _write_masked(out, values, empty))
    elif values is not out:
        _write(out, values)
    return out
