"""Lets ``efp.sum``, ``mean``, ``dot`` and ``norm`` of whole arrays compile under ``@njit``."""

from . import functions  # noqa: F401
