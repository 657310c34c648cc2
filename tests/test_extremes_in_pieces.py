"""NumPy does not stop for Ctrl-C, so minima and maxima give it a piece of an array at a time."""

import itertools
import subprocess
import sys

import numpy as np
import pytest
from oracle import assert_same_bits

import efp
from efp._stats import extremes

# Any one call of NumPy over these arrays would outlast the timeout or run out of memory.
INTERRUPTED_CALLS = """
import signal
import numpy as np
import efp

signal.signal(signal.SIGALRM, signal.default_int_handler)
shape = (2**40, 2**10)
yes = np.broadcast_to(True, shape)
for dtype in ["?", "i1", ">u8", "f2", "f4"]:
    a = np.broadcast_to(np.ones(1, dtype), shape)
    for function, data, axis, where in [
        (efp.max, a, None, True),
        (efp.min, a.T, 1, True),
        (efp.nanmax, np.ma.array(a, mask=yes), 0, True),
        (efp.nanmin, a, None, yes),
        (efp.max, a, 0, efp.Blocks([5])),
    ]:
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.01)
            function(data, axis, where=where)
        except KeyboardInterrupt:
            print("stopped")
"""


def test_ctrl_c_ends_a_long_call():
    command = [sys.executable, "-c", INTERRUPTED_CALLS]
    printed = subprocess.run(command, capture_output=True, text=True, timeout=100, check=True)
    assert printed.stdout.split() == ["stopped"] * 25


@pytest.mark.parametrize("dtype", ["?", "i1", ">u8", "f2", "f8"])
@pytest.mark.parametrize("name", ["min", "max", "nanmin", "nanmax"])
def test_pieces_give_the_result_of_the_whole(name, dtype, monkeypatch):
    rng = np.random.default_rng(5)
    choices = [-0.0, 0.0, -1, 2, np.inf, -np.inf, np.nan] if "f" in dtype else range(100)
    a = rng.choice(choices, (4, 5, 3)).astype(dtype).transpose(1, 2, 0)[::-1]
    a = np.ma.array(a, mask=rng.random(a.shape) < 0.5)
    for axis, where, keepdims in itertools.product(
        [None, (), 0, 2, (0, 1)],
        [True, [[True], [False], [True]], efp.Blocks([9, 20], [2, 31])],
        [False, True],
    ):
        whole = getattr(efp, name)(a, axis, where=where, keepdims=keepdims)
        with monkeypatch.context() as patch:
            patch.setattr(extremes, "_PIECE_SIZE", 9)
            joined = getattr(efp, name)(a, axis, where=where, keepdims=keepdims)
        assert np.array_equal(np.ma.getmaskarray(joined), np.ma.getmaskarray(whole))
        assert_same_bits(np.ma.getdata(joined), np.ma.getdata(whole))


def test_a_large_where_must_fit():
    with pytest.raises(ValueError, match="could not be broadcast"):
        efp.max(np.broadcast_to(np.int8(1), 2**23), where=np.ones(2**23 + 1, bool))
