"""Accumulators and moments: arithmetic, indexing, storage and the transport."""

import copy
import itertools
import pickle
import sys
import zlib
from fractions import Fraction

import numpy as np
import pytest
from numpy import inf, nan
from oracle import assert_same_bits

import efp
from efp import Accumulator, accumulate

GRID = np.arange(600.0).reshape(20, 30) / 7


def test_arithmetic_is_exact():
    total = 3 - (accumulate([0.1, 1e300]) - 1e300 + np.float32(0.1) + 10**40 + Fraction(1, 2**99))
    parts = [Fraction(0.1), Fraction(float(np.float32(0.1))), 10**40, Fraction(1, 2**99)]
    assert total.as_fraction() == 3 - sum(parts)
    assert (-total).as_fraction() == sum(parts) - 3
    assert total + 5e-324 != total
    with pytest.raises(TypeError, match="binary"):
        total + Fraction(1, 3)


def test_broadcasting_and_in_place_updates():
    sums = same = Accumulator((20, 30))
    sums += GRID[0]
    sums.add(GRID, 1, keepdims=True)
    sums -= GRID[0]
    assert sums is same
    assert np.all(sums == accumulate(GRID, 1, keepdims=True))
    assert (GRID + Accumulator()).shape == (20, 30)
    before = sums.to_bytes()
    for bad, error in [
        (np.ones(7), ValueError),
        (np.ones((2, 20, 30)), ValueError),
        ("text", TypeError),
        (efp.moments([1.0]), TypeError),
    ]:
        with pytest.raises(error):
            sums += bad
    assert sums.to_bytes() == before


@pytest.mark.parametrize(
    "index", [3, -1, (2, 5), np.s_[::-3, 4:9], np.s_[..., None, 2], GRID > 40, ([1, 5], [2, 2]), ()]
)
def test_indexing_follows_numpy(index):
    sums, plain = accumulate(GRID, ()), GRID.copy()
    part = sums[index]
    assert_same_bits(part.value(), GRID[index])
    part += 1
    assert np.all(sums == GRID)
    sums[index] += 1e300
    sums[index] -= 1e300
    assert np.all(sums == GRID)
    sums[index] = plain[index] = -2.5
    assert_same_bits(sums.value(), plain)


@pytest.mark.parametrize("make", [accumulate, efp.moments])
def test_an_update_of_a_part_is_never_lost(make):
    totals, one = make(np.ones((2, 2, 2)), ()), make(1.0)
    before = totals.to_bytes()
    parts = [totals[0], totals[0][1], totals[..., 0, 0], next(iter(totals))]
    for part in parts + ([totals.real, totals.imag[0]] if make is accumulate else []):
        with pytest.raises(TypeError, match="single index"):
            part[0] += one
        with pytest.raises(TypeError, match="single index"):
            part.add(np.ones(3))
        part.copy().add(1.0)[0] += one
    assert totals.to_bytes() == before
    totals = totals[0, 0]  # nothing else could have been meant to change
    totals.add(1.0)[0] += one
    assert np.all(totals == make(np.ones(5), by=[0, 0, 0, 1, 1]))


def test_drawn_indices_follow_numpy():
    rng = np.random.default_rng(5)
    plain = np.arange(3.0 * 4 * 3 * 5).reshape(3, 4, 3, 5)
    sums = accumulate(plain, ())
    entries = [1, -2, np.int8(2), None, ..., True, False, [], [0, -1], [[2], [0]], np.array(1)]
    entries += [slice(None), slice(None, None, -2), slice(1, 1), [True, False, True], 7]
    entries += [plain[0, :, :, 0] % 2 == 0, np.array([1, 2], np.uint8), np.True_]
    taken = 0
    for _ in range(3000):
        index = tuple(entries[i] for i in rng.integers(len(entries), size=rng.integers(6)))
        try:
            expected = plain[index]
        except IndexError:
            with pytest.raises(IndexError):
                sums[index]
        else:
            taken += 1
            assert_same_bits(sums[index].value(), expected)
    assert taken > 1000


