"""Locks for objects that threads update, which a child of ``fork`` finds free.

The objects change by single assignments, so the child sees a whole state without waiting.
"""

import os
import threading
from contextlib import AbstractContextManager

_forks = 0


def _count_fork() -> None:
    global _forks
    _forks += 1


os.register_at_fork(after_in_child=_count_fork)


def lock_of(owner: object, purpose: str = "update") -> AbstractContextManager[bool]:
    """Made on first use, since most objects are never updated."""
    name, held = f"_{purpose}_lock_{_forks}", vars(owner)
    lock: AbstractContextManager[bool] = held.get(name) or held.setdefault(name, threading.RLock())
    return lock
