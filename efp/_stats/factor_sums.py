"""The exact sum of the product of up to three arrays that broadcast against each other."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from .. import _core
from .._operands.convert import Operand
from .._operands.inputs import Inputs
from .._operation import Operation
from .._shapes import broadcast_shapes
from .._totals.planes import Quantity, copy_quantity
from .._typing import Shape

_MOST_TERMS = 2**59  # beyond which NumPy cannot describe a view of complex numbers
_TOTAL = Operation.TOTAL | Operation.COUNTED
_PRODUCT = _TOTAL | Operation.WEIGHTED
TRIPLE = Operation.TRIPLE_TOTAL | Operation.WEIGHTED


def spread_values(inputs: Inputs, shape: Shape) -> Inputs:
    """Gives the values the shape of the whole, or for Dask leaves that to each chunk."""
    if inputs.is_lazy:
        return inputs._replace(whole_shape=shape)
    if inputs.values.data.shape == shape:
        return inputs
    if math.prod(shape) >= _MOST_TERMS:
        raise ValueError(f"a product must have under 2**59 terms, but its axes are {shape} long")
    return inputs._replace(values=inputs.values.rearranged(lambda x: np.broadcast_to(x, shape)))


def as_inputs(factors: Sequence[Operand], shape: Shape | None = None) -> Inputs:
    """They are the values, the weights and the covariate, and each has every axis."""
    values, weights, covariate = (*factors, None, None)[:3]
    assert values is not None
    shape = broadcast_shapes(*(x.data.shape for x in factors)) if shape is None else shape
    return spread_values(Inputs(values, weights, None, covariate, (values.data.dtype,)), shape)


def factors_of(inputs: Inputs) -> list[Operand]:
    return [x for x in (inputs.values, inputs.weights, inputs.covariate) if x is not None]


def has_complex_factor(inputs: Inputs) -> bool:
    return any(x.data.dtype.kind == "c" for x in factors_of(inputs))


def parts_of(x: Operand) -> list[tuple[int, Operand]]:
    """Views of the real part and of any imaginary one, each with its power of ``1j``."""
    if x.data.dtype.kind != "c":
        return [(0, x)]
    return [(0, x._replace(data=x.data.real)), (1, x._replace(data=x.data.imag))]


def totals_of(operation: Operation, inputs: Inputs, axes: Shape) -> tuple[_core.Totals, Shape]:
    return _core.accumulate(
        operation, inputs.variables, inputs.weight_data, axes, False, inputs.selection()
    )


def sum_of_factors(inputs: Inputs, axes: Shape) -> tuple[_core.Totals, Shape]:
    """Totals as those of a counted sum, whatever the number of factors, and their shape."""
    if inputs.covariate is None:
        return totals_of(_TOTAL if inputs.weights is None else _PRODUCT, inputs, axes)
    sums: dict[int, _core.Totals] = {}
    for parts in itertools.product(*map(parts_of, factors_of(inputs))):
        power = sum(own for own, _ in parts)
        real_inputs = as_inputs([x for _, x in parts])
        term, shape = totals_of(TRIPLE if power else TRIPLE | Operation.COUNTED, real_inputs, axes)
        before = sums.get(power % 2)  # the first of each part has a power below two
        sums[power % 2] = term if before is None else before.plus(term, 1 if power < 2 else -1)
    count = math.prod(shape)
    totals = _core.Totals(count)
    copy_quantity(totals, Quantity.COUNT, 0, sums[0], Quantity.COUNT, 0, count)
    for quantity, own in zip((Quantity.SUM_REAL, Quantity.SUM_IMAG), sums.values(), strict=False):
        copy_quantity(totals, quantity, 0, own, Quantity.PRODUCTS, 0, count)
    return totals, shape
