"""The accessor's groups and windows, which have no array function to share a case with.

The oracle gathers each output's elements itself, one at a time, with no help from xarray.
"""

import functools
import itertools
import math
from fractions import Fraction

import filter_oracle
import generate
import numpy as np
import oracle
import pair_oracle
import skewness_oracle
from generate import pick
from modes import MODES, in_mode

from .draw import REAL

DIMS = ("time", "y", "x")
START = np.datetime64("2001-01-01", "s")
DAY = np.timedelta64(1, "D")
PLAIN = ["sum", "sum", "mean", "var", "std"]
PAIRS = {"cov": "covariance", "corr": "correlation", "rmse": "rmse", "linear_regression": "slope"}
SHAPES = list(skewness_oracle.NAMES)


def _at(x, place):
    """An element of a pair of dimensions and an array."""
    dims, array = x
    return array[tuple(place[dim] for dim in dims)].item()


def _places(sizes):
    return [dict(zip(sizes, index, strict=True)) for index in np.ndindex(*sizes.values())]


def _some(rng, dims, least=1, most=3):
    count = rng.integers(least, min(len(dims), most) + 1)
    return tuple(dims[i] for i in rng.permutation(len(dims))[:count])


class LabelledCase:
    """One call. ``members(place)`` lists an output's elements, or is None if it is in no group."""

    def _kind_and_name(self, rng):
        kind, others = pick(
            rng,
            [(self._groups, [*PAIRS, *SHAPES, "cumsum", "cumsum"])] * 3
            + [
                (self._periods, [*PAIRS, *SHAPES, "cumsum"]),
                (self._rolling, ["cov", "corr", "sum", "mean", "rmse", *SHAPES]),
                (self._durations, ["cov", "corr"]),
                (self._coarsen, ["cov", "corr", "rmse", *SHAPES]),
            ],
        )
        return kind, pick(rng, pick(rng, [PLAIN, others]))

    def __init__(self, rng):
        self.rng, (kind, self.name) = rng, self._kind_and_name(rng)
        self.is_real = self.name in (*PAIRS, *SHAPES, "min", "max")
        dims = _some(rng, DIMS, pick(rng, [1, 2, 2]))
        self.sizes = {dim: int(rng.integers(1, [0, 30, 9, 5][len(dims)])) for dim in dims}
        self.coords = {dim: np.sort(rng.choice(50, n, False)) for dim, n in self.sizes.items()}
        self.a = self._operand(dims, pick(rng, REAL if self.is_real else generate.DTYPES))
        self.other = None
        if self.name in PAIRS:
            self.other = self._operand(_some(rng, dims), pick(rng, REAL))
        self.taps, self.window = None, 0
        self.labels, self.weights, self.options = {}, None, {}
        self.skips_nan, self.min_count, self.has_gaps = True, 0, False
        self.taken = {}  # the places that the result keeps along a dimension, if not all
        self.named = set()  # the labels whose groups are given, so that they may be lazy
        self.added = {"own": 2} if rng.random() < 0.1 else {}
        self.arrange, self.out_sizes, self.members = kind()
        self._draw_options(kind in (self._rolling, self._durations))
        self.mode = pick(rng, [None, *MODES]) if rng.random() < 0.4 else None

    def __str__(self):
        shapes = {
            name: (x[0], x[1].dtype.name)
            for name, x in {
                "a": self.a,
                "other": self.other,
                "weights": self.weights,
                **self.labels,
            }.items()
            if x
        }
        return (
            f"{self.described}.{self.name}({self.options}) of {self.sizes}, {shapes}, {self.mode}"
        )

    def _operand(self, dims, dtype):
        rng, sizes = self.rng, self.sizes | {"own": 2}
        values = generate.values(rng, [sizes[dim] for dim in dims], dtype)
        if values.dtype.kind in "fc" and rng.random() < 0.3:
            values[rng.random(values.shape) < 0.25] = pick(rng, [np.nan, np.nan, np.inf, -np.inf])
        return dims, values

    def _draw_options(self, is_rolling):
        rng, options, is_spread = self.rng, self.options, self.name in ("var", "std")
        if rng.random() < 0.5 and (self.taps is None or self.taps.ndim == 1):
            dims = _some(rng, tuple(self.sizes))
            dims = tuple(dict.fromkeys((*dims, *self.added, *self.reduced[: len(self.added)])))
            self.weights = self._operand(
                dims, pick(rng, REAL if is_spread or self.is_real else generate.DTYPES)
            )
            self.weights[1][self.weights[1] != self.weights[1]] = 1
            self.out_sizes |= self.added
        if self.name in SHAPES:
            options["bias"] = pick(rng, [True, False])
        if self.name == "kurtosis":
            options["fisher"] = pick(rng, [True, False])
        if self.name == "cov":
            is_weighted_duration = is_rolling and self.weights and not self.window
            options["ddof"] = 0 if is_weighted_duration else pick(rng, [0, 1, 2])
        if rng.random() < 0.4 and self.name not in PAIRS.keys() - {"rmse"}:
            options["skipna"] = self.skips_nan = pick(rng, [True, False])
        if is_spread and rng.random() < 0.4:
            options["ddof"] = pick(rng, [1, 1, 2.5])
        kinds = {x[1].dtype.kind for x in (self.a, self.weights) if x}
        if is_rolling and self.window:  # only min_periods decides, in plain sums and means
            is_plain = self.name in ("sum", "mean") and self.taps is None
            is_strict = not (is_plain or self.skips_nan)
            self.min_count = max(self.min_count, self.window * is_strict)
            self.skips_nan = True
        elif self.name == "sum" and not is_rolling and rng.random() < 0.3:
            options["min_count"] = pick(rng, [1, 2, 3])
            is_integral = kinds <= set("biu") and not self.has_gaps
            applies = options.get("skipna") if is_integral else self.skips_nan
            self.min_count = options["min_count"] if applies else 0
        if rng.random() < 0.3:
            is_complex = "c" in kinds and not is_spread
            options["dtype"] = pick(rng, ["c16", "c8"] if is_complex else generate.FLOATS)

    def _grouper(self, name):
        """Draws labels. Gives a grouper's arguments, its number of groups, and the ids."""
        rng, dims = self.rng, _some(self.rng, tuple(self.sizes), most=2)
        labels = rng.integers(-2, pick(rng, [0, 2, 5]), [self.sizes[dim] for dim in dims]) * 3
        if rng.random() < 0.5:
            labels = np.where(rng.random(labels.shape) < 0.25, np.nan, labels / 2)
        labels.flat[0] = 0  # xarray refuses labels of which none is in a group
        self.labels[name] = dims, labels
        if rng.random() < 0.3:
            edges, right = [-4, *pick(rng, [[], [-3.5], [0, 1]]), 3, 4], pick(rng, [True, False])
            inside = [
                (a < labels) & (labels <= b) if right else (a <= labels) & (labels < b)
                for a, b in itertools.pairwise(edges)
            ]
            options = {"bins": edges, "right": right}
        else:
            groups, options = sorted({x for x in labels.flat if x == x}), {}
            if rng.random() < 0.3:
                options["labels"] = groups = pick(rng, [[0, 3, 77], [-6, -3, 0]])
            inside = [labels == group for group in groups]
        return options, len(inside), (dims, np.select(inside, range(len(inside)), -1))

    def _groups(self):
        drawn = {name: self._grouper(name) for name in ("g", "h")[: pick(self.rng, [1, 1, 1, 2])]}
        groupers = {name: options for name, (options, _, _) in drawn.items()}
        self.described = f"groupby({groupers})"

        def arrange(data, labels):
            from xarray.groupers import BinGrouper, UniqueGrouper

            if len(groupers) == 1 and "labels" not in groupers["g"]:
                method = data.efp.groupby_bins if groupers["g"] else data.efp.groupby
                return method(labels["g"], **groupers["g"])
            data = data.assign_coords({name: x.reindex_like(data) for name, x in labels.items()})
            return data.efp.groupby(
                {
                    k: (BinGrouper if "bins" in x else UniqueGrouper)(**x)
                    for k, x in groupers.items()
                }
            )

        self.named = {name for name, options in groupers.items() if options}
        axes = {k + "_bins" * ("bins" in x): (count, ids) for k, (x, count, ids) in drawn.items()}
        return arrange, *self._in_groups(axes)

    def _periods(self):
        dim, days = pick(self.rng, list(self.sizes)), pick(self.rng, [1, 2, 7, 30])
        ids = (self.coords[dim] - self.coords[dim][0]) // days
        self.coords[dim] = START + self.coords[dim] * DAY
        self.described = f"resample({dim}='{24 * days}h')"
        axes = {dim: (ids[-1] + 1, ((dim,), ids))}
        return lambda data, _: data.efp.resample({dim: f"{24 * days}h"}), *self._in_groups(axes)

    def _in_groups(self, axes):
        """``axes`` has the number of groups and the ids, for each dimension of groups."""
        reduced = spanned = tuple({dim: 0 for _, (dims, _) in axes.values() for dim in dims})
        if self.name == "cumsum":
            return dict(self.sizes), self._running(axes, spanned)
        if self.rng.random() < 0.5:
            reduced = self.options["dim"] = _some(self.rng, tuple(self.sizes))
        self.reduced = reduced
        kept = {dim: n for dim, n in self.sizes.items() if dim not in reduced}
        within = _places({dim: self.sizes[dim] for dim in reduced})
        if set(spanned).isdisjoint(reduced):  # then only what is in no group is left out
            if len(spanned) == 1:
                chosen = np.all([ids >= 0 for _, (_, ids) in axes.values()], 0)
                self.taken = {spanned[0]: chosen}

            def of_any_group(place):
                is_member = all(_at(ids, place) >= 0 for _, ids in axes.values())
                return [place | x for x in within] if is_member else None

            return kept, of_any_group

        def members(place):
            return [
                place | x
                for x in within
                if all(_at(ids, place | x) == place[name] for name, (_, ids) in axes.items())
            ] or None

        return kept | {name: count for name, (count, _) in axes.items()}, members

    def _running(self, axes, spanned):
        """Along the labels' dimensions as one line, or along each of some dimensions."""
        self.reduced = spanned
        if len(spanned) == 1 and self.rng.random() < 0.4:
            self.reduced = self.options["dim"] = _some(self.rng, tuple(self.sizes))
        within = _places({dim: self.sizes[dim] for dim in self.reduced})

        def members(place):
            own = [_at(ids, place) for _, ids in axes.values()]
            if min(own) < 0:
                return None
            last = {dim: place[dim] for dim in self.reduced}
            earlier = [x for x in within if all(x[dim] <= last[dim] for dim in last)]
            earlier = within[: within.index(last) + 1] if len(spanned) > 1 else earlier
            places = (place | x for x in earlier)
            return [x for x in places if [_at(ids, x) for _, ids in axes.values()] == own]

        return members

    def _durations(self):
        dim, days = pick(self.rng, list(self.sizes)), pick(self.rng, [1, 2, 7, 30])
        steps, least = self.coords[dim], pick(self.rng, [None, 1, 2, 3])
        self.coords[dim], self.reduced = START + steps * DAY, (dim,)
        self.min_count, self.described = least or 1, f"rolling({dim}='{days}D', {least})"

        def members(place):
            last = place[dim]
            return [place | {dim: i} for i in range(last + 1) if steps[i] > steps[last] - days]

        return lambda data, _: data.efp.rolling({dim: f"{days}D"}, least), dict(self.sizes), members

    def _lengths(self):
        self.reduced = _some(self.rng, tuple(self.sizes), most=pick(self.rng, [1, 1, 3]))
        most = 7 if len(self.reduced) == 1 else 4
        return {dim: int(self.rng.integers(1, most)) for dim in self.reduced}

    def _window(self, lengths, start, place):
        """An element beyond the ends is None."""
        spans = {dim: range(start(dim, place), start(dim, place) + n) for dim, n in lengths.items()}
        return [
            place | own if all(0 <= i < self.sizes[dim] for dim, i in own.items()) else None
            for index in itertools.product(*spans.values())
            for own in [dict(zip(spans, index, strict=True))]
        ]

    def _rolling(self):
        lengths = self._lengths()
        center = {dim: pick(self.rng, [False, True]) for dim in lengths}
        least = pick(self.rng, [None, 1, 1, 2, 3])
        is_cumulative = least and len(lengths) == 1 and self.rng.random() < 0.3
        if is_cumulative:
            lengths, center = {dim: self.sizes[dim] for dim in lengths}, dict.fromkeys(lengths)
        self.window = int(np.prod([*lengths.values()]))
        self.min_count, self.described = least or self.window, f"rolling{lengths, least, center}"
        if self.name in ("sum", "mean") and self.rng.random() < 0.5:
            taps = self.rng.standard_normal([*lengths.values()])
            self.options["window_weights"] = self.taps = pick(self.rng, [taps, np.round(2 * taps)])

        def start(dim, place):
            return place[dim] - (lengths[dim] // 2 if center[dim] else lengths[dim] - 1)

        members = functools.partial(self._window, lengths, start)
        if is_cumulative:
            return lambda data, _: data.efp.cumulative(*lengths, least), dict(self.sizes), members
        return lambda data, _: data.efp.rolling(lengths, least, center), dict(self.sizes), members

    def _coarsen(self):
        lengths, sizes = self._lengths(), dict(self.sizes)
        side = {dim: pick(self.rng, ["left", "right"]) for dim in lengths}
        boundary = {dim: pick(self.rng, ["trim", "pad"]) for dim in lengths}
        for dim, n in lengths.items():
            sizes[dim] = -(-sizes[dim] // n) if boundary[dim] == "pad" else sizes[dim] // n
            self.has_gaps |= sizes[dim] * n > self.sizes[dim]
        self.described = f"coarsen{lengths, boundary, side}"

        def start(dim, place):
            spare = self.sizes[dim] - sizes[dim] * lengths[dim]
            return place[dim] * lengths[dim] + spare * (side[dim] == "right")

        members = functools.partial(self._window, lengths, start)
        return lambda data, _: data.efp.coarsen(lengths, boundary, side), sizes, members

    def _of_real(self, members):
        """A statistic of pairs, a skewness or a kurtosis."""
        operands = [x for x in (self.other, self.a) if x]
        if self.skips_nan:
            members = [x for x in members if not any(math.isnan(_at(v, x)) for v in operands)]
        columns = [[_at(v, x) for x in members] for v in operands]
        weights, count = (
            [_at(self.weights, x) if self.weights else 1 for x in members],
            len(members),
        )
        if count < self.min_count:
            return math.nan
        if self.name in SHAPES:
            options = {x: self.options[x] for x in {"bias", "fisher"} & set(self.options)}
            return skewness_oracle.exact(self.name, *columns, weights, **options)
        ddof = self.options.get("ddof", 0)
        if count <= ddof:
            return math.nan
        value = pair_oracle.exact(PAIRS[self.name], *columns, weights)
        return value * Fraction(count, count - ddof)

    def _filtered(self, members):
        taps = zip(members, self.taps.ravel().tolist(), strict=True)
        terms = [
            (value, _at(self.weights, x) if self.weights else 1, tap)
            for x, tap in taps
            if x is not None and (value := _at(self.a, x)) == value
        ]
        if len(terms) < self.min_count:
            return None
        values, weights, taps = zip(*terms, strict=True)
        parts = filter_oracle.weighed(values, weights, taps)
        if self.name == "sum":
            return parts
        return oracle._quotient(*parts, *filter_oracle.weighed([1] * len(taps), weights, taps))

    def exact(self):
        """An array of the oracle's values, with the dimensions of ``out_sizes``."""
        exact = np.empty([*self.out_sizes.values()], object)
        name, ddof = (
            "nan" * self.skips_nan + self.name.removeprefix("cum"),
            self.options.get("ddof", 0),
        )
        for place in _places(self.out_sizes):
            members, parts = self.members(place), None
            if members is None or (None in members and not self.skips_nan):
                pass
            elif self.taps is not None:
                parts = self._filtered(members)
            elif self.is_real:
                parts = self._of_real([x for x in members if x is not None]), 0
            else:
                members = [x for x in members if x is not None]
                values = [_at(self.a, x) for x in members]
                weights = self.weights and [_at(self.weights, x) for x in members]
                parts = oracle.exact(name, values, weights, ddof, min_count=self.min_count)
            exact[tuple(place.values())] = parts or (np.nan, np.nan)
        for dim, chosen in self.taken.items():
            exact = exact.compress(chosen, list(self.out_sizes).index(dim))
        return exact

    def _array(self, x, is_shuffled, is_lazy):
        import xarray as xr

        rng, (dims, values) = self.rng, x
        coords = {dim: self.coords[dim] for dim in dims if dim in self.coords}
        array = xr.DataArray(generate.relaid(rng, values), coords, dims)
        if is_shuffled:
            array = array.isel({dim: rng.permutation(self.sizes[dim]) for dim in coords})
        chunks = {dim: int(rng.integers(n // 4 + 1, n + 1)) for dim, n in array.sizes.items()}
        return array.chunk(chunks) if is_lazy else array

    def result(self, is_lazy):
        rng = self.rng
        data = self._array(self.a, False, is_lazy)
        labels = {
            name: self._array(x, rng.random() < 0.5, False).rename(name)
            for name, x in self.labels.items()
        }
        if is_lazy and not self.taken:  # lazy labels cannot decide the result's shape
            labels |= {k: labels[k].chunk(3) for k in sorted(self.named) if rng.random() < 0.4}
        weights = self.weights and self._array(
            self.weights, rng.random() < 0.5, is_lazy and rng.random() < 0.5
        )
        other = [
            self._array(x, rng.random() < 0.5, is_lazy and rng.random() < 0.5)
            for x in [self.other]
            if x
        ]
        is_dataset = rng.random() < 0.3
        arranged = self.arrange(data.to_dataset(name="a") if is_dataset else data, labels)
        with in_mode(self.mode):
            result = getattr(arranged, self.name)(*other, weights=weights, **self.options)
            if self.name == "linear_regression":
                result = result.a_slope if is_dataset else result.slope
            elif is_dataset:
                result = result.a
            computed = result.compute(scheduler="synchronous")
        assert (result.chunks is not None) == is_lazy or not result.size
        assert computed.dtype == result.dtype
        return computed.transpose(*self.out_sizes).values


class ExtremeCase(LabelledCase):
    """A minimum or a maximum across ranks, plain or in groups."""

    def _kind_and_name(self, rng):
        kind = pick(rng, [self._plain, self._groups, self._groups, self._periods])
        return kind, pick(rng, ["min", "max"])

    def _plain(self):
        self.reduced = self.options["dim"] = _some(self.rng, tuple(self.sizes))
        kept = {dim: n for dim, n in self.sizes.items() if dim not in self.reduced}
        within, self.described = _places({dim: self.sizes[dim] for dim in self.reduced}), "plain"
        return lambda data, _: data.efp, kept, lambda place: [place | x for x in within]

    def _draw_options(self, is_rolling):
        self.options["skipna"] = pick(self.rng, [None, True, False])
        self.skips_nan = self.options["skipna"] is not False

    def _of_real(self, members):
        values = [_at(self.a, x) for x in members]
        known = [x for x in values if x == x]
        if not known or (len(known) < len(values) and not self.skips_nan):
            return math.nan
        found = min(known) if self.name == "min" else max(known)
        return found if math.isinf(found) else Fraction(found)

    def result_across(self, comm):
        """Each rank has scattered places along one reduced dimension, and perhaps none."""
        rng, split = self.rng, pick(self.rng, self.reduced)
        owners = rng.integers(rng.integers(comm.size), comm.size, self.sizes[split])
        data = self._array(self.a, False, False).isel({split: owners == comm.rank})
        labels = {name: self._array(x, True, False).rename(name) for name, x in self.labels.items()}
        is_dataset = rng.random() < 0.3
        arranged = self.arrange(data.to_dataset(name="a") if is_dataset else data, labels)
        with in_mode(self.mode if comm.rank % 2 else None):
            result = getattr(arranged, self.name)(comm=comm, **self.options)
        return (result.a if is_dataset else result).transpose(*self.out_sizes).values


def check_extremes_across(rng, comm):
    import efp.xarray  # noqa: F401

    case = ExtremeCase(rng)
    exact, dtype = case.exact(), case.a[1].dtype
    try:
        result = case.result_across(comm)
        if dtype.kind == "f" or all(real == real for real, _ in exact.flat):
            assert result.dtype.name == dtype.name
        result = result.astype(float) if result.dtype.kind in "bO" else result
        expected = np.array([oracle.rounded(x, result.dtype) for x in exact.flat], result.dtype)
        oracle.assert_same_bits(result, expected.reshape(exact.shape))
    except Exception as error:
        error.add_note(str(case))
        raise


def _promised_dtype(case):
    """None for integers, whose results follow xarray's rules and are compared with it elsewhere."""
    if "dtype" in case.options or any(x[1].dtype.kind in "biu" for x in (case.a, case.other) if x):
        return case.options.get("dtype")
    if case.name == "cov":
        return "float64"
    dtype = np.result_type(*(x[1].dtype for x in (case.a, case.other, case.weights) if x))
    return (np.finfo(dtype).dtype if case.name in ("var", "std") else dtype).name


def _passes_64_bits(case, exact):
    kinds = {x[1].dtype.kind for x in (case.a, case.weights) if x}
    is_integral = (
        case.name in ("sum", "cumsum") and kinds <= set("biu") and "dtype" not in case.options
    )
    return is_integral and any(abs(real) >= 2**63 for real, _ in exact.flat)


def check_labelled(rng):
    """Draws a call, and compares its bits in memory and on Dask with the oracle's."""
    import efp.xarray  # noqa: F401

    case = LabelledCase(rng)
    exact = case.exact()
    try:
        for is_lazy in (False, True):
            try:
                result = case.result(is_lazy)
            except OverflowError:
                if not _passes_64_bits(case, exact):
                    raise
                continue
            assert result.dtype == (_promised_dtype(case) or result.dtype)
            expected = np.array([oracle.rounded(x, result.dtype) for x in exact.flat], result.dtype)
            oracle.assert_same_bits(result, expected.reshape(exact.shape), f"{is_lazy=}")
    except Exception as error:
        error.add_note(str(case))
        raise
