"""Whatever burns: a sick engine's smoke, backfires, nitrous, and blasts; and the heat they give."""

from collections import deque

import numpy as np
from numpy.typing import NDArray

from rig.protocol.engine_characters import BACKFIRE_DROP, BACKFIRE_RPM, BACKFIRE_WINDOW_S
from rig.protocol.frame import Table
from rig.view.effects import DEBRIS, SPARK, Kind, Particles, Sprites, glows, no_sprites
from rig.view.fleet import Fleet
from rig.view.mesh import Array, Shape
from rig.view.playback import Moment
from sim.channels import OBJECT_KINDS

Mask = NDArray[np.bool_]

ENGINE_SMOKE = Kind(Shape.PUFF, 1.6, 0.25, 0.8, 0.55, -2.5, 1.5, 0.35)
FLAME = Kind(Shape.GLOW, 0.45, 0.3, 0.3, 0.8, -5.0, 1.5, 0.4)
FIREBALL = Kind(Shape.GLOW, 0.6, 0.7, 2.2, 0.9, -6.0, 4.0, 1.0)
BLAST_SMOKE = Kind(Shape.PUFF, 2.6, 0.9, 1.4, 0.7, -3.0, 2.5, 1.0)
SMOKES_FROM_TIER, BURNS_FROM_TIER, BOILS_FROM_C = 2, 4, 115.0
BACKFIRE_S, SHIMMERS_FROM_C = 0.14, 80.0
_PUFFS_PER_S = 30.0
_BLAST = OBJECT_KINDS.index("blast")
_ORANGE, _BLUE, _WHITE_HOT = (1.0, 0.45, 0.1), (0.25, 0.45, 1.0), (1.0, 0.95, 0.7)
_PLUME_PUFFS, _PLUME_HZ, _PLUME_FROM_EYE_M = 10, 1.1, 2.7


def _smokiness(rows: Table) -> Array:
    boils = rows["engine_temperature_c"] > BOILS_FROM_C
    by_damage = np.clip(0.35 * (rows["visible_damage"] - SMOKES_FROM_TIER + 1), 0, 1)
    return np.asarray(np.maximum(by_damage, 0.5 * boils))


def _shades(tiers: Array) -> Array:
    return np.outer(np.where(tiers >= SMOKES_FROM_TIER, 1.0 - 0.22 * tiers, 0.95), np.ones(3))


