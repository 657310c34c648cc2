"""Which elements an MPI datatype selects, worked out from the calls that built it."""

import contextlib
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .._optional import running_mpi


class Ranges(NamedTuple):
    """Byte ranges of elements with the NumPy ``typestrs``."""

    starts: NDArray[np.intp]
    lengths: NDArray[np.intp]
    typestrs: frozenset[str]
    grid: tuple[int, ...] | None = None  # a whole array's shape in C order, and a cell's bytes


def _repeat(item: Ranges, extent: int, offsets: Any, counts: Any) -> Ranges:
    """At each byte offset, its count of items ``extent`` bytes apart."""
    offsets, counts = np.broadcast_arrays(np.array(offsets, np.intp, ndmin=1), np.intp(counts))
    if item.lengths.tolist() == [extent]:
        return Ranges(offsets + item.starts, counts * extent, item.typestrs)
    places = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    origins = np.repeat(offsets, counts) + places * extent
    starts = np.add.outer(origins, item.starts).ravel()
    return Ranges(starts, np.tile(item.lengths, len(origins)), item.typestrs)


def _distributed_runs(mpi: Any, given: dict[str, Any]) -> list[tuple[Any, Any]]:
    runs = []
    place = np.unravel_index(given["rank"], given["psizes"])
    axes = (given[name] for name in ("gsizes", "distribs", "dargs", "psizes"))
    for own, size, kind, block, parts in zip(place, *axes, strict=True):
        if kind == mpi.DISTRIBUTE_NONE or block == mpi.DISTRIBUTE_DFLT_DARG:
            block = 1 if kind == mpi.DISTRIBUTE_CYCLIC else -(-size // parts)
        starts = np.arange(own * block, size, parts * block)
        runs.append((starts, np.minimum(block, size - starts)))
    return runs


def _grid(item: Ranges, extent: int, sizes: list[int], runs: list[tuple[Any, Any]]) -> Ranges:
    """Each axis, from the slowest to the fastest, has runs of indices: their starts and counts."""
    grid = (*sizes, extent)
    for size, (starts, counts) in zip(sizes[::-1], runs[::-1], strict=True):
        item = _repeat(item, extent, starts * extent, counts)
        extent *= size
    return item._replace(grid=grid)


def _derive(mpi: Any, base: Any, combiner: str, given: dict[str, Any]) -> Ranges:
    item, extent = _walk(mpi, base), base.extent
    unit = 1 if combiner.startswith("H") else extent
    if combiner in ("DUP", "RESIZED"):
        return item
    if combiner == "CONTIGUOUS":
        return _repeat(item, extent, 0, given["count"])
    if combiner in ("VECTOR", "HVECTOR"):
        offsets = np.arange(given["count"]) * given["stride"] * unit
        return _repeat(item, extent, offsets, given["blocklength"])
    if combiner in ("INDEXED", "HINDEXED", "INDEXED_BLOCK", "HINDEXED_BLOCK"):
        counts = given["blocklength" if combiner.endswith("BLOCK") else "blocklengths"]
        return _repeat(item, extent, np.array(given["displacements"], np.intp) * unit, counts)
    if combiner == "SUBARRAY":
        sizes, runs = given["sizes"], list(zip(given["starts"], given["subsizes"], strict=True))
    else:
        sizes, runs = given["gsizes"], _distributed_runs(mpi, given)
    step = 1 if given["order"] == mpi.ORDER_C else -1
    return _grid(item, extent, sizes[::step], runs[::step])


def _walk(mpi: Any, datatype: Any) -> Ranges:
    if datatype.is_predefined:
        return Ranges(np.array([0]), np.array([datatype.size]), frozenset([datatype.typestr]))
    base, combiner, given = datatype.decode()
    with contextlib.ExitStack() as handles:
        for part in given.get("datatypes", [base]):
            handles.callback(part.free)  # MPI made a new handle for each derived part
        if combiner != "STRUCT":
            return _derive(mpi, base, combiner, given)
        fields = zip(given["datatypes"], given["displacements"], given["blocklengths"], strict=True)
        parts = [_repeat(_walk(mpi, part), part.extent, at, n) for part, at, n in fields]
    nothing = np.empty(0, np.intp)
    return Ranges(
        np.concatenate([nothing, *(part.starts for part in parts)]),
        np.concatenate([nothing, *(part.lengths for part in parts)]),
        frozenset().union(*(part.typestrs for part in parts)),
    )


def read_datatype(datatype: Any) -> tuple[Any, Any, str, tuple[int, ...] | None]:
    """Counts and displacements in elements, their dtype, and the whole array's shape if known."""
    mpi = running_mpi(datatype, "Datatype", "datatype must be an mpi4py datatype")
    if not datatype:
        raise ValueError("datatype is MPI.DATATYPE_NULL: a null or freed datatype")
    starts, lengths, typestrs, grid = _walk(mpi, datatype)
    dtypes = [np.dtype(typestr) for typestr in sorted(typestrs)]
    if len(dtypes) != 1 or dtypes[0].kind not in "biufc":
        found = ", ".join(dtype.name for dtype in dtypes) or "nothing"
        raise TypeError(f"the datatype must hold numbers of one dtype, but it holds {found}")
    name, size = dtypes[0].name, dtypes[0].itemsize
    starts, lengths = starts[lengths > 0], lengths[lengths > 0]
    if np.any(starts < 0):
        raise ValueError(f"the datatype reaches {-starts.min()} bytes before the array's start")
    for start in starts[starts % size != 0][:1]:
        raise ValueError(f"the datatype's byte offset {start} is inside an element of {name}")
    if grid is not None:
        *axes, cell_bytes = grid
        grid = (*axes, cell_bytes // size) if cell_bytes > size else tuple(axes)
    return lengths // size, starts // size, name, grid
