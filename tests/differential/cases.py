"""A drawer for each family of functions. It draws the arguments, and asks the oracle."""

import functools
import math
import pickle
import warnings

import generate
import numpy as np
import oracle
from modes import in_mode

import efp

from . import covariance_matrices, filters, products, sparse_weights
from .arguments import Operand
from .draw import REAL, Draw, numpy_dtype
from .expected import Expected, round_all
from .joint_histograms import bin_ids, joint_histogram
from .near_ties import near_tie
from .pairs import extreme, pair
from .scans import cumulative, moving
from .skewness import skewness
from .windows import moving_in_time, moving_pair

DDOFS = [0, 1, 1, 2.5, -1, 7, 5e-324]
INITIALS = [0, 1, -3, 0.1, -1e300, 5e-324, 2**63 + 1, -(2**90) - 1, math.inf, math.nan]


def _sum_of_products(a, weights):
    return (a * weights).sum()


def _weighted_mean(a, weights):
    return np.average(a, weights=weights)


def _natural_dtype(name, a, weights):
    """``weights`` is a dtype, or None."""
    if weights is None:
        return numpy_dtype(getattr(np, name), a.dtype)
    dtype = numpy_dtype(_sum_of_products if "sum" in name else _weighted_mean, a.dtype, weights)
    return np.finfo(dtype).dtype if name.endswith(("var", "std")) else dtype


def statistic(draw):
    name = draw.pick(["", "nan"]) + draw.pick(["sum", "sum", "mean", "var", "std"])
    is_spread = name.endswith(("var", "std"))
    a, formula = draw.data(), {}
    draw.axis()
    draw.keepdims()
    if draw.chance(0.03):
        number = draw.pick([3, 0.1])
        weights = draw.add("weights", np.array(number), form="number")
        natural = _natural_dtype(name, a, np.result_type(a.dtype, number))
    else:
        weights = draw.weights(a, REAL if is_spread else generate.DTYPES)
        natural = _natural_dtype(name, a, None if weights is None else weights.dtype)
    draw.where()
    draw.by()
    dtype = draw.format(natural, is_spread)
    if is_spread:
        formula["ddof"] = draw.option(draw.pick(["ddof", "ddof", "correction"]), 0.5, DDOFS, 0)
    if name.endswith("sum"):
        initials = INITIALS + [1 - 0.1j] * 3 * (dtype.kind == "c")
        formula["initial"] = draw.option("initial", 0.3, initials, 0)
    if name == "nansum":
        most = math.prod(draw.shape[i] for i in draw.axes)
        counts = (draw.kept & (a == a)).sum(draw.axes).reshape(-1).tolist() or [0]
        near = draw.pick(counts)
        choices = [None, 1, most, near, near, near + 1]
        takes_any_out = draw.out is None or dtype.kind in "fc"  # or else it depends on its mask
        formula["min_count"] = draw.option("min_count", 0.5 * takes_any_out, choices) or 0
    return draw.case(name, draw.reduced(name, a, dtype, weights, **formula))


def deviation_of_two(draw):
    """Lines that mostly keep two ordinary values, a third of which give ties."""
    draw = Draw(draw.rng, (draw.pick([2, 2, 3]), draw.pick([5, 9, 20])))
    name, values = draw.pick(["std", "nanstd"]), draw.rng.standard_normal(draw.shape)
    values[draw.rng.random(draw.shape) < 0.1] = draw.pick([np.nan, np.nan, np.inf, 5e-324, 0])
    a = draw.add("a", values.astype(draw.pick(["f8", "f4", "f2"])))
    draw.axes, draw.options["axis"] = (0,), 0
    draw.where()
    ddof = draw.option("ddof", 0.2, DDOFS, 0)
    return draw.case(name, draw.reduced(name, a, draw.format(a.dtype, True), None, ddof=ddof))