def test_indexing_costs_what_is_selected():
    sums = Accumulator((10**9, 10**9))
    assert sums[[1, 2], ..., -3:].shape == (2, 3)
    assert sums[:0].shape == (0, 10**9)
    assert Accumulator(10**15)[[1, -2]].shape == (2,)


@pytest.mark.parametrize(
    "shape", [(700,), (3, 300), (300, 3), (5, 1, 70, 9), (2, 520, 2), (0, 4), (70_000, 2)]
)
def test_sums_along_axes(shape):
    rng = np.random.default_rng(len(shape))
    values = rng.standard_normal(shape) * 2.0 ** rng.integers(-60, 60, shape)
    values.flat[5:6], values.flat[-1:] = 1e300, inf
    sums = accumulate(values, ())
    for count in range(len(shape) + 1):
        for axes in itertools.combinations(range(len(shape)), count):
            assert sums.sum(axes).to_bytes() == accumulate(values, axes).to_bytes()


def test_a_bad_index_changes_nothing():
    sums = accumulate(GRID, 0)
    for index in (30, -31, (0, 0), [0, 30], 1.5):
        with pytest.raises(IndexError):
            sums[index] += 1
    assert sums.to_bytes() == accumulate(GRID, 0).to_bytes()


def test_poison_is_counted_and_never_cancels():
    sums = accumulate([[1, nan, nan], [inf, inf, 2], [-inf, 3, 4], [5, 6, 7]], 1)
    assert [counts.tolist() for counts in sums.poison] == [[2, 0, 0, 0], [0, 2, 0, 0], [0, 0, 1, 0]]
    assert_same_bits((-sums).value(), [nan, -inf, inf, -18])
    assert_same_bits((sums - sums).value(), [nan, nan, nan, 0])
    assert sums.sum().poison == (2, 2, 1)
    assert accumulate(np.full(50_000, nan)).poison.nan == 50_000
    with pytest.raises(ValueError, match="not finite"):
        sums[0].as_fraction()


def test_value_and_divisor():
    assert_same_bits(accumulate([1, 2**-24, 2**-60]).value("f4"), np.float32(1 + 2**-23))
    assert_same_bits(accumulate([[1.0, 1, 1]], 0).value(divisor=[3, 0, inf]), [1 / 3, nan, 0])
    assert accumulate([1e308] * 4).value(divisor=4) == 1e308
    assert accumulate([2.0]).value(divisor=1j) == -2j
    assert accumulate([1 + 2j]).imag.as_fraction() == 2
    with pytest.raises(TypeError, match="scalar"):
        float(Accumulator(2))


def test_quotients_far_beyond_every_format():
    huge, tiny = (accumulate([x], weights=[x]) for x in (2.0**1000, 2.0**-1000))
    assert_same_bits([huge.value(divisor=-tiny), tiny.value(divisor=-huge)], [-inf, -0.0])


@pytest.mark.usefixtures("kernel")
@pytest.mark.parametrize("sign", [1, -1])
def test_many_values_of_one_exponent_among_far_smaller_ones(sign):
    """Their mantissas add up to more than 2**64."""
    large, small = sign * (2 - 2.0**-52), 2.0**-900
    total = accumulate(np.tile([large, small], 5000))
    assert total.as_fraction() == 5000 * (Fraction(large) + Fraction(small))


def test_moments_stream_and_merge():
    streamed = efp.Moments(30)
    for row in GRID:
        streamed.add(row, ())
    assert (
        streamed.to_bytes() == sum(efp.moments(half, 0) for half in (GRID[:7], GRID[7:])).to_bytes()
    )
    assert_same_bits(streamed.std(1), efp.std(GRID, 0, ddof=1))
    assert streamed[3].weight == 20
    assert streamed.sum().var() == efp.var(GRID)


