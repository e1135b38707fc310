"""The cars around the driver's, from above. It shows only while one is near."""

import math
from collections.abc import Sequence

from rig.protocol.frame import Frame
from rig.protocol.nearby import REACH_M, Size, neighbours
from rig.view.canvas import AMBER, RED, WHITE, Canvas

_UNITS_PER_M = 5.0
_RADIUS = 78.0
_SHOWN_M = _RADIUS / _UNITS_PER_M


def draw_radar(canvas: Canvas, frame: Frame, sizes: Sequence[Size], x: float, y: float) -> None:
    """A car that is alongside is red, and so is the radar's edge on that side."""
    near = neighbours(frame, sizes)
    if not near:
        return
    distances_m = [math.hypot(each.ahead_m, each.left_m) for each in near]
    presence = min((REACH_M - min(distances_m)) / (REACH_M - _SHOWN_M), 1.0)
    canvas.dot(x, y, _RADIUS, (10, 13, 20, round(110 * presence)), sides=32)
    length_m, width_m = sizes[frame.own]
    own_ink = (*WHITE[:3], round(255 * presence))
    canvas.turned_bar(x, y, width_m * _UNITS_PER_M, length_m * _UNITS_PER_M, 0.0, own_ink)
    for each, distance_m in zip(near, distances_m, strict=True):
        if distance_m > _SHOWN_M:
            continue
        ink = (
            RED if each.overlaps else (*AMBER[:3], round(255 * min((_SHOWN_M - distance_m) / 4, 1)))
        )
        length, width = (size_m * _UNITS_PER_M for size_m in sizes[each.number])
        place = x - each.left_m * _UNITS_PER_M, y - each.ahead_m * _UNITS_PER_M
        canvas.turned_bar(*place, width, length, each.yaw_rad, ink)
        if each.overlaps:
            canvas.arc(x, y, _RADIUS, 180 if each.left_m > 0 else 0, RED)
