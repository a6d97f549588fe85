import pytest
from hypothesis import settings

from patrec_base import kernel_mode

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(params=["python", "compiled"])
def kernels(request):
    """Run a test once with every kernel uncompiled and once with every kernel compiled."""
    with kernel_mode(request.param):
        yield request.param
