"""An error for something that efp can do another way names that way, and the way works."""

import re
from fractions import Fraction

import numpy as np
import pytest

import efp
from efp._operation import Operation, describe
from efp._stats.absent import _ADVICE

V = np.array([1.0, 2.0, 4.0])
X = np.arange(6.0).reshape(2, 3)
DATES = np.array(["2000-01-01", "2000-01-02", "2000-01-04"], "datetime64[D]")
KEYS = ["b", "a", "b"]


def ids_of(keys):
    return np.unique(keys, return_inverse=True)[1]


# The mistake, words of its error, the remedy that those name, and the remedy's result.
CASES = [
    ("efp.sum(V, by=KEYS)", "return_inverse=True", "efp.sum(V, by=ids_of(KEYS))", [2, 5]),
    ("efp.sum(V, by=[0, 2**50, 0])", "renumber", "efp.sum(V, by=ids_of([0, 2**50, 0]))", [5, 2]),
    ("efp.sum(V, by=[0, 1, 2], groups=2)", "-1 leaves", "efp.sum(V, by=[0, 1, -1])", [1, 2]),
    ("efp.sum(V, where=V - 1)", "mask != 0", "efp.sum(V, where=V - 1 != 0)", 6),
    ("efp.sum(X, 0, weights=V[:2])", "[:, None]", "efp.sum(X, 0, weights=V[:2, None])", [6, 9, 12]),
    ("efp.covariance(V[:2], X, 0)", "x[:, None]", "efp.covariance(V[:2, None], X, 0)", [0.75] * 3),
    ("efp.sum(x for x in V)", "make a list", "efp.sum([x for x in V])", 7),
    ("efp.sum([1, None])", "with NaN", "efp.nansum([1, np.nan])", 1),
    (
        "efp.sum([2**70, 1])",
        "Accumulator",
        "int((efp.Accumulator() + 2**70 + 1 - 2**70).value())",
        1,
    ),
    ("efp.sum(np.longdouble([1]))", "Cast it", "efp.sum(np.longdouble([1]).astype(float))", 1),
    ("efp.sum(V, weights='area')", "not a name", "efp.sum(V, weights=V)", 21),
    (
        "efp.trapezoid(V, DATES)",
        "(t - t[0]) / numpy.timedelta64(1, 'D')",
        "efp.trapezoid(V, (DATES - DATES[0]) / np.timedelta64(1, 'D'))",
        7.5,
    ),
    ("efp.sum(V + 1j, dtype=float)", ".real of the result", "efp.sum(V + 1j).real", 7),
    ("efp.max(V * 1j)", "abs(a)", "efp.max(abs(V * 1j))", 4),
    ("efp.max([])", "pass a masked array", "efp.max(np.ma.array([])) is np.ma.masked", True),
    (
        "efp.moving_mean(V, [1, 2, 1])",
        "window_weights=",
        "efp.moving_mean(V, 3, window_weights=[1, 2, 1])",
        [2.25],
    ),
    (
        "efp.moving_sum(V, np.timedelta64(2, 'M'), times=DATES)",
        "both in months",
        "efp.moving_sum(V, np.timedelta64(2, 'M'), times=DATES.astype('M8[M]'))",
        [1, 3, 7],
    ),
    ("efp.bincount([-1, 1])", "where=ids >= 0", "efp.bincount([-1, 1], where=[0, 1])", [0, 1]),
    ("efp.bincount([0], [1j])", "efp.sum(weights, by=ids)", "efp.sum([1j], by=[0])", [1j]),
    (
        "efp.histogram(V, 'sqrt', weights=V)",
        "histogram_bin_edges(a, 'sqrt')",
        "efp.histogram(V, np.histogram_bin_edges(V, 'sqrt'), weights=V)[0]",
        [3, 4],
    ),
    (
        "efp.cov(V, fweights=[2, 1, 1], aweights=[1, 1, 2])",
        "numpy.repeat",
        "efp.cov(np.repeat(V, [2, 1, 1]), aweights=np.repeat([1, 1, 2], [2, 1, 1]))",
        23 / 9,
    ),
    ("efp.sum(efp.accumulate(X, 0))", ".value()", "efp.accumulate(X, 0).sum().value()", 15),
    ("efp.mean(efp.moments(X, 0))", ".mean()", "efp.moments(X, 0).sum().mean()", 2.5),
    ("float(efp.accumulate(X, 0))", "index it", "float(efp.accumulate(X, 0)[1])", 5),
    ("efp.Accumulator() + Fraction(1, 3)", "float()", "float(efp.Accumulator() + 1 / 3)", 1 / 3),
]


