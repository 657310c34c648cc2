"""The floating-point modes that a caller may be in, set through glibc."""

import contextlib
import ctypes
import platform

_libm = ctypes.CDLL("libm.so.6")
_DOWN, _UP, _FLUSH, _SUBNORMALS_ARE_ZERO = 0x2000, 0x4000, 0x8000, 0x40
_CONTROLS, _DEFAULT = 0xFFC0, 0x1F80
_X87_ROUNDING = 0xC00

#: Bits of MXCSR. The C tests cover other CPUs.
MODES = {
    "down": _DOWN,
    "up": _UP,
    "toward zero": _DOWN | _UP,
    "flush to zero": _FLUSH,
    "denormals are zero": _SUBNORMALS_ARE_ZERO,
    "fast math": _FLUSH | _SUBNORMALS_ARE_ZERO,
    "fast math, down": _FLUSH | _SUBNORMALS_ARE_ZERO | _DOWN,
}
if platform.machine() != "x86_64":
    MODES = {}


def _environment():
    """A fenv_t, whose first word is the x87's controls and whose last is MXCSR."""
    words = (ctypes.c_uint32 * 8)()
    _libm.fegetenv(words)
    return words


@contextlib.contextmanager
def in_mode(name):
    """None is the default mode. The block must leave the mode as it found it."""
    if not MODES:
        yield
        return
    saved, changed = _environment(), _environment()
    changed[7] = _DEFAULT | (MODES[name] if name else 0)
    changed[0] = saved[0] & ~_X87_ROUNDING | changed[7] >> 3 & _X87_ROUNDING
    _libm.fesetenv(changed)
    try:
        yield
    finally:
        after = _environment()
        _libm.fesetenv(saved)
        assert after[7] & _CONTROLS == changed[7], "the caller's mode has changed"
