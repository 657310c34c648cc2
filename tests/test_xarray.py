"""The accessor has xarray's structure and the oracle's bits, and labels are never misread."""

import itertools
import warnings

import numpy as np
import oracle
import pytest
import xarray as xr
from datasets import METHODS, assert_like_xarray
from oracle import assert_same_bits
from ranks import run_checks

import efp
import efp.explore

BACKENDS = pytest.mark.parametrize("lazy", [False, True], ids=["numpy", "dask"])


def held(data, lazy):
    return data.chunk(dict.fromkeys(data.dims, 3)) if lazy else data


@pytest.fixture
def field():
    values = np.random.default_rng(0).normal(288, 10, (24, 5, 5)).astype("f4")
    values[:, 1, 2] = values[3, 0, 0] = np.nan
    coords = {
        "time": xr.date_range("2000-01-01", periods=24, freq="MS"),
        "lat": ("lat", np.linspace(-60, 60, 5), {"units": "degrees_north"}),
        "lon": np.arange(5) * 72,
        "depth": 5.0,
        "cell": (("lat", "lon"), np.arange(25).reshape(5, 5)),
    }
    return xr.DataArray(values, coords, ("time", "lat", "lon"), "sst", {"units": "K"})


@pytest.fixture
def area(field):
    """Square, and transposed, so that matching by position gives a wrong answer and no error."""
    values = np.random.default_rng(1).random((5, 5))
    return xr.DataArray(values, {"lon": field.lon.data, "lat": field.lat.data}, name="area")


@pytest.fixture
def dataset(field):
    steps = np.arange(24)
    starts = field.time.data.copy()
    starts[5] = "NaT"
    variables = {
        "sst": field,
        "level": ("time", steps.astype("i2"), {"units": "cm"}),
        "wet": field.isel(time=0, drop=True).notnull(),
        "ice": ("lat", [1, np.nan, 0, 0, 2]),
        "source": ("time", [f"file {i}" for i in steps]),
        "zone": ("lat", list("abcde")),
        "start": ("time", starts),
        "length": ("time", starts - starts[0]),
    }
    return xr.Dataset(variables, attrs={"title": "a run"})


@BACKENDS
@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("dim", [None, ..., "time", ("lon", "lat"), ["lat"], ()])
@pytest.mark.parametrize("skipna", [None, False])
def test_methods(field, lazy, name, dim, skipna):
    result = getattr(held(field, lazy).efp, name)(dim, skipna=skipna)
    assert (result.chunks is not None) == lazy
    with (
        xr.set_options(use_numbagg=False, use_bottleneck=False),
        warnings.catch_warnings(action="ignore"),
    ):
        assert_like_xarray(result, getattr(field, name)(dim, skipna=skipna))
    if dim != ():
        axis = None if dim in (None, ...) else field.get_axis_num(dim)
        function = name if skipna is False else f"nan{name}"
        assert_same_bits(result.values, oracle.reduction(function, field.data, axis, "f4"))


@BACKENDS
@pytest.mark.parametrize("name", METHODS)
def test_weights_with_a_dimension_of_their_own(field, area, lazy, name):
    basin = xr.DataArray([0, 2, 7], {"basin": ["Atlantic", "Pacific", "dry"]})
    weights = area * (field.cell % 3 == basin)
    result = getattr(held(field, lazy).efp, name)(("lat", "lon"), weights=weights)
    theirs = getattr(field.astype("f8").weighted(weights), name)(("lat", "lon"), keep_attrs=True)
    assert_like_xarray(result, theirs.assign_attrs(result.attrs))
    for label in basin.basin.data:
        own = weights.sel(basin=label).data.T
        expected = oracle.reduction(f"nan{name}", field.data, (1, 2), weights=own)
        assert_same_bits(result.sel(basin=label).values, expected)
    lazy_weights = getattr(field.efp, name)(("lat", "lon"), weights=weights.chunk(lon=2, basin=1))
    assert lazy_weights.chunks is not None
    xr.testing.assert_identical(lazy_weights, result)
    assert getattr(field.efp, name)(weights=weights).dims == ()


@pytest.mark.parametrize("option", ["default", True, False])
@pytest.mark.parametrize("keep_attrs", [None, True, False])
def test_attributes(dataset, option, keep_attrs):
    data = dataset[["sst", "level", "zone"]]
    with xr.set_options(keep_attrs=option, use_numbagg=False):
        theirs = data.sum("time", keep_attrs=keep_attrs)
        assert_like_xarray(data.efp.sum("time", keep_attrs=keep_attrs), theirs)


