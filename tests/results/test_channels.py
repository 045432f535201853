"""Which channels there are, and that each holds what its name says."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import linkwork as lw

G = 9.81
BALL = {"mass": 1.0, "inertia": (0.1, 0.1, 0.1)}


def xyz(*names):
    return [f"{name}_{axis}" for name in names for axis in "xyz"]


def vectors(result, name):
    return np.column_stack([result[channel] for channel in xyz(name)])


def turns(result, body):
    parts = np.column_stack([result[f"{body}.theta{index}"] for index in range(4)])
    return Rotation.from_quat(parts, scalar_first=True)


def test_freedyns_channels_come_first_in_its_order(pendulum):
    world = pendulum()
    world.add_force(lw.Spring(world.ground, world.bodies["rod"], stiffness=1.0, name="coil"))
    body = [*xyz("R"), "theta0", "theta1", "theta2", "theta3", *xyz("Rdot", "omega", "omega_body")]
    body += ["T", *xyz("H"), "theta_norm", *xyz("Rddot", "omegadot", "omegadot_body")]
    expected = [
        "t",
        *(f"rod.{name}" for name in body),
        *(f"hinge.{name}.lambda" for name in ("dx", "ax", "dy", "ay", "dz")),
        *("coil.length", "coil.velocity", "coil.force"),
        *xyz("hinge.reaction.force", "hinge.reaction.torque"),
        "hinge.gap",
    ]
    channels = world.simulate(0.001).channels
    assert len(body) == 30 and channels[: len(expected)] == expected and channels[-1] == "energy"


def test_a_tumbling_body_obeys_euler():
    world, inertia = lw.World(), np.array([1.0, 2.0, 2.5])
    body = world.add_body(
        "top", mass=3.0, inertia=inertia, center_of_mass=(0.1, 0.2, 0.3), angular_velocity=(1, 2, 3)
    )
    start, speed = body.com_position, body.com_velocity
    result = world.simulate(0.5, output_step=0.05)
    t, turn, spin = result["t"][:, None], turns(result, "top"), vectors(result, "top.omega_body")
    gravity, rate = world.gravity, -np.cross(spin, inertia * spin) / inertia
    expected = {
        "R": start + speed * t + gravity * t**2 / 2,
        "Rdot": speed + gravity * t,
        "Rddot": gravity + 0 * t,
        "omega": turn.apply(spin),
        "H": turn.apply(inertia * spin),
        "omegadot_body": rate,
        "omegadot": turn.apply(rate),
    }
    for name, values in expected.items():
        assert vectors(result, f"top.{name}") == pytest.approx(values, abs=1e-10), name
    kinetic = (3.0 * (expected["Rdot"] ** 2).sum(axis=1) + spin**2 @ inertia) / 2
    assert result["top.T"] == pytest.approx(kinetic) == result["kinetic_energy"]
    assert result["potential_energy"] == pytest.approx(3.0 * G * result["top.R_z"])
    assert result["energy"] == pytest.approx(kinetic + result["potential_energy"])
    assert result["top.theta_norm"] == pytest.approx(1, abs=1e-14)


def test_a_hinges_channels_balance_its_rod(pendulum):
    options = {"damping": 0.1, "friction_force": 0.2, "drive": lw.Drive(stiffness=1.0, target=0.0)}
    result = pendulum(**options).simulate(0.3, output_step=0.03)
    angle, rate = result["hinge.az.position"], result["hinge.az.velocity"]
    assert result["rod.R_z"] == pytest.approx(-np.sin(angle) / 2, abs=1e-8)
    assert rate == pytest.approx(result["rod.omega_y"])
    assert result["hinge.az.acceleration"] == pytest.approx(result["rod.omegadot_y"])
    assert result["hinge.az.drive_force"] == pytest.approx(-angle, abs=1e-6)
    assert result["hinge.az.passive_force"] == pytest.approx(-0.1 * rate, abs=1e-6)
    assert result["hinge.az.dry_friction_force"] == pytest.approx(-0.2)
    force = vectors(result, "rod.Rddot") + np.array([0, 0, G])
    assert vectors(result, "hinge.reaction.force") == pytest.approx(force, abs=1e-6)
    assert result["hinge.reaction.torque_y"] == pytest.approx(-angle - 0.1 * rate - 0.2, abs=1e-6)
    assert result["hinge.gap"].max() < 1e-8 and not result["hinge.az.limit_force"].any()


def test_multipliers_have_freedyns_signs():
    world = lw.World()
    upper, lower = (world.add_body(**BALL) for _ in range(2))
    world.add_joint(lw.Fixed(world.ground, upper, at=(0, 0, 0), name="top"))
    world.add_joint(lw.Fixed(upper, lower, at=(0, 0, 0), name="link"))
    world.add_force(lw.Force(lower, (-1, -2, 0)))
    world.add_force(lw.Torque(lower, (-3, -4, -5)))
    result = world.simulate(0.01)
    expected = {"top": [-1, -2, -2 * G, -3, 4, -5], "link": [1, 2, G, -3, 4, -5]}
    for joint, values in expected.items():
        for direction, value in zip(("dx", "dy", "dz", "ax", "ay", "az"), values, strict=True):
            assert result[f"{joint}.{direction}.lambda"] == pytest.approx(value, abs=1e-6)


def test_a_rope_has_a_length_and_a_tension():
    world = lw.World()
    lamp = world.add_body(position=(0, 0, -2), **BALL)
    world.add_joint(lw.Distance(world.ground, lamp, limits=(0, 2), name="cord"))
    result = world.simulate(0.05, channels=["cord.radial.position", "cord.tension"])
    assert result["cord.radial.position"] == pytest.approx(2)
    assert result["cord.tension"] == pytest.approx(G)


def test_springs_follow_their_laws():
    world = lw.World(gravity=(0, 0, 0))
    a = world.add_body("a", position=(1, 0, 0), velocity=(1, 0, 0), **BALL)
    b = world.add_body("b", angular_velocity=(0, 0, 2), **BALL)
    c = world.add_body("c", velocity=(0.1, 0.2, 0.3), angular_velocity=(0, 1, 0), **BALL)
    ground, gains = world.ground, {"stiffness": 4.0, "damping": 0.5}
    world.add_force(lw.Spring(ground, a, name="coil", **gains))
    world.add_force(lw.TorsionSpring(ground, b, at=(0, 0, 0), axis=(0, 0, 1), name="bar", **gains))
    world.add_force(
        lw.Bushing(ground, c, at=(0, 0, 0), stiffness=4.0, angular_stiffness=3.0, name="mount")
    )
    r = world.simulate(0.2, output_step=0.02)
    for channel, expected in {
        "coil.length": r["a.R_x"],
        "coil.velocity": r["a.Rdot_x"],
        "coil.force": 4 * (r["a.R_x"] - 1) + 0.5 * r["a.Rdot_x"],
        "bar.angle": turns(r, "b").as_rotvec()[:, 2],
        "bar.rate": r["b.omega_z"],
        "bar.torque": -4 * r["bar.angle"] - 0.5 * r["b.omega_z"],
    }.items():
        assert r[channel] == pytest.approx(expected, abs=1e-6), channel
    assert vectors(r, "mount.displacement") == pytest.approx(vectors(r, "c.R"))
    assert vectors(r, "mount.rotation") == pytest.approx(turns(r, "c").as_rotvec())
    assert vectors(r, "mount.force") == pytest.approx(-4 * vectors(r, "c.R"), abs=1e-6)
    assert r["mount.torque_y"] == pytest.approx(-3 * r["mount.rotation_y"], abs=1e-6)


def test_loads_read_in_world_axes_and_follow_edits():
    world = lw.World(gravity=(0, 0, 0))
    body = world.add_body("rocket", angular_velocity=(1, 2, 3), **BALL)
    world.add_force(lw.Force(body, (1, 0, 2), local=True, name="thrust"))
    torque = world.add_force(lw.Torque(body, (0, 0, 1), name="twist"))
    world.during(0.1, 0.2, lambda t: setattr(torque, "vector", (0, 0, 3)))
    world.during(0.3, 0.4, lambda t: setattr(torque, "enabled", False))
    result = world.simulate(0.4, step=0.1)
    thrust = turns(result, "rocket").apply((1, 0, 2))
    assert vectors(result, "thrust.force") == pytest.approx(thrust)
    assert result["twist.torque_z"].tolist() == [1, 1, 3, 3, 0]


def test_patterns_choose_channels_in_the_order_given(pendulum):
    wanted = ["energy", "rod.R_[xz]", "t", "*.gap", "rod.R_x"]
    result, whole = pendulum().simulate(0.1, channels=wanted), pendulum().simulate(0.1)
    assert result.channels == ["t", "energy", "rod.R_x", "rod.R_z", "hinge.gap"]
    for channel in result:
        assert (result[channel] == whole[channel]).all()


def test_a_name_that_looks_like_a_pattern_is_found():
    world = lw.World()
    for name in ("link[1]", "link1", "arm.left"):
        world.add_body(name, **BALL)
    assert world.simulate(0.01, channels="link[1].T").channels == ["t", "link[1].T"]
    assert world.simulate(0.01, channels="arm.left.T").channels == ["t", "arm.left.T"]
