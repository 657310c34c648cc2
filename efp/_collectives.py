"""Blocking collectives that add element by element across ranks."""

import math
import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._blocks import integers, partition
from ._comm import Peers
from ._containers import (
    DOUBLES,
    FLOAT64,
    Leaf,
    are_real_scalars,
    describe_array,
    flatten,
    map_rows,
    order_keys,
    split_scalars,
)
from ._core import ALL_RANKS, BEFORE_THIS_RANK, UP_TO_THIS_RANK
from ._inputs import Array
from ._packing import TO_FLOAT64, Packing, attach_marks, read_marks, totals_of
from ._results import deliver
from ._tiles import LEAST_SHARE, Tiles

_SUM_PLANES = _core.planes_for(_core.TOTAL)
_LARGE = 256  # elements, above which a leaf travels alone

# For an axis 0 of this length: rank r gets the rows from edges[r] to edges[r + 1].
Split: TypeAlias = Callable[[int], Array]


def source_of(peers: Peers, x: Any, out: Any) -> Any:
    if x is not peers.mpi.IN_PLACE:
        return x
    if out is None:
        raise TypeError("MPI.IN_PLACE needs out=, which then holds the values to add")
    return out


def _is_large(leaf: Leaf, ranks: int) -> bool:
    size: int = leaf.data.size
    return size > _LARGE and not leaf.is_run and (leaf.dtype is None or size > LEAST_SHARE * ranks)


def _may_fail_late(leaf: Leaf) -> bool:
    return leaf.dtype is None or leaf.dtype.kind not in "fc"


def _can_fill_out(leaf: Leaf, large: list[Leaf]) -> bool:
    """Whether tiles can go straight to ``out``, with no failure or unread input to follow."""
    out = leaf.out
    if type(out) is not np.ndarray or _may_fail_late(leaf):
        return False
    unread = [x.data for x in large if x.dtype is not None and not (x is leaf and x.data is out)]
    overlaps = any(np.may_share_memory(out, data) for data in unread)
    return bool(out.flags.carray and out.dtype == leaf.dtype and not overlaps)


def _ranks_added(peers: Peers, scope: int) -> int:
    return peers.size if scope == ALL_RANKS else peers.comm.Get_rank() + (scope == UP_TO_THIS_RANK)


def _prepare_large(
    peers: Peers, leaf: Leaf, large: list[Leaf], scope: int, split: Split | None
) -> Callable[[str], Any]:
    """Make the room for one leaf, and return the steps that add it. They begin with an exchange."""
    data, shape, edges = leaf.data, leaf.data.shape, None
    if leaf.dtype is None:
        exact = data.copy()

        def add_digits(call: str) -> Any:
            peers.exchange(exact._totals, call, 0, scope)
            return exact

        return add_digits

    if split is not None:
        rows, rank = split(shape[0]), peers.comm.Get_rank()
        edges = rows * math.prod(shape[1:])
        shape = (rows[rank + 1] - rows[rank], *shape[1:])
    result = leaf.out if _can_fill_out(leaf, large) else np.empty(shape, leaf.dtype)
    tiles = Tiles(peers, data, result, scope, edges)

    def add_values(call: str) -> Any:
        if not peers.any(call, leaf.mask is not None):
            tiles.add(call)
            return result
        with peers:
            mask = np.broadcast_to(False if leaf.mask is None else leaf.mask, data.shape)
            hidden = np.empty(shape, np.float32)  # holds any count of ranks
            mask_tiles = Tiles(peers, mask, hidden, scope, edges)
        peers.agree(call)
        mask_tiles.add(call)
        tiles.add(call, leaf.mask)
        return result, hidden == (_ranks_added(peers, scope) or -1)

    return add_values


def _own_rows(result: Any, split: Split, rank: int) -> Any:
    if type(result) is tuple:
        return tuple(_own_rows(part, split, rank) for part in result)
    edges = split(len(result))
    return result[edges[rank] : edges[rank + 1]].copy()


def add_across(
    peers: Peers,
    name: str,
    x: Any,
    out: Any = None,
    scope: int = ALL_RANKS,
    split: Split | None = None,
    cuts_small: bool = False,
) -> Any:
    """Every collective. Large arrays follow ``split``, and with ``cuts_small`` all leaves do."""
    with peers:
        leaves: list[Leaf] = []
        text, build = flatten(source_of(peers, x, out), out, leaves)
        call = f"{name} {text}"
        large = [leaf for leaf in leaves if _is_large(leaf, peers.size)]
        small = [leaf for leaf in leaves if leaf not in large] if large else leaves
        # Floats come last, since nothing may fail once they have started to overwrite `out`.
        large.sort(key=_may_fail_late, reverse=True)
        steps = [_prepare_large(peers, leaf, large, scope, split) for leaf in large]
        packing = Packing(small)
        totals, marks = packing.pack()
        if marks is not None:
            attach_marks(totals, marks)
    is_masked = peers.any(call, marks is not None, totals, _SUM_PLANES, scope)
    marks = read_marks(totals) if is_masked else None
    if scope == ALL_RANKS and not large:  # all round the same totals, so all or none overflow
        results = packing.unpack(totals, marks, peers.size)
    else:
        with peers:
            results = packing.unpack(totals, marks, _ranks_added(peers, scope))
        if not large:
            peers.agree(call)
    if large:
        found = dict(zip(small + large, results + [step(call) for step in steps], strict=True))
        results = [found[leaf] for leaf in leaves]
    if split is not None and cuts_small:
        for i, leaf in enumerate(leaves):
            is_cut = leaf.dtype is not None and leaf in large
            if leaf.data.ndim and not leaf.is_run and not is_cut:
                results[i] = _own_rows(results[i], split, peers.comm.Get_rank())
    return build(iter(results))


