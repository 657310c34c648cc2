"""The drawers for sparse weights and sparse products.

The routes see an operand ``columns``, which numbers the elements of the reduced axes. They cut it
as they do the data, and the call makes a matrix of the columns that it is given.
"""

import dataclasses
import functools
import math

import generate
import numpy as np
import pair_oracle
import skewness_oracle

import efp

from .arguments import Operand
from .draw import REAL, Draw, numpy_dtype
from .expected import Expected, round_all
from .pairs import variance_dtype

try:
    from sparse_matrices import FORMATS, stored_as
except ModuleNotFoundError:  # SciPy is not installed for every Python
    FORMATS = []

FLOATS = ["f8", "f8", "f4"]


@dataclasses.dataclass
class Entries:
    rows: np.ndarray
    columns: np.ndarray
    weights: np.ndarray
    height: int
    format: str

    def matrix(self, columns, held=None):
        """Of some columns, and of the rows that are ``held``."""
        held = np.arange(self.height) if held is None else held
        own = np.isin(self.columns, columns)
        places = np.searchsorted(np.ravel(columns), self.columns[own])
        numbers = np.zeros(self.height, int)
        numbers[held] = np.arange(len(held))
        shape = len(held), np.size(columns)
        return stored_as(self.format, numbers[self.rows[own]], places, self.weights[own], shape)


def _weights(draw, count, dtypes):
    """Those with few bits, and equal ones, make ties."""
    dtype, kind = np.dtype(draw.pick(dtypes)), draw.rng.random()
    if dtype.kind != "f" or kind < 0.3:
        weights = draw.values((count,), dtype)
    elif kind < 0.6:
        weights = (draw.rng.integers(-draw.chance(0.3), 5, count) / 8).astype(dtype)
    else:
        weights = (np.full(count, 0.1) if kind < 0.75 else draw.rng.random(count)).astype(dtype)
    weights[draw.rng.random(count) < draw.pick([0, 0, 0.2])] = 0
    return weights


def _entries(draw, dtypes):
    """Draws a matrix for the reduced axes, with duplicates, stored zeros and empty rows."""
    axes = tuple(sorted(draw.axes))
    lengths = [draw.shape[i] for i in axes]
    width, height = math.prod(lengths), draw.pick([0, 1, 2, 3, 3, 5, 9, 20])
    count = draw.pick([0, 1, 2, 2, 3, 3, 8]) * height * bool(width)
    rows, columns = (draw.rng.integers(max(n, 1), size=count) for n in (height, width))
    draw.operands["columns"] = Operand(np.arange(width).reshape(lengths), axes, form="columns")
    return Entries(rows, columns, _weights(draw, count, dtypes), height, draw.pick(FORMATS))


def _by_entry(draw, entries, *arrays):
    """The same call with an element for each entry, and the rows as its groups."""
    first, *others = axes = sorted(draw.axes)
    shape = [1 if i in others else n for i, n in enumerate(draw.shape)]
    shape[first] = len(entries.rows)
    places = np.unravel_index(entries.columns, [max(draw.shape[i], 1) for i in axes])

    def taken(array):
        lines = np.moveaxis(array, axes, range(len(axes)))[places]
        return np.moveaxis(lines, 0, first).reshape(shape)

    def spread(array):
        return np.broadcast_to(array.reshape(-1, *[1] * (draw.ndim - first - 1)), shape)

    wide = Draw(draw.rng, tuple(shape))
    wide.axes, wide.options, wide.is_masked = draw.axes, draw.options, draw.is_masked
    wide.kept = taken(draw.kept) & spread(entries.weights != 0)
    wide.members = [spread(entries.rows == row) for row in range(entries.height)]
    return wide, spread(entries.weights), *map(taken, arrays)


def _case(draw, entries, name, *expected, read=lambda result: result):
    def call(columns, held=None, **arguments):
        weights = entries.matrix(np.asarray(columns), held)
        return read(getattr(efp, name)(weights=weights, **arguments))

    call.entries = entries
    return draw.case(name, *expected, call=call)


def _start(draw):
    """Half of the shapes have enough lanes and columns to fill vectors."""
    if draw.ndim == 0 or draw.chance(0.5):
        shape = draw.pick([1, 2, 5, 9, 19]), draw.pick([1, 3, 9, 20])
        draw = Draw(draw.rng, shape[:: draw.pick([1, -1])])
    draw.axis()
    if not draw.axes:
        draw.axes, draw.options["axis"] = (0,), 0
    return draw


def _data(draw, name, dtypes):
    """Some are ordinary values with land, which tie under weights of few bits."""
    dtype = np.dtype(draw.pick(dtypes))
    if dtype.kind != "f" or draw.chance(0.5):
        return draw.data(name, [dtype])
    values = draw.pick([0, 0, 288]) + draw.rng.standard_normal(draw.shape)
    values[draw.rng.random(draw.shape) < 0.3] = draw.pick([np.nan, np.inf, 0, 1])
    return draw.add(name, values.astype(dtype))


def _sum_of_products(a, weights):
    return (a * weights).sum()