@pytest.mark.parametrize(
    ("mistake", "words", "remedy", "expected"), CASES, ids=[x[0] for x in CASES]
)
def test_the_remedy_is_named_and_works(mistake, words, remedy, expected):
    names = {**globals(), "Fraction": Fraction}
    with pytest.raises((TypeError, ValueError), match=re.escape(words)):
        eval(mistake, names)
    assert np.array_equal(eval(remedy, names), expected)


@pytest.mark.parametrize(
    "call",
    [
        lambda: efp.sum(X, "time"),
        lambda: efp.mean(X, ("time", "lat")),
        lambda: efp.average(X, "time"),
        lambda: efp.max(X, "time"),
        lambda: efp.cumsum(X, "time"),
        lambda: efp.correlation(X, X, "time"),
        lambda: efp.moving_mean(X, 2, "time"),
        lambda: efp.trapezoid(X, axis="time"),
    ],
)
def test_a_named_axis_points_to_the_accessor(call):
    with pytest.raises(TypeError, match=re.escape("data.efp.mean('time')")):
        call()


def test_grouped_objects_of_xarray_point_to_the_accessor():
    data = pytest.importorskip("xarray").DataArray(V, {"time": [0, 0, 1]})
    for grouped in data.groupby("time"), data.weighted(data), data.rolling(time=2):
        with pytest.raises(TypeError, match=r"put \.efp before the method"):
            efp.mean(grouped)


def test_keys_of_pandas_point_to_factorize():
    pd = pytest.importorskip("pandas")
    table = pd.DataFrame({"key": KEYS, "value": V})
    for by in "key", table.key, table.key.astype("category"):
        with pytest.raises(TypeError, match=r"pandas\.factorize"):
            efp.sum(table.value, by=by)
    assert efp.sum(table.value, by=pd.factorize(table.key)[0]).tolist() == [5, 2]
    for grouped in table.groupby("key"), table.value.rolling(2):
        with pytest.raises(TypeError, match="pass the column itself"):
            efp.mean(grouped)


def test_an_absent_name_says_what_to_write():
    with pytest.raises(AttributeError, match=r"'median'; use numpy\.median") as caught:
        efp.median  # noqa: B018
    assert caught.value.name is None  # or Python would suggest efp.mean
    with pytest.raises(AttributeError, match=r"has no attribute 'summ'$") as caught:
        efp.summ  # noqa: B018
    assert caught.value.name == "summ"


def test_advice_names_only_what_exists():
    for name, advice in _ADVICE.items():
        assert name not in efp.__all__
        if "import" not in advice:
            for library, function in re.findall(r"\b(efp|numpy)\.(\w+)", advice):
                assert hasattr(efp if library == "efp" else np, function), name


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("convolve", np.convolve(V, [1, 3], "valid")),
        ("correlate", np.correlate(V, [1, 3], "valid")),
        ("inner", np.inner(V, V)),
        ("vdot", np.vdot(V, V)),
        ("nanaverage", np.average(V, weights=V)),
        ("cumulative_sum", np.cumsum(V)),
        ("trapz", np.trapezoid(V, V)),
    ],
)
def test_the_advised_call_gives_numpys_result(name, expected):
    call = _ADVICE[name].removeprefix("use ").partition(", which")[0]
    assert np.array_equal(
        eval(call, {"efp": efp, "k": [1, 3], **dict.fromkeys("abwxy", V)}), expected
    )


def test_a_mismatch_shows_each_option_in_its_own_plain_words():
    words = [describe(flag) for flag in Operation]
    assert not [x for x in words if "_" in x]
    shown = [x for x in words if x]
    assert len(set(shown)) == len(shown)
