"""A product of arrays is a weighted sum of views of them, which broadcast against each other.

The engine sees from the strides when that is a product of matrices. No view is ever copied at the
shape of the whole.
"""

import functools
import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from .._operands.convert import operand
from .._operands.factors import matched_factors
from .._operands.inputs import Inputs
from .._operands.output import Rounding, choose_dtype
from .._operation import Operation, flagged
from .._plan import Layout
from .._ranks import AnyRanks
from .._run import run
from .._totals.partial import PartialTotals
from .._typing import Array, DType, DTypeLike, Result, Rounded, Shape
from .reduction_plan import Reduction
from .subscripts import Subscripts

_SUM = Operation.TOTAL | Operation.NARROW_INTEGERS
_MOST_TERMS = 2**59  # beyond which NumPy cannot describe a view of complex numbers


class Contraction(NamedTuple):
    """The plan of a product. Its factors are the values and any weights."""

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
    def dtype(self) -> DType:
        return self.whole.dtype

    @property
    def masks_empty_outputs(self) -> bool:
        return True

    def signature(self) -> str:
        """With one output it is that of the short cut, which other ranks may take."""
        terms = f" of axes {self.subscripts.terms}" if self.subscripts.kept else ""
        return self.whole.signature() + terms + self.labels

    def partial(self, inputs: Inputs) -> PartialTotals:
        return self.whole.partial(inputs)

    def finish(self, partial: PartialTotals) -> Rounded:
        return self.whole.finish(partial)

    def direct(self, inputs: Inputs, out: Array | None) -> Rounded:
        return self.whole.direct(inputs, out)


def _whole_shape(subscripts: Subscripts, shapes: Sequence[Shape]) -> Shape:
    """A length that Dask does not know is NaN."""
    lengths: dict[int, int] = {}
    for number, (term, shape) in enumerate(zip(subscripts.terms, shapes, strict=True)):
        for own, axis in enumerate(term):
            length = shape[own]
            known = lengths.setdefault(axis, length)
            if length == known or (length != length and known != known):
                continue
            if axis >= subscripts.broadcasts or 1 not in (length, known):
                raise ValueError(
                    f"shapes {' and '.join(map(str, shapes))} are not aligned: axis {own} of "
                    f"operand {number} has length {length}, not {known}"
                )
            lengths[axis] = length * known
    return tuple([lengths[axis] for axis in range(subscripts.ndim)])


@functools.lru_cache(maxsize=256)
def _spreading(term: Shape, ndim: int) -> Callable[[Array], Array]:
    """What gives an operand a place for every axis of the product."""
    order = sorted(range(len(term)), key=term.__getitem__)
    index = (*(slice(None) if axis in term else None for axis in range(ndim)), ...)
    return lambda array: array.transpose(order)[index]


def spread_values(inputs: Inputs, shape: Shape) -> Inputs:
    """Gives the values the shape of the whole, or for Dask leaves that to each chunk."""
    if inputs.is_lazy:
        return inputs._replace(values_broadcast=True)
    if inputs.values.data.shape == shape:
        return inputs
    if math.prod(shape) >= _MOST_TERMS:
        raise ValueError(f"a product must have under 2**59 terms, but its axes are {shape} long")
    return inputs._replace(values=inputs.values.rearranged(lambda x: np.broadcast_to(x, shape)))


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
    if any(type(x) is not np.ndarray for x in given):
        factors, labels = matched_factors(given, factors, subscripts.terms, subscripts.kept)
    shape = _whole_shape(subscripts, [x.data.shape for x in factors])
    operation = flagged(_SUM, len(factors) > 1)
    dtypes = tuple([x.data.dtype for x in factors])
    dtype, dtype_was_given = choose_dtype(operation, dtypes, dtype, out)
    values, weights = (
        x.rearranged(_spreading(term, len(shape)))
        for x, term in zip(factors, subscripts.terms, strict=True)
    )
    inputs = spread_values(Inputs(values, weights, None, dtypes=dtypes), shape)
    rounding = Rounding(dtype)
    whole = Reduction(operation, len(shape), subscripts.summed, False, rounding, dtype_was_given)
    result: Result = run(Contraction(whole, subscripts, labels), inputs, ranks, out)
    return result
