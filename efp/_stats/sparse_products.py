"""A product with one sparse operand is a sum of the other, with sparse weights."""

from typing import NamedTuple

import numpy as np

from .._operands.inputs import Inputs, read
from .._operands.output import Rounding, choose_dtype
from .._operands.sparse_formats import (
    compressed_axis,
    is_sparse,
    read_matrix,
    reduce_in_place,
    shape_of,
)
from .._operation import Operation
from .._plan import Layout
from .._ranks import AnyRanks
from .._run import run
from .._typing import Array, DType, DTypeLike, Result, Shape
from .grouped_plan import ByRows, GroupTotals, by_rows
from .reduction_plan import Reduction

_SUM = Operation.TOTAL | Operation.NARROW_INTEGERS | Operation.WEIGHTED


class _RowsMoved(NamedTuple):
    """The plan that puts the axis of rows first, or leaves out that of a vector."""

    plan: ByRows
    drops_rows: bool

    @property
    def axes(self) -> Shape:
        return self.plan.axes

    @property
    def layout(self) -> Layout:
        layout, (axis,) = self.plan.layout, self.axes
        return (layout[axis],) * (not self.drops_rows) + layout[:axis] + layout[axis + 1 :]

    @property
    def dtype(self) -> DType | None:
        return self.plan.dtype

    @property
    def masks_empty_outputs(self) -> bool:
        return True

    def signature(self) -> str:
        sparse = "vector" if self.drops_rows else "matrix"
        return f"{self.plan.signature()}, in a product with a sparse {sparse}"

    def _moved(self, result: object) -> object:
        if isinstance(result, tuple):
            return tuple(np.asarray(self._moved(array)) for array in result)
        moved = np.moveaxis(np.asarray(result), self.axes[0], 0)
        return moved[0] if self.drops_rows else moved

    def partial(self, inputs: Inputs) -> GroupTotals:
        return self.plan.partial(inputs)

    def finish(self, partial: GroupTotals) -> object:
        return self._moved(self.plan.finish(partial))

    def direct(self, inputs: Inputs, out: Array | None) -> object:
        return self._moved(self.plan.direct(inputs, None))


def multiply_in_place(a: object, b: object, is_dot: bool, dtype: DTypeLike | None) -> Array | None:
    """The short cut for a plain array and a matrix that is read in place, or else None."""
    if type(b) is np.ndarray and compressed_axis(type(a)) == 0 and not (is_dot and b.ndim > 2):
        return reduce_in_place(_SUM, b, -2 if b.ndim > 1 else 0, False, dtype, a)
    if type(a) is np.ndarray and compressed_axis(type(b)) == 1:
        return reduce_in_place(_SUM, a, -1, False, dtype, b, True)
    return None


def multiply_sparse(
    a: object, b: object, is_dot: bool, dtype: DTypeLike | None, out: Array | None, ranks: AnyRanks
) -> Result:
    is_second = is_sparse(b)
    if is_second and is_sparse(a):
        raise TypeError("only one operand of a product may be sparse; make the other dense")
    sparse, dense = (b, a) if is_second else (a, b)
    matrix = read_matrix(sparse, is_second, may_be_vector=True)
    inputs = read(dense).with_matrix(matrix)
    shape, own = inputs.shape, shape_of(sparse)
    axis = len(shape) - 1 if is_second else max(len(shape) - 2, 0)
    if not shape or shape[axis] != matrix.width:
        shapes = (shape, own) if is_second else (own, shape)
        raise ValueError(f"shapes {shapes[0]} and {shapes[1]} are not aligned for a sparse product")
    dtype, was_given = choose_dtype(_SUM, inputs.dtypes, dtype, out)
    whole = Reduction(_SUM, len(shape), (axis,), False, Rounding(dtype), was_given)
    plan = by_rows(whole, inputs, ranks)
    moves = len(own) == 1 or (is_dot and not is_second and axis > 0)
    result: Result = run(_RowsMoved(plan, len(own) == 1) if moves else plan, inputs, ranks, out)
    return result
