"""efp in a process: settings, threads, signals, the floating-point mode, memory and references."""

import contextlib
import ctypes
import gc
import mmap
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import generate
import numpy as np
import pytest
from modes import MODES, in_mode

import efp
from efp import _config, _core

libc = ctypes.CDLL("libc.so.6")


def run(script, **variables):
    command = [sys.executable, "-P", "-c", f"import numpy as np\n{script}"]
    return subprocess.run(
        command, env=os.environ | variables, capture_output=True, text=True, timeout=120
    )


def output_of(script, **variables):
    process = run(script, **variables)
    assert process.returncode == 0, process.stderr
    return process.stdout


def test_kernel_can_be_chosen():
    assert "kernel   generic" in output_of("import efp; efp.show_config()", EFP_KERNEL="generic")
    assert "EFP_KERNEL='sse9' is not a kernel" in run("import efp", EFP_KERNEL="sse9").stderr
    assert "EFP_NUM_THREADS must be" in run("import efp", EFP_NUM_THREADS="many").stderr
    assert os.path.isfile(os.path.join(efp.get_include(), "efp.h"))


def test_import_needs_numpy_alone():
    loaded = output_of("import efp, sys; efp.sum([1.0]); print(*sys.modules)").split()
    assert not {"mpi4py", "dask", "xarray", "matplotlib", "pandas", "numpy.ma"} & set(loaded)


def test_thread_count(monkeypatch):
    for name in ("EFP_NUM_THREADS", "OMP_NUM_THREADS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1, 2, 5})
    monkeypatch.setattr(_config, "_cpu_quota", lambda: None)
    assert _config.count_threads() == 4
    with ThreadPoolExecutor() as pool:
        assert pool.submit(_config.count_threads).result() == 1
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        patch.delattr(os, "sched_getaffinity")
        patch.setattr(os, "cpu_count", lambda: 10)
        assert _config.count_threads() == 10
    for name, value, expected in [
        ("SLURM_STEP_NUM_TASKS", "4", 1),
        ("SLURM_STEP_NUM_TASKS", "1", 4),
        ("PMI_ID", "0", 1),
    ]:
        with monkeypatch.context() as patch:
            patch.setenv(name, value)
            assert _config.count_threads() == expected
    for name, value, expected in [
        ("OMP_NUM_THREADS", "3,1", 3),
        ("PMI_RANK", "0", 1),
        ("EFP_NUM_THREADS", "6", 6),
    ]:
        monkeypatch.setenv(name, value)
        assert _config.count_threads() == expected


def many_results(a):
    """The bytes of results from every loop of the engine."""
    ids = np.arange(a.size).reshape(a.shape) % 37
    results = [efp.bincount(ids, a), efp.nancumsum(a), efp.cumsum(a, 0), efp.moving_mean(a, 3)]
    results += [efp.moving_sum(a.ravel(), 50), efp.histogram(ids, 5, weights=a)[0]]
    for axis in (None, 0, 1):
        results += [f(a, axis) for f in (efp.sum, efp.nanmean, efp.nanstd)]
        results += [efp.sum(a, axis, "f4", weights=a), efp.accumulate(a, axis).value(divisor=3)]
        results += [efp.correlation(a, a[::-1], axis), efp.nanmax(a, axis), efp.min(a, axis)]
    return [x.tobytes() for x in results] + [efp.moments(a, 0).to_bytes()]


@pytest.mark.parametrize(
    ("seed", "shape"), [(1, (3000, 1100)), (2, (100_000, 33)), (5, (5, 700_000))]
)
def test_threads_change_no_bit(seed, shape, monkeypatch):
    rng = np.random.default_rng(seed)
    a = rng.standard_normal(shape) * 10.0 ** rng.integers(-4 * seed, 4 * seed, shape)
    a[-1, -1] = np.nan if seed == 2 else 1e300
    monkeypatch.setenv("EFP_NUM_THREADS", "1")
    alone = many_results(a)
    monkeypatch.setenv("EFP_NUM_THREADS", "3")
    assert many_results(a) == alone


def test_calls_from_many_threads(monkeypatch):
    monkeypatch.setenv("EFP_NUM_THREADS", "2")
    a = np.random.default_rng(0).standard_normal(3_000_000)
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(efp.std, [a] * 32)) == {efp.std(a)}


def test_fork_after_threads():
    script = """
import efp, os
a = np.ones(5_000_000)
assert efp.sum(a) == a.size
if os.fork() == 0:
    os._exit(int(efp.sum(a) != a.size))
print(os.wait()[1])"""
    assert output_of(script, EFP_NUM_THREADS="2").strip() == "0"


