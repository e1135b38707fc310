import os
import struct
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import zstandard
from mcap.reader import make_reader
from mcap.records import Chunk
from mcap.writer import CompressionType, Writer

from rig.log import layout
from rig.log.arrays import Gap, LogError, open_log
from rig.log.compact_log import open_recording
from rig.log.container import serialise
from rig.protocol.frame import MARKER_TEXT, RIG_CHANNELS
from sim.frame_tables import ROW_CHANNELS, ROW_DTYPE
from tests.command import run_rig
from tests.rig.log.drives import STARTED_NS, make_frames, make_setup, record
from tests.sweeps import ACCEPTANCE

FRAMES = make_frames(range(1, 251), cars=2)


@pytest.fixture
def path(tmp_path):
    path = tmp_path / "drive.mcap"
    record(make_setup(path, cars=2), FRAMES)
    return path


def chunk_spans(path):
    with path.open("rb") as file:
        indexes = make_reader(file).get_summary().chunk_indexes
    return [(i.chunk_start_offset, i.chunk_start_offset + i.chunk_length) for i in indexes]


def test_every_channel_of_every_car_comes_back(path):
    log = open_log(str(path))
    numbers = tuple(channel for channel in RIG_CHANNELS if channel.name != MARKER_TEXT)

    assert len(log) == 250
    assert len(log.channels) == len(list(log)) == len(numbers) + len(ROW_CHANNELS)
    for name in (channel.name for channel in numbers):
        assert np.array_equal(log[name], [frame.rig[name] for frame in FRAMES])
    for index, car in enumerate([log, log.car(1)]):
        for name in ROW_DTYPE.names:
            assert np.array_equal(car[name], [frame.rows[index][name] for frame in FRAMES])
    for channel in numbers + ROW_CHANNELS:
        assert log.channels[channel.name] == (channel.unit, channel.meaning)
    for read, sent in zip(log.frames(), FRAMES, strict=True):
        assert read.rig == sent.rig
        assert np.array_equal(read.rows, sent.rows)


def test_the_drive_is_described(path):
    log, setup = open_log(path), make_setup(path, cars=2)

    assert (log.metadata, log.world) == ({"meta": {}} | setup.metadata, setup.world)
    assert (log.started_unix_ns, log.car_count, log.complete, log.gaps) == (STARTED_NS, 2, True, [])
    assert log.keyframes == {n: FRAMES[n - 1].keyframe for n in (1, 101, 201)}


def test_a_wrong_channel_or_car_is_named(path):
    log = open_log(path)
    with pytest.raises(KeyError, match="did you mean speed_mps"):
        log["speed"]
    with pytest.raises(IndexError, match="cars 0 to 1"):
        log.car(2)


def test_laps_have_their_time_validity_and_rows(tmp_path):
    frames = make_frames(range(1, 201))
    for done, (row, time_s, valid) in enumerate([(89, 1.0, 1), (179, 1.5, 0)], 1):
        for frame in frames[row:]:
            frame.rows["laps_done"], frame.rows["last_lap_s"] = done, time_s
            frame.rows["last_lap_valid"] = valid
    record(make_setup(tmp_path / "laps.mcap"), frames)

    laps = open_log(tmp_path / "laps.mcap").laps

    assert laps == [(1, 1.0, True, slice(29, 89)), (2, 1.5, False, slice(89, 179))]


def test_a_drive_without_frames_opens(tmp_path):
    record(make_setup(tmp_path / "none.mcap"), [])

    log = open_log(tmp_path / "none.mcap")

    assert (len(log), log.laps, log.gaps, list(log.frames())) == (0, [], [], [])
    assert log["slip"].shape == (0, 4)


def test_the_first_released_format_opens():
    log = open_log(Path(__file__).with_name("format-1.mcap"))

    assert log["frame"].tolist() == [1, 2, 3]
    assert log["speed_mps"].tolist() == [10.0, 20.0, 30.0]
    assert [frame.rows[0]["speed_mps"] for frame in log.frames()] == [10.0, 20.0, 30.0]


def test_a_whole_drive_of_the_first_release_opens_exports_and_replays(tmp_path):
    """Three seconds of a two-car practice, with an emulated wheel armed."""
    path = Path(__file__).with_name("drive-1.mcap")
    log = open_log(path)

    assert (len(log), log.car_count, log.complete, log.gaps) == (180, 2, True, [])
    assert log.world.race.mode.id == log.metadata["mode"] == "practice"
    assert log.car(1)["speed_mps"][-1] > 1.0
    assert log["tick_torque_sent_nm"].any()
    for ending in ("csv", "ld", "wav"):
        assert run_rig("export", path, tmp_path / f"drive.{ending}").returncode == 0
    refused = run_rig("replay", path, "--verify")
    assert refused.returncode != 0 and "physics version 1" in refused.stderr


@pytest.mark.parametrize("name", ["drive-2.mcap", "format-2.replay"])
def test_the_second_formats_open(name):
    """Three seconds of a two-car practice on .tir tyres, with an emulated wheel armed."""
    recording = open_recording(Path(__file__).with_name(name))

    assert (len(recording), recording.physics_version) == (180, 2)
    assert recording.world.entries[0].car.front.tyre.terms.has_combined_fit
    assert recording.cars[1]["speed_mps"][-1] > 1.0


