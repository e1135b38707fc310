"""The vehicles around the followed one, as the radar draws them and the spotter calls them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from rig.protocol.frame import Frame
from sim.spec import WorldSpec

REACH_M = 22.0
OTHER_LEVEL_M = 3.5  # above or below, as on a bridge
ALONGSIDE_M = 6.0  # sideways; further off there is room for a car between
MARGIN_M = 0.5  # between one's nose and the other's tail

Size = tuple[float, float]  # length and width


class Neighbour(NamedTuple):
    number: int
    ahead_m: float
    left_m: float
    yaw_rad: float  # from the followed vehicle's heading
    overlaps: bool  # it is alongside, so that moving over would hit it


def sizes_m(world: WorldSpec) -> list[Size]:
    return [(entry.car.body.length_m, entry.car.body.width_m) for entry in world.entries]


def neighbours(frame: Frame, sizes: Sequence[Size]) -> list[Neighbour]:
    poses = frame.values("x_m", "y_m", "z_m", "yaw_rad")
    own_x, own_y, own_z, own_yaw = poses[frame.own]
    own_length_m, own_width_m = sizes[frame.own]
    cos, sin, found = math.cos(own_yaw), math.sin(own_yaw), []
    for number, (x, y, z, yaw) in enumerate(poses):
        east, north = x - own_x, y - own_y
        if number == frame.own or math.hypot(east, north) > REACH_M:
            continue
        if abs(z - own_z) < OTHER_LEVEL_M:
            ahead_m, left_m = east * cos + north * sin, north * cos - east * sin
            abreast = abs(ahead_m) < (own_length_m + sizes[number][0]) / 2 + MARGIN_M
            overlaps = abreast and own_width_m / 2 < abs(left_m) < ALONGSIDE_M
            found.append(Neighbour(number, ahead_m, left_m, yaw - own_yaw, overlaps))
    return found
