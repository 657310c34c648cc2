"""Integrals by the trapezoid rule. Each piece adds up its steps, and hands on its end points."""

from __future__ import annotations

import math
from typing import NamedTuple, Self, cast

import numpy as np

from .. import _core
from .._operands.convert import PYTHON_NUMBERS, Operand, integer, number
from .._operands.inputs import Inputs, read
from .._operands.mode import in_default_mode
from .._operands.output import Rounding, arrays_in, choose_dtype
from .._operation import Operation, flagged
from .._plan import Layout, reduced_layout
from .._ranks import ALONE, Ranks, ranks_of
from .._run import run, run_plain, run_scan
from .._run.slabs import Slab, cut_slabs, join_slabs
from .._shapes import UNKNOWN, same_shape
from .._totals.partial import PartialTotals
from .._totals.positions import positions_of
from .._typing import Array, ArrayLike, Comm, DType, DTypeLike, Number, Result, Rounded, Shape
from .accumulators import Accumulator
from .cumulative import add_up
from .trapezoids import OPERATION, Curve, Terms

_COUNTED = OPERATION | Operation.COUNTED
_DOUBLE = np.dtype(np.float64)
_SLAB = 1 << 15  # elements of a running integral whose terms are copied together
_FEWEST_LINES = 512  # of a slab, unless each is adjacent in memory
_FEWEST_STEPS = 1024  # of a slab, which repay the totals that it hands on
_SHORT_LINE = 1 << 14  # for the short cut
_JOINED = 1 << 17  # elements of an integral that are copied together
_FEWEST_JOINED = 256  # lines of that copy, unless each is adjacent in memory


class Area:
    """A ``Partial`` and a ``Carry``: the integral over some pieces, and their two end points."""

    __slots__ = ("first", "last", "rule", "totals")

    def __init__(
        self, rule: Trapezoid, totals: PartialTotals, first: Curve | None, last: Curve | None
    ) -> None:
        self.rule, self.totals, self.first, self.last = rule, totals, first, last

    def _from(self, point: Curve | None) -> PartialTotals:
        """With the step from a point before the first."""
        if point is None or self.first is None:
            return self.totals
        return self.totals.merged(self.rule.totals_of(point.followed_by(self.first)))

    def merged(self, other: Self) -> Self:
        totals = self.totals.merged(other._from(self.last))
        return type(self)(self.rule, totals, self.first or other.first, other.last or self.last)

    def _point_before(self, ranks: Ranks, call: str) -> Curve | None:
        """Only the next rank that has points gets this one's last."""
        has_points, rank = ranks.allgather(call, self.last is not None), ranks.comm.Get_rank()
        following = next((i for i in range(rank + 1, len(has_points)) if has_points[i]), None)
        sent = [self.last if i == following else None for i in range(len(has_points))]
        return next((x for x in ranks.alltoall(call, sent) if x is not None), None)

    def across(self, ranks: Ranks, call: str, is_last: bool) -> Self:
        totals = self._from(self._point_before(ranks, call))
        return type(self)(self.rule, totals.across(ranks, call, is_last), None, None)

    def before(self, ranks: Ranks, call: str) -> Self:
        point = self._point_before(ranks, call)
        return type(self)(self.rule, self._from(point).before(ranks, call), None, point)

    def __sizeof__(self) -> int:
        return self.totals.__sizeof__() + (0 if self.last is None else 2 * self.last.y.nbytes)


