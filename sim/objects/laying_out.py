"""Before the start: which objects a track and a mode call for, and where each belongs."""

from collections.abc import Iterator
from typing import Any, NamedTuple, get_args

import numpy as np

from sim import tables
from sim.channels import MAX_CARS, MAX_OBJECTS, OBJECT_KINDS
from sim.compiler.kernel import records
from sim.formats.schema import Spec
from sim.maths import random_at
from sim.objects import ball, hazard, pickup, solid, traffic
from sim.objects.state import (
    BALL,
    BARRIER,
    LOAD,
    NOBODY,
    PICK_UP,
    ROAD_BLOCK,
    SPIKE_STRIP,
    TRAFFIC,
    Exposure,
    Home,
    Pitch,
    Site,
    Thing,
    stand,
)
from sim.physics.state import Body, BodyDesign, Ground
from sim.physics.vector import Vec, put
from sim.track.features import MOST_HAZARDS, HazardKind
from sim.track.road import Road, build_road, place_on
from sim.track.spec import TrackSpec

BLOCKS = 4  # in a road block
PICK_UPS_APART_M, MOST_PICK_UP_ROWS = 330.0, 8
HAZARDS_APART_M, FIRST_HAZARD_M = 170.0, 220.0
LANES_M = (-6.0, -2.2, 2.2, 6.0)  # along the road from a junction's middle
TRAFFIC_APART_M, MOST_IN_A_LANE = 21.0, 5
TRAFFIC_MODELS = ("car", "van", "bus", "tanker")
STREAM = (traffic.CAR, traffic.VAN, traffic.CAR, traffic.BUS, traffic.CAR, traffic.VAN, traffic.CAR)
HALF_SIZES_M: dict[str, Vec] = {
    "ball": (ball.RADIUS_M,) * 3,
    "pick-up": (0.7, 0.7, 0.7),
    "oil": (5.0, 2.0, 0.0),
    "boost-pad": (5.0, 1.8, 0.0),
    "barrels": (1.0, 1.0, 0.6),
    "spike-strip": (0.5, 3.0, 0.08),
}


class SolidSpec(Spec, frozen=True):
    size_m: Vec
    mass_kg: float
    worth: float = 0.0


SOLIDS = tables.rows("objects", "solids", SolidSpec)


class Wanted(NamedTuple):
    """What a mode asks for, besides all that its track provides."""

    ball: bool = False
    pick_ups: bool = False
    hazards: bool = False  # lay some out if the track names none
    police: bool = False


class Placing(NamedTuple):
    kind: int
    station_m: float = 0.0
    offset_m: float = 0.0
    from_offset_m: float = 0.0
    every_s: float = 0.0
    variety: int = 0
    travelled_m: float = 0.0
    cruise_mps: float = 0.0

    @property
    def name(self) -> str:
        return TRAFFIC_MODELS[self.variety] if self.kind == TRAFFIC else OBJECT_KINDS[self.kind]


def _hazard(road: Road, kind: str, station_m: float, offset_m: float, every_s: float) -> Placing:
    """A barrier rests just off the side of the road that it is to close."""
    at, rest_m = road.sample_at(station_m), 0.5 * SOLIDS["barrier"].size_m[1] + 0.5
    from_m = road.left_m[at] + rest_m if offset_m >= 0.0 else -road.right_m[at] - rest_m
    return Placing(OBJECT_KINDS.index(kind), station_m, offset_m, float(from_m), every_s)


