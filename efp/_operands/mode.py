"""For the little floating-point work that Python and NumPy do on the caller's numbers."""

import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar

from .. import _core

_P = ParamSpec("_P")
_T = TypeVar("_T")


def in_default_mode(function: Callable[_P, _T]) -> Callable[_P, _T]:
    """Makes it round to nearest and keep subnormals, whatever the caller's mode."""

    @functools.wraps(function)
    def call(*arguments: _P.args, **options: _P.kwargs) -> _T:
        return _core.call_in_default_mode(functools.partial(function, *arguments, **options))

    return call
