"""Products of matrices and covariance matrices: rules, errors, labels, and the work they take."""

import itertools
import math
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from oracle import assert_same_bits

import efp
from efp._run.slabs import cut_slabs

B = 2.0**53
NAN, INF = np.nan, np.inf


def whole_numbers(*shape):
    """NumPy's products of these are exact."""
    return np.random.default_rng(shape).integers(-9, 10, shape).astype(float)


def test_known_values():
    assert efp.matmul([[1e16, 1, -1e16]], np.ones((3, 2))).tolist() == [[1, 1]]
    assert_same_bits(efp.einsum("i->", np.broadcast_to(np.float32(1), 2**25)), np.float32(2**25))
    assert efp.einsum("i,i,i->", [B - 1, B - 2], [B - 1, B - 2], [1, -1]) == 2**54 - 4
    assert efp.corrcoef([[0, 1], [2.7, 2.7 + 3 * 2**-51]]).tolist() == [[1, 1], [1, 1]]
    for skipna in (False, True):
        matrix = efp.corrcoef([np.full(300, 0.7), np.arange(300)], skipna=skipna)
        assert_same_bits(matrix, [[NAN, NAN], [NAN, 1]])


@pytest.mark.usefixtures("kernel")
def test_an_infinity_in_any_of_three_factors():
    for factors in itertools.permutations([[-INF, 1.0], [0.1, 1.0], [0.7, 1.0]]):
        assert efp.einsum("i,i,i", *factors) == -INF
        assert efp.einsum("i,i,i->i", *(np.repeat(x, 20) for x in factors))[0] == -INF
    assert np.isnan(efp.einsum("i,i,i", [INF], [1e-300], [0]))
    assert efp.einsum("i,i,i", [INF], [1e-300], [-1e-300]) == -INF


@pytest.mark.parametrize(
    ("subscripts", "shapes"),
    [
        ("", [()]),
        ("ba", [(2, 3)]),
        ("aB", [(2, 3)]),
        ("ii", [(3, 3)]),
        ("iji->ji", [(3, 2, 3)]),
        ("i...i", [(3, 2, 4, 3)]),
        (" ..., ... ", [(), (2, 3)]),
        ("...ij,j...->i...", [(5, 1, 2, 3), (3, 4)]),
        ("ij,ij->j", [(1, 3), (4, 1)]),
        ("i,i", [(1,), (0,)]),
        ("i,,ij", [(2,), (), (2, 3)]),
        (b"ij,jk,kl", [(2, 3), (3, 4), (4, 5)]),
    ],
)
def test_subscripts_mean_what_they_do_in_numpy(subscripts, shapes):
    operands = [whole_numbers(*shape) for shape in shapes]
    assert_same_bits(efp.einsum(subscripts, *operands), np.einsum(subscripts, *operands) + 0)


SQUARE, WIDE, ROW = np.ones((2, 2)), np.ones((2, 3)), np.ones(2)


