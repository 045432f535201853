"""Measures, outputs and sensors, against what the bodies' channels give."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from support.measures import near
from support.models import DOWN, block

import linkwork as lw

BODIES = {
    "a": block(position=[1, 0, 0], velocity=[0, 1, 0], angular_velocity=[1, 2, 0.5]),
    "b": block(2, position=[0, 2, 1], orientation=[1, 0.2, 0, 0.4], angular_velocity=[0, -1, 2]),
    "c": block(position=[0, 0, -1], velocity=[1, 0, 0], angular_velocity=[2, 0, 1]),
}
P1, P2 = [1.2, 0.1, 0.3], [0.1, 2.2, 0.8]


def columns(result, name, parts="xyz"):
    return np.column_stack([result[name + part] for part in parts])


def state(result, body, at):
    """The turn and the spin of a body, and the place and velocity of a point on it."""
    if body in ("ground", "global"):
        zero = np.zeros((len(result), 3))
        return Rotation.identity(len(result)), zero, zero + at, zero
    turn = Rotation.from_quat(columns(result, f"{body}.theta", "0123"), scalar_first=True)
    centre, spin = columns(result, f"{body}.R_"), columns(result, f"{body}.omega_")
    arm = turn.apply(turn[0].inv().apply(at - centre[0]))
    return turn, spin, centre + arm, columns(result, f"{body}.Rdot_") + np.cross(spin, arm)


def observed(load, measure):
    model = {"bodies": BODIES, "measures": {"m": measure}, "outputs": {"out": "m"}}
    world = load(model)
    result = world.simulate(1.0, output_step=0.1)
    assert world.measures["m"].value == world.outputs["out"].value == result["out.value"][-1]
    return result


@pytest.mark.parametrize("kind", ["displacement", "velocity", "angular_velocity"])
@pytest.mark.parametrize("body2", ["ground", "b"])
@pytest.mark.parametrize("frame", ["global", "a", "b", "c"])
def test_a_component_in_any_frame(load, kind, body2, frame):
    points = {} if kind == "angular_velocity" else {"point1": P1, "point2": P2}
    measure = {"type": kind, "body1": "a", "body2": body2, "component": "y", "frame": frame}
    result = observed(load, measure | points)
    part = {"angular_velocity": 1, "displacement": 2, "velocity": 3}[kind]
    relative = state(result, "a", P1)[part] - state(result, body2, P2)[part]
    expected = state(result, frame, P1)[0].inv().apply(relative)[:, 1]
    assert result["out.value"] == near(expected, 1e-12)


def test_a_distance_its_rate_and_their_offsets(load):
    span = {"body1": "a", "body2": "b", "point1": P1, "point2": P2}
    result = observed(load, {"type": "distance", "offset": "initial", **span})
    _, _, apart, parting = (
        one if isinstance(one, Rotation) else one - other
        for one, other in zip(state(result, "a", P1), state(result, "b", P2), strict=True)
    )
    length = np.linalg.norm(apart, axis=1)
    assert result["out.value"] == near(length - length[0], 1e-12)
    rate = observed(load, {"type": "distance_rate", "offset": 2, **span})["out.value"]
    assert rate == near((apart * parting).sum(axis=1) / length - 2, 1e-12)


def test_a_direction_is_a_vector_of_the_world_seen_from_a_body(load):
    measure = {"type": "direction", "body1": "b", "vector": [0, 3, 4], "component": "x"}
    result = observed(load, measure)
    assert result["out.value"] == near(
        state(result, "b", P1)[0].inv().apply([0, 3, 4])[:, 0], 1e-12
    )


def test_an_angle_counts_its_turns(jointed, solver):
    pair = {"body1": "wheel", "body2": "base", "axis": [0, 1, 0]}
    model = {
        "bodies": {
            "base": block(angular_velocity=[0, 1, 0]),
            "wheel": block(angular_velocity=[0, 9, 0]),
        },
        "joints": {"axle": {"type": "revolute", **pair}},
        "measures": {"phi": {"type": "angle", **pair}, "w": {"type": "angular_rate", **pair}},
        "outputs": {"turns": "phi / (2 * pi)", "lag": {"value": "w * t - phi", "id": "7"}},
    }
    result = jointed(model, solver).simulate(3.0, output_step=0.5)
    assert result["turns.value"] == near(8 * result["t"] / (2 * np.pi), 1e-7)
    assert result["lag.value"] == near(np.zeros(7), 1e-6)


def test_watching_changes_no_bit_of_the_motion(load):
    watch = {"m": {"type": "distance", "body1": "a", "body2": "b"}}
    plain = load({"bodies": BODIES})
    watched = load({"bodies": BODIES, "measures": watch, "outputs": {"gap": "m"}})
    plain.simulate(0.5), watched.simulate(0.5)
    assert plain.poses.tobytes() == watched.poses.tobytes()


def test_a_sensor_feels_the_pull_of_its_pendulum(jointed, solver):
    model = {
        "gravity": DOWN,
        "bodies": {"rod": {"mass": 1, "inertia": [0.01, 1 / 12, 1 / 12], "position": [0.5, 0, 0]}},
        "joints": {"hinge": {"type": "revolute", "body1": "rod", "axis": [0, 1, 0]}},
        "sensors": {"tip": {"body1": "rod", "point": [1, 0, 0], "orientation": [1, 0, 0, 1]}},
    }
    world = jointed(model, solver)
    result = world.simulate(1.0, output_step=0.05)
    q, w, a = (result[f"hinge.az.{name}"] for name in ("position", "velocity", "acceleration"))
    zero = 0 * q  # the sensor's x is the rod's y, and its y points to the hinge
    expected = {
        "position": (np.cos(q), zero, -np.sin(q)),
        "velocity": (zero, zero, -w),
        "acceleration": (zero, w**2, -a),
        "specific_force": (zero, w**2 + 9.81 * np.sin(q), 9.81 * np.cos(q) - a),
        "angular_velocity": (w, zero, zero),
        "angular_acceleration": (a, zero, zero),
    }
    for name, parts in expected.items():
        assert columns(result, f"tip.{name}_") == near(np.transpose(parts), 1e-7)
        assert getattr(world.sensors["tip"], name) == near(np.transpose(parts)[-1], 1e-7)


def test_channels_come_in_freedyns_order(load):
    model = {
        "outputs": {"o": "z"},
        "drivers": {"d": {"measure": "z", "motion": "t"}},
        "sensors": {"s": {"body1": "a"}},
        "forces": {"f": {"type": "expression_force", "body1": "a", "force": "z", "point2": P2}},
        "measures": {"z": {"type": "displacement", "body1": "a", "component": "z"}},
        "joints": {"j": {"type": "prismatic", "body1": "a"}},
        "bodies": {"a": block()},
    }
    channels = load(model).simulate(0.01).channels
    assert list(dict.fromkeys(name.partition(".")[0] for name in channels))[:7] == list("tajfsdo")
    assert [name for name in channels if name[:2] in ("f.", "d.", "o.")] == [
        *("f.value", "f.force_x", "f.force_y", "f.force_z", "d.lambda", "o.value")
    ]


def test_a_bushings_channels_are_in_its_own_frame(load):
    bushing = {"type": "bushing", "body1": "a", "orientation": [1, 0, 0, 1], "stiffness": 100}
    world = load({"bodies": {"a": block()}, "forces": {"b": bushing}})
    world.bodies["a"].position = (0, 0.01, 0)
    assert columns(world.simulate(0.001), "b.force_")[0] == near([-1, 0, 0], 1e-12)


def test_a_removed_body_takes_along_all_that_reads_it(load, solver):
    push = {"type": "expression_force", "body1": "b", "direction": [1, 0, 0]}
    model = {
        "bodies": BODIES,
        "measures": {"m": {"type": "velocity", "body1": "a", "component": "x", "frame": "c"}},
        "forces": {"f": push | {"force": "m"}, "g": push | {"force": "4"}},
        "outputs": {"out": "m"},
        "sensors": {"s": {"body1": "c"}},
    }
    world = load(model, solver)
    law = world.forces["f"]
    world.during(0.25, 0.26, lambda _: "c" in world.bodies and world.remove(world.bodies["c"]))
    result = world.simulate(0.5, step=0.01, output_step=0.1)
    assert np.isnan(result["out.value"]).tolist() == [False] * 3 + [True] * 3
    assert (list(world.forces), len(world.measures), len(world.sensors)) == (["g"], 0, 0)
    assert world.bodies["b"].acceleration == near([2, 0, 0], 1e-12)
    with pytest.raises(lw.ModelError, match="removed"):
        _ = law.value
