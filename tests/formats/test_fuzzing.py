"""Whatever is done to a file or a formula, nothing but a ModelError comes out."""

import contextlib
import random
import re
from pathlib import Path

import pytest
from support.rig import Rig

import linkwork as lw

EXAMPLES = Path(__file__).parents[2] / "examples"
SAMPLES = {
    ".yaml": (EXAMPLES / "slider_crank.yaml").read_text(encoding="utf-8"),
    ".urdf": """<robot name="r"><link name="a"/>
<link name="b"><inertial><origin xyz="0 0 0.5" rpy="0 0.1 0"/><mass value="2"/>
<inertia ixx="0.1" iyy="0.1" izz="0.01" ixy="0" ixz="0" iyz="0"/></inertial>
<collision><geometry><box size="0.1 0.1 1"/></geometry></collision></link>
<joint name="j" type="revolute"><parent link="a"/><child link="b"/><axis xyz="0 1 0"/>
<limit lower="-1" upper="1" effort="5" velocity="2"/><dynamics damping="0.1"/></joint></robot>""",
    ".xml": """<mujoco><option timestep="0.01"/><default><joint damping="0.1"/></default>
<worldbody><body name="a" pos="0 0 1" euler="0 10 0"><joint name="j" range="-90 90"/>
<geom type="capsule" fromto="0 0 0 1 0 0" size="0.05"/><body name="b"><joint name="k" type="slide"/>
<geom size="0.1"/></body></body></worldbody><equality><joint joint1="j" joint2="k"/></equality>
<actuator><position joint="j" kp="10" ctrlrange="-1 1"/></actuator></mujoco>""",
}
ODD = [
    "",
    "0",
    "-1",
    "1e999",
    "1e-320",
    "nan",
    "[]",
    "{}",
    "null",
    "=1/0",
    "é",
    "\0",
    "9" * 400,
    "*",
]


def mangled(text, seed):
    """With one to three of its words replaced by another of them, or by something odd."""
    chance, parts = random.Random(seed), re.split(r"([\w.+-]+)", text)
    for _ in range(chance.randint(1, 3)):
        words = range(1, len(parts), 2)
        odd = chance.choice(ODD) if chance.random() < 0.6 else parts[chance.choice(words)]
        parts[chance.choice(words)] = odd
    return "".join(parts)


@pytest.mark.filterwarnings("ignore::linkwork.LinkworkWarning")
@pytest.mark.parametrize("suffix", SAMPLES)
def test_a_mangled_file_loads_or_is_refused(tmp_path, suffix):
    path, text, loaded = tmp_path / f"model{suffix}", re.sub("#.*", "", SAMPLES[suffix]), 0
    for seed in range(300):
        path.write_text(mangled(text, seed), encoding="utf-8")
        with contextlib.suppress(lw.ModelError):
            loaded += bool(lw.load(path))
    assert 0 < loaded < 300


def test_a_mangled_formula_parses_or_is_refused():
    hinge, parsed = Rig().wheel(), 0
    for seed in range(1000):
        with contextlib.suppress(lw.ModelError):
            hinge.drive = lw.Motion(mangled("0.3 * sin(2 * t) + max(t, 1) ^ 2 / (1 + pi)", seed))
            parsed += 1
    assert 0 < parsed < 1000
