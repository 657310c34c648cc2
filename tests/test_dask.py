"""Lazy results have the bits of the same call in memory, however the operands are chunked."""

import os
import pickle
import subprocess
import sys
import textwrap
import weakref

import numpy as np
import oracle
import pytest
from oracle import assert_same_bits

import efp

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")

STATISTICS = ["sum", "mean", "var", "std", "nansum", "nanmean", "nanvar", "nanstd"]
# When Dask joins masked float16 chunks, it casts NumPy's default fill value of 1e20.
pytestmark = pytest.mark.filterwarnings(
    "ignore:overflow encountered in cast:RuntimeWarning:numpy.ma"
)


@pytest.fixture(autouse=True)
def _in_this_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


@pytest.fixture
def _small_bundles(monkeypatch, seed):
    """Half of the seeds bundle small chunks and cut them into slabs, as large ones are."""
    if seed % 2:
        monkeypatch.setattr("efp._run.dask_bundles._FEWEST_OUTPUTS", 0)
        monkeypatch.setattr("efp._run.dask_bundles._MOST_CHUNKS", 2 + seed % 3)
        monkeypatch.setattr("efp._run.dask_bundles._SLAB_OUTPUTS", seed)


def assert_same_result(lazy, expected):
    assert isinstance(lazy, da.Array)
    result = lazy.compute()
    assert np.isnan(lazy.size) or lazy.shape == np.shape(expected)
    if expected is np.ma.masked:
        assert result is np.ma.masked
        return
    assert lazy.dtype == expected.dtype
    assert expected.size == 0 or np.ma.isMaskedArray(result) == np.ma.isMaskedArray(expected)
    assert_same_bits(np.ma.getmaskarray(result), np.ma.getmaskarray(expected))
    assert_same_bits(np.ma.filled(result, 0), np.ma.filled(expected, 0))


@pytest.mark.parametrize("name", STATISTICS)
@pytest.mark.parametrize("axis", [None, 0, 1])
def test_against_the_oracle(name, axis):
    rng = np.random.default_rng(1)
    a = np.ldexp(rng.standard_normal((40, 30)), rng.integers(-80, 80, (40, 30)))
    a[3, 4], weights = np.nan, rng.random((40, 1))
    lazy = getattr(efp, name)(da.from_array(a, (7, 8)), axis, weights=da.from_array(weights, 14))
    expected = oracle.reduction(name, a, axis, weights=weights)
    assert_same_bits(lazy.compute(scheduler="threads"), expected)


@pytest.mark.parametrize("steps", [1, 8])
def test_thin_chunks_share_their_totals(steps):
    rng = np.random.default_rng(2)
    a, weights = rng.standard_normal((120, 100, 100), "f4"), rng.random((120, 1, 1))
    x = da.from_array(a, (steps, -1, -1))
    assert_same_result(efp.nanstd(x, 0, weights=weights), efp.nanstd(a, 0, weights=weights))
    leaves = [key for key in dict(efp.mean(x, 0).dask) if key[0].startswith("efp-mean-chunk")]
    assert 1 < len(leaves) <= x.numblocks[0] / 4


def test_dot_and_vecdot_count_the_axis_in_each_operand():
    a, b = np.random.default_rng(0).standard_normal((2, 50, 4))
    assert_same_result(efp.dot(da.from_array(a[:, 0], 9), b[:, 0]), efp.dot(a[:, 0], b[:, 0]))
    lazy = efp.vecdot(da.from_array(b[:, 0], 20), da.from_array(a, (9, 3)), axis=0)
    assert_same_result(lazy, efp.vecdot(b[:, 0], a, axis=0))


def test_nothing_is_computed_until_asked():
    def refuse(*_, **__):
        raise AssertionError("something was computed")

    a = da.ones((10**4, 10**6), chunks=(1000, 10**5))
    row = np.ones(10**6)
    with dask.config.set(scheduler=refuse):
        results = [getattr(efp, name)(a, 0, weights=a, where=a > 0) for name in STATISTICS]
        results += [*efp.average(a, 1, row, True), efp.vecdot(row, a), efp.norm(a)]
        results += [efp.bincount(a.astype(int), a), efp.histogram(a, 4, (0, 1))[0]]
        results += [efp.mean(a, weights=np.broadcast_to(row, a.shape))]
    assert all(isinstance(result, da.Array) for result in results)


def test_chunks_of_unknown_size():
    a, w = np.random.default_rng(0).standard_normal((2, 200, 3))
    keep = (a[:, 0] > 0) & (np.arange(200) >= 20)
    lazy_keep = da.from_array(keep, 20)
    x, y = (da.from_array(array, (20, 2))[lazy_keep] for array in (a, w))
    a, w = a[keep], w[keep]
    for axis in (None, 0, 1):
        assert_same_result(efp.var(x, axis, weights=y * y), efp.var(a, axis, weights=w * w))
        assert_same_result(efp.vecdot(x, y, axis=axis), efp.vecdot(a, w, axis=axis))
    assert_same_result(efp.average(x, 0, y[:, 0], True)[1], efp.average(a, 0, w[:, 0], True)[1])
    assert_same_result(efp.histogram(x, [0, 1, 2])[0], efp.histogram(a, [0, 1, 2])[0])
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        efp.sum(x, weights=w)


