import signal

import pytest
from differential.tuning import KERNELS, tuned

# A shell's background job starts with Ctrl-C ignored, and Python then leaves it so.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(params=KERNELS)
def kernel(request):
    """Runs a test on each kernel that this CPU has."""
    with tuned(request.param):
        yield request.param
