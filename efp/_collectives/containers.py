"""Nested lists, tuples and dicts, taken apart into leaves and put together again."""

import functools
import numbers
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from .. import _core
from .._operands.convert import operand
from .._operands.matching import describe_kept_labels
from .._operands.mode import in_default_mode
from .._operands.output import check_out, choose_dtype, deliver
from .._operation import Operation
from .._stats.accumulators import Accumulator
from .._totals.array import TotalsArray
from .._typing import Array, DType

FLOAT64 = np.dtype(np.float64)
LIST = "list of"
DOUBLES = frozenset([float, np.float64])

# Takes the leaves' results in order, writes them into `out` if there is one, and cannot fail.
Build: TypeAlias = Callable[[Iterator[Any]], Any]


class Leaf:
    """An array or exact totals, with the dtype that its sums are rounded to."""

    __slots__ = ("data", "dtype", "is_in_place", "is_scalar_list", "mask", "out")

    def __init__(
        self,
        data: Any,
        dtype: DType | None,  # None if they stay exact
        mask: Array | bool | None = None,
        out: Any = None,
        is_scalar_list: bool = False,
    ) -> None:
        self.data = data
        self.dtype = dtype
        self.mask = mask
        self.out = out
        self.is_in_place = out is data
        if isinstance(data, TotalsArray):
            self.data = data._snapshot()
        # Stands for the scalars of a container, which another rank may hold as separate leaves.
        self.is_scalar_list = is_scalar_list

    def build(self, results: Iterator[Any]) -> Any:
        result, out = next(results), self.out
        if self.dtype is not None:
            return deliver(result, out)
        if out is None:
            return result
        out._take_over(result, self.data if self.is_in_place else None)
        return out


def _describe_key(key: Any) -> str:
    """The same text for equal keys in every process."""
    if isinstance(key, np.number | np.bool_ | np.bytes_):
        key = key.item()
    if isinstance(key, str):
        return ascii(str.__str__(key))
    if isinstance(key, numbers.Integral) or (isinstance(key, float) and key.is_integer()):
        return str(int(key))
    if isinstance(key, tuple):
        return f"({', '.join(map(_describe_key, key))})"
    if isinstance(key, frozenset):
        return f"{{{', '.join(sorted(map(_describe_key, key)))}}}"
    text = ascii(key)
    if " at 0x" in text:
        raise TypeError(
            f"the key {text} cannot be matched across ranks: its repr is an address; use a string, "
            "a number or a tuple of them"
        )
    return text


@functools.lru_cache(maxsize=64)
@in_default_mode
def order_keys(keys: tuple[Any, ...]) -> tuple[tuple[Any, ...], str]:
    """The keys in an order that all ranks share, and their description."""
    named = {_describe_key(key): key for key in keys}
    if len(named) < len(keys):
        raise TypeError("two keys of a dict have the same repr, so ranks cannot tell them apart")
    names = sorted(named)
    return tuple(named[name] for name in names), f"dict with keys [{', '.join(names)}] of"


def describe_rounding(dtype: DType, shape: str, result: DType) -> str:
    text = dtype.name + shape
    return text if dtype.name == result.name else f"{text} to {result.name}"


def describe_totals(x: TotalsArray) -> str:
    return "complex " * x._is_complex + ("moments" if x._KIND else "accumulators")


@functools.lru_cache(maxsize=256)
def describe_array(dtype: np.dtype[Any], shape: tuple[int, ...], result: np.dtype[Any]) -> str:
    return describe_rounding(dtype, str(list(shape)) if shape else "", result)


def describe_items(count: int, item: str) -> str:
    """For a container of like items. Ranks in C and Fortran send the same for their lists."""
    return f"{count} {item}"


def _exact_leaf(x: TotalsArray, out: Any) -> tuple[str, Leaf]:
    if out is not None:
        if not isinstance(out, TotalsArray) or out._KIND != x._KIND:
            raise TypeError(f"out must be an efp.{type(x).__name__}, as x is, not {type(out)}")
        check_out(out, x._shape)  # type: ignore[arg-type]
        out._check_not_part()
    leaf = Leaf(x, None, None, out)
    return f"{describe_totals(leaf.data)}{list(x._shape) if x._shape else ''}", leaf


def _plain_leaf(x: Any, out: Any) -> tuple[str, Leaf]:
    # NumPy would pick a dtype by a Python integer's size, which differs from rank to rank.
    is_long = type(x) is int and x.bit_length() > 63
    data, mask = operand(0 if is_long else x)
    dtype, _ = choose_dtype(Operation.TOTAL, (data.dtype,), None, out)
    check_out(out, data.shape)
    text = describe_array(data.dtype, data.shape, dtype)
    text += describe_kept_labels(x) if data.ndim else ""
    return text, Leaf(Accumulator._coerce(x) if is_long else data, dtype, mask, out)


