"""One sum that a user asks about: its terms as NumPy would see them, and its exact value."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .. import _core
from .._operands.inputs import Inputs, read
from .._stats.accumulators import Accumulator, accumulate_now
from .._typing import Array, ArrayLike, Axis, Where
from ._left_out import LeftOut
from ._measure import Yardstick
from ._methods import compensated, left_to_right, pairwise


def _working_dtype(inputs: Inputs, dtype: DTypeLike | None) -> np.dtype[Any]:
    if dtype is None:
        return _core.default_dtype(_core.TOTAL, *inputs.dtypes)
    named = np.dtype(dtype).newbyteorder("=")
    if named.char not in ("FD" if inputs.is_complex else "efd"):
        allowed = "complex64 or complex128" if inputs.is_complex else "float16, float32 or float64"
        raise TypeError(f"dtype must be {allowed} for this data, not {named}")
    return named


class Problem:
    """``terms`` has one contiguous line for each output, with zeros for elements left out.

    Overflow is part of what is studied, so use it under ``np.errstate(all="ignore")``.
    """

    def __init__(
        self,
        a: ArrayLike,
        axis: Axis,
        where: Where,
        weights: ArrayLike | None,
        dtype: DTypeLike | None,
    ) -> None:
        exact = accumulate_now(a, axis, where=where, weights=weights)  # this checks the arguments
        self.shape = exact.shape
        self._exact = exact.reshape(-1)
        inputs = self._inputs = read(a, weights, where, axis=axis)
        self.dtype = _working_dtype(inputs, dtype)
        self._axes = _core.reduced_axes(_core.TOTAL, axis, inputs.values.data.ndim)
        self.kept_axes = [i for i in range(inputs.values.data.ndim) if i not in self._axes]

        held = inputs.values.data
        if inputs.weights is not None:
            held = np.multiply(held, inputs.weights.data, dtype=self.dtype)
        self._where, self._kept = inputs.chosen(), inputs.kept()
        for mask in (x.mask for x in inputs.operands.values() if x.mask is not None):
            held = np.where(mask, held.dtype.type(0), held)  # as numpy.ma sums
        self._held = held
        self.terms = self.lines(held).astype(self.dtype, copy=False)
        self.yardstick = Yardstick(exact, self.dtype)

    def lines(self, array: Any) -> Array:
        """An array that broadcasts to the data, laid out as ``terms`` is."""
        shape = self._inputs.values.data.shape
        array = np.broadcast_to(array, shape)
        if self._kept is not True:
            array = np.where(self._kept, array, array.dtype.type(0))
        order = self.kept_axes + sorted(self._axes)
        length = math.prod(shape[i] for i in self._axes)
        lines: Array = np.require(array.transpose(order), requirements=["C", "A"])
        return lines.reshape(self._exact.size, length)

    def factors(self) -> tuple[Array, Array | None]:
        """The values and the weights as lines, before any product is rounded."""
        weights = self._inputs.weight_data
        return self.lines(self._inputs.values.data), None if weights is None else self.lines(
            weights
        )

    def counts(self) -> Array:
        """How many elements each output takes in."""
        if self._kept is True:
            return np.full(self.shape, self.terms.shape[1])
        kept = np.broadcast_to(self._kept, self._inputs.values.data.shape)
        return np.asarray(np.count_nonzero(kept, self._axes))

    def left_out(self) -> LeftOut:
        poisoned = np.asarray(sum(self._exact.poison) > 0).reshape(self.shape)
        overflowed = ~(self.yardstick.is_finite() | poisoned)
        is_weighted = self._inputs.weights is not None
        return LeftOut(poisoned, overflowed, self.counts() == 0, self.dtype, is_weighted)

    def round(self, totals: Accumulator) -> Array:
        try:
            return np.asarray(totals.value(self.dtype))
        except OverflowError:  # NumPy's integers wrap, so Python's show what they missed
            return np.array([int(total.as_fraction()) for total in totals], object)

    def numpy_sum(self) -> Array:
        """What NumPy gives for the data in the layout that the user holds."""
        return np.ravel(np.sum(self._held, self._axes, self.dtype, where=self._where))

    def methods(self) -> dict[str, Callable[[], Array]]:
        """The methods that have no parameters."""
        return {
            "exact": lambda: self.round(self._exact),
            "left to right": lambda: left_to_right(self.terms),
            "pairwise": lambda: pairwise(self.terms),
            "numpy.sum": self.numpy_sum,
            "compensated": lambda: compensated(self.terms),
        }

    def ulps(self, method: str) -> Any:
        """The error of one of ``methods``."""
        return self.yardstick.measure(self.methods()[method]()).ulps
