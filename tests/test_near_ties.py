"""Results at and beside ties, where an error bound that is too small gives the wrong neighbour."""

from fractions import Fraction

import near_tie_calls as calls
import near_ties
import numpy as np
import oracle
import pytest
from differential.tuning import KERNELS, tuned
from near_tie_solver import POWERS, offset_from_tie

each_statistic = pytest.mark.parametrize(
    ("family", "statistic"),
    [(family, name) for family, names in calls.FAMILIES.items() for name in names],
)
each_dtype = pytest.mark.parametrize("dtype", ["f8", "f4"])


def offsets(family, statistic, count, length, **fixed):
    """For each of some calls, how far its first line's result lies above a tie."""
    rng = np.random.default_rng(0)
    for _ in range(count):
        recipe = near_ties.draw_recipe(rng, statistic, exponent=0, **fixed)
        call = family(rng, recipe, 2, length, 1)
        value = call.exact[statistic][length - 1 if family is calls.running else 0]
        yield offset_from_tie(value, recipe.result)


@each_statistic
@each_dtype
@pytest.mark.parametrize("is_weighted", [False, True])
def test_lines_come_close_to_ties_and_reach_them(family, statistic, dtype, is_weighted):
    fixed = {"dtype": dtype, "result": dtype, "is_weighted": is_weighted}
    near = list(offsets(family, statistic, 12, 12, is_tie=False, grid_bits=None, **fixed))
    close = [x for x in near if abs(x) <= Fraction(1, 2**near_ties.CLOSE)]
    assert len(close) >= (6 if statistic in POWERS else 9)  # which two levels of values hold still
    assert min(close) < 0 < max(close)
    assert min(abs(x) for x in close if x) < 2.0**-45  # the oracle's roots have no more bits
    if statistic not in POWERS:  # whose ties test_skewness.py constructs
        assert list(offsets(family, statistic, 6, 40, is_tie=True, **fixed)).count(0) >= 3


@pytest.mark.parametrize("statistic", ["dot", "var", "std", "norm", "covariance", "slope"])
def test_lines_on_one_grid_come_close_too(statistic):
    fixed = {"dtype": "f8", "result": "f8", "base": "normal", "is_tie": False, "grid_bits": 53}
    found = offsets(calls.reduction, statistic, 12, 20, **fixed)
    assert sum(abs(x) <= Fraction(1, 2**near_ties.CLOSE) for x in found) >= 9


def check_on_each_kernel(call):
    expected, is_known = call.expected(), call.which != calls.UNKNOWN
    for kernel in KERNELS:
        with tuned(kernel):
            results = call.function(**call.operands, **call.options)
        note = f"in {call.name} with {call.options}, on {kernel}: {call.recipe}"
        for result, own in zip(results if len(expected) == 2 else [results], expected, strict=True):
            oracle.assert_same_bits(np.asarray(result)[is_known], own[is_known], note)


@each_statistic
@each_dtype
def test_many_lanes_at_the_usual_sizes(family, statistic, dtype):
    rng = np.random.default_rng(list(f"{family.__name__} {statistic} {dtype}".encode()))
    lengths = [2, 3, 4, 5, 7, 8, 12, 16, 24, 31, 50, 100]
    for length in [*lengths, *lengths, 365, int(rng.integers(1000, 4000))]:
        recipe = near_ties.draw_recipe(rng, statistic, dtype=dtype)
        lanes = 1 if rng.random() < 0.1 else int(rng.integers(100, 400)) // (1 + length // 150)
        check_on_each_kernel(family(rng, recipe, lanes, length, 1 if length > 300 else 4))


@pytest.mark.parametrize("family", [calls.reduction, calls.groups, calls.windows])
@each_dtype
def test_variances_of_values_that_only_just_add_exactly(family, dtype):
    """A near tie passes for a tie if sums that have lost a bit are taken to be exact."""
    rng = np.random.default_rng(3)
    fixed = {"dtype": dtype, "result": dtype, "is_weighted": False, "is_tie": False, "exponent": 0}
    for bits in np.finfo(dtype).nmant + np.arange(48) % 12:
        recipe = near_ties.draw_recipe(rng, "var", grid_bits=int(bits), **fixed)
        check_on_each_kernel(family(rng, recipe, 24, int(rng.integers(8, 33)), 4))