def statistic(draw):
    draw = _start(draw)
    name = draw.pick(["", "nan"]) + draw.pick(["sum", "sum", "mean", "mean", "mean", "var", "std"])
    is_spread, is_usual = name.endswith(("var", "std")), draw.chance(0.7)
    a = _data(draw, "a", FLOATS if is_usual else generate.DTYPES)
    entries = _entries(draw, FLOATS if is_usual else REAL if is_spread else generate.DTYPES)
    draw.keepdims()
    draw.where()
    wide, weights, values = _by_entry(draw, entries, a)
    if name.endswith("sum"):
        natural = numpy_dtype(_sum_of_products, a.dtype, weights.dtype)
    else:
        natural = variance_dtype(a, weights)
    natural = np.finfo(natural).dtype if is_spread else natural
    dtype, formula = draw.format(natural, is_spread), {}
    if is_spread:
        formula["ddof"] = draw.option("ddof", 0.5, [0, 1, 2.5], 0)
    if name.endswith("sum"):
        formula["initial"] = draw.option("initial", 0.2, [1, 0.1, math.inf], 0)
    if name == "nansum" and (draw.out is None or dtype.kind in "fc"):
        formula["min_count"] = draw.option("min_count", 0.5, [1, 2, 3], 0)
    return _case(draw, entries, name, wide.reduced(name, values, dtype, weights, **formula))


def other_statistic(draw):
    """Those of two variables, and of higher powers."""
    draw = _start(draw)
    name = draw.pick(["covariance", "correlation", "linear_regression", "rmse", "skew", "kurtosis"])
    is_pair = name not in skewness_oracle.NAMES
    variables = [_data(draw, own, REAL) for own in ("xy" if is_pair else "a")]
    entries = _entries(draw, REAL)
    draw.keepdims()
    draw.where()
    wide, weights, *variables = _by_entry(draw, entries, *variables)
    dtype = np.result_type(*(variance_dtype(x, weights) for x in variables))
    kept = wide.kept
    if draw.option("skipna", 0.5, [True]):
        kept = kept & (variables[0] == variables[0]) & (variables[-1] == variables[-1])
    mask = wide.empty_outputs(kept) if draw.is_masked else None
    expected = []
    for field in pair_oracle.fields_of(name) if is_pair else [name]:
        reduction = (pair_oracle if is_pair else skewness_oracle).reduction
        reduce = functools.partial(reduction, field, *variables, draw.axes, dtype, weights=weights)
        expected.append(Expected(wide.each_output(lambda own, f=reduce: f(where=own), kept), mask))
    read = tuple if len(expected) == 2 else lambda result: result
    return _case(draw, entries, name, *expected, read=read)


def kept_totals(draw):
    draw = _start(draw)
    name = draw.pick(["accumulate", "moments"])
    a, entries = _data(draw, "a", REAL), _entries(draw, REAL)
    draw.where()
    wide, weights, values = _by_entry(draw, entries, a)
    exact = wide.exact("sum" if name == "accumulate" else "mean", values, weights)

    def read(totals):
        totals = totals.compute(scheduler="synchronous") if hasattr(totals, "dask") else totals
        return totals.value() if name == "accumulate" else totals.mean()

    return _case(draw, entries, name, round_all(exact, float), read=read)


def product(draw):
    draw = Draw(draw.rng, draw.shape or (draw.pick([1, 9, 20]),))
    name, is_first = draw.pick(["matmul", "dot"]), draw.chance(0.5)
    draw.axes = (max(draw.ndim - 2, 0) if is_first else draw.ndim - 1,)
    dtypes = FLOATS if draw.chance(0.6) else generate.DTYPES
    dense, entries = _data(draw, "a", dtypes), _entries(draw, dtypes)
    wide, weights, values = _by_entry(draw, entries, dense)
    names = ["dtype", "out"] if name == "matmul" else ["out"]
    dtype = draw.format(np.result_type(dense, weights), names=names)
    exact = wide.exact("sum", values, weights)
    mask = wide.empty_outputs(wide.kept) if draw.is_masked else None
    if name == "dot" and is_first:
        exact, mask = (x if x is None else np.moveaxis(x, draw.axes[0], 0) for x in (exact, mask))

    def call(a, columns, **options):
        matrix = entries.matrix(np.asarray(columns))
        return getattr(efp, name)(*((matrix, a) if is_first else (a, matrix.T)), **options)

    return draw.case(name, round_all(exact, dtype, mask), call=call)


def share_rows(case, rng, pieces, rank):
    """The rows that this rank holds as shared ids, and its part of the case."""
    entries = case.call.entries
    operands = {name: x.piece(pieces[rank], case.shape) for name, x in case.operands.items()}
    rng = rng.spawn(len(pieces))[rank]
    is_held = rng.random(entries.height) < 0.5
    is_held[entries.rows[np.isin(entries.columns, operands["columns"].values)]] = True
    held = rng.permutation(np.flatnonzero(is_held))
    expected = [x.part((*[slice(None)] * min(case.split_axes), held)) for x in case.expected]
    call = functools.partial(case.call, held=held)
    return held, dataclasses.replace(case, call=call, operands=operands, expected=expected)


def sparse(draw):
    return draw.pick([*[statistic] * 7, other_statistic, kept_totals, product, product])(draw)


DRAWERS = [sparse] * 2 * bool(FORMATS)
