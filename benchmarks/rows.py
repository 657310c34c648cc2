"""Times a benchmark's rows. Each is a name, a target, and a function that makes its calls."""

import argparse
import re

from timing import race

# isort: split
from efp import _core

NO_RIVALS = ("read", "xsum", "fsum")  # shown for scale; a target is against the fastest other peer


def parser_for(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("patterns", nargs="*", default=[""], help="time the rows that match any")
    parser.add_argument("--budget", type=float, default=0.25, help="seconds for each call")
    return parser


def report(rows, options):
    """Prints a line for each row, and returns each one's ratio to its fastest rival."""
    print(f"kernel {_core.kernel()}; ratios are times faster than each peer")
    print(f"{'input':68}{'ns/element':>11}{'target':>7}  ratios")
    found = {}
    for name, target, build in rows:
        if not any(re.search(pattern, name) for pattern in options.patterns):
            continue
        size, calls = build()
        seconds = race(calls, options.budget)
        own = seconds.pop("efp")
        ratios = {peer: time / own for peer, time in seconds.items()}
        found[name] = min(ratio for peer, ratio in ratios.items() if peer not in NO_RIVALS)
        is_met = found[name] >= (target or 0) or ratios.get("read", 0) >= 1 / 1.1
        notes = [f"{peer} {ratio:.2f}" for peer, ratio in ratios.items()]
        notes += [f"({peer}: {x.costs()})" for peer, x in calls.items() if hasattr(x, "costs")]
        figures = f"{own / size * 1e9:11.3f}{f'{target:.2g}' if target else '':>7}"
        print(f"{name:68}{figures}  {'  '.join(notes)}{'' if is_met else '  SHORT'}", flush=True)
    return found
