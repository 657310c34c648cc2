"""Random calls over the whole serial interface, each checked against the oracle.

The quick tests run a few hundred. For a long run: ``python tests/differential.py FIRST COUNT``.
"""

import pickle
import sys
import warnings
from fractions import Fraction

import generate
import numpy as np
import oracle
import pytest

import efp
from efp import _config

REDUCTIONS = ["sum", "sum", "nansum", "mean", "nanmean", "var", "nanvar", "std", "nanstd"]


def check(call, expect, empty=None):
    """``empty`` is the mask that a masked result must have."""
    try:
        expected = expect()
    except OverflowError:
        with pytest.raises(OverflowError):
            call()
        return
    actual = call()
    if empty is None:
        assert not isinstance(actual, np.ma.MaskedArray)
    else:
        assert np.array_equal(np.ma.getmaskarray(actual), empty)
        if actual is np.ma.masked:
            return
        actual = actual.data if np.ndim(expected) else actual
    assert np.isscalar(actual) == (np.ndim(expected) == 0)
    oracle.assert_same_bits(actual, expected)


def numpy_dtype(function, *dtypes):
    with warnings.catch_warnings(action="ignore"):
        return function(*(np.ones(2, dtype) for dtype in dtypes)).dtype


class Case:
    """Clean arrays for the oracle, and the same data relaid and masked for efp."""

    def __init__(self, rng, most, dtypes=generate.DTYPES):
        self.rng = rng
        self.shape = generate.shape(rng, most)
        self.axis = generate.axis(rng, len(self.shape))
        self.kept = np.ones(self.shape, bool)
        self.is_masked = False
        self.a, self.given = self.draw(self.shape, rng.choice(dtypes))

    def draw(self, shape, dtype):
        clean = generate.values(self.rng, shape, dtype)
        given = generate.relaid(self.rng, clean)
        if self.rng.random() < 0.12:
            mask = np.asarray(self.rng.random(shape) < self.rng.choice([0.3, 0.9]))
            self.kept &= ~mask
            self.is_masked = True
            given = np.ma.MaskedArray(given, generate.relaid(self.rng, mask))
        return clean, given

    def weights(self, dtypes=generate.DTYPES, chance=0.4):
        if self.rng.random() > chance:
            return None, None
        same = self.a.dtype.str[1:] in dtypes and self.rng.random() < 0.5
        dtype = self.a.dtype if same else self.rng.choice(dtypes)
        return self.draw(generate.broadcastable(self.rng, self.shape), dtype)

    def where(self):
        kind = self.rng.random()
        if kind < 0.2:
            clean, given = self.draw(generate.broadcastable(self.rng, self.shape), "?")
            self.kept &= clean
            return given
        if kind < 0.3:
            edges = np.sort(self.rng.integers(self.a.size + 1, size=2 * self.rng.integers(6)))
            inside = np.searchsorted(edges, np.arange(self.a.size), "right") % 2 == 1
            self.kept &= inside.reshape(self.shape)
            return efp.Blocks(edges[1::2] - edges[::2], edges[::2])
        return True

    def empty(self, skips_nan=False):
        counted = self.kept & (self.a == self.a) if skips_nan else self.kept
        return ~counted.any(self.axis) if self.is_masked else None

    def expect(self, name, dtype, weights=None, **options):
        return lambda: oracle.reduction(
            name, self.a, self.axis, dtype, weights=weights, where=self.kept, **options
        )


def _real(dtypes):
    return [dtype for dtype in dtypes if dtype[0] != "c"]


def reduction(rng, most):
    name = rng.choice(REDUCTIONS)
    case = Case(rng, most)
    is_spread = name[-3:] in ("var", "std")
    weights, given = case.weights(_real(generate.DTYPES) if is_spread else generate.DTYPES)
    options = {"ddof": float(rng.choice([0, 0, 1, 2.5]))} if is_spread else {}
    if weights is None:
        dtype = numpy_dtype(getattr(np, name), case.a.dtype)
    else:
        model = (
            (lambda a, w: (a * w).sum())
            if "sum" in name
            else (lambda a, w: np.average(a, weights=w))
        )
        dtype = numpy_dtype(model, case.a.dtype, weights.dtype)
        dtype = np.finfo(dtype).dtype if is_spread else dtype
    asked = None
    if rng.random() < 0.2:
        dtype = asked = np.dtype(
            rng.choice(["c8", "c16"] if dtype.kind == "c" else generate.FLOATS)
        )
    where = case.where()
    check(
        lambda: getattr(efp, name)(
            case.given, case.axis, asked, where=where, weights=given, **options
        ),
        case.expect(name, dtype, weights, **options),
        case.empty(name.startswith("nan")),
    )


