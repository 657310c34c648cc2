"""Arguments, shapes and errors as in NumPy, and data as users hold it."""

import array
import collections
import warnings
from fractions import Fraction

import netCDF4
import numpy as np
import oracle
import pandas as pd
import pytest
from oracle import assert_same_bits

import efp

REDUCTIONS = ["sum", "nansum", "mean", "nanmean", "var", "nanvar", "std", "nanstd"]
CUBE = np.arange(24.0).reshape(2, 3, 4)


def outcome(function, *arguments, **options):
    try:
        with warnings.catch_warnings(action="ignore"):
            result = function(*arguments, **options)
    except Exception as error:
        return type(error)
    return type(result), result.shape, result.dtype


@pytest.mark.parametrize("name", [*REDUCTIONS, "average"])
@pytest.mark.parametrize(
    "a", [CUBE, CUBE.astype("i1"), np.ones((0, 3), "f4"), np.ones((2, 0), "c8")]
)
def test_shapes_dtypes_and_errors_are_numpys(name, a):
    for axis in (None, 0, -1, np.int8(1), (), (0, 1), (0, 0), (1, -a.ndim + 1), 3, -4, 1.0, "x"):
        for keepdims in (False, True):
            if name == "average" and a.size == 0:
                continue  # NumPy divides by the size
            calls = [outcome(getattr(m, name), a, axis, keepdims=keepdims) for m in (efp, np)]
            assert calls[0] == calls[1], (axis, keepdims)


@pytest.mark.parametrize("name", ["sum", "mean", "cumsum"])
@pytest.mark.parametrize("axis", [None, 0, 1])
def test_zero_dimensions(name, axis):
    assert outcome(getattr(efp, name), np.array(2.0), axis) == outcome(
        getattr(np, name), np.array(2.0), axis
    )


def test_dtype_only_names_the_format():
    assert_same_bits(efp.sum([1e30, 0.25, -1e30], dtype="f2"), np.float16(0.25))
    assert_same_bits(efp.sum([0.75, 0.75], dtype=int), 2)
    assert_same_bits(efp.mean([1, 2, 3, 4], dtype="i1"), np.int8(2))
    assert_same_bits(efp.sum(np.float32([1, 2**-30]), dtype=float), 1 + 2**-30)
    assert_same_bits(
        efp.sum(np.float32([1, 2]), weights=0.1),
        oracle.reduction("sum", [1, 2], dtype="f4", weights=0.1),
    )
    with pytest.raises(ValueError, match="NaN"):
        efp.sum([np.nan], dtype=int)
    with pytest.raises(TypeError, match="imaginary"):
        efp.sum([1j], dtype=float)


def test_initial_is_exact():
    assert efp.sum([1.0, -1e300], initial=1e300) == 1
    assert efp.sum([-(2**62)], initial=2**63 + 1) == 2**62 + 1
    assert efp.sum(np.ones((2, 9)), 0, initial=-np.inf).tolist() == [-np.inf] * 9
    assert efp.sum([1j], initial=1 + 1j) == 1 + 2j


@pytest.mark.parametrize("length", [4, 300_000])
def test_out(length):
    a = np.arange(3.0 * length).reshape(3, length)
    expected = a.sum(0)
    for out in (
        np.empty(length),
        np.empty(length, ">f8"),
        np.empty(2 * length)[::-2],
        np.empty(length, int),
    ):
        assert efp.sum(a, 0, out=out) is out
        assert np.array_equal(out, expected)
    assert np.array_equal(efp.sum(a, 0, out=a[1]), expected)
    expected = a.cumsum(0)
    assert np.array_equal(efp.cumsum(a, 0, out=a), expected)


def test_out_is_rounded_to_once_and_kept_on_error():
    out = np.zeros((), "f4")
    assert efp.sum([1, 2**-24, 2**-60], dtype=float, out=out) == np.float32(1 + 2**-23)
    out = np.full(2, 7, "i1")
    with pytest.raises(OverflowError):
        efp.sum([[1, 1], [100, 100]], 1, out=out)
    with pytest.raises(ValueError, match="shape"):
        efp.sum(CUBE, 0, out=out)
    assert out.tolist() == [7, 7]
    hidden = np.ma.masked_all(2)
    assert efp.sum(np.ma.array([[1.0], [2.0]], mask=[0, 1]), 1, out=hidden).tolist() == [1, None]


