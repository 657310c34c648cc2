"""What one call reads: the data, and the weights and the condition that are matched to it."""

import operator
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from .._optional import is_indexed, is_lazy
from .._typing import Array, DType, Shape
from .blocks import Blocks, Placement
from .convert import PYTHON_NUMBERS, Operand, operand
from .matching import describe_kept_labels, labelled_axes, matched
from .matrix import Matrix
from .names import column_names
from .refusals import NO_LAZY_FORM, refusal
from .sparse_formats import is_sparse, read_matrix

_Masks: TypeAlias = tuple[tuple[Array, bool], ...]  # each with whether True leaves an element out
_Groups: TypeAlias = tuple[Array, int, Array | None] | tuple[Array, int, None, Array]
_Matrix: TypeAlias = tuple[Array, Array, Array, int] | tuple[Array, Array, Array, int, Array]
Selection: TypeAlias = (
    tuple[_Masks, Placement | None]
    | tuple[_Masks, Placement | None, _Groups]
    | tuple[_Masks, None, None, _Matrix]
    | None
)

#: The fields of ``Inputs`` that may hold an ``Operand``.
ROLES = ("values", "weights", "where", "covariate", "by")
_in_roles = operator.attrgetter(*ROLES)
_MOST_MASKS = 4  # that the engine takes


class Inputs(NamedTuple):
    """What one call reads. Every operand broadcasts to the values."""

    values: Operand
    weights: Operand | None
    where: Operand | Blocks | Placement | None
    covariate: Operand | None = None  # the second of two variables
    dtypes: tuple[DType, ...] = ()  # those that take part in promotion
    values_broadcast: bool = False  # against a second operand of as many axes, chunk by chunk
    source: object = None  # what has the labels that operands are matched to: as a rule, the data
    by: Operand | None = None  # each element's id, or with edges a key that lies between them
    groups: int = 0
    edges: Array | None = None
    numbers: Array | None = None  # the group of each id and of one more, if not the id itself
    matrix: Matrix | None = None  # sparse weights, of which `weights` then has only the dtype
    whole_shape: Shape | None = None  # to which all operands broadcast, chunk by chunk

    @property
    def shape(self) -> Shape:
        shape = self.whole_shape or self.values.data.shape
        if self.values_broadcast and (second := self.covariate or self.weights):
            pairs = zip(shape, second.data.shape, strict=True)
            return tuple([other if own == 1 else own for own, other in pairs])
        return shape

    @property
    def operands(self) -> dict[str, Operand]:
        return {
            role: x for role, x in zip(ROLES, _in_roles(self), strict=True) if type(x) is Operand
        }

    def with_operands(self, operands: dict[str, Any]) -> "Inputs":
        return self._replace(**operands)

    def with_matrix(self, matrix: Matrix) -> "Inputs":
        dtype = matrix.weights.dtype
        weights = Operand(np.zeros((), dtype))
        return self._replace(weights=weights, dtypes=(self.dtypes[0], dtype), matrix=matrix)

    @property
    def variables(self) -> Array | tuple[Array, Array]:
        """The values as the engine takes them, with any covariate."""
        values = self.values.data
        return values if self.covariate is None else (values, self.covariate.data)

    @property
    def weight_data(self) -> Array | None:
        return None if self.weights is None else self.weights.data

    @property
    def is_complex(self) -> bool:
        return self.dtypes[0].kind == "c" or self.dtypes[-1].kind == "c"

    @property
    def is_masked(self) -> bool:
        for x in _in_roles(self):  # noqa: SIM110, as any() would slow every small call
            if type(x) is Operand and x.mask is not None:
                return True
        return False

    @property
    def is_lazy(self) -> bool:
        for x in _in_roles(self):  # noqa: SIM110
            if type(x) is Operand and type(x.data) is not np.ndarray:
                return True
        return False

    def as_masked(self) -> "Inputs":
        """The same, but giving a masked result."""
        return self if self.is_masked else self._replace(values=Operand(self.values.data, False))

    def lazy_refusal(self) -> TypeError:
        return refusal(
            next(x.data for x in self.operands.values() if is_lazy(x.data)), NO_LAZY_FORM
        )

    def kept_labels(self, axes: Shape) -> str:
        return describe_kept_labels(self.source, axes)

    def placement(self) -> Placement | None:
        if isinstance(self.where, Blocks):
            return self.where._placed_in(self.values.data)
        return self.where if type(self.where) is Placement else None

    def cut(self, index: tuple[slice, ...]) -> "Inputs":
        """Views of a part, given by a slice for each axis."""
        parts: dict[str, object] = {role: x.cut(index) for role, x in self.operands.items()}
        if placement := self.placement():
            parts["where"] = placement.cut(index)
        return self.with_operands(parts)

    def selection(self) -> Selection:
        """The elements that count, as the engine takes them."""
        where = self.where
        masks = [
            (x.mask, True)
            for x in _in_roles(self)
            if type(x) is Operand and type(x.mask) is np.ndarray
        ]
        if where is self.by is None and self.matrix is None and len(masks) <= _MOST_MASKS:
            return (tuple(masks), None) if masks else None
        while len(masks) + (type(where) is Operand) > _MOST_MASKS:
            masks.sort(key=lambda mask: mask[0].size)
            masks[:2] = [(np.asarray(masks[0][0] | masks[1][0]), True)]
        if type(where) is Operand:
            masks.append((where.data, False))
        if matrix := self.matrix:
            rows = matrix.starts, matrix.columns, matrix.weights, self.groups
            return tuple(masks), None, None, rows if self.numbers is None else (*rows, self.numbers)
        placement = self.placement()
        if self.by is not None and self.numbers is not None:
            return tuple(masks), placement, (self.by.data, self.groups, None, self.numbers)
        if self.by is not None:
            return tuple(masks), placement, (self.by.data, self.groups, self.edges)
        return (tuple(masks), placement) if masks or placement else None

    def chosen(self) -> Array | Literal[True]:
        """``where`` as NumPy takes it, without the masks."""
        if placement := self.placement():
            return placement.mask(self.shape)
        return self.where.data if type(self.where) is Operand else True

    def kept(self) -> Array | Literal[True]:
        """The elements that count, as an array that broadcasts to the values."""
        kept = self.chosen()
        for x in self.operands.values():
            if isinstance(x.mask, np.ndarray):
                kept = ~x.mask & kept
        return kept


