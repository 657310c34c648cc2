"""Picks the route that a plan takes. No runner names a statistic.

A public function tries ``run_plain``. Failing that, it reads its inputs and builds a plan inside
``with ranks_of(comm) as ranks:``, so that the other ranks hear of any error, and calls ``run``.
"""

import functools
from collections.abc import Callable
from typing import Any, cast

import numpy as np

from .. import _core
from .._operands.convert import operand
from .._operands.inputs import Inputs
from .._operands.output import deliver
from .._operation import Operation, flagged
from .._optional import is_instance, is_lazy
from .._plan import Plan, ScanPlan, WindowPlan
from .._ranks import ALONE, AnyRanks, Neighbours, Ranks
from .._shapes import diagonal_view
from .._typing import Array, Axis, DaskArray, DType, Shape
from . import halos, local, mpi

#: The short cut of all but extremes and tallies: plain arrays go to the engine, others give None.
run_plain = _core.bind_short_cut(Ranks, ALONE, mpi.whole_call, deliver)


def run_masked(
    operation: Operation,
    a: object,
    axis: Axis,
    keepdims: bool,
    where: object,
    weights: object,
    ranks: AnyRanks | Neighbours,
    *window_or_groups: object,
) -> Any:
    """What the engine returns for a masked array on the short cut, or else None."""
    if where is not True or ranks is not ALONE or not is_instance(a, "numpy.ma", "MaskedArray"):
        return None
    data, mask = operand(a)
    drops = True if mask is False else mask  # as for where=, True stands for no mask
    operation = flagged(operation, masked=True)
    return run_plain(operation, data, axis, keepdims, drops, weights, None, *window_or_groups)


def _check_lazy(inputs: Inputs, ranks: AnyRanks | Neighbours, out: Array | None) -> None:
    if ranks is not ALONE:
        raise inputs.lazy_refusal()
    if out is not None:
        raise TypeError("out= cannot hold the lazy result of a Dask array; compute it first")


def run(
    plan: Plan[Any],
    inputs: Inputs,
    ranks: AnyRanks | Neighbours,
    out: Array | None = None,
    is_last: bool = True,
) -> Any:
    """The result of a reduction. ``is_last`` says that the call has nothing more to send.

    A plan over shared ids runs as a local one, and makes its own exchange.
    """
    if inputs.is_lazy:
        _check_lazy(inputs, ranks, out)
        from . import dask

        return dask.reduce(plan, inputs)
    if isinstance(ranks, Ranks):
        return mpi.reduce(plan, inputs, ranks, out, is_last)
    return local.reduce(plan, inputs, out)


def run_scan(plan: ScanPlan[Any], inputs: Inputs, ranks: AnyRanks, out: Array | None = None) -> Any:
    if inputs.is_lazy:
        _check_lazy(inputs, ranks, out)
        from . import dask_scans

        return dask_scans.scan(plan, inputs)
    if isinstance(ranks, Ranks):
        return mpi.scan(plan, inputs, ranks, out)
    return local.scan(plan, inputs, out)


def run_windows(plan: WindowPlan, inputs: Inputs, ranks: AnyRanks) -> Any:
    if inputs.is_lazy:
        _check_lazy(inputs, ranks, None)
        from . import dask_scans

        return dask_scans.slide(plan, inputs)
    if isinstance(ranks, Ranks):
        return mpi.slide(plan, inputs, ranks)
    return deliver(halos.apply_between(plan, [], inputs, []))


def take_diagonal(array: Array, term: Shape) -> Array:
    """Axes with the same number in ``term`` become one, in the place of the first."""
    take = functools.partial(diagonal_view, term=term)
    if not is_lazy(array):
        return take(array)
    from . import dask

    return cast(Array, dask.diagonal(cast(DaskArray, array), term, take))


def take_in_chunks(lazy: DaskArray, index: Array, axis: int, lengths: Shape) -> DaskArray:
    from . import dask

    return dask.take(lazy, index, axis, lengths)


def concatenate_results(parts: list[Array], axis: int) -> Array:
    """Some may be lazy. Either all are masked arrays, or none."""
    if not any(map(is_lazy, parts)):
        joined: Array = (np.ma if np.ma.isMA(parts[0]) else np).concatenate(parts, axis)
        return joined
    from . import dask

    return cast(Array, dask.concatenate(parts, axis))


def run_elementwise(function: Callable[[Inputs], Array], inputs: Inputs, dtype: DType) -> Any:
    """``function`` gives an array in the shape of its inputs, which on Dask are one chunk's."""
    if not inputs.is_lazy:
        return function(inputs)
    from . import dask

    return dask.map_elements(function, inputs, dtype)
