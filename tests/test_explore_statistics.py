"""Means and variances against fractions, and the libraries' rows against the libraries."""

import math
import warnings
from fractions import Fraction

import dask.array as da
import generate
import numpy as np
import oracle
import pytest
import xarray as xr
from oracle import assert_same_bits
from test_explore import as_float, loop, neumaier, tree, ulp

from efp.explore import _measure, compare, condition_number

STATISTICS = ["sum", "mean", "var", "std"]
FEW = {"ranks": (), "shuffles": 0}


@pytest.fixture(autouse=True)
def plain_libraries():
    with (
        xr.set_options(use_bottleneck=False, use_numbagg=False),
        da.core.config.set(scheduler="synchronous"),
    ):
        yield


def quietly(call, *arguments, **options):
    with warnings.catch_warnings(action="ignore"):
        return np.asarray(call(*arguments, **options))


def fine_root(value):
    """To 4,000 bits, which is far finer than any error that a float can hold."""
    scaled = value.numerator * value.denominator
    return Fraction(math.isqrt(scaled << 8000), value.denominator << 4000)


@pytest.mark.parametrize("seed", range(60))
def test_errors_are_measured_from_the_unrounded_value(seed, monkeypatch):
    monkeypatch.setattr(_measure, "_BLOCK", 2)
    rng = np.random.default_rng(seed)
    statistic, dtype = STATISTICS[1 + seed % 3], rng.choice(generate.FLOATS)
    a = generate.values(rng, (3, int(rng.integers(1, 20))), dtype)
    if seed % 5 < 2:
        a = (100 + rng.standard_normal(a.shape)).astype(dtype)
    weights = generate.values(rng, a.shape, dtype) if seed % 4 == 0 else None
    where = rng.random(a.shape) < 0.8 if seed % 2 else np.ones(a.shape, bool)
    ddof = 0 if statistic == "mean" else rng.choice([0, 0, 1, 0.5])
    options = {"where": where, "weights": weights, "ddof": ddof}
    table = compare(a, 1, statistic=statistic, ranks=3, shuffles=1, **options)
    right = oracle.reduction(statistic, a, 1, dtype, **options)
    assert_same_bits(table["exact"].value, right)
    results = list(table.values())
    exacts = oracle.exact_reduction(statistic.replace("std", "var"), a, 1, **options)
    for row, (exact, _) in enumerate(exacts):
        for result in results:
            value, error, ulps, digits = (field[row] for field in result)
            if not np.isfinite(right[row]):
                assert np.isnan([error, ulps, digits]).all()
            elif exact == 0 or not np.isfinite(value):
                assert ulps == (0 if value == right[row] else np.inf)
            else:
                true = fine_root(exact) if statistic == "std" else exact
                miss = Fraction(float(value)) - true
                assert ulps == pytest.approx(as_float(abs(miss) / ulp(true, dtype)), 1e-14, 1e-150)
                tiny = 1e-150 * abs(float(value)) + 1e-323
                assert error == pytest.approx(as_float(miss), 1e-14, tiny)


def test_roots_that_are_exact_tiny_or_just_below_a_power_of_two():
    def exact(a):
        return compare(a, statistic="std", **FEW)["exact"]

    assert exact([-3.0, 3.0])[:3] == (3, 0, 0)
    assert exact([2.0**-54, 2.0])[:3] == (1, 2.0**-55, 0.25)
    assert exact([2.0**-200, 2.0]).ulps == 2.0**-148
    assert exact([0, 5e-324])[::2] == (0, 0.5)
    assert exact([-1e308, 1e308])[:3] == (1e308, 0, 0)


def test_complex_data_and_weights():
    a, weights = np.complex64([1 + 2j, 3 - 1j, 0.1j]), np.complex64([1, 2j, 0.3])
    found = compare(a, weights=weights, statistic="mean", chunks=[2])
    real, imag = oracle.exact("mean", a.tolist(), weights.tolist())
    for value, error, ulps, _ in found.values():
        misses = Fraction(float(value.real)) - real, Fraction(float(value.imag)) - imag
        assert error == pytest.approx(complex(*misses), 1e-14)
        assert ulps < 10
    found = compare(a, statistic="var", chunks=[2])
    variance, _ = oracle.exact("var", a.tolist())
    for value, error, _, _ in found.values():
        assert value.dtype == found.dtype == np.float32
        assert error == pytest.approx(float(Fraction(float(value)) - variance), 1e-14)


