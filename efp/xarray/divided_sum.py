"""A sum over a whole number, rounded once, for integrals in a unit of time."""

from typing import NamedTuple, cast

import numpy as np

from .._operands.inputs import Inputs
from .._operands.output import Rounding, choose_dtype
from .._operation import Operation, flagged
from .._plan import Layout
from .._ranks import AnyRanks
from .._run import run
from .._run.local import finish_in_slabs
from .._stats.accumulators import Accumulator
from .._stats.reduction_plan import Reduction
from .._totals.partial import PartialTotals
from .._typing import Array, DType, Rounded, Shape


class _DividedSum(NamedTuple):
    """The plan of a sum, with another last step."""

    whole: Reduction
    divisor: int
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
        return f"1/{self.divisor} of {self.whole.signature()}"

    def partial(self, inputs: Inputs) -> PartialTotals:
        return self.whole.partial(inputs)

    def finish(self, partial: PartialTotals) -> Rounded:
        totals = Accumulator._wrap(partial.totals, partial.shape, partial.dtype.kind == "c")
        return np.asarray(totals.value(partial.dtype, divisor=self.divisor))

    def direct(self, inputs: Inputs, out: Array | None) -> Rounded:
        return finish_in_slabs(self, inputs)


def divided_sum(inputs: Inputs, axes: Shape, divisor: int, dtype: DType, ranks: AnyRanks) -> Array:
    operation = flagged(Operation.TOTAL, inputs.weights is not None)
    chosen, was_given = choose_dtype(operation, inputs.dtypes, dtype, None)
    whole = Reduction(operation, len(inputs.shape), axes, False, Rounding(chosen), was_given)
    return cast(Array, run(_DividedSum(whole, divisor), inputs, ranks))
