"""Stunts: steering in the air, near misses, and an instant restart at the last checkpoint."""

import math
from collections.abc import Sequence
from typing import Annotated, Any

from sim.ai.orders import FAR, keep_between, limit_speed
from sim.ai.skill import level_of
from sim.channels import FRAME_S
from sim.compiler.kernel import kernel
from sim.compiler.views import Ranges
from sim.maths import GRAVITY_MPS2, atan2, blend, clamp, sign
from sim.objects.projectile import is_within
from sim.objects.state import RESTARTED, TRAFFIC, Site, along_m, draw, tell
from sim.physics.body import to_body
from sim.physics.state import Body
from sim.physics.vector import add, cross, get, length, push, unit
from sim.race.games.game import Game, Play, is_playing, put_back
from sim.track.features import MOST_RAMPS
from sim.track.road import build_road, place_on
from sim.track.spec import TrackSpec

STEERS_AFTER_S = 0.12  # in the air
STEERS_FROM_RAD, STEERS_FULLY_RAD = 0.3, 0.8  # of the rim
ROLLS_AT_RAD_S, SPINS_AT_RAD_S, LEVELS_PER_S, TURNS_RAD_S2 = 6.0, 5.5, 6.0, 32.0
NEAR_M, NEAR_IN_AIR_M, PASSES_ABOVE_MPS = 2.6, 5.0, 12.0  # from the vehicle's middle
RUN_UP_M, RUN_ON_M, RESTARTS_AT_MPS = 110.0, 75.0, 17.0  # checkpoints about each ramp
OVERTURNED_FOR_S = 0.6
RAMP_IN_SIGHT_M, CLEARS_BY_M = 160.0, 4.0
JUMPS_AT_MPS = (23.0, 33.0)  # The AI's, at the least skill and at the most.
ROLL_NEEDS_S, ROLLS_UNTIL_RAD = 1.5, 3.6


class Jump:
    lip_m: float
    gap_m: float
    foot_z_m: float
    least_mps: float


class Park:
    count: int
    jumps: Annotated[list[Jump], MOST_RAMPS]


class Flyer:
    checkpoint_m: float
    last_station_m: float
    overturned_s: float
    passing: int  # 1 while traffic is near
    rolled_rad: float  # in this flight
    flights: int
    tries_roll: int  # the AI's choice for this flight


Flyers = Sequence[Flyer]


def prepare(track: TrackSpec, parks: Any, flyers: Any) -> None:
    road, park = build_road(track), parks[0]
    park.count, flyers.checkpoint_m = len(track.ramps), -FAR
    for jump, ramp in zip(park.jumps, track.ramps, strict=False):
        jump.lip_m, jump.gap_m = place_on(road, track, ramp.station_m)[0], ramp.gap_m
        jump.foot_z_m = road.z_m[road.sample_at(jump.lip_m)] - ramp.height_m
        slope, far_m = 2.0 * ramp.height_m / ramp.length_m, ramp.gap_m + CLEARS_BY_M
        squared = GRAVITY_MPS2 * (1.0 + slope * slope) / (2.0 * (ramp.height_m + slope * far_m))
        jump.least_mps = far_m * math.sqrt(squared) * bool(ramp.gap_m)


@kernel
def steer_in_air(body: Body) -> None:
    """The rim rolls the vehicle, or with the handbrake spins it. Left alone, it comes level."""
    rim_rad = body.inputs.steer_rad
    share = (abs(rim_rad) - STEERS_FROM_RAD) / (STEERS_FULLY_RAD - STEERS_FROM_RAD)
    share, spins = sign(rim_rad) * clamp(share, 0.0, 1.0), body.inputs.handbrake > 0.5
    way = get(body.forward) if spins else add(get(body.velocity_mps), get(body.forward), 0.1)
    way = unit((way[0], way[1], 0.0))
    turning = add(
        (0.0, 0.0, SPINS_AT_RAD_S * share * spins), cross(get(body.forward), way), LEVELS_PER_S
    )
    _, pitching, yawing = to_body(body, turning)
    rolling = -LEVELS_PER_S * atan2(body.left.z, body.up.z)
    if share != 0.0 and not spins:
        rolling = -ROLLS_AT_RAD_S * share
    wanted = (clamp(rolling, -ROLLS_AT_RAD_S, ROLLS_AT_RAD_S), pitching, yawing)
    change = add(wanted, get(body.spin_rad_s), -1.0)
    push(body.spin_rad_s, change, min(TURNS_RAD_S2 * FRAME_S / (length(change) + 1e-9), 1.0))


@kernel
def _watch_traffic(play: Play, number: int, flyer: Flyer) -> None:
    """One pass through a stream is one near miss, once it is behind and nothing was touched."""
    site, tally = play.site, play.racers[number].tally
    body, is_near = site.bodies[number], False
    reach_m = NEAR_IN_AIR_M if tally.air_s > 0.0 else NEAR_M
    for index in range(len(site.solids)):
        thing = site.things[index]
        if thing.kind == TRAFFIC and thing.present:
            place_m = get(body.position_m)
            if is_within(site.solid_designs[index], site.solids[index], place_m, reach_m):
                is_near = True
                flyer.passing = -1 if thing.active or flyer.passing < 0 else 1
    if not is_near:
        is_quick = tally.fresh_m >= PASSES_ABOVE_MPS * FRAME_S
        tally.near_misses += flyer.passing > 0 and is_quick
        flyer.passing = 0


