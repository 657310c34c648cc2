"""A layer of tasks, and the Dask array that they make.

On a cluster a task costs as much as summing millions of values. So the runners write their own,
rather than join Dask's operations, which each add tasks for every chunk.
"""

import functools
import itertools
import pickle
import sys
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

import cloudpickle  # type: ignore[import-untyped]
import dask.array
import numpy as np
from dask.base import tokenize
from dask.highlevelgraph import HighLevelGraph

from .._typing import Array, DaskArray, Shape
from .dask_planning import plans_queries

da: Any = dask.array  # most of it has no annotations
Chunks: TypeAlias = tuple[tuple[Any, ...], ...]  # a length that is unknown is NaN
_T_co = TypeVar("_T_co", covariant=True)


class Sealed(Generic[_T_co]):
    """Travels as one pickle. Dask would send its arrays apart, and they may arrive unaligned."""

    __slots__ = ("value",)

    def __init__(self, value: _T_co) -> None:
        self.value = value

    def pickled(self) -> bytes:
        return bytes(cloudpickle.dumps(self.value, 4))

    def __reduce__(self) -> tuple[object, ...]:
        return _unsealed, (self.pickled(),)

    def __sizeof__(self) -> int:
        return sys.getsizeof(self.value)


def _unsealed(pickled: bytes) -> Sealed[object]:
    return Sealed(pickle.loads(pickled))


class Ref(NamedTuple):
    """An argument that is the result of another task."""

    key: Hashable


class Call(NamedTuple):
    """An argument that the task makes itself, of others."""

    function: Sealed[Callable[..., object]]
    arguments: Sequence[object]


def _without_keys(x: object, keys: list[Hashable]) -> object:
    if type(x) is Call:
        return Call(x.function, [_without_keys(argument, keys) for argument in x.arguments])
    if type(x) is Ref:
        keys.append(x.key)
        return Ref
    return x


def _evaluated(x: object, results: Iterator[object]) -> object:
    if type(x) is Call:
        return x.function.value(*[_evaluated(argument, results) for argument in x.arguments])
    return next(results) if x is Ref else x


def _run(call: object, *results: object) -> object:
    return _evaluated(call, iter(results))


def name_of_chunks(x: Any) -> str:
    """Under query planning, that is not the array's own name."""
    name = x.__dask_keys__() if plans_queries() else x.name
    while not isinstance(name, str):
        name = name[0]
    return name


def places(chunks: Chunks) -> Iterator[Shape]:
    return itertools.product(*(range(len(cuts)) for cuts in chunks))


class Layer:
    """Its tasks may read the chunks of ``sources``, and ``identity`` is all else that they use."""

    def __init__(self, prefix: str, sources: Sequence[Any], *identity: object) -> None:
        self._prefix, self._sources = prefix, sources
        self._token = tokenize(Sealed(([x.name for x in sources], identity)).pickled())
        self._tasks: dict[Any, object] = {}
        self.name = f"{prefix}-{self._token}"

    def add(self, place: Sequence[int], call: Call, step: str = "") -> Ref:
        """A chunk of the result, or with ``step`` a task on the way there."""
        keys: list[Hashable] = []
        key = (f"{self._prefix}-{step}-{self._token}" if step else self.name, *place)
        self._tasks[key] = (functools.partial(_run, _without_keys(call, keys)), *keys)
        return Ref(key)

    def array(self, chunks: Chunks, meta: Array) -> DaskArray:
        if plans_queries():
            return self._planned_array(chunks, meta)
        graph = HighLevelGraph.from_collections(self.name, self._tasks, self._sources)
        result: DaskArray = da.Array(graph, self.name, chunks, meta=meta)
        return result

    def _planned_array(self, chunks: Chunks, meta: Array) -> DaskArray:
        """Such arrays take a graph only as ``persist`` gives one, so a blank array is rebuilt."""
        axes, options = tuple(range(len(chunks))), {"adjust_chunks": dict(enumerate(chunks))}
        blocks = da.zeros(tuple(map(len, chunks)), chunks=1)
        blank = da.blockwise(np.copy, axes, blocks, axes, meta=meta, token=self.name, **options)
        graph = dict(self._tasks)
        for source in self._sources:
            graph.update(source.__dask_graph__())
        name = name_of_chunks(blank)
        graph.update(((name, *place), (self.name, *place)) for place in places(chunks))
        rebuild, state = blank.__dask_postpersist__()
        result: DaskArray = rebuild(graph, *state)
        return result
