"""Calls whose outputs are ties or near ties: reductions, groups, windows and running sums.

A few lines are solved and asked of the oracle. The lanes hold them in different orders, which
keeps their exact results and changes the rounding errors of an estimate.
"""

import itertools
from typing import NamedTuple

import near_ties
import numpy as np
import oracle
from generate import pick
from near_tie_solver import PAIRS, POWERS

import efp

UNKNOWN = -1
IGNORE_A_SHIFT = ("var", "std", "covariance", "correlation", *POWERS)


class Call(NamedTuple):
    """``which`` has the result's shape. It indexes each list of ``exact``, or is UNKNOWN."""

    name: str
    operands: dict
    options: dict
    recipe: near_ties.Recipe
    exact: dict  # the oracle's values, by statistic; a regression has two
    which: np.ndarray

    def expected(self):
        """The rounded results. They are 0 where unknown."""
        dtype = self.recipe.result
        rounded = ([oracle.round_fraction(x, dtype) for x in own] for own in self.exact.values())
        return [np.array([*values, 0], dtype)[self.which, ...] for values in rounded]

    def function(self, **arguments):
        result = getattr(efp, self.name)(**arguments)
        return (result.slope, result.intercept) if len(self.exact) == 2 else result


class _Table(NamedTuple):
    """A line in each row of the arrays. NaN in ``y`` is a gap."""

    arrays: np.ndarray  # y, x and the weights
    which: np.ndarray
    exact: dict
    shares_frame: bool
    gaps: str | None  # how the call skips them: "nan" or "where"
    has_integers: bool


def _draw_gaps(rng, recipe):
    has_nan_form = recipe.statistic not in ("dot", "norm")
    return pick(rng, [None, None, None, "where"] + ["nan"] * 2 * has_nan_form)


def _choose(rng, count, hard):
    """Lines for the rows: all hard, or a few hard among copies of the easy one, which is last."""
    which = rng.permutation(count) % hard
    if rng.random() < 0.3:
        which[1:][rng.random(count - 1) < 0.9] = hard
    return rng.permutation(which)


def _try_integers(rng, recipe, lines, gaps):
    """The lines, and whether they are now integers."""
    if (
        gaps != "nan"
        and recipe.result != "f2"
        and recipe.statistic != "norm"
        and rng.random() < 0.3
    ):
        scaled = list(map(near_ties.in_integers, lines))
        if all(scaled):
            return scaled, True
    return lines, False


