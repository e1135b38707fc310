import csv
import struct
import sys
import wave
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pyarrow.parquet
import pytest
from msgspec.structs import replace
from pytest import approx

from rig.errors import UsageError
from rig.export.analysis import corners, figures
from rig.export.analysis.traces import choose_traces
from rig.export.formats import ExportOptions, export
from rig.log.arrays import LogError, open_log
from sim.track.road import build_road
from tests.rig.export import channel_page
from tests.rig.export.recorded import two_laps
from tests.rig.log.drives import make_frames, make_setup, record


@pytest.fixture
def short(tmp_path):
    """Frames 11 to 20 are missing."""
    record(make_setup(tmp_path / "short.mcap"), make_frames([*range(1, 11), *range(21, 31)]))
    return open_log(tmp_path / "short.mcap")


def read_ld(path):
    data, channels = path.read_bytes(), {}
    (at,) = struct.unpack_from("<I", data, 8)
    while at:
        following, start, count, _, kind, size, rate = struct.unpack_from("<3I4H", data, at + 4)
        assert (kind, size, *struct.unpack_from("<4h", data, at + 24)) == (7, 4, 0, 1, 1, 0)
        name, unit = (data[at + a : at + b].rstrip(b"\0").decode() for a, b in ((32, 64), (72, 84)))
        channels[name], at = (unit, rate, np.frombuffer(data, "<f4", count, start)), following
    assert struct.unpack_from("<I", data, 86) == (len(channels),)
    return data, channels


def test_csv_and_parquet_hold_every_value_exactly(short, tmp_path):
    for name in ("a.csv", "a.parquet"):
        export(short.path, tmp_path / name, ExportOptions())

    header, *rows = csv.reader((tmp_path / "a.csv").read_text().splitlines())
    table = pyarrow.parquet.read_table(tmp_path / "a.parquet")
    assert header == table.column_names
    assert len(header) == sum(short[name][0].size for name in short)
    for name, cells in zip(header, zip(*rows, strict=True), strict=True):
        values = table[name].to_numpy()
        assert np.array_equal(np.array(cells, values.dtype), values)
    assert np.array_equal(table["slip_rl"], short["slip"][:, 2])
    assert np.array_equal(table["velocity_mps_y"], short["velocity_mps"][:, 1])
    assert table.schema.field("speed_mps").metadata[b"unit"] == b"m/s"


def test_one_lap_of_some_channels(tmp_path):
    export(
        two_laps().path, tmp_path / "a.CSV", ExportOptions(lap=2, channels="lap_time_s, slip_f*")
    )

    header, *rows = (tmp_path / "a.CSV").read_text().splitlines()
    assert header == "lap_time_s,slip_fl,slip_fr"
    assert len(rows) == approx(60 * two_laps().laps[1].time_s, abs=1)


def test_motec_at_literal_offsets(tmp_path):
    log = two_laps()
    export(log.path, tmp_path / "a.ld", ExportOptions())

    data, channels = read_ld(tmp_path / "a.ld")
    assert (data[0], data[74:78], data[1502:1506]) == (0x40, b"ADL\0", bytes(4))
    assert data[350:414].rstrip(b"\0").decode() == log.world.track.name
    assert channels["Ground Speed"][:2] == ("km/h", 60)
    assert np.allclose(channels["Ground Speed"][2], 3.6 * log["speed_mps"])
    assert channels["tick_torque_sent_nm"][1] == 480
    assert np.array_equal(channels["tick_torque_sent_nm"][2], log["tick_torque_sent_nm"].ravel())
    markers = ElementTree.parse(tmp_path / "a.ldx").findall("Layers/Layer/MarkerBlock/*/Marker")
    lap_times_s = np.diff([float(marker.get("Time")) / 1e6 for marker in markers])
    assert lap_times_s == approx([lap.time_s for lap in log.laps], abs=2e-6)


def test_a_gap_keeps_its_time_in_motec_and_in_the_sound(short, tmp_path):
    _, notes = export(short.path, tmp_path / "a.ld", ExportOptions())
    export(short.path, tmp_path / "a.wav", ExportOptions())

    frames = read_ld(tmp_path / "a.ld")[1]["frame"][2]
    assert frames.tolist() == [*range(1, 11), *[10] * 10, *range(21, 31)]
    assert "lacks 10 frames" in notes[0]
    with wave.open(str(tmp_path / "a.wav")) as sound:
        assert sound.getnframes() == 24000


def test_a_refusal_leaves_every_file_as_it_was(short, tmp_path, monkeypatch):
    (tmp_path / "link.csv").symlink_to(short.path)
    (tmp_path / "b.ldx").write_bytes(short.path.read_bytes())
    (tmp_path / "old.parquet").write_text("mine")
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for name, choices, words in (
        ("link.csv", ExportOptions(), "is a log"),
        ("b.ld", ExportOptions(), "is a log"),
        ("old.parquet", ExportOptions(), "pip install pyarrow"),
        ("a.xlsx", ExportOptions(), "Use one of"),
        ("a.csv", ExportOptions(lap=1), "no finished lap"),
        ("a.csv", ExportOptions(channels="speed"), "speed_mps"),
        ("a.wav", ExportOptions(lap=1), "--lap is for"),
    ):
        with pytest.raises((LogError, UsageError), match=words):
            export(short.path, tmp_path / name, choices)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_sectors_are_the_solvers_and_the_corners_account_for_the_whole_difference():
    log = two_laps()
    timed_s = log["last_sector_s"][1:][np.diff(log["sector"]) != 0]
    assert [s for row in figures.lap_rows(log) for s in row.sectors_s] == approx(timed_s, abs=2e-3)

    traces = choose_traces(log, None, None, None)
    turns = corners.find_corners(build_road(log.world.track))
    lost_s = [a.time_s - b.time_s for a, b in zip(*corners.passes(turns, traces[:2]), strict=True)]
    assert sum(lost_s) == approx(log.laps[0].time_s - log.laps[1].time_s)
    assert lost_s[0] > 2.0  # the standing start


def test_laps_in_opposite_directions_are_not_compared(short, tmp_path):
    setup = make_setup(tmp_path / "back.mcap")
    world = replace(setup.world, track=replace(setup.world.track, reverse=True))
    record(replace(setup, world=world), make_frames([1]))
    with pytest.raises(UsageError, match="same direction"):
        export(short.path, tmp_path / "b.html", ExportOptions(against=tmp_path / "back.mcap"))


def test_a_drive_without_a_lap_still_gets_a_page(short, tmp_path):
    export(short.path, tmp_path / "a.html", ExportOptions())

    assert "no whole lap" in (tmp_path / "a.html").read_text()


def test_a_replay_only_copy_is_named_as_such(tmp_path):
    with pytest.raises(LogError, match="holds no telemetry"):
        export(
            Path(__file__).parents[1] / "log/format-1.replay",
            tmp_path / "a.csv",
            ExportOptions(),
        )


def test_the_manual_lists_every_channel():
    stale = "run python -m tests.rig.export.channel_page"
    assert channel_page.PAGE.read_text() == channel_page.generated(), stale
