"""Filters, integrals and grouped running sums with ``comm=``, on three ranks."""

import numpy as np
from common import fails_on, raises
from oracle import assert_same_bits
from ranks import check_all

import efp


def check_steps_pass_over_an_empty_rank(comm):
    y, x = (
        [np.float32([first]), [], np.float32([last])][comm.rank] for first, last in [(1, 3), (2, 7)]
    )
    assert_same_bits(efp.trapezoid(y, x, comm=comm), np.float32(10))
    sums = efp.cumulative_trapezoid(y, x, initial=0, comm=comm)
    assert_same_bits(sums, np.float32([[0], [], [10]][comm.rank]))
    sums = efp.cumsum(y, by=[5] * len(y), comm=comm)
    assert_same_bits(sums, np.float32([[1], [], [4]][comm.rank]))


def check_a_missing_id_on_one_rank_masks_every_result(comm):
    sums = efp.cumsum([1.0], by=[[0, -1, 0][comm.rank]], comm=comm)
    assert np.ma.isMaskedArray(sums)
    assert sums.tolist() == [[1, None, 2][comm.rank]]


def check_ranks_agree_on_weights_and_steps(comm):
    a, is_odd = np.arange(3.0), comm.rank == 1
    with raises(efp.MismatchError):
        efp.moving_sum(a, 2, window_weights=[1, 1 + is_odd], align="right", comm=comm)
    with raises(efp.MismatchError):
        efp.trapezoid(a, dx=1 + is_odd, comm=comm)
    with raises(efp.MismatchError):
        efp.trapezoid(a, a if is_odd else None, comm=comm)
    assert efp.trapezoid(a, dx=1 if is_odd else 1.0, comm=comm) == 8


def check_faults_reach_every_rank(comm):
    a, is_odd = np.arange(3.0), comm.rank == 1
    with fails_on(comm, 1, ValueError, "points"):
        efp.trapezoid(a, a[is_odd:], comm=comm)
    with fails_on(comm, 1, ValueError, "negative"):
        efp.cumsum(a, by=[0, 0, -2 * is_odd], comm=comm)


check_all(globals())
