"""The right answers, from ``fractions.Fraction`` and integers alone. Nothing here calls efp."""

import bisect
import collections
import math
from fractions import Fraction

import numpy as np

ZERO = Fraction(0)
NO_WEIGHT = object()  # the exact value of an average whose weights sum to zero


def round_fraction(value, dtype):
    """The nearest value of a real dtype, with ties to even."""
    dtype = np.dtype(dtype)
    if not isinstance(value, Fraction):  # NaN or an infinity
        if dtype.kind in "biu":
            raise ValueError(value)
        return dtype.type(value)
    if dtype.kind in "biu":
        least, greatest = (
            (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        )
        if not least <= round(value) <= greatest:
            raise OverflowError(value)
        return dtype.type(round(value))
    if value == 0:
        return dtype.type(0)
    info, above, below = np.finfo(dtype), abs(value.numerator), value.denominator
    exponent = above.bit_length() - below.bit_length()
    exponent -= above << max(-exponent, 0) < below << max(exponent, 0)
    unit = max(exponent, info.minexp) - info.nmant
    units = round(Fraction(above << max(-unit, 0), below << max(unit, 0)))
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


def sum_of_products(terms):
    """``total`` of each ``product``, in integers, which is several times as fast."""
    numerator, denominator, poison = 0, 1, []
    for factors in terms:
        if not all(map(math.isfinite, factors)):
            poison.append(product(*factors))
            continue
        above = below = 1
        for x in factors:
            n, d = x.as_integer_ratio()
            above, below = above * n, below * d
        if below > denominator:
            numerator, denominator = numerator * (below // denominator), below
        numerator += above * (denominator // below)
    return sum(poison) if poison else Fraction(numerator, denominator)


def _terms(values, weights):
    """The factors of each term of the real part, and of the imaginary part."""
    terms = {1: [], 1j: []}
    for value, weight in zip(values, weights, strict=True):
        for x, x_unit in _parts(value):
            for w, w_unit in _parts(weight):
                unit = x_unit * w_unit
                terms[1 if unit == -1 else unit].append((x, -w if unit == -1 else w))
    return terms[1], terms[1j]


def weighted_sum(values, weights):
    """The real and the imaginary part."""
    return tuple(map(sum_of_products, _terms(values, weights)))


def _count_poison(kind, values, weights):
    real, imag = _terms(values, weights)
    poison = (product(*term) for term in real + imag if not all(map(math.isfinite, term)))
    return Fraction(sum(str(x) == kind for x in poison))


def _all_finite(*values):
    return all(isinstance(x, Fraction) for x in values)


def _sum(values):
    return weighted_sum(values, [1] * len(values))


def _mean(values, weights):
    return _quotient(*weighted_sum(values, weights), *_sum(weights))


def _quotient(real, imag, c, d):
    if not _all_finite(c, d) or c == d == 0 or (d != 0 and not _all_finite(real, imag)):
        return math.nan, math.nan
    if d == 0:
        return tuple(x / c if _all_finite(x) else x * (1 if c > 0 else -1) for x in (real, imag))
    return (real * c + imag * d) / (c * c + d * d), (imag * c - real * d) / (c * c + d * d)


def _squares(values, weights):
    pairs = zip(values, weights, strict=True)
    return sum_of_products((x, x, w) for value, w in pairs for x, _ in _parts(value))


def _variance(values, weights, ddof, skips_nan):
    real, imag = _mean(values, weights)
    if not _all_finite(real, imag):
        return math.nan
    weight = _sum(weights)[0]
    spread = _squares(values, weights) - weight * (real**2 + imag**2)
    freedom = weight - Fraction(ddof)
    if freedom == 0 or freedom < 0 < weight:
        return math.inf if spread * weight > 0 and not skips_nan else math.nan
    return spread / freedom


def exact(name, values, weights=None, ddof=0, *, initial=0, min_count=0):
    """The unrounded real and imaginary part of a function of lists of Python numbers.

    Beside efp's functions, ``name`` may be "weight", or "count of" "nan", "inf" or "-inf".
    """
    weights = [1] * len(values) if weights is None else weights
    skips_nan = name.startswith("nan")
    if skips_nan:
        kept = [(x, w) for x, w in zip(values, weights, strict=True) if x == x]
        values, weights, name = [x for x, _ in kept], [w for _, w in kept], name[3:]
    if len(values) < min_count:
        return math.nan, math.nan
    if name == "sum":
        return weighted_sum([*values, initial], [*weights, 1])
    if name == "average" and _sum(weights) == (0, 0):
        return NO_WEIGHT
    if name in ("mean", "average"):
        return _mean(values, weights)
    if name == "weight":
        return _sum(weights)
    if name.startswith("count of "):
        return _count_poison(name.removeprefix("count of "), values, weights), ZERO
    if name == "norm":
        return root(_squares(values, weights)), ZERO
    variance = _variance(values, weights, ddof, skips_nan)
    return (root(variance) if name == "std" else variance), ZERO


def divided(parts, divisor):
    """An exact value over a finite real number."""
    return _quotient(*parts, Fraction(divisor), ZERO)


def rounded(parts, dtype):
    if parts is NO_WEIGHT:
        raise ZeroDivisionError
    dtype = np.dtype(dtype)
    if dtype.kind != "c":
        return round_fraction(parts[0], dtype)
    part = np.finfo(dtype).dtype
    return np.array([round_fraction(x, part) for x in parts], part).view(dtype)[0]


def exact_reduction(name, a, axis=None, *, weights=None, where=True, **options):
    """An array of objects: the value of ``exact`` for each output."""
    a = np.asarray(a)
    axes = (
        tuple(range(a.ndim))
        if axis is None
        else np.lib.array_utils.normalize_axis_tuple(axis, a.ndim)
    )
    others = [i for i in range(a.ndim) if i not in axes]
    result = np.empty([a.shape[i] for i in others], object)
    table = (result.size, math.prod(a.shape[i] for i in axes))
    values, factors, kept = (
        np.broadcast_to(x, a.shape).transpose(*others, *axes).reshape(table)
        for x in (a, 1 if weights is None else weights, where)
    )
    outputs = result.reshape(-1)
    for i, keep in enumerate(kept):
        outputs[i] = exact(name, values[i][keep].tolist(), factors[i][keep].tolist(), **options)
    return result


def reduction(name, a, axis=None, dtype=np.float64, **options):
    """What ``efp.<name>`` must return for plain arrays, as an array."""
    values = exact_reduction(name, a, axis, **options)
    return np.array([rounded(x, dtype) for x in values.flat], dtype).reshape(values.shape)


def _running_sums(values):
    """Of real numbers: the sum up to each."""
    finite, poison = ZERO, 0.0
    for x in values:
        if math.isfinite(x):
            finite += Fraction(x)
        else:
            poison += x
        yield poison or finite


def exact_running(a, kept, axis):
    """Exact sums of prefixes, and how many elements each one has."""
    counts = np.cumsum(kept, axis)
    a = np.moveaxis(np.where(kept, a, a.dtype.type(0)), axis, -1)
    result = np.empty(a.shape, object)
    for line in np.ndindex(a.shape[:-1]):
        real, imag = (_running_sums(x.tolist()) for x in (a[line].real, a[line].imag))
        for i, parts in enumerate(zip(real, imag, strict=True)):
            result[(*line, i)] = parts
    return np.moveaxis(result, -1, axis), counts


def exact_windows(name, a, weights, kept, axis, back, ahead, **options):
    """The value of ``exact`` for the neighbours of each element, and how many of them count."""
    a, weights, kept = (
        np.moveaxis(np.broadcast_to(x, a.shape), axis, -1)
        for x in (a, 1 if weights is None else weights, kept)
    )
    result, counts = np.empty(a.shape, object), np.empty(a.shape, int)
    back = np.broadcast_to(back, a.shape[-1]).tolist()  # which may differ from element to element
    for *line, i in np.ndindex(a.shape):
        window = (*line, slice(max(i - back[i], 0), i + ahead + 1))
        values, factors = (x[window][kept[window]].tolist() for x in (a, weights))
        result[(*line, i)], counts[(*line, i)] = (
            exact(name, values, factors, **options),
            len(values),
        )
    return np.moveaxis(result, -1, axis), np.moveaxis(counts, -1, axis)


def exact_groups(ids, groups, weights, kept):
    """The exact sum of the weights, or the count, of each group."""
    weights = np.broadcast_to(1 if weights is None else weights, ids.shape)
    members = collections.defaultdict(list)
    for group, weight in zip(ids[kept].tolist(), weights[kept].tolist(), strict=True):
        members[group].append(weight)
    result = np.empty(groups, object)
    result.fill((ZERO, ZERO))
    for group, own in members.items():
        result[int(group)] = _sum(own)
    return result


def exact_density(sums, *edges):
    """Each bin's sum over its widths and over the sum of all bins."""
    whole = [total(parts[i] for parts in sums.flat) for i in (0, 1)]
    result = np.empty(sums.shape, object)
    for index, parts in np.ndenumerate(sums):
        sides = [own[i : i + 2] for own, i in zip(edges, index, strict=True)]
        if any(a == b for a, b in sides) or whole == [0, 0] or any(x != x for x in whole):
            result[index] = math.nan, math.nan
        elif _all_finite(*whole) and all(math.isfinite(x) for side in sides for x in side):
            volume = math.prod(Fraction(b) - Fraction(a) for a, b in sides)
            result[index] = divided(_quotient(*parts, *whole), volume)
        else:  # the divisor is infinite
            result[index] = (ZERO, ZERO) if _all_finite(*parts) else (math.nan, math.nan)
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


def bin_ids(values, edges, ends=None):
    """Each value's bin, or -1. ``ends`` are those of the values that count, if not the edges'."""
    edges = edges.tolist()  # Python compares integers with floats exactly
    low, high = ends or (edges[0], edges[-1])
    ids = [
        bisect.bisect(edges[1:-1], x) if low <= x <= high else -1 for x in values.ravel().tolist()
    ]
    return np.array(ids, int).reshape(values.shape)
