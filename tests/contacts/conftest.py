import warnings
from functools import partial

import pytest
from support.floors import floored

import linkwork as lw


@pytest.fixture(autouse=True)
def no_joint_gives_way_unasked():
    with warnings.catch_warnings():
        warnings.filterwarnings("error", ".*gave way", lw.LinkworkWarning)
        yield


@pytest.fixture(params=[60, 500], ids="{}Hz".format)
def hertz(request):
    return request.param


@pytest.fixture(params=[False, True], ids=["constraints", "reduced"])
def build(request, hertz):
    """Makes rigs with a floor, in each kind of coordinates and at each step."""
    return partial(floored, hertz, reduced=request.param)
