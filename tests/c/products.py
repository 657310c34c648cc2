"""The products that mpi_products.c and fortran_products.f90 make together, on 1 to 4 ranks."""

from fractions import Fraction
from functools import cache

import numpy as np
from scipy.sparse import csr_array

import efp

ROWS, DEPTH, COLUMNS, PER_ROW = 6, 50, 5, 20


def terms(count, seed):
    k = np.arange(count)
    return np.ldexp(((k * 7919 + seed) % 2001 - 1000) / 7.0, (k + seed) % 11 * 9 - 50)


@cache
def expected_products():
    """The bits of a dense product, and of a sparse one with a communicator and over shared ids."""
    a, b = terms(ROWS * DEPTH, 1).reshape(ROWS, -1), terms(DEPTH * COLUMNS, 2).reshape(DEPTH, -1)
    entries, columns = terms(ROWS * PER_ROW, 3), np.arange(ROWS * PER_ROW) ** 2 % DEPTH
    x = terms(DEPTH, 4)
    dense = efp.matmul(a, b)
    sparse = efp.matmul(
        csr_array((entries, columns, np.arange(ROWS + 1) * PER_ROW), (ROWS, DEPTH)), x
    )
    exact = np.vectorize(Fraction)
    assert dense.tolist() == (exact(a) @ exact(b)).astype(float).tolist()
    by_row = (exact(entries) * exact(x[columns])).reshape(ROWS, PER_ROW)
    assert sparse.tolist() == by_row.sum(axis=1).astype(float).tolist()
    return (
        np.concatenate([dense.ravel(), sparse, sparse]).astype(">f8").tobytes().hex(" ", 8).upper()
    )