@BACKENDS
def test_min_count_and_ddof(field, lazy):
    result = held(field, lazy).efp.sum("time", min_count=24)
    assert_same_bits(result.isnull().values, field.isnull().any("time").values)
    expected = oracle.reduction("nanstd", field.data, 0, "f4", ddof=1)
    assert_same_bits(held(field, lazy).efp.std("time", ddof=1).values, expected)
    counts = held(xr.DataArray([1, 2]), lazy)
    assert_same_bits(counts.efp.sum(min_count=3).values, np.int64(3))
    assert_same_bits(counts.efp.sum(min_count=3, skipna=True).values, np.nan)


@BACKENDS
def test_variables_of_every_kind(dataset, lazy):
    data = held(dataset, lazy)
    for name, names in [
        ("sum", ["sst", "level", "wet", "ice", "zone", "length"]),
        ("mean", ["sst", "level", "wet", "ice", "zone", "start", "length"]),
        ("std", ["sst", "level", "wet", "ice", "zone"]),
    ]:
        assert list(getattr(data.efp, name)("time")) == names
    xr.testing.assert_identical(data.efp.mean("time").ice, dataset.ice)
    assert_same_bits(data.efp.var("time").ice.values, [0, np.nan, 0, 0, 0])
    assert_same_bits(data.efp.sum().level.values, np.int64(276))
    weighted = data.efp.sum("time", weights=dataset.level)
    assert list(weighted) == ["sst", "level", "wet", "ice", "zone"]
    assert_same_bits(weighted.ice.values, dataset.ice.values)
    with pytest.raises(TypeError, match="dtype"):
        data.source.efp.mean()


@BACKENDS
def test_times(lazy):
    ticks = np.array([[2**60 + 1, 2**60 + 5], [7, "NaT"], ["NaT", "NaT"]], "m8[ns]")
    spans = held(xr.DataArray(ticks, dims=("x", "t")), lazy)
    for result, expected in [
        (spans.efp.mean("t"), [2**60 + 3, 7, "NaT"]),
        (spans.efp.mean("t", skipna=False), [2**60 + 3, "NaT", "NaT"]),
        (spans.efp.sum("t"), [2**61 + 6, "NaT", "NaT"]),
        (spans.efp.sum("t", skipna=True), [2**61 + 6, 7, 0]),
        (spans.efp.sum("t", skipna=True, min_count=1), [2**61 + 6, 7, "NaT"]),
        (spans.compute()[:, 1].efp.cumsum(), [2**60 + 5, "NaT", "NaT"]),
    ]:
        assert_same_bits(result.values, np.array(expected, "m8[ns]"))
    dates = np.datetime64(0, "ns") + spans
    assert dates[0].efp.mean().values == np.datetime64(2**60 + 3, "ns")


def test_stacked_and_unnamed_data(field, area):
    stacked = field.stack(point=("lat", "lon"))
    assert_like_xarray(stacked.efp.sum("time"), stacked.astype("f8").sum("time").astype("f4"))
    weights = area.stack(point=("lat", "lon"))
    expected = field.efp.mean(("lat", "lon"), weights=area)
    xr.testing.assert_identical(stacked.efp.mean("point", weights=weights), expected)
    assert xr.DataArray([1.0]).efp.sum().name is None


@pytest.mark.parametrize("dim", ["time", ("time", "lon"), None])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_cumsum(field, area, dim, is_weighted):
    field = field[:11, :3]
    area = area[:, :3] if is_weighted else None
    result = field.efp.cumsum(dim, weights=area)
    assert_like_xarray(result.astype("f4"), field.copy(data=result.data.astype("f4")))
    weights = np.broadcast_to(area.data.T if is_weighted else np.float32(1), field.shape)
    for index in itertools.product(*map(range, field.shape)):
        pairs = zip(field.dims, index, strict=True)
        box = tuple(slice(0 if dim is None or d in dim else i, i + 1) for d, i in pairs)
        expected = oracle.reduction(
            "nansum", field.data[box], None, weights.dtype, weights=weights[box]
        )
        assert_same_bits(result.data[index], expected)
    assert field.efp.cumsum(dim, weights=area, skipna=False)[3:, 0, 0].isnull().all()
    assert_same_bits(field.chunk(2).efp.cumsum(dim, weights=area).values, result.values)


