"""Operands are matched by their coordinates, whatever kind of index those have, or none."""

import numpy as np
import oracle
import pytest
import xarray as xr
from oracle import assert_same_bits

import efp
import efp.xarray

LAT = [0.0, 60.0, 30.0, -45.0]
VALUES, WEIGHTS = np.array([1.0, 2, 7, 19]), np.array([100.0, 10, 1000, 10])

CALLS = {
    "weights": lambda a, w: a.efp.sum(weights=w),
    "weighted": lambda a, w: a.efp.weighted(w).std(),
    "dataset": lambda a, w: a.to_dataset(name="a").efp.mean(weights=w).a,
    "tree": lambda a, w: xr.DataTree(a.to_dataset(name="a")).efp.mean(weights=w)["a"],
    "cumsum": lambda a, w: a.efp.cumsum(weights=w),
    "labels": lambda a, w: a.efp.groupby(w.compute()).sum(),
    "bins": lambda a, w: a.efp.groupby_bins(w, [0, 50, 5000]).mean(weights=w),
    "coarsen": lambda a, w: a.efp.coarsen({a.dims[0]: 2}).sum(weights=w),
    "rolling": lambda a, w: a.efp.rolling({a.dims[0]: 2}).mean(weights=w),
    "cov": lambda a, w: a.efp.cov(w),
    "regression": lambda a, w: a.efp.linear_regression(w).slope,
    "sum": lambda a, w: efp.sum(a, weights=w),
    "where": lambda a, w: efp.mean(a, where=w > 50),
    "by": lambda a, w: efp.sum(a, by=(w > 50).astype(int), groups=2),
    "dot": lambda a, w: efp.dot(a, w),
    "correlation": lambda a, w: efp.correlation(a, w),
    "moving": lambda a, w: efp.moving_sum(a, 2, weights=w),
}


def indexed(values):
    return xr.DataArray(values, {"lat": LAT})


def unindexed(values):
    return indexed(values).drop_indexes("lat")


def stations(values):
    """Only the two coordinates together tell the stations apart."""
    return xr.DataArray(values, {"i": ("x", [0, 0, 1, 1]), "j": ("x", [5, 6, 5, 6])}, "x")


def named(values):
    return xr.DataArray(values, {"code": ("x", [3, 9, 4, 1])}, "x")


LABELLINGS = {
    "neither has an index": (unindexed, unindexed),
    "the data has one": (indexed, unindexed),
    "the operand has one": (unindexed, indexed),
    "stations": (stations, stations),
    "one is stacked": (lambda x: stations(x).set_index(x=["i", "j"]), stations),
    "an index of another name": (lambda x: named(x).set_xindex("code"), named),
}


@pytest.mark.parametrize("lazy", [False, True])
@pytest.mark.parametrize("labelling", LABELLINGS)
def test_coordinates_with_no_index(labelling, lazy):
    of_data, of_operand = LABELLINGS[labelling]
    a, w = of_data(VALUES), of_operand(WEIGHTS)[[1, 3, 0, 2]]
    a, w = (a.chunk(2), w.chunk(3)) if lazy else (a, w)
    assert a.efp.sum(weights=w) == 7310
    for name, call in CALLS.items():
        if (name, labelling) == ("coarsen", "one is stacked"):  # xarray cannot coarsen its labels
            continue
        expected = call(xr.DataArray(VALUES), xr.DataArray(WEIGHTS))
        assert_same_bits(np.asarray(call(a, w)), np.asarray(expected), name)
    assert a[1:3].efp.sum(weights=w) == 7020


@pytest.mark.parametrize("labelling", ["neither has an index", "stations", "the data has one"])
def test_the_items_of_a_list_have_equal_labels(labelling):
    of_first, of_second = LABELLINGS[labelling]
    a, b = of_first(VALUES), of_second(WEIGHTS)
    bare = xr.DataArray(VALUES, dims=a.dims)
    assert efp.sum([bare, a, b], 0).tolist() == [102, 14, 1014, 48]
    assert efp.sum([[a], [b]], (0, 1)).tolist() == [101, 12, 1007, 29]
    for items in ([a, b[::-1]], [bare, a, b[::-1]], [a, bare, b[::-1]], ([a], [b[::-1]])):
        with pytest.raises(ValueError, match="differ in their labels"):
            efp.sum(items, 0)


