"""Each public method of xarray is exact, is handed to xarray, or says what to write."""

import copy
import operator
import pickle
import re
import rlcompleter

import numpy as np
import pytest
import xarray as xr
from datasets import no_accelerators

import efp
from efp.xarray import method_table as table

RANDOM = np.random.default_rng(32)
TIME = xr.date_range("2000", periods=24, freq="MS")
SST = xr.DataArray(
    RANDOM.normal(size=(24, 4)),
    {"time": TIME, "x": [0.0, 1.0, 2.0, 3.0]},
    ("time", "x"),
    "sst",
    {"units": "K"},
)
SST[3, 1] = np.nan
BOTH = xr.Dataset({"sst": SST, "rain": SST.fillna(0) ** 2})
TREE = xr.DataTree.from_dict({"ocean": BOTH})
WEIGHTS = xr.DataArray(np.arange(1.0, 25), {"time": TIME})
ARGUMENTS = {
    "groupby": "'time.month'",
    "groupby_bins": "'x', [-1, 1, 2, 2.5, 4]",
    "resample": "time='QS'",
    "rolling": "time=3, center=True, min_periods=2",
    "cumulative": "'time', min_periods=2",
    "coarsen": "time=5, boundary='pad', side='right'",
    "weighted": "WEIGHTS",
}
KINDS = [(kind, data) for kind in ["data", *ARGUMENTS] for data in (SST, BOTH)] + [("tree", TREE)]
every_kind = pytest.mark.parametrize(
    ("kind", "data"), KINDS, ids=[f"{kind}-{type(data).__name__}" for kind, data in KINDS]
)


@pytest.fixture(autouse=True)
def _without_compiling():
    with no_accelerators():
        yield


def made(kind, data):
    return eval(f"data.{kind}({ARGUMENTS[kind]})") if kind in ARGUMENTS else data


def public(x):
    """Without the accessors that other packages register."""
    names = {name for name in dir(type(x)) if not name.startswith("_")}
    return {n for n in names if "Accessor" not in type(vars(type(x)).get(n)).__name__ or n in OWN}


OWN = {"dt", "str", "plot"}


def message(x, name):
    with pytest.raises(AttributeError) as caught:
        getattr(x, name)
    return str(caught.value)


@every_kind
def test_every_method_of_xarray_is_in_one_list(kind, data):
    own, ours = made(kind, data), made(kind, data.efp)
    for name in sorted(public(own) - {"trim_excess"}):  # a slot that xarray never fills
        if hasattr(type(ours), name):
            assert name not in table.HANDED_OVER[kind]
        elif name in table.HANDED_OVER[kind]:
            assert hasattr(ours, name), name
        else:
            is_refused = table.entry(table.REFUSED, kind, name) is not None
            assert is_refused != (name in table.NOT_STATISTICS), f"{name} is not in the table"
            assert f"has no {name!r}" in message(ours, name)
            assert f".{name}" in message(ours, name)


@every_kind
def test_every_operator_of_xarray_is_handed_over_or_refused(kind, data):
    own, ours = made(kind, data), made(kind, data.efp)
    special = {f"__{r}{x.strip('_')}__" for x in operator.__all__ for r in ("", "r")}
    special |= {"__len__", "__iter__"}
    if kind in ("data", "tree"):
        for attempt in ("ours - data", "data - ours", "2 * ours", "-ours", "ours[0]", "[*ours]"):
            with pytest.raises(TypeError, match=r"put \.efp after"):
                eval(attempt)
    else:
        assert special & set(dir(type(own))) <= set(dir(type(ours)))


CALLS = {
    "all any count first last min max argmin argmax asfreq ffill bfill pad backfill nearest": (),
    "map": (lambda x: x - x.max(),),
}


