"""A drive in real time, with a real window and real sound."""

import os
import signal
from pathlib import Path

import numpy as np
import pytest

import rig
from rig.protocol.frame import GATE_STATES
from tests.command import running_rig
from tests.pulse import null_sink
from tests.waiting import wait_until
from tests.xvfb import private_screen

pytestmark = pytest.mark.realtime

SMALL = ["--window", "320x180", "--detail", "low", "--audio-latency-ms", 200]
CHILDREN = {
    "audio": "rig.audio.player",
    "view": "rig.view.window",
    "recorder": "rig.log.recorder",
}


@pytest.fixture
def screen():
    with private_screen(320, 180) as screen:
        yield screen


def frames_logged(path):
    return len(rig.open_log(path)) if path.exists() and path.stat().st_size > 20_000 else 0


def test_killing_the_audio_the_view_and_the_recorder_does_not_disturb_the_loop(tmp_path, screen):
    path = tmp_path / "drive.mcap"
    arguments = ["drive", "--emulate", "direct", "--autopilot", "--arm", "--log", path, *SMALL]
    with (
        null_sink() as sink,
        running_rig(tmp_path, *arguments, **screen.environment, **sink.environment) as drive,
    ):
        drive.wait_for("Motor armed")
        before = drive.children()
        for name, module in CHILDREN.items():
            os.kill(before[module], signal.SIGKILL)
            drive.wait_for(f"The {name} stopped (Killed) and is being restarted.")
        logged = frames_logged(path)
        with sink.capture() as capture:
            wait_until(lambda: frames_logged(path) > logged + 120)
            wait_until(lambda: np.abs(capture.samples[-4800:]).max() > 0.02)
        screen.focus()
        after = drive.children()
        drive.process.send_signal(signal.SIGINT)
        summary = drive.finish()

    assert {module for module in before if after[module] != before[module]} == {*CHILDREN.values()}
    assert drive.said.count("Motor ") == 1
    log = rig.open_log(path)
    assert log.complete
    assert len(log) + summary["log_frames_lost"] == summary["frames"] == log["frame"][-1]
    assert summary["log_frames_lost"] == sum(last - first + 1 for first, last in log.gaps)
    assert GATE_STATES[log["gate"][-1]] in ("ramping", "live")


def test_with_no_wheel_the_keyboard_drives_through_the_window(tmp_path, screen):
    if any(Path("/dev/input/by-id").glob("*joystick")):
        pytest.skip("a real wheel or pad is plugged in, and would drive")
    path = tmp_path / "drive.mcap"
    arguments = ["drive", "--no-audio", "--log", path, *SMALL]
    with running_rig(tmp_path, *arguments, **screen.environment) as drive:
        drive.wait_for("No wheel was found: drive with the arrow keys")
        screen.focus()
        with screen.holding("Up", "Left"):
            wait_until(lambda: frames_logged(path) and rig.open_log(path)["yaw_rad"].max() > 0.2)
        screen.press("Escape")
        assert drive.finish()["driver"] == "keyboard"
    assert rig.open_log(path).world.entries[0].handling == "simcade"
