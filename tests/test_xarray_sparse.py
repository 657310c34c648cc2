"""Sparse weights, beside xarray's results for dense ones and against the oracle."""

import pickle

import dask
import dask.array as da
import numpy as np
import pytest
import xarray as xr
from datasets import assert_like_xarray, chunked, draw_dataset, exactly, no_accelerators
from oracle import assert_same_bits

sparse = pytest.importorskip("sparse")

SPACE = ["lat", "lon"]
STATISTICS = ["sum", "mean", "var", "std", "sum_of_weights", "sum_of_squares"]


def as_sparse(dense):
    """Without the library's own conversions, which Numba would have to compile."""
    places = np.nonzero(dense.values)
    stored = sparse.COO(
        np.array(places), dense.values[places], dense.shape, has_duplicates=False, sorted=True
    )
    return dense.copy(data=stored)


def draw_matrix(rng, data, dims):
    """The first row is empty."""
    sizes = {"y": 2, "x": 3, **data.sizes}
    values = rng.random([sizes[dim] for dim in dims])
    values[rng.random(values.shape) < 0.5] = 0
    coords = {dim: data[dim].variable for dim in dims if dim in data.coords}
    dense = xr.DataArray(values, coords, dims).assign_coords(x=[5, 6, 7])
    return dense.where(dense.x > 5, 0)


@pytest.mark.parametrize(
    ("seed", "dims", "dim"),
    [
        (0, ["y", "x", "lat", "lon"], SPACE),
        (1, ["lon", "x", "lat"], SPACE),
        (2, ["x", "lat"], ["time", "lat"]),
        (3, ["time", "x", "lon"], "lon"),
        (4, ["y", "x", "lat"], ["y", "lat"]),
        (5, ["x", "lat"], None),
        (6, ["x", "lat"], "time"),
    ],
)
def test_as_dense_weights(seed, dims, dim):
    rng = np.random.default_rng(seed)
    data = draw_dataset(rng).drop_vars("basin")
    field, dense = data.sst.astype(float), draw_matrix(rng, data, dims)
    weights = as_sparse(dense)
    for name in STATISTICS:
        ours = getattr(field.efp.weighted(weights), name)(dim)
        with no_accelerators():
            assert_like_xarray(ours, getattr(field.weighted(dense), name)(dim))
        assert_same_bits(ours.values, getattr(field.efp.weighted(dense), name)(dim).values)
    for name, other in [("kurtosis", ()), ("cov", (data.zonal, dim, 0)), ("rmse", (data.zonal,))]:
        arguments = other if name == "cov" else (*other, dim)
        ours, theirs = (getattr(field.efp, name)(*arguments, weights=x) for x in (weights, dense))
        xr.testing.assert_identical(ours, theirs)
    name = STATISTICS[seed - 1]
    lazy = getattr(chunked(rng, field).efp.weighted(weights), name)(dim)
    assert lazy.chunks is not None
    xr.testing.assert_identical(lazy.compute(), getattr(field.efp.weighted(dense), name)(dim))


def test_bits_labels_and_datasets():
    rng = np.random.default_rng(7)
    data = draw_dataset(rng)[["sst", "depth", "count", "offset"]]
    dense = draw_matrix(rng, data, ["x", "lat", "lon"])
    weights = as_sparse(dense)
    means = data.sst.efp.weighted(weights).mean(SPACE)
    expected = exactly(lambda x: x, "mean", data.sst, dense[1].drop_vars("x"), "f8", SPACE)
    assert_same_bits(means.isel(x=1).values, expected)
    for part in (data, data.isel(lat=[2, 0, 2]), data.isel(lat=[])):
        for options in ({}, {"keepdims": True}):
            ours, theirs = (part.efp.mean(SPACE, weights=x, **options) for x in (weights, dense))
            xr.testing.assert_identical(ours, theirs)
    tree = xr.DataTree(data).efp.mean(SPACE, weights=weights)
    xr.testing.assert_identical(tree.sst, means)
    filled = data.sst.fillna(0)
    xr.testing.assert_identical(filled.efp.dot(weights), filled.efp.dot(dense))


