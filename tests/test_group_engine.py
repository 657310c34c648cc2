"""The bins, tiles and short cuts of sums by group, on data that sits at their limits."""

import contextlib
import functools
import math
import threading
from fractions import Fraction

import numpy as np
import oracle
import pytest
import skewness_oracle
from differential.arguments import Subclass
from generate import relaid
from oracle import assert_same_bits

import efp
from efp import _core


def assert_groups(name, a, ids, weights=None):
    result = getattr(efp, name)(a, dtype=np.float64, by=ids, weights=weights)
    for group, found in enumerate(result):
        own = ids == group
        chosen = None if weights is None else weights[own]
        assert_same_bits(found, oracle.reduction(name, a[own], weights=chosen))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("order", [np.asarray, np.sort])
def test_the_last_bit_counts_at_every_distance_from_the_top(dtype, order, kernel):
    """All but that bit cancels, so no rounding can hide its loss."""
    rng = np.random.default_rng(0)
    odd = np.nextafter(np.ones(1, dtype), 2) * np.exp2(-np.arange(100), dtype=dtype)
    large = np.repeat([1, -1], 60).astype(dtype)
    a = np.concatenate([large, odd, -np.exp2(-np.arange(100), dtype=dtype)])
    ids = np.concatenate([np.zeros(120, int), np.arange(200) % 100])
    a, ids = np.repeat(a, 3), np.repeat(ids, 3)
    places = rng.permutation(a.size) if order is np.asarray else np.argsort(ids)
    a, ids = a[places], ids[places]
    assert_groups("sum", a, ids)
    assert_groups("sum", a, ids, np.full(a.size, np.nextafter(np.ones((), dtype), 0)))
    assert_groups("sum", a, ids, abs(a))
    assert_groups("var", abs(a), ids)


@pytest.mark.parametrize(
    "scale", [2.0**-1074, 2.0**-1000, 2.0**-540, 2.0**-410, 2.0**478, 2.0**958]
)
def test_values_at_the_ends_of_the_range(scale, kernel):
    rng = np.random.default_rng(0)
    a, ids = rng.standard_normal(150) * 8 * scale, rng.integers(3, size=150)
    a[::7] = 0
    assert_groups("sum", a, ids)
    assert_groups("std", a, ids)
    assert_groups("mean", a, ids, abs(a[::-1]))