def inner_product(rng, most):
    case = Case(rng, most)
    if rng.random() < 0.4:
        where = case.where()
        dtype = numpy_dtype(np.linalg.norm, case.a.dtype)
        check(
            lambda: efp.norm(case.given, axis=case.axis, where=where),
            case.expect("norm", dtype),
            case.empty(),
        )
        return
    b, given = case.draw(
        case.shape, case.a.dtype if rng.random() < 0.6 else rng.choice(generate.DTYPES)
    )
    dtype = np.result_type(case.a, b)
    if len(case.shape) == 1 and case.axis != ():
        check(lambda: efp.dot(case.given, given), case.expect("sum", dtype, b), case.empty())
    case.a = np.asarray(case.a.conj()) if case.a.dtype.kind == "c" else case.a
    check(
        lambda: efp.vecdot(case.given, given, axis=case.axis),
        case.expect("sum", dtype, b),
        case.empty(),
    )


def kept_totals(rng, most):
    case = Case(rng, most)
    weights, given = case.weights(_real(generate.DTYPES))
    skipna = bool(rng.random() < 0.3)
    prefix = "nan" * skipna
    dtype = np.dtype("c16" if case.a.dtype.kind == "c" else "f8")
    options = {"where": case.where(), "weights": given, "skipna": skipna}
    if rng.random() < 0.5:
        sums = efp.accumulate(case.given, case.axis, **options)
        check(
            pickle.loads(pickle.dumps(0 - -sums)).value, case.expect(prefix + "sum", dtype, weights)
        )
        assert (
            sums.to_bytes() == efp.accumulate(case.given, (), **options).sum(case.axis).to_bytes()
        )
    else:
        moments = efp.moments(case.given, case.axis, **options)
        moments = efp.Moments.from_bytes(moments.to_bytes())
        check(moments.mean, case.expect(prefix + "mean", dtype, weights))
        check(moments.std, case.expect(prefix + "std", "f8", weights))


def _windows(case, name, dtype, window):
    """Sums of windows, or without one of prefixes, from exact running totals."""
    a, kept = (
        x.reshape(-1) if case.axis is None else np.moveaxis(x, case.axis, -1)
        for x in (case.a, case.kept)
    )
    kept = kept & (a == a) if name == "nancumsum" else kept
    length = a.shape[-1] - max(window - 1, 0)
    result, empty = (
        np.empty((*a.shape[:-1], length), dtype),
        np.empty((*a.shape[:-1], length), bool),
    )
    for line in np.ndindex(a.shape[:-1]):
        values, count = np.where(kept[line], a[line], a.dtype.type(0)).tolist(), 0
        sums, poison = [Fraction(0)] * 2, [{"nan": 0, "inf": 0, "-inf": 0} for _ in range(2)]
        for i in range(len(values)):
            for j, sign in [(i, 1)] + [(i - window, -1)] * (0 < window <= i):
                count += sign * int(kept[line][j])
                for part, x in enumerate((values[j].real, values[j].imag)):
                    if np.isfinite(float(x)):
                        sums[part] += sign * Fraction(x)
                    else:
                        poison[part][str(x)] += sign
            parts = [
                oracle.total([s, *(float(k) for k in p if p[k])])
                for s, p in zip(sums, poison, strict=True)
            ]
            if name == "moving_mean":
                parts = [x / count if count else np.nan for x in parts]
            if i >= window - 1:
                place = (*line, i - max(window - 1, 0))
                result[place], empty[place] = oracle.rounded(parts, dtype), count == 0
    return tuple(x if case.axis is None else np.moveaxis(x, -1, case.axis) for x in (result, empty))


