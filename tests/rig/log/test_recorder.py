import tracemalloc
import zlib

import numpy as np
import pytest
from mcap.reader import make_reader
from mcap.records import Chunk, MessageIndex
from mcap.stream_reader import StreamReader, get_chunk_data_stream
from mcap_ros2.decoder import DecoderFactory

from rig.log.arrays import Gap, open_log
from rig.log.recorder import Recorder
from rig.protocol.messages import Notice, Ready, Tally, Unavailable
from tests.full_disk import disk_full_at
from tests.rig.log.drives import STARTED_NS, child, make_frames, make_setup, record
from tests.waiting import wait_until

RECORDER = "rig.log.recorder"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "drive.mcap"


def decode_independently(path, **span):
    with path.open("rb") as file:
        reader = make_reader(file, validate_crcs=True, decoder_factories=[DecoderFactory()])
        messages = reader.iter_decoded_messages(**span)
        return [(channel.topic, decoded) for _, channel, _, decoded in messages]


def test_a_ros2_decoder_reads_every_value(path):
    frames = make_frames(range(1, 131), cars=2)
    record(make_setup(path, cars=2), frames)

    messages = decode_independently(path)

    sent = {"/rig": [f.rig for f in frames]} | {
        f"/car/{car}": [f.rows[car] for f in frames] for car in range(2)
    }
    for topic, rows in sent.items():
        decoded = [message for on, message in messages if on == topic]
        for message, row in zip(decoded, rows, strict=True):
            for name in row.dtype.names:
                value = getattr(message, name)
                value = list(value) if isinstance(value, bytes) else value
                assert np.array_equal(value, row[name]), (topic, name)
    keyframes = {m.frame: bytes(m.state) for topic, m in messages if topic == "/keyframe"}
    assert keyframes == {1: frames[0].keyframe, 101: frames[100].keyframe}


def test_the_indexes_lead_other_programs_to_the_right_places(path):
    record(make_setup(path, cars=2), make_frames(range(1, 201), cars=2))

    second = {"starting_at": STARTED_NS + 2 * 10**9, "ending_before": STARTED_NS + 3 * 10**9}
    found = decode_independently(path, topics=["/rig"], **second)
    assert [message.frame for _, message in found] == list(range(120, 180))

    data = path.read_bytes()
    with path.open("rb") as file:
        reader = make_reader(file)
        summary = reader.get_summary()
        assert [item.name for item in reader.iter_metadata()] == ["rig", "drive"]
        assert [item.name for item in reader.iter_attachments()] == ["setup.msgpack"]
        file.seek(0)
        records = list(StreamReader(file, emit_chunks=True).records)
    assert summary.statistics.channel_message_counts == {1: 2, 2: 200, 3: 200, 4: 200}
    assert zlib.crc32(data[records[-1].summary_start : -12]) == records[-1].summary_crc
    chunks = [item for item in records if isinstance(item, Chunk)]
    assert [index.compressed_size for index in summary.chunk_indexes] == [
        len(chunk.data) for chunk in chunks
    ]
    indexed = 0
    for item in records:
        if isinstance(item, Chunk):
            stream, size = get_chunk_data_stream(item)
            contents = stream.read(size)
        elif isinstance(item, MessageIndex):
            for time_ns, offset in item.records:
                assert contents[offset + 9] == item.channel_id
                assert int.from_bytes(contents[offset + 15 : offset + 23], "little") == time_ns
                indexed += 1
    assert indexed == summary.statistics.message_count == 602


@pytest.mark.parametrize(("torn_bytes", "kept"), [(0, 120), (5, 60), (3000, 60)])
def test_a_restart_carries_on_at_the_next_keyframe(path, torn_bytes, kept):
    setup = make_setup(path)
    record(setup, make_frames(range(1, 151)), close=False)
    path.write_bytes(path.read_bytes()[: -torn_bytes or None])

    reports = record(setup, make_frames(range(170, 301)))

    assert reports == [Tally({"frames_lost": 200 - kept, "frames_written": kept + 100})]
    log = open_log(path)
    assert log.complete
    assert log.gaps == [Gap(kept + 1, 200)]
    assert len(decode_independently(path, topics=["/rig"])) == kept + 100


