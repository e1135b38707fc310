"""How much of a tyre's friction is there, by compound, surface and weather."""

from sim.maths import blend
from sim.tables import Compound, Surface, Weather

ALL_WEATHER_RETURN = 0.08


def blended_grip(compound: Compound, wetness: float, dirt_cover: float) -> float:
    return blend(blend(compound.dry, compound.wet, wetness), compound.dirt, dirt_cover)


def grip(compound: Compound, surface: Surface, weather: Weather) -> float:
    """Return the scale on the tyre's own friction."""
    fair = blended_grip(compound, surface.wetness, surface.dirt_cover)
    wetness = max(surface.wetness, weather.wetness)
    foul = blended_grip(compound, wetness, max(surface.dirt_cover, weather.dirt_cover))
    weather_scale = max(weather.grip * foul / fair, weather.least_grip)
    if compound.all_weather:
        weather_scale += ALL_WEATHER_RETURN
    return surface.grip * fair * min(weather_scale, 1.0)
