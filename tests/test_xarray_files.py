"""netCDF and Zarr files give the bits of the data in memory, on threads and on a cluster."""

import time

import numpy as np
import oracle
import pytest
from datasets import draw_dataset
from oracle import assert_same_bits

import efp

xr = pytest.importorskip("xarray")
dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")
netCDF4 = pytest.importorskip("netCDF4")
distributed = pytest.importorskip("distributed")
pytest.importorskip("efp.xarray")

SHAPE = (14, 9, 8)
DIMS = ("time", "lat", "lon")
CHUNKINGS = [{}, {"time": 1}, {"time": 12, "lon": 7}, {"lat": 4}]
STORAGE = {
    "filled": ("NETCDF4", "f4", {"fill_value": 1e20}),
    "packed": ("NETCDF4", "i2", {"fill_value": -32767}),
    "classic": ("NETCDF3_CLASSIC", "f8", {"fill_value": -9999.0}),
    "big-endian": ("NETCDF4", ">f4", {"fill_value": 1e20, "endian": "big"}),
}


@pytest.fixture(scope="module", params=STORAGE)
def paths(request, tmp_path_factory):
    file_format, dtype, options = STORAGE[request.param]
    rng = np.random.default_rng(0)
    land, area = rng.random(SHAPE[1:]) < 0.3, rng.random(SHAPE[1:])
    paths = [tmp_path_factory.mktemp(request.param) / "sst.nc" for _ in range(2)]
    for number, path in enumerate(paths):
        with netCDF4.Dataset(path, "w", format=file_format) as file:
            for dim, length in zip(DIMS, SHAPE, strict=True):
                file.createDimension(dim, length)
                start = number * length if dim == "time" else 0
                file.createVariable(dim, "f8", dim)[:] = start + np.arange(length)
            file.createVariable("area", "f8", DIMS[1:])[:] = area
            sst = file.createVariable("sst", dtype, DIMS, **options)
            if dtype == "i2":
                sst.scale_factor, sst.add_offset = np.float32(0.003), np.float32(288)
            sst[:] = np.ma.array(rng.normal(288, 10, SHAPE), mask=np.broadcast_to(land, SHAPE))
    return paths


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with (
        # A worker waits this long for a peer that has been restarted.
        dask.config.set({"distributed.comm.timeouts.connect": "5s"}),
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=str(tmp_path_factory.mktemp("workers")),
        ) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(params=["threads", "cluster"])
def scheduler(request):
    return "threads" if request.param == "threads" else request.getfixturevalue("client")


def opened(paths, chunks):
    return xr.open_mfdataset(
        paths, chunks=chunks, data_vars="minimal", compat="override", coords="minimal"
    )


def statistics(sst, area):
    return [
        sst.efp.mean("time"),
        sst.efp.sum(),
        sst.efp.mean(("lat", "lon"), weights=area),
        sst.efp.std(weights=area),
    ]


def test_any_chunking(paths, scheduler):
    with opened(paths, {}) as data:
        sst, area = data.sst.compute(), data.area.compute()
    assert sst.isnull().any()
    expected = [
        oracle.reduction("nanmean", sst.data, 0, sst.dtype.name),
        oracle.reduction("nansum", sst.data, None, sst.dtype.name),
        oracle.reduction("nanmean", sst.data, (1, 2), weights=area.data),
        oracle.reduction("nanstd", sst.data, weights=area.data),
    ]
    results = [statistics(sst, area)]
    for chunks in CHUNKINGS:
        with opened(paths, chunks) as data:
            lazy = statistics(data.sst, area.chunk(lat=5))
            results.append(dask.compute(*lazy, scheduler=scheduler))
    for found in results:
        for result, wanted in zip(found, expected, strict=True):
            assert_same_bits(result.values, wanted)


