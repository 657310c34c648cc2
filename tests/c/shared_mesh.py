"""One rank's piece of a mesh, which ranks of shared_mesh.c and shared_mesh.f90 may share.

Each prints its rank and the bits of five results for each node, which run_layers.py checks.
"""

import contextlib
import sys

import numpy as np


def piece(rank):
    """The global ids, and each term's node, value and weight."""
    global_ids = np.array([node * 2**40 for node in range(11, -1, -1) if node % (rank + 2) != 1])
    k = np.arange(200)
    values = np.ldexp(((k * 7919 + rank * 31) % 2001 - 1000) / 7.0, k % 41 * 5 - 100)
    return global_ids, (k * 7 + rank) % len(global_ids), values, 1e9 / (1 + k % 97)


def starts_of(rows):
    """Of a sparse matrix whose columns and entries are the terms' nodes and weights."""
    return np.arange(rows + 1) * 200 // rows


def main():
    from mpi4py import MPI
    from scipy.sparse import csr_array

    import efp

    world = MPI.COMM_WORLD
    global_ids, nodes, values, weights = piece(world.rank)
    shared = efp.SharedIds(global_ids, world)
    with contextlib.suppress(ValueError, efp.RankError):  # rank 1 has an id that is too large
        efp.sum(values, by=nodes + (world.rank == 1), comm=shared)
        sys.exit("a bad id was taken")
    totals = efp.accumulate(values, by=nodes, groups=len(shared))
    matrix = csr_array((weights, nodes, starts_of(len(shared))))
    results = [
        efp.sum(values, by=nodes, comm=shared),
        efp.sum(values, by=nodes, weights=weights, comm=shared),
        efp.allreduce(values[: len(shared)], shared),
        efp.allreduce(totals, shared).value(),
        efp.sum(values[: len(shared)], weights=matrix, comm=shared),
    ]
    sys.stdout.write(f"{world.rank} {np.array(results, '>f8').tobytes().hex(' ', 8).upper()}\n")


if __name__ == "__main__":
    main()
