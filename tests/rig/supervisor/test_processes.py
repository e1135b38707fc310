"""A drive's processes on the real clock: signals, deaths and hangs."""

import os
import signal
import time

import numpy as np
import pytest

import rig
from rig.protocol.frame import GATE_STATES
from tests.command import is_gone, running_rig
from tests.waiting import wait_until

pytestmark = pytest.mark.realtime

ARMED = ["drive", "--emulate", "direct", "--autopilot", "--arm"]
BARE = [*ARMED, "--no-view", "--no-audio"]
LOOP, GUARDIAN, RECORDER = "rig.loop.main", "drivers.safety.guardian", "rig.log.recorder"


@pytest.fixture
def drive(tmp_path):
    with running_rig(tmp_path, *BARE) as running:
        running.wait_for("Motor armed")
        children = running.children()
        assert set(children) == {LOOP, GUARDIAN, RECORDER}
        yield running
        wait_until(lambda: all(map(is_gone, children.values())))


@pytest.mark.parametrize(
    ("kill", "number"),
    [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM), (os.killpg, signal.SIGTERM)],
)
def test_a_signal_ends_the_drive_with_a_summary_and_a_whole_log(drive, kill, number):
    kill(drive.process.pid, number)
    summary = drive.finish()
    log = rig.open_log(summary["log"])
    assert log.complete
    assert len(log) == summary["frames"] > 0


def test_every_child_exits_when_the_supervisor_is_killed(drive):
    drive.process.kill()
    assert drive.process.wait() == -signal.SIGKILL


def test_every_child_exits_when_the_supervisor_hangs(drive):
    children = drive.children()
    drive.process.send_signal(signal.SIGSTOP)
    wait_until(lambda: all(map(is_gone, children.values())))
    drive.process.send_signal(signal.SIGCONT)
    log = rig.open_log(drive.finish(code=1)["log"])
    assert GATE_STATES[log["gate"][-1]] == "faulted"
    assert "terminal did not answer for 5 s" in drive.said


def test_a_killed_loop_is_reported_and_its_log_kept(drive):
    os.kill(drive.children()[LOOP], signal.SIGKILL)
    summary = drive.finish(code=1)
    assert "the loop stopped (Killed)" in drive.said
    assert len(rig.open_log(summary["log"])) >= summary["frames"]


def test_a_frozen_loop_is_reported_and_can_still_be_ended(drive):
    os.kill(drive.children()[LOOP], signal.SIGSTOP)
    drive.wait_for("The loop is not running")
    drive.process.send_signal(signal.SIGINT)
    assert rig.open_log(drive.finish(code=None)["log"]).complete


def test_a_dead_guardian_faults_the_gate(drive):
    os.kill(drive.children()[GUARDIAN], signal.SIGKILL)
    drive.wait_for("Motor fault: the guardian died")
    drive.process.send_signal(signal.SIGINT)
    assert rig.open_log(drive.finish(code=1)["log"])["torque_sent_nm"][-1] == 0.0


def test_a_stalled_recorder_loses_no_row(tmp_path):
    with running_rig(tmp_path, *BARE, "--seconds", 5) as drive:
        drive.wait_for("Motor armed")
        recorder = drive.children()[RECORDER]
        os.kill(recorder, signal.SIGSTOP)
        time.sleep(2.5)  # Longer than its socket holds frames for.
        os.kill(recorder, signal.SIGCONT)
        log = rig.open_log(drive.finish()["log"])
    assert np.array_equal(log["frame"], np.arange(1, 301))


def test_with_no_wheel_screen_or_sound_card_the_autopilot_drives(tmp_path):
    arguments = ["--emulate", "gear", "--seconds", 2, "--audio-device", "no such card"]
    with running_rig(tmp_path, "drive", *arguments, XDG_RUNTIME_DIR=str(tmp_path)) as drive:
        summary = drive.finish()
    assert (summary["driver"], summary["frames"]) == ("autopilot", 120)
    assert summary["distance_m"] > 1.0
    lines = drive.said.splitlines()
    assert sum(line.startswith("No view: ") for line in lines) == 1
    assert sum("sound" in line.lower() for line in lines) == 1
