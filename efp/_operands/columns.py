"""The columns and tables of pandas, polars and Arrow, with nulls as masks and dtypes kept.

Their own ``__array__`` makes floats of integers that have a null, also in a categorical, a list or
a struct, and of the integer columns of a table that has a floating one.
"""

import importlib
import sys
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._optional import is_instance
from .refusals import refusal

Column: TypeAlias = Any  # of one of the three libraries, which efp's annotations cannot name
Values: TypeAlias = NDArray[Any]  # a masked array if there is a null

_NOT_NUMBERS = (
    "it holds {}, not numbers; select or convert to numbers, or for by= number the keys with "
    "pandas.factorize"
)
_DECIMAL = (
    "no binary format holds its {}; scale it to integers, or cast it to float64, which rounds"
)
_WIDE = "its {} has values beyond 64 bits; add them to an Accumulator as Python integers"
_RAGGED = "its lists differ in length; flatten them, or pad them with nulls"


class Table(NamedTuple):
    """Columns that are still to be given one dtype."""

    source: object
    columns: list[Column]
    rows: int


def _masked(data: Values, missing: Values) -> Values:
    return np.ma.MaskedArray(data, missing) if missing.any() else data


def _all_null(length: int) -> Values:
    return _masked(np.zeros(length, bool), np.ones(length, bool))


def _spread(values: Values, missing: Values) -> Values:
    """``values`` in the rows that are not ``missing``."""
    if not missing.any():
        return values
    shape = (len(missing), *values.shape[1:])
    whole = np.ma.MaskedArray(np.zeros(shape, values.dtype), np.ones(shape, bool))
    whole[~missing] = values
    return whole


def _as_rows(source: Column, items: Values, widths: Values, missing: Values) -> Values:
    """Lists as one more axis. ``items`` and ``widths`` are those of the lists that are not null."""
    if np.any(widths != widths[:1]):
        raise refusal(source, _RAGGED)
    return _spread(items.reshape(len(widths), widths.max(initial=0), *items.shape[1:]), missing)


def _from_arrow(source: Column, column: Column) -> Values:
    pa, pc = sys.modules["pyarrow"], importlib.import_module("pyarrow.compute")
    kind, types = column.type, pa.types
    if types.is_null(kind):
        return _all_null(len(column))
    if types.is_dictionary(kind):
        return _from_arrow(source, column.cast(kind.value_type))
    if types.is_run_end_encoded(kind):
        return _from_arrow(source, pc.run_end_decode(column))
    if isinstance(kind, pa.Bool8Type):
        return _from_arrow(source, column.cast(kind.storage_type).cast(pa.bool_()))
    if isinstance(kind, pa.FixedShapeTensorType):
        rows = _from_arrow(source, column.cast(kind.storage_type)).reshape(-1, *kind.shape)
        return rows.transpose(0, *(i + 1 for i in kind.permutation or range(len(kind.shape))))
    if types.is_decimal(kind):
        if kind.scale > 0:
            raise refusal(source, _DECIMAL.format(kind))
        try:
            return _from_arrow(source, column.cast(pa.int64()))
        except pa.ArrowInvalid:
            raise refusal(source, _WIDE.format(kind)) from None
    if types.is_integer(kind) or types.is_floating(kind) or types.is_boolean(kind):
        if not column.null_count:
            return np.asarray(column)
        return _spread(np.asarray(column.drop_null()), np.asarray(column.is_null()))
    if not hasattr(kind, "value_field"):  # which every kind of list has
        raise refusal(source, _NOT_NUMBERS.format(kind))
    lists, missing = column.drop_null(), np.asarray(column.is_null())
    items = _from_arrow(source, pc.list_flatten(lists))
    if types.is_fixed_size_list(kind):
        return _spread(items.reshape(len(lists), kind.list_size, *items.shape[1:]), missing)
    return _as_rows(source, items, np.asarray(pc.list_value_length(lists)), missing)