@pytest.mark.parametrize(
    ("name", "arguments", "kind", "words"),
    [
        ("matmul", (WIDE, WIDE), ValueError, "not aligned"),
        ("matmul", (SQUARE, SQUARE[:1]), ValueError, "not aligned"),
        ("matmul", (np.ones((3, 2, 2)), np.ones((2, 2, 2))), ValueError, "not aligned"),
        ("matmul", (SQUARE, 2), ValueError, "no scalars"),
        ("dot", (WIDE, ROW), ValueError, "not aligned"),
        ("tensordot", (WIDE, WIDE, 1), ValueError, "not aligned"),
        ("tensordot", (WIDE, WIDE, 3), IndexError, "out of bounds"),
        ("tensordot", (WIDE, WIDE, ([0, 1], [0])), ValueError, "2 axes of a, but 1 of b"),
        ("tensordot", (SQUARE, SQUARE, ([0, 0], [0, 1])), ValueError, "twice"),
        ("tensordot", (SQUARE, SQUARE, (0, 0, 0)), ValueError, "a pair"),
        ("tensordot", (SQUARE, SQUARE, 1.0), TypeError, "integer"),
        ("einsum", ("ij",), ValueError, "at least one operand"),
        ("einsum", ("ij,jk", WIDE, WIDE), ValueError, "'j'"),
        ("einsum", ("ii", SQUARE[:1]), ValueError, "'i'"),
        ("einsum", ("ij,j", SQUARE), ValueError, "for 2 operands"),
        ("einsum", ("i", SQUARE), ValueError, "no ellipsis"),
        ("einsum", ("ijk...", SQUARE), ValueError, "3 subscripts"),
        ("einsum", ("i..j", SQUARE), ValueError, "outside their one ellipsis"),
        ("einsum", ("...i...", SQUARE), ValueError, "outside their one ellipsis"),
        ("einsum", ("i1", SQUARE), ValueError, "letters"),
        ("einsum", ("ij->i->j", SQUARE), ValueError, "letters"),
        ("einsum", ("ij->ii", SQUARE), ValueError, "more than once"),
        ("einsum", ("ij->ik", SQUARE), ValueError, "no operand has"),
        ("einsum", ("...j->j", SQUARE), ValueError, "needs an ellipsis"),
        ("einsum", (SQUARE, [0, 52]), ValueError, "range"),
        ("einsum", (SQUARE, [0, "j"]), TypeError, "integer or an ellipsis"),
        ("einsum", (SQUARE, 0), TypeError, "list"),
        ("cov", (np.ones((2, 2, 2)),), ValueError, "more than 2"),
        ("corrcoef", (SQUARE, WIDE), ValueError, "2 observations, but y has 3"),
        ("cov", (WIDE, None, True, False, 0.5), ValueError, "integer"),
        ("cov", (WIDE, None, True, False, None, [1, 1.5, 1]), TypeError, "integers"),
        ("cov", (WIDE, None, True, False, None, [1, -1, 1]), ValueError, "negative"),
        ("cov", (WIDE, None, True, False, None, ROW), RuntimeError, "fweights has 2"),
        ("cov", (WIDE, None, True, False, None, None, [1, -5e-324, 1]), ValueError, "negative"),
        ("cov", (WIDE, None, True, False, None, None, WIDE), RuntimeError, "1-D"),
    ],
)
def test_what_numpy_refuses(name, arguments, kind, words):
    out = np.full((2, 2), 7.0)
    with pytest.raises(kind, match=words):
        getattr(efp, name)(*arguments, **({"out": out} if name in "matmul dot einsum" else {}))
    assert (out == 7).all()
    with pytest.raises(kind):
        getattr(np, name)(*arguments)


def test_the_limits_are_named():
    with pytest.raises(ValueError, match="up to 3 operands"):
        efp.einsum("i,i,i,i", *[ROW] * 4)
    with pytest.raises(ValueError, match="not both"):
        efp.cov(SQUARE, fweights=ROW, aweights=ROW)
    with pytest.raises(TypeError, match="imaginary"):
        efp.cov(SQUARE * 1j, dtype=float)
    with pytest.raises(TypeError, match="floating"):
        efp.corrcoef(SQUARE, dtype=int)
    with pytest.raises(TypeError, match="real"):
        efp.cov(SQUARE, aweights=ROW * 1j)
    with pytest.raises(ValueError, match="out has shape"):
        efp.matmul(SQUARE, SQUARE, np.zeros((1, 2, 2)))
    with pytest.raises(ValueError, match="at most 64 axes"):
        efp.tensordot(*[np.ones((1,) * 33)] * 2, 0)
    huge = np.broadcast_to(1.0, (2**22, 2**22))
    for call in (lambda: efp.matmul(huge, huge), lambda: efp.cov(huge)):
        with pytest.raises(ValueError, match=r"2\*\*59 terms"):
            call()


def test_a_large_out_may_be_an_operand():
    a, b = whole_numbers(9000, 16), whole_numbers(16, 16)
    expected = a @ b + 0
    assert efp.matmul(a, b, out=a) is a
    assert_same_bits(a, expected)


@pytest.mark.parametrize("rowvar", [True, False])
def test_covariances_have_the_shapes_and_formulas_of_numpy(rowvar):
    m = whole_numbers(3, 8) + 1j * whole_numbers(8, 3).T
    seconds = [None, m[0].real, m[:1], m[1:] if rowvar else m[1:].T]
    for first, y in itertools.product([m if rowvar else m.T, m[2].imag], seconds):
        for options in [{}, {"fweights": range(8), "ddof": 2}, {"aweights": np.arange(8) / 3}]:
            ours, theirs = (x.cov(first, y, rowvar, **options) for x in (efp, np))
            np.testing.assert_allclose(ours, theirs, atol=1e-13, strict=True)
        ours, theirs = (x.corrcoef(first, y, rowvar) for x in (efp, np))
        np.testing.assert_allclose(ours, theirs, atol=1e-15, strict=True)


