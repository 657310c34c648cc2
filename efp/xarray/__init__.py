"""``import efp.xarray`` adds the ``.efp`` accessor to ``DataArray`` and ``Dataset``.

>>> import xarray as xr
>>> import efp.xarray
>>> xr.DataArray([1e16, 1.0, np.nan, -1e16], dims="x").efp.sum("x").item()
1.0
"""

from .accessor import Accessor

__all__ = ["Accessor"]

Accessor.__module__ = __name__  # xarray pickles the accessor with any object that has used it
