"""A tracer carried round a doubly periodic basin, with a river, and its conservation budget.

The output is byte for byte the same on any number of ranks, and across a restart on another::

    mpiexec -n 4 python examples/tracer.py --steps 40
    mpiexec -n 2 python examples/tracer.py --steps 20 --save restart.pickle
    mpiexec -n 3 python examples/tracer.py --steps 20 --load restart.pickle

The drift is what rounding inside the model's own steps has lost, as the sums add no error.
"""

import argparse
import pickle
from pathlib import Path

import numpy as np
from mpi4py import MPI

import efp

ROWS, COLUMNS = 50, 64
REPORT_EVERY = 10
DT = 600.0  # s
EAST, NORTH, MIXING = 0.3, 0.1, 0.05  # the share of a cell that crosses a face in one step
VOLUME = 1.7e9  # m3 in each cell
RIVER_ROW, RIVER_COLUMN = 37, 5
RIVER = {"salt": -1.3e-6, "dye": 4.1e-5}  # kg / m3 / s


def initial_fields():
    y, x = np.mgrid[:ROWS, :COLUMNS]
    bump = 1 / (1 + ((x - 20) ** 2 + (y - 25) ** 2) / 30)
    return {"salt": 35 + bump, "dye": bump}


class Basin:
    """This rank's band of rows, with one halo row on each side."""

    def __init__(self, comm, fields):
        self.comm = comm
        counts, displs = efp.partition(ROWS, comm.size)
        self.rows = range(displs[comm.rank], displs[comm.rank] + counts[comm.rank])
        self.fields = {k: np.pad(v[self.rows], ((1, 1), (0, 0))) for k, v in fields.items()}
        interior = MPI.DOUBLE.Create_subarray(
            [len(self.rows) + 2, COLUMNS], [len(self.rows), COLUMNS], [1, 0]
        )
        self.interior = efp.Blocks.from_datatype(interior)
        interior.Free()

    def exchange_halos(self, field):
        south, north = ((self.comm.rank + step) % self.comm.size for step in (-1, 1))
        self.comm.Sendrecv(field[-2], north, recvbuf=field[0], source=south)
        self.comm.Sendrecv(field[1], south, recvbuf=field[-1], source=north)

    def step(self, budget):
        for name, field in self.fields.items():
            self.exchange_halos(field)
            inside = field[1:-1]
            northward = NORTH * field[:-1] - MIXING * np.diff(field, axis=0)
            eastward = EAST * inside - MIXING * (np.roll(inside, -1, axis=1) - inside)
            inside -= np.diff(northward, axis=0) + (eastward - np.roll(eastward, 1, axis=1))
            if RIVER_ROW in self.rows:  # only the river's rank has a source
                inside[self.rows.index(RIVER_ROW), RIVER_COLUMN] += RIVER[name] * DT
                budget.source(name, RIVER[name] * DT, weights=VOLUME)

    def report(self, budget, step):
        for name, field in self.fields.items():
            budget.measure(name, field, weights=VOLUME, where=self.interior)
        report = budget.report()
        if self.comm.rank == 0:
            print(f"step {step}\n{report}\n", flush=True)

    def save(self, path, budget, step):
        bands = {name: self.comm.gather(field[1:-1]) for name, field in self.fields.items()}
        if self.comm.rank == 0:  # after a report, any one rank holds the whole budget
            fields = {name: np.concatenate(parts) for name, parts in bands.items()}
            path.write_bytes(pickle.dumps((step, fields, budget)))


def main():
    comm = MPI.COMM_WORLD
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=40, help=f"a multiple of {REPORT_EVERY}")
    parser.add_argument("--load", type=Path, help="a restart file to carry on from")
    parser.add_argument("--save", type=Path, help="the restart file to write at the end")
    options = parser.parse_args()
    if options.steps < 0 or options.steps % REPORT_EVERY:
        parser.error(f"--steps must be 0 or a positive multiple of {REPORT_EVERY}")
    if comm.size > ROWS:
        parser.error(f"the basin's {ROWS} rows are too few for {comm.size} ranks")

    if options.load:
        start, fields, budget = pickle.loads(options.load.read_bytes())
    else:
        start, fields, budget = 0, initial_fields(), efp.Budget(RIVER)
    budget.comm = comm
    basin = Basin(comm, fields)
    if not options.load:
        basin.report(budget, 0)
    for step in range(start + 1, start + options.steps + 1):
        basin.step(budget)
        if step % REPORT_EVERY == 0:
            basin.report(budget, step)
    if options.save:
        basin.save(options.save, budget, start + options.steps)


if __name__ == "__main__":
    main()
