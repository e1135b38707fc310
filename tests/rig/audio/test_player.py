"""The real process, through real PortAudio, into a private PulseAudio server."""

import math
import signal
import time

import numpy as np
import pytest

from rig.audio.blocks import RATE_HZ
from rig.audio.car import engines_of
from rig.protocol.messages import Listener, Notice, Ready, Tally, Unavailable
from rig.protocol.settings import AudioSettings
from sim.channels import FRAME_HZ
from tests.pulse import ALSA_CONFIG, null_sink
from tests.rig.audio.listening import PULLING, band_decibels, decibels, script
from tests.rig.log.drives import child, make_setup
from tests.sweeps import ACCEPTANCE

PLAYER = "rig.audio.player"
(STEADY,) = script(1 / FRAME_HZ, PULLING)


def setup_with(tmp_path, cars=1, **settings):
    audio = AudioSettings(**{"latency_ms": 200} | settings)
    return make_setup(tmp_path / "drive.mcap", cars, audio=audio)


def drive_until_heard(player, capture, channel=0):
    """Return the first half second that is sound throughout."""
    deadline = time.monotonic() + 60
    while True:
        assert time.monotonic() < deadline, "nothing was heard"
        for _ in range(6):
            player.send(STEADY)
            time.sleep(1 / FRAME_HZ)
        sound = capture.samples[-RATE_HZ // 2 :].T
        if sound.shape[1] == RATE_HZ // 2 and np.mean(sound[channel] != 0) > 0.999:
            return sound


@pytest.mark.realtime
def test_the_engine_is_heard_a_stall_is_counted_and_a_lost_device_comes_back(tmp_path):
    setup = setup_with(tmp_path)
    assert engines_of(setup.world)[0].character == "v8"
    with null_sink() as sink, child(PLAYER, setup, environment=sink.environment) as player:
        assert player.next_report() == Ready()
        with sink.capture() as capture:
            sound = drive_until_heard(player, capture)
        assert decibels(sound) > -30
        assert band_decibels(sound, 310, 330) > band_decibels(sound, 330, 350) + 10  # order 4

        player.process.send_signal(signal.SIGSTOP)
        time.sleep(0.8)
        player.process.send_signal(signal.SIGCONT)
        with sink.capture() as capture:
            drive_until_heard(player, capture)

        sink.stop()
        assert "lost" in player.next_report().text
        sink.start()
        with sink.capture() as capture:
            drive_until_heard(player, capture)
        *notices, tally = player.finish()

    assert "Sound is back" in notices[0].text
    assert tally.counts["underruns"] >= 1
    assert tally.counts["outputs_lost"] >= 1


@pytest.mark.realtime
def test_the_listener_follows_the_view_s_camera(tmp_path):
    setup = setup_with(tmp_path)
    with null_sink() as sink, child(PLAYER, setup, environment=sink.environment) as player:
        assert player.next_report() == Ready()
        player.tell(Listener((200.0, 0.0, 0.0)))
        with sink.capture() as capture:
            assert -55 < decibels(drive_until_heard(player, capture)) < -38


@pytest.mark.realtime
def test_the_shaker_plays_on_its_own_channel(tmp_path):
    setup = setup_with(tmp_path, device="DEFAULT", shaker_channel=4)
    with null_sink(4) as sink, child(PLAYER, setup, environment=sink.environment) as player:
        assert player.next_report() == Ready()
        with sink.capture() as capture:
            left, _, unused, shaker = drive_until_heard(player, capture, channel=3)

    assert band_decibels(shaker, 20, 90) > band_decibels(shaker, 150, 24000) + 20
    assert band_decibels(left, 150, 24000) > band_decibels(left, 20, 90)
    assert not unused.any()


@pytest.mark.realtime
def test_the_shaker_plays_on_its_own_device(tmp_path):
    setup = setup_with(tmp_path, volume=0, shaker_device="0")
    with null_sink() as sink, child(PLAYER, setup, environment=sink.environment) as player:
        assert player.next_report() == Ready()
        with sink.capture() as capture:
            left, right = drive_until_heard(player, capture)

    assert np.array_equal(left, right)
    assert band_decibels(left, 20, 90) > band_decibels(left, 150, 24000) + 20


@pytest.mark.realtime
def test_a_wrong_device_name_is_answered_with_the_choices(tmp_path):
    with null_sink() as sink:
        setup = setup_with(tmp_path, device="Gramophone")
        with child(PLAYER, setup, environment=sink.environment) as player:
            (refusal,) = player.finish()
        setup = setup_with(tmp_path, shaker_device="Gramophone")
        with child(PLAYER, setup, environment=sink.environment) as player:
            notice, ready, _ = player.finish()

    assert (type(refusal), type(notice), ready) == (Unavailable, Notice, Ready())
    for report in (refusal, notice):
        assert "'Gramophone'" in report.text
        assert "0: default" in report.text


def test_no_sound_card_gives_the_remedy(tmp_path):
    (tmp_path / "alsa.conf").write_text(ALSA_CONFIG.format(f"unix:{tmp_path}/none"))
    nothing = {
        "ALSA_CONFIG_PATH": str(tmp_path / "alsa.conf"),
        "PULSE_SERVER": f"unix:{tmp_path}/none",
    }
    with child(PLAYER, setup_with(tmp_path), environment=nothing) as player:
        (report,) = player.finish()

    assert isinstance(report, Unavailable)
    assert "no sound output" in report.text or "libportaudio2" in report.text


@pytest.mark.parametrize(
    ("failure", "remedy"),
    [
        ("OSError('PortAudio library not found')", "apt install libportaudio2"),
        ("PortAudioError('Error initializing', -9999)", "Start PipeWire"),
    ],
)
def test_a_portaudio_that_is_missing_or_will_not_start_gives_the_remedy(tmp_path, failure, remedy):
    (tmp_path / "sounddevice.py").write_text(
        f"class PortAudioError(Exception): ...\nraise {failure}"
    )
    paths = {"PYTHONPATH": str(tmp_path)}
    with child(PLAYER, setup_with(tmp_path), environment=paths) as player:
        (report,) = player.finish()

    assert isinstance(report, Unavailable)
    assert remedy in report.text


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"volume": 80}, "from 0 to 1, not 80"),
        ({"shaker_volume": math.nan}, "shaker volume"),
        ({"latency_ms": 0.02}, "10 to 500 ms"),
        ({"shaker_channel": 2}, "1 and 2 are the speakers"),
        ({"shaker_channel": 3, "shaker_device": "USB"}, "not both"),
    ],
)
def test_bad_settings_are_refused(settings, cause):
    with pytest.raises(ValueError, match=cause):
        AudioSettings(**settings)


@pytest.mark.realtime
@pytest.mark.skipif(not ACCEPTANCE, reason="takes a minute, and needs a quiet machine")
def test_a_minute_of_seven_voices_has_no_dropout(tmp_path):
    """The shaker's engine tone is a pure sine, so any break in the stream shows in it."""
    setup = make_setup(tmp_path / "drive.mcap", 7, audio=AudioSettings(shaker_channel=3))
    (frame,) = script(1 / FRAME_HZ, *(PULLING | {"x_m": 6 * place} for place in range(7)))
    with null_sink(4) as sink, child(PLAYER, setup, environment=sink.environment) as player:
        assert player.next_report() == Ready()
        with sink.capture() as capture:
            start_s = time.monotonic()
            for number in range(63 * FRAME_HZ):
                player.send(frame)
                time.sleep(max(start_s + number / FRAME_HZ - time.monotonic(), 0))
        reports = player.finish()

    left, _, pilot, _ = capture.samples[-60 * RATE_HZ :].T
    assert len(pilot) == 60 * RATE_HZ
    assert decibels(left) > -30
    assert pilot.std() > 0.05
    assert abs(np.diff(pilot, 2)).max() < 1e-4
    assert reports == [Tally({"underruns": 0, "outputs_lost": 0})]
