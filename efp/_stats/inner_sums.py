"""Sums over the axes that only some factors of a product have, taken first and without rounding.

The exact sum of those factors is written as a few doubles that add up to it. These lie along one of
the summed axes, as one factor in place of the others. So ``ij,jk,kl->il`` takes ``n**3`` steps.
"""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from .. import _core
from .._operands.convert import Operand
from .._operands.mode import in_default_mode
from .._operands.output import Rounding
from .._operation import Operation
from .._run.slabs import cut_in_memory_order, cut_slabs
from .._shapes import broadcast_shapes
from .._typing import Array, DType, Shape
from .factor_sums import as_inputs, sum_of_factors, totals_of

# Costs, in terms of a product of two factors.
_TERM_COSTS = {1: 1, 2: 1, 3: 2}
_EXACT_COST = 4  # of a term of an inner sum
_SPLIT_COST = 1000  # of writing an inner sum as doubles
_START_COST = 500_000
_USUAL_DOUBLES = 3
_LEAST_GAIN = 2
_SLAB_OUTPUTS = 1 << 16
#: Fewer terms than this never repay an inner sum.
FEW_TERMS = _LEAST_GAIN * _START_COST // _TERM_COSTS[3]
_SMALL = 1 << 20  # elements of a temporary, which may then be larger than the operands


def _shape_of(factors: Sequence[Operand]) -> Shape:
    return broadcast_shapes(*(x.data.shape for x in factors))


def _best_choice(factors: Sequence[Operand], axes: Shape) -> tuple[Shape, Shape]:
    """The numbers of the factors to sum first and the axes to sum them over, or none of either."""
    shape = _shape_of(factors)
    terms = math.prod(shape)
    outputs = terms // math.prod(shape[i] for i in axes)
    room = max(outputs + sum(x.data.size for x in factors), _SMALL)
    choices: list[tuple[int, Shape, Shape]] = []
    for count in range(1, len(factors)):
        for chosen in itertools.combinations(range(len(factors)), count):
            others = _shape_of([x for n, x in enumerate(factors) if n not in chosen])
            own = tuple(i for i in axes if others[i] == 1 < shape[i])
            length = math.prod(shape[i] for i in own)
            size = math.prod(_shape_of([factors[n] for n in chosen]))
            rest = terms // length * _USUAL_DOUBLES * _TERM_COSTS[len(factors) - count + 1]
            cost = _START_COST + size * _EXACT_COST + size // length * _SPLIT_COST + rest
            is_faster = _LEAST_GAIN * cost < terms * _TERM_COSTS[len(factors)]
            if own and is_faster and size // length <= room:
                choices.append((cost, chosen, own))
        if choices:  # the sum of one factor is cheap, and makes that of two cheaper
            break
    return min(choices, default=(0, (), ()))[1:]


def _has_infinity(x: Operand) -> bool:
    if x.data.dtype.kind not in "fc":
        return False
    slabs = map(x.cut, cut_in_memory_order(x.data, _SMALL))
    return any(
        np.isinf(data).any(where=~mask if isinstance(mask, np.ndarray) else True)
        for data, mask in slabs
    )


def _rounded(totals: _core.Totals, dtype: DType) -> Array:
    return np.asarray(_core.round(_core.TOTAL, totals, (len(totals),), Rounding(dtype)))


def _doubles(totals: _core.Totals, dtype: DType) -> Iterator[Array]:
    """Arrays that add up to the totals, or have their NaN. OverflowError if doubles cannot."""
    term = _rounded(totals, dtype)
    yield term.copy()
    is_nan = np.isnan(term.view(float))
    term.view(float)[is_nan] = 0
    while term.any():
        if not np.isfinite(term).all():
            raise OverflowError
        if not totals.add_array(term, -1):
            totals = totals.plus(totals_of(Operation.TOTAL, as_inputs([Operand(term)]), ())[0], -1)
        term = _rounded(totals, dtype)
        term.view(float)[is_nan] = 0
        if term.any():
            yield term
    # What is too small for a double rounds to a zero of its own sign, and a true zero to +0.
    for left in (term, _rounded(totals.negated(), dtype)):
        if np.signbit(left.view(float)[~is_nan]).any():
            raise OverflowError


def _inner_sum(factors: Sequence[Operand], axes: Shape) -> Operand:
    """It has the doubles of each sum along the first of ``axes``."""
    inputs = as_inputs(factors)
    kept = tuple(i for i in range(len(inputs.shape)) if i not in axes)
    shape = tuple(1 if i in axes else length for i, length in enumerate(inputs.shape))
    dtype = np.result_type(float, *(x.data.dtype for x in factors))
    is_masked = any(isinstance(x.mask, np.ndarray) for x in factors)
    layers: list[Array] = []
    mask = np.empty(shape if is_masked else 0, bool)
    sides = [tuple(i for i in kept if x.data.shape[i] == 1) for x in reversed(factors)]
    for slab in cut_slabs(kept, inputs.shape, _SLAB_OUTPUTS, sides):
        totals, own = sum_of_factors(inputs.cut(slab), axes)
        if is_masked:
            flags = Operation.TOTAL | Operation.MASKED
            rounded = _core.round(flags, totals, own, Rounding(dtype))
            assert isinstance(rounded, tuple)
            mask[slab] = rounded[1].reshape(mask[slab].shape)
        for number, term in enumerate(_doubles(totals, dtype)):
            if number == len(layers):
                layers.append(np.zeros(shape, dtype))
            layers[number][slab] = term.reshape(layers[number][slab].shape)
    data = np.stack(layers).swapaxes(0, axes[0] + 1)[0]
    return Operand(data, np.broadcast_to(mask, data.shape) if is_masked else None)


@in_default_mode
def _with_inner_sums(factors: list[Operand], axes: Shape) -> list[Operand]:
    chosen, own = _best_choice(factors, axes)
    # An infinity gives NaN where it meets terms of both signs, which their sum does not show.
    if not chosen or any(map(_has_infinity, factors)):
        return factors
    try:
        inner = _inner_sum([factors[n] for n in chosen], own)
    except OverflowError:
        return factors
    others = [x for n, x in enumerate(factors) if n not in chosen]
    factors = [*others[: chosen[0]], inner, *others[chosen[0] :]]
    return _with_inner_sums(factors, tuple(i for i in axes if i not in own))


def with_inner_sums(factors: list[Operand], axes: Shape, terms: int) -> list[Operand]:
    """Factors with the same exact sum over ``axes``, which take less work than so many terms."""
    return factors if terms < FEW_TERMS else _with_inner_sums(factors, axes)
