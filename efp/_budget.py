"""Conservation budgets: named stocks, what has flowed into them, and their exact drift."""

from collections.abc import Iterable
from typing import Any

from ._accumulator import Accumulator, Poison, accumulate
from ._collectives import add_across
from ._comm import Peers
from ._report import BudgetEntry, BudgetReport

_FORMAT = 1
_CLEAN = Poison(0, 0, 0)


class Budget:
    """Named totals of a running model, with their sources and their drift from a baseline.

    :meth:`measure` and :meth:`source` are local, and any subset of the ranks may call them.
    :meth:`report` is collective over ``comm``. A budget pickles without its communicator: set
    ``budget.comm`` again after a restart, on any number of ranks.

    ``budget.history`` is the list of the reports so far. It is saved too, and may be cleared.

    >>> budget = efp.Budget(["mass"])
    >>> budget.measure("mass", [1e21, 1.0])
    >>> baseline = budget.report()
    >>> budget.source("mass", 2.0)
    >>> budget.measure("mass", [1e21, 3.5])
    >>> budget.report()["mass"].drift
    0.5
    """

    def __init__(self, names: Iterable[str], comm: Any = None) -> None:
        if isinstance(names, str):
            raise TypeError(f"names must be a list of strings, such as [{names!r}]")
        given = list(names)
        for i, name in enumerate(given):
            if not isinstance(name, str):
                raise TypeError(f"a budget's names must be strings, not {type(name)}")
            if name in given[:i]:
                raise ValueError(f"the name {name!r} is given twice")
        self.comm = comm
        self.history: list[BudgetReport] = []
        self._names = tuple(map(str.__str__, given))
        self._reports = 0
        # The same on all ranks, and empty until the first report.
        self._baseline: dict[str, Accumulator] = {}
        self._sources: dict[str, Accumulator] = {}
        # This rank's own, since the last report.
        self._new_stocks: dict[str, Accumulator] = {}
        self._new_sources: dict[str, Accumulator] = {}

    @property
    def names(self) -> tuple[str, ...]:
        """The names, in the order of the table."""
        return self._names

    def _add(
        self, pending: dict[str, Accumulator], name: str, a: Any, weights: Any, where: Any
    ) -> None:
        if name not in self._names:
            raise KeyError(f"{name!r} is not in this budget, whose names are {list(self._names)}")
        total = accumulate(a, weights=weights, where=where)
        if total._is_complex:
            raise TypeError(f"a budget holds real totals, but {name!r} was given complex values")
        pending[name] = pending[name] + total if name in pending else total

    def measure(self, name: str, a: Any, *, weights: Any = None, where: Any = True) -> None:
        """Add the exact sum of ``a * weights`` to the stock of the next report."""
        self._add(self._new_stocks, name, a, weights, where)

    def source(self, name: str, a: Any, *, weights: Any = None, where: Any = True) -> None:
        """Add the exact sum of ``a * weights`` to what has flowed in. A sink is negative.

        What flows in before the first report is part of the baseline, and is not counted.
        """
        self._add(self._new_sources, name, a, weights, where)

    def _gather(self) -> dict[str, list[Any]]:
        """For each name over all ranks: the stock, the new sources and how many measured it."""
        zero = Accumulator()
        own = {
            name: [
                self._new_stocks.get(name, zero),
                self._new_sources.get(name, zero),
                float(name in self._new_stocks),
            ]
            for name in self._names
        }
        if self.comm is None:
            return own
        # Ranks that restarted from different files must not each report their own drift.
        import hashlib  # a CRC of bytes that end in their own CRC would be a constant

        state = (self._baseline, self._sources)
        digest = hashlib.blake2b(b"".join(s[name].to_bytes() for s in state for name in sorted(s)))
        call = f"budget report {self._reports} from state {digest.hexdigest()[:16]}"
        summed: dict[str, list[Any]] = add_across(Peers(self.comm), call, own)
        return summed

    def report(self) -> BudgetReport:
        """Add all names across the ranks in one allreduce. The first report sets the baseline.

        A stock that no rank measured is a ``ValueError``. After any error the budget is unchanged.
        """
        summed = self._gather()
        missing = [name for name, (_, _, measured) in summed.items() if not measured]
        if missing:
            raise ValueError(f"no rank has measured {missing} for this report")
        baseline, sources, entries = {}, {}, {}
        is_first = self._reports == 0
        for name, (stock, inflow, _) in summed.items():
            baseline[name] = stock if is_first else self._baseline[name]
            sources[name] = Accumulator() if is_first else self._sources[name] + inflow
            change = stock - baseline[name]
            entries[name] = BudgetEntry(
                *(float(stock), float(change), float(sources[name]), float(change - sources[name])),
                *(
                    stock.poison,
                    sources[name].poison,
                    _CLEAN if is_first else baseline[name].poison,
                ),
            )
        report = BudgetReport(self._reports, entries)
        self._baseline, self._sources, self._reports = baseline, sources, self._reports + 1
        self._new_stocks, self._new_sources = {}, {}
        self.history.append(report)
        return report

    def __getstate__(self) -> dict[str, Any]:
        if self._new_stocks or self._new_sources:
            raise RuntimeError(
                f"the budget has contributions to {sorted({*self._new_stocks, *self._new_sources})}"
                " that are not yet reported, and the other ranks' would be lost; report() first"
            )
        return {
            "format": _FORMAT,
            "names": self._names,
            "reports": self._reports,
            "baseline": self._baseline,
            "sources": self._sources,
            "history": list(self.history),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["format"] > _FORMAT:
            raise ValueError("the budget was saved in a newer format; upgrade efp")
        Budget.__init__(self, state["names"])
        self._reports, self.history = state["reports"], state["history"]
        self._baseline, self._sources = state["baseline"], state["sources"]

    def __repr__(self) -> str:
        return f"<efp.Budget of {list(self._names)} after {self._reports} reports>"
