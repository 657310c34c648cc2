"""Sparse weights and sparse products. tests/differential draws their options at random."""

import contextlib
import pickle
import runpy
import sys
import threading
import tracemalloc
from pathlib import Path

import dask
import dask.array as da
import numpy as np
import oracle
import pytest
import scipy.sparse
import sparse
import xarray as xr
from differential.tuning import tuned
from oracle import assert_same_bits
from sparse_matrices import stored_as
from test_process import output_of

import efp
from efp import _core

csr = scipy.sparse.csr_array
DENSE = np.array(
    [[0.1, 0, 0.3, 0, 0, 7], [0, 0, 0, 0, 0, 0], [0, -2, 0.7, 0, 1e9, 0], [0, 0, 0, 1, 0, 3]]
)
LINES = np.random.default_rng(0).standard_normal((7, 6))
FORMATS = {
    **{
        f"{name}_{kind}": getattr(scipy.sparse, f"{name}_{kind}")
        for name in ("csr", "csc", "coo", "bsr", "dia", "dok", "lil")
        for kind in ("array", "matrix")
    },
    "blocks": lambda x: scipy.sparse.bsr_array(x, blocksize=(2, 2)),
    "COO": sparse.COO.from_numpy,
    "DOK": sparse.DOK.from_numpy,
    "GCXS by rows": lambda x: gcxs(csr(x), 0),
    "GCXS by columns": lambda x: gcxs(scipy.sparse.csc_array(x), 1),
}


def gcxs(x, axis):
    return sparse.GCXS((x.data, x.indices, x.indptr), x.shape, compressed_axes=(axis,))


def by_oracle(name, lines, matrix, dtype="f8", where=True, **options):
    """For steps along the first axis, and a matrix by compressed rows."""
    results, where = [], np.broadcast_to(where, lines.shape)
    for first, end in zip(matrix.indptr[:-1], matrix.indptr[1:], strict=True):
        columns, weights = matrix.indices[first:end], matrix.data[first:end]
        kept = where[:, columns] & (weights != 0)
        results += [
            oracle.reduction(
                name, lines[:, columns], 1, dtype, weights=weights, where=kept, **options
            )
        ]
    return np.stack(results, 1)


@pytest.fixture
def counted():
    _core.set_switches((), True)
    yield lambda: {name: count for name, _, count in _core.counted_loops()}
    _core.set_switches((), False)


def test_an_unmapped_cell_is_empty():
    matrix = csr([[0.5, 0.5], [0, 0]])
    assert_same_bits(efp.mean([1.0, 2.0], weights=matrix), [1.5, np.nan])
    assert_same_bits(efp.sum([1.0, 2.0], weights=matrix), [1.5, 0.0])
    assert efp.sum(np.ma.array([1.0, 2.0]), weights=matrix).tolist() == [1.5, None]


@pytest.mark.parametrize("steps", [1, 20])
@pytest.mark.parametrize("zero", [0.0, -0.0, np.float32(-0.0), np.float16(-0.0), -0j, 0, False])
def test_land_does_not_spread_through_a_stored_zero(zero, steps):
    matrix = stored_as("csr", [0, 0], [0, 1], np.array([zero, 1], np.result_type(zero)), (1, 2))
    assert efp.mean([[np.nan, 2]] * steps, 1, weights=matrix).tolist() == [[2]] * steps


def test_a_coast_is_not_too_cold():
    assert efp.nanmean([np.nan, 280], weights=csr([[0.75, 0.25]])).tolist() == [280]


def test_duplicates_are_terms_of_their_own():
    weights, zeros = np.array([1e16, 1, -1e16]), np.zeros(3, int)
    matrices = [
        scipy.sparse.coo_array((weights, (zeros, zeros))),
        csr((weights, zeros, [0, 3])),
        scipy.sparse.csc_array((weights, zeros, [0, 3])),
        scipy.sparse.bsr_array((weights.reshape(3, 1, 1), zeros, [0, 3])),
        sparse.COO([zeros, zeros], weights, (1, 1), has_duplicates=False, sorted=True),
    ]
    for matrix in matrices:
        assert efp.sum([1.0], weights=matrix).tolist() == [1]
        assert efp.matmul([1.0], matrix).tolist() == [1]
        assert efp.nansum([1.0], weights=matrix, min_count=3).tolist() == [1]
        assert matrix.data.size == 3


