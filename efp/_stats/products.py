"""Weighted averages, dot products and norms: reductions with their own rules for shapes."""

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple
from numpy.typing import DTypeLike

from .. import _core
from .._core import CONJUGATE, MEAN, NARROW_INTEGERS, NORM, TOTAL, ZERO_WEIGHT_RAISES, default_dtype
from .._operands.inputs import Array, Axis, Inputs, Operand, is_lazy, same_shape
from .._ranks import Peers
from .._run.local import reduce, reduce_generally
from .._shapes import broadcast_shapes

_DOT = TOTAL | NARROW_INTEGERS


def _lay_along_axis(inputs: Inputs, axis: Any) -> tuple[Inputs, Axis]:
    """NumPy's rule for weights that have the shape of the reduced axes."""
    shape = inputs.values.data.shape
    if axis is None:
        return inputs, axis
    _core.reduced_axes(MEAN, axis, len(shape))  # refuses what the short cut refuses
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


def _weights_alone(inputs: Inputs, axis: Any) -> tuple[Inputs, Axis]:
    """The weights of the elements that count, as values whose sum has the average's dtype."""
    inputs, axes = _lay_along_axis(inputs, axis)
    values = inputs.values
    weights = inputs.weights or Operand(np.ones(()))
    if is_lazy(values.data):  # its masks are in its chunks, and Dask's broadcast_to drops masks
        ones = values.data.map_blocks(np.ones_like, bool, dtype=bool)
        return inputs._replace(values=Operand(ones)), axes
    if inputs.is_lazy:
        ones = np.broadcast_to(True, values.data.shape)
        return inputs._replace(values=Operand(ones, values.mask)), axes
    spread = weights.rearranged(lambda w: np.broadcast_to(w, values.data.shape))
    kept = Operand(np.ones((), bool), values.mask)
    return Inputs(
        spread, None, kept, (default_dtype(MEAN, *inputs.dtypes),), False, inputs.source
    ), axes


def average(
    a: Any,
    axis: Axis = None,
    weights: Any = None,
    returned: bool = False,
    *,
    keepdims: bool = False,
    comm: Any = None,
) -> Any:
    """As :func:`mean`, with the rules of ``numpy.average``.

    Weights that have the shape of the reduced axes are laid along them, and others broadcast.
    Weights that sum to zero raise ``ZeroDivisionError``. With ``returned``, the result is a pair:
    the average and the sum of the weights.

    >>> efp.average([[1, 2], [3, 4]], axis=0, weights=[3, 1])
    array([1.5, 2.5])
    """
    if axis is not None and type(axis) not in (int, tuple) and np.iterable(axis):
        axis = tuple(axis)  # numpy.average takes any sequence, though numpy.mean does not
    operation = MEAN if weights is None else MEAN | ZERO_WEIGHT_RAISES
    if returned and comm is not None and type(comm) is not Peers:
        with Peers(comm) as peers:  # a rank without `returned` would leave the others waiting
            peers.exchange("average with its weights")
            return average(a, axis, weights, True, keepdims=keepdims, comm=peers)
    mean = reduce(operation, a, axis, keepdims, True, weights, comm, arrange=_lay_along_axis)
    if not returned:
        return mean
    dtype = None if mean is np.ma.masked else mean.dtype
    arguments = (a, weights, True)
    return mean, reduce_generally(TOTAL, arguments, axis, keepdims, comm, _weights_alone, dtype)


def _two_vectors(inputs: Inputs, axis: Any) -> tuple[Inputs, Axis]:
    for x in inputs.operands:
        if x.data.ndim != 1:
            raise ValueError(f"dot takes 1-D arrays, not one of shape {x.data.shape}; use vecdot")
    return broadcast_pair(inputs, 0)


def broadcast_pair(inputs: Inputs, axis: Any) -> tuple[Inputs, Axis]:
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

        def align(array: Any) -> Any:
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


def dot(a: Any, b: Any, out: Array | None = None, *, comm: Any = None) -> Any:
    """The exact dot product of two 1-D arrays, rounded once. Neither is conjugated.

    >>> efp.dot([1e200, 1.0, -1e200], [1e200, 3.0, 1e200])
    np.float64(3.0)
    """
    if (
        comm is out is None
        and type(a) is type(b) is np.ndarray
        and a.ndim == 1
        and a.shape == b.shape
    ):
        return _core.reduce(_DOT, a, b, None, False)
    return reduce_generally(_DOT, (a, b, True), None, False, comm, _two_vectors, None, out)


def vecdot(
    a: Any,
    b: Any,
    out: Array | None = None,
    *,
    axis: Axis = -1,
    keepdims: bool = False,
    dtype: DTypeLike | None = None,
    where: Any = True,
    comm: Any = None,
) -> Any:
    """The exact sum of ``conj(a) * b`` over ``axis``, rounded once.

    The arrays broadcast against each other. ``axis`` may be a tuple, or None for all axes.
    The other arguments are those of :func:`sum`.
    """
    if type(a) is type(b) is np.ndarray and a.ndim > 0 and a.shape == b.shape:
        return reduce(_DOT | CONJUGATE, a, axis, keepdims, where, b, comm, dtype, out)
    return reduce_generally(
        _DOT | CONJUGATE, (a, b, where), axis, keepdims, comm, broadcast_pair, dtype, out
    )


def norm(
    a: Any, *, axis: Axis = None, keepdims: bool = False, where: Any = True, comm: Any = None
) -> Any:
    """The exact Euclidean norm over the given axes, rounded once. Squares cannot overflow.

    >>> efp.norm([3e300, 4e300])
    np.float64(5e+300)
    """
    return reduce(NORM, a, axis, keepdims, where, None, comm)
