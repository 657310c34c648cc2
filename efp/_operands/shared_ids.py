"""The ids that ranks share, as the nodes on the borders of a mesh."""

from __future__ import annotations

from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._optional import is_lazy
from .._ranks import AnyRanks, Neighbours, Ranks, ranks_of
from .._typing import Array, ArrayLike, Comm
from .convert import operand
from .sparse_formats import is_sparse


def _read_global_ids(global_ids: ArrayLike) -> NDArray[np.int64]:
    ids, mask = operand(global_ids)
    if is_lazy(ids) or (ids.dtype.kind not in "iu" and ids.size):
        raise TypeError(f"global_ids must be integers of at most 64 bits, not {ids.dtype}")
    if ids.ndim != 1:
        raise ValueError(f"global_ids must have one axis, not the shape {ids.shape}")
    if np.any(mask):
        raise ValueError("global_ids must have no masked or missing entries")
    if ids.size > _core.MAX_SHARED_IDS:
        raise ValueError(f"a rank may have {_core.MAX_SHARED_IDS} global ids, not {ids.size}")
    ordered = np.sort(ids)
    if ids.size and ordered[0] < 0:
        raise ValueError(f"global_ids must not be negative, but the least is {ordered[0]}")
    if ids.size and int(ordered[-1]) >= 2**63:
        raise ValueError(f"global_ids must be below 2**63, but the largest is {ordered[-1]}")
    if (repeats := ordered[1:][ordered[1:] == ordered[:-1]]).size:
        raise ValueError(f"global_ids must be distinct on each rank, but {repeats[0]} is repeated")
    return np.array(ids, np.int64)


class SharedIds:
    """Records which ranks share each node of a mesh. All ranks must make it together.

    ``global_ids`` lists this rank's nodes, in any order. They are distinct integers from 0 to
    ``2**63 - 1``, and may have gaps. A rank may have none.

    Pass the object as ``comm`` to a reduction with ``by``, or to :func:`allreduce`. Each node then
    gets the result over all the ranks that hold it. See :doc:`meshes`.
    """

    __slots__ = ("_comm", "_neighbours", "_owned")

    def __init__(self, global_ids: ArrayLike, comm: Comm) -> None:
        with Ranks(comm) as ranks:
            self._neighbours = Neighbours(ranks, comm.Get_rank(), _read_global_ids(global_ids))
        self._neighbours.places, self._neighbours.numbers, self._owned = self._neighbours.tables()
        self._owned.flags.writeable = False
        self._comm = comm

    @property
    def comm(self) -> Comm:
        """The communicator that was given, for sums over the whole mesh."""
        return self._comm

    @property
    def owned(self) -> Array:
        """True for each id that no lower rank holds. As ``where``, it counts each id once."""
        return self._owned

    def __len__(self) -> int:
        return len(self._owned)

    def __repr__(self) -> str:
        return f"<efp.SharedIds of {len(self)} ids, {len(self._neighbours.places)} shared>"

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a SharedIds belongs to a running MPI job, so it cannot be pickled or copied"
        )

    def _refuse(self) -> NoReturn:
        """For a call that needs a communicator. The neighbours hear of it."""
        with self._neighbours:
            raise TypeError(
                "a SharedIds serves only allreduce and calls with by= or sparse weights. For a "
                "result over the whole mesh, give comm=shared.comm, and where=shared.owned to "
                "count each id once"
            )


def ranks_for_groups(
    comm: Comm | SharedIds | AnyRanks | None, by: object, weights: object
) -> AnyRanks | Neighbours:
    """The ranks of a call that takes ``by``."""
    if not isinstance(comm, SharedIds):
        return ranks_of(comm)
    if by is None and not is_sparse(weights):
        comm._refuse()
    return comm._neighbours
