"""The trapezoid rule on one piece of the input."""

from typing import Any, NamedTuple, Self

import numpy as np

from .. import _core
from .._operands.convert import Operand, concatenated
from .._operands.inputs import Inputs
from .._operands.mode import in_default_mode
from .._operands.output import Rounding
from .._operation import Operation, flagged
from .._shapes import broadcast_shapes
from .._totals import planes
from .._typing import Array, Shape

OPERATION = Operation.TOTAL | Operation.WEIGHTED
_COUNTED = OPERATION | Operation.COUNTED
#: What the engine gives: integrals, their totals, or the integrals up to each later point or each.
INTEGRAL, TOTALS, RUNNING, RUNNING_FROM_ZERO = range(4)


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

    def integrated(self, kind: int, rounding: Rounding, *start: _core.Totals) -> Any:
        """What the engine gives, or None if that needs ``exact_totals``."""
        return _core.integrate(
            kind,
            _COUNTED if kind == TOTALS else flagged(OPERATION, masked=self.is_masked),
            self.y,
            self.step[1, ...] if self.x is None else self.x,
            self.axis,
            None if self.kept is None else (((self.kept, False),), None),
            rounding,
            *start,
        )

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
