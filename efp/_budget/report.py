"""One report of a budget, and its tables for the console and for notebooks."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from .._display import html_table, text_table
from .._operands.mode import in_default_mode
from .._stats.accumulators import Poison, describe_poison

_FORMAT = 1
COLUMNS = ("total", "change", "sources", "drift")


class BudgetEntry(NamedTuple):
    """One name in a report. Each float is rounded once from its exact value."""

    #: The stock: what was measured for this report.
    total: float
    #: The change of the stock since the baseline.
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
    places = zip(("stock", "sources", "baseline"), map(describe_poison, entry[4:]), strict=True)
    return "; ".join(f"{text} in the {place}" for place, text in places if text)


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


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

    @in_default_mode
    def _rows(self) -> list[list[str]]:
        """The heading first. The last column is empty unless something is poisoned."""
        rows = [
            [_printable(name), *(f"{value:.16e}" for value in entry[:4]), _name_poison(entry)]
            for name, entry in self.items()
        ]
        return [["name", *COLUMNS, "poison" if any(row[-1] for row in rows) else ""], *rows]

    def __repr__(self) -> str:
        rows = self._rows()
        numbers = [[name, *(cell.rjust(23) for cell in cells)] for name, *cells, _ in rows]
        lines = zip(text_table(numbers).splitlines(), rows, strict=True)
        return "\n".join(f"{line}  {row[-1]}".rstrip() for line, row in lines)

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
