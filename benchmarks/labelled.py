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


def make_field(steps, levels, rng):
    """Temperatures with about a third of the cells on land. ``rng`` is NumPy's or Dask's."""
    values = rng((steps, levels, len(LAT), len(LON)))
    is_land = np.sin(np.deg2rad(3 * LON)) * np.cos(np.deg2rad(2 * LAT))[:, None] > 0.25
    values *= np.where(is_land, np.nan, 30).astype("f4")
    values += np.float32(273)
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


def peak_chunks(steps, levels, chunk, case):
    """This process's growth in chunks for each worker, on data that is made as it is needed."""
    rng = functools.partial(da.random.default_rng(0).random, dtype="f4", chunks=(chunk, -1, -1, -1))
    field, volume = make_field(steps, levels, rng), make_volume(levels)
    before = resident_bytes("VmRSS")
    exact(field, volume, *case)
    return (resident_bytes("VmHWM") - before) / (field[:chunk].nbytes * WORKERS)


def report_memory(levels, chunk):
    print(f"\npeak, in chunks of {chunk} steps for each worker: 120 steps, 1200 steps")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
        for label, case in CASES.items():
            peaks = [fresh.submit(peak_chunks, n, levels, chunk, case) for n in (120, 1200)]
            print(f"  {label:26}", *(f"{peak.result():8.1f}" for peak in peaks), flush=True)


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
        rng = functools.partial(np.random.default_rng(0).random, dtype="f4")
        field, volume = make_field(120, options.levels, rng), make_volume(options.levels)
        compare("seconds, in memory", field, volume, 5, options.repeats)
        for chunk in options.chunks:
            lazy = field.chunk(time=chunk)
            compare(f"Dask, chunks of {chunk} steps", lazy, volume, 2, options.repeats)
    if options.only != "speed":
        for chunk in options.chunks:
            report_memory(options.levels, chunk)


if __name__ == "__main__":
    main()