def test_elements_of_a_covariance_matrix_are_those_of_the_pairs():
    m = np.random.default_rng(0).standard_normal((5, 40)) + 1e6
    m[1, ::3] = m[2, ::4] = NAN
    for skipna in (False, True):
        pairs = m[:, None], m[None], 2
        assert_same_bits(efp.cov(m, skipna=skipna), efp.covariance(*pairs, ddof=1, skipna=skipna))
        assert_same_bits(efp.corrcoef(m, skipna=skipna), efp.correlation(*pairs, skipna=skipna))


def test_squared_weights_are_not_rounded():
    """With two observations the weights cancel, though their divisor is lost in float64."""
    for weights in ([1, 2.0**-80], [1e300, 1e-300], [5e-324, 1e-323]):
        assert efp.cov([1, 4], aweights=weights) == 4.5


def test_sums_that_some_operands_lack_do_not_multiply_the_work():
    """Term by term, each of these would take hours."""
    a = np.tile([1e16, 1, -1e16, 2.0**-70], 50_000)
    exact = 50_000 * (1 + Fraction(1, 2**70))
    assert efp.einsum("i,j,k->", a, a, a) == float(exact**3)
    gaps = np.ma.MaskedArray([a, a, a], np.arange(3)[:, None] + 0 * a == 1)
    gaps[2, 0] = NAN
    result = efp.einsum("ij,k,l->i", gaps, a, 1j * a)
    assert result.mask.tolist() == [False, True, False]
    assert_same_bits(result.data[::2], [1j * float(exact**3), complex(NAN, NAN)])


@pytest.mark.parametrize(
    ("left", "middle", "right", "expected"),
    [
        ([2, -1], [1, 1], INF, NAN),
        ([1e300, 1e300], [1e300, 1e300], 2.0**-1000, 1e300 * 2.0**-999 * 1e300),
        ([2.0**-600, 0], [2.0**-600, 0], 2.0**1000, 2.0**-200),
        ([-(2.0**-600), 0], [2.0**-600, 0], 2.0**1000, -(2.0**-200)),
    ],
)
def test_inner_sums_that_doubles_cannot_stand_for(left, middle, right, expected):
    a, b, c = np.zeros((2, 1000)), np.zeros(1000), np.full(1000, right)
    a[:, :2], b[:2] = left, middle
    assert_same_bits(efp.einsum("ij,j,k->ik", a, b, c), np.full((2, 1000), expected))


