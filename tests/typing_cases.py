"""What a type checker makes of the public functions. mypy reads this file, and nothing runs it."""

from typing import assert_type

import numpy as np
import xarray as xr
from dask.array.core import Array as Lazy
from mpi4py import MPI

import efp
from efp._typing import Array, Result
from efp.xarray import Accessor


def results(a: Array, lazy: Lazy, labelled: xr.DataArray, comm: MPI.Intracomm) -> None:
    assert_type(efp.sum(a, comm=comm), Result)
    assert_type(efp.nanstd([1.0], ddof=1, where=efp.Blocks([1])), Result)
    assert_type(efp.mean(lazy, 0, weights=a), Lazy)
    assert_type(efp.var(labelled), Result | Lazy)
    assert_type(efp.dot(lazy, a), Lazy)
    assert_type(efp.matmul(a, lazy), Lazy)
    assert_type(efp.einsum("ij,j", a, a), Result)
    assert_type(efp.einsum(lazy, [0, ...], a, [0]), Result | Lazy)
    assert_type(efp.correlation(a, lazy), Lazy)
    assert_type(efp.average(a), Result)
    assert_type(efp.average(lazy, returned=True), tuple[Lazy, Lazy])
    assert_type(efp.bincount(a), Array)
    assert_type(efp.bincount(lazy), Lazy)
    assert_type(efp.histogram(a), tuple[Array, Array])
    assert_type(efp.histogram(lazy, [0, 1]), tuple[Lazy, Array])
    assert_type(efp.cumsum(a), Array)
    assert_type(Accessor(labelled).mean(comm=comm), xr.DataArray)


def exact_values(a: Array) -> None:
    total = efp.accumulate(a)
    assert_type((total - 1.0 + a)[0].add(a, skipna=True), efp.Accumulator)
    assert_type(total.value(np.float32, divisor=total), Result)
    assert_type(efp.moments(a).std(), Result)


def collectives(a: Array, comm: MPI.Intracomm) -> None:
    assert_type(efp.allreduce({"heat": 1.0}, comm), dict[str, float])
    assert_type(efp.iallreduce([efp.accumulate(a)], comm).wait(), list[efp.Accumulator])
    assert_type(efp.reduce(a, comm), Array | None)
    assert_type(efp.scan(a, comm), Array)


class SparseMatrix:
    """Like SciPy's, it has no ``__array__``."""

    nnz = 0


def sparse_operands(a: Array, matrix: SparseMatrix) -> None:
    assert_type(efp.nanmean(a, weights=matrix), Result)
    assert_type(efp.correlation(a, a, weights=matrix), Result)
    assert_type(efp.accumulate(a, weights=matrix).shape, tuple[int, ...])
    assert_type(efp.matmul(matrix, a), Result)
    assert_type(efp.dot(a, matrix), Result)
    efp.cumsum(a, weights=matrix)  # type: ignore[arg-type]
    efp.tensordot(a, matrix)  # type: ignore[call-overload]


def mistakes(a: Array) -> None:
    """Strict mode reports an ignore that is not needed, so each of these must be an error."""
    efp.sum(a, comm="world")  # type: ignore[call-overload]
    efp.allreduce(a, None)  # type: ignore[arg-type]
    efp.Accumulator().add(a, wieghts=a)  # type: ignore[call-arg]
