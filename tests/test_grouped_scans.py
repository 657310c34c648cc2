"""Running sums by group. The differential test has the random cases."""

import numpy as np
import oracle
import pytest

import efp

IDS = {
    "runs": lambda n: np.arange(n) // 37,
    "uneven runs": lambda n: np.arange(n) * 10 // 373,
    "runs that return": lambda n: np.arange(n) // 30 % 12,
    "turns": lambda n: 11 - np.arange(n) % 12,
    "turns but for the last": lambda n: np.append(np.arange(n - 1) % 12, 40),
    "shuffled": lambda n: np.random.default_rng(1).integers(12, size=n),
    "of all sizes": lambda n: np.random.default_rng(1).geometric(0.1, n) * 10**12,
}


def test_each_group_has_its_own_exact_sum():
    assert efp.cumsum([1e16, 5, 1, -1e16], by=[0, 1, 0, 0]).tolist() == [1e16, 5, 1e16, 1]


@pytest.mark.parametrize("by", [[0, -1, 0], np.ma.array([0, 7, 0], mask=[0, 1, 0])])
def test_only_elements_without_a_group_are_masked(by):
    assert efp.nancumsum([np.nan, 1, 2], by=by).tolist() == [0, None, 2]


def test_padding_does_not_overflow():
    a = np.array([2**62, 1, 1, 1, 1, 1, 1, 1, 1, 2**62, 1, 1, 1])
    assert efp.cumsum(a, by=[0, 0, 1, 1, 0, 0, 1, 1, 0, 1, 1, 0, 0])[-3:].tolist() == [
        2**62 + 5,
        2**62 + 5,
        2**62 + 6,
    ]


@pytest.mark.parametrize(
    ("axis", "by", "error", "words"),
    [
        (None, np.zeros((2, 3), int), ValueError, "axis="),
        (1, np.zeros((2, 3), int), ValueError, "1-D"),
        (1, [0, 1], ValueError, "shape"),
        (1, [0, -2, 0], ValueError, "negative"),
        (1, [0.0, 1, 2], TypeError, "integer"),
    ],
)
def test_refusals(axis, by, error, words):
    with pytest.raises(error, match=words):
        efp.cumsum(np.ones((2, 3)), axis, by=by)


@pytest.mark.parametrize("kind", IDS)
@pytest.mark.parametrize(
    ("shape", "axis"), [((400, 1100), 0), ((200, 400), 1), ((9, 400, 70), 1), ((70_000,), 0)]
)
def test_large_inputs_agree_with_a_scan_of_each_group(kind, shape, axis):
    a, ids = np.random.default_rng(0).standard_normal(shape), IDS[kind](shape[axis])
    expected = np.empty(shape)
    order = np.argsort(ids, kind="stable")
    for steps in np.split(order, np.flatnonzero(np.diff(ids[order])) + 1):
        own = (*[slice(None)] * axis, steps)
        expected[own] = efp.cumsum(a[own], axis)
    oracle.assert_same_bits(efp.cumsum(a, axis, by=ids), expected)


@pytest.mark.parametrize("kind", ["runs", "turns", "shuffled"])
@pytest.mark.parametrize("order", "CF")
def test_chunks_hand_on_the_sums_of_each_group(kind, order):
    da = pytest.importorskip("dask.array")
    a, ids = np.random.default_rng(0).standard_normal((200, 1100)).copy(order), IDS[kind](200)
    lazy = efp.cumsum(da.from_array(a, (90, -1)), 0, by=da.from_array(ids, 90))
    found = lazy.compute(scheduler="synchronous")
    assert not np.ma.is_masked(found)
    oracle.assert_same_bits(found.data, efp.cumsum(a, 0, by=ids))


@pytest.mark.parametrize("largest", [2**63, 2**64 - 1])
def test_unsigned_ids_beyond_int64_are_refused(largest):
    da = pytest.importorskip("dask.array")
    a, ids = np.array([1.0, 2, 4]), np.array([0, largest, 0], "u8")
    assert efp.cumsum(a, by=ids // 2).tolist() == [1, 2, 5]
    for values, by in [(a, ids), (da.from_array(a, 2), ids), (a, da.from_array(ids, 2))]:
        with pytest.raises(ValueError, match=f"the id {largest} is too large"):
            np.asarray(efp.cumsum(values, by=by))
