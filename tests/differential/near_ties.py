"""The drawer of calls whose results are ties, or a hair from them."""

import math

import near_tie_calls as calls
import numpy as np
import oracle
import window_oracle
from near_ties import draw_recipe

from .arguments import Operand
from .draw import Draw
from .expected import Expected, round_all

FAMILIES = [calls.reduction] * 4 + [calls.groups] * 2 + [calls.windows] * 3 + [calls.running]
LONGEST_WINDOW = 30  # since the oracle takes each one from scratch
MOST_IN_WINDOWS = 40


def _every_window(call):
    operands, options, recipe = call.operands, call.options, call.recipe
    a, window = operands.get("a", operands.get("y")), options["window"]
    axis, align, skipna = options.get("axis", 0), options.get("align"), options.get("skipna", False)
    ahead = (window - 1) // 2 if align == "center" else 0
    back, min_count = window - 1 - ahead, options.get("min_count", window)
    if "times" in options:
        back, align = window_oracle.reach_back(options["times"].tolist(), window), "right"
        min_count = 1
    windows = operands.get("weights"), operands.get("where", a == a), axis, back, ahead
    rules = {"ddof": recipe.ddof, "min_count": min_count}
    if "x" in operands:
        exact, _ = window_oracle.exact_pairs(recipe.statistic, operands["x"], a, *windows, **rules)
    else:
        exact, _ = oracle.exact_windows("nan" * skipna + recipe.statistic, a, *windows, **rules)
    exact = exact if align else np.delete(exact, range(window - 1), axis)
    if "x" in operands:
        return Expected(window_oracle.rounded(exact, recipe.result))
    return round_all(exact, recipe.result)


def near_tie(draw):
    family, size = draw.pick(FAMILIES), max(math.prod(draw.shape), 24)
    recipe = draw_recipe(draw.rng, draw.pick(calls.FAMILIES[family]))
    longest = size
    if family is calls.windows:
        size, longest = min(size // 2, MOST_IN_WINDOWS), min(size // 2, LONGEST_WINDOW)
    length = int(2 * (longest / 2 + 1) ** draw.rng.random())
    if recipe.is_tie and family is not calls.windows and draw.chance(0.5):
        length += 20  # room for a sum of squares
    call = family(draw.rng, recipe, max(1, size // length), length, distinct=draw.pick([1, 2, 3]))
    draw = Draw(draw.rng, np.broadcast_shapes(*(x.shape for x in call.operands.values())))
    draw.axes, draw.options = (call.options.get("axis", 0),), call.options
    for name, values in call.operands.items():
        draw.operands[name] = Operand(values, tuple(range(draw.ndim)))
    expected = [_every_window(call)] if family is calls.windows else map(Expected, call.expected())
    is_split = family is calls.running or {"align", "times"} & set(call.options)
    if "times" in draw.options:
        draw.add("times", draw.options.pop("times"), draw.axes, "times")
    part = (lambda index: index) if is_split else None
    return draw.case(call.name, *expected, call=call.function, part=part)
