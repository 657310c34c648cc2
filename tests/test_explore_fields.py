"""Plots of labelled fields, and how plots share a figure."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.dates import date2num
from matplotlib.figure import Figure
from test_explore_display import drawn, lines

import efp
from efp import explore

FEW = {"ranks": (), "shuffles": 0}


@pytest.fixture
def ax():
    return Figure().add_subplot()


def field(coords=None, shape=(4, 5), **attrs):
    values = np.random.default_rng(0).normal(288, 3, (60, *shape)).astype("f4")
    values[:, 0, 1] = np.nan
    return xr.DataArray(values, coords, ("time", "y", "x"), "sst", attrs)


def compare(a, **options):
    with xr.set_options(use_numbagg=False):  # which would take seconds to compile
        return explore.compare(a, **FEW, **options)


def test_a_map_has_the_names_coordinates_and_units(ax):
    depth = ("y", [900.0, 300, 100, 0], {"units": "m", "long_name": "$d$", "positive": "down"})
    coords = {"y": depth, "x": pd.date_range("2000", periods=5, freq="YS")}
    a = field(coords, long_name="$ and $", units="K")
    explore.plot_error_map(a.chunk(time=9), dim="time", statistic="std", ax=ax)
    (mesh,) = ax.collections
    ulps = compare(a, dim="time", statistic="std")["numpy.std"].ulps
    assert np.array_equal(mesh.get_array().filled(np.nan), np.maximum(ulps, 0.25), equal_nan=True)
    corners = mesh.get_coordinates()
    assert corners[:, 0, 1].tolist() == [1200, 600, 200, 50, -50]
    assert corners[0, 0, 0] < date2num(np.datetime64("2000")) < corners[0, 1, 0]
    assert ax.get_ylim() == (1200, -50)
    title = "Error of the standard deviation of $ and $ [K] over time"
    assert {title, "$d$ [m]", "2002", "no values"} <= drawn(ax)


def test_north_is_up_and_longitude_runs_across(ax):
    a = field({"y": [0, 90, 180, 270], "x": [60.0, 30, 0, -30, -60]}).rename(y="lon", x="lat")
    explore.plot_error_map(a, dim="time", ax=ax)
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.get_ylim()) == ("lon", "lat", (-75, 75))
    assert np.argwhere(ax.collections[0].get_array().mask).tolist() == [[1, 0]]


def test_labels_that_have_no_scale_name_their_places(ax):
    a = field({"y": ["$a$", "<b>", "x^$", "d"], "x": [170, 175, -180, -175, -170]})
    explore.plot_error_map(a, dim="time", ax=ax)
    assert {"$a$", "<b>", "x^$", "175", "-180"} <= drawn(pickle.loads(pickle.dumps(ax)))


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        (None, {"index along x", "4"}),
        (pd.to_timedelta([0, 6, 12, 18, 24], "h"), {"x [hours]", "10"}),
        (xr.date_range("0001", periods=5, freq="YS", calendar="360_day"), {"0003-01-01"}),
        (pd.interval_range(0, 5), {"(1, 2]"}),
        ([1, 2, np.nan, 4, 4], {"nan"}),
    ],
)
def test_points_along_one_coordinate(ax, labels, words):
    a = field(None if labels is None else {"x": labels})
    explore.plot_error_map(a, dim=["y", "time"], method="exact", statistic="mean", ax=ax)
    ulps = compare(a, dim=("time", "y"), statistic="mean")["exact"].ulps
    assert lines(ax)["exact (efp)"] == list(ulps)
    assert words <= drawn(ax)


def test_a_curvilinear_grid_across_the_date_line(ax):
    j, i = np.mgrid[:4, :5]
    lon, lat = (350.0 + 4 * i + j) % 360 - 180, 3.0 * j + i
    lon[3, 4] = np.nan
    a = field({"nav_lon": (("x", "y"), lon.T), "nav_lat": (("y", "x"), lat), "x": np.arange(5)})
    explore.plot_error_map(a.expand_dims("depth"), dim="time", ax=ax)
    (cells,) = ax.collections
    corners = np.array([path.vertices[:4] for path in cells.get_paths()])
    centres = np.stack([lon % 360, lat], -1).reshape(-1, 2)[:-1]
    assert np.allclose(corners.mean(1), centres)
    assert np.allclose(np.ptp(corners, 1), [5, 4])
    assert np.flatnonzero(cells.get_array().mask).tolist() == [1]
    assert {"nav_lon", "nav_lat"} <= drawn(ax)
    assert "nav_lon=" in str(compare(a, dim="time"))


def test_lines_show_the_worst_output(ax):
    a = field()
    options = {"dim": "time", "statistic": "var", "ddof": 1, "weights": a.time + np.float32(1)}
    explore.plot_size(a, [5, 60], ax=ax, **options)
    tables = [compare(a[:n], **options | {"weights": options["weights"][:n]}) for n in (5, 60)]
    for name in ("one pass", "pairwise"):
        assert lines(ax)[name] == [np.nanmax(table[name].ulps) for table in tables]
    assert ax.get_xlabel() == "number of elements along time"
    ax.clear()
    explore.plot_ranks(a, [1, 7], ax=ax, **options)
    assert lines(ax)["exact (efp)"] == [np.nanmax(tables[1]["exact"].ulps)] * 2
    assert lines(ax)["left to right"][0] == np.nanmax(tables[1]["left to right"].ulps)
    assert ax.get_ylabel().startswith("worst error")


def test_a_map_names_what_to_reduce(ax):
    with pytest.raises(ValueError, match="dim="):
        explore.plot_error_map(field(), ax=ax)
    with pytest.raises(ValueError, match="'numpy.mean', 'xarray'"):
        explore.plot_error_map(field(), 0, "numpy.sum", statistic="mean", ax=ax)
    assert not ax.has_data()


def fill(axes):
    a = field({"y": ["Cape Town harbour", "Oslo", "Lima", "Perth"]}, long_name="sea temperature")
    daily = field({"x": pd.date_range("2000", periods=300)}, (4, 300), units="K")
    budget = efp.Budget(["heat"])
    budget.measure("heat", 1.0)
    budget.report()
    plots = [
        lambda ax: explore.plot_error_map(daily, dim="time", statistic="var", ax=ax),
        lambda ax: explore.plot_ranks(a, [1, 32, 1024], ax=ax),
        lambda ax: explore.plot_error_map(a.T, dim="time", ax=ax),
        lambda ax: explore.plot_condition([1, 1e30], size=50, ax=ax),
        lambda ax: explore.plot_digits(efp.accumulate([1e40, 1e-40]), ax=ax),
        lambda ax: explore.plot_budget(budget, ax=ax),
    ]
    for ax, plot in zip(axes, plots, strict=False):
        plot(ax)


def assert_apart(boxes):
    for one, other in itertools.combinations(boxes, 2):
        assert not one.padded(-0.5).overlaps(other.padded(-0.5))


@pytest.mark.parametrize(
    ("shape", "size", "layout"),
    [((2, 2), (6.4, 4.8), None), ((2, 3), (10, 6), "constrained")],
)
def test_plots_keep_to_their_own_cells(shape, size, layout):
    figure = Figure(size, layout=layout)
    FigureCanvasAgg(figure)
    axes = figure.subplots(*shape).ravel()
    fill(axes)
    if layout is None:
        assert_apart([ax.get_tightbbox() for ax in axes])
        figure.tight_layout()  # which must not undo the fit
    figure.draw_without_rendering()
    outlines = [ax.get_tightbbox() for ax in axes]
    assert_apart(outlines)
    for ax, outline in zip(axes, outlines, strict=True):
        assert figure.bbox.padded(1).count_contains(outline.corners()) == 4
        assert np.all(ax.bbox.size > 0.25 * figure.bbox.size / shape[::-1])
        parts = [ax, ax.get_legend(), ax.title, ax.xaxis.label, *ax.child_axes]
        assert_apart([part.get_window_extent() for part in parts])
        for bar in ax.child_axes:
            assert 0 < bar.bbox.x0 - ax.bbox.x1 < 10
            assert ax.bbox.y0 <= bar.bbox.y0 < bar.bbox.y1 <= ax.bbox.y1 + 1e-6
        for axis in (ax.xaxis, ax.yaxis, *(bar.yaxis for bar in ax.child_axes)):
            assert_apart([label.get_window_extent() for label in axis.get_ticklabels()])
            assert axis.get_ticklabels()
