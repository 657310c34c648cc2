"""Plots, notebook displays and the notebook runner."""

import io
import subprocess
import sys
import xml.etree.ElementTree as ET
from fractions import Fraction
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from matplotlib.figure import Figure

import efp
from efp import explore

NAMES = ["_hidden", "$x^$ and $y$", "<script>alert(1)</script> & co"]


@pytest.fixture
def ax():
    return Figure(layout="constrained").add_subplot()


def drawn(ax):
    """The text of the rendered figure, whose axes must be labelled."""
    assert ax.get_xlabel()
    assert ax.get_ylabel()
    svg = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(svg, format="svg")
    return {element.text for element in ET.fromstring(svg.getvalue()).findall(".//{*}text")}


def lines(ax):
    return {line.get_label(): list(line.get_ydata()) for line in ax.lines}


def cells(value):
    rows = ET.fromstring(value._repr_html_()).iter("tr")
    return [["".join(cell.itertext()) for cell in row] for row in rows]


def test_plot_ranks_shows_what_compare_finds(ax):
    a, weights = np.random.default_rng(0).standard_normal((2, 20, 50))
    options = {"where": a > -1, "weights": weights}
    assert explore.plot_ranks(a, [7, 1, 5000], ax=ax, **options) is ax
    table = explore.compare(a, ranks=[1, 7, 5000], **options)
    shown = lines(ax)
    assert shown["pairwise"] == [table[n].ulps for n in ("1 rank", "7 ranks", "5000 ranks")]
    assert shown["exact (efp)"] == [table["exact"].ulps] * 3
    assert all(shown[name][0] == table[name].ulps for name in ("left to right", "compensated"))
    assert {"exact (efp)", "correctly rounded"} <= drawn(ax)


def test_zero_and_infinite_errors_are_visible(ax):
    explore.plot_ranks([1e16, 1, -1e16, -1], [1, 2], ax=ax)
    assert "off the scale" in drawn(ax)
    assert lines(ax)["exact (efp)"] == [0, 0]
    assert ax.bbox.contains(*ax.transData.transform((1.5, 0)))


def test_plot_size_sums_the_first_elements(ax):
    a = np.random.default_rng(0).random(1000, np.float32)
    explore.plot_size(a, [10, 1000], weights=a, ax=ax)
    tables = [explore.compare(a[:n], weights=a[:n]) for n in (10, 1000)]
    assert lines(ax)["left to right"] == [table["left to right"].ulps for table in tables]
    assert "error (float32 ulps)" in drawn(ax)


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_plot_condition_shows_inexact_methods_failing(ax, dtype):
    shown = lines(explore.plot_condition(size=500, dtype=dtype, ax=ax))
    assert max(shown["exact (efp)"]) <= 0.5
    assert shown["compensated"][0] <= 0.5 < 1e3 < shown["compensated"][-1]
    assert "condition number" in drawn(ax)


def test_error_map(ax):
    a = np.random.default_rng(0).random((300, 4, 5), np.float32)
    wet = np.arange(20).reshape(4, 5) != 7
    image = explore.plot_error_map(a, 0, where=wet, ax=ax).images[0]
    ulps = explore.compare(a, 0, where=wet)["numpy.sum"].ulps
    assert np.array_equal(image.get_array().mask, ~wet)
    assert np.array_equal(image.get_array()[ulps > 0.5], ulps[ulps > 0.5])
    is_pale = (image.to_rgba(image.get_array()) == image.cmap.get_under()).all(axis=-1)
    assert np.array_equal(is_pale, wet & (ulps <= 0.5))
    assert {"nothing to sum", "index along axis 1", "index along axis 2"} <= drawn(ax)


def test_error_map_of_one_axis(ax):
    explore.plot_error_map([[1e16, 1, -1e16], [1, 2, 3]], 1, "left to right", ax=ax)
    assert lines(ax)["left to right"] == [2**52, 0]
    assert "index along axis 0" in drawn(ax)


