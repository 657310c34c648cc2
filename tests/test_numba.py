"""Compiled calls have the oracle's bits and the dtypes of Python's, and refuse by name."""

import os
import subprocess
import sys

import generate
import numpy as np
import oracle
import pytest
from oracle import assert_same_bits
from ranks import run_checks

import efp

numba = pytest.importorskip("numba")  # it lags behind the newest Python
pytest.importorskip("efp.numba")


@numba.njit
def statistics(a, weights, where):
    return (
        efp.sum(a),
        efp.mean(a, where=where),
        efp.norm(a, where=where),
        efp.sum(a, weights=weights, where=where),
        efp.mean(a, None, weights=weights),
        efp.sum(a, None, np.float32, weights=0.1),
        efp.dot(a[1], weights[0]),
    )


@pytest.mark.parametrize(("dtype", "weight_dtype"), [("f8", "f8"), ("f4", "f4"), ("i2", "f4")])
def test_bits_and_dtypes(dtype, weight_dtype):
    rng = np.random.default_rng(0)
    for _ in range(40):
        columns = int(rng.integers(0, 70))
        a = generate.values(rng, (6, columns), dtype)[::-2]
        weights = generate.values(rng, (int(rng.choice([1, 3])), columns), weight_dtype)
        where = rng.random((3, int(rng.choice([1, columns])))) < 0.7
        expected = [
            ("sum", a, {}),
            ("mean", a, {"where": where}),
            ("norm", a, {"where": where}),
            ("sum", a, {"weights": weights, "where": where}),
            ("mean", a, {"weights": weights}),
            ("sum", a, {"weights": np.float64(0.1)}),
            ("sum", a[1], {"weights": weights[0]}),
        ]
        plain = statistics.py_func(a, weights, where)
        results = statistics(a, weights, where)
        kinds = statistics.nopython_signatures[-1].return_type
        for i, (name, values, options) in enumerate(expected):
            assert str(kinds[i]) == plain[i].dtype.name
            wanted = oracle.reduction(name, values, None, plain[i].dtype, **options)
            assert_same_bits(plain[i].dtype.type(results[i]), wanted)


def test_faults_in_the_data_raise():
    weighted = numba.njit(lambda a, weights: efp.sum(a, weights=weights), nogil=True)
    with pytest.raises(OverflowError):
        weighted(np.array([2**62] * 2), np.array([1, 1]))
    with pytest.raises(ValueError, match="shape"):
        weighted(np.array([1, 2]), np.array([1, 2, 3]))
    with pytest.raises(ValueError, match="shape"):
        numba.njit(lambda a: efp.dot(a, a[:1]))(np.ones(3))
    assert weighted(np.array([2**53 + 1, 2**53]), np.array([1, -1])) == 1


@pytest.mark.parametrize(
    ("function", "text"),
    [
        (lambda a: efp.sum(a, axis=0), "takes no axis="),
        (lambda a: efp.mean(a, keepdims=True), "takes no keepdims="),
        (lambda a: efp.sum(a, by=a), "takes no by="),
        (lambda a: efp.norm(a, weights=a), "keyword argument 'weights'"),
        (lambda a: efp.sum(a * 1j), "a must be .* real"),
        (lambda a: efp.sum([1.0]), "a must be an array"),
        (lambda a: efp.sum(a, where=a), "where must be boolean"),
        (lambda a: efp.sum(a[0], weights=a), "weights has 2 axes"),
        (lambda a: efp.dot(a, a), "must be 1-D"),
        (lambda a: efp.sum(a, comm=1), "comm must be"),
        (lambda a: efp.sum(a, dtype="f4"), "dtype must be"),
    ],
)
def test_other_arguments_are_refused_by_name(function, text):
    with pytest.raises(numba.TypingError, match=text):
        numba.njit(function)(np.ones((2, 2)))


def test_cached_code_runs_in_another_process(tmp_path):
    script = tmp_path / "model.py"
    script.write_text(
        "import sys, numba, numpy as np, efp.numba\n"
        "@numba.njit(cache=True)\n"
        "def total(a): return efp.sum(a)\n"
        "print(total(np.array([1e16, 1, -1e16])), len(total.stats.cache_hits))\n"
        "print('mpi4py' in sys.modules)"
    )
    variables = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    for hits in (0, 1):
        output = subprocess.check_output([sys.executable, script], env=variables, timeout=120)
        assert output.split() == [b"1.0", b"%d" % hits, b"False"]


def test_across_mpi_ranks():
    run_checks(2, "compiled.py")
