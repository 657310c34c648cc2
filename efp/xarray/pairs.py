"""``cov``, ``corr`` and ``linear_regression``."""

import itertools
import math
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from .._operands.mode import in_default_mode
from .._operation import Operation
from .._ranks import AnyRanks
from .._stats.pairs import reduce_pair
from .._typing import Array
from .call import Call, Data, GivenDims, keeps_attrs
from .dates import first_date
from .fields import Field, coordinate, matched, values_of
from .rules import Method
from .subclasses import in_class_of

_FORMS = {
    "cov": Operation.COVARIANCE,
    "corr": Operation.CORRELATION,
    "linear_regression": Operation.REGRESSION,
}


class PairCall(Call):
    """Each variable with one other. Those with none of the reduced dimensions are dropped."""

    slope_unit = 1

    def __init__(
        self,
        data: Data,
        method: Method,
        dim: GivenDims,
        weights: xr.DataArray | None,
        ranks: AnyRanks,
        other: object,
    ) -> None:
        self.other = matched([data], other, "the second variable")
        self.x, self.x_present = values_of(self.other.data)
        super().__init__(data, method, dim, weights, ranks, self.other)
        self.unchanged.clear()

    def reduces_without_axes(self) -> bool:
        return False

    def values(self, field: Field, ranks: AnyRanks) -> Array:
        y, axes, present, weights, *_ = field.arrays
        x = field.spread(self.x, self.other.dims)
        if self.x_present is not None:
            x_present = field.spread(self.x_present, self.other.dims)
            present = x_present if present is None else present & x_present
        method = self.method
        dtype = np.float64 if method.dtype is None and method.name == "cov" else method.dtype
        if weights is not None:  # which may have dimensions that neither variable has
            y = field.repeated(set(field.dims) - set(self.other.dims)).values
        values: Any = reduce_pair(
            _FORMS[method.name],
            x,
            y,
            axes,
            ddof=method.ddof,
            skipna=True,
            where=True if present is None else present,
            weights=weights,
            by=None,
            groups=None,
            keepdims=False,
            dtype=dtype,
            comm=ranks,
            ddof_of_count=weights is not None and method.ddof != 0,
            slope_unit=self.slope_unit,
        )
        return values  # type: ignore[no-any-return]

    def compute(self, field: Field, ranks: AnyRanks) -> xr.Variable:
        return xr.Variable(field.kept, self.values(field, ranks))


def _nanoseconds(times: Array, ranks: AnyRanks) -> Array:
    """As Python integers, which cannot overflow. Dates count from the earliest on any rank."""
    are_dates = times.dtype.kind != "m"

    def since_earliest(dates: Array) -> Array:
        firsts = ranks.allgather("the earliest date", np.sort(dates)[:1].tolist())
        return dates - min(itertools.chain(*firsts)) if dates.size else dates

    if times.dtype.kind == "O":  # cftime's, whose differences are whole microseconds
        times, are_dates = since_earliest(times).astype("m8[us]"), False
    ticks = times.astype(np.int64).astype(object) * _nanoseconds_in(np.datetime_data(times.dtype))
    return since_earliest(ticks) if are_dates else ticks


def _nanoseconds_in(tick: tuple[str, int]) -> int:
    return int(np.timedelta64(tick[1], tick[0]) // np.timedelta64(1, "ns"))  # type: ignore[call-overload]


@in_default_mode  # pandas reads a duration such as '0.1s' in floating point
def _in_steps(x: xr.DataArray, per: object, ranks: AnyRanks) -> tuple[Array, Array | None, int]:
    """The times as whole numbers of a common step, which are known, and the steps in ``per``."""
    if per is None:
        raise ValueError("x holds times, so the slope needs a unit, such as per='365.25D'")
    is_bare_number = np.asarray(per).dtype.kind in "biuf" or str(per).strip("+ ").isdigit()
    unit = pd.Timedelta(0 if is_bare_number else per)
    if not unit > pd.Timedelta(0):
        raise ValueError(f"per must be a positive duration, such as '365.25D', not {per!r}")
    if x.chunks is not None:
        raise TypeError("times for x must be in memory, to find the earliest; compute them first")
    whole = int(unit.to_timedelta64().astype(np.int64)) * _nanoseconds_in((unit.unit, 1))
    is_known = np.asarray(pd.notna(x.values))
    times = _nanoseconds(x.values[is_known], ranks)
    step = math.gcd(whole, *ranks.allgather("the step of the times", math.gcd(*times)))
    if float(whole // step) != whole // step:
        raise ValueError(f"per={per!r} has too many digits beside these times")
    steps = np.zeros(x.shape, np.int64)
    steps[is_known] = times // step
    if steps.size and np.abs(steps).max() > 2**53:
        return steps, is_known, whole // step
    return np.where(is_known, steps, np.nan), None, whole // step


class RegressionCall(PairCall):
    def __init__(
        self,
        data: Data,
        method: Method,
        dim: GivenDims,
        weights: xr.DataArray | None,
        ranks: AnyRanks,
        x: Hashable | xr.DataArray,
        per: object,
    ) -> None:
        x = x if isinstance(x, xr.DataArray) else coordinate(data, x, ranks).reset_coords(drop=True)
        if getattr(x.dtype, "tz", None):
            x = xr.DataArray(x.to_index().tz_convert(None).to_numpy(), x.coords, x.dims)
        super().__init__(data, method, list(x.dims) if dim is None else dim, weights, ranks, x)
        x = self.other
        is_cftime = x.dtype.kind == "O" and (not x.size or first_date(x.data) is not None)
        if x.dtype.kind in "mM" or is_cftime:
            self.x, self.x_present, self.slope_unit = _in_steps(x, per, ranks)
        elif per is not None:
            raise ValueError(f"per= is for times, and x holds numbers of dtype {x.dtype}")

    def line(self, keep_attrs: bool | None) -> xr.Dataset:
        fields, is_dataset = self.agreed_fields(), isinstance(self.data, xr.Dataset)
        lines = {name: self.values(field, self.ranks) for name, field in fields.items()}
        variables: dict[Hashable, object] = {
            f"{name}_{part}" if is_dataset else part: self.with_reduced_dims(
                xr.Variable(field.kept, lines[name][..., i]), field
            )
            for name, field in self.fields.items()
            for i, part in enumerate(("slope", "intercept"))
        }
        attrs = self.data.attrs if is_dataset and keeps_attrs(keep_attrs) else {}
        line = xr.Dataset(variables | self.bounds, self.kept_labels().coords, attrs)
        return in_class_of(self.data, line)
