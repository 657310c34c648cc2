"""Operands as lists and as tables, whose items and columns differ in dtype where they can."""

import generate
import numpy as np

_LEADING = ("a", "ids", "x")  # the operand to whose columns those of the others are matched


def narrower(rng, dtype):
    """A dtype that NumPy promotes to ``dtype``, beside that."""
    choices = [x for x in generate.DTYPES if np.can_cast(x, dtype) and x != dtype]
    return np.dtype(generate.pick(rng, choices or [dtype]))


def mixed(rng, values):
    """With values of a narrower dtype in some rows, or in some columns."""
    other = generate.values(rng, values.shape, narrower(rng, values.dtype))
    axis = generate.pick(rng, [0, -1])
    chosen = rng.random(values.shape[axis]) < 0.7
    np.moveaxis(values, axis, 0)[chosen] = np.moveaxis(other, axis, 0)[chosen]
    return values


def _cast_if_exact(part, dtype):
    with np.errstate(all="ignore"):
        cast = (part if dtype.kind == "c" else part.real).astype(dtype)
    pairs = zip(cast.ravel().tolist(), part.ravel().tolist(), strict=True)
    return cast if all(x == y or str(x) == str(y) == "nan" for x, y in pairs) else None


def _narrowed(rng, parts):
    """As many as can be in one narrower dtype, but for one that keeps its own."""
    best = [None] * len(parts)
    for _ in range(4):
        dtype = narrower(rng, parts[0].dtype)
        casts = [_cast_if_exact(part, dtype) for part in parts]
        best = min(best, casts, key=lambda found: sum(x is None for x in found))
    if all(x is not None for x in best):
        best[rng.integers(len(best))] = None
    return [part if cast is None else cast for part, cast in zip(parts, best, strict=True)]


def _item(rng, values, mask):
    if mask is not None:
        return np.ma.MaskedArray(values, mask)
    if values.dtype in (float, complex, int, bool) and rng.random() < 0.5:
        return values.tolist()
    return generate.relaid(rng, values) if values.ndim else values[()]


def as_list(rng, operand):
    """None if no list has its shape and dtype."""
    values, _, mask, form = operand
    if form != "array" or not values.ndim or not values.size:
        return None
    rows = _narrowed(rng, [values[i, ...] for i in range(len(values))])
    items = [_item(rng, row, None if mask is None else mask[i]) for i, row in enumerate(rows)]
    return generate.pick(rng, [list, list, tuple])(items)


def _table(rng, values, mask, is_shuffled):
    import pandas as pd
    import polars as pl
    import pyarrow as pa

    columns = _narrowed(rng, list(values.T))
    order = rng.permutation(len(columns)) if is_shuffled else range(len(columns))
    table = pa.table(
        {f"c{i}": pa.array(columns[i], mask=None if mask is None else mask[:, i]) for i in order}
    )
    forms = [
        lambda: table,
        table.to_struct_array,
        lambda: pl.from_arrow(table),
        lambda: pl.from_arrow(table).to_struct(),
        lambda: table.to_pandas(types_mapper=None if mask is None else pd.ArrowDtype),
        lambda: pd.Series(pd.arrays.ArrowExtensionArray(table.to_struct_array())),
    ]
    return generate.pick(rng, forms)()


def _fits_tables(case, operand):
    values, axes, mask, form = operand
    return (
        form == "array"
        and "trapezoid" not in case.name  # whose leading operand is y
        and values.ndim in (2, 3)
        and values.size
        and values.dtype.kind != "c"
        and axes[-2:] == tuple(range(len(case.shape)))[-2:]
        and values.shape[-2:] == case.shape[-2:]
        and (mask is None or mask.any())  # a table with no null is not masked
    )


def as_tables(rng, case):
    """The operands that can be a table, or a list of tables."""
    names = [name for name, x in case.operands.items() if _fits_tables(case, x)]
    found, has_leader = {}, not set(names).isdisjoint(_LEADING)
    for name in names:
        values, _, mask, _ = case.operands[name]
        is_shuffled = has_leader and name not in _LEADING
        if values.ndim == 2:
            found[name] = _table(rng, values, mask, is_shuffled)
        else:
            masks = [None] * len(values) if mask is None else mask
            found[name] = [
                _table(rng, own, masks[i], is_shuffled or i > 0) for i, own in enumerate(values)
            ]
    return found
