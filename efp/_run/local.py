"""The one route of every reduction: to the engine, across ranks, or into a Dask graph."""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy import ndarray

from .. import _core
from .._operands.inputs import Axis, Inputs, read
from .._operands.output import (
    Rule,
    check_out,
    deliver,
    make_rule,
    requested_dtype,
    writable_in_place,
)
from .._ranks import Peers, peers_of
from .._shapes import reduced_shape, slabs

# Outputs that go across ranks together, which bounds the memory for their digits.
_SLAB = 1 << 16
_FORMS = ("sum", "mean", "var", "std", "norm")

# Lays out the operands of one function so that they broadcast, and gives the axes to reduce.
Arrange: TypeAlias = Callable[[Inputs, Any], tuple[Inputs, Axis]]


def refuse_ambiguous_weights(inputs: Inputs, axis: Any) -> tuple[Inputs, Axis]:
    ndim = inputs.values.data.ndim
    if inputs.weights is not None and inputs.weights.data.ndim == 1 and ndim > 1:
        axes = _core.reduced_axes(_core.TOTAL, axis, ndim)
        if len(axes) == 1 and axes[0] != ndim - 1:
            raise ValueError(
                f"1-D weights with axis={axis} are ambiguous: they would broadcast along the last "
                f"axis. Give them {ndim} dimensions, or use efp.average"
            )
    return inputs, axis


class Job(NamedTuple):
    """A reduction whose arguments have been checked."""

    operation: int
    inputs: Inputs
    axis: Axis
    keepdims: bool
    rule: Rule
    names_dtype: bool


def _prepare(
    operation: int, inputs: Inputs, axis: Axis, keepdims: bool, dtype: Any, out: Any, *options: Any
) -> Job:
    if inputs.weights is not None:
        operation |= _core.WEIGHTED
    natural = _core.default_dtype(operation, *inputs.dtypes)
    named = requested_dtype(operation, inputs.is_complex, dtype, out)
    rule = make_rule(natural if named is None else named, *options)
    if rule.min_count > 0:
        operation |= _core.COUNTED
    if out is not None and not inputs.is_lazy:
        shape = inputs.values.data.shape
        axes = _core.reduced_axes(operation, axis, len(shape))
        check_out(out, reduced_shape(shape, axes, keepdims))
    return Job(operation, inputs, axis, keepdims, rule, named is not None)


def name_of(operation: int) -> str:
    return _FORMS[operation & _core.FORM_MASK]


@functools.lru_cache(maxsize=256)
def describe(operation: int, shape: tuple[int, ...], axes: tuple[int, ...], options: object) -> str:
    """What ranks must agree on."""
    flags = ("SKIP_NAN", "CONJUGATE", "ZERO_WEIGHT_RAISES", "WEIGHTED")
    words = "".join(f" {flag.lower()}" for flag in flags if operation & getattr(_core, flag))
    return f"{name_of(operation)}{words} to shape {shape}, axes {axes}, options {options}"


def telling_axes(axis: Axis, ndim: int, shape: tuple[int, ...]) -> tuple[int, ...]:
    """The reduced axes, unless there is one output: then pieces may differ in dimensions."""
    return _core.reduced_axes(_core.TOTAL, axis, ndim) if math.prod(shape) > 1 else ()


_DEFAULTS = Rule(np.dtype(float))[1:]


def _reduce_whole_across(peers: Peers, operation: int, a: ndarray[Any, Any]) -> Any:
    """``_reduce_across`` for all of a plain array, which spares a small call its checks."""
    operation |= _core.COUNTED
    dtype = _core.default_dtype(operation, a.dtype)
    totals = _core.accumulate(operation, a, None, None, False, None)[0]
    dtype, is_masked = peers.exchange(
        describe(operation, (), (), _DEFAULTS),
        totals,
        planes=_core.planes_for(operation),
        dtype=dtype,
        votes_on_dtype=a.size > 0,
        is_last=True,
    )
    result = _core.round(operation | _core.MASKED * is_masked, totals, (), (dtype, *_DEFAULTS))
    return deliver(result) if is_masked else result


