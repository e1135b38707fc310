"""`rig drive --vehicle`, with FMUs that are compiled here and with the examples."""

from pathlib import Path

import numpy as np
import pytest

import rig
from rig.errors import UsageError
from rig.racing.drive_request import DriveRequest
from rig.scripting.fmu_map import read_fmu_map
from rig.scripting.options import with_user_code
from sim.formats.text import FileError
from tests.command import run_rig, running_rig
from tests.rig.scripting import fmu
from tests.rig.scripting.driving import EXAMPLES, ON_THE_OVAL, drive, written
from tests.sweeps import thorough

MAP = (Path(__file__).parent / "samples" / "fmu-map-v1.toml").read_text()


def built(folder, version=3, text=MAP):
    written(folder, text, "bicycle.toml")
    return fmu.build(folder, version)


def assert_lapped_with_force(log):
    assert [lap.valid for lap in log.laps] == [True]
    bends = np.abs(log["yaw_rate_rad_s"]) > 0.2
    assert bends.mean() > 0.2
    assert (log["torque_sent_nm"][bends] * log["yaw_rate_rad_s"][bends] < 0.0).mean() > 0.98
    assert np.corrcoef(log["engine_rpm"][5:], log["speed_mps"][5:])[0, 1] > 0.99
    travelled_m = np.hypot(np.diff(log["x_m"]), np.diff(log["y_m"])).sum()
    assert travelled_m == pytest.approx(log["speed_mps"].sum() / 60, rel=0.01)


@pytest.mark.parametrize("version", [pytest.param(2, marks=thorough), 3])
def test_an_fmu_laps_the_oval_through_the_emulated_wheel(tmp_path, version):
    log, _, _ = drive(tmp_path, "--vehicle", built(tmp_path, version), "--laps", 1)

    assert_lapped_with_force(log)
    assert np.abs(log["column_torque_nm"]).max() == pytest.approx(8.0, abs=1.1)  # 1 Nm per kN


def test_the_example_class_laps_and_its_log_plays_but_does_not_verify(tmp_path):
    log, _, _ = drive(tmp_path, "--vehicle", EXAMPLES / "bicycle.py", "--laps", 1)
    assert_lapped_with_force(log)

    verified = run_rig("replay", log.path, "--verify")
    assert verified.returncode and "outside vehicle" in verified.stderr + verified.stdout
    assert len(list(log.frames())) == len(log) and log.conditions["car"] == "bicycle"
    assert run_rig("export", log.path, tmp_path / "drive.csv").returncode == 0


@pytest.mark.realtime
@pytest.mark.parametrize(
    ("failing", "said"),
    [
        ("hangs_at", "the vehicle hung"),
        ("crashes_at", "Aborted"),
        pytest.param("refuses_at", "bicycle.fmu failed at 3.00", marks=thorough),
    ],
)
def test_an_fmu_that_fails_ends_the_drive_with_a_slack_motor(tmp_path, failing, said):
    archive = built(tmp_path, 2, f"{MAP}[parameters]\n{failing} = 3.0\n")
    options = ["--no-view", "--no-audio", "--vehicle", archive]
    with running_rig(tmp_path, *ON_THE_OVAL, *options) as running:
        summary = running.finish(code=1)
    log = rig.open_log(summary["log"])
    torque_nm = np.abs(log["torque_sent_nm"])

    assert said in running.said
    assert log.complete and len(log) == summary["frames"] >= 179
    assert torque_nm[150:180].max() > 0.05
    assert not torque_nm[log["time_s"] > 3.25].any()


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"body.x"', '"body.xx"', "outputs.x_m: bicycle.fmu has no variable 'body.xx'.*body.x"),
        ('"steer"', '"speed"', "speed is output, so it cannot be set"),
        ('= "body.y"', '= "speed"', "outputs.y_m is in 'km/h'"),
        ('y_m = "body.y"', "", "outputs.y_m is missing"),
        ("brake =", "break =", "unknown key inputs.break.*brake"),
        ("[inputs]", "[parameters]\nbody.x = 1\n[inputs]", "parameters.body.x: body.x is output"),
        ("[inputs]", "[parameters]\nhangs_at = '1'\n[inputs]", "parameters.hangs_at is '1'"),
        ("bicycle.fmu", "bicycle.so", "is no FMU that can be read"),
    ],
)
def test_a_wrong_map_is_refused_with_the_place(tmp_path, old, new, said):
    built(tmp_path, text=MAP.replace(old, new))
    with pytest.raises(FileError, match=said):
        read_fmu_map(tmp_path / "bicycle.toml")


def test_a_copied_map_does_not_drive_the_fmu_that_it_was_copied_from(tmp_path):
    copy = tmp_path / "heavier.fmu"
    copy.write_bytes(built(tmp_path).read_bytes())
    written(tmp_path, MAP, "heavier.toml")
    with pytest.raises(UsageError, match='Set fmu = "heavier'):
        with_user_code(DriveRequest(), None, copy)
