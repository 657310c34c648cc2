"""Columns and tables keep their nulls and their integers, and nothing is converted silently."""

from decimal import Decimal

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pint
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest
import scipy.sparse
import sparse
import xarray as xr
from oracle import assert_same_bits

import efp
import efp.explore
import efp.xarray

B = 2**53
ITEMS = [B + 1, None, -B]
METRE = pint.UnitRegistry().metre


def assert_reads_as(value, items, dtype):
    """``items`` has None for what is masked. A sum over no axis gives each element back."""
    result = efp.sum(value, ())
    assert result.tolist() == items
    assert efp.truncate(value).dtype == dtype


COLUMNS = {
    "arrow": pa.array(ITEMS),
    "arrow slice": pa.array([7, None, *ITEMS, 9])[2:5],
    "arrow chunks": pa.chunked_array([ITEMS[:1], [], ITEMS[1:]], pa.int64()),
    "arrow dictionary": pa.array(ITEMS).dictionary_encode(),
    "arrow null in a dictionary": pa.array(ITEMS).dictionary_encode(null_encoding="encode"),
    "arrow dictionaries": pa.chunked_array(
        [pa.array(part).dictionary_encode() for part in (ITEMS[:2], ITEMS[2:])]
    ),
    "arrow runs": pc.run_end_encode(pa.array(ITEMS)),
    "arrow decimal": pa.array(ITEMS, pa.decimal128(30, 0)),
    "arrow scalars": list(pa.array(ITEMS)),
    "polars": pl.Series(ITEMS),
    "polars chunks": pl.concat([pl.Series(ITEMS[:2]), pl.Series(ITEMS[2:])], rechunk=False),
    "polars Int128": pl.Series(ITEMS, dtype=pl.Int128),
    "polars decimal": pl.Series(ITEMS).cast(pl.Decimal(30, 0)),
    "pandas": pd.Series(ITEMS, dtype="Int64"),
    "pandas array": pd.array(ITEMS, "Int64"),
    "pandas index": pd.Index(ITEMS, dtype="Int64"),
    "pandas on arrow": pd.Series(ITEMS, dtype="int64[pyarrow]"),
    "pandas categorical": pd.Categorical.from_codes([1, -1, 0], [-B, B + 1]),
    "pandas nullable categories": pd.Series(ITEMS, dtype="Int64").astype("category"),
    "xarray": xr.DataArray(pd.array(ITEMS, "Int64")),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_a_null_is_a_mask(name):
    column = COLUMNS[name]
    assert_reads_as(column, ITEMS, "i8")
    for total in (efp.sum(column), efp.nansum(column), efp.dot(column, np.ones(3, int))):
        assert_same_bits(total, 1)
    assert efp.mean(column) == 0.5
    assert efp.cumsum(column).tolist() == [B + 1, B + 1, 1]
    assert efp.accumulate(column) == 1
    assert efp.explore.condition_number(column) == float(2 * B + 1)
    assert efp.explore.compare(column, shuffles=0)["exact"].error == 0


MAKERS = {
    "arrow": lambda a, mask: pa.array(a, mask=mask),
    "polars": lambda a, mask: pl.from_arrow(pa.array(a, mask=mask)),
    "pandas": lambda a, mask: pd.arrays.ArrowExtensionArray(pa.array(a, mask=mask)),
}


@pytest.mark.parametrize("library", MAKERS)
@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "i4", "u8", "f2", "f4", "f8"])
def test_a_column_keeps_its_dtype(library, dtype):
    a = np.array([1, 1, 0], dtype)
    for mask in ([0, 0, 0], [0, 1, 0], [1, 1, 1], []):
        expected = np.ma.MaskedArray(a[: len(mask)], np.array(mask, bool))
        assert_reads_as(MAKERS[library](expected.data, expected.mask), expected.tolist(), dtype)


@pytest.mark.parametrize("make", [pa.array, pl.Series, lambda x: pd.Series(pd.array(x))])
def test_nulls_in_every_role(make):
    assert efp.sum([1, 2, 4], where=make([True, None, True])) == 5
    assert efp.mean([1, 2, 4], weights=make([1.0, None, 1.0])) == 2.5
    assert efp.bincount(make([1, None, 1])).tolist() == [0, 2]
    assert efp.histogram(make([1.0, None, 3.0]), 2)[0].tolist() == [1, 1]


