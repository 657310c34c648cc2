"""Exact totals by bin."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

import numpy as np

from .. import _core
from .._operands.convert import Operand, number, unmasked
from .._operands.inputs import Inputs, read
from .._operands.output import Rounding
from .._operation import Operation
from .._optional import is_lazy
from .._plan import Layout, NewAxis
from .._ranks import ALONE, AnyRanks, ranks_of
from .._run import run
from .._totals.partial import PartialTotals
from .._totals.planes import quantities_in, write_fraction
from .._typing import Array, ArrayLike, Comm, DType, Rounded, Shape, Where, lazy_totals_on_dask
from .accumulators import Accumulator
from .groups import COUNT, FLOAT, Tally, as_grouped_sum, value_range

_Bins: TypeAlias = int | str | Array
_Range: TypeAlias = tuple[float, ...] | None

_NO_VALUES = (1.0, 0.0)  # as the least and the greatest


def _totals_dtype(inputs: Inputs) -> DType:
    _core.default_dtype(Operation.TOTAL, *inputs.dtypes)
    if inputs.dtypes[0].kind == "c":
        raise TypeError(f"a histogram needs real data, not {inputs.dtypes[0]}")
    if inputs.weights is None or inputs.weights.data.dtype.kind == "b":
        return COUNT
    return inputs.weights.data.dtype.newbyteorder("=")


def _refuse_unknown_bins(bins: object, range: object) -> None:
    if (
        isinstance(bins, str)
        or any(map(is_lazy, [bins, range, *(range if isinstance(range, tuple | list) else ())]))
        or (range is None and unmasked(bins, "bins").ndim == 0)
    ):
        raise ValueError(
            "a histogram of a Dask array has no lazy form unless its bins are known: give the "
            "edges, or a number of bins and range=, as computed values"
        )


def _read_bins(bins: object, range: object) -> tuple[_Bins, _Range]:
    """The two options as plain values. A number keeps its type, which has a say in the edges'."""
    limits = None
    if range is not None:
        ends = range if isinstance(range, tuple | list) else unmasked(range, "range")
        limits = tuple(number(end, "range") for end in ends)
    return bins if isinstance(bins, str | int) else unmasked(bins, "bins")[()], limits


def _edges_by_rule(inputs: Inputs, rule: str, range: _Range, ranks: AnyRanks) -> Array:
    if ranks is not ALONE:
        raise ValueError(f"the bin rule {rule!r} needs all the data in one place; give a number")
    if inputs.weights is not None:
        raise TypeError(f"the bin rule {rule!r} does not support weighted data")
    values, kept = inputs.values.data, inputs.kept()
    chosen = values if kept is True else values[np.broadcast_to(kept, values.shape)]
    return np.histogram_bin_edges(chosen, rule, range)  # type: ignore[arg-type]


def _edges(inputs: Inputs, bins: _Bins, range: _Range, ranks: AnyRanks) -> Array:
    """NumPy's, for the data of all ranks."""
    if isinstance(bins, str):
        return _edges_by_rule(inputs, bins, range, ranks)
    values, needs_range = inputs.values.data, range is None and np.ndim(bins) == 0
    call = f"the edges of a histogram, own range {needs_range}"
    dtype = values.dtype.newbyteorder("=") if values.dtype.kind == "f" else FLOAT
    dtype, _ = ranks.exchange(call, dtype=dtype, votes_on_dtype=values.size > 0)
    ends = value_range(inputs, ranks, call) if needs_range else _NO_VALUES
    if isinstance(bins, np.ndarray) and bins.ndim == 1:
        _core.default_dtype(Operation.TOTAL, bins.dtype)
        if np.isnan(bins).any():
            raise ValueError("the edges of the bins must not be NaN")
    sample = np.array(() if ends[0] > ends[1] else ends, dtype)
    edges = np.histogram_bin_edges(sample, bins, range)  # type: ignore[arg-type]
    _core.default_dtype(Operation.TOTAL, edges.dtype)
    return edges


def _is_long(number: object) -> bool:
    return isinstance(number, int | np.integer) and abs(int(number)) >= 2**53


