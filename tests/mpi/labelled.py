"""The xarray accessor and labelled operands with ``comm=``. It needs at least two ranks."""

import importlib.util

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr
from differential import routes
from modes import in_mode
from oracle import assert_same_bits
from ranks import check_all

import efp
import efp.xarray

rng = np.random.default_rng(0)
values = np.ldexp(rng.standard_normal((4, 11, 3)), rng.integers(-40, 40, (4, 11, 3)))
values[:, 2, 1] = np.nan
coords = {"time": xr.date_range("2000", periods=4), "lat": np.arange(11.0), "lon": list("abc")}
FIELD = xr.DataArray(values, coords, name="heat")
WEIGHTS = xr.DataArray(rng.random((2, 11)), {"basin": ["north", "south"], "lat": FIELD.lat})


def piece(data, comm):
    """The first rank's is empty."""
    counts, starts = ([0, *x] for x in efp.partition(11, comm.size - 1))
    return data.isel(lat=slice(starts[comm.rank], starts[comm.rank] + counts[comm.rank]))


def assert_same(result, expected):
    xr.testing.assert_identical(result, expected)
    assert_same_bits(result.values, expected.values)


def check_statistics(comm):
    for name in ("sum", "mean", "var", "std"):
        for dim in ("lat", ("lon", "lat"), None):
            for weights, own in [(None, None), (WEIGHTS, piece(WEIGHTS, comm))]:
                result = getattr(piece(FIELD, comm).efp, name)(dim, weights=own, comm=comm)
                assert_same(result, getattr(FIELD.efp, name)(dim, weights=weights))


def check_products_and_shapes(comm):
    mine, other = piece(FIELD, comm), FIELD[0, :, 0].drop_vars(["time", "lon"])
    for call in (
        lambda a, **own: a.efp.dot(WEIGHTS, "lat", skipna=True, **own),
        lambda a, **own: a.efp.kurtosis("lat", bias=False, **own),
        lambda a, **own: a.efp.rmse(other, "lat", weights=WEIGHTS, **own),
        lambda a, **own: a.efp.weighted(WEIGHTS).sum_of_weights("lat", **own),
        lambda a, **own: a.efp.weighted(WEIGHTS).sum_of_squares("lat", **own),
        lambda a, **own: a.efp.groupby_bins("lat", [-1, 4, 9]).corr(other, **own),
        lambda a, **own: a.efp.groupby_bins("lat", 2).linear_regression("lat", **own).intercept,
    ):
        assert_same(call(mine, comm=comm), call(FIELD))


def check_integrals_and_running_sums(comm):
    hours = np.cumsum(np.arange(11)).astype("m8[h]")
    whole = FIELD.assign_coords(age=("lat", hours), kind=("lat", [np.nan, *[0, 1] * 5]))
    mine = piece(whole, comm)
    for arguments in [("lat",), ("age", "s"), ("age", "D")]:
        assert_same(mine.efp.integrate(*arguments, comm=comm), whole.efp.integrate(*arguments))
        running = piece(whole.efp.cumulative_integrate(*arguments), comm)
        assert_same(mine.efp.cumulative_integrate(*arguments, comm=comm), running)
    running = piece(whole.efp.groupby("kind").cumsum(), comm)
    assert_same(mine.efp.groupby("kind").cumsum(comm=comm), running)
    with pytest.raises(ValueError, match="exactly one"):
        mine.efp.integrate(["lat", "time"], comm=comm)


def check_sparse_weights(comm):
    if importlib.util.find_spec("sparse"):
        import sparse

        dense = WEIGHTS.where(WEIGHTS > 0.4, 0)
        places = np.nonzero(dense.values)
        stored = sparse.COO(np.array(places), dense.values[places], (2, 11), False, sorted=True)
        means = piece(FIELD, comm).efp.weighted(dense.copy(data=stored)).mean("lat", comm=comm)
        assert_same(means, FIELD.efp.weighted(dense).mean("lat"))


