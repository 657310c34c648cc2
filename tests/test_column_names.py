"""The columns of tables and structs are matched by name, in every library and across them."""

import collections
import itertools

import dask.array as da
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr
from oracle import assert_same_bits

import efp


def struct(columns):
    return pa.table(columns).to_struct_array()


MAKERS = {
    "polars": pl.DataFrame,
    "polars struct": lambda columns: pl.DataFrame(columns).to_struct(),
    "arrow": pa.table,
    "arrow batch": pa.record_batch,
    "arrow struct": struct,
    "pandas": pd.DataFrame,
    "pandas struct": lambda columns: pd.Series(pd.arrays.ArrowExtensionArray(struct(columns))),
}
PAIRS = pytest.mark.parametrize(("first", "second"), [*itertools.product(MAKERS, MAKERS)])
DATA, OTHER = {"a": [1, 2, 3], "b": [4, 6, 9]}, {"b": [10, 20, 0], "a": [1, 0, 3]}
PLAIN, PLAIN_OTHER = (np.array([x["a"], x["b"]]).T for x in (DATA, OTHER))
FLAGS = {name: [x > 2 for x in column] for name, column in OTHER.items()}
LAZY_ONES = da.ones((3, 2), chunks=2)

CALLS = [
    lambda a, x: efp.sum(a, 0, weights=x),
    lambda a, x: efp.nanstd(a, weights=x),
    lambda a, x: efp.average(a, 0, x, returned=True),
    lambda a, x: efp.sum(a, by=x),
    lambda a, x: efp.vecdot(a, x),
    lambda a, x: efp.cumsum(a, 1, weights=x),
    lambda a, x: efp.moving_sum(a, 2, 0, weights=x),
    lambda a, x: efp.covariance(a, x, 0),
    lambda a, x: efp.covariance(PLAIN, a, 0, weights=x),
    lambda a, x: efp.linear_regression(x, a),
    lambda a, x: efp.bincount(a, x),
    lambda a, x: efp.histogram(a, 3, weights=x)[0],
    lambda a, x: efp.histogram2d(a, x, 3)[0],
    lambda a, x: efp.Moments().add(a, weights=x).mean(),
    lambda a, x: efp.covariance(a, x, 0, weights=LAZY_ONES).compute(scheduler="synchronous"),
]


@PAIRS
def test_operands(first, second):
    a, x = MAKERS[first](DATA), MAKERS[second](OTHER)
    for call in CALLS:
        assert_same_bits(call(a, x), call(PLAIN, PLAIN_OTHER))
    flags = MAKERS[second](FLAGS)
    assert efp.sum(a, 0, where=flags).tolist() == [3, 10]
    assert efp.max(a, 0, where=flags).tolist() == [3, 6]
    assert efp.sum(np.ones((3, 2), int), 0, weights=a, where=flags).tolist() == [3, 10]


@PAIRS
def test_lists(first, second):
    a, x = MAKERS[first](DATA), MAKERS[second](OTHER)
    assert_same_bits(efp.sum([a, x], 0), PLAIN + PLAIN_OTHER)
    assert_same_bits(efp.sum([[PLAIN, a], (x, x)], (0, 1)), 2 * (PLAIN + PLAIN_OTHER))
    assert efp.sum([a, a], weights=x) == efp.sum([a, a], weights=[x, x]) == 2 * 170
    assert efp.sum([x, a], weights=[a, x]) == 2 * 170
    assert efp.sum(collections.deque([a, x]), weights=collections.deque([x, a])) == 2 * 170
    for columns in (OTHER | {"c": [0, 0, 0]}, {"a": OTHER["a"], "c": OTHER["b"]}):
        with pytest.raises(ValueError, match="columns.*'[bc]'"):
            efp.sum([a, MAKERS[second](columns)])


@PAIRS
def test_more_and_fewer_columns(first, second):
    a, make = MAKERS[first](DATA), MAKERS[second]
    assert_same_bits(efp.sum(a, weights=make({"c": list("xyz"), "d": [0.5] * 3} | OTHER)), 170)
    for names in ("ac", "cd", "a"):
        with pytest.raises(ValueError, match="lacks.*'b'"):
            efp.sum(a, weights=make(dict.fromkeys(names, OTHER["a"])))