def running(rng, most):
    case = Case(rng, most // 2 + 1)
    name = rng.choice(["cumsum", "nancumsum", "moving_sum", "moving_mean"])
    ndim = len(case.shape)
    case.axis = (
        int(rng.integers(-ndim, ndim)) if ndim and (name[0] == "m" or rng.random() < 0.7) else None
    )
    window = ()
    if name[0] == "m":
        if case.axis is None or case.shape[case.axis] == 0:
            return
        window = (int(np.exp(rng.uniform(0, np.log(case.shape[case.axis] + 1)))),)
    dtype = numpy_dtype(np.mean if name == "moving_mean" else np.cumsum, case.a.dtype)
    try:
        expected, empty = _windows(case, name, dtype, sum(window))
    except OverflowError:
        with pytest.raises(OverflowError):
            getattr(efp, name)(case.given, *window, case.axis)
        return
    check(
        lambda: getattr(efp, name)(case.given, *window, case.axis),
        lambda: expected,
        empty if case.is_masked else None,
    )


def _by_group(ids, groups, weights, kept, dtype):
    weights = np.broadcast_to(1 if weights is None else weights, ids.shape)
    members = [[] for _ in range(groups)]
    for group, weight in zip(ids[kept].tolist(), weights[kept].tolist(), strict=True):
        members[group].append(weight)
    return np.array([oracle.rounded(oracle.exact("sum", m), dtype) for m in members], dtype)


def groups(rng, most):
    case = Case(rng, most, ["i8", "i4", "u1"])
    ids = rng.integers(rng.choice([1, 5, 200]), size=case.shape).astype(case.a.dtype)
    mask = np.ma.getmask(case.given)
    given_ids = (
        np.ma.MaskedArray(np.where(mask, 255, ids), mask)
        if case.is_masked
        else generate.relaid(rng, ids)
    )
    weights, given = case.weights(_real(generate.DTYPES), 0.8)
    where, least = case.where(), int(rng.choice([0, 0, 300]))
    count = max(int(ids[case.kept].max()) + 1 if case.kept.any() else 0, least)
    dtype = np.intp if weights is None else np.float64
    check(
        lambda: efp.bincount(given_ids, given, least, where=where),
        lambda: _by_group(ids, count, weights, case.kept, dtype),
    )


def histogram(rng, most):
    case = Case(rng, most, [*generate.FLOATS, "i2", "i8"])
    weights, given = case.weights([d for d in generate.DTYPES if d != "?"], 0.7)
    where, data = case.where(), case.a[case.kept]
    bins, limits = int(rng.integers(1, 20)), None
    if rng.random() < 0.3:
        bins = np.sort(
            rng.choice(np.append(data[data == data], np.array([0, 1], data.dtype)), bins + 1)
        )
    elif rng.random() < 0.5:
        limits = (-0.7, 2.3)
    with warnings.catch_warnings(action="error"):
        try:
            # With given edges NumPy sorts, and its vector sort misplaces some float16.
            is_sorted_half = np.ndim(bins) and data.dtype == "f2"
            counts, edges = np.histogram(
                data.astype("f4") if is_sorted_half else data, bins, limits
            )
        except (ValueError, IndexError, RuntimeWarning):
            return  # NumPy has no bins for this data
    ids = np.asarray(np.searchsorted(edges, case.a, "right") - 1 - (case.a == edges[-1]))
    inside = case.kept & (case.a >= edges[0]) & (case.a <= edges[-1])
    # With equal bins of subnormal width, NumPy's counts stray from its own edges.
    if np.ndim(bins) or edges[1] - edges[0] >= np.finfo(edges.dtype).smallest_normal:
        assert np.array_equal(np.bincount(ids[inside], minlength=len(counts)), counts)

    def call():
        totals, own_edges = efp.histogram(case.given, bins, limits, weights=given, where=where)
        assert np.array_equal(own_edges, edges)
        return totals

    dtype = np.intp if weights is None else weights.dtype
    check(call, lambda: _by_group(ids, len(counts), weights, inside, dtype))


FAMILIES = [reduction, inner_product, kept_totals, running, groups, histogram]


def run_case(family, seed, most):
    try:
        family(np.random.default_rng([seed, FAMILIES.index(family)]), most)
    except BaseException as error:
        error.add_note(f"in differential.run_case({family.__name__}, {seed}, {most})")
        raise


def long_run(first, count):
    kernels = _config.supported_kernels()
    families = [reduction, reduction, *FAMILIES]
    for seed in range(first, first + count):
        _config.use_kernel(kernels[seed // len(families) % len(kernels)])
        most = 20000 if seed % 1999 == 0 else 600 if seed % 41 == 0 else 24
        run_case(families[seed % len(families)], seed, most)
    print(f"{count} cases agree with the oracle")


if __name__ == "__main__":
    long_run(int(sys.argv[1]), int(sys.argv[2]))
