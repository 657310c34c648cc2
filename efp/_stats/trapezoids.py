"""The trapezoid rule on one piece of the input, as weighted sums that the engine can take."""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from .. import _core
from .._operands.blocks import Placement
from .._operands.convert import Operand, concatenated
from .._operands.inputs import Inputs
from .._operands.mode import in_default_mode
from .._operation import Operation
from .._shapes import broadcast_shapes
from .._totals import planes
from .._typing import Array, Shape

OPERATION = Operation.TOTAL | Operation.WEIGHTED
_COUNTED = OPERATION | Operation.COUNTED
_LONG_LINE = 1 << 14  # for which a copy of its terms costs more than it saves
_MANY_FLOATS = 1 << 16  # that repay weights in float32


class HalfSteps(NamedTuple):
    """The exact sum of the parts on the first axis. Only ``lows`` has second parts that count."""

    parts: Array
    lows: range


class Terms(NamedTuple):
    """What a weighted sum takes, and the axes of it that are to be reduced."""

    inputs: Inputs
    axes: Shape


def _halved(points: Array, axis: int, at_points: bool) -> HalfSteps | None:
    if points.flags.fnc:
        found = _halved(points.T, points.ndim - 1 - axis, at_points)
        return found and found._replace(parts=np.moveaxis(found.parts.T, -1, 0))
    before, after = points.shape[:axis], points.shape[axis + 1 :]
    if points.dtype != np.float64 or not (points.flags.c_contiguous and points.flags.aligned):
        points = in_default_mode(points.astype)(np.float64, "C")
    dense = points.reshape(math.prod(before), points.shape[axis], math.prod(after))
    if (result := _core.half_steps(dense, at_points)) is None:
        return None
    parts, first, end = result
    return HalfSteps(parts.reshape(2, *before, parts.shape[2], *after), range(first, end))


def half_steps(points: Array, axis: int, at_points: bool) -> HalfSteps | None:
    """Half of each step, or of the two beside each point. None if two doubles cannot hold one."""
    if points.dtype.kind == "c":
        return None
    is_wide = points.dtype.kind in "iu" and points.itemsize == 8
    if not is_wide or max(int(points.max(initial=0)), -int(points.min(initial=0))) <= 2**53:
        return _halved(points, axis, at_points)
    halves: list[Any] = [_halved(x, axis, at_points) for x in (points >> 32 << 32, points % 2**32)]
    parts = np.stack([x.parts[0] for x in halves])
    return HalfSteps(parts, range(parts.shape[axis + 1]))


@in_default_mode
def _as_floats_if_exact(weights: Array) -> Array:
    with np.errstate(all="ignore"):
        floats = weights.astype(np.float32)
    return weights if np.count_nonzero(floats != weights) else floats


def _by_component(function: Any, *arrays: Array) -> Array:
    if arrays[0].dtype.kind != "c":
        return np.asarray(function(*arrays))
    whole = np.empty(arrays[0].shape, np.complex128)
    whole.real, whole.imag = (
        function(*[getattr(x, part) for x in arrays]) for part in ("real", "imag")
    )
    return whole


def _finite_part(numbers: Array) -> Array:
    return np.where(np.isfinite(numbers), numbers, np.zeros((), numbers.dtype))


def _direction(start: Array, end: Array) -> Array:
    """The sign of a step, or the step itself if it is not finite."""
    with np.errstate(all="ignore"):
        step = np.subtract(end, start, dtype=np.float64)
    is_finite = np.isfinite(start) & np.isfinite(end)
    return np.where(is_finite, np.subtract(end > start, end < start, dtype=np.float64), step)


