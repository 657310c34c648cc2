"""Statistics of two variables. To the engine, ``y`` is the values and ``x`` the covariate."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar, cast

import numpy as np

from .. import _core
from .._operands.inputs import Inputs, Reader, read, read_with_matrix
from .._operands.matching import labelled_axes, matched
from .._operands.output import make_rounding
from .._operands.shared_ids import SharedIds, ranks_for_groups
from .._operation import Operation, flagged
from .._plan import Layout, NewAxis, Plan
from .._ranks import AnyRanks
from .._run import run, run_plain
from .._run.local import compute
from .._shapes import broadcast_shapes, index_along
from .._totals.partial import PartialTotals
from .._typing import (
    Array,
    ArrayLike,
    Axis,
    Comm,
    DaskArray,
    DenseOrSparse,
    DType,
    DTypeLike,
    Result,
    Rounded,
    Shape,
    Where,
    lazy_pair_on_dask,
)
from .grouped_plan import with_groups
from .reduction_plan import Reduction, refuse_ambiguous_weights

_T = TypeVar("_T")
_ZERO = 0  # the default of ddof, which is told by identity
_FORMS = Operation.COVARIANCE, Operation.CORRELATION, Operation.REGRESSION, Operation.RMSE
_COVARIANCE, _CORRELATION, _REGRESSION, _RMSE = _FORMS  # which are quicker to look up
_SKIPPING_NAN = {form: form | Operation.SKIP_NAN for form in _FORMS}


class LinearRegression(NamedTuple, Generic[_T]):
    """The line ``slope * x + intercept``."""

    slope: _T
    intercept: _T


class _Regression(NamedTuple):
    """The plan that puts the engine's slopes and intercepts along a new last axis."""

    fields: Plan[PartialTotals]

    @property
    def axes(self) -> Shape:
        return self.fields.axes

    @property
    def layout(self) -> Layout:
        return (*self.fields.layout, NewAxis(2))

    @property
    def dtype(self) -> DType | None:
        return self.fields.dtype

    @property
    def masks_empty_outputs(self) -> bool:
        return True

    @property
    def narrowed(self) -> Callable[[range], _Regression] | None:
        narrowed = getattr(self.fields, "narrowed", None)
        return narrowed and (lambda band: _Regression(narrowed(band)))

    def signature(self) -> str:
        return self.fields.signature()

    def partial(self, inputs: Inputs) -> PartialTotals:
        return self.fields.partial(inputs)

    def finish(self, partial: PartialTotals) -> Rounded:
        return _stacked(self.fields.finish(partial))

    def direct(self, inputs: Inputs, out: Array | None) -> Rounded:
        return _stacked(compute(self.fields, inputs))


def _stacked(rounded: object) -> Rounded:
    if isinstance(rounded, tuple):
        return np.asarray(_stacked(rounded[0])), np.stack([rounded[1]] * 2, -1)
    lines: Array = np.asarray(rounded)
    return np.moveaxis(
        np.array([lines["slope"], lines["intercept"]]), 0, -1
    )  # each stays contiguous


def _matched_pair(
    x: ArrayLike,
    y: ArrayLike,
    weights: DenseOrSparse | None,
    where: Where,
    axis: Axis,
    reader: Reader,
) -> Inputs:
    """Labels are matched to those of the variable with more axes, or else to those of ``x``."""
    y_leads = labelled_axes(y) > labelled_axes(x)
    inputs = reader(y if y_leads else x, weights, where, axis)
    other = matched(inputs.source, x if y_leads else y, axis)
    values, covariate = (inputs.values, other) if y_leads else (other, inputs.values)
    return inputs._replace(values=values, covariate=covariate)


