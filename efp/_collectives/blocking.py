"""Blocking collectives that add element by element across ranks."""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._core import ALL_RANKS, BEFORE_THIS_RANK, UP_TO_THIS_RANK
from .._operands.blocks import integers, partition
from .._operands.output import deliver, uninterrupted
from .._operands.shared_ids import SharedIds
from .._ranks import Ranks
from .._totals.planes import SUM_PLANES
from .._typing import Array, Comm
from .containers import (
    DOUBLES,
    FLOAT64,
    LIST,
    Leaf,
    are_real_scalars,
    describe_array,
    describe_items,
    flatten,
    map_rows,
    order_keys,
    split_scalars,
)
from .large_arrays import LargeLeaves, Split, are_many, is_large
from .packing import TO_FLOAT64, Packing, attach_mask_counts, read_mask_counts, totals_of
from .shared import add_shared

_Summed = TypeVar("_Summed")


def source_of(x: Any, out: Any) -> Any:
    if x is not sys.modules["mpi4py.MPI"].IN_PLACE:
        return x
    if out is None:
        raise TypeError("MPI.IN_PLACE needs out=, which then holds the values to add")
    return out


def _ranks_added(ranks: Ranks, scope: int) -> int:
    return ranks.size if scope == ALL_RANKS else ranks.comm.Get_rank() + (scope == UP_TO_THIS_RANK)


def _own_rows(result: Any, split: Split, rank: int) -> Any:
    if type(result) is tuple:
        return tuple(_own_rows(part, split, rank) for part in result)
    edges = split(len(result))
    return result[edges[rank] : edges[rank + 1]].copy()


def add_across(
    ranks: Ranks,
    name: str,
    x: Any,
    out: Any = None,
    scope: int = ALL_RANKS,
    split: Split | None = None,
    cuts_small: bool = False,
) -> Any:
    """Every collective, inside ``with ranks:``.

    Large arrays follow ``split``, and with ``cuts_small`` all leaves do.
    """
    leaves: list[Leaf] = []
    text, build = flatten(source_of(x, out), out, leaves)
    call = f"{name} {text}"
    large = [leaf for leaf in leaves if is_large(leaf, ranks)]
    small = [leaf for leaf in leaves if leaf not in large] if large else leaves
    packing = Packing(small)
    totals, mask_counts = packing.pack()
    if mask_counts is not None:
        attach_mask_counts(totals, mask_counts)
    has_mask = mask_counts is not None or any(leaf.mask is not None for leaf in large)
    # Unless this is a scan, all ranks round the same totals, so all or none overflow.
    is_last = scope == ALL_RANKS and not large
    _, any_mask = ranks.exchange(
        call, totals, planes=SUM_PLANES, scope=scope, flag=has_mask, is_last=is_last
    )
    rank_count = _ranks_added(ranks, scope)
    rounded = packing.unpack(totals, read_mask_counts(totals) if any_mask else None, rank_count)
    found = dict(zip(small, rounded, strict=True))
    travelling = LargeLeaves(ranks, call, large, scope, split, any_mask) if large else None

    def finish() -> Any:
        if travelling:
            found.update((leaf, travelling.result(leaf, rank_count)) for leaf in large)
        for leaf in leaves if cuts_small else ():
            is_cut = leaf.dtype is not None and leaf in large
            if split and leaf.data.ndim and not leaf.is_scalar_list and not is_cut:
                found[leaf] = _own_rows(found[leaf], split, ranks.comm.Get_rank())
        return build(map(found.__getitem__, leaves))

    try:
        if travelling:
            travelling.exchange_arrays()
        return finish() if out is None else uninterrupted(finish)
    except BaseException:
        if travelling and travelling.are_complete and out is not None:
            uninterrupted(finish)  # part of `out` has been overwritten already
        raise


def _allreduce_doubles(ranks: Ranks, text: str, values: Any) -> Any:
    """What ``add_across`` does for a few float64, without its cost, which is that of a message."""
    values = np.asarray(values, FLOAT64)
    totals = totals_of(values)
    if ranks.exchange(f"allreduce {text}", totals, SUM_PLANES, is_last=True).any_flag:
        packing = Packing([Leaf(values, FLOAT64)])
        return deliver(packing.unpack(totals, read_mask_counts(totals), ranks.size)[0])
    return _core.round(_core.TOTAL, totals, values.shape, TO_FLOAT64)


def _allreduce_floats(ranks: Ranks, container: str, items: Any) -> Any:
    return _allreduce_doubles(ranks, f"{container} {describe_items(len(items), 'float64')}", items)


def _allreduce_accumulators(ranks: Ranks, container: str, items: Any) -> Any:
    totals = _core.join([x._totals for x in items])
    call = f"allreduce {container} {describe_items(len(items), 'accumulators')}"
    ranks.exchange(call, totals, planes=SUM_PLANES, is_last=True)
    return split_scalars(totals)


def _quick_way_for(items: Any, ranks: Ranks) -> Callable[[Ranks, str, Any], Any] | None:
    if DOUBLES.issuperset(map(type, items)):
        return None if are_many(len(items), ranks) else _allreduce_floats
    return _allreduce_accumulators if are_real_scalars(items) else None


