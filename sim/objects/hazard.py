"""A track's hazards: oil, boost pads, falling loads, moving barriers and barrels; and spikes."""

from sim.channels import FRAME_S
from sim.compiler.kernel import kernel
from sim.maths import clamp
from sim.objects import blast, solid
from sim.objects.state import (
    BARRELS,
    BARRIER,
    BOOST_PAD,
    BOOSTED,
    LOAD,
    NOBODY,
    OIL,
    OILED,
    SPIKE_STRIP,
    SPIKED,
    Site,
    Thing,
    along_m,
    tell,
)
from sim.physics.body import to_body
from sim.physics.vector import get, put, scale

HANGS_AT_M = 7.0
CYCLE_S = 9.0  # from being set off to being ready again
FUSE_S, BARRELS_BLAST = 1.0, (13.0, 8.0, 0.4)
SWINGS_IN_S, SWINGS_BACK_AT_S = 1.1, 5.5
ACTS_AFTER_S = 1.2  # about how long any of them takes, which the AI allows for
OIL_CLINGS_S, PAD_BOOST_S, PUNCTURE_S = 0.7, 1.0, 14.0


@kernel
def can_be_set_off(thing: Thing) -> bool:
    return thing.kind in (LOAD, BARRIER, BARRELS) and not thing.active


@kernel
def set_off(thing: Thing, by: int) -> None:
    thing.active, thing.owner, thing.age_s = 1, by, 0.0


@kernel
def _slide_barrier(site: Site, index: int) -> None:
    """Give it the velocity that takes it to where it is due at the end of the next frame."""
    thing, home, body = site.things[index], site.homes[index], site.solids[index]
    due_s = (thing.age_s + FRAME_S) * thing.active
    share = clamp(min(due_s, SWINGS_BACK_AT_S + SWINGS_IN_S - due_s) / SWINGS_IN_S, 0.0, 1.0)
    travel_m, was = home.offset_m - home.from_offset_m, thing.stage
    kept = thing.active, thing.owner, thing.serial
    age_s = thing.age_s
    solid.put_down(site, index, (home.station_m, home.from_offset_m + was * travel_m, 0.0))
    thing.active, thing.owner, thing.serial = kept
    thing.age_s, thing.stage = age_s, share
    put(body.velocity_mps, scale(get(body.left), (share - was) * travel_m / FRAME_S))
    put(body.local_mps, to_body(body, get(body.velocity_mps)))


@kernel
def tend(site: Site, index: int) -> None:
    """Once a frame, for a load, a barrier or barrels."""
    thing, home = site.things[index], site.homes[index]
    thing.age_s += FRAME_S
    if thing.active and thing.age_s >= CYCLE_S:
        thing.present, thing.active, thing.owner, thing.age_s = 1, 0, NOBODY, 0.0
    elif not thing.active and 0.0 < home.every_s <= thing.age_s + CYCLE_S:
        set_off(thing, NOBODY)
    if thing.kind == BARRIER:
        _slide_barrier(site, index)
        return
    was_down, thing.stage = thing.stage > 0.0, min(thing.age_s / FUSE_S, 1.0) * thing.active
    if thing.kind == LOAD and not thing.active and (was_down or not thing.present):
        solid.put_down(site, index, (home.station_m, home.offset_m, HANGS_AT_M))
    elif thing.kind == BARRELS and thing.present and thing.stage == 1.0:
        thing.present = 0
        blast.explode(site, thing.owner, get(thing.position_m), thing.sample, BARRELS_BLAST)


@kernel
def act_underfoot(site: Site, patch: Thing) -> None:
    """Once a frame, for oil, a boost pad or a spike strip: act on whatever has run over it."""
    for number in range(len(site.bodies)):
        body, exposure, hull_m = (
            site.bodies[number],
            site.exposures[number],
            site.designs[number].hull_m[0],
        )
        long_m = patch.half_size_m.x + max(hull_m.x, body.speed_mps * FRAME_S)
        if (
            abs(along_m(site.course, body.ground.station_m, patch.station_m)) > long_m
            or abs(body.ground.offset_m - patch.offset_m) > patch.half_size_m.y + 0.5 * hull_m.y
            or exposure.air_s > 0.0
        ):
            continue
        if patch.kind == OIL:
            if exposure.oil_s == 0.0:
                tell(exposure, OILED)
            exposure.oil_s = OIL_CLINGS_S
        elif patch.kind == BOOST_PAD:
            if exposure.boost_s == 0.0:
                tell(exposure, BOOSTED)
            exposure.boost_s = max(exposure.boost_s, PAD_BOOST_S)
        elif patch.kind == SPIKE_STRIP and not (exposure.spares_tyres or exposure.shield_s > 0.0):
            if exposure.puncture_s < PUNCTURE_S - 1.0:
                tell(exposure, SPIKED)
            exposure.puncture_s = PUNCTURE_S
