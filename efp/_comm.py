"""The ranks of a communicator, and the rule that keeps a failure from becoming a hang."""

import contextlib
import os
import sys
from typing import Any

import numpy as np

from . import _core

_NOTHING = _core.Totals(0)
_NO_VOTE = np.dtype(bool)  # type number 0, so the header is that of a C rank, which has no votes


def explain_mismatch(error: Exception, call: str) -> Exception:
    return _core.MismatchError(f"{error}; this rank's call: {call:.400}")


def _check_launcher(mpi: Any) -> None:
    for name in ("PMI_SIZE", "OMPI_COMM_WORLD_SIZE"):
        launched = os.environ.get(name, "")
        if launched.isdecimal() and int(launched) > 1 and mpi.COMM_WORLD.Get_size() == 1:
            raise RuntimeError(
                f"{launched} ranks were launched ({name}), but each has a world of size 1: this "
                f"mpiexec belongs to another MPI than the {mpi.get_vendor()[0]} that mpi4py loaded"
            )


def running_mpi(handle: object, kind: str, requirement: str) -> Any:
    """The module ``mpi4py.MPI``, if ``handle`` is of its class ``kind`` and MPI can be called."""
    mpi: Any = sys.modules.get("mpi4py.MPI")
    if mpi is None or not isinstance(handle, getattr(mpi, kind)):
        raise TypeError(f"{requirement}, not {type(handle)}")
    if mpi.Is_finalized():
        raise RuntimeError("MPI has already been finalized")
    if not mpi.Is_initialized():
        raise RuntimeError("MPI has not been initialized")
    return mpi


class Peers:
    """A communicator that is safe to call.

    Local work that comes before an exchange goes in ``with peers:``. If it raises, the rank sends
    word of that in place of its next exchange, in which the other ranks raise ``RankError``.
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

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if kind is not None:
            with contextlib.suppress(_core.RankError):
                _core.exchange(self.comm, self.mpi.IN_PLACE, self.size, None, "")

    def exchange(self, totals: _core.Totals, call: str, *options: Any) -> Any:
        """Sum ``totals`` in place; see ``_core.exchange``. Ranks must agree on ``call``."""
        try:
            return _core.exchange(self.comm, self.mpi.IN_PLACE, self.size, totals, call, *options)
        except _core.MismatchError as error:
            dtype = f", dtype {options[2]}" if len(options) > 2 else ""
            raise explain_mismatch(error, f"{call:.300}{dtype}") from None

    def any(
        self,
        call: str,
        flag: bool,
        totals: _core.Totals = _NOTHING,
        planes: int = 0,
        scope: int = _core.ALL_RANKS,
    ) -> bool:
        """As ``exchange``, and return whether any rank raised its flag."""
        try:
            found: bool = _core.exchange(
                self.comm,
                self.mpi.IN_PLACE,
                self.size,
                totals,
                call,
                planes,
                scope,
                _NO_VOTE,
                False,
                flag,
            )[1]
        except _core.MismatchError as error:
            raise explain_mismatch(error, call) from None
        return found

    def agree(self, call: str) -> None:
        """Return only if no rank has failed and all pass the same ``call``."""
        self.exchange(_NOTHING, call)

    def vote(self, call: str, dtype: np.dtype[Any], has_say: bool) -> np.dtype[Any]:
        """As ``agree``, and return the dtype of the ranks that have a say."""
        agreed: np.dtype[Any] = self.exchange(_NOTHING, call, 0, _core.ALL_RANKS, dtype, has_say)[0]
        return agreed