def test_a_thread_with_a_small_stack():
    script = """
import efp, threading
a = np.random.default_rng(0).standard_normal((40, 70)) * 10.0 ** np.arange(-280, 280, 8)
ids, long = np.arange(a.size).reshape(a.shape) % 7, np.resize(a, 2_500_000)
def results():
    found = [efp.moving_mean(a, 3, 0), efp.moving_mean(long, 3), efp.cumsum(long), efp.cumsum(a, 0)]
    found += [f(a, axis, weights=a) for f in (efp.sum, efp.mean, efp.std) for axis in (None, 0, 1)]
    found += [efp.bincount(ids, a), efp.histogram(a, weights=a, density=True)[0], efp.std(long)]
    found += [efp.Moments.from_bytes(efp.moments(a, 0).to_bytes()).std(), efp.std(ids + 1j, 0)]
    found += [efp.std(a, by=ids), efp.std(a, 0, by=ids[:, 1]), efp.histogram2d(a, a, weights=a)[0]]
    found += [efp.from_transport(efp.to_transport([1.5])).value(divisor=1j)]
    for x in (a, a[:, 30:40], long):
        found += [efp.moving_std(x, 3, 0), efp.nanmin(x, 0), efp.std(x[:9])]
    for x in (a, ids + 0.1):
        found += [efp.moving_correlation(x, ids, 5)]
        found += [efp.moving_std(x, 99, times=np.arange(70) ** 2)]
    for axis, weights in [(None, None), (0, a), (1, None)]:
        found += [efp.correlation(a, ids, axis, weights=weights)]
        found += efp.linear_regression(ids, a, axis)
    for x in (a, ids + 0.1, np.resize(ids + 0.1, (9, 3, 3))):
        found += [efp.matmul(x, x.mT), efp.skew(x, 0), efp.kurtosis(x), efp.rmse(x, x[::-1], 1)]
        found += [efp.moving_mean(x, 3, window_weights=[0.3, 1, 0.1]), efp.trapezoid(x)]
    found += [efp.cov(a), efp.corrcoef(ids + 0.1, skipna=True), efp.matmul(ids, ids.T)]
    return [x.tobytes() for x in found]
expected = results()
threading.stack_size(64 * 1024)
thread = threading.Thread(target=lambda: print(results() == expected))
thread.start()
thread.join()"""
    assert output_of(script, EFP_NUM_THREADS="2").strip() == "True"


def results_with_options(tiny):
    found = [efp.sum(tiny[:0], initial=tiny[1]), *efp.histogram(tiny, tiny)]
    for x in ([0.3, 0.7], np.array([0.3, 0.7])):
        found += [*efp.histogram(x, 10, (0, 1)), *efp.histogram2d(x, x, 7, density=True)]
    return [x.tobytes() for x in found]


@pytest.mark.usefixtures("kernel")
@pytest.mark.parametrize("mode", ["down", "up", "toward zero", "fast math"] if MODES else [])
def test_the_floating_point_mode_is_ignored_and_kept(mode):
    rng = np.random.default_rng(MODES[mode])
    arrays = [generate.values(rng, (20, 130), dtype) for dtype in ["f8", "f4"] * 8]
    arrays.append(np.full((9, 9), 5e-324))
    tiny = np.float32([-1, 1e-40])
    expected = [many_results(a) for a in arrays], results_with_options(tiny)
    with in_mode(mode):
        results = [many_results(a) for a in arrays], results_with_options(tiny)
    assert results == expected


def test_more_than_2_to_the_32_summands():
    row = np.full(2**16, 1 - 2**-53)
    total = efp.accumulate(np.broadcast_to(row, (2**16 + 1, 2**16)))
    assert total.as_fraction() * 2**53 == (2**32 + 2**16) * (2**53 - 1)
    assert efp.mean(np.broadcast_to(np.int8(-3), 2**32 + 5)) == -3


def test_memory_does_not_grow_with_the_input():
    script = """
import efp, resource
a = np.ones((12, 2_000_000), ">f4")
mask, weights, out = np.ones(a.shape, bool), np.ones(2_000_000), np.ones(2_000_000)
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
efp.sum(a), efp.nanstd(a.T, 0, where=mask.T), efp.std(np.ma.array(a, mask=mask), 1, weights=weights)
efp.mean(a, 0, out=out), efp.histogram(a, weights=weights)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before)"""
    assert int(output_of(script, EFP_NUM_THREADS="2")) < 12_000  # kB


