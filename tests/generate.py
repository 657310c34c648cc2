"""Seeded data that is hard to sum, in the layouts that users hold."""

import math

import numpy as np

FLOATS = ["f8", "f8", "f8", "f4", "f4", "f2"]
DTYPES = [*FLOATS, "c16", "c8", "?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"]


def pick(rng, choices):
    """As ``rng.choice``, but quick, and the item keeps its type."""
    return choices[rng.integers(len(choices))]


def _by_exponent(rng, size, low, high):
    return np.ldexp(rng.uniform(-1, 1, size), rng.integers(low, high + 1, size))


def _floats(rng, size, info):
    least = info.minexp - info.nmant
    centre = int(rng.integers(least + 8, info.maxexp - 8)) if rng.random() < 0.3 else 0
    signs = rng.choice([-1.0, 1.0], size)
    styles = {
        "normal": lambda: np.ldexp(rng.standard_normal(size), centre),
        "offset": lambda: 288 + rng.standard_normal(size) * 10.0 ** rng.integers(-9, 1),
        "constant": lambda: np.full(size, np.ldexp(rng.random(), centre)),
        "small integers": lambda: rng.integers(-3, 4, size).astype(float),
        "some decades": lambda: _by_exponent(
            rng, size, max(centre - int(rng.integers(200)), least), centre
        ),
        "whole range": lambda: _by_exponent(rng, size, least, info.maxexp - 1),
        "subnormal": lambda: _by_exponent(rng, size, least, info.minexp + 3),
        "near overflow": lambda: signs * float(info.max) / rng.choice([1, 2, 4], size),
        "ties": lambda: (
            signs
            * np.ldexp(
                1.0,
                centre - rng.choice([0, 1, info.nmant, info.nmant + 1, 2 * info.nmant + 9], size),
            )
        ),
        "carries": lambda: np.ldexp(
            rng.choice([1 - float(info.epsneg), -1, float(info.epsneg)], size), centre
        ),
    }
    values = styles[pick(rng, ["normal", "normal", *styles])]().astype(info.dtype)
    if size and rng.random() < 0.15:
        values[size // 2 : size // 2 * 2] = -values[: size // 2]
    if size and rng.random() < 0.15:
        values[rng.random(size) < 0.8] = pick(rng, [0.0, -0.0])
    if size and rng.random() < 0.1:
        values[rng.integers(size)] = info.max / 3
    if size and rng.random() < 0.2:
        count = pick(rng, [1, 2, size // 3])
        kinds = [np.nan, -np.nan] if rng.random() < 0.5 else [np.nan, np.inf, np.inf, -np.inf]
        values[rng.integers(size, size=count)] = rng.choice(kinds, count)
    return values


def values(rng, shape, dtype):
    dtype, size = np.dtype(dtype), int(np.prod(shape))
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.7)
    if dtype.kind in "iu":
        info = np.iinfo(dtype)
        limit = pick(rng, [3, 100, 2**40, 2**56, 2**62]) * 4
        return rng.integers(max(info.min, -limit), min(info.max, limit), shape, dtype, True)
    info = np.finfo(dtype)
    with np.errstate(all="ignore"):
        parts = [_floats(rng, size, info) for _ in range(1 + (dtype.kind == "c"))]
    return np.stack(parts, -1).view(dtype).reshape(shape)


def shape(rng, most=600):
    """Up to four axes, with lengths on both sides of the vector widths and tile sizes."""
    lengths = []
    for _ in range(pick(rng, [0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4])):
        lengths.append(int(np.exp(rng.uniform(0, np.log(most // math.prod(lengths) + 1)))))
    if lengths and rng.random() < 0.5:
        lengths[0] = max(most // math.prod(lengths[1:]) - int(rng.integers(3)), 1)
    if lengths and rng.random() < 0.04:
        lengths[-1] = 0
    return tuple(int(n) for n in rng.permutation(lengths))


def axis(rng, ndim):
    kind = rng.random()
    if kind < 0.25 or ndim == 0:
        return None
    if kind < 0.75:
        return int(rng.integers(-ndim, ndim))
    return tuple(int(i) for i in rng.permutation(ndim)[: rng.integers(ndim + 1)])


def broadcastable(rng, full):
    if rng.random() < 0.6:
        return full
    return tuple(n if rng.random() < 0.5 else 1 for n in full)


def relaid(rng, array):
    """The same elements in another byte order, axis order, direction, spacing or alignment."""
    if rng.random() < 0.35:
        return array
    dtype = array.dtype.newbyteorder() if rng.random() < 0.2 else array.dtype
    order = rng.permutation(array.ndim) if rng.random() < 0.5 else np.arange(array.ndim)
    steps = [pick(rng, [1, 1, 1, 1, -1, 2, -3]) for _ in order]
    pads = [int(rng.random() < 0.3) for _ in order]
    lengths = [array.shape[i] * abs(s) + pad for i, s, pad in zip(order, steps, pads, strict=True)]
    offset = int(rng.random() < 0.15)
    memory = np.full(math.prod(lengths) * dtype.itemsize + offset, 0xFF, np.uint8)
    whole = memory[offset:].view(dtype).reshape(lengths)
    view = whole[(*(slice(pad, None) for pad in pads), ...)]
    view = view[(*(slice(None, None, step) for step in steps), ...)].transpose(np.argsort(order))
    view[...] = array
    view.flags.writeable = bool(rng.random() < 0.8)
    return view
