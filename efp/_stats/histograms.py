"""Exact totals by bin."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .. import _core
from .._operands.convert import Operand, number, unmasked
from .._operands.inputs import Inputs, read
from .._operands.mode import in_default_mode
from .._operands.output import Rounding
from .._operation import Operation
from .._optional import is_lazy
from .._plan import Layout, NewAxis
from .._ranks import ALONE, AnyRanks, ranks_of
from .._run import run
from .._totals.partial import PartialTotals
from .._typing import Array, ArrayLike, Comm, DType, Rounded, Shape, Where, lazy_totals_on_dask
from .accumulators import Accumulator, accumulate
from .edges import (
    Bins,
    Range,
    checked_edges,
    copied,
    counted_range,
    describe_edges,
    engine_keys,
    numpy_edges,
)
from .groups import COUNT, FLOAT, Tally, as_grouped_sum, value_range

_NO_VALUES = (1.0, 0.0)  # as the least and the greatest


def _totals_dtype(inputs: Inputs) -> DType:
    _core.default_dtype(Operation.TOTAL, *inputs.dtypes)
    if inputs.dtypes[0].kind == "c":
        raise TypeError(f"a histogram needs real data, not {inputs.dtypes[0]}")
    if inputs.weights is None or inputs.weights.data.dtype.kind == "b":
        return COUNT
    return inputs.weights.data.dtype.newbyteorder("=")


def refuse_unknown_bins(bins: object, range: object) -> None:
    if (
        isinstance(bins, str)
        or any(map(is_lazy, [bins, range, *(range if isinstance(range, tuple | list) else ())]))
        or (range is None and unmasked(bins, "bins").ndim == 0)
    ):
        raise ValueError(
            "a histogram of a Dask array has no lazy form unless its bins are known: give the "
            "edges, or a number of bins and range=, as computed values"
        )


def read_bins(bins: object, range: object) -> tuple[Bins, Range]:
    """The two options as plain values. A number keeps its type, which has a say in the edges'."""
    limits = None
    if range is not None:
        ends = range if isinstance(range, tuple | list) else unmasked(range, "range")
        limits = tuple(number(end, "range") for end in ends)
    return bins if isinstance(bins, str | int) else unmasked(bins, "bins")[()], limits


def _edges_by_rule(inputs: Inputs, rule: str, range: Range, ranks: AnyRanks) -> Array:
    if ranks is not ALONE:
        raise ValueError(f"the bin rule {rule!r} needs all the data in one place; give a number")
    if inputs.weights is not None:
        raise TypeError(
            f"the bin rule {rule!r} does not support weighted data; pass "
            f"bins=numpy.histogram_bin_edges(a, {rule!r})"
        )
    values, kept = inputs.values.data, inputs.kept()
    chosen = values if kept is True else values[np.broadcast_to(kept, values.shape)]
    return np.histogram_bin_edges(chosen, rule, range)  # type: ignore[arg-type]


def stand_in(inputs: Inputs, dtype: DType, bins: Bins, range: Range, ranks: AnyRanks) -> Array:
    """A few values for which NumPy chooses the edges that it would for the data of all ranks."""
    values, needs_range = inputs.values.data, range is None and np.ndim(bins) == 0
    call = f"the edges of a histogram, own range {needs_range}"
    dtype = dtype.newbyteorder("=") if dtype.kind == "f" else FLOAT
    dtype, _ = ranks.exchange(call, dtype=dtype, votes_on_dtype=values.size > 0)
    ends = value_range(inputs, ranks, call) if needs_range else _NO_VALUES
    if isinstance(bins, np.ndarray) and bins.ndim == 1:
        _core.default_dtype(Operation.TOTAL, bins.dtype)
        if np.isnan(bins).any():
            raise ValueError("the edges of the bins must not be NaN")
    return np.array(() if ends[0] > ends[1] else ends, dtype)


@in_default_mode
def _edges(inputs: Inputs, bins: Bins, range: Range, ranks: AnyRanks) -> Array:
    if isinstance(bins, str):
        return checked_edges(_edges_by_rule(inputs, bins, range, ranks))
    sample = stand_in(inputs, inputs.values.data.dtype, bins, range, ranks)
    return numpy_edges(sample, bins, range, False)