def test_bytes_do_not_depend_on_history():
    direct = accumulate([[1.5, -(2.0**35)]], 0)
    wandering = accumulate([[1e300, 2.0**35], [5e-324, 0]], 0) + np.array([1.5, -(2.0**36)])
    wandering -= accumulate([[1e300, 0], [5e-324, 0]], 0)
    assert wandering.to_bytes() == direct.to_bytes()
    assert (direct - direct).to_bytes() == Accumulator(2).to_bytes()
    for copied in (pickle.loads(pickle.dumps(direct)), copy.copy(direct), copy.deepcopy(direct)):
        assert copied.to_bytes() == direct.to_bytes()
        copied[0] += 1
        assert direct[0] == 1.5


def sealed(body):
    return body + zlib.crc32(body).to_bytes(4, "little")


@pytest.mark.parametrize("count", [*range(2380, 2400), 8170, 8190, 100_003])
def test_the_checksum_is_zlibs(count):
    zeros = Accumulator(count).to_bytes()
    assert sealed(zeros[:-4]) == zeros
    sums = accumulate(np.random.default_rng(count).standard_normal((2, count // 10)), 0)
    data = sums.to_bytes()
    assert sealed(data[:-4]) == data
    assert np.all(Accumulator.from_bytes(data) == sums)


def test_damaged_bytes_are_refused():
    data = accumulate([[0.1, nan], [1e300, 2]], 0).to_bytes()
    assert sealed(data[:-4]) == data
    flipped = [data[:i] + bytes([data[i] ^ 1 << i % 8]) + data[i + 1 :] for i in range(len(data))]
    enormous = sealed(data[:6] + (2**60).to_bytes(8, "little") + data[14:-4])
    for bad in [
        *flipped,
        *(data[:i] for i in range(len(data))),
        sealed(data[:-4] + b"\0"),
        enormous,
    ]:
        with pytest.raises(ValueError, match="damaged|newer"):
            Accumulator.from_bytes(bad)
    with pytest.raises(ValueError, match="newer"):
        Accumulator.from_bytes(sealed(data[:3] + b"\2" + data[4:-4]))
    with pytest.raises(ValueError, match="another kind"):
        efp.Moments.from_bytes(data)


def test_memory_per_total():
    a = np.random.default_rng(0).standard_normal((3, 200_000))
    ordinary = sys.getsizeof(accumulate(a, 0))
    assert 16 * 200_000 < ordinary < 40 * 200_000
    a[0, 777] = 1e300
    for layout in (a, np.asfortranarray(a.reshape(3, 400, 500))):
        assert sys.getsizeof(accumulate(layout, 0)) < 1.1 * ordinary


@pytest.mark.parametrize("count", [1, 9])
def test_doubling_raises_past_the_range_and_never_wraps(count):
    total = accumulate(np.full((1, count), -1.0), 0)
    poisoned = accumulate([nan])
    for _ in range(3200):
        total += total
        poisoned += poisoned
    with pytest.raises(OverflowError, match=r"2\*\*3200"):
        total += total
    assert Accumulator.from_bytes(total.to_bytes())[0].as_fraction() == -(2**3200)
    assert poisoned.poison.nan == 2**3200
    assert total[0].value(divisor=2**3199) == -2
    with pytest.raises(OverflowError):
        Accumulator() + 2**3201


def test_summing_more_totals_than_fit_between_carries():
    full = 2.0**36 - 1
    assert (Accumulator(300_000) + full).sum().as_fraction() == 300_000 * (2**36 - 1)


@pytest.mark.parametrize(
    ("value", "slots"),
    [
        (1.5, [0, 0, 1, 2**35, 0, 0, 0]),
        (-1.5, [0, 0, -1, -(2**35), 0, 0, 0]),
        (accumulate([2.0**72, 2.0**-108]), [1, 0, 0, 0, 0, 1, 0]),
        (-inf, [0, 0, 0, 0, 0, 0, 1]),
        (2.0**108, [2**36, 0, 0, 0, 0, 0, 0]),
    ],
)
def test_transport_slots(value, slots):
    assert_same_bits(efp.to_transport([value]), np.array(slots, float))


def test_summed_transport_buffers_are_exact():
    rng = np.random.default_rng(0)
    a = efp.truncate(rng.standard_normal((50, 4)) * 10.0 ** rng.uniform(-40, 25, (50, 4)))
    a[7, 2] = inf
    totals = efp.from_transport(sum(efp.to_transport(list(row)) for row in a))
    assert [totals[i].as_fraction() for i in (0, 1, 3)] == [
        sum(map(Fraction, a[:, i])) for i in (0, 1, 3)
    ]
    assert totals[2].poison == (1, 0, 0)
    assert (efp.DIGITS, efp.PREC_WIDTH, efp.TRANSPORT_WIDTH, efp.MAX_RANKS) == (6, 36, 7, 131072)


@pytest.mark.parametrize("digit", [2.0**54, -1e300, inf, nan, 0.5, 2**53 + 1])
def test_a_poisoned_value_may_have_any_digits(digit):
    totals = efp.from_transport([digit, 0, 0, 0, 0, 0, 1, 0, 0, 3, 0, 0, 0, 0])
    assert_same_bits(totals.value(), [nan, 3])


def test_64_axes():
    shape = (2, *[1] * 62, 3)
    sums = Accumulator(shape) + np.arange(3)
    sums[1] += 0.5
    assert_same_bits(sums.value(), np.reshape([0, 1, 2, 0.5, 1.5, 2.5], shape))
    assert_same_bits(sums.sum(0).value(divisor=[1, 2, 4]).ravel(), [0.5, 1.25, 1.125])
    assert (efp.Moments(shape) + efp.moments([1, 2])).mean().shape == shape
    with pytest.raises(ValueError, match="64 axes"):
        Accumulator((1,) * 65)


def test_transport_refusals():
    with pytest.raises(efp.TransportError, match="truncate"):
        efp.to_transport([2.0**-109])
    for value, ranks in [
        (2.0**108 + 2.0**72, efp.MAX_RANKS),
        (2.0**126, 1),
        (1e300, 1),
        (1.0, 131073),
    ]:
        with pytest.raises(efp.TransportError):
            efp.to_transport([value], ranks=ranks)
    assert efp.to_transport([2.0**125], ranks=1)[0] == 2**53
    for bad in (
        [0] * 6,
        [0.5] + [0] * 6,
        [2.0**54] + [0] * 6,
        [2**53 + 1] + [0] * 6,
        [0] * 6 + [-1],
        [nan] * 7,
    ):
        with pytest.raises(efp.TransportError):
            efp.from_transport(bad)


@pytest.mark.parametrize("dtype", ["f8", "f4", "f2", ">f8"])
def test_truncate(dtype):
    a = (np.random.default_rng(0).standard_normal(200) * 2.0 ** np.arange(-190, 10)).astype(dtype)
    expected = [int(Fraction(x) * 2**108) / 2**108 for x in a.tolist()]
    assert efp.truncate(a).tolist() == expected
    assert efp.truncate(1e300 + 2.0**-200 * 1j) == 1e300


@pytest.mark.parametrize("sign", [1, -1])
def test_the_range_ends_at_the_same_place_for_every_route(sign):
    largest = Accumulator() + sign * 2**3200
    assert Accumulator.from_bytes((largest - sign).to_bytes()).copy() + sign == largest
    for excess in (1, 2**3168 - 1):
        with pytest.raises(OverflowError):
            largest + sign * excess
        with pytest.raises(OverflowError):
            Accumulator._coerce(sign * (2**3200 + excess))


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("dtypes", ["ff", "fd", "dd"])
def test_weighted_totals_count_each_nan_once(dtypes, axis):
    rng = np.random.default_rng(0)
    values, weights = (rng.integers(0, 9, (200, 300)).astype(dtype) for dtype in dtypes)
    values[values == 8], values[100, :9], weights[150:, ::7] = np.nan, np.inf, np.nan
    with np.errstate(invalid="ignore"):
        products = values.astype(float) * weights
    total = efp.accumulate(values, axis, weights=weights)
    assert total.poison[0].tolist() == np.isnan(products).sum(axis).tolist()
    assert total.poison[1].tolist() == np.isinf(products).sum(axis).tolist()
    assert total.to_bytes() == efp.accumulate(products, axis).to_bytes()