def short_groups(draw):
    """Rows that share their ids, with one row in most groups."""
    draw = Draw(draw.rng, (draw.pick([2, 3, 5]), draw.pick([3, 9])))
    name = draw.pick(["", "nan"]) + draw.pick(["sum", "mean", "var", "std"])
    a, is_spread = draw.data(dtypes=REAL), name.endswith(("var", "std"))
    draw.axes, draw.options["axis"] = (0,), 0
    ids = draw.rng.permutation(draw.shape[0]) % 4
    draw.operands["by"] = Operand(ids, draw.axes, None)
    draw.members = [np.broadcast_to(ids[:, None] == i, a.shape) for i in range(ids.max() + 1)]
    draw.options["groups"] = len(draw.members)
    dtype = draw.format(_natural_dtype(name, a, None), is_spread)
    formula = {"ddof": draw.option("ddof", 0.3, DDOFS, 0)} if is_spread else {}
    return draw.case(name, draw.reduced(name, a, dtype, None, **formula))


def average(draw):
    a, axis = draw.data(), draw.axis()
    draw.keepdims()
    split_axes, lengths = draw.axes, tuple(draw.shape[i] for i in draw.axes)
    is_vector = axis is not None and draw.ndim == len(lengths) == 1  # its weights do not broadcast
    if axis is not None and (is_vector or lengths != draw.shape) and draw.chance(0.6):
        laid = draw.values(lengths, draw.like(a, generate.DTYPES))
        weights = draw.add("weights", laid, draw.axes)
        if (
            len(lengths) == draw.ndim > 1
        ):  # a square piece would take transposed weights as they lie
            split_axes = ()
    else:
        weights = draw.weights(a, probability=0 if is_vector else 0.7, unclear_ndim=len(draw.axes))
    dtype = _natural_dtype("average", a, None if weights is None else weights.dtype)
    expected = [draw.reduced("mean" if weights is None else "average", a, dtype, weights)]
    if draw.option("returned", 0.6, [True, True, True, False]):
        expected.append(draw.reduced("weight", a, dtype, weights))
    return draw.case("average", *expected, split_axes=split_axes)


def dot(draw):
    draw = Draw(draw.rng, (math.prod(draw.shape),))
    a = draw.data()
    b = draw.data("b", [draw.like(a, generate.DTYPES)])
    dtype = draw.format(np.result_type(a, b), names=["out"])
    return draw.case("dot", draw.reduced("sum", a, dtype, b))


def vecdot(draw):
    axis = draw.axis(default=-1)
    shape, axes = draw.broadcastable(), None
    if isinstance(axis, int):  # it is counted in each operand, and does not broadcast
        ndim = max(len(shape), axis + 1, -axis)
        axes = [i for i in range(draw.ndim) if i not in draw.axes][draw.ndim - ndim :]
        axes.insert(axis % ndim, draw.axes[0])
        shape = tuple(draw.shape[i] if i in draw.axes or draw.chance(0.8) else 1 for i in axes)
    whole, other = draw.pick(["ab", "ba"])
    pair = {whole: draw.data(whole)}
    values = draw.values(shape, draw.like(pair[whole], generate.DTYPES))
    pair[other] = draw.add(other, values, axes and tuple(axes))
    a, b = pair["a"], pair["b"]
    draw.where()
    draw.keepdims()
    dtype = draw.format(np.result_type(a, b))
    conjugate = np.asarray(a.conj()) if a.dtype.kind == "c" else a
    return draw.case("vecdot", draw.reduced("sum", conjugate, dtype, b))


def norm(draw):
    a = draw.data()
    draw.axis()
    draw.keepdims()
    draw.where()
    return draw.case("norm", draw.reduced("norm", a, numpy_dtype(np.linalg.norm, a.dtype)))


