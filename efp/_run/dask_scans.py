"""Runs scans lazily. Chunks hand exact totals or halos to their neighbours along one axis."""

import functools
import itertools
import math
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from .._operands.inputs import Inputs
from .._operands.output import deliver
from .._plan import ScanPlan, WindowPlan
from .._shapes import UNKNOWN
from .._typing import Array, DaskArray, Shape
from .dask_bundles import plan_bundles
from .dask_chunks import Grid, meta_for, moved
from .dask_layers import Call, Layer, Ref, Sealed, places
from .halos import apply_between, halo, plan_for

_LARGE_CHUNK = 1 << 22  # elements, whose carry would hold up the chain for longer than a task does


def _name(plan: ScanPlan[Any] | WindowPlan) -> str:
    return f"efp-{plan.signature().split()[0].rstrip(',')}-scan"


def _part(outputs: Array, axis: int, start: int, stop: int) -> Array:
    return outputs[(*[slice(None)] * axis, slice(start, stop))].copy("K")


def _merged(earlier: Any, later: Any) -> object:
    return later if earlier is None else earlier.merged(later)


_PART, _MERGED, _HALO = Sealed(_part), Sealed(_merged), Sealed(halo)


class _Outputs:
    """Where a task takes a run of the given chunks, its outputs are cut back into those."""

    def __init__(self, axis: int, runs: Sequence[Sequence[int]], lengths: Shape) -> None:
        self._axis = axis
        self._runs = [[lengths[i] for i in run if lengths[i] != 0] for run in runs]
        if not any(self._runs):
            self._runs[0] = [0]
        self._firsts = list(itertools.accumulate(map(len, self._runs), initial=0))
        self.chunks = tuple(itertools.chain(*self._runs))

    def add(self, layer: Layer, place: Shape, call: Call) -> None:
        axis = self._axis
        lengths, first = self._runs[place[axis]], self._firsts[place[axis]]
        if len(lengths) == 1:
            layer.add(moved(place, axis, first), call)
        elif lengths:
            whole = layer.add(place, call, "run")
            for i, ends in enumerate(itertools.pairwise(itertools.accumulate(lengths, initial=0))):
                layer.add(moved(place, axis, first + i), Call(_PART, [whole, axis, *ends]))


def _lines(grid: Grid, axis: int) -> list[list[Shape]]:
    """The places of the chunks along each."""
    firsts = places((*grid.chunks[:axis], (0,), *grid.chunks[axis + 1 :]))
    return [[moved(place, axis, i) for i in range(len(grid.chunks[axis]))] for place in firsts]


def _apply_after(plan: ScanPlan[Any], inputs: Inputs, before: object) -> object:
    return deliver(plan.apply(inputs, before, None))


