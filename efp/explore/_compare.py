"""The exact sum beside the ordinary ones."""

import functools
import operator
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .._display import html_table, text_table
from .._typing import Array, ArrayLike, Axis, Where
from ._condition import condition_number
from ._measure import Result
from ._methods import over_ranks, shuffled
from ._problem import Problem
from ._progress import track


def positive_counts(counts: int | Iterable[int], name: str) -> list[int]:
    """The distinct counts, in order of size."""
    numbers = sorted(set(map(operator.index, counts if np.iterable(counts) else [counts])))
    if numbers and numbers[0] < 1:
        raise ValueError(f"{name} must be at least 1, not {numbers[0]}")
    return numbers


def _figure(ulps: float) -> str:
    return f"{ulps:,.0f}" if 100 <= ulps < 1e6 else f"{ulps:.3g}"


def _digits(digits: float) -> str:
    return f"{np.floor(digits * 10) / 10:.1f}"  # rounding up would claim a digit that is not there


class Comparison(Mapping[str, Result]):
    """What :func:`compare` found: a :class:`Result` for each method's name. It prints as a table.

    The table leaves out sums that are NaN, infinite or empty, and counts them.

    :ivar spread: The distance between the least and the greatest inexact sum, in ulps. It is NaN
        where the exact sum rounds to NaN or infinity.
    :ivar condition: The :func:`condition_number`, or None for complex data.
    :ivar dtype: The precision that the methods worked in and that errors are counted in.
    """

    def __init__(self, problem: Problem, sums: dict[str, Array], condition: Any) -> None:
        self._sums, self._yardstick = sums, problem.yardstick
        self._count = int(problem.counts().sum())
        self._left_out = problem.left_out()
        self.spread = self._yardstick.spread([x for name, x in sums.items() if name != "exact"])
        self.condition, self.dtype = condition, problem.dtype

    def __getitem__(self, name: str) -> Result:
        # Not stored: with many outputs, the errors would take many times the input's memory.
        return self._yardstick.measure(self._sums[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._sums)

    def __len__(self) -> int:
        return len(self._sums)

    def _scalar_rows(self, is_shown: bool) -> list[list[str]]:
        rows = [["method", "sum", "error", "ulps", "digits"]] + [
            [name, str(r.value), f"{r.error:.2g}", _figure(r.ulps), _digits(r.digits)]
            for name, r in self.items()
        ]
        return rows if is_shown else [row[:2] for row in rows]

    def _array_rows(self, shown: Array) -> list[list[str]]:
        rows = [["method", "wrong sums", "mean ulps", "worst ulps", "fewest digits", "worst at"]]
        right, count = self["exact"].value, np.count_nonzero(shown)
        for name, (value, _, ulps, digits) in self.items() if count else ():
            ulps = np.where(shown, ulps, 0)
            wrong = np.count_nonzero((value != right) & (ulps > 0))
            worst = tuple(map(int, np.unravel_index(np.argmax(ulps), ulps.shape)))
            figures = _figure(np.sum(ulps / count)), _figure(ulps[worst])
            place = str(list(worst)) if wrong else ""
            rows.append([name, f"{wrong:,}", *figures, _digits(digits[shown].min()), place])
        return rows

    def _table(self) -> tuple[str, list[list[str]], list[str]]:
        shown = self._left_out.shown
        shape = shown.shape
        what, up_to = (f"Sums of shape {shape} from", "up to ") if shape else ("Sum of", "")
        caption = f"{what} {self._count:,} value{'s' * (self._count != 1)} in {self.dtype}"
        notes = self._left_out.sentences()
        if shown.any():
            if self.condition is not None:
                caption += f", condition number {up_to}{np.max(self.condition[shown]):.3g}"
            spread = _figure(np.max(self.spread[shown]))
            notes.append(f"Spread of the inexact sums: {up_to}{spread} ulps")
        return caption, self._array_rows(shown) if shape else self._scalar_rows(bool(shown)), notes

    def __repr__(self) -> str:
        caption, rows, notes = self._table()
        return "\n".join([caption, text_table(rows), *notes])

    def _repr_html_(self) -> str:
        caption, rows, notes = self._table()
        return html_table(caption, rows, " ".join(notes))


@np.errstate(all="ignore")
def compare(
    a: ArrayLike,
    axis: Axis = None,
    *,
    where: Where = True,
    weights: ArrayLike | None = None,
    dtype: DTypeLike | None = None,
    ranks: int | Iterable[int] = (2, 7, 64, 1000),
    shuffles: int = 3,
    seed: int | np.random.Generator | None = 0,
    progress: bool | None = None,
) -> Comparison:
    """Sum ``a`` exactly and in the ordinary ways, and measure each error.

    ``a``, ``axis``, ``where`` and ``weights`` are as for :func:`efp.sum`. The inexact methods round
    each product, and add a zero for each element that is left out.

    :param dtype: The precision to work in, if not the data's own. The inexact methods cast to it.
    :param ranks: The rank counts to simulate, named as in ``"7 ranks"``. Each rank sums its piece
        of :func:`efp.partition` pairwise, and their totals are added in a binary tree.
    :param shuffles: How many random orders to sum pairwise, named from ``"shuffle 1"`` on.
    :param seed: The seed of those orders.
    :param progress: Whether to count the steps on stderr. By default, only after two seconds.

    >>> table = efp.explore.compare([1e16, 1.0, -1e16, 1.0, 1.0, 1.0])
    >>> table["exact"].value, table["left to right"].value
    (np.float64(4.0), np.float64(3.0))
    """
    rank_counts = positive_counts(ranks, "ranks")
    if operator.index(shuffles) < 0:
        raise ValueError(f"shuffles must not be negative, but is {shuffles}")
    rng = np.random.default_rng(seed)
    problem = Problem(a, axis, where, weights, dtype)
    methods = problem.methods()
    for n in rank_counts:
        methods[f"{n} rank{'s' * (n > 1)}"] = functools.partial(over_ranks, problem.terms, n)
    for n in range(1, shuffles + 1):
        methods[f"shuffle {n}"] = functools.partial(shuffled, problem.terms, rng)
    sums = {name: methods[name]() for name in track(methods, "compare", progress)}
    is_real = problem.dtype.kind != "c"
    condition = condition_number(a, axis, where=where, weights=weights) if is_real else None
    return Comparison(problem, sums, condition)
