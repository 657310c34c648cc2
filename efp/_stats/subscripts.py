"""Which axes of the operands of a product belong together, by the rules of NumPy's functions."""

import functools
import operator
import string
from collections.abc import Iterable, Sequence
from typing import NamedTuple, SupportsIndex, TypeAlias, TypeGuard, cast

from numpy.lib.array_utils import normalize_axis_index

from .._shapes import as_shape
from .._typing import Shape

Axes: TypeAlias = int | Sequence[int | Sequence[int]]

_LETTERS = string.ascii_uppercase + string.ascii_lowercase  # in the order of an implicit output
_ELLIPSIS = "."  # in a parsed term


class Subscripts(NamedTuple):
    """The axes of the whole product are numbered: first those of the result, then the summed."""

    terms: tuple[Shape, ...]  # for each operand, the axis that each of its own lies along
    kept: int
    ndim: int
    broadcasts: int  # a length of one repeats along the axes before this one
    has_inner_sums: bool  # some operand lacks a summed axis
    letters: tuple[str, ...]  # for each axis, the one that einsum was given, or else empty
    roles: Shape  # the numbers of the operands that are the values, the weights and the covariate

    @property
    def summed(self) -> Shape:
        return tuple(range(self.kept, self.ndim))

    @property
    def sides(self) -> list[Shape]:
        """For each operand that has any, the axes of the result that no other has."""
        alone = [i for i in range(self.kept) if sum(i in term for term in self.terms) == 1]
        return [own for term in self.terms if (own := tuple(i for i in alone if i in term))]


def _numbered(
    terms: Sequence[Sequence[object]], output: Sequence[object], is_einsum: bool = False
) -> Subscripts:
    names = list(dict.fromkeys([*output, *(name for term in terms for name in term)]))
    as_shape([1] * len(names))  # which refuses too many
    numbers = tuple(tuple(map(names.index, term)) for term in terms)
    has_inner_sums = any(name not in term for term in terms for name in names[len(output) :])
    broadcasts = len(names if is_einsum else output)
    letters = tuple(name if is_einsum and isinstance(name, str) else "" for name in names)
    roles = list(range(len(terms)))
    if len(roles) == 3:  # the engine is fastest with weights that vary only along the summed axes
        kept = [len(set(term) & set(output)) for term in terms]
        roles.insert(1, roles.pop(kept.index(min(kept))))
    return Subscripts(
        numbers, len(output), len(names), broadcasts, has_inner_sums, letters, tuple(roles)
    )


@functools.lru_cache(maxsize=256)
def of_matmul(first: int, second: int) -> Subscripts:
    """Here and below, an operand is given by its number of dimensions."""
    if not (first and second):
        raise ValueError("matmul takes no scalars; multiply by one with efp.dot")
    stack = range(max(first, second) - 2)
    a = [*stack, "i", "k"][-first:]
    b = [*stack, "k", "j"][-second:] if second > 1 else ["k"]
    return _numbered([a, b], [*stack, *"i" * (first > 1), *"j" * (second > 1)])


@functools.lru_cache(maxsize=256)
def _of_pairs(first: int, second: int, left: Shape, right: Shape) -> Subscripts:
    a, b = list(range(first)), list(range(first, first + second))
    for i, j in zip(left, right, strict=True):
        b[j] = i
    return _numbered([a, b], [i for i in a + b if i not in left])


@functools.lru_cache(maxsize=256)
def of_dot(first: int, second: int) -> Subscripts:
    if not (first and second):
        return _of_pairs(first, second, (), ())
    return _of_pairs(first, second, (first - 1,), (max(second - 2, 0),))


def _are_several(axes: Axes) -> TypeGuard[Sequence[int]]:
    return isinstance(axes, Iterable) and getattr(axes, "ndim", None) != 0


def _summed_axes(axes: Axes, ndim: int) -> Shape:
    listed = axes if _are_several(axes) else [cast(int, axes)]
    found = tuple(normalize_axis_index(operator.index(i), ndim) for i in listed)
    if len(set(found)) < len(found):
        raise ValueError(f"tensordot cannot sum over an axis twice, as in {axes}")
    return found


