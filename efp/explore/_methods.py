"""The inexact ways to add. Each sums along the last axis, in the array's own dtype."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from .._operands.blocks import partition
from .._typing import Array

Method: TypeAlias = Callable[[Array], Array]

_BLOCK = 1 << 15  # elements whose temporaries stay in cache


def _running(start: Array, terms: Array) -> Array:
    """``start``, then the total after each term of the first axis is added to it."""
    totals = np.concatenate([start[None], terms])
    if len(terms) > start.size:
        return np.add.accumulate(totals, axis=0, out=totals)
    # NumPy's accumulate pays a call for each line, which is slow for many short ones.
    for step in range(len(terms)):
        totals[step + 1] += totals[step]
    return totals


def _loop(terms: Array, compensate: bool) -> Array:
    """A loop over each line's terms in order, run for a block of lines and steps at a time."""
    *shape, length = terms.shape
    lines = terms.reshape(int(np.prod(shape)), length)
    width = max(1, _BLOCK // max(length, 1))
    result = np.empty(len(lines), terms.dtype)
    for first in range(0, len(lines), width):
        steps = lines[first : first + width].T
        total = lost = np.zeros(steps.shape[1], terms.dtype)
        for step in range(0, length, _BLOCK):
            x = steps[step : step + _BLOCK]
            totals = _running(total, x)
            before, after, total = totals[:-1], totals[1:], totals[-1]
            if compensate:
                errors = np.where(abs(before) >= abs(x), (before - after) + x, (x - after) + before)
                lost = _running(lost, errors)[-1]
        result[first : first + width] = total + lost
    return result.reshape(shape)


def left_to_right(terms: Array) -> Array:
    """``total += x``, as a plain loop in C or Fortran does."""
    return _loop(terms, compensate=False)


def compensated(terms: Array) -> Array:
    """Neumaier's form of Kahan's sum: the error of each add is summed apart and added last.

    The errors do not feed back into the running total, so whole blocks give the loop's very bits.
    """
    if terms.dtype.kind != "c":
        return _loop(terms, compensate=True)
    total = np.empty(terms.shape[:-1], terms.dtype)
    total.real, total.imag = compensated(terms.real), compensated(terms.imag)
    return total


def pairwise(terms: Array) -> Array:
    """NumPy's blocked pairwise sum, which it uses only along a contiguous axis."""
    return np.asarray(np.add.reduce(terms, axis=-1))


def over_ranks(terms: Array, ranks: int, local: Method = pairwise) -> Array:
    """Each rank sums its piece by ``local``, and neighbours' totals are added in a binary tree."""
    lines, length = terms.shape
    counts, _ = partition(length, min(ranks, max(length, 1)))  # further ranks would add only zeros
    short = int(counts[-1])
    longer = int(np.count_nonzero(counts > short))
    cut = longer * (short + 1)
    pieces = (
        terms[:, :cut].reshape(lines, longer, short + 1),
        terms[:, cut:].reshape(lines, len(counts) - longer, short),
    )
    totals = np.concatenate([local(piece).T for piece in pieces])
    while len(totals) > 1:
        totals[:-1:2] += totals[1::2]
        totals = totals[::2]
    return np.asarray(totals[0])


def shuffled(terms: Array, order: Array) -> Array:
    """The pairwise sum of the terms in another order."""
    return pairwise(np.take(terms, order, axis=-1))
