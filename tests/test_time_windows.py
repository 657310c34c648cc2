"""``times=``: which elements a window holds, what is refused, and long lines at the usual sizes."""

import datetime
from fractions import Fraction

import numpy as np
import oracle
import pytest
from differential.tuning import tuned
from modes import MODES, in_mode
from oracle import assert_same_bits
from ranks import run_checks
from window_oracle import reach_back

import efp

HOURS = np.array([0, 1, 1, 20, 36, 37, 100], "M8[h]")
IN_36_HOURS = [1, 2, 3, 4, 4, 3, 1]
HUGE = np.finfo(float).max


def counts(times, window):
    return efp.moving_sum(np.ones(len(times), int), window, times=times, min_count=0).tolist()


@pytest.mark.parametrize(
    "window",
    [
        *["36h", "1.5D", "1D12h", " 1 day 12 hours", "2160min", "129600s", "129599999999999.5ns"],
        *[np.timedelta64(36, "h"), np.timedelta64(3, "12h"), datetime.timedelta(hours=35.01)],
    ],
)
@pytest.mark.parametrize("dtype", ["M8[h]", "M8[ns]", ">M8[s]", "M8[30m]"])
def test_durations(window, dtype):
    assert counts(HOURS.astype(dtype), window) == IN_36_HOURS


def test_times_in_other_containers():
    pd, pl, xr, da = map(pytest.importorskip, ["pandas", "polars", "xarray", "dask.array"])
    pa, times = pytest.importorskip("pyarrow"), HOURS.astype("M8[ns]")
    zoned = pd.DatetimeIndex(times, tz="UTC").tz_convert(
        datetime.timezone(-datetime.timedelta(0.5))
    )
    held = [zoned, pd.Series(zoned), list(zoned), zoned.to_pydatetime(), zoned - zoned[0]]
    held += [HOURS.tolist(), list(HOURS), pl.Series(times), xr.DataArray(times)]
    held += [pa.array(times), pd.Series(pd.arrays.ArrowExtensionArray(pa.array(zoned)))]
    for own in [*held, da.from_array(times, 3), np.repeat(times, 2)[::2]]:
        for window in (pd.Timedelta("36h"), pd.offsets.Hour(36)):
            assert counts(own, window) == IN_36_HOURS
    assert counts([pd.Timestamp(0), pd.Timestamp(1), pd.Timestamp(2)], pd.Timedelta(2)) == [1, 2, 2]
    with pytest.raises(ValueError, match="not a fixed duration"):
        counts(times, pd.offsets.MonthEnd())
    with pytest.raises(ValueError, match="NaT"):
        counts([pd.Timestamp(0), pd.NaT], "1D")


def test_months():
    months = np.arange("2001-01", "2001-05", dtype="M8[M]")
    assert counts(months, np.timedelta64(2, "M")) == [1, 2, 2, 2]
    assert counts(months, "30D") == [1, 1, 2, 1]
    assert counts(months, np.timedelta64(1, "Y")) == [1, 2, 3, 4]


@pytest.mark.parametrize(
    ("times", "windows"),
    [
        ([-(2**63), -1, 0, 2**63 - 1], [2**63, 2**63 + 1, 2**64 - 1, 2**64, 10**30, 2.0**63]),
        (np.array([0, 1, 2**63, 2**64 - 1], "u8"), [1, 2**63, 2**64 - 1, 2**64]),
        (np.array([-128, 0, 127], "i1"), [128, 255, 256, Fraction(255, 2), 0.5]),
        ([2**53, 2**53 + 1, 2**53 + 2], [1, 1.5, 2.0]),
        ([-HUGE, -1e-300, 0, 5e-324, 1e-323, 1, HUGE], [HUGE, 1, 5e-324, 1e-323]),
        ([-(2.0**-60), 2.0**-60, 1, 1e16, 1e16 + 2], [1, 0.5, 2, 1e16]),
        (np.arange(40) * 0.1, [0.1, 0.3, 0.7]),
        (np.float32([0, 1e-45, 3e-45, 0.1, 0.4]), [1e-45, 0.3, np.float32(0.3)]),
    ],
)
def test_times_are_compared_exactly(times, windows):
    for window in windows:
        exact = window.item() if isinstance(window, np.generic) else window
        expected = (reach_back(np.asarray(times).tolist(), exact) + 1).tolist()
        for mode in [None, *MODES]:
            with in_mode(mode):
                found = counts(times, window)
            assert found == expected