def _outs(x: Any, out: Any, keys: Any) -> list[Any]:
    """Each item's own ``out``, or None where the result replaces a number in the container."""
    is_dict = isinstance(x, dict)
    if not isinstance(out, dict if is_dict else list | tuple):
        raise TypeError(f"out must be a {type(x).__name__}, as x is, not {type(out)}")
    if len(out) != len(x) or (is_dict and not all(key in out for key in keys)):
        raise ValueError(f"out must have the same {'keys' if is_dict else 'length'} as x")
    outs = [out[key] for key in keys]
    outs = [None if np.isscalar(item) or item is np.ma.masked else item for item in outs]
    if isinstance(out, tuple) and any(item is None for item in outs):
        raise TypeError("out holds a number in a tuple, which cannot be changed; use a list")
    return outs


def are_real_scalars(items: Any) -> bool:
    return all(type(x) is Accumulator and not (x._shape or x._is_complex) for x in items)


def split_scalars(totals: _core.Totals) -> list[Accumulator]:
    wrap = Accumulator._wrap
    return [wrap(one, (), False) for one in totals.split()]


def _build_accumulators(results: Iterator[Any]) -> list[Accumulator]:
    return split_scalars(next(results)._totals)


def _build_doubles(results: Iterator[Any]) -> list[Any]:
    return list(deliver(next(results)))


def _join_floats(leaves: list[Leaf], count: int, builds: Sequence[Build], dtype: DType) -> Build:
    """Make one run of the last leaves, as a rank that holds plain floats does."""
    parts = leaves[-count:]
    data, mask = np.array([part.data for part in parts], dtype), None
    if any(part.mask is not None for part in parts):
        mask = np.array([bool(part.mask) for part in parts])
    leaves[-count:] = [Leaf(data, dtype, mask, is_scalar_list=True)]

    def build(results: Iterator[Any]) -> list[Any]:
        run = next(results)
        items = zip(*run, strict=True) if type(run) is tuple else iter(run)
        return [build_item(items) for build_item in builds]

    return build


def _flatten_items(items: list[Any], outs: list[Any], leaves: list[Leaf]) -> tuple[str, Build]:
    if not any(out is not None for out in outs):
        if DOUBLES.issuperset(map(type, items)):
            leaves.append(Leaf(np.array(items, FLOAT64), FLOAT64, is_scalar_list=True))
            return describe_items(len(items), "float64"), _build_doubles
        if are_real_scalars(items):
            joined = Accumulator._wrap(_core.join([x._totals for x in items]), (len(items),), False)
            leaves.append(Leaf(joined, None, is_scalar_list=True))
            return describe_items(len(items), "accumulators"), _build_accumulators
    texts, builds = zip(*map(flatten, items, outs, [leaves] * len(items)), strict=True)
    text = describe_items(len(texts), texts[0]) if len(set(texts)) == 1 else f"({', '.join(texts)})"
    if set(texts) in ({"float64"}, {"float32"}):
        return text, _join_floats(leaves, len(texts), builds, np.dtype(texts[0]))
    return text, lambda results: [build(results) for build in builds]


def flatten(x: Any, out: Any, leaves: list[Leaf]) -> tuple[str, Build]:
    """Append the leaves of ``x``. Return what ranks must agree on, and the way back."""
    keys: Any
    if isinstance(x, dict):
        keys, kind = order_keys(tuple(x))
    elif isinstance(x, list | tuple) and not isinstance(out, np.ndarray):
        keys, kind = range(len(x)), LIST
    else:
        text, leaf = _exact_leaf(x, out) if isinstance(x, TotalsArray) else _plain_leaf(x, out)
        leaves.append(leaf)
        return text, leaf.build
    outs = [None] * len(x) if out is None else _outs(x, out, keys)
    text, build_items = _flatten_items([x[key] for key in keys], outs, leaves)
    target = x.copy() if out is None and isinstance(x, dict) else out
    remake = getattr(x, "_make", tuple if isinstance(x, tuple) else list)

    def build(results: Iterator[Any]) -> Any:
        items = build_items(results)
        if target is None:
            return remake(items)
        for key, item, own_out in zip(keys, items, outs, strict=True):
            if own_out is None:
                target[key] = item
        return target

    return f"{kind} {text}", build


def _holds_only_scalars(x: Any) -> bool:
    if isinstance(x, dict | list | tuple):
        return all(map(_holds_only_scalars, x.values() if isinstance(x, dict) else x))
    return bool(np.ndim(x) == 0)


def map_rows(x: Any, change: Callable[[Any], Any]) -> Any:
    """Change everything that has an axis 0 of its own: a leaf, or a sequence of scalars."""
    if isinstance(x, dict):
        changed = x.copy()
        for key, item in x.items():
            changed[key] = map_rows(item, change)
        return changed
    if isinstance(x, list | tuple) and not _holds_only_scalars(x):
        remake = getattr(x, "_make", tuple if isinstance(x, tuple) else list)
        return remake(map_rows(item, change) for item in x)
    return change(x)