def test_bad_arguments(field, area):
    with pytest.raises(ValueError, match="'level'.* not found"):
        field.efp.mean("level")
    with pytest.raises(ValueError, match="must be a DataArray"):
        field.efp.mean(weights=area.data)
    holed = area.where(area > 0.5)
    with pytest.raises(ValueError, match="missing values"):
        field.efp.mean(weights=holed)
    lazy = field.efp.mean(weights=holed.chunk())
    with pytest.raises(ValueError, match="missing values"):
        lazy.compute()


CALLS = {
    "accessor": lambda a, w: a.efp.mean(weights=w).values,
    "sum": lambda a, w: efp.sum(a, weights=w),
    "nanstd": lambda a, w: efp.nanstd(a, 0, weights=w),
    "where": lambda a, w: efp.mean(a, 0, where=w > 0.3),
    "average": lambda a, w: efp.average(a, (1, 0), w, returned=True),
    "vecdot": lambda a, w: efp.vecdot(a, w),
    "norm": lambda a, w: efp.norm(a, where=w > 0.3),
    "accumulate": lambda a, w: efp.accumulate(a, weights=w).value(),
    "moments": lambda a, w: efp.moments(a, weights=w).var(),
    "bincount": lambda a, w: efp.bincount(a.astype(int), w),
    "histogram": lambda a, w: efp.histogram(a, weights=w)[0],
}


@pytest.mark.parametrize("name", CALLS)
def test_labelled_operands_match_by_name(field, area, name):
    call, a = CALLS[name], field[0].fillna(0)
    if name != "accessor":
        assert_same_bits(call(a, area), call(a.data, area.data.T))
        assert_same_bits(call(a.variable, area.variable), call(a.data, area.data.T))
        with pytest.raises(TypeError, match="no labels"):
            call(a.data, area)
        with pytest.raises(ValueError, match="dimension of their own"):
            call(a, area.rename(lon="x"))
    wider = area.reindex(lat=[*area.lat.data[::-1], 90.0], lon=[-1, *np.roll(area.lon, 2)])
    assert_same_bits(call(a, wider), call(a, area))
    for misfit in (area[[0, 0, 1, 2, 3, 4]], area[1:], area.assign_coords(lat=area.lat + 1e-9)):
        with pytest.raises(ValueError, match="align"):
            call(a, misfit)
    with pytest.raises(ValueError, match="size"):
        call(a, area.drop_vars("lon")[:1])


@BACKENDS
def test_one_dimensional_weights_follow_their_name(field, lazy):
    weights = np.cos(np.deg2rad(field.lat))
    expected = oracle.reduction("nanmean", field.data, 1, weights=weights.data[:, None])
    assert_same_bits(efp.nanmean(held(field, lazy), 1, weights=weights), expected)
    with pytest.raises(ValueError, match="dimension"):
        efp.dot(field.lat, field.lon)
    with pytest.raises(ValueError, match="differ in dimensions"):
        efp.sum([field[0], field[1].T], 0)


@BACKENDS
@pytest.mark.parametrize("name", ["nanmean", "nanstd"])
def test_groups_and_windows(field, lazy, name):
    data, function = held(field, lazy), getattr(efp, name)
    windows = {
        "groupby": (lambda x: x.groupby("time.month"), 3, slice(3, None, 12)),
        "resample": (lambda x: x.resample(time="YS"), 1, slice(12, 24)),
        "coarsen": (lambda x: x.coarsen(time=6), 0, slice(0, 6)),
        "rolling": (lambda x: x.rolling(time=4, min_periods=1), 5, slice(2, 6)),
    }
    for kind, (split, place, steps) in windows.items():
        expected = oracle.reduction(name, field.data[steps], 0, "f4")
        for result in (split(data).reduce(function), split(data.to_dataset()).reduce(function).sst):
            assert (result.chunks is not None) == lazy, kind
            assert_same_bits(result[place].values, expected, kind)


def test_mpi_labelled_data():
    pytest.importorskip("mpi4py")
    run_checks(3, "labelled.py")


def test_explore_matches_operands_by_name():
    field = xr.DataArray([[1.0, -2, 4], [3, 4, 5]], dims=("x", "y"))
    weights = xr.DataArray([1.0, 10], dims="x")
    assert efp.explore.condition_number(field, weights=weights) == 127 / 123
    assert efp.explore.compare(field, where=(field < 4).T).condition == 3


def test_a_scalar_follows_skipna_and_min_count():
    assert xr.DataArray(np.nan).efp.sum() == 0
    assert xr.DataArray(7.0).efp.sum(min_count=2).isnull()


