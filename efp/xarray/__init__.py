"""``import efp.xarray`` adds the ``.efp`` accessor to ``DataArray``, ``Dataset`` and ``DataTree``.

>>> import xarray as xr
>>> import efp.xarray
>>> xr.DataArray([1e16, 1.0, np.nan, -1e16], dims="x").efp.sum("x").item()
1.0
"""

from .accessor import Accessor, Weighted
from .groups import GroupBy
from .rolling import Rolling
from .tree import TreeAccessor
from .windows import Coarsen

__all__ = ["Accessor", "Coarsen", "GroupBy", "Rolling", "TreeAccessor", "Weighted"]

# xarray pickles the accessor with any object that has used it.
Accessor.__module__ = TreeAccessor.__module__ = __name__
