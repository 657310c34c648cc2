"""xarray's rules for one reduction of bare arrays: ``skipna``, ``min_count`` and times."""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np

from .._operands.convert import integer, number, rounded_by_float64
from .._operands.inputs import Inputs
from .._operands.mode import in_default_mode
from .._operands.sparse_formats import is_sparse
from .._operation import Operation
from .._optional import is_lazy
from .._ranks import ALONE, AnyRanks
from .._stats.cumulative import cumsum, cumulate_over, nancumsum
from .._stats.pairs import reduce_pair
from .._stats.products import broadcast_pair
from .._stats.reduction_plan import reduce, refuse_ambiguous_weights
from .._typing import Array, Axis, Comm, DType, DTypeLike, Shape
from .extremes import extreme
from .sparse_weights import entries_of, with_entries

_FORMS = {
    "sum": Operation.TOTAL,
    "mean": Operation.MEAN,
    "var": Operation.VARIANCE,
    "sum_of_squares": Operation.VARIANCE | Operation.TIMES_WEIGHT,
    "std": Operation.STD,
    "skew": Operation.SKEWNESS,
    "kurtosis": Operation.KURTOSIS,
}
_FORMS |= {f"nan{name}": form | Operation.SKIP_NAN for name, form in _FORMS.items()}
_PAIR_FORMS = {
    "cov": Operation.COVARIANCE,
    "corr": Operation.CORRELATION,
    "linear_regression": Operation.REGRESSION,
    "rmse": Operation.RMSE,
}
_KINDS_OF_TIME = {"sum": "m", "cumsum": "m", "mean": "mM", "sum_of_weights": "mM"}
_KINDS_OF_TIME |= {"min": "mM", "max": "mM"}
PART = "__efp_part__"  # the dimension of a line's slope and intercept
NOT_A_TIME = np.iinfo(np.int64).min


class Arrays(NamedTuple):
    """What one variable's reduction reads. All have as many axes, and broadcast together.

    Only sparse weights differ: they are a matrix, as efp's functions take it.
    """

    values: Array
    axes: Shape
    present: Array | None = None  # only for integers that may be missing
    weights: Array | None = None
    ids: Array | None = None
    groups: int | None = None
    covariate: Array | None = None  # the second of two variables

    @property
    def dense_weights(self) -> Array | None:
        return None if is_sparse(self.weights) else self.weights

    def changed(self, change: Callable[[Array], Array]) -> "Arrays":
        """With ``change`` applied to each array."""
        present, weights, ids, covariate = (
            None if x is None else change(x)
            for x in (self.present, self.weights, self.ids, self.covariate)
        )
        return Arrays(change(self.values), self.axes, present, weights, ids, self.groups, covariate)

    def spread_values(self, *others: Array | None) -> Array:
        """The values, as long as those along each axis that the covariate lacks too."""
        given = [x.shape for x in others if x is not None]
        if not given:
            return self.values
        own = self.values.shape
        second = (1,) * len(own) if self.covariate is None else self.covariate.shape
        whole = np.broadcast_shapes(own, *given)
        shape = tuple(n if m == 1 else k for k, m, n in zip(own, second, whole, strict=True))
        return self.values if shape == own else np.broadcast_to(self.values, shape)


def _broadcast(inputs: Inputs, axes: Axis) -> tuple[Inputs, Axis]:
    return (inputs, axes) if inputs.weights is None else broadcast_pair(inputs, axes)


def map_chunks(change: Callable[[Array], Array], array: Any) -> Array:
    """``change(array)``, lazily if that is a Dask array."""
    if not is_lazy(array):
        return change(array)
    meta = change(np.zeros((0,) * array.ndim, array.dtype))
    return cast(Array, array.map_blocks(change, meta=meta))


def missing_value(dtype: DType) -> complex:
    """As in xarray and efp's own results, both parts of a missing complex number are NaN."""
    return complex(np.nan, np.nan) if dtype.kind == "c" else np.nan


