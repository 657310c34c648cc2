"""``comm=`` on the reductions, groups and running sums, against the oracle for the whole array."""

import warnings

import generate
import numpy as np
import oracle
import pytest
from common import spy_on
from modes import in_mode
from oracle import assert_same_bits
from ranks import check_all

import efp


def cut(comm, rng, length):
    """This rank's share of an axis: uneven, and often empty."""
    edges = [0, *np.sort(rng.integers(length + 1, size=comm.size - 1)), length]
    return slice(edges[comm.rank], edges[comm.rank + 1])


def share(comm, array):
    return np.array_split(array, comm.size)[comm.rank]


def check_known_values(comm):
    assert efp.sum(share(comm, [1e16, 1, -1e16, 1, 1, 1]), comm=comm) == 4
    assert efp.mean(share(comm, [1, 2]), comm=comm) == 1.5
    assert efp.sum(share(comm, [1e300, 1e-300, -1e300]), comm=comm) == 1e-300
    assert efp.sum([1.0], initial=10, comm=comm) == 10 + comm.size
    assert np.isnan(efp.nansum([1.0, np.nan], min_count=comm.size + 1, comm=comm))
    assert efp.nansum([1.0, np.nan], min_count=comm.size, comm=comm) == comm.size
    mean, weight = efp.average([2.0, 4.0], weights=[3, 1], returned=True, comm=comm)
    assert (mean, weight) == (2.5, 4 * comm.size)
    assert efp.norm(share(comm, [3.0, 4.0]), comm=comm) == 5
    assert efp.dot(share(comm, [1j, 2]), share(comm, [1j, 4]), comm=comm) == 7


def check_ranks_that_hold_different_groups(comm):
    months, field = np.arange(24) % 12, np.random.default_rng(0).standard_normal((24, 6000))
    own = slice(comm.rank, None, comm.size)
    means = efp.mean(field[own], 0, by=months[own], comm=comm)
    assert_same_bits(means, efp.mean(field.reshape(2, 12, -1), 0))
    assert efp.sum([1], by=[2 * comm.rank], comm=comm).tolist() == [1, 0] * (comm.size - 1) + [1]
    is_last = comm.rank == comm.size - 1
    with pytest.raises(ValueError if is_last else efp.RankError):
        efp.sum([1], by=[2 * is_last], groups=2, comm=comm)


def check_an_empty_piece_has_no_say_in_the_dtype(comm):
    for dtype in ("f4", "c8", "i8"):
        piece = np.ones(3, dtype) if comm.rank == comm.size - 1 else []
        assert_same_bits(efp.sum(piece, comm=comm), np.array(3, dtype))
        assert efp.cumsum(piece, comm=comm).dtype == dtype
    assert_same_bits(efp.sum(np.ones(0, "f4"), comm=comm), np.float32(0))


def check_one_masked_piece_masks_the_result(comm):
    piece = np.ma.array([[1.0, 2.0]], mask=[[0, 1]]) if comm.rank == 0 else np.ones((0, 2))
    assert efp.mean(piece, 0, comm=comm).tolist() == [1.0, None]


def check_many_outputs_go_in_slabs(comm):
    rng = np.random.default_rng(1)
    a = rng.integers(-99, 99, (comm.size, 3, 150_000)).astype(float)
    a[0, 2, 7], a[-1, 1, 9] = 1e300, np.nan
    piece = np.ma.masked_equal(np.asfortranarray(a[comm.rank : comm.rank + 1]), 5)
    spy = spy_on(comm)
    result = efp.sum(piece, 0, comm=spy)
    assert spy.log.count(spy.log[0]) == 3 * 3 + 1  # a header for each slab, and one to end
    assert_same_bits(result.data, np.where(a == 5, 0, a).sum(0) + 0)
    assert np.array_equal(result.mask, (a == 5).all(0))


def check_windows_span_ranks(comm):
    a = np.random.default_rng(3).standard_normal((3000, 20))
    a[::97, 3], a[1500] = np.nan, 1e30
    counts, starts = efp.partition(len(a), comm.size)
    part = slice(starts[comm.rank], starts[comm.rank] + counts[comm.rank])
    for window in (2, 31, 2500, 10_000):
        options = {"align": "center", "skipna": True, "min_count": 2}
        whole = efp.moving_std(a, window, 0, **options)
        assert_same_bits(efp.moving_std(a[part], window, 0, comm=comm, **options), whole[part])


def check_windows_settle_dtypes_and_options(comm):
    options = {"align": "right", "min_count": 1, "comm": comm}
    piece = np.ones(2) if comm.rank else np.ones(2, "i2")
    found = efp.moving_sum(piece, 2, **options)
    assert_same_bits(found, [2.0 if comm.rank else 1.0, 2.0])
    last = np.ones(2, "f4") if comm.rank == comm.size - 1 else []
    assert efp.moving_sum(last, 2, **options).dtype == "f4"
    if comm.size > 1:
        with pytest.raises(efp.MismatchError):
            efp.moving_sum(piece, 2 + comm.rank, **options)
        with pytest.raises((TypeError, efp.RankError)):
            efp.moving_sum([0.5] if comm.rank else [2**53 + 1], 2, **options)


