"""What the user chooses about the window. The command line imports this, so it stays light."""

import math
import os
from typing import Literal, get_args

import msgspec

Camera = Literal["cockpit", "bonnet", "chase", "trackside"]
Detail = Literal["low", "medium", "high"]
Units = Literal["kmh", "mph"]
CAMERAS: tuple[Camera, ...] = get_args(Camera)

_RANGES = {
    "width": (160, 16384),
    "height": (90, 8192),
    "fov_deg": (10, 120),
    "screen_inches": (10, 200),
    "distance_cm": (20, 500),
    "side_angle_deg": (0, 90),
    "bezel_mm": (0, 200),
}


def screen_name() -> str:
    """Return the desktop's screen, or nothing if there is none."""
    return os.environ.get("WAYLAND_DISPLAY") or os.environ.get("DISPLAY", "")


class ViewSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Raises ValueError, with a line fit for the user, if the choices cannot be drawn."""

    width: int = 1280  # of the whole window, in pixels
    height: int = 720
    fullscreen: bool = False
    camera: Camera = "cockpit"
    fov_deg: float | None = None  # vertical
    screen_inches: float | None = None  # diagonal of one screen
    distance_cm: float | None = None  # from the eyes to the middle screen
    triple: bool = False
    side_angle_deg: float | None = None  # how far the side screens turn in; None: facing the eyes
    bezel_mm: float = 0.0  # gap between two screens' pictures
    detail: Detail = "high"
    units: Units = "kmh"
    mirror: bool = True
    rim: bool = True  # draw a steering wheel in the cockpit
    racing_line: bool = False

    def __post_init__(self) -> None:
        for name, (least, most) in _RANGES.items():
            value = getattr(self, name)
            if value is not None and not (math.isfinite(value) and least <= value <= most):
                raise ValueError(f"the view's {name} is {value:g}; give {least} to {most}")
        if (self.screen_inches is None) != (self.distance_cm is None):
            raise ValueError("give the screen's size and its distance together, or neither")
        if self.fov_deg is not None and self.screen_inches is not None:
            raise ValueError("give a field of view or the screen's size and distance, not both")
        if not self.triple and (self.side_angle_deg is not None or self.bezel_mm):
            raise ValueError("a side angle or a bezel needs triple screens")
        if self.bezel_mm and self.screen_inches is None:
            raise ValueError("a bezel needs the screen's size and distance")
