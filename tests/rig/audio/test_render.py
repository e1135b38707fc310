import wave

import numpy as np
import pytest

from rig.audio.car import engines_of
from rig.audio.render import render_wav
from rig.audio.synthesizer import Synthesizer
from rig.log.arrays import LogError, open_log
from rig.protocol.settings import AudioSettings
from tests.rig.audio.listening import PULLING, decibels, during, play, script
from tests.rig.log.drives import make_setup, record

FRAMES = [f._replace(keyframe=b"state") for f in script(2, PULLING, PULLING | {"y_m": 9})]


def logged(tmp_path, frames):
    record(make_setup(tmp_path / "drive.mcap", cars=2), frames)
    return open_log(tmp_path / "drive.mcap")


def exported(log, path):
    render_wav(log, path)
    with wave.open(str(path)) as file:
        assert file.getparams()[:3] == (2, 2, 48_000)
        return np.frombuffer(file.readframes(10**6), "<i2").reshape(-1, 2).T / 32767


def test_the_file_holds_what_the_synthesizer_plays(tmp_path):
    log = logged(tmp_path, FRAMES)

    sound = exported(log, tmp_path / "drive.wav")

    live = play(Synthesizer(engines_of(log.world), AudioSettings().volume), FRAMES)
    assert sound.shape == (2, 96_000)
    assert decibels(sound) > -30
    assert abs(sound - live[:, :96_000]).max() < 1 / 32767


def test_a_gap_is_silent_and_keeps_its_length(tmp_path):
    sound = exported(logged(tmp_path, FRAMES[:30] + FRAMES[90:]), tmp_path / "drive.wav")

    assert sound.shape == (2, 96_000)
    assert not during(sound, 0.95, 1.5).any()
    assert decibels(during(sound, 1.6, 2)) > -30


def test_a_drive_too_long_for_the_format_is_refused(tmp_path):
    (frame,) = script(1 / 60, PULLING, PULLING)
    frame.rig["frame"] = 7 * 3600 * 60

    with pytest.raises(LogError, match=r"holds 6\.2 hours"):
        render_wav(logged(tmp_path, [frame._replace(keyframe=b"state")]), tmp_path / "drive.wav")
