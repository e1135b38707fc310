"""A junction's traffic: it keeps to its lane until it is struck, and brakes on seeing a wreck."""

from sim.channels import FRAME_S
from sim.compiler.kernel import kernel
from sim.maths import sign
from sim.objects import blast, solid
from sim.objects.state import TRAFFIC, Site, face
from sim.physics.body import set_attitude
from sim.physics.vector import get, put, scale

CAR, VAN, BUS, TANKER = range(4)
REACTS_IN_S, BRAKES_MPS2 = 1.6, 4.0
CLEARED_AFTER_S = 7.0  # on a circuit, where the field comes round again
SAME_JUNCTION_M = 30.0
TANKER_BURSTS_AT, TANKER_BLAST = 0.3, (16.0, 9.0, 0.7)


@kernel
def _sees_wreck(site: Site, station_m: float) -> bool:
    for index in range(len(site.solids)):
        other, apart_m = site.things[index], abs(site.homes[index].station_m - station_m)
        is_wreck = other.kind == TRAFFIC and other.active and other.age_s > REACTS_IN_S
        if is_wreck and apart_m < SAME_JUNCTION_M:
            return True
    return False


@kernel
def keep_lane(site: Site, index: int) -> None:
    thing, home, body = site.things[index], site.homes[index], site.solids[index]
    way, serial = sign(home.offset_m - home.from_offset_m), thing.serial
    solid.put_down(site, index, (home.station_m, home.from_offset_m + way * thing.travelled_m, 0.0))
    thing.serial = serial
    across = scale(get(body.left), way)
    face(thing, across)
    put(body.velocity_mps, scale(across, thing.cruise_mps))
    set_attitude(body, thing.attitude[0], 0.0, 0.0, thing.attitude[3])


@kernel
def tend(site: Site, index: int) -> None:
    """Once a frame. A wreck keeps its place in the stream, and a new vehicle takes that later."""
    thing, home, body = site.things[index], site.homes[index], site.solids[index]
    if not site.course.closed and _sees_wreck(site, home.station_m):
        thing.cruise_mps = max(thing.cruise_mps - BRAKES_MPS2 * FRAME_S, 0.0)
    thing.travelled_m += thing.cruise_mps * FRAME_S
    lane_m = abs(home.offset_m - home.from_offset_m)
    if thing.travelled_m >= lane_m:
        thing.travelled_m -= lane_m
        if not (thing.active and thing.present):
            thing.active, thing.serial = 0, thing.serial + 1
    if not thing.active:
        thing.stage = 0.0
        keep_lane(site, index)
        return
    thing.age_s += FRAME_S
    thing.present = int(thing.age_s < CLEARED_AFTER_S or not site.course.closed)
    if thing.variety == TANKER and thing.stage < TANKER_BURSTS_AT <= body.damage.amount:
        body.damage.amount = 1.0
        blast.explode(site, thing.owner, get(body.position_m), body.ground.sample, TANKER_BLAST)
    thing.stage = body.damage.amount
