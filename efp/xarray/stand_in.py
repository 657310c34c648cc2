"""The base of efp's objects, which hands calls to xarray's own or says what to write."""

from __future__ import annotations

import functools
import inspect
import operator
from collections.abc import Callable
from typing import Any, NoReturn, TypeAlias, TypeVar

import xarray as xr

from . import method_table as table

Operator: TypeAlias = Callable[[Any, Any], object]
_Class = TypeVar("_Class", bound=type)
_ARITHMETIC = "add sub mul truediv floordiv mod pow and or xor lshift rshift"


def _naming_arguments(method: Callable[..., object]) -> Callable[..., object]:
    """Python's own error would name the class that defines the method, and list no options."""

    @functools.wraps(method)
    def checked(self: StandIn, /, *args: object, **kwargs: object) -> object:
        try:
            return method(self, *args, **kwargs)
        except TypeError as error:
            if error.__traceback__ and error.__traceback__.tb_next:  # the call itself was valid
                raise
        signature = inspect.signature(method)
        known, call = list(signature.parameters)[1:], f"{self._spelled()}.{method.__name__}()"
        takes_any = any(x.kind is x.VAR_KEYWORD for x in signature.parameters.values())
        if unknown := [] if takes_any else [name for name in kwargs if name not in known]:
            problem = f"{call} takes no argument {unknown[0]!r}."
            problem = f"{problem} {table.ARGUMENTS.get(unknown[0], '')}".strip()
        else:
            try:
                signature.bind(self, *args, **kwargs)
            except TypeError as error:
                problem = f"{call}: {error}."
        raise TypeError(f"{problem} Its arguments are {', '.join(known)}.")

    return checked


def _without_comm(call: str, method: Callable[..., object]) -> Callable[..., object]:
    """xarray would pass it on to NumPy or flox, or leave it unread."""

    @functools.wraps(method)
    def checked(*args: object, **kwargs: object) -> object:
        if "comm" in kwargs:
            raise TypeError(f"{call} takes no argument 'comm'. {table.ARGUMENTS['comm']}")
        return method(*args, **kwargs)

    return checked


class StandIn:
    """An object in the place of one of xarray's, which is its *own*."""

    _kind: str  # a key of the table
    _data: Any

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        for name, method in list(vars(cls).items()):
            if inspect.isfunction(method) and not name.startswith("_"):
                setattr(cls, name, _naming_arguments(method))

    def _own(self) -> Any:
        return self._data

    def _own_class(self) -> type:
        return type(self._own())

    def _arguments(self) -> str:
        """Those that made it, for ``repr``."""
        return ""

    def _spelled(self, accessor: str = ".efp") -> str:
        if self._kind in ("data", "tree"):
            return self._kind + accessor
        return f"data{accessor}.{self._kind}(...)"

    def _handed_over(self) -> set[str]:
        return {x for x in table.HANDED_OVER[self._kind] if hasattr(self._own_class(), x)}

    def _advice(self, name: str) -> str:
        kind, is_xarrays = self._kind, hasattr(self._own_class(), name)
        if is_xarrays and (advice := table.entry(table.REFUSED, kind, name)):
            return advice
        if is_xarrays and name in table.NOT_STATISTICS:
            return "It adds nothing up, so leave out .efp: write `{own}.{name}`."
        if is_xarrays:
            return "efp has no exact form of it. For xarray's own, write `{own}.{name}`."
        if advice := table.entry(table.ELSEWHERE, kind, name):
            return advice
        if kind == "data" and name in getattr(self._data, "variables", self._data.coords):
            return "Select the variable first: write `data[{name!r}].efp`."
        model = xr.Dataset() if kind == "tree" else self._data
        is_ours = name in dir(model.efp)
        if kind != "data" and (is_ours or callable(getattr(type(model), name, None))):
            then = ".mean()" if name in table.HANDED_OVER else ""  # it makes groups or windows
            return table.ON_PARTS[kind].replace("{call}", f"{'.efp' * is_ours}.{name}(...){then}")
        known = [x for x in dir(self) if not x.startswith("_")]
        if meant := table.nearest(name, known):
            return f"Write `{{efp}}.{meant}` if that is what you meant."
        return f"xarray's own object lacks it too. You can use {', '.join(known)}."

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # as pickle asks before there is any state
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        if name in table.HANDED_OVER[self._kind] and name in self._handed_over():
            found = getattr(self._own(), name)
            runs_a_function = name.startswith(("map", "apply"))  # which gets the keywords
            if inspect.ismethod(found) and not runs_a_function:
                return _without_comm(f"{self._spelled()}.{name}()", found)
            return found
        advice = self._advice(name).format(name=name, own=self._spelled(""), efp=self._spelled())
        # With no name, Python adds no guess of its own to the message.
        raise AttributeError(f"{self._spelled()} has no {name!r}. {advice}", name=None, obj=self)

    def __dir__(self) -> list[str]:
        return sorted({*dir(type(self)), *self._handed_over()})

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        data, call = self._data, self._spelled().partition(".")[2].replace("...", "{}")
        name = getattr(data, "name", None)
        sizes = ", ".join(f"{dim}: {size}" for dim, size in data.sizes.items())
        described = type(data).__name__ + ("" if name is None else f" {name!r}")
        return f"<{call.format(self._arguments())} of {described} ({sizes})>"


def swapped(operate: Operator) -> Operator:
    return lambda a, b: operate(b, a)


def _operators(comparisons: str) -> dict[str, Operator]:
    """By the names of their special methods."""
    found = {f"__{x}__": getattr(operator, f"__{x}__") for x in comparisons.split()}
    for name in _ARITHMETIC.split():
        found[f"__{name}__"] = getattr(operator, f"__{name}__")
        found[f"__r{name}__"] = swapped(found[f"__{name}__"])
    return found


def with_operators(kind: _Class) -> _Class:
    """Each is a call of the class's ``_operate``."""
    for name, operate in _operators("lt le gt ge eq ne").items():
        setattr(kind, name, functools.partialmethod(vars(kind)["_operate"], operate))
    return kind


def refusing_operators(kind: _Class) -> _Class:
    """Without them, xarray would take the accessor for a scalar."""

    def refuse(self: StandIn, *_: object) -> NoReturn:
        raise TypeError(
            f"{self._spelled()} is not the data itself. Operators and indexing have no sum to "
            "make exact, so put .efp after them, as in data['name'].efp.mean() or (a - b).efp.std()"
        )

    for name in [*_operators("lt le gt ge"), "__neg__", "__abs__", "__invert__", "__getitem__"]:
        setattr(kind, name, refuse)
    kind.__array_ufunc__ = None  # type: ignore[attr-defined]
    return kind
