"""Numba's compiled functions with ``comm=``."""

import sys

import generate
import numba
import numpy as np
import oracle
import pytest
from mpi4py import MPI
from oracle import assert_same_bits
from ranks import check_all

import efp
import efp.numba


@numba.njit(nogil=True)
def statistics(a, weights, comm):
    return (
        efp.sum(a, where=a != 0, comm=comm),
        efp.mean(a, weights=weights, comm=comm),
        efp.dot(a, weights, comm=comm),
        efp.norm(a, comm=comm),
    )


def check_any_split(comm):
    rng = np.random.default_rng(0)
    for _ in range(30):
        a, weights = (generate.values(rng, (20,), "f8") for _ in range(2))
        cuts = [0, *np.sort(rng.integers(0, 21, comm.size - 1)), 20]
        mine = slice(cuts[comm.rank], cuts[comm.rank + 1])
        expected = [
            oracle.reduction("sum", a),
            oracle.reduction("mean", a, weights=weights),
            oracle.reduction("sum", a, weights=weights),
            oracle.reduction("norm", a),
        ]
        assert_same_bits(np.array(statistics(a[mine], weights[mine], comm)), np.array(expected))


def check_one_rank_fails(comm):
    with pytest.raises(ValueError if comm.rank else efp.RankError):
        statistics(np.ones(3), np.ones(3 + comm.rank), comm)
    with pytest.raises(ValueError, match="null or freed"):
        statistics(np.ones(3), np.ones(3), MPI.COMM_NULL)
    with pytest.raises(efp.MismatchError):
        (statistics if comm.rank else statistics.py_func)(np.ones(3), np.ones(3), comm)
    assert statistics(np.ones(3), np.ones(3), comm)[0] == 3 * comm.size


def check_the_communicator_is_held_and_let_go(comm):
    same, before = numba.njit(lambda comm: comm), sys.getrefcount(comm)
    for _ in range(100):
        assert same(comm) is comm
        statistics(np.ones(3), np.ones(3), comm)
    assert sys.getrefcount(comm) < before + 10
    with pytest.raises(numba.TypingError, match="as an argument"):
        numba.njit(lambda a: efp.sum(a, comm=MPI.COMM_WORLD))(np.ones(3))


check_all(globals())