@pytest.mark.parametrize("name", FORMATS)
def test_every_format(name):
    matrix, expected = FORMATS[name](DENSE), by_oracle("sum", LINES, csr(DENSE))
    assert_same_bits(efp.sum(LINES.reshape(7, 2, 3), (2, 1), weights=matrix), expected)
    assert_same_bits(efp.matmul(matrix, LINES.T), expected.T)
    assert_same_bits(efp.dot(LINES, FORMATS[name](DENSE.T)), expected)
    assert_same_bits(efp.sum(LINES, 1, weights=FORMATS[name](0 * DENSE + 0)), np.zeros((7, 4)))


def test_the_padding_of_a_diagonal_is_no_entry():
    matrix = scipy.sparse.dia_array((np.array([[np.nan, 2, 3, np.nan]]), [1]), (3, 3))
    assert efp.matmul(matrix, [1.0, 1.0, 1.0]).tolist() == [2, 3, 0]


@pytest.mark.parametrize(
    "make",
    [scipy.sparse.coo_array, csr, scipy.sparse.dok_array, sparse.COO.from_numpy, sparse.GCXS],
)
def test_a_sparse_vector_in_a_product(make):
    vector, expected = make(DENSE[2]), by_oracle("sum", LINES, csr(DENSE))[:, 2]
    lazy = efp.matmul(da.from_array(LINES, 3), vector).compute(scheduler="synchronous")
    for result in efp.matmul(LINES, vector), efp.dot(vector, LINES.T), lazy:
        assert_same_bits(result, expected)
    assert repr(efp.dot(vector, LINES[0])) == repr(expected[0])
    assert efp.dot(vector, np.ma.masked_all(6)) is np.ma.masked
    with pytest.raises(ValueError, match="2-D, with a row for each output"):
        efp.sum(LINES, 1, weights=vector)


def test_the_rows_take_the_place_of_the_first_reduced_axis():
    a, matrix = np.ones((5, 2, 7, 3)), csr(DENSE)
    assert efp.sum(a, (1, 3), weights=matrix).shape == (5, 4, 7)
    assert efp.sum(a, (1, 3), weights=matrix, keepdims=True).shape == (5, 4, 7, 1)
    assert efp.sum(2, weights=csr([[3], [4]])).tolist() == [6, 8]
    assert efp.sum(xr.DataArray(a, dims=[*"tyzx"]), (1, 3), weights=matrix).shape == (5, 4, 7)


def test_totals_are_kept_and_added():
    matrix, total = csr(DENSE), efp.Accumulator(4)
    for line in LINES:
        total.add(line, weights=matrix)
    assert (total == efp.accumulate(LINES, 1, weights=matrix).sum(0)).all()


def changed(matrix, name, place, value):
    matrix = matrix.copy()
    getattr(matrix, name)[place] = value
    return matrix


def with_array(matrix, name, array):
    setattr(matrix, name, array)
    return matrix


