"""Names that other libraries have and efp does not, each with what to write in its place."""

from typing import NoReturn

_MOVING = ("sum", "mean", "var", "std", "covariance", "correlation")
_WITH_SKIPNA = ("skew", "kurtosis", "cov", "corrcoef", "covariance", "correlation", "rmse")
_SPELLINGS = {
    "fsum": "sum(a)",
    "amax": "max(a)",
    "amin": "min(a)",
    "variance": "var(a)",
    "stdev": "std(a)",
    "kurt": "kurtosis(a)",
    "skewness": "skew(a)",
    "nanaverage": "nanmean(a, weights=w)",
    "weighted_mean": "mean(a, weights=w)",
    "corr": "correlation(x, y)",
    "pearsonr": "correlation(x, y)",
    "linregress": "linear_regression(x, y)",
    "cumulative_sum": "cumsum(a)",
    "trapz": "trapezoid(y, x)",
    "cumtrapz": "cumulative_trapezoid(y, x)",
    "inner": "tensordot(a, b, (-1, -1))",
    "vdot": "vecdot(a, b, axis=None)",
    "trace": "einsum('ii', a)",
    "convolve": "moving_sum(a, len(k), window_weights=k[::-1]), which gives the mode 'valid'",
    "correlate": "moving_sum(a, len(k), window_weights=k), which gives the mode 'valid'",
    "rolling": "moving_mean(a, window), or another of the moving functions",
    "groupby": "mean(a, by=ids), or another reduction with by=",
    "regrid": "nanmean(a, axis, weights=matrix), with a sparse matrix",
    "Allreduce": "allreduce(x, comm, out=y)",
    **{f"nan{name}": f"{name}(..., skipna=True)" for name in _WITH_SKIPNA},
    **{
        f"{prefix}_{name}": f"moving_{name}(..., window)"
        for prefix in ("rolling", "running", "move")
        for name in _MOVING
    },
}
_ADVICE = {
    **{name: f"use efp.{call}" for name, call in _SPELLINGS.items()},
    **{name: f"write `import efp.{name}` first" for name in ("xarray", "explore", "numba")},
    **{
        nan + name: f"use numpy.{nan}{name}, which has no long sum for efp to make exact"
        for nan in ("", "nan")
        for name in ("median", "quantile", "percentile", "argmin", "argmax")
    },
    **{
        name: f"efp has no exact product of many factors, so use numpy.{name}, which rounds"
        for name in ("prod", "nanprod", "cumprod", "nancumprod")
    },
    "polyfit": "for a straight line use efp.linear_regression(x, y); efp fits no higher degree",
    "linalg": "efp.norm, efp.matmul and efp.vecdot are exact; for the rest use numpy.linalg",
}


def refuse(name: str) -> NoReturn:
    message = f"module 'efp' has no attribute {name!r}"
    if name not in _ADVICE:
        raise AttributeError(message)
    # With a name, Python would add a guess of its own, such as "mean" for "median".
    raise AttributeError(f"{message}; {_ADVICE[name]}", name=None)