def test_dates_at_the_ends_of_their_range():
    times = np.array([1 - 2**63, 0, 2**63 - 1], "M8[ns]")
    assert counts(times, np.timedelta64(2**63 - 1, "ns")) == [1, 1, 1]
    assert counts(times, "106752D") == [1, 2, 2]
    assert counts(times, datetime.timedelta.max) == [1, 2, 3]


@pytest.mark.parametrize(
    ("times", "window", "options", "kind", "words"),
    [
        ([0, 2, 1], 1, {}, ValueError, r"times\[2\] is before times\[1\]"),
        ([0, np.nan, 1], 1, {}, ValueError, r"times\[1\] is nan"),
        ([0, 1, np.inf], 1, {}, ValueError, r"times\[2\] is inf"),
        (np.array([np.nan, 0, 1]), 1, {}, ValueError, r"times\[0\] is nan"),
        (np.array([0, np.nan, 1]), 1, {}, ValueError, r"times\[1\] is nan"),
        (np.array([0, 1, np.inf]), 1, {}, ValueError, r"times\[2\] is inf"),
        (np.arange(2), 1, {}, ValueError, "as long as the axis"),
        (None, (np.arange(3), 1), {}, ValueError, "sequence"),
        (np.array(["NaT", 1, 2], "M8[D]"), "1D", {}, ValueError, r"times\[0\] is NaT"),
        (np.array([1, 2, "NaT"], "m8[D]"), "1D", {}, ValueError, r"times\[2\] is NaT"),
        (np.ma.masked_equal([0, 1, 2], 1), 1, {}, ValueError, "masked"),
        ([0, 1], 1, {}, ValueError, "as long as the axis"),
        ([[0, 1, 2]], 1, {}, ValueError, "1-D"),
        ([0, 1, 2], 0, {}, ValueError, "above zero"),
        ([0, 1, 2], np.nan, {}, ValueError, "finite"),
        ([0, 1, 2], 1, {"align": "right"}, ValueError, "align"),
        ([0, 1, 2], 1, {"min_count": -1}, ValueError, "min_count"),
        (np.array([0, 1, 2**62], "M8[Y]"), "1D", {}, ValueError, "too far off"),
        (HOURS[:3], "1M", {}, ValueError, "fixed duration"),
        (HOURS[:3], "", {}, ValueError, "fixed duration"),
        (HOURS[:3], np.timedelta64(1, "M"), {}, ValueError, "no fixed length"),
        (HOURS[:3], np.timedelta64("NaT", "s"), {}, ValueError, "NaT"),
        (HOURS[:3], -datetime.timedelta(1), {}, ValueError, "above zero"),
        (HOURS[:3], 2, {}, TypeError, "must be a duration"),
        ([0, 1, 2], "1D", {}, TypeError, "must be a number"),
        ([0, 1, 2], 1j, {}, TypeError, "real"),
        ([0.0, 1, 2], 2**53 + 1, {}, TypeError, "float64 holds exactly"),
        ([0.0, 1, 2], 10**400, {}, TypeError, "float64 holds exactly"),
        (["a", "b", "c"], 1, {}, TypeError, "times"),
        (None, "1D", {}, TypeError, "needs times="),
    ],
)
def test_refusals(times, window, options, kind, words):
    with pytest.raises(kind, match=words):
        efp.moving_mean(np.ones(3), window, times=times, **options)


@pytest.mark.parametrize("dtype", ["i8", "f8", "M8[s]"])
@pytest.mark.parametrize("place", [1, 16_384, 19_999])
def test_the_short_cut_notices_a_time_that_falls(dtype, place):
    times = np.arange(20_000)
    times[place] -= 2
    window = "9s" if dtype == "M8[s]" else 9
    with pytest.raises(ValueError, match=rf"times\[{place}\] is before"):
        efp.moving_mean(np.ones(20_000), window, times=times.astype(dtype))


def test_the_short_cut_orders_times_whose_difference_overflows():
    ends = np.array([-(2**63), 2**63 - 1])
    assert efp.moving_mean(np.array([1.0, 3]), 5, times=ends).tolist() == [1, 3]
    with pytest.raises(ValueError, match="never fall"):
        efp.moving_mean(np.ones(2), 5, times=ends[::-1].copy())


def bursts(rng, n):
    """Long gaps make thousands of elements leave at once."""
    return np.cumsum(np.where(rng.random(n) < 5 / n, 10**6, rng.integers(3, size=n)))


