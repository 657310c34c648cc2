"""Inputs that reach the bounds of the matrix products."""

import numpy as np
import pytest
from differential.tuning import tuned
from product_cases import check_covariances, check_product, normal

import efp
from efp import _core


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("steps", [7, 300])
def test_ordinary_values(dtype, steps):
    check_product(normal(8, steps), normal(steps, 8, seed=1), dtype)


def test_merges_that_lose_more_than_their_tiles():
    """Small pieces have five steps, and each later one is lost whole."""
    a = np.zeros((8, 300))
    a[:, 0], a[:, 5::5] = 1, 0.9 * 2.0**-53
    with tuned(_core.kernel(), size=1):
        check_product(a, (a > 0).T * 1.0, "f4")


@pytest.mark.parametrize("scale", [2.0**-530, 2.0**-600])
def test_squares_that_underflow(scale):
    check_product(scale * normal(8, 40), normal(40, 8, seed=1))


def test_values_that_leave_their_pivot():
    rows = 1000 + normal(14, 600)
    rows[:, 300:] = normal(14, 300, seed=1)
    check_covariances(rows)


@pytest.mark.parametrize("scale", [1, 2.0**-520, 2.0**505])
def test_slices(scale):
    a, b = scale * (3 + normal(2, 9, 250) / 4)
    totals = efp.accumulate(np.broadcast_to(a[:, None], (9, 9, 250)), 2, weights=b)
    rows = [efp.accumulate(np.broadcast_to(row, b.shape), 1, weights=b) for row in a]
    assert [x.to_bytes() for x in totals] == [x.to_bytes() for x in rows]
