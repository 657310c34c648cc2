"""The differential test's routes across ranks. Each number of ranks has seeds of its own."""

import os
import warnings

from differential import routes
from ranks import check_all


def check_random_calls(comm):
    warnings.simplefilter("error")
    first, cases = 20_000 * comm.size, int(os.environ["CASES"])
    counts = routes.run(range(first, first + cases), ["ranks"])["ranks"]
    assert counts[routes.CHECKED] > cases / 2
    assert counts[routes.REFUSED] > 0


check_all(globals())