@every_kind
@pytest.mark.parametrize("is_lazy", [False, True])
def test_what_is_handed_over_is_what_xarray_gives(kind, data, is_lazy):
    data = data.chunk(time=12) if is_lazy else data
    own, ours = made(kind, data), made(kind, data.efp)
    calls = {name: args for names, args in CALLS.items() for name in names.split()}
    if kind == "data":
        calls |= dict.fromkeys(["argmin", "argmax", "idxmin", "idxmax"], ("time",))
    calls["construct"] = ({"time": ("block", "step")},) if kind == "coarsen" else ("step",)
    names = sorted({*table.HANDED_OVER[kind], "min", "max"} & set(calls) & public(own))
    for name in names[:: 4 if is_lazy else 1]:
        got, expected = (getattr(x, name)(*calls[name]) for x in (ours, own))
        assert got.chunksizes == expected.chunksizes
        xr.testing.assert_identical(got, expected)


OPERATORS = "add sub mul truediv floordiv mod pow and_ or_ xor lshift rshift lt le gt ge eq ne"


@pytest.mark.parametrize("name", OPERATORS.split())
def test_arithmetic_between_groups_and_an_array(name):
    apply, data = getattr(operator, name), (SST.fillna(1) * 2).astype(int) % 5 + 1
    other = data.efp.groupby("time.month").max()
    ours, own = data.efp.groupby("time.month"), data.groupby("time.month")
    xr.testing.assert_identical(apply(ours, other), apply(own, other))
    if "shift" not in name:  # which xarray has one way round
        xr.testing.assert_identical(apply(other, ours), apply(other, own))


@pytest.mark.parametrize("kind", ["groupby", "groupby_bins", "resample"])
@pytest.mark.parametrize("data", [SST, BOTH, SST.chunk(time=12)], ids=["array", "set", "lazy"])
def test_anomalies(kind, data):
    """Also in periods, and with a bin that is empty, where xarray's own groups fail."""
    ours = made(kind, data.efp)
    mean = ours.mean().compute()
    assert bool((ours - mean).chunksizes) == bool(data.chunksizes)
    expected = (
        made(kind, data.compute())
        .map(lambda x: x - x.efp.mean("x" if kind == "groupby_bins" else "time"))
        .assign_coords(time=SST.time)
    )
    for got in (ours - mean, -(mean - ours)):
        got = got.drop_vars(["month", "x_bins"], errors="ignore").transpose("time", "x")
        xr.testing.assert_identical(got, expected.transpose("time", "x"))


@pytest.mark.parametrize("data", [SST, SST.T, BOTH], ids=["array", "transposed", "set"])
@pytest.mark.parametrize("steps", [5, 12])
def test_lazy_anomalies_keep_their_chunks(data, steps):
    lazy = data.chunk(time=steps, x=3)
    mean = lazy.efp.groupby("time.month").mean()
    for other in (mean, mean.compute(), mean.chunk(month=5), mean.isel(month=[7, 2])):
        got = lazy.efp.groupby("time.month") - other
        assert got.chunksizes["time"] == lazy.chunksizes["time"]
        xr.testing.assert_identical(got, data.groupby("time.month") - other.compute())


def test_arithmetic_with_groups_that_are_empty_or_left_out():
    gappy = SST.isel(time=[0, 1, 9, 10, 11])
    quarters = gappy.efp.resample(time="QS")
    first = quarters.first(skipna=False)
    expected = gappy.values - gappy.values[[0, 0, 2, 2, 2]]
    np.testing.assert_array_equal(quarters - first.isel(time=[3, 0]), expected)
    assert (quarters - first.isel(time=[0])).count("x").values.tolist() == [4, 4, 0, 0, 0]
    np.testing.assert_array_equal(np.subtract(first, quarters), -expected)
    assert set(quarters - first.to_dataset()) == {"sst"}
    with pytest.raises(ValueError, match="groups' dimension 'time'"):
        quarters - first.isel(time=0)
    bins = SST.efp.groupby_bins("x", [0.5, 1, 1.5, 3])
    got = bins - bins.max()
    assert got.x.values.tolist() == [1, 2, 3]
    np.testing.assert_array_equal(got.sel(x=2), SST[:, 2] - SST[:, 2:].max("x"))


