"""The accessor beside xarray's own methods, on netCDF files and a cluster of two workers.

Each file has a year of days. A time runs from the call until the whole result is in the workers'
memory. The CPU time is that of the workers, the scheduler and the client together.
"""

import argparse
import contextlib
import re
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import timing  # noqa: F401

# isort: split
import numpy as np
import xarray as xr
from dask.base import tokenize
from distributed import Client, LocalCluster, wait
from labelled_cases import AREA, BACKENDS, CASES, labelled, temperatures

import efp

DAYS = 365
CLOSE = 1.25  # times that differ by less are taken again


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # that went from one worker to the other
    tasks: int


def files_in(folder, megabytes):
    """Those that are there already are kept."""
    years = max(round(megabytes * 1e6 / (4 * DAYS * AREA.size)), 2)
    paths = [Path(folder, f"{1901 + i}.nc") for i in range(years)]
    for i, path in enumerate(paths):
        if not path.exists():
            start = np.datetime64("1901-01-01") + i * DAYS
            labelled(temperatures(DAYS, i), start, "D").to_netcdf(path)
    return paths


def worker_counters(dask_worker):
    moved = dask_worker.transfer_outgoing_bytes_total
    return time.process_time(), moved / 1e6, dask_worker.state.executed_count


def cost_of(client, way, operands, backend="none"):
    def counters():
        return np.sum([*client.run(worker_counters).values(), (time.process_time(), 0, 0)], 0)

    while any(client.has_what().values()):  # the last result is still being dropped
        time.sleep(0.005)
    before, start = counters(), time.perf_counter()
    with xr.set_options(**BACKENDS[backend]):
        result = way(*operands).persist()
    for future in wait(result).done:
        if future.status != "finished":
            future.result()
    return Cost(time.perf_counter() - start, *(counters() - before))


def fastest_backend(client, case, field, order):
    """Those that give different graphs race on a few chunks, twice if they may have to compile."""
    steps = min(max(8 * field.chunks[0][0], 60), 2 * DAYS)
    operands, graphs = case.arrange(field[:steps]), {}
    for name, options in BACKENDS.items():
        with xr.set_options(**options):
            graphs.setdefault(tokenize(case.xarray(*operands).__dask_keys__()), name)
    if len(graphs) == 1:
        return "none"

    def seconds(name):
        turns = range(2 if "flox" in name else 1)
        try:
            return min(order(cost_of(client, case.xarray, operands, name)) for _ in turns)
        except ValueError:  # bottleneck fails on chunks that are shorter than a window
            return np.inf

    return min(graphs.values(), key=seconds)


def compare(client, case, field, order):
    backend, operands = fastest_backend(client, case, field, order), case.arrange(field)
    ours, theirs = [], []
    for _ in range(2):
        ours.append(cost_of(client, case.efp, operands))
        theirs.append(cost_of(client, case.xarray, operands, backend))
        best = min(ours, key=order), min(theirs, key=order)
        if order(best[1]) > CLOSE * order(best[0]):
            break
    return *best, backend


def merely_read(x):
    return x.data.map_blocks(lambda chunk: chunk[:1, :1, :1].copy(), chunks=(1, 1, 1))


def row(label, chunk, ours, theirs, backend):
    ratios = theirs.seconds / ours.seconds, theirs.cpu_seconds / ours.cpu_seconds
    return (
        f"{label:26}{chunk:5}{ours.seconds:7.2f}{theirs.seconds:7.2f}{ratios[0]:6.2f}x"
        f"{ours.cpu_seconds:8.2f}{theirs.cpu_seconds:7.2f}{ratios[1]:6.2f}x"
        f"{ours.tasks:7.0f}{theirs.tasks:7.0f}{ours.megabytes:7.0f}{theirs.megabytes:7.0f}"
        f"  {backend}"
    )


def run(client, paths, options):
    def order(cost):
        return cost.cpu_seconds if options.cpu else cost.seconds

    heading = (
        f"{'':31}{'seconds':>14}{'CPU seconds':>22}{'tasks':>21}{'MB moved':>14}\n"
        f"{'':26}steps{'    efp xarray  ratio':21}{'     efp xarray  ratio':22}"
        + "    efp xarray"
        * 2
    )
    rows = []
    for chunk in options.chunks:
        with xr.open_mfdataset(paths, chunks={"time": chunk}) as data:
            field = data.temp
            for case in (CASES["mean over time"], CASES["climatology"]):  # the workers' imports
                for way in (case.efp, case.xarray):
                    cost_of(client, way, [field[: 2 * DAYS]], "flox")
            read = min((cost_of(client, merely_read, [field]) for _ in range(2)), key=order)
            print(
                f"\nMerely reading {field.nbytes / 1e6:.0f} MB in chunks of {chunk} steps takes "
                f"{read.seconds:.2f} s, and {read.cpu_seconds:.2f} s of CPU.\n{heading}"
            )
            for label, case in CASES.items():
                if re.search(options.pattern, label):
                    ours, theirs, backend = compare(client, case, field, order)
                    rows.append(
                        (order(theirs) / order(ours), row(label, chunk, ours, theirs, backend))
                    )
                    print(rows[-1][1], flush=True)
    print(f"\nWorst first.\n{heading}", *(text for _, text in sorted(rows)), sep="\n")
    print(f"geometric mean {np.exp(np.mean(np.log([ratio for ratio, _ in rows]))):.2f}x")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="of the cases' names")
    parser.add_argument("--megabytes", type=float, default=1000)
    parser.add_argument("--chunks", type=int, nargs="+", default=[DAYS, 30], help="their steps")
    parser.add_argument("--folder", type=Path, help="keeps the files, for the next run")
    parser.add_argument("--cpu", action="store_true", help="go by CPU time, on a busy machine")
    options = parser.parse_args()
    efp.show_config()
    with contextlib.ExitStack() as stack:
        folder = options.folder or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.mkdir(parents=True, exist_ok=True)
        paths = files_in(folder, options.megabytes)
        cluster = LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            silence_logs="CRITICAL",
        )
        run(stack.enter_context(Client(stack.enter_context(cluster))), paths, options)


if __name__ == "__main__":
    main()
