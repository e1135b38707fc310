"""The games' sounds: a cue for each event, shots, blasts, the ball, sirens and the pit crew."""

import math
from functools import cache

import numpy as np

from rig.audio import noises
from rig.audio.blocks import RATE_HZ, Clips, Glide, Oscillator, Samples, quick_sine
from rig.protocol.frame import Frame
from sim.channels import EVENTS, OBJECT_KINDS, PIT_PRESSES, TRICKS

# Each cue is a run of notes, in semitones above 440 Hz. Good news rises and bad news falls.
_RISING, _FALLING, _FANFARE, _LOST = (7, 12), (3, -2), (3, 7, 10, 15, 15), (0, -3, -7, -12)
CUES: dict[str, tuple[int, ...]] = {
    "pick-up": (12, 19), "shield": (0, 7, 12), "boost": (-5, 0, 5, 10), "repair": (5, 9, 12),
    "blocked": (19, 19), "takedown": _FANFARE, "wrecked": _LOST, "oil": _FALLING, "spikes": _LOST,
    "charge": _RISING, "power-play": (12, 0, 12), "no-target": (-9,), "heat": (6, 0, 6),
    "road-block": (10, 4, 10, 4), "spike-strip": (10, 4, 10, 4), "escaped": _FANFARE,
    "busted": _LOST, "arrest": _FANFARE, "kick-off": (24, 24), "goal": _FANFARE, "conceded": _LOST,
    "golden-goal": (24, 24, 24), "restart": (0, 0), "too-slow": _LOST, "jump": (7,),
    "barrel-roll": (7, 12, 16), "flat-spin": (7, 11, 14), "near-miss": (19,), "banked": _FANFARE,
    "crashed": _LOST, "perfect": (12, 19), "good": (12,), "fumbled": _FALLING,
}  # fmt: skip
_COUNTERS = ("events", "tricks", "pit_presses")
_NAMES = (("event", EVENTS), ("trick", TRICKS), ("pit_press", PIT_PRESSES))
_NOTE_S, _CUE_GAIN, _SIREN_GAIN = 0.085, 0.2, 0.07
_HALF_AS_LOUD_M = 25.0
_BALL, _BLAST = OBJECT_KINDS.index("ball"), OBJECT_KINDS.index("blast")
_LEAST_BOOM_M = 1.5  # A smaller blast is a bullet's, and only cracks.


@cache
def _cue(name: str) -> Samples:
    time_s = np.arange(round(_NOTE_S * RATE_HZ)) / RATE_HZ
    swell = np.sqrt(np.sin(math.pi * time_s / _NOTE_S))
    angles = [math.tau * 440.0 * 2.0 ** (note / 12) * time_s for note in CUES[name]]
    return np.concatenate([swell * (np.sin(each) + 0.3 * np.sin(3 * each)) for each in angles])


class GameSounds:
    def __init__(self) -> None:
        self._left, self._right = Clips(), Clips()
        self._counts: list[int] | None = None
        self._own, self._shots = 0, np.zeros(0, np.int32)
        self._objects = np.zeros(0, [("serial", "i4"), ("stage", "f4")])
        self._siren, self._siren_level, self._siren_wanted = Oscillator(), Glide(0.15), 0.0
        self._time_s = 0.0

    def hear(self, frame: Frame) -> None:
        row, self._time_s = frame.rows[frame.own], float(frame.rig["time_s"])
        before = self._counts if frame.own == self._own else None
        self._own, self._counts = frame.own, [int(row[name]) for name in _COUNTERS]
        for was, now, (channel, names) in zip(before or (), self._counts, _NAMES, strict=False):
            if now > was and (name := names[row[channel] % len(names)]) in CUES:
                self._left.play(_cue(name), _CUE_GAIN)
                self._right.play(_cue(name), _CUE_GAIN)
        has_objects = row["health"] or row["events"]  # Both stay 0 in a mode without them.
        if has_objects and math.isfinite(math.hypot(row["x_m"], row["y_m"], row["yaw_rad"])):
            self._hear_vehicles(frame)
            self._hear_objects(frame)

    def _hear_vehicles(self, frame: Frame) -> None:
        rows, own = frame.rows, frame.rows[frame.own]
        before, self._shots = self._shots, rows["shots"].copy()
        for number in np.flatnonzero(self._shots > before) if len(before) else ():
            self._play_at(frame, "shot", rows["x_m"][number], rows["y_m"][number], 0.35)
        police = (
            (rows["team"] == 1)
            & (rows["heat"] > 0)
            & (rows["race_status"] == 0)
            & (rows["race_time_s"] > 0)
        )
        away_m = np.hypot(rows["x_m"] - own["x_m"], rows["y_m"] - own["y_m"])[police]
        self._siren_wanted = _SIREN_GAIN * _loudness(
            float(away_m[np.isfinite(away_m)].min(initial=np.inf))
        )

    def _hear_objects(self, frame: Frame) -> None:
        now = frame.objects
        before, self._objects = self._objects, now[["serial", "stage"]].copy()
        if len(before) != len(now):
            return
        for thing in now[(now["kind"] == _BLAST) & (now["serial"] != before["serial"])]:
            radius_m, (x_m, y_m, _) = float(thing["half_size_m"][0]), thing["position_m"]
            clip = "blast" if radius_m > _LEAST_BOOM_M else "bang"
            self._play_at(frame, clip, x_m, y_m, min(0.25 + 0.07 * radius_m, 1.0))
        for x_m, y_m, _ in now["position_m"][
            (now["kind"] == _BALL) & (now["stage"] < before["stage"])
        ]:
            self._play_at(frame, "kick", x_m, y_m, 0.7)

    def _play_at(self, frame: Frame, name: str, x_m: float, y_m: float, gain: float) -> None:
        own = frame.rows[frame.own]
        east_m, north_m = float(x_m - own["x_m"]), float(y_m - own["y_m"])
        away_m = math.hypot(east_m, north_m)
        if not math.isfinite(away_m):
            return
        leftward = math.sin(math.atan2(north_m, east_m) - own["yaw_rad"]) * min(away_m / 5.0, 1.0)
        for ear, side in ((self._left, 1.0), (self._right, -1.0)):
            share = math.sqrt(0.5 + 0.4 * side * leftward)
            ear.play(noises.clips()[name][0], gain * share * _loudness(away_m))

    def add_to(self, ears: Samples) -> None:
        self._left.add_to(ears[0])
        self._right.add_to(ears[1])
        if not self._siren_level.rests(self._siren_wanted):
            angles = self._siren.angles(1050.0 + 350.0 * math.sin(math.tau * 0.35 * self._time_s))
            wail = quick_sine(angles) + 0.3 * quick_sine(3.0 * angles)
            ears += self._siren_level.ramp(self._siren_wanted) * wail


def _loudness(away_m: float) -> float:
    return _HALF_AS_LOUD_M / (_HALF_AS_LOUD_M + away_m)
