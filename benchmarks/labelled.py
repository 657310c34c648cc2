"""The xarray accessor beside the fastest of xarray's back ends, in memory and through Dask.

The field is monthly float32 on a one-degree grid, with land as NaN. Everything has one thread.
"""

import argparse
import functools
from concurrent.futures import ProcessPoolExecutor

import timing

# isort: split
import dask
import dask.array as da
import numpy as np
import xarray as xr

import efp
import efp.xarray

LAT = np.linspace(-89.5, 89.5, 180)
LON = np.arange(0.5, 360)
SPACE = ("lat", "lon")
AREA = xr.DataArray(np.cos(np.deg2rad(LAT))[:, None] + 0 * LON, {"lat": LAT, "lon": LON})
REGIONS = ((AREA.lat + 90) // 20 * 100 + AREA.lon // 30).rename("region")
BACKENDS = {
    name: {f"use_{x}": x in name for x in ("flox", "numbagg", "bottleneck")}
    for name in ("none", "flox", "flox, numbagg", "bottleneck")
}
# Each takes the field or its accessor.
CASES = {
    "climatology": lambda of: of.groupby("time.month").mean(),
    "resample": lambda of: of.resample(time="YS").mean(),
    "regions": lambda of: of.groupby(REGIONS).mean(),
    "bins": lambda of: of.groupby_bins("lat", np.arange(-90, 91, 15)).mean(SPACE),
    "coarsen": lambda of: of.coarsen(lat=3, lon=4).mean(),
    "rolling": lambda of: of.rolling(time=13, center=True, min_periods=6).mean(),
    "weighted mean": lambda of: of.weighted(AREA).mean(SPACE),
}
SMALL_CASES = {
    "mean": lambda of: of.mean(),
    "std over time": lambda of: of.std("time"),
    "cumsum": lambda of: of.cumsum("time"),
    "groupby": CASES["climatology"],
    "resample": CASES["resample"],
    "coarsen": lambda of: of.coarsen(time=4).mean(),
    "rolling": CASES["rolling"],
    "weighted mean": lambda of: of.weighted(xr.DataArray(np.ones(100), dims="time")).mean(),
}
dask.config.set(scheduler="synchronous")


def temperatures(steps, seed=0):
    """About a third of the cells are on land."""
    values = np.random.default_rng(seed).random((steps, len(LAT), len(LON)), "f4")
    is_land = np.sin(np.deg2rad(3 * LON)) * np.cos(np.deg2rad(2 * LAT))[:, None] > 0.25
    values *= np.where(is_land, np.nan, 30).astype("f4")
    values += np.float32(273)
    return values


def labelled(values):
    time = xr.date_range("1900", periods=len(values), freq="MS")
    return xr.DataArray(values, {"time": time, "lat": LAT, "lon": LON})


def compute(case, of):
    result = case(of)
    return result if result.chunks is None else result.compute()


def fastest_backend(case, field):
    seconds = {}
    for name, options in BACKENDS.items():
        with xr.set_options(**options):
            seconds |= timing.race({name: functools.partial(compute, case, field)}, budget=0.02)
    return min(seconds, key=seconds.get)


def compare(title, field, cases):
    print(f"\n{title:24}{'efp ms':>10}{'xarray ms':>11}  ratio  back end, and tasks for each")
    ratios, chosen = [], {}
    for label, case in cases.items():
        chosen[label] = backend = fastest_backend(case, field)
        with xr.set_options(**BACKENDS[backend]):
            owners = {"efp": field.efp, "xarray": field}
            calls = {name: functools.partial(compute, case, of) for name, of in owners.items()}
            ours, theirs = timing.race(calls, budget=0.1).values()
            tasks = [len(case(of).data.dask) for of in owners.values() if field.chunks]
        ratios.append(theirs / ours)
        times = f"{ours * 1e3:10.3f}{theirs * 1e3:11.3f}"
        print(f"  {label:22}{times}{ratios[-1]:6.1f}x  {backend}", *tasks, flush=True)
    print(f"  {'geometric mean':43}{np.exp(np.mean(np.log(ratios))):6.1f}x")
    return chosen


def peak_megabytes(label, backend, steps, chunk):
    """This process's growth, on data that is made as it is needed and a result that is dropped."""

    def run(steps):
        shape = (chunk, len(LAT), len(LON))
        blocks = (dask.delayed(temperatures)(chunk, seed) for seed in range(steps // chunk))
        field = labelled(da.concatenate([da.from_delayed(x, shape, "f4") for x in blocks]))
        with xr.set_options(**BACKENDS.get(backend, {})):
            CASES[label](field if backend else field.efp).data.max().compute()

    run(max(24, chunk))
    return timing.peak_growth(functools.partial(run, steps)) / 1e6


def compare_memory(backends, steps, chunk):
    print(f"\n{'peak growth, MB':24}{'efp':>10}{'xarray':>11}")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
        for label, backend in backends.items():
            runs = [fresh.submit(peak_megabytes, label, x, steps, chunk) for x in (None, backend)]
            print(f"  {label:22}{runs[0].result():10.0f}{runs[1].result():11.0f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["small", "eager", "dask", "memory"])
    parser.add_argument("--steps", type=int, default=240, help="months in the field")
    parser.add_argument("--chunk", type=int, default=24, help="months in a Dask chunk")
    options = parser.parse_args()
    efp.show_config()
    field = labelled(temperatures(options.steps))
    if "small" in options.parts:
        compare("100 elements", field[:100, 0, 0].drop_vars(SPACE).copy(), SMALL_CASES)
    if "eager" in options.parts:
        compare("in memory", field, CASES)
    if "dask" in options.parts:
        backends = compare("through Dask", field.chunk(time=options.chunk), CASES)
        if "memory" in options.parts:
            compare_memory(backends, 4 * options.steps, options.chunk)


if __name__ == "__main__":
    main()
