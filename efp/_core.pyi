"""The C extension. It trusts the Python layer to pass arrays of the kinds named here."""

from collections.abc import Callable, Container
from types import ModuleType
from typing import Any, Final, Protocol, Self, TypeAlias, TypeVar, final, type_check_only

import numpy as np
from _typeshed import structseq
from numpy.typing import NDArray
from typing_extensions import Buffer, disjoint_base

from ._typing import Comm
from ._typing import Rounded as _Rounded

_T = TypeVar("_T")

_Array: TypeAlias = NDArray[Any]
_Shape: TypeAlias = tuple[int, ...]
_Variables: TypeAlias = _Array | tuple[_Array, _Array]  # the values, or those and the covariate
# Boolean masks, each with whether True leaves an element out; and a Placement of blocks to keep.
_Blocks: TypeAlias = tuple[NDArray[np.intp], int, _Shape]
_Masks: TypeAlias = tuple[tuple[_Array, bool], ...]
# Keys, the number of groups, and the edges of their bins unless the keys are ids. With these,
# reduce and accumulate put an axis of groups for the first reduced one, and take no `out`.
# Keys, the number of groups, and any edges. A fourth item has the group of each id and of one more.
_Groups: TypeAlias = (
    tuple[_Array, int, NDArray[np.float64] | None] | tuple[_Array, int, None, NDArray[np.uint32]]
)
# The starts of a sparse matrix's rows, its columns and entries, and the number of groups. A table
# may give the group of each row. The weights then give only their dtype.
_Matrix: TypeAlias = (
    tuple[_Array, _Array, _Array, int] | tuple[_Array, _Array, _Array, int, NDArray[np.uint32]]
)
_Selection: TypeAlias = (
    tuple[_Masks, _Blocks | None]
    | tuple[_Masks, _Blocks | None, _Groups]
    | tuple[_Masks, None, None, _Matrix]
    | None
)
# dtype, ddof, min_count, and the initial value's two parts, each as a sum of two doubles.
_Rounding: TypeAlias = tuple[np.dtype[Any], float, float, tuple[float, ...], bool, float, float]

DIGITS: Final[int]
PREC_WIDTH: Final[int]
TRANSPORT_WIDTH: Final[int]
MAX_RANKS: Final[int]
IS_CHECKING: Final[int]
MAX_SHARED_IDS: Final[int]

# An operation is one form with any flags: see efp/_operation.py.
TOTAL: Final[int]
TRIPLE_TOTAL: Final[int]
MEAN: Final[int]
VARIANCE: Final[int]
STD: Final[int]
NORM: Final[int]
COVARIANCE: Final[int]
CORRELATION: Final[int]
REGRESSION: Final[int]  # its result has the fields slope and intercept
SKEWNESS: Final[int]
KURTOSIS: Final[int]
RMSE: Final[int]
COMPUTE_ADDRESS: Final[int]
LAST_STATUS: Final[int]
SKIP_NAN: Final[int]
CONJUGATE: Final[int]
NARROW_INTEGERS: Final[int]
ZERO_WEIGHT_RAISES: Final[int]
UNBIASED: Final[int]
PEARSON: Final[int]
SQUARES_WEIGHTS: Final[int]
TIMES_WEIGHT: Final[int]
WEIGHTED: Final[int]
COUNTED: Final[int]
MASKED: Final[int]
OF_VECTORS: Final[int]
UNROUNDED: Final[int]
CUMULATIVE: Final[int]

# Quantities: see efp/_totals/planes.py.
SUM_REAL: Final[int]
SUM_IMAG: Final[int]
SQUARES: Final[int]
WEIGHT_REAL: Final[int]
WEIGHT_IMAG: Final[int]
COUNT: Final[int]
PRODUCTS: Final[int]
PLANES_PER_QUANTITY: Final[int]
PLANES: Final[int]

KIND_COMPLEX: Final[int]
KIND_MOMENTS: Final[int]
KIND_PARTIAL: Final[int]

ALL_RANKS: Final[int]
UP_TO_THIS_RANK: Final[int]
BEFORE_THIS_RANK: Final[int]
IALLREDUCE_TOTALS: Final[int]
MAX_CAPACITY: Final[int]

class RankError(RuntimeError): ...
class MismatchError(ValueError): ...
class TransportError(ValueError): ...