def check_groups_are_matched_by_label(comm):
    """No rank has every month, the first has none, and the periods start where another's do."""
    time = xr.date_range("2000-03-05", periods=90, freq="5D")[np.r_[:40, 60:90]]
    series = FIELD[0, :7].isel(lat=np.arange(70) % 7).drop_vars(["lat", "time"]).rename(lat="time")
    labels = {
        "time": time,
        "size": ("time", np.arange(70.0) ** 2),
        "kind": ("time", list("ab" * 35)),
    }
    data = xr.Dataset({"heat": series * series.time, "area": ("lon", [1, 2, 3])}, labels)
    mine = data.isel(time=data.time.dt.month % (comm.size - 1) == comm.rank - 1)
    mine = mine.isel(time=slice(None, None, -1))
    days = data.time.dt.days_in_month
    for group in (
        lambda of: of.groupby("time.month"),
        lambda of: of.groupby(["kind", "time.season"]),
        lambda of: of.groupby(time=xr.groupers.SeasonGrouper(["DJFM", "MAMJ"])),
        lambda of: of.groupby_bins("size", 4),
        lambda of: of.groupby_bins("size", [-9, -1, 100, 120]),
        lambda of: of.groupby_bins("size", [1, 9, 400, 4000], right=False, labels=list("cab")),
        lambda of: of.resample(time="23D"),
    ):
        for name, weights in [("sum", None), ("std", days)]:
            result = getattr(group(mine.efp), name)(weights=weights, comm=comm)
            expected = getattr(group(data.efp), name)(weights=weights)
            xr.testing.assert_identical(result, expected)
            assert_same(result.heat, expected.heat)