@pytest.mark.parametrize(
    ("shape", "axis", "window"),
    [((40_000,), 0, 9), ((20_000,), 0, 1500), ((3000, 19), 0, 40), ((11, 3000), 1, 700)],
)
@pytest.mark.parametrize("kind", ["plain", "gaps", "wide", "complex"])
def test_long_lines_in_sampled_outputs(kernel, shape, axis, window, kind):
    rng = np.random.default_rng(window)
    a, times = 288 + rng.standard_normal(shape), bursts(rng, shape[axis])
    if kind == "gaps":
        a[rng.random(shape) < 0.4] = np.nan
    a = a * 2.0 ** rng.integers(-90, 90, shape) if kind == "wide" else a
    a = a + 1j * a[::-1] if kind == "complex" else a  # which only the digits take
    starts = np.searchsorted(times, times - window, "right")
    steps = [*rng.integers(shape[axis], size=3), np.diff(starts).argmax() + 3, shape[axis] - 1]
    for name in ("mean", "std"):
        with tuned(kernel, threads=2):
            found = getattr(efp, f"moving_{name}")(a, window, axis, times=times, skipna=True)
        lines, results = (np.moveaxis(x, axis, -1).reshape(-1, shape[axis]) for x in (a, found))
        for i in steps:
            values = lines[-1, starts[i] : i + 1]
            expected = oracle.reduction("nan" + name, values, dtype=found.dtype)
            assert_same_bits(results[-1, i], expected)


def test_windows_are_those_of_pandas():
    pd = pytest.importorskip("pandas")
    rng = np.random.default_rng(0)
    a, times = rng.integers(99, size=70_000), bursts(rng, 70_000).astype("M8[s]")
    for window in ("1s", "1min", "5h"):
        expected = pd.Series(a, times).rolling(window).sum().to_numpy()
        assert_same_bits(efp.moving_sum(a, window, times=times), expected)


@pytest.mark.parametrize("window", [1, 30, 10**9])
def test_windows_span_chunks(window):
    da = pytest.importorskip("dask.array")
    rng = np.random.default_rng(1)
    a, times = rng.standard_normal((300, 4)), bursts(rng, 300)
    lazy = efp.moving_var(da.from_array(a, (11, 3)), window, 0, times=times)
    assert lazy.chunks == da.from_array(a, (11, 3)).chunks
    assert lazy.name != efp.moving_var(da.from_array(a, (11, 3)), 1, 0, times=range(300)).name
    found = lazy.compute(scheduler="synchronous")
    assert_same_bits(found, efp.moving_var(a, window, 0, times=times))


def test_across_ranks():
    run_checks(4, "windows.py")


def test_a_list_of_times_in_several_units():
    pd = pytest.importorskip("pandas")
    late = np.datetime64("2100-01-01T00:00:00.000000001")
    for read in (np.datetime64, pd.Timestamp):
        near, far = ([read(np.datetime64(day)), read(late)] for day in ("1900-01-01", "1500-01-01"))
        assert efp.moving_sum([1.0, 2], "36500D", times=near).tolist() == [1, 2]
        with pytest.raises(ValueError, match="one unit"):
            efp.moving_sum([1.0, 2], "36500D", times=far)
    for durations in (datetime.timedelta, lambda n: pd.Timedelta(days=n)):
        times = [durations(n) for n in (0, 1, 3)]
        assert efp.moving_sum([1.0, 2, 4], "2D", times=times).tolist() == [1, 3, 4]
    with pytest.raises(TypeError, match="to_timestamp"):
        efp.moving_sum([1.0, 2], "1D", times=pd.period_range("2000", periods=2))


def test_times_with_labels_are_matched_by_them():
    pd, xr = pytest.importorskip("pandas"), pytest.importorskip("xarray")
    values, times = pd.Series([1.0, 2, 4, 8]), pd.Series([0, 1, 2, 4])
    assert efp.moving_sum(values, 2, times=times[::-1]).tolist() == [1, 3, 6, 8]
    assert efp.moving_sum(values.to_frame(), 2, 0, times=times[::-1]).T.tolist() == [[1, 3, 6, 8]]
    with pytest.raises(ValueError, match="never fall"):
        efp.moving_sum(values[::-1], 2, times=times)
    with pytest.raises(ValueError, match="labels"):
        efp.moving_sum(values, 2, times=times.set_axis([5, 6, 7, 8]))
    field = xr.DataArray([[1.0, 2], [4, 8]], {"time": [0, 1], "x": [0, 1]}, ("time", "x"))
    for data in (field, field.values):
        assert efp.moving_sum(data, 2, 0, times=field.time).tolist() == [[1, 2], [5, 10]]
    with pytest.raises(ValueError, match="does not run along axis 1"):
        efp.moving_sum(field, 2, times=field.time)