def test_groups_in_functions_of_numpy_and_xarray():
    ours, own = SST.efp.groupby("time.month"), SST.groupby("time.month")
    mean, std = ours.mean(), ours.std() + 1
    for call in (
        lambda x: np.subtract(x, mean),
        lambda x: np.subtract(mean, x),
        lambda x: xr.apply_ufunc(lambda v, m, s: (v - m) / s, x, mean, std),
        lambda x: x.fillna(mean),
        lambda x: x.where(mean > 0),
        lambda x: x[3],
        lambda x: xr.concat([group for _, group in x], "time"),
    ):
        xr.testing.assert_identical(call(ours), call(own))
    assert (len(ours), ours.groups, ours.sizes, ours.dims) == (12, own.groups, own.sizes, own.dims)


def test_handed_over_groups_are_those_of_the_statistics():
    labels = xr.DataArray([7, 7, 8, 9, 5], {"x": [3.0, 2.0, 1.0, 0.0, 4.0]}, name="basin")
    in_order = labels.sel(x=SST.x)
    for given in (labels, in_order):
        groups = SST.efp.groupby(given)
        xr.testing.assert_identical(groups.max(), SST.groupby(in_order).max())
        xr.testing.assert_identical(groups - groups.mean(), SST.groupby(in_order) - groups.mean())
    groups = SST.efp.groupby([labels, "time.year"])
    xr.testing.assert_equal(groups.count(), SST.notnull().efp.groupby([labels, "time.year"]).sum())
    options = {"time": "5MS", "closed": "right", "label": "right"}
    xr.testing.assert_identical(SST.efp.resample(**options).last(), SST.resample(**options).last())
    options = {"bins": [0, 2, 4], "right": False, "labels": ["west", "east"]}
    ours, own = (x.groupby_bins("x", **options) for x in (SST.efp, SST))
    xr.testing.assert_identical(ours.count(), own.count())


def test_windows_can_be_iterated():
    ours, own = SST.efp.rolling(time=3), SST.rolling(time=3)
    assert len(ours) == len(own)
    for (label, window), (own_label, own_window) in zip(ours, own, strict=True):
        assert label == own_label
        xr.testing.assert_identical(window, own_window)


def test_a_subclass_is_kept():
    class Gridded(xr.DataArray):
        __slots__ = ()

    data = Gridded(SST)
    for kind in ["data", "groupby", "rolling", "coarsen"]:
        assert type(made(kind, data.efp).max()) is type(made(kind, data).max())
    assert type(data.efp.count("x")) is Gridded


@every_kind
def test_objects_behave_as_python_expects(kind, data):
    ours = made(kind, data.efp)
    names = [name for name in dir(ours) if not name.startswith("_")]
    assert all(hasattr(ours, name) for name in names)
    assert {"sum", "skew"} <= set(names)
    assert ("count" in names) == (kind != "weighted")
    assert not any(hasattr(ours, x) for x in ("median", "_repr_html_", "__array__", "nonsense"))
    assert rlcompleter.Completer({"x": ours}).complete("x.kur", 0).startswith("x.kurtosis(")
    assert ours
    assert re.fullmatch(rf"<efp(\.{kind}\(.+\))? of {type(data).__name__} .*\)>", repr(ours))
    for twin in (copy.copy(ours), copy.deepcopy(ours), pickle.loads(pickle.dumps(ours))):
        assert type(twin) is type(ours)
        assert twin.sum().identical(ours.sum())
    assert pickle.loads(pickle.dumps(data)).identical(data)  # with its accessor


