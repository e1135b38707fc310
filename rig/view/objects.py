"""The world's objects as they are to be drawn: solid shapes, and the glow of what flies."""

from collections.abc import Iterator

import numpy as np

from rig.protocol.frame import Table
from rig.view.effects import Sprites, glows, no_sprites
from rig.view.fleet import INSTANCE_VECTORS, Fleet, Instances, still_instance
from rig.view.furniture import barrier_m, beside
from rig.view.mesh import Array, Mesh, Shape, box, join
from rig.view.object_models import ITEM_COLOURS, guns, models
from rig.view.playback import Moment, rotation_matrices
from rig.view.roadway import surface_point
from sim.channels import ITEMS, OBJECT_KINDS
from sim.objects.hazard import HANGS_AT_M
from sim.objects.laying_out import hazards_of
from sim.race.mode import RaceSpec
from sim.spec import WorldSpec
from sim.track.road import Road, build_road

KIND = {name: number for number, name in enumerate(OBJECT_KINDS)}
_FLAT = [KIND[name] for name in ("oil", "boost-pad", "spike-strip")]
_TRAFFIC_PAINTS = np.array(
    [(0.8, 0.8, 0.82), (0.15, 0.3, 0.6), (0.7, 0.12, 0.1), (0.9, 0.7, 0.15), (0.15, 0.45, 0.3)]
)
_ITEM_TINTS = np.array([ITEM_COLOURS.get(item, (0, 0, 0)) for item in ITEMS])
# Of each kind that flies: its colour, its radius and half its length.
_SHOTS = {
    "bolt": (ITEM_COLOURS["bolt"], 0.45, 2.2),
    "shunt": (ITEM_COLOURS["shunt"], 0.9, 1.4),
    "bullet": ((1.0, 0.85, 0.4), 0.12, 2.0),
}
_ABOVE_ROAD_M, _CRANE_M, _CRANE = 0.04, HANGS_AT_M + 4.5, (0.9, 0.7, 0.12)
_FLASHES_HZ, _PICK_UP_SCALE = 3.0, 1.35


def _cranes(world: WorldSpec, race: RaceSpec, road: Road) -> Iterator[Mesh]:
    for hazard in hazards_of(world.track, race.mode.toggles.power_plays):
        if hazard.kind == KIND["load"]:
            left, right = (min(barrier_m(road, hazard.station_m, s), 40.0) + 1 for s in (1, -1))
            parts = [
                box((0, y, _CRANE_M / 2 - 1), (0.8, 0.8, _CRANE_M + 2), _CRANE)
                for y in (left, -right)
            ]
            parts.append(
                box((0, (left - right) / 2, _CRANE_M), (1.2, left + right + 2, 1.2), _CRANE)
            )
            parts.append(
                box((0, hazard.offset_m, _CRANE_M - 1.2), (0.2, 0.2, 2.0), (0.1, 0.1, 0.1))
            )
            yield beside(road, join(parts), hazard.station_m, 0.0)