def test_narrow_integers_and_nan_beside_a_null():
    assert_same_bits(efp.sum(pl.Series([30001] * 1001 + [None], dtype=pl.Int16)), 30031001)
    for make in (pa.array, pl.Series):
        assert np.isnan(efp.sum(make([1.0, None, np.nan])))
        assert efp.nansum(make([1.0, None, np.nan])) == 1
        assert efp.sum(make([None, None])) is np.ma.masked
    assert np.isnan(efp.sum(pd.Series([1.0, np.nan])))
    assert np.isnan(efp.sum(pd.Series([1.0, np.nan]).array))


ROWS = [[B + 1, None], None, [-B, 3]]
LISTS = {
    "arrow list": pa.array(ROWS),
    "arrow slice": pa.array([[1], *ROWS], pa.large_list(pa.int64()))[1:],
    "arrow view": pa.array(ROWS, pa.list_view(pa.int64())),
    "arrow fixed": pa.chunked_array([ROWS[:2], ROWS[2:]], pa.list_(pa.int64(), 2)),
    "arrow struct": pa.array([row and dict(zip("ab", row, strict=True)) for row in ROWS]),
    "polars list": pl.Series(ROWS),
    "polars array": pl.Series(ROWS, dtype=pl.Array(pl.Int64, 2)),
    "polars struct": pl.Series([row and dict(zip("ab", row, strict=True)) for row in ROWS]),
    "pandas struct": pd.Series(
        [row and dict(zip("ab", row, strict=True)) for row in ROWS],
        dtype=pd.ArrowDtype(pa.struct({"a": pa.int64(), "b": pa.int64()})),
    ),
    "pandas list": pd.Series(ROWS, dtype=pd.ArrowDtype(pa.list_(pa.int64()))),
}


@pytest.mark.parametrize("name", LISTS)
def test_lists_and_structs_are_rows(name):
    assert_reads_as(LISTS[name], [[B + 1, None], [None, None], [-B, 3]], "i8")


@pytest.mark.parametrize("make", [pa.array, pl.Series])
def test_deep_empty_and_ragged_lists(make):
    assert efp.sum(make([ROWS, ROWS]), (0, 1)).tolist() == [2, 6]
    assert efp.sum(make([[1], []])[1:], ()).shape == (1, 0)
    with pytest.raises(TypeError, match="differ in length"):
        efp.sum(make([[1, 2, 3], [4]]))


def test_arrows_own_extension_types():
    cube = np.arange(48).reshape(2, 2, 3, 4)
    for a in (cube, cube.transpose(0, 2, 1, 3)):
        assert_reads_as(pa.FixedShapeTensorArray.from_numpy_ndarray(a), a.tolist(), "i8")
    flags = pa.ExtensionArray.from_storage(pa.bool8(), pa.array([2, None, 0], pa.int8()))
    assert_reads_as(flags, [1, None, 0], "?")


TABLES = {
    "arrow": pa.table,
    "batch": pa.record_batch,
    "polars": pl.DataFrame,
    "pandas": lambda columns: pd.DataFrame({k: pd.array(v) for k, v in columns.items()}),
    "pandas on arrow": lambda columns: pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype),
}


@pytest.mark.parametrize("name", TABLES)
def test_tables(name):
    make = TABLES[name]
    assert_same_bits(efp.sum(make({"a": ITEMS, "b": [True, True, None]}), 0).filled(), [1, 2])
    mixed = make({"a": [B + 2, None, -B], "b": [0.5, 0.5, 1e300]})
    assert_reads_as(mixed, [[B + 2, 0.5], [None, 0.5], [-B, 1e300]], "f8")
    assert efp.sum(make({}), 0).shape == (0,)
    for other in ([0.5, 0.5], np.array([1, 1], "u8")):
        with pytest.raises(TypeError, match=f"(Table|Batch|Frame).*{B + 1}.*separately"):
            efp.sum(make({"a": [B + 1, -B], "b": other}), 0)
    with pytest.raises(TypeError, match="not numbers"):
        efp.sum(make({"a": [1], "b": ["x"]}))


def never(*_):
    raise AssertionError("it was computed")


LAZY = da.from_delayed(dask.delayed(never)(), (), int)
LAZY_COLUMN = dd.from_pandas(pd.Series([1.0, 2.0]), 2).map_partitions(never, meta=(None, "f8"))


class OtherTable:
    __arrow_c_stream__ = __array__ = never