@in_default_mode
def _density(sums: Accumulator, edges: tuple[Array, ...]) -> Rounded:
    """Each sum over the whole, and over the widths of its bin."""
    whole = sums.sum()
    is_flat = is_endless = np.array(False)
    for own in edges:
        is_flat = is_flat[..., None] | (own[1:] == own[:-1])
        is_endless = is_endless[..., None] | np.isinf(own[1:]) | np.isinf(own[:-1])
    if any(whole.poison):
        return np.where(is_flat, sums.value(divisor=0), sums.value(divisor=whole))
    products = whole._totals
    for own in edges:
        ends = own
        if np.isinf(own[:1]).any() or np.isinf(own[-1:]).any():
            ends = np.where(np.isinf(own), own.dtype.type(0), own)
        widths = accumulate(ends[1:], ()) - accumulate(ends[:-1], ())
        products = products.outer(widths._totals)
    areas = Accumulator._wrap(products, sums.shape, sums._is_complex)
    if (is_endless := is_endless & ~is_flat).any():
        areas[is_endless] = math.inf if whole else math.nan
    return sums.value(divisor=areas)


class Histogram(NamedTuple):
    """Its inputs hold the one coordinate, or for several the ids of the bins in C order."""

    axes: Shape
    edges: tuple[Array, ...]
    range: Range  # of the one coordinate's values that count, if its edges were made for that
    totals_dtype: DType
    is_weighted: bool
    density: bool
    takes_ids: bool = False
    labels: str = ""  # of the columns that the coordinates came from

    @property
    def shape(self) -> Shape:
        return tuple([max(len(edges) - 1, 0) for edges in self.edges])

    @property
    def layout(self) -> Layout:
        return tuple(map(NewAxis, self.shape))

    @property
    def dtype(self) -> DType:
        return np.result_type(self.totals_dtype, float) if self.density else self.totals_dtype

    @property
    def masks_empty_outputs(self) -> bool:
        return False

    def signature(self) -> str:
        edges = "; ".join(map(describe_edges, self.edges))
        options = f"weighted {self.is_weighted}, density {self.density}"
        return f"histogram, {options}, {edges}{self.labels}"

    def _summands(self, inputs: Inputs) -> Inputs:
        keys, mask = inputs.values
        bins, edges = math.prod(self.shape), None
        if not self.takes_ids:
            keys, bins, edges = engine_keys(keys, self.edges[0], self.range)
        return as_grouped_sum(inputs, Operand(keys, mask))._replace(groups=bins, edges=edges)

    def partial(self, inputs: Inputs) -> PartialTotals:
        partial = Tally(self.axes, self.totals_dtype).partial(self._summands(inputs))
        partial.shape = self.shape
        return partial

    def finish(self, partial: PartialTotals) -> Rounded:
        if not self.density:
            return partial.rounded(Rounding(partial.dtype))
        sums = Accumulator._wrap(partial.totals, partial.shape, partial.dtype.kind == "c")
        return _density(sums, self.edges)

    def direct(self, inputs: Inputs, out: Array | None) -> Rounded:
        if self.density:
            return self.finish(self.partial(inputs))
        totals = Tally(self.axes, self.dtype).direct(self._summands(inputs), None)
        return np.asarray(totals).reshape(self.shape)


@lazy_totals_on_dask
def histogram(
    a: ArrayLike,
    bins: int | str | ArrayLike = 10,
    range: Sequence[float] | None = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
    *,
    where: Where = True,
    comm: Comm | None = None,
) -> tuple[Array, Array]:
    """As ``numpy.histogram``, with the same edges and bins, and each bin's total exact.

    With ``comm``, a default range comes from the data of all ranks. Rules such as ``"auto"`` need
    all the data in one place, so they are refused there. Dask data needs the edges, or a number of
    bins and a range; the totals are then lazy, and the edges a NumPy array.

    >>> efp.histogram([0.5, 1.5, 1.5], [0, 1, 2], weights=[1e20, 1.0, 2.0])[0].tolist()
    [1e+20, 3.0]
    """
    each = (bins,), (range,)
    if plain := _core.plain_histogram((a,), *each, weights, density, False, where, comm, None):
        return plain[0], plain[1][0]
    with ranks_of(comm) as ranks:
        inputs = read(a, weights, where)
        if not inputs.is_lazy and (selection := inputs.selection()):
            data, factors = (inputs.values.data,), inputs.weight_data
            if plain := _core.plain_histogram(
                data, *each, factors, density, False, True, comm, selection
            ):
                return plain[0], plain[1][0]
        dtype = _totals_dtype(inputs)
        if inputs.is_lazy and ranks is ALONE:
            refuse_unknown_bins(bins, range)
        elif inputs.is_lazy:
            raise inputs.lazy_refusal()
        bins, limits = read_bins(bins, range)
        edges = _edges(inputs, bins, limits, ranks)
        plan = Histogram(
            _core.reduced_axes(Operation.TOTAL, None, len(inputs.shape)),
            (copied(edges),),  # the caller may change theirs before a lazy result is computed
            counted_range(bins, limits),
            dtype,
            weights is not None,
            bool(density),
        )
        return run(plan, inputs, ranks), edges