def with_room_for_nan(dtype: DType) -> DType:
    """The dtype that xarray pads with."""
    if dtype.kind not in "biu":
        return dtype
    return np.dtype(np.float32 if dtype.kind != "b" and dtype.itemsize <= 2 else np.float64)


@in_default_mode
def _nearest_floats(integers: Array) -> Array:
    return integers.astype(np.float64)


def _equal_floats(integers: Array) -> Array:
    if rounded_by_float64(integers):
        raise ValueError(
            f"a result of dtype {integers.dtype} has no NaN for the outputs that are missing, and "
            "float64 would round the others again; pass dtype=float"
        )
    return _nearest_floats(integers)


def ready_for_nan(array: Array, dtype: DTypeLike | None) -> Array:
    """Makes floats of 64-bit integers, which NumPy would round in the caller's mode.

    Results of a ``dtype`` that the caller asked for are final, and must keep their values.
    """
    is_wide = isinstance(array.dtype, np.dtype) and array.dtype.str[1:] in ("i8", "u8")
    to_floats = _nearest_floats if dtype is None else _equal_floats
    return map_chunks(to_floats, array) if is_wide else array


@in_default_mode
def _is_nonzero(numbers: Array) -> Array:
    return np.asarray(numbers != 0)


def _is_known(values: Array) -> Array:
    return ~np.isnan(np.ma.getdata(values)) & ~np.ma.getmaskarray(values)


def _as_times(ticks: Array) -> Array:
    if np.any(ticks == NOT_A_TIME):
        raise OverflowError("the exact total does not fit timedelta64, whose least value is NaT")
    return ticks


def _masked(array: Array) -> Array:
    return np.ma.MaskedArray(array, False)


def _masked_as_not_a_time(ticks: Array) -> Array:
    return np.ma.filled(np.ma.MaskedArray(ticks, dtype=np.int64), NOT_A_TIME)


