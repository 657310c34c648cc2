"""A communicator from an MPI-4 session, in a program that never calls MPI_Init."""

import os
import sys

import mpi4py
import numpy as np

import efp

mpi4py.rc.initialize = False
from mpi4py import MPI  # noqa: E402

try:
    session = MPI.Session.Init()
except NotImplementedError:
    print("no sessions")
    sys.exit()
group = session.Create_group("mpi://WORLD")
comm = MPI.Intracomm.Create_from_group(group)
assert comm.size == int(os.environ["EXPECTED_RANKS"])
assert efp.sum([1e16, 1.0, -1e16], comm=comm) == comm.size
assert efp.iallreduce(1.0, comm).wait() == comm.size
assert set(efp.allreduce(np.ones(1000), comm)) == {comm.size}
every_second = MPI.DOUBLE.Create_vector(2, 1, 2)
assert efp.sum([1.0, 9.0, 2.0], where=efp.Blocks.from_datatype(every_second)) == 3
every_second.Free()
alone = comm.Split(comm.rank)
assert efp.allreduce(1.0, alone) == 1
efp.iallreduce(1.0, comm)  # dropped
if comm.rank == 0:
    print(f"checks passed on {comm.size} ranks")
for handle in (alone, comm, group):
    handle.Free()
session.Finalize()
