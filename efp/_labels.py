"""Operands that carry xarray's labels: matched by name, and compared between ranks."""

import hashlib
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr

from ._inputs import is_labelled


def check_aligned(*objects: Any) -> None:
    """Raise unless shared dimensions have the same lengths and labels, in the same order."""
    arrays = (xr.DataArray(x) if isinstance(x, xr.Variable) else x for x in objects)
    xr.align(*arrays, join="exact", copy=False)


def along(x: Any, dims: Sequence[Hashable]) -> Any:
    """The data of ``x`` with one axis for each of ``dims``, of length one where it has none."""
    if x.dims == tuple(dims):
        return x.data
    data = x.data.transpose([x.dims.index(dim) for dim in dims if dim in x.dims])
    return data[tuple(slice(None) if dim in x.dims else None for dim in dims)]


def laid_like(a: Any, x: Any) -> Any:
    """The data of the labelled ``x``, arranged so that it broadcasts by name to ``a``."""
    if x.ndim == 0:
        return x.data
    if not is_labelled(a):
        raise TypeError(
            f"an operand has the dimensions {x.dims}, but the data has no labels to match them "
            "to; pass the data as a DataArray too, or that operand's .data to match by position"
        )
    if not set(x.dims) <= set(a.dims):
        raise ValueError(
            f"an operand has the dimensions {x.dims}, but the data only has {a.dims}; put the "
            "operand with more dimensions first in a product, and for weights with a dimension "
            "of their own use the accessor that `import efp.xarray` adds"
        )
    check_aligned(a, x)
    return along(x, a.dims)


def _canonical_bytes(values: Any) -> bytes:
    """Equal values give equal bytes, whatever their width, byte order or unit of time."""
    kind = values.dtype.kind
    if kind == "m":
        values, kind = values / np.timedelta64(1, "s"), "f"
    if kind == "f":
        return np.where(np.isnan(values), np.nan, values + 0).astype("<f8").tobytes()
    if kind in "biu":
        return bytes(values.astype("<i8").tobytes())
    if kind == "M":
        values = np.asarray(np.datetime_as_string(values, unit="auto"))
    return repr(values.tolist()).encode()


def fingerprint(variables: Mapping[Any, Any]) -> str:
    """A digest of names, dimensions and values that is the same in every process."""
    digest = hashlib.blake2b(digest_size=8)
    for name in sorted(variables, key=str):
        variable = variables[name]
        digest.update(repr((str(name), variable.dims, variable.shape)).encode())
        digest.update(_canonical_bytes(variable.values))
    return digest.hexdigest()
