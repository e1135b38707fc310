"""The light and the air, by the weather and the hour. Colours are linear."""

import math
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rig.protocol.forecast import Forecast
from rig.protocol.frame import Frame
from rig.view.mesh import Colour
from sim.spec import WorldSpec

_LATITUDE_RAD, _DECLINATION_RAD = math.radians(48), math.radians(14)  # Europe in late spring
_TO_MOON = (0.42, -0.56, 0.71)
# Far brighter than a real night: the eye adapts, and a screen in a lit room cannot.
_MOONLIGHT = np.array([0.016, 0.021, 0.034])
_NIGHT_ZENITH, _NIGHT_HORIZON = np.array([0.004, 0.007, 0.02]), np.array([0.02, 0.028, 0.055])
_LOW_SUN, _LOW_HORIZON = np.array([1.15, 0.5, 0.2]), np.array([1.35, 0.66, 0.42])  # tints


class Atmosphere(NamedTuple):
    sun: Colour  # or the moon
    zenith: Colour
    horizon: Colour
    visibility_m: float
    cloud_cover: float
    wetness: float = 0.0
    snow_cover: float = 0.0
    falling: Literal["rain", "snow"] | None = None
    fall_share: float = 0.0  # of the most drops that the detail level allows
    to_sun: tuple[float, float, float] = (-0.45, -0.62, 0.64)
    darkness: float = 0.0  # 1 at night

    @property
    def lamps(self) -> float:
        """How strongly headlights and tail lights show, from 0 to 1."""
        return max(self.darkness, 0.12 * self.fall_share)

    def uniforms(self) -> dict[str, ArrayLike]:
        return {
            "toSun": self.to_sun,
            "sunLight": self.sun,
            "zenith": self.zenith,
            "horizon": self.horizon,
            "visibility": self.visibility_m,
            "cloudCover": self.cloud_cover,
            "wetness": self.wetness,
            "snowCover": self.snow_cover,
            "darkness": self.darkness,
            "lamps": self.lamps,
        }


ATMOSPHERES = {
    "clear": Atmosphere((1.7, 1.55, 1.3), (0.06, 0.2, 0.72), (0.5, 0.68, 0.98), 6500, 0.34),
    "damp": Atmosphere((0.8, 0.76, 0.68), (0.2, 0.32, 0.6), (0.6, 0.68, 0.8), 2500, 0.6, 0.45),
    "rain": Atmosphere(
        (0.2, 0.2, 0.2), (0.46, 0.52, 0.62), (0.6, 0.66, 0.76), 800, 1.0, 0.9, 0.0, "rain", 0.55
    ),
    "storm": Atmosphere(
        (0.06, 0.06, 0.07), (0.16, 0.18, 0.23), (0.27, 0.3, 0.36), 420, 1.1, 1.0, 0.0, "rain", 1.0
    ),
    "snow": Atmosphere(
        (0.9, 0.9, 0.92), (0.55, 0.62, 0.78), (0.85, 0.92, 1.05), 550, 1.0, 0.1, 1.0, "snow", 1.0
    ),
    "ice": Atmosphere((1.1, 1.05, 1.0), (0.14, 0.3, 0.7), (0.66, 0.78, 0.98), 3000, 0.2, 0.8, 0.5),
}


class ChangingAtmosphere:
    """Follows a drive's channels, in steps too small to see."""

    def __init__(self, world: WorldSpec) -> None:
        self._forecast, self._start_h = Forecast(world), world.sky.time_of_day_h
        self._last = (-1.0, 0.0, 0.0)
        self.now = at_hour(ATMOSPHERES[world.weather.lower()], self._start_h)

    def follow(self, frame: Frame) -> bool:
        """Return whether `now` has changed. A log from before the clock's channel has 0 there."""
        row = frame.rows[frame.own]
        hour = float(row["time_of_day_h"]) or self._start_h
        steps = round(hour, 2), round(float(row["wetness"]), 2), round(float(row["rain"]), 2)
        if steps == self._last:
            return False
        self._last = steps
        before, after, share = self._forecast.conditions(*steps[1:])
        self.now = at_hour(_between(ATMOSPHERES[before], ATMOSPHERES[after], share), steps[0])
        return True


def _between(before: Atmosphere, after: Atmosphere, share: float) -> Atmosphere:
    def mixed(name: str) -> Any:
        return (1 - share) * np.array(getattr(before, name)) + share * np.array(
            getattr(after, name)
        )

    nearer, other = (before, after) if share < 0.5 else (after, before)
    return Atmosphere(
        sun=_colour(mixed("sun")),
        zenith=_colour(mixed("zenith")),
        horizon=_colour(mixed("horizon")),
        visibility_m=before.visibility_m ** (1 - share) * after.visibility_m**share,
        falling=nearer.falling or (other.falling if mixed("fall_share") else None),
        **{n: mixed(n).item() for n in ("cloud_cover", "wetness", "snow_cover", "fall_share")},
    )


def sun_direction(hour: float) -> tuple[float, float, float]:
    """Return east, north and up, from the sun's hour angle."""
    angle_rad = (hour - 12) * math.tau / 24
    along, polar = math.cos(_DECLINATION_RAD), math.sin(_DECLINATION_RAD)
    cos, sin, meridian = math.cos(_LATITUDE_RAD), math.sin(_LATITUDE_RAD), math.cos(angle_rad)
    return (
        -along * math.sin(angle_rad),
        polar * cos - along * meridian * sin,
        polar * sin + along * meridian * cos,
    )


def at_hour(day: Atmosphere, hour: float) -> Atmosphere:
    """Redden and dim a midday's weather as the sun sinks. Once it has set, the moon takes over."""
    to_sun = sun_direction(hour)
    height = to_sun[2]
    daylight = _eased(height, -0.2, 0.25) ** 2
    low = 1 - _eased(height, 0.0, 0.4)
    glow = low * _eased(height, -0.22, -0.02) * max(1.15 - day.cloud_cover, 0.15)
    if height > 0:
        direct = _eased(height, 0.0, 0.1) * (1 + low * (_LOW_SUN - 1))
    else:
        to_sun, direct = _TO_MOON, _eased(-height, 0.0, 0.15) * _MOONLIGHT
    horizon = daylight * np.array(day.horizon) * (1 + glow * (_LOW_HORIZON - 1))
    return day._replace(
        sun=_colour(direct * day.sun),
        zenith=_colour(daylight * np.array(day.zenith) + (1 - daylight) * _NIGHT_ZENITH),
        horizon=_colour(horizon + (1 - daylight) * _NIGHT_HORIZON),
        to_sun=to_sun,
        darkness=1 - _eased(height, -0.12, 0.12),
    )


def _eased(value: float, start: float, end: float) -> float:
    share = min(max((value - start) / (end - start), 0.0), 1.0)
    return share * share * (3 - 2 * share)


def _colour(parts: ArrayLike) -> Colour:
    red, green, blue = np.asarray(parts).tolist()
    return red, green, blue
