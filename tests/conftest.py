import pytest
from differential.tuning import KERNELS, tuned


@pytest.fixture(params=KERNELS)
def kernel(request):
    """Runs a test on each kernel that this CPU has."""
    with tuned(request.param):
        yield request.param
