"""The racing-line assist: chevrons on the road ahead, which turn red where the car is too fast."""

import numpy as np

from rig.view.effects import Sprites, no_sprites
from rig.view.mesh import Shape, unit
from rig.view.roadway import surface_point
from sim.spec import WorldSpec
from sim.track.line import racing_line
from sim.track.road import build_road
from sim.vehicles.kinds import kind_of
from sim.vehicles.pace import speed_limits_mps
from sim.vehicles.parts.advice import ADVISED_EFFORT

_SPACING_M = 3.0
_SHOWN = 70
_OVERSPEED_MPS = (-2.0, 0.5, 4.0)
_COLOURS = ((0.1, 0.75, 0.25), (0.95, 0.75, 0.05), (0.95, 0.08, 0.05))  # at those overspeeds


class Guide:
    def __init__(self, world: WorldSpec, own: int = 0) -> None:
        road, line = build_road(world.track), racing_line(world.track)
        entry = world.entries[own]
        limits = kind_of(entry).abilities(entry, world.weather).limits
        advised_mps = speed_limits_mps(road, line, limits, ADVISED_EFFORT)
        count = int(road.length_m / _SPACING_M)
        self._closed, self._spacing_m = road.closed, road.length_m / count
        station_m = np.arange(count) * self._spacing_m
        self._advised_mps = np.interp(station_m, road.station_m, advised_mps)

        def ground(ahead_m: float, left_m: float) -> np.ndarray:
            offset_m = np.interp(station_m + ahead_m, road.station_m, line.offset_m)
            return surface_point(road, station_m + ahead_m, offset_m + left_m)

        self._chevrons = no_sprites(count)
        self._chevrons[:, 0, :3] = ground(0, 0) + np.array([0, 0, 0.04])
        self._chevrons[:, 1, :3] = unit(ground(1, 0) - ground(0, 0))
        self._chevrons[:, 1, 3] = Shape.CHEVRON
        self._chevrons[:, 2, :3] = 0.4 * unit(ground(0, 0.4) - ground(0, -0.4))

    def ahead(self, station_m: float, speed_mps: float) -> Sprites:
        at = int(station_m // self._spacing_m) + 1 + np.arange(_SHOWN)
        count = len(self._chevrons)
        at = at % count if self._closed else at[(at >= 0) & (at < count)]
        chevrons = self._chevrons[at]
        overspeed_mps = speed_mps - self._advised_mps[at]
        for channel, levels in enumerate(zip(*_COLOURS, strict=True)):
            chevrons[:, 3, channel] = np.interp(overspeed_mps, _OVERSPEED_MPS, levels)
        chevrons[:, 3, 3] = np.minimum(np.arange(len(at), 0, -1) / 15, 0.75)
        return chevrons
