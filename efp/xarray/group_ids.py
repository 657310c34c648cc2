"""From labels to the ids of groups, by xarray's groupers, here or across ranks."""

import copy
import functools
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr
from xarray.groupers import BinGrouper, Grouper, Resampler, TimeResampler, UniqueGrouper

from .._operands.ids import renumbered
from .._operands.indexes import has_long_integers, in_native_order
from .._operands.mode import in_default_mode
from .._ranks import ALONE, AnyRanks
from .._run.dask_planning import plans_queries
from .._typing import Array
from .call import Data
from .coordinates import Coordinates, coordinates_of, indexed
from .fields import coordinate, matched
from .rules import map_chunks

_SAMPLES = "__efp_samples__"  # a dimension of labels taken out of their places


class GroupAxis(NamedTuple):
    """What one grouper makes. An id of -1 is in no group."""

    name: Hashable
    size: int
    ids: xr.Variable
    coords: Coordinates
    is_occupied: Array | None  # for each group, where the grouper has the last word on that


def _cut_options(grouper: BinGrouper) -> dict[str, object]:
    """Those of ``pandas.cut`` that decide which bin a label is in."""
    return {x: getattr(grouper, x) for x in ("bins", "right", "include_lowest", "duplicates")}


@in_default_mode
def _floats_in_same_bins(edges: Array, integers: Array) -> Array:
    """An integer that rounds onto an edge goes to the next float on its own side of that."""
    floats = np.array(integers, np.float64)
    on_edge = np.isin(floats, edges)
    rounded = floats[on_edge]
    sides = np.sign(integers[on_edge].astype(object) - np.array(list(map(int, rounded)), object))
    floats[on_edge] = moved = np.nextafter(rounded, rounded + sides.astype(float) * abs(rounded))
    if np.isin(moved[sides != 0], edges).any():
        raise ValueError("the edges of a bin are neighbouring floats; give them as integers")
    return floats


def _safe_to_cut(labels: xr.DataArray, grouper: BinGrouper) -> xr.DataArray:
    """pandas rounds integers to compare them with float edges, which may change their bin."""
    if labels.dtype.kind not in "iu" or not np.ndim(grouper.bins):
        return labels
    bins = pd.Index(grouper.bins)
    edges = np.asarray(bins.left.append(bins.right) if isinstance(bins, pd.IntervalIndex) else bins)
    if edges.dtype.kind != "f" or not ((abs(edges) >= 2.0**53) & (abs(edges) <= 2.0**64)).any():
        return labels
    values = labels.values if labels.chunks is None else labels.data
    floats = map_chunks(functools.partial(_floats_in_same_bins, edges[np.isfinite(edges)]), values)
    return xr.DataArray(floats, dims=labels.dims, name=labels.name, attrs=labels.attrs)


@in_default_mode
def _ids_of_chunk(grouper: Grouper, labels: Array) -> Array:
    """xarray's own tasks would compare numbers in the mode of the thread that runs them."""
    flat = np.asarray(labels).ravel()
    if not flat.size:
        ids = flat
    elif isinstance(grouper, BinGrouper):  # whose factorize refuses labels that are all outside
        bins = pd.cut(flat, labels=False, **_cut_options(grouper))
        ids = bins.codes if isinstance(bins, pd.Categorical) else np.nan_to_num(bins, nan=-1)
    else:
        ids = copy.copy(grouper).factorize(xr.DataArray(flat, name="labels")).codes.data
    return ids.astype(np.intp).reshape(labels.shape)


def _factorized(labels: xr.DataArray, grouper: Grouper) -> GroupAxis:
    if not labels.size:
        raise ValueError(f"{labels.name} has no labels, or only missing ones")
    encoded = copy.deepcopy(grouper).factorize(labels)  # a grouper keeps what it last saw
    (name,) = encoded.unique_coord.dims
    coords, index = encoded.coords.to_dataset(), encoded.full_index
    if encoded.unique_coord.size != index.size:
        coords = coords.reindex({name: index.rename(name)})
    is_occupied = index.isin(encoded.unique_coord.data) if isinstance(grouper, Resampler) else None
    ids = encoded.codes.variable.to_base_variable()
    is_lazy_number = labels.chunks is not None and labels.dtype.kind in "iuf"
    if is_lazy_number and type(grouper) in (BinGrouper, UniqueGrouper):
        of_chunk = functools.partial(_ids_of_chunk, copy.deepcopy(grouper))
        ids = xr.Variable(labels.dims, map_chunks(of_chunk, labels.data))
    return GroupAxis(name, index.size, ids, coordinates_of(coords.coords), is_occupied)


