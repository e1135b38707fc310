"""Watching a replay."""

import numpy as np
import pytest

from rig.log.compact_log import encode, open_recording
from rig.protocol.frame import FrameLayout
from rig.protocol.messages import Keys
from rig.replay.seekable_frames import SeekableFrames
from sim.frame_tables import ALL_TABLES
from tests.command import run_rig, running_rig
from tests.pulse import null_sink
from tests.rig.supervisor.test_presented import SMALL
from tests.waiting import wait_until
from tests.xvfb import private_screen


def shown(reel, count):
    return [FrameLayout(ALL_TABLES, 1).decode(reel.next_frame()) for _ in range(count)]


def tap(reel, key):
    reel.press(Keys(frozenset({key})))
    reel.press(Keys())


def test_keys_pause_seek_and_change_the_speed(one_lap):
    recording = open_recording(one_lap)
    x_m, reel = recording.cars[0]["x_m"], SeekableFrames(recording, 600)
    assert [frame.cars[0]["x_m"] for frame in shown(reel, 2)] == [x_m[600], x_m[601]]
    tap(reel, "right"), tap(reel, "throttle")
    assert [frame.cars[0]["x_m"] for frame in shown(reel, 2)] == [x_m[902], x_m[904]]
    tap(reel, "left"), tap(reel, "brake"), tap(reel, "brake")
    assert shown(reel, 2)[1].cars[0]["x_m"] == pytest.approx((x_m[606] + x_m[607]) / 2)
    reel.obey("pause")
    assert {(f.rig["paused"], f.rig["gate"], f.cars[0]["x_m"]) for f in shown(reel, 3)} == {
        (1, 0, x_m[607])
    }


def test_following_steps_through_the_field_in_the_order_of_the_race(tmp_path):
    log = tmp_path / "race.mcap"
    options = ["--mode", "circuit", "--rivals", 3, "--grid", 2, "--seconds", 1, "--log", log]
    assert run_rig("drive", "--fast", *options).returncode == 0
    recording = open_recording(log)
    reel, drivers, slots = SeekableFrames(recording, 30), recording.world.race.drivers, []
    for key in ("shift-up", "shift-up", "shift-up", "shift-down"):
        tap(reel, key)
        slots.append(drivers[reel.followed].slot)
    assert slots == [2, 3, 0, 3] and reel.caption.endswith(drivers[reel.followed].name)
    refused = run_rig("replay", log, "--car-index", 4)
    assert refused.returncode == 2 and "has cars 0 to 3" in refused.stderr


def test_a_copy_shows_all_that_its_log_does(one_lap, tmp_path):
    log = open_recording(one_lap)
    (tmp_path / "a.replay").write_bytes(encode(log))
    from_log, from_copy = (
        b"".join(frame.rows.tobytes() for frame in shown(SeekableFrames(each, 3000, 0.25), 20))
        for each in (log, open_recording(tmp_path / "a.replay"))
    )
    assert from_copy == from_log


@pytest.mark.realtime
def test_a_replay_plays_in_the_window_with_sound_and_starts_no_loop(one_lap, tmp_path):
    arguments = ["replay", one_lap, "--from", 20, "--speed", 0.125, *SMALL]
    with (
        private_screen(320, 180) as screen,
        null_sink() as sink,
        sink.capture() as capture,
        running_rig(tmp_path, *arguments, **screen.environment, **sink.environment) as replay,
    ):
        wait_until(lambda: np.abs(capture.samples[-4800:]).max() > 0.02)
        assert set(replay.children()) == {"rig.audio.player", "rig.view.window"}
        screen.focus()
        screen.press("Left", "Escape")
        assert 15.0 <= replay.finish()["stopped_at_s"] < 20.0
