import pytest
from support.states import SCENES


@pytest.fixture(params=SCENES)
def scene(request):
    """A function that makes one of the worlds."""
    return SCENES[request.param]
