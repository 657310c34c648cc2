"""Minima and maxima in one process. The differential test and mpi/pairs.py have the rest."""

import numpy as np
import pytest
from differential.tuning import KERNELS, tuned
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


@pytest.mark.usefixtures("kernel")
@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("name", NAMES)
def test_an_infinity_or_a_nan_is_not_taken_for_no_element(name, dtype):
    all_ones = np.array(-1, f"i{dtype[1]}").view(dtype)
    line = np.resize(np.array([np.inf, -np.inf, all_ones, 1], dtype), 75)
    expected = np.where(np.isnan(line), np.nan, line)
    is_kept = np.eye(75, dtype=bool) & (line != 1)
    mask = (~is_kept * np.uint8(128)).view(bool)  # true is any byte but zero
    a, function = np.tile(line, (75, 1)), getattr(efp, name)
    empty = (line == 1) | (np.isnan(line) & name.startswith("nan"))
    for axis in (0, 1):
        for found in (
            function(np.ma.array(a, mask=mask), axis),
            function(np.ma.array(a), axis, where=is_kept),
        ):
            assert np.array_equal(found.mask, empty)
            assert_same_bits(found.data[~empty], expected[~empty])
        assert_same_bits(function(a, axis, where=np.eye(75, dtype=bool)), expected)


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


def _laid_out(rng, a):
    """The same values with their axes in any order in memory, some reversed, spaced or haloed."""
    order = rng.permutation(a.ndim)
    steps = rng.choice([1, 1, 1, 1, -1, 2], a.ndim)
    halos = rng.choice([0, 0, 1], a.ndim)
    lengths = np.array(a.shape) * abs(steps) + halos
    room = np.ones(lengths[order], a.dtype).transpose(np.argsort(order))
    if a.dtype.kind == "f":
        room[...] = rng.choice([np.nan, np.inf, -np.inf])
    view = room[tuple(slice(halo, None) for halo in halos)]
    view = view[tuple(slice(None, None, step) for step in steps)]
    view[...] = a
    return view


def _awkward_values(rng, shape, dtype):
    a = rng.standard_normal(shape).astype(dtype) + rng.choice([-9, 0, 9]).astype(dtype)
    signalling = (np.array(np.inf, dtype).view(f"u{a.itemsize}") + 1).view(dtype)
    tiny = np.finfo(dtype).smallest_subnormal
    for odd in (np.nan, -np.nan, signalling, np.inf, -np.inf, 0.0, -0.0, tiny, -tiny):
        a[rng.random(shape) < rng.choice([0, 0, 0, 0, 2 / a.size, 0.05, 0.99])] = odd
    return a


def check_random_layout(seed, largest):
    rng = np.random.default_rng(seed)
    lengths = largest ** (rng.random() * rng.dirichlet(np.ones(rng.integers(1, 5))))
    shape, name = tuple(round(n) for n in lengths), rng.choice(NAMES)
    a = _awkward_values(rng, shape, rng.choice(["f4", "f8"]))
    axis = tuple(i for i in range(a.ndim) if rng.random() < 0.5)
    given = _laid_out(rng, a.astype(a.dtype.newbyteorder(rng.choice(list("===S")))))
    kept = np.ones(shape, bool)
    if is_masked := rng.random() < 0.3:
        mask = rng.random(shape) < rng.choice([0.1, 0.9])
        where = rng.random([rng.choice([1, n]) for n in shape]) < 0.9
        given, kept = np.ma.array(given, mask=_laid_out(rng, mask)), ~mask & where
    is_nan = np.isnan(a)
    numbers, sign = kept & ~is_nan, 1 if name.endswith("max") else -1
    best = sign * np.max(sign * np.where(is_nan, 0, a), axis, where=numbers, initial=-np.inf) + 0
    has_nan = ~numbers.any(axis) if name.startswith("nan") else (kept & is_nan).any(axis)
    expected = np.where(has_nan, np.nan, best)
    empty = ~(numbers if name.startswith("nan") else kept).any(axis) & is_masked
    for kernel in KERNELS:
        with tuned(kernel, threads=rng.choice([1, 3]), size=rng.choice([0, 1])):
            found = getattr(efp, name)(given, axis, where=where if is_masked else True)
        assert (np.ma.getmaskarray(found) == empty).all()
        if not empty.all():
            assert np.ma.getdata(found)[~empty].tobytes() == expected[~empty].tobytes()


@pytest.mark.parametrize("first", range(0, 1000, 250))
def test_random_layouts(first):
    for seed in range(first, first + 250):
        check_random_layout(seed, 100_000)


@pytest.mark.parametrize("dtype", ["f4", "f8", ">f4"])
@pytest.mark.usefixtures("kernel")
def test_a_last_cell_shorter_than_a_vector(dtype):
    for place in range(64, 80):
        a = np.zeros(2**16 + 1, dtype)
        a[place] = 1
        assert efp.max(a) == efp.nanmax(a) == 1