def _allreduce_doubles(peers: Peers, text: str, values: Any) -> Any:
    """What ``add_across`` does for a few float64, without its cost, which is that of a message."""
    with peers:
        values = np.asarray(values, FLOAT64)
        totals = totals_of(values)
    if peers.any(f"allreduce {text}", False, totals, _SUM_PLANES):
        packing = Packing([Leaf(values, FLOAT64)])
        return deliver(packing.unpack(totals, read_marks(totals), peers.size)[0])
    return _core.round(_core.TOTAL, totals, values.shape, TO_FLOAT64)


def _allreduce_floats(peers: Peers, container: str, items: Any) -> Any:
    return _allreduce_doubles(peers, f"{container} {len(items)} float64", items)


def _allreduce_accumulators(peers: Peers, container: str, items: Any) -> Any:
    with peers:
        totals = _core.join([x._totals for x in items])
    peers.exchange(totals, f"allreduce {container} {len(items)} accumulators", _SUM_PLANES)
    return split_scalars(totals)


def _quick_way_for(items: Any) -> Callable[[Peers, str, Any], Any] | None:
    if DOUBLES.issuperset(map(type, items)):
        return _allreduce_floats
    return _allreduce_accumulators if are_real_scalars(items) else None


def allreduce(x: Any, comm: Any, *, out: Any = None) -> Any:
    """Add ``x`` element by element over the ranks of ``comm``, and give every rank the result.

    ``x`` is a number, an array, an :class:`Accumulator` or :class:`Moments`, or any nesting of
    lists, tuples and dicts of them; the result has the same structure, and dicts match by key.
    Numbers and arrays are rounded once, to the dtype that :func:`sum` gives or to ``out``'s.
    Accumulators and moments stay exact.

    ``out`` has the structure of ``x`` and is returned. Its arrays and accumulators are
    overwritten, and numbers in its lists and dicts are replaced. ``out=x`` works in place, and so
    does ``MPI.IN_PLACE`` as ``x``.

    If one rank fails, it raises its own error and the others :class:`RankError`. If the ranks
    disagree, all raise :class:`MismatchError`. Either way ``out`` is as it was.
    """
    peers = Peers(comm)
    kind = type(x)
    if out is None:
        if kind in DOUBLES:
            return _allreduce_doubles(peers, "float64", x)
        if kind is np.ndarray and x.dtype is FLOAT64 and x.size <= _LARGE:
            return _allreduce_doubles(peers, describe_array(FLOAT64, x.shape, FLOAT64), x)
        if kind in (list, tuple) and (add := _quick_way_for(x)):
            return kind(add(peers, "list of", x))
        if kind is dict and (add := _quick_way_for(x.values())):
            with peers:
                keys, text = order_keys(tuple(x))
            return x | dict(zip(keys, add(peers, text, [x[key] for key in keys]), strict=True))
    return add_across(peers, "allreduce", x, out)


def reduce(x: Any, comm: Any, root: int = 0) -> Any:
    """As :func:`allreduce`, but only ``root`` gets the result. The other ranks get ``None``."""
    peers = Peers(comm)
    with peers:
        root = operator.index(root)
        if not 0 <= root < peers.size:
            raise ValueError(f"root must be a rank from 0 to {peers.size - 1}, not {root}")

    def split(length: int) -> Array:
        return np.where(np.arange(peers.size + 1) > root, length, 0)

    result = add_across(peers, f"reduce to root {root}", x, split=split)
    return result if comm.Get_rank() == root else None


def reduce_scatter(x: Any, comm: Any, counts: ArrayLike | None = None) -> Any:
    """As :func:`allreduce`, but rank ``r`` gets only the next ``counts[r]`` rows along axis 0.

    Counts may be uneven or zero, and are ``partition(len(x), comm.size)`` by default. Each array
    in a container is split so, and a list of scalars is split as an array would be.
    """
    peers = Peers(comm)

    def split(length: int) -> Array:
        sizes = partition(length, peers.size)[0] if given is None else given
        if sum(sizes.tolist()) != length:
            raise ValueError(f"counts add up to {sum(sizes.tolist())}, but x has {length} rows")
        return np.append(0, np.cumsum(sizes))

    def note_length(rows: Any) -> None:
        if not isinstance(rows, list | tuple) and np.ndim(rows) == 0:
            raise ValueError(f"reduce_scatter splits axis 0, which a {type(rows)} scalar lacks")
        splits.add(tuple(split(len(rows)).tolist()))

    def cut_sequence(rows: Any) -> Any:
        if not isinstance(rows, list | tuple):
            return rows
        return rows[slice(*split(len(rows))[comm.Get_rank() :][:2])]

    with peers:
        given = None if counts is None else integers(counts, "counts")
        if given is not None and len(given) != peers.size:
            raise ValueError(f"there are {len(given)} counts for {peers.size} ranks")
        splits: set[tuple[int, ...]] = set()
        map_rows(x, note_length)
    name = f"reduce_scatter at rows {sorted(splits)}"
    return map_rows(add_across(peers, name, x, split=split, cuts_small=True), cut_sequence)


def scan(x: Any, comm: Any) -> Any:
    """As :func:`allreduce`, but each rank gets the sum over itself and the ranks before it."""
    return add_across(Peers(comm), "scan", x, scope=UP_TO_THIS_RANK)


def exscan(x: Any, comm: Any) -> Any:
    """As :func:`scan`, but without the rank's own ``x``. Rank 0 gets zeros."""
    return add_across(Peers(comm), "exscan", x, scope=BEFORE_THIS_RANK)
