"""The drawer for histogram2d and histogramdd."""

import math
import warnings

import generate
import numpy as np
import oracle
from modes import in_mode

import efp

from .draw import REAL
from .expected import Expected, round_all


def bin_ids(values, edges, bins, ends):
    """Integers in the range count, even if its ends were rounded to make the edges."""
    has_range = values.dtype.kind in "iu" and np.ndim(bins) == 0
    return oracle.bin_ids(values, edges, (ends or (-math.inf, math.inf)) if has_range else None)


def _draw_bins(draw, data):
    """``bins`` and ``range`` for one coordinate, and NumPy's edges for the elements that count."""
    count = int(draw.rng.integers(1, 6))
    ends = draw.pick([None, None, (-0.7, 2.3), (-3, 3), (1, 1)])
    if draw.chance(0.6):
        try:
            with warnings.catch_warnings(action="error"):
                (edges,) = np.histogramdd(data[:, None], [count], [ends])[1]
            if np.all(edges[1:] >= edges[:-1]):
                return count, ends, edges
        except (ValueError, RuntimeWarning):
            pass  # NumPy has no such bins for this data, so it gets its edges
    points = np.append(data[data == data], np.array([0, 1], data.dtype))
    edges = np.array(sorted(draw.rng.choice(points, count + 1)), data.dtype)
    return edges, None, edges.copy()


def joint_histogram(draw):
    name = draw.pick(["histogram2d", "histogramdd"])
    names = "xy" if name == "histogram2d" else "xyz"[: draw.pick([1, 2, 3])]
    whole, dtype = draw.pick([*names, "weights"]), draw.pick([*generate.FLOATS, "i2", "i8", "u1"])
    coordinates = [
        draw.add(n, draw.values(draw.shape if n == whole else draw.broadcastable(), dtype))
        for n in names
    ]
    if whole == "weights":
        weights = draw.data("weights", REAL)
    else:
        weights = draw.weights(coordinates[0], REAL, 0.6)
    draw.where()
    bins, ranges, edges = zip(*(_draw_bins(draw, x[draw.kept]) for x in coordinates), strict=True)
    draw.options["bins"] = list(bins)
    if any(ranges):
        draw.options["range"] = list(ranges)
    ids, inside = np.zeros(draw.shape, int), draw.kept
    for x, own, *options in zip(coordinates, edges, bins, ranges, strict=True):
        found = bin_ids(x, own, *options)
        ids, inside = ids * (len(own) - 1) + found, inside & (found >= 0)
    shape = [len(own) - 1 for own in edges]
    exact = oracle.exact_groups(np.asarray(ids), math.prod(shape), weights, inside).reshape(shape)
    # Four extreme factors are beyond the range of totals.
    if draw.option("density", 0.35 * (len(names) < 3 or dtype != "f8"), [True, True, False]):
        exact = oracle.exact_density(exact, *(own.tolist() for own in edges))

    def call(**arguments):
        if name == "histogram2d":
            totals, *own_edges = efp.histogram2d(**arguments)
        else:
            totals, own_edges = efp.histogramdd([arguments.pop(n) for n in names], **arguments)
        with in_mode(None):
            return totals, *(own + 0 for own in own_edges)

    expected = [round_all(exact, np.float64), *(Expected(own + 0) for own in edges)]
    return draw.case(name, *expected, call=call)
