"""The right answers, from ``fractions.Fraction`` and integers alone. Nothing here calls efp."""

import math
from fractions import Fraction

import numpy as np


def round_fraction(value, dtype):
    """The nearest value of a real dtype, with ties to even."""
    dtype = np.dtype(dtype)
    if not isinstance(value, Fraction):
        return dtype.type(value)  # NaN or an infinity
    if dtype.kind in "biu":
        least, greatest = (
            (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        )
        if not least <= round(value) <= greatest:
            raise OverflowError(value)
        return dtype.type(round(value))
    if value == 0:
        return dtype.type(0)
    info, size = np.finfo(dtype), abs(value)
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    exponent -= size < Fraction(2) ** exponent
    unit = max(exponent, info.minexp) - info.nmant
    units = round(size / Fraction(2) ** unit)
    result = math.inf if units.bit_length() + unit > info.maxexp else math.ldexp(units, unit)
    return dtype.type(-result if value < 0 else result)


def root(value):
    """A fraction that rounds as the root of ``value`` does."""
    if not isinstance(value, Fraction):
        return math.nan if value < 0 else value
    if value < 0:
        return math.nan
    shift = max(0, 200 + value.denominator.bit_length() - value.numerator.bit_length()) // 2
    floor = math.isqrt((value.numerator << 2 * shift) // value.denominator)
    inexact = Fraction(floor**2, 4**shift) != value
    return Fraction(2 * floor + inexact, 2 ** (shift + 1))


def product(*factors):
    """A fraction, or the float NaN or infinity."""
    if all(math.isfinite(x) for x in factors):
        return math.prod(map(Fraction, factors))
    return math.prod((x > 0) - (x < 0) if math.isfinite(x) else x for x in factors)


def total(terms):
    terms = list(terms)
    poison = [x for x in terms if not isinstance(x, Fraction)]
    if poison:
        return sum(poison)
    denominator = max((x.denominator for x in terms), default=1)  # all are powers of two
    return Fraction(sum(x.numerator * (denominator // x.denominator) for x in terms), denominator)


def _parts(x):
    return [(x.real, 1), (x.imag, 1j)] if isinstance(x, complex) else [(x, 1)]


def weighted_sum(values, weights):
    """The real and the imaginary part."""
    terms = {1: [], 1j: []}
    for value, weight in zip(values, weights, strict=True):
        for x, x_unit in _parts(value):
            for w, w_unit in _parts(weight):
                unit = x_unit * w_unit
                terms[1 if unit == -1 else unit].append(product(x, w, -1 if unit == -1 else 1))
    return total(terms[1]), total(terms[1j])


def _all_finite(*values):
    return all(isinstance(x, Fraction) for x in values)


def _mean(values, weights):
    real, imag = weighted_sum(values, weights)
    c, d = weighted_sum(weights, [1] * len(weights))
    if not _all_finite(c, d) or c == d == 0 or (d != 0 and not _all_finite(real, imag)):
        return math.nan, math.nan
    if d == 0:
        return tuple(x / c if _all_finite(x) else x * (1 if c > 0 else -1) for x in (real, imag))
    return (real * c + imag * d) / (c * c + d * d), (imag * c - real * d) / (c * c + d * d)


def _squares(values, weights):
    pairs = zip(values, weights, strict=True)
    return total(product(x, x, w) for value, w in pairs for x, _ in _parts(value))


def _variance(values, weights, ddof, skips_nan):
    real, imag = _mean(values, weights)
    if not _all_finite(real, imag):
        return math.nan
    weight = total(map(Fraction, weights))
    spread = _squares(values, weights) - weight * (real**2 + imag**2)
    freedom = weight - Fraction(ddof)
    if freedom == 0 or freedom < 0 < weight:
        return math.inf if spread * weight > 0 and not skips_nan else math.nan
    return spread / freedom


def exact(name, values, weights=None, ddof=0):
    """The unrounded real and imaginary part of a function of lists of Python numbers."""
    weights = [1] * len(values) if weights is None else weights
    skips_nan = name.startswith("nan")
    if skips_nan:
        kept = [(x, w) for x, w in zip(values, weights, strict=True) if x == x]
        values, weights, name = [x for x, _ in kept], [w for _, w in kept], name[3:]
    if name in ("sum", "mean"):
        return weighted_sum(values, weights) if name == "sum" else _mean(values, weights)
    if name == "norm":
        return root(_squares(values, weights)), Fraction(0)
    variance = _variance(values, weights, ddof, skips_nan)
    return (root(variance) if name == "std" else variance), Fraction(0)


def rounded(parts, dtype):
    dtype = np.dtype(dtype)
    if dtype.kind != "c":
        return round_fraction(parts[0], dtype)
    part = np.finfo(dtype).dtype
    return np.array([round_fraction(x, part) for x in parts], part).view(dtype)[0]


def reduction(name, a, axis=None, dtype=np.float64, *, weights=None, where=True, ddof=0):
    """What ``efp.<name>`` must return for plain arrays, as an array."""
    a = np.asarray(a)
    axes = (
        tuple(range(a.ndim))
        if axis is None
        else np.lib.array_utils.normalize_axis_tuple(axis, a.ndim)
    )
    order = [i for i in range(a.ndim) if i not in axes] + list(axes)
    values, factors, kept = (
        np.broadcast_to(x, a.shape).transpose(order)
        for x in (a, 1 if weights is None else weights, where)
    )
    result = np.empty(values.shape[: a.ndim - len(axes)], dtype)
    for index in np.ndindex(result.shape):
        keep = kept[(*index, ...)]
        lists = (x[(*index, ...)][keep].tolist() for x in (values, factors))
        result[index] = rounded(exact(name, *lists, ddof), dtype)
    return result


def assert_same_bits(actual, expected, note=""):
    """Shape, dtype and bits. Any NaN in ``expected`` stands for the bits of ``numpy.nan``."""
    actual, expected = np.array(actual, order="C"), np.array(expected, order="C")
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype), (
        f"{actual.shape} {actual.dtype}, expected {expected.shape} {expected.dtype} {note}"
    )
    if expected.dtype.kind in "fc":
        parts = expected.reshape(-1).view(np.finfo(expected.dtype).dtype)
        parts[np.isnan(parts)] = np.nan
    if actual.tobytes() != expected.tobytes():
        pairs = enumerate(zip(actual.reshape(-1), expected.reshape(-1), strict=True))
        place, (got, wanted) = next(p for p in pairs if p[1][0].tobytes() != p[1][1].tobytes())
        raise AssertionError(f"element {place} is {got!r}, expected {wanted!r} {note}")