def hazards_of(track: TrackSpec, makes_some: bool) -> Iterator[Placing]:
    road = build_road(track)
    for each in track.hazards:
        place = place_on(road, track, each.station_m, each.offset_m)
        yield _hazard(road, each.kind, *place, each.every_s)
    if track.hazards or track.arena or not makes_some:
        return
    kinds = [
        kind for kind in get_args(HazardKind) for _ in range(1 + (kind in ("load", "barrels")))
    ]
    span_m = road.length_m - FIRST_HAZARD_M
    count = min(int(span_m // HAZARDS_APART_M), MOST_HAZARDS)
    for number in range(count):
        station_m, kind = FIRST_HAZARD_M + number * span_m / count, kinds[3 * number % len(kinds)]
        at, share = road.sample_at(station_m), 1.0 if kind == "barrels" else 0.5
        edge_m = min(road.left_m[at], 9.0) if number % 2 else -min(road.right_m[at], 9.0)
        yield _hazard(road, kind, station_m, share * float(edge_m), 0.0)


def _pick_ups(track: TrackSpec) -> Iterator[Placing]:
    road = build_road(track)
    if arena := track.arena:
        for x, y in np.ndindex(3, 3):
            yield Placing(PICK_UP, 0.25 * (x - 1) * arena.length_m, 0.25 * (y - 1) * arena.width_m)
        return
    rows = min(max(round(road.length_m / PICK_UPS_APART_M), 1), MOST_PICK_UP_ROWS)
    for row in range(rows):
        station_m = (row + 0.5) * road.length_m / rows
        at = road.sample_at(station_m)
        half_m = min(float(road.left_m[at]), float(road.right_m[at]), 8.0)
        yield from (Placing(PICK_UP, station_m, share * half_m) for share in (-0.62, 0.0, 0.62))


def _traffic(track: TrackSpec, seed: int) -> Iterator[Placing]:
    """The two lanes nearer the approach come from the left. One vehicle a junction is a tanker."""
    road = build_road(track)
    for number, junction in enumerate(track.junctions):
        middle_m, count = place_on(road, track, junction.station_m)[0], 0
        at, inset_m = road.sample_at(middle_m), 0.5 * SOLIDS["bus"].size_m[0] + 0.5
        left_m = max(float(road.barrier_left_m[at]) - inset_m, 1.0)
        right_m = min(inset_m - float(road.barrier_right_m[at]), -1.0)
        in_lane = min(max(int((left_m - right_m) // TRAFFIC_APART_M), 1), MOST_IN_A_LANE)
        for lane, along_m in enumerate(LANES_M):
            from_m, to_m = (left_m, right_m) if along_m < 0.0 else (right_m, left_m)
            phase = 0.5 + 0.5 * random_at(lane, number, seed)
            for place in range(in_lane):
                model = traffic.TANKER if count == 1 else STREAM[count % len(STREAM)]
                travelled_m, count = (place + phase) * (left_m - right_m) / in_lane, count + 1
                yield Placing(
                    TRAFFIC, middle_m + along_m, to_m, from_m, 0.0, model, travelled_m,
                    junction.speed_mps,
                )  # fmt: skip


def _design_solid(design: BodyDesign, spec: SolidSpec) -> Vec:
    x, y, z = (0.5 * side_m for side_m in spec.size_m)
    design.mass_kg, design.height_m = spec.mass_kg, z
    design.hull_radius_m = float(np.sqrt(x * x + y * y + z * z))
    a, b, c = (spec.mass_kg * (p * p + q * q) / 3.0 for p, q in ((y, z), (x, z), (x, y)))
    put(design.inertia_kg_m2, (a, b, c))
    put(design.inverse_inertia, (1.0 / a, 1.0 / b, 1.0 / c))
    for corner, (up, back, right) in enumerate(np.ndindex(2, 2, 2)):
        put(design.hull_m[corner], (-x if back else x, -y if right else y, z if up else -z))
    damage = design.damage
    damage.cosmetic, damage.harmless_mps, damage.totalling_mps = 1, 0.5, 11.0
    return x, y, z


def _settle(site: Site, index: int, placing: Placing) -> None:
    thing, home, kind = site.things[index], site.homes[index], placing.kind
    thing.kind, thing.variety = kind, placing.variety
    thing.travelled_m, thing.cruise_mps = placing.travelled_m, placing.cruise_mps
    home.station_m, home.offset_m = placing.station_m, placing.offset_m
    home.from_offset_m, home.every_s = placing.from_offset_m, placing.every_s
    if index < len(site.solids):
        spec = SOLIDS[placing.name]
        put(thing.half_size_m, _design_solid(site.solid_designs[index], spec))
        site.solids[index].number, home.worth = MAX_CARS + index, spec.worth
        offset_m = placing.from_offset_m if kind == BARRIER else placing.offset_m
        solid.put_down(site, index, (home.station_m, offset_m, hazard.HANGS_AT_M * (kind == LOAD)))
    else:
        put(thing.half_size_m, HALF_SIZES_M[placing.name])
        place = (home.station_m, home.offset_m, 0.4 * (kind == PICK_UP))
        stand(site.course, site.road, site.probe, thing, place)
    thing.present = int(kind not in (ROAD_BLOCK, SPIKE_STRIP, PICK_UP))
    if kind == TRAFFIC:
        traffic.keep_lane(site, index)
    elif kind == PICK_UP:
        thing.age_s = pickup.COMES_BACK_S


def lay_out(track: TrackSpec, wanted: Wanted, ground: tuple[Any, ...]) -> tuple[Any, ...]:
    """Take the courses, samples, designs and bodies, and return the arrays of a whole `Site`."""
    courses, _, _, bodies = ground
    placings = [
        *_traffic(track, int(courses[0].seed)),
        *hazards_of(track, wanted.hazards),
        *(_pick_ups(track) if wanted.pick_ups else ()),
        *[Placing(BALL)] * wanted.ball,
        *[*[Placing(ROAD_BLOCK)] * BLOCKS, Placing(SPIKE_STRIP)] * wanted.police,
    ]
    placings.sort(key=lambda placing: placing.name not in SOLIDS)
    solids = sum(placing.name in SOLIDS for placing in placings)
    count = min(len(placings) + 8 + 6 * len(bodies), MAX_OBJECTS)
    exposures, things, pitches = (
        records(Exposure, len(bodies)),
        records(Thing, count),
        records(Pitch, 1),
    )
    things.owner = things.target = exposures.hurt_by = NOBODY
    exposures.furthest_m = bodies.lap.progress_m
    if arena := track.arena:
        pitches[0] = 0.5 * arena.length_m, 0.5 * arena.goal_width_m, arena.goal_height_m
    arrays = (
        *ground, exposures, things, records(Home, len(placings)), records(BodyDesign, solids),
        records(Body, solids), pitches, records(Ground, 1),
    )  # fmt: skip
    site = site_of(arrays)
    for index, placing in enumerate(placings):
        _settle(site, index, placing)
    return arrays


def site_of(arrays: tuple[Any, ...]) -> Site:
    """For Python's own use. Compiled code makes its own."""
    (course,), *many, (pitch,), (probe,) = arrays
    return Site._make((course, *many, pitch, probe))