@pytest.mark.parametrize("is_weighted", [False, True])
def test_the_methods_give_the_bits_of_plain_loops(is_weighted):
    rng = np.random.default_rng(0)
    a = rng.normal(288, 3, 300).astype("f4")
    w = rng.random(300, "f4") if is_weighted else np.ones(300, "f4")
    a[7] = np.nan
    options = {"weights": w if is_weighted else None, "skipna": True, "ranks": 7, "shuffles": 1}
    tables = {name: compare(a, statistic=name, **options) for name in STATISTICS[1:]}
    x, w = np.nan_to_num(a), np.where(np.isnan(a), 0, w)
    order = np.random.default_rng(0).permutation(300)
    for name, add in {
        "left to right": loop,
        "pairwise": np.sum,
        "compensated": neumaier,
        "7 ranks": lambda terms: tree(terms, 7),
        "shuffle 1": lambda terms: terms[order].sum(),
    }.items():
        mean = add(x * w) / add(w)
        variance = add((x - mean) ** 2 * w) / add(w)
        for table, expected in zip(tables.values(), (mean, variance, variance**0.5), strict=True):
            assert_same_bits(table[name].value, expected, name)
    streamed = loop(x * x * w) / loop(w) - (loop(x * w) / loop(w)) ** 2
    assert_same_bits(tables["var"]["one pass"].value, streamed)
    assert tables["var"].condition == pytest.approx(math.hypot(1, mean / variance**0.5), 1e-5)
    assert "one pass" not in tables["mean"]


@pytest.fixture(scope="module")
def sst():
    time = xr.date_range("2000", periods=90, freq="MS")
    coords = {"time": time, "lat": [40.0, 20.0, 0.0], "lon": [5, 15, 25, 35]}
    values = np.random.default_rng(0).normal(288, 3, (90, 3, 4)).astype("f4")
    values[:, 0, 1] = values[3:9, 2, 2] = np.nan
    return xr.DataArray(values, coords, name="sst", attrs={"units": "K"})


@pytest.mark.parametrize("axis", [None, 0, (1, 2)])
@pytest.mark.parametrize("name", STATISTICS)
def test_numpy_row_is_what_numpy_gives(sst, name, axis):
    gappy = sst.values
    a, wet = np.nan_to_num(gappy, nan=280), np.isfinite(gappy)
    plain, skipping = getattr(np, name), getattr(np, f"nan{name}")
    ddof = {"ddof": 1} if name in ("var", "std") else {}
    for data, options, function in [
        (a, {}, plain),
        (np.asfortranarray(a), ddof, plain),
        (a.astype(">f4"), {"dtype": "f8"}, plain),
        (a.astype("i2"), {}, plain),
        (a, {"where": wet}, plain),
        (gappy, ddof, skipping),
        (np.ma.masked_invalid(gappy), {}, plain),
    ]:
        table = compare(data, axis, statistic=name, skipna=function is skipping, **options, **FEW)
        with warnings.catch_warnings(action="ignore"):
            expected = np.ma.filled(function(data, axis, **options), 0 if name == "sum" else np.nan)
        found = np.asarray(table[f"numpy.{name}"].value)
        assert_same_bits(np.where(np.isnan(found), np.nan, found), expected + np.float32(0))


def test_weighted_numpy_rows_are_those_of_average(sst):
    a = sst.fillna(280).values
    w = np.broadcast_to(np.random.default_rng(1).random((90, 1, 1), "f4"), a.shape)
    mean = np.average(a, 0, w)
    for name, expected in {"mean": mean, "std": np.average((a - mean) ** 2, 0, w) ** 0.5}.items():
        table = compare(a, 0, weights=w[:, :1, :1], statistic=name, chunks=[7], **FEW)
        assert_same_bits(table[f"numpy.{name}"].value, expected)
    lazy = da.average(da.from_array(a, 7), 0, da.from_array(w, 7))
    table = compare(a, 0, weights=w[:, :1, :1], statistic="mean", chunks=[7], **FEW)
    assert_same_bits(table["chunks 7"].value, lazy.compute())


