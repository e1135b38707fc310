"""`rig drive --controller`."""

import signal
import socket
import time

import msgspec
import numpy as np
import pytest

import rig
from rig.loop.controller_link import AssistReply, ControllerLink
from rig.loop.markers import Markers
from sim.controls import PEDAL_STEPS
from tests.command import run_rig, running_rig
from tests.rig.scripting.driving import EXAMPLES, ON_THE_OVAL, drive, written

LANE_KEEPING = ["--controller", EXAMPLES / "lane_keeping.py"]


def test_the_example_keeps_its_lane_by_torque_alone_and_its_log_verifies(tmp_path):
    options = ["--hands-off", "--seconds", 42, "--meta", "participant=P07"]
    log, _, said = drive(tmp_path, *LANE_KEEPING, *options)
    keeping = (log["time_s"] > 10.0) & (log["time_s"] < 40.0)

    assert np.abs(log["offset_m"][keeping]).max() < 0.7
    assert np.ptp(np.unwrap(log["yaw_rad"])[keeping]) > 2.0  # It went round a bend,
    assert log["steer_rad"] == pytest.approx(log["driver_steer_rad"], abs=0.02)  # by the rim alone.
    assert "Take over!" in said
    assert log.markers == [(pytest.approx(40.0, abs=0.04), "take-over request")]
    assert log.metadata["meta"] == {"participant": "P07"}
    assert run_rig("replay", log.path, "--verify").returncode == 0


def test_hands_overpower_the_example(tmp_path):
    log, _, _ = drive(tmp_path, *LANE_KEEPING, "--seconds", 30)
    away = np.abs(log["offset_m"]) > 3.0  # The hands follow the racing line.

    assert away.mean() > 0.3 and not log["wheels_off"].any()
    assert np.median(-np.sign(log["offset_m"][away]) * log["torque_assist_nm"][away]) > 1.9


def test_a_controller_is_in_lock_step_under_the_cap_and_may_fail(tmp_path):
    controller = written(
        tmp_path,
        "import dataclasses, time, rig\n"
        "def control(state):\n"
        "    time.sleep(0.002)\n"
        "    if state.time_s > 3.0:\n"
        "        return 1 / 0\n"
        "    half = dataclasses.replace(state.controls, throttle=state.throttle / 2)\n"
        "    return rig.Assist(1000.0 + state.time_s, half)\n",
    )
    log, summary, said = drive(tmp_path, "--controller", controller, "--seconds", 5)
    asked_nm, times_s = log["torque_assist_nm"], log["time_s"]

    assert asked_nm[1:180] == pytest.approx(1000.0 + times_s[:179], abs=1e-3)
    assert log["throttle"][1:180] == pytest.approx(
        log["driver_throttle"][:179] / 2, abs=0.5 / PEDAL_STEPS
    )
    assert 0.5 < np.abs(log["tick_torque_sent_nm"]).max() <= log["cap_nm"].max()
    assert 'mine.py", line 5, in control' in said and "ZeroDivisionError" in said
    assert summary["frames"] == 300
    assert not asked_nm[200:].any() and not log["scripted"][200:].any()
    controller.unlink()
    assert run_rig("replay", log.path, "--verify").returncode == 0


@pytest.mark.realtime
def test_a_controller_that_hangs_loses_its_say_and_each_frame_has_its_true_time(tmp_path):
    controller = written(
        tmp_path,
        "import time, rig\n"
        "def control(state):\n"
        "    if state.time_s > 1.0:\n"
        "        print('hanging', flush=True)\n"
        "        time.sleep(600)\n"
        "    return rig.Assist(0.5, state.controls, marker=str(time.time_ns()))\n",
    )
    options = ["--no-view", "--no-audio", "--controller", controller]
    with running_rig(tmp_path, *ON_THE_OVAL, *options) as running:
        running.wait_for("hanging")
        time.sleep(1.0)
        running.process.send_signal(signal.SIGINT)
        log = rig.open_log(running.finish(code=None)["log"])
    assert log["torque_assist_nm"][:60].max() == 0.5 and log["scripted"][:60].any()
    assert not log["torque_assist_nm"][90:].any() and not log["scripted"][90:].any()
    assert log.complete and len(log) > 100

    # The controller read the clock after one frame had ended, and before the next did.
    read_ns = np.array([int(marker.text) for marker in log.markers])
    rows = np.searchsorted(log["time_s"], [marker.time_s for marker in log.markers])
    by_the_start_ns = log.started_unix_ns + (log["wall_time_s"] * 1e9).astype(np.int64)
    for frame_ns in (log["unix_ns"], by_the_start_ns):
        assert (read_ns - frame_ns[rows]).max() < 5e6
        assert np.median(read_ns - frame_ns[rows - 1]) > -5e6


@pytest.mark.parametrize(
    ("text", "said"),
    [("def control(state)\n", "mine.py, line 1: expected ':'"), (None, "Cannot read")],
)
def test_a_file_that_cannot_run_is_refused_before_the_drive(tmp_path, text, said):
    path = written(tmp_path, text) if text else tmp_path / "mine.py"
    ran = run_rig(*ON_THE_OVAL, "--fast", "--seconds", 1, "--controller", path)
    assert ran.returncode == 2 and said in ran.stderr


def test_a_message_that_flickers_is_told_once():
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with ours, theirs:
        ours.setblocking(False)
        link, told = ControllerLink(ours, lock_step=False), []
        for frame, text in enumerate(["Limit", ""] * 90 + [""] * 70 + ["Limit", "Slow", "Limit"]):
            theirs.send(msgspec.msgpack.encode(AssistReply(rig.Assist(message=text), False)))
            link.listen(frame * 10**9 // 60, Markers(), told.append)
    assert told == ["Limit", "Limit", "Slow", "Limit"]