@pytest.mark.parametrize(
    "dtype", ["longdouble", "clongdouble", "U1", "O", "m8[s]", "M8[D]", "f8,f8"]
)
def test_other_dtypes_are_refused_by_name(dtype):
    a = np.zeros(2, dtype)
    for call in (
        efp.sum,
        efp.cumsum,
        efp.accumulate,
        efp.histogram,
        lambda w: efp.sum([1, 2], weights=w),
    ):
        with pytest.raises(TypeError) as caught:
            call(a)
        assert str(a.dtype) in str(caught.value)


def test_units_and_masks_are_never_dropped():
    class Quantity(np.ndarray):
        unit = "m"

    metres = np.ones(3).view(Quantity)
    for a in (metres, [metres, metres], np.ma.MaskedArray(metres)):
        with pytest.raises(TypeError, match="Quantity"):
            efp.sum(a)
    rows = [np.ma.array([1.0, 9e36], mask=[0, 1]), [2.0, 3.0]]
    assert efp.sum(rows, 0).tolist() == [3, 3]
    assert efp.sum([1.0, np.ma.masked]) == 1
    assert efp.mean(np.ma.masked_all(3)) is np.ma.masked
    with pytest.raises(TypeError, match=str(2**53 + 1)):
        efp.sum([2**53 + 1, 0.5])


def test_other_containers(tmp_path):
    assert efp.sum(array.array("d", [1e16, 1, -1e16])) == 1
    assert efp.sum(memoryview(np.float32([1, 2]))).dtype == np.float32
    assert efp.sum(range(5)) == 10
    assert efp.sum(pd.Series([1e16, 1, -1e16])) == 1
    assert efp.sum(pd.Series([2**60 + 1, None, 2], dtype="Int64")) == 2**60 + 3
    frame = pd.DataFrame({"a": pd.array([1, None], "Int64"), "b": [0.5, 2.0]})
    assert efp.sum(frame, 0).tolist() == [1, 2.5]
    CUBE.tofile(tmp_path / "cube")
    assert_same_bits(
        efp.sum(np.memmap(tmp_path / "cube", float, "r", shape=CUBE.shape), 1), CUBE.sum(1)
    )
    with netCDF4.Dataset(tmp_path / "field.nc", "w") as dataset:
        dataset.createDimension("x", 3)
        variable = dataset.createVariable("t", "f4", "x", fill_value=1e20)
        variable.units = "K"
        variable[:] = np.ma.array([1, 2, 0], mask=[0, 0, 1])
        assert efp.mean(variable[:]) == efp.mean(variable) == 1.5
    with pytest.raises(TypeError, match="generator"):
        efp.sum(x for x in [1.0])


def test_shapes_that_do_not_fit():
    square = np.ones((3, 3))
    with pytest.raises(ValueError, match="ambiguous"):
        efp.mean(square, 0, weights=[1, 2, 3])
    with pytest.raises(ValueError, match=r"weights of shape \(2,\)"):
        efp.sum(square, weights=[1, 2])
    with pytest.raises(ValueError, match=r"where of shape \(1, 3, 3\)"):
        efp.sum(square, where=np.ones((1, 3, 3), bool))
    with pytest.raises(TypeError, match="boolean"):
        efp.sum(square, where=square)
    for product in (efp.dot, efp.vecdot):
        with pytest.raises(ValueError, match="not aligned"):
            product([1.0, 2.0], [1.0])


