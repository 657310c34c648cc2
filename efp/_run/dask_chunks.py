"""The operands of a lazy call, cut into the same chunks so that each task sees plain inputs."""

import itertools
import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from .._operands.blocks import Blocks
from .._operands.convert import Operand, concatenated, operand
from .._operands.inputs import Inputs
from .._optional import is_lazy
from .._shapes import UNKNOWN, broadcast_shapes, same_shape
from .._typing import Array, DaskArray, DType, DTypeLike, Shape
from .dask_layers import Call, Chunks, Layer, Ref, Sealed, da, name_of_chunks, places

# Bytes of an operand in memory that go inside each task. Dask joins a task to the one that loads
# its chunk only if it needs no other.
_INLINE = 1 << 15


class _Declared(NamedTuple):
    """What Dask says of one operand. Only the chunks themselves show whether it is true."""

    role: str
    dtype: DType
    unknown_axes: Shape


class _Reader(NamedTuple):
    """Makes one task's inputs of its chunks."""

    declared: tuple[_Declared, ...]
    dtypes: tuple[DType, ...]
    is_masked: bool

    def read(self, *chunks: object) -> Inputs:
        found = _read_chunks(self.declared, chunks)
        shape = broadcast_shapes(*(x.data.shape for x in found.values()))
        values = found.pop("values").rearranged(lambda array: np.broadcast_to(array, shape))
        if self.is_masked and values.mask is None:
            values = Operand(values.data, False)
        return Inputs(values, None, None, dtypes=self.dtypes).with_operands(found)


def _read_chunks(declared: tuple[_Declared, ...], chunks: tuple[object, ...]) -> dict[str, Operand]:
    found: dict[str, Operand] = {}
    lengths: dict[int, int] = {}
    for (role, dtype, unknown_axes), chunk in zip(declared, chunks, strict=True):
        x = (
            Operand(np.zeros((), dtype), np.array(True))
            if chunk is np.ma.masked
            else operand(chunk)
        )
        if x.data.size == 0:
            x = x._replace(data=np.empty(x.data.shape, dtype))
        if not np.can_cast(x.data.dtype, dtype, "same_kind"):
            raise TypeError(
                f"a Dask array of dtype {dtype} has a chunk of dtype {x.data.dtype}, as a packed "
                f"netCDF variable does; declare it with .astype('{x.data.dtype}')"
            )
        for i in unknown_axes:
            if lengths.setdefault(i, x.data.shape[i]) != x.data.shape[i]:
                raise ValueError(f"the operands' chunks do not line up on axis {i}{UNKNOWN}")
        found[role] = x
    return found


def _whole_shape(inputs: Inputs) -> tuple[Any, ...]:
    shape = inputs.shape
    for role, x in inputs.operands.items():
        given = x.data.shape
        pairs = zip(reversed(given), reversed(shape), strict=False)
        if len(given) > len(shape) or not all(n == 1 or same_shape([n], [m]) for n, m in pairs):
            raise ValueError(
                f"{role} of shape {given} could not be broadcast to the data's shape {shape}"
                + UNKNOWN * math.isnan(sum(given + shape))
            )
    return tuple(shape)


def _common_chunks(length: Any, cuts: list[tuple[Any, ...]]) -> tuple[Any, ...]:
    """Chunks of one axis that end wherever one of ``cuts`` does, with none empty."""
    if math.isnan(length):
        if len(set(map(len, cuts))) > 1:
            raise ValueError(f"the operands have different numbers of chunks{UNKNOWN}")
        return cuts[0]
    ends = sorted({0, length}.union(*map(itertools.accumulate, cuts)))
    return tuple(right - left for left, right in itertools.pairwise(ends)) or (0,)


def _blocks_as_mask(blocks: Blocks, data: Any, shape: tuple[Any, ...], chunks: Chunks) -> Any:
    if math.isnan(sum(shape)):
        raise ValueError(f"Blocks need the shape of the data, which is {shape}{UNKNOWN}")
    placement = blocks._placed_in(
        data if data.shape == shape else np.broadcast_to(np.zeros((), data.dtype), shape)
    )
    positions = da.zeros((), dtype=np.intp)
    for length, cuts in zip(shape, chunks, strict=True):
        positions = positions[..., None] * length + da.from_array(np.arange(length), (cuts,))
    return da.map_blocks(placement.holds, positions, meta=np.zeros((0,) * len(shape), bool))


