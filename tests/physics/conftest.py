import warnings
from functools import partial

import pytest
from support.rig import WEIGHTLESS, Rig

import linkwork as lw


@pytest.fixture(autouse=True)
def no_joint_gives_way_unasked():
    with warnings.catch_warnings():
        warnings.simplefilter("error", lw.LinkworkWarning)
        yield


@pytest.fixture(params=[False, True], ids=["constraints", "reduced"])
def build(request):
    """Makes rigs. A test that takes it runs once for each kind of coordinates."""
    return partial(Rig, reduced=request.param)


@pytest.fixture(params=[60, 240], ids="{}Hz".format)
def hertz(request):
    return request.param


@pytest.fixture
def rig(build, hertz):
    """An empty rig under gravity."""
    return build(hertz)


@pytest.fixture
def space(build, hertz):
    """An empty rig without gravity."""
    return build(hertz, gravity=WEIGHTLESS)
