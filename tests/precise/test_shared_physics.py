"""The tests of tests/physics that hold for any stepper, on both methods of this one."""

from importlib import import_module

import pytest

import linkwork as lw

MODULES = ("limits", "friction", "couplings", "loops", "reactions", "editing", "drives", "softness")

LEFT_OUT = {
    # It breaks at the instant, not at the end of the step; test_events.py has these.
    "test_a_joint_breaks_at_its_force_in_newtons",
    "test_the_impulse_is_the_change_of_momentum_even_in_an_impact",
    # Without damping it bounces, and the samples miss the depth.
    "test_a_soft_stop_hardens_too",
    # They set or count the steps, which are the solver's here.
    "test_a_tumbling_spine_slides_along_several_cones_at_once",
    "test_a_servo_converges_at_second_order",
    # They take many seconds, and say nothing of the stepper.
    "test_bodies_can_be_removed_in_every_order",
    "test_a_driven_four_bar_stays_closed_and_on_its_branch",
}

NEED_ERROR_CONTROL = {
    # A fixed step overshoots by what rho_inf leaves of a transient.
    "test_any_damping_gives_its_terminal_speed_without_ringing",
    # Their bounds are below the error of a step of 1 ms.
    "test_a_joint_added_between_moving_bodies_keeps_their_momentum",
    "test_gears_in_a_free_housing_keep_its_angular_momentum",
}

NEED_A_FIXED_STEP = {
    # Undamped, they ring for as long as the test runs, and error control follows every swing.
    "test_a_servo_is_stable_at_any_gain",
    "test_a_soft_joint_hardens_to_meet_its_tolerances",
}

for module in MODULES:
    for name, test in vars(import_module(f"physics.test_{module}")).items():
        if name.startswith("test_") and name not in LEFT_OUT:
            globals()[name] = test


@pytest.fixture(autouse=True)
def only_where_it_applies(request):
    fixed = "solver" in request.fixturenames and request.getfixturevalue("solver") != lw.Precise()
    if request.node.originalname in (NEED_ERROR_CONTROL if fixed else NEED_A_FIXED_STEP):
        pytest.skip("is for the other method")
