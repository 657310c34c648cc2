"""What a result keeps of the data: its class, encodings and, with ``keepdims``, its dimensions."""

import os
import subprocess
import sys

import dask
import numpy as np
import pytest
import xarray as xr
from datasets import METHODS, assert_like_xarray, chunked, draw_dataset, no_accelerators
from oracle import assert_same_bits


class OnGrid:
    """As uxarray's classes, it hands its grid to what xarray makes by ``_replace``."""

    __slots__ = ()

    def _replace(self, *args, **kwargs):
        made = super()._replace(*args, **kwargs)
        made.grid = self.grid
        return made


class GridArray(OnGrid, xr.DataArray):
    __slots__ = ("grid",)

    def to_dataset(self, **options):
        return on_grid(super().to_dataset(**options), self.grid)


class GridDataset(OnGrid, xr.Dataset):
    __slots__ = ("grid",)


def on_grid(data, grid):
    if isinstance(data, xr.DataArray):
        made = GridArray(data)
    else:
        made = GridDataset(data.data_vars, data.coords, data.attrs)
    made.grid = grid
    return made


@pytest.fixture
def data():
    return draw_dataset(np.random.default_rng(0))


CALLS = {
    "mean": lambda x, w: x.efp.mean("time"),
    "keepdims": lambda x, w: x.efp.std("time", keepdims=True),
    "weights": lambda x, w: x.efp.sum("time", weights=w),
    "weighted": lambda x, w: x.efp.weighted(w).mean("time"),
    "cumsum": lambda x, w: x.efp.cumsum("time", weights=w),
    "groupby": lambda x, w: x.efp.groupby("time.month").mean(),
    "other dimensions": lambda x, w: x.efp.groupby("phase").sum("lat"),
    "bins": lambda x, w: x.efp.groupby_bins("lat", 2).var(),
    "resample": lambda x, w: x.efp.resample(time="YS").sum(),
    "coarsen": lambda x, w: x.efp.coarsen(time=2, boundary="trim").mean(),
    "rolling": lambda x, w: x.efp.rolling(time=2).mean(),
    "corr": lambda x, w: x.efp.corr(w, "time"),
    "regression": lambda x, w: x.efp.linear_regression(w),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_subclass_is_kept(data, name):
    call, weights = CALLS[name], data.time.dt.days_in_month
    for plain in (data, data.sst, data.sst.chunk(time=9).assign_coords(data.sst.coords)):
        result, expected = call(on_grid(plain, "mesh"), weights), call(plain, weights)
        assert type(result) is (GridArray if isinstance(expected, xr.DataArray) else GridDataset)
        assert result.grid == "mesh"
        xr.testing.assert_identical(result, on_grid(expected, "mesh"))


def test_a_subclass_of_a_tree_is_kept(data):
    class Tree(xr.DataTree):
        __slots__ = ()

    assert type(Tree(data).efp.mean("time")) is Tree


@pytest.mark.parametrize("lazy", [False, True])
@pytest.mark.parametrize("keep_attrs", [None, False])
def test_what_is_not_touched_keeps_its_encoding(data, lazy, keep_attrs):
    data["lat_bnds"] = data.lat + xr.DataArray([-1, 1], dims="bnds")
    data.lat.attrs["bounds"] = "lat_bnds"
    data = chunked(np.random.default_rng(0), data) if lazy else data
    packing = {"dtype": "int16", "scale_factor": 0.01, "_FillValue": -1}
    for name in ("sst", "depth", "lat_bnds", "lat"):
        data.variables[name].encoding = packing
    for result in (
        data.efp.rolling(time=2).std(keep_attrs),
        data.efp.coarsen(time=2, boundary="trim").sum(keep_attrs),
        data.efp.cumsum("time", keep_attrs=keep_attrs),
        data.efp.mean("time", keep_attrs=keep_attrs),
        xr.DataTree(data).efp.sum("time", keep_attrs=keep_attrs),
    ):
        for name in ("depth", "lat_bnds", "lat"):
            assert result[name].encoding == packing
            assert result[name].encoding is not data[name].encoding
        assert result["sst"].encoding == {}  # a sum may not fit the packing
    assert data.efp.var("time").depth.encoding == {}


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("dim", ["time", ("lon", "lat"), None])
def test_keepdims(data, name, dim):
    def call(of, **options):
        return getattr(of, name)(dim, keepdims=True, **options)

    for held in (data, data.sst, data.sst.isel(time=[0]), data.chunk(time=9)):
        with no_accelerators():
            assert_like_xarray(call(held.efp), call(held))
    xr.testing.assert_identical(call(xr.DataTree(data).efp).to_dataset(), call(data.efp))
    weights = np.cos(np.radians(data.lat))
    for result in (call(data.sst.efp, weights=weights), call(data.sst.efp.weighted(weights))):
        assert result.sizes == call(data.sst.efp).sizes
        assert result.dims == data.sst.dims
        expected = getattr(data.sst.efp, name)(dim, weights=weights)
        assert_same_bits(result.squeeze().values, expected.values)


def test_keepdims_of_a_series_of_pairs_and_of_groups(data):
    assert_same_bits(
        xr.DataArray([1, 3], dims="time").efp.mean("time", keepdims=True).values, [2.0]
    )
    for name in ("cov", "corr", "linear_regression"):
        method = getattr(data[["sst"]].efp, name)
        result = method(data["count"], "time", keepdims=True)
        assert all(x.dims == data.sst.dims for x in result.values())
        xr.testing.assert_identical(result.squeeze("time"), method(data["count"], "time"))
    with pytest.raises(TypeError, match="groups take no keepdims"):
        data.efp.groupby("phase").mean(keepdims=True)


def check_query_planning():
    """Each call gives a lazy result with the right bits, or says what to do."""
    data = draw_dataset(np.random.default_rng(0))
    weights = data.time.dt.days_in_month
    for name, call in CALLS.items():
        for eager in (data.sst, data[["sst"]]):
            lazy = eager.chunk(time=9).assign_coords(eager.coords)
            try:
                result = call(lazy, weights)
            except NotImplementedError as error:
                if "array.query-planning" not in str(error) or name in ("mean", "weighted"):
                    raise
            else:
                assert result.chunks
                xr.testing.assert_identical(result.compute(), call(eager, weights))
    bare = data.sst.drop_indexes("time").chunk(time=9)
    expected = data.sst.efp.mean(weights=weights).values
    assert_same_bits(bare.efp.mean(weights=weights).compute().values, expected)


@pytest.mark.skipif(dask.__version__ == "2025.1.0", reason="its query planning cannot be imported")
def test_query_planning():
    """Dask reads the setting on import, so this needs a new process."""
    environment = {**os.environ, "DASK_ARRAY__QUERY_PLANNING": "True"}
    subprocess.run([sys.executable, __file__], env=environment, check=True, timeout=120)


if __name__ == "__main__":
    check_query_planning()
