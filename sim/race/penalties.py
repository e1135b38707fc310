"""Watching each car: its start, track limits, direction and speed in the pit lane."""

from sim.channels import FRAME_S
from sim.compiler.kernel import kernel
from sim.physics import pit
from sim.physics.state import Bodies, Body
from sim.race.state import (
    COLLISION,
    COUNTDOWN,
    CUT,
    JUMP_START,
    PIT_SPEEDING,
    RUNNING,
    TRACK_LIMITS,
    WRONG_WAY,
    Race,
    Racer,
    Racers,
    RaceSettings,
    is_green,
    record_incident,
)
from sim.track.course import Course

JUMPED_M = 0.3
PASSED_M, KEEPING_UP_MPS = 3.0, 10.0  # before a rolling start
SPEEDING_MPS = 1.0  # over the limit
PERFECT_WITHIN_S = 0.25
LAUNCH_BONUS_S = 3.0
BACK_ON_S = 1.0  # on the road for this long ends an excursion
CUT_M = 5.0
WRONG_WAY_MPS, WRONG_WAY_S = 2.0, 3.0
RAMMING_MPS, ONE_COLLISION_S = 5.0, 2.0


@kernel
def watch_start(settings: RaceSettings, race: Race, body: Body, racer: Racer) -> None:
    if race.phase == COUNTDOWN:
        moved_m = body.lap.progress_m - settings.slot_station_m[racer.slot]
        if moved_m > JUMPED_M and not racer.jumped:
            racer.jumped = 1
            record_incident(settings, racer, JUMP_START)
    elif is_green(race) and not racer.launched:
        held = max(body.inputs.handbrake, body.inputs.clutch, body.brake) > 0.5
        if body.throttle > 0.3 and body.direction > 0 and not held:
            racer.launched, racer.reaction_s = 1, race.time_s
            if settings.perfect_launch and race.time_s <= PERFECT_WITHIN_S and not racer.jumped:
                racer.perfect_launch, body.bonus_s = 1, LAUNCH_BONUS_S


@kernel
def watch_formation(settings: RaceSettings, bodies: Bodies, racers: Racers, number: int) -> None:
    """Before a rolling start, passing the car in front is a jump start unless that is dawdling."""
    racer = racers[number]
    racer.launched = 1
    for index in range(len(racers)):
        other = bodies[index]
        is_passed = bodies[number].lap.progress_m - other.lap.progress_m > PASSED_M
        if racers[index].slot == racer.slot - 1 and is_passed and not racer.jumped:
            racer.jumped = 1
            if other.speed_mps > KEEPING_UP_MPS:
                record_incident(settings, racer, JUMP_START)


@kernel
def watch_pit_lane(
    settings: RaceSettings, race: Race, course: Course, body: Body, racer: Racer
) -> None:
    racer.in_pit_lane = max(racer.in_pit_lane, 1) * pit.is_in_lane(course, body.ground)
    is_speeding = body.speed_mps > course.lane_limit_mps + SPEEDING_MPS
    if racer.in_pit_lane == 1 and is_speeding and is_green(race) and racer.status == RUNNING:
        racer.in_pit_lane, body.lap.valid = 2, 0
        record_incident(settings, racer, PIT_SPEEDING)


@kernel
def watch_road(settings: RaceSettings, body: Body, racer: Racer) -> None:
    made_good_m = body.lap.progress_m - racer.last_progress_m
    racer.excused_s = max(racer.excused_s - FRAME_S, 0.0)
    if body.off_track:
        if not racer.off_track:
            racer.off_track, racer.gained_m = 1, 0.0
            record_incident(settings, racer, TRACK_LIMITS)
        before_m = racer.gained_m
        racer.gained_m += made_good_m - body.speed_mps * FRAME_S
        if before_m <= CUT_M < racer.gained_m and racer.off_track == 1:
            racer.off_track = 2
            record_incident(settings, racer, CUT)
        racer.back_on_s = 0.0
    else:
        racer.back_on_s += FRAME_S
        racer.off_track *= int(racer.back_on_s < BACK_ON_S)

    if made_good_m < -WRONG_WAY_MPS * FRAME_S and body.recovery.resets == racer.resets:
        if racer.wrong_way_s <= WRONG_WAY_S < racer.wrong_way_s + FRAME_S:
            record_incident(settings, racer, WRONG_WAY)
        racer.wrong_way_s += FRAME_S
        body.lap.valid *= int(racer.wrong_way_s <= WRONG_WAY_S)
    elif made_good_m > WRONG_WAY_MPS * FRAME_S:
        racer.wrong_way_s = 0.0


@kernel
def blame(settings: RaceSettings, race: Race, racer: Racer, closing_mps: float) -> None:
    """Judge a car that ran into the back of another."""
    racing = is_green(race) and racer.status == RUNNING and not settings.is_rough
    if racing and closing_mps > RAMMING_MPS and racer.excused_s == 0.0:
        racer.excused_s = ONE_COLLISION_S
        record_incident(settings, racer, COLLISION)
