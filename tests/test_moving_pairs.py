"""Moving covariances and correlations at the usual sizes, and their arguments."""

import numpy as np
import pair_oracle
import pytest
from oracle import assert_same_bits

import efp
from efp import _core

NAMES = ["covariance", "correlation"]


def field(rng, kind, shape):
    values = rng.standard_normal(shape) + {"offset": 288, "gaps": 3}.get(kind, 0)
    rare = rng.random(shape) < 0.002
    if kind == "rain":
        return np.where(rng.random(shape) < 0.05, values**2, 0)
    if kind == "whole":
        return np.round(2 * values).astype("f4")
    return np.where(
        rare, {"gaps": np.nan, "fill": 9.97e36, "inf": np.inf}.get(kind, values), values
    )


@pytest.mark.parametrize("kind", ["plain", "offset", "rain", "whole", "gaps", "fill", "inf"])
@pytest.mark.parametrize(
    ("shape", "axis", "window"), [((9000,), 0, 4), ((400, 21), 0, 40), ((17, 1200), 1, 130)]
)
@pytest.mark.usefixtures("kernel")
def test_every_window_is_the_reduction_of_its_elements(kind, shape, axis, window):
    """The reductions have loops of their own, and a few outputs are also asked of the oracle."""
    rng = np.random.default_rng(window)
    x, y, skipna = field(rng, kind, shape), field(rng, kind, shape), kind == "gaps"
    views = [np.lib.stride_tricks.sliding_window_view(a, window, axis) for a in (x, y)]
    for name in NAMES:
        found = getattr(efp, f"moving_{name}")(x, y, window, axis, skipna=skipna, min_count=0)
        assert_same_bits(found, getattr(efp, name)(*views, -1, skipna=skipna))
        sample = (*rng.integers(found.shape, size=(2, found.ndim)).T,)
        a, b = (view[sample] for view in views)
        kept = (a == a) & (b == b) if skipna else True
        assert_same_bits(found[sample], pair_oracle.reduction(name, a, b, -1, x.dtype, where=kept))


@pytest.mark.parametrize("kind", ["plain", "offset", "rain", "whole", "gaps", "inf"])
@pytest.mark.usefixtures("kernel")
def test_ordinary_covariances_need_no_second_loop(kind, request):
    request.addfinalizer(lambda: _core.set_switches((), False))
    rng = np.random.default_rng(0)
    x, y = field(rng, kind, (900, 16)), field(rng, kind, (900, 16))
    _core.set_switches((), True)
    efp.moving_covariance(x, y, 16, 0, align="right", min_count=1)
    assert {name for name, _, count in _core.counted_loops() if count} == {"PAIRS_IN_RUNS"}


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("fill", "scale"), [(9.97e36, 1), (1, 1e-200)])
@pytest.mark.usefixtures("kernel")
def test_fill_values_and_tiny_ones_need_only_a_second_attempt(name, fill, scale, request):
    request.addfinalizer(lambda: _core.set_switches((), False))
    rng = np.random.default_rng(0)
    x, y = rng.standard_normal((2, 900, 16))
    x[rng.random(x.shape) < 0.02] = fill
    _core.set_switches((), True)
    getattr(efp, f"moving_{name}")(scale * x, y, 16, 0)
    taken = {loop for loop, _, count in _core.counted_loops() if count}
    assert taken == {"PAIRS_IN_RUNS", "PAIR_RUNS_AGAIN"}


def test_a_window_too_long_for_blocks():
    rng = np.random.default_rng(0)
    x, y = rng.standard_normal((2, 150_000))
    x[-5] = 1e30  # which the runs cannot take
    for end in (-9, None):
        found = efp.moving_covariance(x[:end], y[:end], 149_000)
        assert found[0] == efp.covariance(x[:149_000], y[:149_000])
        assert found[-1] == efp.covariance(x[:end][-149_000:], y[:end][-149_000:])


def test_a_series_against_a_field():
    rng = np.random.default_rng(0)
    series, fields = rng.standard_normal((50, 1)), rng.standard_normal((50, 3)).astype("f4")
    expected = np.stack([efp.moving_correlation(series[:, 0], a, 7) for a in fields.T], 1)
    assert_same_bits(efp.moving_correlation(series, fields, 7, 0), expected)
    assert_same_bits(efp.moving_correlation(fields, series, 7, 0), expected)
    with pytest.raises(ValueError, match="ambiguous"):
        efp.moving_correlation(series[:, 0], fields, 7, 0)


@pytest.mark.parametrize(
    ("arguments", "kind", "words"),
    [
        ({"x": [1j, 2, 3]}, TypeError, "x must be real"),
        ({"y": [1, 2]}, ValueError, "broadcast"),
        ({"window": 4}, ValueError, "longer than the axis"),
        ({"dtype": int}, TypeError, "floating"),
    ],
)
def test_refusals(arguments, kind, words):
    with pytest.raises(kind, match=words):
        efp.moving_covariance(**{"x": np.ones(3), "y": np.ones(3), "window": 2} | arguments)