def assert_same_values(found, expected):
    assert found.dtype == expected.dtype
    assert np.array_equal(found, expected, equal_nan=True)


@pytest.mark.parametrize("name", STATISTICS)
def test_dask_rows_are_what_dask_gives(sst, name):
    a, function = sst.values, getattr(da, f"nan{name}")
    held = da.from_array(a, (45, 3, 4))
    table = compare(held, 0, statistic=name, skipna=True, chunks=[20, (30, -1, 2), {0: 9}], **FEW)
    rows = {"dask": held.chunks, "chunks 20": 20, "chunks (30, -1, 2)": (30, 3, 2), "chunks 0=9": 9}
    for row, chunks in rows.items():
        assert_same_values(table[row].value, quietly(function(da.from_array(a, chunks), 0).compute))
    wet = np.isfinite(a)
    for options in ({"a": a, "where": wet}, {"a": np.ma.array(a, mask=~wet)}):
        other = compare(**options, axis=0, statistic=name, chunks=20, **FEW)
        assert_same_bits(other["exact"].value, table["exact"].value)
        assert np.nanmax(other["chunks 20"].ulps) < 1000


@pytest.mark.parametrize("name", STATISTICS)
def test_xarray_rows_are_what_xarray_gives(sst, name):
    area = np.cos(np.deg2rad(sst.lat)).astype("f4")
    held = sst.chunk(time=45, lon=2)
    table = compare(held, dim="time", statistic=name, chunks=[{"time": 12}], **FEW)
    for row, data in {"xarray": held, "chunks time=12": held.chunk(time=12)}.items():
        assert_same_values(table[row].value, quietly(getattr(data, name), "time"))
    options = {"dim": ["lon", "lat"], "statistic": name, **FEW}
    table = compare(sst, weights=area[::-1], where=(sst.lon > 5)[::-1], chunks=[30], **options)
    for row, data in {"xarray": sst, "chunks 30": sst.chunk(30)}.items():
        weighted = data.where(sst.lon > 5).weighted(area)
        assert_same_values(table[row].value, quietly(getattr(weighted, name), ("lat", "lon")))
    kept = {"weights": area.values[:, None], "where": sst.lon.values > 5}
    right = oracle.reduction(f"nan{name}", sst.values, (1, 2), "f4", **kept)
    assert_same_bits(table["exact"].value, right)


def test_dask_arrays_are_loaded(sst):
    area = np.cos(np.deg2rad(sst.lat))
    options = {"dim": "lat", "statistic": "var", "ddof": 1, **FEW}
    eager = compare(sst, weights=area, where=sst > 285, **options)
    lazy = compare(sst.chunk(time=45), weights=area.chunk(), where=(sst > 285).chunk(), **options)
    assert str(lazy) == str(eager)
    assert np.nanmax(lazy["xarray"].ulps[np.isfinite(lazy["xarray"].ulps)]) < 1e6
    x = da.from_array(np.array([1e16, np.nan, 1, -1e16]), 2)
    assert compare(x[~da.isnan(x)], chunks=[{0: 1}], **FEW)["exact"].value == 1
    assert condition_number(x, skipna=True) == 2e16
    with pytest.raises(MemoryError, match="Select a part"):
        compare(da.zeros(10**14, chunks=10**12))


def test_skipna_is_the_default_for_a_dataarray_of_floats(sst):
    assert np.isfinite(compare(sst, **FEW)["exact"].value)
    assert condition_number(sst, dim=...) == 1
    for table in (compare(sst, skipna=False, **FEW), compare(sst.values, **FEW)):
        assert np.isnan(table["exact"].value)
        assert "pass skipna=True." in str(table)
    assert "skipna" not in str(compare([np.nan, np.inf]))
    assert "skipna" not in str(compare([np.nan, 1], weights=[1, np.nan]))
    assert compare([np.nan, 2], weights=[np.nan, 3], skipna=True)["exact"].value == 6


