"""The cars as they are to be drawn: where each body and wheel is, its paint and its state."""

import math
from collections.abc import Sequence
from enum import IntEnum
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rig.view.bike_bodies import BikeShape
from rig.view.mesh import Array
from rig.view.models import AnyShape, Stance, body_of, mounts_of, roundel_of, stance_of
from rig.view.playback import Moment
from rig.view.scenery import bounding_boxes, within_view
from sim.channels import FRAME_HZ
from sim.vehicles.parts.look import Livery, Look, Wheels
from sim.vehicles.parts.spec import VehicleSpec

# An instance is eight vec4: three rows of a transform; paint and damage; lamps, glow, blur and
# wheel style; and three that describe a livery. shaders/solid.vert names each figure.
Instances = NDArray[np.float32]
INSTANCE_VECTORS = 8

_WORST_TIER = 4
_DAMAGE_BLEND_S = 30 / FRAME_HZ
_GLOW_FROM_C, _GLOW_FULL_C = 450.0, 850.0
_POSE_ONLY_M = 1500.0


class Level(IntEnum):
    POSE_ONLY = 0  # out of sight: only its dot on the map
    REDUCED = 1  # body and wheels
    FULL = 2  # with smoke, spray, sparks and skid marks


def rolled(angle_rad: ArrayLike) -> Array:
    """Return the matrix of a turn about x, for each angle."""
    cos, sin = np.cos(angle_rad), np.sin(angle_rad)
    turns = np.zeros((*np.shape(angle_rad), 3, 3))
    turns[..., 0, 0], turns[..., 1, 1], turns[..., 2, 2] = 1, cos, cos
    turns[..., 1, 2], turns[..., 2, 1] = -sin, sin
    return turns


def still_instance() -> Instances:
    instance = np.zeros((1, INSTANCE_VECTORS, 4), np.float32)
    instance[0, :3, :3] = np.eye(3)
    return instance


def _dress(body: Instances, wheels: Instances, look: Look, shape: AnyShape) -> None:
    ahead_m, up_m, radius_m = roundel_of(shape)
    body[5] = (*np.divide(look.livery_paint, 255), get_args(Livery).index(look.livery))
    body[6] = (ahead_m, up_m, radius_m, look.number)
    body[7] = np.divide((1, 1, 1, up_m), (shape.length_m, shape.width_m, *[shape.height_m] * 2))
    wheels[:, 3, :3] = np.divide(look.wheel_paint, 255)
    wheels[:, 4, 3] = get_args(Wheels).index(look.wheels)


