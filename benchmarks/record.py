"""Keeps efp's time for each row of wide.py in a file, and compares another build with it.

``time_row`` is a function from a seed to the row's description and efp's seconds.
"""

import json
import statistics
from pathlib import Path

from efp import _core

LOST = 2 / 3  # of the recorded speed
RETRIES = 3


def write(path, limits, seeds, time_row):
    rows = {seed: time_row(seed) for seed in seeds}
    record = {"kernel": _core.kernel(), "limits": limits, "rows": rows}
    Path(path).write_text(json.dumps(record))
    print(f"recorded {len(rows)} rows on kernel {_core.kernel()}")


def read(path):
    """The limits that the rows were drawn with, and the rows by seed."""
    record = json.loads(Path(path).read_text())
    print(f"kernel {_core.kernel()}, against a record of kernel {record['kernel']}", flush=True)
    return record["limits"], {int(seed): row for seed, row in record["rows"].items()}


def compare(rows, time_row, function_of):
    def speedup(seed):
        text, seconds = time_row(seed)
        if text != rows[seed][0]:
            raise SystemExit(f"the record is of other rows: it has\n{rows[seed][0]}\nfor\n{text}")
        return rows[seed][1] / seconds

    # The means take only first timings, since to repeat the slow rows alone would flatter them.
    first = {seed: speedup(seed) for seed in rows}
    best = dict(first)
    for _ in range(RETRIES):
        best |= {seed: max(ratio, speedup(seed)) for seed, ratio in best.items() if ratio < LOST}
    print(f"\ntimes faster than the record\n{'function':28}{'rows':>5}{'mean':>7}{'worst':>7}")
    for name in [*sorted(set(map(function_of, rows))), "all"]:
        if seeds := [seed for seed in rows if name in (function_of(seed), "all")]:
            mean = statistics.geometric_mean(first[seed] for seed in seeds)
            print(f"{name:28}{len(seeds):5}{mean:7.2f}{min(best[seed] for seed in seeds):7.2f}")
    lost = sorted((seed for seed in rows if best[seed] < LOST), key=best.get)
    print(f"\nrows that lost over a third: {len(lost)} of {len(rows)} (target 0)")
    for seed in lost:
        text, seconds = rows[seed]
        print(
            f"{text}{seconds * 1e6:10.1f} to {seconds / best[seed] * 1e6:.1f} us  {best[seed]:.2f}"
        )