def allocated_bytes():
    class Info(ctypes.Structure):
        _fields_ = [("fields", ctypes.c_size_t * 10)]

    libc.mallinfo2.restype = Info
    fields = libc.mallinfo2().fields
    return fields[4] + fields[7]  # mapped, and in use on the heap


def test_a_million_calls_leak_nothing():
    a, ids, total = np.arange(6.0).reshape(2, 3), np.arange(3), efp.accumulate([[1e300, np.nan]], 0)
    masked, data, huge = np.ma.masked_less(a, 1), total.to_bytes(), np.array([2**62] * 2)
    cheap = [
        (None, lambda: efp.sum(a)),
        (None, lambda: efp.std(a, 0)),
        (None, lambda: efp.sum(a, weights=a)),
        (OverflowError, lambda: efp.sum(huge)),
        (np.exceptions.AxisError, lambda: efp.sum(a, 5)),
        (None, lambda: efp.cumsum(a)),
        (OverflowError, lambda: efp.cumsum(huge)),
        (None, lambda: (total + total).value()),
        (None, lambda: efp.Accumulator.from_bytes(data).to_bytes()),
        (ValueError, lambda: efp.Accumulator.from_bytes(data[1:])),
    ]
    dear = [
        (None, lambda: efp.mean(masked, 0)),
        (None, lambda: efp.sum(a, where=ids > 0)),
        (ValueError, lambda: efp.sum(a, where=ids[:2] > 0)),
        (TypeError, lambda: efp.sum(a.astype("g"))),
        (ZeroDivisionError, lambda: efp.average(a, 0, [1, -1])),
        (None, lambda: efp.histogram(a, weights=a)),
        (None, lambda: efp.bincount(ids, a[0])),
        (None, lambda: total.__setitem__(0, total[1])),
        (None, lambda: (total == total, total[0].poison, total.sum())),
        (None, lambda: efp.from_transport(efp.to_transport([1.5]))),
        (ValueError, lambda: efp.to_transport([1e-300])),
    ]
    for error, call in cheap + dear:
        with pytest.raises(error) if error else contextlib.nullcontext():
            call()
    watched = [a, ids, huge, data, a.dtype, ids.dtype, np.dtype(bool), _core.Totals]

    def repeat(rounds):
        for error, call in (cheap * 20 + dear) * rounds:
            with contextlib.suppress(error or ()):
                call()
        gc.collect()
        return allocated_bytes(), sys.getallocatedblocks(), [sys.getrefcount(x) for x in watched]

    before, after = repeat(50), repeat(4800)
    assert after[0] - before[0] < 50_000
    assert after[1] - before[1] < 1000
    assert all(abs(new - old) < 50 for old, new in zip(before[2], after[2], strict=True))


@pytest.mark.usefixtures("kernel")
@pytest.mark.parametrize("dtype", ["f8", "f4"])
def test_nothing_is_read_past_the_end(dtype):
    """The sanitizers do not see masked vector loads, but a page without access does."""
    page = mmap.PAGESIZE
    memory = np.frombuffer(mmap.mmap(-1, 9 * page), np.uint8)
    assert libc.mprotect(ctypes.c_void_p(memory.ctypes.data + 8 * page), page, 0) == 0
    values = memory[: 8 * page].view(dtype)
    values[:] = 1
    for length in [*range(1, 40), 97, 601]:
        a = values[-3 * length :].reshape(3, length)
        for view in (a, a[:, (length - 1) % 2 :: 2]):
            for axis in (None, 0, 1):
                assert np.array_equal(efp.nansum(view, axis), view.sum(axis))
                assert np.array_equal(efp.sum(view, axis), efp.vecdot(view, view, axis=axis))
                assert np.array_equal(efp.cumsum(view, axis), view.cumsum(axis))
                assert not efp.moments(view, axis, weights=view).var().any()
            assert efp.histogram(view, weights=view)[0].sum() == view.size
        mask = memory[8 * page - a.size : 8 * page].view(bool).reshape(a.shape)
        assert efp.sum(a, where=mask) == np.count_nonzero(mask)


def test_an_array_of_more_than_2_to_the_31_elements():
    a = np.zeros(2**31 + 9, np.int8)  # its pages are only mapped, not filled
    a[[0, 2**31 - 1, -1]] = 1, 2, 4
    assert efp.sum(a) == 7
    assert efp.sum(a, where=efp.Blocks([9], [2**31])) == 4
