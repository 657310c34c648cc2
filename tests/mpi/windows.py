"""Windows of time, and of two variables, that span ranks."""

import numpy as np
from common import fails_on, raises
from oracle import assert_same_bits
from ranks import check_all

import efp


def own_part(comm, length):
    """Uneven, and empty on rank 1."""
    edges = np.sort(np.random.default_rng(0).integers(length, size=comm.size + 1))
    edges[0], edges[-1] = 0, length
    if comm.size > 2:
        edges[2] = edges[1]
    return slice(edges[comm.rank], edges[comm.rank + 1])


def check_windows_of_time_span_ranks(comm):
    rng = np.random.default_rng(3)
    x, y = rng.standard_normal((2, 2000, 9))
    x[::97, 3], y[1500] = np.nan, 1e30
    times, part = np.cumsum(rng.integers(3, size=2000)).astype("M8[h]"), own_part(comm, 2000)
    for window in ("1h", "2D", "60D", "999D"):
        for function, data in [(efp.moving_std, [x]), (efp.moving_correlation, [x, y])]:
            whole = function(*data, window, 0, times=times, skipna=True)
            pieces = (a[part] for a in data)
            found = function(*pieces, window, 0, times=times[part], skipna=True, comm=comm)
            assert_same_bits(found, whole[part])


def check_a_rank_may_give_empty_lists(comm):
    a, times = ([], []) if comm.rank else ([1.0, 2.0], np.array([0, 1], "M8[D]"))
    assert efp.moving_sum(a, "2D", times=times, comm=comm).tolist() == ([] if comm.rank else [1, 3])


def check_times_that_do_not_follow_each_other(comm):
    ones, times = np.ones(2), np.array([0, 1]) + comm.rank
    assert efp.moving_sum(ones, 1, times=times, comm=comm).tolist() == [1 + (comm.rank > 0), 1]
    with fails_on(comm, 0, ValueError, "times[1] is before"):
        efp.moving_sum(ones, 1, times=times if comm.rank else [1, 0], comm=comm)
    if comm.size == 1:
        return
    with raises(ValueError, "those of rank 1 start before those of rank 0 end"):
        efp.moving_sum(ones, 1, times=[0, 1], comm=comm)
    with raises(ValueError, "one dtype on all ranks"):
        efp.moving_sum(
            ones, "1s", times=times.astype("M8[s]" if comm.rank else "M8[ms]"), comm=comm
        )
    with raises(efp.MismatchError):
        efp.moving_sum(ones, 1 + comm.rank, times=times, comm=comm)
    with raises(efp.MismatchError):
        options = {"times": times} if comm.rank else {"align": "right", "min_count": 1}
        efp.moving_sum(ones, 1, comm=comm, **options)


check_all(globals())
