"""The condition number of a sum, and data that has a chosen one."""

import math
import operator
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .._operands.convert import Operand
from .._operands.inputs import read
from .._stats.accumulators import Accumulator, accumulate_now
from .._typing import Array, ArrayLike, Axis, Where
from .._typing import Result as Values


def _magnitudes(x: Any) -> Any:
    """Of an operand; anything else is passed on. A condition is its own magnitude."""
    if not isinstance(x, Operand):
        return x
    sizes = np.abs(x.data)
    if sizes.dtype.kind == "i":  # the most negative integer has no signed magnitude
        sizes = sizes.astype(f"u{sizes.itemsize}")
    return sizes if x.mask is None else np.ma.MaskedArray(sizes, x.mask)


def condition_number(
    a: ArrayLike, axis: Axis = None, *, where: Where = True, weights: ArrayLike | None = None
) -> Values:
    """``sum(abs(a * weights)) / abs(sum(a * weights))``, exact and rounded once to float64.

    An inexact sum loses about ``log10`` of this many digits. It is 1 if nothing cancels, as in an
    empty sum, infinite if everything does, and NaN if a term is not finite. The arguments are
    those of :func:`efp.sum`, but must be real, since a modulus cannot be held exactly.

    >>> efp.explore.condition_number([1e16, 1.0, -1e16])
    np.float64(2e+16)
    """
    total = accumulate_now(a, axis, where=where, weights=weights)
    if total._is_complex:
        raise TypeError("a complex sum has no exact condition number; pass .real or .imag")
    inputs = read(a, weights, where, axis=axis)
    values, factors, kept = map(_magnitudes, inputs[:3])
    if not isinstance(inputs.where, Operand):  # a datatype's blocks fit only the data's own dtype
        kept = inputs.chosen()
    bulk = accumulate_now(values, axis, where=kept, weights=factors)
    zero = Accumulator(total.shape)
    ratio = np.where(total == zero, np.inf, np.abs(bulk.value(divisor=total)))
    return np.where(bulk == zero, 1.0, ratio)[()]


def ill_conditioned(
    size: int,
    condition: float,
    *,
    dtype: DTypeLike = np.float64,
    seed: int | np.random.Generator | None = 0,
) -> Array:
    """``size`` values in random order whose sum has the given :func:`condition_number`.

    It is met to within a few roundings of ``dtype``, which is float32 or float64. The magnitudes
    span a factor of about ``condition``, and do not cancel in pairs.

    >>> a = efp.explore.ill_conditioned(1000, 1e20)
    >>> print(f"{efp.explore.condition_number(a):.6g}")
    1e+20
    """
    size, condition = operator.index(size), float(condition)
    data: Array = np.zeros(size, dtype)
    if data.dtype.char not in "fd":
        raise TypeError(f"dtype must be float32 or float64, not {data.dtype}")
    info = np.finfo(data.dtype)
    if not 1 <= condition <= float(info.max):
        raise ValueError(f"condition must be from 1 to {info.max:.2g}, not {condition}")
    bits = math.log2(condition)
    # Each correction brings the total one precision closer to its target.
    corrections = math.ceil(bits / info.nmant)
    drawn = size - corrections
    if drawn < 2:
        raise ValueError(f"condition {condition:g} needs a size of {corrections + 2} or more")

    rng = np.random.default_rng(seed)
    span = round(bits / 2)
    exponents = rng.integers(-span, span + 1, drawn)
    exponents[-1] = span  # so that the total is at least about 2**-span, and cannot underflow
    values = np.ldexp(rng.uniform(1, 2, drawn), exponents)
    share = (condition - 1) / (condition + 1)  # of the positive terms, that the negative cancel
    negative, positive = np.split(values, [min(math.ceil(drawn * share / (1 + share)), drawn - 1)])
    if negative.size:
        negative /= float(accumulate_now(negative))
        negative *= -share * float(accumulate_now(positive))
    data[:drawn] = values

    missing = accumulate_now(abs(data)).as_fraction() / Fraction(condition)
    missing -= accumulate_now(data).as_fraction()
    for place in range(drawn, size):
        data[place] = float(missing)
        missing -= Fraction(float(data[place]))
    return rng.permutation(data)
