"""The spotter's calls, picked out of a racing engine's sound by their pitch."""

import numpy as np
import pytest
from scipy.signal import stft

from rig.audio.blocks import RATE_HZ
from rig.audio.spotter import Spotter
from rig.audio.synthesizer import Synthesizer
from tests.rig.audio.listening import PULLING, engine, moving, play, script

LEFT, RIGHT = 0, 1


def calls(rival, speed_mps=40.0):
    """Return each call's ear, word and time. It must stand 6 dB over the cars to count."""
    frames = script(4, PULLING | moving(0, speed_mps), lambda time_s: PULLING | rival(time_s))
    sounds = [
        play(Synthesizer([engine()] * 2, 1.0, spotter), frames)
        for spotter in (Spotter([(4.5, 1.9)] * 2), None)
    ]
    hz, times_s, (spotted, plain) = stft(np.array(sounds), RATE_HZ, nperseg=2048)
    found = []
    for word, pitch_hz in (("car", 1320), ("clear", 2640)):
        at = np.abs(hz - pitch_hz).argmin()
        for ear in (LEFT, RIGHT):
            loud_s = times_s[np.abs(spotted[ear, at]) > 2 * np.abs(plain[ear, at]).max()]
            found += [(ear, word, each) for each in loud_s[np.diff(loud_s, prepend=-1) > 0.3]]
    return sorted(found, key=lambda call: call[2])


@pytest.mark.parametrize(("ear", "left_m"), [(LEFT, 2.5), (RIGHT, -2.5)])
def test_a_passing_car_is_called_on_its_side_and_then_called_clear(ear, left_m):
    # Its nose comes within half a metre of our tail at 1 s, and its tail clears our nose at 3 s.
    car, clear = calls(lambda time_s: moving(5 * time_s - 10, 45, left_m))
    assert car == (ear, "car", pytest.approx(1.05, abs=0.1))
    assert clear == (ear, "clear", pytest.approx(3.5, abs=0.15))


@pytest.mark.parametrize(
    ("rival", "speed_mps"),
    [
        (moving(-4.8, 40), 40),  # on our bumper
        (moving(0, 40, 9), 40),  # two lanes away
        (moving(0, 40, 2.5) | {"z_m": 7}, 40),  # on a bridge
        (moving(0, 0, 2.5), 0),  # beside us on the grid
    ],
)
def test_a_car_that_is_no_danger_is_not_called(rival, speed_mps):
    assert calls(lambda _: rival, speed_mps) == []
