from functools import partial

import pytest
from support.models import load_model

import linkwork as lw


@pytest.fixture
def load(tmp_path):
    return partial(load_model, tmp_path)


@pytest.fixture(params=[False, True], ids=["constraints", "reduced"])
def jointed(load, request):
    """As `load`, once for each kind of coordinates."""
    return partial(load, reduced=request.param)


@pytest.fixture(params=[lw.Realtime(), lw.Precise()], ids=["realtime", "precise"])
def solver(request):
    return request.param


@pytest.fixture(params=["realtime", "alpha"])
def fixed(request):
    """Gives a second-order stepper that takes steps of exactly this length."""
    if request.param == "realtime":
        return lambda step: lw.Realtime(substeps=1)
    return lambda step: lw.Precise(step=step)