def diagonal(x: DaskArray, term: Shape, take: Callable[[Array], Array]) -> DaskArray:
    """Axes with the same number in ``term`` become one, as ``take`` makes them in one chunk."""
    axes = tuple(dict.fromkeys(term))
    if x.size == 0:  # which Dask does not always rechunk
        empty = take(np.empty_like(x._meta, shape=x.shape))
        return cast(DaskArray, da.from_array(empty, asarray=False))
    chunks: dict[int, Shape] = {}
    for axis in axes:
        own = [i for i, other in enumerate(term) if other == axis]
        if len(own) > 1 and math.isnan(x.shape[own[0]]):
            raise ValueError(f"a diagonal needs the shape of its operand, not {x.shape}{UNKNOWN}")
        if len(own) > 1:
            common = _common_chunks(x.shape[own[0]], [x.chunks[i] for i in own])
            chunks |= dict.fromkeys(own, common)
    meta = x._meta.reshape((0,) * len(axes))
    aligned = da.rechunk(x, chunks, method="tasks")
    taken: DaskArray = da.blockwise(
        take, axes, aligned, term, align_arrays=False, meta=meta, token="efp-diagonal"
    )
    return taken


def moved(place: Shape, axis: int, number: int) -> Shape:
    return (*place[:axis], number, *place[axis + 1 :])


def joined(parts: list[Operand], axis: int) -> Operand:
    if len(parts) == 1:
        return parts[0]
    data = concatenated([part.data for part in parts], axis)
    if all(part.mask is None for part in parts):
        return Operand(data)
    masks = [np.broadcast_to(False if mask is None else mask, x.shape) for x, mask in parts]
    return Operand(data, np.concatenate(masks, axis))


def _joined_chunks(axis: int, dtype: DType, *chunks: object) -> Array:
    parts = [operand(chunk) for chunk in chunks]
    parts = [x if x.data.size else Operand(x.data.astype(dtype), x.mask) for x in parts]
    data, mask = joined(parts, axis)
    return data if mask is None else np.ma.MaskedArray(data, mask)


def _join(x: Any, axis: int, runs: Sequence[Sequence[int]], lengths: Shape) -> DaskArray:
    """Dask's own rechunk would cast every chunk to the dtype of the first."""
    layer, name = Layer("efp-join", [x], axis, runs), name_of_chunks(x)
    chunks, join = (*x.chunks[:axis], lengths, *x.chunks[axis + 1 :]), Sealed(_joined_chunks)
    for place in places(chunks):
        parts = [Ref((name, *moved(place, axis, i))) for i in runs[place[axis]]]
        layer.add(place, Call(join, [axis, x.dtype, *parts]))
    return layer.array(chunks, x._meta)


class _Source:
    """One operand's part of each chunk, as the argument of a task."""

    def __init__(self, x: Any, chunks: Chunks) -> None:
        self._varies = [n != 1 for n in x.shape]
        own = tuple(cuts if n != 1 else (1,) for n, cuts in zip(x.shape, chunks, strict=True))
        if not is_lazy(x) and math.prod(map(max, own)) * x.itemsize > _INLINE:
            x = da.from_array(x, own, asarray=False)
        self.lazy = x if is_lazy(x) else None
        x = x if is_lazy(x) else x.copy()
        self.identity = name_of_chunks(x) if is_lazy(x) else x
        self._parts: dict[Shape, Array] = {}
        if self.lazy is None:
            cuts = [itertools.pairwise(itertools.accumulate(n, initial=0)) for n in own]
            for place, ends in zip(places(own), itertools.product(*cuts), strict=True):
                self._parts[place] = x[(*itertools.starmap(slice, ends), ...)]

    def at(self, place: Shape) -> object:
        own = tuple([i * varies for i, varies in zip(place, self._varies, strict=True)])
        return self._parts[own] if self.lazy is None else Ref((self.identity, *own))