def test_unknown_chunks_that_differ_do_not_broadcast():
    a = da.arange(8, chunks=4)
    with pytest.raises(ValueError, match="do not line up"):
        efp.sum(a[a % 4 < 3], weights=a[a % 4 < 1]).compute()


@pytest.mark.parametrize("rows", [1, 20, 60])
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.usefixtures("_small_bundles")
def test_masks_that_the_meta_does_not_show(rows):
    a = np.ma.masked_greater(np.arange(180.0).reshape(60, 3), 100)
    a[:, 2] = np.ma.masked

    def load(chunk):
        return chunk if chunk.mask.any() else chunk.data

    x = da.from_array(a, (rows, 1)).map_blocks(load, meta=np.empty((0, 0)))
    assert_same_result(efp.mean(x, 0), efp.mean(a, 0))
    assert_same_result(efp.sum(x[:, 2]), np.ma.masked)


def test_lines_of_one_point_learn_of_masks_in_other_chunks():
    a = np.ma.masked_greater(np.arange(6.0).reshape(6, 1), 4)
    x = da.from_array(a, 2).map_blocks(lambda x: x if x.mask.any() else x.data, meta=a.data)
    assert_same_result(efp.trapezoid(x), efp.trapezoid(a))
    assert_same_result(efp.trapezoid(x[:4]), efp.trapezoid(a.data[:4]))


def test_a_false_dtype_is_an_error():
    x = da.full(40, 0.3, chunks=20).map_blocks(np.asarray, dtype="i2")
    with pytest.raises(TypeError, match="int16 has a chunk of dtype float64"):
        efp.sum(x).compute()
    assert efp.sum(x.astype("f8")).compute() == efp.sum(np.full(40, 0.3))


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.usefixtures("_small_bundles")
def test_blocks():
    a = np.random.default_rng(0).standard_normal((30, 20))
    blocks = efp.Blocks([50, 200, 1], [3, 100, 599])
    x = da.from_array(a, (7, 9))
    for axis in (None, 0, 1):
        assert_same_result(efp.sum(x, axis, where=blocks), efp.sum(a, axis, where=blocks))
    with pytest.raises(ValueError, match="out of range"):
        efp.sum(x[1:], where=blocks)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (efp.Accumulator().add, TypeError, "no lazy form.*in place"),
        (efp.Moments().add, TypeError, "no lazy form.*in place"),
        (lambda x: efp.Accumulator() + x, TypeError, "no lazy form"),
        (lambda x: efp.cumsum(x, out=np.zeros(x.size)), TypeError, "out="),
        (lambda x: efp.moving_sum(x[x > 0], 2), ValueError, "compute_chunk_sizes"),
        (lambda x: efp.sum([x, x]), TypeError, "no lazy form"),
        (efp.histogram, ValueError, "bins are known"),
        (lambda x: efp.histogram(x, "auto", (0, 1)), ValueError, "bins are known"),
        (lambda x: efp.histogram(x, 3, (0, x.max())), ValueError, "bins are known"),
        (lambda x: efp.histogram(x, x), ValueError, "bins are known"),
        (lambda x: efp.sum(x, out=np.zeros(())), TypeError, "out="),
        (lambda x: efp.sum(x, 1), np.exceptions.AxisError, "axis 1"),
        (lambda x: efp.sum(x, weights=np.ones(5)), ValueError, "weights of shape"),
        (lambda x: efp.sum(x[:1], where=x > 0), ValueError, "where of shape"),
        (lambda x: efp.sum(x.astype("M8[s]")), TypeError, "datetime64"),
        (efp.bincount, TypeError, "ids must be integers"),
    ],
)
def test_refusals_come_without_loading(call, error, words):
    def fail(chunk):
        raise AssertionError("a chunk was loaded")

    with pytest.raises(error, match=words):
        call(da.ones(6, chunks=2).map_blocks(fail, meta=np.empty(0)))


def test_ids_must_fit_a_lazy_bincount():
    ids = da.from_array(np.array([0, 1, 5, -1]), 1)
    with pytest.raises(ValueError, match="id 5 does not fit"):
        efp.bincount(ids[:3], minlength=5).compute()
    with pytest.raises(ValueError, match="negative"):
        efp.bincount(ids).compute()


def test_results_that_differ_do_not_share_keys():
    a = np.random.default_rng(0).random(100)
    calls = [
        lambda x: efp.var(x),
        lambda x: efp.var(x, ddof=1),
        lambda x: efp.var(x, dtype="f4"),
        lambda x: efp.sum(x, weights=x > 0.5),
        lambda x: efp.sum(x, where=x > 0.5, initial=1),
        lambda x: efp.histogram(x, 2, (0, 1))[0],
        lambda x: efp.histogram(x, 2, (0, 0.5))[0],
        lambda x: efp.histogram(x, 2, (0, 1), density=True)[0],
    ]
    x = da.from_array(a, 10)
    for result, call in zip(dask.compute(*(call(x) for call in calls)), calls, strict=True):
        assert_same_bits(result, call(a))
    assert efp.var(x).name == efp.var(x).name


