"""The sums that tables and plots leave out, because no method can be judged by them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .._typing import Array


class LeftOut(NamedTuple):
    """Each array marks some of the sums. No sum is marked twice."""

    poisoned: Array
    overflowed: Array
    empty: Array
    dtype: np.dtype[np.generic]
    is_weighted: bool

    @staticmethod
    def stack(parts: Sequence["LeftOut"]) -> "LeftOut":
        """Of single sums of the same data."""
        return parts[0]._replace(
            poisoned=np.array([part.poisoned for part in parts]),
            overflowed=np.array([part.overflowed for part in parts]),
            empty=np.array([part.empty for part in parts]),
        )

    @property
    def not_finite(self) -> Array:
        return np.asarray(self.poisoned | self.overflowed)

    @property
    def shown(self) -> Array:
        return np.asarray(~(self.not_finite | self.empty))

    def sentences(self) -> list[str]:
        """How many are left out and why, and if that is all of them, what to do about it."""
        causes = {
            "with NaN or infinite terms": self.poisoned,
            f"too large for {self.dtype}": self.overflowed,
            "with nothing to sum": self.empty,
        }
        counts = {cause: np.count_nonzero(marked) for cause, marked in causes.items()}
        listed = [f"{n:,} sum{'s' * int(n > 1)} {cause}" for cause, n in counts.items() if n]
        if not listed:
            return []
        sentences = [f"Left out: {', '.join(listed)}."]
        if self.shown.any():
            return sentences
        sentences.append("No sum is left to measure.")
        if self.poisoned.any():
            finite = "np.isfinite(a)" + " & np.isfinite(weights)" * self.is_weighted
            sentences.append(f"To sum the finite terms, pass where={finite}.")
        if self.overflowed.any():
            widest = np.promote_types(self.dtype, np.float64)
            sentences.append(
                "Scale the data down." if self.dtype == widest else f"Pass dtype=np.{widest}."
            )
        return sentences