def test_maps_leave_out_and_count_sums_that_are_not_finite(ax):
    a = np.ones((3, 2, 2))
    a[0, 0] = np.nan, np.inf
    image = explore.plot_error_map(a, 0, ax=ax).images[0]
    assert image.get_array().mask.tolist() == [[True, True], [False, False]]
    assert {"left out", "Left out: 2 sums with NaN or infinite terms."} <= drawn(ax)
    ax.clear()
    explore.plot_error_map(a[..., 1], 0, ax=ax)
    assert np.array_equal(lines(ax)["numpy.sum"], [np.nan, 0], equal_nan=True)
    assert "Left out: 1 sum with NaN or infinite terms." in drawn(ax)


def test_plot_size_leaves_out_empty_sums_and_nan(ax):
    explore.plot_size([9, 1, 2, np.nan], [1, 2, 3, 4], where=[False, True, True, True], ax=ax)
    assert all(np.isnan(y).tolist() == [True, False, False, True] for y in lines(ax).values())
    assert len(ax.lines) == 4
    assert ax.get_xlim()[0] < 1 < 4 < ax.get_xlim()[1]
    assert "1 sum with NaN or infinite terms, 1 sum with" in ax.texts[0].get_text()


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize(
    ("plot", "arguments"),
    [("plot_ranks", []), ("plot_size", []), ("plot_error_map", [0]), ("plot_error_map", [(0, 1)])],
)
def test_a_plot_with_no_sum_left_names_the_remedy(ax, plot, arguments, value):
    a = np.ones((2, 2, 2))
    a[0] = value
    assert getattr(explore, plot)(a, *arguments, ax=ax) is ax
    assert not ax.has_data()
    remedy = "To sum the finite terms, pass where=np.isfinite(a)."
    assert {"No sum is left to measure.", remedy} <= drawn(ax)


@pytest.mark.parametrize("values", [[], [-np.pi], [1e300, -1e-300], [2.0**108, 2.0**-108]])
def test_digits_add_up_and_the_window_is_the_transports(ax, values):
    acc = efp.accumulate(values)
    digits = explore.digits(acc)
    assert sum(x * Fraction(2) ** e for e, x in digits.items()) == sum(map(Fraction, values))
    window, *bars = explore.plot_digits(acc + np.nan, ax=ax).patches
    corners = window.get_patch_transform().transform(window.get_path().vertices)
    assert set(corners[:, 0]) == {-3.5, 2.5}
    heights = {36 * round(bar.get_center()[0]): bar.get_height() for bar in bars}
    assert heights == {exponent: digit.bit_length() for exponent, digit in digits.items()}
    assert {"transport window", "nan, with 1 NaN"} <= drawn(ax)


@pytest.fixture
def budget():
    budget = efp.Budget(NAMES)
    for step in range(4):
        for name, stock in zip(NAMES, [2.0 + step, 0.0, np.nan if step == 2 else 1.0], strict=True):
            budget.measure(name, stock)
        budget.report()
    return budget


def test_budget_names_stay_text(ax, budget):
    explore.plot_budget(budget, ax=ax)
    assert {*NAMES, f"{NAMES[2]}: not finite"} <= drawn(ax)
    assert list(ax.lines[0].get_ydata()) == [0, 1, 2, 3]
    assert list(ax.lines[-1].get_xdata()) == [2]
    assert [row[0] for row in cells(budget.history[-1])[1:]] == NAMES


def test_budget_plot_of_some_reports(ax, budget):
    explore.plot_budget(budget.history[2:], NAMES[0], field="total", relative=True, ax=ax)
    assert [line.get_xydata().tolist() for line in ax.lines] == [[[2, 1], [3, 1.25]]]


def test_nothing_is_relative_to_an_infinite_total(ax):
    budget = efp.Budget(["heat"])
    for stock in (np.inf, 1.0):
        budget.measure("heat", stock)
        budget.report()
    explore.plot_budget(budget, field="total", relative=True, ax=ax)
    assert np.isnan(ax.lines[0].get_ydata()).all()


