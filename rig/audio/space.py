"""Sound on its way from a car to the listener: delay, Doppler, distance and direction.

A source writes into a delay line at its true pitch. Reading it back at the changing time of
flight is all that makes the Doppler shift.
"""

import math
from collections import deque

import numpy as np

from rig.audio.blocks import BLOCK, BLOCK_S, RAMP, RATE_HZ, Fader, Samples, clamp, rise
from rig.audio.car import Vector

SOUND_MPS = 343.0
PITCH_RANGE = (0.65, 1.45)
EARSHOT_M = 600.0
JUMP_M = 12.0  # further than this from where it should be, a car was moved and did not drive
_LINE = 256 * BLOCK  # a power of two
_LONGEST_DELAY = _LINE - 3 * BLOCK
_SHORTEST_DELAY = 3.0  # the interpolator looks two samples ahead
_STEPS, _NEIGHBOURS = np.arange(BLOCK, dtype=np.float64), np.arange(-1, 3)[:, None]
_CATMULL_ROM = np.array(
    [[-0.5, 1.5, -1.5, 0.5], [1, -2.5, 2, -0.5], [-0.5, 0, 0.5, 0], [0, 1, 0, 0]], np.float32
)
# Two low-pass filters in one: for aliasing when pitch is raised, and for the air's absorption.
_NEAR, _FAR = ((each / each.sum()).astype(np.float32) for each in map(np.hanning, (7, 27)))
_NEAR_MARGIN = (len(_FAR) - len(_NEAR)) // 2


def _ahead(position: Vector, velocity: Vector, time_s: float) -> Vector:
    return (
        position[0] + velocity[0] * time_s,
        position[1] + velocity[1] * time_s,
        position[2] + velocity[2] * time_s,
    )


class Mover:
    """A smooth path through 60 Hz positions that arrive a little early or late.

    Pitch follows the path's slope, so it runs on velocity and only drifts towards the positions.
    """

    def __init__(self, position_m: Vector, velocity_mps: Vector = (0.0, 0.0, 0.0)) -> None:
        self.position_m = position_m
        self.velocity_mps = velocity_mps
        self.jumped = False
        self.report(position_m, velocity_mps)

    def report(self, position_m: Vector, velocity_mps: Vector) -> None:
        self._reported_m, self._reported_mps = position_m, velocity_mps

    def step(self) -> None:
        self._reported_m = target = _ahead(self._reported_m, self._reported_mps, BLOCK_S)
        self.velocity_mps = _towards(self.velocity_mps, self._reported_mps, 0.5)
        coasted = _ahead(self.position_m, self.velocity_mps, BLOCK_S)
        self.jumped = math.dist(coasted, target) > JUMP_M
        self.position_m = target if self.jumped else _towards(coasted, target, BLOCK_S / 0.7)
        if self.jumped:
            self.velocity_mps = self._reported_mps


def _towards(start: Vector, end: Vector, share: float) -> Vector:
    return _ahead(start, (end[0] - start[0], end[1] - start[1], end[2] - start[2]), share)


