"""The names of the columns of tables and structs, and matching by them across libraries."""

import collections
from collections.abc import Hashable, Iterable, Sequence
from typing import TypeAlias

import numpy as np

from .._optional import is_instance
from .columns import Column, Table, as_table

Level: TypeAlias = tuple[Hashable, ...]
Names: TypeAlias = tuple[Level, ...]  # of the columns, then of the fields of any structs in them

_SCALARS = (float, int, complex, np.generic, str, memoryview)
UNNAMED = (np.ndarray, *_SCALARS, Table)  # a Table is in order already
_BY_POSITION = "rename the columns, or to match by position pass a NumPy array"


def items_of(sequence: Sequence[object]) -> Sequence[object]:
    """Those that could have labels: none if the first is a number."""
    return () if not sequence or isinstance(sequence[0], _SCALARS) else sequence


def _of_fields(names: Iterable[Hashable], types: Iterable[object]) -> Names:
    return tuple(names), *next(filter(None, map(_of_type, types)), ())


def _of_type(kind: Column) -> Names:
    kind = getattr(kind, "pyarrow_dtype", kind)
    if is_instance(kind, "pyarrow", "StructType"):
        return _of_fields((x.name for x in kind), (x.type for x in kind))
    if is_instance(kind, "polars", "Struct"):
        return _of_fields((x.name for x in kind.fields), (x.dtype for x in kind.fields))
    return ()


def column_names(value: Column) -> Names:
    """For a list, those of its first table. Empty if there is none."""
    if isinstance(value, UNNAMED):
        return ()
    if isinstance(value, Sequence):
        return next(filter(None, map(column_names, items_of(value))), ())
    if is_instance(value, "pandas", "DataFrame") or is_instance(value, "polars", "DataFrame"):
        return _of_fields(value.columns, value.dtypes)
    if is_instance(value, "pyarrow", "Table", "RecordBatch"):
        return _of_fields(value.schema.names, value.schema.types)
    if is_instance(value, "pyarrow", "Array", "ChunkedArray"):
        return _of_type(value.type)
    return _of_type(getattr(value, "dtype", None))


def places_of(wanted: Level, held: Level, may_have_more: bool) -> list[int] | None:
    """Where each wanted column is held, or None if they match by position."""
    ours, theirs = ([str(name) for name in names] for names in (wanted, held))
    if wanted == held or ours == theirs:
        return None
    counts = collections.Counter(theirs)
    if lacking := [name for name in ours if name not in counts]:
        # A lone column of another name broadcasts, and pandas' 0, 1, 2, ... are no names.
        is_numbered = any(names == tuple(range(len(names))) for names in (wanted, held))
        if len(lacking) == len(ours) and (is_numbered or 1 in (len(ours), len(theirs))):
            return None
        raise ValueError(
            f"cannot align the columns of two tables: one lacks {len(lacking)} of the other's, "
            f"such as {lacking[:3]}; {_BY_POSITION}"
        )
    if repeated := [name for name in ours if counts[name] > 1]:
        raise ValueError(
            f"cannot align the columns of two tables: {repeated[0]!r} is repeated, and their order "
            f"differs; {_BY_POSITION}"
        )
    if not may_have_more and (extra := sorted(counts.keys() - ours)):
        raise ValueError(
            f"cannot stack tables that differ in their columns, such as {extra[:3]}; {_BY_POSITION}"
        )
    places = {name: i for i, name in enumerate(theirs)}
    return [places[name] for name in ours]


def in_order(value: object, wanted: Names, may_have_more: bool = False) -> object:
    """With the ``wanted`` columns of each table in it. Levels pair up from the last, as axes do."""
    own = column_names(value) if wanted else ()
    if not own:
        return value
    if isinstance(value, Sequence):
        return [in_order(item, wanted, may_have_more) for item in value]
    wanted = own[: max(len(own) - len(wanted), 0)] + wanted[-len(own) :]
    places = places_of(wanted[0], own[0], may_have_more)
    table = as_table(value) if places is not None or len(own) > 1 else None
    if table is None:
        return value
    columns = table.columns if places is None else [table.columns[i] for i in places]
    return table._replace(columns=[in_order(x, wanted[1:], may_have_more) for x in columns])