class Fire:
    def __init__(self, fleet: Fleet, particles: Particles, burns_fuel: Mask) -> None:
        self._fleet, self._particles, self._burns_fuel = fleet, particles, burns_fuel
        self._random = np.random.default_rng(6)
        self._throttles: deque[tuple[float, Array]] = deque()
        self._backfired_s = np.full(len(burns_fuel), -np.inf)
        self._blasts: set[tuple[int, int]] = set()  # rows and serials

    def _on_body(self, moment: Moment, which: Mask, shares: tuple[float, float, float]) -> Array:
        """Return a place on each chosen vehicle, in shares of its length, width and height."""
        local = (self._fleet.sizes_m[which] * shares)[..., None]
        return np.asarray(self._fleet.origins[which] + (moment.rotations[which] @ local)[..., 0])

    def smoke(self, moment: Moment, active: Mask) -> None:
        """Grey from a damaged engine, black and burning from a wreck, and white when it boils."""
        rows = moment.frame.rows
        tier, strength = rows["visible_damage"], _smokiness(rows)
        due = active & (self._random.random(len(tier)) < strength * _PUFFS_PER_S * moment.step_s)
        if not due.any():
            return
        places = self._on_body(moment, due, (0.3, 0.0, 0.65))
        velocity = 0.6 * (moment.rotations[due] @ rows["velocity_mps"][due, :, None])[..., 0]
        self._particles.emit(ENGINE_SMOKE, places, velocity, _shades(tier[due]))
        burns = tier[due] >= BURNS_FROM_TIER
        self._particles.emit(FLAME, places[burns], velocity[burns], _ORANGE)

    def plume(self, moment: Moment, eye: Array) -> Sprites:
        """The driver's own smoke, held over the nose: loose puffs pass the seat unseen."""
        own = moment.frame.own
        row = moment.frame.rows[own]
        if row["visible_damage"] < SMOKES_FROM_TIER and row["engine_temperature_c"] <= BOILS_FROM_C:
            return no_sprites()
        rows, number = moment.frame.rows[own, None], np.arange(_PLUME_PUFFS)
        age = (_PLUME_HZ * moment.time_s + number / _PLUME_PUFFS) % 1
        aside = np.sin(2.4 * number)  # The golden angle spreads them evenly.
        from_eye_m = np.column_stack([
            _PLUME_FROM_EYE_M - 0.3 * age, aside * (0.25 + 0.7 * age) - 0.3, 1.2 * age - 0.45
        ])  # fmt: skip
        opacity = (0.35 + 0.5 * _smokiness(rows)) * np.sin(np.pi * age**0.6)
        places = eye + from_eye_m @ moment.own_rotation.T
        puffs = glows(places, 0.25 + 0.35 * age, _shades(rows["visible_damage"]), opacity)
        puffs[:, 1, 3], puffs[:, 2, 3] = Shape.PUFF, number / _PLUME_PUFFS
        if row["visible_damage"] < BURNS_FROM_TIER:
            return puffs
        return np.concatenate([puffs, glows(places, 0.22, _ORANGE, np.maximum(1 - 2.5 * age, 0))])

    def backfires(self, moment: Moment, active: Mask) -> Sprites:
        """By the same rule as the bang that is heard."""
        rows, time_s, past = moment.frame.rows, moment.time_s, self._throttles
        while past and not 0 <= time_s - past[0][0] <= BACKFIRE_WINDOW_S + 1e-6:
            past.popleft()
        if not past or past[-1][0] < time_s:
            past.append((time_s, rows["throttle"].copy()))
        drop = np.max([throttle for _, throttle in past], axis=0) - rows["throttle"]
        fires = (
            (drop > BACKFIRE_DROP + 1e-6) & (rows["engine_rpm"] > BACKFIRE_RPM) & self._burns_fuel
        )
        for _, throttle in past if fires.any() else ():
            throttle[fires] = 0.0  # One lift, one backfire.
        self._backfired_s[fires] = time_s
        age_s = time_s - self._backfired_s
        lit = active & (age_s >= 0) & (age_s < BACKFIRE_S)
        return self._from_pipes(moment, lit, (0.55, 0.36), _ORANGE)

    def nitrous(self, moment: Moment, active: Mask) -> Sprites:
        """For the bottle, an item or a boost pad. A tow adds power too, but burns nothing."""
        rows = moment.frame.rows
        is_lit = (rows["power_bonus"] - rows["tow_bonus"] > 0.005) & self._burns_fuel
        return self._from_pipes(
            moment, active & (is_lit | (rows["boost_s"] > 0)), (0.6, 0.26), _BLUE
        )

    def _from_pipes(
        self, moment: Moment, lit: Mask, size_m: tuple[float, float], colour: tuple[float, ...]
    ) -> Sprites:
        if not lit.any():
            return glows(np.zeros((0, 3)), 0.0, colour, 0.0)
        half_m, radius_m = size_m
        back = -moment.rotations[lit][..., 0] * half_m * self._random.uniform(0.7, 1.2)
        pipes = np.concatenate(
            [self._on_body(moment, lit, (-0.5, y, 0.24)) + back for y in (-0.26, 0.26)]
        )
        return np.concatenate([
            glows(pipes, 0.65 * radius_m, colour, 1.0, np.tile(back, (2, 1))),
            glows(pipes, radius_m, colour, 0.9),
            glows(pipes, 0.45 * radius_m, _WHITE_HOT, 1.0),
        ])  # fmt: skip

    def blasts(self, moment: Moment, eye: Array, within_m: float) -> Sprites:
        """Each is a flash. One that is near also throws out fire, smoke and pieces."""
        rows = moment.frame.objects
        found = np.flatnonzero(rows["kind"] == _BLAST)
        places, radii_m = rows["position_m"][found], rows["half_size_m"][found, 0]
        before, self._blasts = self._blasts, {(n, rows["serial"][n]) for n in found.tolist()}
        for n, place, radius_m in zip(found.tolist(), places, radii_m.tolist(), strict=True):
            if (n, rows["serial"][n]) not in before and np.linalg.norm(place - eye) < within_m:
                self._burst(place, radius_m)
        stage = rows["stage"][found]
        # Its middle is lifted, or the ground would hide half of it.
        places, reach_m = places + np.outer(radii_m, (0, 0, 0.2)), radii_m * (0.65 + 0.35 * stage)
        return np.concatenate([
            glows(places, reach_m, _ORANGE, 1.6 * (1.0 - stage)),
            glows(places, 0.65 * reach_m, _WHITE_HOT, 2.5 * (1.0 - stage) ** 2),
        ])  # fmt: skip

    def _burst(self, place: Array, radius_m: float) -> None:
        for kind, count, colour in (
            (BLAST_SMOKE, 1.5 * radius_m, (0.18, 0.17, 0.16)),
            (FIREBALL, 1.8 * radius_m, _ORANGE),
            (SPARK, 4 + 2 * radius_m, (1.0, 0.7, 0.3)),
            (DEBRIS, radius_m, (0.15, 0.15, 0.15)),
        ):
            thrown = self._random.normal(0, 0.8 * radius_m, (int(count), 3))
            thrown[:, 2] = np.abs(thrown[:, 2])
            self._particles.emit(kind, np.tile(place, (int(count), 1)), thrown, colour)

    def heat(self, moment: Moment, active: Mask) -> Array:
        """Return x, y, z and strength for the hot air behind each engine that works hard."""
        rows = moment.frame.rows
        warmth = (
            np.clip((rows["engine_temperature_c"] - SHIMMERS_FROM_C) / 20.0, 0, 1)
            * self._burns_fuel
        )
        warmth[self._fleet.own] = 0.0  # Seen from just behind, it would never stop rippling.
        is_jet = rows["hover_height_m"] > 0
        strength = (
            np.maximum(warmth, is_jet) + 4.0 * (rows["power_bonus"] - rows["tow_bonus"])
        ) * rows["engine_load"]
        hot = active & (strength > 0.1)
        return np.column_stack(
            [self._on_body(moment, hot, (-0.62, 0.0, 0.6)), np.minimum(strength[hot], 1)]
        )