class Flight:
    """Carries one source's sound to the listener's two ears."""

    def __init__(self) -> None:
        self._line = np.zeros(_LINE, np.float32)
        self._written, self._read_at = 0, -1
        self._recent = np.zeros(BLOCK + len(_FAR) - 1, np.float32)
        self._path: deque[Vector] = deque(maxlen=_LINE // BLOCK)  # newest first
        self._delay = self._true_delay = 0.0  # in samples
        self._ears = Fader(0.02, 2, 2)

    def emit(self, sound: Samples, source: Mover) -> None:
        """Call for every block, heard or not."""
        self._written += BLOCK
        start = self._written % _LINE
        self._line[start : start + BLOCK] = sound
        if source.jumped:
            self._path.clear()
        self._path.appendleft(source.position_m)

    def arrive(self, source: Mover, listener: Mover, yaw_rad: float, reach_m: float) -> Samples:
        """Return what arrives now. At `reach_m` it is as loud as at the source."""
        fresh, self._read_at = self._read_at != self._written - BLOCK, self._written
        cut = fresh or source.jumped or listener.jumped
        origin_m, true_delay = self._solve(source, listener, 12 if cut else 2)
        if cut:  # Sweeping to the new delay would howl, so fade across to it.
            before = 0.0 if fresh else self._read(self._delay, self._delay)
            self._delay = clamp(true_delay, _SHORTEST_DELAY, _LONGEST_DELAY)
            heard = before + (self._read(self._delay, self._delay) - before) * RAMP
        else:
            before_delay, self._delay = self._delay, self._next_delay(true_delay)
            heard = self._read(before_delay, self._delay)
        self._true_delay = true_delay

        self._recent[:-BLOCK] = self._recent[BLOCK:]
        self._recent[-BLOCK:] = heard
        near = np.correlate(self._recent[_NEAR_MARGIN:-_NEAR_MARGIN], _NEAR)
        rows = np.array([near, np.correlate(self._recent, _FAR)])
        return self._ears.mix(_gains(origin_m, listener.position_m, yaw_rad, reach_m), rows)

    def _solve(self, source: Mover, listener: Mover, steps: int) -> tuple[Vector, float]:
        """Find where the source was when it made the sound that arrives now."""
        path, delay = self._path, self._true_delay
        for _ in range(steps):
            blocks = min(delay, _LINE) / BLOCK
            if blocks < len(path) - 1:
                origin_m = _towards(path[int(blocks)], path[int(blocks) + 1], blocks % 1)
            else:
                origin_m = _ahead(path[-1], source.velocity_mps, (len(path) - 1 - blocks) * BLOCK_S)
            delay = math.dist(origin_m, listener.position_m) / SOUND_MPS * RATE_HZ
        return origin_m, delay

    def _next_delay(self, true_delay: float) -> float:
        # Whatever the pitch limits held back is made up too slowly to hear.
        owed = clamp(0.002 * (self._true_delay - self._delay), -0.003 * BLOCK, 0.003 * BLOCK)
        pitch = clamp(1 - (true_delay - self._true_delay + owed) / BLOCK, *PITCH_RANGE)
        return clamp(self._delay + (1 - pitch) * BLOCK, _SHORTEST_DELAY, _LONGEST_DELAY)

    def _read(self, start_delay: float, end_delay: float) -> Samples:
        """Interpolate with a Catmull-Rom cubic."""
        first = self._written % _LINE + _LINE - start_delay
        stretch = (end_delay - start_delay) / BLOCK
        places = (first - stretch) + (1.0 - stretch) * _STEPS
        whole = places.astype(np.intp)
        share = (places - whole).astype(np.float32)
        neighbours = self._line.take((whole + _NEIGHBOURS) & (_LINE - 1))
        cubic, square, slope, level = _CATMULL_ROM.dot(neighbours)
        heard: Samples = ((cubic * share + square) * share + slope) * share + level
        return heard


def _gains(origin_m: Vector, listener_m: Vector, yaw_rad: float, reach_m: float) -> Samples:
    """From the bright and the dull copy of the sound to each ear."""
    distance_m = math.dist(origin_m, listener_m)
    east, north = origin_m[0] - listener_m[0], origin_m[1] - listener_m[1]
    left = (north * math.cos(yaw_rad) - east * math.sin(yaw_rad)) / max(distance_m, 1.0)
    ahead = (east * math.cos(yaw_rad) + north * math.sin(yaw_rad)) / max(distance_m, 1.0)
    level = min(reach_m / max(distance_m, 1.0), 1.2) * rise(distance_m, EARSHOT_M, 0.7 * EARSHOT_M)
    # Two speakers cannot place a sound behind, but a duller one is taken to be there.
    dull = clamp(distance_m / (distance_m + 70) + 0.4 * max(-ahead, 0))
    pan_rad = math.pi / 4 * (1 - 0.8 * left)
    shares = (math.cos(pan_rad), math.sin(pan_rad))
    return np.array([[level * share * (1 - dull), level * share * dull] for share in shares])
