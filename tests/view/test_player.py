"""Play, scrub, reset and the sliders, without a browser."""

import math
import socket
import sys

import numpy as np
import pytest

import linkwork as lw
from linkwork.cli import main
from linkwork.view import server
from linkwork.view.live import player as playing
from linkwork.view.live import timeline
from linkwork.view.live.player import Player
from linkwork.view.live.viewer import Viewer
from linkwork.view.runner import Runner


@pytest.fixture(autouse=True)
def short_preview(monkeypatch):
    monkeypatch.setattr(playing, "PREVIEW", 0.2)


def play_to(player, time):
    player.playing = True
    while player.playing and player.frame.moment.time < time - 1e-9:
        player.tick(0.02)


def started(world, duration=None):
    return Player(Runner(world, 1 / 600), duration)


def test_a_drive_that_is_turned_in_the_past_gives_the_run_that_it_would_have(crank):
    twin, player = crank.fork(), started(crank, 1.5)
    play_to(player, 1.2)
    player.scrub(0.7)
    assert not player.playing and player.frame.moment.time == pytest.approx(0.7)
    player.turn(player.timeline.knobs[0], -1.0)
    play_to(player, 2.0)

    twin.step(1 / 600, 420)
    twin.joints["motor"].drive.target_velocity = -1.0
    twin.step(1 / 600, 480)
    assert not player.playing and crank.time == pytest.approx(1.5)
    assert crank.poses == pytest.approx(twin.poses, abs=1e-12)
    player.timeline.plotted = "motor.az.position"
    times, angles = player.timeline.series(0, player.index)
    assert len(times) == 91
    assert angles == pytest.approx(np.minimum(2 * times, 2.1 - times), abs=1e-6)
    player.scrub(0.3)
    assert player.frame.settings == [2.0]


def test_reset_brings_back_the_start_and_its_drives(crank):
    start, player = crank.poses, started(crank)
    player.turn(player.timeline.knobs[0], 5.0)
    play_to(player, 0.3)
    player.reset()
    assert (crank.time, player.frame.settings) == (0.0, [2.0])
    assert np.array_equal(crank.poses, start)


def test_old_frames_are_dropped_and_the_rest_can_be_returned_to(crank, monkeypatch):
    monkeypatch.setattr(timeline, "MOST_BYTES", 200_000)
    monkeypatch.setattr(timeline, "MOST_CHANNELS", 10)
    player = started(crank)
    play_to(player, 3.0)
    player.scrub(0.0)
    oldest = player.frame.moment.time
    assert 1.0 < oldest < 3.0 and list(player.frame.columns) == ["t", "energy"]
    player.turn(player.timeline.knobs[0], 0.0)
    assert crank.joints["motor"].position == pytest.approx(2 * oldest)


def test_a_failed_step_pauses_and_reset_recovers(crank):
    crank.joints["motor"].drive = lw.Motion("t")
    crank.joints["motor"].limits = (-1, 0.5)
    player = started(crank)
    play_to(player, 1.0)
    assert not player.playing and "runs past a limit" in str(player.timeline.failure)
    assert player.frame.settings == [pytest.approx(0.5, abs=0.02)]
    player.reset()
    play_to(player, 0.2)
    assert player.playing and not player.timeline.failure


def test_there_is_a_slider_for_each_drive_and_actuator(crank, tmp_path):
    (tmp_path / "cart.xml").write_text(
        '<mujoco><worldbody><body name="cart"><joint name="rail" type="slide"/>'
        '<geom size=".1" contype="0" conaffinity="0"/></body></worldbody><actuator>'
        '<position name="lift" joint="rail" kp="900" ctrlrange="-.2 .4"/></actuator></mujoco>'
    )
    cart = crank.load(tmp_path / "cart.xml").articulation
    head = crank.add_body(mass=1.0, inertia=(1, 1, 1))
    drives = {"ax": lw.Drive(10, 1), "az": lw.Drive(damping=1)}
    free = {"free": ["ax", "az"], "limits": {"ax": (-0.5, 1)}}
    neck = crank.add_joint(lw.Generic(crank.ground, head, drive=drives, name="neck", **free))
    player = started(crank)
    knobs = player.timeline.knobs
    assert [knob[:4] for knob in knobs] == [
        ("motor", "Target velocity [rad/s]", -6, 6),
        ("neck.ax", "Target [rad]", -0.5, 1),
        ("neck.az", "Target velocity [rad/s]", -math.tau, math.tau),
        ("lift", "Control of an actuator", -0.2, 0.4),
    ]
    for knob in knobs:
        player.turn(knob, 0.25)
    cart = crank.articulations[cart.name]
    assert [neck.ax.drive.target, neck.az.drive.target_velocity, *cart.controls] == [0.25] * 3


def test_an_export_leaves_the_world_as_it_was_and_keeps_a_failed_run(crank, tmp_path):
    crank.joints["motor"].drive = lw.Motion("t")
    crank.joints["motor"].limits = (-1, 0.05)
    before = crank.state_hash()
    with pytest.raises(lw.SimulationError, match="past a limit"):
        crank.view(2.0, export=tmp_path / "page.html")
    assert crank.state_hash() == before
    assert [path.name for path in tmp_path.iterdir()] == ["page.html"]


@pytest.mark.parametrize(
    "options",
    [
        {"duration": -1},
        {"step": 0},
        {"port": 70000},
        {"export": 3},
        {"export": "x.html", "port": 1},
    ],
)
def test_bad_options_are_refused(crank, options):
    with pytest.raises(lw.ModelError):
        crank.view(**options)


def test_a_port_that_is_taken_is_refused(crank):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(lw.ModelError, match="in use"),
    ):
        crank.view(port=taken.getsockname()[1])


def test_the_server_listens_on_loopback_alone():
    with server.serving(0) as viser:
        assert viser.get_host() == "127.0.0.1"


def test_without_viser_the_error_names_the_extra_and_a_result_plots(crank, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "viser", None)
    with pytest.raises(lw.LinkworkError, match=r"pip install.*\[view\]"):
        crank.view()
    with pytest.raises(SystemExit) as stop:
        main(["view", "any.yaml"])
    assert stop.value.code == 1 and "[view]" in capsys.readouterr().err
    assert "image/png" in crank.simulate(0.1)._repr_html_()


def test_what_a_callback_added_goes_with_a_reset(crank):
    crank.during(0.3, 0.301, lambda t: crank.add_body("late", mass=1.0))
    player = started(crank)
    for _ in range(2):
        play_to(player, 0.4)
        assert [figure.name for figure in player.frame.moment.cast.figures[1:]] == ["rod", "late"]
        player.reset()
        assert len(player.frame.moment.poses) == 2


def test_ctrl_c_ends_a_view_and_puts_the_world_back(crank, monkeypatch, capsys):
    def interrupt(viewer):
        assert crank.time > 0
        raise KeyboardInterrupt

    monkeypatch.setattr(Viewer, "tick", interrupt)
    before = crank.state_hash()
    crank.view(port=0, browser=False)
    assert crank.state_hash() == before
    assert capsys.readouterr().out.startswith("The viewer is at http://127.0.0.1:")
