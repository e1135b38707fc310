"""The replay-only copy."""

import dataclasses
import struct
import zlib
from pathlib import Path

import msgspec
import numpy as np
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from rig.log import compact_log as copy
from rig.log.arrays import LogError
from rig.log.compact_log import MAGIC, encode, open_recording
from rig.log.verify import verify
from rig.replay.seekable_frames import SeekableFrames
from tests.command import run_rig

SAMPLE = Path(__file__).with_name("format-1.replay")


def opened(folder, data):
    path = folder / "copy.replay"
    path.write_bytes(data)
    return open_recording(path)


def block(packed):
    return struct.pack("<II", len(packed), zlib.crc32(packed)) + packed


def test_a_copy_is_small_and_verifies_with_the_logs_own_hash(eventful, tmp_path):
    path = tmp_path / "shared.replay"
    assert run_rig("replay", eventful.path, "--copy", path).returncode == 0
    log, shared = open_recording(eventful.path), open_recording(path)
    assert path.stat().st_size < 1e6 * len(log) / (5 * 3600)
    verdict = verify(shared)
    assert verdict.ok
    assert verdict == verify(log)
    steady = np.convolve(log.rig["restored_from"] != 0, np.ones(13), "same") == 0
    assert np.abs(shared.cars[0]["x_m"] - log.cars[0]["x_m"])[steady].max() < 0.05

    again = run_rig("replay", eventful.path, "--copy", path)
    assert (again.returncode, "Name a new file" in again.stderr) == (2, True)


def test_the_sample_of_format_1_opens_and_plays():
    recording = open_recording(SAMPLE)
    assert (len(recording), recording.world.track.name) == (300, "Larkhill Circuit")
    assert recording.cars[0]["speed_mps"][-1] > 15.0
    assert SeekableFrames(dataclasses.replace(recording, physics_version=0), 299).next_frame()


@given(st.data())
def test_a_cut_or_corrupt_copy_is_refused_by_name(tmp_path_factory, data):
    whole = SAMPLE.read_bytes()
    at = data.draw(st.integers(0, len(whole) - 1))
    rest = data.draw(st.sampled_from([b"", bytes([whole[at] ^ 0x40]) + whole[at + 1 :]]))
    with pytest.raises(LogError, match=r"copy\.replay"):
        opened(tmp_path_factory.getbasetemp(), whole[:at] + rest)


def test_a_newer_format_is_refused(tmp_path):
    header = zstandard.compress(msgspec.msgpack.encode({"format_version": 3}))
    with pytest.raises(LogError, match="replay format 3"):
        opened(tmp_path, MAGIC + block(header))


def test_declared_sizes_are_checked_first(tmp_path, monkeypatch):
    with pytest.raises(LogError, match="declares more than 64 MiB"):
        opened(tmp_path, MAGIC + block(zstandard.compress(bytes((64 << 20) + 1))))
    monkeypatch.setattr(copy, "MAX_CAR_FRAMES", 299)
    with pytest.raises(LogError, match="declares more than 24 hours"):
        open_recording(SAMPLE)


@pytest.mark.parametrize("name", ["last_lap_s", "lap_time_s", "x_m"])
def test_an_edit_with_its_checksums_made_good_still_fails_to_verify(one_lap, tmp_path, name):
    recording = open_recording(one_lap)
    recording.cars[0][name][600:] -= 0.01
    verdict = verify(opened(tmp_path, encode(recording)))
    assert (verdict.first_different_frame, verdict.reason) == (601, f"{name} of car 0 differs")
