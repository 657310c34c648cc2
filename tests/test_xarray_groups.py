"""groupby, groupby_bins and resample, beside xarray's own."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from datasets import (
    METHODS,
    assert_like_xarray,
    chunked,
    draw_dataset,
    draw_weights,
    exactly,
    no_accelerators,
    pick,
)
from modes import MODES, in_mode
from numpy import nan
from oracle import assert_same_bits
from xarray.groupers import BinGrouper, SeasonGrouper, SeasonResampler, TimeResampler, UniqueGrouper

SEASONS = ["DJF", "MAM", "JJA", "SON"]

# Each takes the data, and the object whose method to call: the data or its accessor.
GROUPINGS = {
    "month": lambda data, of: of.groupby("time.month"),
    "season": lambda data, of: of.groupby("time.season"),
    "nan labels": lambda data, of: of.groupby("phase"),
    "own dimension": lambda data, of: of.groupby("lat"),
    "maybe no coordinate": lambda data, of: of.groupby("lon"),
    "unnamed": lambda data, of: of.groupby(xr.DataArray(data.lat.values > 0, dims="lat")),
    "2-D": lambda data, of: of.groupby(data.basin),
    "several": lambda data, of: of.groupby(["time.year", "time.month"]),
    "several dimensions": lambda data, of: of.groupby(
        phase=UniqueGrouper(), lat=BinGrouper([-90, -80, 0, 90])
    ),
    "empty bins": lambda data, of: of.groupby_bins("lat", [-50, -49, 0, 70, 80], right=False),
    "counted bins": lambda data, of: of.groupby_bins("basin", 3, labels=list("abc")),
    "seasons": lambda data, of: of.groupby(time=SeasonGrouper(["JJAS", "ON", "DJFM"])),
    "overlapping seasons": lambda data, of: of.groupby(time=SeasonGrouper(["DJFM", "MAMJ"])),
    "resampler": lambda data, of: of.groupby(time=TimeResampler("2YS")),
    "years": lambda data, of: of.resample(time="YS"),
    "empty periods": lambda data, of: of.resample({"time": "2MS"}, label="right", closed="right"),
}


def draw_options(rng, name):
    options = {"skipna": pick(rng, [None, None, True, False])}
    if name == "sum" and options["skipna"] is not False:
        options["min_count"] = pick(rng, [None, 1, 2])
    if name in ("var", "std"):
        options["ddof"] = pick(rng, [0, 0, 1]) if options["skipna"] is not False else 0
    return options


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize("grouping", GROUPINGS)
def test_like_xarray_and_exact(grouping, name, request):
    if grouping == "resampler" and xr.__version__ == "2025.11.0":
        pytest.skip("its own result loses the coordinates of the dimensions before time")
    rng = np.random.default_rng(list(request.node.name.encode()))
    data, group, options = draw_dataset(rng), GROUPINGS[grouping], draw_options(rng, name)
    dim = pick(rng, [None, None, None if grouping == "resampler" else ...])  # where xarray fails
    keep_attrs = pick(rng, [None, True, False])

    def call(data, of, **more):
        return getattr(group(data, of), name)(dim, keep_attrs=keep_attrs, **options, **more)

    ours = call(data, data.efp)
    field = data.sst
    with no_accelerators():
        assert_like_xarray(call(field, field.efp), call(field, field))
        theirs = call(data, data)
    same = [x for x in data if data[x].dims or options.get("min_count") != 2]
    # xarray repeats a variable along the labels' dimensions even if it has none of them.
    if grouping in ("2-D", "counted bins", "overlapping seasons", "several dimensions"):
        same = ["sst", "zonal"] + ["icy"] * (grouping != "several dimensions")
    assert_like_xarray(ours[same], theirs[same])

    lazy = chunked(rng, data[["sst", "count"]].assign_coords(data.coords))
    result = call(lazy, lazy.efp)
    assert result.sst.chunks is not None
    xr.testing.assert_identical(result.compute(), ours[["sst", "count"]].assign_coords(ours.coords))

    for weights in (None, draw_weights(rng, field)):
        dtype = pick(rng, [None, "f8"])
        result = call(field, field.efp, weights=weights, dtype=dtype)
        assert result.dtype == (dtype or np.result_type(field, *[weights] * (weights is not None)))
        known = {key: value for key, value in options.items() if value is not None}
        expected = exactly(lambda x: group(x, x), name, field, weights, result.dtype, dim, **known)
        assert_same_bits(result.values, expected)


@pytest.fixture
def data():
    return draw_dataset(np.random.default_rng(0))


def test_whole_seasons():
    time = xr.date_range("2000-01-01", periods=26, freq="MS", calendar="noleap")
    series = xr.DataArray(np.arange(26.0), {"time": time})
    with no_accelerators():
        theirs = series.resample(time=SeasonResampler(SEASONS)).sum()
    xr.testing.assert_identical(series.efp.resample(time=SeasonResampler(SEASONS)).sum(), theirs)


@pytest.mark.parametrize("name", METHODS)
def test_lazy_labels(data, name):
    def reduced(field):
        groupers = {"basin": UniqueGrouper(labels=[3, 1, 7]), "sst": BinGrouper([0, 285, 290, 999])}
        return [getattr(field.efp.groupby({key: x}), name)() for key, x in groupers.items()]

    both = data[["sst", "zonal", "depth"]]
    for lazy, eager in zip(reduced(both.chunk(time=9, lat=2)), reduced(both), strict=True):
        assert lazy.zonal.chunks is not None
        xr.testing.assert_identical(lazy.compute(), eager)
    assert reduced(both)[0].sst.sel(basin=7).isnull().all()
    with pytest.raises(ValueError, match="labels"):
        both.chunk().efp.groupby("basin").sum()


def test_other_dimensions(data):
    with no_accelerators():
        for dim in (["time", "lon"], "lat"):
            theirs = data[["sst"]].groupby("phase").mean(dim)
            assert_like_xarray(data[["sst"]].efp.groupby("phase").mean(dim), theirs)
    zonal = data.sst.efp.groupby("basin").sum("lon")
    for basin in zonal.basin.values:
        inside = data.basin == basin
        expected = data.sst.where(inside).efp.sum("lon").where(inside.any("lon"))
        assert_same_bits(zonal.sel(basin=basin).values, expected.values)


def test_labels_and_weights_of_a_larger_grid(data):
    area = xr.DataArray(np.cos(np.radians(data.lat)), name="area")
    region = data.sst.isel(lat=[2, 0]).drop_vars("basin")
    ours = region.efp.groupby(data.basin).sum(weights=area)
    own = data.isel(lat=[2, 0])
    expected = own.sst.efp.groupby("basin").sum(weights=area.isel(lat=[2, 0]))
    xr.testing.assert_identical(ours, expected)
    with pytest.raises(ValueError, match="lat"):
        data.sst.efp.groupby(own.basin).sum()


def test_missing_months_keep_no_weight():
    time = xr.date_range("2001-01-01", periods=12, freq="MS")
    series = xr.DataArray([nan] * 10 + [0.3] * 2, {"time": time})
    for days in (series.time.dt.days_in_month, series.time.dt.days_in_month * pd.Timedelta("1D")):
        assert series.efp.resample(time="YS").mean(weights=days).item() == 0.3


def test_durations_weigh_in_seconds():
    series = xr.DataArray([1.0, 2.0], dims="t")
    durations = xr.DataArray(np.array([1500, 2000], "m8[ms]"), dims="t")
    assert series.efp.sum(weights=durations).item() == 5.5
    with pytest.raises(ValueError, match="missing"):
        series.efp.sum(weights=durations.where(series > 1))


def test_a_period_with_no_data():
    series = xr.DataArray([nan, nan, 1, 2], {"time": xr.date_range("2000", periods=4)})
    assert_same_bits(series.efp.resample(time="2D").sum(min_count=1).values, [nan, 3])
    assert_same_bits(series.efp.coarsen(time=2).sum(min_count=1).values, [nan, 3])


@pytest.mark.parametrize("as_coords", [False, True])
def test_a_stock_cmip_file(as_coords):
    edges = xr.date_range("2000", periods=25, freq="MS", calendar="noleap").values
    cmip = xr.Dataset(
        {
            "tas": (("time", "lat"), np.arange(48, dtype="f4").reshape(24, 2)),
            "time_bnds": (("time", "bnds"), np.stack([edges[:-1], edges[1:]], 1)),
            "lat_bnds": (("lat", "bnds"), [[-90.0, 0], [0, 90]]),
            "source": ("time", list("ab" * 12)),
            "zone": ("lat", ["south", "north"]),
        },
        {
            "time": ("time", edges[:-1], {"bounds": "time_bnds"}),
            "lat": ("lat", [-45, 45], {"bounds": "lat_bnds"}),
        },
    )
    cmip = cmip.set_coords(["time_bnds", "lat_bnds"] * as_coords)
    days = cmip.time_bnds.diff("bnds").squeeze("bnds", drop=True)
    for arranged in (cmip.efp.resample(time="YS"), cmip.efp.coarsen(time=12)):
        for result in (arranged.mean(weights=days), arranged.std()):
            assert set(result.variables) == {"tas", "lat_bnds", "zone", "time", "lat"}
            xr.testing.assert_identical(result.lat_bnds, cmip.lat_bnds)
            assert result.tas.shape == (2, 2)
            assert "bounds" not in result.time.attrs
            assert result.lat.attrs == cmip.lat.attrs
    assert cmip.time.attrs["bounds"] == "time_bnds"
    numbers = cmip.drop_vars(["source", "zone"])
    joined = numbers.assign(lat_bnds=numbers.lat_bnds.variable.set_dims(numbers.sizes))
    for data in (numbers, joined.chunk(time=5)):
        months, years = data.efp.groupby("time.month"), data.efp.resample(time="YS")
        for groups, expected in [
            (months, np.repeat([-12, 12], 12)),
            (years, np.arange(24) % 12 * 2 - 11),
        ]:
            for anomaly in ((groups - groups.mean()).tas, -(groups.mean() - groups).tas):
                assert anomaly.values.T.tolist() == [expected.tolist()] * 2
            anomaly = groups - groups.mean()
            for name in ("time_bnds", "lat_bnds"):
                xr.testing.assert_identical(anomaly.variables[name], data.variables[name])
                assert (name in anomaly.coords) == (name in data.coords)
        assert (data.groupby("time.month") - months.mean()).tas.equals((months - months.mean()).tas)
    rolled = cmip.efp.rolling(time=3).mean()
    xr.testing.assert_identical(rolled.drop_vars("tas"), cmip.drop_vars(["tas", "source"]))


def test_times_and_large_integers():
    start = np.array(["2000-01-01", "2000-01-04", "NaT", "NaT"], "M8[s]")
    data = xr.Dataset(
        {"start": ("x", start), "n": ("x", [2**53 + 1, -(2**53), 3, 4])},
        {"x": [0, 1, 2, 3], "key": ("x", [0, 0, 1, 1])},
    )
    for held in (data, data.chunk(x=3).assign_coords(data.coords)):
        means = held.efp.groupby_bins("x", [-2, -1, 1, 3]).mean()
        expected = np.array(["NaT", "2000-01-02T12", "NaT"], "M8[s]")
        assert_same_bits(means.start.values.view("i8"), expected.view("i8"))
        assert_same_bits(held.efp.groupby("key").sum().n.values, np.array([1, 7]))
    nullable = data.assign(n=("x", pd.array([2**53 + 1, -(2**53), None, 4], "Int64"))).n
    assert_same_bits(nullable.efp.groupby("key").sum().values, np.array([1, 4]))
    assert_same_bits(nullable.efp.groupby("key").sum(skipna=False).values, [1, nan])


def test_a_stacked_index(data):
    stacked = data.sst.drop_vars("basin").stack(cell=["lat", "lon"])
    for key in ("lat", "cell"):
        with no_accelerators():
            assert_like_xarray(stacked.efp.groupby(key).sum(), stacked.groupby(key).sum())


def test_errors_name_the_cause(data):
    for error, text, call in [
        (KeyError, "nothing", lambda: data.efp.groupby("nothing").sum()),
        (TypeError, "ndarray", lambda: data.efp.groupby(data.phase.values).sum()),
        (TypeError, "needs a name", lambda: data.efp.groupby(UniqueGrouper())),
        (TypeError, "groupers", lambda: data.efp.groupby(time="YS").sum()),
        (ValueError, "either", lambda: data.efp.groupby()),
        (ValueError, "all NaN", lambda: data.efp.groupby(data.phase * nan).sum()),
        (ValueError, "not found", lambda: data.efp.groupby("phase").sum("level")),
        (ValueError, "one dimension", lambda: data.efp.resample(time="YS", lat="D")),
        (AttributeError, "median", lambda: data.efp.groupby("phase").median()),
    ]:
        with pytest.raises(error, match=text):
            call()


@pytest.mark.parametrize(
    "labels",
    [
        np.array([-128, 127, 5, 5] * 10, "i1"),
        np.array([2**63 - 1, 2**63 - 4] * 20),
        np.array([-(2**63), 2**63 - 1] * 20),
        np.arange(40, dtype=">i4").reshape(8, 5) % 7 * 3 - 4,
    ],
)
def test_integer_labels_are_grouped_as_xarray_does(labels):
    dims = ("y", "x")[: labels.ndim]
    data = xr.DataArray(np.arange(40.0).reshape(labels.shape), {"level": 3}, dims)
    native = labels.astype(labels.dtype.newbyteorder("="))
    own, wanted = (xr.DataArray(x, dims=dims, name="k", attrs={"a": 1}) for x in (labels, native))
    result, expected = data.efp.groupby(own).sum(), data.groupby(wanted).sum()
    xr.testing.assert_identical(result, expected)
    assert result.k.dtype == expected.k.dtype


@pytest.mark.parametrize("frequency", ["36h", "5D", "W", "MS", "QE"])
@pytest.mark.parametrize("options", [{}, {"closed": "right", "label": "right"}])
def test_periods_with_gaps_are_those_of_xarray(frequency, options):
    days = np.array([0, 0, 1, 4, 5, 30, 31, 59, 250, 251])
    time = xr.Variable("time", np.datetime64("2000-01-31", "s") + days * 86400, {"axis": "T"})
    data = xr.DataArray(np.arange(20.0).reshape(10, 2), {"time": time, "x": [3, 4]})
    result = data.efp.resample(time=frequency, **options).sum()
    expected = data.resample(time=frequency, **options).sum()
    xr.testing.assert_identical(result, expected)
    assert result.indexes["time"].freq == expected.indexes["time"].freq


@pytest.mark.parametrize("lazy", [False, True])
def test_a_group_that_is_empty_in_some_columns(lazy):
    field = xr.DataArray([[1, 2], [4, 8]], dims=("y", "x"), name="a")
    labels = xr.DataArray([[7, 9], [7, 9]], dims=("y", "x"), name="g")
    field = field.chunk(1) if lazy else field
    assert_same_bits(field.efp.groupby(labels).sum("y").values, [[5, nan], [nan, 10]])
    sums = field.to_dataset().assign(b=("x", [3, 4]), c=5).efp.groupby(labels).sum("y")
    assert_same_bits(sums.a.values, [[5, nan], [nan, 10]])
    assert_same_bits(sums.b.values, [[3, nan], [nan, 4]])
    assert_same_bits(sums.c.values, np.array([5, 5]))


def test_a_cell_in_no_group_has_no_sum():
    field = xr.DataArray(
        np.array([[[2**53 + 1, -(2**63)]], [[-(2**53), -(2**63)]]]), dims=("t", "y", "x")
    )
    labels = xr.DataArray([[7, nan]], dims=("y", "x"))
    assert_same_bits(field.efp.groupby(labels).sum("t").values, [[1, nan]])
    weights = xr.DataArray([2, 3], dims="x")
    assert field.efp.groupby(labels[0]).sum("t", weights=weights).values.tolist() == [[2]]


def test_fractions_of_a_second_are_exact_weights():
    series, ticks = xr.DataArray([3.0, -1.0], dims="t"), np.array([100, 300], "m8[ms]")
    for durations in (xr.DataArray(ticks, dims="t"), xr.DataArray(ticks, dims="t").chunk(1)):
        assert series.efp.mean(weights=durations) == 0
        assert series.efp.var(weights=durations) == 3
    with pytest.raises(ValueError, match="missing"):
        series.efp.mean(weights=durations.compute().where(series > 0))


@pytest.mark.parametrize("mode", MODES)
def test_sums_beside_nan_are_rounded_to_nearest_in_any_mode(mode):
    counts = xr.DataArray([[2**54 + 1, 2**54 + 3]], {"x": [1, 2]}, ("t", "x"))
    nullable = xr.DataArray(pd.array([2**54 + 1, 2, None], "Int64"), dims="x")
    tenths = xr.DataArray(np.array([100, 300], "m8[ms]"), dims="x")
    with in_mode(mode):
        results = [
            x.efp.groupby_bins("x", [0, 1, 2, 3]).sum(...).compute(scheduler="synchronous")
            for x in (counts, counts.chunk(1))
        ]
        results.append(nullable.efp.cumsum(skipna=False))
        seconds = xr.ones_like(counts).efp.sum("t", weights=tenths)
    for result in results:
        assert_same_bits(result.values, [2.0**54, 2.0**54 + 4, nan])
    assert_same_bits(seconds.values, [0.1, 0.3])


@pytest.mark.parametrize("chunks", [None, 1])
@pytest.mark.parametrize("large", [[2**53 + 1, 0], [2.0**53, 1.25]])
def test_an_empty_group_never_rounds_a_chosen_dtype_again(large, chunks):
    def sums(values):
        time = pd.to_datetime(["2000-01-01", "2000-01-02", "2000-03-01"])
        data = xr.DataArray([*values, 5], {"time": time})
        data = data.chunk(chunks) if chunks else data
        return data.efp.resample(time="MS").sum(dtype="int64").values

    assert_same_bits(sums([2**53, 2]), np.array([2.0**53 + 2, nan, 5]))
    with pytest.raises(ValueError, match="would round the others again"):
        sums(large)
