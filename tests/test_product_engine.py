"""The blocked product at real sizes: the edges of tiles, blocks and steps, and each fallback."""

import numpy as np
import pytest
from differential.tuning import KERNELS, tuned
from oracle import assert_same_bits
from product_cases import check_covariances, check_product, normal

import efp
from efp import _core

pytestmark = pytest.mark.skipif(KERNELS == ["generic"], reason="it may lack a fused multiply-add")
WIDEST = KERNELS[-2:]


@pytest.fixture(autouse=True)
def _restore_switches():
    yield
    _core.set_switches((), False)


def loops_of(call):
    _core.set_switches((), True)
    result = call()
    return result, {name for name, _, count in _core.counted_loops() if count}


def check_against_reductions(call, *loops):
    """For sizes beyond the oracle's reach. Other tests hold the reductions to it."""
    _core.set_switches(("BLOCKED_PRODUCTS",), False)
    expected = call()
    for kernel, threads in zip(WIDEST, (1, 3), strict=False):
        with tuned(kernel, threads=threads):
            found, taken = loops_of(call)
        assert kernel == "generic" or taken >= set(loops)
        assert_same_bits(found, expected)


def orthogonal(n):
    return np.linalg.qr(normal(n, n))[0]


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("shape", [(9, 257, 25), (5, 30, 33), (41, 3, 10), (3, 520, 9)])
def test_ragged_tiles(kernel, shape, dtype):
    rows, steps, columns = shape
    check_product(normal(rows, steps).astype(dtype), normal(steps, columns, seed=1).astype(dtype))


@pytest.mark.parametrize("dtype", ["f4", "f8", "c16"])
@pytest.mark.parametrize("shape", [(610, 3, 650), (100, 260, 125)])
def test_several_blocks(shape, dtype):
    rows, steps, columns = shape
    a, b = normal(rows, 2 * steps).view(complex), normal(columns, 2 * steps, seed=1).view(complex)
    a, b = (x if dtype == "c16" else x.real.astype(dtype) for x in (a, b))
    check_against_reductions(lambda: efp.matmul(a, b.T))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_a_symmetric_product_of_several_blocks(dtype):
    a = normal(270, 20).astype(dtype)
    check_against_reductions(lambda: efp.matmul(a, a.T), "SYMMETRIC_PRODUCTS")


def test_views_of_one_array_that_are_not_symmetric():
    a = normal(40, 40)
    masked = np.ma.MaskedArray(a, a > 1)
    for left, right in [(a, a), (a[1:], a[:-1].T), (a[:, ::-1], a.T), (masked, a.T)]:
        assert "SYMMETRIC_PRODUCTS" not in loops_of(lambda x=left, y=right: efp.matmul(x, y))[1]


def test_orthogonal_factors_are_sliced():
    q = orthogonal(130)
    check_against_reductions(lambda: efp.matmul(q.T, q), "SLICED_PRODUCTS")
    check_against_reductions(lambda: efp.matmul(q.T.copy(), q), "SLICED_PRODUCTS")


def test_orthogonal_floats_get_a_compensated_estimate():
    q = orthogonal(100).astype("f4")
    check_against_reductions(lambda: efp.matmul(q.T, q), "PLAIN_PRODUCTS", "BLOCKED_PRODUCTS")


def test_banded_and_integer_valued_matrices():
    band = np.triu(np.tril(normal(140, 140), 3), -3)
    whole = np.round(normal(60, 300))
    check_against_reductions(lambda: efp.matmul(band, band), "SLICED_PRODUCTS")
    check_against_reductions(lambda: efp.matmul(whole, whole[::-1].T))
    check_against_reductions(lambda: efp.matmul(whole.astype(int), whole.astype("i1").T))


def test_digits_are_carried_between_steps():
    a = np.full((9, 70_000), 2**31 - 1, "i4")
    expected = np.full((9, 9), float(70_000 * (2**31 - 1) ** 2))
    totals = efp.accumulate(np.broadcast_to(a[:, None], (9, 9, a.shape[1])), 2, weights=a)
    assert_same_bits(totals.value(), expected)


@pytest.mark.parametrize("poison", [np.nan, np.inf, 1e-310, 1e300])
def test_lines_with_poison_or_extreme_values(kernel, poison):
    a, b = np.round(normal(12, 40)), np.round(normal(40, 12, seed=1))
    a[3, 5] = b[7, 2] = poison
    check_product(a, b)


@pytest.mark.parametrize("poison", [np.nan, np.inf])
def test_totals_count_each_poisoned_term(poison):
    a, b = normal(9, 300), normal(10, 300, seed=1)
    a[3, ::7] = b[2, ::5] = poison
    totals = efp.accumulate(np.broadcast_to(a[:, None], (9, 10, 300)), 2, weights=b)
    rows = [efp.accumulate(np.broadcast_to(row, b.shape), 1, weights=b) for row in a]
    assert [x.to_bytes() for x in totals] == [x.to_bytes() for x in rows]


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("size", [(2, 2, 2), (3, 3, 3), (5, 7, 13), (16, 16, 16), (3, 32, 29)])
def test_stacks(kernel, size, dtype):
    rows, steps, columns = size
    count = 1100 // (rows * columns) + 2
    a, b = normal(count, rows, steps).astype(dtype), normal(count, steps, columns, seed=1)
    a[1, 0], a[-1, -1, -1] = 0, np.nan
    check_product(a, b.astype(dtype))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_stacks_with_many_zeros_need_no_reduction(dtype):
    a, b = (normal(60, 5, 5, seed=seed).astype(dtype) for seed in (0, 1))
    a[normal(*a.shape, seed=2) < 0.5], b[normal(*b.shape, seed=3) < 0.5] = 0, 0
    for left in (a, a.mT):
        with tuned(WIDEST[-1]):
            taken = loops_of(lambda left=left: check_product(left, b))[1]
        assert "STACKED_PRODUCTS" in taken
        assert not taken & {"PLAIN_FLOATS", "COMPENSATED_SUMS"}
    a[7, 2], b[7, 1, 3] = 0, np.inf
    a[9] *= np.finfo(dtype).smallest_normal
    b[9] *= 2.0**-20
    check_product(a, b)


def test_stacks_of_transposes_that_cancel():
    q = np.linalg.qr(normal(70, 4, 4))[0]
    check_product(q, q.mT)
    check_product(q.mT, q)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_covariances_with_a_large_mean_need_no_second_try(dtype):
    rows = (1e5 + normal(14, 600)).astype(dtype)
    rows[4] = 0.7
    with tuned(WIDEST[-1]):
        taken = loops_of(lambda: check_covariances(rows, dtype))[1]
    assert taken & {"BLOCKED_PRODUCTS", "PLAIN_PRODUCTS"}
    assert not taken & {"SLICED_PRODUCTS", "ROUND_IN_DIGITS"}


def test_a_line_whose_first_steps_are_all_gaps(kernel):
    rows = 1e7 + normal(14, 400)
    rows[2, :300] = rows[3, 1:] = np.nan
    check_covariances(rows, skipna=True)


def test_one_infinite_value_has_no_covariance(kernel):
    rows = normal(100, 1)
    rows[5] = np.inf
    expected = np.zeros((100, 100))
    expected[5] = expected[:, 5] = np.nan
    assert_same_bits(efp.cov(rows, ddof=0), expected)