def advised(kind, name, data=SST, pick=0, **fill):
    """Runs the code in an error's advice, with ``fill`` for each ``...`` after a name."""
    code = re.findall("`(.+?)`", message(made(kind, data.efp), name))[pick]
    for method, arguments in (ARGUMENTS | fill).items():
        code = code.replace(f"{method}(...)", f"{method}({arguments})")
    known = {"weights": WEIGHTS, "dim": "time", "x": "x", "n": 24, "alpha": 0.25}
    return eval(code, globals() | known | {"data": data, "tree": data, "efp": efp})


def test_the_advice_for_a_refused_method_works():
    close = xr.testing.assert_allclose
    for kind in ["data", "groupby", "resample", "rolling", "coarsen"]:
        for name in ("median", "prod"):
            close(advised(kind, name, **{name: ""}), getattr(made(kind, SST), name)())
        close(advised(kind, "reduce"), made(kind, SST).mean())
    close(advised("data", "sel")(x=1), SST[:, 1])
    close(advised("data", "diff", diff="'time'"), SST.diff("time"))
    close(advised("data", "rain", BOTH).sum(), BOTH.rain.sum())
    close(advised("data", "nanmean")(), SST.mean())
    close(advised("resample", "kurtosiss")(), made("resample", SST.efp).kurtosis())
    close(advised("data", "sum_of_squares"), SST.weighted(WEIGHTS).sum_of_squares("time"))
    fit = SST.polyfit("x", 1).polyfit_coefficients.sel(degree=1, drop=True)
    close(advised("data", "polyfit").slope, fit)
    line = SST[:, 0].assign_coords(time=np.arange(24.0))
    close(advised("data", "differentiate", line)[1:-1] / 2, line.differentiate("time")[1:-1])
    close(advised("data", "interp", SST[:, 0]), SST[:, 0].dot(WEIGHTS))
    smooth = SST[:, 1].to_series().ewm(alpha=0.25).mean()
    np.testing.assert_allclose(advised("data", "rolling_exp")[:, 1], smooth)
    padded = SST[:, 0].pad(time=1)
    close(padded.fillna(advised("data", "pad", SST[:, 0], 1)), SST[:, 0].pad(time=1, mode="mean"))


def test_the_advice_for_a_method_of_the_accessor_works():
    close = xr.testing.assert_allclose
    tree = advised("tree", "integrate", TREE, integrate="'x'")
    close(tree["ocean"].to_dataset(), BOTH.integrate("x"))
    close(advised("tree", "weighted", TREE)["ocean"].sst, SST.weighted(WEIGHTS).mean())
    got = advised("groupby", "idxmax", idxmax="'time'")
    xr.testing.assert_equal(got.sel(month=2, drop=True), SST[1::12].idxmax("time"))
    got = advised("rolling", "dot", construct="'step'", dot="xr.DataArray([1, 2, 1], dims='step')")
    close(got[1:-1], (SST.shift(time=1) + 2 * SST + SST.shift(time=-1))[1:-1])
    got = advised("groupby", "rolling", rolling="time=2").isel(time=-1)
    close(got, SST[11::12].mean("time").assign_coords(time=TIME[-1]))
    np.testing.assert_array_equal(advised("groupby", "isel", isel="time=0"), SST[:12])
    close(
        advised("rolling", "quantile", construct="'step'", quantile="1, 'step'")[1:-1].drop_vars(
            "quantile"
        ),
        made("rolling", SST).max()[1:-1],
    )
    close(advised("weighted", "median"), SST.weighted(WEIGHTS).quantile(0.5))
    assert advised("data", "norm", SST[:, 0]) == pytest.approx(np.linalg.norm(SST[:, 0]))
    close(advised("weighted", "max", max=""), SST.max())
    close(advised("weighted", "groupby"), advised("groupby", "weighted"))
    code = re.search("`(.+)`", message(SST.efp.weighted(WEIGHTS), "cumsum"))[1]
    got = eval(code.replace("...", "'time'"), {"data": SST, "weights": WEIGHTS})
    close(got, (SST * WEIGHTS).cumsum("time"))


