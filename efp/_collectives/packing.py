"""Small leaves side by side in one set of totals, so that they share a message.

Only a real sum's planes are used: a complex number takes two totals, and moments three or four.
"""

from typing import Any

import numpy as np

from .. import _core
from .._core import PLANES_PER_QUANTITY, SQUARES, SUM_IMAG, SUM_REAL, TOTAL, WEIGHT_REAL, Totals
from .._operands.inputs import Array
from .._operands.output import Rule
from .._totals.array import Exact
from .containers import FLOAT64, Leaf

TO_FLOAT64 = Rule(FLOAT64)
# An element's mark is 1 in a masked array, plus this if it is hidden. Their sums stay apart.
_HIDDEN = 2 * _core.MAX_RANKS
_MARK_PLANE = WEIGHT_REAL * PLANES_PER_QUANTITY


def _quantities(data: Any) -> tuple[int, ...]:
    if not isinstance(data, Exact):
        return (SUM_REAL, SUM_IMAG) if data.dtype.kind == "c" else (SUM_REAL,)
    sums = (SUM_REAL, SUM_IMAG) if data._is_complex else (SUM_REAL,)
    return (*sums, SQUARES, WEIGHT_REAL) if data._KIND else sums


def totals_of(values: Array, mask: Any = None) -> Totals:
    """One total for each element, in C order."""
    selection = (((mask, True),), None) if isinstance(mask, np.ndarray) else None
    return _core.accumulate(TOTAL, values, None, (), False, selection)[0]


def attach_marks(totals: Totals, marks: Array) -> None:
    """Marks ride in a plane that is otherwise empty, so unmasked data pays nothing for them."""
    totals.copy_planes(_MARK_PLANE, 0, totals_of(marks), 0, 0, len(totals), 1)


def read_marks(totals: Totals) -> Array:
    marks = Totals(len(totals))
    marks.copy_planes(0, 0, totals, _MARK_PLANE, 0, len(totals), 1)
    values: Array = _core.round(TOTAL, marks, (len(totals),), TO_FLOAT64)
    return values


class Packing:
    """Where each leaf lies. It keeps nothing that a later change to a leaf would alter."""

    __slots__ = ("count", "places")

    def __init__(self, leaves: list[Leaf]) -> None:
        self.places = []
        self.count = 0
        for leaf in leaves:
            size, quantities = leaf.data.size, _quantities(leaf.data)
            self.places.append((leaf, self.count, size, leaf.data.shape, quantities))
            self.count += size * len(quantities)

    def pack(self) -> tuple[Totals, Array | None]:
        """New totals, and their marks if any leaf is masked."""
        doubles, marks, others = np.zeros(self.count), None, []
        for leaf, start, size, _, quantities in self.places:
            data, mask = leaf.data, leaf.mask
            if mask is not None:
                marks = np.zeros(self.count) if marks is None else marks
                marks[start : start + size] = 1 + _HIDDEN * np.ravel(mask)
            if isinstance(data, Exact):
                others.append((data._totals, start, size, quantities))
            elif data.dtype is FLOAT64 and mask is None:
                doubles[start : start + size] = data.ravel()
            else:
                others.append((totals_of(data, mask), start, size, quantities))
        totals = totals_of(doubles) if len(others) < len(self.places) else Totals(self.count)
        for source, start, size, quantities in others:
            for i, quantity in enumerate(quantities):
                plane = quantity * PLANES_PER_QUANTITY
                totals.copy_planes(0, start + i * size, source, plane, 0, size, PLANES_PER_QUANTITY)
        return totals, marks

    def unpack(self, totals: Totals, marks: Array | None, ranks: int) -> list[Any]:
        """Each leaf's result, from the totals and marks summed over ``ranks`` ranks."""
        results, doubles = [], None
        for leaf, start, size, shape, quantities in self.places:
            if leaf.dtype is not None and leaf.dtype == FLOAT64:
                if doubles is None:
                    doubles = _core.round(TOTAL, totals, (self.count,), TO_FLOAT64)
                end = start + size
                result = doubles[start:end].reshape(shape).copy() if shape else doubles[start]
            else:
                own = Totals(size)
                for i, quantity in enumerate(quantities):
                    plane = quantity * PLANES_PER_QUANTITY
                    own.copy_planes(
                        plane, 0, totals, 0, start + i * size, size, PLANES_PER_QUANTITY
                    )
                if leaf.dtype is None:
                    result = leaf.data._wrap(own, shape, SUM_IMAG in quantities)
                else:
                    result = _core.round(TOTAL, own, shape, Rule(leaf.dtype))
            if marks is not None and leaf.dtype is not None:
                own_marks = marks[start : start + size].reshape(shape)
                if own_marks.any() or (size * ranks == 0 and leaf.mask is not None):
                    result = (result, own_marks // _HIDDEN == (ranks or -1))
            results.append(result)
        return results
