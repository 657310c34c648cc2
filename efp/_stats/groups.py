"""Exact totals by group: ``bincount`` and ``histogram``."""

import contextlib
import itertools
import math
from fractions import Fraction
from typing import Any

import numpy as np

from .. import _core
from .._operands.inputs import Array, Inputs, Selection, integer, number, read, unmasked
from .._operands.output import Rule
from .._ranks import Peers
from .accumulators import Accumulator, write_fraction

_COUNT = np.dtype(np.intp)
_FLOAT = np.dtype(np.float64)


def _range_across(peers: Peers | None, call: str, low: float, high: float) -> tuple[float, float]:
    if peers is None:
        return low, high
    met_nan = math.isnan(low)
    ends = np.array([0.0, 0.0, 1.0] if met_nan else [-low, high, 0.0])
    peers.agree_then(call, peers.comm.Allreduce, (peers.mpi.IN_PLACE, ends, peers.mpi.MAX))
    return (math.nan, math.nan) if ends[2] else (0.0 - float(ends[0]), float(ends[1]) + 0.0)


def _add_across(
    peers: Peers | None, totals: _core.Totals, call: str, dtype: np.dtype[Any], has_say: bool
) -> np.dtype[Any]:
    if peers is not None:
        planes = _core.planes_for(_core.TOTAL)
        dtype, _ = peers.exchange(
            call, totals, planes=planes, dtype=dtype, votes_on_dtype=has_say, is_last=True
        )
    return dtype


def check_ids(inputs: Inputs, minlength: int) -> np.dtype[Any]:
    """Return the dtype of the totals."""
    ids = inputs.values.data
    if ids.dtype.kind not in "biu" and ids.size != 0:
        raise TypeError(f"ids must be integers, not {ids.dtype}")
    if inputs.is_complex:
        raise TypeError(f"bincount gives float64, so it cannot take {inputs.dtypes[-1]}")
    if integer(minlength, "minlength") < 0:
        raise ValueError(f"minlength must not be negative, not {minlength}")
    return _COUNT if inputs.weights is None else _FLOAT


def count_groups(low: float, high: float, minlength: int) -> int:
    if low < 0:
        raise ValueError(f"ids must not be negative, but the least is {low:.0f}")
    groups = max(int(max(high, -1)) + 1, integer(minlength, "minlength"))
    if groups >= 2**40:
        raise ValueError(f"a result of {groups} groups is too large to allocate")
    np.empty(groups, _FLOAT)  # a result that cannot be allocated fails here, on every rank
    return groups


def _sum_by_id(
    inputs: Inputs, selection: Selection, ends: tuple[float, float], minlength: int
) -> _core.Totals:
    groups = count_groups(*ends, minlength)
    return _core.group(inputs.values.data, inputs.weight_data, selection, None, groups)


def bincount(
    ids: Any, weights: Any = None, minlength: int = 0, *, where: Any = True, comm: Any = None
) -> Any:
    """The number of elements with each id, or the exact sum of their weights as float64.

    ``ids`` may have any shape, and ``weights`` and ``where`` broadcast to it. With ``comm``, every
    rank gets the totals for the ids of all ranks. A lazy result has length ``minlength``, which
    every id must then be below; without it, its length is unknown until it is computed.

    >>> efp.bincount([0, 1, 1, 1], weights=[2.0, 1e16, 1.0, -1e16])
    array([2., 1.])
    """
    if comm is None:
        inputs = read(ids, weights, where, lazy=True)
        dtype = check_ids(inputs, minlength)
        if inputs.is_lazy:
            from .._run import dask as _dask

            return _dask.bincount(inputs, dtype, integer(minlength, "minlength"))
        selection = inputs.selection()
        totals = _sum_by_id(
            inputs, selection, _core.value_range(inputs.values.data, selection), minlength
        )
    else:
        with Peers(comm) as peers:
            inputs = read(ids, weights, where)
            dtype = check_ids(inputs, minlength)
            selection = inputs.selection()
            ends = _core.value_range(inputs.values.data, selection)
            call = f"bincount, weighted {weights is not None}, minlength {minlength}"
            totals = _sum_by_id(inputs, selection, _range_across(peers, call, *ends), minlength)
            _add_across(peers, totals, call, dtype, True)
    return _core.round(_core.TOTAL, totals, (len(totals),), Rule(dtype))


def histogram_dtype(inputs: Inputs) -> np.dtype[Any]:
    _core.default_dtype(_core.TOTAL, *inputs.dtypes)
    if inputs.dtypes[0].kind == "c":
        raise TypeError(f"a histogram needs real data, not {inputs.dtypes[0]}")
    if inputs.weights is None or inputs.weight_data.dtype.kind == "b":
        return _COUNT
    dtype: np.dtype[Any] = inputs.weight_data.dtype.newbyteorder("=")
    return dtype


def read_bins(bins: Any, range: Any) -> tuple[Any, Any]:
    """The two options as plain values. A number keeps its type, which has a say in the edges'."""
    if range is not None:
        ends = range if isinstance(range, tuple | list) else unmasked(range, "range")
        range = tuple(number(end, "range") for end in ends)
    return bins if isinstance(bins, str | int) else unmasked(bins, "bins")[()], range


def make_edges(dtype: np.dtype[Any], bins: Any, range: Any, ends: tuple[float, float]) -> Array:
    """NumPy's edges for data of ``dtype`` whose least and greatest values are ``ends``."""
    sample = np.array(() if ends[0] > ends[1] else ends, dtype if dtype.kind == "f" else _FLOAT) + 0
    if np.ndim(bins) == 1:
        _core.default_dtype(_core.TOTAL, bins.dtype)
        if np.isnan(bins).any():
            raise ValueError("the edges of the bins must not be NaN")
    edges = np.histogram_bin_edges(sample, bins, range)
    _core.default_dtype(_core.TOTAL, edges.dtype)
    return edges


