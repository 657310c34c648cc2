"""The install check: ``mpiexec -n 4 python -m efp``, or ``python -m efp`` without MPI.

It sums one ocean-like field over 1 to N ranks, with NumPy and with efp, and exits with status 1
if efp's bits ever differ from the exact sum.
"""

import argparse
import functools
import math
import sys
import timeit
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import efp

from ._ranks import Ranks
from ._typing import Comm

_Field = NDArray[np.float64]
_SIMULATED_RANKS = 4


class _Row(NamedTuple):
    ranks: int
    inexact: float
    inexact_seconds: float
    exact: float
    exact_seconds: float
    agrees: bool  # on every rank


def _heat_flux() -> _Field:
    """A year of surface heat flux in watts, by latitude, month and longitude, that nearly cancels.

    Only basic arithmetic goes into it, so it has the same bits on every machine.
    """
    latitude = ((np.arange(180.0) - 89.5) / 90)[:, None, None]
    season = (np.abs(np.arange(12.0) - 5.5) / 2.5 - 1.2)[:, None]
    scrambled = np.arange(180 * 12 * 360).reshape(180, 12, 360) ** 2 * 7919 % 1000003
    flux = 150 * latitude * season + 60 * (0.2 - latitude * latitude) + scrambled / 25000 - 20
    is_ocean = (np.arange(360) + 3 * np.arange(180)[:, None, None]) % 120 >= 35
    area = 1.2364e10 * (1 - latitude * latitude) * is_ocean
    imbalance = math.fsum((flux * area).ravel().tolist()) / (12 * math.fsum(area.ravel().tolist()))
    field: _Field = (flux - imbalance * (1 - 1e-7)) * area
    return field


def _pieces(field: _Field, ranks: int) -> list[_Field]:
    return np.split(field, efp.partition(len(field), ranks)[1][1:])


def _timed(call: Callable[[], Any]) -> tuple[float, float]:
    return float(call()), min(timeit.repeat(call, number=1, repeat=15))


def _simulate(field: _Field, ranks: int, expected: float) -> _Row:
    pieces = _pieces(field, ranks)
    inexact = _timed(lambda: functools.reduce(np.add, map(np.sum, pieces)))
    exact = _timed(lambda: sum(map(efp.accumulate, pieces), efp.Accumulator()).value())
    return _Row(ranks, *inexact, *exact, exact[0] == expected == efp.sum(field))


def _measure(field: _Field, comm: Comm, expected: float) -> _Row:
    piece = _pieces(field, comm.size)[comm.rank]

    def plain() -> Any:
        total = np.empty(1)
        comm.Allreduce(np.array([piece.sum()]), total)
        return total[0]

    inexact, exact = _timed(plain), _timed(lambda: efp.sum(piece, comm=comm))
    return _Row(comm.size, *inexact, *exact, all(comm.allgather(exact[0] == expected)))


def _world() -> Any:
    try:
        from mpi4py import MPI
    except (ImportError, RuntimeError):  # mpi4py raises the second if it finds no MPI library
        return None
    return Ranks(MPI.COMM_WORLD).comm


def _rows(world: Any, field: _Field, expected: float) -> list[_Row]:
    if world is None or world.size == 1:
        return [_simulate(field, ranks, expected) for ranks in range(1, _SIMULATED_RANKS + 1)]
    rows = []
    for ranks in range(1, world.size + 1):
        comm = world.Split(int(world.rank < ranks), world.rank)
        if world.rank < ranks:
            rows.append(_measure(field, comm, expected))
        comm.Free()
    shared: list[_Row] = world.bcast(rows)
    return shared


def main() -> int:
    argparse.ArgumentParser(prog="python -m efp", description=__doc__).parse_args()
    world, field = _world(), _heat_flux()
    expected = math.fsum(field.ravel().tolist())
    rows = _rows(world, field, expected)
    passed = all(row.agrees for row in rows)
    if world is None or world.rank == 0:
        efp.show_config()
        is_real = world is not None and world.size > 1
        kind = "real ranks" if is_real else "ranks simulated in one process; use mpiexec for real"
        print(f"\nNet heat flux in watts over {field.size:,} cells ({kind})\n")
        print(f"{'ranks':>5}{'NumPy + Allreduce':>24}{'time':>12}{'efp':>24}{'time':>12}")
        for row in rows:
            print(
                f"{row.ranks:5}{row.inexact!r:>24}{row.inexact_seconds * 1e6:9.0f} us"
                f"{row.exact!r:>24}{row.exact_seconds * 1e6:9.0f} us"
                + ("" if row.agrees else "  WRONG")
            )
        verdict = "OK: efp gave these bits" if passed else "FAILED: efp did not give these bits"
        print(f"\nThe exact sum is {expected!r}. {verdict} on every rank count.")
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
