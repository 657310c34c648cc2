"""A running integral along one line, whose half steps are whole numbers over a divisor.

It is taken as a running weighted mean, which keeps no totals for each element. The half step after
a point is the half step before the next. So if it is negated, together with its value, the weights
cancel at every point, and only the weight of a first zero is left: the divisor.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from .._operands.convert import Operand, rounded_by_float64
from .._operands.inputs import Inputs, read
from .._operands.mode import in_default_mode
from .._operands.output import Rounding
from .._operation import Operation
from .._run.slabs import cut_slabs
from .._stats.window_plan import Windows
from .._totals.partial import PartialTotals
from .._typing import Array, DType, Shape
from .divided_sum import RunningQuotients, as_accumulator, narrowed

_MEAN = Operation.MEAN | Operation.WEIGHTED
_SLAB = 1 << 15  # elements whose terms are copied together
_FEWEST_LINES = 256  # of a slab


def _as_doubles(partial: PartialTotals) -> list[Array] | None:
    """Terms that add up to each total, or its poison. None if one is too large for a double."""
    rest = as_accumulator(partial)
    terms = [np.asarray(rest.value(np.float64))]
    is_finite = np.isfinite(terms[0])
    if np.isinf(terms[0]).any():
        return None
    while True:  # the rest is a multiple of the least double, and loses 53 bits each time
        rest = rest - np.where(is_finite, terms[-1], 0)
        term = np.where(is_finite, rest.value(np.float64), 0)
        if not term.any():
            return terms
        terms.append(term)


class RunningAreas(NamedTuple):
    """A ``ScanPlan``. The weights are the half steps before the points, and the covariate those
    after them. ``where`` leaves out the half step before the first point of all.
    """

    axes: Shape
    dtype: DType
    divisor: int
    flattens: bool = False

    @property
    def _general(self) -> RunningQuotients:
        return RunningQuotients(self.axes, self.dtype, Fraction(self.divisor))

    def signature(self) -> str:
        return f"running areas over {self.divisor}"

    def shape_for(self, shape: Shape) -> Shape:
        return shape

    def _sides(self, inputs: Inputs) -> list[Array]:
        """The half steps before and after the points, and where the former count."""
        (axis,), operands = self.axes, inputs.operands
        sides = (operands[role].data for role in ("weights", "covariate", "where"))
        return [np.broadcast_to(x.ravel(), inputs.shape[axis]) for x in sides]

    def _along(self, line: Array, ndim: int) -> Array:
        return line.reshape([len(line) if i in self.axes else 1 for i in range(ndim)])

    def _by_half_steps(self, inputs: Inputs) -> Inputs:
        """Each point twice."""
        y, (before, after, counts) = inputs.values.data, self._sides(inputs)
        weights, kept = (
            self._along(np.stack(x, 1).ravel(), y.ndim)
            for x in [(before, after), (counts, np.ones_like(counts))]
        )
        return read(np.repeat(y, 2, self.axes[0]), weights, kept)

    @in_default_mode
    def carry(self, inputs: Inputs) -> PartialTotals:
        y, (before, after, _) = inputs.values.data, self._sides(inputs)
        # Half steps of one sign give an infinity what their sum gives it.
        if (np.sign(before) * np.sign(after) <= 0).any() and np.isinf(y).any():
            return self._general.carry(self._by_half_steps(inputs))
        return self._general.carry(read(y, narrowed(self._along(before + after, y.ndim), y)))

    @in_default_mode
    def apply(self, inputs: Inputs, before: PartialTotals | None, out: Array | None) -> Array:
        (axis,), y = self.axes, inputs.values.data
        start = (slice(None),) * axis
        is_real = self.dtype.kind == "f" and y.size > 0
        fits = is_real and (y.dtype.kind == "f" or not rounded_by_float64(y))
        earlier = None if not fits else _as_doubles(before) if before else []
        if earlier is None:
            sums = self._general.apply(self._by_half_steps(inputs), before, None)
            return sums[(*start, slice(0, None, 2))].copy()
        left, right, counts = self._sides(inputs)
        lead, count = len(earlier) + 3, 2 * len(left)
        first = [*[1] * len(earlier), -len(earlier), -left[0], self.divisor]
        weights = np.concatenate([first, np.stack([left, -right], 1).ravel()])
        plan = Windows(_MEAN, self.axes, (lead + count, 0), False, Rounding(self.dtype), True)
        results = np.empty_like(y, self.dtype)
        kept = tuple(i for i in range(y.ndim) if i != axis)
        dtype = np.float32 if y.dtype == np.float32 and not earlier else np.float64
        for slab in cut_slabs(kept, y.shape, max(_SLAB // len(left), _FEWEST_LINES)):
            own = y[slab]
            terms = np.empty_like(
                own, dtype, shape=(*own.shape[:axis], len(weights), *own.shape[axis + 1 :])
            )
            for i in range(lead):
                terms[(*start, slice(i, i + 1))] = earlier[i][slab] if i < len(earlier) else 0
            terms[(*start, slice(lead, None, 2))] = own
            np.negative(own, terms[(*start, slice(lead + 1, None, 2))], dtype=dtype)
            if not counts[0]:
                terms[(*start, slice(lead, lead + 1))] = 0
            weighed = Inputs(Operand(terms), Operand(self._along(weights, y.ndim)), None)
            means = np.asarray(plan.apply(weighed, lead, count - 1, None))
            results[slab] = means[(*start, slice(0, None, 2))]
        return results
