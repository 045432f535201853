import pytest
from support.rig import Rig

import linkwork as lw

SOLVERS = {"controlled": lw.Precise(), "fixed": lw.Precise(step=1e-3)}


@pytest.fixture(params=[False, True], ids=["constraints", "reduced"])
def reduced(request):
    return request.param


@pytest.fixture(params=SOLVERS)
def solver(request):
    return SOLVERS[request.param]


@pytest.fixture
def build(reduced, solver):
    """Makes rigs. A test that takes it runs on both methods, with both kinds of coordinates."""

    def make(hertz=60, **options):
        return Rig(hertz, reduced=reduced, **(options | {"solver": solver}))

    return make


@pytest.fixture
def hertz():
    return 60


@pytest.fixture
def rig(build, hertz):
    return build(hertz)


@pytest.fixture
def space(build, hertz):
    return build(hertz, gravity=(0, 0, 0))
