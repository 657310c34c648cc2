"""Integrals by the trapezoid rule. Each piece adds up its steps, and hands on its end points."""

from __future__ import annotations

import math
from typing import NamedTuple, Self, cast

import numpy as np

from .. import _core
from .._operands.convert import PYTHON_NUMBERS, integer, number, operand
from .._operands.inputs import Inputs, read
from .._operands.mode import in_default_mode
from .._operands.output import Rounding, arrays_in, choose_dtype, deliver
from .._operation import Operation
from .._optional import is_instance
from .._plan import Layout, reduced_layout
from .._ranks import ALONE, AnyRanks, Ranks, ranks_of
from .._run import run, run_scan
from .._run.slabs import cut_slabs
from .._shapes import UNKNOWN, same_shape
from .._totals.partial import PartialTotals
from .._totals.positions import positions_of
from .._typing import Array, ArrayLike, Comm, DType, DTypeLike, Number, Result, Rounded, Shape
from .accumulators import Accumulator
from .cumulative import add_up
from .trapezoids import INTEGRAL, OPERATION, RUNNING, RUNNING_FROM_ZERO, TOTALS, Curve

_COUNTED = OPERATION | Operation.COUNTED
_SLAB = 1 << 15  # elements of a running integral whose totals are kept together
_ZERO = 0  # that very int; any other initial is checked first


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
    divisor: int = 1
    masks_empty_outputs: bool = True
    fewest_elements: int = 2
    flattens: bool = False

    @property
    def layout(self) -> Layout:
        return reduced_layout(self.ndim, self.axes, False)

    @in_default_mode
    def signature(self) -> str:
        dx = self.step.tolist()[1:]
        spacing = f"dx {dx[0] if dx[0].imag or dx[0].real % 1 else int(dx[0].real)}" if dx else "x"
        spacing += f" over {self.divisor}" * (self.divisor > 1)
        return f"{'cumulative_' * self.is_cumulative}trapezoid, {spacing}"

    def shape_for(self, shape: Shape) -> Shape:
        return shape

    def _rounding(self, dtype: DType) -> Rounding:
        return Rounding(dtype, divisor=self.divisor)

    def _curve(self, inputs: Inputs) -> Curve:
        return Curve.of(inputs, self.axes[0], self.step)

    def _exactly(self, curve: Curve, axes: Shape) -> PartialTotals:
        votes = self.dtype_was_given or curve.y.size > 0
        totals, shape = curve.exact_totals(axes)
        return PartialTotals(totals, shape, _COUNTED, self.dtype, votes, curve.is_masked)

    def totals_of(self, curve: Curve) -> PartialTotals:
        if (totals := curve.integrated(TOTALS, Rounding(self.dtype))) is None:
            return self._exactly(curve, self.axes)
        shape = curve.y.shape[: curve.axis] + curve.y.shape[curve.axis + 1 :]
        return PartialTotals(totals, shape, _COUNTED, self.dtype, True, curve.is_masked)

    def partial(self, inputs: Inputs) -> Area:
        curve = self._curve(inputs)
        return Area(self, self.totals_of(curve), curve.end(False), curve.end(True))

    def carry(self, inputs: Inputs) -> Area:
        return self.partial(inputs)

    def finish(self, partial: Area) -> Rounded:
        return partial.totals.rounded(self._rounding(self.dtype))

    def direct(self, inputs: Inputs, out: Array | None) -> Rounded:
        curve = self._curve(inputs)
        result: Rounded | None = curve.integrated(INTEGRAL, self._rounding(self.dtype))
        if result is None:
            return self._exactly(curve, self.axes).rounded(self._rounding(self.dtype))
        return result

    def _fill(self, results: list[Array], curve: Curve, start: _core.Totals | None) -> None:
        """The slow way, in which each element has totals. So it takes some steps at a time."""
        (axis,), shape, dtype = self.axes, curve.y.shape, results[0].dtype
        steps = max(_SLAB * curve.length // curve.y.size, 1)
        for first in range(0, curve.length - 1, steps):
            own = curve.part(first, first + steps + 1)
            terms = self._exactly(own, ())
            totals = Accumulator._wrap(terms.totals, terms.shape, dtype.kind == "c")
            add_up(totals, axis)
            if start is not None:
                totals += Accumulator._wrap(start, (*shape[:axis], 1, *shape[axis + 1 :]), False)
            terms.totals, terms.dtype = totals._totals, dtype
            found = arrays_in(terms.rounded(self._rounding(dtype)))
            for result, part in zip(results, found, strict=True):
                result[(*[slice(None)] * axis, slice(first, first + steps))] = part
            if first + steps < curve.length - 1:
                more = self.totals_of(own).totals
                start = more if start is None else start.plus(more)

    def apply(self, inputs: Inputs, before: Area | None, out: Array | None) -> Rounded:
        (axis,), curve = self.axes, self._curve(inputs)
        dtype = before.totals.dtype if before else self.dtype
        curve = curve._replace(
            is_masked=curve.is_masked or bool(before and before.totals.is_masked)
        )
        first, starts = 1, [before.totals.totals] if before else []
        if before and before.last and curve.length:
            curve, first = before.last.followed_by(curve), 0
        sums: Rounded | None = curve.integrated(
            RUNNING_FROM_ZERO if first else RUNNING, self._rounding(dtype), *starts
        )
        if sums is not None:
            return sums
        results = [np.zeros(inputs.shape, x) for x in [dtype, bool][: 1 + curve.is_masked]]
        if curve.length > 1 and curve.y.size:
            kept = tuple(i for i in range(curve.y.ndim) if i != axis)
            for slab in cut_slabs(kept, curve.y.shape, max(_SLAB // curve.length, 1)):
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


def divided_integral(
    y: Array, x: Array, divisor: int, axis: int, dtype: DType, is_cumulative: bool, ranks: AnyRanks
) -> Array:
    """Over a whole number of up to ``2**53``. A running one starts with a zero."""
    plan, inputs = _plan(y, x, 1.0, axis, dtype, is_cumulative)
    plan = plan._replace(divisor=divisor)
    result: Array = run_scan(plan, inputs, ranks) if is_cumulative else run(plan, inputs, ranks)
    return result


def _plainly(
    kind: int, y: object, x: object, dx: object, axis: object, dtype: object
) -> Array | None:
    """The short cut, for a plain or a masked array."""
    result: Array | None = None
    if type(y) is np.ndarray:
        result = _core.plain_integral(kind, y, x, dx, axis, dtype, None)
    elif is_instance(y, "numpy.ma", "MaskedArray"):
        data, mask = operand(y)
        masks = ((mask, True),) if isinstance(mask, np.ndarray) else ()
        found = _core.plain_integral(kind, data, x, dx, axis, dtype, (masks, None))
        result = found and deliver(found)
    return result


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
        if ranks is ALONE and (plain := _plainly(INTEGRAL, y, x, dx, axis, dtype)) is not None:
            return plain
        return cast(Result, run(*_plan(y, x, dx, axis, dtype, False), ranks))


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
        if ranks is ALONE and (initial is None or initial is _ZERO):
            kind = RUNNING if initial is None else RUNNING_FROM_ZERO
            if (plain := _plainly(kind, y, x, dx, axis, dtype)) is not None:
                return plain
        if initial is not None and number(initial, "initial") != 0:
            raise ValueError(f"initial must be None or 0, not {initial}")
        if initial is None and isinstance(ranks, Ranks):
            raise ValueError(
                "with comm=, each rank gets the outputs at its own points, so give initial=0"
            )
        plan, inputs = _plan(y, x, dx, axis, dtype, True)
        sums: Array = run_scan(plan, inputs, ranks)
        return sums[(*[slice(None)] * plan.axes[0], slice(1, None))] if initial is None else sums
