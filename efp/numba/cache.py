"""Keeps Numba from loading code that another build of efp compiled.

Numba judges a cached function by the user's source file alone, though efp's rules for dtypes and
its calling convention are compiled into it too.
"""

import hashlib
import traceback
from pathlib import Path
from typing import NoReturn

from numba.np.ufunc.ufuncbuilder import GUFuncBuilder
from numba.np.ufunc.wrappers import GufWrapperCache

from .. import _core

_FILES = [Path(_core.__file__), *sorted(Path(__file__).parent.glob("*.py"))]
BUILD = hashlib.sha256(b"".join(path.read_bytes() for path in _FILES)).hexdigest()[:16]


def refuse() -> NoReturn:
    """Stops the load in progress. Numba takes an ``OSError`` as a miss, and compiles anew."""
    # guvectorize caches a second copy, inside its loop, and would load that without asking.
    for frame, _ in traceback.walk_stack(None):
        builder = frame.f_locals.get("self") if frame.f_code.co_name == "add" else None
        if isinstance(builder, GUFuncBuilder):
            GufWrapperCache(builder.py_func).flush()
    raise OSError(
        "Numba cached this function with another build of efp; delete its .nbi and .nbc files"
    )


class Stamp:
    """Is pickled with compiled code, and can be unpickled only by the build that made it."""

    def __init__(self, build: str = BUILD) -> None:
        if build != BUILD:
            refuse()

    def __reduce__(self) -> tuple[type["Stamp"], tuple[str]]:
        return Stamp, (BUILD,)