def _ids_of_integers(values: Array, edges: list[int]) -> Array:
    """Outside the edges, an id is one that no bin has."""
    info = np.iinfo(values.dtype)
    inside = np.array([edge for edge in edges if info.min <= edge <= info.max], info.dtype)
    ids = np.searchsorted(inside, values, "right") + (sum(edge < info.min for edge in edges) - 1)
    return np.where(values == edges[-1], len(edges) - 2, ids)


def _density(sums: Accumulator, edges: Array) -> Rounded:
    whole = sums.sum()
    if any(whole.poison):
        return np.where(edges[1:] == edges[:-1], sums.value(divisor=0), sums.value(divisor=whole))
    areas = Accumulator._wrap(_core.Totals(sums.size), sums.shape, sums._is_complex)
    parts = whole.real.as_fraction(), whole.imag.as_fraction()
    for i, (left, right) in enumerate(itertools.pairwise(edges.tolist())):
        if left == right:
            continue
        if not (math.isfinite(left) and math.isfinite(right)):
            areas[i] = math.inf if any(parts) else math.nan
            continue
        width = Fraction(right) - Fraction(left)
        for quantity, part in zip(quantities_in(True, False), parts, strict=True):
            if part:
                write_fraction(areas._totals, quantity, i, width * part)
    return sums.value(divisor=areas)


class Histogram(NamedTuple):
    axes: Shape
    edges: Array
    range: _Range  # if the edges were made from it
    totals_dtype: DType
    is_weighted: bool
    density: bool

    @property
    def bins(self) -> int:
        return max(len(self.edges) - 1, 0)

    @property
    def layout(self) -> Layout:
        return (NewAxis(self.bins),)

    @property
    def dtype(self) -> DType:
        return np.result_type(self.totals_dtype, float) if self.density else self.totals_dtype

    @property
    def masks_empty_outputs(self) -> bool:
        return False

    def signature(self) -> str:
        edges = self.edges + 0  # native, and with one zero
        return (
            f"histogram, weighted {self.is_weighted}, density {self.density}, {edges.dtype.name} "
            f"edges {edges[:1].tolist()} to {edges[-1:].tolist()}, all of {edges.tobytes().hex()}"
        )

    def _summands(self, inputs: Inputs) -> Inputs:
        values, edges, bins = inputs.values.data, self.edges, self.bins
        limits: Array | None = np.array(edges if bins else [0], FLOAT)
        # The engine compares doubles, which cannot tell long integers apart.
        if bins and values.dtype.kind in "iu" and values.itemsize == 8:
            if _is_long(edges[0]) or _is_long(edges[-1]):
                values, limits = _ids_of_integers(values, edges.tolist()), None
            elif self.range is not None and any(map(_is_long, self.range)):
                is_inside = (values >= self.range[0]) & (values <= self.range[1])
                values = np.where(is_inside, values, np.nan)
        keys = Operand(values, inputs.values.mask)
        return as_grouped_sum(inputs, keys)._replace(groups=bins, edges=limits)

    def partial(self, inputs: Inputs) -> PartialTotals:
        return Tally(self.axes, self.totals_dtype).partial(self._summands(inputs))

    def finish(self, partial: PartialTotals) -> Rounded:
        if not self.density:
            return partial.rounded(Rounding(partial.dtype))
        sums = Accumulator._wrap(partial.totals, partial.shape, partial.dtype.kind == "c")
        return _density(sums, self.edges)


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
    with ranks_of(comm) as ranks:
        inputs = read(a, weights, where)
        dtype = _totals_dtype(inputs)
        if inputs.is_lazy and ranks is ALONE:
            _refuse_unknown_bins(bins, range)
        elif inputs.is_lazy:
            raise inputs.lazy_refusal()
        bins, limits = _read_bins(bins, range)
        edges = _edges(inputs, bins, limits, ranks)
        plan = Histogram(
            _core.reduced_axes(Operation.TOTAL, None, len(inputs.shape)),
            edges.copy(),  # the caller may change theirs before a lazy result is computed
            limits if np.ndim(bins) == 0 else None,
            dtype,
            weights is not None,
            bool(density),
        )
        return run(plan, inputs, ranks), edges
