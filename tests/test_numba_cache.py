"""Code from Numba's cache means the same in every process, and no other build's is loaded."""

import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import oracle
import pytest

import efp

pytest.importorskip("numba")

A, W = np.array([3.1, 4.7, 0.3]), np.array([1.1, 2.3, 5.0])
OPTIONS = [
    "",
    "weights=w",
    "where=w > 2",
    "weights=w, dtype=np.float32",
    "weights=w, dtype=np.int64",
]
CALLS = [(name, options) for name in ("sum", "mean") for options in OPTIONS]
CALLS += [("dot", "w"), ("norm", ""), ("norm", "where=w > 2")]

# Each child of a fork starts from the same value of Numba's counter, so that names collide if they
# can. Loading all the functions forwards and then backwards puts every pair in either order.
PAIRS = """
def run(functions):
    if os.fork() == 0:
        print([(f(A, W), len(f.stats.cache_hits)) for f in functions], flush=True)
        os._exit(0)
    assert os.wait()[1] == 0

numba.njit(lambda w: w > 2)(W)  # starts Numba once for all the children
for f in FUNCTIONS:
    run([f])
run(FUNCTIONS)
run(FUNCTIONS[::-1])
run([all_at_once])
assert "mpi4py" not in sys.modules
"""

MODEL = """
import numba, numpy as np, efp.numba

@numba.njit(cache=True)
def inner(a): return efp.mean(a)

@numba.njit(cache=True)
def outer(a): return inner(a)

@numba.guvectorize(["f8[:], f8[:]"], "(n)->()", cache=True)
def rows(a, out): out[0] = efp.mean(a)

a = np.array([3.0, 3.0])
print([outer(a), inner(a), float(rows(a)), len(outer.stats.cache_hits)])
"""

# This compiled code belongs to the module efp.numba.functions, and has no stamp.
RELEASED = """
import efp, numba.extending
numba.extending.overload(efp.mean)(lambda a: lambda a: a[0] + a[1])
"""


def printed(script, **variables):
    variables = os.environ | {"NUMBA_CACHE_DIR": str(script.parent / "cache"), **variables}
    output = subprocess.check_output(
        [sys.executable, script], env=variables, timeout=240, text=True
    )
    return [ast.literal_eval(line) for line in output.splitlines()]


def expected(name, options):
    if name == "dot":
        name, options = "sum", "weights=w"
    keywords = eval(f"dict({options})", {"np": np, "w": W})
    return oracle.reduction(
        name, A, None, np.dtype(keywords.pop("dtype", float)), **keywords
    ).item()


def test_every_pair_of_functions_cached_by_different_processes(tmp_path):
    names = [f"f{i}" for i in range(len(CALLS))]
    source = ["import os, sys, numba, numpy as np, efp.numba"]
    source += [f"A, W = np.array({[A.tolist(), W.tolist()]})"]
    for function, (name, options) in zip(names, CALLS, strict=True):
        source += [
            "@numba.njit(cache=True)",
            f"def {function}(a, w): return efp.{name}(a, {options})",
        ]
    source += [f"FUNCTIONS = {', '.join(names)}"]
    source += [f"all_at_once = numba.njit(lambda a, w: ({'(a, w), '.join(names)}(a, w)))", PAIRS]
    (tmp_path / "pairs.py").write_text("\n".join(source))
    *alone, forwards, backwards, linked = printed(tmp_path / "pairs.py")
    values = [expected(*call) for call in CALLS]
    assert len(set(values)) == len(values) - 1  # only dot repeats another
    assert alone == [[(x, 0)] for x in values]
    assert forwards == backwards[::-1] == [(x, 1) for x in values]
    assert linked == [(tuple(values), 0)]


@pytest.mark.parametrize("build", ["released", "renumbered"])
def test_another_builds_cache_is_compiled_anew(tmp_path, build):
    other = tmp_path / "other" / "efp"
    shutil.copytree(Path(efp.__file__).parent, other, ignore=shutil.ignore_patterns("__pycache__"))
    if build == "released":
        (other / "numba" / "__init__.py").write_text("from . import functions")
        (other / "numba" / "functions.py").write_text(RELEASED)
    else:
        calls = other / "numba" / "calls.py"
        calls.write_text(calls.read_text().replace("SUM, MEAN, DOT", "MEAN, SUM, DOT"))
    script = tmp_path / "model.py"
    script.write_text(MODEL)
    assert printed(script, PYTHONPATH=str(other.parent)) == [[6, 6, 6, 0]]
    assert printed(script) == [[3, 3, 3, 0]]
    assert printed(script) == [[3, 3, 3, 1]]
