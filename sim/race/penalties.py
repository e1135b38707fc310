"""Watching each car: its start, track limits and direction."""

from sim.compiler.kernel import kernel
from sim.race import state as layout
from sim.race.state import Race, Racer, RaceSettings, record_incident
from sim.vehicles.car.settings import FRAME_S
from sim.vehicles.car.state import CarState

JUMPED_M = 0.3
PERFECT_WITHIN_S = 0.25
LAUNCH_BONUS_S = 3.0
BACK_ON_S = 1.0  # on the road for this long ends an excursion
CUT_M = 5.0
WRONG_WAY_MPS, WRONG_WAY_S = 2.0, 3.0
RAMMING_MPS, ONE_COLLISION_S = 5.0, 2.0


@kernel
def watch_start(rules: RaceSettings, race: Race, state: CarState, racer: Racer) -> None:
    if race.phase == layout.COUNTDOWN:
        moved_m = state.lap.progress_m - rules.slot_station_m[racer.slot]
        if moved_m > JUMPED_M and not racer.jumped:
            racer.jumped = 1
            record_incident(rules, racer, layout.JUMP_START)
    elif layout.is_green(race) and not racer.launched:
        held = max(state.inputs.handbrake, state.inputs.clutch, state.brake) > 0.5
        if state.throttle > 0.3 and state.driveline.gear > 0 and not held:
            racer.launched, racer.reaction_s = 1, race.time_s
            if rules.perfect_launch and race.time_s <= PERFECT_WITHIN_S and not racer.jumped:
                racer.perfect_launch, state.engine.shift_bonus_s = 1, LAUNCH_BONUS_S


@kernel
def watch_road(rules: RaceSettings, state: CarState, racer: Racer) -> None:
    made_good_m = state.lap.progress_m - racer.last_progress_m
    racer.excused_s = max(racer.excused_s - FRAME_S, 0.0)
    if state.lap.wheels_off == 4:
        if not racer.off_track:
            racer.off_track, racer.gained_m = 1, 0.0
            record_incident(rules, racer, layout.TRACK_LIMITS)
        before_m = racer.gained_m
        racer.gained_m += made_good_m - state.body.speed_mps * FRAME_S
        if before_m <= CUT_M < racer.gained_m and racer.off_track == 1:
            racer.off_track = 2
            record_incident(rules, racer, layout.CUT)
        racer.back_on_s = 0.0
    else:
        racer.back_on_s += FRAME_S
        racer.off_track *= int(racer.back_on_s < BACK_ON_S)

    if made_good_m < -WRONG_WAY_MPS * FRAME_S and state.recovery.resets == racer.resets:
        if racer.wrong_way_s <= WRONG_WAY_S < racer.wrong_way_s + FRAME_S:
            record_incident(rules, racer, layout.WRONG_WAY)
        racer.wrong_way_s += FRAME_S
        state.lap.valid *= int(racer.wrong_way_s <= WRONG_WAY_S)
    elif made_good_m > WRONG_WAY_MPS * FRAME_S:
        racer.wrong_way_s = 0.0


@kernel
def blame(rules: RaceSettings, race: Race, racer: Racer, closing_mps: float) -> None:
    """Judge a car that ran into the back of another."""
    racing = layout.is_green(race) and racer.status == layout.RUNNING
    if racing and closing_mps > RAMMING_MPS and racer.excused_s == 0.0:
        racer.excused_s = ONE_COLLISION_S
        record_incident(rules, racer, layout.COLLISION)
