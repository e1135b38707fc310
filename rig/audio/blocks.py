"""Parts that make sound a block at a time, with no step where two blocks meet."""

import math

import numpy as np
from numpy.typing import NDArray

RATE_HZ = 48_000
BLOCK = 512  # numpy's cost is mostly per call, so shorter blocks would cost far more
BLOCK_S = BLOCK / RATE_HZ
RAMP = np.arange(1, BLOCK + 1) / BLOCK
SILENT = 1e-4
_SINGLE_RAMP = RAMP.astype(np.float32)
_FAINTEST = np.float32(1e-9)  # Subnormal numbers are slow.

Samples = NDArray[np.float64]


def clamp(value: float, low: float = 0.0, high: float = 1.0) -> float:
    return low if value < low else high if value > high else value


def rise(value: float, start: float, end: float) -> float:
    """Return 0 at `start`, 1 at `end`, and a straight line between."""
    share = (value - start) / (end - start)
    return 0.0 if share < 0.0 else 1.0 if share > 1.0 else share


class Glide:
    """A value that follows its target with a time constant."""

    def __init__(self, time_s: float, value: float = 0.0) -> None:
        self.value = value
        self._share = 1 - math.exp(-BLOCK_S / time_s)

    def step(self, target: float) -> float:
        self.value += self._share * (target - self.value)
        return self.value

    def ramp(self, target: float) -> Samples:
        start = self.value
        return start + (self.step(target) - start) * RAMP

    def rests(self, target: float) -> bool:
        return target < SILENT and self.value < SILENT


class Fader:
    """Mixes rows of sound into outputs through a matrix of gains that glides to its target."""

    def __init__(self, time_s: float, outputs: int, inputs: int) -> None:
        # The gains above their change in this block, so that one product applies both.
        self._both = np.zeros((2 * outputs, inputs), np.float32)
        self._gains, self._change = self._both[:outputs], self._both[outputs:]
        self._outputs, self._share = outputs, np.float32(1 - math.exp(-BLOCK_S / time_s))

    def mix(self, target: Samples, rows: Samples | NDArray[np.float32]) -> Samples:
        gains, change = self._gains, self._change
        change[:] = target
        change -= gains
        change *= self._share
        products = self._both.dot(rows.astype(np.float32, copy=False))
        mixed = products[self._outputs :]
        mixed *= _SINGLE_RAMP
        mixed += products[: self._outputs]
        gains += change
        gains[gains < _FAINTEST] = 0.0
        return np.asarray(mixed, np.float64)


class Oscillator:
    def __init__(self) -> None:
        self._angle_rad = 0.0

    def angles(self, frequency_hz: Samples | float) -> Samples:
        # Never wrapped, so that partials at any ratio stay continuous; a double lasts for weeks.
        if isinstance(frequency_hz, np.ndarray):
            turned_rad = frequency_hz.cumsum() * (math.tau / RATE_HZ)
        else:
            turned_rad = math.tau * frequency_hz * BLOCK_S * RAMP
        angles: Samples = self._angle_rad + turned_rad
        self._angle_rad = float(angles[-1])
        return angles


def quick_sine(angles: Samples) -> NDArray[np.float32]:
    """Single precision is several times quicker, and enough once whole turns are taken off."""
    first = angles.item(0) if angles.ndim == 1 else angles[:, :1]
    within: Samples = angles - (first - first % math.tau)
    return np.sin(within.astype(np.float32))


class Clips:
    """Plays short sounds to their ends, any number at once."""

    def __init__(self) -> None:
        self._playing: list[tuple[Samples, float, int]] = []

    def play(self, clip: Samples, gain: float, after_s: float = 0.0) -> None:
        self._playing.append((clip, gain, -round(after_s * RATE_HZ)))

    def add_to(self, rows: Samples) -> None:
        if not self._playing:
            return
        for clip, gain, position in self._playing:
            if position > -BLOCK:
                part, start = clip[max(position, 0) : position + BLOCK], max(-position, 0)
                rows[..., start : start + len(part)] += gain * part
        self._playing = [
            (clip, gain, position + BLOCK)
            for clip, gain, position in self._playing
            if position + BLOCK < len(clip)
        ]


def soft_limit(samples: Samples) -> Samples:
    """Leave all below the knee alone, and bend the rest to stay under full scale."""
    knee, room = 0.6, 0.38
    kept = samples.clip(-knee, knee)
    limited: Samples = kept + room * np.tanh((samples - kept) / room)
    return limited