class Fleet:
    def __init__(self, cars: Sequence[VehicleSpec], own: int = 0) -> None:
        self.own = own  # the followed player's
        self.shapes = [body_of(car) for car in cars]
        self.paints = np.array([car.look.paint for car in cars]) / 255
        self.sizes_m = np.array([(b.length_m, b.width_m, b.height_m) for b in self.shapes])
        self.stance = Stance(*map(np.array, zip(*map(stance_of, cars), strict=True)))
        self.tyre_widths_m, self.mounts = self.stance.widths_m, mounts_of(self.shapes[own])
        self._leans = any(isinstance(shape, BikeShape) for shape in self.shapes)
        self._spin_rad = np.zeros((len(cars), 4))
        tilt_rad = self.mounts.rim_tilt_rad
        cos, sin = math.cos(tilt_rad), math.sin(tilt_rad)
        self._rim_lean = np.array([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])
        self.damage = np.zeros(len(cars))  # in tiers, on its way to the solver's
        self._damage_goal, self._damage_rate = self.damage.copy(), self.damage.copy()

        self.origins = np.zeros((len(cars), 3))  # of the bodies, on the ground at rest
        self.upright = np.tile(np.eye(3), (len(cars), 1, 1))  # each body's axes, less a bike's lean
        self.contacts = np.zeros((len(cars), 4, 3))  # under the tyres
        self.bodies: Instances = np.zeros((len(cars), INSTANCE_VECTORS, 4), np.float32)
        self.wheels: Instances = np.zeros((len(cars), 4, INSTANCE_VECTORS, 4), np.float32)
        self.bodies[:, 3, :3] = self.paints
        for body, wheels, car, shape in zip(
            self.bodies, self.wheels, cars, self.shapes, strict=True
        ):
            _dress(body, wheels, car.look, shape)

    def update(self, moment: Moment) -> None:
        bodies, rotations = moment.frame.bodies, moment.rotations
        self.origins = moment.positions - (rotations @ self.stance.centre_m[..., None])[..., 0]
        self._blend_damage(bodies["visible_damage"].astype(float), moment.step_s)
        self.bodies[:, :3, :3] = rotations
        self.bodies[:, :3, 3] = self.origins
        self.bodies[:, 3, 3] = self.damage / _WORST_TIER
        self.bodies[:, 4, 0] = bodies["brake"] > 0.04
        self.upright = (
            rotations @ rolled(moment.frame.rows["lean_rad"]) if self._leans else rotations
        )
        self._place_wheels(moment)

    def levels(self, eye: Array, views: Sequence[Array], full_m: float) -> NDArray[np.int64]:
        """Give each car a Level, from its distance and from whether any view can see it."""
        distance_m = np.linalg.norm(self.origins - eye, axis=1)
        # A car just out of view can still throw its shadow or its smoke into it.
        boxes = bounding_boxes(self.origins, self.sizes_m[:, :1] + np.full(3, 4.0))
        seen = np.any([within_view(view, boxes) for view in views], axis=0)
        return np.asarray((seen & (distance_m < _POSE_ONLY_M)) * (1 + (distance_m < full_m)))

    def keep_effects_of(self, full: NDArray[np.bool_]) -> None:
        """Until the next update, draw the others without dents or glowing brakes."""
        self.bodies[~full, 3, 3] = self.wheels[~full, :, 4, 1] = 0.0

    def rim(self, moment: Moment) -> Instances:
        """Return the driver's steering wheel, at the newest angle known."""
        angle = -float(moment.frame.bodies["steer_rad"][self.own])
        if isinstance(self.shapes[self.own], BikeShape):
            angle = -float(moment.frame.cars["road_wheel_rad"][self.own, 0])
        turn = rolled(angle)
        instance = still_instance()
        instance[0, :3, :3] = moment.own_rotation @ self._rim_lean @ turn
        instance[0, :3, 3] = self.origins[self.own] + moment.own_rotation @ self.mounts.rim_hub
        return instance

    def _blend_damage(self, tiers: Array, step_s: float) -> None:
        changed = tiers != self._damage_goal
        if not (changed.any() or (tiers != self.damage).any()):
            return
        self._damage_goal = tiers
        self._damage_rate[changed] = np.abs(tiers - self.damage)[changed] / _DAMAGE_BLEND_S
        most = self._damage_rate * step_s
        self.damage += np.clip(tiers - self.damage, -most, most)

    def _place_wheels(self, moment: Moment) -> None:
        cars, rotations = moment.frame.cars, moment.rotations[:, None]
        self._spin_rad = (self._spin_rad + cars["wheel_speed_rad_s"] * moment.step_s) % (2 * np.pi)
        cos, sin = np.cos(cars["road_wheel_rad"]), np.sin(cars["road_wheel_rad"])
        stance = self.stance
        radius, width = stance.radii_m * stance.shown, stance.widths_m * stance.shown
        along, down = radius * np.cos(self._spin_rad), radius * np.sin(self._spin_rad)
        # Scale, then spin about y, then steer about z.
        local = np.array([
            [cos * along, -sin * width, cos * down],
            [sin * along, cos * width, sin * down],
            [-down, 0 * width, along],
        ]).transpose(2, 3, 0, 1)  # fmt: skip
        hubs = stance.hubs_m + stance.strut * cars["suspension_m"][..., None]
        centres = moment.positions[:, None] + (rotations @ hubs[..., None])[..., 0]
        self.contacts = centres - rotations[..., 2] * stance.radii_m[..., None]
        self.wheels[..., :3, :3] = rotations @ local
        self.wheels[..., :3, 3] = centres
        heat = (cars["brake_temperature_c"] - _GLOW_FROM_C) / (_GLOW_FULL_C - _GLOW_FROM_C)
        self.wheels[..., 4, 1] = np.clip(heat, 0, 1)
        # Spokes blur before they could strobe backwards.
        self.wheels[..., 4, 2] = np.minimum(np.abs(cars["wheel_speed_rad_s"]) / 25, 1)