class Trapezoid(NamedTuple):
    """Both a ``Plan`` and a ``ScanPlan``. The coordinates travel as the inputs' weights."""

    axes: Shape
    ndim: int
    step: Array  # zero and dx, or nothing if there are coordinates
    dtype: DType
    dtype_was_given: bool
    is_cumulative: bool
    masks_empty_outputs: bool = True
    flattens: bool = False

    @property
    def layout(self) -> Layout:
        return reduced_layout(self.ndim, self.axes, False)

    @in_default_mode
    def signature(self) -> str:
        dx = self.step.tolist()[1:]
        spacing = f"dx {dx[0] if dx[0].imag or dx[0].real % 1 else int(dx[0].real)}" if dx else "x"
        return f"{'cumulative_' * self.is_cumulative}trapezoid, {spacing}"

    def shape_for(self, shape: Shape) -> Shape:
        return shape

    def _curve(self, inputs: Inputs) -> Curve:
        return Curve.of(inputs, self.axes[0], self.step)

    def _exactly(self, curve: Curve, axes: Shape) -> PartialTotals:
        votes = self.dtype_was_given or curve.y.size > 0
        totals, shape = curve.exact_totals(axes)
        return PartialTotals(totals, shape, _COUNTED, self.dtype, votes, curve.is_masked)

    def _totals(self, terms: list[Terms]) -> PartialTotals:
        first, *rest = (
            PartialTotals.of(_COUNTED, *x, False, self.dtype, self.dtype_was_given) for x in terms
        )
        return first.merged(rest[0]) if rest else first

    def totals_of(self, curve: Curve) -> PartialTotals:
        if curve.suits_points() and (terms := curve.by_points()):
            return self._totals(terms)
        steps = curve.by_steps()
        return self._totals([steps]) if steps else self._exactly(curve, self.axes)

    def partial(self, inputs: Inputs) -> Area:
        curve = self._curve(inputs)
        return Area(self, self.totals_of(curve), curve.end(False), curve.end(True))

    def carry(self, inputs: Inputs) -> Area:
        return self.partial(inputs)

    def finish(self, partial: Area) -> Rounded:
        return partial.totals.rounded(Rounding(self.dtype))

    def _rounded(self, curve: Curve, terms: list[Terms]) -> Rounded:
        """Totals cost too much for each line, so two sets of terms are joined in a copy."""
        operation, rounding = (
            flagged(OPERATION, False, False, curve.is_masked),
            Rounding(self.dtype),
        )
        (own, axes), shape = terms[0], curve.y.shape

        def reduce(y: Array, weights: Array | None) -> Rounded:
            return _core.reduce(operation, y, weights, axes, False, own.selection(), rounding, None)

        def joined(operands: list[Operand], slab: Slab) -> Array:
            return np.concatenate([x.cut(slab).data for x in operands], curve.axis)

        if len(terms) == 1:
            return reduce(own.values.data, own.weight_data)
        both = [x.inputs.values for x in terms], [x.inputs.operands["weights"] for x in terms]
        lines = max(_JOINED // curve.length, 8 if curve.is_along else _FEWEST_JOINED)
        if curve.y.size <= lines * curve.length:
            return reduce(*[joined(x, (slice(None),) * len(shape)) for x in both])
        slabs = cut_slabs(self.layout, shape, lines)
        parts = ((slab, reduce(*[joined(x, slab) for x in both])) for slab in slabs)
        return cast(Rounded, join_slabs(self.layout, shape, parts))

    def direct(self, inputs: Inputs, out: Array | None) -> Rounded:
        curve = self._curve(inputs)
        if terms := curve.by_points():
            result = self._rounded(curve, terms)
            values = result[0] if isinstance(result, tuple) else result
            if curve.x is None or not np.count_nonzero(np.isinf(values)):
                return result
        if steps := curve.by_steps():
            return self._rounded(curve, [steps])
        return self._exactly(curve, self.axes).rounded(Rounding(self.dtype))

    def _running(self, curve: Curve, start: _core.Totals | None, dtype: DType) -> list[Array]:
        """The integral up to the end of each step, and perhaps its mask."""
        (axis,), shape = self.axes, curve.y.shape
        terms = curve.by_steps()
        if terms is None:
            steps = self._exactly(curve, ())
            totals = Accumulator._wrap(steps.totals, steps.shape, dtype.kind == "c")
            add_up(totals, axis)
            if start is not None:
                totals += Accumulator._wrap(start, (*shape[:axis], 1, *shape[axis + 1 :]), False)
            steps.totals, steps.dtype = totals._totals, dtype
            return arrays_in(steps.rounded(Rounding(dtype)))
        y = terms.inputs.values.data

        def in_line(array: Array) -> Array:
            before, after = array.shape[:axis], array.shape[axis + 3 :]
            if array.shape[axis : axis + 3] == (1, 1, 1):
                return array.reshape(*before, 1, *after)
            line = np.empty((*before, *y.shape[axis : axis + 3], *after), array.dtype)
            for part, side in np.ndindex(y.shape[axis + 1 : axis + 3]):  # long copies are quicker
                own = min(part, array.shape[axis + 1] - 1), min(side, array.shape[axis + 2] - 1)
                line[(*ends, part, side)] = array[(*ends, *own)]
            return line.reshape(*before, -1, *after)

        ends, count = (slice(None),) * (axis + 1), 2 * y.shape[axis + 1]
        kept = terms.inputs.kept()
        sums = _core.scan(
            flagged(OPERATION, False, False, curve.is_masked),
            in_line(y),
            in_line(terms.inputs.operands["weights"].data),
            axis,
            None if kept is True else (((in_line(kept), False),), None),
            Rounding(dtype),
            None,
            *([] if start is None else [start]),
        )
        last = (*ends[1:], slice(count - 1, None, count))
        return [x[last] for x in arrays_in(sums)]

    def _fill(self, results: list[Array], curve: Curve, start: _core.Totals | None) -> None:
        """Some steps at a time, so that the copy of a long line's terms stays small."""
        steps = max(_SLAB * curve.length // curve.y.size, _FEWEST_STEPS)
        for first in range(0, curve.length - 1, steps):
            own = curve.part(first, first + steps + 1)
            index = (*[slice(None)] * curve.axis, slice(first, first + steps))
            found = self._running(own, start, results[0].dtype)
            for result, part in zip(results, found, strict=True):
                result[index] = part
            if first + steps < curve.length - 1:
                totals = self.totals_of(own).totals
                start = totals if start is None else start.plus(totals)

    def apply(self, inputs: Inputs, before: Area | None, out: Array | None) -> Rounded:
        (axis,), curve = self.axes, self._curve(inputs)
        dtype = before.totals.dtype if before else self.dtype
        curve = curve._replace(
            is_masked=curve.is_masked or bool(before and before.totals.is_masked)
        )
        results = [np.zeros(inputs.shape, x) for x in [dtype, bool][: 1 + curve.is_masked]]
        first = 1
        if before and before.last and curve.length:
            curve, first = before.last.followed_by(curve), 0
        if curve.length > 1 and curve.y.size:
            kept = tuple(i for i in range(curve.y.ndim) if i != axis)
            lines = max(_SLAB // curve.length, 8 if curve.is_along else _FEWEST_LINES)
            for slab in cut_slabs(kept, curve.y.shape, lines):
                start = None
                if before:
                    positions = positions_of(before.totals.shape, tuple(slab[i] for i in kept))
                    start = before.totals.totals.gather(positions)
                index = (*slab[:axis], slice(first, None), *slab[axis + 1 :])
                self._fill([x[index] for x in results], curve.cut(slab), start)
        return (results[0], results[1]) if curve.is_masked else results[0]


@in_default_mode
def _read_step(y: DType, dx: complex | Number) -> tuple[Array, DType]:
    """Zero and dx, and the dtype that dx has in promotion. A Python number adapts, as in NumPy."""
    step = np.array([0, 0], np.asarray(dx := number(dx, "dx")).dtype)
    if step.dtype == object:
        raise TypeError(f"dx must be a float or an integer of 64 bits, not {dx!r:.80}")
    _core.default_dtype(OPERATION, step.dtype)
    step[1] = dx
    dtype = np.result_type(y, dx) if type(dx) in PYTHON_NUMBERS and y.kind in "fc" else step.dtype
    return step.astype(np.float64) if step.dtype.kind == "f" else step, dtype


def _read_coordinates(y: ArrayLike, x: ArrayLike, axis: int) -> tuple[Inputs, int]:
    inputs = read(y, x, True, axis)
    shape, given = inputs.shape, inputs.operands["weights"]
    (axis,) = _core.reduced_axes(OPERATION, (axis,), len(shape))
    points = given
    if given.data.ndim == 1 and len(shape) > 1:
        index = tuple(slice(None) if i == axis else None for i in range(len(shape)))
        points = given.rearranged(lambda array: array[index])
    own = points.data.shape
    if len(own) != len(shape) or not all(
        same_shape([n], [m]) or (n == 1 and i != axis)
        for i, (n, m) in enumerate(zip(own, shape, strict=True))
    ):
        raise ValueError(
            f"x has the shape {given.data.shape}, but needs a coordinate for each of the "
            f"{shape[axis]} points on axis {axis}; it must be 1-D, or have all the axes of y, "
            f"whose shape is {shape}" + UNKNOWN * math.isnan(sum(own + shape))
        )
    return inputs._replace(weights=points), axis


def _plan(
    y: ArrayLike,
    x: ArrayLike | None,
    dx: complex | Number,
    axis: int,
    dtype: DTypeLike | None,
    is_cumulative: bool,
) -> tuple[Trapezoid, Inputs]:
    axis = integer(axis, "axis")
    if x is None:
        inputs = read(y)
        (axis,) = _core.reduced_axes(OPERATION, (axis,), len(inputs.shape))
        step, second = _read_step(inputs.dtypes[0], dx)
        inputs = inputs._replace(dtypes=(inputs.dtypes[0], second))
    else:
        (inputs, axis), step = _read_coordinates(y, x, axis), np.empty(0)
    chosen, was_given = choose_dtype(OPERATION, inputs.dtypes, dtype, None)
    if chosen.kind not in "fc":
        if was_given:
            raise TypeError(f"an integral needs a floating dtype, not {chosen}")
        chosen = np.dtype(np.float64)
    return Trapezoid((axis,), len(inputs.shape), step, chosen, was_given, is_cumulative), inputs


def _of_short_line(y: object, x: object, dx: object) -> np.float64 | None:
    """The short cut, for a few doubles whose integral is finite."""
    if type(y) is not np.ndarray or y.ndim != 1 or y.dtype != _DOUBLE:
        return None
    if not 1 < (n := len(y)) < _SHORT_LINE:
        return None
    if x is None:
        if type(dx) is not float or not 1e-300 < abs(dx) < 1e300:  # so it halves in any mode
            return None
        weights = np.empty(n)
        weights.fill(dx)
        weights[0] = weights[-1] = dx / 2
    else:
        if type(x) is not np.ndarray or x.dtype != _DOUBLE or x.shape != y.shape:
            return None
        if (found := _core.half_steps(x.reshape(1, n, 1).copy(), True)) is None:
            return None
        parts, first, end = found
        weights = parts[0, 0, :, 0]
        if end:
            y = np.concatenate((y, y[first:end]))
            weights = np.concatenate((weights, parts[1, 0, first:end, 0]))
    integral: np.float64 | None = run_plain(OPERATION, y, None, False, True, weights, None)
    return integral if integral is not None and math.isfinite(integral) else None


def trapezoid(
    y: ArrayLike,
    x: ArrayLike | None = None,
    dx: complex | Number = 1.0,
    axis: int = -1,
    *,
    dtype: DTypeLike | None = None,
    comm: Comm | None = None,
) -> Result:
    """The sum of ``(x[i + 1] - x[i]) * (y[i] + y[i + 1]) / 2`` along ``axis``, rounded once.

    ``x`` is 1-D along the axis, or has as many axes as ``y``. Without it, the points are ``dx``
    apart. A step with a masked end is left out. With ``comm``, the pieces follow each other in rank
    order, and every rank gets the whole integral.

    >>> efp.trapezoid([1.5e308, 1.5e308], dx=0.5)
    np.float64(7.5e+307)
    >>> efp.trapezoid([1e16, 1.0, -1e16], [0, 1, 2])
    np.float64(1.0)
    """
    with ranks_of(comm) as ranks:
        is_plain = ranks is ALONE and dtype is None and type(axis) is int and axis in (-1, 0)
        if is_plain and (plain := _of_short_line(y, x, dx)) is not None:
            return plain
        integral: Result = run(*_plan(y, x, dx, axis, dtype, False), ranks)
        return integral


def cumulative_trapezoid(
    y: ArrayLike,
    x: ArrayLike | None = None,
    dx: complex | Number = 1.0,
    axis: int = -1,
    initial: int | None = None,
    *,
    dtype: DTypeLike | None = None,
    comm: Comm | None = None,
) -> Array:
    """:func:`trapezoid` from the first point up to each later one, each rounded once.

    With ``initial=0`` the result starts with a zero, and so has the shape of ``y``. That is needed
    with ``comm``, where each rank gets the outputs at its own points.

    >>> efp.cumulative_trapezoid([1e16, 1.0, -1e16], initial=0).tolist()
    [0.0, 5000000000000000.0, 1.0]
    """
    with ranks_of(comm) as ranks:
        if initial is not None and number(initial, "initial") != 0:
            raise ValueError(f"initial must be None or 0, not {initial}")
        if initial is None and isinstance(ranks, Ranks):
            raise ValueError(
                "with comm=, each rank gets the outputs at its own points, so give initial=0"
            )
        plan, inputs = _plan(y, x, dx, axis, dtype, True)
        sums: Array = run_scan(plan, inputs, ranks)
        return sums[(*[slice(None)] * plan.axes[0], slice(1, None))] if initial is None else sums
