"""``comm=`` on products of matrices and on covariance matrices."""

import numpy as np
from common import raises
from oracle import assert_same_bits
from ranks import check_all

import efp


def check_results_of_many_slabs(comm):
    a = np.random.default_rng(0).standard_normal((270, 6))
    own = a[:, comm.rank :: comm.size]
    assert_same_bits(efp.matmul(own, own.T, comm=comm), efp.matmul(a, a.T))
    assert_same_bits(efp.corrcoef(own, own[0], comm=comm), efp.corrcoef(a, a[0]))


def check_an_empty_piece_has_no_say_in_the_dtype(comm):
    for data, empty in [([1j, 2, 4], []), ([1, 2, 4], np.zeros(0, complex))]:
        own = empty if comm.rank else data
        assert_same_bits(efp.cov(own, comm=comm), efp.cov(data))
        assert_same_bits(
            efp.einsum("i,i,i", *[own] * 3, comm=comm), efp.einsum("i,i,i", *[data] * 3)
        )


def check_ranks_that_disagree(comm):
    square, out = np.ones((2, 2)), np.zeros((2, 2))
    for call in (
        lambda: efp.einsum("ij,kj" if comm.rank else "ij,jk", square, square, out=out, comm=comm),
        lambda: efp.cov(square, bias=comm.rank > 0, comm=comm),
        lambda: efp.cov(square, **{"aweights" if comm.rank else "fweights": [1, 2]}, comm=comm),
    ):
        with raises(efp.MismatchError):
            call()
    with raises(efp.RankError if comm.rank else ValueError):
        efp.matmul(square, square[: 1 + (comm.rank > 0)], out, comm=comm)
    with raises(efp.RankError if comm.rank else ValueError):
        efp.cov(square, square, aweights=[1, comm.rank - 1], comm=comm)
    assert not out.any()


check_all(globals())
