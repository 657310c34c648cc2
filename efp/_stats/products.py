"""Weighted averages, ``vecdot`` and norms: reductions with their own rules for shapes."""

from __future__ import annotations

from typing import Any, Literal, cast, overload

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from .. import _core
from .._operands.convert import Operand
from .._operands.inputs import Inputs
from .._operation import Operation
from .._optional import is_lazy
from .._ranks import ranks_of
from .._shapes import broadcast_shapes, same_shape
from .._typing import (
    Array,
    ArrayLike,
    Axis,
    Comm,
    DaskArray,
    DTypeLike,
    Labelled,
    Lazy,
    Result,
    Where,
    lazy_on_dask,
)
from .reduction_plan import reduce

_VECDOT = Operation.TOTAL | Operation.NARROW_INTEGERS | Operation.WEIGHTED | Operation.CONJUGATE
_WEIGHTED_AVERAGE = Operation.MEAN | Operation.ZERO_WEIGHT_RAISES


def _lay_along_axis(inputs: Inputs, axis: Axis) -> tuple[Inputs, Axis]:
    """NumPy's rule for weights that have the shape of the reduced axes."""
    shape = inputs.values.data.shape
    if axis is None:
        return inputs, axis
    _core.reduced_axes(Operation.MEAN, axis, len(shape))  # refuses what the short cut refuses
    axes = normalize_axis_tuple(axis, len(shape))
    if inputs.weights is None or same_shape(inputs.weights.data.shape, shape):
        return inputs, axes
    given = inputs.weights.data.shape
    if same_shape(given, [shape[i] for i in axes]):
        spread = tuple(slice(None) if i in axes else None for i in range(len(shape)))
        order = np.argsort(axes).tolist()
        weights = inputs.weights.rearranged(lambda w: w.transpose(order)[(*spread, ...)])
        return inputs._replace(weights=weights), axes
    if len(given) == len(axes) == 1:
        raise ValueError(f"weights of shape {given} do not fit axis {axis} of shape {shape}")
    return inputs, axes


def _weights_alone(inputs: Inputs, axis: Axis) -> tuple[Inputs, Axis]:
    """The weights of the elements that count, as values whose sum has the average's dtype."""
    inputs, axes = _lay_along_axis(inputs, axis)
    values = inputs.values
    weights = inputs.weights or Operand(np.ones(()))
    if is_lazy(values.data):  # its masks are in its chunks, and Dask's broadcast_to drops masks
        ones = cast(Any, values.data).map_blocks(np.ones_like, bool, dtype=bool)
        return inputs._replace(values=Operand(ones)), axes
    if inputs.is_lazy:
        ones = np.broadcast_to(True, values.data.shape)
        return inputs._replace(values=Operand(ones, values.mask)), axes
    spread = weights.rearranged(lambda w: np.broadcast_to(w, values.data.shape))
    kept = Operand(np.broadcast_to(True, values.data.shape), values.mask)
    return Inputs(
        spread,
        None,
        kept,
        dtypes=(_core.default_dtype(Operation.MEAN, *inputs.dtypes),),
        source=inputs.source,
    ), axes


