"""Model files that are written from dicts."""

import json
import os
from pathlib import Path

import pytest

import linkwork as lw

G = 9.81
DOWN = [0, 0, -G]


def load_model(folder, model, solver=None, *, reduced=False):
    """JSON is YAML too. With `reduced`, all joints are, in the order in which they are given."""
    joints = {
        name: {**joint, "reduced": reduced} for name, joint in model.get("joints", {}).items()
    }
    path = folder / "model.yaml"
    path.write_text(json.dumps({**model, "joints": joints}, indent=1))
    world = lw.load(path)
    world.solver = solver or world.solver
    return world


def block(mass=1.0, **more):
    return {"mass": mass, "inertia": [0.3 * mass, 0.4 * mass, 0.5 * mass], **more}


def outside(name):
    """Other people's files are no part of the project. LINKWORK_OUTSIDE may name their folder."""
    folder = os.environ.get("LINKWORK_OUTSIDE")
    if not folder or not (path := Path(folder) / name).exists():
        pytest.skip(f"set LINKWORK_OUTSIDE to a folder that holds {name}")
    return path
