"""An evening at the rig, with the real command and its window, and no hand off the wheel."""

import os
import re

import numpy as np
import pytest

import rig
from rig.log.verify import verify
from rig.menu.library import own_folder
from rig.protocol.frame import GATE_STATES
from sim.channels import SESSIONS
from tests.command import PATIENCE_S
from tests.rig.supervisor.seated import seated
from tests.sweeps import thorough
from tests.xvfb import private_screen

pytestmark = pytest.mark.realtime
SIZE = (1280, 720) if os.environ.get("RIG_SCREENSHOTS") else (240, 135)
SMALL = ["--window", "{}x{}".format(*SIZE), "--detail", "low"]
YARD = """\
version = 1
name = "Back Yard"
width_m = 14
points = [
  { x_m = 0, y_m = 0 },
  { x_m = 60, y_m = 0, radius_m = 28 },
  { x_m = 60, y_m = 60, radius_m = 28 },
  { x_m = -70, y_m = 60, radius_m = 28 },
  { x_m = -70, y_m = 0, radius_m = 28 },
]
"""


@thorough
def test_pick_an_own_track_change_a_set_up_qualify_race_and_watch_the_replay(tmp_path):
    own_folder("track").mkdir(parents=True)
    own_folder("track").joinpath("yard.toml").write_text(YARD)
    with private_screen(*SIZE) as screen, seated(tmp_path, screen, *SMALL) as driver:
        driver.await_menu("rig")
        window = screen.focus(), driver.seen["view"]
        driver.look("start")
        driver.set("Mode", "Circuit")
        driver.set("Track", "Back Yard")
        driver.look("track")
        driver.choose("Race")
        driver.set("Laps", "1", "left")
        driver.set("Rivals", "3", "left")
        driver.set("Qualifying", "2 min")
        driver.look("race")
        driver.answered("brake")
        driver.choose("Garage")
        driver.look("garage")
        driver.choose("Suspension")
        driver.set("Front spring", "102%")
        driver.look("suspension")
        driver.answered("brake")
        driver.answered("brake")
        driver.choose("Drive")
        driver.until(lambda seen: SESSIONS[seen["session"]] == "qualifying" and seen["best_lap_s"])
        driver.look("qualifying")
        driver.work("pause")
        driver.await_menu("Paused")
        qualified = driver.seen["position"]
        driver.look("paused")
        driver.choose("Go on to the race")
        driver.until(lambda seen: SESSIONS[seen["session"]] == "race" and seen["start_lights"])
        driver.look("grid")

        driver.await_menu("Results")
        driver.look("results")
        assert not driver.seen["banner"]
        driver.choose("Replay")
        driver.until(lambda seen: seen["replay"])
        driver.work("rest")
        driver.work("right paddle")
        driver.until(lambda seen: seen["own"] != 0)
        driver.work("throttle")
        driver.work("throttle")
        driver.work("right")
        driver.look("replay")
        driver.work("brake")

        driver.await_menu("Results")
        driver.look("results-again")
        assert (screen.focus(), driver.seen["view"]) == window
        driver.go_to("Quit")
        driver.work("throttle")
        summary = driver.running.process.communicate(timeout=PATIENCE_S)[0]

    assert driver.running.process.returncode == 0, driver.running.said
    (path,) = re.findall("Log: (.*)", summary)
    log = rig.open_log(path)
    assert (log.world.track.name, log.world.entries[0].car.tune.front_spring) == ("Back Yard", 1.02)
    assert log["position"][np.argmax(log["start_lights"] > 0)] == qualified
    assert verify(log.path).ok
    assert {GATE_STATES[state] for state in log["gate"]} == {"disarmed"}


def test_a_named_drive_is_ended_analysed_and_watched_and_closing_the_window_quits(
    tmp_path, monkeypatch
):
    (browser := tmp_path / "xdg-open").write_text(f'#!/bin/sh\ncp "$1" "{tmp_path}/opened.html"\n')
    browser.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    (track := tmp_path / "yard.toml").write_text(YARD)
    with (
        private_screen(*SIZE) as screen,
        seated(tmp_path, screen, "--track", track, *SMALL) as driver,
    ):
        driver.until(lambda seen: seen.get("speed_mps", 0) > 5)
        driver.work("pause")
        driver.await_menu("Paused")
        driver.choose("End this drive")
        driver.await_menu("Results")
        driver.choose("Analysis")
        driver.until(lambda seen: "opening in your browser" in seen["verdict"])
        driver.await_menu("Results")
        driver.look("analysed")
        driver.choose("Replay")
        driver.until(lambda seen: seen["replay"])
        assert set(driver.running.children()) == {"rig.view.window"}  # No loop, so no motor.
        screen.close_window()
        summary = driver.running.process.communicate(timeout=PATIENCE_S)[0]
    assert driver.running.process.returncode == 0, driver.running.said
    assert len(re.findall("Log: ", summary)) == 1
    assert "Back Yard" in (tmp_path / "opened.html").read_text()
