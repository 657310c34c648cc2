"""Run the notebooks from top to bottom, and fail if one raises or takes over a minute."""

import argparse
import math
import sys
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, CellTimeoutError, DeadKernelError

LIMIT = 60  # seconds for a whole notebook


def execute(path, limit):
    """The notebook with fresh outputs."""
    notebook = nbformat.read(path, as_version=4)
    deadline = time.monotonic() + limit
    NotebookClient(
        notebook,
        kernel_name="python3",
        # nbclient limits each cell, and takes zero to mean no limit.
        timeout_func=lambda cell: max(1, math.ceil(deadline - time.monotonic())),
        force_raise_errors=True,
        record_timing=False,
        coalesce_streams=True,
        resources={"metadata": {"path": path.parent}},
    ).execute()
    if time.monotonic() > deadline:
        raise TimeoutError(f"the notebook took more than {limit} s")
    return notebook


def main():
    everything = sorted(Path(__file__).parent.glob("*.ipynb"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, default=everything, help="default: all")
    parser.add_argument("--save", action="store_true", help="write the outputs back")
    parser.add_argument("--limit", type=int, default=LIMIT, help="seconds for each notebook")
    options = parser.parse_args()
    if not options.notebooks:
        parser.error("there are no notebooks to run")
    failures = 0
    for path in options.notebooks:
        start = time.monotonic()
        try:
            notebook = execute(path, options.limit)
        except (CellExecutionError, CellTimeoutError, DeadKernelError, TimeoutError) as error:
            print(f"FAILED {path.name}\n{error}", flush=True)
            failures += 1
            continue
        if options.save:
            nbformat.write(notebook, path)
        print(f"passed {path.name} in {time.monotonic() - start:.0f} s", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