def check_ranks_in_different_modes(comm):
    tiny, options = np.float32([1e-40]), {"align": "right", "min_count": 1, "comm": comm}
    piece, weights = (np.zeros(1), [1.0]) if comm.rank else (tiny, np.ones(1))
    with in_mode("fast math, down" if comm.rank else None):
        window = efp.moving_sum(piece, 2, weights=weights, **options)
        total = efp.sum([0.0], initial=5e-324, comm=comm)
    assert window.tolist() == (tiny.tolist() if comm.rank < 2 else [0])
    assert total == 5e-324


def check_an_add_that_fits_only_some_ranks_changes_none(comm):
    for kind in (efp.Accumulator, efp.Moments):
        totals = kind(2 + comm.rank)
        if comm.size > 1:
            with pytest.raises(ValueError if comm.rank else efp.RankError):
                totals.add(np.ones((4, 2)), 0, comm=comm)
            assert totals.to_bytes() == kind(2 + comm.rank).to_bytes()


def check_an_update_of_a_part_is_refused_on_all_ranks(comm):
    totals = efp.Accumulator((2, 2))
    own = totals[0].copy() if comm.rank else totals[0]
    for call in (lambda: own.add(1.0, comm=comm), lambda: efp.allreduce(own, comm, out=own)):
        with pytest.raises(efp.RankError if comm.rank else TypeError):
            call()


def check_cumsum_follows_rank_order(comm):
    ones = np.ones((2, 2))
    ones[0, 0] = np.nan if comm.rank == 0 else 1
    counts = [2.0 * comm.rank + 1, 2.0 * comm.rank + 2]
    assert_same_bits(efp.cumsum(ones, 0, comm=comm).T, [[np.nan] * 2, counts])
    rng = np.random.default_rng(2)
    for dtype in ("f8", "f4", "c16", "i2"):
        a, part = generate.values(rng, (23, 40), dtype), cut(comm, rng, 23)
        kind = np.ones(1, dtype).cumsum().dtype
        expected = [oracle.reduction("sum", a[: i + 1], 0, kind) for i in range(23)]
        assert_same_bits(efp.cumsum(a[part], 0, comm=comm), np.array(expected)[part])
        flat = efp.nancumsum(a).reshape(a.shape)[part].ravel()
        assert_same_bits(efp.nancumsum(a[part], comm=comm), flat)


def check_groups(comm):
    rng = np.random.default_rng(3)
    ids, weights = np.sort(rng.integers(40, size=300)), generate.values(rng, 300, "f8")
    part = cut(comm, rng, 300)
    expected = [oracle.reduction("sum", weights[ids == i]) for i in range(ids.max() + 1)]
    assert_same_bits(efp.bincount(ids[part], weights[part], comm=comm), expected)
    assert_same_bits(efp.bincount(ids[part].tolist(), comm=comm), np.bincount(ids))
    data = rng.standard_normal(300).astype("f4")
    results = efp.histogram(data[part] if data[part].size else [], 7, comm=comm)
    for result, wanted in zip(results, np.histogram(data, 7), strict=True):
        assert_same_bits(result, wanted)
    with pytest.raises(ValueError, match="'auto'"):
        efp.histogram(data, "auto", comm=comm)
    last = comm.rank == comm.size - 1
    with pytest.raises(ValueError, match="negative"):
        efp.bincount([-1 if last else 1], comm=comm)
    with pytest.raises((ValueError, MemoryError)):
        efp.bincount([2**39 if last else 1], comm=comm)
    with pytest.raises(ValueError, match="finite"), warnings.catch_warnings(action="ignore"):
        efp.histogram([np.nan if last else 1.0], comm=comm)


def check_failures_reach_every_rank(comm):
    first = comm.rank == 0
    out = np.full((), 7.0)
    for function in (efp.sum, efp.cumsum, efp.histogram, efp.bincount, efp.accumulate, efp.norm):
        with pytest.raises(TypeError if first else efp.RankError):
            function(["text"] if first else [1], comm=comm)
    with pytest.raises(OverflowError):
        efp.sum(np.array([2**62, 2**62]), comm=comm)
    with pytest.raises(ZeroDivisionError):
        efp.average([1.0, 2.0], weights=[1, -1], comm=comm)
    with pytest.raises(OverflowError if first else efp.RankError):
        efp.cumsum(np.array([2**62, 2**62, -(2**62), -(2**62)] if first else [1]), comm=comm)
    if comm.size == 1:
        return
    square = np.ones((2, 2))
    disagreements = [
        lambda: (efp.sum if first else efp.mean)(square, out=out, comm=comm),
        lambda: (efp.sum if first else efp.histogram)(square, comm=comm),
        lambda: efp.sum(square.astype("f4" if first else "f8"), comm=comm),
        lambda: efp.sum(square, int(first), comm=comm),
        lambda: efp.sum(np.ones((1, 100_000 if first else 2)), 0, comm=comm),
        lambda: efp.var(square, ddof=int(first), comm=comm),
        lambda: efp.sum(square, initial=int(first), comm=comm),
        lambda: efp.histogram(square, 3, (0, 2 + first), comm=comm),
        lambda: efp.sum(square, by=[[0]], groups=1 + first, comm=comm),
        lambda: efp.sum(square, by=[[0]] if first else None, comm=comm),
        lambda: efp.histogram2d(square, square, 2 + first, comm=comm),
        lambda: efp.average(square, returned=first, comm=comm),
    ]
    for call in disagreements:
        with pytest.raises(efp.MismatchError):
            call()
    assert out == 7
    assert efp.sum(square, comm=comm) == 4 * comm.size


check_all(globals())
