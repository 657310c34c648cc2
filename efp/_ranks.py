"""The ranks of a communicator, and the guard that keeps a failure from becoming a hang."""

import functools
import sys
from typing import Any

import numpy as np

from . import _core
from ._launcher import launched_ranks


def _world_size(mpi: Any) -> int:
    if mpi.Is_initialized():
        return int(mpi.COMM_WORLD.Get_size())
    session = mpi.Session.Init()
    group = session.Create_group("mpi://WORLD")
    size = int(group.Get_size())
    group.Free()
    session.Finalize()
    return size


def _check_launcher(mpi: Any) -> None:
    launched, variable = launched_ranks()
    if launched > 1 and _world_size(mpi) == 1:
        raise RuntimeError(
            f"{launched} ranks were launched ({variable}), but each has a world of size 1: the "
            f"launcher belongs to another MPI than the {mpi.get_vendor()[0]} that mpi4py loaded. "
            "Use that MPI's own mpiexec, or give srun the --mpi option that suits it"
        )


def running_mpi(handle: Any, kind: str, requirement: str) -> Any:
    """The module ``mpi4py.MPI``, if ``handle`` is of its class ``kind`` and MPI can be called."""
    mpi: Any = sys.modules.get("mpi4py.MPI")
    if mpi is None or not isinstance(handle, getattr(mpi, kind)):
        raise TypeError(f"{requirement}, not {type(handle)}")
    if mpi.Is_finalized():
        raise RuntimeError("MPI has already been finalized")
    # Any other handle can only have come from a session, which needs no MPI_Init.
    if not mpi.Is_initialized() and handle in _predefined(mpi, kind):
        raise RuntimeError("MPI has not been initialized")
    return mpi


@functools.cache
def _predefined(mpi: Any, kind: str) -> list[object]:
    return [handle for handle in vars(mpi).values() if isinstance(handle, getattr(mpi, kind))]


class Peers(_core.Ranks):
    """A communicator that is safe to call. All of a collective call goes in ``with peers:``.

    If the block raises while the other ranks expect more, this rank sends word of that in place of
    its next exchange, in which they raise ``RankError``. A block ends with one more round, so that
    all ranks succeed or fail together, unless its last exchange says ``is_last``. Blocks nest, and
    only the outermost does either.
    """

    __slots__ = ("comm", "mpi", "size")

    def __init__(self, comm: Any) -> None:
        # MPI aborts the job on most of these, so they are checked before any call on `comm`.
        mpi = running_mpi(comm, "Comm", "comm must be an mpi4py communicator")
        if not comm:
            raise ValueError("comm is MPI.COMM_NULL: a null or freed communicator")
        if comm.Is_inter():
            raise ValueError("comm is an intercommunicator; efp needs an intracommunicator")
        self.comm = comm
        self.mpi = mpi
        self.size: int = comm.Get_size()
        if self.size == 1:
            _check_launcher(mpi)
        elif self.size > _core.MAX_RANKS:
            raise ValueError(f"comm has {self.size} ranks, above MAX_RANKS ({_core.MAX_RANKS})")
        _core.Ranks.__init__(self, comm, mpi.IN_PLACE, self.size)

    def exchange(
        self,
        call: str,
        totals: _core.Totals | None = None,
        *,
        planes: int = 0,
        scope: int = _core.ALL_RANKS,
        dtype: np.dtype[Any] | None = None,
        votes_on_dtype: bool = False,
        flag: bool = False,
        is_last: bool = False,
    ) -> tuple[np.dtype[Any], bool]:
        """Sum ``totals`` in place, once all ranks agree on ``call``.

        Return the dtype of the ranks that vote, and whether any rank raised its flag.
        """
        return self._exchange(call, totals, planes, scope, dtype, votes_on_dtype, flag, is_last)


def peers_of(comm: Any) -> Peers:
    """A call that is made of others gives them its own peers as their ``comm``."""
    return comm if type(comm) is Peers else Peers(comm)
