import math

import numpy as np
import pytest
from support.measures import near
from support.rig import ORIGIN, G, Rig, X, Y, Z

import linkwork as lw


def floored(solver, reduced=False, tilt=0.0, **surface):
    """The floor is z = 0, and gravity leans towards x by `tilt`."""
    rig = Rig(
        60, reduced=reduced, solver=solver, gravity=G * (math.sin(tilt) * X - math.cos(tilt) * Z)
    )
    rig.world.add_body("floor", kind="static", shapes=[lw.Plane(**surface)])
    return rig


def ball(rig, position, radius=0.1, restitution=0.0, friction=0.5, **options):
    shape = lw.Sphere(radius, restitution=restitution, friction=friction)
    return rig.world.add_body(position=position, mass=1.0, shapes=[shape], **options)


def crate(rig, position, mass=2.0, **options):
    return rig.world.add_body(
        position=position, mass=mass, shapes=[lw.Box((0.4, 0.4, 0.2))], **options
    )


def test_a_ball_bounces_at_its_times_and_comes_to_rest(solver):
    rig = floored(solver)
    body = ball(rig, 1.1 * Z, restitution=0.6)
    result = rig.world.simulate(2.5, output_step=0.01)
    fall = math.sqrt(2 / G)
    times = fall * (1 + 2 * np.cumsum([0, *0.6 ** np.arange(1, 5)]))
    begins = [event.time for event in result.events if event.kind == "contact_begin"]
    assert begins[0] == near(times[0], 2e-7)
    assert begins[:5] == near(times, 1e-5)  # the cones are solved to 1e-6 of each speed
    flying = (result["t"] > times[1]) & (result["t"] < times[2])
    t = result["t"][flying] - times[1]
    assert result[f"{body.name}.R_z"][flying] == near(0.1 + G * t * (0.36 * fall - t / 2), 2e-6)
    assert (body.position, body.contact_force) == (near(0.1 * Z, 1e-8), near(G * Z, 1e-5))


def test_flight_between_bounces_takes_long_strides():
    rig = floored(lw.Precise())
    ball(rig, 20 * Z)
    rig.world.step(1.5)
    assert rig.world.substeps < 20


def test_a_body_that_is_shot_at_a_thin_wall_does_not_pass_it(solver):
    rig = Rig(1, solver=solver, gravity=ORIGIN)
    rig.world.add_body(kind="static", position=X, shapes=[lw.Box((0.01, 1, 1))])
    shot = ball(rig, ORIGIN, 0.02)
    rig.force(lw.Force, shot, 500 * X)
    rig.world.step(0.1)
    assert [event.time for event in rig.events("contact_begin")] == near(
        [math.sqrt(0.975 / 250)], 1e-6
    )
    assert shot.position == near(0.975 * X, 1e-8)


@pytest.mark.parametrize("tilt", [0.4, 0.6])
def test_a_crate_on_a_slope_sticks_or_slides(solver, tilt):
    rig = floored(solver, tilt=tilt)
    body = crate(rig, 0.1 * Z)
    t, x = rig.trace(0.5, lambda: body.position[0])
    assert x == near(max(0, G * (math.sin(tilt) - 0.5 * math.cos(tilt))) * t * t / 2, 1e-6)
    assert body.contact_force[2] == pytest.approx(2 * G * math.cos(tilt), rel=1e-5)


def test_a_sliding_ball_comes_to_roll(solver):
    rig = floored(solver)
    body = ball(rig, 0.1 * Z, velocity=2 * X)
    rig.run(0.3)
    sliding = 2 / 7 * 2 / (0.5 * G)
    assert (body.velocity[0], body.angular_velocity[1]) == near((10 / 7, 100 / 7), 1e-5)
    assert body.position[0] == near(10 / 7 * 0.3 + 2 / 7 * sliding, 1e-6)


def test_a_pendulum_hands_its_speed_to_a_ball(solver, reduced):
    rig = Rig(60, reduced=reduced, solver=solver)
    bobs = [ball(rig, at, restitution=1.0, friction=0.0) for at in (-X, 0.2 * X - Z)]
    for bob, at in zip(bobs, (ORIGIN, 0.2 * X), strict=True):
        rig.join(lw.Revolute, rig.ground, bob, at=at, axis=Y)
    start = rig.world.energy
    rig.world.step(1.0)
    assert len(rig.events("contact_begin")) == len(rig.events("contact_end")) == 1
    assert bobs[0].position == near(-Z, 1e-4)
    assert rig.world.energy == near(start, 2e-4)


def test_a_lever_that_lies_on_the_floor_shares_its_weight_and_can_break(solver, reduced):
    rig = floored(solver, reduced, friction=0.0)
    rod = rig.block(
        0.5 * X + 0.1 * Z,
        2.0,
        shapes=[lw.Sphere(0.1, pose=lw.Pose(0.5 * X))],
        center_of_mass=ORIGIN,
    )
    hinge = rig.join(lw.Revolute, rig.ground, rod, at=0.1 * Z, axis=Y, break_force=1.5 * G)
    rig.world.solve_statics()
    rig.run(0.1)
    assert (hinge.reaction.force, rod.contact_force) == (near(G * Z, 1e-4), near(G * Z, 1e-4))
    rig.force(lw.Force, rod, -2 * G * Z)
    rig.run(0.1)
    assert hinge.broken


@pytest.mark.parametrize(
    "stepper", [lw.Realtime(sleep=True), lw.Precise()], ids=["realtime", "precise"]
)
def test_statics_sets_crates_down_on_each_other(stepper):
    rig = floored(stepper)
    low, high = crate(rig, 0.5 * Z), crate(rig, Z + 0.05 * X, 5.0)
    rig.world.solve_statics()
    assert np.array([low.position, high.position]) == near([0.1 * Z, 0.3 * Z + 0.05 * X], 1e-6)
    assert sum(contact.force[2] for contact in rig.world.contacts) == pytest.approx(
        12 * G, rel=1e-4
    )
    assert (rig.world.time, rig.world.kinetic_energy) == (0, 0)


def test_a_ball_on_a_slope_has_no_equilibrium():
    rig = floored(lw.Precise(), tilt=0.1)
    ball(rig, 0.1 * Z, name="marble")
    with pytest.raises(lw.SimulationError, match=r"no equilibrium.*'marble'"):
        rig.world.solve_statics()


def test_sampling_does_not_change_the_bits(solver):
    def run(output_step):
        rig = floored(solver)
        crate(rig, 0.3 * Z, angular_velocity=(1, 2, 3))
        ball(rig, 0.7 * Z, restitution=0.3)
        events = rig.world.simulate(0.5, output_step=output_step).events
        return rig.state(), [event[:2] for event in events]

    assert run(0.0123) == run(0.5)
