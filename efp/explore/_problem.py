"""One reduction that a user asks about: its exact value, and the ordinary ways to compute it."""

import functools
import math
from collections.abc import Callable

import numpy as np
from numpy.typing import DTypeLike

from .. import _core
from .._operands.convert import number
from .._operands.output import make_rounding
from .._typing import Array, DType
from ._data import Data
from ._exact import Exact, exact_totals
from ._left_out import Cause, LeftOut
from ._libraries import Libraries
from ._lines import Lines
from ._measure import Yardstick
from ._methods import Method, compensated, left_to_right, pairwise
from ._statistic import SUM, Statistic

LOOPS = {"left to right": left_to_right, "pairwise": pairwise, "compensated": compensated}


def _working_dtype(data: Data, statistic: Statistic, dtype: DTypeLike | None) -> DType:
    is_complex = data.inputs.is_complex
    if dtype is None:
        return _core.default_dtype(
            _core.TOTAL if statistic is SUM else _core.MEAN, *data.inputs.dtypes
        )
    named = np.dtype(dtype).newbyteorder("=")
    if is_complex and statistic.has_squares and named.char in "fd":
        return np.promote_types(named, np.complex64)
    if named.char not in ("FD" if is_complex else "efd"):
        allowed = "complex64 or complex128" if is_complex else "float16, float32 or float64"
        raise TypeError(f"dtype must be {allowed} for this data, not {named}")
    return named


def _checked_ddof(ddof: float, statistic: Statistic) -> float:
    make_rounding(np.dtype(float), ddof)
    value = float(number(ddof, "ddof"))
    if value and not statistic.has_squares:
        raise ValueError(f'ddof is for statistic="var" or "std", not for a {statistic.noun}')
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


class Problem:
    """Overflow is part of what is studied, so use it under ``np.errstate(all="ignore")``.

    Every method returns a flat array. ``dtype`` is that of the results, which for the variance of
    complex data is not the one that the methods work in.
    """

    def __init__(
        self,
        data: Data,
        statistic: Statistic = SUM,
        dtype: DTypeLike | None = None,
        ddof: float = 0,
    ) -> None:
        self.data, self.statistic, self.ddof = data, statistic, _checked_ddof(ddof, statistic)
        self.working = working = _working_dtype(data, statistic, dtype)
        self.dtype = np.empty(0, working).real.dtype if statistic.has_squares else working
        kept = data.kept()
        where = True if kept.all() else kept
        totals = exact_totals(statistic, data.values, data.axes, where, data.weights)
        self.shape = totals.shape
        self.exact = Exact(statistic, totals.reshape(-1), self.ddof)
        self.yardstick = Yardstick(self.exact, self.shape, self.dtype)
        self.libraries = Libraries(data, statistic, self.ddof, working, dtype is not None)

        def lines(array: Array) -> Array:
            array = np.broadcast_to(array, data.values.shape)
            if where is not True:
                array = np.where(kept, array, array.dtype.type(0))
            ordered = array.transpose([*data.labels.kept_axes, *data.axes])
            length = math.prod(array.shape[i] for i in data.axes)
            contiguous: Array = np.require(ordered, requirements=["C", "A"])
            return contiguous.reshape(totals.size, length)

        weights = None if data.weights is None else lines(data.weights)
        marks = None if where is True else lines(kept)
        self.lines = Lines(lines(data.values), weights, marks, working)

    def left_out(self) -> LeftOut:
        lines, causes = self.lines, np.zeros(self.exact.totals.size, np.int8)
        causes[~self.yardstick.is_finite()] = Cause.OVERFLOW
        causes[self.exact.is_poisoned()] = Cause.POISON
        causes[lines.counts == 0] = Cause.EMPTY
        for i in np.flatnonzero(causes == Cause.OVERFLOW).tolist():
            if not self.exact.is_defined(i):
                causes[i] = Cause.UNDEFINED
        has_only_nan = True
        if np.any(causes == Cause.POISON):
            is_finite = np.isfinite(lines.values)
            if lines.weights is not None:
                is_finite &= np.isfinite(lines.weights)
            has_only_nan = bool(np.all(is_finite | np.isnan(lines.values)))
        is_weighted = lines.weights is not None
        return LeftOut(
            causes.reshape(self.shape), self.statistic, self.dtype, is_weighted, has_only_nan
        )

    def by(self, add: Method) -> Array:
        """The statistic, with each of its sums taken by ``add``."""
        return self.lines.compute(self.statistic, self.ddof, add)

    @property
    def numpy_name(self) -> str:
        return f"numpy.{self.statistic.name}"

    def methods(self) -> dict[str, Callable[[], Array]]:
        """The methods that have no parameters."""
        loops = {name: functools.partial(self.by, add) for name, add in LOOPS.items()}
        methods: dict[str, Callable[[], Array]] = {
            "exact": lambda: self.exact.rounded(self.dtype),
            "left to right": loops["left to right"],
            "pairwise": loops["pairwise"],
            self.numpy_name: self.libraries.numpy,
        }
        if holder := self.libraries.holder:
            methods[holder] = self.libraries.as_held
        methods["compensated"] = loops["compensated"]
        if self.statistic.has_squares:
            methods["one pass"] = lambda: self.lines.in_one_pass(self.statistic, self.ddof)
        return methods

    def ulps(self, values: Array) -> Array:
        return np.asarray(self.yardstick.measure(values).ulps)
