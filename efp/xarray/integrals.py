"""``integrate`` and ``cumulative_integrate``.

Along one coordinate these are efp's trapezoid rule. Steps such as an hour in days are whole numbers
there, and the exact sum is divided as it is rounded. Along several, the cells become weights.
"""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Hashable, Sequence
from fractions import Fraction
from typing import NamedTuple, cast

import numpy as np
import xarray as xr

from .._operands.inputs import read
from .._operands.mode import in_default_mode
from .._operands.times import tick_of
from .._optional import is_lazy
from .._ranks import ALONE, AnyRanks, Ranks
from .._run import run_scan
from .._stats.integrals import cumulative_trapezoid, divided_integral, trapezoid
from .._typing import Array, Comm, DType, DTypeLike
from .call import Call, Data
from .dates import as_times
from .divided_sum import RunningQuotients, divided_sum, narrowed
from .fields import Field, coordinate, values_of
from .rules import Method, missing_value

_DIGITS = 53
_HIGHEST, _LOWEST = 1024, -1074  # powers of two: the first beyond the doubles, and the least one


class _Line(NamedTuple):
    """A coordinate of all ranks, as its ``points`` over ``divisor``."""

    points: Array
    divisor: int
    own: slice  # this rank's part
    dtype: DType  # which it has in promotion


def _unit_ratio(times: DType, unit: str | None) -> Fraction:
    """A tick, in that unit."""
    if unit is None:
        return Fraction(np.datetime_data(times)[1])
    try:
        tick, whole = tick_of(times), tick_of(np.dtype(f"m8[{unit}]"))
    except TypeError:
        raise ValueError(
            f"datetime_unit must be one of NumPy's, such as 'D', 'h', 'm' or 's', not {unit!r}"
        ) from None
    if not whole.amount:
        raise ValueError(f"datetime_unit must be longer than zero, not {unit!r}")
    if tick.unit != whole.unit:
        raise ValueError(
            f"months and years have no fixed length, so {unit!r} does not suit {times}"
        )
    return Fraction(tick.amount) / whole.amount


