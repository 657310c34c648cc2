"""Recognises the objects of optional libraries, without importing any of them."""

import sys

_STORED = "pass its stored values, or make it dense with .{}()"
_LOAD = "it would be loaded whole; call .{}() first"
_REFUSED = [
    ("scipy.sparse", ("sparray", "spmatrix"), _STORED.format("toarray")),
    ("sparse", ("SparseArray",), _STORED.format("todense")),
    ("polars", ("LazyFrame",), _LOAD.format("collect")),
    ("polars", ("Expr",), "it holds no values; pass the column that it selects"),
    ("pyarrow", ("RecordBatchReader",), _LOAD.format("read_all")),
    ("pyarrow.dataset", ("Dataset", "Scanner"), _LOAD.format("to_table")),
    (
        "xarray",
        ("Dataset", "DataTree"),
        "pass one variable, or use the .efp accessor that `import efp.xarray` adds to a Dataset",
    ),
]


def is_instance(value: object, module: str, *names: str) -> bool:
    """``isinstance`` for a class of a module that efp does not import."""
    loaded = sys.modules.get(module)
    return loaded is not None and any(isinstance(value, getattr(loaded, n, ())) for n in names)


def is_lazy(value: object) -> bool:
    return is_instance(value, "dask.array", "Array")


def is_labelled(value: object) -> bool:
    """Whether it has xarray's named dimensions."""
    return is_instance(value, "xarray", "DataArray", "Variable")


def is_indexed(value: object) -> bool:
    """Whether it has pandas' labels."""
    return is_instance(value, "pandas", "Series", "DataFrame")


def refusal(value: object, reason: str) -> TypeError:
    kind = type(value)
    return TypeError(f"efp cannot take a {kind.__module__}.{kind.__qualname__}: {reason}")


def check_convertible(value: object) -> None:
    """Raise if ``numpy.asarray`` would make ``value`` dense, compute it or lose its nulls."""
    for module, names, reason in _REFUSED:
        if is_instance(value, module, *names):
            raise refusal(value, reason)
    kind = type(value)
    if hasattr(kind, "__dask_graph__") and not hasattr(kind, "__array_function__"):  # as pint has
        remedy = ", or stay lazy with .to_dask_array()" * hasattr(kind, "to_dask_array")
        raise refusal(value, _LOAD.format("compute") + remedy)
    if hasattr(kind, "__arrow_c_stream__") or hasattr(kind, "__arrow_c_array__"):
        raise refusal(
            value, "its nulls would be lost; pass it through pyarrow.table or pyarrow.chunked_array"
        )
