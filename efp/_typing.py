"""The names of types in efp's signatures."""

from collections.abc import Callable, Hashable
from typing import (
    TYPE_CHECKING,
    Any,
    Concatenate,
    ParamSpec,
    Protocol,
    TypeAlias,
    TypeVar,
    cast,
    overload,
)

import numpy as np
from numpy.typing import ArrayLike as ArrayLike
from numpy.typing import DTypeLike as DTypeLike
from numpy.typing import NDArray

if TYPE_CHECKING:
    from dask.array.core import Array as DaskArray
    from mpi4py.MPI import Comm, Datatype
else:  # the libraries are optional
    Comm = DaskArray = Datatype = object

__all__ = ["Comm", "DaskArray", "Datatype"]

Array: TypeAlias = NDArray[Any]
DType: TypeAlias = np.dtype[Any]
Shape: TypeAlias = tuple[int, ...]
Axis: TypeAlias = int | tuple[int, ...] | None
Number: TypeAlias = np.number[Any] | np.bool_
#: An array, masked if the input was, or a scalar if no axis is left.
Result: TypeAlias = Array | Number
#: What the engine returns: values, or values and where nothing contributed.
Rounded: TypeAlias = Result | tuple[Array, Array]


class _Ranges(Protocol):
    """``Blocks``, which this module comes before."""

    @property
    def displs(self) -> NDArray[np.intp]: ...


Where: TypeAlias = ArrayLike | _Ranges


class Sparse(Protocol):
    """A sparse array of SciPy or pydata/sparse."""

    @property
    def nnz(self) -> int: ...


#: What a reduction that takes ``by`` takes as weights, and ``matmul`` and ``dot`` as a factor.
DenseOrSparse: TypeAlias = ArrayLike | Sparse


# These are protocols, since a class of a library that is not installed would match everything.
class Lazy(Protocol):
    """A Dask array."""

    @property
    def numblocks(self) -> object: ...
    def __dask_graph__(self) -> object: ...


class Labelled(Protocol):
    """A ``DataArray``, which may or may not hold a Dask array."""

    @property
    def dims(self) -> tuple[Hashable, ...]: ...
    def __dask_graph__(self) -> object: ...


_Options = ParamSpec("_Options")
_InMemory = TypeVar("_InMemory", covariant=True)
_OnDask = TypeVar("_OnDask", covariant=True)
_Factor = TypeVar("_Factor", contravariant=True)


class _Statistic(Protocol[_Options, _InMemory, _OnDask]):
    @overload
    def __call__(
        self, a: Labelled, *args: _Options.args, **kwargs: _Options.kwargs
    ) -> _InMemory | _OnDask: ...
    @overload
    def __call__(self, a: Lazy, *args: _Options.args, **kwargs: _Options.kwargs) -> _OnDask: ...
    @overload
    def __call__(
        self, a: ArrayLike, *args: _Options.args, **kwargs: _Options.kwargs
    ) -> _InMemory: ...


def lazy_on_dask(
    function: Callable[Concatenate[ArrayLike, _Options], Result],
) -> _Statistic[_Options, Result, DaskArray]:
    """Gives a function of ``a`` the overloads that say so, and does nothing else."""
    return cast("_Statistic[_Options, Result, DaskArray]", function)


def lazy_totals_on_dask(
    function: Callable[Concatenate[ArrayLike, _Options], tuple[Array, Array]],
) -> _Statistic[_Options, tuple[Array, Array], tuple[DaskArray, Array]]:
    """The same for a histogram, whose edges are never lazy."""
    return cast("_Statistic[_Options, tuple[Array, Array], tuple[DaskArray, Array]]", function)


class _OfPairs(Protocol[_Options, _InMemory, _OnDask]):
    @overload
    def __call__(
        self, x: Labelled, y: ArrayLike, *args: _Options.args, **kwargs: _Options.kwargs
    ) -> _InMemory | _OnDask: ...
    @overload
    def __call__(
        self, x: ArrayLike, y: Labelled, *args: _Options.args, **kwargs: _Options.kwargs
    ) -> _InMemory | _OnDask: ...
    @overload
    def __call__(
        self, x: Lazy, y: ArrayLike, *args: _Options.args, **kwargs: _Options.kwargs
    ) -> _OnDask: ...
    @overload
    def __call__(
        self, x: ArrayLike, y: Lazy, *args: _Options.args, **kwargs: _Options.kwargs
    ) -> _OnDask: ...
    @overload
    def __call__(
        self, x: ArrayLike, y: ArrayLike, *args: _Options.args, **kwargs: _Options.kwargs
    ) -> _InMemory: ...


def lazy_pair_on_dask(
    function: Callable[Concatenate[ArrayLike, ArrayLike, _Options], Result],
) -> _OfPairs[_Options, Result, DaskArray]:
    """The same for a function of ``x`` and ``y``."""
    return cast("_OfPairs[_Options, Result, DaskArray]", function)


class _OfFactors(Protocol[_Factor, _Options, _InMemory, _OnDask]):
    @overload
    def __call__(
        self, a: Labelled, b: _Factor, *args: _Options.args, **kwargs: _Options.kwargs
    ) -> _InMemory | _OnDask: ...
    @overload
    def __call__(
        self, a: _Factor, b: Labelled, *args: _Options.args, **kwargs: _Options.kwargs
    ) -> _InMemory | _OnDask: ...
    @overload
    def __call__(
        self, a: Lazy, b: _Factor, *args: _Options.args, **kwargs: _Options.kwargs
    ) -> _OnDask: ...
    @overload
    def __call__(
        self, a: _Factor, b: Lazy, *args: _Options.args, **kwargs: _Options.kwargs
    ) -> _OnDask: ...
    @overload
    def __call__(
        self, a: _Factor, b: _Factor, *args: _Options.args, **kwargs: _Options.kwargs
    ) -> _InMemory: ...


def lazy_product_on_dask(
    function: Callable[Concatenate[_Factor, _Factor, _Options], Result],
) -> _OfFactors[_Factor, _Options, Result, DaskArray]:
    """The same for a function of ``a`` and ``b``."""
    return cast("_OfFactors[_Factor, _Options, Result, DaskArray]", function)
