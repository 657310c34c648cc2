"""The plan of a matrix of covariances or correlations.

The values are the variables of its rows, of shape (i, 1, k), and the covariate those of its
columns, of shape (1, j, k). The table of statistics has the formulas of real data. Complex data
needs the totals of four of those for each output.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from .. import _core
from .._operands.convert import Operand
from .._operands.inputs import Inputs
from .._operands.mode import in_default_mode
from .._operation import Operation, flagged
from .._plan import Layout
from .._run.local import finish_in_slabs
from .._totals.partial import PartialTotals
from .._totals.planes import copy_totals
from .._typing import Array, DType, Rounded, Shape
from .factor_sums import parts_of, totals_of
from .reduction_plan import Reduction


@in_default_mode
def _check_weights(weights: Operand, name: str) -> None:
    data, mask = weights
    counted = data[~mask] if isinstance(mask, np.ndarray) else data
    with np.errstate(invalid="ignore"):
        if name == "fweights" and data.dtype.kind == "f" and (counted != np.rint(counted)).any():
            raise TypeError("fweights must be integers; for other weights use aweights")
        if (counted < 0).any():
            raise ValueError(f"{name} cannot be negative")


def _nan_masked(x: Operand, axis: int) -> Operand:
    """``x`` repeats along ``axis``. A complex number is NaN if either of its parts is."""
    own = x.rearranged(lambda array: array[:, :1] if axis else array[:1])
    is_nan = np.isnan(own.data)
    if not is_nan.any():
        return x
    mask = is_nan | own.mask if isinstance(own.mask, np.ndarray) else is_nan
    return Operand(x.data, np.broadcast_to(mask, x.data.shape))


class Covariances(NamedTuple):
    whole: Reduction
    weights_name: str
    labels: str

    @property
    def axes(self) -> Shape:
        return (2,)

    @property
    def layout(self) -> Layout:
        return 0, 1

    @property
    def sides(self) -> tuple[Shape, Shape]:
        return (0,), (1,)

    @property
    def dtype(self) -> DType:
        return self.whole.dtype

    @property
    def masks_empty_outputs(self) -> bool:
        return True

    @property
    def _is_in_table(self) -> bool:
        return self.dtype.kind != "c"

    def signature(self) -> str:
        return f"{self.whole.signature()}, matrix {self.weights_name}{self.labels}"

    def _checked(self, inputs: Inputs) -> Inputs:
        """Here, since Dask's weights are known only chunk by chunk."""
        if inputs.weights is not None:
            _check_weights(inputs.weights, self.weights_name)
        return inputs

    def _sums_of_parts(self, inputs: Inputs) -> PartialTotals:
        """In the order of csrc/core/comoments.h."""
        operation, is_masked = self.whole.operation | Operation.COUNTED, inputs.is_masked
        rows, columns = inputs.values, inputs.operands["covariate"]
        if operation & Operation.SKIP_NAN:
            rows, columns = _nan_masked(rows, 1), _nan_masked(columns, 0)
            inputs = inputs._replace(values=rows, covariate=columns)
        shape = (4, *inputs.shape[:2])
        totals, count = _core.Totals(math.prod(shape)), math.prod(shape[1:])
        for (p, y), (q, x) in itertools.product(parts_of(rows), parts_of(columns)):
            real_inputs = inputs._replace(values=y, covariate=x)
            own, _ = totals_of(operation & ~Operation.SKIP_NAN, real_inputs, self.axes)
            copy_totals(totals, (2 * q + p) * count, own)
        return PartialTotals(totals, shape, operation, self.dtype, True, is_masked)

    def partial(self, inputs: Inputs) -> PartialTotals:
        summed = self.whole.partial if self._is_in_table else self._sums_of_parts
        return summed(self._checked(inputs))

    def finish(self, partial: PartialTotals) -> Rounded:
        if self._is_in_table:
            return self.whole.finish(partial)
        operation = flagged(partial.operation, False, False, partial.is_masked)
        return _core.round_comoments(
            operation, partial.totals, partial.shape[1:], self.whole.rounding
        )

    def direct(self, inputs: Inputs, out: Array | None) -> Rounded:
        if self._is_in_table:
            return self.whole.direct(self._checked(inputs), out)
        return finish_in_slabs(self, inputs)
