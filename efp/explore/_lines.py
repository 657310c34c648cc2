"""A statistic's textbook formula in ordinary arithmetic, with any method for its sums."""

import functools

import numpy as np

from .._typing import Array, DType
from ._methods import Method, left_to_right
from ._statistic import SUM, Statistic


def squared(x: Array) -> Array:
    squares: Array = x.real * x.real + x.imag * x.imag if x.dtype.kind == "c" else x * x
    return squares


def divided(totals: Array, by: Array) -> Array:
    """As NumPy divides by a count: the count is not rounded, and the quotient is."""
    return np.asarray(totals / by).astype(totals.dtype, copy=False)


class Lines:
    """One contiguous line of elements for each output, with zeros for those that are left out.

    The values and the weights are as the user gave them, and are cast when they are used.
    """

    def __init__(
        self, values: Array, weights: Array | None, kept: Array | None, dtype: DType
    ) -> None:
        self.values, self.weights, self.kept, self._dtype = values, weights, kept, dtype

    def cut(self, span: slice) -> tuple[Array, Array | None, Array | None]:
        """The values, the weights and what is kept, in a part of each line."""
        weights, kept = (None if x is None else x[:, span] for x in (self.weights, self.kept))
        return self.values[:, span], weights, kept

    @functools.cached_property
    def counts(self) -> Array:
        if self.kept is None:
            return np.full(len(self.values), self.values.shape[1])
        return np.asarray(np.count_nonzero(self.kept, 1))

    @functools.cached_property
    def _cast(self) -> Array:
        return self.values.astype(self._dtype, copy=False)

    @functools.cached_property
    def _factors(self) -> Array | None:
        if self.weights is None:
            return None
        real = np.empty(0, self._dtype).real.dtype
        return self.weights.astype(self._dtype if self.weights.dtype.kind == "c" else real)

    def _weighted(self, terms: Array) -> Array:
        return terms if self._factors is None else terms * self._factors

    @functools.cached_property
    def _terms(self) -> Array:
        return self._weighted(self._cast)

    def _weight(self, add: Method) -> Array:
        return self.counts if self._factors is None else add(self._factors)

    def compute(self, statistic: Statistic, ddof: float, add: Method) -> Array:
        """A variance takes two passes, the first for the mean, as NumPy's does."""
        total = add(self._terms)
        if statistic is SUM:
            return total
        weight = self._weight(add)
        mean = divided(total, weight)
        if not statistic.has_squares:
            return mean
        squares = self._weighted(squared(self._cast - mean[:, None]))
        if self.kept is not None:
            squares = np.where(self.kept, squares, 0)
        variance = divided(add(squares), weight - ddof)
        return np.sqrt(variance) if statistic.name == "std" else variance

    def in_one_pass(self, statistic: Statistic, ddof: float) -> Array:
        """The mean of the squares less the square of the mean, from running totals."""
        weight = self._weight(left_to_right)
        mean = divided(left_to_right(self._terms), weight)
        squares = left_to_right(self._weighted(squared(self._cast)))
        variance: Array = divided(squares, weight) - squared(mean)
        if ddof:
            variance = variance * (weight / (weight - ddof)).astype(variance.dtype)
        return np.sqrt(variance) if statistic.name == "std" else variance