def _from_polars(source: Column, column: Column) -> Values:
    pl, kind = sys.modules["polars"], column.dtype
    if kind == pl.Null:
        return _all_null(len(column))
    if kind.is_decimal() and kind.scale:
        raise refusal(source, _DECIMAL.format(kind))
    if kind.is_decimal() or str(kind) in ("Int128", "UInt128"):
        narrow = column.cast(pl.UInt64 if kind.is_unsigned_integer() else pl.Int64, strict=False)
        if narrow.null_count() > column.null_count():
            raise refusal(source, _WIDE.format(kind))
        return _from_polars(source, narrow)
    if kind.is_numeric() or kind == pl.Boolean:
        if not column.null_count():
            return np.asarray(column)
        return _spread(np.asarray(column.drop_nulls()), np.asarray(column.is_null()))
    if kind not in (pl.List, pl.Array):
        raise refusal(source, _NOT_NUMBERS.format(kind))
    lists, missing = column.drop_nulls(), np.asarray(column.is_null())
    widths = np.asarray((lists.list if kind == pl.List else lists.arr).len())
    # An empty list may explode to a null.
    items = _from_polars(source, lists.filter(widths > 0).explode().head(int(widths.sum())))
    if kind == pl.Array:
        return _spread(items.reshape(len(lists), kind.size, *items.shape[1:]), missing)
    return _as_rows(source, items, widths, missing)


def _from_pandas(source: Column, column: Column) -> Values:
    pd, kind = sys.modules["pandas"], column.dtype
    if isinstance(kind, np.dtype) or type(column) is pd.arrays.NumpyExtensionArray:
        return np.asarray(column)
    array: Column = getattr(column, "array", column)
    if isinstance(kind, pd.ArrowDtype):
        return _from_arrow(source, array.__arrow_array__())
    if isinstance(kind, pd.SparseDtype):
        raise refusal(source, f"it is {kind}; pass its stored values, or make it dense")
    if isinstance(kind, pd.CategoricalDtype):
        categories, missing = _from_pandas(source, kind.categories), array.codes < 0
        if not len(categories):
            return _all_null(len(array))
        return _spread(categories[array.codes[~missing]], missing)
    if isinstance(array, pd.arrays.IntegerArray | pd.arrays.FloatingArray | pd.arrays.BooleanArray):
        zero = kind.numpy_dtype.type(0)
        return _masked(array.to_numpy(kind.numpy_dtype, na_value=zero), array.isna())
    raise refusal(source, _NOT_NUMBERS.format(kind))


def is_pandas_array(value: object) -> bool:
    return is_instance(value, "pandas.api.extensions", "ExtensionArray")


def as_table(value: Column) -> Table | None:
    """The columns of a table, or the fields of a column of structs. None for anything else."""
    if is_instance(value, "pandas", "DataFrame"):
        return Table(value, [column for _, column in value.items()], len(value))
    if is_instance(value, "polars", "DataFrame"):
        return Table(value, value.get_columns(), len(value))
    if is_instance(value, "pyarrow", "Table", "RecordBatch"):
        return Table(value, value.columns, len(value))
    if is_instance(value, "polars", "Series") and value.dtype == sys.modules["polars"].Struct:
        return Table(value, value.struct.unnest().get_columns(), len(value))
    column: Column = value
    if is_instance(getattr(value, "dtype", None), "pandas", "ArrowDtype"):
        column = (column if is_pandas_array(column) else column.array).__arrow_array__()
    is_arrow = is_instance(column, "pyarrow", "Array", "ChunkedArray")
    if is_arrow and is_instance(column.type, "pyarrow", "StructType"):
        return Table(value, column.flatten(), len(value))
    return None


def unpack(value: Column) -> Values | Table | None:
    """The values of a column, the columns of a table or a struct, or None for anything else."""
    if is_instance(value, "pandas", "DataFrame"):
        dtypes = set(value.dtypes.values)
        if len(dtypes) == 1 and isinstance(dtypes.pop(), np.dtype):
            return np.asarray(value.to_numpy())  # often a view
    if table := as_table(value):
        return table
    if is_instance(value, "pandas", "Series", "Index") or is_pandas_array(value):
        return _from_pandas(value, value)
    if is_instance(value, "polars", "Series"):
        return _from_polars(value, value)
    if is_instance(value, "pyarrow", "Array", "ChunkedArray"):
        return _from_arrow(value, value)
    if is_instance(value, "pyarrow", "Scalar"):
        return _from_arrow(value, sys.modules["pyarrow"].repeat(value, 1))[0, ...]
    return None
