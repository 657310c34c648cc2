"""What efp will not convert, each with a remedy."""

from collections.abc import Iterable

import numpy as np

from .._optional import is_instance

NO_LAZY_FORM = (
    "there is no lazy form with comm=, in place, or for this argument; compute the Dask array first"
)
LOSES_MEANING = "its units or other meaning would be lost; pass its plain values"
_SPARSE = (
    "a sparse matrix works only as the weights= of a reduction that takes by=, or as one operand "
    "of matmul or dot. Inside a DataArray, it works only as the weights of the .efp accessor, or "
    "as the argument of its dot. Elsewhere pass its stored values, or make it dense with .{}()"
)
_ACCESSOR = "after `import efp.xarray`, put .efp before the method, as in data.efp.groupby(...)"
_COLUMN = "pass the column itself, with by= for groups, or to efp.moving_mean for windows"
_LOAD = "it would be loaded whole; call .{}() first"
_REFUSED = [
    ("scipy.sparse", ("sparray", "spmatrix"), _SPARSE.format("toarray")),
    ("sparse", ("SparseArray",), _SPARSE.format("todense")),
    ("polars", ("LazyFrame",), _LOAD.format("collect")),
    ("polars", ("Expr",), "it holds no values; pass the column that it selects"),
    ("pyarrow", ("RecordBatchReader",), _LOAD.format("read_all")),
    ("pyarrow.dataset", ("Dataset", "Scanner"), _LOAD.format("to_table")),
    ("xarray.core.groupby", ("GroupBy",), _ACCESSOR),
    ("pandas.core.groupby", ("GroupBy",), _COLUMN),
    (
        "xarray",
        ("Dataset", "DataTree"),
        "pass one variable, or use the .efp accessor that `import efp.xarray` adds to a Dataset",
    ),
]


def refusal(value: object, reason: str) -> TypeError:
    kind = type(value)
    return TypeError(f"efp cannot take a {kind.__module__}.{kind.__qualname__}: {reason}")


def remedy_for_object(value: object) -> str:
    """What to add to the refusal of something that NumPy takes for a single object."""
    library = type(value).__module__.partition(".")[0]
    if library == "xarray":
        return f"; {_ACCESSOR}"
    if library == "pandas":
        return f"; {_COLUMN}"
    if value is None:
        return "; mark a missing value with NaN, or use a masked array"
    return "; make a list of it" if isinstance(value, Iterable) else ""


def check_no_unit(value: object) -> None:
    """Text that only describes a variable in a file, as netCDF's attributes do, is no unit."""
    for unit in (getattr(value, "unit", None), getattr(value, "units", None)):
        if unit is not None and (
            isinstance(value, np.ndarray)
            or is_instance(unit, "astropy.units", "UnitBase", "FunctionUnitBase")
        ):
            raise refusal(value, LOSES_MEANING)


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