def _through_samples(
    labels: xr.DataArray, grouper: Grouper, samples: pd.Index, places: Array
) -> GroupAxis:
    """Groups the ``samples``, among which each label has its place, or -1."""
    stand_in = xr.DataArray(xr.Variable(_SAMPLES, samples, labels.attrs), name=labels.name)
    if isinstance(samples, pd.MultiIndex):
        stand_in = xr.Coordinates.from_pandas_multiindex(samples, labels.name)[labels.name]
    axis = _factorized(stand_in, grouper)
    *overlaps, _ = axis.ids.dims  # seasons that overlap have several ids for a label
    table = np.pad(axis.ids.data, [(0, 0)] * len(overlaps) + [(0, 1)], constant_values=-1)
    ids = table.take(places.reshape(labels.shape), axis=-1)
    return axis._replace(ids=xr.Variable((*overlaps, *labels.dims), ids))


def _flat_index(labels: xr.DataArray) -> pd.Index:
    return labels.to_index() if labels.ndim == 1 else pd.Index(labels.values.ravel())


def _joined(parts: list[pd.Index]) -> pd.Index:
    """An empty part has no say in the dtype."""
    parts = [x for x in parts if len(x)] or parts[:1]
    joined = functools.reduce(lambda a, b: a.append(b), parts)
    if joined.dtype.kind == "f" and any(map(has_long_integers, parts)):
        raise ValueError("the labels are floats on some ranks, and too large for floats on others")
    return joined


def _bins_across(labels: xr.DataArray, grouper: BinGrouper, ranks: AnyRanks) -> GroupAxis:
    """A number of bins follows from each rank's extremes. Given bins need one label inside."""
    flat = _flat_index(labels)
    own, places, telling = flat, np.arange(len(flat)), flat.dropna()
    if len(telling) and np.ndim(grouper.bins) == 0:
        telling = telling[[telling.argmin(), telling.argmax()]]
    elif len(telling):
        places, met = pd.factorize(pd.cut(flat, labels=False, **_cut_options(grouper)))
        members = np.zeros(len(met) + 1, np.intp)  # one label stands for each bin
        members[places] = np.arange(len(flat))
        own = flat[members[:-1]]
        telling = (own if len(own) else telling)[:1]
    samples = _joined([own, *ranks.allgather(f"the bins of {labels.name!r}", telling)])
    return _through_samples(labels, grouper, samples, places)


def _labels_across(labels: xr.DataArray, grouper: Grouper, ranks: AnyRanks) -> GroupAxis:
    flat = _flat_index(labels)
    places, own = flat.factorize()
    own = own.set_names(flat.names)
    everyone = _joined(ranks.allgather(f"the labels of {labels.name!r}", own))
    samples = everyone.unique().sort_values()
    places = np.append(samples.get_indexer(own), -1)[places]
    return _through_samples(labels, grouper, samples, places)


def labels_of(data: Data, key: object, ranks: AnyRanks) -> xr.DataArray:
    if isinstance(key, Hashable):
        return coordinate(data, key, ranks)
    if not isinstance(key, xr.DataArray | xr.Variable):
        raise TypeError(
            f"group must be a DataArray or a name, not {type(key).__name__}; name its dimensions "
            "with xr.DataArray(labels, dims=...)"
        )
    labels = key if isinstance(key, xr.DataArray) else xr.DataArray(key)
    if labels.name in data.xindexes and labels.variable.equals(data[labels.name].variable):
        return data[labels.name]  # with its index, which matching would drop
    found = matched([data], labels, "group")
    return found if labels.name else found.rename("group")