Reader: TypeAlias = Callable[[object, object, object, object], Inputs]


def _condition(a: Any, where: object, axis: object) -> Operand | Blocks:
    if isinstance(where, Blocks):
        return where
    condition = matched(a, where, axis)
    dtype = condition.data.dtype
    if dtype.kind == "b":
        return condition
    if isinstance(where, list | tuple | int) and (dtype.kind in "iu" or not condition.data.size):
        return Operand(condition.data.astype(bool), condition.mask)
    raise TypeError(
        f"where= must be boolean or Blocks, not of dtype {dtype}; for a mask of ones and zeros "
        "pass mask != 0, and for fractions use weights="
    )


def _source(a: object, shape: Shape, x: object, found: Operand | Blocks | None) -> object:
    """If the data has no labels, a table ``x`` of its shape lends it the names of its columns."""
    if isinstance(x, np.ndarray) or type(found) is not Operand or found.data.shape != shape:
        return a
    return x if not is_indexed(x) and column_names(x) and not labelled_axes(a) else a


def read(a: object, weights: Any = None, where: object = True, axis: object = None) -> Inputs:
    """``axis`` only decides whether a Series runs along the rows or the columns of a table."""
    values = operand(a, True)
    factors, dtypes = None, [values.data.dtype]
    if weights is not None:
        factors = matched(a, weights, axis)
        is_weak = type(weights) in PYTHON_NUMBERS and dtypes[0].kind in "biufc"
        # A Python number is promoted as NumPy does it.
        dtypes.append(np.result_type(dtypes[0], weights) if is_weak else factors.data.dtype)
        a = _source(a, values.data.shape, weights, factors)
    if where is True:
        return Inputs(values, factors, None, dtypes=tuple(dtypes), source=a)
    is_whole = factors is not None and factors.data.shape == values.data.shape
    follows_weights = is_whole and is_indexed(weights) and labelled_axes(where)
    condition = _condition(weights if follows_weights and not labelled_axes(a) else a, where, axis)
    a = _source(a, values.data.shape, where, condition)
    return Inputs(values, factors, condition, dtypes=tuple(dtypes), source=a)


def read_with_matrix(a: object, weights: object, where: object, axis: object) -> Inputs:
    """As ``read``, for a call that goes on to ``with_groups`` and so may have sparse weights."""
    if weights is None or not is_sparse(weights):
        return read(a, weights, where, axis)
    return read(a, None, where, axis).with_matrix(read_matrix(weights))