def _table(rng, recipe, count, length, distinct):
    gaps, shares_frame = _draw_gaps(rng, recipe), rng.random() < 0.4
    hard = min(count, distinct)
    which = _choose(rng, count, hard)

    def draw_frame():
        missing = int(rng.integers(length // 3 + 1)) if gaps else 0
        return near_ties.draw_frame(rng, recipe, length - missing)

    shared, lines = shares_frame and draw_frame(), []
    for i in range(which.max() + 1):
        make = near_ties.hard_line if i < hard else near_ties.easy_line
        lines.append(make(rng, recipe, shared or draw_frame()))
    lines, has_integers = _try_integers(rng, recipe, lines, gaps)
    padded = np.ones((3, len(lines), length), recipe.dtype)
    padded[0] = np.nan
    for i, line in enumerate(lines):
        padded[:, i, : len(line.y)] = line
    orders = np.tile(np.arange(length), (1 if shares_frame else count, 1))
    if rng.random() < 0.8:
        orders = rng.permuted(orders, axis=1)
    names = ("slope", "intercept") if recipe.statistic in PAIRS[2:4] else (recipe.statistic,)
    exact = {
        name: [near_ties.exact(recipe, x, name, gaps == "nan") for x in lines] for name in names
    }
    return _Table(padded[:, which[:, None], orders], which, exact, shares_frame, gaps, has_integers)


def _call(rng, name, recipe, table, options, ids=None):
    """From a table with a lane in each row. The lanes may become columns, or one lose its axis."""
    (y, x, weights), which = table.arrays, table.which
    if table.shares_frame:
        x, weights = x[:1], weights[:1]
    is_kept = ~np.isnan(y)
    if table.has_integers:
        shift = pick(rng, [0, 2**60]) if recipe.statistic in IGNORE_A_SHIFT else 0
        y = np.nan_to_num(y).astype(np.int64) + shift
    operands = {"x": x, "y": y} if recipe.statistic in PAIRS else {"a": y}
    if recipe.is_weighted:
        operands["b" if name == "vecdot" else "weights"] = weights
    if table.gaps == "where":
        operands["where"] = is_kept
    elif table.gaps and name in ("sum", "mean", "var", "std", "cumsum"):
        name = "nan" + name
    elif table.gaps:
        options["skipna"] = True
    if ids is not None:
        operands["by"] = ids[None]
    if recipe.result != recipe.dtype or table.has_integers:
        options["dtype"] = recipe.result
    if recipe.ddof:
        options |= {"bias": False} if name in POWERS else {"ddof": recipe.ddof}
    if len(y) == 1 and rng.random() < 0.8:
        operands, which = {key: array[0] for key, array in operands.items()}, which[0, ...]
        if name == "vecdot" and not table.gaps and not options:
            name = "dot"
    elif rng.random() < 0.5:
        operands, which = {key: array.T for key, array in operands.items()}, which.T
        options["axis"] = 0
    else:
        options["axis"] = 1
    operands = {key: np.ascontiguousarray(array) for key, array in operands.items()}
    return Call(name, operands, options, recipe, table.exact, which)


def _function_name(recipe):
    names = {"dot": "vecdot", "slope": "linear_regression", "intercept": "linear_regression"}
    return names.get(recipe.statistic, recipe.statistic)


def reduction(rng, recipe, lanes, length, distinct):
    table = _table(rng, recipe, lanes, length, distinct)
    return _call(rng, _function_name(recipe), recipe, table, {})


def groups(rng, recipe, lanes, length, distinct):
    """The lines are groups, in runs, taking turns or shuffled, in one lane or in several."""
    count = pick(rng, [lanes, min(lanes, pick(rng, [2, 3, 12]))])
    lanes //= count
    table = _table(rng, recipe, lanes * count, length, distinct)
    places = np.arange(count * length)
    order = pick(rng, [places, places.reshape(count, length).T.ravel(), rng.permutation(places)])
    arrays = table.arrays.reshape(3, lanes, -1)[..., order]
    table = table._replace(arrays=arrays, which=table.which.reshape(lanes, count))
    call = _call(rng, _function_name(recipe), recipe, table, {}, order // length)
    is_plain = call.name == "sum" and not call.options and not recipe.is_weighted
    if is_plain and recipe.result == "f8" and not table.gaps and rng.random() < 0.5:
        operands = {"ids": call.operands["by"], "weights": call.operands["a"]}
        return call._replace(name="bincount", operands=operands)
    return call


def windows(rng, recipe, lanes, length, distinct):
    """Lines follow each other. If a lane repeats one, then each of its windows is hard."""
    repeats, is_periodic = int(rng.integers(2, 5)), rng.random() < 0.6
    repeats *= pick(rng, [1, 1 + lanes // length])  # short windows also slide a long way
    lanes = max(1, 2 * lanes // repeats)
    table = _table(rng, recipe, lanes * (1 if is_periodic else repeats), length, distinct)
    arrays, lines = table.arrays.reshape(3, lanes, -1), table.which.reshape(lanes, -1)
    which = np.full((lanes, (repeats - 1) * length + 1), UNKNOWN)
    which[:, :: 1 if is_periodic else length] = lines
    arrays = np.tile(arrays, repeats if is_periodic else 1)
    options = {"window": length}
    if rng.random() < 0.3:  # a time that is late stays for one more window
        is_late = rng.random(arrays.shape[-1]) < 0.2
        options = {"window": 2 * length, "times": 2 * np.arange(len(is_late)) + is_late}
        which[:, 1:][:, is_late[:-length] & ~is_late[length:]] = UNKNOWN
        which, align = np.pad(which, [(0, 0), (length - 1, 0)], constant_values=UNKNOWN), None
    elif align := pick(rng, [None, None, "right", "center"]):
        ahead = (length - 1) // 2 if align == "center" else 0
        which = np.pad(which, [(0, 0), (length - 1 - ahead, ahead)], constant_values=UNKNOWN)
        options["align"] = align
    if table.gaps or (align and rng.random() < 0.5):
        options["min_count"] = 1
    table = table._replace(arrays=arrays, which=which)
    return _call(rng, f"moving_{recipe.statistic}", recipe, table, options)


def running(rng, recipe, lanes, length, distinct):
    gaps = _draw_gaps(rng, recipe)
    lines = [near_ties.running_line(rng, recipe, length) for _ in range(min(lanes, distinct))]
    chosen = _choose(rng, lanes, len(lines))
    if chosen.max() == len(lines):
        lines.append(near_ties.easy_line(rng, recipe, near_ties.draw_frame(rng, recipe, length)))
    lines, has_integers = _try_integers(rng, recipe, lines, gaps)
    sums = [itertools.accumulate(map(oracle.product, x.y, x.weights)) for x in lines]
    arrays = np.array(lines, recipe.dtype).swapaxes(0, 1)[:, chosen]
    if gaps:
        arrays[0][(arrays[0] == 0) & (rng.random((lanes, length)) < 0.7)] = np.nan
    which = chosen[:, None] * length + np.arange(length)
    table = _Table(arrays, which, {"sum": list(itertools.chain(*sums))}, False, gaps, has_integers)
    return _call(rng, "cumsum", recipe, table, {})


# Each family's statistics.
FAMILIES = {
    reduction: near_ties.STATISTICS,
    groups: ("sum", "mean", "var", "std", *PAIRS, *POWERS),
    windows: ("sum", "mean", "var", "std", "covariance", "correlation"),
    running: ("sum",),
}
