"""The results that tables and plots leave out, because no method can be judged by them."""

import enum
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._typing import Array, DType
from ._statistic import SUM, Statistic


class Cause(enum.IntEnum):
    NONE = 0
    POISON = enum.auto()
    OVERFLOW = enum.auto()
    UNDEFINED = enum.auto()
    EMPTY = enum.auto()


class LeftOut(NamedTuple):
    causes: Array  # one for each result
    statistic: Statistic
    dtype: DType
    is_weighted: bool
    has_only_nan: bool  # as its poison, and that in the values, so that skipna would help
    scope: str = ""  # says what the counts cover

    @staticmethod
    def stack(parts: Sequence["LeftOut"]) -> "LeftOut":
        """Of several reductions of the same data."""
        return parts[0]._replace(
            causes=np.array([part.causes for part in parts]),
            has_only_nan=all(part.has_only_nan for part in parts),
        )

    @property
    def shown(self) -> Array:
        return np.asarray(self.causes == Cause.NONE)

    @property
    def nothing(self) -> str:
        return "nothing to sum" if self.statistic is SUM else "no values"

    def has(self, cause: Cause) -> bool:
        return bool(np.any(self.causes == cause))

    def _undefined(self) -> str:
        if not self.statistic.has_squares:
            return "whose weights sum to zero"
        return "that the weights leave undefined" if self.is_weighted else "with too few values"

    def sentences(self) -> list[str]:
        """How many are left out and why, and if that is all of them, what to do about it."""
        noun = self.statistic.noun
        words = {
            Cause.POISON: "with NaN or infinite terms",
            Cause.OVERFLOW: f"too large for {self.dtype}",
            Cause.UNDEFINED: self._undefined(),
            Cause.EMPTY: f"with {self.nothing}",
        }
        counts = {why: int(np.sum(self.causes == cause)) for cause, why in words.items()}
        listed = [f"{n:,} {noun}{'s' * (n > 1)} {why}" for why, n in counts.items() if n]
        if not listed:
            return []
        sentences = [f"Left out{self.scope}: {', '.join(listed)}."]
        if self.shown.any():
            return sentences
        sentences.append(f"No {noun} is left to measure.")
        if self.has(Cause.POISON):
            finite = "np.isfinite(a)" + " & np.isfinite(weights)" * self.is_weighted
            skipping = "To skip NaN, pass skipna=True."
            sentences += [skipping] * self.has_only_nan
            verb = "sum" if self.statistic is SUM else "keep only"
            sentences.append(f"To {verb} the finite terms, pass where={finite}.")
        if self.has(Cause.OVERFLOW):
            widest = np.promote_types(self.dtype, np.float64)
            sentences.append(
                "Scale the data down." if self.dtype == widest else f"Pass dtype=np.{widest}."
            )
        return sentences
