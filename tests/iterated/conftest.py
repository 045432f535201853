import warnings

import pytest
from support.rig import WEIGHTLESS, Rig

import linkwork as lw

ITERATED = lw.Realtime(joints="iterated")


@pytest.fixture(autouse=True)
def no_joint_gives_way_unasked():
    with warnings.catch_warnings():
        warnings.simplefilter("error", lw.LinkworkWarning)
        yield


@pytest.fixture
def rig():
    return Rig(60, solver=ITERATED)


@pytest.fixture
def space():
    return Rig(60, solver=ITERATED, gravity=WEIGHTLESS)
