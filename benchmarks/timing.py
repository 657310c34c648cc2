"""What the benchmarks share. Import it before NumPy, so that every peer gets one thread."""

import ctypes
import functools
import os
import subprocess
import tempfile
import time
import warnings
from pathlib import Path

for _name in ("EFP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS", "POLARS_MAX_THREADS"):
    os.environ.setdefault(_name, "1")
for _name in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):  # BLAS must pick its own best kernel
    os.environ.pop(_name, None)
if os.environ.get("EFP_KERNEL") == "avx2":  # as on a CPU that has no more
    os.environ["OPENBLAS_CORETYPE"] = "Haswell"
warnings.simplefilter("ignore")


def race(calls, budget=0.25, clock=time.perf_counter):
    """The best seconds per call for each entry of a dict. They take turns, to share any noise."""
    repeats, best, spent = {}, {}, dict.fromkeys(calls, 0.0)
    for name, call in calls.items():
        start = clock()
        call()
        best[name] = clock() - start
        repeats[name] = max(1, int(budget / 100 / best[name]))
    for turn in range(25):
        for name, call in calls.items():
            if spent[name] > budget and turn >= 2:
                continue
            start = clock()
            for _ in range(repeats[name]):
                call()
            seconds = clock() - start
            spent[name] += seconds
            best[name] = min(best[name], seconds / repeats[name])
            repeats[name] = max(1, int(budget / 50 / best[name]))
    return best


def _resident_bytes(field):
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(1024 * int(line.split()[1]) for line in lines if line.startswith(field))


def peak_growth(call):
    """The most bytes by which this process grows during the call. It needs Linux and glibc."""
    ctypes.CDLL(None).malloc_trim(0)  # or the call could reuse freed pages unseen
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = _resident_bytes("VmRSS")
    call()
    return _resident_bytes("VmHWM") - before


@functools.cache
def _reader():
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder, "plain_read.so")
        source = Path(__file__).with_name("plain_read.c")
        subprocess.run(
            ["cc", "-O3", "-march=native", "-shared", "-fPIC", source, "-o", library], check=True
        )
        function = ctypes.CDLL(str(library)).plain_read
    function.argtypes = [ctypes.c_void_p] + [ctypes.c_size_t] * 3
    return function


def plain_read(*arrays):
    """A call that only reads the memory that the arrays span, in the best of 1 to 8 streams."""
    from numpy.lib.array_utils import byte_bounds

    reader, spans = _reader(), [byte_bounds(array) for array in arrays]

    def read(streams, ahead):
        for start, end in spans:
            reader(start, end - start, streams, ahead)

    ways = [(1, 512), (1, 4096), (2, 2048), (4, 512), (4, 2048), (6, 512), (8, 512)]
    seconds = race({way: functools.partial(read, *way) for way in ways}, budget=0.005)
    return functools.partial(read, *min(seconds, key=seconds.get))


def exact_peer(array):
    """The faster of xsum's two accumulators for this size."""
    import xsum

    kind = xsum.xsum_large_accumulator if array.size > 1000 else xsum.xsum_small_accumulator

    def add():
        total = kind()
        xsum.xsum_add(total, array)
        return xsum.xsum_round(total)

    return add
