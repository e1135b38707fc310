"""Loops of shaped noise and one-off clips, computed once from fixed seeds."""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from rig.audio.blocks import BLOCK, RATE_HZ, Samples

LOOP = 3 << 16  # four seconds: a shorter loop of noise is heard to repeat
# Name: lowest and highest frequency in Hz, and grains per second (0 for a steady noise).
TEXTURES = {
    "roar": (45, 420, 0),
    "scrub": (250, 1500, 0),
    "gravel": (400, 4500, 420),
    "crunch": (120, 1300, 160),
    "spray": (1400, 7000, 0),
    "buffet": (25, 220, 0),
    "rush": (350, 2400, 0),
    "wander": (2, 28, 0),
}
# The rear sings lower than the front, so that the ear can tell oversteer from understeer.
SCREECHES_HZ = {"front-squeal": 1120, "front-skid": 960, "rear-squeal": 810, "rear-skid": 690}
ROW = {name: row for row, name in enumerate([*TEXTURES, *SCREECHES_HZ])}


def _band(samples: Samples, low_hz: float, high_hz: float) -> Samples:
    """Band-pass a loop, with 12 dB an octave on each side, and scale it to an RMS of 1."""
    hz = np.fft.rfftfreq(len(samples), 1 / RATE_HZ)
    low, high = np.square(hz / low_hz), np.square(hz / high_hz)
    gain = low / np.sqrt((1 + low * low) * (1 + high * high))
    filtered = np.fft.irfft(np.fft.rfft(samples) * gain, len(samples))
    return filtered / float(filtered.std())


@cache
def _loops() -> NDArray[np.float32]:
    random = np.random.default_rng(1)
    loops = np.empty((len(ROW), LOOP), np.float32)
    for row, (low_hz, high_hz, grains_per_s) in enumerate(TEXTURES.values()):
        noise = random.normal(size=LOOP)
        if grains_per_s:
            noise *= 0.05 + (random.random(LOOP) < grains_per_s / RATE_HZ)
        loops[row] = _band(noise, low_hz, high_hz)
    judder = _band(random.normal(size=LOOP), 25, 130)
    for name, hz in SCREECHES_HZ.items():
        shift = int(random.integers(LOOP))
        loops[ROW[name]] = _screech(
            hz, np.roll(loops[ROW["wander"]], shift), np.roll(judder, shift)
        )
    return loops


def _screech(hz: float, wander: NDArray[np.float32], judder: Samples) -> Samples:
    """The tread sticks and slips: a tone that wanders in pitch and judders in level."""
    turns = np.cumsum(hz * (1 + 0.016 * wander + 0.012 * judder)) / RATE_HZ
    turns *= round(turns[-1]) / turns[-1]  # so that the loop's ends meet
    angles = (math.tau * (turns - np.floor(turns))).astype(np.float32)  # for a quicker sine
    tone = np.sin(angles) + 0.4 * np.sin(2 * angles) + 0.16 * np.sin(3 * angles)
    screech: Samples = tone * (1 + 0.28 * judder)
    return screech


class Textures:
    """One voice's place in the loops."""

    def __init__(self, seed: int) -> None:
        self._loops = _loops()
        self._start = seed * 53 * BLOCK

    def next_block(self) -> NDArray[np.float32]:
        self._start = (self._start + BLOCK) % LOOP
        return self._loops[:, self._start : self._start + BLOCK]


def _times_s(length_s: float) -> Samples:
    return np.arange(round(length_s * RATE_HZ), dtype=np.float64) / RATE_HZ


def _burst(time_s: Samples, low_hz: float, high_hz: float, decay_s: float, seed: int) -> Samples:
    noise = np.random.default_rng(seed).normal(size=len(time_s))
    return _band(noise, low_hz, high_hz) * np.exp(-time_s / decay_s)


def _ring(time_s: Samples, hz: float, decay_s: float) -> Samples:
    return np.sin(math.tau * hz * time_s) * np.exp(-time_s / decay_s)


def _finish(clip: Samples, attack_s: float) -> Samples:
    """Start and end at zero, and peak at 1."""
    index = np.arange(len(clip))
    clip = clip * np.minimum(index / (attack_s * RATE_HZ), 1)
    clip *= np.minimum(index[::-1] / (0.2 * len(clip)), 1)
    return clip / float(abs(clip).max())


def _bang(seed: int) -> Samples:
    time_s = _times_s(0.16)
    crack = _burst(time_s, 500, 9000, 0.006 + 0.002 * seed, seed)
    return _finish(crack + 0.22 * _burst(time_s, 50, 700, 0.028, seed + 10), 0.0003)


def _blow_off() -> Samples:
    time_s = _times_s(0.6)
    flutter = 1 + 0.45 * np.sin(math.tau * (26 * time_s - 11 * time_s**2))
    return _finish(_burst(time_s, 1800, 5500, 0.15, 20) * flutter, 0.012)


def _shift() -> Samples:
    time_s = _times_s(0.12)
    dogs = 0.3 * _ring(time_s, 1150, 0.008) + 0.25 * _burst(time_s, 600, 3500, 0.006, 21)
    return _finish(_ring(time_s, 95, 0.025) + dogs, 0.0008)


def _shudder() -> Samples:
    time_s = _times_s(0.5)
    rocking = 1 + np.cos(math.tau * 9 * time_s)
    return _finish(
        rocking * (_ring(time_s, 52, 0.14) + 0.3 * _burst(time_s, 60, 400, 0.1, 22)), 0.01
    )


def _thud() -> Samples:
    time_s = _times_s(0.35)
    return _finish(_ring(time_s, 58, 0.07) + 0.5 * _burst(time_s, 70, 700, 0.04, 23), 0.001)


def _crash(seed: int) -> Samples:
    time_s, random = _times_s(0.9), np.random.default_rng(seed + 30)
    panels = sum(_ring(time_s, hz, 60 / hz) for hz in random.uniform(250, 2600, 9))
    shards = random.normal(size=len(time_s)) * (random.random(len(time_s)) < 0.004)
    debris = _band(shards, 1200, 7000) * np.exp(-time_s / 0.22)
    return _finish(_burst(time_s, 200, 3500, 0.08, seed) + 0.25 * panels + 0.2 * debris, 0.001)


def _blast() -> Samples:
    time_s = _times_s(1.5)
    rumble = _burst(time_s, 30, 260, 0.4, 40) + 0.8 * _ring(time_s, 42, 0.3)
    return _finish(rumble + 0.8 * _burst(time_s, 300, 5000, 0.07, 41), 0.001)


def _shot() -> Samples:
    time_s = _times_s(0.14)
    falling = np.sin(math.tau * 60 * (1 - np.exp(-time_s / 0.04))) * np.exp(-time_s / 0.05)
    return _finish(falling + 0.6 * _burst(time_s, 400, 6000, 0.012, 42), 0.0005)


def _kick() -> Samples:
    time_s = _times_s(0.35)
    skin = _ring(time_s, 110, 0.08) + 0.4 * _ring(time_s, 265, 0.05)
    return _finish(skin + 0.25 * _burst(time_s, 200, 2000, 0.01, 43), 0.001)


@cache
def clips() -> dict[str, tuple[Samples, ...]]:
    """Each one-off sound, in as many versions as it needs not to sound repeated."""
    return {
        "bang": tuple(map(_bang, range(4))),
        "blow-off": (_blow_off(),),
        "shift": (_shift(),),
        "shudder": (_shudder(),),
        "thud": (_thud(),),
        "blast": (_blast(),),
        "shot": (_shot(),),
        "kick": (_kick(),),
        "crash": tuple(map(_crash, range(3))),
    }
