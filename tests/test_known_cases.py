"""Small inputs that ordinary sums get wrong, with the right values."""

import numpy as np
import pytest
from numpy import inf, nan
from oracle import assert_same_bits

import efp

MAX = np.finfo(float).max
f4 = np.float32
masked = np.ma.MaskedArray


def ones(shape):
    return np.broadcast_to(f4(1), shape)


STEP = np.array([0, 0, 0, 1.0])


def shape_of(values):
    return [efp.skew(values), efp.kurtosis(values)]


CASES = {
    "order": (lambda: efp.sum([1e16, 1, -1e16, 1, 1, 1]), 4.0),
    "drift": (lambda: float(efp.accumulate([1e21, 1]) - efp.accumulate([1e21])), 1.0),
    "above a fixed window": (lambda: efp.sum([9.56361e43]), 9.56361e43),
    "below a fixed window": (lambda: efp.sum([1e-300, 1, -1]), 1e-300),
    "overflow on the way": (lambda: efp.sum([MAX, MAX, -MAX]), MAX),
    "overflow in a mean": (lambda: efp.mean([MAX, MAX]), MAX),
    "overflow at the end": (lambda: efp.sum([-MAX, -(2.0**970)]), -inf),
    "negative": (lambda: efp.sum([-1.0]), -1.0),
    "negative with a full mantissa": (lambda: efp.sum([-MAX, -1]), -MAX),
    "tie broken far below": (lambda: efp.sum([1, 2**-53, 2**-1000]), 1 + 2**-52),
    "rounding twice": (lambda: efp.sum(f4([1, 2**-24, 2**-60])), f4(1 + 2**-23)),
    "like infinities": (lambda: efp.sum([inf, inf]), inf),
    "like infinities in a group": (lambda: efp.bincount([0, 0, 1], [inf, inf, 1]), [inf, 1]),
    "unlike infinities": (lambda: efp.sum([inf, -inf]), nan),
    "slow axis": (lambda: efp.mean(np.ones((20_000_000, 2), f4), axis=0), f4([1, 1])),
    "skipping NaN": (lambda: efp.nanmean(ones(2**25)), f4(1)),
    "chunks": (lambda: float(sum(map(efp.accumulate, np.full((128,) * 3, 1.9)))), 3984588.8),
    "byte order": (lambda: efp.sum(np.ones(10, ">f4")), f4(10)),
    "fill value": (lambda: efp.mean(np.ma.masked_equal([1.0, 2, -9999], -9999)), 1.5),
    "NaN on land": (lambda: efp.sum([1, nan], where=[True, False]), 1.0),
    "blow-up under a mask": (lambda: efp.std(masked([[1, nan, 2]]), axis=1).filled(0), [nan]),
    "masked condition": (
        lambda: efp.sum(np.ones(3), where=masked([25, 10, 1e36], [0, 0, 1]) > 20),
        1.0,
    ),
    "dry row": (lambda: efp.mean([[1, 2], [3, 4]], axis=1, weights=[[0, 0], [1, 1]]), [nan, 3.5]),
    "nothing valid": (lambda: efp.nansum([nan, nan], min_count=1), nan),
    "constant data": (lambda: efp.std(np.tile(f4([100, -100]), (10**6, 1)), axis=0), f4([0, 0])),
    "small spread": (lambda: efp.var([1e6, 1e6 + 0.01] * 500), 2.500000004656613e-05),
    "long dot": (lambda: efp.dot(np.full(10**6, 0.1), np.full(10**6, 0.1)), 10000.000000000002),
    "huge squares": (lambda: efp.norm([3 * 2.0**600, 4 * 2.0**600]), 5 * 2.0**600),
    "tiny squares": (lambda: efp.norm([3 * 2.0**-600, 4 * 2.0**-600]), 5 * 2.0**-600),
    "running sum stalls": (lambda: efp.cumsum(ones(20_000_000))[-1], f4(20_000_000)),
    "running sum remembers": (lambda: efp.moving_sum([0.1, 0.2, 0.3, 0, 0, 0], 3)[-1], 0.0),
    "window remembers": (lambda: efp.moving_covariance(*[[1e17, 5, 1, 3]] * 2, 2)[-1], 1.0),
    "constant window": (
        lambda: efp.moving_correlation([9, 0.7, 0.7, 0.7], [1, 2, 3, 5], 3)[-1],
        nan,
    ),
    "start of a record": (lambda: efp.moving_sum([1e20, 1, 2], 2, times=[0, 5, 6]), [1e20, 1, 3]),
    "swamped bin": (
        lambda: efp.histogram([0.5, 1.5], [0, 1, 2], weights=f4([1, 1e-10]))[0],
        f4([1, 1e-10]),
    ),
    "constant skew": (lambda: shape_of([0.1] * 7), [nan, nan]),
    "large mean hides skew": (lambda: shape_of(1e9 + STEP), [1.1547005383792515, -2 / 3]),
    "tiny values, no skew": (lambda: shape_of(2.0**-600 * STEP), [1.1547005383792515, -2 / 3]),
    "integers past 2**53": (lambda: efp.sum([2**62, 1, 2**62, -(2**62)]), 2**62 + 1),
}


@pytest.mark.usefixtures("kernel")
@pytest.mark.parametrize("name", CASES)
def test_known_case(name):
    call, expected = CASES[name]
    assert_same_bits(call(), expected)
