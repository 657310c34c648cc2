"""Adding to, summing and pickling an Accumulator, beside the same on a float64 array."""

import operator
import pickle
import sys
from functools import partial

import timing

# isort: split
import numpy as np

import efp


def main():
    efp.show_config()
    plain = np.random.default_rng().standard_normal((1000, 1200))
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
    for name, calls in cases.items():
        ours, theirs = timing.race(dict(enumerate(calls)), 0.1).values()
        print(f"{name:16}{ours * 1e3:8.2f} ms{ours / theirs:6.1f} times the array's")


if __name__ == "__main__":
    main()
