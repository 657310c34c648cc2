"""Results that the engine has no formula for, and that are rounded here from its exact totals."""

import functools
import itertools
from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple, cast

import numpy as np

from .. import _core
from .._operands.inputs import Inputs
from .._operands.mode import in_default_mode
from .._operands.output import Rounding, choose_dtype
from .._operation import Operation, flagged
from .._plan import Layout
from .._ranks import AnyRanks
from .._run import run
from .._run.local import finish_in_slabs
from .._stats.accumulators import Accumulator, accumulate_now
from .._stats.grouped_plan import with_groups
from .._stats.inner_sums import doubles_of
from .._stats.reduction_plan import Reduction
from .._totals import planes
from .._totals.partial import PartialTotals
from .._totals.planes import Quantity
from .._typing import Array, DType, DTypeLike, Rounded, Shape

_FLOAT = np.dtype(np.float64)


class _Formula(NamedTuple):
    """The plan of a reduction, with another last step."""

    whole: Reduction
    name: str
    rounded: Callable[[PartialTotals], Array]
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
        return f"{self.name} of {self.whole.signature()}"

    def partial(self, inputs: Inputs) -> PartialTotals:
        return self.whole.partial(inputs)

    def finish(self, partial: PartialTotals) -> Rounded:
        return self.rounded(partial)

    def direct(self, inputs: Inputs, out: Array | None) -> Rounded:
        if inputs.matrix is None:
            return finish_in_slabs(self, inputs)
        return self.finish(self.partial(inputs))


def _reduce(
    form: Operation,
    name: str,
    rounded: Callable[[PartialTotals], Array],
    inputs: Inputs,
    axes: Shape,
    dtype: DTypeLike | None,
    ranks: AnyRanks,
) -> Array:
    operation = flagged(form, inputs.weights is not None)
    chosen, was_given = choose_dtype(operation, inputs.dtypes, dtype, None)
    whole = Reduction(operation, len(inputs.shape), axes, False, Rounding(chosen), was_given)
    plan = _Formula(whole, name, rounded)
    return cast(Array, run(*with_groups(plan, inputs, ranks, None, None), ranks))


def _quotients(divisor: int, sums: PartialTotals) -> Array:
    totals = Accumulator._wrap(sums.totals, sums.shape, sums.dtype.kind == "c")
    return np.asarray(totals.value(sums.dtype, divisor=divisor))


def divided_sum(inputs: Inputs, axes: Shape, divisor: int, dtype: DType, ranks: AnyRanks) -> Array:
    rounded = functools.partial(_quotients, divisor)
    return _reduce(Operation.TOTAL, f"1/{divisor}", rounded, inputs, axes, dtype, ranks)


def _finite_part(totals: _core.Totals, quantity: Quantity) -> _core.Totals:
    part = _core.Totals(len(totals))
    part.copy_planes(Quantity.SUM_REAL, 0, totals, quantity, 0, len(totals), 1)
    return part


def _squares_by_doubles(parts: list[_core.Totals], dtype: DType) -> Array:
    """Each total is a few doubles, whose products are exact. OverflowError if it is not."""
    weights, squares, *sums = (list(doubles_of(x.copy(), _FLOAT)) for x in parts)
    terms = list(itertools.product(weights, squares))
    terms += [(-a, b) for own in sums for a, b in itertools.product(own, own)]
    left, right = map(np.stack, zip(*terms, strict=True))
    divisor = Accumulator._wrap(parts[0], (len(parts[0]),), False)
    return np.asarray(accumulate_now(left, 0, weights=right).value(dtype, divisor=divisor))


def _squares_by_fractions(parts: list[_core.Totals], dtype: DType) -> Array:
    """A value is cut far below the least double, with a last bit that stands for the rest."""
    results = _core.Totals(len(parts[0]))
    for i in range(len(results)):
        weight, squares, *sums = (planes.read_fraction(x, index=i) for x in parts)
        value = squares - sum(x * x for x in sums) / weight if weight else Fraction(0)
        units, rest = divmod(min(abs(value), Fraction(2**1025)) * 2**1100, 1)
        cut = Fraction(units | bool(rest), 2**1100)
        planes.write_fraction(results, Quantity.SUM_REAL, i, -cut if value < 0 else cut)
    return np.asarray(Accumulator._wrap(results, (len(results),), False).value(dtype))


@in_default_mode
def _squares(skips_nan: bool, moments: PartialTotals) -> Array:
    """``Q - |S|**2 / W``. With no weight it is as in xarray: zero if NaN is skipped, else NaN."""
    quantities = Quantity.WEIGHT_REAL, Quantity.SQUARES, Quantity.SUM_REAL, Quantity.SUM_IMAG
    totals, dtype = moments.totals, moments.dtype
    parts = [_finite_part(totals, quantity) for quantity in quantities]
    try:
        results = _squares_by_doubles(parts, dtype)
    except OverflowError:
        results = _squares_by_fractions(parts, dtype)
    variances = _core.round(Operation.VARIANCE, totals, (len(totals),), Rounding(_FLOAT))
    results[np.isnan(variances)] = np.nan
    if skips_nan:
        results[parts[0].equals(_core.Totals(len(totals)))] = 0
    return results.reshape(moments.shape)


def sum_of_squares(
    inputs: Inputs, axes: Shape, skips_nan: bool, dtype: DTypeLike | None, ranks: AnyRanks
) -> Array:
    """Of the deviations from the weighted mean."""
    form = Operation.VARIANCE | Operation.SKIP_NAN if skips_nan else Operation.VARIANCE
    rounded = functools.partial(_squares, skips_nan)
    return _reduce(form, "sum of squares", rounded, inputs, axes, dtype, ranks)
