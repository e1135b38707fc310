"""Taking over, flashing back and racing a ghost."""

import json
import re

import numpy as np
import pytest

import rig
from drivers.safety.gate import GateState
from rig.cli.replay_reports import state_at
from rig.log.arrays import LogError
from rig.log.compact_log import encode, open_recording
from rig.log.verify import verify
from tests.command import run_rig
from tests.rig.log.logged import LoggedDrive, frames_of, write_log
from tests.rig.loop.virtual import VirtualDrive


def test_a_take_over_begins_a_new_log_at_that_exact_state(one_lap):
    before = one_lap.read_bytes()
    done = run_rig("replay", one_lap, "--from", 70.25, "--take-over", "--fast", "--json")
    assert done.returncode == 0, done.stderr
    summary = json.loads(done.stdout)
    old, new = rig.open_log(one_lap), rig.open_log(summary["log"])
    for name in ("state_checksum", "x_m", "engine_rpm", "lap_time_s"):
        assert new[name][0] == old[name][round(70.25 * 60) - 1]
    assert new["wall_time_s"][1] == pytest.approx(3.0, abs=0.05)
    assert new.laps[0].time_s == pytest.approx(old.laps[0].time_s, abs=0.2)
    assert summary["distance_m"] == pytest.approx(np.ptp(new["distance_m"]))
    verdict = verify(new.path)
    assert (verdict.ok, verdict.taken_over, verdict.unbroken) == (True, True, False)
    assert one_lap.read_bytes() == before


def test_laps_keep_their_numbers_after_a_take_over(tmp_path):
    log = LoggedDrive(tmp_path / "a.mcap", emulate=None, track="oval", laps=2).run(200.0).close()
    from_s = rig.open_log(log)["time_s"][-1] - 1.0
    done = run_rig("replay", log, "--from", from_s, "--take-over", "--fast")
    assert re.findall(r"Lap (\d+):", done.stderr) == ["2"]


def test_the_countdown_holds_the_world_and_the_motor_still(one_lap):
    drive = VirtualDrive(emulate="gear", take_over=state_at(open_recording(one_lap), 15.0))
    drive.drive.obey("arm")
    drive.run(2.9)
    assert np.ptp(drive.channel("x_m")) == 0.0
    assert not drive.channel("tick_torque_sent_nm").any()
    assert drive.channel("countdown_s")[[0, -1]] == pytest.approx([3.0, 0.1], abs=0.03)
    assert np.ptp(drive.run(0.5).channel("x_m")) > 0.1


def test_each_flashback_goes_five_seconds_farther_back_and_the_force_ramps_in():
    drive = VirtualDrive()
    drive.drive.obey("arm")
    drive.run(16.0)
    for expected_s in (11.0, 6.0, 1.0, 0.0, 0.0):
        drive.drive.obey("flashback")
        assert drive.run(0.1).world.frame / 60 == pytest.approx(expected_s, abs=0.51)
        assert drive.wheel.torque_nm == 0.0
    assert drive.run(2.1).gate.state is GateState.RAMPING


def test_a_tune_changes_only_at_rest():
    drive = VirtualDrive(emulate=None).run(2.0)
    drive.drive.obey("tune")
    assert drive.run(0.1).channel("tunes")[-1] == 0
    assert "Stop the car first" in drive.drive.notices[0]


def test_the_ghost_of_the_same_drive_runs_level_with_it(one_lap):
    drive = VirtualDrive(emulate=None, ghost=one_lap).run(30.0)
    running = drive.channel("ghost") == 1
    assert running.sum() > 1700
    assert np.abs(drive.channel("ghost_delta_s")).max() < 1e-6
    assert drive.channel("ghost_position_m")[running, 0] == pytest.approx(
        drive.channel("x_m")[running], abs=1e-3
    )


def test_the_delta_at_the_line_is_the_difference_in_lap_time_even_from_old_physics(
    one_lap, tmp_path
):
    old = write_log(tmp_path / "old.mcap", *frames_of(one_lap), physics_version=0)
    (tmp_path / "old.replay").write_bytes(encode(open_recording(old)))
    drive = VirtualDrive(emulate=None, ghost=tmp_path / "old.replay", weather="damp", laps=1)
    lost_s = drive.run(200.0).score.laps[0].time_s - rig.open_log(one_lap).laps[0].time_s
    assert lost_s > 1.0
    assert drive.channel("ghost_delta_s")[-2] == pytest.approx(lost_s, abs=0.02)


def test_a_ghost_needs_this_track_and_a_whole_lap(one_lap, tmp_path):
    with pytest.raises(LogError, match="not this drive's track"):
        VirtualDrive(ghost=one_lap, reverse=True)
    world, frames = frames_of(one_lap)
    del frames[300:599]
    with pytest.raises(LogError, match="no whole, valid lap"):
        VirtualDrive(ghost=write_log(tmp_path / "gap.mcap", world, frames))


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--arm"], "moves no motor"),
        (["--from", 9999], "ends at"),
        (["--verify", "--take-over"], "Choose one"),
    ],
)
def test_bad_usage_is_explained(one_lap, arguments, words):
    done = run_rig("replay", one_lap, *arguments)
    assert (done.returncode, words in done.stderr) == (2, True)
