"""Minima and maxima in one process. The differential test and mpi/pairs.py have the rest."""

import numpy as np
import pytest
from oracle import assert_same_bits

import efp

NAMES = ["min", "max", "nanmin", "nanmax"]


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("dtype", ["f2", "f4", ">f8"])
def test_one_zero_and_one_nan(name, dtype):
    a = np.array([[-0.0, -0.0], [0.0, -0.0], [-np.nan, -np.nan]], dtype)
    assert_same_bits(getattr(efp, name)(a, 1), np.array([0, 0, np.nan], dtype[-2:]))


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
@pytest.mark.parametrize("length", [3, 100])
def test_a_signalling_nan_is_skipped_like_any_other(dtype, length):
    a = np.ones((length, 2), dtype)
    a[0] = 5, -5
    a[1] = (np.array(np.inf, dtype).view(f"u{a.itemsize}") + 1).view(dtype)
    for axis in (None, 0):
        assert np.ravel(efp.nanmax(a, axis))[0] == 5
        assert np.ravel(efp.nanmin(a, axis))[-1] == -5


@pytest.mark.parametrize("name", NAMES)
def test_outputs_without_elements(name):
    function = getattr(efp, name)
    for a, options in [([], {}), ([[1], [2]], {"axis": 1, "where": [[True], [False]]})]:
        with pytest.raises(ValueError, match="no elements"):
            function(a, **options)
    assert function(np.ma.array([[1], [2]], mask=[[0], [1]]), 1).tolist() == [1, None]
    assert function(np.empty((0, 3)), 1).shape == (0,)


@pytest.mark.parametrize("name", NAMES)
def test_errors_name_the_cause(name):
    with pytest.raises(TypeError, match="no order"):
        getattr(efp, name)([1j])
    with pytest.raises(TypeError, match="does not support dtype"):
        getattr(efp, name)(["a"])
    with pytest.raises(ValueError, match=r"where of shape \(3,\)"):
        getattr(efp, name)([1, 2], where=[True] * 3)


@pytest.mark.parametrize("axis", [None, 0, 1, 2, (0, 2)])
def test_more_elements_than_a_block(axis):
    rng = np.random.default_rng(0)
    a = rng.standard_normal((300, 3, 290), np.float32).transpose(2, 0, 1)
    a[a > 2] = np.nan
    where = np.arange(300)[:, None] % 7 > 0 if axis in (None, 1) else True
    expected = np.fmax.reduce(a, axis, where=where, initial=np.nan)
    assert_same_bits(efp.nanmax(a, axis, where=where), expected)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("step", [1, -1, 3, -3])
def test_the_extreme_at_every_place_among_nans(dtype, step):
    a = np.eye(75, dtype=dtype) * 5 - 1
    a[(a < 0) & (np.random.default_rng(1).random(a.shape) < 0.5)] = np.nan
    a = np.repeat(a, abs(step), 1)[:, ::step]
    for axis in (0, 1):
        assert_same_bits(efp.nanmax(a, axis), np.full(75, 4, dtype))
        assert_same_bits(efp.nanmin(-a, axis), np.full(75, -4, dtype))
