"""The operands of a lazy call, cut into the same chunks so that each task sees plain inputs."""

import functools
import itertools
import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias, cast

import dask.array
import numpy as np

from .._operands.blocks import Blocks
from .._operands.convert import Operand, operand
from .._operands.inputs import Inputs
from .._optional import is_lazy
from .._shapes import UNKNOWN, broadcast_shapes, same_shape
from .._typing import Array, DaskArray, DType, DTypeLike, Shape

da: Any = dask.array  # most of it has no annotations
Chunks: TypeAlias = tuple[tuple[Any, ...], ...]  # a length that is unknown is NaN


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

    def run(self, task: Callable[[Inputs], object], *chunks: object) -> object:
        found = _read_chunks(self.declared, chunks)
        shape = broadcast_shapes(*(x.data.shape for x in found.values()))
        values = found.pop("values").rearranged(lambda array: np.broadcast_to(array, shape))
        if self.is_masked and values.mask is None:
            values = Operand(values.data, False)
        return task(Inputs(values, None, None, dtypes=self.dtypes).with_operands(found))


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
        chunks = [(1,) if n == 1 else cuts for n, cuts in zip(data.shape, self.chunks, strict=True)]
        if not is_lazy(data):
            data = data if mask is None else np.ma.MaskedArray(data, mask)
            return da.from_array(data, tuple(chunks), asarray=False)
        known = {i: chunks[i] for i in self.axes if not math.isnan(data.shape[i])}
        return data.rechunk(known, method="tasks") if known else data

    def recut(self, chunks: dict[int, tuple[int, ...]]) -> None:
        """Give some axes other chunks."""
        self.chunks = tuple(chunks.get(i, cuts) for i, cuts in enumerate(self.chunks))
        self._arrays = {role: self._cut(Operand(x)) for role, x in self._arrays.items()}

    @property
    def own_shapes(self) -> list[Shape]:
        """Those of the operands, with a length of one where they repeat."""
        return [x.shape for x in self._arrays.values()]

    def change_chunks(
        self, axis: int, chunks: Shape, change: Callable[[DaskArray], DaskArray]
    ) -> None:
        """``change`` gives an operand these chunks along ``axis``."""
        self.chunks = (*self.chunks[:axis], chunks, *self.chunks[axis + 1 :])
        self._arrays = {role: change(x) for role, x in self._arrays.items()}

    def map(
        self,
        task: Callable[[Inputs], object],
        name: str,
        reduced: Shape,
        dtype: DTypeLike = object,
        is_masked: bool = False,
    ) -> Any:
        """A Dask array of ``task`` on each chunk's inputs, one long on the ``reduced`` axes."""
        arrays = self._arrays
        declared = tuple(
            _Declared(role, x.dtype, tuple(i for i in self.axes if math.isnan(x.shape[i])))
            for role, x in arrays.items()
        )
        return da.blockwise(
            functools.partial(_Reader(declared, self._dtypes, self.is_masked).run, task),
            self.axes,
            *itertools.chain.from_iterable((x, self.axes) for x in arrays.values()),
            token=name,
            align_arrays=False,
            adjust_chunks={i: 1 if i in reduced else self.chunks[i] for i in self.axes},
            meta=(np.ma if is_masked else np).zeros((0,) * len(self.shape), dtype),
        )