def _kept_totals(draw, function, kind, dtypes):
    """Draw what ``accumulate`` and ``moments`` share.

    Returns the oracle's values by the name of a statistic, their default dtype, and a function
    that makes the case from a way to read the totals.
    """
    a = draw.data()
    draw.axis()
    keepdims = draw.keepdims()
    weights = draw.weights(a, dtypes)
    draw.where()
    draw.by()
    prefix = "nan" if draw.option("skipna", 0.4, [True, True, False]) else ""
    is_complex = a.dtype.kind == "c" or (weights is not None and weights.dtype.kind == "c")
    split_axes, merges, adds = (
        draw.axes,
        draw.members is None and draw.chance(0.2),
        draw.chance(0.3),
    )
    shape = draw.empty_outputs(draw.kept).shape
    if merges:
        draw.axes = tuple(range(draw.ndim))
    copy = draw.pick([lambda x: pickle.loads(pickle.dumps(x)), kind.copy, lambda x: 0 + x[...]])

    def exact(name, **options):
        if name in ("var", "std") and prefix:  # these treat too few values as var does
            kept = draw.kept
            draw.kept = kept & (a == a)
            values = draw.exact(name, a, weights, **options)
            draw.kept = kept
            return values
        return draw.exact(prefix + name, a, weights, **options)

    def case(read, *expected):
        stored = set()

        def call(**arguments):
            if any(hasattr(x, "dask") for x in arguments.values()):
                totals = function(**arguments).compute(scheduler="synchronous")
            else:
                totals = kind(shape).add(**arguments) if adds else function(**arguments)
            clean = {name: x.held(np.asarray) for name, x in draw.operands.items()}
            if not stored:
                stored.add(function(**clean, **draw.options).to_bytes())
            assert totals.to_bytes() in stored, "equal totals must have equal bytes"
            return read(copy(totals.sum(keepdims=bool(keepdims)) if merges else totals))

        return draw.case(function.__name__, *expected, call=call, split_axes=split_axes)

    return exact, np.dtype(complex if is_complex else float), case


def _after_arithmetic(totals):
    """The same totals, once an array has been added in place and then subtracted."""
    rng = np.random.default_rng(totals.size)
    array = np.ldexp(rng.standard_normal(totals.shape), rng.integers(-200, 200, totals.shape))
    negated = -totals
    negated += array
    return array - negated


def accumulate(draw):
    exact, natural, case = _kept_totals(draw, efp.accumulate, efp.Accumulator, generate.DTYPES)
    dtype = draw.pick(draw.formats(natural)) if draw.chance(0.3) else None
    sums, divisor = exact("sum"), draw.pick([1, 1, 1, 3, -0.1, 0])
    if draw.chance(0.2):
        counts = [round_all(exact(f"count of {x}"), np.int64) for x in ("nan", "inf", "-inf")]
        return case(lambda totals: tuple(np.int64(x) for x in totals.poison), *counts)
    values = np.empty(sums.shape, object)
    for index in np.ndindex(sums.shape):
        values[index] = oracle.divided(sums[index], divisor)
    expected = round_all(values, dtype or natural)
    return case(lambda totals: _after_arithmetic(totals).value(dtype, divisor=divisor), expected)


def moments(draw):
    exact, natural, case = _kept_totals(draw, efp.moments, efp.Moments, REAL)
    name = draw.pick(["mean", "var", "std", "weight"])
    if name == "weight":
        return case(lambda totals: totals.weight, round_all(exact(name), float))
    formula = {} if name == "mean" else {"ddof": draw.pick(DDOFS)}
    natural = natural if name == "mean" else np.dtype(float)
    dtype = draw.pick(draw.formats(natural, name != "mean")) if draw.chance(0.3) else None
    expected = round_all(exact(name, **formula), dtype or natural)
    return case(lambda totals: getattr(totals, name)(dtype=dtype, **formula), expected)


