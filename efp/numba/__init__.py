"""Lets ``efp.sum``, ``mean``, ``dot`` and ``norm`` of whole arrays compile under ``@njit``."""

from . import overloads  # noqa: F401