def test_formats_duplicates_and_zeros():
    values = xr.DataArray([[1.0, np.nan], [2.0, 3.0]], dims=SPACE)
    entries = np.array([1e16, 1, -1e16, 0, 2])
    places = np.array([[0, 0, 0, 0, 1], [0, 0, 0, 0, 1], [0, 0, 0, 1, 1]])
    formats = [
        sparse.COO(places, entries, (2, 2, 2), has_duplicates=False, sorted=True),
        sparse.GCXS((entries, np.array([0, 0, 0, 1, 3]), np.array([0, 4, 5])), (2, 2, 2), (0,)),
    ]
    for stored in formats:
        weights = xr.DataArray(stored, dims=["row", *SPACE])
        assert values.efp.weighted(weights).sum(SPACE, skipna=False).values.tolist() == [1, 6]
    chunks = da.from_delayed(dask.delayed(formats[0]), (2, 2, 2), meta=formats[0])
    lazy = xr.DataArray(chunks, dims=["row", *SPACE])
    assert values.efp.weighted(lazy).sum(SPACE).values.tolist() == [1, 6]


def test_never_dense_and_in_the_graph_once():
    count = 40_000
    places = np.array([np.arange(count) // 200, np.arange(count) % 200] * 2)
    stored = sparse.COO(places, np.full(count, 2.0), (200,) * 4, has_duplicates=False, sorted=True)
    coords = {"lat": np.arange(200), "lon": np.arange(200)}
    weights = xr.DataArray(stored, coords, ["y", "x", *SPACE])
    field = xr.DataArray(np.arange(count * 1.0).reshape(200, 200), coords, SPACE)
    flipped = field[::-1].efp.weighted(weights).mean(SPACE)
    assert_same_bits(flipped.values, field.values)
    steps = field.chunk().expand_dims(time=30).chunk(time=1)
    lazy = xr.Dataset({"u": steps, "v": -steps}).efp.weighted(weights).mean(SPACE)
    assert len(pickle.dumps(dict(lazy.__dask_graph__()))) < 1.5 * count * (8 + 20)


def test_integers_with_nulls_and_dates():
    weights = as_sparse(
        xr.DataArray([[True, True, False], [False, False, True]], dims=["row", "i"])
    )
    nullable = xr.DataArray(pytest.importorskip("pandas").array([1, 2, None], "Int64"), dims="i")
    assert_same_bits(nullable.efp.weighted(weights).sum("i", skipna=False).values, [3, np.nan])
    dates = xr.DataArray(np.array([0, 4, "NaT"], "M8[s]"), dims="i")
    assert dates.efp.weighted(weights).mean("i").values.astype(str).tolist() == [
        "1970-01-01T00:00:02",
        "NaT",
    ]
    halves = xr.DataArray(np.float32([1, 2, 3]), dims="i").efp.weighted(weights)
    assert halves.sum("i").values.tolist() == [3, 3]
    narrow = as_sparse(xr.DataArray(np.float16([[0.5, 0, 2]]), dims=["row", "i"]))
    assert nullable.efp.sum("i", weights=narrow).values.tolist() == [0.5]
    assert (halves.mean("i").dtype, halves.sum("i").dtype) == ("f8", "f4")


def test_errors():
    field = xr.DataArray([1.0, 2.0], {"i": [0, 1]})
    weights = as_sparse(xr.DataArray([[1.0, 0]], {"i": [0, 1]}, ["row", "i"]))
    ones = weights.copy(data=sparse.COO(np.zeros((2, 0), int), [], (1, 2), fill_value=1.0))
    gaps = as_sparse(xr.DataArray([[np.nan, 0]], dims=["row", "i"]))
    for error, text, call in [
        (ValueError, "fill value 0", lambda: field.efp.mean("i", weights=ones)),
        (ValueError, "missing values", lambda: field.efp.mean("i", weights=gaps)),
        (ValueError, "'i'", lambda: field.assign_coords(i=[0, 9]).efp.mean("i", weights=weights)),
        (TypeError, "plain reductions", lambda: field.efp.cumsum("i", weights=weights)),
        (TypeError, "plain reductions", lambda: field.efp.groupby("i").sum(weights=weights)),
        (TypeError, "plain reductions", lambda: field.efp.coarsen(i=2).sum(weights=weights)),
        (TypeError, "one sparse factor", lambda: field.efp.dot(weights, weights=field)),
    ]:
        with pytest.raises(error, match=text):
            call()
