"""Running sums, moving windows, filters and integrals."""

from functools import partial

import bottleneck
import numbagg
import numpy as np
import pandas as pd
import polars as pl
import scipy.integrate
import scipy.ndimage

import efp


def _window_sums(values, window, axis):
    sums = np.moveaxis(np.cumsum(values, axis), axis, 0)
    return sums[window:] - sums[:-window]


def _columns(x, axis):
    """Each line as a column of its own, which suits pandas and polars best."""
    return np.ascontiguousarray(np.moveaxis(x, axis, -1), x.dtype.name).reshape(-1, x.shape[axis]).T


def draw_taps(length, rng):
    """A binomial filter or a Lanczos one, of at most ``length`` weights."""
    count = min(int(rng.choice([3, 5, 13, 31])), length - 1 + length % 2)
    places = np.arange(count) - count // 2
    binomial = {3: [1.0, 2, 1], 5: [1.0, 4, 6, 4, 1]}
    return np.array(binomial.get(count, np.sinc(places / 5) * np.sinc(places / (count // 2 + 1))))


def cumulative(name, x, axis, rng):
    return {m.__name__: partial(getattr(m, name), x, axis) for m in (efp, np)}


def grouped_cumulative(name, x, axis, rng):
    x, axis = np.ma.filled(x, np.nan), axis or 0
    groups = min(12, x.shape[axis])
    ids = rng.permutation(x.shape[axis]) % groups
    ids = np.sort(ids) if rng.random() < 0.5 else ids

    def loop():
        lines = np.moveaxis(x, axis, 0)
        result = np.empty_like(lines)
        for group in range(groups):
            result[ids == group] = np.cumsum(lines[ids == group], 0)
        return result

    frame = pd.DataFrame(_columns(x, axis), copy=False)
    return {
        "efp": partial(efp.cumsum, x, axis, by=ids),
        "numpy": loop,
        "pandas": lambda: frame.groupby(ids).cumsum(),
    }


def moving(name, x, axis, rng):
    axis = -1 if axis is None else axis
    window = min(100, (x.shape[axis] + 1) // 2)
    sums_of = partial(_window_sums, window=window, axis=axis)

    def differences():
        if name in ("moving_sum", "moving_mean"):
            return sums_of(x) / window if name == "moving_mean" else sums_of(x)
        variances = sums_of(x * x) / window - (sums_of(x) / window) ** 2
        return np.sqrt(variances) if name == "moving_std" else variances

    calls = {"efp": partial(getattr(efp, name), x, window, axis), "numpy": differences}
    if type(x) is np.ndarray and x.dtype.isnative:
        calls["bottleneck"] = partial(
            getattr(bottleneck, name.replace("moving", "move")), x, window, axis=axis
        )
    return calls


def moving_pair(name, x, axis, rng):
    axis = -1 if axis is None else axis
    window = min(100, (x.shape[axis] + 1) // 2 + 1)
    other = np.empty_like(np.ma.getdata(x), None if x.dtype.kind == "f" else float)
    other[...] = rng.standard_normal(x.shape, np.float32)

    def comoment(a, b):
        sums = [_window_sums(terms, window, axis) for terms in (a * b, a, b)]
        return sums[0] - sums[1] * sums[2] / window

    def differences():
        if name == "moving_covariance":
            return comoment(x, other) / window
        return comoment(x, other) / np.sqrt(comoment(x, x) * comoment(other, other))

    calls = {"efp": partial(getattr(efp, name), x, other, window, axis), "numpy": differences}
    if type(x) is np.ndarray and x.dtype.isnative:
        peer = numbagg.move_cov if name == "moving_covariance" else numbagg.move_corr
        calls["numbagg"] = partial(peer, x, other, window=window, axis=axis)
    return calls


def time_windows(name, x, axis, rng):
    """Irregular times, about a minute apart."""
    name, x, axis = name.split()[0], np.ma.filled(x, np.nan), -1 if axis is None else axis
    length, statistic = x.shape[axis], name.removeprefix("moving_")
    times = np.cumsum(rng.exponential(60, length).astype(int)).astype("M8[s]").astype("M8[ns]")
    minutes = min(100, length // 2 + 1)
    span = f"{60 * minutes}s"

    def differences():
        starts = np.searchsorted(times, times - np.timedelta64(minutes, "m"), "right")
        lines = np.moveaxis(x, axis, -1)

        def means_of(values):
            sums = np.cumsum(values, -1)
            return (sums - (sums - values)[..., starts]) / (np.arange(length) + 1 - starts)

        means = means_of(lines)
        return means if statistic == "mean" else np.sqrt(means_of(lines * lines) - means**2)

    own = partial(getattr(efp, name), x, span, axis, times=times)
    calls = {"efp": own, "numpy": differences}
    if x.size <= 1000 * length:  # these two take a long time for each column
        frame = pd.DataFrame(_columns(x, axis), times, copy=False)
        table = pl.from_numpy(_columns(x, axis)).with_columns(time=pl.Series(times).set_sorted())
        query = getattr(pl.exclude("time"), f"rolling_{statistic}_by")("time", span)
        calls["pandas"] = lambda: getattr(frame.rolling(span), statistic)()
        calls["polars"] = partial(table.select, query)
    return calls


def filtered(name, x, axis, rng):
    name, axis = name.split()[0], -1 if axis is None else axis
    taps = draw_taps(x.shape[axis], rng)
    theirs = taps / taps.sum() if name == "moving_mean" else taps

    def shifted_sums():
        lines, end = np.moveaxis(x, axis, 0), x.shape[axis] - len(taps) + 1
        return sum(weight * lines[i : end + i] for i, weight in enumerate(theirs.tolist()))

    own = partial(getattr(efp, name), x, len(taps), axis, window_weights=taps)
    calls = {"efp": own, "numpy": shifted_sums}
    if type(x) is np.ndarray:
        calls["scipy"] = partial(scipy.ndimage.correlate1d, x, theirs, axis)
    return calls


def integral(name, x, axis, rng):
    axis = -1 if axis is None else axis
    points = np.cumsum(rng.random(x.shape[axis]) + 0.5).astype(x.dtype.name)
    options = {"axis": axis} | ({"dx": 0.1} if rng.random() < 0.5 else {"x": points})

    def running_sum():
        lines = np.moveaxis(x, axis, -1)
        steps = np.diff(points) if "x" in options else options["dx"]
        return np.cumsum((lines[..., 1:] + lines[..., :-1]) * (steps / 2), -1)

    calls = {"efp": partial(getattr(efp, name), x, **options)}
    if name == "trapezoid":
        return calls | {"numpy": partial(np.trapezoid, x, **options)}
    if type(x) is np.ndarray:
        calls["scipy"] = partial(scipy.integrate.cumulative_trapezoid, x, **options)
    return calls | {"numpy": running_sum}