def test_bad_input_draws_nothing(ax, budget):
    for plot, arguments, options, error, message in [
        (explore.plot_budget, [budget, "salt"], {}, KeyError, "salt"),
        (explore.plot_budget, [budget], {"field": "x"}, ValueError, "field"),
        (explore.plot_budget, [budget], {"relative": True}, ValueError, "zero"),
        (explore.plot_budget, [efp.Budget(["a"])], {}, ValueError, "no reports"),
        (explore.plot_budget, [budget.history[0]], {}, TypeError, "list of its reports"),
        (explore.plot_digits, [efp.Accumulator(2)], {}, TypeError, "scalar"),
        (explore.plot_digits, [efp.accumulate([1j])], {}, TypeError, "complex"),
        (explore.plot_error_map, [[1.0], 0], {}, ValueError, "one or two axes"),
        (explore.plot_error_map, [[[1.0]], 0, "x"], {}, ValueError, "method"),
        (explore.plot_size, [[1.0], [2]], {}, ValueError, "more than"),
        (explore.plot_size, [[]], {}, ValueError, "empty"),
        (explore.plot_ranks, [[1.0], []], {}, ValueError, "no rank counts"),
        (explore.plot_condition, [[0.5]], {}, ValueError, "from 1"),
    ]:
        with pytest.raises(error, match=message):
            plot(*arguments, **options, ax=ax)
        assert not ax.has_data()


def test_matplotlib_is_needed_only_to_plot():
    script = (
        "import sys, efp.explore; print(efp.explore.compare([1.0]));"
        "assert 'matplotlib' not in sys.modules; sys.modules['matplotlib'] = None;"
        "efp.explore.plot_ranks([1.0])"
    )
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert "pairwise" in process.stdout
    assert 'pip install ".[plot]"' in process.stderr.splitlines()[-1]


def test_accumulators_and_moments_in_a_notebook():
    assert cells(efp.accumulate([1e21, 1.0]))[1:] == [["1e+21", "1", "none"]]
    assert cells(efp.accumulate([[np.inf, np.nan, np.nan], [1j, 2, 3]], 1))[1:] == [
        ["[0]", "(nan+0j)", "", "2 NaN, 1 +inf"],
        ["[1]", "(5+1j)", "0+0j", "none"],
    ]
    assert cells(efp.moments([1.0, 5.0]))[1:] == [["2.0", "3.0", "2.0", "4.0"]]
    assert cells(efp.Moments())[1:] == [["0.0", "nan", "nan", "nan"]]
    assert [len(cells(efp.Accumulator(n))) for n in (0, 3, 10, 11)] == [1, 4, 11, 12]


@pytest.mark.parametrize("shape", [(5000,), (3, 7, 400), (60, 6, 8)])
def test_large_totals_round_only_what_is_shown(shape, monkeypatch):
    a = np.random.default_rng(0).random(shape)
    acc, moments = efp.accumulate(a, ()), efp.moments(a, ())
    sizes, round_totals = [], efp._core.round
    monkeypatch.setattr(efp._core, "round", lambda *x: sizes.append(len(x[1])) or round_totals(*x))
    assert repr(acc) == f"<efp.Accumulator of shape {shape}: {a}>"
    assert f"mean {a}," in repr(moments)
    assert cells(acc)[-1][:2] == [str([n - 1 for n in shape]), str(a.flat[-1])]
    assert cells(moments)[1][2] == str(a.flat[0])
    assert max(sizes) <= 7 ** len(shape)


def test_the_notebook_runner_saves_only_what_passed(tmp_path):
    import nbformat

    sources = {"bad": "1 / 0", "good": "6 * 7"}
    paths = [tmp_path / f"{name}.ipynb" for name in sources]
    for path, source in zip(paths, sources.values(), strict=True):
        nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)]), path)
    runner = Path(__file__).parents[1] / "notebooks" / "run.py"
    command = [sys.executable, runner, "--save", *paths]
    process = subprocess.run(command, capture_output=True, text=True, timeout=150)
    assert process.returncode == 1
    assert "ZeroDivisionError" in process.stdout
    bad, good = (nbformat.read(path, 4).cells[0].outputs for path in paths)
    assert (bad, good[0].data) == ([], {"text/plain": "42"})
