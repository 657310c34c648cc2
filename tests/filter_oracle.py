"""The exact values of filters, integrals and grouped running sums. Nothing here calls efp."""

import math
from fractions import Fraction

import numpy as np
import oracle


def weighed(values, weights, taps):
    """The real and imaginary sums of the products of all three."""
    real, imag = [], []
    for value, weight, tap in zip(values, weights, taps, strict=True):
        for terms, found in zip((real, imag), oracle._terms([value], [weight]), strict=True):
            terms += [(*factors, tap) for factors in found]
    return oracle.sum_of_products(real), oracle.sum_of_products(imag)


def exact_filter(name, a, weights, kept, axis, taps, ahead=0, min_count=0):
    """A "sum" or "mean" for each element, and how many values it has."""
    a, weights, kept = (
        np.moveaxis(np.broadcast_to(x, a.shape), axis, -1)
        for x in (a, 1 if weights is None else weights, kept)
    )
    taps, back = np.asarray(taps).tolist(), len(taps) - 1 - ahead
    result, counts = np.empty(a.shape, object), np.empty(a.shape, int)
    for line in np.ndindex(a.shape[:-1]):
        values, factors, keeps = (x[line].tolist() for x in (a, weights, kept))
        for i in range(len(values)):
            steps = [
                j for j in range(max(i - back, 0), min(i + ahead + 1, len(values))) if keeps[j]
            ]
            own, places = [factors[j] for j in steps], [taps[j - i + back] for j in steps]
            value = weighed([values[j] for j in steps], own, places)
            if name == "mean":
                value = oracle._quotient(*value, *weighed([1] * len(own), own, places))
            result[(*line, i)] = (math.nan, math.nan) if len(steps) < min_count else value
            counts[(*line, i)] = len(steps)
    return np.moveaxis(result, -1, axis), np.moveaxis(counts, -1, axis)


def _half_step(start, end):
    if math.isfinite(start) and math.isfinite(end):
        return (Fraction(end) - Fraction(start)) / 2
    return float(end) - float(start)


def _product(y, step):
    if isinstance(step, Fraction):
        return Fraction(y) * step if math.isfinite(y) else y * ((step > 0) - (step < 0))
    return oracle.product(y, step)


def _running_areas(y, ends, kept):
    """Each end of a step is a term of its own."""
    sums = {1: oracle.ZERO, 1j: oracle.ZERO}
    yield oracle.ZERO, oracle.ZERO
    for i, (start, end) in enumerate(ends):
        for value in y[i : i + 2] if kept[i] and kept[i + 1] else []:
            for part, unit in oracle._parts(value):
                for (a, own), (b, _) in zip(oracle._parts(start), oracle._parts(end), strict=True):
                    term = _product(part, _half_step(a, b))
                    place, sign = (1, -1) if unit * own == -1 else (unit * own, 1)
                    sums[place] = oracle.total([sums[place], sign * term])
        yield sums[1], sums[1j]


def exact_integrals(y, x, dx, kept, axis):
    """The integral up to each point, and how many steps it has."""
    y, points, kept = (
        np.moveaxis(np.broadcast_to(a, y.shape), axis, -1) for a in (y, 0 if x is None else x, kept)
    )
    result, counts = np.empty(y.shape, object), np.zeros(y.shape, int)
    counts[..., 1:] = np.cumsum(kept[..., 1:] & kept[..., :-1], -1)
    for line in np.ndindex(y.shape[:-1] if y.size else 0):
        own = points[line].tolist()
        ends = [(type(dx)(0), dx) if x is None else own[i : i + 2] for i in range(len(own) - 1)]
        for i, value in enumerate(_running_areas(y[line].tolist(), ends, kept[line].tolist())):
            result[(*line, i)] = value
    return np.moveaxis(result, -1, axis), np.moveaxis(counts, -1, axis)


def exact_running_by(a, weights, kept, axis, ids):
    """The running sums of each group, and how many elements each has. An id of -1 has zero."""
    result, counts = np.empty(a.shape, object), np.zeros(a.shape, int)
    result.fill((oracle.ZERO, oracle.ZERO))
    for group in set(ids.tolist()) - {-1}:
        own = (*[slice(None)] * axis, ids == group)
        result[own], counts[own] = (
            oracle.exact_running(a[own], kept[own], axis)
            if weights is None
            else oracle.exact_windows("sum", a[own], weights[own], kept[own], axis, len(ids), 0)
        )
    return result, counts
