"""One channel for a bass shaker under the seat: kerbs, slip, shifts, impacts and the engine."""

import math

import numpy as np

from rig.audio.blocks import BLOCK, RATE_HZ, Clips, Fader, Oscillator, Samples, clamp, soft_limit
from rig.audio.car import Car, Engine, Watcher, read_car
from rig.audio.synthesizer import Presence
from rig.audio.tyres import KERB_RIB_M, on_kerb, sliding
from rig.protocol.frame import Frame

# Shakers work from about 20 to 90 Hz. Each cue keeps to its own part of that.
ENGINE_HZ = (24.0, 50.0)
KERB_HZ = (22.0, 45.0)
SLIP_HZ = 70.0
KNOCK_HZ = 40.0


class Shaker:
    channels = 1

    def __init__(self, engine: Engine, volume: float) -> None:
        self._engine, self._presence = engine, Presence(volume)
        self._watcher = Watcher(engine)
        self._car = Car()
        self._tones = [Oscillator() for _ in range(3)]
        self._fader, self._clips = Fader(0.02, 1, len(self._tones)), Clips()
        time_s = np.arange(RATE_HZ // 5) / RATE_HZ
        swell = time_s / 0.025 * np.exp(1 - time_s / 0.025)
        self._knock = swell * np.sin(math.tau * KNOCK_HZ * time_s)

    def hear(self, frame: Frame) -> None:
        self._presence.note(frame)
        self._car = read_car(frame.cars[frame.own])
        events = self._watcher.watch(self._car, float(frame.rig["time_s"]))
        if knock := max(0.5 * events.shift, clamp(events.impact_mps / 6)):
            self._clips.play(self._knock, knock)

    def render(self) -> Samples:
        gains = self._presence.next_gains()
        if gains is None:
            return np.zeros((self.channels, BLOCK))
        car = self._car
        revs = clamp(car.rpm / self._engine.redline_rpm)
        pitches_hz = (
            ENGINE_HZ[0] + revs * (ENGINE_HZ[1] - ENGINE_HZ[0]),
            clamp(car.speed_mps / KERB_RIB_M, *KERB_HZ),
            SLIP_HZ,
        )
        levels = (
            clamp(revs / 0.05) * (0.06 + 0.1 * car.load),
            0.55 * clamp(max(map(on_kerb, car.tyres), default=0)),
            0.35 * clamp(max(map(sliding, car.tyres), default=0)),
        )
        rows = np.sin([tone.angles(hz) for tone, hz in zip(self._tones, pitches_hz, strict=True)])
        mix = self._fader.mix(np.array([levels]), rows)
        self._clips.add_to(mix)
        return soft_limit(mix * gains)