def _broadcast(inputs: Inputs, axis: Axis, is_symmetric: bool) -> Inputs:
    """Gives the values the shape of the pair, or for Dask leaves that to each chunk."""
    x, y = inputs.operands["covariate"], inputs.values
    ndim = max(x.data.ndim, y.data.ndim)
    axes = _core.reduced_axes(Operation.MEAN, axis, ndim)
    for name, variable in (("x", x), ("y", y)):
        if variable.data.ndim == 1 < ndim and len(axes) == 1 and axes[0] != ndim - 1:
            raise ValueError(
                f"a 1-D {name} with axis={axis} is ambiguous: it would broadcast along the last "
                f"axis. Give it {ndim} dimensions, as in {name}[{index_along(axes[0], ndim)}]"
            )
    shapes = x.data.shape, y.data.shape
    if not inputs.is_lazy:
        if shapes[0] == shapes[1]:
            return inputs
        shape = broadcast_shapes(*shapes)
        return inputs._replace(values=y.rearranged(lambda array: np.broadcast_to(array, shape)))
    if not np.isnan(sum(shapes[0] + shapes[1])):
        broadcast_shapes(*shapes)  # which names both if they do not fit
    x, y = (v.rearranged(lambda a: a[(*[None] * (ndim - a.ndim), ...)]) for v in (x, y))
    if is_symmetric and x.data.size > y.data.size:  # bundles copy the values at the full shape
        x, y = y, x
    return inputs._replace(values=y, covariate=x, values_broadcast=True)


def _result_dtype(inputs: Inputs, dtype: DTypeLike | None) -> DType:
    """By default the wider of the two variances' dtypes."""
    for role, name in (("covariate", "x"), ("values", "y"), ("weights", "weights")):
        given = getattr(inputs, role)
        if given is not None and given.data.dtype.kind == "c":
            raise TypeError(f"{name} must be real, not of the complex dtype {given.data.dtype}")
    variables = inputs.values.data.dtype, inputs.operands["covariate"].data.dtype
    natural = np.promote_types(
        *(_core.default_dtype(Operation.VARIANCE, own, *inputs.dtypes[1:]) for own in variables)
    )
    if dtype is None:
        return natural
    if np.dtype(dtype).kind != "f":
        raise TypeError(f"two variables need a real floating dtype, not {np.dtype(dtype)}")
    return _core.default_dtype(Operation.VARIANCE, np.dtype(dtype))


def read_pair(
    form: Operation,
    x: ArrayLike,
    y: ArrayLike,
    weights: DenseOrSparse | None,
    where: Where,
    axis: Axis,
    dtype: DTypeLike | None,
    reader: Reader = read,
) -> tuple[Inputs, DType]:
    """The inputs, and the dtype of the result."""
    inputs = _matched_pair(x, y, weights, where, axis, reader)
    chosen = _result_dtype(inputs, dtype)
    inputs = _broadcast(inputs, axis, form is not Operation.REGRESSION)
    refuse_ambiguous_weights(inputs, axis)
    return inputs, chosen


def reduce_pair(
    form: Operation,
    x: ArrayLike,
    y: ArrayLike,
    axis: Axis,
    ddof: float,
    skipna: bool,
    where: Where,
    weights: DenseOrSparse | None,
    by: ArrayLike | None,
    groups: int | None,
    keepdims: bool,
    dtype: DTypeLike | None,
    comm: Comm | SharedIds | AnyRanks | None,
    *,
    ddof_of_count: bool = False,
    slope_unit: float = 1.0,
) -> Result:
    """The general route. A regression has its slopes and intercepts along a new last axis."""
    operation = _SKIPPING_NAN[form] if skipna else form
    with ranks_for_groups(comm, by, weights) as ranks:
        inputs, chosen = read_pair(form, x, y, weights, where, axis, dtype, read_with_matrix)
        rounding = make_rounding(chosen, ddof, int(ddof_of_count))
        rounding = rounding._replace(ddof_of_count=ddof_of_count, slope_unit=slope_unit)
        operation = flagged(operation, weights is not None)
        ndim = len(inputs.shape)
        axes = _core.reduced_axes(operation, axis, ndim)
        whole = Reduction(operation, ndim, axes, bool(keepdims), rounding, dtype is not None)
        plan, inputs = with_groups(whole, inputs, ranks, by, groups)
        result: Result = run(
            _Regression(plan) if form is Operation.REGRESSION else plan, inputs, ranks
        )
        return result