def test_tables_fit_the_statistic_and_the_labels(sst):
    table = compare(sst.assign_attrs(long_name="<i>T</i>"), dim="time", statistic="var", **FEW)
    caption, header, *rows, left_out, spread = str(table).splitlines()
    assert caption.startswith("Variances of <i>T</i> [K] over time, from 984 values in float32")
    assert "wrong vars" in header
    assert "max error [K²]" in header
    j, i = np.unravel_index(np.nanargmax(table["one pass"].ulps), (3, 4))
    assert rows[-1].endswith(f"lat={sst.lat.values[j]:g}, lon={sst.lon.values[i]}")
    assert left_out == "Left out: 1 variance with no values."
    assert spread.startswith("Spread of the inexact variances")
    assert "<i>" not in table._repr_html_()
    by_time = compare(sst.drop_vars("lon"), dim="lat", statistic="var", **FEW)
    t, i = np.unravel_index(np.nanargmax(by_time["one pass"].ulps), (90, 4))
    assert f"time={str(sst.time.values[t])[:10]}, lon[{i}]" in str(by_time)
    assert "mean [K]" in str(compare(sst, statistic="mean", **FEW))
    assert "sum [K]" not in str(compare(sst, weights=sst.lat, **FEW))


@pytest.mark.parametrize(
    ("a", "options", "words"),
    [
        ([1, 2], {"statistic": "mean", "weights": [1, -1]}, "1 mean whose weights sum to zero"),
        ([1.0], {"statistic": "var", "ddof": 1}, "1 variance with too few values"),
        ([1, 2], {"statistic": "std", "weights": [2, -1]}, "that the weights leave undefined"),
        (np.float32([3e38, 0]), {"statistic": "var"}, "Pass dtype=np.float64."),
        ([], {"statistic": "std"}, "No standard deviation is left to measure."),
    ],
)
def test_what_has_no_value_is_left_out(a, options, words):
    table = compare(a, **options)
    assert words in str(table)
    assert all(np.isnan(result.ulps) for result in table.values())


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"dim": "depth"}, ValueError, "'depth' is not among .*'time', 'lat', 'lon'"),
        ({"dim": 0}, ValueError, "pass axis="),
        ({"dim": ["lat", "lat"]}, ValueError, "twice"),
        ({"dim": "lat", "axis": 0}, ValueError, "not both"),
        ({"axis": "lat"}, TypeError, "pass dim='lat'"),
        ({"statistic": "median"}, ValueError, "'sum', 'mean', 'var', 'std'"),
        ({"skipna": "no"}, TypeError, "skipna"),
        ({"ddof": 1}, ValueError, "ddof is for"),
        ({"statistic": "var", "weights": 1j}, TypeError, "real weights"),
        ({"chunks": [{"depth": 2}]}, ValueError, "'depth' is not among"),
        ({"chunks": [(2, 2)]}, ValueError, r"chunks \(2, 2\)"),
        ({"chunks": [0]}, ValueError, "chunks 0"),
        ({"chunks": [-3]}, ValueError, "chunks -3"),
        ({"chunks": [2.5]}, ValueError, "chunks 2.5"),
    ],
)
def test_bad_options_name_their_cause(sst, options, error, message):
    with pytest.raises(error, match=message):
        compare(sst, **options)


def test_bad_data_names_its_cause(sst):
    with pytest.raises(TypeError, match="needs a DataArray"):
        compare(sst.values, dim="time")
    with pytest.raises(TypeError, match="pass one variable"):
        compare(sst.to_dataset(), dim="time")
    with pytest.raises(ValueError, match="limit is 100,000"):
        compare(np.ones((400, 400)), chunks=[1])


def test_the_caption_tells_the_data_from_the_working_precision():
    table = compare(np.ones(3, "f4"), dtype="f8", ranks=[], shuffles=0)
    assert repr(table).startswith("Sum of 3 values in float32, computed in float64")