def test_average_follows_numpy():
    for axis, weights in [(1, [1, 2, 5]), ((2, 0), CUBE[:, 0].T + 1), (None, CUBE), (-1, None)]:
        for keepdims in (False, True):
            results = (m.average(CUBE, axis, weights, True, keepdims=keepdims) for m in (efp, np))
            for own, numpys in zip(*results, strict=True):
                assert_same_bits(own, numpys)
    assert efp.average(np.ma.array([1.0, 5, 9], mask=[0, 0, 1]), None, [3, 1, 7], True) == (2, 4)
    with pytest.raises(ZeroDivisionError):
        efp.average(np.ones((2, 20)), 0, [1, -1])
    with pytest.raises(ValueError, match="do not fit"):
        efp.average(CUBE, 0, np.ones(4))


def test_vecdot_broadcasts_as_numpy_does():
    for b, axis in [(CUBE[0, 0] * 1j, -1), (CUBE[:, 0, 0], 0), (CUBE[:1], 1), (CUBE[0], -2)]:
        assert_same_bits(efp.vecdot(CUBE, b, axis=axis), np.vecdot(CUBE, b, axis=axis) + 0)
        assert_same_bits(efp.vecdot(b, CUBE, axis=axis), np.vecdot(b, CUBE, axis=axis) + 0)


def test_too_few_values_affect_one_output():
    where = [[True, False, False], [True, True, False], [True, True, True]]
    a = np.tile([1.0, 2.0, 3.0], (3, 1))
    assert_same_bits(efp.var(a, 1, ddof=2, where=where), [np.nan, np.inf, 2])
    assert_same_bits(efp.nanvar(a, 1, ddof=2, where=where), [np.nan, np.nan, 2])


def test_blocks():
    blocks = efp.Blocks([2, 0, 3, 1], [7, 1, 0, 3])
    assert (blocks.counts.tolist(), blocks.displs.tolist()) == ([4, 2], [0, 7])
    assert efp.sum(np.asfortranarray(CUBE), where=blocks) == 0 + 1 + 2 + 3 + 7 + 8
    assert efp.sum(CUBE, where=efp.Blocks([])) == 0
    assert efp.sum(CUBE, where=efp.Blocks(*efp.partition(24, 5))) == 276
    assert efp.partition(2, 3)[0].tolist() == [1, 1, 0]
    with pytest.raises(ValueError, match=r"\[0, 4\) and \[3, 7\) overlap"):
        efp.Blocks([4, 4], [0, 3])
    with pytest.raises(ValueError, match="out of range"):
        efp.sum(CUBE, where=efp.Blocks([2], [23]))
    with pytest.raises(ValueError, match="out of range"):
        efp.Blocks([2], [-1])


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: efp.bincount([1, -1]), ValueError),
        (lambda: efp.bincount([1.0]), TypeError),
        (lambda: efp.bincount([1, 2], [1.0, 2.0, 3.0]), ValueError),
        (lambda: efp.bincount([1], minlength=-1), ValueError),
        (lambda: efp.bincount([2**39]), MemoryError),
        (lambda: efp.bincount([2**62]), ValueError),
        (lambda: efp.histogram([1.0, np.nan]), ValueError),
        (lambda: efp.histogram([1.0], [2, 1]), ValueError),
        (lambda: efp.moving_sum([1.0], 0), ValueError),
        (lambda: efp.moving_sum([1.0], 2), ValueError),
        (lambda: efp.moving_mean([1.0], 1.0), TypeError),
        (lambda: efp.cumsum(CUBE, (0, 1)), TypeError),
    ],
)
def test_bad_groups_and_windows(call, error):
    with pytest.raises(error):
        call()


def test_histogram_rules_density_and_huge_integer_edges():
    a = np.ma.masked_greater(np.random.default_rng(0).standard_normal(500), 1)
    for own, numpys in zip(efp.histogram(a, "fd"), np.histogram(a.compressed(), "fd"), strict=True):
        assert_same_bits(own, numpys)
    density, _ = efp.histogram([0.5, 2, 2], [0, 1, 4], density=True, weights=[1e308, 1e308, 1e308])
    assert density.tolist() == [1 / 3, 2 / 9]
    edges = 2**60 + np.arange(3)
    assert efp.histogram(2**60 + np.arange(-1, 4), edges)[0].tolist() == [1, 2]


