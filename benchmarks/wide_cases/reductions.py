"""Sums, moments and extremes along an axis."""

from functools import partial

import bottleneck
import numbagg
import numpy as np
import scipy.stats
from timing import exact_peer

import efp


def reduction(name, x, axis, rng):
    x = np.ma.filled(x, np.nan) if name.startswith("nan") else x
    calls = {
        "efp": partial(getattr(efp, name), x, axis),
        "numpy": partial(getattr(np, name), x, axis),
    }
    if name.startswith("nan") and type(x) is np.ndarray and x.dtype.isnative:
        ddof = {"ddof": 0} if name[3:] in ("var", "std") else {}
        calls["bottleneck"] = partial(getattr(bottleneck, name), x, axis=axis)
        calls["numbagg"] = partial(getattr(numbagg, name), x, axis=axis, **ddof)
    is_line = type(x) is np.ndarray and x.flags.c_contiguous and axis is None
    if name == "sum" and is_line and x.dtype == np.float64:
        calls["xsum"] = exact_peer(x.reshape(-1))
    return calls


def kept(name, x, axis, rng):
    peer = np.sum if name == "accumulate" else np.var
    return {"efp": partial(getattr(efp, name), x, axis), "numpy": partial(peer, x, axis)}


def product(name, x, axis, rng):
    w = np.empty_like(np.ma.getdata(x), None if x.dtype.kind == "f" else float)
    w[...] = rng.random(x.shape, np.float32)
    w += 0.1
    if name == "dot":
        x, w = x.ravel(), w.ravel()
    along = -1 if axis is None else axis

    def weighted_std():
        return np.sqrt(np.average((x - np.average(x, axis, w, keepdims=True)) ** 2, axis, w))

    pairs = {
        "weighted sum": (lambda: efp.sum(x, axis, weights=w), lambda: (x * w).sum(axis)),
        "average": (lambda: efp.average(x, axis, w), lambda: np.average(x, axis, w)),
        "weighted std": (lambda: efp.std(x, axis, weights=w), weighted_std),
        "dot": (lambda: efp.dot(x, w), lambda: (np.ma if np.ma.isMA(x) else np).dot(x, w)),
        "vecdot": (lambda: efp.vecdot(x, w, axis=along), lambda: np.vecdot(x, w, axis=along)),
        "weighted cumsum": (lambda: efp.cumsum(x, axis, weights=w), lambda: np.cumsum(x * w, axis)),
        "norm": (lambda: efp.norm(x, axis=axis), lambda: np.linalg.norm(x, axis=axis)),
    }
    if np.ma.isMA(x):  # NumPy's own functions would ignore the mask
        pairs["vecdot"] = (pairs["vecdot"][0], lambda: (x * w).sum(along))
        pairs["norm"] = (pairs["norm"][0], lambda: np.sqrt((x * x).sum(axis)))
    return dict(zip(("efp", "numpy"), pairs[name], strict=True))


def paired(name, x, axis, rng):
    """Against a series along the axis, or a second field. NumPy takes the two-pass formula."""
    shape = [n if axis in (None, i) else 1 for i, n in enumerate(x.shape)]
    other = rng.standard_normal(shape, np.float32)

    def formula():
        means = [v.mean(axis, keepdims=True) for v in (other, x)]
        a, b = other - means[0], x - means[1]
        joint = (a * b).mean(axis)
        if name == "covariance":
            return joint
        if name == "correlation":
            return joint / np.sqrt((a * a).mean(axis) * (b * b).mean(axis))
        slope = joint / (a * a).mean(axis)
        return slope, means[1].squeeze(axis) - slope * means[0].squeeze(axis)

    return {"efp": partial(getattr(efp, name), other, x, axis), "numpy": formula}


def higher_moment(name, x, axis, rng):
    def formula():
        deviations = x - x.mean(axis, keepdims=True)
        squares = deviations * deviations
        if name == "skew":
            return (squares * deviations).mean(axis) / squares.mean(axis) ** 1.5
        return (squares * squares).mean(axis) / squares.mean(axis) ** 2 - 3

    peer = getattr(scipy.stats.mstats if np.ma.isMA(x) else scipy.stats, name)
    own = partial(getattr(efp, name), x, axis)
    return {"efp": own, "numpy": formula, "scipy": partial(peer, x, axis)}


def error(name, x, axis, rng):
    """Against a forecast that misses each value by about a tenth."""
    data = np.ma.getdata(x)
    forecast = np.empty_like(data)
    forecast[...] = data * (1 + rng.standard_normal(x.shape, np.float32) / 10)
    return {
        "efp": partial(efp.rmse, forecast, x, axis),
        "numpy": lambda: np.sqrt(((forecast - x) ** 2).mean(axis)),
    }


def extreme(name, x, axis, rng):
    x = np.ma.filled(x, np.nan) if name.startswith("nan") else x
    modules = [efp, np]
    if name.startswith("nan") and x.dtype.isnative:
        modules += [bottleneck, numbagg]
    return {m.__name__: partial(getattr(m, name), x, axis=axis) for m in modules}
