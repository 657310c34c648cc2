"""Moving sums and means with window_weights. The differential test has the random cases."""

import filter_oracle
import numpy as np
import oracle
import pytest
from differential.expected import assert_result, round_all
from differential.tuning import tuned
from numpy.lib.stride_tricks import sliding_window_view

import efp
from efp import _core


def test_a_mean_at_a_gap_divides_by_the_weights_that_count():
    found = efp.moving_mean([1, np.nan, 7], 3, window_weights=[1, 2, 3], skipna=True, min_count=1)
    assert found.tolist() == [5.5]


def test_the_first_weight_belongs_to_the_earliest_value():
    options = {"window_weights": [1, 10, 100, 1000], "min_count": 1}
    assert efp.moving_sum([1, 2, 3], 4, align="right", **options).tolist() == [1000, 2100, 3210]
    assert efp.moving_sum([1, 2, 3], 4, align="center", **options).tolist() == [2100, 3210, 321]


def test_a_weight_of_zero_does_not_hide_poison():
    found = efp.moving_sum([1, np.inf, 1, 1], 3, window_weights=[-1, 0, 1])
    oracle.assert_same_bits(found, [np.nan, -np.inf])


def test_a_mean_whose_weights_cancel_is_nan():
    assert np.isnan(efp.moving_mean(np.arange(200.0), 3, window_weights=[-1, 0, 1])).all()


@pytest.mark.parametrize(
    ("dtype", "weights", "result"),
    [
        ("f4", [0.1, 0.2], "f4"),
        ("c8", [0.1, 0.2], "c8"),
        ("i2", [1, 2], "i8"),
        ("u1", [1, 2], "u8"),
        ("u1", [1, -2], "i8"),
        ("i2", [1.0, 2.0], "f8"),
    ],
)
def test_dtype_of_a_sum(dtype, weights, result):
    assert efp.moving_sum(np.ones(3, dtype), 2, window_weights=weights).dtype == result


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"window_weights": [1, 2, 1]}, ValueError, "2 places"),
        ({"window_weights": [[1, 2]]}, ValueError, "2 places"),
        ({"window_weights": [1, np.nan]}, ValueError, "finite"),
        ({"window_weights": [1, 2**53 + 1]}, ValueError, "exactly"),
        ({"window_weights": [1, 1j]}, TypeError, "real"),
        ({"window_weights": ["a", "b"]}, TypeError, "real"),
        ({"window_weights": np.ma.array([1, 2], mask=[0, 1])}, (TypeError, ValueError), "mask"),
        ({"window_weights": [1, 2], "times": [0, 1, 2]}, ValueError, "times="),
    ],
)
def test_refusals(options, error, words):
    with pytest.raises(error, match=words):
        efp.moving_mean([1.0, 2, 3], 2, **options)


def field(kind, shape):
    rng = np.random.default_rng(0)
    a = rng.standard_normal(shape)
    if kind == "rain":
        return a**2 * (rng.random(shape) < 0.15)
    if kind == "decay":
        return np.exp(-np.indices(shape).prod(0) / 60)
    if kind != "normal":  # a loop that reads in place has to stop here, or to settle NaN
        a[-9:, -70:] = {"fill": 9.969209968386869e36, "land": -np.nan, "inf": np.inf}[kind]
    return a


@pytest.mark.parametrize("kind", ["normal", "rain", "decay", "fill", "land", "inf"])
@pytest.mark.parametrize("taps", [[1, 2, 1], [0.23, 0.54, 0.23], np.sinc(np.arange(-6, 7) / 3)])
@pytest.mark.parametrize("dtype", ["f8", "f4"])
def test_large_fields_agree_with_weighted_reductions(kernel, kind, taps, dtype):
    a, taps = field(kind, (24, 1100)).astype(dtype), np.array(taps)
    for name, axis in [("sum", 0), ("mean", 1), ("mean", 0), ("sum", 1)][
        :: 1 if kernel != "generic" else 3
    ]:
        views = sliding_window_view(a, len(taps), axis)
        oracle.assert_same_bits(
            getattr(efp, f"moving_{name}")(a, len(taps), axis, window_weights=taps),
            getattr(efp, name)(views, -1, dtype, weights=taps),
        )


@pytest.mark.parametrize("taps", [[1, 2, 1], [0.25, 0.5, 0.25], [0.1, 0.1], [1, 4, 6, 4, 1]])
@pytest.mark.parametrize("dtype", ["f8", "f4"])
@pytest.mark.parametrize("step", [1, 2])
def test_ties_from_weights_of_few_bits_need_no_second_sum(request, taps, dtype, step):
    request.addfinalizer(lambda: _core.set_switches((), False))
    a = (280 + field("normal", (9, 400))).astype(dtype)[:, ::step]
    _core.set_switches((), True)
    efp.moving_mean(a, len(taps), window_weights=taps)
    counts = {name: count for name, _, count in _core.counted_loops()}
    assert counts["FILTER_FROM_ANCHOR" if step > 1 else "FILTER_IN_PLACE"] > 0
    assert counts["CHECKED_FILTER"] == counts["FILTER_IN_DIGITS"] == 0


@pytest.mark.parametrize("dtype", ["f8", "c16"])
def test_a_long_window_with_short_ends_on_threads(dtype):
    a, taps = field("normal", (90,)).astype(dtype), field("rain", (131,)) + 0.5
    exact, _ = filter_oracle.exact_filter("mean", a, None, True, 0, taps, 65, 1)
    with tuned(_core.kernel(), threads=3, size=1):
        found = efp.moving_mean(a, 131, window_weights=taps, align="center", min_count=1)
    assert_result(found, round_all(exact, dtype))


@pytest.mark.parametrize("dtype", ["f4", "f8", ">f4", "i4"])
@pytest.mark.parametrize("tap", [1, -0.1, 2.0**-1060, 1e300, 1 + 2.0**-24 + 2.0**-52])
@pytest.mark.parametrize("name", ["sum", "mean"])
def test_one_weight_in_any_layout(kernel, dtype, tap, name):
    values = [0, 1, -3, 7, 2**24 - 1] + [-0.0, 1e-40, -3e38, -np.inf, -np.nan] * (dtype != "i4")
    a = np.resize(np.array(values, dtype), (3, 19))
    exact, _ = filter_oracle.exact_filter(name, a, None, True, 0, [tap])
    expected = round_all(exact, np.dtype("f4" if "f4" in dtype else "f8"))
    for index in [np.s_[:, :], np.s_[:, ::-1], np.s_[:, :3], np.s_[::-1, ::2]]:
        found = getattr(efp, f"moving_{name}")(a[index], 1, 0, window_weights=[float(tap)])
        assert_result(found, expected.part(index))


@pytest.mark.parametrize(
    "taps", [[1, 2, 1], (1.0, 2, 1), np.array([1, 2, 1]), np.array([1.0, 0, 2, 0, 1])[::2]]
)
def test_weights_in_any_form_take_or_leave_the_short_cut(taps):
    a = np.array([1e16, 4, -1e16, 0])
    assert efp.moving_sum(a, 3, window_weights=taps).tolist() == [8, 4 - 2e16]
    with pytest.raises(ValueError, match="one weight for each"):
        efp.moving_sum(a, 2, window_weights=taps)
    with pytest.raises(ValueError, match="finite"):
        efp.moving_sum(a, 3, window_weights=np.multiply(taps, np.inf))