def test_other_labels_in_lists():
    a, series = unindexed(VALUES), indexed(VALUES).to_series()
    grid = xr.DataArray(VALUES.reshape(2, 2), dims=("y", "x"))
    grid.coords["lat"] = grid.dims, np.reshape(LAT, (2, 2))
    for items in ([a[:2], a[2:]], [grid, grid[::-1]], [[series], [series[::-1]]]):
        with pytest.raises(ValueError, match="differ in their labels"):
            efp.sum(items, 0)
    assert efp.sum(list(grid), 0).tolist() == [8, 21]  # the rows' latitudes are unrelated
    with pytest.raises((TypeError, ValueError)):
        efp.sum([series, series], weights=[series, "text"])


@pytest.mark.parametrize("chunks", [None, {}])
@pytest.mark.filterwarnings("ignore:numpy.ndarray size changed")
def test_files_opened_with_no_indexes(tmp_path, chunks):
    pytest.importorskip("netCDF4")
    xr.DataArray([1.0, 2], {"lat": [0, 60]}).to_netcdf(tmp_path / "a.nc")
    xr.DataArray([10.0, 100], {"lat": [60, 0]}).to_netcdf(tmp_path / "w.nc")
    options = {"create_default_indexes": False, "chunks": chunks}
    with (
        xr.open_dataarray(tmp_path / "a.nc", **options) as a,
        xr.open_dataarray(tmp_path / "w.nc", **options) as w,
    ):
        assert a.efp.sum(weights=w) == 120
        assert efp.sum(a, weights=w) == 120
        with pytest.raises(ValueError, match="lacks 1 of the labels of 'lat'"):
            a.efp.sum(weights=w[:1])


def test_groups_of_a_coordinate_with_no_index():
    series = xr.DataArray(VALUES, {"time": xr.date_range("2000-01-30", periods=4)})
    bare = series.drop_indexes("time")
    for group in (
        lambda x: x.efp.resample(time="MS"),
        lambda x: x.efp.groupby("time"),
        lambda x: x.efp.groupby(x.time[::-1]),
        lambda x: x.efp.groupby(x.time.dt.month[::-1]),
    ):
        xr.testing.assert_identical(group(bare).sum(), group(series).sum())


def test_unrelated_coordinates_say_nothing():
    """A grid's file often has more digits than the output's, and a staggered grid other labels."""
    a = xr.DataArray(VALUES, {"lat": ("x", np.float32([0.1, 0.2, 0.3, 0.4]))}, "x")
    w = xr.DataArray(WEIGHTS, {"lat": ("x", [0.1, 0.2, 0.3, 0.4])}, "x")
    assert a.efp.sum(weights=w) == 7310
    assert a.efp.sum(weights=w[::-1]) == 7310
    assert a.efp.sum(weights=w.assign_coords(lat=w.lat + 0.05)) == 7310


def at_sites(values, **coords):
    return xr.DataArray(values, {name: ("s", x) for name, x in coords.items()}, "s")


def test_one_unrelated_coordinate_leaves_the_others_to_match():
    a = at_sites([1.0, 2, 4], lat=[0, 0, 1], lon=[0, 1, 0], height=[5.0, 6, 7])
    w = at_sites([100.0, 10, 1], lat=[1, 0, 0], lon=[0, 1, 0], height=[7.0, 6, 5.5])
    assert a.efp.sum(weights=w) == efp.sum(a, weights=w) == 421


@pytest.mark.parametrize(
    ("own", "other"),
    [
        ({"lat": [0, 0, 1]}, {"lat": [1, 0, 0]}),
        ({"lat": [*"abc"]}, {"lat": [*"cde"]}),
        ({"lat": [0.0, 1, np.nan]}, {"lat": [np.nan, 0, 0]}),
        ({"lat": [1, 2, 3], "k": [1, 2, 3]}, {"lat": [3, 2, 1], "k": [1, 2, 3]}),
    ],
)
@pytest.mark.parametrize("name", ["weights", "labels", "sum"])
def test_labels_in_other_places_that_cannot_match_are_refused(own, other, name):
    with pytest.raises(ValueError, match="'lat' in another order, or shifted"):
        CALLS[name](at_sites([1.0, 2, 4], **own), at_sites([1.0, 10, 100], **other))


