"""The xarray accessor beside the fastest of xarray's back ends, in memory and through Dask.

The field is monthly, and everything has one thread. ``cluster.py`` has the same calls on files.
"""

import argparse
import functools
import re
from concurrent.futures import ProcessPoolExecutor

import timing

# isort: split
import dask
import dask.array as da
import numpy as np
import xarray as xr
from labelled_cases import ALONG_TIME, BACKENDS, CASES, LAT, LON, SPACE, labelled, temperatures

import efp

dask.config.set(scheduler="synchronous")


def compute(way, operands):
    result = way(*operands)
    return result.compute() if result.chunks else result


def fastest_backend(call):
    seconds = {}
    for name, options in BACKENDS.items():
        with xr.set_options(**options):
            seconds |= timing.race({name: call}, budget=0.01)
    return min(seconds, key=seconds.get)


def compare(title, field, cases, pattern):
    print(f"\n{title:28}{'efp ms':>10}{'xarray ms':>11}  ratio  back end, and tasks for each")
    ratios, chosen = [], {}
    for label, case in cases.items():
        if not re.search(pattern, label):
            continue
        operands, ways = case.arrange(field), {"efp": case.efp, "xarray": case.xarray}
        calls = {name: functools.partial(compute, way, operands) for name, way in ways.items()}
        chosen[label] = backend = fastest_backend(calls["xarray"])
        with xr.set_options(**BACKENDS[backend]):
            ours, theirs = timing.race(calls, budget=0.05).values()
            tasks = [len(x(*operands).__dask_graph__()) for x in ways.values() if field.chunks]
        ratios.append(theirs / ours)
        times = f"{ours * 1e3:10.3f}{theirs * 1e3:11.3f}"
        print(f"  {label:26}{times}{ratios[-1]:6.1f}x  {backend}", *tasks, flush=True)
    if ratios:
        print(f"  {'geometric mean':47}{np.exp(np.mean(np.log(ratios))):6.1f}x")
    return chosen


def peak_megabytes(label, backend, steps, chunk):
    """This process's growth, on data that is made as it is needed and a result that is dropped."""
    case = CASES[label]

    def run(steps):
        shape = (chunk, len(LAT), len(LON))
        blocks = (dask.delayed(temperatures)(chunk, seed) for seed in range(steps // chunk))
        field = labelled(da.concatenate([da.from_delayed(x, shape, "f4") for x in blocks]))
        with xr.set_options(**BACKENDS.get(backend, {})):
            (case.xarray if backend else case.efp)(*case.arrange(field)).max().compute()

    run(max(24, chunk))
    return timing.peak_growth(functools.partial(run, steps)) / 1e6


def compare_memory(backends, steps, chunk):
    print(f"\n{'peak growth, MB':28}{'efp':>10}{'xarray':>11}")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
        for label, backend in backends.items():
            runs = [fresh.submit(peak_megabytes, label, x, steps, chunk) for x in (None, backend)]
            print(f"  {label:26}{runs[0].result():10.0f}{runs[1].result():11.0f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["small", "eager", "dask"], help="or memory")
    parser.add_argument("--only", default="", metavar="PATTERN", help="of the cases' names")
    parser.add_argument("--steps", type=int, default=48, help="months in the field")
    parser.add_argument("--chunk", type=int, default=12, help="months in a Dask chunk")
    options = parser.parse_args()
    efp.show_config()
    field = labelled(temperatures(options.steps))
    if "small" in options.parts:
        series = labelled(temperatures(100))[:, 0, 0].drop_vars(SPACE).copy()
        compare("100 elements", series, ALONG_TIME, options.only)
    if "eager" in options.parts:
        compare("in memory", field, CASES, options.only)
    if {"dask", "memory"} & {*options.parts}:
        backends = compare("through Dask", field.chunk(time=options.chunk), CASES, options.only)
        if "memory" in options.parts:
            compare_memory(backends, 20 * options.steps, options.chunk)


if __name__ == "__main__":
    main()
