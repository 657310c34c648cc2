"""The xarray accessor beside xarray's own methods, in memory and on Dask's threaded scheduler.

The field is float32 of shape (120, 50, 180, 360) with land as NaN; --levels makes it smaller.
xarray is timed with NumPy, bottleneck and numbagg, and the ratio is to the fastest of them.
"""

import argparse
import functools
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import dask
import dask.array as da
import dask.system
import numpy as np
import xarray as xr

import efp
import efp.xarray

DIMS = ("time", "depth", "lat", "lon")
SPACE = DIMS[1:]
LAT = np.linspace(-89.5, 89.5, 180)
LON = np.arange(0.5, 360)
WORKERS = dask.system.CPU_COUNT
BACKENDS = {
    "NumPy": {"use_bottleneck": False, "use_numbagg": False},
    "bottleneck": {"use_bottleneck": True, "use_numbagg": False},
    "numbagg": {"use_bottleneck": False, "use_numbagg": True},
}
# The method, its dimensions, and whether it is weighted.
CASES = {
    "mean over time": ("mean", "time", False),
    "mean over space": ("mean", SPACE, False),
    "weighted mean": ("mean", SPACE, True),
    "weighted std": ("std", SPACE, True),
}


def temperatures(shape, seed=0):
    """About a third of the cells are on land."""
    values = np.random.default_rng(seed).random(shape, "f4")
    is_land = np.sin(np.deg2rad(3 * LON)) * np.cos(np.deg2rad(2 * LAT))[:, None] > 0.25
    values *= np.where(is_land, np.nan, 30).astype("f4")
    values += np.float32(273)
    return values


def labelled(values):
    return xr.DataArray(values, {"lat": LAT, "lon": LON}, DIMS)


def make_volume(levels):
    area = xr.DataArray(np.cos(np.deg2rad(LAT)), {"lat": LAT}) * xr.DataArray(
        LON * 0 + 1, dims="lon"
    )
    return xr.DataArray(np.geomspace(10, 200, levels), dims="depth") * area


def exact(field, volume, method, dim, is_weighted):
    return getattr(field.efp, method)(dim, weights=volume if is_weighted else None).compute()


def native(field, volume, method, dim, is_weighted):
    return getattr(field.weighted(volume) if is_weighted else field, method)(dim).compute()


def best_time(call, repeats):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def compare(title, field, volume, target, repeats):
    print(f"\n{title:28}{'efp':>8}", *(f"{name:>10}" for name in BACKENDS), "  ratio  target")
    for label, case in CASES.items():
        ours = best_time(functools.partial(exact, field, volume, *case), repeats)
        theirs = []
        for options in BACKENDS.values():
            with xr.set_options(**options):
                native(field[:2], volume, *case)  # numbagg compiles on its first call
                theirs.append(best_time(functools.partial(native, field, volume, *case), repeats))
        ratio = min(theirs) / ours
        verdict = f"{ratio:6.1f}x {target:6}x{'' if ratio >= target else '  MISSED'}"
        print(f"  {label:26}{ours:8.3f}", *(f"{t:10.3f}" for t in theirs), verdict, flush=True)


def resident_bytes(field):
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(1024 * int(line.split()[1]) for line in lines if line.startswith(field))


def peak_chunks(reduce, steps, levels, chunk, case):
    """This process's growth in chunks for each worker, on data that is made as it is needed."""
    shape = (chunk, levels, len(LAT), len(LON))
    blocks = (dask.delayed(temperatures)(shape, seed) for seed in range(steps // chunk))
    field = labelled(da.concatenate([da.from_delayed(block, shape, "f4") for block in blocks]))
    volume = make_volume(levels)
    reduce(labelled(da.ones((2, 1, *shape[2:]), dtype="f4", chunks=180)), make_volume(1), *case)
    before = resident_bytes("VmRSS")
    reduce(field, volume, *case)
    return (resident_bytes("VmHWM") - before) / (field[:chunk].nbytes * WORKERS)


def report_memory(levels, chunk):
    runs = {"efp": (exact, 120), "efp, 10x": (exact, 1200), "xarray, 10x": (native, 1200)}
    print(f"\n{f'peak {chunk}-step chunks a worker':28}", *(f"{name:>12}" for name in runs))
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
        for label, case in CASES.items():
            peaks = [fresh.submit(peak_chunks, *run, levels, chunk, case) for run in runs.values()]
            print(f"  {label:26}", *(f"{peak.result():12.1f}" for peak in peaks), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--levels", type=int, default=50, help="of the field (default 50)")
    parser.add_argument("--chunks", type=int, nargs="+", default=[12, 1], help="steps in a chunk")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", choices=["speed", "memory"])
    options = parser.parse_args()
    efp.show_config()
    print(f"xarray {xr.__version__}, Dask {dask.__version__}, {WORKERS} workers")
    if options.only != "memory":
        field = labelled(temperatures((120, options.levels, len(LAT), len(LON))))
        volume = make_volume(options.levels)
        compare("seconds, in memory", field, volume, 5, options.repeats)
        for chunk in options.chunks:
            lazy = field.chunk(time=chunk)
            compare(f"Dask, chunks of {chunk} steps", lazy, volume, 2, options.repeats)
    if options.only != "speed":
        for chunk in options.chunks:
            report_memory(options.levels, chunk)


if __name__ == "__main__":
    main()
