"""xarray's rules for one reduction of a bare array: ``skipna``, ``min_count`` and times."""

from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._operands.inputs import Axis, Inputs, is_lazy
from .._run.local import reduce_generally
from .._stats.products import broadcast_pair
from .._stats.reductions import sum
from .._stats.windows import cumulate_over

_FORMS = {"sum": _core.TOTAL, "mean": _core.MEAN, "var": _core.VARIANCE, "std": _core.STD}
_KINDS_OF_TIME = {"sum": "m", "cumsum": "m", "mean": "mM"}
_NOT_A_TIME = np.iinfo(np.int64).min


def _broadcast(inputs: Inputs, axes: Any) -> tuple[Inputs, Axis]:
    return (inputs, axes) if inputs.weights is None else broadcast_pair(inputs, axes)


def _as_times(ticks: Any) -> Any:
    if np.any(ticks == _NOT_A_TIME):
        raise OverflowError("the exact total does not fit timedelta64, whose least value is NaT")
    return ticks


class Method(NamedTuple):
    """A method of the accessor, with its options."""

    name: str
    skipna: bool | None
    ddof: float = 0
    min_count: int | None = None

    @property
    def keeps_dims(self) -> bool:
        return self.name == "cumsum"

    @property
    def keeps_lone_values(self) -> bool:
        """Whether xarray leaves data as it is, dtype and NaN included, when no axis is reduced."""
        return self.name not in ("var", "std")

    @property
    def skips_nan(self) -> bool:
        return self.skipna is None or bool(self.skipna)

    @property
    def grows_with_weights(self) -> bool:
        """Whether doubling every weight changes the result."""
        return self.name in ("sum", "cumsum") or self.ddof != 0

    def takes(self, dtype: Any) -> bool:
        times = _KINDS_OF_TIME.get(self.name, "")
        return isinstance(dtype, np.dtype) and dtype.kind in f"biufc{times}"

    def __call__(
        self, values: Any, nulls: Any, weights: Any, axes: tuple[int, ...], comm: Any
    ) -> Any:
        """``nulls`` is None, or the mask of integers that may be missing."""
        if not self.takes(values.dtype):
            return self._of_numbers(values, weights, axes, comm)  # which refuses it, on all ranks
        is_reduced = bool(axes) or (values.ndim == 0 and not self.keeps_dims)
        is_lone = not is_reduced and weights is comm is None and self.keeps_lone_values
        if nulls is not None:
            method = self._replace(skipna=False) if is_lone else self
            return method._of_nullable(values, nulls, weights, axes, comm)
        if is_lone:
            return values if is_lazy(values) else values.copy()
        if values.dtype.kind in "mM":
            ticks = self._of_times(values.astype(np.int64), weights, axes, comm)
            return ticks.astype(values.dtype.name)
        return self._of_numbers(values, weights, axes, comm)

    def _of_numbers(
        self, values: Any, weights: Any, axes: tuple[int, ...], comm: Any, dtype: Any = None
    ) -> Any:
        if self.keeps_dims:
            return cumulate_over(values, weights, axes, self.skips_nan, comm, dtype)
        is_integral = all(x is None or x.dtype.kind in "biu" for x in (values, weights))
        min_count = self.min_count if self.skipna or (self.skips_nan and not is_integral) else 0
        dtype = np.float64 if min_count and is_integral else dtype  # which has room for NaN
        operation = _FORMS[self.name] | _core.SKIP_NAN * self.skips_nan
        if comm is not None and axes:  # ranks may hold the dimensions in different orders
            last = tuple(range(values.ndim - len(axes), values.ndim))
            values, weights = (
                x if x is None else np.moveaxis(x, axes, last) for x in (values, weights)
            )
            axes = last
        options = dtype, None, self.ddof, min_count
        arguments = values, weights, True
        return reduce_generally(operation, arguments, axes, False, comm, _broadcast, *options)

    def _is_lost(self, missing: Any, weights: Any, axes: tuple[int, ...], comm: Any) -> Any:
        """Which outputs are missing because of the values that are."""
        if weights is not None:
            missing = missing | np.zeros_like(weights, bool)
        count = Method("cumsum" if self.keeps_dims else "sum", False)._of_numbers
        if self.skips_nan:
            return count(~missing, None, axes, comm) < (self.min_count or 0)
        return count(missing, None, axes, comm) > 0

    def _of_present(
        self,
        values: Any,
        missing: Any,
        weights: Any,
        axes: tuple[int, ...],
        comm: Any,
        dtype: Any = None,
    ) -> Any:
        """Leaves out the missing integers by giving them no weight."""
        if weights is not None:
            weights = np.where(missing, weights.dtype.type(0), weights)
        elif self.name not in ("sum", "cumsum"):
            weights = ~missing
        values = np.where(missing, values.dtype.type(0), values)
        return self._replace(min_count=None)._of_numbers(values, weights, axes, comm, dtype)

    def _of_nullable(
        self, values: Any, missing: Any, weights: Any, axes: tuple[int, ...], comm: Any
    ) -> Any:
        """Sums stay integers, and so exact, unless an output has to be NaN."""
        result = self._of_present(values, missing, weights, axes, comm)
        if self.skips_nan and not self.min_count:
            return result
        is_lost = self._is_lost(missing, weights, axes, comm)
        if not is_lazy(is_lost) and not sum(is_lost, comm=comm):  # lazy weights hide it
            return result
        return np.where(is_lost, np.nan, result)

    def _of_times(self, ticks: Any, weights: Any, axes: tuple[int, ...], comm: Any) -> Any:
        """Dates and durations are whole numbers of their unit, and results round to that."""
        missing = ticks == _NOT_A_TIME
        if self.name != "mean":  # xarray's sums skip NaT only if told to
            is_lost = self._replace(skipna=bool(self.skipna))._is_lost(missing, weights, axes, comm)
            sums = self._of_present(ticks, missing, weights, axes, comm, np.int64)
            sums = sums.map_blocks(_as_times, meta=sums._meta) if is_lazy(sums) else _as_times(sums)
            return np.where(is_lost, _NOT_A_TIME, sums)
        weights = ~missing if weights is None else np.where(missing, False, weights)
        total = Method("sum", False)._of_numbers
        is_lost = total(weights, None, axes, comm, np.float64) == 0
        if not self.skips_nan:
            is_lost = is_lost | self._is_lost(missing, weights, axes, comm)
        is_lost = is_lost[tuple(None if i in axes else slice(None) for i in range(ticks.ndim))]
        # No integer is NaN, but the mean of nothing but NaT is NaT.
        ticks, weights = np.where(is_lost, _NOT_A_TIME, ticks), np.where(is_lost, True, weights)
        return self._of_numbers(ticks, weights, axes, comm, np.int64)