@final
class Totals:
    def __new__(cls, count: int, /) -> Totals: ...
    def __len__(self) -> int: ...
    def __sizeof__(self) -> int: ...
    def copy(self) -> Totals:
        """This costs nothing until one of the two is changed."""
    def negated(self) -> Totals: ...
    def plus(self, other: Totals, sign: int = ..., /) -> Totals: ...
    def without(self, part: Totals, /) -> Totals:
        """The totals before ``part`` was added, its poison included."""
    def gather(self, index: NDArray[np.intp], /) -> Totals: ...
    def sum_along(self, terms: int, inner: int, /) -> Totals:
        """The sums along the middle axis of the shape ``(-1, terms, inner)``."""
    def outer(self, other: Totals, /) -> Totals:
        """New totals: each finite sum times each of the real ones of ``other``, in C order."""
    def add_array(self, values: _Array, sign: int, /) -> bool:
        """Add each of the contiguous values to its own total, or change nothing and give False."""
    def scatter(self, index: NDArray[np.intp], values: Totals, /) -> None: ...
    def copy_planes(
        self,
        to_plane: int,
        to: int,
        values: Totals,
        from_plane: int,
        start: int,
        count: int,
        planes: int,
        /,
    ) -> None: ...
    def split(self) -> list[Totals]: ...
    def equals(self, other: Totals, /) -> NDArray[np.bool_]: ...
    def digits(self, plane: int, index: int, /) -> tuple[int, tuple[int, ...]]:
        """The place of the lowest digit, and the digits from there up."""
    def set_digits(self, plane: int, index: int, low: int, digits: list[int], /) -> None: ...
    def to_bytes(self, kind: int, shape: _Shape, /) -> bytes: ...
    def to_transport(self, ranks: int, /) -> NDArray[np.float64]: ...

def join(scalars: list[Totals], /) -> Totals: ...
def from_bytes(data: Buffer, /) -> tuple[Totals, int, _Shape]: ...
def from_transport(buffer: _Array, /) -> Totals: ...
def error_for(status: int, /) -> Exception: ...
def configure(kernel: str | None, count_threads: Callable[[], int], /) -> None: ...
def use_small_pieces(wanted: bool, /) -> None:
    """For tests: share small inputs among threads, tiles and messages, as large ones are."""

def set_switches(off: Container[str], is_counting: bool, /) -> None:
    """For tests and benchmarks: switch the named optional loops off, and clear all counters."""

def counted_loops() -> list[tuple[str, bool, int]]:
    """Each loop's name, whether it is optional, and how often it was taken."""

def call_in_default_mode(function: Callable[[], _T], /) -> _T:
    """With rounding to nearest, and subnormals that are not flushed to zero."""

def kernel() -> str: ...
def has_kernel(name: str, /) -> bool: ...
def default_dtype(
    operation: int, values: np.dtype[Any], weights: np.dtype[Any] = ..., /
) -> np.dtype[Any]: ...
def reduced_axes(operation: int, axis: object, ndim: int, /) -> _Shape: ...
def planes_for(operation: int, /) -> int: ...

# Under MASKED, reduce, round and scan return the values and a mask. `out` must be contiguous,
# aligned and native, with the rounding's dtype. A call that fills it cannot be interrupted.
def reduce(
    operation: int,
    values: _Variables,
    weights: _Array | None,
    axis: object,
    keepdims: object,
    selection: _Selection,
    rounding: _Rounding | None,
    out: _Array | None,
    /,
) -> _Rounded: ...

@type_check_only
class _ShortCut(Protocol):
    def __call__(
        self,
        operation: int,
        a: object,
        axis: object,
        keepdims: object,
        where: object,
        weights: object,
        comm: object,
        window_or_by: object = ...,
        groups: object = ...,
        /,
    ) -> Any:
        """The result or None. For UNROUNDED: totals, their shape, and whether they are complex.

        A REGRESSION gives the slopes and the intercepts. A window is a length, or a tuple of the
        arguments of ``window_lengths``, or of a length and a filter's weights.
        """

def bind_short_cut(
    ranks_class: type[Ranks],
    alone: object,
    describe: Callable[[int], str],
    deliver: Callable[[_Rounded], object],
    /,
) -> _ShortCut: ...
def accumulate(
    operation: int,
    values: _Variables,
    weights: _Array | None,
    axis: object,
    keepdims: object,
    selection: _Selection,
    /,
) -> tuple[Totals, _Shape]: ...
def round(operation: int, totals: Totals, shape: _Shape, rounding: _Rounding, /) -> _Rounded: ...
def round_comoments(
    operation: int, totals: Totals, shape: _Shape, rounding: _Rounding, /
) -> _Rounded:
    """A matrix of the ``shape``, from totals as ``csrc/core/comoments.h`` lays them out."""