@kernel
def _has_failed(site: Site, park: Park, body: Body, flyer: Flyer, air_s: float) -> bool:
    is_down = body.up.z < 0.3 and air_s == 0.0
    flyer.overturned_s = flyer.overturned_s + FRAME_S if is_down else 0.0
    for index in range(park.count):
        jump = park.jumps[index]
        past_m = along_m(site.course, jump.lip_m, body.ground.station_m)
        if 0.0 < past_m < jump.gap_m and body.position_m.z < jump.foot_z_m:
            return True
    return flyer.overturned_s > OVERTURNED_FOR_S


@kernel
def _pass_checkpoints(site: Site, park: Park, body: Body, flyer: Flyer) -> None:
    station_m = body.ground.station_m
    if flyer.checkpoint_m == -FAR:
        flyer.checkpoint_m = flyer.last_station_m = station_m
    moved_m = along_m(site.course, flyer.last_station_m, station_m)
    for index in range(2 * park.count):
        jump = park.jumps[index // 2]
        point_m = jump.lip_m + (jump.gap_m + RUN_ON_M if index % 2 else -RUN_UP_M)
        if 0.0 <= along_m(site.course, flyer.last_station_m, point_m) < moved_m:
            flyer.checkpoint_m = point_m
    flyer.last_station_m = station_m


@kernel
def judge(play: Play, park: Park, flyers: Flyers) -> None:
    site = play.site
    for number in range(len(flyers)):
        body, racer, flyer = site.bodies[number], play.racers[number], flyers[number]
        air_s = racer.tally.air_s
        flyer.rolled_rad = (flyer.rolled_rad + body.spin_rad_s.x * FRAME_S) * (air_s > 0.0)
        if air_s > STEERS_AFTER_S:
            steer_in_air(body)
        if not is_playing(play.race, racer):
            continue
        body.lap.valid = 1  # The time that a restart costs is its whole penalty.
        _watch_traffic(play, number, flyer)
        if body.recovery.resets != racer.resets or _has_failed(site, park, body, flyer, air_s):
            if flyer.checkpoint_m != -FAR:
                lane_m = 2.6 * ((number + 1) % 3 - 1)
                put_back(body, racer, flyer.checkpoint_m, lane_m, RESTARTS_AT_MPS)
            flyer.last_station_m, flyer.overturned_s, flyer.passing = flyer.checkpoint_m, 0.0, 0
            tell(site.exposures[number], RESTARTED)
        else:
            _pass_checkpoints(site, park, body, flyer)


@kernel
def _next_jump(site: Site, park: Park, body: Body) -> tuple[float, float]:
    """Return how far the next lip is, and the least speed for it."""
    nearest_m, least_mps = FAR, 0.0
    for index in range(park.count):
        ahead_m = along_m(site.course, body.ground.station_m, park.jumps[index].lip_m)
        if 0.0 < ahead_m < min(nearest_m, RAMP_IN_SIGHT_M):
            nearest_m, least_mps = ahead_m, park.jumps[index].least_mps
    return nearest_m, least_mps


@kernel
def plan(play: Play, park: Park, flyers: Flyers) -> None:
    """The AI takes a ramp straight, and no faster than it dares to land."""
    for number in range(len(flyers)):
        body, orders = play.site.bodies[number], play.orders[number]
        ahead_m, least_mps = _next_jump(play.site, park, body)
        if ahead_m < FAR:
            dared_mps = blend(JUMPS_AT_MPS[0], JUMPS_AT_MPS[1], level_of(play.skills[number]))
            lip_mps = max(dared_mps, least_mps + 3.0)
            limit_speed(orders, math.sqrt(lip_mps * lip_mps + 8.0 * max(ahead_m - 25.0, 0.0)), 0.0)
        if ahead_m < 45.0:
            offset_m = clamp(body.ground.offset_m, -4.0, 4.0)
            keep_between(orders, offset_m, offset_m)


@kernel
def drive(play: Play, park: Park, flyers: Flyers) -> None:
    """In the air it rolls, if that scores and there is time, and otherwise holds the rim still."""
    site = play.site
    for number in range(len(flyers)):
        body, flyer, wish = site.bodies[number], flyers[number], play.racers[number].mind.wish
        air_s = site.exposures[number].air_s
        if air_s == 0.0:
            continue
        if air_s < 1.5 * FRAME_S:
            rising_mps, height_m = body.velocity_mps.z, 2.0
            falling_mps = math.sqrt(rising_mps * rising_mps + 2.0 * GRAVITY_MPS2 * height_m)
            has_time = (rising_mps + falling_mps) / GRAVITY_MPS2 > ROLL_NEEDS_S
            flyer.flights += 1
            dares = draw(site.course, flyer.flights, number) < level_of(play.skills[number])
            flyer.tries_roll = int(has_time and dares and play.settings.scores_tricks)
        is_rolling = flyer.tries_roll and abs(flyer.rolled_rad) < ROLLS_UNTIL_RAD
        wish.steer_rad, wish.brake, wish.handbrake, wish.throttle = 1.0 * is_rolling, 0.0, 0.0, 0.25


@kernel
def show(play: Play, park: Park, flyers: Flyers) -> None:
    for number in range(len(flyers)):
        row = play.rows[number]
        ahead_m, row.ramp_speed_mps = _next_jump(play.site, park, play.site.bodies[number])
        row.ramp_m = ahead_m if ahead_m < FAR else 0.0


def index_ranges(parks: Any, flyers: Any) -> Ranges:
    return [(parks["count"], 0, MOST_RAMPS), (flyers.checkpoint_m, -FAR, 1e7)]


GAME = Game(
    Park, Flyer, judge=judge, plan=plan, drive=drive, show=show, prepare=prepare,
    index_ranges=index_ranges,
)  # fmt: skip