def peak_of(call):
    tracemalloc.start()
    try:
        return call(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_no_array_has_the_shape_of_all_terms():
    a = np.ma.masked_equal(whole_numbers(100, 200), 3)
    for call in (
        lambda: efp.matmul(a, a.T),
        lambda: efp.einsum("ik,k,jk", a, a[0], a),
        lambda: efp.cov(a, aweights=abs(a[0]), skipna=True),
    ):
        assert peak_of(call)[1] < 100 * 100 * 200 / 4


@pytest.mark.parametrize(
    ("shape", "first"),
    [
        ((1, 4000, 4000), (1, 256, 256)),
        ((9, 4, 10**5), (1, 4, 16384)),
        ((900, 16, 8), (512, 16, 8)),
    ],
)
def test_slabs_of_a_product_are_square_if_they_can_be(shape, first):
    slabs = list(cut_slabs((0, 1, 2), (*shape, 5), 2**16, [(1,), (2,)]))
    shapes = [np.broadcast_to(0, (*shape, 5))[slab].shape for slab in slabs]
    assert shapes[0] == (*first, 5)
    assert sum(map(math.prod, shapes)) == 5 * math.prod(shape)


def test_dask_keeps_no_totals_where_the_operands_are_smaller(monkeypatch):
    da = pytest.importorskip("dask.array")
    a = whole_numbers(200, 300)
    lazy = da.from_array(a, (100, 10))
    product, matrix = efp.matmul(lazy, lazy.T), efp.cov(lazy)
    assert product.chunks == matrix.chunks == ((100, 100), (100, 100))
    assert len(product.dask) < 10 * lazy.npartitions
    monkeypatch.delattr(efp._core, "accumulate")
    assert_same_bits(product.compute(scheduler="synchronous"), a @ a.T + 0)
    assert_same_bits(matrix.compute(scheduler="synchronous"), efp.cov(a))


def test_dask_keeps_totals_a_slab_at_a_time():
    da = pytest.importorskip("dask.array")
    lazy = da.ones((3000, 10**5), chunks=(3000, 5000))
    for product in (efp.matmul(lazy, lazy.T), efp.cov(lazy)):
        assert product.chunks == ((750,) * 4,) * 2


def test_dask_joins_chunks_without_casting_them():
    da = pytest.importorskip("dask.array")
    a = whole_numbers(40, 4) + np.array([0, 0, 2.0**-40, 0])
    lazy = da.from_array(a, (40, 2)).map_blocks(
        lambda x: x if (x % 1).any() else x.astype("f4"), dtype="f4"
    )
    result = efp.matmul(lazy, a.T).compute(scheduler="synchronous")
    assert_same_bits(result, efp.matmul(a, a.T))


def test_dask_with_observations_of_unknown_number():
    da = pytest.importorskip("dask.array")
    a = whole_numbers(30, 40)
    lazy = da.from_array(a, 15)
    chosen, wanted = lazy[lazy[:, 0] > 0], a[a[:, 0] > 0]
    assert_same_bits(efp.matmul(chosen.T, chosen).compute(), wanted.T @ wanted + 0)
    assert_same_bits(efp.cov(chosen, rowvar=False).compute(), efp.cov(wanted.T))
    assert_same_bits(efp.cov(chosen[:, 1]).compute(), efp.cov(wanted[:, 1]))
    for call in (efp.dot, efp.cov):
        with pytest.raises(ValueError, match="compute_chunk_sizes"):
            call(chosen[:, 0], wanted[:, 0])
    refused = efp.cov(lazy, fweights=-abs(lazy[0]))
    with pytest.raises(ValueError, match="negative"):
        refused.compute()


def test_pandas_matches_along_the_paired_axes():
    pd = pytest.importorskip("pandas")
    a = pd.DataFrame(whole_numbers(2, 3), ["x", "y"], ["p", "q", "r"])
    b = pd.DataFrame(whole_numbers(4, 2), ["s", "r", "p", "q"], ["y", "x"])
    expected = a.to_numpy() @ b.loc[a.columns].to_numpy() + 0
    for product in (efp.matmul, efp.dot, lambda x, y: efp.tensordot(x, y, 1)):
        assert_same_bits(product(a, b), expected)
        assert_same_bits(product(a, b["x"]), expected[:, 1])
        assert_same_bits(product([a.loc["x"], a.loc["y"]], b), expected)
        with pytest.raises(ValueError, match="lacks 1 of the labels"):
            product(a, b[:3])
    assert efp.einsum("ij,ji", a, b) == expected[0, 1] + expected[1, 0]
    assert efp.einsum("j,j,j", np.ones(3), a.loc["x"], b["y"]) == expected[0, 0]
    weights = pd.Series([3, 1, 2], ["r", "p", "q"])
    in_order = a.to_numpy(), b.loc[a.columns, "x"].to_numpy()
    assert_same_bits(efp.cov(a, b["x"], fweights=weights), efp.cov(*in_order, fweights=[1, 2, 3]))


def test_columns_of_tables_match_by_name():
    pd, pl = pytest.importorskip("pandas"), pytest.importorskip("polars")
    table = pl.DataFrame({"p": [1, 2], "q": [10, None]})
    assert efp.matmul(table, pd.Series({"q": 1, "p": 100})).tolist() == [110, 200]
    assert efp.matmul(table, pd.Series([1, 100])).tolist() == [1001, 2]
    assert efp.einsum("ij,kj", table, pd.DataFrame({"q": [1], "p": [0]})).tolist() == [[10], [0]]


def test_xarray_matches_along_the_paired_axes():
    xr = pytest.importorskip("xarray")
    a = xr.DataArray(whole_numbers(4, 3), {"time": range(4), "x": [5, 6, 7]})
    gram = a.values.T @ a.values + 0
    assert_same_bits(efp.matmul(a.T, a[::-1]), gram)
    assert_same_bits(efp.matmul(a.T, a[::-1, :0:-1]), gram[:, :0:-1])
    assert_same_bits(efp.matmul(a.values.T, a), gram)
    assert_same_bits(efp.matmul(a.T.variable, a[:, :2]), gram[:, :2])
    assert_same_bits(efp.cov(a, a[::-1, 0], False), efp.cov(a.values, a.values[:, 0], False))
    with pytest.raises(ValueError, match="lacks 1 of the labels"):
        efp.matmul(a.T, a[1:])
    with pytest.raises(ValueError, match="pairs the dimensions 'x' and 'time'"):
        efp.matmul(a, a[:3])
    with pytest.raises(TypeError, match="pandas"):
        efp.matmul(a, a[0].to_series())
