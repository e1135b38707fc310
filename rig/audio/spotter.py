"""A spotter in tones: a call in the ear on whose side a car is, and another once it has gone."""

import math
from collections.abc import Sequence

import numpy as np

from rig.audio.blocks import RATE_HZ, Clips, Samples
from rig.protocol.frame import Frame
from rig.protocol.nearby import Size, neighbours

CAR_HZ = (1320.0, 1320.0)  # two pips, above the engine's strongest orders
STILL_THERE_HZ = (1320.0,)
CLEAR_HZ = (1760.0, 2200.0, 2640.0)  # a rising run
REMIND_EVERY_S = 2.5
CLEAR_AFTER_S = 0.35  # or a car on the edge of the overlap would be called again and again
RACING_MPS = 8.0  # Slower than this, on the grid or in the pits, nobody needs telling.
_NOTE_S, _GAIN = 0.075, 0.2


def _call(notes_hz: Sequence[float]) -> Samples:
    time_s = np.arange(round(_NOTE_S * RATE_HZ)) / RATE_HZ
    swell = np.sin(math.pi * time_s / _NOTE_S) ** 2
    return np.concatenate([swell * np.sin(math.tau * hz * time_s) for hz in notes_hz])


class _Side:
    def __init__(self) -> None:
        self.clips = Clips()
        self._car, self._still_there, self._clear = map(_call, (CAR_HZ, STILL_THERE_HZ, CLEAR_HZ))
        self._seen_s: float | None = None  # None while it is clear
        self._called_s = 0.0

    def watch(self, is_taken: bool, is_racing: bool, time_s: float) -> None:
        if is_taken:
            if is_racing and self._seen_s is None:
                self._play(self._car, time_s)
            elif is_racing and time_s - self._called_s >= REMIND_EVERY_S:
                self._play(self._still_there, time_s)
            if is_racing or self._seen_s is not None:
                self._seen_s = time_s
        elif self._seen_s is not None and time_s - self._seen_s >= CLEAR_AFTER_S:
            self._seen_s = None
            self._play(self._clear, time_s)

    def _play(self, call: Samples, time_s: float) -> None:
        self._called_s = time_s
        self.clips.play(call, _GAIN)


class Spotter:
    def __init__(self, sizes: Sequence[Size]) -> None:
        self._sizes, self._left, self._right = sizes, _Side(), _Side()

    def hear(self, frame: Frame) -> None:
        beside_m = [each.left_m for each in neighbours(frame, self._sizes) if each.overlaps]
        is_racing = bool(frame.rows["speed_mps"][frame.own] > RACING_MPS)
        time_s = float(frame.rig["time_s"])
        self._left.watch(max(beside_m, default=0.0) > 0, is_racing, time_s)
        self._right.watch(min(beside_m, default=0.0) < 0, is_racing, time_s)

    def add_to(self, ears: Samples) -> None:
        self._left.clips.add_to(ears[0])
        self._right.clips.add_to(ears[1])