def bincount(draw):
    groups = draw.pick([1, 5, 5, 30, 30, 127])
    ids = draw.rng.integers(groups, size=draw.shape)
    ids = np.array(ids, draw.pick(["i8", "i8", "i4", "i1", "u1", "u8", "?"]))
    draw.add("ids", ids)
    weights = draw.weights(ids, REAL, 0.8)
    draw.where()
    least = draw.option("minlength", 0.4, [0, 3, groups, groups, 300], 0)
    count = max(int(ids[draw.kept].max()) + 1 if draw.kept.any() else 0, least)
    if ids.dtype.kind != "b":  # an id that does not count may be anything
        ids[~draw.kept] = np.array(draw.pick([-1, 127])).astype(ids.dtype)
    exact = oracle.exact_groups(ids, count, weights, draw.kept)
    return draw.case("bincount", round_all(exact, np.intp if weights is None else np.float64))


def _draw_bins(draw, data):
    """Draw ``bins`` and ``range``, and return NumPy's edges for the elements that count."""
    count = int(draw.rng.integers(1, 20))
    rules = [] if "weights" in draw.operands else ["sturges", "sqrt"]
    options = {"bins": draw.pick([count] * 8 + rules)} if draw.chance(0.9) else {}
    if draw.chance(0.55):
        options["range"] = draw.pick([(-0.7, 2.3), (-3, 3), (0, 300), (1, 1)])
    if draw.chance(0.7):
        try:
            with warnings.catch_warnings(action="error"):
                edges = np.histogram_bin_edges(data, **options)
            if len(edges) <= 100_000:  # a rule can give millions, on which the oracle is too slow
                draw.options |= options
                return edges
        except (ValueError, IndexError, MemoryError, RuntimeWarning):
            pass  # NumPy has no such bins for this data, so it gets its edges
    points = np.append(data[data == data], np.array([0, 1], data.dtype))
    points = draw.rng.choice(points, count + 1)
    # NumPy's vector sort misplaces some float16.
    edges = draw.options["bins"] = np.array(sorted(points), data.dtype)
    return edges.copy()


def histogram(draw):
    a = draw.data(dtypes=[*generate.FLOATS, "i2", "i8", "u1"])
    weights = draw.weights(a, probability=0.7)
    draw.where()
    edges = _draw_bins(draw, a[draw.kept])
    ids = bin_ids(a, edges, draw.options.get("bins"), draw.options.get("range"))
    inside = draw.kept & (ids >= 0)
    exact = oracle.exact_groups(ids, len(edges) - 1, weights, inside)
    dtype = np.dtype(np.intp if weights is None or weights.dtype == bool else weights.dtype)
    is_finite = weights is None or np.isfinite(weights[inside]).all()
    has_density = is_finite or dtype.kind != "c"  # nothing defines a quotient by a complex infinity
    if draw.option("density", 0.35 * has_density, [True, True, True, False]):
        exact, dtype = oracle.exact_density(exact, edges.tolist()), np.result_type(dtype, float)

    def call(**arguments):
        totals, own_edges = efp.histogram(**arguments)
        with in_mode(None):  # the sign of a greatest zero is as unspecified as in NumPy
            return totals, own_edges + 0

    return draw.case("histogram", round_all(exact, dtype), Expected(edges + 0), call=call)


DRAWERS = [
    *[pair, pair, pair, extreme],
    *[statistic] * 7,
    short_groups,
    *[skewness] * 2,
    joint_histogram,
    *[moving_in_time, moving_pair] * 2,
    *[average, cumulative, moving, histogram] * 2,
    *[dot, vecdot, norm, accumulate, moments, bincount, deviation_of_two],
    *[near_tie] * 5,
    *products.DRAWERS,
    *sparse_weights.DRAWERS,
    *covariance_matrices.DRAWERS,
    *filters.DRAWERS,
]


@functools.lru_cache(maxsize=1)
def draw_case(seed):
    """Most cases are small, since small pieces make them take the paths of large ones."""
    rng = np.random.default_rng(seed)
    most = 6000 if seed % 499 == 0 else 600 if seed % 13 == 0 else 100 if seed % 2 == 0 else 20
    return generate.pick(rng, DRAWERS)(Draw(rng, generate.shape(rng, most)))