def test_a_flip_shows_in_any_precision_and_any_number_of_dimensions():
    lat = np.repeat([[0.1], [0.2], [0.3]], 2, axis=1)
    a = xr.DataArray([[1.0, 2], [4, 8], [16, 32]], {"lat": (("y", "x"), lat)}, ("y", "x"))
    for w in (a.assign_coords(lat=a.lat.astype("f4")), a.isel(x=0)):
        assert a.efp.sum(weights=w) == (a * w.variable).sum()
        for data, weights in ((a, w[::-1]), (a[:2], w[1:])):
            with pytest.raises(ValueError, match="'lat' in another order, or shifted"):
                data.efp.sum(weights=weights)


def test_a_fill_value_in_a_coordinate_is_no_flip():
    """Ocean models write zeros for the positions of the blocks that are all land."""
    lat = np.repeat(np.arange(-2.0, 3)[:, None], 2, axis=1)
    w = xr.DataArray(np.ones((5, 2)), {"lat": (("y", "x"), lat)}, ("y", "x"))
    a = w.assign_coords(lat=w.lat.where(w.x == 0, 0))
    assert a.efp.sum(weights=w) == 10


def test_long_integers_are_not_rounded_to_match_floats():
    a = xr.DataArray([1.0, 2], {"x": [2**53 + 1, 2**53]})
    w = xr.DataArray([10.0], {"x": [2.0**53]})
    stacked = (x.expand_dims(k=[0]).to_series() for x in (a, w))
    for data, weights in ((a, w), (a.to_series(), w.to_series()), stacked):
        with pytest.raises(ValueError, match="lacks 1 of the labels"):
            efp.sum(data, weights=weights)
    assert a[1:].efp.sum(weights=w) == 20
    for labels in (a.x, a.x.drop_vars("x").chunk(1).rename("k")):
        for edges in ([0.0, 2.0**53, 2.0**54], [0, 2**53, 2**54]):
            assert a.efp.groupby_bins(labels, edges).sum().values.tolist() == [2, 1]
    with pytest.raises(ValueError, match="neighbouring floats"):
        a.efp.groupby_bins("x", [2.0**53, 2.0**53 + 2], right=False).sum()


def test_a_flipped_curvilinear_grid_is_refused():
    a = xr.DataArray(VALUES.reshape(2, 2), dims=("y", "x"))
    a.coords["lat"] = a.dims, np.reshape(LAT, (2, 2))
    w = a.copy(data=WEIGHTS.reshape(2, 2))
    for data in (a, a.chunk(1)):
        assert data.efp.sum(weights=w.T) == 7310
        assert data.efp.sum(weights=w.assign_coords(lat=w.lat + 1e-9)) == 7310
        for call in (CALLS["weights"], CALLS["sum"]):
            with pytest.raises(ValueError, match="'lat' in another order"):
                call(data, w[::-1])


@pytest.mark.parametrize("step", [0.1, -1 / 3])
@pytest.mark.parametrize(
    "region", [slice(37, 91), slice(88, 10, -3), [70, 3, 11, 12], slice(None)], ids=str
)
def test_a_region_of_a_range_index(step, region):
    """A slice computes its labels anew, so they differ from the grid's in their last digits."""
    index = xr.indexes.RangeIndex.arange(-4.7, -4.7 + 99.5 * step, step, dim="x")
    rng = np.random.default_rng(0)
    a, w = (xr.DataArray(rng.random(100) * 99, xr.Coordinates.from_xindex(index)) for _ in "aw")
    expected = oracle.reduction("sum", a.data[region], weights=w.data[region])
    for whole in (w, w[::-1], w[np.arange(100)], w.chunk(30)):
        assert_same_bits(a[region].efp.sum(weights=whole).values, expected)
    for name, call in CALLS.items():
        expected = call(xr.DataArray(a.data[region]), xr.DataArray(w.data[region]))
        assert_same_bits(np.asarray(call(a[region], w)), np.asarray(expected), name)
    with pytest.raises(ValueError, match="lacks"):
        a[region].efp.sum(weights=w[:50])


def test_shifted_ranges_are_not_taken_as_equal():
    a, w = (
        xr.DataArray(VALUES, xr.Coordinates.from_xindex(index))
        for start in (1e9, 1e9 + 0.5)
        for index in [xr.indexes.RangeIndex.arange(start, start + 4, dim="x")]
    )
    with pytest.raises(ValueError, match="lacks 4"):
        a.efp.sum(weights=w)
