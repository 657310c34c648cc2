"""What a failed call gives inside a parallel loop, such as ``prange``.

Numba would drop an exception there and skip the rest of that thread's iterations, which leaves
zeros and partial totals that look right. So the call warns, and gives a value that does not.
"""

import ctypes
import os
import warnings

import numpy as np

from .. import _core
from .._typing import DType

_THREADING_LAYERS = (b"omppool.", b"tbbpool.", b"workqueue.")
_MOST_FRAMES = 256


def _is_in_parallel_loop() -> bool:
    """Whether one of Numba's threading layers is on this thread's C stack.

    Numba keeps no record of it, and the loop may be several compiled calls away.
    """
    libc = ctypes.CDLL(None)
    addresses, info = (ctypes.c_void_p * _MOST_FRAMES)(), (ctypes.c_char_p * 4)()  # a Dl_info
    return any(
        libc.dladdr(ctypes.c_void_p(address), info)
        and os.path.basename(info[0] or b"").startswith(_THREADING_LAYERS)
        for address in addresses[: libc.backtrace(addresses, _MOST_FRAMES)]
    )


def _error_value(dtype: DType) -> float | int:
    if dtype.kind in "fb":
        return np.nan
    # Not the least integer, since two of those add up to zero.
    sevens = int("7" * (len(str(np.iinfo(dtype).max)) - 1))
    return -sevens if dtype.kind == "i" else sevens


def _replace_error(status_address: int, dtype_char: int, result_address: int) -> None:
    """Inside a parallel loop, fills in the result and clears the status."""
    if not _is_in_parallel_loop():
        return
    status, dtype = ctypes.c_int.from_address(status_address), np.dtype(chr(dtype_char))
    error, value = _core.error_for(status.value), np.array(_error_value(dtype), dtype)
    ctypes.memmove(result_address, value.tobytes(), value.nbytes)
    status.value = 0
    warnings.warn(
        f"efp gave {value} in place of {type(error).__name__}, which Numba would drop inside a "
        f"parallel loop: {error}",
        RuntimeWarning,
        stacklevel=2,
    )


replace_error = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_int, ctypes.c_void_p)(
    _replace_error
)
