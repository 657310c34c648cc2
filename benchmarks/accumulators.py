"""Adding to, summing and pickling an Accumulator, beside the same on a float64 array."""

import ctypes
import operator
import pickle
import sys
import time
from functools import partial

import timing

# isort: split
import numpy as np

import efp

# Pickling mostly waits for fresh pages of memory, and which side gets those is up to glibc.
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3
MEMORY = {
    "with malloc's defaults": {},
    "when malloc keeps all freed memory": {M_TRIM_THRESHOLD: 2**30, M_MMAP_THRESHOLD: 2**25},
}


def main():
    efp.show_config()
    plain = np.random.default_rng(0).standard_normal((1000, 1000))
    exact = efp.accumulate(plain, ())
    pickles = [pickle.dumps(x) for x in (exact, plain)]
    print(f"\nsize in memory {sys.getsizeof(exact) / plain.nbytes:.1f}x the array's, ", end="")
    print(f"and pickled {len(pickles[0]) / len(pickles[1]):.1f}x")
    cases = {
        f"sum({axis=})": [partial(x.sum, axis) for x in (exact, plain)] for axis in (None, 0, 1)
    }
    cases["+= an array"] = [partial(operator.iadd, x.copy(), plain) for x in (exact, plain)]
    cases["pickle.dumps"] = [partial(pickle.dumps, x) for x in (exact, plain)]
    cases["pickle.loads"] = [partial(pickle.loads, x) for x in pickles]
    for memory, options in MEMORY.items():
        print(f"\n{memory}")
        for option, value in options.items():
            ctypes.CDLL(None).mallopt(option, value)
        for name, calls in cases.items():
            ours, theirs = timing.race(dict(enumerate(calls)), 0.2, time.process_time).values()
            print(f"{name:16}{ours * 1e3:8.2f} ms{ours / theirs:6.1f} times the array's")


if __name__ == "__main__":
    main()
