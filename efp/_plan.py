"""What a statistic tells the runners. They know nothing else of it.

A plan is an immutable value that can be pickled, since Dask sends it to its workers.
"""

from typing import NamedTuple, Protocol, Self, TypeAlias, TypeVar

from ._operands.inputs import Inputs
from ._ranks import Ranks
from ._typing import Array, DType, Rounded, Shape


class NewAxis(NamedTuple):
    """An axis of the result that the input lacks. Only Dask allows NaN, for an unknown length."""

    length: int


#: For each axis of the result, the input's axis that it keeps, or a new one.
Layout: TypeAlias = tuple[int | NewAxis, ...]


def reduced_layout(ndim: int, axes: Shape, keepdims: bool) -> Layout:
    return tuple([NewAxis(1) if i in axes else i for i in range(ndim) if keepdims or i not in axes])


def result_shape(layout: Layout, shape: Shape) -> Shape:
    return tuple([axis.length if isinstance(axis, NewAxis) else shape[axis] for axis in layout])


class Partial(Protocol):
    """What one piece of the input contributes. It can be pickled, and knows its size in bytes."""

    def merged(self, other: Self) -> Self:
        """A new one for both pieces. If one axis is reduced, ``other`` is the next along it."""

    def across(self, ranks: Ranks, call: str, is_last: bool) -> Self:
        """The one for all ranks' pieces, by exchanges that agree on ``call``."""


class Carry(Protocol):
    """What one piece of a line hands on to the pieces after it."""

    def merged(self, other: Self) -> Self:
        """A new one for both pieces, of which ``other`` is the later."""

    def before(self, ranks: Ranks, call: str) -> Self:
        """The one for the pieces of all earlier ranks."""


_Partial = TypeVar("_Partial", bound=Partial)
_Carry = TypeVar("_Carry", bound=Carry)


class _Described(Protocol):
    @property
    def axes(self) -> Shape:
        """Those of the input that are reduced or scanned, and so may be split between ranks."""

    def signature(self) -> str:
        """The name and then the options, on which ranks must agree. The runner adds the shape."""


class Plan(_Described, Protocol[_Partial]):
    """A reduction. It may also have ``direct(inputs, out)``, which is ``finish(partial(inputs))``
    done faster, and may write into ``out`` if that is not None and has the plan's dtype. One with
    groups may have ``narrowed(band)``, which is the plan for a range of them. A product may have
    ``sides``: the kept axes of its rows, and those of its columns. ``fewest_elements`` is how many
    an output needs, if one is not enough.
    """

    @property
    def layout(self) -> Layout: ...

    @property
    def dtype(self) -> DType | None:
        """The result's, or None if it is not an array and so cannot be made in parts."""

    @property
    def masks_empty_outputs(self) -> bool:
        """Whether masked input gives a masked result."""

    def partial(self, inputs: Inputs) -> _Partial: ...

    def finish(self, partial: _Partial) -> object:
        """Values in the layout's shape, or a pair of those and where nothing contributed."""


class ScanPlan(_Described, Protocol[_Carry]):
    """A statistic with outputs all along its axes."""

    @property
    def flattens(self) -> bool:
        """Whether several axes are taken as one line. If not, no carry crosses them."""

    @property
    def dtype(self) -> DType: ...

    def shape_for(self, shape: Shape) -> Shape:
        """The result's."""

    def carry(self, inputs: Inputs) -> _Carry: ...

    def apply(self, inputs: Inputs, before: _Carry | None, out: Array | None) -> object:
        """The outputs of a piece, as ``Plan.finish`` gives them. It may write into ``out``."""


class WindowPlan(_Described, Protocol):
    """A statistic of the neighbours of each element along one axis.

    If its windows differ in length, it also has ``cut(start, stop)``, which is the plan for those
    outputs alone, and ``across(ranks, call)``, which is the plan once this piece follows those of
    the earlier ranks. Its ``apply`` then makes all of its outputs.
    """

    @property
    def dtype(self) -> DType: ...

    @property
    def dtype_was_given(self) -> bool: ...

    @property
    def reach(self) -> tuple[int, int]:
        """How many elements before and after its own an output may need; never more after."""

    @property
    def is_trimmed(self) -> bool:
        """Whether outputs that would reach back past the start are left out."""

    def to_dtype(self, dtype: DType) -> Self: ...

    def apply(self, inputs: Inputs, first: int, count: int, out: Rounded | None) -> Rounded:
        """The outputs at ``count`` elements from ``first`` on, in ``out`` if that is given."""