@functools.lru_cache(maxsize=256)
def _of_count(count: int, first: int, second: int) -> Subscripts:
    return of_tensordot([range(-count, 0), range(count)], first, second)


def of_tensordot(axes: Axes, first: int, second: int) -> Subscripts:
    if type(axes) is int or not _are_several(axes):
        return _of_count(operator.index(cast(int, axes)), first, second)
    sides: list[Axes] = list(axes)
    if len(sides) != 2:
        raise ValueError(f"axes must be a count, or a pair with the axes of each array, not {axes}")
    left, right = map(_summed_axes, sides, (first, second))
    if len(left) != len(right):
        raise ValueError(f"axes={axes} names {len(left)} axes of a, but {len(right)} of b")
    return _of_pairs(first, second, left, right)


def _letter(item: object) -> str:
    if item is Ellipsis:
        return "..."
    if isinstance(item, bool) or not isinstance(item, (int, SupportsIndex)):  # int is quick
        raise TypeError(f"a subscript in a list must be an integer or an ellipsis, not {item!r}")
    if not 0 <= operator.index(item) < len(_LETTERS):
        raise ValueError(f"the subscript {item} is not in the range from 0 to {len(_LETTERS) - 1}")
    return _LETTERS[item]


def _spelled(sublist: object) -> str:
    if not isinstance(sublist, Iterable):
        raise TypeError(f"the subscripts of an operand must be a list, not {type(sublist)}")
    return "".join(map(_letter, sublist))


def split_arguments(first: object, rest: Sequence[object]) -> tuple[str, Sequence[object]]:
    """einsum's subscripts as a string, and its operands, from either of its forms."""
    if not rest:
        raise ValueError("einsum needs subscripts and at least one operand")
    if isinstance(first, (str, bytes)):
        return first if isinstance(first, str) else first.decode("latin-1"), rest
    text = ",".join(map(_spelled, rest[::2]))
    if len(rest) % 2:
        return text, (first, *rest[1::2])
    return f"{text}->{_spelled(rest[-1])}", (first, *rest[1:-1:2])


def _parsed(term: str, owner: str) -> str:
    before, ellipsis, after = term.partition("...")
    for letter in before + after:
        if letter == ".":
            raise ValueError(f"the subscripts of {owner} have a '.' outside their one ellipsis")
        if letter not in _LETTERS + " ":
            raise ValueError(f"the subscripts of {owner} must be letters, not {letter!r}")
    return (before + _ELLIPSIS * bool(ellipsis) + after).replace(" ", "")


def _expanded(term: str, count: int) -> list[str | int]:
    """The axes of an ellipsis are named by their distance from its end, so they line up there."""
    before, _, after = term.partition(_ELLIPSIS)
    return [*before, *range(-count, 0), *after]


@functools.lru_cache(maxsize=256)
def of_einsum(text: str, *ndims: int) -> Subscripts:
    inputs, arrow, result = text.partition("->")
    terms = [_parsed(term, f"operand {n}") for n, term in enumerate(inputs.split(","))]
    if len(terms) != len(ndims):
        raise ValueError(f"the subscripts {text!r} are for {len(terms)} operands, not {len(ndims)}")
    counts = [n - len(term.replace(_ELLIPSIS, "")) for n, term in zip(ndims, terms, strict=True)]
    for n, (term, count) in enumerate(zip(terms, counts, strict=True)):
        if count < 0 or (count and _ELLIPSIS not in term):
            raise ValueError(
                f"operand {n} has {ndims[n]} dimensions, but {ndims[n] - count} subscripts"
                + " and no ellipsis" * (count > 0)
            )
    letters = "".join(terms)
    once = "".join(letter for letter in _LETTERS if letters.count(letter) == 1)
    output = _parsed(result, "the output") if arrow else _ELLIPSIS + once
    for letter in output.replace(_ELLIPSIS, ""):
        if output.count(letter) > 1:
            raise ValueError(f"the output has the subscript {letter!r} more than once")
        if letter not in letters:
            raise ValueError(f"the output has the subscript {letter!r}, which no operand has")
    if max(counts) and _ELLIPSIS not in output:
        raise ValueError("the output needs an ellipsis, for the axes that have no subscript")
    return _numbered(list(map(_expanded, terms, counts)), _expanded(output, max(counts)), True)