class Method(NamedTuple):
    """A method of the accessor, with its options."""

    name: str
    skipna: bool | None
    dtype: DTypeLike | None = None
    ddof: float = 0
    min_count: int | None = None
    keepdims: bool = False
    bias: bool = True
    fisher: bool = True
    other: object = None  # the second variable, as it was given
    per: object = None
    slope_unit: int = 1

    def checked(self) -> "Method":
        min_count = None if self.min_count is None else integer(self.min_count, "min_count")
        return self._replace(ddof=number(self.ddof, "ddof"), min_count=min_count)

    @property
    def is_cumulative(self) -> bool:
        return self.name == "cumsum"

    @property
    def is_extreme(self) -> bool:
        return self.name in ("min", "max")

    @property
    def is_pair(self) -> bool:
        return self.name in _PAIR_FORMS or self.name == "dot"

    @property
    def own_dims(self) -> tuple[str, ...]:
        """Those that end each result, until it is split into variables."""
        return (PART,) if self.name == "linear_regression" else ()

    @property
    def pair_dtype(self) -> DTypeLike | None:
        """As in xarray, a covariance is float64 by default."""
        return np.float64 if self.dtype is None and self.name == "cov" else self.dtype

    @property
    def is_identity_without_axes(self) -> bool:
        """Whether xarray leaves data as it is, dtype and NaN included, when no axis is reduced."""
        return self.name in ("sum", "mean", "cumsum", "min", "max")

    @property
    def skips_nan(self) -> bool:
        return self.skipna is None or bool(self.skipna)

    @property
    def grows_with_repeats(self) -> bool:
        """Whether counting every element twice changes the result."""
        return "sum" in self.name or self.name == "dot" or self.ddof != 0 or not self.bias

    @property
    def grows_with_weights(self) -> bool:
        """Whether doubling every weight does. A covariance takes ``ddof`` from the count."""
        return self.grows_with_repeats and self.name != "cov"

    def takes(self, dtype: object) -> bool:
        times = _KINDS_OF_TIME.get(self.name, "")
        return isinstance(dtype, np.dtype) and dtype.kind in f"biufc{times}"

    def __call__(self, arrays: Arrays, ranks: AnyRanks) -> Array:
        values = arrays.values
        if values.dtype.kind in "mM" and not self.takes(values.dtype):
            raise TypeError(
                f"times of dtype {values.dtype} have no {self.name}; make numbers of them, as in "
                "(data - data.min()) / np.timedelta64(1, 's')"
            )
        if self.is_extreme:
            by = None if arrays.ids is None else (arrays.ids, arrays.groups or 0)
            return extreme(self.name, self.skipna, values, arrays.axes, arrays.present, by, ranks)
        if not self.takes(values.dtype):
            return self._of_numbers(arrays, ranks)  # which refuses it, on all ranks
        if self.name == "sum_of_weights":
            return self._of_weights(arrays, ranks)
        is_lone = (
            not (arrays.axes or (values.ndim == 0 and not self.is_cumulative))
            and arrays.weights is self.dtype is None
            and ranks is ALONE
            and self.is_identity_without_axes
        )
        if arrays.present is not None:
            method = self._replace(skipna=False) if is_lone else self
            return method._of_nullable(arrays, arrays.present, ranks)
        if is_lone:
            return values if is_lazy(values) else values.copy()
        if values.dtype.kind in "mM":
            ticks = arrays._replace(values=values.astype(np.int64))
            return self._replace(dtype=np.int64)._of_ticks(ticks, ranks).astype(values.dtype.name)
        return self._of_numbers(arrays, ranks)

    def _of_numbers(self, arrays: Arrays, ranks: AnyRanks) -> Array:
        values, axes, present, weights, ids, groups, _ = arrays
        where = True if present is None else present
        if self.is_pair:
            return self._of_pair(arrays, ranks)
        if self.is_cumulative and ids is not None:
            values, comm = arrays.spread_values(weights), cast("Comm", ranks)
            running = nancumsum if self.skips_nan else cumsum
            return running(
                values, axes[0], self.dtype, where=where, weights=weights, by=ids, comm=comm
            )
        if self.is_cumulative:
            return cumulate_over(values, weights, where, axes, self.skips_nan, ranks, self.dtype)
        form = _FORMS["nan" * self.skips_nan + self.name]
        if not (self.bias and self.fisher):
            form |= Operation.UNBIASED * (not self.bias) | Operation.PEARSON * (not self.fisher)
        min_count, dtype = self.min_count or 0, self.dtype
        if min_count and all(x is None or x.dtype.kind in "biu" for x in (values, weights)):
            min_count = min_count if self.skipna else 0
            dtype = np.float64 if min_count and dtype is None else dtype  # which has room for NaN
        result = reduce(
            form,
            values,
            axes,
            False,
            where,
            weights,
            ranks,
            dtype,
            ddof=self.ddof,
            min_count=min_count if self.skips_nan else 0,
            arrange=refuse_ambiguous_weights if is_sparse(weights) else _broadcast,
            by=ids,
            groups=groups,
        )
        return cast(Array, result)

    def _of_pair(self, arrays: Arrays, ranks: AnyRanks) -> Array:
        assert arrays.covariate is not None
        result = reduce_pair(
            _PAIR_FORMS[self.name],
            arrays.covariate,
            arrays.spread_values(arrays.dense_weights),
            arrays.axes,
            ddof=self.ddof,
            skipna=self.skips_nan,
            where=True if arrays.present is None else arrays.present,
            weights=arrays.weights,
            by=arrays.ids,
            groups=arrays.groups,
            keepdims=False,
            dtype=self.pair_dtype,
            comm=ranks,
            ddof_of_count=arrays.weights is not None and self.ddof != 0,
            slope_unit=self.slope_unit,
        )
        return cast(Array, result)

    def _of_weights(self, arrays: Arrays, ranks: AnyRanks) -> Array:
        """The sum of those that have a value. As in xarray, it is NaN in place of zero."""
        known = map_chunks(_is_known, arrays.values) if arrays.present is None else arrays.present
        weights, dtype = arrays.weights, self.dtype
        if dtype is None and (weights is None or weights.dtype.kind in "biu"):
            dtype = np.float64 if weights is None else with_room_for_nan(weights.dtype)
        sums = Method("sum", False, dtype)(arrays._replace(values=known, present=None), ranks)
        sums = ready_for_nan(sums, self.dtype)
        return np.where(map_chunks(_is_nonzero, sums), sums, missing_value(sums.dtype))

    def counts(self, arrays: Arrays, flags: Array, ranks: AnyRanks) -> Array:
        """How many of each output's elements are flagged."""
        for other in (arrays.values, arrays.dense_weights, arrays.covariate):
            if other is not None and other.shape != flags.shape:
                flags = np.broadcast_to(flags, np.broadcast_shapes(flags.shape, other.shape))
        matrix = arrays.weights if is_sparse(arrays.weights) else None
        if matrix is not None:
            matrix = with_entries(matrix, _is_nonzero(entries_of(matrix)))
        flagged = arrays._replace(values=flags, present=None, weights=matrix, covariate=None)
        count = Method("cumsum" if self.is_cumulative else "sum", False, np.int64)
        return count._of_numbers(flagged, ranks)

    def _is_lost(self, arrays: Arrays, present: Array, ranks: AnyRanks) -> Array:
        """Which outputs are missing because of the values that are."""
        counts = self.counts(arrays, present if self.skips_nan else ~present, ranks)
        return counts < (self.min_count or 0) if self.skips_nan else counts > 0

    def _of_nullable(self, arrays: Arrays, present: Array, ranks: AnyRanks) -> Array:
        """Sums stay integers, and so exact, unless an output has to be NaN."""
        result = self._replace(min_count=None)._of_numbers(arrays, ranks)
        if self.skips_nan and not self.min_count:
            return result
        return self.blanked(result, arrays, present, ranks)

    def blanked(self, result: Array, arrays: Arrays, present: Array, ranks: AnyRanks) -> Array:
        """With NaN for the outputs that missing integers spoil."""
        is_lost = self._is_lost(arrays, present, ranks)
        if is_lazy(is_lost) or reduce(Operation.TOTAL, is_lost, None, False, True, None, ranks):
            return np.where(is_lost, missing_value(result.dtype), ready_for_nan(result, self.dtype))
        return result

    def _of_ticks(self, arrays: Arrays, ranks: AnyRanks) -> Array:
        """Dates and durations are whole numbers of their unit, and results round to that."""
        present = arrays.values != NOT_A_TIME
        if self.name == "mean":
            ticks = self._mean_of_ticks(arrays._replace(present=present), present, ranks)
            if self.skips_nan:
                return ticks
            return np.where(self._is_lost(arrays, present, ranks), NOT_A_TIME, ticks)
        # xarray's sums skip NaT only if told to.
        is_lost = self._replace(skipna=bool(self.skipna))._is_lost(arrays, present, ranks)
        sums = self._replace(min_count=None)._of_numbers(arrays._replace(present=present), ranks)
        return np.where(is_lost, NOT_A_TIME, map_chunks(_as_times, sums))

    def _mean_of_ticks(self, arrays: Arrays, present: Array, ranks: AnyRanks) -> Array:
        """No integer is NaN, so a mean of no weight is had as a masked one."""
        if (weights := arrays.dense_weights) is not None:
            present = present & map_chunks(_is_nonzero, weights)
            if arrays.ids is None:  # weights of both signs may cancel
                weighed = arrays._replace(values=present, present=None)
                total = Method("sum", False, np.float64)._of_numbers(weighed, ranks)
                spread = tuple(
                    None if i in arrays.axes else slice(None) for i in range(present.ndim)
                )
                present = present & map_chunks(_is_nonzero, total)[spread]
        means = self._of_numbers(arrays._replace(present=map_chunks(_masked, present)), ranks)
        return map_chunks(_masked_as_not_a_time, means)
