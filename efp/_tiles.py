"""Large arrays across ranks. Digits would be several times their size, so the raw values travel.

Tile by tile, each rank gets every rank's values for a share of the elements, adds them exactly,
and sends the rounded sums to the ranks that want them.
"""

from typing import Any

import numpy as np

from . import _core
from ._comm import Peers
from ._core import ALL_RANKS, BEFORE_THIS_RANK, TOTAL
from ._inputs import Array
from ._results import Rule

_TILE = 1 << 17  # elements; the buffers of a tile stay in cache
LEAST_SHARE = 16  # elements for each rank, below which messages are mostly overhead


def _read(data: Array, mask: Any, start: int, stop: int) -> Array:
    """Contiguous and native values in C order, with zeros for those that are hidden."""
    values = (data.reshape(-1) if data.flags.c_contiguous else data.flat)[start:stop]
    if isinstance(mask, np.ndarray):
        values = np.where(_read(mask, None, start, stop), data.dtype.type(0), values)
    return np.asarray(values, data.dtype.newbyteorder("="))


def _add_rows(rows: Array, scope: int, sums: Array) -> None:
    rule = Rule(sums.dtype)
    if scope == ALL_RANKS:
        _core.reduce(TOTAL, rows, None, 0, False, None, rule, sums)
        return
    if scope == BEFORE_THIS_RANK:
        sums[0] = 0
        rows, sums = rows[:-1], sums[1:]
    _core.run(TOTAL, rows, 0, 0, None, rule, sums)


class Tiles:
    """The buffers for one array, whose sums go to the C-contiguous ``result``.

    Rank ``r`` gets the flat elements from ``edges[r]`` to ``edges[r + 1]``, or all of them.
    """

    def __init__(
        self, peers: Peers, data: Array, result: Array, scope: int, edges: Array | None
    ) -> None:
        self.peers, self.data, self.scope, self.edges = peers, data, scope, edges
        self.result = result.reshape(-1)
        self.rank = peers.comm.Get_rank()
        share = max(min(_TILE, data.size) // peers.size + 1, LEAST_SHARE)
        self.length = share * peers.size
        self.received = np.empty(self.length, data.dtype.newbyteorder("="))
        self.sums = np.empty(share if scope == ALL_RANKS else self.length, result.dtype)
        self.failure: BaseException | None = None

    def _message(self, buffer: Array, counts: Array, displs: Array) -> list[Any]:
        layout = (counts * buffer.itemsize).tolist(), (displs * buffer.itemsize).tolist()
        return [buffer, layout, self.peers.mpi.BYTE]

    def _send_to_owners(self, sums: Array, shares: Array, edges: Array) -> None:
        """Rank ``r`` has summed the elements from ``shares[r]`` to ``shares[r + 1]``."""
        rank = self.rank
        sent = np.clip(edges, shares[rank], shares[rank + 1]) - shares[rank]
        received = np.clip(shares, edges[rank], edges[rank + 1]) - edges[rank]
        self.peers.comm.Alltoallv(
            self._message(sums, np.diff(sent), sent[:-1]),
            self._message(
                self.result[received[0] :], np.diff(received), received[:-1] - received[0]
            ),
        )

    def _add_tile(self, mask: Any, start: int, stop: int) -> None:
        comm, mpi, size = self.peers.comm, self.peers.mpi, self.peers.size
        values, tile = _read(self.data, mask, start, stop), self.result[start:stop]
        # MPICH moves equal shares twice as fast as uneven ones, so the last tile is padded.
        padding = -len(values) % size
        if padding:
            values = np.pad(values, (0, padding))
            tile = np.empty(len(values), tile.dtype)
        rows = self.received[: len(values)].reshape(size, -1)
        comm.Alltoall([values, mpi.BYTE], [rows, mpi.BYTE])
        share = rows.shape[1]
        if self.scope != ALL_RANKS:
            sums = self.sums[: rows.size].reshape(rows.shape)
        else:
            sums = tile.reshape(rows.shape)[self.rank] if self.edges is None else self.sums[:share]
        try:
            _add_rows(rows, self.scope, sums)
        except BaseException as error:  # this rank keeps sending, so that no other waits for it
            self.failure = self.failure or error
        if self.edges is not None:
            shares = np.minimum(start + share * np.arange(size + 1), stop)
            self._send_to_owners(sums, shares, self.edges)
            return
        if self.scope == ALL_RANKS:
            comm.Allgather(mpi.IN_PLACE, [tile, mpi.BYTE])
        else:
            comm.Alltoall([sums, mpi.BYTE], [tile, mpi.BYTE])
        if padding:
            self.result[start:stop] = tile[:-padding]

    def add(self, call: str, mask: Any = None) -> None:
        """Fill the result. The ranks must have agreed on ``call`` already."""
        for start in range(0, self.data.size, self.length):
            self._add_tile(mask, start, min(start + self.length, self.data.size))
        # Which rank adds an element is an accident, so all of them report its overflow.
        overflowed = isinstance(self.failure, OverflowError)
        with self.peers:
            if self.failure and not overflowed:
                raise self.failure
        if self.peers.any(call, overflowed):
            raise OverflowError(f"a total does not fit the result's dtype, {self.result.dtype}")