def test_partial_totals_travel_and_know_their_size():
    a = np.ma.array(np.random.default_rng(0).standard_normal((200, 10_000)))
    lazy = efp.var(da.from_array(a, (100, -1), asarray=False), 0)
    graph = dict(lazy.dask)
    branch = dask.get(graph, next(key for key in graph if key[0].startswith("efp-variance-chunk")))
    ((_, partial),), ((_, copy),) = branch.parts, pickle.loads(pickle.dumps(branch)).parts
    assert (copy.shape, copy.is_masked) == ((10_000,), True)
    assert copy.totals.equals(partial.totals).all()
    assert sys.getsizeof(branch) > 24 * 10_000


@pytest.mark.parametrize(("axis", "most"), [(0, 10), (1, 1), (None, 1)])
def test_few_chunks_are_in_memory_at_once(axis, most):
    alive, counts = weakref.WeakValueDictionary(), []

    def load(block_id):
        alive[block_id] = chunk = np.ones((6, 2000), "f4")
        counts.append(len(alive))
        return chunk

    a = da.map_blocks(load, chunks=((6,) * 100, (2000,)), meta=np.empty((0, 0), "f4"), name="load")
    assert (efp.mean(a, axis).compute() == 1).all()
    assert len(counts) == 100
    assert max(counts) <= most


def test_blocks_of_a_datatype():
    pytest.importorskip("mpi4py")
    code = """
        import dask.array as da, numpy as np, efp, efp.explore, pytest
        from mpi4py import MPI
        blocks = efp.Blocks.from_datatype(MPI.INT64_T.Create_subarray((3, 4), (2, 2), (1, 1)))
        a = np.arange(12).reshape(3, 4)
        assert efp.sum(da.from_array(a, 2), where=blocks).compute() == 30
        assert efp.sum(a, weights=da.from_array(a, 2), where=blocks).compute() == 242
        assert efp.explore.condition_number(a - 6, where=blocks) == 8 / 6
        with pytest.raises(TypeError, match="float64"):
            efp.sum(da.from_array(a * 1.0, 2), where=blocks)
    """
    subprocess.run([sys.executable, "-c", textwrap.dedent(code)], check=True, timeout=60)


@pytest.mark.parametrize("chunks", [(1, 9), (7, 4), ((3, 0, 60, 2, 35), 9), -1])
def test_scans_under_any_chunking(chunks):
    rng = np.random.default_rng(0)
    a = rng.standard_normal((100, 9)) * 10.0 ** rng.integers(-9, 9, (100, 9))
    a[40, 2], weights = np.nan, rng.random((100, 1))
    calls = [
        lambda x: efp.cumsum(x, 0, weights=weights),
        lambda x: efp.nancumsum(x),
        lambda x: efp.moving_mean(x, 4, 0, weights=weights),
        lambda x: efp.moving_std(x, 33, 0, align="center", skipna=True, min_count=2),
    ]
    x = da.from_array(a, chunks)
    for call in calls:
        assert_same_result(call(x), call(a))
    assert efp.accumulate(x, 0).compute().to_bytes() == efp.accumulate(a, 0).to_bytes()
    assert efp.moments(x[:9], 1).compute().to_bytes() == efp.moments(a[:9], 1).to_bytes()


def test_a_lazy_cumsum_of_narrow_integers_declares_its_own_dtype():
    sums = efp.cumsum(da.ones(300, dtype="i1", chunks=100))
    assert (sums.dtype, sums.chunks, sums[-1].compute()) == (np.int64, ((100,) * 3,), 300)


def test_a_lazy_cumsum_of_unknown_chunks():
    x = da.arange(20, chunks=6)
    assert efp.cumsum(x[x % 7 == 0]).compute().tolist() == [0, 7, 21]


@pytest.mark.parametrize("call", [efp.cumsum, lambda x: efp.moving_sum(x, 25, align="center")])
def test_lazy_scans_hold_few_chunks(call):
    alive, most = weakref.WeakValueDictionary(), []

    def load(block_id=None):
        alive[block_id] = chunk = np.ones(50)
        most.append(len(alive))
        return chunk

    x = da.map_blocks(load, chunks=((50,) * 200,), meta=np.empty(0))
    call(x).max().compute(scheduler="synchronous")
    assert len(most) == 200
    assert max(most) <= 8


@pytest.mark.skipif(dask.__version__ == "2025.1.0", reason="its query planning cannot be imported")
def test_query_planning():
    """Dask reads the setting on import, so these tests run again in a new process."""
    chosen = "any_chunking or oracle or count_the_axis or test_blocks and not datatype"
    command = [sys.executable, "-m", "pytest", "-qx", "-pno:cacheprovider", __file__, "-k", chosen]
    environment = {**os.environ, "DASK_ARRAY__QUERY_PLANNING": "True"}
    subprocess.run(command, env=environment, check=True, timeout=120)
