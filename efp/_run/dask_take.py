"""Entries of a Dask array, repeated into given chunks. Dask's indexing would make many more."""

import itertools

import numpy as np

from .._typing import Array, DaskArray, Shape
from .dask_chunks import moved
from .dask_layers import Call, Layer, Ref, Sealed, name_of_chunks, places


def _taken(axis: int, index: Array, *chunks: Array) -> Array:
    concatenate = np.ma.concatenate if any(map(np.ma.isMaskedArray, chunks)) else np.concatenate
    whole: Array = chunks[0] if len(chunks) == 1 else concatenate(chunks, axis)
    return whole.take(index, axis)


def take(x: DaskArray, index: Array, axis: int, lengths: Shape) -> DaskArray:
    """No index is negative, and none of the ``lengths`` of the result's chunks is zero."""
    layer, name, taken = (
        Layer("efp-take", [x], index, axis, lengths),
        name_of_chunks(x),
        Sealed(_taken),
    )
    sizes = np.array(x.chunks[axis])
    ends = np.cumsum(sizes)
    parts = []
    for start, stop in itertools.pairwise(itertools.accumulate(lengths, initial=0)):
        owners = np.searchsorted(ends, index[start:stop], "right")
        met, among = np.unique(owners, return_inverse=True)
        parts.append(
            (met.tolist(), index[start:stop] - ends[owners] + np.cumsum(sizes[met])[among])
        )
    chunks = (*x.chunks[:axis], lengths, *x.chunks[axis + 1 :])
    for place in places(chunks):
        numbers, own = parts[place[axis]]
        refs = [Ref((name, *moved(place, axis, i))) for i in numbers]
        layer.add(place, Call(taken, [axis, own, *refs]))
    return layer.array(chunks, x._meta)
