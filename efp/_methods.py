"""xarray's rules for one reduction of a bare array: ``skipna``, ``min_count`` and times."""

from typing import Any, NamedTuple

import numpy as np

from . import _core
from ._engine import reduce_generally
from ._inputs import Axis, Inputs, is_lazy
from ._products import broadcast_pair
from ._reductions import mean, sum
from ._running import cumulate_over

_FORMS = {"sum": _core.TOTAL, "mean": _core.QUOTIENT, "var": _core.VARIANCE, "std": _core.DEVIATION}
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

    def takes(self, dtype: Any, is_weighted: bool) -> bool:
        times = "" if is_weighted else _KINDS_OF_TIME.get(self.name, "")
        return isinstance(dtype, np.dtype) and dtype.kind in f"biufc{times}"

    def __call__(self, values: Any, weights: Any, axes: tuple[int, ...], comm: Any) -> Any:
        if not self.takes(values.dtype, weights is not None):
            return self._of_numbers(values, weights, axes, comm)  # which refuses it, on all ranks
        is_reduced = bool(axes) or (values.ndim == 0 and not self.keeps_dims)
        if not is_reduced and weights is comm is None and self.keeps_lone_values:
            return values.copy()
        if values.dtype.kind in "mM":
            return self._of_times(values.astype(np.int64), axes, comm).astype(values.dtype.name)
        return self._of_numbers(values, weights, axes, comm)

    def _of_numbers(self, values: Any, weights: Any, axes: tuple[int, ...], comm: Any) -> Any:
        skips_nan = self.skipna is None or bool(self.skipna)
        if self.keeps_dims:
            return cumulate_over(values, weights, axes, skips_nan, comm)
        is_integral = all(x is None or x.dtype.kind in "biu" for x in (values, weights))
        min_count = self.min_count if self.skipna or (skips_nan and not is_integral) else 0
        dtype = np.float64 if min_count and is_integral else None  # which has room for NaN
        operation = _FORMS[self.name] | _core.SKIP_NAN * skips_nan
        if comm is not None and axes:  # ranks may hold the dimensions in different orders
            last = tuple(range(values.ndim - len(axes), values.ndim))
            values, weights = (
                x if x is None else np.moveaxis(x, axes, last) for x in (values, weights)
            )
            axes = last
        options = dtype, None, self.ddof, min_count
        arguments = values, weights, True
        return reduce_generally(operation, arguments, axes, False, comm, _broadcast, *options)

    def _of_times(self, ticks: Any, axes: tuple[int, ...], comm: Any) -> Any:
        """Dates and durations are whole numbers of their unit, and results round to that."""
        missing = ticks == _NOT_A_TIME
        if self.name == "mean":
            if self.skipna is None or self.skipna:
                is_lost = sum(~missing, axes, keepdims=True, comm=comm) == 0
            else:
                is_lost = sum(missing, axes, keepdims=True, comm=comm) > 0
            # The mean of nothing but NaT is NaT.
            return mean(ticks, axes, np.int64, where=missing == is_lost, comm=comm)

        def total(values: Any) -> Any:
            return Method(self.name, False)(values, None, axes, comm)

        is_lost = total(~missing) < (self.min_count or 0) if self.skipna else total(missing) > 0
        sums = total(np.where(missing, 0, ticks))
        checked = sums.map_blocks(_as_times, meta=sums._meta) if is_lazy(sums) else _as_times(sums)
        return np.where(is_lost, _NOT_A_TIME, checked)
