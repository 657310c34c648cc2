import pytest

from efp import _config, _core


@pytest.fixture(params=_config.supported_kernels())
def kernel(request):
    """Runs a test on each kernel that this CPU has."""
    default = _core.kernel()
    _config.use_kernel(request.param)
    assert _core.kernel() == request.param
    yield request.param
    _config.use_kernel(default)