def _allreduce_plain(ranks: Ranks, x: Any) -> Any:
    """The one gate for short cuts: a few float64 or scalar accumulators. Otherwise None."""
    kind = type(x)
    if kind in DOUBLES:
        return _allreduce_doubles(ranks, "float64", x)
    if kind is np.ndarray and x.dtype is FLOAT64 and not are_many(x.size, ranks):
        return _allreduce_doubles(ranks, describe_array(FLOAT64, x.shape, FLOAT64), x)
    if kind in (list, tuple) and (add := _quick_way_for(x, ranks)):
        return kind(add(ranks, LIST, x))
    if kind is dict and (add := _quick_way_for(x.values(), ranks)):
        keys, text = order_keys(tuple(x))
        return x | dict(zip(keys, add(ranks, text, [x[key] for key in keys]), strict=True))
    return None


def allreduce(
    x: _Summed, comm: Comm | SharedIds, *, out: object = None, capacity: int | None = None
) -> _Summed:
    """Add ``x`` element by element over the ranks of ``comm``, and give every rank the result.

    :param x: A number, an array, an :class:`Accumulator` or :class:`Moments`, or any nesting of
        lists, tuples and dicts of them. The result has the same structure. Numbers and arrays are
        rounded once, to the dtype that :func:`sum` gives or to that of ``out``. Accumulators and
        moments stay exact.
    :param comm: An mpi4py communicator. With a :class:`SharedIds`, only entries that have the same
        global id are added, and the first axis of each array runs over this rank's ids.
    :param out: Has the structure of ``x``, and is returned. Its arrays and accumulators are
        overwritten, and the numbers in its lists and dicts are replaced. To work in place, pass
        ``out=x``, or pass ``MPI.IN_PLACE`` as ``x``.
    :param capacity: Makes room for that many totals in the first message, which can save a second
        one: see :doc:`mpi`. It must be the same on every rank.

    If one rank fails, it raises its own error and the others raise :class:`RankError`. If the ranks
    disagree, all raise :class:`MismatchError`. Either way, ``out`` stays as it was.
    """
    if isinstance(comm, SharedIds):
        with comm._neighbours as neighbours:
            if capacity is not None:
                raise ValueError(
                    "capacity does not apply to SharedIds, whose messages always fit; leave it out"
                )
            return cast(_Summed, add_shared(neighbours, source_of(x, out), out))
    with Ranks(comm, capacity) as ranks:
        plain = _allreduce_plain(ranks, x) if out is None else None
        summed: _Summed = add_across(ranks, "allreduce", x, out) if plain is None else plain
        return summed


def reduce(x: _Summed, comm: Comm, root: int = 0) -> _Summed | None:
    """As :func:`allreduce`, but only ``root`` gets the result. The other ranks get ``None``."""

    def split(length: int) -> Array:
        return np.where(np.arange(ranks.size + 1) > root, length, 0)

    with Ranks(comm) as ranks:
        root = operator.index(root)
        if not 0 <= root < ranks.size:
            raise ValueError(f"root must be a rank from 0 to {ranks.size - 1}, not {root}")
        result: _Summed = add_across(ranks, f"reduce to root {root}", x, split=split)
    return result if comm.Get_rank() == root else None


def reduce_scatter(x: _Summed, comm: Comm, counts: ArrayLike | None = None) -> _Summed:
    """As :func:`allreduce`, but each rank gets only its own rows of the sum.

    The rows of axis 0 go to the ranks in order, and rank ``r`` gets ``counts[r]`` of them. Counts
    may be uneven or zero. By default they are those of :func:`partition`. Each array in a list or
    dict is split in that way, and a list of scalars is split as an array would be.
    """

    def split(length: int) -> Array:
        sizes = partition(length, ranks.size)[0] if given is None else given
        if sum(sizes.tolist()) != length:
            raise ValueError(f"counts add up to {sum(sizes.tolist())}, but x has {length} rows")
        return np.append(0, np.cumsum(sizes))

    def note_length(rows: Any) -> None:
        if not isinstance(rows, list | tuple) and np.ndim(rows) == 0:
            raise ValueError(
                f"reduce_scatter splits axis 0, which a {type(rows)} scalar lacks; use allreduce "
                "or reduce"
            )
        splits.add(tuple(split(len(rows)).tolist()))

    def cut_sequence(rows: Any) -> Any:
        if not isinstance(rows, list | tuple):
            return rows
        return rows[slice(*split(len(rows))[comm.Get_rank() :][:2])]

    with Ranks(comm) as ranks:
        given = None if counts is None else integers(counts, "counts")
        if given is not None and len(given) != ranks.size:
            raise ValueError(f"there are {len(given)} counts for {ranks.size} ranks")
        splits: set[tuple[int, ...]] = set()
        map_rows(x, note_length)
        name = f"reduce_scatter at rows {sorted(splits)}"
        summed = add_across(ranks, name, x, split=split, cuts_small=True)
        return cast(_Summed, map_rows(summed, cut_sequence))


def scan(x: _Summed, comm: Comm) -> _Summed:
    """As :func:`allreduce`, but each rank gets the sum over itself and the ranks before it."""
    with Ranks(comm) as ranks:
        return cast(_Summed, add_across(ranks, "scan", x, scope=UP_TO_THIS_RANK))


def exscan(x: _Summed, comm: Comm) -> _Summed:
    """As :func:`scan`, but without the rank's own ``x``. Rank 0 gets zeros."""
    with Ranks(comm) as ranks:
        return cast(_Summed, add_across(ranks, "exscan", x, scope=BEFORE_THIS_RANK))
