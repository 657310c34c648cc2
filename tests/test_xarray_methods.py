"""Each public method of xarray is exact, is handed to xarray, or says what to write."""

import copy
import operator
import pickle
import re
import rlcompleter

import numpy as np
import pytest
import xarray as xr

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
            with pytest.raises(TypeError, match=r"leave out \.efp"):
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


def test_arithmetic_with_groups_that_are_empty_or_left_out():
    gappy = SST.isel(time=[0, 1, 9, 10, 11])
    quarters = gappy.efp.resample(time="QS")
    first = quarters.first(skipna=False)
    expected = gappy.values - gappy.values[[0, 0, 2, 2, 2]]
    np.testing.assert_array_equal(quarters - first.isel(time=[3, 0]), expected)
    assert (quarters - first.isel(time=[0])).count("x").values.tolist() == [4, 4, 0, 0, 0]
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
