"""Matches the factors of a product by their labels, along the axes that its subscripts pair."""

from collections.abc import Callable, Hashable, Sequence
from typing import NamedTuple

import numpy as np

from .._optional import is_indexed, is_labelled
from .._typing import Array, Shape
from .columns import Column
from .convert import Operand, operand
from .indexes import Index, positions
from .matching import describe_kept_labels, first_with_labels
from .mode import in_default_mode
from .names import Level, column_names, places_of


class _Axis(NamedTuple):
    """An axis of a Series, a table or a DataArray."""

    owner: Column
    number: int

    @property
    def pandas_index(self) -> Index | None:
        is_own = is_indexed(self.owner) and self.number < self.owner.ndim
        return self.owner.axes[self.number] if is_own else None

    @property
    def columns(self) -> Level | None:
        names = column_names(self.owner)
        return names[self.number - 1] if 0 < self.number <= len(names) else None

    @property
    def dim(self) -> Hashable:
        dim: Hashable = self.owner.dims[self.number]
        return dim

    def words(self) -> Level:
        """Its labels, if they could name columns."""
        labels = self.pandas_index
        if is_labelled(self.owner) and self.dim in getattr(self.owner, "coords", ()):
            labels = self.owner[self.dim].values
        return tuple(labels.tolist()) if labels is not None and labels.dtype.kind in "OUT" else ()


def _labelled_axes(x: object, ndim: int) -> dict[int, _Axis]:
    item, depth = first_with_labels(x)
    axes = {i: _Axis(item, i - depth) for i in range(depth, ndim) if item is not None}
    return {
        i: axis
        for i, axis in axes.items()
        if is_labelled(item) or axis.pandas_index is not None or axis.columns is not None
    }


def _positions(wanted: _Axis, held: _Axis) -> Array | list[int] | None:
    """None if they match by position. They are not both xarray's."""
    if wanted.pandas_index is not None and held.pandas_index is not None:
        place = "the columns" if wanted.number else "the index"
        found = positions(wanted.pandas_index, held.pandas_index, place)
        return None if isinstance(found, slice) else found
    if wanted.columns is None and held.columns is None:
        raise TypeError(
            "the labels of pandas cannot be matched to those of xarray; make a DataArray of both"
        )
    ours, theirs = (x.columns or x.words() for x in (wanted, held))
    if None in (wanted.columns, held.columns) and set(ours).isdisjoint(theirs):
        return None
    return places_of(ours, theirs, may_have_more=True)


def _each_item(x: object, change: Callable[[Column], object]) -> object:
    if isinstance(x, Sequence):
        return [_each_item(item, change) for item in x]
    return change(x) if is_labelled(x) else x


def _at_coordinates(x: object, pairs: list[tuple[_Axis, _Axis]]) -> object:
    """``x`` at the labels of one other DataArray, along the dimensions that are paired."""
    from .labels import at_labels_along

    for wanted, held in pairs:
        if wanted.dim != held.dim:
            raise ValueError(
                f"the product pairs the dimensions {wanted.dim!r} and {held.dim!r}, but the first "
                f"operand only has {wanted.owner.dims} and the other {held.owner.dims}; transpose "
                "or rename one, or to match by position pass its .data"
            )
    dims = [held.dim for _, held in pairs]
    return _each_item(x, lambda item: at_labels_along(pairs[0][0].owner, item, dims))


def _taken(x: Operand, axis: int, places: Array | list[int]) -> Operand:
    index: tuple[slice | Array, ...] = (*[slice(None)] * axis, np.asarray(places, np.intp))
    return x.rearranged(lambda array: array[index])


@in_default_mode
def matched_factors(
    given: Sequence[object], factors: Sequence[Operand], terms: Sequence[Shape], kept: int
) -> tuple[list[Operand], str]:
    """Along each axis, the first operand that has labels sets their order for the later ones.

    ``factors`` are the operands as read, and ``terms`` has the axis of the product for each of
    their own. Also returns what ranks must agree on: the labels of the first ``kept`` axes.
    """
    leaders: dict[int, tuple[int, _Axis]] = {}
    found, described = [], ""
    for number, (x, factor, term) in enumerate(zip(given, factors, terms, strict=True)):
        axes = _labelled_axes(x, len(term))
        followers = {i: leaders[term[i]] for i in axes if term[i] in leaders}
        skipped = tuple(i for i, axis in enumerate(term) if axis >= kept or i in followers)
        described += describe_kept_labels(x, skipped)
        by_name = [i for i in followers if is_labelled(followers[i][1].owner)]
        by_name = [i for i in by_name if is_labelled(axes[i].owner)]
        own, arranged = x, factor
        for leader in sorted({followers[i][0] for i in by_name}):
            pairs = [(followers[i][1], axes[i]) for i in by_name if followers[i][0] == leader]
            own = _at_coordinates(own, pairs)
            arranged = operand(own, lazy=True)
        for i in followers.keys() - by_name:
            if (places := _positions(followers[i][1], axes[i])) is not None:
                arranged = _taken(arranged, i, places)
        found.append(arranged)
        for i, axis in axes.items():
            leaders.setdefault(term[i], (number, axis))
    return found, described