@overload
def average(
    a: Labelled,
    axis: Axis = None,
    weights: ArrayLike | None = None,
    returned: Literal[False] = False,
    *,
    keepdims: bool = False,
    comm: Comm | None = None,
) -> Result | DaskArray: ...
@overload
def average(
    a: Labelled,
    axis: Axis = None,
    weights: ArrayLike | None = None,
    *,
    returned: Literal[True],
    keepdims: bool = False,
    comm: Comm | None = None,
) -> tuple[Result | DaskArray, Result | DaskArray]: ...
@overload
def average(
    a: Lazy,
    axis: Axis = None,
    weights: ArrayLike | None = None,
    returned: Literal[False] = False,
    *,
    keepdims: bool = False,
) -> DaskArray: ...
@overload
def average(
    a: Lazy,
    axis: Axis = None,
    weights: ArrayLike | None = None,
    *,
    returned: Literal[True],
    keepdims: bool = False,
) -> tuple[DaskArray, DaskArray]: ...
@overload
def average(
    a: ArrayLike,
    axis: Axis = None,
    weights: ArrayLike | None = None,
    returned: Literal[False] = False,
    *,
    keepdims: bool = False,
    comm: Comm | None = None,
) -> Result: ...
@overload
def average(
    a: ArrayLike,
    axis: Axis = None,
    weights: ArrayLike | None = None,
    *,
    returned: Literal[True],
    keepdims: bool = False,
    comm: Comm | None = None,
) -> tuple[Result, Result]: ...
@overload
def average(
    a: ArrayLike,
    axis: Axis,
    weights: ArrayLike | None,
    returned: bool,
    *,
    keepdims: bool = False,
    comm: Comm | None = None,
) -> Result | DaskArray | tuple[Result | DaskArray, Result | DaskArray]: ...
def average(
    a: ArrayLike | Labelled | Lazy,
    axis: Axis = None,
    weights: ArrayLike | None = None,
    returned: bool = False,
    *,
    keepdims: bool = False,
    comm: Comm | None = None,
) -> Result | DaskArray | tuple[Result | DaskArray, Result | DaskArray]:
    """The exact weighted mean, with the rules of ``numpy.average``.

    If the weights have the shape of the reduced axes, they apply along those axes. Otherwise they
    broadcast. Weights that sum to zero raise ``ZeroDivisionError``. With ``returned``, the result
    is a pair of the average and the sum of the weights.

    >>> efp.average([[1, 2], [3, 4]], axis=0, weights=[3, 1])
    array([1.5, 2.5])
    """
    if axis is not None and type(axis) not in (int, tuple, str) and np.iterable(axis):
        axis = tuple(axis)  # numpy.average takes any sequence, though numpy.mean does not
    operation = Operation.MEAN if weights is None else _WEIGHTED_AVERAGE
    data = cast(ArrayLike, a), axis, keepdims, True, weights
    if not returned:
        return reduce(operation, *data, comm, arrange=_lay_along_axis)
    with ranks_of(comm) as ranks:
        ranks.exchange("average with its weights")  # or a rank without would leave this one waiting
        mean = reduce(operation, *data, ranks, arrange=_lay_along_axis)
        dtype = complex if mean is np.ma.masked else mean.dtype  # the sum is then masked too
        return mean, reduce(Operation.TOTAL, *data, ranks, dtype, arrange=_weights_alone)


def broadcast_pair(inputs: Inputs, axis: Axis) -> tuple[Inputs, Axis]:
    if inputs.weights is None:
        raise TypeError("a dot product needs two arrays, not None")
    pair = [inputs.values, inputs.weights]
    if axis is not None and not isinstance(axis, tuple):
        # As in NumPy, one axis is counted in each operand, and does not broadcast.
        ndim = max(x.data.ndim for x in pair)
        place = normalize_axis_index(axis, ndim)
        lengths = [x.data.shape[normalize_axis_index(axis, x.data.ndim)] for x in pair]
        if not same_shape(lengths[:1], lengths[1:]):
            shapes = " and ".join(str(x.data.shape) for x in pair)
            raise ValueError(f"shapes {shapes} are not aligned along axis {axis}")

        def align(array: Array) -> Array:
            own = ndim - array.ndim + normalize_axis_index(axis, array.ndim)
            order = [i for i in range(ndim) if i != own]
            order.insert(place, own)
            return array[(None,) * (ndim - array.ndim)].transpose(order)

        pair = [x if x.data.ndim == ndim else x.rearranged(align) for x in pair]
    if inputs.is_lazy:
        ndim = max(x.data.ndim for x in pair)
        pair = [x.rearranged(lambda a: a[(*[None] * (ndim - a.ndim), ...)]) for x in pair]
        inputs = inputs._replace(values_broadcast=True)
    elif pair[0].data.shape != pair[1].data.shape:
        shape = broadcast_shapes(pair[0].data.shape, pair[1].data.shape)
        pair[0] = pair[0].rearranged(lambda array: np.broadcast_to(array, shape))
    return inputs._replace(values=pair[0], weights=pair[1]), axis


@lazy_on_dask
def vecdot(
    a: ArrayLike,
    b: ArrayLike,
    out: Array | None = None,
    *,
    axis: Axis = -1,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    where: Where = True,
    comm: Comm | None = None,
) -> Result:
    """The exact sum of ``conj(a) * b`` over ``axis``, rounded once.

    The arrays broadcast against each other. ``axis`` may be a tuple, or None for all axes.
    The other arguments are those of :func:`sum`.
    """
    return reduce(_VECDOT, a, axis, keepdims, where, b, comm, dtype, out, arrange=broadcast_pair)


@lazy_on_dask
def norm(
    a: ArrayLike,
    *,
    axis: Axis = None,
    keepdims: bool = False,
    where: Where = True,
    comm: Comm | None = None,
) -> Result:
    """The exact Euclidean norm over the given axes, rounded once. Squares cannot overflow.

    >>> efp.norm([3e300, 4e300])
    np.float64(5e+300)
    """
    return reduce(Operation.NORM, a, axis, keepdims, where, None, comm)