def test_a_log_with_other_channels_opens_whole(path):
    old = path.read_bytes().replace(b"float32 boost_kpa ", b"float32 boost_psi ")
    path.write_bytes(old)

    log = open_log(path)

    assert "boost_kpa" not in log
    assert np.array_equal(log["boost_psi"], [frame.rows[0]["boost_kpa"] for frame in FRAMES])
    car = next(log.frames()).rows[0]
    assert (car["boost_kpa"], car["engine_rpm"]) == (0, FRAMES[0].cars[0]["engine_rpm"])


@pytest.mark.parametrize("compression", [CompressionType.ZSTD, CompressionType.NONE])
def test_a_log_rewritten_by_another_program_opens(path, tmp_path, compression):
    writer = Writer(str(tmp_path / "copy.mcap"), chunk_size=5000, compression=compression)
    writer.start()
    with path.open("rb") as file:
        reader = make_reader(file)
        for item in reader.iter_metadata():
            writer.add_metadata(item.name, item.metadata)
        for schema in reader.get_summary().schemas.values():
            writer.register_schema(schema.name, schema.encoding, schema.data)
        for channel in reader.get_summary().channels.values():
            writer.register_channel(channel.topic, "cdr", channel.schema_id)
        for _, _, message in reader.iter_messages():
            writer.add_message(message.channel_id, message.log_time, message.data, 0)
    writer.finish()

    copy = open_log(tmp_path / "copy.mcap")

    assert np.array_equal(copy["slip"], open_log(path)["slip"])
    assert len(list(copy.frames())) == 250


def test_a_log_cut_anywhere_gives_every_whole_chunk(path):
    spans, size = chunk_spans(path), path.stat().st_size
    edges = [edge + step for span in spans for edge in span for step in (-1, 0, 1)]
    cuts = [*np.random.default_rng(1).integers(0, size, 200), *edges, 0, 3, 8, 60]
    for cut in sorted(cuts, reverse=True):
        os.truncate(path, cut)
        if cut < spans[0][0]:
            with pytest.raises(LogError, match="ends within its header"):
                open_log(path)
        else:
            whole = sum(end <= cut for _, end in spans)
            assert open_log(path)["frame"].tolist() == list(range(1, min(60 * whole, 250) + 1))


def test_a_tail_of_zeros_is_a_cut(path):
    path.write_bytes(path.read_bytes()[: chunk_spans(path)[2][0] + 500] + bytes(200_000))

    assert len(open_log(path)) == 120


def test_a_damaged_chunk_becomes_a_gap(path):
    data = bytearray(path.read_bytes())
    data[chunk_spans(path)[1][0] + 5000] ^= 1
    path.write_bytes(data)

    log = open_log(path)

    assert (log.gaps, log.complete) == ([Gap(61, 120)], False)


def test_any_altered_byte_gives_true_rows_or_a_log_error(path):
    data, spans, random = path.read_bytes(), chunk_spans(path), np.random.default_rng(2)
    places = [*range(200), *range(spans[0][0] - 3000, spans[0][0] + 80), *range(*spans[1])[:80]]
    outcomes = set()
    for place in random.choice(places, 5000 if ACCEPTANCE else 300):
        path.write_bytes(data[:place] + random.bytes(1) + data[place + 1 :])
        try:
            log = open_log(path)
            assert set(log["frame"]) <= set(range(1, 251))
            assert len(list(log.frames())) <= len(log)
            outcomes.add("opened")
        except LogError as error:
            assert str(path) in str(error)
            outcomes.add("refused")
    assert outcomes == {"opened", "refused"}


@pytest.mark.parametrize("declared", [1 << 60, 1000])
def test_declared_sizes_are_checked_before_memory_is_allocated(path, declared):
    packer = zstandard.ZstdCompressor().compressobj(size=200 << 20)
    packed = b"".join(packer.compress(bytes(1 << 20)) for _ in range(200)) + packer.flush()
    bomb = serialise(Chunk("zstd", packed, 0, 0, 1, declared))
    endless = struct.pack("<BQ", 6, 1 << 40)
    path.write_bytes(path.read_bytes()[: chunk_spans(path)[1][0]] + bomb + endless)

    tracemalloc.start()
    try:
        log = open_log(path)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()

    assert (len(log), log.complete) == (60, False)
    assert peak < 5e6


def test_what_is_no_log_is_refused_by_name(path, tmp_path):
    (tmp_path / "laps.csv").write_text("lap,time\n1,61.2\n")
    os.mkfifo(tmp_path / "pipe")
    writer = Writer(str(tmp_path / "robot.mcap"))
    writer.start()
    writer.add_message(writer.register_channel("/rig", "json", 0), 0, b"{}", 0)
    writer.finish()
    causes = {
        "laps.csv": "not an MCAP file",
        "robot.mcap": "another program",
        "missing.mcap": "No such file",
        "pipe": "not a file",
        ".": "not a file",
    }
    for name, cause in causes.items():
        with pytest.raises(LogError, match=cause) as refusal:
            open_log(tmp_path / name)
        assert str(tmp_path / name) in str(refusal.value)


def test_a_newer_format_is_refused(tmp_path, monkeypatch):
    with monkeypatch.context() as future:
        future.setattr(layout, "FORMAT_VERSION", 99)
        record(make_setup(tmp_path / "new.mcap"), [])

    with pytest.raises(LogError, match=r"new\.mcap is in log format 99.*Upgrade"):
        open_log(tmp_path / "new.mcap")