@pytest.mark.parametrize("sequence", [list, collections.deque, collections.UserList])
def test_any_sequence_keeps_its_masks_and_integers(sequence):
    field = np.ma.array([1.0, 1e20], mask=[0, 1])
    assert efp.mean(sequence([field, field]), 0).tolist() == [1, None]
    for missing in (np.ma.masked, pd.NA):
        assert_same_bits(efp.sum(sequence([2**53 + 1, missing, -(2**53)])), 1)
        assert_same_bits(efp.sum(sequence([np.float32(1), missing])), np.float32(1))
        with pytest.raises(TypeError, match=str(2**53 + 1)):
            efp.sum([sequence([2**53 + 1, 0.5, missing])])


@pytest.mark.parametrize("dtype", ["i8", "u8", ">i8"])
def test_histogram_of_nanosecond_timestamps(dtype):
    start = 17 * 10**17
    times = (start + np.arange(-1000, 1000)).astype(dtype)
    for kind in ("i8", "u8"):
        edges = np.array([start, start + 500, start + 600], kind)
        assert efp.histogram(times, edges)[0].tolist() == [500, 101]
    assert efp.histogram(times, [-(2**60), start])[0].tolist() == [1001]
    assert efp.histogram(times, 2, (start, start + 10**9))[0].tolist() == [1000, 0]


def test_a_greatest_value_of_zero_is_a_positive_edge():
    assert_same_bits(efp.histogram([-1, -0.0], 1)[1], [-1.0, 0.0])


def test_options_that_would_be_rounded_are_refused():
    with pytest.raises(TypeError, match="ddof"):
        efp.var([1, 2], ddof=Fraction(19, 10))
    with pytest.raises(TypeError, match="long double"):
        efp.histogram([1.0], 2, np.array([0, 2], "g"))
    with pytest.raises(ValueError, match="NaN"):
        efp.histogram([1, 2], [0, 3, np.nan])


@pytest.mark.parametrize("name", ["var", "std", "nanvar", "nanstd"])
def test_correction_and_mean(name):
    function = getattr(efp, name)
    assert_same_bits(function(CUBE, 1, correction=1), oracle.reduction(name, CUBE, 1, ddof=1))
    with pytest.raises(ValueError, match="only one"):
        function(CUBE, ddof=1, correction=1)
    with pytest.raises(TypeError, match="exact mean"):
        function(CUBE, mean=CUBE.mean(keepdims=True))


@pytest.mark.parametrize("hold", [np.array, list], ids=["short cut", "general"])
def test_products_take_numpys_options(hold):
    a, b = hold([1, 2**-24, 2**-60]), hold([1.0, 1, 1])
    once = np.float32(1 + 2**-23)
    assert_same_bits(efp.vecdot(a, b, dtype="f4", keepdims=True), np.array([once]))
    for product in (efp.dot, efp.vecdot):
        out = np.zeros((), "f4")
        assert product(a, b, out) is out
        assert out == once
    for other, axis in [(CUBE, 1), (CUBE[0], -2), (CUBE[:, 0, 0], 0)]:
        results = (m.vecdot(hold(CUBE), other, axis=axis, keepdims=True) for m in (efp, np))
        assert_same_bits(*results)


@pytest.mark.parametrize(
    "call",
    [
        *(getattr(efp, name) for name in [*REDUCTIONS, "average", "cumsum"]),
        lambda a, axis: efp.average(a, axis, a, returned=True)[1],
        lambda a, axis: efp.vecdot(a, a, axis=axis),
        lambda a, axis: efp.norm(a, axis=axis),
        lambda a, axis: efp.accumulate(a, axis).value(),
    ],
)
def test_short_cuts_read_the_axis_as_the_general_path_does(call):
    axes = [None, 0, -1, 5, (), (0, 0), [0, 1], [], range(2), np.arange(2), np.array(1), True, 1.0]
    for a in (CUBE + 1, np.array(2.0), np.ones((0, 2))):
        for axis in axes:
            assert outcome(call, a, axis) == outcome(call, memoryview(a), axis), (a.shape, axis)


def test_average_takes_a_list_of_axes():
    assert efp.average(np.ones((2, 3)), axis=[0, 1]) == 1
