"""Sparse weights against the fastest of SciPy's ways, and against xarray on Dask.

python benchmarks/sparse_weights.py [PATTERN]
"""

import re
import sys
from functools import cache, partial

from timing import peak_growth, race  # isort: skip

import numpy as np
import scipy.sparse

import efp
from efp import _core

FINE, MODEL, COARSE = (720, 1440), (192, 288), (180, 360)


def overlaps(old, new):
    """The share of each new interval that each old one covers."""
    edges = np.union1d(old, new)
    middles, widths = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
    rows, columns = (np.searchsorted(own, middles) - 1 for own in (new, old))
    return scipy.sparse.csr_array((widths / np.diff(new)[rows], (rows, columns)))


@cache
def conservative(old, new):
    sines = [np.sin(np.radians(np.arange(n + 1) * 180 / n - 90)) for n, _ in (old, new)]
    longitudes = [np.arange(n + 1) * 360 / n for _, n in (old, new)]
    return scipy.sparse.kron(overlaps(*sines), overlaps(*longitudes), "csr")


@cache
def bilinear(old):
    """To a grid twice as fine. Its weights are sixteenths, so many results are ties."""

    def along(n):
        rows = np.arange(2 * n)
        columns = np.stack([rows // 2, (rows // 2 + rows % 2 * 2 - 1) % n], 1).ravel()
        return scipy.sparse.csr_array((np.tile([0.75, 0.25], 2 * n), (rows.repeat(2), columns)))

    return scipy.sparse.kron(along(old[0]), along(old[1]), "csr")


@cache
def stencil(n, dimensions, points):
    """Of 2 d + 1 points or of 3**d, with weights that vary."""
    line = scipy.sparse.diags_array([1.0, 1.0, 1.0], offsets=[-1, 0, 1], shape=(n, n))
    matrix = line
    for _ in range(dimensions - 1):
        matrix = (scipy.sparse.kron if points == 3**dimensions else scipy.sparse.kronsum)(
            matrix, line
        )
    matrix = scipy.sparse.csr_array(matrix)
    matrix.eliminate_zeros()
    matrix.data = np.random.default_rng(0).standard_normal(matrix.nnz)
    return matrix


def field(grid, steps, dtype, kind="temperature"):
    """Eight steps are drawn, and repeated."""
    rng, shape = np.random.default_rng(0), (min(steps, 8), *grid)
    values = 288 + 10 * rng.standard_normal(shape, dtype)
    y, x = np.indices(grid, sparse=True)
    is_land = np.sin(9 * y / grid[0]) * np.sin(17 * x / grid[1]) > 0.22  # 30% of all
    if kind == "rain":
        values = (rng.gamma(0.4, size=shape) * (rng.random(shape) < 0.15)).astype(dtype)
    elif kind == "gaps":
        values[rng.random(shape) < 0.2] = np.nan
    elif kind != "temperature":
        values[:, is_land] = 9.96921e36 if kind == "fill" else np.nan
    return np.resize(values, (steps, *grid))


def step_by_step(matrix, lines):
    result = np.empty((len(lines), matrix.shape[0]), lines.dtype)
    for i, line in enumerate(lines):
        result[i] = matrix @ line
    return result


def scipy_ways(matrix, lines):
    """Each gives a result of the field's dtype."""
    ways = {"whole": lambda x: (matrix @ x.T).T.astype(x.dtype, copy=False)}
    return ways | ({"steps": partial(step_by_step, matrix)} if lines.flags.c_contiguous else {})


def mean_in_scipy(product, lines):
    is_sea = ~np.isnan(lines)
    return product(np.where(is_sea, lines, 0)) / product(is_sea.astype(lines.dtype))


def mean_step_by_step(matrix, lines):
    result = np.empty((len(lines), matrix.shape[0]), lines.dtype)
    for i, line in enumerate(lines):
        result[i] = mean_in_scipy(matrix.dot, line)
    return result


def regrid(matrix, grid, steps, dtype, kind="temperature", time_last=False, function=efp.sum):
    values = field(grid, steps, dtype, kind)
    if time_last:
        values = np.moveaxis(np.ascontiguousarray(np.moveaxis(values, 0, 2)), 2, 0)
    lines, matrix = values.reshape(steps, -1), matrix()
    ways = scipy_ways(matrix, lines)
    if function is efp.nanmean:
        ways = {
            "whole": partial(mean_in_scipy, ways["whole"]),
            "steps": partial(mean_step_by_step, matrix),
        }
    if kind == "masked":
        values = np.ma.masked_invalid(values)
    data = (np.moveaxis(values, 0, 2), (0, 1)) if time_last else (values, (1, 2))
    calls = {name: partial(way, lines) for name, way in ways.items()}
    return calls | {"efp": partial(function, *data, weights=matrix, dtype=dtype)}


def only_filling(dtype):
    """The limit for rows of one entry: in efp's place, a new result is only filled with ones."""
    calls = regrid(partial(conservative, COARSE, FINE), COARSE, 64, dtype)
    return calls | {"efp": partial(np.ones, (64, *FINE), dtype)}


def product(matrix):
    matrix = matrix()
    x = np.random.default_rng(1).standard_normal(matrix.shape[1])
    return {"scipy": lambda: matrix @ x, "efp": lambda: efp.matmul(matrix, x)}


def cases():
    """The words, the target or None, and a maker of the calls."""
    grids = {
        "0.25 to 1 degree": (partial(conservative, FINE, COARSE), FINE, 64),
        "1 to 0.25 degree": (partial(conservative, COARSE, FINE), COARSE, 64),
        "192 x 288 to 1 degree": (partial(conservative, MODEL, COARSE), MODEL, 240),
        "1 degree to 192 x 288": (partial(conservative, COARSE, MODEL), COARSE, 240),
    }
    model = grids["192 x 288 to 1 degree"]
    for dtype, target in (("float32", 2), ("float64", 1.2)):
        for words, given in grids.items():
            yield f"{dtype} {words}", target, partial(regrid, *given, dtype)
        yield (
            f"{dtype} sixteenths",
            target,
            partial(regrid, partial(bilinear, COARSE), COARSE, 96, dtype),
        )
        for kind in ("rain", "fill", "land"):
            yield f"{dtype} sum, {kind}", target, partial(regrid, *model, dtype, kind)
        yield f"{dtype} time last", None, partial(regrid, *model, dtype, time_last=True)
        mean = partial(regrid, dtype=dtype, function=efp.nanmean)
        for words in list(grids)[::2]:
            yield f"{dtype} nanmean, land, {words}", 3, partial(mean, *grids[words], kind="land")
        for kind in ("gaps", "masked"):
            yield f"{dtype} nanmean, {kind}", None, partial(mean, *model, kind=kind)
        spread = partial(regrid, *model, dtype, function=efp.std)
        yield f"{dtype} std, against one product", None, spread
        ties = partial(bilinear, COARSE), COARSE, 48
        yield f"{dtype} nanmean, land, sixteenths", None, partial(mean, *ties, kind="land")
    single = cache(lambda: model[0]().astype("float32")), *model[1:]
    yield "float32 with float32 weights", None, partial(regrid, *single, "float32")
    for dtype in ("float32", "float64"):
        yield f"limit: only filling {dtype} at 0.25 degree", None, partial(only_filling, dtype)
    small = partial(conservative, (18, 36), (10, 20)), (18, 36), 12
    yield "small: 12 steps of 18 x 36", None, partial(regrid, *small, "float64")
    matrices = {
        "5 points, 1,000,000 rows": partial(stencil, 1000, 2, 5),
        "5 points, 40,000 rows": partial(stencil, 200, 2, 5),
        "27 points, 216,000 rows": partial(stencil, 60, 3, 27),
        "0.25 to 1 degree": partial(conservative, FINE, COARSE),
        "192 x 288 to 1 degree": model[0],
        "sixteenths": partial(bilinear, COARSE),
    }
    for words, matrix in matrices.items():
        yield f"vector, {words}", 0.6, partial(product, matrix)
    yield "small: vector, 100 rows", None, partial(product, partial(stencil, 10, 2, 5))


def through_dask():
    """1 GB of float32 in chunks of 16 steps, on one thread."""
    import dask.array as da
    import sparse
    import xarray as xr

    matrix = conservative(FINE, COARSE)
    chunk = field(FINE, 16, "float32")
    lazy = da.concatenate([da.from_array(chunk, -1, name="chunk")] * 16)
    weights = sparse.COO.from_scipy_sparse(matrix.astype("float32")).reshape((-1, *FINE))
    weights, data = (
        xr.DataArray(weights, dims=("cell", "y", "x")),
        xr.DataArray(lazy, dims=[*"tyx"]),
    )

    def by_tensordot(block):
        return sparse.tensordot(block, weights.data, ((1, 2), (1, 2)), return_type=np.ndarray)

    def by_ufunc():
        """As xESMF does it."""
        return xr.apply_ufunc(
            by_tensordot,
            data,
            input_core_dims=[["y", "x"]],
            output_core_dims=[["cell"]],
            dask="parallelized",
            output_dtypes=["float32"],
            dask_gufunc_kwargs={"output_sizes": {"cell": matrix.shape[0]}},
        ).compute(scheduler="synchronous")

    def by_efp():
        regridded = efp.sum(lazy, (1, 2), weights=matrix, dtype="float32")
        return regridded.compute(scheduler="synchronous")

    by_tensordot(chunk[:1])  # which compiles it
    return {"xarray": by_ufunc, "efp": by_efp}


def report(words, target, calls):
    seconds = race(calls, budget=0.12)
    own = seconds.pop("efp")
    ratio = min(seconds.values()) / own
    verdict = "" if target is None else f"{target:8}{'  SHORT' * (ratio < target)}"
    print(f"{words:48}{own * 1e3:10.3f}{ratio:8.2f}{verdict}", flush=True)


def main():
    pattern = sys.argv[1] if sys.argv[1:] else ""
    print(f"kernel {_core.kernel()}\n{'case':48}{'efp, ms':>10}{'ratio':>8}{'target':>8}")
    for words, target, make in cases():
        if re.search(pattern, words):
            report(words, target, make())
    if re.search(pattern, words := "1 GB through Dask"):
        report(words, 2, calls := through_dask())
        for name, call in calls.items():
            print(f"  {name} grows by {peak_growth(call) / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