@pytest.mark.parametrize("store", ["netCDF", "Zarr"])
def test_groups_windows_and_trends_on_the_cluster(store, client, tmp_path):
    data = draw_dataset(np.random.default_rng(4))[["sst", "zonal"]]
    area = np.cos(np.radians(data.lat))

    def results(data):
        return [
            data.efp.groupby("time.season").mean(weights=data.time.dt.days_in_month),
            data.efp.groupby(data.basin.compute()).sum(weights=area),
            data.efp.resample(time="YS").std(),
            data.efp.coarsen(lat=2, boundary="pad").mean(weights=area),
            data.efp.rolling(time=7, center=True, min_periods=2).std(),
            data.efp.cumsum("time"),
            data.sst.efp.corr(data.zonal, "time"),
            data.efp.linear_regression("time", per="3652.5D"),
        ]

    path = tmp_path / store
    if store == "Zarr":
        data.chunk(time=4).to_zarr(path, consolidated=False)
        stored = xr.open_zarr(path, consolidated=False)
    else:
        data.to_netcdf(path)
        stored = xr.open_dataset(path, chunks={"time": 5, "lat": 2})
    with stored:
        lazy = results(stored)
        assert all(dask.is_dask_collection(result) for result in lazy)
        computed = dask.compute(*lazy, scheduler=client)
    for found, expected in zip(computed, results(data), strict=True):
        xr.testing.assert_equal(found, expected)


def test_masked_chunks_straight_from_the_library(paths):
    with netCDF4.Dataset(paths[0]) as file:
        whole = file["sst"][:]
        lazy = da.from_array(file["sst"], (5, 4, 8), lock=True).astype(whole.dtype)
        result = efp.mean(lazy, 0).compute(scheduler="threads")
    hidden = whole.mask.all(0)
    assert_same_bits(result.mask, hidden)
    expected = oracle.reduction("mean", whole.data, 0, whole.dtype.name, where=~whole.mask)
    assert_same_bits(result.data[~hidden], expected[~hidden])


def test_bundles_of_masked_chunks_on_the_cluster(client):
    a = np.ma.masked_greater(np.random.default_rng(0).standard_normal((40, 9000)), 1)
    result = efp.std(da.from_array(a, (2, -1)), 0).compute(scheduler=client)
    assert_same_bits(result.filled(-1), efp.std(a, 0).filled(-1))


def test_groups_on_the_cluster(client):
    ids, weights = np.arange(1000) // 7, np.random.default_rng(0).standard_normal(1000)
    lazy = efp.bincount(da.from_array(ids, 90), da.from_array(weights, 130))
    assert_same_bits(lazy.compute(scheduler=client), efp.bincount(ids, weights))


@pytest.mark.parametrize("paths", ["packed"], indirect=True)
def test_a_worker_restarts_midway(paths, client, tmp_path):
    gate = tmp_path / "open"

    def held_back(chunk, block_id):
        while block_id[0] == 3 and block_id[1] == 2 and not gate.exists():
            time.sleep(0.01)
        return chunk

    def holders_of_totals():
        keys = client.run(lambda dask_worker: [str(key) for key in dask_worker.data])
        return [worker for worker, own in keys.items() if any("efp-std" in key for key in own)]

    with opened(paths, {}) as data:
        expected = oracle.reduction("nanstd", data.sst.values, weights=data.area.values)
        sst = data.sst.chunk(time=7, lat=3)
        sst = sst.copy(data=sst.data.map_blocks(held_back, meta=sst.data._meta))
        try:
            future = client.compute(sst.efp.std(weights=data.area).data)
            deadline = time.monotonic() + 60
            while not (holders := holders_of_totals()):
                assert time.monotonic() < deadline
                time.sleep(0.01)
            assert not future.done()
            assert client.restart_workers(holders[:1], timeout=60) == {holders[0]: "OK"}
        finally:
            gate.touch()
        assert_same_bits(future.result(timeout=60), expected)


def test_results_are_not_stored_in_the_format_of_their_input(tmp_path):
    xr.Dataset({"wet": (("time", "x"), np.ones((300, 2), "i1"))}).to_netcdf(tmp_path / "in.nc")
    with xr.open_dataset(tmp_path / "in.nc", chunks={"time": -1, "x": 1}) as data:
        results = {
            "running": data.wet.efp.cumsum("time")[-1],
            "loaded": data.compute().efp.cumsum("time").wet[-1],
            "total": data.efp.sum("time").wet,
        }
        xr.Dataset(results).to_netcdf(tmp_path / "out.nc")
    with xr.open_dataset(tmp_path / "out.nc") as stored:
        for name in results:
            assert stored[name].values.tolist() == [300, 300]