def test_a_duration_does_not_overflow_into_nat():
    durations = xr.DataArray(np.array([-(2**62)] * 2, "m8[ns]"))
    for data in (durations, durations.chunk(1)):
        with pytest.raises(OverflowError):
            data.efp.sum().compute()


@BACKENDS
@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("dim", ["time", ("time", "lat"), None])
def test_weights_of_one_change_nothing(dataset, lazy, name, dim):
    data = held(dataset.drop_vars("length") if name == "sum" else dataset, lazy)
    ones = xr.ones_like(dataset.time, bool)
    method = getattr(data.efp, name)
    xr.testing.assert_identical(method(dim, weights=ones).compute(), method(dim).compute())


def test_a_variable_is_never_repeated_along_the_weights(dataset, area):
    data = xr.Dataset({"a": ("t", [1, 2]), "b": ("x", [5])})
    for method in (data.efp.sum, data.efp.cumsum):
        xr.testing.assert_identical(method("t", weights=xr.DataArray([1, 3], dims="t")).b, data.b)
    with pytest.raises(ValueError, match=r"'ice' lacks the dimensions \['lon'\]"):
        dataset.efp.sum(("lat", "lon"), weights=area)
    means = dataset.efp.mean(("lat", "lon"), weights=area)
    xr.testing.assert_identical(means.ice, dataset.ice.efp.mean(weights=area))


@BACKENDS
def test_weighted_times(lazy):
    ticks = np.array([[2**60 + 1, 2**60 + 5], [7, "NaT"], ["NaT", 1]], "m8[ns]")
    spans = held(xr.DataArray(ticks, dims=("x", "t")), lazy)
    weights = xr.DataArray([[0.75, 0.25], [2, 1], [1, 0]], dims=("x", "t"))
    for result, expected in [
        (spans.efp.mean("t", weights=weights), [2**60 + 2, 7, "NaT"]),
        (spans.efp.sum("t", weights=weights, skipna=True), [2**60 + 2, 14, 0]),
        (spans.compute()[0].efp.cumsum(weights=weights[1]), [2**61 + 2, 3 * 2**60 + 7]),
    ]:
        assert_same_bits(result.values, np.array(expected, "m8[ns]"))


@pytest.mark.parametrize("name", [*METHODS, "cumsum"])
def test_bounds_follow_their_coordinate(field, area, name):
    data = field.to_dataset()
    data["lat_bnds"] = field.lat.reset_coords(drop=True) + xr.DataArray([-15, 15], dims="bnds")
    data["time_bnds"] = ("time", "bnds"), np.arange(48.0).reshape(24, 2)
    data.lat.attrs["bounds"], data.time.encoding["bounds"] = "lat_bnds", "time_bnds"
    joined = data.assign(lat_bnds=data.lat_bnds.expand_dims(time=24))
    for source, dim, weights, kept, gone in [
        (data, "time", None, "lat_bnds", "time_bnds"),
        (data if name == "cumsum" else joined, "time", None, "lat_bnds", "time_bnds"),
        (data, ("lat", "lon"), area, "time_bnds", "lat_bnds"),
    ]:
        result = getattr(source.efp, name)(dim, weights=weights)
        xr.testing.assert_identical(result.variables[kept], data.variables[kept])
        assert (gone in result) == (name == "cumsum")


def test_a_region_takes_the_whole_grids_weights(field, area):
    region = {"lat": [3, 1], "lon": slice(1, 4)}
    expected = field.isel(region).efp.mean(("lat", "lon"), weights=area.isel(region))
    elsewhere = area.where(area.lon > 0)
    for weights in (area, elsewhere, area.chunk(2)):
        result = field.isel(region).efp.mean(("lat", "lon"), weights=weights)
        xr.testing.assert_identical(result, expected)
    points = field.isel(region).stack(point=("lat", "lon"))
    result = points.efp.mean("point", weights=area.stack(point=("lon", "lat")))
    xr.testing.assert_identical(result, expected)
    stations = xr.DataArray([1, 2], {"code": ("x", ["a", "b"])}, "x").set_xindex("code")
    assert efp.dot(stations, stations[::-1]) == 5


def test_reduce_points_to_the_accessor(field, area):
    with pytest.raises(TypeError, match=r"\.efp\.mean") as caught:
        field[0].reduce(efp.nanmean, "lat", weights=area.lat)
    assert ".data" not in str(caught.value)


