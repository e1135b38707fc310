"""`rig drive` as a script would call it."""

import json
import re

import numpy as np
import pytest

import rig
from tests.command import run_rig
from tests.sim.track.files import SAMPLES

FAST = ["drive", "--emulate", "direct", "--autopilot", "--fast"]
TWO_LAPS = [*FAST, "--arm", "--laps", "2", "--no-view", "--no-audio", "--json"]


def test_two_valid_laps_and_a_log_that_agrees_with_the_summary():
    done = run_rig(*TWO_LAPS)
    assert done.returncode == 0, done.stderr
    summary = json.loads(done.stdout)
    assert [lap["valid"] for lap in summary["laps"]] == [True, True]
    assert summary["results"] == [{"position": 1, "finished": True}]
    assert (summary["resets"], summary["log_frames_lost"], summary["fault"]) == (0, 0, None)

    log = rig.open_log(summary["log"])
    assert len(log["speed_mps"]) == summary["frames"]
    assert [lap.time_s for lap in log.laps] == [lap["time_s"] for lap in summary["laps"]]
    path_m = np.hypot(np.diff(log["x_m"]), np.diff(log["y_m"])).sum()
    assert path_m == pytest.approx(summary["distance_m"], rel=0.01)
    assert log["speed_mps"].sum() / 60 == pytest.approx(path_m, rel=0.01)
    assert 1.5 < np.abs(log["torque_sent_nm"]).max() <= 3.0


def test_the_summary_for_a_person(tmp_path):
    done = run_rig("drive", "--fast", "--arm", "--seconds", 2, "--log", tmp_path / "new/a.mcap")
    assert "never arms a real motor" in done.stderr
    assert " in 0:02.000." in done.stdout
    assert len(rig.open_log(tmp_path / "new/a.mcap")["time_s"]) == 120


def test_a_drive_tells_what_was_assumed_of_its_track():
    done = run_rig("drive", "--fast", "--seconds", 1, "--track", SAMPLES / "line_only.csv")
    assert done.returncode == 0 and "default width of 12 m" in done.stderr


@pytest.mark.parametrize("race", [[], ["--mode", "circuit", "--rivals", 1]], ids=["alone", "race"])
def test_an_unpaced_drive_whose_car_is_stuck_stops_and_says_where(race):
    steep = ["--track", SAMPLES / "steep.toml", "--car", "bison", "--weather", "ice"]
    done = run_rig("drive", "--fast", *steep, *race, "--seconds", 600, "--json")
    log = rig.open_log(json.loads(done.stdout)["log"])
    said = re.search(r"stuck (\d+) m along the track, at x = (\S+), y = (\S+):", done.stderr)

    assert done.returncode == 1 and log["time_s"][-1] < 300
    last = [log[name][-1] for name in ("station_m", "x_m", "y_m")]
    assert list(map(float, said.groups())) == pytest.approx(last, abs=0.51)


def test_a_profile_can_allow_a_higher_cap(tmp_path):
    profile = tmp_path / "strong.toml"
    profile.write_text(
        'version = 1\n[wheel]\nusb_id = "0000:0000"\nserial = "direct"\n'
        "high_torque_acknowledged = true\n"
    )
    done = run_rig(
        *FAST, "--arm", "--seconds", 40, "--max-torque-nm", 8, "--profile", profile, "--json"
    )
    assert done.returncode == 0, done.stderr
    assert 4.0 < np.abs(rig.open_log(json.loads(done.stdout)["log"])["torque_sent_nm"]).max() <= 8.0


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--car", "marlinn"], "Did you mean marlin"),
        (["--track", "nowhere.toml"], "nowhere.toml"),
        (["--handling", "wobbly"], "simcade"),
        (["--weather", "frogs"], "rain"),
        (["--profile", "nobody"], "no profile named nobody"),
        (["--max-torque-nm", "3.5"], "high_torque_acknowledged"),
        (["--max-torque-nm", "nan"], "give a number"),
        (["--peak-torque-nm", "0"], "give a number"),
        (["--seconds", "inf"], "give a number"),
        (["--laps", "0"], "--laps"),
        (["--window", "big"], "1280x720"),
        (["--log", __file__], "Name a new file"),
    ],
)
def test_bad_usage_is_explained_before_anything_starts(arguments, words):
    done = run_rig(*FAST, *arguments, "--json")
    assert (done.returncode, done.stdout) == (2, "")
    assert words in done.stderr
    assert "Traceback" not in done.stderr
