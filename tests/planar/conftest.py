import warnings

import pytest

import linkwork as lw


@pytest.fixture(autouse=True)
def no_joint_gives_way_unasked():
    with warnings.catch_warnings():
        warnings.simplefilter("error", lw.LinkworkWarning)
        yield


@pytest.fixture(params=[False, True], ids=["constraints", "reduced"])
def reduced(request):
    return request.param


@pytest.fixture(params=[lw.Realtime(), lw.Precise()], ids=["realtime", "precise"])
def solver(request):
    return request.param


@pytest.fixture(params=[60, 240], ids="{}Hz".format)
def hertz(request):
    return request.param
