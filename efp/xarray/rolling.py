"""``rolling``: windows of a length or of a duration, and filters."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, cast

import numpy as np
import xarray as xr
from numpy.lib.stride_tricks import sliding_window_view

from .._operands.convert import integer
from .._operands.times import is_duration
from .._ranks import ALONE, AnyRanks
from .._run.dask_planning import explaining_gaps
from .._stats import filters, moving, moving_pairs
from .._typing import Array, ArrayLike, DTypeLike
from .call import Data, has_numbers_as_objects, refuse_filter
from .dates import as_times
from .fields import Field, variable_of
from .method_table import OVER_DURATIONS
from .methods import Duration, Labelled, OverWindows
from .rules import Arrays, Method, missing_value, ready_for_nan, with_room_for_nan
from .windows import WindowedCall, checked_lengths, for_each, padded, rearranged

_MOVING: dict[str, Callable[..., Array]] = {
    "sum": moving.moving_sum,
    "mean": moving.moving_mean,
    "var": moving.moving_var,
    "std": moving.moving_std,
    "cov": moving_pairs.moving_covariance,
    "corr": moving_pairs.moving_correlation,
}
_SPANS = "For a span of a numeric coordinate, call efp.moving_mean or its kin with times="
_OTHER_WINDOWS = f"It may also be a duration, such as '60h'. {_SPANS}"


class _RollingCall(WindowedCall):
    def __init__(
        self,
        rolling: Rolling[Labelled],
        method: Method,
        weights: xr.DataArray | None,
        taps: Array | None,
    ) -> None:
        self.lengths, self.centers, self.taps = rolling._lengths, rolling._centers, taps
        self.min_periods, self.duration = rolling._min_periods, rolling._duration
        super().__init__(rolling._data, method, list(self.lengths), weights)

    @property
    def keeps_dims(self) -> bool:
        return True

    def takes(self, variable: xr.Variable) -> bool:
        return has_numbers_as_objects(variable)

    def _times(self) -> object:
        times = self.data.coords.variables[self.reduced[0]].data
        return as_times(np.asarray(times)) if times.dtype == object else times

    def _slide(self, method: Method, arrays: Arrays, dim: Hashable, least: int) -> Array:
        """Along one dimension, in a time that does not grow with the window."""
        options: dict[str, object] = {"ddof": method.ddof} if method.ddof else {}
        if self.taps is not None:
            options["window_weights"] = self.taps
        if self.duration is None:
            options["align"] = "center" if self.centers[dim] else "right"
        else:
            options["times"] = self._times()
        return _MOVING[method.name](
            *(x for x in (arrays.covariate, arrays.values) if x is not None),
            self.lengths[dim] if self.duration is None else self.duration,
            arrays.axes[0],
            min_count=least,
            skipna=method.skips_nan,
            where=True if arrays.present is None else arrays.present,
            weights=arrays.weights,
            dtype=method.pair_dtype,
            **options,
        )

    def _of_durations(self, method: Method, arrays: Arrays, dim: Hashable) -> Array:
        if method.name not in _MOVING:
            raise ValueError(
                f"a rolling {method.name} needs a window of a number of steps, not a duration; "
                "for periods that do not overlap, use .efp.resample(...)"
            )
        if arrays.weights is not None and method.is_pair and method.ddof:
            raise ValueError("with weights, a covariance over a duration needs ddof=0")
        result = self._slide(method, arrays, dim, self.min_periods or 1)
        if arrays.present is None or method.skips_nan:
            return result
        nulls = Arrays(np.broadcast_to(~arrays.present, result.shape), arrays.axes)
        is_lost = self._slide(Method("sum", False), nulls, dim, 0) > 0
        return np.where(is_lost, missing_value(result.dtype), ready_for_nan(result, method.dtype))

    def compute(self, field: Field, ranks: AnyRanks) -> xr.Variable:
        method, arrays = self.method, field.repeated(field.dims)
        values, dims = arrays.values, [field.dims[axis] for axis in arrays.axes]
        if values.dtype.kind in "mM":
            raise TypeError(
                f"rolling is for numbers, not for times of dtype {values.dtype}; use "
                ".efp.rolling(...).construct('window').efp.mean('window')"
            )
        is_spread = method.name in ("var", "std")
        is_plain = method.dtype is None and arrays.weights is None and not method.is_pair
        if is_plain and values.dtype.kind in "biu":
            method = method._replace(dtype=with_room_for_nan(values.dtype) if is_spread else float)
        if self.duration is not None:
            return variable_of(field.dims, self._of_durations(method, arrays, dims[0]))
        if self.taps is not None and len(dims) < len(self.lengths):
            raise ValueError(
                f"window_weights need all of {self.reduced}, but there are only {dims}; "
                "select the variables that have them all"
            )
        size = math.prod(self.lengths[dim] for dim in dims)
        least = self.min_periods or size
        # xarray's sums and means skip NaN whatever they are told.
        if (method.name not in ("sum", "mean") or self.taps is not None) and not method.skips_nan:
            least = max(least, size)
        method = method._replace(skipna=True)
        # The moving functions take ddof from the sum of the weights, and xr.cov from the count.
        counts_pairs = method.is_pair and method.ddof and arrays.weights is not None
        if len(dims) > 1 or counts_pairs or method.name not in _MOVING:
            return variable_of(field.dims, self._of_views(method, field, arrays, least))
        result = self._slide(method, arrays, dims[0], min(least, size))
        result = np.full_like(result, missing_value(result.dtype)) if least > size else result
        return variable_of(field.dims, result)

    def _of_views(self, method: Method, field: Field, arrays: Arrays, least: int) -> Array:
        dims = [field.dims[axis] for axis in arrays.axes]
        views = self._as_views(field, arrays, [self.lengths[dim] for dim in dims])
        if self.taps is not None:
            if arrays.weights is not None:
                raise ValueError(
                    "over several dimensions, give weights or window_weights, not both; multiply "
                    "the data by the weights first, which rounds each product"
                )
            taps = self.taps.transpose([self.reduced.index(dim) for dim in dims])
            views = views._replace(weights=taps[(None,) * len(field.dims)])
            method = method._replace(dtype=method.dtype or arrays.values.dtype)
        if views.covariate is None:
            return method._replace(min_count=least)(views, ALONE)
        assert arrays.covariate is not None
        known = ~(np.isnan(arrays.values) | np.isnan(arrays.covariate))
        known = known if arrays.present is None else known & arrays.present
        flags = self._as_views(
            field, Arrays(known, arrays.axes), list(views.values.shape[-len(dims) :])
        )
        is_full = Method("sum", False)(flags._replace(present=None), ALONE) >= least
        return np.where(is_full, method(views, ALONE), np.nan)

    def _as_views(self, field: Field, arrays: Arrays, lengths: list[int]) -> Arrays:
        """With an axis more for each dimension of the window."""
        widths = [(0, 0)] * len(field.dims)
        for axis, length in zip(arrays.axes, lengths, strict=True):
            before = length // 2 if self.centers[field.dims[axis]] else length - 1
            widths[axis] = (before, length - 1 - before)

        def in_windows(array: Array, fill: object) -> Array:
            shape = [
                n if i not in arrays.axes else arrays.values.shape[i]
                for i, n in enumerate(array.shape)
            ]
            if 0 in shape:
                return np.empty([*shape, *lengths], array.dtype)
            whole = padded(np.broadcast_to(array, shape), widths, fill)
            return sliding_window_view(whole, lengths, arrays.axes)

        axes = tuple(range(len(widths), len(widths) + len(lengths)))
        return rearranged(arrays, in_windows, True)._replace(axes=axes)


class Rolling(OverWindows[Labelled]):
    """The windows of ``rolling`` or ``cumulative``.

    The time grows with the window in ``skew``, ``kurtosis`` and ``rmse``, and over several
    dimensions.
    """

    def __init__(
        self,
        data: Data,
        given: Mapping[Hashable, int | Duration] | None,
        keywords: Mapping[str, int | Duration],
        min_periods: int | None,
        center: bool | Mapping[Hashable, bool],
        kind: str = "rolling",
    ) -> None:
        counts = (
            {dim: 1 if is_duration(n) else cast(int, n) for dim, n in windows.items()}
            for windows in (given or {}, keywords)
        )
        self._data, self._kind = data, kind
        self._lengths = checked_lengths(data, next(counts), next(counts), KeyError, _OTHER_WINDOWS)
        self._duration = next(filter(is_duration, (given or keywords).values()), None)
        self._min_periods = None if min_periods is None else integer(min_periods, "min_periods")
        if self._min_periods is not None and self._min_periods < 1:
            raise ValueError(f"min_periods must be greater than zero or None, not {min_periods}")
        self._centers = for_each(center, self._lengths, False)
        if self._duration is not None:
            self._check_duration()

    def _own(self) -> Any:
        if self._duration is not None:
            raise TypeError(OVER_DURATIONS.format())
        return self._data.rolling(self._lengths, self._min_periods, self._centers)

    def _own_class(self) -> type:
        return type(self._data.rolling(self._lengths))

    def _arguments(self) -> str:
        if self._kind == "cumulative":
            return ", ".join(map(repr, self._lengths))
        return ", ".join(f"{dim}={self._duration or n!r}" for dim, n in self._lengths.items())

    def _handed_over(self) -> set[str]:
        return super()._handed_over() if self._duration is None else set()

    def _advice(self, name: str) -> str:
        advice = super()._advice(name)
        needs_xarrays = "{own}" in advice or "construct" in advice
        return OVER_DURATIONS if self._duration is not None and needs_xarrays else advice

    def __iter__(self) -> Iterator[tuple[xr.DataArray, xr.DataArray]]:
        return cast("Iterator[tuple[xr.DataArray, xr.DataArray]]", iter(self._own()))

    def __len__(self) -> int:
        return len(self._own())

    def _check_duration(self) -> None:
        dim, *others = self._lengths
        if re.fullmatch(r"\d*[MQY][SE]?(-[A-Z]{3})?", str(self._duration)):
            raise ValueError(
                f"a window of {self._duration!r} is not a fixed duration, since months differ in "
                f"length; give a number of steps, as in rolling({dim}=12), or of days"
            )
        if others:
            raise ValueError(
                f"a window of {self._duration!r} must be the only one; give it as a number of "
                "steps, or roll along the other dimensions in a second call"
            )
        if self._centers[dim]:
            raise ValueError(
                "a window of time ends with its element, so it takes no center; give it as a "
                "number of steps"
            )
        if dim not in self._data.coords or self._data.coords.variables[dim].dtype.kind not in "mMO":
            raise TypeError(
                f"a window of {self._duration!r} needs a coordinate {dim!r} of times; give a "
                f"number of steps. {_SPANS}"
            )

    def _taps(self, given: ArrayLike | xr.DataArray) -> Array:
        """With an axis for each dimension of the window, in the order that they were named."""
        if self._duration is not None:
            raise ValueError(
                "a window of time has no fixed places, so it takes no window_weights; give it as "
                "a number of steps, or weigh the elements with weights="
            )
        if isinstance(given, xr.DataArray):
            is_named = set(given.dims) == set(self._lengths)
            given = (given.transpose(*self._lengths) if is_named else given).values
        taps, shape = np.asanyarray(given), tuple(self._lengths.values())
        if taps.shape != shape:
            raise ValueError(f"window_weights needs the window's shape {shape}, not {taps.shape}")
        return filters.read_window_weights(taps.ravel(), taps.size)[0].reshape(shape)

    def _reduce(
        self,
        method: Method,
        weights: xr.DataArray | None,
        keep_attrs: bool | None,
        window_weights: ArrayLike | xr.DataArray | None = None,
    ) -> Labelled:
        if method.min_count is not None:
            raise TypeError("a rolling sum takes no min_count; give min_periods to rolling()")
        if not isinstance(weights, xr.DataArray | None):
            raise ValueError(
                "weights must be a DataArray, with a weight for each element of the data; for a "
                "filter, pass window_weights"
            )
        refuse_filter(self._data, weights, self._lengths)
        taps = None if window_weights is None else self._taps(window_weights)
        with explaining_gaps():
            return cast(Labelled, _RollingCall(self, method, weights, taps).result(keep_attrs))

    def sum(
        self,
        keep_attrs: bool | None = None,
        *,
        weights: xr.DataArray | None = None,
        window_weights: ArrayLike | xr.DataArray | None = None,
        skipna: bool | None = None,
        min_count: int | None = None,
        dtype: DTypeLike | None = None,
    ) -> Labelled:
        """The exact sum of each window, rounded once.

        ``weights`` belong to the elements, and ``window_weights`` to the places in a window,
        earliest first. ``min_count`` is refused: give ``min_periods`` to ``rolling``.
        """
        method = Method("sum", skipna, dtype, min_count=min_count)
        return self._reduce(method, weights, keep_attrs, window_weights)

    def mean(
        self,
        keep_attrs: bool | None = None,
        *,
        weights: xr.DataArray | None = None,
        window_weights: ArrayLike | xr.DataArray | None = None,
        skipna: bool | None = None,
        dtype: DTypeLike | None = None,
    ) -> Labelled:
        """The exact :meth:`sum` over the weights of the values that count, rounded once."""
        return self._reduce(Method("mean", skipna, dtype), weights, keep_attrs, window_weights)
