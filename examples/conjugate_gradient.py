"""A conjugate-gradient solve whose iterates have the same bits on any number of ranks.

    mpiexec -n 3 python examples/conjugate_gradient.py

The matrix is a one-dimensional diffusion operator. Applying it is the same arithmetic wherever
the grid is cut, so the dot products are all that could depend on the rank count.
"""

import hashlib

import numpy as np
from mpi4py import MPI

import efp

POINTS = 5000
comm = MPI.COMM_WORLD
counts, starts = efp.partition(POINTS, comm.size)
index = starts[comm.rank] + np.arange(counts[comm.rank])
left = comm.rank - 1 if comm.rank > 0 else MPI.PROC_NULL
right = comm.rank + 1 if comm.rank + 1 < comm.size else MPI.PROC_NULL


def apply_matrix(x):
    padded = np.concatenate([[0.0], x, [0.0]])
    comm.Sendrecv(x[-1:], right, recvbuf=padded[:1], source=left)
    comm.Sendrecv(x[:1], left, recvbuf=padded[-1:], source=right)
    return (2.5 + index % 7 / 10) * x - padded[:-2] - padded[2:]


residual = (index * index % 101 - 50) / 7
solution, direction = np.zeros_like(residual), residual.copy()
squared = efp.dot(residual, residual, comm=comm)
for step in range(1, 100):
    product = apply_matrix(direction)
    length = squared / efp.dot(direction, product, comm=comm)
    solution += length * direction
    residual -= length * product
    previous, squared = squared, efp.dot(residual, residual, comm=comm)
    direction = residual + squared / previous * direction

    pieces = comm.gather(solution)
    if comm.rank == 0:
        digest = hashlib.sha256(np.concatenate(pieces)).hexdigest()[:16]
        print(f"step {step:2}  squared residual {squared:.17e}  iterate {digest}")
    if squared < 1e-18:
        break
if comm.rank == 0:
    print(f"converged on {comm.size} ranks" if squared < 1e-18 else "did not converge")
