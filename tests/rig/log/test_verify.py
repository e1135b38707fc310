"""A drive comes out the same when it is simulated again, and an altered one does not."""

import json
import random

import numpy as np
import pytest

import rig
from rig.log.arrays import LogError
from rig.log.compact_log import open_recording
from rig.log.resimulation import Resimulation
from rig.log.verify import verify
from rig.protocol.frame import state_checksum
from tests.command import run_rig
from tests.lab.machine.warm import GENERIC_BUILD
from tests.rig.log.logged import frames_of, write_log

NO_FMA = "glibc.cpu.hwcaps=-AVX2,-FMA,-FMA4,-AVX,-AVX512F"


@pytest.fixture
def first_half_minute(eventful):
    world, frames = frames_of(eventful.path)
    return world, frames[:1800]


def test_the_drive_really_was_eventful(eventful):
    log = rig.open_log(eventful.path)
    assert (log["tunes"][-1], log["resets"][-1], log["pauses"][-1]) == (3, 1, 4)
    assert np.count_nonzero(log["restored_from"]) == 2
    assert np.diff(log["laps_done"]).min() == -1
    assert [lap.time_s for lap in log.laps] == [lap.time_s for lap in eventful.laps]
    assert np.array_equal(log["frame"], np.arange(1, len(log) + 1))


@pytest.mark.parametrize(
    "machine", [{}, GENERIC_BUILD, {"GLIBC_TUNABLES": NO_FMA}], ids=["host", "generic", "no FMA"]
)
def test_it_verifies_bit_for_bit_on_any_processor(eventful, machine):
    done = run_rig("replay", eventful.path, "--verify", "--json", **machine)
    assert done.returncode == 0, done.stdout + done.stderr
    verdict = json.loads(done.stdout)
    assert (verdict["verified"], verdict["flashbacks"], verdict["gaps"]) == (True, 2, [])
    assert verdict["frames"] == len(rig.open_log(eventful.path))


def nudge_a_tick(frame):
    frame.rig["tick_steer_rad"][3] += 1 / 8192


def nudge(channel, by):
    def change(frame):
        frame.rows[channel][0] += by

    return change


@pytest.mark.parametrize(
    "alter",
    [nudge_a_tick, nudge("brake", 1 / 4096), nudge("shift_up", 1), nudge("best_lap_s", 1.0)],
)
def test_one_altered_value_is_found_at_its_frame(first_half_minute, tmp_path, alter):
    world, frames = first_half_minute
    alter(frames[776])
    assert verify(write_log(tmp_path / "a.mcap", world, frames)).first_different_frame == 777


def test_the_command_names_that_frame_and_fails(first_half_minute, tmp_path):
    world, frames = first_half_minute
    nudge_a_tick(frames[119])
    done = run_rig("replay", write_log(tmp_path / "a.mcap", world, frames), "--verify")
    assert done.returncode == 1
    assert "at frame 120 (2.000 s)" in done.stdout


@pytest.mark.parametrize("source", [-1, 31, 1500])
def test_a_flashback_cannot_smuggle_a_state_in(first_half_minute, tmp_path, source):
    world, frames = first_half_minute
    frames[599].rig["restored_from"] = source
    assert verify(write_log(tmp_path / "a.mcap", world, frames)).first_different_frame == 600


def test_a_log_with_a_gap_is_verified_on_both_sides_of_it(first_half_minute, tmp_path):
    world, frames = first_half_minute
    del frames[300:599]
    verdict = verify(write_log(tmp_path / "a.mcap", world, frames))
    assert (verdict.ok, verdict.unbroken, verdict.gaps) == (True, False, [(301, 599)])
    nudge_a_tick(frames[400])
    assert verify(write_log(tmp_path / "b.mcap", world, frames)).first_different_frame == 700


def test_a_damaged_and_cut_off_log_is_verified_where_it_can_be(first_half_minute, tmp_path):
    path = write_log(tmp_path / "a.mcap", *first_half_minute)
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    data[len(data) // 2 + 3000] ^= 1  # One of the two is in a chunk, and not in its index.
    path.write_bytes(data[: len(data) * 9 // 10])
    verdict = verify(path)
    assert (verdict.ok, verdict.cut_off, verdict.unbroken) == (True, True, False)
    assert [gap.last_frame % 600 for gap in verdict.gaps] == [599]


def test_other_physics_is_refused_by_name(first_half_minute, tmp_path):
    with pytest.raises(LogError, match=r"old\.mcap was driven on physics version 0"):
        verify(write_log(tmp_path / "old.mcap", *first_half_minute, physics_version=0))


def test_seeking_gives_the_same_state_as_playing_through(eventful):
    recording = open_recording(eventful.path)
    again = Resimulation(recording)
    restored = np.flatnonzero(recording.rig["restored_from"]).tolist()
    rows = [0, 1, len(recording) - 1, *(row + step for row in restored for step in (1, 0, -1))]
    for row in [*rows, *random.Random(7).sample(range(len(recording)), 20)]:
        again.seek(row)
        assert state_checksum(again.world.snapshot()) == recording.rig["state_checksum"][row]
        assert again.world.cars[0] == recording.cars[0][row]
