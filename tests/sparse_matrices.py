"""Sparse matrices that store just the given entries, with their duplicates and their zeros.

The arrays are set afterwards, since the constructors sort, add and refuse some dtypes.
"""

import numpy as np
import scipy.sparse

FORMATS = ["csr", "csr", "csr64", "csc", "coo"]


def _compressed(lines, indices, weights, count, dtype):
    order = np.argsort(lines, kind="stable")
    starts = np.searchsorted(lines[order], np.arange(count + 1))
    return starts.astype(dtype), indices[order].astype(dtype), weights[order]


class _Transposable:
    @property
    def T(self):
        kind, rows, columns, weights, shape = self.given
        other = {"csr": "csc", "csc": "csr"}.get(kind, kind)
        return stored_as(other, columns, rows, weights, shape[::-1])


class Csr(_Transposable, scipy.sparse.csr_array):
    pass


class Csc(_Transposable, scipy.sparse.csc_array):
    pass


class Coo(_Transposable, scipy.sparse.coo_array):
    pass


def stored_as(kind, rows, columns, weights, shape):
    rows, columns, weights = np.asarray(rows, int), np.asarray(columns, int), np.asarray(weights)
    if kind == "coo":
        matrix = Coo(shape)
        matrix.coords, matrix.data = (rows.astype(np.int32), columns.astype(np.int32)), weights
    else:
        matrix = (Csc if kind == "csc" else Csr)(shape)
        lines, indices, count = (
            (columns, rows, shape[1]) if kind == "csc" else (rows, columns, shape[0])
        )
        dtype = np.int64 if kind == "csr64" else np.int32
        matrix.indptr, matrix.indices, matrix.data = _compressed(
            lines, indices, weights, count, dtype
        )
    matrix.given = kind, rows, columns, weights, shape
    return matrix
