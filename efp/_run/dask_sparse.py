"""Gives each chunk of a reduction the columns of a sparse matrix that belong to it."""

import functools
import math

import numpy as np
from dask.base import tokenize

from .._operands.inputs import Inputs
from .._operands.matrix import Matrix
from .._typing import Array, DaskArray, Shape
from .dask_bundles import Task
from .dask_chunks import Grid, da


def _as_read(inputs: Inputs) -> Inputs:
    return inputs


def _run_with_columns(task: Task, inputs: Inputs, part: Array) -> object:
    whole = (slice(None),) * len(inputs.shape)
    return task(inputs.shape, [(whole, inputs._replace(matrix=part.item()))])


def map_with_columns(
    grid: Grid, matrix: Matrix, task: Task, name: str, reduced: Shape
) -> DaskArray:
    """As ``grid.map``. Each part of the matrix is one key, which the chunks over it all share."""
    matrix.check()
    chunks = [grid.chunks[i] for i in reduced]
    parts = np.empty(
        [len(cuts) if i in reduced else 1 for i, cuts in enumerate(grid.chunks)], object
    )
    parts.flat[:] = [matrix.copy()] if math.prod(parts.shape) == 1 else list(matrix.split(chunks))
    token = tokenize(matrix.starts, matrix.columns, matrix.weights, chunks, parts.shape)
    pieces = grid.map(_as_read, "efp-read", reduced)
    result: DaskArray = da.blockwise(
        functools.partial(_run_with_columns, task),
        grid.axes,
        pieces,
        grid.axes,
        da.from_array(parts, 1, name=f"efp-matrix-{token}"),
        grid.axes,
        token=name,
        align_arrays=False,
        adjust_chunks=dict(enumerate(pieces.chunks)),
        meta=pieces._meta,
    )
    return result
