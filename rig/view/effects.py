"""Smoke, dust, spray, sparks, debris, skid marks, rain and snow, all as sprites.

A sprite is four vec4: centre and radius; half-length and Shape; half-width and a random number;
colour and opacity. One with a radius faces the eye. One without lies as its two axes say.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rig.view.atmosphere import Atmosphere
from rig.view.detail import Budget
from rig.view.fleet import Fleet
from rig.view.mesh import Array, Shape
from rig.view.playback import Moment
from rig.view.roadway import COLOURS
from sim.channels import SURFACES

Sprites = NDArray[np.float32]
SPRITE_VECTORS = 4

_LOOSE = np.isin(SURFACES, ("dirt", "mud", "snow", "sand", "grass"))
_SOAKED = np.isin(SURFACES, ("wet-asphalt",))
_DUST = np.where(np.isin(SURFACES, ("grass",))[:, None], (0.45, 0.42, 0.28), 0.25 + 0.85 * COLOURS)
_MIST = np.full_like(_DUST, 0.93)
_GLASS_AND_TRIM = np.array([(0.95, 0.97, 1.0), (0.08, 0.08, 0.09)])
_SMOKE_FROM_SLIP, _MARKS_FROM_SLIP = 1.5, 1.2
_PUFFS_PER_S = 35.0  # from one tyre, at most
_MARK_LENGTH_M = 0.6
_LONGEST_MARK_M = 12.0  # a longer one is a reset, not a skid
_WEATHER_BOX_M = np.array([24.0, 24.0, 8.0])
_WEATHER_BOX_FROM_M = np.array([-12.0, -12.0, -2.5])
_CROSS = np.cross(np.eye(3)[:, None], np.eye(3)).reshape(9, 3)  # np.cross itself is slow


class Kind(NamedTuple):
    shape: Shape
    life_s: float
    radius_m: float
    growth_mps: float
    opacity: float
    fall_mps2: float
    drag_per_s: float
    scatter_mps: float
    streak_s: float = 0.0


SMOKE = Kind(Shape.PUFF, 2.0, 0.35, 0.9, 0.4, -0.9, 2.0, 0.8)
DUST = Kind(Shape.PUFF, 1.8, 0.4, 1.3, 0.45, -0.3, 1.8, 1.0)
SPRAY = Kind(Shape.PUFF, 0.8, 0.45, 1.8, 0.33, -3.0, 1.2, 1.1)
SPARK = Kind(Shape.GLOW, 0.55, 0.02, 0.0, 1.0, 9.8, 1.0, 4.0, 0.012)
DEBRIS = Kind(Shape.CHIP, 1.3, 0.16, 0.0, 4.0, 9.8, 0.5, 2.8)


def no_sprites(count: int = 0) -> Sprites:
    return np.zeros((count, SPRITE_VECTORS, 4), np.float32)


def glows(
    places: Array,
    radius_m: ArrayLike,
    colour: ArrayLike,
    opacity: ArrayLike,
    half_m: ArrayLike = 0.0,
) -> Sprites:
    """Return lights that face the eye. With `half_m`, each is a streak along that vector."""
    sprites = no_sprites(len(places))
    sprites[:, 0, :3], sprites[:, 0, 3] = places, radius_m
    sprites[:, 1, :3], sprites[:, 1, 3] = half_m, Shape.GLOW
    sprites[:, 3, :3], sprites[:, 3, 3] = colour, opacity
    return sprites


class Particles:
    """A ring of particles, in which the newest replace the oldest."""

    def __init__(self, capacity: int, random: np.random.Generator) -> None:
        self._random, self._next = random, 0
        self._sprites = no_sprites(capacity)
        self._velocity = np.zeros((capacity, 3), np.float32)
        self._kinds = np.zeros((capacity, len(Kind._fields)), np.float32)
        self._age_s = np.zeros(capacity, np.float32)

    def emit(self, kind: Kind, places: Array, velocity: Array, colour: ArrayLike) -> None:
        count = len(places)
        slots = (self._next + np.arange(count)) % len(self._sprites)
        self._next += count
        born = no_sprites(count)
        born[:, 0, :3], born[:, 3, :3] = places, colour
        born[:, 1, 3], born[:, 2, 3] = kind.shape, self._random.random(count)
        self._sprites[slots], self._kinds[slots], self._age_s[slots] = born, kind, 0
        self._velocity[slots] = velocity + self._random.normal(0, kind.scatter_mps, (count, 3))

    def advance(self, step_s: float) -> Sprites:
        """Return those that are still alive."""
        _, life_s, radius_m, growth, opacity, fall, drag, _, streak_s = self._kinds.T
        self._age_s += step_s
        self._velocity *= np.exp(-drag * step_s)[:, None]
        self._velocity[:, 2] -= fall * step_s
        sprites = self._sprites
        sprites[:, 0, :3] += self._velocity * step_s
        sprites[:, 0, 3] = radius_m + growth * self._age_s
        sprites[:, 1, :3] = self._velocity * streak_s[:, None]
        sprites[:, 3, 3] = np.minimum(opacity * (1 - self._age_s / np.maximum(life_s, 1e-3)), 1)
        return sprites[self._age_s < life_s]


class SkidMarks:
    def __init__(self, capacity: int, car_count: int) -> None:
        self.laid = 0
        self._sprites = no_sprites(capacity)
        self._ends = np.full((car_count, 4, 3), np.nan)

    @property
    def sprites(self) -> Sprites:
        return self._sprites[: self.laid]

    def lay(self, fleet: Fleet, moment: Moment, darkness: Array) -> None:
        """Extend the mark of each tyre whose darkness is above zero."""
        marking = darkness > 0
        run = fleet.contacts - self._ends
        length_m = np.sqrt((run * run).sum(axis=-1))
        due = marking & (length_m > _MARK_LENGTH_M) & (length_m < _LONGEST_MARK_M)
        restart = due | ~(length_m < _LONGEST_MARK_M)
        self._ends[restart] = fleet.contacts[restart]
        self._ends[~marking] = np.nan
        if not due.any():
            return
        up = fleet.upright[np.nonzero(due)[0], :, 2]
        marks = no_sprites(len(up))
        half_run = run[due] / 2
        marks[:, 0, :3] = fleet.contacts[due] - half_run + 0.025 * up
        marks[:, 1, :3], marks[:, 1, 3] = half_run, Shape.STRIPE
        across = (up[:, :, None] * half_run[:, None, :]).reshape(-1, 9) @ _CROSS
        marks[:, 2, :3] = across * (1.1 * fleet.tyre_widths_m[due] / length_m[due])[:, None]
        marks[:, 3, :3] = 0.3 * COLOURS[moment.frame.cars["surface"][due]]
        marks[:, 3, 3] = darkness[due]
        self._sprites[(self.laid + np.arange(len(marks))) % len(self._sprites)] = marks
        self.laid += len(marks)


class Effects:
    def __init__(self, fleet: Fleet, atmosphere: Atmosphere, budget: Budget) -> None:
        self._fleet = fleet
        self._random = np.random.default_rng(5)
        self.particles = Particles(budget.particles, self._random)
        self._impacts: NDArray[np.int32] | None = None
        self._all_drops = self._random.random((3, budget.drops))
        self._last_eye = np.zeros(3)
        self._eye_velocity = np.zeros(3)
        self.marks = SkidMarks(budget.skid_marks, len(fleet.shapes))
        self.set_atmosphere(atmosphere)

    def set_atmosphere(self, atmosphere: Atmosphere) -> None:
        self._atmosphere = atmosphere
        self._drops = self._all_drops[:, : int(self._all_drops.shape[1] * atmosphere.fall_share)]
        self._drop_sprites = no_sprites(self._drops.shape[1])
        self._drop_sprites[:, 0, 3] = 0.014 if atmosphere.falling == "rain" else 0.04
        self._drop_sprites[:, 1, 3] = Shape.DROP
        self._drop_sprites[:, 3] = (1, 1, 1, 0.8)
        self._dust = _DUST + atmosphere.snow_cover * (0.95 - _DUST)
        self._loose = _LOOSE | (atmosphere.snow_cover == 1)
        soaked = np.maximum(_SOAKED, atmosphere.wetness * (atmosphere.snow_cover == 0))
        self._wet = soaked * ~self._loose

    def advance(self, moment: Moment, active: NDArray[np.bool_], eye: Array) -> Sprites:
        """Return what is in the air. Only the `active` cars add to it."""
        velocity = (moment.rotations @ moment.frame.bodies["velocity_mps"][..., None])[..., 0]
        self._from_tyres(moment, active, velocity)
        self._from_impacts(moment, active, velocity)
        particles = self.particles.advance(moment.step_s)
        if not self._atmosphere.falling:
            return particles
        return np.concatenate([particles, self._weather(moment, eye)])

    def contact_shadows(self, moment: Moment) -> Sprites:
        """Return a soft dark patch under each car that is on its wheels."""
        fleet, rotations = self._fleet, self._fleet.upright
        patches = no_sprites(len(rotations))
        patches[:, 0, :3] = fleet.contacts.sum(axis=1) / 4 + 0.05 * rotations[..., 2]
        patches[:, 1, :3] = rotations[..., 0] * 0.58 * fleet.sizes_m[:, :1]
        patches[:, 2, :3] = rotations[..., 1] * 0.66 * fleet.sizes_m[:, 1:2]
        patches[:, 1, 3] = Shape.SHADE
        patches[:, 3, 3] = 0.7 / 4 * (moment.frame.cars["tyre_load_n"] > 0).sum(axis=1)
        return patches

    def _from_tyres(self, moment: Moment, active: NDArray[np.bool_], velocity: Array) -> None:
        cars = moment.frame.cars
        surface, slip = cars["surface"], cars["slip"]
        speed_mps = np.maximum(cars["speed_mps"][:, None], 0.3 * np.abs(cars["wheel_speed_rad_s"]))
        pace = np.minimum(speed_mps / 12, 1) * ((cars["tyre_load_n"] > 0) & active[:, None])
        # A craft's field raises dust and spray from the ground beneath it.
        hovering = (moment.frame.rows["hover_height_m"] > 0) & active
        pace += np.minimum(speed_mps / 60, 0.5) * hovering[:, None]
        loose, wet = self._loose[surface], self._wet[surface]
        sliding = np.clip(slip - _SMOKE_FROM_SLIP, 0, 1)
        chance = self._random.random(slip.shape) / max(_PUFFS_PER_S * moment.step_s, 1e-9)
        for kind, strength, colours, carried in (
            (SMOKE, sliding * (~loose & (wet < 0.5)), _MIST, 0.35),
            (DUST, (0.4 + 0.6 * sliding) * loose, self._dust, 0.35),
            (SPRAY, wet * np.minimum(speed_mps / 35, 1), _MIST, 0.7),
        ):
            car, wheel = np.nonzero(chance < strength * pace)
            if len(car):
                # Spread over the way just travelled, or slow frames would leave beads.
                lag_s = self._random.random((len(car), 1)) * min(moment.step_s, 0.3)
                places = self._fleet.contacts[car, wheel] - velocity[car] * lag_s + (0, 0, 0.25)
                self.particles.emit(
                    kind, places, carried * velocity[car], colours[surface[car, wheel]]
                )
        darkness = np.maximum(
            np.clip(0.6 * (slip - _MARKS_FROM_SLIP), 0, 0.6) * (1 - wet), 0.3 * loose
        )
        self.marks.lay(self._fleet, moment, darkness * (pace > 0) * self._fleet.stance.shown)

    def _from_impacts(self, moment: Moment, active: NDArray[np.bool_], velocity: Array) -> None:
        impacts = moment.frame.bodies["impacts"]
        before, self._impacts = self._impacts, impacts
        for car in np.flatnonzero(active & (impacts > before)) if before is not None else ():
            force = min(float(moment.frame.bodies["impact_mps"][car]), 25.0)
            # The blow came from the side opposite to the push that it gave.
            push = moment.frame.bodies["acceleration_mps2"][car] * (1, 1, 0)
            side = -push / max(np.abs(push).max(), 1e-6) * self._fleet.sizes_m[car] / 2
            place = moment.positions[car] + moment.rotations[car] @ side
            thrown = 0.8 * velocity[car] + (0, 0, 2.5)
            sparks, chips = (np.tile(place, (int(n), 1)) for n in (10 + 2 * force, 1.5 * force))
            self.particles.emit(SPARK, sparks, thrown, (1.0, 0.7, 0.3))
            # Paint alone would not show against the car that it came from.
            shards = np.resize([self._fleet.paints[car], *_GLASS_AND_TRIM], chips.shape)
            self.particles.emit(DEBRIS, chips, 0.9 * velocity[car] + (0, 0, 4.5), shards)

    def _weather(self, moment: Moment, eye: Array) -> Sprites:
        """Return drops that repeat in a box around the eye, streaked by its motion."""
        if moment.step_s > 0:
            self._eye_velocity = np.clip((eye - self._last_eye) / moment.step_s, -80, 80)
        self._last_eye = eye
        rain = self._atmosphere.falling == "rain"
        fall = np.array([1.5, 0.8, -9.0 if rain else -1.6])
        corner = eye + _WEATHER_BOX_FROM_M
        shares = self._drops + ((fall * moment.time_s - corner) / _WEATHER_BOX_M)[:, None]
        drops = self._drop_sprites
        drops[:, 0, :3] = (
            (shares - np.floor(shares)) * _WEATHER_BOX_M[:, None] + corner[:, None]
        ).T
        drops[:, 1, :3] = (fall - self._eye_velocity) * (0.016 if rain else 0.006)
        return drops
