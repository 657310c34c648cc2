"""Results of the data's own class, such as uxarray's, which also carry a grid."""

from typing import TypeVar

import xarray as xr

_Result = TypeVar("_Result", xr.DataArray, xr.Dataset)


def in_class_of(data: xr.DataArray | xr.Dataset, result: _Result) -> _Result:
    """Subclasses hand on their state in ``_replace``, by which xarray makes its own results."""
    if type(data) in (xr.DataArray, xr.Dataset):
        return result
    indexes = dict(result.xindexes)
    if isinstance(result, xr.DataArray):
        assert isinstance(data, xr.DataArray)
        coords = dict(result.coords.variables)
        return data._replace(result.variable, coords, result.name, indexes=indexes)
    model = data if isinstance(data, xr.Dataset) else data.to_dataset(name="__efp__")
    variables, coord_names = dict(result.variables), set(result.coords)
    return model._replace(variables, coord_names, dict(result.sizes), result.attrs, indexes, {})


def without_subclass(data: xr.DataArray | xr.Dataset) -> xr.DataArray | xr.Dataset:
    """For ``isel``, in which a subclass may lose its state, or cut its grid."""
    if isinstance(data, xr.DataArray):
        return xr.DataArray(data)
    return xr.Dataset({x: data.variables[x] for x in data.data_vars}, data.coords, data.attrs)
