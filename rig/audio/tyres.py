"""Rolling, sliding and kerbs. Each side of the car sounds mostly in its own ear."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rig.audio.blocks import BLOCK_S, Fader, Oscillator, Samples, clamp, quick_sine, rise
from rig.audio.car import Car, Tyre
from rig.audio.noises import ROW

KERB_RIB_M = 0.5
_KERB_FADE_S = 0.5
_TO_EARS = np.array([[1.0, 0.4], [0.4, 1.0]])  # from the left side, and from the right
_POWER_TO_EARS = _TO_EARS**2
_SCREECH_ROWS = [(ROW[f"{axle}-squeal"], ROW[f"{axle}-skid"]) for axle in ("front", "rear")]


class Ground(NamedTuple):
    texture: str
    rolling: float
    sliding: float
    screech: float


GROUNDS = {
    "asphalt": Ground("scrub", 0.002, 0.012, 1.0),
    "wet-asphalt": Ground("spray", 0.008, 0.016, 0.15),
    "dirt": Ground("gravel", 0.012, 0.025, 0.0),
    "mud": Ground("crunch", 0.012, 0.022, 0.0),
    "snow": Ground("crunch", 0.008, 0.016, 0.0),
    "sand": Ground("gravel", 0.014, 0.016, 0.0),
    "metal": Ground("scrub", 0.006, 0.008, 1.2),
    "hover-rail": Ground("rush", 0.002, 0.008, 0.0),
    "kerb": Ground("scrub", 0.004, 0.012, 0.7),
    "grass": Ground("crunch", 0.016, 0.007, 0.0),
}


def sliding(tyre: Tyre) -> float:
    """From 0 to about 1. It creeps in well short of peak grip, while the driver can still act."""
    depth = 0.12 * rise(tyre.slip, 0.5, 0.9) + 0.88 * rise(tyre.slip, 0.9, 1.9)
    return depth * rise(tyre.speed_mps, 1.0, 9.0) * tyre.contact


def on_kerb(tyre: Tyre) -> float:
    return tyre.contact * rise(tyre.speed_mps, 0.3, 12.0) if tyre.surface == "kerb" else 0.0


class TyreSound:
    def __init__(self) -> None:
        self._noise, self._noise_gains = Fader(0.035, 2, len(ROW)), np.zeros((2, len(ROW)))
        self._kerb, self._kerb_gains = Fader(0.015, 2, 1), np.zeros((2, 1))
        self._ribs, self._ribs_hz = Oscillator(), 0.0
        self._kerb_for_s = 0.0

    def follow(self, car: Car) -> None:
        powers, kerbs = [[0.0] * len(ROW), [0.0] * len(ROW)], [[0.0], [0.0]]
        pace = clamp(car.speed_mps / 30, 0, 2.5) ** 0.8
        for wheel, tyre in enumerate(car.tyres):
            axle, side = divmod(wheel, 2)
            ground, slide, roll = GROUNDS[tyre.surface], sliding(tyre), pace * tyre.contact
            powers[side][ROW["roar"]] += (0.006 * roll) ** 2
            powers[side][ROW[ground.texture]] += (
                ground.rolling * roll + ground.sliding * slide
            ) ** 2
            if slide:
                power, deep = (0.055 * ground.screech * slide) ** 2, rise(tyre.slip, 2.0, 5.0)
                squeal, skid = _SCREECH_ROWS[axle]
                powers[side][squeal] += power * (1 - deep)
                powers[side][skid] += power * deep
            if ribs := on_kerb(tyre):
                kerbs[side][0] += 0.045 * ribs
                self._kerb_for_s = _KERB_FADE_S
        self._noise_gains = np.sqrt(_POWER_TO_EARS @ powers)
        if self._kerb_for_s > 0:
            self._kerb_gains = _TO_EARS @ kerbs
            self._ribs_hz = car.speed_mps / KERB_RIB_M

    def render(self, textures: NDArray[np.float32]) -> Samples:
        ears = self._noise.mix(self._noise_gains, textures)
        if self._kerb_for_s > 0:
            self._kerb_for_s -= BLOCK_S
            ears += self._kerb.mix(self._kerb_gains, self._rumble(textures)[None])
        return ears

    def _rumble(self, textures: NDArray[np.float32]) -> NDArray[np.float32]:
        """A thump for every rib, with a slap of noise on each."""
        wave = quick_sine(self._ribs.angles(self._ribs_hz))
        slap = 0.6 * np.square(np.maximum(wave, 0))
        rumble: NDArray[np.float32] = np.tanh(2 * wave) + slap * textures[ROW["crunch"]]
        return rumble
