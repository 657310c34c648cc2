"""The other rank of shared_job.f90, with twice its values."""

import contextlib
import sys

import numpy as np
from mpi4py import MPI

import efp

world = MPI.COMM_WORLD
assert world.size == 2
assert efp.allreduce([2.0 * i for i in range(1, 3001)], world) == [3 * i for i in range(1, 3001)]
assert efp.allreduce(list(np.float32([2, 4, 6])), world) == [3, 6, 9]
layers = efp.iallreduce([efp.accumulate(2.0 * i) for i in range(1, 21)], world, capacity=20).wait()
assert list(map(float, layers)) == [3 * i for i in range(1, 21)]
pair = efp.iallreduce([x + x for x in layers[:2]], world).wait()
assert list(map(float, pair)) == [9, 18]
with contextlib.suppress(TypeError):
    efp.allreduce("one", world)
sys.stdout.write("passed\n")
