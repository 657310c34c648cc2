"""What Accumulator and Moments share: a shape over flat totals, indexing, merging and storage."""

import itertools
import math
import threading
import weakref
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import ClassVar, NamedTuple, NoReturn, Self, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._display import html_table
from .._locks import lock_of
from .._operands.mode import in_default_mode
from .._operands.output import choose_dtype, make_rounding
from .._operation import Operation
from .._shapes import as_shape, broadcast_shapes, reduced_shape
from .._typing import Array, ArrayLike, Axis, DTypeLike, Result
from .positions import positions_of

Summand: TypeAlias = ArrayLike | Fraction

_TABLE_EDGE = 5  # totals that a notebook shows at each end


def check_broadcasts(shape: tuple[int, ...], to: tuple[int, ...]) -> None:
    if broadcast_shapes(to, shape) != to:
        raise ValueError(f"totals of shape {shape} do not broadcast to shape {to}")


class _Origin(NamedTuple):
    """Where ``whole[index]`` came from, and what has been added to it since."""

    writes: dict[int, int]  # the whole's own
    version: int
    thread: int
    positions: NDArray[np.intp]
    increment: "tuple[TotalsArray, int] | None" = None


class TotalsArray:
    """An array of exact totals.

    Writers take turns under a lock. Readers take none: a write is one assignment to ``_state``, or
    one call on its totals, so a method that reads more than once works on a copy, which is free.
    """

    _KIND: ClassVar[int]
    _ROUNDED_BY: ClassVar[str]
    __array_ufunc__ = None  # so that `array + accumulator` comes here
    __hash__ = None  # type: ignore[assignment]
    _version = 0
    _version_summed = -1
    _origin: _Origin | None = None
    _whole: "weakref.ref[TotalsArray] | None" = None  # that this is a copy of a part of

    def __init__(self, shape: int | tuple[int, ...] = ()) -> None:
        self._shape = as_shape(shape)
        if math.prod(filter(None, self._shape)) >= 2**63:
            raise ValueError(f"an array of shape {self._shape} is too large")
        self._state = _core.Totals(math.prod(self._shape)), False

    @classmethod
    def _wrap(cls, totals: _core.Totals, shape: tuple[int, ...], is_complex: bool) -> Self:
        new = cls.__new__(cls)
        new._state, new._shape = (totals, is_complex), shape
        return new

    @property
    def _totals(self) -> _core.Totals:
        return self._state[0]

    @property
    def _is_complex(self) -> bool:
        return self._state[1]

    @property
    def _writes(self) -> dict[int, int]:
        """For each thread, the version that it last wrote."""
        writes: dict[int, int] = vars(self).setdefault("_writes_by_thread", {})
        return writes

    def _commit(self, totals: _core.Totals, is_complex: bool) -> None:
        self._state, self._origin, self._whole = (totals, is_complex), None, None
        self._version = self._writes[threading.get_ident()] = self._version + 1

    def _as_part_of(self, whole: "TotalsArray") -> Self:
        self._whole = whole._whole or weakref.ref(whole)
        return self

    @property
    def _is_part(self) -> bool:
        return self._whole is not None and self._whole() is not None

    def _check_not_part(self) -> None:
        """An update that looks as if it reached the whole, as a view's would, must not be lost."""
        if self._is_part:
            raise TypeError(
                f"this {type(self).__name__} is a copy of a part of another, which would not "
                "change with it; update that one with a single index, as in totals[i, j] += x, "
                "or call .copy() for a part of your own"
            )

    def _snapshot(self) -> Self:
        """A copy that knows which version it is of."""
        with lock_of(self):
            copy = self.copy()
            copy._version = self._version
        return copy

    def _take_over(self, result: Self, own_part: Self | None) -> None:
        """Become a collective's ``result``. Calling this again changes nothing.

        If the result was summed from a snapshot of this one, what was added since then stays.
        """
        with lock_of(self):
            totals, is_complex = result.copy()._state
            if own_part is not None:
                if own_part._version == self._version_summed:
                    return
                totals = self._totals.plus(totals.without(own_part._totals))
                is_complex |= self._is_complex
                self._state, self._version_summed = (totals, is_complex), own_part._version
            self._commit(totals, is_complex)

    @classmethod
    def _coerce(cls, value: object) -> Self:
        if not isinstance(value, cls):
            raise TypeError(f"cannot combine {cls.__name__} with {type(value).__name__}")
        return value

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the array of totals."""
        return self._shape

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self._shape)

    @property
    def size(self) -> int:
        """The number of totals."""
        return len(self._totals)

    def _gather(self, positions: Array) -> Self:
        totals, is_complex = self._state
        gathered = totals.gather(np.ascontiguousarray(positions))
        return self._wrap(gathered, positions.shape, is_complex)

    def _spread(self, shape: tuple[int, ...]) -> tuple[_core.Totals, bool]:
        """The state broadcast to ``shape``; not a copy if that is its own."""
        if shape == self._shape:
            return self._state
        check_broadcasts(self._shape, shape)
        return self._gather(np.broadcast_to(positions_of(self._shape, ()), shape))._state

    def _common_shape(self, other: "TotalsArray") -> tuple[int, ...]:
        same = other._shape == self._shape
        return self._shape if same else broadcast_shapes(self._shape, other._shape)

    def _plus(self, value: object, sign: int) -> Self:
        other = self._coerce(value)
        shape = self._common_shape(other)
        (totals, is_complex), (terms, adds_complex) = self._spread(shape), other._spread(shape)
        return self._wrap(totals.plus(terms, sign), shape, is_complex or adds_complex)

    def _add_in_place(self, value: object, sign: int) -> Self:
        other = self._coerce(value)
        terms, adds_complex = other._spread(self._shape)
        with lock_of(self):
            origin, (totals, is_complex) = self._origin, self._state
            self._commit(totals.plus(terms, sign), is_complex or adds_complex)
            if origin and not origin.increment:
                self._origin = _Origin(*origin[:-1], (other.copy(), sign))
        return self

    def _added_elements(self, data: Array, sign: int) -> bool:
        """Add a contiguous array of this shape where the totals lie, or else change nothing."""
        with lock_of(self):
            totals, is_complex = self._state
            # A part must remember what was added to it, as totals.
            is_added = not self._origin and totals.add_array(data, sign)
            if is_added:
                self._commit(totals, is_complex)
        return is_added

    def _round(self, form: Operation, dtype: DTypeLike | None, ddof: float = 0) -> Result:
        totals, is_complex = self._state
        dtype, _ = choose_dtype(form, (np.dtype(complex if is_complex else float),), dtype, None)
        return cast(Result, _core.round(form, totals, self._shape, make_rounding(dtype, ddof)))

    def __add__(self, other: Summand | Self) -> Self:
        return self._plus(other, 1)

    def __radd__(self, other: Summand | Self) -> Self:
        is_start_of_sum = type(other) is int and other == 0
        return self.copy() if is_start_of_sum else self._plus(other, 1)

    def __iadd__(self, other: Summand | Self) -> Self:
        return self._add_in_place(other, 1)

    def __eq__(self, value: object) -> bool | NDArray[np.bool_]:  # type: ignore[override]
        """Element by element: whether the finite parts and the counts of poison are the same."""
        try:
            other = self._coerce(value)
        except TypeError:
            if hasattr(value, "dtype"):  # False would look like an answer
                raise
            return NotImplemented
        shape = self._common_shape(other)
        same = self._spread(shape)[0].equals(other._spread(shape)[0])
        return same.reshape(shape) if shape else bool(same[0])

    def __ne__(self, value: object) -> bool | NDArray[np.bool_]:  # type: ignore[override]
        same = self.__eq__(value)
        return same if same is NotImplemented else same ^ True

    def __len__(self) -> int:
        if not self._shape:
            raise TypeError(f"len() of a scalar {type(self).__name__}")
        return self._shape[0]

    def __iter__(self) -> Iterator[Self]:
        return map(self.copy()._as_part_of(self).__getitem__, range(len(self)))

    def __getitem__(self, index: object) -> Self:
        version, positions = self._version, positions_of(self._shape, index)
        part = self._gather(positions)
        part._origin = _Origin(self._writes, version, threading.get_ident(), positions)
        return part._as_part_of(self)

    def _with_other_threads_updates(self, part: Self, positions: NDArray[np.intp]) -> Self:
        """Python runs ``whole[index] += x`` as a read, an addition to the part, and a write.

        If only other threads have written since the read, the addition is done again.
        """
        origin = part._origin
        if (
            origin
            and origin.increment
            and origin.writes is self._writes
            and origin.thread == threading.get_ident()
            and origin.writes.get(origin.thread, 0) <= origin.version < self._version
            and np.array_equal(origin.positions, positions)
        ):
            return self._gather(positions)._plus(*origin.increment)
        return part

    def __setitem__(self, index: object, value: object) -> None:
        self._check_not_part()
        other = self.copy() if value is self else self._coerce(value)
        positions = positions_of(self._shape, index)
        with lock_of(self):
            other = self._with_other_threads_updates(other, positions)
            values, are_complex = other._spread(positions.shape)
            totals, is_complex = self._state
            if are_complex and not is_complex:  # the two must change together
                totals = totals.copy()
            totals.scatter(np.ascontiguousarray(positions), values)
            self._commit(totals, is_complex or are_complex)

    def __array__(self, *_: object, **__: object) -> NoReturn:
        raise TypeError(
            f"an efp.{type(self).__name__} is not rounded to an array implicitly; round it with "
            f"{self._ROUNDED_BY}, or keep it exact with + and its own .sum()"
        )

    def sum(self, axis: Axis = None, *, keepdims: bool = False) -> Self:
        """Merge the totals along the given axes, exactly."""
        axes = _core.reduced_axes(_core.TOTAL, axis, self.ndim)
        shape = reduced_shape(self._shape, axes, keepdims)
        totals, is_complex = self._state
        if not self.size:
            return self._wrap(_core.Totals(math.prod(shape)), shape, is_complex)
        inner = 1
        for is_summed, run in itertools.groupby(reversed(range(self.ndim)), axes.__contains__):
            length = math.prod(self._shape[axis] for axis in run)
            if is_summed:
                totals = totals.sum_along(length, inner)
            else:
                inner *= length
        return self._wrap(totals.copy(), shape, is_complex)

    def reshape(self, *shape: int | tuple[int, ...]) -> Self:
        """A copy with another shape, in C order."""
        new_shape = np.broadcast_to(False, self.size).reshape(*shape).shape  # type: ignore[arg-type]
        totals, is_complex = self._state
        return self._wrap(totals.copy(), new_shape, is_complex)

    def copy(self) -> Self:
        """An independent copy."""
        totals, is_complex = self._state
        return self._wrap(totals.copy(), self._shape, is_complex)

    def to_bytes(self) -> bytes:
        """The totals as bytes, with a version and a checksum. Equal totals give equal bytes."""
        totals, is_complex = self._state
        return totals.to_bytes(self._KIND | _core.KIND_COMPLEX * is_complex, self._shape)

    @classmethod
    def from_bytes(cls, data: bytes | bytearray | memoryview) -> Self:
        """Read what :meth:`to_bytes` wrote. Damaged or newer data is a ``ValueError``."""
        totals, kind, shape = _core.from_bytes(data)
        if kind & ~_core.KIND_COMPLEX != cls._KIND:
            raise ValueError(f"the bytes hold another kind of totals, not {cls.__name__}")
        return cls._wrap(totals, shape, bool(kind & _core.KIND_COMPLEX))

    def __reduce__(self) -> tuple[Callable[[bytes], Self], tuple[bytes]]:
        return type(self).from_bytes, (self.to_bytes(),)

    def __sizeof__(self) -> int:
        return object.__sizeof__(self) + self._totals.__sizeof__()

    def _title(self) -> str:
        return f"efp.{type(self).__name__}" + (f" of shape {self._shape}" if self._shape else "")

    @in_default_mode
    def _printed(self, rounded: Callable[[Self], Result]) -> str:
        """``str(rounded(self))``, without rounding the totals that NumPy would leave out."""
        options = np.get_printoptions()
        if not self._shape or self.size <= options["threshold"]:
            return str(rounded(self))
        edge = options["edgeitems"]
        # One more than the two edges, so that NumPy still prints its ellipsis.
        ends = [np.r_[: edge + 1, n - edge : n] if n > 2 * edge else range(n) for n in self._shape]
        shown = np.asarray(rounded(self._gather(positions_of(self._shape, np.ix_(*ends)))))
        return np.array2string(shown, threshold=0)

    @in_default_mode
    def _html(self, header: list[str], cells: Callable[[Self], list[str]]) -> str:
        """A table with a row of ``cells`` for each of the first and last totals."""
        if not self._shape:
            return html_table(self._title(), [header, cells(self)])

        def row(position: int) -> list[str]:
            index = tuple(map(int, np.unravel_index(position, self._shape)))
            return [str(list(index)), *cells(self[index])]

        first = range(min(self.size, _TABLE_EDGE))
        last = range(max(len(first), self.size - _TABLE_EDGE), self.size)
        gap = [["..."] * (1 + len(header))] * (first.stop < last.start)
        rows = [["index", *header], *map(row, first), *gap, *map(row, last)]
        return html_table(self._title(), rows)
