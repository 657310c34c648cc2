"""One rank's iallreduce fails and that rank ends. The others must still hear of it."""

import time

from common import fails_on
from mpi4py import MPI

import efp

world = MPI.COMM_WORLD
time.sleep(0.2 * bool(world.rank))
with fails_on(world, 0, TypeError):
    efp.iallreduce(1.0 if world.rank else "one", world).wait()
if world.rank == 1:
    print(f"checks passed on {world.size} ranks")