@lazy_pair_on_dask
def covariance(
    x: ArrayLike,
    y: ArrayLike,
    axis: Axis = None,
    *,
    ddof: float = 0,
    skipna: bool = False,
    where: Where = True,
    weights: DenseOrSparse | None = None,
    by: ArrayLike | None = None,
    groups: int | None = None,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    comm: Comm | SharedIds | None = None,
) -> Result:
    """The exact covariance, rounded once.

    It is ``sum(w * (x - mean(x)) * (y - mean(y))) / (sum(w) - ddof)``, with weights of one by
    default, and NaN if there are too few pairs for ``ddof``.

    :param x: Real numbers that broadcast against ``y``. A pair is left out if either is masked.
    :param y: The second variable.
    :param skipna: Leave out a pair if either is NaN.
    :param dtype: The format to round to; by default the wider of those of the two variances.

    The other arguments are those of :func:`sum`.

    >>> efp.covariance([1, 2, 3], [1e16, 1e16 + 2, 1e16 + 4], ddof=1)
    np.float64(2.0)
    """
    if dtype is by is groups is None and ddof is _ZERO:
        operation = _SKIPPING_NAN[_COVARIANCE] if skipna else _COVARIANCE
        plain: Result | None = run_plain(operation, (y, x), axis, keepdims, where, weights, comm)
        if plain is not None:
            return plain
    options = skipna, where, weights, by, groups, keepdims, dtype, comm
    return reduce_pair(_COVARIANCE, x, y, axis, ddof, *options)


@lazy_pair_on_dask
def correlation(
    x: ArrayLike,
    y: ArrayLike,
    axis: Axis = None,
    *,
    skipna: bool = False,
    where: Where = True,
    weights: DenseOrSparse | None = None,
    by: ArrayLike | None = None,
    groups: int | None = None,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    comm: Comm | SharedIds | None = None,
) -> Result:
    """Pearson's exact correlation, rounded once. The arguments are those of :func:`covariance`.

    It is never outside [-1, 1], and is NaN if either variable is constant.

    >>> efp.correlation([0, 1], [2.7, 2.7 + 3 * 2**-51])
    np.float64(1.0)
    """
    if dtype is by is groups is None:
        operation = _SKIPPING_NAN[_CORRELATION] if skipna else _CORRELATION
        plain: Result | None = run_plain(operation, (y, x), axis, keepdims, where, weights, comm)
        if plain is not None:
            return plain
    options = skipna, where, weights, by, groups, keepdims, dtype, comm
    return reduce_pair(_CORRELATION, x, y, axis, 0, *options)


@lazy_pair_on_dask
def rmse(
    x: ArrayLike,
    y: ArrayLike,
    axis: Axis = None,
    *,
    skipna: bool = False,
    where: Where = True,
    weights: DenseOrSparse | None = None,
    by: ArrayLike | None = None,
    groups: int | None = None,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    comm: Comm | SharedIds | None = None,
) -> Result:
    """The exact root of the mean of ``(x - y)**2``, rounded once.

    No difference or square is rounded, or can overflow. The arguments are those of
    :func:`covariance`.

    >>> efp.rmse([1e200, -1e200], [-1e200, 1e200])
    np.float64(2e+200)
    """
    if dtype is by is groups is None:
        operation = _SKIPPING_NAN[_RMSE] if skipna else _RMSE
        plain: Result | None = run_plain(operation, (y, x), axis, keepdims, where, weights, comm)
        if plain is not None:
            return plain
    options = skipna, where, weights, by, groups, keepdims, dtype, comm
    return reduce_pair(_RMSE, x, y, axis, 0, *options)


def linear_regression(
    x: ArrayLike,
    y: ArrayLike,
    axis: Axis = None,
    *,
    skipna: bool = False,
    where: Where = True,
    weights: DenseOrSparse | None = None,
    by: ArrayLike | None = None,
    groups: int | None = None,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    comm: Comm | SharedIds | None = None,
) -> LinearRegression[Result | DaskArray]:
    """The exact least-squares line of ``y`` on ``x``. Slope and intercept are each rounded once.

    A constant ``x`` gives NaN. The weights multiply the squared residuals. The arguments are those
    of :func:`covariance`. On Dask, pass both to one ``dask.compute``, to read the data once.

    >>> efp.linear_regression(1.7e9 + np.arange(7), np.full(7, 0.1))
    LinearRegression(slope=np.float64(0.0), intercept=np.float64(0.1))
    """
    if dtype is by is groups is None:
        operation = _SKIPPING_NAN[_REGRESSION] if skipna else _REGRESSION
        if plain := run_plain(operation, (y, x), axis, keepdims, where, weights, comm):
            return LinearRegression._make(plain)
    options = skipna, where, weights, by, groups, keepdims, dtype, comm
    both = cast(Array, reduce_pair(_REGRESSION, x, y, axis, 0, *options))
    return LinearRegression(*(both[i] if both.ndim == 1 else both[..., i] for i in (0, 1)))
