"""Projections: each screen is a window on the world, seen from where the driver's eyes are."""

import math
from typing import NamedTuple

import numpy as np

from rig.protocol.settings import ViewSettings
from rig.view.mesh import Array

_MIRROR_FOV_DEG = 13.0
_SIDE_MIRROR_FOV_DEG, _SIDE_MIRROR_TURN_DEG = 28.0, 23.0  # They see on from the body's side.
_FAR_M = 9000.0
_METRES_PER_INCH = 0.0254
_SIDE_BY_SIDE_ASPECT = 2.2  # an ultrawide monitor, or two
_STACKED_SHARE = 0.7  # of the usual height of view; all of it would stretch the sides


class Pane(NamedTuple):
    """A rectangle of the window, and the rectangle in front of the eyes that it stands for."""

    pixels: tuple[int, int, int, int]  # left, bottom, width, height
    yaw_rad: float  # of the screen's normal, to the left
    left: float  # edges, at unit distance along that normal; `left` is on the window's left
    right: float
    top: float

    @property
    def mirrored(self) -> bool:
        return self.left > self.right

    def projection(self, near_m: float, zoom: float = 1.0) -> Array:
        """Return the matrix from the eye's frame (x forward, y left, z up) to clip space."""
        cos, sin = math.cos(self.yaw_rad), math.sin(self.yaw_rad)
        ahead, rightward = np.array([cos, sin, 0, 0]), np.array([sin, -cos, 0, 0])
        depth = (_FAR_M + near_m) * ahead - (0, 0, 0, 2 * _FAR_M * near_m)
        across = 2 * zoom * rightward - (self.right + self.left) * ahead
        upward = (0, 0, zoom / self.top, 0)
        return np.array(
            [across / (self.right - self.left), upward, depth / (_FAR_M - near_m), ahead]
        )


def panes(settings: ViewSettings, width: int, height: int) -> list[Pane]:
    """Lay out the screens in a window. The middle one comes first."""
    pane_width = width // 3 if settings.triple else width
    aspect = pane_width / height
    top = _half_height(settings, aspect)
    half = top * aspect
    if not settings.triple:
        return [Pane((0, 0, width, height), 0.0, -half, half, top)]

    gap = settings.bezel_mm / 10 / settings.distance_cm if settings.distance_cm else 0.0
    hinge = half + gap / 2
    facing_rad = 2 * math.atan(hinge)
    angle = facing_rad if settings.side_angle_deg is None else math.radians(settings.side_angle_deg)
    distance = math.cos(angle) + hinge * math.sin(angle)
    inner = (hinge * math.cos(angle) - math.sin(angle) + gap / 2) / distance
    outer, side_top = inner + 2 * half / distance, top / distance
    return [
        Pane((pane_width, 0, pane_width, height), 0.0, -half, half, top),
        Pane((0, 0, pane_width, height), angle, -outer, -inner, side_top),
        Pane((2 * pane_width, 0, width - 2 * pane_width, height), -angle, inner, outer, side_top),
    ]


def split_panes(settings: ViewSettings, width: int, height: int) -> list[Pane]:
    """Return a pane for each of two players: side by side on a wide window, or else stacked."""
    is_wide = width >= _SIDE_BY_SIDE_ASPECT * height
    wide, high = (width // 2, height) if is_wide else (width, max(height // 2, 1))
    corners = [(0, 0), (width - wide, 0)] if is_wide else [(0, height - high), (0, 0)]
    top = _half_height(settings, wide / high) * (1.0 if is_wide else _STACKED_SHARE)
    half = top * wide / high
    return [Pane((*corner, wide, high), 0.0, -half, half, top) for corner in corners]


def mirror_pane(middle: Pane) -> Pane:
    left, bottom, width, height = middle.pixels
    mirror_height = max(round(min(height, width * 9 / 16) * 0.115), 1)
    mirror_width = 4 * mirror_height
    corner = (left + (width - mirror_width) // 2, bottom + height - round(mirror_height * 1.17))
    top = math.tan(math.radians(_MIRROR_FOV_DEG) / 2)
    return Pane((*corner, mirror_width, mirror_height), math.pi, 4 * top, -4 * top, top)


def side_mirror_panes(mirror: Pane) -> list[Pane]:
    """Return the left one and the right one, on each side of the middle mirror."""
    left, bottom, width, height = mirror.pixels
    side_width, gap = max(round(1.6 * height), 1), round(0.16 * height)
    top = math.tan(math.radians(_SIDE_MIRROR_FOV_DEG) / 2)
    turn_rad = math.radians(_SIDE_MIRROR_TURN_DEG)
    return [
        Pane((x, bottom, side_width, height), math.pi - side * turn_rad, 1.6 * top, -1.6 * top, top)
        for side, x in ((1, left - gap - side_width), (-1, left + width + gap))
    ]


def _half_height(settings: ViewSettings, aspect: float) -> float:
    if settings.screen_inches and settings.distance_cm:
        height_m = settings.screen_inches * _METRES_PER_INCH / math.hypot(aspect, 1)
        return height_m / 2 / (settings.distance_cm / 100)
    return math.tan(math.radians(settings.fov_deg or settings.usual_fov_deg) / 2)
