"""Skewness, kurtosis and RMSE: what the differential test seldom or never draws."""

import functools
import math
import threading
from fractions import Fraction

import numpy as np
import pair_oracle
import pytest
import skewness_oracle
from differential.tuning import tuned
from near_tie_solver import offset_from_tie
from oracle import assert_same_bits

import efp

each_name = pytest.mark.parametrize("name", skewness_oracle.NAMES)
HUGE = np.finfo(float).max


def normal(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


def check(name, a, axis=0, **options):
    """As a reduction, and as one group."""
    dtype = options.pop("dtype", a.dtype if a.dtype.kind == "f" else float)
    where = (a == a) | (not options.get("skipna"))
    own = {key: value for key, value in options.items() if key != "skipna"}
    expected = skewness_oracle.reduction(name, a, axis, dtype, **{"where": where} | own)
    function, ids = getattr(efp, name), np.zeros(a.shape, int)
    assert_same_bits(function(a, axis, dtype=dtype, **options), expected)
    assert_same_bits(function(a, axis, dtype=dtype, by=ids, **options).squeeze(axis), expected)


@each_name
@pytest.mark.parametrize("bias", [True, False])
def test_the_formulas_are_those_of_scipy(name, bias):
    peer = getattr(pytest.importorskip("scipy.stats"), name)
    a = normal(9, 4)
    for options in [{}, {"fisher": False}][: 1 + (name == "kurtosis")]:
        found = getattr(efp, name)(a, 0, bias=bias, **options)
        np.testing.assert_allclose(found, peer(a, bias=bias, **options), 1e-11)


@each_name
def test_weights_count_as_repeats(name):
    a, counts = normal(6), np.array([3, 0, 1, 2, 5, 1])
    function = getattr(efp, name)
    repeated = function(np.repeat(a, counts), bias=False)
    assert_same_bits(function(a, weights=counts, bias=False), repeated)


@pytest.mark.parametrize(("name", "fewest"), [("skew", 3), ("kurtosis", 4)])
def test_a_correction_needs_enough_values(name, fewest):
    kept = np.arange(6)[:, None] < np.arange(6)
    found = getattr(efp, name)(normal(6, 6), 0, where=kept, bias=False)
    assert np.isnan(found).tolist() == [count < fewest for count in range(6)]


def _filled_with_squares(values, squares):
    """64 integers that have this sum of squares, with the same odd moments; or else None."""
    missing = (squares - sum(v * v for v in values)) // 2
    while missing > 0:
        root = math.isqrt(missing)
        values, missing = [*values, root, -root], missing - root * root
    return [*values, *[0] * 64][:64] if missing == 0 and len(values) <= 64 else None


@functools.cache
def _ties(name, dtype):
    """With a mean of zero and a variance that is a power of four, the result is dyadic."""
    rng, ties = np.random.default_rng(0), []
    bits = (np.finfo(dtype).nmant + 4) // (3 if name == "skew" else 4)
    for _ in range(3000):
        scale = bits + int(rng.integers(-3, 1))
        a, b, c = rng.integers(1, 2 ** (scale + 1), 3).tolist()
        line = _filled_with_squares([a, b, -a - b] * 2 + [c, -c] * (c % 9), 64 * 4**scale)
        value = line and skewness_oracle.exact(name, line, [1] * 64)
        if value and offset_from_tie(Fraction(value), dtype) == 0:
            ties.append(line)
        if len(ties) == 9:
            return np.array(ties, dtype)
    raise AssertionError("too few ties")


@each_name
@pytest.mark.parametrize("dtype", ["f8", "f4"])
@pytest.mark.parametrize("mean", [0, 2**22])
@pytest.mark.usefixtures("kernel")
def test_exact_ties(name, dtype, mean):
    check(name, mean + _ties(name, dtype), 1)


@each_name
@pytest.mark.parametrize("is_weighted", [False, True])
@pytest.mark.parametrize(
    "exponents",
    [[-1074, -1030, -900, -700], [500, 700, 900, 1024], [-1074, -600, 0, 1024], [-480, 0, 512]],
)
def test_both_ends_of_the_range(kernel, name, exponents, is_weighted):
    rng = np.random.default_rng(1)
    a, weights = np.ldexp(rng.uniform(0.5, 1, (2, 9, 5)), rng.choice(exponents, (2, 9, 5)))
    a, weights = a * rng.choice([-1, 1], a.shape), weights if is_weighted else None
    check(name, a, weights=weights, bias=False)
    with tuned(kernel, threads=3, size=8):
        check(name, a, weights=weights)


@pytest.mark.parametrize("sign", [1, -1])
def test_huge_and_tiny_fourth_powers_of_opposite_signs(sign):
    """They share a place, where one borrows from the other."""
    weights = sign * np.array([1, -(2.0**-1000), 1])
    check("kurtosis", np.ldexp(1.0, [800, -1000, 799]), weights=weights)


@each_name
@pytest.mark.usefixtures("kernel")
def test_an_overflow_does_not_pass_for_poison(name):
    a = HUGE * np.random.default_rng(0).uniform(-1, 1, (70, 9))
    a[:64, :5] = -HUGE * 0.9
    a[:64, 5:] = 0.3
    a[3, 4], a[69, 7] = np.inf, np.nan
    check(name, a)
    check(name, a, skipna=True)


KINDS = {
    "a large mean": lambda noise: 1e4 + noise,
    "a drift through zero": lambda noise: noise + np.linspace(40, -3, len(noise))[:, None],
    "growth": lambda noise: noise * np.geomspace(1e-20, 1e20, len(noise))[:, None],
    "rain": lambda noise: np.maximum(noise - 2, 0) ** 2,
    "gaps": lambda noise: np.where(noise[::-1] > np.linspace(3, -3, 9), np.nan, 6 + noise),
    "a late start": lambda noise: np.where(np.indices(noise.shape)[0] < 70, np.nan, 288 + noise),
    "fill values": lambda noise: np.where(noise > 1, 1e20, noise),
    "symmetry": lambda noise: noise - noise[::-1],
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("dtype", ["f8", "f4"])
@pytest.mark.usefixtures("kernel")
def test_lines_of_several_requests(kind, dtype):
    a = KINDS[kind](normal(150, 9)).astype(dtype)
    check("skew", a, skipna=True)
    check("kurtosis", a.T.copy(), 1, skipna=True, bias=False, fisher=False)
    check("kurtosis", a.ravel(), skipna=True)
    check("skew", a, weights=np.abs(normal(150, 1)).astype(dtype), where=a == a)


@pytest.mark.parametrize("dtype", ["f8", "f4"])
@pytest.mark.parametrize("kind", ["a large mean", "growth", "a late start", "symmetry"])
def test_threads_that_share_one_output(kernel, kind, dtype):
    a = KINDS[kind](normal(300, 9)).astype(dtype).ravel()
    with tuned(kernel, threads=3, size=8):
        check("kurtosis", a, skipna=True)
        check("skew", a, skipna=True, weights=np.linspace(0, 50, len(a), dtype=dtype) ** 4)


@each_name
@pytest.mark.parametrize("start", [0, 2**40, 2**62, -(2**63)])
def test_large_integers(name, start):
    check(name, start + np.random.default_rng(0).integers(2**20, size=(70, 3)))


def test_a_long_sum_of_fourth_powers_on_a_small_stack():
    lines = [np.ldexp([0.6, -0.7, 0.9, 0.8], [-1074, 600, 0, 1024]), np.array([0.1, -3, -0.1, 3])]
    expected = [skewness_oracle.reduction(name, a) for name in skewness_oracle.NAMES for a in lines]
    found = []

    def compute():
        for function in (efp.skew, efp.kurtosis):
            for a in (np.tile(line[:, None], (1000, 9)) for line in lines):
                found.append([function(a, 0)[0], function(a, by=np.zeros(a.shape, int))[0]])

    usual = threading.stack_size(64 * 1024)
    thread = threading.Thread(target=compute)
    thread.start()
    threading.stack_size(usual)
    thread.join()
    assert_same_bits(found, np.transpose([expected, expected]))


@each_name
def test_refusals(name):
    function = getattr(efp, name)
    for arguments in [{"a": [1j, 2]}, {"a": [1, 2], "weights": [1j, 2]}]:
        with pytest.raises(TypeError, match="real"):
            function(**arguments)
    for dtype in (int, complex):
        with pytest.raises(TypeError, match="real floating dtype"):
            function([1, 2, 4], dtype=dtype)


@pytest.mark.parametrize("dtype", ["f8", "f4"])
@pytest.mark.parametrize("error", [0, 1e-12, 1e-4, 1e4])
@pytest.mark.usefixtures("kernel")
def test_rmse_of_forecasts(dtype, error):
    truth = 1e4 + normal(40, 37)
    x, y = truth.astype(dtype), (truth + error * normal(40, 37, seed=1)).astype(dtype)
    x[::7, ::3] = y[::5, ::4] = np.nan
    kept, area = ~np.isnan(x + y), np.abs(normal(40, 1)).astype(dtype)
    for axis, weights in [(0, None), (1, None), (None, None), (0, area), (1, area)]:
        expected = pair_oracle.reduction("rmse", x, y, axis, dtype, weights=weights, where=kept)
        assert_same_bits(efp.rmse(x, y, axis, weights=weights, skipna=True), expected)


@pytest.mark.usefixtures("kernel")
def test_rmse_at_the_ends_of_the_range():
    x = np.array([[HUGE, HUGE, 5e-324, 1e-170, np.inf, 2.0**53], [0, HUGE, 0, 1e-171, 0, 2.0**53]])
    y = np.array([[-HUGE / 4, -HUGE, -5e-324, 0, 1, -1], [0, -HUGE, 0, -1e-170, 0, -1]])
    assert_same_bits(efp.rmse(x, y, 0), pair_oracle.reduction("rmse", x, y, 0))
    assert efp.rmse([2**63 - 1, -(2**63)], [2**63 - 4, 3 - 2**63]) == 3
