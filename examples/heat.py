"""One rank of a heat budget. It can share a job with heat.c and heat.f90."""

import sys

import numpy as np
from mpi4py import MPI

import efp

world = MPI.COMM_WORLD
cells = np.arange(world.rank, 30000, world.size)
flux = np.ldexp((cells * 7919 % 2001 - 1000) / 7.0, cells % 41 - 20)
area = 1e9 / (1 + cells % 97)

# Exact totals do not depend on how the cells are shared out.
totals = efp.allreduce([efp.accumulate(flux), efp.accumulate(flux, weights=area)], world)
sums = [total.value() for total in totals]

# Plain numbers, one from each rank, are rounded once.
sums += efp.allreduce([flux[0], area[0]], world)

# One write, so that the lines of different ranks do not mix.
sys.stdout.write(f"Python {np.array(sums, '>f8').tobytes().hex(' ', 8).upper()}\n")
