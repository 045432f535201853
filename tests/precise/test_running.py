"""The settings, and how a run takes its rows."""

import math

import numpy as np
import pytest
from support.measures import near
from support.rig import ORIGIN, WEIGHTLESS, G, Rig, X, Y, Z

import linkwork as lw
from linkwork.model.results import recorder, simulate


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tolerance": 0}, "tolerance must be from"),
        ({"tolerance": math.nan}, "tolerance must be"),
        ({"tolerance": "fine"}, "tolerance must be"),
        ({"step": -1.0}, "step must be greater than 0"),
        ({"step": 0.1, "tolerance": 1e-6}, "Give one of them"),
        ({"step": 0.1, "rho_inf": 1.5}, "rho_inf must be from 0 to 1"),
        ({"step": 0.1, "alpha": 0.1}, "alpha must be from -1/3 to 0"),
        ({"step": 0.1, "alpha": -0.1, "rho_inf": 0.5}, "say the same"),
        ({"rho_inf": 0.5}, "Give a step"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(lw.ModelError, match=message):
        lw.Precise(**options)


def eventful(rig):
    """Something of everything that a stride has to keep or take back."""
    rig.chain([ORIGIN, X, 2 * X], limits=(-1, 1), friction_force=0.3)
    rig.four_bar([ORIGIN, Z, 2 * X + 2 * Z, 3 * X])
    rig.join(lw.Revolute, rig.ground, rig.bob(X), at=ORIGIN, axis=Y, break_force=2 * G)
    cart = rig.world.add_body(kind="kinematic", velocity=X, angular_velocity=Z)
    rig.join(lw.Spherical, cart, rig.block(Y), at=ORIGIN)
    rig.force(lw.Bushing, cart, rig.block(Z, velocity=X + Y * 0.01), at=Z, stiffness=1e4, damping=9)
    return rig


@pytest.mark.parametrize("output_step", [0.25, 0.0173])
def test_sampling_does_not_change_the_bits(build, output_step):
    sampled, plain = eventful(build()), eventful(build())
    result = sampled.world.simulate(1.0, output_step=output_step)
    events = plain.world.simulate(1.0, output_step=1.0, channels=[]).events
    assert sampled.state() == plain.state()
    assert [event[:2] for event in result.events] == [event[:2] for event in events]
    assert {"limit", "break"} <= {event.kind for event in events}
    assert result["t"] == near([*np.arange(0, 1, output_step), 1], 1e-12)


def test_rows_within_a_stride_are_as_good_as_its_ends(reduced):
    rig = Rig(reduced=reduced, solver=lw.Precise())
    hinge = rig.lever(name="hinge")
    result = rig.world.simulate(2.0, output_step=1e-3)
    angle = result["hinge.az.position"]
    assert rig.world.substeps < 200
    assert abs(result["energy"]).max() < 10 * 1e-8 * G
    assert result["hinge.reaction.force_z"] == near(G / 2 * (1 + 9 * np.sin(angle) ** 2), 1e-5)
    assert result["hinge.gap"].max() < 1e-10
    assert angle[-1] == hinge.position


def test_rows_are_on_the_right_side_of_an_event(rig):
    rig.carriage(limits=(-1, 1), name="slide")
    result = rig.world.simulate(1.0, output_step=0.003)
    t, falling = result["t"], result["t"] < math.sqrt(2 / G)
    assert result["slide.dz.position"] == near(np.where(falling, -G * t * t / 2, -1), 1e-9)
    assert result["slide.dz.limit_force"] == near(np.where(falling, 0, G), 1e-9)


def test_a_short_pulse_of_a_motion_is_not_passed_over():
    rig = Rig(gravity=WEIGHTLESS, solver=lw.Precise())
    slide = rig.carriage(
        drive=lw.Motion("0.01 * step(t, 6, 0, 6.02, 1) * step(t, 6.02, 1, 6.04, 0)")
    )
    rider = rig.block(Z)
    rig.force(lw.Bushing, slide.child, rider, at=Z, stiffness=1e-3)
    rig.world.simulate(10.0, output_step=10.0)
    assert rider.velocity[2] == pytest.approx(1e-3 * 0.01 * 0.02, rel=0.02)


def test_an_applied_force_lasts_one_step_however_many_strides_that_takes(space):
    hinge = space.wheel()
    space.wheel(speed=30.0, drive=lw.Drive(900.0))
    hinge.child.apply_torque(2 * Z)
    space.world.step(0.5)
    assert space.world.substeps > 10
    space.world.step(0.5)
    assert hinge.velocity == near(1, 1e-12)
    hinge.child.apply_torque(2 * Z)
    space.world.simulate(0.5)
    assert hinge.velocity == near(1.002, 1e-12)


def test_the_stepper_can_be_changed_in_mid_run(rig):
    precise, hinge = rig.world.solver, rig.lever()
    for solver in (lw.Realtime(substeps=50), precise) * 2:
        rig.world.solver = solver
        rig.run(0.25)
    assert rig.world.energy == near(0, 1e-3)
    assert (rig.world.time, hinge.gap) == near((1, 0), 1e-10)


def test_a_fixed_step_is_cut_where_it_would_not_converge(reduced):
    rig = Rig(2, reduced=reduced, solver=lw.Precise(step=0.5))
    rig.chain([0.2 * index * X for index in range(6)])
    _, energies = rig.trace(3.0, lambda: rig.world.energy)
    assert rig.world.substeps > 1
    assert rig.gap() < 1e-9
    assert abs(energies).max() < 0.25 * 5 * G / 2


def test_rows_can_be_streamed_from_within_a_stride(monkeypatch):
    monkeypatch.setattr(recorder, "STREAMED_BYTES", 7 * 2 * 8)
    rig, blocks = Rig(solver=lw.Precise()), []
    rig.block(name="stone")
    options = {"output_step": 0.01, "channels": ["stone.R_z"]}
    simulate(
        rig.world,
        1.0,
        sink=lambda rows: blocks.append(np.c_[rows["t"], rows["stone.R_z"]]),
        **options,
    )
    t, z = np.concatenate(blocks).T
    assert (rig.world.substeps, len(blocks)) == (1, 15)
    assert (t, z) == (near(np.linspace(0, 1, 101), 1e-15), near(-G * t * t / 2, 1e-13))
