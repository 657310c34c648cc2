"""Conservation budgets: named stocks, what has flowed into them, and their exact drift."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

from .._collectives.blocking import add_across
from .._locks import lock_of
from .._ranks import Ranks, ranks_of
from .._stats.accumulators import Accumulator, Poison, accumulate_now
from .._typing import ArrayLike, Comm, Where
from .report import BudgetEntry, BudgetReport

_FORMAT = 1
_CLEAN = Poison(0, 0, 0)

_Contributions: TypeAlias = dict[tuple[str, str], Accumulator]  # by "stock" or "source", and name


class _Ledger(NamedTuple):
    """A budget's state. It is replaced whole, and never changed."""

    # The same on all ranks.
    reports: int
    baseline: dict[str, Accumulator]
    sources: dict[str, Accumulator]
    # This rank's own: what a report has begun on and not finished, and what has come since.
    taken: _Contributions
    new: _Contributions


def _merged(first: _Contributions, second: _Contributions) -> _Contributions:
    return first | {key: first[key] + x if key in first else x for key, x in second.items()}


def _is_one_of_several_ranks() -> bool:
    mpi = sys.modules.get("mpi4py.MPI")
    return bool(mpi and mpi.Is_initialized() and not mpi.Is_finalized() and mpi.COMM_WORLD.size > 1)


class Budget:
    """Named totals of a running model, with their sources and their drift from a baseline.

    :meth:`measure` and :meth:`source` are local, and any ranks and threads may call them.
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

    def __init__(self, names: Iterable[str], comm: Comm | None = None) -> None:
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
        self._ledger = _Ledger(0, {}, {}, {}, {})

    @property
    def comm(self) -> Comm | None:
        """The communicator that :meth:`report` adds across, or None."""
        return self._comm

    @comm.setter
    def comm(self, comm: Comm | None) -> None:
        self._comm, self._lost_comm = comm, False

    @property
    def names(self) -> tuple[str, ...]:
        """The names, in the order of the table."""
        return self._names

    def _add(
        self, role: str, name: str, a: ArrayLike, weights: ArrayLike | None, where: Where
    ) -> None:
        if name not in self._names:
            raise KeyError(f"{name!r} is not in this budget, whose names are {list(self._names)}")
        total = accumulate_now(a, weights=weights, where=where)
        if total._is_complex:
            raise TypeError(
                f"a budget holds real totals, but {name!r} was given complex values; give the real "
                "and imaginary parts a name each"
            )
        with lock_of(self):
            ledger = self._ledger
            self._ledger = _Ledger(*ledger[:-1], _merged(ledger.new, {(role, name): total}))

    def measure(
        self, name: str, a: ArrayLike, *, weights: ArrayLike | None = None, where: Where = True
    ) -> None:
        """Add the exact sum of ``a * weights`` to the total of the next report."""
        self._add("stock", name, a, weights, where)

    def source(
        self, name: str, a: ArrayLike, *, weights: ArrayLike | None = None, where: Where = True
    ) -> None:
        """Add the exact sum of ``a * weights`` to what has flowed in. A sink is negative.

        What flows in before the first report is part of the baseline, and is not counted.
        """
        self._add("source", name, a, weights, where)

    def _take_contributions(self) -> tuple[_Ledger, dict[str, list[Any]]]:
        """The ledger, and for each name the stock, the new sources and whether it was measured."""
        with lock_of(self):
            ledger = self._ledger
            taken = _merged(ledger.taken, ledger.new)
            self._ledger = ledger._replace(taken=taken, new={})
        zero = Accumulator()
        return ledger, {
            name: [
                taken.get(("stock", name), zero),
                taken.get(("source", name), zero),
                float(("stock", name) in taken),
            ]
            for name in self._names
        }

    def _add_across_ranks(self) -> tuple[_Ledger, dict[str, list[Any]]]:
        with ranks_of(self.comm) as ranks:
            if not isinstance(ranks, Ranks):
                if self._lost_comm and _is_one_of_several_ranks():
                    raise RuntimeError(
                        "this budget had a communicator when it was saved; set budget.comm again, "
                        "or set it to None for each rank's own report"
                    )
                return self._take_contributions()
            import hashlib  # a CRC of bytes that end in their own CRC would be a constant

            # Ranks that restarted from different files must not each report their own drift.
            ledger, own = self._take_contributions()
            state = (s[name].to_bytes() for s in ledger[1:3] for name in sorted(s))
            digest = hashlib.blake2b(b"".join(state)).hexdigest()[:16]
            return ledger, add_across(
                ranks, f"budget report {ledger.reports} from state {digest}", own
            )

    def report(self) -> BudgetReport:
        """Add all names across the ranks in one allreduce. The first report sets the baseline.

        A name that no rank measured is a ``ValueError``. After any error the budget is unchanged.
        """
        with lock_of(self, "report"):
            return self._report(*self._add_across_ranks())

    def _report(self, ledger: _Ledger, summed: dict[str, list[Any]]) -> BudgetReport:
        missing = [name for name, (_, _, measured) in summed.items() if not measured]
        if missing:
            raise ValueError(
                f"no rank has measured {missing} for this report; call measure() for each, then "
                "report() again"
            )
        baseline, sources, entries = {}, {}, {}
        is_first = ledger.reports == 0
        for name, (stock, inflow, _) in summed.items():
            baseline[name] = stock if is_first else ledger.baseline[name]
            sources[name] = Accumulator() if is_first else ledger.sources[name] + inflow
            change = stock - baseline[name]
            entries[name] = BudgetEntry(
                *(float(stock), float(change), float(sources[name]), float(change - sources[name])),
                *(
                    stock.poison,
                    sources[name].poison,
                    _CLEAN if is_first else baseline[name].poison,
                ),
            )
        report = BudgetReport(ledger.reports, entries)
        with lock_of(self):
            self._ledger = _Ledger(ledger.reports + 1, baseline, sources, {}, self._ledger.new)
            self.history.append(report)
        return report

    def __getstate__(self) -> dict[str, Any]:
        with lock_of(self):
            ledger, history = self._ledger, list(self.history)
        if pending := sorted({name for _, name in ledger.taken | ledger.new}):
            raise RuntimeError(
                f"the budget has contributions to {pending} that are not yet reported, and the "
                "other ranks' would be lost; report() first"
            )
        return {
            "format": _FORMAT,
            "names": self._names,
            "reports": ledger.reports,
            "baseline": ledger.baseline,
            "sources": ledger.sources,
            "history": history,
            "had_comm": bool(self.comm) or self._lost_comm,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["format"] > _FORMAT:
            raise ValueError("the budget was saved in a newer format; upgrade efp")
        Budget.__init__(self, state["names"])
        self._ledger = _Ledger(state["reports"], state["baseline"], state["sources"], {}, {})
        self.history, self._lost_comm = state["history"], state.get("had_comm", False)

    def __repr__(self) -> str:
        return f"<efp.Budget of {list(self._names)} after {self._ledger.reports} reports>"
