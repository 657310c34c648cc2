"""pandas operands are matched to pandas data by label."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from oracle import assert_same_bits

import efp
import efp.explore

DATA = pd.Series([1, 2, 3], list("abc"))
FRAME = pd.DataFrame([[1, 2], [3, 4], [5, 6]], list("abc"), list("xy"))

CALLS = {
    "sum": lambda a, w: efp.sum(a, weights=w),
    "std": lambda a, w: efp.std(a, weights=w),
    "where": lambda a, w: efp.sum(a, where=w > 5),
    "average": lambda a, w: efp.average(a, 0, w, returned=True),
    "dot": efp.dot,
    "vecdot": efp.vecdot,
    "accumulate": lambda a, w: efp.accumulate(a, weights=w).value(),
    "bincount": efp.bincount,
    "histogram": lambda a, w: efp.histogram(a, 3, weights=w)[0],
    "explore": lambda a, w: efp.explore.condition_number(a - 2, weights=w),
}


@pytest.mark.parametrize("name", CALLS)
def test_series(name):
    call, expected = CALLS[name], CALLS[name](DATA.values, np.array([1, 10, 100]))
    for weights in (
        pd.Series([100, 10, 1], list("cba")),
        pd.Series([100, 7, 10, 7, 1], list("czbza")),
        pd.Series([100, None, 10, 1], list("czba"), "Int64"),
    ):
        assert_same_bits(call(DATA, weights), expected)
    assert_same_bits(call(DATA.values, pd.Series([1, 10, 100], list("cba"))), expected)
    with pytest.raises(ValueError, match=r"lacks 1 of the labels.*\['b'\]"):
        call(DATA, pd.Series([1, 10, 100], list("azc")))
    with pytest.raises(ValueError, match="repeats labels"):
        call(DATA, pd.Series([1, 10, 100, 5], list("abca")))


def test_repeated_missing_and_no_labels():
    repeated = pd.Series([1, 2, 3], list("aba"))
    assert efp.dot(repeated, pd.Series([10, 1], list("ba"))) == 24
    assert efp.dot(repeated, pd.Series([1, 10, 100], list("aba"))) == 321
    assert efp.dot(pd.Series([1, 2], [np.nan, 0]), pd.Series([10, 1], [0, np.nan])) == 21
    assert efp.dot(DATA[:0], DATA) == 0
    assert efp.sum(DATA.values, weights=DATA, where=(DATA > 1)[::-1]) == 13


def test_levels():
    index = pd.MultiIndex.from_product([[0, 1], [0, 1]], names=["year", "cell"])
    data = pd.Series([1, 2, 3, 4], index)
    weights = pd.Series([1, 10, 100, 1000], index)
    for same in (weights[::-1], weights.swaplevel(), weights.swaplevel().sort_index()):
        assert efp.dot(data, same) == 4321
    assert efp.dot(data, pd.Series([10, 1], pd.Index([1, 0], name="cell"))) == 64
    for misfit in (weights[1:], pd.Series([1, 2, 3, 4])):
        with pytest.raises(ValueError, match="lacks"):
            efp.dot(data, misfit)


def test_frames():
    rows, columns = pd.Series([100, 10, 1], list("cba")), pd.Series([10, 0, 1], list("yzx"))
    assert efp.sum(FRAME, 0, weights=rows).tolist() == [531, 642]
    assert efp.sum(FRAME, 1, weights=rows).tolist() == [3, 70, 1100]
    assert efp.vecdot(FRAME, columns).tolist() == [21, 43, 65]
    assert efp.sum(FRAME, weights=rows, where=columns > 5) == 642
    assert efp.sum(FRAME[1:], weights=FRAME.iloc[::-1, ::-1]) == 86
    assert efp.sum(FRAME[:0], 0, weights=rows).tolist() == [0, 0]
    with pytest.raises(ValueError, match="labels of the columns"):
        efp.sum(FRAME, weights=FRAME[["x"]])
    with pytest.raises(ValueError, match="put it first"):
        efp.vecdot(rows, FRAME)


def test_rows_and_columns_that_share_labels():
    tall, rows = pd.DataFrame(FRAME.values), pd.Series([1, 10, 100])[::-1]
    assert efp.sum(tall, 0, weights=rows).tolist() == [531, 642]
    assert efp.sum(tall, weights=rows) == 531 + 642
    assert efp.sum(tall, 0, weights=rows[1:]).tolist() == [9, 120]
    assert efp.sum(tall[:2], 0, weights=rows).tolist() == [31, 42]
    assert efp.sum(tall[:2], 1, weights=rows).tolist() == [21, 43]
    for frame, axis in [(tall[:2], None), (tall, 1)]:
        with pytest.raises(ValueError, match="ambiguous"):
            efp.sum(frame, axis, weights=rows)


def test_labels_that_cannot_be_matched():
    labelled = xr.DataArray(DATA)
    with pytest.raises(TypeError, match="DataArray"):
        efp.sum(labelled, weights=DATA[::-1])
    for item in (DATA, labelled):
        assert efp.sum([item, item], 0).tolist() == [2, 4, 6]
        with pytest.raises(ValueError, match="labels"):
            efp.sum([item, item[::-1]], 0)
