"""``dot``, which names the axes of ``einsum``."""

from __future__ import annotations

import functools
from typing import cast

import numpy as np
import xarray as xr

from .._operands.mode import in_default_mode
from .._ranks import AnyRanks
from .._stats.matrices import einsum
from .._typing import Array, Comm, DType
from .call import Call, Data, GivenDims
from .fields import Field
from .rules import Method, map_chunks
from .sparse_weights import holds_sparse


@in_default_mode
def _masking_nan(array: Array) -> Array:
    return np.ma.MaskedArray(array, np.isnan(array))


def _zero_if_empty(dtype: DType, sums: Array) -> Array:
    """A masked scalar has no dtype of its own."""
    return np.zeros((), dtype) if sums is np.ma.masked else np.ma.filled(sums, 0)


class _DotCall(Call):
    def compute(self, field: Field, ranks: AnyRanks) -> xr.Variable:
        arrays, method = field.arrays, self.method
        assert arrays.covariate is not None
        assert field.second is not None
        factors = [(arrays.values, field.variable.dims), (arrays.covariate, field.second.dims)]
        if arrays.present is not None:  # only integers of one dimension have nulls
            own = (*field.variable.dims, *field.second.dims)
            factors = [(np.where(arrays.present, x, x.dtype.type(0)), own) for x, _ in factors]
        if method.skips_nan:
            factors = [
                (map_chunks(_masking_nan, x) if x.dtype.kind in "fc" else x, own)
                for x, own in factors
            ]
        if arrays.weights is not None and self.weights is not None:
            factors.append((arrays.weights, self.weights.dims))
        operands: list[Array | list[int]] = []
        for array, own in factors:
            operands.append(array[(*(slice(None) if d in own else 0 for d in field.dims), ...)])
            operands.append([i for i, dim in enumerate(field.dims) if dim in own])
        operands.append([field.dims.index(dim) for dim in field.kept])
        comm = cast("Comm", ranks)
        sums = cast(Array, einsum(*operands, dtype=method.dtype, comm=comm))
        if method.skips_nan:
            dtype = np.dtype(method.dtype or np.result_type(*(x.dtype for x, _ in factors)))
            sums = map_chunks(functools.partial(_zero_if_empty, dtype), sums)
        elif arrays.present is not None:
            sums = method.blanked(sums, arrays, arrays.present, ranks)
        return xr.Variable(field.kept, sums)


class _SparseDotCall(Call):
    def _sort_variables(self, data: xr.Dataset) -> None:
        super()._sort_variables(data)
        self.unchanged.clear()


def dot_call(
    data: Data, method: Method, dim: GivenDims, weights: xr.DataArray | None, ranks: AnyRanks
) -> Call:
    other = method.other
    if not isinstance(other, xr.DataArray):
        raise TypeError(f"the second factor must be a DataArray, not {type(other)}")
    if dim is None:
        dim = [dim for dim in data.dims if dim in other.dims]
    if holds_sparse(weights) or (holds_sparse(other) and weights is not None):
        raise TypeError("dot takes one sparse factor, as the second one, and then no weights")
    if holds_sparse(other):
        return _SparseDotCall(data, method._replace(name="sum", other=None), dim, other, ranks)
    return _DotCall(data, method, dim, weights, ranks)
