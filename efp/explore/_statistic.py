"""The statistics whose errors can be explored."""

from typing import Literal, NamedTuple, TypeAlias

from .._operation import Operation

StatisticName: TypeAlias = Literal["sum", "mean", "var", "std"]


class Statistic(NamedTuple):
    name: str
    noun: str
    operation: Operation

    @property
    def has_squares(self) -> bool:
        return self.name in ("var", "std")


SUM = Statistic("sum", "sum", Operation.TOTAL)
_STATISTICS = (
    SUM,
    Statistic("mean", "mean", Operation.MEAN),
    Statistic("var", "variance", Operation.VARIANCE),
    Statistic("std", "standard deviation", Operation.STD),
)


def statistic_named(name: str) -> Statistic:
    for statistic in _STATISTICS:
        if isinstance(name, str) and statistic.name == name:
            return statistic
    raise ValueError(f"statistic must be one of {[x.name for x in _STATISTICS]}, not {name!r}")
