"""efp beside its peers on the inputs that have speed targets, all measured in one run.

python benchmarks/targets.py [WORD ...]     # only the rows whose name has all the words
"""

import math
import sys
from functools import partial

from timing import exact_peer, plain_read, race

# isort: split
import numpy as np

import efp
from efp import _core

rng = np.random.default_rng(0)
ROWS = []


def normal(shape, dtype="f8"):
    return rng.standard_normal(np.array(shape, int), np.dtype(dtype))


def row(name, target, build, dtypes=("f8", "f4")):
    """``build(dtype)`` gives the number of elements and the calls, once they are needed."""
    for dtype in dtypes:
        wanted = target[dtype] if isinstance(target, dict) else target
        ROWS.append((f"{name}, {np.dtype(dtype)}", wanted, partial(build, dtype)))


def alike(name, x, *arguments, reads=(), **options):
    calls = {m.__name__: partial(getattr(m, name), x, *arguments, **options) for m in (efp, np)}
    return x.size, calls | ({"read": plain_read(*reads)} if reads else {})


def whole(n, decades, dtype):
    x = normal(n, dtype)
    if decades:
        x *= 10.0 ** rng.uniform(-decades / 2, decades / 2, x.size)
    size, calls = alike("sum", x, reads=[x] * (n > 10))
    if dtype == "f8":
        calls["xsum"] = exact_peer(x)
    if dtype == "f8" and n <= 1e6:
        calls["fsum"] = partial(math.fsum, x.tolist())
    return size, calls


def left_out(name, n, dtype):
    x = normal(n, dtype)
    gone = rng.random(x.size) < 0.3
    if name == "where=":
        return alike("sum", x, where=~gone)
    if name == "masked":
        return alike("sum", np.ma.MaskedArray(x, gone))
    x[gone] = np.nan
    return alike(name, x)


def along(name, shape, axis, dtype):
    x = normal(shape, dtype)
    return alike(name, x, axis, reads=[x])


def awkward(kind, n, dtype):
    x = normal(n, dtype).astype(">" + dtype) if kind == "big-endian" else normal(2 * n, dtype)[::2]
    return alike("sum", x, reads=[x])


def mean_beside_sum(n, dtype):
    x = normal(n, dtype)
    return x.size, {"efp": partial(efp.mean, x), "efp.sum": partial(efp.sum, x)}


def products(name, n, dtype):
    x, w = normal(n, dtype), rng.random(int(n), np.dtype(dtype))
    if name == "weighted sum":
        return x.size, {"efp": lambda: efp.sum(x, weights=w), "numpy": lambda: (x * w).sum()}
    if name == "norm":
        return x.size, {"efp": partial(efp.norm, x), "numpy": partial(np.linalg.norm, x)}
    return alike(name, x, w) if name == "dot" else alike(name, x, weights=w)


def grouped(groups, order, dtype):
    ids = rng.integers(int(groups), size=10**7)
    return alike("bincount", np.sort(ids) if order == "sorted" else ids, normal(1e7, dtype))


def histogram(dtype):
    return alike("histogram", normal(1e7, dtype), 100, weights=normal(1e7, dtype))


def moving(dtype):
    x = normal(1e7, dtype)

    def differences():
        sums = np.cumsum(x)
        return sums[100:] - sums[:-100]

    return x.size, {"efp": partial(efp.moving_sum, x, 100), "numpy": differences}


widest = _core.kernel() == "avx512"
for n, wide, narrow in [(10, 2, 2), (1e5, 2.5, 1.3), (1e6, 2, 1.3), (5e7, 2, 2)]:
    row(f"sum of {n:g}", wide if widest else narrow, partial(whole, n, 0), ["f8"])
for n in (1e5, 1e8):
    row(f"sum of {n:g}", 2 if widest else 1.5, partial(whole, n, 0), ["f4"])
for n, decades in [(1e6, 30), (1e3, 600), (1e4, 600), (1e6, 600)]:
    row(f"sum of {n:g} over {decades} decades", None, partial(whole, n, decades), ["f8"])
for n in (1e6, 3e7):
    for name in ("nansum", "nanmean", "where=", "masked"):
        row(f"{name} of {n:g}, 30% left out", 15, partial(left_out, name, n))
    row(f"mean of {n:g}", 1, partial(mean_beside_sum, n))
    for kind in ("big-endian", "every second"):
        row(f"{kind} sum of {n:g}", 1.5, partial(awkward, kind, n))
for n in (1e6, 2e7):
    for length, target in [(4, 5), (16, 4), (64, 2.5), (1000, 1.5)]:
        row(f"rows of {length} in {n:g}", target, partial(along, "sum", (n / length, length), 1))
for shape, axis in [
    ((12, 10**6), 0),
    ((360, 64800), 0),
    ((10**5, 64), 0),
    ((50, 300, 360), 0),
    ((50, 300, 360), 1),
]:
    row(f"axis {axis} of {shape}", 1, partial(along, "sum", shape, axis))
for n in (1e5, 3e7):
    row(f"weighted sum of {n:g}", 2, partial(products, "weighted sum", n))
    row(f"average of {n:g}", 3, partial(products, "average", n))
    for name in ("var", "std"):
        row(f"{name} of {n:g}", 3, partial(along, name, n, None))
        row(f"nan{name} of {n:g}, 30% left out", 10, partial(left_out, "nan" + name, n))
    for name in ("dot", "norm"):
        row(
            f"{name} of {n:g}",
            0.9 if n > 1e5 else {"f8": 0.8, "f4": 0.4},
            partial(products, name, n),
        )
for name in ("var", "std"):
    for shape, axis in [((12, 10**5), 0), ((100, 10**5), 0), ((10**5, 100), 1)]:
        row(f"{name} on axis {axis} of {shape}", 1.5, partial(along, name, shape, axis))
row("cumsum of 1e+07", 1.5, partial(along, "cumsum", 1e7, None))
row("cumsum on axis 0 of (50, 300, 360)", 1, partial(along, "cumsum", (50, 300, 360), 0))
for groups, order in [
    (10, "sorted"),
    (10, "shuffled"),
    (1e3, "sorted"),
    (1e3, "shuffled"),
    (1e6, "shuffled"),
]:
    row(
        f"bincount, {groups:g} groups, {order}",
        0.5 if groups > 1e3 else 1,
        partial(grouped, groups, order),
    )
row("weighted histogram, 100 bins", 3, histogram)
row("moving_sum, window 100", 1, moving)


def main(words):
    print(f"kernel {_core.kernel()}; ratios are times faster than each peer")
    print(f"{'input':48}{'ns/element':>11}{'target':>8}  ratios")
    for name, target, build in ROWS:
        if not all(word in name for word in words):
            continue
        size, calls = build()
        seconds = race(calls)
        own = seconds.pop("efp")
        ratios = {peer: time / own for peer, time in seconds.items()}
        met = next(iter(ratios.values())) >= (target or 0) or ratios.get("read", 0) >= 1 / 1.1
        short = "" if met and ratios.get("xsum", 1) >= 1 else "  SHORT"
        listed = "  ".join(f"{peer} {ratio:.2f}" for peer, ratio in ratios.items())
        print(f"{name:48}{own / size * 1e9:11.3f}{target or '':>8}  {listed}{short}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