def scan(
    operation: int,
    values: _Array,
    weights: _Array | None,
    axis: int | None,
    selection: _Selection,
    rounding: _Rounding | None,
    out: _Rounded | None,
    start: Totals = ...,
    /,
) -> _Rounded:
    """An ``out`` that is a pair, of values and any mask, may be strided and left half written."""

def slide(
    operation: int,
    values: _Variables,
    weights: _Array | None,
    axis: int,
    selection: _Selection,
    rounding: _Rounding,
    out: _Rounded | None,
    windows: tuple[int, int, int],
    lengths: _Array | None,
    taps: NDArray[np.float64] | None,
    /,
) -> _Rounded:
    """``windows`` are their length, the last element of the first, and their count.

    ``lengths`` gives each its own, up to that one, and ``taps`` a finite weight to each place, as
    ``efp_windows`` describes. ``out`` may be a slice, or under MASKED like slices of values and a
    mask. Ctrl-C may spoil it.
    """

def window_lengths(ticks: _Array, span: float | int, /) -> _Array:
    """Of the window that ends with each of the ticks, which are finite and never fall.

    Those of float64 differ in a window by less than a float ``span``, and those of int64 by no
    more than an integer one.
    """

def extreme(
    is_maximum: bool,
    skips_nan: bool,
    values: object,
    axis: object,
    keepdims: bool,
    selection: _Selection,
    /,
) -> _Array | np.floating[Any] | tuple[_Array, NDArray[np.bool_]] | None:
    """None unless ``values`` is an ndarray of float32 or float64 that has elements.

    The selection has only masks. An output with no elements gets the identity, and under
    masks a second array tells which those are.
    """

def sort_keys(keys: _Array, count: int, /) -> tuple[_Array, _Array | None]:
    """Where each of ``count`` keys starts once they are sorted, and the order that sorts them.

    That is None if they are in order. They must be int32 or int64, and in range.
    """

def plain_sparse(
    operation: int,
    a: object,
    axis: object,
    keepdims: object,
    dtype: object,
    starts: object,
    columns: object,
    weights: object,
    shape: object,
    /,
) -> _Array | None:
    """The short cut of sparse weights. None means that the general route must take the call."""

def plain_product(
    subscripts: tuple[object, ...], most_terms: int, /, *factors: object
) -> _Array | np.floating[Any] | None:
    """The short cut of products. None means that the general route must take the call.

    ``most_terms`` limits those that have inner sums, since that route takes such sums first.
    """

def plain_extreme(
    is_maximum: bool,
    skips_nan: bool,
    a: object,
    axis: object,
    keepdims: bool,
    where: object,
    comm: object,
    /,
) -> _Array | np.floating[Any] | None:
    """The short cut: ``extreme`` if ``where`` and ``comm`` are the defaults, and otherwise None."""

def plain_bincount(
    ids: object,
    weights: object,
    minlength: object,
    where: object,
    comm: object,
    selection: _Selection,
    /,
) -> _Array | None:
    """The short cut, or None for a call that needs the general route."""

def plain_histogram(
    coordinates: object,
    bins: object,
    ranges: object,
    weights: object,
    density: object,
    is_joint: bool,
    where: object,
    comm: object,
    selection: _Selection,
    /,
) -> tuple[_Array, list[_Array]] | None:
    """Likewise. ``bins`` and ``ranges`` are as ``histogramdd`` takes them.

    Only a single coordinate may have a selection.
    """

def value_range(values: _Array, selection: _Selection, /) -> tuple[float, float]: ...
def integrate(
    kind: int,
    operation: int,
    y: _Array,
    x: _Array,
    axis: int,
    selection: _Selection,
    rounding: _Rounding | None,
    start: Totals = ...,
    /,
) -> Any:
    """The trapezoid rule, in one of the kinds of ``efp/_stats/trapezoids.py``.

    ``x`` has the coordinates, or with no axes the length of a step. The masks are those of the
    points. None means that there is no step, or that two doubles cannot take the place of one.
    """

def plain_integral(
    kind: int, y: object, x: object, dx: object, axis: object, dtype: object, masks: _Selection, /
) -> Any:
    """The short cut of ``integrate``, for the arguments as the user gave them."""

