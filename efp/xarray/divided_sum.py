"""Sums and running sums over a divisor of any size, each rounded once."""

import math
from fractions import Fraction
from typing import NamedTuple, cast

import numpy as np

from .._operands.inputs import Inputs
from .._operands.mode import in_default_mode
from .._operands.output import Rounding, choose_dtype
from .._operation import Operation, describe
from .._plan import Layout
from .._ranks import AnyRanks
from .._run import run
from .._run.local import finish_in_slabs
from .._run.slabs import cut_slabs
from .._stats.accumulators import Accumulator
from .._stats.cumulative import add_up
from .._stats.reduction_plan import Reduction
from .._totals.partial import PartialTotals
from .._typing import Array, DType, Rounded, Shape

_PRODUCTS = Operation.TOTAL | Operation.WEIGHTED
_SLAB = 1 << 15  # elements whose totals are kept together


def _accumulator(partial: PartialTotals) -> Accumulator:
    return Accumulator._wrap(partial.totals, partial.shape, partial.dtype.kind == "c")


@in_default_mode
def narrowed(weights: Array, values: Array) -> Array:
    """Floats are weighed three times as fast by floats as by doubles."""
    if values.dtype != np.float32:
        return weights
    with np.errstate(all="ignore"):
        floats = weights.astype(np.float32)
    return floats if np.array_equal(floats, weights) else weights


class _DividedSum(NamedTuple):
    """The plan of a sum, with another last step."""

    whole: Reduction
    divisor: Fraction
    masks_empty_outputs: bool = False

    @property
    def axes(self) -> Shape:
        return self.whole.axes

    @property
    def layout(self) -> Layout:
        return self.whole.layout

    @property
    def dtype(self) -> DType:
        return self.whole.dtype

    def signature(self) -> str:
        return f"{self.whole.signature()} over {self.divisor}"

    def partial(self, inputs: Inputs) -> PartialTotals:
        return self.whole.partial(inputs)

    def finish(self, partial: PartialTotals) -> Rounded:
        return np.asarray(_accumulator(partial).value(partial.dtype, divisor=self.divisor))

    def direct(self, inputs: Inputs, out: Array | None) -> Rounded:
        return finish_in_slabs(self, inputs)


def divided_sum(
    inputs: Inputs, axes: Shape, divisor: Fraction, dtype: DType, ranks: AnyRanks
) -> Array:
    chosen, was_given = choose_dtype(_PRODUCTS, inputs.dtypes, dtype, None)
    whole = Reduction(_PRODUCTS, len(inputs.shape), axes, False, Rounding(chosen), was_given)
    return cast(Array, run(whole if divisor == 1 else _DividedSum(whole, divisor), inputs, ranks))


class RunningQuotients(NamedTuple):
    """The plan of running sums of products over a divisor. Every element has its own totals."""

    axes: Shape
    dtype: DType
    divisor: Fraction
    flattens: bool = False

    def signature(self) -> str:
        return f"running {describe(_PRODUCTS)} over {self.divisor}"

    def shape_for(self, shape: Shape) -> Shape:
        return shape

    def carry(self, inputs: Inputs) -> PartialTotals:
        return PartialTotals.of(_PRODUCTS, inputs, self.axes, True, self.dtype, True)

    def apply(self, inputs: Inputs, before: PartialTotals | None, out: Array | None) -> Array:
        results = np.empty(inputs.shape, self.dtype)
        kept = tuple(i for i in range(results.ndim) if i not in self.axes)
        lines = _SLAB // max(math.prod(results.shape[i] for i in self.axes), 1)
        for slab in cut_slabs(kept, results.shape, max(lines, 1)):
            totals = _accumulator(
                PartialTotals.of(_PRODUCTS, inputs.cut(slab), (), False, self.dtype)
            )
            for axis in self.axes:
                add_up(totals, axis)
            if before:
                totals += _accumulator(before)[slab]
            results[slab] = totals.value(self.dtype, divisor=self.divisor)
        return results
