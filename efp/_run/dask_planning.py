"""Dask's ``array.query-planning``, whose arrays lack much of what the usual ones have."""

import contextlib
import sys
from collections.abc import Iterator


def plans_queries() -> bool:
    return hasattr(getattr(sys.modules.get("dask.array"), "Array", None), "expr")


@contextlib.contextmanager
def explaining_gaps() -> Iterator[None]:
    """Dask reports a missing operation with no message, or as a missing attribute."""
    try:
        yield
    except (NotImplementedError, AttributeError) as error:
        if not plans_queries():
            raise
        raise NotImplementedError(
            "this call needs an operation that Dask's arrays lack under array.query-planning; "
            "turn that setting off, or compute the data first"
        ) from error