class Objects:
    def __init__(self, world: WorldSpec, race: RaceSpec) -> None:
        self._road, shapes = build_road(world.track), models()
        self._keys = [KIND[kind] * len(ITEMS) + variety for kind, variety in shapes]
        cranes = list(_cranes(world, race, self._road))
        self._has_guns = race.mode.toggles.guns
        self.meshes = [*shapes.values(), guns(), *([join(cranes)] if cranes else [])]
        self._police = np.array([race.mode.has_police and d.team == 1 for d in race.drivers])
        self._lying: dict[int, tuple[int, Array]] = {}  # by row: its serial, and its axes

    def instances(
        self, moment: Moment, fleet: Fleet, *, from_seat: bool = False
    ) -> list[Instances]:
        """Return where each of `meshes` is to be drawn."""
        rows = moment.frame.objects
        axes, places = (
            rotation_matrices(rows["attitude"].astype(float)),
            moment.object_positions.copy(),
        )
        sizes_m = np.maximum(rows["half_size_m"], _ABOVE_ROAD_M)
        for row in np.flatnonzero(np.isin(rows["kind"], _FLAT)).tolist():
            axes[row] = self._along_ground(row, rows[row])
        places[rows["kind"] == KIND["pick-up"], 2] += 0.15 * np.sin(3.0 * moment.time_s)
        sizes_m[rows["kind"] == KIND["pick-up"]] *= _PICK_UP_SCALE
        drawn = np.zeros((len(rows), INSTANCE_VECTORS, 4), np.float32)
        drawn[:, :3, :3], drawn[:, :3, 3] = axes * sizes_m[:, None], places
        drawn[:, 3, :3] = _TRAFFIC_PAINTS[
            (np.arange(len(rows)) + rows["serial"]) % len(_TRAFFIC_PAINTS)
        ]
        drawn[:, 3, 3] = rows["stage"] * (rows["kind"] == KIND["traffic"])
        keys = rows["kind"] * len(ITEMS) + rows["variety"]
        turrets = fleet.bodies[: None if self._has_guns else 0].copy()
        turrets[:, :3, 3] += turrets[:, :3, 2] * fleet.sizes_m[: len(turrets), 2:]
        if from_seat and self._has_guns:  # Its own are on a roof that is not drawn.
            turrets = np.delete(turrets, fleet.own, axis=0)
        placed = [*(drawn[keys == key] for key in self._keys), turrets, still_instance()]
        return placed[: len(self.meshes)]

    def _along_ground(self, row: int, thing: np.void) -> Array:
        if self._lying.get(row, (None,))[0] != thing["serial"]:
            at, offset_m = self._road.nearest(*thing["position_m"][:2].tolist())
            station_m = self._road.station_m[at] + np.array([-2.0, 2.0, 0.0, 0.0])
            ends = surface_point(self._road, station_m, offset_m + np.array([0.0, 0.0, -1.0, 1.0]))
            axes = np.column_stack([(ends[1] - ends[0]) / 4, (ends[3] - ends[2]) / 2, (0, 0, 1)])
            self._lying[row] = int(thing["serial"]), axes
        return self._lying[row][1]

    def sprites(self, moment: Moment, fleet: Fleet) -> Sprites:
        rows, places = moment.frame.objects, moment.object_positions
        items = rows["kind"] == KIND["pick-up"]
        is_armed = np.isin(rows["kind"], (KIND["barrels"], KIND["barrier"], KIND["load"]))
        warns = is_armed & (rows["stage"] > 0) & (moment.time_s * _FLASHES_HZ % 1 < 0.5)
        return np.concatenate([
            glows(places[items], 2.0, _ITEM_TINTS[rows["variety"][items]], 0.35),
            glows(places[warns] + (0, 0, 1.6), 1.6, (1.0, 0.2, 0.1), 0.7),
            _ball_shadow(rows, places),
            *_shots(rows, places),
            *self._on_vehicles(moment, fleet),
        ])  # fmt: skip

    def _on_vehicles(self, moment: Moment, fleet: Fleet) -> Iterator[Sprites]:
        """A shield's bubble, and the flashing lights of the police."""
        rows = moment.frame.rows
        shielded = (rows["shield_s"] > 0.1) & (rows["race_status"] == 0)
        yield glows(
            moment.positions[shielded],
            0.7 * fleet.sizes_m[shielded, 0],
            ITEM_COLOURS["shield"],
            0.35,
        )
        axes, side = (
            moment.rotations[self._police],
            1 if moment.time_s * _FLASHES_HZ % 1 < 0.5 else -1,
        )
        roofs = fleet.origins[self._police] + axes[..., 2] * (
            fleet.sizes_m[self._police, 2:] + 0.15
        )
        yield glows(
            roofs + 0.3 * side * axes[..., 1],
            0.6,
            (1, 0.1, 0.1) if side > 0 else (0.15, 0.3, 1),
            0.85,
        )


def _shots(rows: Table, places: Array) -> Iterator[Sprites]:
    for name, (colour, radius_m, half_m) in _SHOTS.items():
        if (flying := rows["kind"] == KIND[name]).any():
            ways = rotation_matrices(rows["attitude"][flying].astype(float))[..., 0]
            yield glows(places[flying], radius_m, colour, 1.0, ways * half_m)
            yield glows(places[flying], radius_m, colour, 1.0)  # A streak has no width from behind.


def _ball_shadow(rows: Table, places: Array) -> Sprites:
    """A patch straight under the ball shows where it will come down."""
    balls = rows["kind"] == KIND["ball"]
    patches = no_sprites(int(balls.sum()))
    patches[:, 0, :2], patches[:, 0, 2] = places[balls, :2], 0.06
    patches[:, 1, 0] = patches[:, 2, 1] = rows["half_size_m"][balls, 0]
    patches[:, 1, 3], patches[:, 3, 3] = Shape.GLOW, 0.75
    return patches