def test_windows_of_a_duration_have_nothing_to_hand_over():
    windows = SST.efp.rolling(time="70D")
    assert not hasattr(windows, "max")
    assert "count" not in dir(windows)
    assert "time='70D'" in repr(windows)
    with pytest.raises(TypeError, match="number of steps"):
        list(windows)
    with pytest.raises(ValueError, match="number of steps"):
        windows.skew()
    known = {"data": SST[:, 1], "duration": "70D", "dim": "time"}
    in_pandas, count = (eval(x, known) for x in re.findall("`(.+?)`", message(windows, "count")))
    np.testing.assert_array_equal(count, in_pandas.count())


def test_a_method_that_xarray_gains_later(monkeypatch):
    own = type(SST.groupby("x"))
    monkeypatch.setattr(own, "nunique", lambda self: 4, raising=False)
    assert advised("groupby", "nunique")() == 4
    assert re.search("can use .*count, .*mean", message(SST.efp.groupby("x"), "zzz"))


@every_kind
def test_an_unknown_argument_names_the_call_and_its_options(kind, data):
    ours = made(kind, data.efp)
    spelled = re.escape(f".efp.{kind}(...)" if kind in ARGUMENTS else ".efp")
    for name in ("sum", "std", "kurtosis"):
        with pytest.raises(TypeError, match=rf"{spelled}\.{name}\(\) takes no .*'axis'.* dtype"):
            getattr(ours, name)(axis=0)
    with pytest.raises(TypeError, match=rf"{spelled}\.mean\(\): too many"):
        ours.mean("time", 1)


def test_errors_name_another_way():
    rolling = SST.efp.rolling(time=3)
    for error, text, call in [
        (TypeError, "Only the sum and mean", lambda: rolling.corr(SST, window_weights=[1, 2, 1])),
        (TypeError, "missing .*'other'", rolling.corr),
        (TypeError, "integer number of steps, not 2.5.*'60h'", lambda: SST.efp.rolling(time=2.5)),
        (TypeError, "not '1D'.*resample", lambda: SST.efp.coarsen(time="1D")),
        (TypeError, r"rolling\(time=3\)", lambda: SST.efp.rolling("time", 3)),
        (TypeError, r"resample\(time='YS'\)", lambda: SST.efp.resample("YS")),
        (ValueError, r"rolling\(time=12\)", lambda: SST.efp.rolling(time="12MS")),
        (TypeError, "flox", lambda: SST.efp.groupby("x").mean(method="cohorts")),
        (TypeError, "notnull", lambda: SST.efp.groupby("x").count(comm=None)),
        (ValueError, "window_weights", lambda: rolling.mean(weights=[1, 2, 1])),
        (TypeError, "moving_mean", lambda: rolling.max(comm=None)),
        (TypeError, "no weights.*where", lambda: SST.efp.max(weights=WEIGHTS)),
        (TypeError, "construct", lambda: SST.time.efp.rolling(time=3).mean()),
        (ValueError, "DataArray.*dims=", lambda: SST.efp.weighted(WEIGHTS.values)),
        (ValueError, "one of its variables", lambda: SST.efp.corr(BOTH)),
        (ValueError, "'level'.* not found", lambda: SST.efp.cumulative("level")),
    ]:
        with pytest.raises(error, match=text):
            call()
    assert SST.time.efp.rolling(time=2).construct("window").efp.mean("window")[0] == TIME[0]


def test_cumulative_windows_and_the_product_operator():
    data = xr.DataArray([1e16, 1.0, np.nan, -1e16], dims="x")
    assert data.efp.cumulative("x").mean()[-1] == 1 / 3
    assert data.fillna(0).efp @ xr.ones_like(data) == 1
    for dims in ("time", ["x", "time"]):
        for name in ("sum", "mean", "std"):
            ours, own = (getattr(x.cumulative(dims, 2), name)() for x in (BOTH.efp, BOTH))
            xr.testing.assert_allclose(ours, own)