class Grid:
    """The shape of a call's data, and chunks that suit all of its operands."""

    def __init__(self, inputs: Inputs) -> None:
        self.shape = _whole_shape(inputs)
        self.axes = tuple(range(len(self.shape)))
        self._dtypes = inputs.dtypes
        operands = {role: x.rearranged(self._with_all_axes) for role, x in inputs.operands.items()}
        lazy: list[Any] = [x.data for x in operands.values() if is_lazy(x.data)]
        self.is_masked = inputs.is_masked or any(np.ma.isMaskedArray(x._meta) for x in lazy)
        self._cuts = [[x.chunks[i] for x in lazy if x.shape[i] != 1] for i in self.axes]
        self.chunks: Chunks = tuple(map(_common_chunks, self.shape, self._cuts))
        self._arrays = {role: self._cut(x) for role, x in operands.items()}
        if isinstance(inputs.where, Blocks):
            self._arrays["where"] = _blocks_as_mask(
                inputs.where, inputs.values.data, self.shape, self.chunks
            )

    def _with_all_axes(self, array: Any) -> Any:
        missing = len(self.shape) - array.ndim
        return array[(None,) * missing] if missing else array

    def spans(self, axis: int) -> tuple[str, ...]:
        """The roles of the operands that vary along ``axis``."""
        return tuple(k for k, x in self._arrays.items() if k == "values" or x.shape[axis] != 1)

    def _cut(self, x: Operand) -> Any:
        data: Any = x.data
        mask = x.mask
        if is_lazy(data) and data.size == 0:  # which Dask does not always rechunk
            data, mask = np.empty(data.shape, data.dtype), False if self.is_masked else None
        elif not is_lazy(data) and data.size:
            # What is only broadcast would be copied into the graph at its full size.
            arrays = [array for array in (data, mask) if isinstance(array, np.ndarray)]
            repeats = [self._cuts[i] and not any(a.strides[i] for a in arrays) for i in self.axes]
            index = (*(slice(1 if repeated else None) for repeated in repeats), ...)
            data, mask = Operand(data, mask).rearranged(lambda array: array[index])
        if not is_lazy(data):
            return data if mask is None else np.ma.MaskedArray(data, mask)
        changed = {
            i: self.chunks[i]
            for i, n in enumerate(data.shape)
            if n > 1 and data.chunks[i] != self.chunks[i]
        }
        changed |= {i: (1,) for i, n in enumerate(data.shape) if n == 1 < len(data.chunks[i])}
        return data.rechunk(changed, method="tasks") if changed else data

    def recut(self, chunks: dict[int, tuple[int, ...]]) -> None:
        """Give some axes other chunks."""
        self.chunks = tuple(chunks.get(i, cuts) for i, cuts in enumerate(self.chunks))
        for role, x in self._arrays.items():
            self._arrays[role] = self._cut(Operand(x)) if is_lazy(x) else x

    def join(self, axis: int, runs: Sequence[Sequence[int]]) -> None:
        """Each run of chunks along ``axis``, given by their numbers, becomes one."""
        if len(runs) == len(self.chunks[axis]):
            return
        lengths = tuple(sum(self.chunks[axis][i] for i in run) for run in runs)
        self.chunks = (*self.chunks[:axis], lengths, *self.chunks[axis + 1 :])
        for role, x in self._arrays.items():
            if is_lazy(x) and x.shape[axis] != 1:
                self._arrays[role] = _join(x, axis, runs, lengths)

    @property
    def own_shapes(self) -> list[Shape]:
        """Those of the operands, with a length of one where they repeat."""
        return [x.shape for x in self._arrays.values()]

    def layer(
        self, prefix: str, *identity: object, others: Sequence[DaskArray] = ()
    ) -> tuple[Layer, Callable[[Shape], Call]]:
        """An empty layer, and what gives its tasks the inputs of the chunk at a place."""
        declared = tuple(
            _Declared(role, x.dtype, tuple(i for i in self.axes if math.isnan(x.shape[i])))
            for role, x in self._arrays.items()
        )
        reader = Sealed(_Reader(declared, self._dtypes, self.is_masked).read)
        sources = [_Source(x, self.chunks) for x in self._arrays.values()]
        lazy = [x.lazy for x in sources if x.lazy is not None]
        own = reader.value, self.chunks, [x.identity for x in sources]
        layer = Layer(prefix, [*lazy, *others], own, identity)
        return layer, lambda place: Call(reader, [x.at(place) for x in sources])

    def map(
        self, task: Callable[[Inputs], object], name: str, dtype: DTypeLike, is_masked: bool = False
    ) -> DaskArray:
        """A Dask array of ``task`` on each chunk's inputs."""
        (layer, inputs_at), sealed = self.layer(name, task), Sealed(task)
        for place in places(self.chunks):
            layer.add(place, Call(sealed, [inputs_at(place)]))
        return layer.array(self.chunks, meta_for(len(self.shape), dtype, is_masked))


def meta_for(ndim: int, dtype: DTypeLike, is_masked: bool) -> Array:
    meta: Array = (np.ma if is_masked else np).zeros((0,) * ndim, dtype)
    return meta
