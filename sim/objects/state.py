"""The records of the world's objects, and of what they do to each vehicle."""

import math
from collections.abc import Sequence
from typing import Annotated, NamedTuple

from sim.channels import EVENTS, ITEMS, OBJECT_KINDS
from sim.compiler.kernel import kernel
from sim.maths import blend, random_at
from sim.physics.ground import following, locate, sample_at
from sim.physics.state import Bodies, BodyDesigns, Ground
from sim.physics.vector import Stored, Vec, put
from sim.track.course import Course, Samples

(
    NOTHING, BALL, PICK_UP, BOLT, SHUNT, BULLET, MINE, BLAST, SPIKE_STRIP, ROAD_BLOCK, TRAFFIC,
    OIL, LOAD, BARRIER, BARRELS, BOOST_PAD,
) = range(len(OBJECT_KINDS))  # fmt: skip
NO_ITEM, BOLT_ITEM, MINE_ITEM, SHIELD_ITEM, SHUNT_ITEM, BOOST_ITEM, REPAIR_ITEM = range(len(ITEMS))
(
    NO_EVENT, PICKED_UP, SHIELDED, BOOSTED, REPAIRED, WAS_HIT, BLOCKED, TOOK_DOWN, WRECKED, OILED,
    SPIKED, CHARGED, SET_OFF, NO_TARGET, HEAT_ROSE, BLOCK_AHEAD, SPIKES_AHEAD, ESCAPED, WAS_BUSTED,
    ARRESTED, KICK_OFF, SCORED, CONCEDED, GOLDEN_GOAL, RESTARTED, TOO_SLOW,
) = range(len(EVENTS))  # fmt: skip
NOBODY = -1


class Thing:
    """An object's state. A solid one also has a `Body`, which then holds its pose."""

    kind: int
    variety: int
    present: int  # 0 while its row is spare, or it is waiting to come back
    serial: int
    owner: int  # the vehicle that it counts for
    target: int  # the vehicle that it homes on
    sample: int  # of the road beneath it
    station_m: float
    offset_m: float
    position_m: Stored
    velocity_mps: Stored
    spin_rad_s: Stored  # in world axes
    attitude: Annotated[list[float], 4]
    half_size_m: Stored
    age_s: float  # since it appeared, was set off or was struck
    stage: float
    active: int  # 1 once a hazard has been set off, or traffic has been struck
    travelled_m: float  # by traffic, along its lane
    cruise_mps: float


class Home:
    """Where an object that the track provides belongs. It never changes."""

    station_m: float
    offset_m: float
    from_offset_m: float  # where a barrier rests, or a lane of traffic begins
    every_s: float
    worth: float  # of traffic, in dollars


class Exposure:
    """What objects have done to one vehicle, and what it has done with them."""

    furthest_m: float
    fresh_m: float  # of ground in the last frame that it had not covered before
    air_s: float
    falling_mps: float
    shield_s: float
    boost_s: float
    oil_s: float
    puncture_s: float
    spares_tyres: int  # 1 for the police, who know where their strips lie
    hurt_by: int
    hurt_age_s: float
    dealt: float  # to other vehicles, in shares of what totals one
    touches: int  # of the ball
    shots: int
    event: int
    events: int


class Pitch:
    """An arena's goals. All is 0 without them."""

    end_m: float
    goal_half_width_m: float
    goal_height_m: float


class Site(NamedTuple):
    """All that objects meet. The first of `things` are the solid ones, and the last are spare."""

    course: Course
    road: Samples
    designs: BodyDesigns
    bodies: Bodies
    exposures: Sequence[Exposure]
    things: Sequence[Thing]
    homes: Sequence[Home]  # one for each thing that is not spare
    solid_designs: BodyDesigns
    solids: Bodies
    pitch: Pitch
    probe: Ground  # for working in: nothing is kept there


@kernel
def tell(exposure: Exposure, event: int) -> None:
    exposure.event = event
    exposure.events += 1


@kernel
def draw(course: Course, first: int, second: int) -> float:
    """Return a number from 0 to 1 that the seed and the two counts decide."""
    return 0.5 + 0.5 * random_at(first, 4096 + second, course.seed)


@kernel
def survey(course: Course, road: Samples, probe: Ground, thing: Thing) -> None:
    """Describe in `probe` the ground under an object."""
    probe.sample = thing.sample
    locate(course, road, probe, thing.position_m.x, thing.position_m.y)
    thing.sample, thing.station_m, thing.offset_m = probe.sample, probe.station_m, probe.offset_m


@kernel
def stand(course: Course, road: Samples, probe: Ground, thing: Thing, at: Vec) -> None:
    """Put an object at a station, an offset, and a height of its underside above the ground."""
    thing.sample = sample_at(course, road, at[0])
    a, b = road[thing.sample], road[following(road, thing.sample)]
    share = ((at[0] - course.first_station_m) / course.spacing_m) % 1.0
    thing.position_m.x = blend(a.x_m, b.x_m, share) + at[1] * a.normal_x
    thing.position_m.y = blend(a.y_m, b.y_m, share) + at[1] * a.normal_y
    survey(course, road, probe, thing)
    thing.position_m.z = probe.height_m + thing.half_size_m.z + at[2]
    face(thing, (a.normal_y, -a.normal_x, 0.0))


@kernel
def face(thing: Thing, way: Vec) -> None:
    """Turn an object level, along a direction."""
    size = math.sqrt(way[0] * way[0] + way[1] * way[1])
    w, z = size + way[0], way[1] if way[1] != 0.0 or way[0] > 0.0 else 1.0
    shrink = 1.0 / math.sqrt(w * w + z * z)
    thing.attitude[0], thing.attitude[3] = w * shrink, z * shrink
    thing.attitude[1] = thing.attitude[2] = 0.0


@kernel
def along_m(course: Course, from_station_m: float, to_station_m: float) -> float:
    """Return how far ahead a station is, by the shorter way."""
    ahead_m = to_station_m - from_station_m
    half_m = 0.5 * course.length_m
    return (ahead_m + half_m) % course.length_m - half_m if course.closed else ahead_m


@kernel
def spawn(site: Site, kind: int, owner: int, place_m: Vec, sample: int) -> Thing:
    """Take a spare row. If none is free, the oldest object makes way."""
    things, chosen = site.things, len(site.homes)
    for index in range(len(site.homes), len(things)):
        if not things[index].present:
            chosen = index
            break
        if things[index].age_s > things[chosen].age_s:
            chosen = index
    thing = things[chosen]
    thing.kind, thing.owner, thing.target, thing.sample = kind, owner, NOBODY, sample
    thing.present, thing.age_s, thing.stage = 1, 0.0, 0.0
    thing.serial += 1
    put(thing.position_m, place_m)
    put(thing.velocity_mps, (0.0, 0.0, 0.0))
    face(thing, (1.0, 0.0, 0.0))
    survey(site.course, site.road, site.probe, thing)
    return thing