@pytest.mark.parametrize("name", [x for x in MAKERS if x != "pandas"])
def test_what_has_no_names_matches_by_position(name):
    a = MAKERS[name](DATA)
    for x in (PLAIN_OTHER, PLAIN_OTHER.tolist(), pd.DataFrame(PLAIN_OTHER)):
        assert efp.sum(a, weights=x) == 170
    assert efp.sum(a, 0, weights=MAKERS[name]({"w": [1, 10, 100]})).tolist() == [321, 964]


@pytest.mark.parametrize("name", [x for x in MAKERS if x != "pandas struct"])
def test_labels_that_name_columns(name):
    a, by_name = MAKERS[name](DATA), pd.Series({"c": 7, "b": 10, "a": 1})
    assert efp.sum(a, 0, weights=by_name).tolist() == [6, 190]
    assert efp.sum(a, weights=[by_name] * 3) == 196
    field = xr.DataArray(PLAIN, {"name": ["a", "b"]}, ("row", "name"))
    if name != "pandas":
        assert efp.sum(field, weights=MAKERS[name](OTHER)) == 170


def test_repeated_names():
    twice = pa.table([[1], [2], [4]], list("aab"))
    assert efp.sum(twice, weights=twice) == 21
    assert efp.sum(twice, weights=pa.table({"b": [10], "a": [1]})) == 43
    with pytest.raises(ValueError, match="'a' is repeated"):
        efp.sum(twice, weights=pa.table([[1], [2], [4]], list("aba")))


@pytest.mark.parametrize(
    "make", [pa.table, pl.from_dict, lambda x: pa.table(x).to_pandas(types_mapper=pd.ArrowDtype)]
)
def test_structs_in_a_table(make):
    a = make({"p": [{"x": 1, "y": 2}], "q": [{"y": 4, "x": 3}]})
    x = make({"q": [{"y": 1000, "x": 100}], "p": [{"x": 1, "y": 10}]})
    assert efp.sum(a, 0).tolist() == [[1, 2], [3, 4]]
    assert efp.sum(a, weights=x) == 4321
    assert efp.sum([a, x], (0, 1)).tolist() == [[2, 12], [103, 1004]]


def test_the_rows_of_a_pandas_column_of_structs_or_lists():
    rows, weights = [{"a": 1, "b": 2}, {"a": 3, "b": 4}], pd.Series({"y": 10, "x": 1})
    for items in (rows, [[1, 2], [3, 4]]):
        column = pd.Series(pd.arrays.ArrowExtensionArray(pa.array(items)), list("xy"))
        assert efp.sum(column, 0, weights=weights).tolist() == [31, 42]
        assert efp.sum(column, weights=column[::-1]) == 30
    column = MAKERS["pandas struct"](DATA)
    found = efp.histogramdd(column, [[0, 2, 4], [0, 10]], weights=pd.Series([1, 10, 100])[::-1])
    assert found[0].tolist() == [[1], [110]]


def test_the_labels_of_the_items_of_a_list():
    series = pd.Series([1, 2, 3], list("abc"))
    weights = pd.Series([100, 10, 1], list("cba"))
    assert efp.sum([series, series], weights=weights) == 642
    assert efp.sum([series, series], weights=[weights, weights]) == 642
    assert efp.sum([series, series], weights=pd.DataFrame([weights, 2 * weights])) == 963
    assert efp.average([series, 3 * series], 0, pd.Series([1, 1])).tolist() == [2, 4, 6]
    assert efp.sum([series, series], 0, where=weights > 50).tolist() == [0, 0, 6]
    assert efp.sum([series.to_frame()] * 2, 1, weights=weights).tolist() == [[321], [321]]
    fields = [xr.DataArray(series)] * 2
    assert efp.sum(fields, weights=[xr.DataArray(weights)] * 2) == 642
