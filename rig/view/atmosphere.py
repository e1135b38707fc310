"""The light and the air of each kind of weather. Colours are linear."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rig.view.mesh import Colour, unit

TO_SUN = unit(np.array([-0.45, -0.62, 0.64]))


class Atmosphere(NamedTuple):
    sun: Colour
    zenith: Colour
    horizon: Colour
    visibility_m: float
    cloud_cover: float
    wetness: float = 0.0
    snow_cover: float = 0.0
    falling: Literal["rain", "snow"] | None = None
    fall_share: float = 0.0  # of the most drops that the detail level allows

    def uniforms(self) -> dict[str, ArrayLike]:
        return {
            "toSun": TO_SUN,
            "sunLight": self.sun,
            "zenith": self.zenith,
            "horizon": self.horizon,
            "visibility": self.visibility_m,
            "cloudCover": self.cloud_cover,
            "wetness": self.wetness,
            "snowCover": self.snow_cover,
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