def _axis_of(
    labels: xr.DataArray, groups: Array | pd.Index, ids: Array, is_occupied: Array | None
) -> GroupAxis:
    coords = indexed(labels.name, xr.Variable([labels.name], groups, labels.attrs))
    ids_by_dim = xr.Variable(labels.dims, ids)
    return GroupAxis(labels.name, len(groups), ids_by_dim, coords, is_occupied)


def _of_close_integers(labels: xr.DataArray) -> GroupAxis | None:
    """Such labels, as months are, need no hashing."""
    values = labels.data
    if (
        type(values) is not np.ndarray
        or values.dtype.kind != "i"
        or not (values.ndim and values.size)
    ):
        return None
    least = int(values.min())
    if (span := int(values.max()) - least) > 8 * values.size:
        return None
    met, ids = renumbered(np.subtract(values, least, dtype=np.intp), span)
    return _axis_of(labels, (met + least).astype(values.dtype), ids, None)


def _of_periods(labels: xr.DataArray, grouper: TimeResampler) -> GroupAxis | None:
    """xarray asks pandas for more than the size of each period."""
    is_usual = labels.ndim == 1 and labels.size and isinstance(grouper.freq, str)
    if not (is_usual and isinstance(labels.dtype, np.dtype) and labels.dtype.kind == "M"):
        return None
    times = labels.to_index()
    if not times.is_monotonic_increasing:
        return None
    options = {x: getattr(grouper, x) for x in ("freq", "closed", "label", "origin", "offset")}
    sizes = pd.Series(np.zeros(len(times), bool), times).groupby(pd.Grouper(**options)).count()
    counts = sizes.to_numpy()
    return _axis_of(labels, sizes.index, np.repeat(np.arange(len(counts)), counts), counts > 0)


def _axis_alone(labels: xr.DataArray, grouper: Grouper) -> GroupAxis:
    if type(grouper) is TimeResampler and (axis := _of_periods(labels, grouper)):
        return axis
    if type(grouper) is UniqueGrouper and labels.dims != (labels.name,) and labels.chunks is None:
        if grouper.labels is None and (axis := _of_close_integers(labels)):
            return axis
        # The grouper loops over its labels in Python, so it gets only the distinct ones.
        places, samples = _flat_index(labels).factorize()
        if len(samples):
            return _through_samples(labels, grouper, samples, places)
    return _factorized(labels, grouper)


@in_default_mode
def group_axis(data: Data, key: object, grouper: Grouper, ranks: AnyRanks) -> GroupAxis:
    """``key`` is the labels, or their name."""
    if not isinstance(grouper, Grouper):
        raise TypeError(
            f"the grouper of {key!r} must be one of xarray.groupers, not {grouper!r}; for a "
            "frequency use .efp.resample, and for bins .efp.groupby_bins"
        )
    labels = in_native_order(labels_of(data, key, ranks))
    if plans_queries() and labels.chunks is not None:
        raise NotImplementedError("xarray's groupers cannot take these lazy labels")
    if isinstance(grouper, BinGrouper):
        labels = _safe_to_cut(labels, grouper)
    if ranks is ALONE:
        axis = _axis_alone(labels, grouper)
    elif labels.chunks is not None:
        raise TypeError(f"the labels {labels.name!r} are lazy; compute them to use comm=")
    elif isinstance(grouper, BinGrouper):
        axis = _bins_across(labels, grouper, ranks)
    else:
        axis = _labels_across(labels, grouper, ranks)
    is_bare_dimension = isinstance(key, Hashable) and key in data.dims and key not in data.coords
    if is_bare_dimension and isinstance(grouper, UniqueGrouper):
        return axis._replace(coords=Coordinates({}, {}))
    return axis


def combined_ids(axes: list[GroupAxis]) -> xr.Variable:
    """The place of each element in the product of several groupers' groups."""
    ids = axes[0].ids
    for axis in axes[1:]:
        inside = (ids >= 0) & (axis.ids >= 0)
        ids = (ids.astype(np.intp) * axis.size + axis.ids).where(inside, -1)
    return ids
