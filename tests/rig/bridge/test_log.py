"""A bridge's log, and what the other commands make of it."""

import csv
import json
import math
import re
import tracemalloc
from pathlib import Path

import pytest
from mcap.reader import make_reader
from mcap_ros2.decoder import DecoderFactory

from drivers.virtual.effects import GameEffect
from rig import open_log
from rig.errors import UsageError
from rig.export.formats import ExportOptions, export
from rig.log import layout
from rig.log.carless_recorder import CarlessRecorder
from rig.log.catalogue import summarise
from rig.log.reader import LogError
from rig.log.recording import read_log
from rig.log.repair import repair
from rig.protocol.bridge_frame import BRIDGE_CHANNELS
from tests.command import ROOT, run_rig
from tests.full_disk import disk_full_at
from tests.rig.bridge.virtual import VirtualBridge, constant
from tests.waiting import wait_until

SAMPLE = Path(__file__).with_name("bridge-1.mcap")
GAME = "<script>alert(1)</script> & $co"


@pytest.fixture(scope="module")
def played():
    """100 updates a second: 1 s at the game's limit, 1 s over the cap alone, and 2 s under both."""
    bridge = VirtualBridge(strength=1.5).play(constant(0.0), GameEffect("sine", 300, period_ms=50))
    for share in (1.0, 0.8, 0.3, 0.3):
        bridge.run(1.0, lambda share=share: bridge.send("upload", effect=constant(share)), 100)
    return bridge


def test_the_page_gives_the_clipping_and_the_rate_that_were_played(played, tmp_path):
    export(played.save_log(tmp_path / "a.mcap", GAME), tmp_path / "a.html", ExportOptions())
    page = (tmp_path / "a.html").read_text()
    facts = {title: float(text) for title, text in re.findall(r"<dt>(.*?)</dt><dd>([\d.]+)", page)}
    assert facts["In the game"] == pytest.approx(25, abs=1)
    assert facts["At the cap of 2 Nm"] == pytest.approx(50, abs=1)
    assert (facts["Updates a second"], facts["Usual gap"]) == (100, 10.0)
    assert "Lower the force in the game" in page and "<td>periodic</td>" in page
    assert "<script" not in page and "&lt;script&gt;alert(1)&lt;/script&gt; &amp; $co" in page


def test_a_bridge_that_no_game_used_still_makes_a_page(tmp_path):
    log = VirtualBridge(arm=False).run(0.02).save_log(tmp_path / "a.mcap", "default")
    export(log, tmp_path / "a.html", ExportOptions())
    assert "no clipping to judge" in (tmp_path / "a.html").read_text()


def test_the_parts_add_up_to_the_torque_asked_in_a_table_and_in_another_reader(played, tmp_path):
    log = played.save_log(tmp_path / "a.mcap", GAME)
    export(log, tmp_path / "a.csv", ExportOptions(channels="torque_*"))
    last = list(csv.DictReader((tmp_path / "a.csv").read_text().splitlines()))[-1]
    asked_nm, sent_nm = float(last.pop("torque_asked_nm")), float(last.pop("torque_sent_nm"))
    assert math.fsum(map(float, last.values())) == pytest.approx(asked_nm, abs=1e-5)
    assert sent_nm == pytest.approx(0.3 * 1.5 * 2.0, abs=0.04)
    with log.open("rb") as file:
        *_, (*_, message) = make_reader(
            file, decoder_factories=[DecoderFactory()]
        ).iter_decoded_messages()
    assert message.torque_asked_nm == pytest.approx(asked_nm)


def test_a_log_that_was_cut_off_opens_and_is_repaired(played, tmp_path):
    log = played.save_log(tmp_path / "a.mcap", GAME)
    log.write_bytes(log.read_bytes()[: log.stat().st_size * 2 // 3])
    cut = open_log(log)
    assert not cut.complete and len(cut) >= 120
    assert len(repair(cut, tmp_path / "b.mcap")) == len(cut)


def test_a_full_disk_is_told_and_keeps_what_was_written(played, tmp_path):
    size = played.save_log(tmp_path / "whole.mcap", GAME).stat().st_size
    with disk_full_at(size * 2 // 3):
        recorder = CarlessRecorder(tmp_path / "a.mcap", {})
        for status in played.statuses:
            recorder.add(status.row)
        recorder.close()
    assert recorder.trouble == "File too large"
    assert 0 < recorder.frames_written <= len(open_log(tmp_path / "a.mcap")) < len(played.statuses)


def test_the_recorder_keeps_nothing_of_what_it_has_written(played, tmp_path):
    recorder, rows = CarlessRecorder(tmp_path / "a.mcap", {}), [one.row for one in played.statuses]

    def held_bytes_after(seconds):
        for _ in range(seconds // 4):
            wanted = recorder.frames_written + 240
            for row in rows[:240]:
                recorder.add(row)
            wait_until(lambda wanted=wanted: recorder.frames_written == wanted)
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        before, after = held_bytes_after(8), held_bytes_after(200)
    finally:
        tracemalloc.stop()
        recorder.close()
    assert after - before < 50_000


def test_the_first_format_opens_lists_and_is_no_replay(tmp_path):
    log = open_log(SAMPLE)
    assert (len(log), log.laps, log["torque_sent_nm"][-1]) == (
        180,
        [],
        pytest.approx(1.0, abs=0.01),
    )
    assert summarise(SAMPLE)[1:4] == ("sample", "(bridge)", pytest.approx(3.0, abs=0.02))
    with pytest.raises(LogError, match="is a log of `rig bridge`"):
        read_log(SAMPLE)
    for name, options in (("a.wav", ExportOptions()), ("a.html", ExportOptions(lap=1))):
        with pytest.raises(UsageError, match="no car and no laps"):
            export(SAMPLE, tmp_path / name, options)
    done = run_rig("export", SAMPLE, tmp_path / "a.html", "--json")
    assert json.loads(done.stdout)["notes"] == []


def test_a_later_format_is_refused_by_name(monkeypatch):
    monkeypatch.setitem(layout.CARLESS_VERSIONS, "bridge", 0)
    with pytest.raises(LogError, match=r"format 1.*Upgrade rig"):
        open_log(SAMPLE)


def test_the_manual_names_every_channel():
    page = (ROOT / "docs/bridge.md").read_text()
    assert [each.name for each in BRIDGE_CHANNELS if f"`{each.name}`" not in page] == []
