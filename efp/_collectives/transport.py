"""The seven-double buffer of Fortran ocean models that sum in 36-bit bins."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._core import MAX_RANKS, TransportError
from .._operands.convert import operand
from .._operands.mode import in_default_mode
from .._stats.accumulators import Accumulator
from .._totals.array import Summand
from .._typing import ArrayLike, Result

_LOWEST_BIT = -(_core.DIGITS // 2) * _core.PREC_WIDTH


def to_transport(
    values: Accumulator | Summand | Sequence[Accumulator | Summand], *, ranks: int = MAX_RANKS
) -> NDArray[np.float64]:
    """Write each value as the seven doubles that some ocean models send: see :ref:`transport`.

    ``values`` is an :class:`Accumulator`, or a list of accumulators or of numbers. A plain
    ``MPI_SUM`` of up to ``ranks`` such buffers is exact.

    No bit is ever dropped. A value with bits below ``2**-108`` raises :class:`TransportError`, and
    so does one that needs a double above ``2**53 / ranks``.

    >>> efp.to_transport([1.5]).tolist()
    [0.0, 0.0, 1.0, 34359738368.0, 0.0, 0.0, 0.0]
    """
    if not 1 <= ranks <= MAX_RANKS:
        raise TransportError(f"ranks must be from 1 to MAX_RANKS ({MAX_RANKS}), not {ranks}")
    buffers = [np.empty(0, float)]
    for value in values if isinstance(values, list | tuple) else [values]:
        total = Accumulator._coerce(value).copy()
        if total._is_complex:
            raise TransportError("the transport holds real values; send .real and .imag")
        buffers.append(total._totals.to_transport(ranks))
    return np.concatenate(buffers)


@in_default_mode
def from_transport(buf: ArrayLike) -> Accumulator:
    """Read a buffer of :func:`to_transport`, or a sum of them, as an :class:`Accumulator`.

    There is one total for each seven doubles. The buffer does not tell NaN from infinities, so a
    value that met either reads back as NaN.
    """
    data, mask = operand(buf)
    _core.default_dtype(_core.TOTAL, data.dtype)
    if data.ndim != 1 or data.dtype.kind == "c" or np.any(mask):
        raise TransportError("a transport buffer is flat and real, with nothing masked")
    if data.dtype.kind in "iu":  # as a double, a slot just above 2**53 would pass for that
        data = np.where((data > 2**53) | (data < -(2**53)), np.inf, data)
    totals = _core.from_transport(data)
    return Accumulator._wrap(totals, (len(totals),), False)


@in_default_mode
def truncate(a: ArrayLike) -> Result:
    """A copy of ``a`` with each element cut toward zero at ``2**-108``.

    The ocean models that use :ref:`the transport <transport>` cut each term in that way. So
    ``accumulate(truncate(a))`` gives the same total as they do.
    """
    data, mask = operand(a)
    _core.default_dtype(_core.TOTAL, data.dtype)
    result = data.astype(data.dtype.newbyteorder("="))
    parts = {"f": [result], "c": [result.real, result.imag]}.get(result.dtype.kind, [])
    for part in parts:
        # Larger values have no bits that low, and both scalings are exact for the others.
        small = np.abs(part) < np.float64(2.0 ** (_LOWEST_BIT + 53))
        part[small] = np.ldexp(np.trunc(np.ldexp(part[small], -_LOWEST_BIT)), _LOWEST_BIT)
    return result[()] if mask is None else np.ma.MaskedArray(result, np.copy(mask))
