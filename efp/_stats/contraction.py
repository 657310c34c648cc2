"""A product of arrays is a weighted sum of views of them, which broadcast against each other.

The engine sees from the strides when that is a product of matrices. No view is ever copied at the
shape of the whole.
"""

import functools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from .. import _core
from .._operands.convert import operand
from .._operands.factors import matched_factors
from .._operands.inputs import Inputs
from .._operands.output import Rounding, choose_dtype
from .._operation import Operation, flagged
from .._plan import Layout
from .._ranks import AnyRanks
from .._run import run, take_diagonal
from .._run.local import finish_in_slabs
from .._shapes import UNKNOWN
from .._totals.partial import PartialTotals
from .._typing import Array, DType, DTypeLike, Result, Rounded, Shape
from .factor_sums import TRIPLE, as_inputs, factors_of, has_complex_factor, sum_of_factors
from .inner_sums import with_inner_sums
from .reduction_plan import Reduction
from .subscripts import Subscripts

_SUM = Operation.TOTAL | Operation.NARROW_INTEGERS


class Contraction(NamedTuple):
    """The plan of a product. Its factors are the values, and any weights and covariate."""

    whole: Reduction
    subscripts: Subscripts
    labels: str

    @property
    def axes(self) -> Shape:
        return self.whole.axes

    @property
    def layout(self) -> Layout:
        return tuple(range(self.subscripts.kept))

    @property
    def sides(self) -> list[Shape]:
        return self.subscripts.sides

    @property
    def dtype(self) -> DType:
        return self.whole.dtype

    @property
    def masks_empty_outputs(self) -> bool:
        return True

    def signature(self) -> str:
        """With one output it is that of the short cut, which other ranks may take."""
        if not self.subscripts.kept:
            return self.whole.signature() + self.labels
        return f"product of operands with the axes {self.subscripts.terms}{self.labels}"

    def _shortened(self, inputs: Inputs) -> Inputs:
        """Inputs with the same exact result, which may have fewer terms or factors."""
        if not self.subscripts.has_inner_sums:
            return inputs
        term = self.subscripts.terms[self.subscripts.roles[0]]
        own = tuple(slice(None if i in term else 1) for i in range(self.subscripts.ndim))
        given = factors_of(inputs._replace(values=inputs.values.cut(own)))
        factors = with_inner_sums(given, self.axes, math.prod(inputs.shape))
        if factors is given:
            return inputs
        return as_inputs(factors).as_masked() if inputs.is_masked else as_inputs(factors)

    def partial(self, inputs: Inputs) -> PartialTotals:
        totals, shape = sum_of_factors(self._shortened(inputs), self.axes)
        operation = flagged(self.whole.operation, False, True)
        votes = self.whole.dtype_was_given or inputs.values.data.size > 0
        return PartialTotals(totals, shape, operation, self.dtype, votes, inputs.is_masked)

    def finish(self, partial: PartialTotals) -> Rounded:
        return self.whole.finish(partial)

    def direct(self, inputs: Inputs, out: Array | None) -> Rounded:
        inputs = self._shortened(inputs)
        if inputs.covariate is None:
            return self.whole.direct(inputs, out)
        if has_complex_factor(inputs):  # whose parts are summed one after another
            plain = self.subscripts._replace(has_inner_sums=False)
            return finish_in_slabs(self._replace(subscripts=plain), inputs)
        return self.whole._replace(operation=TRIPLE).direct(inputs, out)


def _whole_shape(subscripts: Subscripts, shapes: Sequence[Shape]) -> Shape:
    """A length that Dask does not know is NaN."""
    lengths: dict[int, int] = {}
    for number, (term, shape) in enumerate(zip(subscripts.terms, shapes, strict=True)):
        for own, axis in enumerate(term):
            length, first = shape[own], term.index(axis)
            known = lengths.setdefault(axis, length) if first == own else shape[first]
            if length == known or (length != length and known != known):
                continue
            if first != own or axis >= subscripts.broadcasts or 1 not in (length, known):
                letter = subscripts.letters[axis] and f" ({subscripts.letters[axis]!r})"
                raise ValueError(
                    f"shapes {' and '.join(map(str, shapes))} are not aligned: axis {own}{letter} "
                    f"of operand {number} has length {length}, not {known}"
                    + UNKNOWN
                    * math.isnan(length + known)
                )
            lengths[axis] = length * known
    return tuple([lengths[axis] for axis in range(subscripts.ndim)])


@functools.lru_cache(maxsize=256)
def _spreading(term: Shape, ndim: int) -> Callable[[Array], Array]:
    """What gives an operand a place for every axis of the product."""
    if len(set(term)) < len(term):
        spread = _spreading(tuple(dict.fromkeys(term)), ndim)
        return lambda array: spread(take_diagonal(array, term))
    order = sorted(range(len(term)), key=term.__getitem__)
    index = (*(slice(None) if axis in term else None for axis in range(ndim)), ...)
    return lambda array: array.transpose(order)[index]


def contract(
    subscripts_for: Callable[..., Subscripts],
    given: Sequence[object],
    dtype: DTypeLike | None,
    out: Array | None,
    ranks: AnyRanks,
) -> Result:
    """``subscripts_for`` takes the number of dimensions of each operand."""
    factors = [operand(x, True) for x in given]
    subscripts, labels = subscripts_for(*[x.data.ndim for x in factors]), ""
    terms = subscripts.terms
    if any(type(x) is not np.ndarray for x in given):
        factors, labels = matched_factors(given, factors, terms, subscripts.kept)
    shape = _whole_shape(subscripts, [x.data.shape for x in factors])
    dtypes = tuple([x.data.dtype for x in factors])
    if len(dtypes) == 3:
        dtypes = (np.result_type(*[_core.default_dtype(_SUM, own) for own in dtypes]),)
    operation = flagged(_SUM, len(factors) > 1)
    dtype, dtype_was_given = choose_dtype(operation, dtypes, dtype, out)
    spread = [factors[n].rearranged(_spreading(terms[n], len(shape))) for n in subscripts.roles]
    rounding = Rounding(dtype)
    whole = Reduction(operation, len(shape), subscripts.summed, False, rounding, dtype_was_given)
    plan = Contraction(whole, subscripts, labels)
    result: Result = run(plan, as_inputs(spread, shape), ranks, out)
    return result
