"""The order of a race's work around the solver's ticks. `direct` is the one entry."""

from collections.abc import Sequence
from typing import Any

from sim.ai.orders import Orders
from sim.channels import FRAME_S, TICK_S
from sim.compiler.kernel import kernel
from sim.physics import contact
from sim.physics.laps import gap_m
from sim.physics.state import Bodies, Body, BodyDesigns, SolverInputs
from sim.race import flags, instructions, lifecycle, penalties, placement, slipstream
from sim.race.gaps import time_gaps
from sim.race.state import (
    RACE,
    RUNNING,
    Race,
    Racer,
    Racers,
    RaceSettings,
    has_lights,
    is_green,
    is_rolling_up,
)
from sim.track.course import Course, Samples
from sim.vehicles.driving import Skill

# After a frame the rule scores between WATCH and PLAN, and the AI drives between PLAN and HOLD.
BEFORE_TICK, WATCH, PLAN, HOLD, REPORT = range(5)
SAME_STRETCH_M = 60.0  # cars further apart along the road are on different levels of a crossing


@kernel
def _report(
    settings: RaceSettings, race: Race, body: Body, racers: Racers, racer: Racer, row: Any
) -> None:
    laps, own_class = settings.laps * (race.session == RACE), settings.vehicle_class[racer.number]
    row.phase, row.start_lights, row.race_round = race.phase, race.lights, race.round_number
    row.race_lap = min(racer.laps + 1, laps - racer.laps_down) if laps else racer.laps + 1
    row.race_status, row.race_time_s, row.position = racer.status, racer.time_s, racer.position
    row.gap_leader_s, row.gap_ahead_s = racer.gap_s, 0.0
    row.class_position = 1
    for index in range(len(racers)):
        if racers[index].position < racer.position:
            row.class_position += settings.vehicle_class[index] == own_class
        if racers[index].position == racer.position - 1:
            row.gap_ahead_s = max(racer.gap_s - racers[index].gap_s, 0.0)
    row.reaction_s, row.perfect_launch = racer.reaction_s, racer.perfect_launch
    row.penalty_s, row.incident, row.incidents = racer.penalty_s, racer.last_incident, 0
    for kind in range(len(racer.incidents)):
        row.incidents += racer.incidents[kind]
    row.wake, row.lap_valid = body.wake, body.lap.valid
    row.flag, row.session, row.sessions_skipped = racer.flag, race.session, race.sessions_skipped
    row.session_left_s = max(settings.session_s[race.session] - race.time_s, 0.0)
    if settings.time_limit_s > 0.0 and race.session == RACE:
        row.session_left_s = max(settings.time_limit_s + race.extra_s - race.time_s, 0.0)
    row.laps_down, row.in_pit_lane = racer.laps_down, racer.in_pit_lane > 0
    row.pit_advised, row.mistakes = racer.mind.pit_due, racer.mind.mistakes


def direct(
    courses: Sequence[Course],
    road: Samples,
    designs: BodyDesigns,
    bodies: Bodies,
    asked: Sequence[SolverInputs],
    given: list[SolverInputs],
    all_settings: Sequence[RaceSettings],
    skills: Sequence[Skill],
    races: Sequence[Race],
    racers: Racers,
    all_orders: Sequence[Orders],
    rows: Any,
    stage: int,
) -> None:
    """It stays one flat function for the reason that the solver's entry does."""
    course, settings, race, count = courses[0], all_settings[0], races[0], len(bodies)
    if stage == BEFORE_TICK:
        for a in range(count):
            given[a] = asked[a] if skills[a].human else racers[a].mind.wish
            instructions.allow(settings, race, course, bodies[a], racers[a], given[a])
            for b in range(a):
                if (
                    abs(gap_m(course, bodies[a], bodies[b])) < SAME_STRETCH_M
                    and contact.are_near(designs[a], bodies[a], designs[b], bodies[b])
                    and not (bodies[a].recovery.placing or bodies[b].recovery.placing)
                ):
                    closing_mps = contact.collide(designs[a], bodies[a], designs[b], bodies[b])
                    penalties.blame(
                        settings, race, racers[a if closing_mps > 0.0 else b], abs(closing_mps)
                    )
            is_reset = bodies[a].recovery.resets != racers[a].resets_seen
            if is_reset and count > 1 and not course.is_arena:
                racers[a].resets_seen = bodies[a].recovery.resets
                placement.set_aside(course, road, designs, bodies, a, False)
        return

    green = is_green(race)
    if stage == WATCH:
        if green:
            race.time_s = bodies[0].ticks * TICK_S - race.green_s
        for number in range(count):
            body, racer = bodies[number], racers[number]
            if is_rolling_up(settings, race):
                penalties.watch_formation(settings, bodies, racers, number)
            elif has_lights(settings, race):
                penalties.watch_start(settings, race, body, racer)
            penalties.watch_pit_lane(settings, race, course, body, racer)
            if green and racer.status == RUNNING:
                if settings.has_limits and not racer.tally.is_police:
                    penalties.watch_road(settings, body, racer)
            elif placement.must_park(body, racer) and not racer.parked:
                racer.since_done_s += FRAME_S * (body.speed_mps < 1.0)
                if racer.since_done_s > placement.TOWED_AFTER_S:
                    racer.parked = 1
                    placement.set_aside(course, road, designs, bodies, number, True)
        return

    if stage == PLAN:
        if green and race.session == RACE:
            time_gaps(race, course, racers)
        flags.mark_dangers(course, road, bodies, racers)
        lifecycle.proceed(settings, race, course, bodies, racers)
        for number in range(count):
            body, racer, orders = bodies[number], racers[number], all_orders[number]
            racer.impacts, racer.resets = body.damage.impacts, body.recovery.resets
            body.damage.rammed_mps = 0.0
            may_tow = settings.tow and skills[number].human and designs[number].takes_tow
            slipstream.follow(
                bodies, racers, number, bool(may_tow and green and racer.status == RUNNING)
            )
            instructions.give_orders(
                settings, race, course, bodies, skills[number], racers, number, orders
            )
            orders.yellow, orders.yields_to = flags.show(
                settings, race, course, bodies, racers, number
            )
        return

    for number in range(count):
        if stage == HOLD:
            instructions.wait_for_green(settings, race, racers[number])
        _report(settings, race, bodies[number], racers, racers[number], rows[number])
        rows[number].pit_limit_mps = course.lane_limit_mps
