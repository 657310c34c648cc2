"""The exact result beside the ordinary ones."""

import functools
import operator
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .._display import html_table, text_table
from .._stats.moments import Moments
from .._typing import Array, ArrayLike, Axis, Where
from ._condition import condition_of_sums, condition_of_variances
from ._data import Dims, read_data
from ._labels import with_units
from ._libraries import Chunking, chunkings
from ._measure import Result
from ._methods import over_ranks, shuffled
from ._problem import Problem
from ._progress import track
from ._statistic import StatisticName, statistic_named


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


def _condition(problem: Problem) -> Any:
    totals = problem.exact.totals
    if problem.statistic.has_squares:
        assert isinstance(totals, Moments)
        return condition_of_variances(totals.reshape(problem.shape))
    return None if problem.dtype.kind == "c" else condition_of_sums(problem.data)


class Comparison(Mapping[str, Result]):
    """What :func:`compare` found: a :class:`Result` for each method's name. It prints as a table.

    The table leaves out results that are NaN, infinite or empty, and counts them.

    :ivar spread: The distance between the least and the greatest inexact result, in ulps. It is NaN
        where the exact value rounds to NaN or infinity.
    :ivar condition: For a sum or a mean, the :func:`condition_number`, or None for complex data.
        For a variance or its root, ``sqrt(1 + mean**2 / var)``.
    :ivar dtype: The precision that the methods worked in and that errors are counted in.
    """

    def __init__(self, problem: Problem, values: dict[str, Array]) -> None:
        self._values, self._yardstick = values, problem.yardstick
        self._statistic, self._labels = problem.statistic, problem.data.labels
        self._units = self._labels.units(problem.statistic)
        self._count = int(problem.lines.counts.sum())
        self._held = problem.data.values.dtype.newbyteorder("=")
        self._left_out = problem.left_out()
        self.spread = self._yardstick.spread([x for name, x in values.items() if name != "exact"])
        self.condition, self.dtype = _condition(problem), problem.dtype

    def __getitem__(self, name: str) -> Result:
        if name not in self._values:
            raise KeyError(f"{name!r} is not a row of this table, whose rows are {list(self)}")
        # Not stored: with many outputs, the errors would take many times the input's memory.
        return self._yardstick.measure(self._values[name])

    def __contains__(self, name: object) -> bool:
        return name in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def _scalar_rows(self, is_shown: bool) -> list[list[str]]:
        sized = [with_units(name, self._units) for name in (self._statistic.name, "error")]
        rows = [["method", *sized, "ulps", "digits"]] + [
            [name, str(r.value), f"{r.error:.2g}", _figure(r.ulps), _digits(r.digits)]
            for name, r in self.items()
        ]
        return rows if is_shown else [row[:2] for row in rows]

    def _array_rows(self, shown: Array) -> list[list[str]]:
        is_sized = bool(self._units)
        largest = [with_units("max error", self._units)] * is_sized
        header = ["mean ulps", "worst ulps", *largest, "fewest digits", "worst at"]
        rows = [["method", f"wrong {self._statistic.name}s", *header]]
        right, count = self["exact"].value, np.count_nonzero(shown)
        for name, (value, error, ulps, digits) in self.items() if count else ():
            ulps = np.where(shown, ulps, 0)
            if self.dtype.kind in "fc":  # a library's wider answer is right if it rounds right
                value = value.astype(self.dtype)
            wrong = np.count_nonzero((value != right) & (ulps > 0))
            worst = tuple(map(int, np.unravel_index(np.argmax(ulps), ulps.shape)))
            figures = [_figure(np.sum(ulps / count)), _figure(ulps[worst])]
            figures += [f"{abs(error[shown]).max():.2g}"] * is_sized
            place = self._labels.place(worst) if wrong else ""
            rows.append([name, f"{wrong:,}", *figures, _digits(digits[shown].min()), place])
        return rows

    def _caption(self) -> str:
        shape, noun = self._left_out.shown.shape, self._statistic.noun.capitalize()
        values = f"{self._count:,} value{'s' * (self._count != 1)} in {self._held}"
        values += f", computed in {self.dtype}" * (self.dtype != self._held)
        if self._labels.dims is not None:
            subject = self._labels.subject(self._statistic, bool(shape))
            return f"{subject[0].upper()}{subject[1:]}, from {values}"
        return f"{noun}s of shape {shape} from {values}" if shape else f"{noun} of {values}"

    @np.errstate(all="ignore")
    def _table(self) -> tuple[str, list[list[str]], list[str]]:
        shown, caption, notes = self._left_out.shown, self._caption(), self._left_out.sentences()
        up_to = "up to " if shown.shape else ""
        if shown.any():
            if self.condition is not None:
                caption += f", condition number {up_to}{np.max(self.condition[shown]):.3g}"
            spread = _figure(np.max(self.spread[shown]))
            notes.append(f"Spread of the inexact {self._statistic.noun}s: {up_to}{spread} ulps")
        rows = self._array_rows(shown) if shown.shape else self._scalar_rows(bool(shown))
        return caption, rows, notes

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
    dim: Dims = None,
    statistic: StatisticName = "sum",
    ddof: float = 0,
    where: Where = True,
    weights: ArrayLike | None = None,
    skipna: bool | None = None,
    dtype: DTypeLike | None = None,
    ranks: int | Iterable[int] = (2, 7, 64, 1000),
    shuffles: int = 3,
    chunks: Chunking | Iterable[Chunking] | None = None,
    seed: int | np.random.Generator | None = 0,
    progress: bool | None = None,
) -> Comparison:
    """Compute a statistic of ``a`` exactly and in the ordinary ways, and measure each error.

    ``a``, ``axis``, ``where`` and ``weights`` are as for :func:`efp.sum`. A Dask array is loaded
    into memory. The inexact methods round each product, and add a zero for each element that is
    left out.

    :param dim: For a ``DataArray``, the name of a dimension to reduce, or several, in place of
        ``axis``.
    :param statistic: ``"sum"``, ``"mean"``, ``"var"`` or ``"std"``.
    :param ddof: For ``"var"`` and ``"std"``, as in :func:`efp.var`.
    :param skipna: Leave out each NaN, with its weight. By default, only for a ``DataArray`` of
        floats.
    :param dtype: The precision to work in, if not the data's own. The inexact methods cast to it.
    :param ranks: The rank counts to simulate, named as in ``"7 ranks"``. Each rank sums its piece
        of :func:`efp.partition` pairwise, and their totals are added in a binary tree.
    :param shuffles: How many random orders to sum pairwise, named from ``"shuffle 1"`` on.
    :param chunks: A list of Dask chunkings, each a size, a tuple with a size for each axis, or a
        dict. They are named as in ``"chunks 100"`` and ``"chunks time=12"``.
    :param seed: The seed of the shuffles.
    :param progress: Whether to count the steps on stderr. By default, only after two seconds.

    >>> table = efp.explore.compare([1e16, 1.0, -1e16, 1.0, 1.0, 1.0])
    >>> table["exact"].value, table["left to right"].value
    (np.float64(4.0), np.float64(3.0))
    """
    kind, rank_counts = statistic_named(statistic), positive_counts(ranks, "ranks")
    if operator.index(shuffles) < 0:
        raise ValueError(f"shuffles must not be negative, but is {shuffles}")
    rng = np.random.default_rng(seed)
    data = read_data(a, axis, dim, where, weights, skipna)
    cuts = {} if chunks is None else chunkings(chunks, data)
    problem = Problem(data, kind, dtype, ddof)

    def in_random_order() -> Array:
        order = rng.permutation(problem.lines.values.shape[1])
        return problem.by(functools.partial(shuffled, order=order))

    methods = problem.methods()
    for n in rank_counts:
        add = functools.partial(over_ranks, ranks=n)
        methods[f"{n} rank{'s' * (n > 1)}"] = functools.partial(problem.by, add)
    for n in range(1, shuffles + 1):
        methods[f"shuffle {n}"] = in_random_order
    for name, sizes in cuts.items():
        methods[name] = functools.partial(problem.libraries.in_chunks, sizes)
    return Comparison(problem, {x: methods[x]() for x in track(methods, "compare", progress)})
