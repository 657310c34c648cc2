"""Sums by ids, by bins and by the rows of a sparse matrix."""

import math
from functools import partial

import flox
import numbagg
import numpy as np
import pandas as pd
import scipy.sparse
from sparse_weights import overlaps, scipy_ways

import efp


def grouped(name, x, axis, rng):
    x = x.ravel()
    if name == "histogram":
        return {m.__name__: partial(m.histogram, x, 100, (-3, 300), weights=x) for m in (efp, np)}
    ids = rng.integers(min(x.size, int(rng.choice([10, 1000]))), size=x.size)
    return {
        "efp": partial(efp.bincount, ids, x),
        "numpy": lambda: np.bincount(ids, np.ma.filled(x, 0)),
    }


def joint(name, x, axis, rng):
    x = np.ma.filled(x, np.nan).ravel()
    sample, ranges = [x, x[::-1], np.roll(x, 1)], [(-3, 300), (-3, 3), (-3, 3)]
    arguments = (*sample[:2], 30, ranges[:2]) if name == "histogram2d" else (sample, 10, ranges)
    return {m.__name__: partial(getattr(m, name), *arguments, weights=x) for m in (efp, np)}


def by_ids(name, x, axis, rng):
    """Ids along one axis, in runs or shuffled, against a loop over the groups."""
    name, x, axis = name.split()[0], np.ma.filled(x, np.nan), axis or 0
    groups = min(12, x.shape[axis])
    ids = rng.permutation(x.shape[axis]) % groups
    ids = np.sort(ids) if rng.random() < 0.5 else ids
    calls = {
        "efp": partial(getattr(efp, name), x, axis, by=ids),
        "numpy": lambda: [
            getattr(np, name)(x.compress(ids == i, axis), axis) for i in range(groups)
        ],
    }
    if x.dtype.isnative:
        options = {"axis": axis, "num_labels": groups} | ({"ddof": 0} if name == "nanstd" else {})
        calls["numbagg"] = partial(getattr(numbagg, f"group_{name}"), x, ids, **options)
        options = {"func": name, "expected_groups": np.arange(groups), "engine": "flox"}
        calls["flox"] = partial(flox.groupby_reduce, np.moveaxis(x, axis, -1), ids, **options)
    return calls


def by_column(name, x, axis, rng):
    """A long column with shuffled ids, against pandas and against sums by ``bincount``."""
    name, x = name.split()[0], np.ma.filled(x, np.nan).ravel()
    groups = max(1, min(x.size // 10, int(rng.choice([10, 1000]))))
    ids = rng.permutation(x.size) % groups

    def formula():
        counts = np.bincount(ids)
        deviations = x - (np.bincount(ids, x) / counts)[ids]
        squares = deviations * deviations
        highest, power = (deviations, 1.5) if name == "skew" else (squares, 2)
        moments = [np.bincount(ids, terms) / counts for terms in (squares * highest, squares)]
        return moments[0] / moments[1] ** power

    calls = {"efp": partial(getattr(efp, name), x, by=ids), "numpy": formula}
    if x.dtype.isnative:
        method = {"kurtosis": "kurt"}.get(name, name)
        calls["pandas"] = lambda: getattr(pd.Series(x, copy=False).groupby(ids), method)()
    return calls


def mesh(name, x, axis, rng):
    """Quadrilaterals add to their four nodes, on one rank. meshes.py times the exchange."""
    from mpi4py import MPI

    x = x.ravel()
    side = math.isqrt(x.size // 4) + 1
    first = np.arange(side * side) + np.arange(side * side) // side
    nodes = (first[:, None] + [0, 1, side + 1, side + 2]).ravel()[: x.size]
    shared = efp.SharedIds(np.arange(nodes.max() + 1), MPI.COMM_SELF)
    return {
        "efp": partial(efp.sum, x, by=nodes, comm=shared),
        "numpy": lambda: np.bincount(nodes, np.ma.filled(x, 0)),
    }


def regridding_matrix(grid, rng):
    """Conservative weights to a grid that is up to twice as fine, or four times as coarse."""
    scale = 2 ** rng.uniform(-2, 1)
    edges = [[np.linspace(0, 1, k + 1) for k in (n, math.ceil(n * scale))] for n in grid]
    matrix = scipy.sparse.csr_array([[1.0]])
    for old, new in edges:
        matrix = scipy.sparse.kron(matrix, overlaps(old, new), "csr")
    return matrix


def regridded(name, x, axis, rng):
    """The first axis of a field is time. NumPy has no sparse matrices, so SciPy stands for it."""
    name, x = name.split()[1], np.ma.filled(x, np.nan)
    if name == "matmul":
        matrix, line = regridding_matrix(x.shape, rng), x.ravel()
        return {"efp": partial(efp.matmul, matrix, line), "numpy": partial(matrix.dot, line)}
    x = x[None] if x.ndim == 1 else x
    matrix = regridding_matrix(x.shape[1:], rng)
    dtype = x.dtype.newbyteorder("=") if x.dtype.kind == "f" else np.dtype(float)

    def formula(way):
        lines = np.ascontiguousarray(x, dtype).reshape(len(x), -1)
        product = scipy_ways(matrix, lines)[way]
        if name == "sum":
            return product(lines)
        is_present = ~np.isnan(lines)
        lines, weights = np.where(is_present, lines, 0), product(is_present.astype(dtype))
        means = product(lines) / weights
        return means if name == "nanmean" else np.sqrt(product(lines**2) / weights - means**2)

    axes = tuple(range(1, x.ndim))
    return {
        "efp": partial(getattr(efp, name), x, axes, weights=matrix, dtype=dtype),
        "numpy": partial(formula, "whole"),
        "step by step": partial(formula, "steps"),
    }
