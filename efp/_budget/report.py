"""One report of a budget, and its tables for the console and for notebooks."""

import unicodedata
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from .._display import html_table
from .._stats.accumulators import Poison

_FORMAT = 1
_COLUMNS = ("total", "change", "sources", "drift")


class BudgetEntry(NamedTuple):
    """One name in a report. Each float is rounded once from its exact value."""

    #: The stock.
    total: float
    #: The stock less the baseline's.
    change: float
    #: What has flowed in since the baseline.
    sources: float
    #: ``change - sources``.
    drift: float
    #: The NaN and infinite inputs of this report's stock.
    stock_poison: Poison
    #: Those of the sources since the baseline.
    source_poison: Poison
    #: Those of the baseline, if that was an earlier report.
    baseline_poison: Poison

    @property
    def poison(self) -> Poison:
        """The counts of all the NaN, +inf and -inf inputs behind this entry."""
        return Poison(*map(sum, zip(*self[4:], strict=True)))


def _name_poison(entry: BudgetEntry) -> str:
    causes = []
    for place, poison in zip(("stock", "sources", "baseline"), entry[4:], strict=True):
        counts = [f"{n} {k}" for n, k in zip(poison, ("NaN", "+inf", "-inf"), strict=True) if n]
        if counts:
            causes.append(f"{', '.join(counts)} in the {place}")
    return "; ".join(causes)


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def _width(text: str) -> int:
    """In a terminal's columns."""
    spacing = (c for c in text if not unicodedata.combining(c))
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in spacing)


class BudgetReport(Mapping[str, BudgetEntry]):
    """A :class:`BudgetEntry` for each name. It prints as a table that shows every bit.

    ``report.number`` counts the budget's reports from 0, the baseline.
    """

    def __init__(self, number: int, entries: dict[str, BudgetEntry]) -> None:
        self.number = number
        self._entries = entries

    def __getitem__(self, name: str) -> BudgetEntry:
        return self._entries[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def _rows(self) -> list[list[str]]:
        """The heading first. The last column is empty unless something is poisoned."""
        rows = [
            [_printable(name), *(f"{value:.16e}" for value in entry[:4]), _name_poison(entry)]
            for name, entry in self.items()
        ]
        return [["name", *_COLUMNS, "poison" if any(row[-1] for row in rows) else ""], *rows]

    def __repr__(self) -> str:
        rows = self._rows()
        width = max(_width(row[0]) for row in rows)
        lines = (
            [name + " " * (width - _width(name)), *(f"{n:>24}" for n in numbers), f" {poison}"]
            for name, *numbers, poison in rows
        )
        return "\n".join(" ".join(line).rstrip() for line in lines)

    def _repr_html_(self) -> str:
        return html_table(f"Report {self.number}", self._rows())

    def __getstate__(self) -> tuple[Any, ...]:
        rows = [(name, e[:4], [tuple(p) for p in e[4:]]) for name, e in self.items()]
        return _FORMAT, self.number, rows

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        if state[0] > _FORMAT:
            raise ValueError("the report was saved in a newer format; upgrade efp")
        _, self.number, rows = state
        self._entries = {
            name: BudgetEntry._make([*values, *map(Poison._make, poisons)])
            for name, values, poisons in rows
        }
