"""The order of a race's work around the solver's ticks. `direct` is the one entry."""

from collections.abc import Sequence
from typing import Any

from sim.ai import traffic
from sim.compiler.kernel import kernel
from sim.race import contact, lifecycle, penalties, placement, scoring, slipstream
from sim.race import state as layout
from sim.race.state import RUNNING, Designs, Race, Racer, Racers, RaceSettings, Skill, States
from sim.vehicles.car import ai as driver
from sim.vehicles.car.settings import FRAME_S, TICK_S, Course, Samples
from sim.vehicles.car.state import CarState, SolverInputs

BEFORE_TICK, AFTER_FRAME, REPORT = range(3)
SAME_STRETCH_M = 60.0  # cars further apart along the road are on different levels of a crossing
PULLING_UP_MPS2 = 4.0


@kernel
def _allow(rules: RaceSettings, race: Race, inputs: SolverInputs) -> None:
    """Hold a car on the grid. This changes nothing if it is done twice, as in a replay."""
    inputs.nitrous *= rules.nitrous
    if rules.has_lights and race.phase < layout.RACING:
        inputs.reset = 0
        if race.phase < layout.COUNTDOWN:
            inputs.clutch = inputs.handbrake = 1.0
        elif inputs.throttle < lifecycle.LIFTED_THROTTLE:
            inputs.handbrake = 1.0


@kernel
def _wait_for_green(rules: RaceSettings, race: Race, talent: Skill, racer: Racer) -> None:
    wish = racer.mind.wish
    if rules.has_lights and (race.phase < layout.RACING or race.time_s < talent.reaction_s):
        wish.throttle = 0.5 * (race.phase == layout.LOBBY)
        wish.steer_rad, wish.handbrake, racer.mind.stuck_s = 0.0, 1.0, 0.0
        racer.mind.blocked_s = 0.0


@kernel
def _report(
    rules: RaceSettings, race: Race, state: CarState, racers: Racers, racer: Racer, row: Any
) -> None:
    row.phase, row.start_lights, row.race_round = race.phase, race.lights, race.round_number
    row.race_lap = min(racer.laps + 1, rules.laps) if rules.laps else racer.laps + 1
    row.race_status, row.race_time_s, row.position = racer.status, racer.time_s, racer.position
    row.score, row.gap_leader_s = scoring.net_score(rules, racer), racer.gap_s
    row.gap_ahead_s = row.score_to_beat = running = 0
    for index in range(len(racers)):
        other = racers[index]
        running += other.status == RUNNING
        if other.position == racer.position - 1:
            row.gap_ahead_s = max(racer.gap_s - other.gap_s, 0.0)
        if other.position == (2 if racer.position == 1 else 1):
            row.score_to_beat = scoring.net_score(rules, other)
    row.at_risk = rules.scoring == layout.ELIMINATOR and 1 < running == racer.position
    row.drift_chain, row.trap_speed_mps = racer.chain, racer.trap_mps
    row.drift_multiplier = scoring.multiplier(racer) if racer.chain > 0.0 else 0
    row.reaction_s, row.perfect_launch = racer.reaction_s, racer.perfect_launch
    row.penalty_s, row.incident, row.incidents = racer.penalty_s, racer.last_incident, 0
    for kind in range(len(racer.incidents)):
        row.incidents += racer.incidents[kind]
    row.wake, row.lap_valid = state.body.wake, state.lap.valid


def direct(
    courses: Sequence[Course],
    road: Samples,
    cars: Designs,
    states: States,
    asked: Sequence[SolverInputs],
    given: list[SolverInputs],
    rule_sets: Sequence[RaceSettings],
    talents: Sequence[Skill],
    lane_sets: Any,
    races: Sequence[Race],
    racers: Racers,
    rows: Any,
    stage: int,
) -> None:
    """It stays one flat function for the reason that the solver's entry does."""
    course, rules, race, count = courses[0], rule_sets[0], races[0], len(states)
    if stage == BEFORE_TICK:
        for a in range(count):
            given[a] = asked[a] if talents[a].human else racers[a].mind.wish
            _allow(rules, race, given[a])
            for b in range(a):
                if (
                    abs(layout.gap_m(course, states[a], states[b])) < SAME_STRETCH_M
                    and contact.are_near(cars[a], states[a], cars[b], states[b])
                    and not (states[a].recovery.placing or states[b].recovery.placing)
                ):
                    closing_mps = contact.collide(cars[a], states[a], cars[b], states[b])
                    penalties.blame(
                        rules, race, racers[a if closing_mps > 0.0 else b], abs(closing_mps)
                    )
            if count > 1 and states[a].recovery.resets != racers[a].resets_seen:
                racers[a].resets_seen = states[a].recovery.resets
                placement.set_aside(course, road, cars, states, a, False)
        return

    if stage == AFTER_FRAME:
        green = layout.is_green(race)
        if green:
            race.time_s = states[0].ticks * TICK_S - race.green_s
        for number in range(count):
            state, racer = states[number], racers[number]
            if rules.has_lights:
                penalties.watch_start(rules, race, state, racer)
            if green and racer.status == RUNNING:
                penalties.watch_road(rules, state, racer)
                scoring.keep_score(rules, race, course, state, racer)
                racer.last_progress_m = state.lap.progress_m
            elif racer.status > layout.HOME and not racer.parked:
                racer.since_done_s += FRAME_S * (state.body.speed_mps < 1.0)
                if racer.since_done_s > placement.TOWED_AFTER_S:
                    racer.parked = 1
                    placement.set_aside(course, road, cars, states, number, True)
            racer.impacts, racer.resets = state.damage.impacts, state.recovery.resets
        if green and rules.scoring == layout.DUEL:
            scoring.duel(rules, racers)
        scoring.rank(rules, course, racers)
        if green and rules.scoring == layout.ELIMINATOR:
            scoring.eliminate(rules, race, racers)
        if green:
            scoring.time_gaps(race, course, racers)
        lifecycle.proceed(rules, race, course, cars, states, racers)

        for number in range(count):
            car, state, racer, talent = (
                cars[number],
                states[number],
                racers[number],
                talents[number],
            )
            may_tow = rules.tow and talent.human and car.handling.helper_share > 0.0
            slipstream.follow(
                states, racers, number, bool(may_tow and green and racer.status == RUNNING)
            )
            lanes, mind = lane_sets[number], racer.mind
            low_m, high_m, most_mps, falling_mps2 = traffic.look_around(
                course, road, lanes, cars, states, number, talents, mind
            )
            if rules.keeps_lanes:
                low_m = high_m = rules.slot_offset_m[racer.slot]
            if racer.status > layout.HOME:
                slower_mps = state.body.speed_mps - PULLING_UP_MPS2 / 3.0
                most_mps = min(most_mps, max(slower_mps, 0.0))
            if racer.status > layout.HOME or (racer.status == layout.HOME and not course.closed):
                mind.stuck_s = mind.blocked_s = 0.0  # It is meant to stand still.
            room, drifts = (low_m, high_m, most_mps, falling_mps2), rules.scoring == layout.DRIFT
            driver.drive(course, road, lanes, car, state, talent, mind, room, drifts)
            _wait_for_green(rules, race, talent, racer)

    for number in range(count):
        _report(rules, race, states[number], racers, racers[number], rows[number])