def broken_matrices():
    wide = stored_as("csr64", *DENSE.nonzero(), DENSE[DENSE != 0], DENSE.shape)
    for index in (6, -1, 2**31 - 1, -(2**31)):
        yield f"column index {index}", changed(csr(DENSE), "indices", -1, index)
    for index in (2**32, 2**32 + 1, -(2**63)):
        yield (
            f"column index {index}",
            with_array(csr(DENSE), "indices", np.array([index, *wide.indices[1:]])),
        )
    yield "column index 9", changed(changed(csr(DENSE), "indices", 0, 9), "data", 0, 0)
    for kind in (csr, scipy.sparse.csc_array, FORMATS["blocks"]):
        for place, start in (0, 1), (0, -1), (1, -1), (1, 99), (-1, 0), (-1, 99):
            yield "broken indptr", changed(kind(DENSE), "indptr", place, start)
    yield "broken indptr", with_array(csr(DENSE), "indptr", np.array([0, 3, 3, 6 + 2**32, 8]))
    yield "indptr has length 2", with_array(csr(DENSE), "indptr", np.array([0, 1]))
    yield "8 indices for data of shape", with_array(csr(DENSE), "data", np.ones(3))
    yield "must be 1-D integers", with_array(csr(DENSE), "indices", np.zeros(8))
    yield "row index 4", changed(scipy.sparse.csc_array(DENSE), "indices", 0, 4)
    yield "row index -1", changed(scipy.sparse.coo_array(DENSE), "row", 0, -1)
    yield "column index 6", changed(scipy.sparse.coo_array(DENSE), "col", 0, 6)
    yield "block column index 3", changed(FORMATS["blocks"](DENSE), "indices", 0, 3)
    yield "do not tile", with_array(FORMATS["blocks"](DENSE), "data", np.ones((5, 3, 3)))
    yield "column index 6", changed(scipy.sparse.lil_array(DENSE), "rows", 0, [0, 1, 6])
    yield "do not match", changed(scipy.sparse.lil_array(DENSE), "rows", 0, [0])
    yield "row index 4", changed(sparse.COO.from_numpy(DENSE), "coords", (0, 0), 4)
    yield (
        "rows of coords",
        with_array(sparse.COO.from_numpy(DENSE), "coords", np.zeros((1, 8), int)),
    )
    for fill in (1.0, np.nan, 5e-324):
        yield "fill value 0", sparse.COO.from_numpy(DENSE, fill_value=fill)


def test_a_broken_matrix_is_refused_on_every_path():
    calls = [
        lambda matrix, out: efp.sum(LINES, 1, out=out, weights=matrix),
        lambda matrix, out: efp.var(LINES, 1, out=out, weights=matrix),
        lambda matrix, _: efp.matmul(matrix, LINES[0]),
        lambda matrix, _: efp.matmul(matrix, np.ones((6, 20))),
        lambda matrix, _: efp.accumulate(LINES, 1, weights=matrix),
        lambda matrix, _: efp.mean(LINES[:0], 1, weights=matrix),
        lambda matrix, _: efp.sum(da.from_array(LINES), 1, weights=matrix),
    ]
    for words, matrix in broken_matrices():
        for call in calls:
            out = np.full((7, 4), 77.0)
            with pytest.raises(ValueError, match=words):
                call(matrix, out)
            assert (out == 77).all()


@pytest.mark.parametrize("kind", ["csr", "csr64"])
@pytest.mark.parametrize("steps", [1, 19])
@pytest.mark.usefixtures("kernel")
def test_a_bad_index_is_found_at_any_place(kind, steps):
    rows = np.arange(40)
    for name, words in ("indices", "column index"), ("indptr", "broken indptr"):
        for place in rows:
            for bad in (-1, 41, -(2**31), *[2**32 + place] * (kind == "csr64")):
                matrix = stored_as(kind, rows, rows, np.ones(40), (40, 40))
                getattr(matrix, name)[place] = bad
                with pytest.raises(ValueError, match=words):
                    efp.sum(np.ones((steps, 40)), 1, weights=matrix)


def test_indices_that_change_during_a_call_move_no_read():
    matrix, stop = csr(scipy.sparse.eye_array(30_000)), threading.Event()

    def spoil():
        while not stop.is_set():
            for index in (2**31 - 1, 0):
                matrix.indices[1000:] = index

    thread = threading.Thread(target=spoil)
    thread.start()
    try:
        for steps in [1, 9] * 5:
            with contextlib.suppress(ValueError):
                assert (efp.sum(np.ones((steps, 30_000)), 1, weights=matrix) == 1).all()
    finally:
        stop.set()
        thread.join()


