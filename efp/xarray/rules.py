"""xarray's rules for one reduction of a bare array: ``skipna``, ``min_count`` and times."""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np

from .._operands.inputs import Inputs
from .._operation import Operation
from .._optional import is_lazy
from .._ranks import ALONE, AnyRanks
from .._stats.products import broadcast_pair
from .._stats.reduction_plan import reduce
from .._stats.windows import cumulate_over
from .._typing import Array, Axis, DTypeLike

_FORMS = {
    "sum": Operation.TOTAL,
    "mean": Operation.MEAN,
    "var": Operation.VARIANCE,
    "std": Operation.STD,
}
_FORMS |= {f"nan{name}": form | Operation.SKIP_NAN for name, form in _FORMS.items()}
_KINDS_OF_TIME = {"sum": "m", "cumsum": "m", "mean": "mM"}
_NOT_A_TIME = np.iinfo(np.int64).min


def _broadcast(inputs: Inputs, axes: Axis) -> tuple[Inputs, Axis]:
    return (inputs, axes) if inputs.weights is None else broadcast_pair(inputs, axes)


def map_chunks(change: Callable[[Array], Array], array: Any) -> Array:
    """``change(array)``, lazily if that is a Dask array."""
    changed: Array = array.map_blocks(change, meta=array._meta) if is_lazy(array) else change(array)
    return changed


def _count(flags: Array, ranks: AnyRanks) -> int:
    return int(reduce(Operation.TOTAL, flags, None, False, True, None, ranks))


def _as_times(ticks: Array) -> Array:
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
    def is_identity_without_axes(self) -> bool:
        """Whether xarray leaves data as it is, dtype and NaN included, when no axis is reduced."""
        return self.name not in ("var", "std")

    @property
    def skips_nan(self) -> bool:
        return self.skipna is None or bool(self.skipna)

    @property
    def grows_with_weights(self) -> bool:
        """Whether doubling every weight changes the result."""
        return self.name in ("sum", "cumsum") or self.ddof != 0

    def takes(self, dtype: object) -> bool:
        times = _KINDS_OF_TIME.get(self.name, "")
        return isinstance(dtype, np.dtype) and dtype.kind in f"biufc{times}"

    def __call__(
        self,
        values: Array,
        nulls: Array | None,
        weights: Array | None,
        axes: tuple[int, ...],
        ranks: AnyRanks,
    ) -> Array:
        """``nulls`` is None, or the mask of integers that may be missing."""
        if not self.takes(values.dtype):
            return self._of_numbers(values, weights, axes, ranks)  # which refuses it, on all ranks
        is_reduced = bool(axes) or (values.ndim == 0 and not self.keeps_dims)
        is_lone = (
            not is_reduced and weights is None and ranks is ALONE and self.is_identity_without_axes
        )
        if nulls is not None:
            method = self._replace(skipna=False) if is_lone else self
            return method._of_nullable(values, nulls, weights, axes, ranks)
        if is_lone:
            return values if is_lazy(values) else values.copy()
        if values.dtype.kind in "mM":
            ticks = self._of_times(values.astype(np.int64), weights, axes, ranks)
            return ticks.astype(values.dtype.name)
        return self._of_numbers(values, weights, axes, ranks)

    def _of_numbers(
        self,
        values: Array,
        weights: Array | None,
        axes: tuple[int, ...],
        ranks: AnyRanks,
        dtype: DTypeLike | None = None,
    ) -> Array:
        if self.keeps_dims:
            return cumulate_over(values, weights, axes, self.skips_nan, ranks, dtype)
        is_integral = all(x is None or x.dtype.kind in "biu" for x in (values, weights))
        min_count = self.min_count if self.skipna or (self.skips_nan and not is_integral) else 0
        dtype = np.float64 if min_count and is_integral else dtype  # which has room for NaN
        operation = _FORMS["nan" * self.skips_nan + self.name]
        if ranks is not ALONE and axes:  # ranks may hold the dimensions in different orders
            last = tuple(range(values.ndim - len(axes), values.ndim))
            values = np.moveaxis(values, axes, last)
            weights = None if weights is None else np.moveaxis(weights, axes, last)
            axes = last
        data = values, axes, False, True, weights
        result = reduce(
            operation, *data, ranks, dtype, ddof=self.ddof, min_count=min_count, arrange=_broadcast
        )
        return cast(Array, result)

    def _is_lost(
        self, missing: Array, weights: Array | None, axes: tuple[int, ...], ranks: AnyRanks
    ) -> Array:
        """Which outputs are missing because of the values that are."""
        if weights is not None:
            missing = missing | np.zeros_like(weights, bool)
        count = Method("cumsum" if self.keeps_dims else "sum", False)._of_numbers
        if self.skips_nan:
            return count(~missing, None, axes, ranks) < (self.min_count or 0)
        return count(missing, None, axes, ranks) > 0

    def _of_present(
        self,
        values: Array,
        missing: Array,
        weights: Array | None,
        axes: tuple[int, ...],
        ranks: AnyRanks,
        dtype: DTypeLike | None = None,
    ) -> Array:
        """Leaves out the missing integers by giving them no weight."""
        if weights is not None:
            weights = np.where(missing, weights.dtype.type(0), weights)
        elif self.name not in ("sum", "cumsum"):
            weights = ~missing
        values = np.where(missing, values.dtype.type(0), values)
        return self._replace(min_count=None)._of_numbers(values, weights, axes, ranks, dtype)

    def _of_nullable(
        self,
        values: Array,
        missing: Array,
        weights: Array | None,
        axes: tuple[int, ...],
        ranks: AnyRanks,
    ) -> Array:
        """Sums stay integers, and so exact, unless an output has to be NaN."""
        result = self._of_present(values, missing, weights, axes, ranks)
        if self.skips_nan and not self.min_count:
            return result
        is_lost = self._is_lost(missing, weights, axes, ranks)
        if not is_lazy(is_lost) and not _count(is_lost, ranks):  # lazy weights hide it
            return result
        return np.where(is_lost, np.nan, result)

    def _of_times(
        self, ticks: Array, weights: Array | None, axes: tuple[int, ...], ranks: AnyRanks
    ) -> Array:
        """Dates and durations are whole numbers of their unit, and results round to that."""
        missing = ticks == _NOT_A_TIME
        if self.name != "mean":  # xarray's sums skip NaT only if told to
            is_lost = self._replace(skipna=bool(self.skipna))._is_lost(
                missing, weights, axes, ranks
            )
            sums = self._of_present(ticks, missing, weights, axes, ranks, np.int64)
            sums = map_chunks(_as_times, sums)
            return np.where(is_lost, _NOT_A_TIME, sums)
        weights = ~missing if weights is None else np.where(missing, False, weights)
        total = Method("sum", False)._of_numbers
        is_lost = total(weights, None, axes, ranks, np.float64) == 0
        if not self.skips_nan:
            is_lost = is_lost | self._is_lost(missing, weights, axes, ranks)
        is_lost = is_lost[tuple(None if i in axes else slice(None) for i in range(ticks.ndim))]
        # No integer is NaN, but the mean of nothing but NaT is NaT.
        ticks, weights = np.where(is_lost, _NOT_A_TIME, ticks), np.where(is_lost, True, weights)
        return self._of_numbers(ticks, weights, axes, ranks, np.int64)
