"""Recognises the objects of optional libraries, without importing any of them."""

import functools
import sys
from types import ModuleType


def is_instance(value: object, module: str, *names: str) -> bool:
    """``isinstance`` for a class of a module that efp does not import."""
    if loaded := sys.modules.get(module):
        for name in names:  # any() would take twice as long
            if isinstance(value, getattr(loaded, name, ())):
                return True
    return False


def is_lazy(value: object) -> bool:
    return is_instance(value, "dask.array", "Array")


def is_labelled(value: object) -> bool:
    """Whether it has xarray's named dimensions."""
    return is_instance(value, "xarray", "DataArray", "Variable")


def is_indexed(value: object) -> bool:
    """Whether it has pandas' labels."""
    return is_instance(value, "pandas", "Series", "DataFrame")


def running_mpi(handle: object, kind: str, requirement: str) -> ModuleType:
    """The module ``mpi4py.MPI``, if ``handle`` is of its class ``kind`` and MPI can be called."""
    mpi = sys.modules.get("mpi4py.MPI")
    if mpi is None or not isinstance(handle, getattr(mpi, kind)):
        raise TypeError(f"{requirement}, not {type(handle)}")
    if mpi.Is_finalized():
        raise RuntimeError("MPI has already been finalized")
    # Any other handle can only have come from a session, which needs no MPI_Init.
    if not mpi.Is_initialized() and handle in _predefined(mpi, kind):
        raise RuntimeError("MPI has not been initialized")
    return mpi


@functools.cache
def _predefined(mpi: ModuleType, kind: str) -> list[object]:
    return [handle for handle in vars(mpi).values() if isinstance(handle, getattr(mpi, kind))]
