"""The real command, with its window on a private screen."""

import os
import re
import signal
import subprocess
from contextlib import suppress

import numpy as np
import pytest

import rig
from rig.log.verify import verify
from rig.menu.memory import recalled
from rig.protocol.frame import GATE_STATES
from rig.racing.drive_request import DriveRequest
from rig.view.canvas import WHITE
from sim.vehicles.car.spec import load_car
from tests.command import PATIENCE_S, RIG, Running, environment, run_rig
from tests.pulse import null_sink
from tests.waiting import wait_until
from tests.xvfb import private_screen

pytestmark = pytest.mark.realtime
SMALL = ["--window", "320x180", "--detail", "low"]


@pytest.fixture(scope="module")
def screen():
    with private_screen(320, 180) as screen:
        yield screen


def cursor_on(row):
    """The chosen row is a white bar."""
    return lambda pixels: (pixels[round((102 + 34 * row) / 4), 8] == WHITE[:3]).all()


def has_moved(log):
    return (
        log.exists()
        and log.stat().st_size > 20_000
        and rig.open_log(log)["speed_mps"].max(initial=0) > 1
    )


def test_keys_go_from_the_menu_into_a_drive_with_another_car_and_out_again(tmp_path, screen):
    log, errors = tmp_path / "drive.mcap", tmp_path / "errors.txt"
    command = [*RIG, "drive", "--emulate", "belt", "--no-audio", "--log", log, *SMALL]
    with (
        errors.open("w") as file,
        subprocess.Popen(
            command,
            env=environment(**screen.environment),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=file,
            text=True,
            start_new_session=True,
        ) as process,
    ):
        try:
            drive = Running(process, errors)
            drive.wait_for("Motor disarmed")
            screen.wait_for(cursor_on(0), "the start menu")
            view = drive.children()["rig.view.window"]
            window = screen.focus()
            screen.press("Down", "Down", "Right", "Up", "Up", "Return", "Return")
            drive.wait_for("Motor disarmed", times=2)
            assert screen.focus() == window and drive.children()["rig.view.window"] == view
            with screen.holding("Up"):
                wait_until(lambda: has_moved(log), PATIENCE_S)
            screen.press("Escape")
            screen.wait_for(cursor_on(0), "the pause menu")
            screen.press("Up", "Return")
            summary = process.communicate(timeout=PATIENCE_S)[0]
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)

    assert process.returncode == 0, drive.said
    assert re.findall("Log: (.*)", summary) == [str(log)]
    driven = rig.open_log(log)
    assert driven.complete and verify(log).ok
    assert driven.world.entries[0].car.name != load_car().name
    assert load_car(recalled(DriveRequest()).car).name == driven.world.entries[0].car.name
    assert {GATE_STATES[state] for state in driven["gate"]} == {"disarmed"}


def test_the_view_and_the_sound_leave_every_state_checksum_as_it_was(tmp_path, screen):
    def checksums(name, *options, **extra):
        log = tmp_path / name
        done = run_rig("drive", "--autopilot", "--seconds", 2, "--log", log, *options, **extra)
        assert done.returncode == 0, done.stderr
        assert not re.search("view|audio|sound", done.stderr, re.IGNORECASE), done.stderr
        return rig.open_log(log)["state_checksum"]

    with null_sink() as sink:
        presented = checksums("a.mcap", *SMALL, **screen.environment | sink.environment)
    assert len(set(presented)) == 120
    assert np.array_equal(presented, checksums("b.mcap", "--fast"))
