"""The mean of cftime's dates is exact, and rounded once to a microsecond."""

import datetime
from fractions import Fraction

import numpy as np
import pytest
import xarray as xr
from datasets import CALENDARS, no_accelerators

cftime = pytest.importorskip("cftime")
BACKENDS = pytest.mark.parametrize("lazy", [False, True], ids=["numpy", "dask"])
# Microseconds over 3,000 years, which floats cannot hold. The first is odd, and some means tie.
TICKS = [1, 10**17 + 2, None, 7, 10**17 + 8, 10**16 + 1, None, None]
WEIGHTS = [3, 1, 5, 0.25, 2, 0, 1, 1]


def date(tick, calendar):
    start = cftime.datetime(850, 1, 1, calendar=calendar)
    return np.nan if tick is None else start + datetime.timedelta(microseconds=tick)


def series(calendar, lazy):
    dates = np.array([date(tick, calendar) for tick in TICKS], object)
    data = xr.DataArray(dates, {"time": xr.date_range("2000-01-29", periods=8)}, name="onset")
    return data.chunk(3) if lazy else data


def assert_means(result, members, calendar, weights=(1,) * 8):
    expected = []
    for places in members:
        terms = [(TICKS[i], Fraction(weights[i])) for i in places if TICKS[i] is not None]
        total = sum(w for _, w in terms)
        expected.append(
            date(round(sum(x * w for x, w in terms) / total) if total else None, calendar)
        )
    assert result.dtype == object
    assert list(map(str, result.values.flat)) == list(map(str, expected))
    assert all(x != x or x.calendar == calendar for x in result.values.flat)


@BACKENDS
@pytest.mark.parametrize("calendar", CALENDARS)
def test_every_kind_of_mean(calendar, lazy):
    field = series(calendar, lazy)
    pairs = xr.DataArray([0, 1, 2, 0, 1, 3, 2, 2], dims="time")
    for arrange, members in [
        (lambda of: of, [range(8)]),
        (lambda of: of.groupby(pairs), [[0, 3], [1, 4], [2, 6, 7], [5]]),
        (lambda of: of.groupby_bins(pairs, [-9, -1, 1]), [[], [0, 1, 3, 4]]),
        (lambda of: of.resample(time="MS"), [range(3), range(3, 8)]),
        (lambda of: of.coarsen(time=2), [[0, 1], [2, 3], [4, 5], [6, 7]]),
        (lambda of: of.coarsen(time=5, boundary="pad"), [range(5), range(5, 8)]),
    ]:
        result = arrange(field.efp).mean()
        assert (result.chunks is not None) == lazy
        assert_means(result, members, calendar)
        weighted = arrange(field.to_dataset().efp).mean(weights=xr.DataArray(WEIGHTS, dims="time"))
        assert_means(weighted.onset, members, calendar, WEIGHTS)


@BACKENDS
def test_missing_dates(lazy):
    field = series("noleap", lazy)
    assert_means(field[2:].efp.mean(), [range(2, 8)], "noleap")
    assert_means(field.efp.coarsen(time=2).mean(skipna=False), [[0, 1], [], [4, 5], []], "noleap")
    assert_means(field.efp.mean(keepdims=True), [range(8)], "noleap")
    assert_means(xr.DataTree(field.to_dataset()).efp.mean()["onset"], [range(8)], "noleap")


def test_the_structure_is_xarrays():
    time = xr.date_range("2000", periods=6, freq="10D", calendar="360_day")
    onset = ("time", "x"), np.stack([time, time.shift(1, "D")], 1), {"long_name": "onset"}
    data = xr.Dataset({"onset": onset, "first": ("x", time[:2].values)}, {"time": time})
    with no_accelerators():
        for call in (
            lambda of: of.mean("time"),
            lambda of: of.mean(),
            lambda of: of.resample(time="MS").mean(),
            lambda of: of.coarsen(time=3).mean(),
        ):
            xr.testing.assert_identical(call(data.efp), call(data))
            xr.testing.assert_identical(call(data.onset.efp), call(data.onset))
    assert data.time.efp.mean().item() == data.time.mean().item()
    assert list(data.efp.sum("time")) == list(data.efp.rolling(time=2).mean()) == ["first"]


def test_errors_name_the_cause():
    field = series("noleap", False)
    with pytest.raises(TypeError, match="unit"):
        field.efp.mean(dtype="f8")
    with pytest.raises(TypeError, match="calendars"):
        xr.DataArray([date(0, "noleap"), date(0, "360_day")]).efp.mean()
    with pytest.raises(OverflowError, match="years apart"):
        xr.DataArray([cftime.DatetimeNoLeap(year, 1, 1) for year in (1, 10**6)]).efp.mean()
