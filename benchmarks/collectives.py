"""Time the collectives beside MPI's own: mpiexec -n 2 python benchmarks/collectives.py"""

import time
import tracemalloc

import timing  # noqa: F401, for one thread

# isort: split
import numpy as np
from mpi4py import MPI

import efp

comm = MPI.COMM_WORLD
rng = np.random.default_rng(comm.rank)


def seconds(calls, repeats):
    """The best time for one of each call, on the slowest rank. The calls take turns."""
    best = np.full(len(calls), np.inf)
    for _ in range(15):
        for i, call in enumerate(calls):
            comm.Barrier()
            start = time.perf_counter()
            for _ in range(repeats):
                call()
            best[i] = min(best[i], comm.allreduce(time.perf_counter() - start, MPI.MAX) / repeats)
    return best


def show(text):
    if comm.rank == 0:
        print(text, flush=True)


def compare(title, plain, cases, repeats):
    base, *times = seconds([plain, *cases.values()], repeats)
    show(f"\n{title:<48}{base * 1e6:10.1f} us")
    for name, taken in zip(cases, times, strict=True):
        show(f"  {name:<46}{taken * 1e6:10.1f} us {taken / base:6.2f} x its time")


def pieces():
    for size in (10, 1000, 100_000, 10_000_000):
        x, repeats = rng.standard_normal(size), max(1, 100_000 // max(size, 1000))
        total = np.empty(1)
        cases = {
            "efp.sum(x, comm=comm)": lambda x=x: efp.sum(x, comm=comm),
            "x.sum(), then comm.Allreduce": lambda x=x, total=total: comm.Allreduce(
                x.sum(keepdims=True), total
            ),
        }
        compare(
            f"comm.allreduce(x.sum()), {size} values a rank",
            lambda x=x: comm.allreduce(x.sum()),
            cases,
            repeats,
        )
    field = rng.standard_normal((3000, 2000), np.float32)
    weights = rng.random(field.shape, np.float32)

    added = comm.allreduce

    pairs = {
        "mean over axis 0": (
            lambda: added(field.sum(0)) / 6000,
            lambda: efp.mean(field, 0, comm=comm),
        ),
        "mean over axis 1": (
            lambda: added(field.sum(1)) / 4000,
            lambda: efp.mean(field, 1, comm=comm),
        ),
        "weighted sum": (
            lambda: added((field * weights).sum()),
            lambda: efp.sum(field, weights=weights, comm=comm),
        ),
        "var": (
            lambda: added(((field - added(field.sum()) / 12e6) ** 2).sum()) / 12e6,
            lambda: efp.var(field, comm=comm),
        ),
        "dot": (
            lambda: added(field.ravel() @ weights.ravel()),
            lambda: efp.dot(field.ravel(), weights.ravel(), comm=comm),
        ),
    }
    for name, (plain, exact) in pairs.items():
        compare(f"NumPy's {name}, 6e6 float32 a rank", plain, {"efp": exact}, 1)


def solver_calls():
    x, w = rng.standard_normal(100), rng.random(100)
    one, two, total, totals = np.empty(1), np.empty(2), np.empty(1), np.empty(2)

    def plain_sum():
        one[0] = x.sum()
        comm.Allreduce(one, total)
        return total[0]

    def plain_mean():
        two[0], two[1] = x @ w, w.sum()
        comm.Allreduce(two, totals)
        return totals[0] / totals[1]

    def plain_dot():
        one[0] = x @ w
        comm.Allreduce(one, total)
        return total[0]

    pairs = {
        "sum": (plain_sum, lambda: efp.sum(x, comm=comm)),
        "weighted mean": (plain_mean, lambda: efp.mean(x, weights=w, comm=comm)),
        "dot": (plain_dot, lambda: efp.dot(x, w, comm=comm)),
    }
    for name, (plain, exact) in pairs.items():
        compare(f"{name} of 100 values, buffer Allreduce", plain, {"efp": exact}, 300)


def few_totals():
    array = rng.standard_normal(16)
    floats = array.tolist()
    named = {f"total {i}": value for i, value in enumerate(floats)}
    totals = efp.accumulate(rng.standard_normal((16, 100)), axis=1)
    separate = list(totals)
    pairs = [(array[i : i + 1], np.empty(1)) for i in range(16)]

    def one_by_one():
        for value, result in pairs:
            comm.Allreduce(value, result)

    cases = {
        "allreduce, list of 16 floats": lambda: efp.allreduce(floats, comm),
        "allreduce, dict of 16 floats": lambda: efp.allreduce(named, comm),
        "allreduce, array of 16": lambda: efp.allreduce(array, comm),
        "allreduce, accumulator of 16": lambda: efp.allreduce(totals, comm),
        "allreduce, list of 16 accumulators": lambda: efp.allreduce(separate, comm),
        "iallreduce and wait, list of 16 floats": lambda: efp.iallreduce(floats, comm).wait(),
    }
    compare("16 calls of comm.Allreduce", one_by_one, cases, 100)


def large_array():
    values, out = rng.standard_normal(1_000_000), np.empty(1_000_000)
    totals = efp.accumulate(values, axis=())
    cases = {
        "allreduce into out": lambda: efp.allreduce(values, comm, out=out),
        "comm.Allreduce into a new array": lambda: comm.Allreduce(values, np.empty_like(values)),
        "allreduce into a new array": lambda: efp.allreduce(values, comm),
        "reduce": lambda: efp.reduce(values, comm),
        "reduce_scatter": lambda: efp.reduce_scatter(values, comm),
        "scan": lambda: efp.scan(values, comm),
        "allreduce of an accumulator": lambda: efp.allreduce(totals, comm),
    }
    compare("comm.Allreduce of 1e6 float64", lambda: comm.Allreduce(values, out), cases, 2)
    tracemalloc.start()
    efp.allreduce(values, comm, out=out)
    show(f"  arrays beside input and output: {tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB")
    tracemalloc.stop()


if __name__ == "__main__":
    show(f"{comm.size} ranks of {MPI.get_vendor()[0]}")
    pieces()
    solver_calls()
    few_totals()
    large_array()
