"""Operands and ``out`` in the forms that callers hold them in."""

import math
from typing import NamedTuple

import generate
import numpy as np

import efp


class Subclass(np.ndarray):
    """No short cut takes this for a plain array."""


class Operand(NamedTuple):
    """A clean array. ``axes`` says which axis of the call's data each of its own lies along."""

    values: np.ndarray
    axes: tuple[int, ...]
    mask: np.ndarray | None = None
    form: str = "array"  # or "number", "blocks" or "times"

    def spread(self, array, shape):
        """The values or the mask, over all of the call's data."""
        lengths = dict(zip(self.axes, array.shape, strict=True))
        ordered = array.transpose(sorted(range(array.ndim), key=self.axes.__getitem__))
        ordered = ordered.reshape([lengths.get(i, 1) for i in range(len(shape))])
        return ordered if ordered.shape == shape else np.broadcast_to(ordered, shape)

    def piece(self, index, shape):
        """What goes with the slices ``index`` of data of that shape."""
        pairs = zip(self.axes, self.values.shape, strict=True)
        own = (*(index[i] if length == shape[i] else slice(None) for i, length in pairs), ...)
        mask = None if self.mask is None else self.mask[own]
        return self._replace(values=self.values[own], mask=mask)

    def held(self, lay):
        """The argument itself, with each of its arrays laid out by ``lay``."""
        if self.form == "number":
            return self.values.item()
        if self.form == "blocks":
            edges = np.flatnonzero(np.diff(self.values.ravel(), prepend=False, append=False))
            return efp.Blocks(edges[1::2] - edges[::2], edges[::2])
        if self.mask is None:
            return lay(self.values)
        if not self.mask.any() and self.mask.size % 2:
            return np.ma.MaskedArray(lay(self.values))  # which has no array for a mask
        return np.ma.MaskedArray(lay(self.values), lay(self.mask))


def _overlapping(rng, a, shape, dtype):
    """A copy of ``a``, and an ``out`` in the same memory."""
    size = math.prod(shape) * dtype.itemsize
    shift = generate.pick(rng, [0, 0, dtype.itemsize, a.nbytes // 32 * 16])
    memory = np.full(max(a.nbytes, shift + size), 0x55, np.uint8)
    copy = memory[: a.nbytes].view(a.dtype).reshape(a.shape)
    copy[...] = np.ma.getdata(a)
    if np.ma.isMaskedArray(a):
        copy = np.ma.MaskedArray(copy, np.ma.getmaskarray(a).copy())
    if (a.shape, a.dtype, shift) == (shape, dtype, 0):
        return copy, copy
    out = memory[shift : shift + size].view(dtype)
    return copy, out[:: generate.pick(rng, [1, 1, -1])].reshape(shape)


def add_out(rng, arguments, shape, dtype):
    """Add an ``out`` that is plain, awkwardly laid, or on top of an operand; and maybe masked."""
    out, kind = np.full(shape, 77, dtype), rng.random()
    names = [name for name, x in arguments.items() if isinstance(x, np.ndarray)]
    if kind < 0.3 and names:
        name = generate.pick(rng, [names[0], *names])
        arguments[name], out = _overlapping(rng, arguments[name], shape, dtype)
    elif kind < 0.75:
        out = generate.relaid(rng, out)
        out.flags.writeable = True
    if rng.random() < 0.25 and not np.ma.isMaskedArray(out):
        out = np.ma.MaskedArray(out, rng.random(shape) < 0.5)
    arguments["out"] = out
