"""Compiled calls have the oracle's bits and the dtypes of Python's, and refuse by name."""

import os
import subprocess
import sys
from fractions import Fraction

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


@pytest.mark.parametrize("function", [efp.sum, efp.mean])
@pytest.mark.parametrize("dtype", ["?", "i1", "u1", "i8", "u8", "f4", "f8"])
def test_a_scalar_weight_gives_pythons_dtype_or_asks_for_one(function, dtype):
    context = numba.core.registry.cpu_target.typing_context
    context.refresh()
    typed = context.resolve_value_type(function)
    weights = [True, 3, 2**63, 0.1, *(np.dtype(x).type(1) for x in "?bBiIqQfd")]

    def compiled_dtype(a, weights):
        call = context.resolve_function_type(typed, (numba.typeof(a),), {"weights": weights})
        return call.return_type.name

    def pythons_dtype(a, weights):
        return function(a, weights=weights).dtype.name

    zeros = np.zeros(2, dtype)
    for a in (zeros, zeros[0], zeros[0].item()):
        for kind in set(map(numba.typeof, weights)):
            dtypes = {pythons_dtype(a, w) for w in weights if numba.typeof(w) == kind}
            if len(dtypes) == 1:
                assert {compiled_dtype(a, kind)} == dtypes
            else:
                with pytest.raises(numba.TypingError, match="pass dtype="):
                    compiled_dtype(a, kind)
        for w in (True, 3):
            assert compiled_dtype(a, numba.types.literal(w)) == pythons_dtype(a, w)


def test_a_scalar_weight_is_never_rounded_differently():
    a, w = np.float32([1, 2]), np.array([0.1])
    with pytest.raises(numba.TypingError, match="dtype=np.float32 or dtype=np.float64"):
        numba.njit(lambda a, w: efp.sum(a, weights=w[0]))(a, w)

    @numba.njit
    def totals(a, w):
        return (
            efp.sum(a, weights=w[0], dtype=np.float64),
            efp.sum(a, weights=np.float32(0.1)),
            efp.sum(a[1], weights=3),
        )

    weight = Fraction(float(np.float32(0.1)))
    expected = float(3 * Fraction(0.1)), float(oracle.round_fraction(3 * weight, np.float32)), 6
    assert totals(a, w) == expected


PARALLEL = """
import numba, numpy as np, pytest, efp.numba

@numba.njit
def total(a): return efp.sum(a)

@numba.njit
def caught(a):
    try:
        return efp.sum(a)
    except Exception:
        return -1

@numba.njit(parallel=True)
def loop(a, lengths):
    means, sums, both = np.zeros(4), np.zeros((2, 4), np.int64), 0.0
    for i in numba.prange(4):
        means[i] = efp.mean(a[i], weights=np.ones(lengths[i]))
        sums[0, i], sums[1, i] = total(a[i]), caught(a[i])
        both += means[i]
    return means, sums, both

for bad in range(4):
    is_bad = np.arange(4) == bad
    a = np.where(is_bad, 2**62, 1).repeat(2).reshape(4, 2)
    with pytest.warns(RuntimeWarning) as found:
        means, sums, both = loop(a, 2 + is_bad)
    texts = [str(x.message) for x in found if x.category is RuntimeWarning]
    assert [x.split(",")[0].split()[-1] for x in texts] == ["ValueError", "OverflowError"]
    np.testing.assert_array_equal([*means, both], [*np.where(is_bad, np.nan, 1), np.nan])
    np.testing.assert_array_equal(sums, np.where(is_bad, [[-777777777777777777], [-1]], 2))
    with pytest.raises(OverflowError):
        total(a[bad])
"""


@pytest.mark.parametrize("layer", ["default", "workqueue"])  # which spares the calling thread
def test_a_fault_inside_prange_warns_and_gives_no_plausible_value(layer):
    variables = os.environ | {"NUMBA_THREADING_LAYER": layer, "NUMBA_NUM_THREADS": "2"}
    subprocess.run([sys.executable, "-c", PARALLEL], env=variables, timeout=120, check=True)


def test_across_mpi_ranks():
    run_checks(2, "compiled.py")
