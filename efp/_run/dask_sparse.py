"""Gives each chunk of a reduction the columns of a sparse matrix that belong to it."""

import math
from collections.abc import Callable

import numpy as np
from dask.base import tokenize

from .._operands.inputs import Inputs
from .._operands.matrix import Matrix
from .._typing import Shape
from .dask_chunks import Grid
from .dask_layers import Call, Layer, Ref, Sealed, name_of_chunks, places


def _as_given(part: Sealed[Matrix]) -> Sealed[Matrix]:
    return part


def _with_columns(inputs: Inputs, part: Sealed[Matrix]) -> Inputs:
    return inputs._replace(matrix=part.value)


_AS_GIVEN, _WITH_COLUMNS = Sealed(_as_given), Sealed(_with_columns)


class Columns:
    """Each part of the matrix is one key, which the chunks over it all share."""

    def __init__(self, grid: Grid, matrix: Matrix, reduced: Shape) -> None:
        matrix.check()
        cuts = [grid.chunks[i] for i in reduced]
        parts = [matrix.copy()] if math.prod(map(len, cuts)) == 1 else matrix.split(cuts)
        layer = Layer(
            "efp-matrix", [], tokenize(matrix.starts, matrix.columns, matrix.weights), cuts
        )
        for place, part in zip(places(tuple(cuts)), parts, strict=True):
            layer.add(place, Call(_AS_GIVEN, [Sealed(part)]))
        self.parts = layer.array(tuple(cuts), np.empty((0,) * len(cuts), object))
        self._name, self._reduced = name_of_chunks(self.parts), reduced

    def added_to(self, inputs_at: Callable[[Shape], Call], place: Shape) -> Call:
        part = Ref((self._name, *(place[i] for i in self._reduced)))
        return Call(_WITH_COLUMNS, [inputs_at(place), part])
