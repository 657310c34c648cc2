"""Products, integrals and sums of squares, beside xarray's own and against fractions."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from datasets import assert_like_xarray, chunked, draw_dataset, draw_weights, no_accelerators, pick
from oracle import assert_same_bits, round_fraction

nan, inf = np.nan, np.inf
fractions = np.vectorize(Fraction, "O")


def rounded(exact, dtype="f8"):
    return np.vectorize(lambda x: round_fraction(Fraction(x), dtype), [dtype])(exact)


@pytest.mark.parametrize("seed", range(6))
def test_dot(seed):
    rng = np.random.default_rng(seed)
    data = draw_dataset(rng)
    a, b = (data[x] for x in rng.permutation(["sst", "zonal", "depth", "count"])[:2].tolist())
    for dim in (None, ..., a.dims[0]):
        ours = a.efp.dot(b, dim)
        assert_like_xarray(ours, a.dot(b, dim))
        xr.testing.assert_identical(chunked(rng, a).efp.dot(b, dim).compute(), ours)
    weights, dim = draw_weights(rng, a), a.dims[0]
    x, y, w = (v.copy(data=fractions(v.fillna(0).values.tolist())) for v in (a, b, weights))
    for field in (a, chunked(rng, a)):
        ours = field.efp.dot(b, dim, weights=weights, skipna=True, dtype="f8")
        exact = (x * y * w).sum(dim, skipna=False).transpose(*ours.dims)
        assert_same_bits(ours.values, rounded(exact.values))


def test_dot_of_datasets_and_gaps():
    data = draw_dataset(np.random.default_rng(0))
    products = data.efp.dot(data.depth[..., ::-1] if "lon" in data.coords else data.depth, "lat")
    assert list(products) == ["sst", "zonal", "depth"]
    assert_same_bits(products.zonal.values, data.zonal.efp.dot(data.depth, "lat").values)
    nullable = xr.DataArray(pd.array([2**60 + 1, None], "Int64"), dims="i")
    both = xr.DataArray([[1, 1], [2, 2]], dims=["j", "i"])
    assert nullable.efp.dot(both, skipna=True).values.tolist() == [2**60 + 1, 2**61 + 2]
    assert both.efp.dot(nullable).isnull().all()
    gaps = xr.DataArray(np.float32([nan, 1]), dims="i")
    for first in (gaps, gaps.chunk(1)):
        ours = first.efp.dot(gaps.copy(data=np.float32([inf, nan])), skipna=True)
        assert_same_bits(ours.values, np.float32(0))
    with pytest.raises(TypeError, match="must be a DataArray"):
        data.efp.dot(data)


@pytest.mark.parametrize("name", ["integrate", "cumulative_integrate"])
@pytest.mark.parametrize("seed", range(4))
def test_integrals_like_xarray(name, seed):
    rng = np.random.default_rng(seed)
    data = draw_dataset(rng).drop_vars("icy")
    data["count"] = data["count"].astype("i8")
    if seed % 2:
        data["sst"] = data.sst.fillna(1)
    for arguments in [("lat",), ("lon",), ("time",), ("time", "W"), (["lat", "time"], "h")]:
        ours = getattr(data.efp, name)(*arguments)
        theirs = getattr(data, name)(*arguments)
        assert_like_xarray(ours, theirs)
        assert_like_xarray(
            getattr(data.sst.efp, name)(*arguments), getattr(data.sst, name)(*arguments)
        )
    lazy = getattr(chunked(rng, data.sst).efp, name)(*arguments)
    assert lazy.chunks is not None
    assert_same_bits(lazy.values, ours.sst.values)


def running_areas(y, x, axis):
    y = np.moveaxis(y, axis, -1)
    areas = np.cumsum((y[..., 1:] + y[..., :-1]) * np.diff(x) / 2, -1)
    return np.moveaxis(np.concatenate([0 * y[..., :1], areas], -1), -1, axis)


@pytest.mark.parametrize("seed", range(6))
def test_integrals_are_rounded_once(seed):
    rng, dtype = np.random.default_rng(seed), ["f8", "f4"][seed % 2]
    values = np.ldexp(rng.standard_normal((5, 2, 4)), rng.integers(-30, 30, (5, 2, 4)))
    ticks = np.cumsum(rng.integers(-(seed % 3), 9, 5)) * pick(rng, [1, 10**9, 10**16 + 1])
    depth = np.ldexp(rng.random(4), rng.integers(-40, 40, 4))
    coords = {"time": ticks.astype("M8[ns]"), "depth": ("z", depth)}
    field = xr.DataArray(values, coords, ["time", "x", "z"])
    in_time = running_areas(fractions(values), fractions(ticks.tolist()) / (86400 * 10**9), 0)
    in_both = running_areas(in_time, fractions(depth), 2)
    for data in (field, field.chunk(2)):
        for coord, exact, whole in [
            ("time", in_time, in_time[-1]),
            (["depth", "time"], in_both, in_both[-1, :, -1]),
        ]:
            running = data.efp.cumulative_integrate(coord, "D", dtype=dtype)
            assert_same_bits(running.values, rounded(exact, dtype))
            assert_same_bits(
                data.efp.integrate(coord, "D", dtype=dtype).values, rounded(whole, dtype)
            )


@pytest.mark.parametrize(
    ("values", "hours", "expected"),
    [
        ([inf, 1, 1], [0, 1, 2], [0, inf, inf]),
        ([1, inf, 1], [0, 2, 1], [0, inf, nan]),
        ([inf, 1, 1], [0, 0, 1], [0, nan, nan]),
        ([nan, 1], [0, 1], [0, nan]),
        ([nan], [1], [0.0]),
        ([True, False, True], [0, 12, 36], [0, 0.25, 0.75]),
        ([1, 1, inf, 1, 1], [0, 24, 48, 36, 60], [0, 1, inf, nan, nan]),
        ([24j, 24], [0, 1], [0, 0.5 + 0.5j]),
        (pd.array([24, 24, None], "Int64"), [0, 1, 2], [0, 1, nan]),
    ],
)
def test_integrals_of_special_values(values, hours, expected):
    series = xr.DataArray(values, {"t": np.array(hours, "m8[h]").astype("m8[s]")}, "t")
    assert_same_bits(series.efp.cumulative_integrate("t", "D").values, np.array(expected))
    assert_same_bits(series.efp.integrate("t", "D").values, np.array(expected[-1]))
    if isinstance(values, list):
        assert_same_bits(
            series.chunk(2).efp.cumulative_integrate("t", "D").values, np.array(expected)
        )
    assert series[:0].efp.integrate("t", "D") == 0


@pytest.mark.parametrize(("step", "value"), [(1e300, 1e-305), (1e-300, 1e305), (1e200, 0.0)])
def test_cells_beyond_the_range_of_doubles(step, value):
    x = np.array([0, 1, 3]) * step
    field = xr.DataArray(np.arange(9.0).reshape(3, 3) * value, {"x": x, "y": x}, ["x", "y"])
    exact = running_areas(running_areas(fractions(field.values), fractions(x), 0), fractions(x), 1)
    assert_same_bits(field.efp.cumulative_integrate(["x", "y"]).values, rounded(exact, "f8"))
    assert_same_bits(field.efp.integrate(["x", "y"]).values, rounded(exact, "f8")[-1, -1])


@pytest.mark.parametrize("seed", range(8))
def test_running_integrals_hand_on_any_total(seed):
    rng = np.random.default_rng(seed)
    dtype, spread = [("f8", 1020), ("f4", 100), ("f8", 60), ("i8", 60)][seed % 4]
    values = np.ldexp(rng.uniform(-1, 1, (3, 9, 2)), rng.integers(-spread, spread, (3, 9, 2)))
    values, hours = values.astype(dtype), np.cumsum(rng.integers(-(seed // 4), 60, 9))
    if spread > 1000:  # a total that passes the doubles, and comes back
        values[0, :, 0], hours = np.repeat([1e308, -1e308, 1], 3), np.arange(9) * 5
    exact = rounded(running_areas(fractions(values), fractions(hours.tolist()) / 24, 1), "f8")
    field = xr.DataArray(values, {"t": hours.astype("m8[h]").astype("m8[s]")}, ["x", "t", "y"])
    for data in (field, field.chunk(t=2, x=2)):
        assert_same_bits(data.efp.cumulative_integrate("t", "D").values, exact)
        assert_same_bits(data.efp.integrate("t", "D").values, exact[:, -1])


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize("scale", ["tiny", "one", "huge"])
def test_integrals_in_days_at_and_beside_ties(dtype, scale):
    """The first step gives a value, the next two half its last place, and the last a nudge."""
    rng, info = np.random.default_rng(0), np.finfo(dtype)
    exponent = {"tiny": info.minexp - 3, "one": 0, "huge": info.maxexp - 8}[scale]
    first = np.ldexp(rng.uniform(1, 2, 40), exponent).astype(dtype)
    halves = np.spacing(first).astype("f8") * 8
    nudges = np.ldexp(halves, -rng.integers(20, 90, 40)) * rng.integers(-1, 2, 40)
    values = np.stack([first.astype("f8") * 16, 0 * halves, halves / 2, 0 * halves, nudges])
    hours = np.array([0, 3, 6, 9, 10])
    field = xr.DataArray(values, {"t": hours.astype("m8[h]").astype("m8[s]")}, ["t", "x"])
    exact = rounded(running_areas(fractions(values), fractions(hours.tolist()) / 24, 0), dtype)
    for data in (field, field.copy(data=np.asfortranarray(values)), field.chunk(t=2)):
        assert_same_bits(data.efp.cumulative_integrate("t", "D", dtype=dtype).values, exact)
        assert_same_bits(data.efp.integrate("t", "D", dtype=dtype).values, exact[-1])


def test_errors_of_integrals():
    data = draw_dataset(np.random.default_rng(0))
    gap = xr.DataArray([1, 2], {"t": np.array([0, "NaT"], "M8[s]")})
    for error, text, call in [
        (ValueError, "not a variable", lambda: data.efp.integrate("level")),
        (ValueError, "1-D", lambda: data.efp.integrate("basin")),
        (ValueError, "two of the", lambda: data.efp.integrate(["time", "phase"])),
        (ValueError, "finite", lambda: data.efp.integrate(["lat", "phase"])),
        (ValueError, "no fixed length", lambda: data.efp.integrate("time", "M")),
        (ValueError, "datetime_unit", lambda: data.efp.integrate("time", "days")),
        (ValueError, "datetime_unit", lambda: data.efp.integrate("time", "0D")),
        (TypeError, "floating", lambda: data.efp.integrate("time", "W", dtype=int)),
        (ValueError, "NaT", lambda: gap.efp.integrate("t")),
        (TypeError, "for numbers", lambda: gap.t[:1].efp.integrate("t")),
    ]:
        with pytest.raises(error, match=text):
            call()


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("name", ["sum_of_weights", "sum_of_squares"])
def test_sums_of_weighted_like_xarray(name, seed):
    rng = np.random.default_rng(seed)
    field = draw_dataset(rng).sst
    weights = draw_weights(rng, field)
    weights = [weights, weights > 0.5, (weights * 3).astype("i2")][seed % 3]
    dim = pick(rng, [None, "lat", ["time", "lon"]])
    options = {"skipna": seed > 1} if name == "sum_of_squares" else {}
    ours = getattr(field.efp.weighted(weights), name)(dim, **options)
    with no_accelerators():
        theirs = getattr(field.weighted(weights), name)(dim, **options)
    xr.testing.assert_allclose(ours, theirs, rtol=1e-3, atol=1e-3)
    # With integer weights, xarray's dtype depends on its version.
    dtype = np.result_type(field, weights) if weights.dtype.kind == "i" else theirs.dtype
    assert_like_xarray(ours, theirs.copy(data=ours.values.astype(dtype)))
    lazy = getattr(chunked(rng, field).efp.weighted(weights), name)(dim, **options)
    xr.testing.assert_identical(lazy.compute(), ours)


@pytest.mark.parametrize("scale", [0, 505, 600, -520, -600])
@pytest.mark.parametrize("dtype", ["f8", "f4"])
def test_sum_of_squares_is_rounded_once(scale, dtype):
    rng = np.random.default_rng(1)
    values = np.ldexp(1e3 + rng.standard_normal((2, 6, 5)), scale)
    weights = xr.DataArray(rng.standard_normal(5), dims="i")
    w, x = fractions(weights.values), fractions(values)
    exact = ((x - (x * w).sum(-1, keepdims=True) / w.sum()) ** 2 * w).sum(-1)
    real, imag = (xr.DataArray(part, dims=["j", "i"]) for part in values)
    for data, expected in [(real, exact[0]), (real + 1j * imag, exact.sum(0))]:
        ours = data.efp.weighted(weights).sum_of_squares("i", dtype=dtype)
        assert_same_bits(ours.values, rounded(expected, dtype))