def _reduce_across(peers: Peers, job: Job) -> Any:
    operation, inputs, axis, keepdims, rule, names_dtype = job
    operation |= _core.COUNTED  # another rank's piece may be masked
    values = inputs.values.data
    axes = _core.reduced_axes(operation, axis, values.ndim)
    shape = reduced_shape(values.shape, axes, keepdims)
    size = math.prod(shape)
    call = describe(operation, shape, axes if size > 1 else (), rule[1:]) + inputs.kept_labels(axes)
    piece = (operation, values, inputs.weight_data, axis, keepdims, inputs.selection())
    results: list[ndarray[Any, Any]] = []
    done = 0
    for slab in slabs(values.shape, axes, _SLAB) if size > _SLAB else [None]:
        totals, _ = _core.accumulate(*piece, slab)
        dtype, is_masked = peers.exchange(
            call,
            totals,
            planes=_core.planes_for(operation),
            dtype=rule.dtype,
            votes_on_dtype=names_dtype or values.size > 0,
            flag=inputs.is_masked,
            is_last=slab is None,
        )
        rounding = operation | _core.MASKED * is_masked, totals
        if slab is None:
            return _core.round(*rounding, shape, Rule(dtype, *rule[1:]))
        results = results or [np.empty(shape, kind) for kind in (dtype, bool)[: 1 + is_masked]]
        rounded = _core.round(*rounding, (len(totals),), Rule(dtype, *rule[1:]))
        for result, part in zip(results, rounded if is_masked else [rounded], strict=True):
            result.reshape(-1)[done : done + len(totals)] = part
        done += len(totals)
        del totals, rounding
    return tuple(results) if is_masked else results[0]


_NONE: Any = 0  # the default of ddof, min_count and initial, which is told by identity


def reduce(
    operation: int,
    a: Any,
    axis: Any,
    keepdims: bool,
    where: Any,
    weights: Any,
    comm: Any,
    dtype: Any = None,
    out: Any = None,
    ddof: Any = 0,
    min_count: Any = 0,
    initial: Any = 0,
    arrange: Arrange = refuse_ambiguous_weights,
) -> Any:
    if (
        type(a) is ndarray
        and dtype is out is None
        and ddof is min_count is initial is _NONE
        and (weights is None or (type(weights) is ndarray and weights.shape == a.shape))
    ):
        if comm is not None:
            if where is True and axis is weights is None and keepdims is False:
                with peers_of(comm) as peers:
                    return _reduce_whole_across(peers, operation, a)
        elif where is True:
            return _core.reduce(operation, a, weights, axis, keepdims)
        elif type(where) is ndarray and where.dtype.kind == "b":
            return _core.reduce(operation, a, weights, axis, keepdims, (((where, False),), None))
    return reduce_generally(
        operation,
        (a, weights, where),
        axis,
        keepdims,
        comm,
        arrange,
        dtype,
        out,
        ddof,
        min_count,
        initial,
    )


def reduce_generally(
    operation: int,
    arguments: tuple[Any, Any, Any],
    axis: Any,
    keepdims: bool,
    comm: Any,
    arrange: Arrange,
    dtype: Any = None,
    out: Any = None,
    *options: Any,
) -> Any:
    """``arguments`` are the data, the weights and ``where``; ``options`` are make_rule's."""

    def prepare() -> Job:
        inputs, axes = arrange(read(*arguments, comm is None, axis), axis)
        return _prepare(operation, inputs, axes, keepdims, dtype, out, *options)

    if comm is not None:
        with peers_of(comm) as peers:
            result = _reduce_across(peers, prepare())
        return deliver(result, out)
    job = prepare()
    inputs = job.inputs
    if inputs.is_lazy:
        from . import dask as _dask

        return _dask.reduce(job, out)
    result = _core.reduce(
        job.operation | _core.MASKED * inputs.is_masked,
        inputs.values.data,
        inputs.weight_data,
        job.axis,
        keepdims,
        inputs.selection(),
        job.rule,
        writable_in_place(out, job.rule.dtype, inputs),
    )
    return deliver(result, out)


def keep(
    operation: int, a: Any, axis: Any, keepdims: bool, where: Any, weights: Any, comm: Any
) -> tuple[_core.Totals, tuple[int, ...], bool]:
    """As ``reduce``, but return the totals unrounded, their shape, and whether they are complex."""

    if type(a) is ndarray and where is True and weights is comm is None:
        return *_core.accumulate(operation, a, None, axis, keepdims, None), a.dtype.kind == "c"

    def accumulate() -> tuple[_core.Totals, tuple[int, ...], Inputs]:
        inputs, _ = refuse_ambiguous_weights(read(a, weights, where, axis=axis), axis)
        data = (inputs.values.data, inputs.weight_data)
        return *_core.accumulate(operation, *data, axis, keepdims, inputs.selection()), inputs

    if comm is None:
        totals, shape, inputs = accumulate()
        return totals, shape, inputs.is_complex
    with peers_of(comm) as peers:
        totals, shape, inputs = accumulate()
        values = inputs.values.data
        flags = operation | _core.WEIGHTED * (weights is not None)
        call = describe(flags, shape, telling_axes(axis, values.ndim, shape), "unrounded")
        call += inputs.kept_labels(_core.reduced_axes(operation, axis, values.ndim))
        dtype, _ = peers.exchange(
            call,
            totals,
            planes=_core.planes_for(operation),
            dtype=np.dtype(complex if inputs.is_complex else float),
            votes_on_dtype=values.size > 0,
            is_last=True,
        )
    return totals, shape, dtype.kind == "c"