REFUSED = {
    "6 columns, but the reduced axes of shape": lambda m: efp.sum(LINES, 0, weights=m),
    "cannot go with sparse weights": lambda m: efp.sum(LINES, 1, weights=m, by=np.zeros(6, int)),
    "need an axis to reduce": lambda m: efp.sum(LINES, (), weights=m[:, :1]),
    "groups= cannot": lambda m: efp.sum(LINES, 1, weights=m, groups=4),
    "only one operand": lambda m: efp.matmul(m, m.T),
    r"\(4, 6\) and \(7, 6\) are not aligned": lambda m: efp.matmul(m, LINES),
    r"\(\) and \(4, 6\) are not aligned": lambda m: efp.dot(2.0, m),
    "1-D or 2-D": lambda _: efp.dot(sparse.COO.from_numpy(np.ones((1, 1, 1))), [1]),
    "real weights": lambda m: efp.var(LINES, 1, weights=1j * m),
    "long double": lambda m: efp.sum(LINES, 1, weights=m.astype(np.longdouble)),
    "too large to allocate": lambda _: efp.sum([1], weights=scipy.sparse.coo_array((2**50, 1))),
    "compute_chunk_sizes": lambda m: efp.sum((x := da.ones(6))[x > 0], weights=m),
    "works only as the weights=": lambda m: efp.sum(m),
    "a reduction that takes by=": lambda m: efp.moving_mean(DENSE, 2, weights=m),
    "that takes by=": lambda m: efp.moving_covariance(DENSE, DENSE, 2, weights=m),
    "operand of matmul or dot": lambda m: efp.vecdot(DENSE, m),
    "matmul or dot": lambda m: efp.einsum("ij,j", m, LINES[0]),
}


@pytest.mark.parametrize("words", REFUSED)
def test_refusals(words):
    with pytest.raises((TypeError, ValueError), match=words):
        REFUSED[words](csr(DENSE))


def banded(rng, rows, columns, length, weights):
    near = np.arange(rows).repeat(length) * columns // rows + rng.integers(20, size=rows * length)
    entries = np.arange(rows).repeat(length), near % columns, rng.choice(weights, rows * length)
    return stored_as("csr", *entries, (rows, columns))


