"""The right answers for windows of time, and for two variables in windows. No efp here."""

from fractions import Fraction

import numpy as np
import oracle
import pair_oracle


def reach_back(times, window):
    """For each time, how many earlier elements are in its window. Both are Python's numbers."""
    times, window = [Fraction(t) for t in times], Fraction(window)
    backs, oldest = [], 0
    for i, time in enumerate(times):
        while times[oldest] <= time - window:
            oldest += 1
        backs.append(i - oldest)
    return np.array(backs, int)


def exact_pairs(name, x, y, weights, kept, axis, back, ahead=0, ddof=0, min_count=0):
    """As ``oracle.exact_windows``. The values are for ``rounded``."""
    arrays = np.broadcast_arrays(x, y, 1 if weights is None else weights, kept)
    *columns, kept = (np.moveaxis(a, axis, -1) for a in arrays)
    result, counts = np.empty(kept.shape, object), np.empty(kept.shape, int)
    back = np.broadcast_to(back, kept.shape[-1]).tolist()
    for *line, i in np.ndindex(kept.shape):
        window = (*line, slice(max(i - back[i], 0), i + ahead + 1))
        lists = [a[window][kept[window]].tolist() for a in columns]
        count = counts[(*line, i)] = len(lists[0])
        result[(*line, i)] = pair_oracle.exact(name, *lists, ddof) if count >= min_count else np.nan
    return np.moveaxis(result, -1, axis), np.moveaxis(counts, -1, axis)


def rounded(exact, dtype):
    values = [oracle.round_fraction(value, dtype) for value in exact.flat]
    return np.array(values, dtype).reshape(exact.shape)