@pytest.mark.parametrize("decades", [16, -16])
@pytest.mark.parametrize("run", [1, 50])
def test_values_that_grow_or_shrink_and_cancel(decades, run, kernel):
    rng = np.random.default_rng(0)
    a = rng.standard_normal(5000) * np.geomspace(1, 10.0**decades, 5000)
    a = rng.permuted(np.stack([a, -a]), axis=0).T.ravel()  # pairs that cancel
    a[::997] = np.nan
    ids = np.repeat(rng.integers(-1, 2, 5000 // run), 2 * run)
    assert_groups("nanmean", a, ids)
    assert_groups("nanvar", a[:4000], ids[:4000])


def counted(name, call):
    """The result of a call, and how often it took a loop."""
    _core.set_switches((), True)
    try:
        result = call()
        return result, next(count for own, _, count in _core.counted_loops() if own == name)
    finally:
        _core.set_switches((), False)


def exact_sums(terms, ids):
    sums = [Fraction()] * (ids.max() + 1)
    for term, group in zip(terms, ids.tolist(), strict=True):
        sums[group] += term
    return sums


def test_runs_of_every_length_lose_no_error(kernel):
    """A second run of each group takes back all but the last bits of the first."""
    rng = np.random.default_rng(0)
    ids = np.repeat(np.arange(130), np.arange(1, 131))
    a = rng.standard_normal(ids.size) * np.exp2(rng.integers(-20, 20, ids.size))
    a, ids = np.append(a, -a.astype("f4")), np.append(ids, ids)
    sums, runs = counted("GROUP_RUNS", lambda: efp.sum(a, by=ids))
    assert runs > 0
    assert_same_bits(sums, np.array(exact_sums(map(Fraction, a), ids), float))


@pytest.mark.parametrize("value", [2 - 2.0**-33, 1 + 2.0**-34 - 2.0**-52])
def test_a_class_of_exponents_is_emptied_before_it_rounds(value):
    """Each value has the largest or the finest part that its class can hold."""
    n = 4_400_003
    a, ids = np.full(n + 1, value), (np.arange(n + 1) % 11 == 1).astype(int)
    a[::5] = 1 + 2.0**-34 - 2.0**-52
    a[-1], ids[-1] = 0, 0
    total = sum(Fraction(x) * int(((a == x) & (ids == 0)).sum()) for x in {a[0], value})
    a[-1] = -float(total)
    sums, blocks = counted("GROUP_EXPONENTS", lambda: efp.sum(a, by=ids))
    assert blocks > 0
    assert sums[0] == float(total + Fraction(a[-1]))


@pytest.mark.parametrize("name", skewness_oracle.NAMES)
@pytest.mark.parametrize("dtype", ["f8", "i8"])
def test_each_group_of_powers_has_its_own_pivot(name, dtype, kernel):
    """Means that are far apart cancel nothing. What is left out comes first, and is no pivot."""
    rng = np.random.default_rng(0)
    ids = rng.permutation(2400) % 6
    spreads = rng.standard_normal(ids.size) * (ids > 0) * 1e4
    a = ((ids - 2) * 2**60).astype(dtype) + spreads.astype(dtype)
    kept = np.arange(ids.size) > 30
    found, passes = counted("GROUPS_IN_DIGITS", lambda: getattr(efp, name)(a, by=ids, where=kept))
    assert passes == 0
    expected = [skewness_oracle.reduction(name, a[kept & (ids == i)], 0, float) for i in range(6)]
    assert_same_bits(found, expected)


def test_nan_is_skipped_in_blocks_after_those_that_have_none():
    a, ids = np.ones(40_000), np.arange(40_000) % 3
    a[[3000, 5001, 30_000, 39_999]] = np.nan
    assert efp.nansum(a, by=ids).tolist() == [13_330, 13_333, 13_333]
    assert efp.nanmean(a, by=ids).tolist() == [1, 1, 1]


@pytest.mark.parametrize("share", [0.002, 0.5, 1])
@pytest.mark.parametrize("axis", [0, 1])
def test_unproved_groups_are_read_once_more(share, axis, kernel):
    """Three sizes cancel, which is more than a bin holds."""
    rng = np.random.default_rng(0)
    groups, sizes = 1500, np.array([1e90, 1e60, 1e30, 1, -1e90, -1e60, -1e30])
    left, is_hard = rng.standard_normal((groups, 2)), rng.random((groups, 2)) < share
    a = np.where(sizes[:, None, None] == 1, left, sizes[:, None, None] * is_hard).reshape(-1, 2)
    ids = np.tile(np.arange(groups), sizes.size)
    a = a if axis == 0 else a.T.copy()
    sums, passes = counted("GROUPS_IN_DIGITS", lambda: efp.sum(a, axis, by=ids))
    assert passes == 1
    assert_same_bits(sums, left if axis == 0 else left.T)


@pytest.mark.parametrize("repeats", [1, 40])
def test_an_overflow_is_not_taken_for_poison(repeats, kernel):
    big = np.finfo(float).max
    groups = [[big, big, -big], [big, big, -np.inf], [big, big, 1], [1, np.inf, 2], [1, 2, 4]]
    a = np.pad(groups, [(0, 0), (0, repeats - 1)])
    ids = np.repeat(np.arange(len(a)), a.shape[1])
    assert efp.sum(a.ravel(), by=ids).tolist() == [big, -np.inf, np.inf, np.inf, 7]
    for name in ("sum", "mean", "std"):
        assert_groups(name, a.ravel(), ids, np.full(a.size, 4.0))


def test_an_infinite_weight_meets_a_whole_integer():
    a, ids = np.array([2**60, -(2**60), 0, 2**60 + 1]), np.arange(4)
    assert_groups("sum", a, ids, np.array([np.inf, np.inf, np.inf, 1]))


def test_the_sign_of_poison_in_a_complex_product():
    sums = efp.sum([complex(1, np.inf), 1j], weights=[1 + 1j, 1j], by=[0, 1])
    assert sums.tolist() == [complex(-np.inf, np.inf), -1]


@pytest.mark.parametrize("order", [np.asarray, np.sort])
def test_unrounded_totals_of_every_size(order, kernel):
    """One page of digits takes enough of these to need a carry."""
    rng = np.random.default_rng(0)
    a = rng.standard_normal(40_000) * np.exp2(rng.integers(-1070, 1020, 40_000))
    a[:4], ids = [np.nan, np.inf, np.inf, -np.inf], order(rng.integers(3, size=a.size))
    weights = np.exp2(rng.integers(-600, 600, a.size)) / 3
    for own in (None, weights):
        totals = efp.accumulate(a, by=ids, weights=own)
        for group in range(3):
            assert totals[group] == efp.accumulate(a, weights=own, where=ids == group)
    chosen = slice(4, 300)
    assert_groups("std", a[chosen], ids[chosen] - ids[chosen].min(), weights[chosen])


@pytest.mark.parametrize("seed", range(40))
def test_shared_ids_in_any_layout_give_a_reduction_for_each_group(seed):
    rng = np.random.default_rng(seed)
    shape = rng.permutation([rng.choice(n) for n in ([2, 3, 9], [5, 20, 70], [40, 300])])
    axes = tuple(sorted(rng.choice(3, rng.choice([1, 1, 2]), replace=False).tolist()))
    lengths = [n if i in axes else 1 for i, n in enumerate(shape)]
    ids = rng.integers(-1, 4, math.prod(lengths))
    ids = [ids, np.sort(ids), np.arange(ids.size) % 4][seed % 3].reshape(lengths)
    a = relaid(rng, (100 * rng.standard_normal(shape)).astype(rng.choice(["f4", "f8", "i2"])))
    where = rng.random([rng.choice([1, n]) for n in shape]) < rng.choice([0.8, 1])
    weights = rng.random([rng.choice([1, n]) for n in shape]) if seed % 2 else None
    function = rng.choice([efp.sum, efp.mean, efp.std])
    options = {"weights": weights, "keepdims": True}
    each = [function(a, axes, where=where & (ids == i), **options) for i in range(4)]
    result = function(a, axes, where=where, by=ids, groups=4, **options)
    assert_same_bits(result, np.concatenate(each, axes[0]))


@pytest.mark.parametrize("dtype", ["f4", "f8", ">f4", "i2", "i8"])
@pytest.mark.parametrize("seed", range(6))
def test_the_short_cut_has_numpy_s_edges_and_bins(dtype, seed, kernel):
    rng = np.random.default_rng(seed)
    bins = int(rng.choice([1, 7, 30, 1000]))
    ends = [None, (-3, 300), (-0.7, 123.4)][seed % 3]
    x = (rng.standard_normal(200) * 90).astype(dtype)
    edges = np.histogram_bin_edges(x, bins, ends)
    near = np.concatenate([edges, np.nextafter(edges, np.inf), np.nextafter(edges, -np.inf)])
    x = np.concatenate([x, near.clip(x.min(), x.max())]).astype(dtype)
    table = np.stack([x, x[::-1], np.roll(x, 1)], 1).astype(dtype)
    for own, wanted in [
        (efp.histogram(x, bins, ends), np.histogram(x, bins, ends)),
        (efp.histogram(x, edges**3.0), np.histogram(x, edges**3.0)),
        (
            efp.histogram2d(x, x[::-1], (bins, 3), [ends] * 2),
            np.histogram2d(x, x[::-1], (bins, 3), [ends] * 2),
        ),
        (efp.histogramdd(table, 5, [ends] * 3)[:1], np.histogramdd(table, 5, [ends] * 3)[:1]),
    ]:
        for found, expected in zip(own, wanted, strict=True):
            assert_same_bits(found, expected)


def test_long_integers_meet_float_edges_exactly():
    x = np.array([2**53 + 3, 2**53 + 1, 2**62 - 1])
    edges = np.array([0, 2.0**53 + 4, 2.0**62, 1e19])
    for given in (x, x.view(Subclass)):
        assert efp.histogram(given, edges)[0].tolist() == [2, 1, 0]


@pytest.mark.parametrize("shape", [(100_000,), (3000, 64)])
@pytest.mark.parametrize("dtype", ["i8", "i4"])
def test_ids_that_change_during_a_call_stay_within_bounds(shape, dtype):
    """Each element lands in some group or in none, unless the call is refused."""
    a, ids, is_done = np.ones(shape), np.zeros(shape[0], dtype), threading.Event()
    states = [np.full_like(ids, value) for value in (np.iinfo(dtype).max // 4, 0, -1, 3, 0)]

    def change():
        while not is_done.is_set():
            for state in states:
                ids[:] = state

    thread = threading.Thread(target=change)
    thread.start()
    try:
        for _ in range(150):
            with contextlib.suppress(ValueError):
                sums = efp.sum(a, 0, by=ids, groups=4)
                assert ((sums >= 0) & (sums.sum(0) <= shape[0])).all()
    finally:
        is_done.set()
        thread.join()


@pytest.mark.parametrize("name", ["sum", "nansum", "mean", "nanmean", "var", "nanstd"])
@pytest.mark.parametrize("dtypes", [("f4", "f4"), (">f4", "f8"), ("f8", "f4"), ("f8", "f8")])
def test_groups_of_one_value(name, dtypes, kernel):
    values = [0.0, -0.0, 0.1, -1e-45, -1e-300, 5e-324, 3e38, 1e300, np.inf, -np.inf, -np.nan]
    with np.errstate(over="ignore"):
        line = np.array(values).astype(dtypes[0])
    expected = [oracle.reduction(name, x[None], dtype=dtypes[1]) for x in line]
    function, field = getattr(efp, name), np.tile(line, (3, 100)).astype(dtypes[0])
    assert_same_bits(function(line, dtype=dtypes[1], by=np.arange(line.size)), expected)
    for a, axis in [(field, 0), (field.T.copy(), 1)]:
        result = function(a, axis, dtypes[1], by=[2, 0, 1])
        assert_same_bits(np.moveaxis(result, axis, 0), np.tile(expected, (3, 100)))


@pytest.mark.parametrize("shape", [(3, 2100), (40, 3, 30), (3, 3, 300)])
@pytest.mark.parametrize("dtype", ["f8", "i8"])
def test_groups_of_one_row_follow_the_options(shape, dtype):
    a, axis = (2.0**55 * np.random.default_rng(0).random(shape)).astype(dtype), len(shape) - 2
    if dtype == "f8":
        a.flat[5], a.flat[-9:-7] = np.nan, np.inf
    for function, options in [
        (efp.sum, {"initial": 3}),
        (efp.sum, {"dtype": "f2"}),
        (efp.nansum, {"min_count": 1}),
        (efp.nanmean, {}),
        (efp.var, {}),
        (efp.nanstd, {"ddof": 1}),
    ]:
        call = functools.partial(function, a, axis, by=[1, 2, 0], **options)
        result, tiles = counted("GROUPS_OF_ONE_ROW", call)
        assert tiles > 0
        assert_same_bits(result, function(a.take([2, 0, 1], axis)[None], 0, **options))


@pytest.mark.parametrize("scale", [2.0**-490, 2.0**-476, 2.0**-8, 1, 2.0**7, 2.0**459, 2.0**470])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_squares_by_class_of_exponent_lose_no_bit(scale, dtype, kernel):
    rng = np.random.default_rng(0)
    scale = scale ** (1 if dtype == "f8" else 1 / 4)
    a = (scale * rng.standard_normal(12_000) * (rng.random(12_000) < 0.9)).astype(dtype)
    ids = rng.integers(-1, 3, a.size)
    a[(ids == 2) & (rng.random(a.size) < 0.01)] = np.nan
    totals = efp.moments(a, by=ids)
    deviations = efp.std(a, dtype=float, by=ids)
    for group in range(3):
        own = efp.moments(a[ids == group])
        assert totals[group] == own
        assert_same_bits(deviations[group], own.std(dtype=float))


def test_a_weight_of_one_is_not_a_single_value():
    a, options = np.tile([[1.0], [3.0]], 20), {"weights": np.full((2, 1), 0.5)}
    assert (efp.var(a, 0, **options) == 1).all()
    assert (efp.var(a, 0, by=[0, 0], **options) == 1).all()
    assert (efp.moments(a, 0, **options).var() == 1).all()