def _in_whole_rows(grid: Grid) -> dict[int, tuple[int, ...]]:
    """Chunks of about the same size, that follow each other once they are flattened."""
    cut = [i for i in grid.axes[1:] if len(grid.chunks[i]) > 1]
    if math.isnan(sum(grid.shape[i] for i in cut)):
        raise ValueError(f"an array of shape {grid.shape} cannot be flattened{UNKNOWN}")
    chunks: dict[int, tuple[int, ...]] = {i: (grid.shape[i],) for i in cut}
    if cut and grid.shape[0] > 0:
        rows = max(max(grid.chunks[0]) // math.prod(len(grid.chunks[i]) for i in cut), 1)
        chunks[0] = tuple(min(rows, n - done) for n in grid.chunks[0] for done in range(0, n, rows))
    return chunks


def scan(plan: ScanPlan[Any], inputs: Inputs) -> DaskArray:
    grid, axis, bundling = Grid(inputs), plan.axes[0], None
    if plan.flattens:
        grid.recut(_in_whole_rows(grid))
    elif len(plan.axes) > 1:
        grid.recut({i: (grid.shape[i],) for i in plan.axes})
    else:
        lines = math.prod(max(grid.chunks[i]) for i in grid.axes if i != axis)
        bundling = plan_bundles(grid, plan.axes, lines)
    chunks = list(grid.chunks)
    if plan.flattens:
        chunks = [tuple(n * math.prod(grid.shape[1:]) for n in chunks[0])]
    runs = bundling.bundles[0] if bundling else [[i] for i in range(len(chunks[axis]))]
    outputs = _Outputs(axis, runs, chunks[axis])
    chunks[axis] = outputs.chunks
    grid.join(axis, runs)
    is_large = not math.prod(map(max, grid.chunks)) < _LARGE_CHUNK
    layer, inputs_at = grid.layer(_name(plan), plan, outputs.chunks)
    apply, carry = Sealed(functools.partial(_apply_after, plan)), Sealed(plan.carry)
    for line in _lines(grid, axis):
        # One chain, so that each chunk can be finished and let go as soon as it has been read.
        before = None
        for place in line:
            own = inputs_at(place)
            outputs.add(layer, place[: len(chunks)], Call(apply, [own, before]))
            if place != line[-1]:
                totals = Call(carry, [own])
                later = layer.add(place, totals, "carry") if is_large else totals
                before = layer.add(place, Call(_MERGED, [before, later]), "before")
    return layer.array(tuple(chunks), meta_for(len(chunks), plan.dtype, grid.is_masked))


def _runs_of_at_least(length: int, chunks: Shape) -> list[list[int]]:
    """Joins chunks until each run has that length, or there is only one."""
    runs: list[list[int]] = []
    held = length
    for number, n in enumerate(chunks):
        if held >= length:
            runs.append([])
            held = 0
        runs[-1].append(number)
        held += n
    if held < length:
        runs[-2:] = [list(itertools.chain(*runs[-2:]))]
    return runs


def _apply_between(plan: WindowPlan, own: int, *pieces: Inputs) -> object:
    return deliver(apply_between(plan, pieces[:own], pieces[own], pieces[own + 1 :]))


def _halos(
    layer: Layer,
    inputs_at: Callable[[Shape], Call],
    axis: int,
    neighbours: Iterable[tuple[Shape, int]],
    count: int,
) -> list[Call | Ref]:
    """The first ``count`` elements of the neighbours, or if it is negative the last. They are given
    by their places and lengths, nearest first. A task of its own cuts a halo that is a small part.
    """
    found: list[Call | Ref] = []
    needed = abs(count)
    for place, length in neighbours:
        if needed <= 0:
            break
        if 2 * needed < length:
            ends = (0, needed) if count > 0 else (length - needed, length)
            found.append(
                layer.add((*place, *ends), Call(_HALO, [inputs_at(place), axis, *ends]), "halo")
            )
        else:
            found.append(inputs_at(place))
        needed -= length
    return found


def slide(plan: WindowPlan, inputs: Inputs) -> DaskArray:
    grid, (axis,), back = Grid(inputs), plan.axes, plan.reach[0]
    if math.isnan(grid.shape[axis]):
        raise ValueError(f"windows need the length of axis {axis}{UNKNOWN}")
    given = grid.chunks[axis]
    # Chunks that are shorter than a window as a rule would each read many of their neighbours.
    is_thin = grid.shape[axis] <= back * len(given)
    runs = _runs_of_at_least(back + 1 if is_thin else 1, given)
    ends = [max(end - back * plan.is_trimmed, 0) for end in itertools.accumulate(given, initial=0)]
    outputs = _Outputs(axis, runs, tuple(b - a for a, b in itertools.pairwise(ends)))
    grid.join(axis, runs)
    layer, inputs_at = grid.layer(_name(plan), plan, outputs.chunks)
    lengths, lines = grid.chunks[axis], _lines(grid, axis)
    for i, edges in enumerate(itertools.pairwise(itertools.accumulate(lengths, initial=0))):
        own = plan_for(plan, *edges)  # so that no task holds the windows of the whole line
        apply, (back, ahead) = Sealed(functools.partial(_apply_between, own)), own.reach
        for line in lines:
            earlier = ((line[j], lengths[j]) for j in reversed(range(i)))
            later = ((line[j], lengths[j]) for j in range(i + 1, len(line)))
            before = _halos(layer, inputs_at, axis, earlier, -back)[::-1]
            after = _halos(layer, inputs_at, axis, later, ahead)
            pieces = [*before, inputs_at(line[i]), *after]
            outputs.add(layer, line[i], Call(apply, [len(before), *pieces]))
    chunks = (*grid.chunks[:axis], outputs.chunks, *grid.chunks[axis + 1 :])
    return layer.array(chunks, meta_for(len(chunks), plan.dtype, grid.is_masked))
