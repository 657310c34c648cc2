"""A counter for work that turns out to be long."""

import sys
import time
from collections.abc import Collection, Iterator
from typing import TypeVar

T = TypeVar("T")

_PATIENCE = 2.0  # seconds


def track(steps: Collection[T], label: str, progress: bool | None) -> Iterator[T]:
    """Yield the steps, counting them on one line of stderr that is wiped at the end."""
    start = time.monotonic()
    line = ""
    try:
        for number, step in enumerate(steps, 1):
            elapsed = time.monotonic() - start
            if progress or (progress is None and elapsed > _PATIENCE):
                line = f"{label}: step {number} of {len(steps)}, {elapsed:.0f} s"
                print(f"\r{line}", end="", file=sys.stderr, flush=True)
            yield step
    finally:
        if line:
            print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)