def scan_by(
    operation: int,
    values: _Array,
    weights: _Array | None,
    axis: int,
    selection: _Selection,
    rounding: _Rounding,
    ids: NDArray[np.int64],
    groups: int,
    start: Totals = ...,
    /,
) -> _Rounded:
    """As ``scan``, within each group. Where an id is -1, the results are not set.

    ``start`` has the totals of all lines for one group, and then those for the next.
    """

def plain_scan_by(operation: int, values: object, axis: object, by: object, /) -> _Array | None:
    """The short cut of ``scan_by``."""

def largest_id(ids: _Array, least: int, /) -> float:
    """-1 if there is none, and inf if any is below ``least``. It is exact below ``2**52``."""

def refine_ids(ids: _Array, count: int, selection: _Selection, out: NDArray[np.int64], /) -> None:
    """Split ``count`` groups by those of the selection, into the C-contiguous ``out``.

    An element that has no group, or is masked, gets the number of all groups.
    """

def even_edges(
    ends: list[float], dtype: np.dtype[Any], count: int, first: int, n: int, /
) -> NDArray[np.float64]:
    """``numpy.linspace(*ends, count + 1)[first : first + n]``, worked out in ``dtype``."""

@final
class Agreement(structseq[Any], tuple[np.dtype[Any], bool]):
    __match_args__: Final = ("dtype", "any_flag")
    @property
    def dtype(self) -> np.dtype[Any]:
        """That of the ranks that vote."""
    @property
    def any_flag(self) -> bool: ...

@disjoint_base
class Neighbours:
    """See ``efp._ranks.Neighbours``. Making one is the last exchange of ``ranks``."""

    def __new__(cls, ranks: Ranks, rank: int, global_ids: NDArray[np.int64], /) -> Self: ...
    def __enter__(self) -> Self: ...
    def __exit__(self, *error: object) -> None: ...
    def tables(self) -> tuple[NDArray[np.intp], NDArray[np.uint32], NDArray[np.bool_]]:
        """The places of the shared ids, each id's number among them, and which ids are owned."""
    def exchange(
        self,
        call: str,
        totals: Totals,
        segments: tuple[tuple[int, int], ...],
        dtype: np.dtype[Any] = ...,
        votes_on_dtype: bool = ...,
        flag: bool = ...,
        /,
    ) -> tuple[np.dtype[Any], bool]:
        """Add the neighbours' totals to these, in place.

        A segment ``(outer, inner)`` has totals of the shape ``(outer, shared ids, inner)``.
        It returns the agreed dtype, and whether any rank set the flag.
        """

@disjoint_base
class Ranks:
    """See ``efp._ranks.Ranks``, which has the checks that it calls."""

    def __init__(self, comm: Comm, capacity: int | None = None, /) -> None: ...
    @property
    def comm(self) -> Comm: ...
    @property
    def mpi(self) -> ModuleType: ...
    @property
    def size(self) -> int: ...
    @property
    def capacity(self) -> int:
        """As given, until the call's first message has gone. Otherwise 0."""
    def __enter__(self) -> Self: ...
    def __exit__(self, *error: object) -> None: ...
    def exchange(
        self,
        call: str,
        totals: Totals | None = None,
        planes: int = 0,
        scope: int = ...,
        dtype: np.dtype[Any] = ...,
        votes_on_dtype: bool = False,
        flag: bool = False,
        is_last: bool = False,
        then: Callable[[], object] = ...,
    ) -> Agreement:
        """Sum ``totals`` in place, once all ranks agree on ``call``.

        They go straight on to ``then``, with no step of Python's that could be interrupted.
        """
    def _exchange_arrays(
        self,
        call: str,
        arrays: tuple[tuple[_Array, _Selection, _Array, NDArray[np.intp] | None], ...],
        scope: int,
        rank: int,
        receipt: bytearray,
        /,
    ) -> None:
        """Each array has values, a mask, a result and edges: see engine/api/array_exchange.h.

        This is a call's last round. The receipt's first byte is set if the results are complete.
        """
    def agree_then(
        self, call: str, function: Callable[..., _T], arguments: tuple[object, ...], /
    ) -> _T:
        """Agree, then make one of mpi4py's own calls, with no chance of an interrupt between."""

def array_is_large(elements: int, ranks: int, capacity: int, /) -> bool: ...
def pack_iallreduce(
    totals: Totals | None, call: str, capacity: int = ..., /
) -> NDArray[np.float64]: ...
def unpack_iallreduce(
    totals: Totals, call: str, message: NDArray[np.float64], ranks: int, /
) -> None: ...
