"""Rain on the bodywork, and the hiss of tyres on a wet road. Snow and ice are silent."""

import numpy as np

from rig.audio import noises
from rig.audio.blocks import SILENT, Glide, Samples, rise
from rig.audio.noises import ROW
from rig.protocol.forecast import Forecast
from rig.protocol.frame import Frame
from sim import tables
from sim.spec import WorldSpec

_PATTER, _HISS = 0.02, 0.016


class WeatherSound:
    def __init__(self, world: WorldSpec) -> None:
        self._forecast = Forecast(world)
        self._ears = [noises.Textures(seed) for seed in (211, 281)]
        self._patter, self._hiss = Glide(0.3), Glide(0.1)
        self._wanted = 0.0, 0.0

    def hear(self, frame: Frame) -> None:
        row = frame.rows[frame.own]
        wetness, rain, speed_mps = (float(row[name]) for name in ("wetness", "rain", "speed_mps"))
        before, after, share = self._forecast.conditions(wetness, rain)
        thawed = _is_water(before) * (1 - share) + _is_water(after) * share
        pace = rise(speed_mps, 0, 50)
        self._wanted = _PATTER * thawed * rain * (1 + pace), _HISS * thawed * wetness * pace

    def add_to(self, ears: Samples) -> None:
        patter, hiss = self._wanted
        if max(patter, hiss, self._patter.value, self._hiss.value) > SILENT:
            gains = np.array([self._patter.ramp(patter), self._hiss.ramp(hiss)])
            for ear, textures in zip(ears, self._ears, strict=True):
                ear += (gains * textures.next_block()[[ROW["gravel"], ROW["spray"]]]).sum(axis=0)


def _is_water(weather: str) -> bool:
    return tables.weather(weather).air_c > 0