def check_regions_across_ranks(comm):
    region = (FIELD.lat // 4 + (FIELD.lon == "b")).where(FIELD.lat != 5).rename("region")
    own = piece(FIELD, comm)
    own = own.transpose("lat", ...) if comm.rank % 2 else own
    result = own.efp.groupby(region).mean(weights=WEIGHTS, comm=comm)
    assert_same(result, FIELD.efp.groupby(region).mean(weights=WEIGHTS))
    with pytest.raises(efp.MismatchError):
        own.efp.groupby_bins("lat", [0, 5, 9 + comm.rank]).sum(comm=comm)
    with pytest.raises(KeyError if comm.rank == 1 else efp.RankError):
        own.efp.groupby("nothing" if comm.rank == 1 else "lat").sum(comm=comm)


def check_labels_of_other_kinds(comm):
    stacked = FIELD.stack(cell=["lat", "lon"])
    mine = stacked.isel(cell=slice(comm.rank, None, comm.size))
    assert_same(mine.efp.groupby("cell").sum(comm=comm), stacked.efp.groupby("cell").sum())
    series = xr.DataArray([1.0, 2], {"time": xr.date_range("2000", periods=2, calendar="noleap")})
    mine = series[: 2 * (comm.rank == 1)]
    assert_same(mine.efp.groupby("time.day").sum(comm=comm), series.efp.groupby("time.day").sum())
    bare = series.drop_vars("time").efp
    with pytest.raises(ValueError, match="no coordinate"):
        bare.groupby("time").sum(comm=comm)
    with pytest.raises(ValueError, match="no coordinate"):
        bare.linear_regression("time", comm=comm)
    ids = xr.DataArray([2**60, 2**60 + 1] if comm.rank else [1.0, np.nan], dims="time")
    with pytest.raises(ValueError, match="too large"):
        bare.groupby(ids).sum(comm=comm)


def check_two_variables(comm):
    other, own = np.sin(FIELD.lat), piece(FIELD, comm)
    for name in ("cov", "corr"):
        result = getattr(own.efp, name)(other, "lat", weights=WEIGHTS, comm=comm)
        assert_same(result, getattr(FIELD.efp, name)(other, "lat", weights=WEIGHTS))
    for calendar in ("standard", "noleap"):
        days = xr.date_range("2000", periods=99, calendar=calendar)[[40, 3, 7, *range(50, 98, 6)]]
        dates = xr.DataArray(days.values, {"lat": FIELD.lat})
        line = own.efp.linear_regression(dates, per="30D", comm=comm)
        xr.testing.assert_identical(line, FIELD.efp.linear_regression(dates, per="30D"))


def check_labels_on_a_rank_with_no_dates(comm):
    dates = xr.date_range("2000", periods=24, freq="MS", calendar="noleap")
    series = xr.DataArray(np.arange(24.0), {"time": ("time", dates, {"axis": "T"})})
    own = series if comm.rank == comm.size - 1 else series[:0]
    result = own.efp.groupby("time.month").mean(comm=comm)
    xr.testing.assert_identical(result, series.efp.groupby("time.month").mean())


def check_random_extremes(comm):
    assert routes.run(range(40), ["labelled_ranks"])["labelled_ranks"][routes.CHECKED] == 40


def check_extremes_are_those_of_xarray(comm):
    days = xr.date_range("2001", periods=11)[rng.permutation(11)]
    whole = FIELD.to_dataset().assign(
        level=("lat", np.arange(11, dtype="i1"), {"units": "m"}),
        wet=FIELD > 0,
        frozen=("lat", days),
        age=("lat", days - days[4]),
        onset=("lat", xr.date_range("2000", periods=11, calendar="noleap")[::-1].values),
        forcing=("time", [1.0, np.nan, 3, 4]),  # the same on every rank, which does no harm
    )
    mine = piece(whole, comm)
    with xr.set_options(use_flox=False, use_numbagg=False, use_bottleneck=False):
        for name, skipna in [("min", None), ("max", False)]:
            for dim in ("lat", None):
                result = getattr(mine.efp, name)(dim, skipna=skipna, comm=comm)
                xr.testing.assert_identical(result, getattr(whole, name)(dim, skipna=skipna))
            ours, own = (x.groupby_bins("lat", [-9, -1, 4, 9]) for x in (mine.efp, whole))
            result = getattr(ours, name)(skipna=skipna, comm=comm)
            expected = getattr(own, name)(skipna=skipna)
            xr.testing.assert_identical(result, expected)
            assert result.dtypes == expected.dtypes
    assert "text" not in mine.assign(text=mine.lat.astype(str).variable.to_base_variable()).efp.max(
        comm=comm
    )
    tree = xr.DataTree.from_dict({"a": mine[["heat"]]}).efp.max("lat", keepdims=True, comm=comm)
    assert_same(tree["a"].heat, FIELD.max("lat", keepdims=True))


def check_extremes_of_zeros_and_gaps(comm):
    is_odd = comm.rank == 1
    assert_same_bits(
        xr.DataArray([-0.0 if is_odd else 0.0], dims="x").efp.min(comm=comm).values, 0.0
    )
    column = xr.DataArray(pd.array([2**53 + comm.rank, None if is_odd else 0], "Int64"), dims="x")
    assert_same_bits(column.efp.max(comm=comm).values, np.int64(2**53 + comm.size - 1))
    assert_same_bits(column.efp.max(skipna=False, comm=comm).values, np.nan)
    dates = xr.DataArray(np.array(["NaT" if is_odd else "2000"], "M8[s]"), dims="x")
    assert dates.efp.max(skipna=True, comm=comm) == np.datetime64("2000")
    assert dates.efp.max(skipna=False, comm=comm).isnull()
    assert FIELD[:, :0].efp.max("lat", comm=comm).isnull().all()


def check_errors_in_extremes(comm):
    own, is_odd = piece(FIELD, comm), comm.rank == 1
    with pytest.raises(efp.MismatchError):
        (own.efp.min if is_odd else own.efp.max)("lat", comm=comm)
    for data, options in [
        (own.chunk(), {}),
        (own, {"axis": 0}),
        (own * 1j, {}),
        (own.astype(str), {}),
    ]:
        for arrange in (lambda of: of, lambda of: of.groupby("lat")):
            with pytest.raises(TypeError if is_odd else efp.RankError):
                arrange((data if is_odd else own).efp).max(comm=comm, **(options if is_odd else {}))


def check_a_tree(comm):
    def tree(field):
        return xr.DataTree.from_dict(
            {"a": field.to_dataset(), "b": field[:, :0].sum("lat").to_dataset()}
        )

    result = tree(piece(FIELD, comm)).efp.std("lat", comm=comm)
    xr.testing.assert_identical(result, tree(FIELD).efp.std("lat"))


def check_a_node_that_every_rank_holds(comm):
    nodes = {"split": piece(FIELD, comm).to_dataset(), "whole": FIELD[:, 0, 0].to_dataset()}
    tree = xr.DataTree.from_dict({k: x.reset_coords(drop=True) for k, x in nodes.items()})
    with pytest.raises(ValueError, match="more than once"):
        tree.efp.sum(("time", "lat"), comm=comm)


def check_groups_that_are_empty_in_some_columns(comm):
    region = ((FIELD.lat > 8) & (FIELD.lon == "b") & (FIELD.time.dt.day > 2)).rename("region")
    own = region.T if comm.rank % 2 else region
    result = piece(FIELD, comm).efp.groupby(own).sum("lat", comm=comm)
    assert_same(result, FIELD.efp.groupby(region).sum("lat"))
    assert result.isnull().sum() == 10


def check_keepdims(comm):
    result = piece(FIELD, comm).efp.mean("lat", keepdims=True, comm=comm)
    assert_same(result, FIELD.efp.mean("lat", keepdims=True))


def check_the_mean_of_cftime_dates(comm):
    """The first rank holds none, so only the others know that they are dates."""
    days = xr.date_range("2000", periods=99, calendar="noleap")[[40, 3, 7, *range(50, 98, 6)]]
    whole = xr.Dataset({"onset": ("lat", days.values)}, {"lat": FIELD.lat})
    for data in (whole, whole.onset):
        for arrange in (lambda of: of, lambda of: of.groupby_bins("lat", [-1, 4, 10])):
            result = arrange(piece(data, comm).efp).mean(comm=comm)
            xr.testing.assert_identical(result, arrange(data.efp).mean())
    assert result[0].item() == days[0].replace(month=1, day=1) + pd.Timedelta("31.2D")


def check_dimension_order_may_differ(comm):
    own = piece(FIELD, comm)
    turned = own.transpose("lat", ...) if comm.rank % 2 else own
    assert_same(turned.efp.mean("lat", comm=comm), FIELD.efp.mean("lat"))


def check_the_whole_grids_weights(comm):
    weights = WEIGHTS[:, ::-1]
    result = piece(FIELD, comm).efp.mean("lat", weights=weights, comm=comm)
    assert_same(result, FIELD.efp.mean("lat", weights=WEIGHTS))
    own, factors = piece(FIELD[0, :, 0], comm).to_series(), weights[0].to_series()
    assert_same_bits(efp.mean(own, weights=factors, comm=comm), result.values[0, 0, 0])


def check_a_null_on_one_rank(comm):
    column = xr.DataArray(pd.array([2**53 + 1, None if comm.rank == 1 else 0], "Int64"), dims="x")
    assert_same_bits(column.efp.sum(comm=comm).values, np.int64(comm.size * (2**53 + 1)))
    assert_same_bits(column.efp.sum(skipna=False, comm=comm).values, np.nan)
    running = column.efp.cumsum(skipna=False, comm=comm)
    assert running.dtype == float
    assert running.isnull().values.tolist() == [comm.rank > 1, comm.rank > 0]


def check_a_bad_option_on_one_rank(comm):
    for options in ({"mean": 0.0}, {"correction": [1, 2]}):
        with pytest.raises(TypeError if comm.rank == 1 else efp.RankError):
            efp.var(np.ones(3), comm=comm, **(options if comm.rank == 1 else {}))


def check_cumsum(comm):
    for weights, own in [(None, None), (WEIGHTS, piece(WEIGHTS, comm))]:
        result = piece(FIELD, comm).efp.cumsum("lat", weights=own, comm=comm)
        assert_same(result, piece(FIELD.efp.cumsum("lat", weights=weights), comm))
    with pytest.raises(ValueError, match="exactly one dimension"):
        piece(FIELD, comm).efp.cumsum(comm=comm)


def check_datasets(comm):
    whole = FIELD.to_dataset().assign(
        zonal=FIELD[0, :, 0].drop_vars(["time", "lon"]),
        forcing=("time", [1.0, 2, 3, 4]),
        frozen=("lat", xr.date_range("2001", periods=11)),
    )
    own = piece(whole, comm)[list(whole)[:: 1 if comm.rank % 2 else -1]]
    for name in ("sum", "mean", "std"):
        result = getattr(own.efp, name)(("lat", "lon"), comm=comm)
        xr.testing.assert_identical(result, getattr(whole.efp, name)(("lat", "lon")))
    with pytest.raises(ValueError, match="'forcing'.*more than once"):
        own.efp.sum(comm=comm)


def check_kept_coordinates(comm):
    own, is_odd = piece(FIELD, comm), comm.rank == 1
    for changed in (own[::-1], own.assign_coords(lon=list("abd")), own.rename(lon="x"), own[1:]):
        with pytest.raises(efp.MismatchError, match="kept coordinates"):
            (changed if is_odd else own).efp.mean("lat", comm=comm)
    stored = own.assign_coords(time=own.time.astype("M8[s]"), lon=own.lon.astype(object))
    result = (stored if is_odd else own).efp.mean("lat", comm=comm)
    assert_same_bits(result.values, FIELD.efp.mean("lat").values)


def check_labels_that_are_added_together_must_agree(comm):
    frame = pd.DataFrame({"a": [1.0], "b": [10.0]}, [comm.rank + 5])
    assert efp.sum(frame, 0, comm=comm).tolist() == [comm.size, 10 * comm.size]
    assert efp.allreduce(pd.Series([1.0]) if comm.rank else np.ones(1), comm) == comm.size
    own = frame[["b", "a"]] if comm.rank == 1 else frame
    square = xr.DataArray(np.eye(2), dims=("x", "y"))
    with pytest.raises(efp.MismatchError, match="dimensions"):
        efp.allreduce(square.T if comm.rank == 1 else square, comm)
    for data in (own, xr.DataArray(own), pa.table(own.to_dict("list")), pl.from_pandas(own)):
        for function in (efp.sum, efp.accumulate, efp.cumsum):
            with pytest.raises(efp.MismatchError, match="labels"):
                function(data, 0, comm=comm)
    with pytest.raises(efp.MismatchError, match="labels"):
        efp.allreduce(own.sum(), comm)


def check_coordinates_with_no_index(comm):
    whole, weights = FIELD.drop_indexes(list(FIELD.dims)), WEIGHTS[0, ::-1].drop_indexes("lat")
    own, expected = piece(whole, comm), FIELD.efp.mean("lat", weights=WEIGHTS[0]).values
    assert_same_bits(own.efp.mean("lat", weights=weights, comm=comm).values, expected)
    assert_same_bits(efp.nanmean(own, 1, weights=weights, comm=comm), expected)
    for data in (own, own.swap_dims(lon="x")):
        turned = data[..., ::-1] if comm.rank == 1 else data
        with pytest.raises(efp.MismatchError, match="kept coordinates"):
            turned.efp.sum("lat", comm=comm)
        with pytest.raises(efp.MismatchError, match="labels"):
            efp.sum(turned, 1, comm=comm)
        with pytest.raises(efp.MismatchError, match="labels"):
            efp.allreduce(turned.sum("lat"), comm)


def check_labels_of_ranks_in_different_modes(comm):
    own = xr.DataArray([[1, 2]], {"x": np.float32([-0.0, 1e-40])}, ("rank", "x"))
    with in_mode("fast math, down" if comm.rank else None):
        sums = own.efp.sum("rank", comm=comm)
    assert sums.values.tolist() == [comm.size, 2 * comm.size]


def check_an_error_on_one_rank(comm):
    own, weights = piece(FIELD, comm), piece(WEIGHTS[0], comm)
    calls = [
        lambda a, w: a.efp.mean("lat", weights=w, comm=comm),
        lambda a, w: a.efp.cumsum("lat", weights=w, comm=comm),
        lambda a, w: efp.mean(a, 1, weights=w, comm=comm),
        lambda a, w: efp.average(a, 1, w, comm=comm),
        lambda a, w: efp.vecdot(a, w, axis=1, comm=comm),
        lambda a, w: efp.moments(a, weights=w, comm=comm),
        lambda a, w: efp.bincount(a.notnull(), w, comm=comm),
        lambda a, w: efp.histogram(a, 2, (0, 1), weights=w, comm=comm),
    ]
    faults = [(own, weights[1:], ValueError), (own.chunk(), weights, TypeError)]
    for call in calls:
        for a, w, error in faults:
            with pytest.raises(error if comm.rank == 1 else efp.RankError):
                call(*((a, w) if comm.rank == 1 else (own, weights)))
    with pytest.raises(ValueError if comm.rank == 1 else efp.RankError):
        calls[0](own, weights * (np.nan if comm.rank == 1 else 1))
    assert_same(calls[0](own, weights), FIELD.efp.mean("lat", weights=WEIGHTS[0]))


check_all(globals())
