"""Comparing labels and variables between ranks."""

import hashlib
from collections.abc import Hashable, Mapping

import numpy as np
import xarray as xr

from .._operands.mode import in_default_mode
from .._ranks import AnyRanks
from .._typing import Array


def _canonical_bytes(values: Array) -> bytes:
    """Equal values give equal bytes, whatever their width, byte order or unit of time."""
    kind = values.dtype.kind
    if kind == "m":
        values, kind = values / np.timedelta64(1, "s"), "f"
    if kind == "f":
        return np.where(np.isnan(values), np.nan, values + 0).astype("<f8").tobytes()
    if kind in "biu":
        return bytes(values.astype("<i8").tobytes())
    if kind == "M":
        values = np.asarray(np.datetime_as_string(values, unit="auto"))
    return repr(values.tolist()).encode()


@in_default_mode
def fingerprint(variables: Mapping[Hashable, xr.Variable]) -> str:
    """A digest of names, dimensions and values that is the same in every process."""
    digest = hashlib.blake2b(digest_size=8)
    for name in sorted(variables, key=str):
        variable = variables[name]
        digest.update(repr((str(name), variable.dims, variable.shape)).encode())
        digest.update(_canonical_bytes(variable.compute().values))
    return digest.hexdigest()


def refuse_replicas(digests: dict[Hashable, str], ranks: AnyRanks) -> None:
    everyone = ranks.allgather("digests", digests) if digests else []
    for name in digests:
        held = [other[name] for other in everyone if other[name]]
        if len(set(held)) < len(held):
            raise ValueError(
                f"{name!r} lacks some of the reduced dimensions and is the same on several ranks, "
                "so it might be counted more than once; drop it, and reduce it on its own"
            )
