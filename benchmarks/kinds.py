"""The kinds of data that the benchmarks time. Each is made from an array of normal values."""

import math

import numpy as np

FILL = 9.969209968386869e36  # netCDF's default
PATCH = 25  # neighbouring cells that are all land or all sea


def _replace(x, places, value):
    x[places] = value
    return x


def _line(make):
    """``make`` takes the values in one line."""
    return lambda rng, x: make(rng, x.reshape(-1)).reshape(x.shape)


def _field(make):
    """``make`` takes a row for each step of the first axis. A line stands for a square field."""

    def made(rng, x):
        rows = x.shape[0] if x.ndim > 1 else math.isqrt(x.size)
        field = make(rng, np.resize(x, (rows, -(-x.size // rows))))
        return field.astype(x.dtype, copy=False).reshape(-1)[: x.size].reshape(x.shape)

    return made


def _cancelling(rng, x):
    half = x.size // 2
    x[half : 2 * half] = -x[:half]
    return _replace(x, -1, 1e-12)


def _fill_under_a_mask(rng, x):
    return np.ma.masked_equal(_replace(x, np.arange(x.size) % 97 < 30, 1e20), x.dtype.type(1e20))


def _rain(rng, x):
    is_wet = rng.random(x.shape) < 0.15
    return _replace(np.zeros_like(x), is_wet, rng.gamma(0.4, size=is_wet.sum()))


def _nan_on_land(rng, x):
    cells = x.shape[1]
    patch = min(PATCH, cells // 10 + 1)
    is_land = rng.permutation(-(-cells // patch)) % 10 > 6
    return np.where(is_land.repeat(patch)[:cells], np.nan, x)


def _decay(rng, x):
    return np.exp(-np.outer(np.arange(x.shape[0]), np.linspace(0, 2, x.shape[1])))


def _plume(rng, x):
    """It underflows a little before the middle of each edge."""
    reach = 1.1 * math.sqrt(-math.log(np.finfo(x.dtype).smallest_subnormal))
    down, across = (np.linspace(-reach, reach, n + 2)[1:-1] for n in x.shape)
    return np.exp(-(down[:, None] ** 2 + across**2))


def _fading_noise(rng, x):
    return x * np.geomspace(1, np.finfo(x.dtype).smallest_subnormal, x.size).astype(x.dtype)


ORDINARY = {
    "normal": lambda rng, x: x,
    "rain": _rain,
    "log-normal": lambda rng, x: np.exp(5 * x),
    "fill values": lambda rng, x: _replace(x, rng.random(x.shape) < 0.02, FILL),
    "NaN on land": _field(_nan_on_land),
    "constant": lambda rng, x: np.full_like(x, 1.9),
    "masked": lambda rng, x: np.ma.MaskedArray(x, rng.random(x.shape) < 0.3),
    "fill under a mask": _line(_fill_under_a_mask),
    "positive": lambda rng, x: 288 + 10 * x,
    "mostly zeros": lambda rng, x: _replace(x, x < 1.6, 0),
    "sorted": _line(lambda rng, x: np.sort(x)),
    "growing": _line(lambda rng, x: x * np.geomspace(1e-8, 1e8, x.size, dtype=x.dtype)),
    "outlier": _line(lambda rng, x: _replace(x, x.size // 3, 1e15)),
    "rare NaN": _line(
        lambda rng, x: _replace(x, rng.integers(x.size, size=1 + x.size // 100_000), np.nan)
    ),
    "cancelling": _line(_cancelling),
}
INTEGERS = "int64 near 2**60"  # such as times in nanoseconds; no other kind changes the dtype
EXTREME = {
    "decay": _field(_decay),
    "plume": _field(_plume),
    "fading noise": _line(_fading_noise),
    INTEGERS: lambda rng, x: 2**60 + (1e9 * x).astype(np.int64),
}
KINDS = ORDINARY | EXTREME


def draw(kind, rng, shape, dtype):
    return KINDS[kind](rng, rng.standard_normal(shape, dtype))