LAYOUTS = {
    "time first": np.array,
    "time last": np.asfortranarray,
    "with a halo": lambda x: np.pad(x, 1)[1:-1, 1:-1, 1:-1],
    "backwards": lambda x: np.flip(np.flip(x).copy()),
    "swapped": lambda x: x.astype(x.dtype.newbyteorder()),
    "masked": lambda x: np.ma.MaskedArray(x, np.isnan(x)),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_large_fields_agree_with_the_general_method(kernel, layout, dtype):
    """These fill whole blocks and packs, and a few of their rows go to the oracle."""
    rng = np.random.default_rng(1)
    field = rng.standard_normal((19, 101, 93)).astype(dtype)
    field[:, 30:50], field[rng.random(field.shape) < 0.02] = np.nan, np.nan
    matrix = banded(rng, 2500, 101 * 93, 5, [0, 0.25, 0.1, -0.7, 1 / 3])
    laid = LAYOUTS[layout](field)
    for steps, name in (19, "nanmean"), (2, "nansum"), (19, "nanvar"), (1, "nanstd"):
        with tuned(kernel, threads=2):
            result = getattr(efp, name)(laid[:steps], (1, 2), dtype, weights=matrix)
        _core.set_switches(["SPARSE_SUMS"], False)
        try:
            general = getattr(efp, name)(laid[:steps], (1, 2), dtype, weights=matrix)
        finally:
            _core.set_switches((), False)
        assert_same_bits(np.ma.getmaskarray(result), np.ma.getmaskarray(general))
        assert_same_bits(np.ma.getdata(result), np.ma.getdata(general))
        lines = field[:steps].reshape(steps, -1)
        some = by_oracle(name, lines, csr(matrix)[np.arange(0, 2500, 499)], dtype)
        assert_same_bits(np.ma.getdata(result)[:, ::499], some)


@pytest.mark.parametrize("steps", [1, 19])
@pytest.mark.parametrize("length", [5000, 20_000, 140_000])
def test_long_rows_beside_short_ones(steps, length):
    rng = np.random.default_rng(2)
    lines, weights = rng.standard_normal((steps, length)), rng.standard_normal(length)
    rows = np.repeat([0, 1, 2], [1, length - 2, 1])
    matrix = stored_as("csr", rows, np.arange(length), weights, (3, length))
    assert_same_bits(efp.sum(lines, 1, weights=matrix), efp.sum(lines, 1, weights=weights, by=rows))


def test_scattered_columns_are_not_packed(counted):
    rng = np.random.default_rng(6)
    lines, rows = rng.standard_normal((9, 50_000)), np.arange(600) // 3
    matrix = stored_as("csr", rows, rng.integers(50_000, size=600), rng.random(600), (200, 50_000))
    assert_same_bits(efp.mean(lines, 1, weights=matrix), by_oracle("mean", lines, matrix))
    assert counted()["SPARSE_LINES"] > 0


@pytest.mark.parametrize("steps", [1, 16])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize(("name", "weights"), [("sum", [0.25, 0.5625]), ("mean", [0.1])])
def test_ties_and_rows_of_zeros_need_no_fallback(kernel, counted, name, weights, dtype, steps):
    rng = np.random.default_rng(3)
    lines = (rng.uniform(1, 4, (steps, 60)) * (rng.random((steps, 60)) < 0.7)).astype(dtype)
    matrix = banded(rng, 320 // steps, 60, 2, weights)
    result = getattr(efp, name)(lines, 1, dtype, weights=matrix)
    assert counted()["SPARSE_UNPROVED"] == counted()["SPARSE_BY_GROUPS"] == 0
    assert_same_bits(result, by_oracle(name, lines, matrix, dtype))


@pytest.mark.parametrize("steps", [1, 33])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("kind", ["constant", "large mean", "tiny", "land"])
def test_variances_need_no_fallback(kernel, counted, kind, dtype, steps):
    rng = np.random.default_rng(4)
    noise = rng.standard_normal((steps, 60))
    lines = {
        "constant": np.full_like(noise, 1.9),
        "large mean": 1e6 + noise,
        "tiny": noise * float(np.finfo(dtype).tiny) * 2**20,
        "land": np.where(noise > 0, np.nan, noise),
    }[kind].astype(dtype)
    matrix = banded(rng, 1 + 40 // steps, 60, 4, [1e-9, *rng.random(99)])
    result = efp.nanstd(lines, 1, dtype, weights=matrix)
    assert counted()["SPARSE_UNPROVED"] == counted()["SPARSE_BY_GROUPS"] == 0
    assert_same_bits(result, by_oracle("nanstd", lines, matrix, dtype))


@pytest.mark.parametrize("steps", [1, 33])
@pytest.mark.parametrize("name", ["sum", "mean"])
@pytest.mark.parametrize("kind", ["beside ties", "tiny", "integers"])
def test_hard_outputs_need_no_fallback(kernel, counted, kind, name, steps):
    rng = np.random.default_rng(5)
    noise, weights = rng.uniform(1, 2, (steps, 60)), rng.random(99)
    lines = {
        "beside ties": noise.astype("f4"),
        "tiny": noise * 2.0**-1030,
        "integers": (noise * -(2**50)).astype("i8"),
    }[kind]
    if kind == "beside ties":
        weights = 0.5 + np.arange(1, 4) * 2.0**-53
    matrix, dtype = banded(rng, 200 // steps, 60, 2, weights), np.result_type(lines, "f4")
    result = getattr(efp, name)(lines, 1, dtype, weights=matrix)
    assert counted()["SPARSE_UNPROVED"] == counted()["SPARSE_BY_GROUPS"] == 0
    assert_same_bits(result, by_oracle(name, lines, matrix, dtype))


@pytest.mark.parametrize("name", ["mean", "var"])
@pytest.mark.parametrize("dtype", ["i8", "u8", ">i8"])
def test_integers_at_the_ends_of_what_a_line_takes(name, dtype):
    least, most = np.iinfo(dtype).min, np.iinfo(dtype).max
    matrix = csr([[0.3, 0.7]])
    for first in least, 0, 2**60 + 1, most:
        steps = (
            sign * (2**bits + i) for sign in (1, -1) for bits in (0, 51, 52) for i in (-1, 0, 1)
        )
        for second in least, most, *(first + step for step in steps):
            if least <= second <= most:
                lines = np.array([[first, second]], dtype)
                result = getattr(efp, name)(lines, 1, weights=matrix)
                assert_same_bits(result, by_oracle(name, lines, matrix))


def test_a_thread_with_a_small_stack():
    script = """
import efp, scipy.sparse, threading
a = np.random.default_rng(0).standard_normal((400, 70)) * 10.0 ** np.arange(-280, 280, 8)
matrix = scipy.sparse.csr_array(a[:3])
def results():
    functions = efp.sum, efp.nanmean, efp.std, efp.kurtosis
    found = [f(x, -1, weights=matrix) for f in functions for x in (a, a[0], a.astype(">f8"))]
    found += [efp.correlation(a, a[::-1], 1, weights=matrix)]
    found += [efp.moments(a, 1, weights=matrix).std()]
    return [x.tobytes() for x in found]
expected = results()
threading.stack_size(64 * 1024)
thread = threading.Thread(target=lambda: print(results() == expected))
thread.start()
thread.join()"""
    assert output_of(script, EFP_NUM_THREADS="2").strip() == "True"


def test_a_nan_with_the_bits_of_the_mark_for_masks_is_still_poison():
    lines = np.ones((9, 2))
    lines.view(np.int64)[:, 0] = -1
    assert np.isnan(efp.sum(lines, 1, where=[True, True], weights=csr([[1.0, 1.0]]))).all()


def test_nothing_is_made_dense_or_copied_whole():
    field, matrix = (
        np.ones((8, 200_000), "f4"),
        banded(np.random.default_rng(4), 500, 200_000, 9, [1.0]),
    )
    tracemalloc.start()
    try:
        assert (efp.nanmean(field, 1, weights=matrix) == 1).all()
        assert tracemalloc.get_traced_memory()[1] < field.nbytes / 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("chunks", [(1, -1), (1, 5000)])
def test_the_matrix_is_in_the_graph_once(chunks):
    matrix = banded(np.random.default_rng(5), 5000, 20_000, 10, [0.3, 0.7])
    lazy = efp.sum(da.ones((12, 20_000), chunks=chunks), 1, weights=matrix)
    (optimized,) = dask.optimize(lazy)
    sizes = [len(pickle.dumps(task)) for task in dict(optimized.dask).values()]
    large = [size for size in sizes if size > 50_000]
    assert len(large) == (1 if chunks[1] < 0 else 4)
    assert sum(large) < 1.3 * (matrix.data.nbytes + matrix.indices.nbytes)
    expected = efp.sum(np.ones((12, 20_000)), 1, weights=matrix)
    matrix.data[:] = 0  # which the graph does not see
    assert_same_bits(lazy.compute(scheduler="synchronous"), expected)


def test_a_field_that_is_chunked_in_time_keeps_no_totals(monkeypatch):
    monkeypatch.delattr(_core, "accumulate")
    lazy = efp.nanmean(da.from_array(LINES, (2, -1)), 1, weights=csr(DENSE))
    assert lazy.chunks == ((2, 2, 2, 1), (4,))
    assert_same_bits(lazy.compute(scheduler="synchronous"), by_oracle("mean", LINES, csr(DENSE)))


def test_different_matrices_have_different_keys():
    field = da.from_array(LINES, 3)
    results = [efp.sum(field, 1, weights=csr(scale * DENSE)) for scale in (1, 1, 2)]
    assert results[0].name == results[1].name != results[2].name


def test_the_example_loses_only_one_rounding(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["regrid.py", "--to", "16", "32"])
    runpy.run_path(Path(__file__).parents[1] / "examples" / "regrid.py", run_name="__main__")
    rows = [line.split() for line in capsys.readouterr().out.splitlines() if line[:3] == "efp"]
    assert [abs(float(change)) < np.finfo(dtype).eps / 2 for _, dtype, change, _ in rows] == [
        True
    ] * 2