def test_an_index_over_two_dimensions():
    class Plane(xr.Index):
        @classmethod
        def from_variables(cls, variables, *, options):
            return cls()

    data = xr.DataArray(np.arange(6.0).reshape(2, 3), {"y": [0, 1], "x": [5, 6, 7]})
    data = data.drop_indexes(["x", "y"]).set_xindex(["x", "y"], Plane)
    for dim in ("x", "y", None):
        xr.testing.assert_identical(data.efp.sum(dim), data.sum(dim))
        assert list(data.efp.sum(dim).xindexes) == list(data.sum(dim).xindexes)


def test_the_weights_own_dimension_keeps_its_labels(field, area):
    result = field.isel(lon=0).efp.sum("lat", weights=area)
    assert result.lon.values.tolist() == area.lon.values.tolist()


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("dtype", ["f4", "f8", "i8", bool])
def test_weighted(field, area, name, dtype):
    weights = (area * 3).astype(int).astype(dtype)
    for data in (field, field.to_dataset()):
        for dim in (None, ("lat", "lon"), "lat"):
            ours = getattr(data.efp.weighted(weights), name)(dim)
            assert_like_xarray(ours, getattr(data.weighted(weights), name)(dim))
    ours = getattr(field.efp.weighted(weights), name)(("lat", "lon"))
    own = weights.data.T
    assert_same_bits(
        ours.data, oracle.reduction(f"nan{name}", field.data, (1, 2), ours.dtype, weights=own)
    )
    with pytest.raises(ValueError, match="already"):
        field.efp.weighted(weights).sum(weights=weights)


def test_dtype(dataset):
    heat = xr.DataArray(np.float32([[2**24, 1], [2**24, 0]]), dims=("time", "x"))
    assert heat.efp.sum("x", dtype="f8").diff("time").item() == -1
    assert heat.efp.cumsum("x", dtype="f8")[0, 1].item() == 2**24 + 1
    assert heat.efp.sum((), dtype="f8").dtype == "f8"
    means = dataset.efp.mean("time", dtype="f2")
    assert [means[x].dtype.kind + str(means[x].dtype.itemsize) for x in ("sst", "start")] == [
        "f2",
        "M8",
    ]
    with pytest.raises(TypeError, match="unit"):
        dataset.start.efp.mean(dtype="f8")


@pytest.mark.parametrize("name", [*METHODS, "cumsum"])
def test_a_tree(field, area, name):
    field = field.drop_vars(["cell", "depth"])
    series = field.isel(lat=0, lon=0, drop=True)
    nodes = {"/": series.to_dataset(), "/ocean": field.to_dataset(name="tos")}
    tree = xr.DataTree.from_dict(nodes, name="run")
    for dim in ("time", ("lat", "lon"), None)[: 1 if name == "cumsum" else 3]:
        ours = getattr(tree.efp, name)(dim)
        with xr.set_options(use_numbagg=False), warnings.catch_warnings(action="ignore"):
            theirs = getattr(tree, name)(dim)
        if name == "cumsum":  # xarray 2025.11 drops these labels
            theirs.coords["time"] = field.time
        xr.testing.assert_allclose(ours, theirs, rtol=1e-4)
        assert ours.name == "run"
        assert_same_bits(ours["ocean/tos"].values, getattr(field.efp, name)(dim).values)
    weighted = tree.efp.sum(("lat", "lon"), weights=area)
    xr.testing.assert_identical(weighted["sst"], series)
    assert_same_bits(weighted["ocean/tos"].values, field.efp.sum(area.dims, weights=area).values)


def test_narrow_integers_with_float32_weights():
    counts, weights = xr.DataArray(np.int16([1, 2])), xr.DataArray(np.float32([1, 2]))
    assert_like_xarray(counts.efp.weighted(weights).mean(), counts.weighted(weights).mean())


def test_big_endian_labels():
    data = xr.DataArray([1.0, 2, 4], {"x": [1, 2, 3]})
    basin = xr.DataArray(np.array([7, 7, 5], ">i4"), dims="x")
    assert_same_bits(data.efp.groupby(basin).sum().values, [4.0, 3.0])
    assert data.efp.sum(weights=data.assign_coords(x=np.array([3, 2, 1], ">f8"))).item() == 12


def test_an_error_names_its_variable():
    with pytest.raises(TypeError, match="(?s)long double.*'wide'"):
        xr.Dataset({"wide": ("x", np.ones(2, "g"))}).efp.sum()
