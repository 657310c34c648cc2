"""The condition number of a sum, and data that has a chosen one."""

import math
import operator
from fractions import Fraction

import numpy as np
from numpy.typing import DTypeLike

from .._stats.accumulators import Accumulator, accumulate_now
from .._stats.moments import Moments
from .._typing import Array, ArrayLike, Axis, Where
from .._typing import Result as Values
from ._data import Data, Dims, read_data


def _magnitudes(x: Array) -> Array:
    sizes: Array = np.abs(x)
    # The most negative integer has no signed magnitude.
    return sizes.astype(f"u{sizes.itemsize}") if sizes.dtype.kind == "i" else sizes


def condition_of_sums(data: Data) -> Values:
    kept, weights = data.kept(), data.weights
    total = accumulate_now(data.values, data.axes, where=kept, weights=weights)
    if total._is_complex:
        raise TypeError("a complex sum has no exact condition number; pass .real or .imag")
    factors = None if weights is None else _magnitudes(weights)
    bulk = accumulate_now(_magnitudes(data.values), data.axes, where=kept, weights=factors)
    zero = Accumulator(total.shape)
    ratio = np.where(total == zero, np.inf, np.abs(bulk.value(divisor=total)))
    return np.where(bulk == zero, 1.0, ratio)[()]


def condition_of_variances(moments: Moments) -> Values:
    """``sqrt(1 + mean**2 / var)``: the size of the values over that of their deviations."""
    mean, std = np.abs(moments.mean()), moments.std()
    return np.where((mean == 0) & (std == 0), 1.0, np.hypot(1, mean / std))[()]


def condition_number(
    a: ArrayLike,
    axis: Axis = None,
    *,
    dim: Dims = None,
    where: Where = True,
    weights: ArrayLike | None = None,
    skipna: bool | None = None,
) -> Values:
    """``sum(abs(a * weights)) / abs(sum(a * weights))``, exact and rounded once to float64.

    An inexact sum loses about ``log10`` of this many digits. It is 1 if nothing cancels, as in an
    empty sum, infinite if everything does, and NaN if a term is not finite. The arguments are
    those of :func:`compare`, but must be real, since a modulus cannot be held exactly.

    >>> efp.explore.condition_number([1e16, 1.0, -1e16])
    np.float64(2e+16)
    """
    return condition_of_sums(read_data(a, axis, dim, where, weights, skipna))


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
