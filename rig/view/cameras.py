"""Where the eye is, for each camera."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from rig.protocol.settings import Camera
from rig.view.craft_bodies import CraftShape
from rig.view.fleet import Fleet, rolled
from rig.view.mesh import Array
from rig.view.playback import Moment
from sim.track.road import Road

_TOWER_SPACING_M = 140.0
_TOWER_HEIGHT_M = 5.5
_CHASE_LAG_S = 0.16
_CHASE_DIP = np.array([[0.995, 0, 0.0999], [0, 1, 0], [-0.0999, 0, 0.995]])
_HEAD_LEVELS = 0.55  # the share of a bike's lean that its rider's head does not follow
_CHASE_BANKS = 0.7  # the share of a craft's roll that the chase camera follows
_OVER_PILE_UP_M, _RISES_IN_S = (12.0, 13.0), 0.35  # further back and up, to see past a bus


class Eye(NamedTuple):
    position: Array
    axes: Array  # columns: forward, left and up
    zoom: float = 1.0
    near_m: float = 0.3

    def world_to_eye(self) -> Array:
        matrix = np.eye(4)
        matrix[:3, :3] = self.axes.T
        matrix[:3, 3] = -self.position @ self.axes
        return matrix


def looking(position: Array, target: Array, zoom: float = 1.0) -> Eye:
    east, north, up = (target - position).tolist()
    yaw, pitch = math.atan2(north, east), math.atan2(up, math.hypot(east, north))
    cos, sin, level, rise = math.cos(yaw), math.sin(yaw), math.cos(pitch), math.sin(pitch)
    axes = [[cos * level, -sin, -cos * rise], [sin * level, cos, -sin * rise], [rise, 0, level]]
    return Eye(position, np.array(axes), zoom)


def tower(road: Road, station_m: float) -> Array:
    """Return the place of the trackside camera that covers a station."""
    count = max(round(road.length_m / _TOWER_SPACING_M), 1)
    spacing_m = road.length_m / count
    at = road.sample_at((station_m // spacing_m + 0.6) * spacing_m)
    # On the outside of a bend, no trees come between the lens and the car.
    outside_left = road.curvature_per_m[at] <= 0
    barrier_m = road.barrier_left_m[at] if outside_left else road.barrier_right_m[at]
    offset_m = min(barrier_m - 0.5, 30.0) * (1 if outside_left else -1)
    return np.asarray(road.ground_point(at, offset_m) + np.array([0, 0, _TOWER_HEIGHT_M]))


class Cameras:
    def __init__(self, road: Road, fleet: Fleet) -> None:
        self._road, self._fleet = road, fleet
        self._mounts = fleet.mounts
        self._banks = isinstance(fleet.shapes[fleet.own], CraftShape)
        self._chase_roll_rad = self._chase_yaw_rad = 0.0
        self._chase_slope = self._risen = 0.0
        self._resets = -1

    def eye(self, camera: Camera, moment: Moment, seat_m: ArrayLike = 0.0) -> Eye:
        """`seat_m` moves the cockpit's eye forward, left and up."""
        self._follow(moment)
        if camera == "chase":
            return self._chase(moment)
        if camera == "trackside":
            position = tower(self._road, float(moment.frame.bodies["station_m"][moment.frame.own]))
            distance_m = math.dist(position, moment.own_position)
            return looking(position, moment.own_position, min(max(distance_m / 14, 1.0), 9.0))
        # No shake or lean: a driver on a rig reads the car's attitude from this view.
        mounts = self._mounts
        place = mounts.seat + np.asarray(seat_m) if camera == "cockpit" else mounts.bonnet
        return self._on_board(place, moment)

    def mirror(self, moment: Moment) -> Eye:
        return self._on_board(self._mounts.mirror, moment)

    def side_mirrors(self, moment: Moment) -> list[Eye]:
        return [self._on_board(self._mounts.side_mirror * (1, side, 1), moment) for side in (1, -1)]

    def _on_board(self, place: Array, moment: Moment) -> Eye:
        rotation = axes = moment.own_rotation
        if lean_rad := float(moment.frame.rows["lean_rad"][moment.frame.own]):
            axes = rotation @ rolled(_HEAD_LEVELS * lean_rad)
        return Eye(self._fleet.origins[self._fleet.own] + rotation @ place, axes, near_m=0.12)

    def _follow(self, moment: Moment) -> None:
        """Trail the car's heading, so that a slide shows as an angle."""
        east, north, slope = moment.own_rotation[:, 0].tolist()
        share = 1 - math.exp(-moment.step_s / _CHASE_LAG_S)
        if moment.frame.rows["wrecks"][moment.frame.own]:
            self._risen += (1 - self._risen) * (1 - math.exp(-moment.step_s / _RISES_IN_S))
            share = 0.0  # It does not spin with the wreck.
        else:
            self._risen = 0.0
        if (resets := int(moment.frame.bodies["resets"][moment.frame.own])) != self._resets:
            self._resets, share = resets, 1.0
        turn_rad = math.remainder(math.atan2(north, east) - self._chase_yaw_rad, math.tau)
        self._chase_yaw_rad += share * turn_rad
        self._chase_slope += share * (min(max(slope, -0.3), 0.3) - self._chase_slope)
        roll_rad = math.atan2(*moment.own_rotation[2, 1:].tolist()) if self._banks else 0.0
        self._chase_roll_rad += share * (_CHASE_BANKS * roll_rad - self._chase_roll_rad)

    def _chase(self, moment: Moment) -> Eye:
        body, yaw = self._fleet.shapes[self._fleet.own], self._chase_yaw_rad
        ahead = np.array([math.cos(yaw), math.sin(yaw), self._chase_slope])
        # Dropping back as speed rises gives a sense of it.
        back_m = body.length_m + 1.8 * body.height_m
        back_m += min(float(moment.frame.bodies["speed_mps"][moment.frame.own]), 80) * 0.015
        centre, up_m = moment.own_position, 1.3 * body.height_m
        back_m += self._risen * _OVER_PILE_UP_M[0]
        up_m += self._risen * _OVER_PILE_UP_M[1]
        if not self._banks:
            return looking(centre - back_m * ahead + (0, 0, up_m), centre + 3 * ahead)
        # It rolls with a craft, so that steep banking stays beneath it.
        axes = looking(centre, centre + ahead).axes @ rolled(self._chase_roll_rad)
        return Eye(centre + axes @ (-back_m, 0, 1.5 * up_m), axes @ _CHASE_DIP)