class Curve(NamedTuple):
    """Each array has all the axes, and its full length along ``axis``."""

    axis: int
    y: Array
    x: Array | None
    step: Array  # where there is no x: zero and dx
    kept: Array | None
    is_masked: bool

    @classmethod
    def of(cls, inputs: Inputs, axis: int, step: Array) -> Self:
        y, kept = inputs.values.data, inputs.kept()

        def along(array: Array) -> Array:
            if array.ndim == y.ndim and array.shape[axis] == y.shape[axis]:
                return array
            shape = (1,) * (y.ndim - array.ndim) + array.shape
            return np.broadcast_to(array, (*shape[:axis], y.shape[axis], *shape[axis + 1 :]))

        x = None if inputs.weights is None else along(inputs.weights.data)
        return cls(axis, y, x, step, None if kept is True else along(kept), inputs.is_masked)

    @property
    def length(self) -> int:
        return int(self.y.shape[self.axis])

    @property
    def is_along(self) -> bool:
        """Whether the points of a line are adjacent in memory."""
        return bool(abs(self.y.strides[self.axis]) == self.y.itemsize)

    def _changed(self, change: Any) -> Self:
        y, x, kept = (None if a is None else change(a) for a in (self.y, self.x, self.kept))
        return self._replace(y=y, x=x, kept=kept)  # type: ignore[arg-type]

    def cut(self, slab: tuple[slice, ...]) -> Self:
        return self._changed(lambda array: Operand(array).cut(slab).data)

    def _between(self, start: int | None, stop: int | None) -> tuple[slice, ...]:
        return (*[slice(None)] * self.axis, slice(start, stop))

    def part(self, start: int, stop: int) -> Self:
        return self._changed(lambda array: array[self._between(start, stop)])

    def end(self, is_last: bool) -> Self | None:
        """A copy of the first point or of the last, if there is one."""
        index = self._between(-1, None) if is_last else self._between(0, 1)
        return self._changed(lambda array: array[index].copy()) if self.length else None

    def followed_by(self, other: Self) -> Self:
        def joined(first: Array, second: Array) -> Array:
            before = broadcast_shapes(first.shape[: self.axis], second.shape[: self.axis])
            after = broadcast_shapes(first.shape[self.axis + 1 :], second.shape[self.axis + 1 :])
            both = [
                np.broadcast_to(a, (*before, a.shape[self.axis], *after)) for a in (first, second)
            ]
            return in_default_mode(concatenated)(both, self.axis)

        x = None if self.x is None or other.x is None else joined(self.x, other.x)
        kept = None
        if self.kept is not None or other.kept is not None:
            first, second = (
                np.ones(c.y.shape, bool) if c.kept is None else c.kept for c in (self, other)
            )
            kept = joined(first, second)
        is_masked = self.is_masked or other.is_masked
        return self._replace(y=joined(self.y, other.y), x=x, kept=kept, is_masked=is_masked)

    def _sides(self, array: Array) -> tuple[Array, Array]:
        return array[self._between(0, -1)], array[self._between(1, None)]

    def _kept_steps(self) -> Array | None:
        return None if self.kept is None else np.logical_and(*self._sides(self.kept))

    def _inputs(self, y: Array, weights: Array, where: Array | Placement | None) -> Inputs:
        condition = Operand(where) if isinstance(where, np.ndarray) else where
        return Inputs(Operand(y, False if self.is_masked else None), Operand(weights), condition)

    def _has_infinity(self, steps: range) -> bool:
        y = self.y[self._between(steps.start, steps.stop + 1)]
        return y.dtype.kind in "fc" and bool(np.count_nonzero(np.isinf(y)))

    def _half_steps(self, at_points: bool) -> HalfSteps | None:
        """An infinity times a second part may have the wrong sign, so that gives None too."""
        if self.length < 2:
            return None
        if self.x is not None:
            found = half_steps(self.x, self.axis, at_points)
        elif found := half_steps(self.step, 0, False):
            lows = range(self.length if found.lows else 0)
            found = HalfSteps(found.parts.reshape(2, *[1] * self.y.ndim), lows)
        return None if found and found.lows and self._has_infinity(found.lows) else found

    def _with_all_lows(self, found: HalfSteps) -> Array | None:
        found.parts[1][self._between(0, found.lows.start)] = 0
        found.parts[1][self._between(found.lows.stop, None)] = 0
        return None if self._has_infinity(range(self.length)) else found.parts

    def _in_two_parts(self, parts: Array, edges: list[int]) -> Terms:
        """The points twice over, of which only those between the ``edges`` count."""
        steps = (self.length, *[int(i == self.axis) for i in range(self.y.ndim)])
        where = Placement(np.array(edges, np.intp), 0, steps)
        y = np.broadcast_to(self.y, (2, *self.y.shape))
        return Terms(self._inputs(y, parts, where), (0, self.axis + 1))

    def _weighed(self, y: Array, weights: Array) -> Terms:
        """Floats are weighed three times as fast by floats as by doubles."""
        if y.dtype == np.float32 and y.size >= max(8 * weights.size, _MANY_FLOATS):
            weights = _as_floats_if_exact(weights)
        return Terms(self._inputs(y, weights, None), (self.axis,))

    def by_points(self) -> list[Terms]:
        """Each point once, with the half steps on both its sides, and perhaps the points whose
        weights have second parts. If the curve turns back or stands still at an infinity, this
        gives an infinity where the steps would give NaN.
        """
        found, n = self._half_steps(True) if self.kept is None else None, self.length
        if found is None or (self.x is None and found.lows):
            return []
        parts, lows = found
        weights = parts[0]
        if lows and n < _LONG_LINE:  # too much of each line would lie at an edge of blocks
            own = self._between(lows.start, lows.stop)
            both = (self.y, weights), (self.y[own], parts[1][own])
            return [Terms(self._inputs(*x, None), (self.axis,)) for x in both]
        if lows:
            ends = [n, n + lows.start] if lows.start else []
            return [self._in_two_parts(parts, [0, *ends, n + lows.stop])]
        if self.x is None:
            parts[1] = self.step[1]
            if n >= _LONG_LINE and self.y.size < 8 * n:
                return [self._in_two_parts(parts, [0, 1, n - 1, n, n + 1, 2 * n - 1])]
            shape = [n if i == self.axis else 1 for i in range(self.y.ndim)]
            weights = np.full(n, parts.item(1))
            weights[:: n - 1] = parts.item(0)
            weights = weights.reshape(shape)
        return [self._weighed(self.y, weights)]

    def suits_points(self) -> bool:
        """Whether ``by_points`` is sure to have the right poison."""
        if self.x is None:
            return True
        if self.x.dtype.kind == "c":
            return False
        start, end = self._sides(self.x)
        is_monotonic = self.x.size < self.y.size and ((end > start).all() or (end < start).all())
        return bool(is_monotonic) or not self._has_infinity(range(self.length))

    def by_steps(self) -> Terms | None:
        """Both ends of each step. Axes for the parts and the ends follow that of the steps."""
        if (found := self._half_steps(False)) is None:
            return None
        axis, (first, _), kept = self.axis, self._sides(self.y), self._kept_steps()
        parts = self._with_all_lows(found) if found.lows else found.parts[:1]
        if parts is None:
            return None
        new = axis + 1
        y = np.lib.stride_tricks.as_strided(
            first,
            (*first.shape[:new], len(parts), 2, *first.shape[new:]),
            (*first.strides[:new], 0, self.y.strides[axis], *first.strides[new:]),
        )
        weights = np.expand_dims(np.moveaxis(parts, 0, new), new + 1)
        where = None if kept is None else np.expand_dims(kept, (new, new + 1))
        return Terms(self._inputs(y, weights, where), (axis, new, new + 1))

    @in_default_mode
    def exact_totals(self, axes: Shape) -> tuple[_core.Totals, Shape]:
        """The slow way, for any numbers: it multiplies by the coordinates themselves.

        Poison and counts come from sums of their own, whose weights are the steps' directions.
        """
        start, end = (self.step[:1], self.step[1:]) if self.x is None else self._sides(self.x)
        kept, sides = self._kept_steps(), self._sides(self.y)

        def summed(values: tuple[Array, ...], weights: Array) -> tuple[_core.Totals, Shape]:
            selection = None if kept is None else (((kept, False),), None)
            (first, shape), (second, _) = (
                _core.accumulate(_COUNTED, y, weights, axes, False, selection) for y in values
            )
            return first.plus(second), shape

        finite = tuple(_by_component(_finite_part, y) for y in sides)
        ends, starts = (summed(finite, _by_component(_finite_part, x))[0] for x in (end, start))
        half, _ = _core.accumulate(Operation.TOTAL, np.array(0.5), None, None, False, None)
        marks, shape = summed(sides, _by_component(_direction, start, end))
        return planes.with_finite_sums(marks, ends.plus(starts, -1).outer(half)), shape
