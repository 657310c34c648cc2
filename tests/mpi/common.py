"""What the checks under mpiexec share. Every rank builds all ranks' inputs from one seed."""

import contextlib

import numpy as np
import oracle

import efp


@contextlib.contextmanager
def raises(kind, text=""):
    """As ``pytest.raises`` for exactly this class, without importing pytest on every rank."""
    caught = None
    try:
        yield
    except Exception as error:
        caught = error
    assert type(caught) is kind, f"expected {kind.__name__}, got {caught!r}"
    assert text in str(caught), caught


def fails_on(comm, rank, kind, text=""):
    return raises(kind, text) if comm.rank == rank else raises(efp.RankError)


def exact_sum(pieces, dtype=None):
    """The oracle's sum of a stack of arrays."""
    natural = np.sum(np.zeros(1, pieces.dtype)).dtype
    return oracle.reduction("sum", pieces, 0, dtype or natural)


class Spy:
    """Mixed into a communicator's class, this records the name and bytes of each collective."""

    def __getattribute__(self, name):
        method = super().__getattribute__(name)
        if name not in ("Allreduce", "Iallreduce", "Scan", "Alltoall", "Alltoallv", "Allgather"):
            return method

        def recorded(send, receive, *rest):
            self.log.append((name, getattr(receive, "nbytes", None)))
            return method(send, receive, *rest)

        return recorded


def spy_on(comm):
    spy = type("SpiedComm", (Spy, type(comm)), {})(comm)
    spy.log = []
    return spy