@pytest.mark.parametrize("kept_bytes", [0, 100, -40, None])
def test_a_restart_repairs_a_torn_head_or_summary(path, kept_bytes):
    setup = make_setup(path)
    record(setup, make_frames(range(1, 11)))
    path.write_bytes(path.read_bytes()[:kept_bytes])

    record(setup, make_frames(range(101, 111)))

    assert len(decode_independently(path, topics=["/rig"])) == (
        10 if kept_bytes in (0, 100) else 20
    )


def test_a_full_disk_warns_once_and_recording_resumes_when_there_is_room(path):
    reports = []
    recorder = Recorder(make_setup(path), reports.append)
    frames = make_frames(range(1, 451))
    for frame in frames[:60]:
        recorder.add(frame)
    with disk_full_at(path.stat().st_size + 1000):
        for frame in frames[60:350]:
            recorder.add(frame)
        recorder.flush()
    assert len(open_log(path)) == 60
    for frame in frames[350:]:
        recorder.add(frame)
    recorder.close()

    notice, tally = reports
    assert isinstance(notice, Notice)
    assert str(path) in notice.text
    assert tally == Tally({"frames_lost": 340, "frames_written": 110})
    assert open_log(path).gaps == [Gap(61, 400)]
    assert len(decode_independently(path, topics=["/rig"])) == 110


def test_a_disk_that_fills_again_is_warned_of_again(path):
    reports = []
    recorder = Recorder(make_setup(path), reports.append)
    for first in (1, 201):
        with disk_full_at(path.stat().st_size):
            for frame in make_frames(range(first, first + 100)):
                recorder.add(frame)
        for frame in make_frames(range(first + 100, first + 200)):
            recorder.add(frame)
        recorder.flush()
    recorder.close()

    assert [type(report) for report in reports] == [Notice, Notice, Tally]


def test_a_disk_that_is_full_from_start_to_end_loses_only_the_log(path):
    setup, frames = make_setup(path), make_frames(range(1, 151))
    with disk_full_at(10):
        notice, tally = record(setup, frames)

    assert isinstance(notice, Notice)
    assert tally == Tally({"frames_lost": 150, "frames_written": 0})


def test_memory_does_not_grow_with_the_drive(path):
    recorder = Recorder(make_setup(path), print)
    frames = make_frames(range(1, 61))

    def held_after(seconds):
        for frame in frames * seconds:
            recorder.add(frame)
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        early, late = held_after(20), held_after(200)
    finally:
        tracemalloc.stop()
    assert late - early < 10_000


def test_a_minute_of_pure_noise_is_under_5_mb(path):
    record(make_setup(path), make_frames(range(1, 3601)))

    assert path.stat().st_size < 5e6


@pytest.mark.realtime
def test_the_process_flushes_during_a_pause_and_survives_a_kill(path):
    setup = make_setup(path)
    with child(RECORDER, setup) as recorder:
        assert recorder.next_report() == Ready()
        for frame in make_frames(range(1, 71)):
            recorder.send(frame)
        wait_until(lambda: len(open_log(path)) == 70)
    assert not open_log(path).complete

    with child(RECORDER, setup, restarts=1) as recorder:
        assert recorder.next_report() == Ready()
        for frame in make_frames(range(90, 131)):
            recorder.send(frame)
        assert recorder.finish() == [Tally({"frames_lost": 30, "frames_written": 100})]
    assert open_log(path).gaps == [Gap(71, 100)]


def test_another_file_is_never_overwritten(path):
    setup = make_setup(path)
    path.write_text("my notes")

    with child(RECORDER, setup) as recorder:
        (report,) = recorder.finish()

    assert isinstance(report, Unavailable)
    assert path.read_text() == "my notes"