REFUSED = {
    "csr_matrix.*toarray": scipy.sparse.csr_matrix(np.eye(2)),
    "csr_array.*toarray": scipy.sparse.csr_array(np.eye(2)),
    "dok_array.*toarray": scipy.sparse.dok_array(np.eye(2)),
    "COO.*todense": sparse.COO.from_numpy(np.eye(2)),
    "COO": da.from_array(sparse.COO.from_numpy(np.eye(2)), asarray=False),
    "Series.*Sparse.*dense": pd.Series([0, 1], dtype="Sparse[int]"),
    "DataFrame.*Sparse.*dense": pd.DataFrame({"a": pd.arrays.SparseArray([0, 1])}),
    "Series.*to_dask_array": LAZY_COLUMN,
    "DataFrame.*compute": LAZY_COLUMN.to_frame(),
    "Delayed.*compute": dask.delayed(never)(),
    "LazyFrame.*collect": pl.LazyFrame({"a": [1]}),
    "Expr.*column": pl.col("a"),
    "Reader.*read_all": pa.table({"a": [1]}).to_reader(),
    "OtherTable.*pyarrow.table": OtherTable(),
    "Dataset.*accessor": xr.Dataset({"a": ("x", [1])}),
    "decimal128.*scale": pa.array([Decimal("0.1")]),
    "Decimal.*scale": pl.Series([Decimal("0.1")]),
    "decimal128.*64 bits": pa.array([2**64], pa.decimal128(30, 0)),
    "Int128.*64 bits": pl.Series([2**64, None], dtype=pl.Int128),
    "duration": pa.array([1, None], pa.duration("s")),
    "Categorical.*factorize": pl.Series(["1"], dtype=pl.Categorical),
    "Quantity.*units": np.ones(2) * METRE,
}


@pytest.mark.parametrize("words", REFUSED)
def test_refusals_name_the_type_and_a_remedy(words):
    weighted = efp.average if words.endswith(("toarray", "todense")) else efp.sum
    calls = [efp.sum, efp.histogram, lambda x: weighted([1, 2], weights=x)]
    if not isinstance(REFUSED[words], da.Array):
        calls += [efp.cumsum, efp.explore.compare, lambda x: efp.sum([x, x])]
    for call in calls:
        with pytest.raises(TypeError, match=words):
            call(REFUSED[words])


A = np.array([1, 2, 4])
OPTIONS = {
    "ddof": lambda x: efp.var(A, ddof=x),
    "correction": lambda x: efp.nanstd(A, correction=x),
    "moments": lambda x: efp.moments(A).var(x),
    "initial": lambda x: efp.sum(A, initial=x),
    "min_count": lambda x: efp.nansum(A * 1.0, min_count=x),
    "minlength": lambda x: efp.bincount(A, minlength=x),
    "window": lambda x: efp.moving_sum(A, x),
    "bins": lambda x: efp.histogram(A, x)[1],
    "edges": lambda x: efp.histogram(A, [0, x])[1],
    "range": lambda x: efp.histogram(A, 2, (0, x))[1],
    "lazy range": lambda x: efp.histogram(da.from_array(A), 2, (0, x))[1],
    "lazy bins": lambda x: efp.histogram(da.from_array(A), x, (0, 4))[1],
    "counts": lambda x: efp.Blocks([x]).counts,
    "displs": lambda x: efp.Blocks([1], x).displs,
    "partition": lambda x: efp.partition(5, x)[0],
    "accessor ddof": lambda x: xr.DataArray(A).efp.var(ddof=x).values,
    "accessor min_count": lambda x: xr.DataArray(A * 1.0).efp.sum(min_count=x).values,
}


@pytest.mark.parametrize("name", OPTIONS)
def test_options_lose_nothing(name):
    call = OPTIONS[name]
    for two in (np.int8(2), np.array(2), np.ma.array(2), pa.scalar(2), xr.DataArray(2)):
        assert_same_bits(call(two), call(2))
    for value in (2 * METRE, 2 * METRE / METRE, np.timedelta64(2, "ns")):
        with pytest.raises(TypeError):
            call(value)
    for value in (LAZY, xr.DataArray(LAZY), LAZY_COLUMN.count()):
        with pytest.raises((TypeError, ValueError), match="compute"):
            call(value)
    for value in (np.ma.array(2, mask=True), pa.scalar(None, pa.int64())):
        with pytest.raises(ValueError, match="masked"):
            call(value)


def test_a_range_edges_or_a_divisor_as_one_array():
    for ends in (np.array([0, 4]), pd.Series([0, 4], [5, 6]), pa.array([0, 4])):
        assert efp.histogram(A, 2, ends)[0].tolist() == [1, 2]
    for call in (lambda x: efp.histogram(A, 2, x), lambda x: efp.histogram(A, x)):
        with pytest.raises(TypeError, match="Quantity"):
            call(np.array([0, 4]) * METRE)
    total = efp.accumulate(A)
    assert_same_bits(total.value(divisor=pa.array([2, None])), [3.5, np.nan])
    for divisor in (2 * METRE, LAZY):
        with pytest.raises(TypeError, match="efp cannot take"):
            total.value(divisor=divisor)