def _common_divisor(numbers: Array) -> int:
    """That of the first few is mostly that of all, and division checks it faster."""
    guess = np.gcd.reduce(numbers[:8])
    is_right = guess and np.array_equal(numbers // guess * guess, numbers)
    return int(guess if is_right else np.gcd.reduce(numbers))


def _in_units(times: Array, unit: str | None, name: Hashable) -> tuple[Array, int]:
    if np.isnat(times).any():
        raise ValueError(f"the coordinate {name!r} holds NaT")
    step, ticks = _unit_ratio(times.dtype, unit), times.astype(np.int64)
    if not ticks.size:
        return ticks, 1
    offsets = (ticks - ticks.min()).view(np.uint64)  # which undoes an overflow
    if step.denominator > 1 and (common := _common_divisor(offsets)):
        offsets, step = offsets // np.uint64(common), step * common
    if step.numerator * max(int(offsets.max()), 1) >= 2**64:
        return offsets.astype(object) * step.numerator, step.denominator
    return offsets * np.uint64(step.numerator), step.denominator


@in_default_mode
def _line(x: xr.DataArray, unit: str | None, ranks: AnyRanks) -> _Line:
    points, present = values_of(
        x.data if getattr(x.dtype, "tz", None) is None else x.to_index().values
    )
    if present is not None and not present.all():
        raise ValueError(f"the coordinate {x.name!r} has missing values")
    pieces = ranks.allgather(f"the coordinate {x.name!r} in the unit {unit}", np.asarray(points))
    start = sum(map(len, pieces[: ranks.comm.Get_rank()])) if isinstance(ranks, Ranks) else 0
    own = slice(start, start + len(points))
    points = np.concatenate([piece for piece in pieces if len(piece)] or pieces[:1])
    if points.dtype == object:  # cftime's dates count in seconds, as in xarray
        points, unit = as_times(points), unit or "s"
    if points.dtype.kind in "mM":
        return _Line(*_in_units(points, unit, x.name), own, np.dtype(np.float64))
    if points.dtype.kind not in "biufc":
        raise TypeError(f"the coordinate {x.name!r} must hold numbers or times, not {x.dtype}")
    return _Line(
        points, 1, own, points.dtype if points.dtype.kind in "fc" else np.dtype(np.float64)
    )


@in_default_mode
def _sides(line: _Line) -> tuple[Array, Array, int]:
    """The half steps before and after each point, as integers, and their divisor."""
    points, scale = line.points, 1
    if points.dtype.kind == "c" or (points.dtype.kind == "f" and not np.isfinite(points).all()):
        raise ValueError("an integral along several coordinates needs them to be real and finite")
    if points.dtype.kind == "f":
        ratios = [x.as_integer_ratio() for x in points.tolist()]
        scale = max((below for _, below in ratios), default=1)
        points = np.array([above * (scale // below) for above, below in ratios], object)
    is_short = max(int(points.max(initial=0)), -int(points.min(initial=0))) < 2**60
    steps = np.zeros(len(points) + 1, np.int64 if is_short else object)
    steps[1:-1] = np.diff(points.astype(steps.dtype))
    return steps[:-1][line.own], steps[1:][line.own], 2 * scale * line.divisor


def _zeros_of(number: int) -> int:
    """How many of its lowest bits are zero."""
    return (number & -number).bit_length() - 1


def _bits_in(integers: Array) -> int:
    return int(np.bitwise_or.reduce(np.abs(integers), None, initial=0))


def _shift_for(products: Sequence[Array], divisor: int) -> int:
    """The power of two to take out of the integers and their divisor, so that doubles hold them."""
    bits = functools.reduce(operator.or_, map(_bits_in, products)) or 1
    least = max(bits.bit_length() - _HIGHEST, divisor.bit_length() - 2 * _HIGHEST)
    most = min(_zeros_of(bits) - _LOWEST, _zeros_of(divisor) - 2 * _LOWEST)
    if least > most:
        raise OverflowError(
            "the products of the coordinates' steps span more than float64 can hold at any scale"
        )
    return min(max(_zeros_of(divisor), least), most)


def _as_doubles(weights: Array, shift: int) -> Array:
    """Layers that add up to the integers over ``2**shift``, and have their signs."""
    sizes, signs = np.abs(weights), np.sign(weights).astype(np.float64)
    bits = _bits_in(weights) or 1
    layers = [
        np.ldexp((sizes >> low & 2**_DIGITS - 1).astype(np.float64), low - shift) * signs
        for low in range(_zeros_of(bits), bits.bit_length(), _DIGITS)
    ]
    return np.stack(layers)


def _product(first: Array, second: Array) -> Array:
    largest = [int(np.abs(x).max(initial=1)) for x in (first, second)]
    dtype = np.int64 if largest[0] * largest[1] < 2**63 else object
    return cast(Array, first.astype(dtype) * second.astype(dtype))


@in_default_mode
def _weights(
    factors: Sequence[Sequence[tuple[Array, Array]]], divisor: int
) -> tuple[Array, Array, Fraction]:
    """Layers of the products of one choice from each of the factors, which terms count, and
    their divisor.

    A choice has weights and where they count. A zero counts only if the whole product is zero,
    so that an infinity meets no other.
    """
    choices = [list(zip(*choice, strict=True)) for choice in itertools.product(*factors)]
    products = [functools.reduce(_product, weights) for weights, _ in choices]
    shift, layers, kept = _shift_for(products, divisor), [], []
    for product, (_, counts) in zip(products, choices, strict=True):
        layers.append(_as_doubles(product, shift))
        is_term = layers[-1] != 0
        is_term[0] |= ~is_term.any(0)
        kept.append(functools.reduce(np.logical_and, counts, is_term))
    return np.concatenate(layers), np.concatenate(kept), divisor / Fraction(2) ** shift


def _along(array: Array, axis: int, ndim: int) -> Array:
    return array.reshape([len(array) if i == axis else 1 for i in range(ndim)])


def _integral(y: Array, lines: dict[int, _Line], dtype: DType, ranks: AnyRanks) -> Array:
    factors, divisor = [], 1
    for axis, line in lines.items():
        before, after, own = _sides(line)
        places, last = np.arange(len(line.points))[line.own], len(line.points) - 1
        choices = [(before, places > 0), (after, places < last)]
        if (np.sign(before) * np.sign(after) > 0)[(places > 0) & (places < last)].all():
            # Steps of one sign give an infinity what their sum gives it.
            choices = [(before + after, np.full(len(places), last > 0))]
        factors.append([(_along(w, axis, y.ndim), _along(c, axis, y.ndim)) for w, c in choices])
        divisor *= own
    weights, kept, scaled = _weights(factors, divisor)
    axes = tuple(sorted(lines))
    if len(weights) > 1 or ranks is not ALONE:  # which may differ in their layers
        y, axes = np.broadcast_to(y[None], (len(weights), *y.shape)), (0, *(i + 1 for i in axes))
    else:
        weights, kept = weights[0], kept[0]
    inputs = read(y, narrowed(weights, y), True if kept.all() else kept)
    return divided_sum(inputs, axes, scaled, dtype, ranks)


def _running_integral(y: Array, lines: dict[int, _Line], dtype: DType, ranks: AnyRanks) -> Array:
    """Each point is two terms, for the half steps on its sides. Its output follows the first."""
    factors, divisor = [], 1
    for axis, line in lines.items():
        before, after, own = _sides(line)
        counts = np.arange(2 * len(line.points)).reshape(-1, 2)[line.own].ravel() > 0
        steps = np.stack([before, after], 1).ravel()
        factors.append([(_along(steps, axis, y.ndim), _along(counts, axis, y.ndim))])
        divisor *= own
    weights, kept, scaled = _weights(factors, divisor)
    layers, first = len(weights), min(lines)
    shape = [n * layers if i == first else n for i, n in enumerate(weights.shape[1:])]
    weights, kept = (np.moveaxis(x, 0, first + 1).reshape(shape) for x in (weights, kept))
    outputs = [slice(None)] * y.ndim
    for axis in lines:
        count = layers if axis == first else 1
        y, outputs[axis] = np.repeat(y, 2 * count, axis), slice(count - 1, None, 2 * count)
    plan = RunningQuotients(tuple(sorted(lines)), dtype, scaled)
    sums: Array = run_scan(plan, read(y, weights, kept), ranks)
    return sums[tuple(outputs)].copy()


class IntegralCall(Call):
    def __init__(
        self,
        data: Data,
        coord: Hashable | Sequence[Hashable],
        unit: str | None,
        is_cumulative: bool,
        dtype: DTypeLike | None,
        ranks: AnyRanks,
    ) -> None:
        names = list(coord) if isinstance(coord, list | tuple) else [coord]
        if len(names) != 1 and ranks is not ALONE:
            raise ValueError("with comm=, an integral runs along exactly one coordinate")
        self.lines: dict[Hashable, _Line] = {}
        for name in names:
            if name not in data.dims and name not in getattr(data, "variables", data.coords):
                raise ValueError(f"the coordinate {name!r} is not a variable or a dimension")
            x = coordinate(data, name, ranks)
            if x.ndim != 1:
                raise ValueError(f"the coordinate {name!r} must be 1-D, but has the dims {x.dims}")
            if x.dims[0] in self.lines:
                raise ValueError(f"two of the coordinates {names} lie along {x.dims[0]!r}")
            self.lines[x.dims[0]] = _line(x, unit, ranks)
        self._is_cumulative = is_cumulative
        method = Method("cumulative_" * is_cumulative + "integral", False, dtype)
        super().__init__(data, method, list(self.lines), None, ranks)

    @property
    def keeps_dims(self) -> bool:
        return self._is_cumulative

    def reduces_without_axes(self) -> bool:
        return False

    def keeps_attrs_of(self, name: Hashable) -> bool:
        """As in xarray, an integral has none, since its units are new."""
        return name not in self.fields

    def _integrated(
        self, y: Array, field: Field, dtype: DTypeLike | None, ranks: AnyRanks
    ) -> Array:
        lines = {axis: self.lines[field.dims[axis]] for axis in field.arrays.axes}
        if y.dtype.kind not in "biufc":
            raise TypeError(f"an integral is for numbers, not for data of dtype {y.dtype}")
        natural = np.result_type(y.dtype, *(line.dtype for line in lines.values()))
        dtype = natural if dtype is None else np.dtype(dtype)
        if dtype.kind not in ("c" if natural.kind == "c" else "fc"):
            raise TypeError(f"an integral of {natural} needs a floating dtype like it, not {dtype}")
        if not lines:
            return y.copy()
        (axis, line), *others = lines.items()
        # Chunks need not hand on their end points if each point's weight is known.
        is_weighed = is_lazy(y) and y.dtype.kind == "f" and line.points.dtype.kind in "iu"
        is_weighed &= not self._is_cumulative
        if others or is_weighed or line.divisor > 2**_DIGITS or line.points.dtype == object:
            return (_running_integral if self._is_cumulative else _integral)(y, lines, dtype, ranks)
        x, comm = line.points[line.own], cast("Comm", ranks)
        if line.divisor > 1:
            return divided_integral(y, x, line.divisor, axis, dtype, self._is_cumulative, ranks)
        if self._is_cumulative:
            return cumulative_trapezoid(y, x, axis=axis, initial=0, dtype=dtype, comm=comm)
        return cast(Array, trapezoid(y, x, axis=axis, dtype=dtype, comm=comm))

    def compute(self, field: Field, ranks: AnyRanks) -> xr.Variable:
        values, present = field.arrays.values, field.arrays.present
        result = self._integrated(values, field, self.method.dtype, ranks)
        if present is not None:
            is_lost = np.isnan(self._integrated(np.where(present, 0, np.nan), field, None, ranks))
            result = np.where(is_lost, missing_value(result.dtype), result)
        return xr.Variable(field.dims if self.keeps_dims else field.kept, result)
