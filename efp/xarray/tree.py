"""The ``.efp`` accessor of a ``DataTree``."""

import xarray as xr

from .._ranks import AnyRanks
from .call import Call, GivenDims, named_dims, weights_without
from .fields import Dims, Field
from .methods import WithCumsum, WithExtremes
from .rules import Method
from .stand_in import refusing_operators


class _NodeCall(Call):
    reduced_in_tree: Dims = ()

    def may_be_replica(self, field: Field) -> bool:
        return 0 < len(field.arrays.axes) < len(self.reduced_in_tree)


@refusing_operators
class TreeAccessor(WithCumsum[xr.DataTree], WithExtremes[xr.DataTree]):
    """The plain reductions of each node, over those of the dimensions that it has."""

    _kind = "tree"

    def __init__(self, tree: xr.DataTree) -> None:
        self._tree = tree

    @property
    def _data(self) -> xr.DataTree:
        return self._tree

    def _reduce(
        self,
        method: Method,
        dim: GivenDims,
        weights: xr.DataArray | None,
        keep_attrs: bool | None,
        ranks: AnyRanks,
    ) -> xr.DataTree:
        nodes = {path: node.to_dataset() for path, node in self._tree.subtree_with_keys}
        in_tree = dict.fromkeys(d for node in nodes.values() for d in node.dims)
        reduced = named_dims(dim, tuple(in_tree | dict.fromkeys(getattr(weights, "dims", ()))))
        ranks.exchange(f"{method.name} of the nodes {sorted(nodes)}")
        results = {}
        for path, node in sorted(nodes.items()):
            lacks = [d for d in in_tree if d not in node.dims]
            own = weights_without(weights, lacks, reduced, method, path) if node.data_vars else None
            dims = [d for d in reduced if d in node.dims or d in getattr(own, "dims", ())]
            call = _NodeCall(node, method, dims, own, ranks)
            call.reduced_in_tree = reduced
            results[path] = call.result(keep_attrs)
        in_order = {path: results[path] for path in nodes}
        return type(self._tree).from_dict(in_order, name=self._tree.name)


xr.register_datatree_accessor("efp")(TreeAccessor)