def _edges_by_rule(inputs: Inputs, rule: str, range: Any) -> Array:
    values, selection = inputs.values.data, inputs.selection()
    if inputs.weights is not None:
        raise TypeError(f"the bin rule {rule!r} does not support weighted data")
    if selection is not None:
        ones = np.broadcast_to(True, values.shape)
        rounding = Rule(np.dtype(bool))
        values = values[_core.reduce(_core.TOTAL, ones, None, (), False, selection, rounding)]
    return np.histogram_bin_edges(values, rule, range)


def _is_long(number: Any) -> bool:
    return isinstance(number, int | np.integer) and abs(int(number)) >= 2**53


def _ids_of_integers(values: Array, edges: list[int]) -> Array:
    """Outside the edges, an id is one that no bin has."""
    info = np.iinfo(values.dtype)
    inside = np.array([edge for edge in edges if info.min <= edge <= info.max], info.dtype)
    ids = np.searchsorted(inside, values, "right") + (sum(edge < info.min for edge in edges) - 1)
    return np.where(values == edges[-1], len(edges) - 2, ids)


def sum_by_bin(inputs: Inputs, edges: Array, range: Any) -> _core.Totals:
    values, groups = inputs.values.data, max(len(edges) - 1, 0)
    limits: Array | None = np.array(edges if groups else [0], _FLOAT)
    # The engine compares doubles, which cannot tell long integers apart.
    if groups and values.dtype.kind in "iu" and values.itemsize == 8:
        if _is_long(edges[0]) or _is_long(edges[-1]):
            values, limits = _ids_of_integers(values, edges.tolist()), None
        elif range is not None and any(map(_is_long, range)):
            values = np.where((values >= range[0]) & (values <= range[1]), values, np.nan)
    return _core.group(values, inputs.weight_data, inputs.selection(), limits, groups)


def round_bins(totals: _core.Totals, edges: Array, dtype: np.dtype[Any], density: Any) -> Any:
    sums = Accumulator._wrap(totals, (len(totals),), dtype.kind == "c")
    if not density:
        return _core.round(_core.TOTAL, totals, sums.shape, Rule(dtype))
    whole = sums.sum()
    if any(whole.poison):
        return np.where(edges[1:] == edges[:-1], sums.value(divisor=0), sums.value(divisor=whole))
    areas = Accumulator._wrap(_core.Totals(sums.size), sums.shape, sums._is_complex)
    parts = whole.real.as_fraction(), whole.imag.as_fraction()
    ends = edges.tolist()
    for i, (left, right) in enumerate(itertools.pairwise(ends)):
        if left == right:
            continue
        if not (math.isfinite(left) and math.isfinite(right)):
            areas[i] = math.inf if any(parts) else math.nan
            continue
        width = Fraction(right) - Fraction(left)
        for quantity, part in enumerate(parts):
            if part:
                write_fraction(areas._totals, quantity * _core.PLANES_PER_QUANTITY, i, width * part)
    return sums.value(divisor=areas)


def histogram(
    a: Any,
    bins: Any = 10,
    range: Any = None,
    density: bool | None = None,
    weights: Any = None,
    *,
    where: Any = True,
    comm: Any = None,
) -> tuple[Any, Array]:
    """As ``numpy.histogram``, with the same edges and bins, and each bin's total exact.

    With ``comm``, a default range comes from the data of all ranks. Rules such as ``"auto"`` need
    all the data in one place, so they are refused there. Dask data needs the edges, or a number of
    bins and a range; the totals are then lazy, and the edges a NumPy array.

    >>> efp.histogram([0.5, 1.5, 1.5], [0, 1, 2], weights=[1e20, 1.0, 2.0])[0].tolist()
    [1e+20, 3.0]
    """
    with contextlib.nullcontext() if comm is None else Peers(comm) as peers:
        inputs = read(a, weights, where, lazy=peers is None)
        dtype = histogram_dtype(inputs)
        if inputs.is_lazy:
            from .._run import dask as _dask

            return _dask.histogram(inputs, dtype, bins, range, density)
        bins, range = read_bins(bins, range)
        if isinstance(bins, str) and peers is not None:
            raise ValueError(
                f"the bin rule {bins!r} needs all the data in one place; give a number"
            )
        values = inputs.values.data
        needs_range = range is None and not isinstance(bins, str) and np.ndim(bins) == 0
        ends = _core.value_range(values, inputs.selection()) if needs_range else (1.0, 0.0)
        data_dtype = values.dtype.newbyteorder("=")
        call = f"histogram, weighted {weights is not None}, density {bool(density)}"
        if peers is not None:
            data_dtype, _ = peers.exchange(
                f"{call}, own range {needs_range}",
                dtype=data_dtype if data_dtype.kind == "f" else _FLOAT,
                votes_on_dtype=values.size > 0,
            )
        ends = _range_across(peers, call, *ends) if needs_range else ends
        if isinstance(bins, str):
            edges = _edges_by_rule(inputs, bins, range)
        else:
            edges = make_edges(data_dtype, bins, range, ends)
        totals = sum_by_bin(inputs, edges, range if np.ndim(bins) == 0 else None)
        if peers is not None:
            call += f", {edges.dtype.name} edges {(edges + 0).tolist()}"
        dtype = _add_across(peers, totals, call, dtype, values.size > 0)
    return round_bins(totals, edges, dtype, density), edges
