"""The time of one call inside a Numba loop, beside NumPy's inexact one as Numba compiles it."""

import timing

# isort: split
import numba
import numpy as np

import efp
import efp.numba

CASES = {
    "sum": (lambda a, w: efp.sum(a), lambda a, w: a.sum()),
    "weighted mean": (lambda a, w: efp.mean(a, weights=w), lambda a, w: (a * w).sum() / w.sum()),
    "dot": (lambda a, w: efp.dot(a, w), lambda a, w: a @ w),
    "norm": (lambda a, w: efp.norm(a), lambda a, w: np.linalg.norm(a)),
}


def looped(function):
    function = numba.njit(function)

    @numba.njit
    def loop(a, w, repeats):
        for _ in range(repeats):
            a[0] = function(a, w) * 1e-9  # so that no call can be left out

    return loop


def main():
    efp.show_config()
    rng = np.random.default_rng()
    print(f"\n{'microseconds':16}{'values':>10}{'efp':>10}{'Numba':>10}  ratio")
    for name, pair in CASES.items():
        loops = [looped(function) for function in pair]
        for size in (100, 10_000, 1_000_000):
            arguments = rng.standard_normal(size), rng.random(size), max(1, 100_000 // size)
            calls = {i: lambda f=f, x=arguments: f(*x) for i, f in enumerate(loops)}
            ours, theirs = (1e6 * x / arguments[2] for x in timing.race(calls, 0.05).values())
            print(f"{name:16}{size:10}{ours:10.2f}{theirs:10.2f}{theirs / ours:6.1f}x")


if __name__ == "__main__":
    main()
