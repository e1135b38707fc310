"""The order of a race's work around the solver's ticks. `direct` is the one entry."""

from collections.abc import Sequence
from typing import Any

from sim.ai import traffic
from sim.channels import FRAME_S, TICK_S
from sim.compiler.kernel import kernel
from sim.physics.laps import gap_m
from sim.physics.state import Bodies, Body, BodyDesigns, SolverInputs
from sim.race import contact, lifecycle, penalties, placement, slipstream
from sim.race.gaps import time_gaps
from sim.race.state import (
    COUNTDOWN,
    HOME,
    LOBBY,
    RACING,
    RUNNING,
    Race,
    Racer,
    Racers,
    RaceSettings,
    is_green,
)
from sim.track.course import Course, Samples
from sim.vehicles.driving import Skill

# After a frame the rule scores between WATCH and PLAN, and the AI drives between PLAN and HOLD.
BEFORE_TICK, WATCH, PLAN, HOLD, REPORT = range(5)
SAME_STRETCH_M = 60.0  # cars further apart along the road are on different levels of a crossing
PULLING_UP_MPS2 = 4.0


@kernel
def _allow(settings: RaceSettings, race: Race, inputs: SolverInputs) -> None:
    """Hold a car on the grid. This changes nothing if it is done twice, as in a replay."""
    inputs.nitrous *= settings.nitrous
    if settings.has_lights and race.phase < RACING:
        inputs.reset = 0
        if race.phase < COUNTDOWN:
            inputs.clutch = inputs.handbrake = 1.0
        elif inputs.throttle < lifecycle.LIFTED_THROTTLE:
            inputs.handbrake = 1.0


@kernel
def _wait_for_green(settings: RaceSettings, race: Race, skill: Skill, racer: Racer) -> None:
    wish = racer.mind.wish
    if settings.has_lights and (race.phase < RACING or race.time_s < skill.reaction_s):
        wish.throttle = 0.5 * (race.phase == LOBBY)
        wish.steer_rad, wish.handbrake, racer.mind.stuck_s = 0.0, 1.0, 0.0
        racer.mind.blocked_s = 0.0


@kernel
def _report(
    settings: RaceSettings, race: Race, body: Body, racers: Racers, racer: Racer, row: Any
) -> None:
    row.phase, row.start_lights, row.race_round = race.phase, race.lights, race.round_number
    row.race_lap = min(racer.laps + 1, settings.laps) if settings.laps else racer.laps + 1
    row.race_status, row.race_time_s, row.position = racer.status, racer.time_s, racer.position
    row.gap_leader_s, row.gap_ahead_s = racer.gap_s, 0.0
    for index in range(len(racers)):
        if racers[index].position == racer.position - 1:
            row.gap_ahead_s = max(racer.gap_s - racers[index].gap_s, 0.0)
    row.reaction_s, row.perfect_launch = racer.reaction_s, racer.perfect_launch
    row.penalty_s, row.incident, row.incidents = racer.penalty_s, racer.last_incident, 0
    for kind in range(len(racer.incidents)):
        row.incidents += racer.incidents[kind]
    row.wake, row.lap_valid = body.wake, body.lap.valid


def direct(
    courses: Sequence[Course],
    road: Samples,
    designs: BodyDesigns,
    bodies: Bodies,
    asked: Sequence[SolverInputs],
    given: list[SolverInputs],
    all_settings: Sequence[RaceSettings],
    skills: Sequence[Skill],
    lane_sets: Any,
    races: Sequence[Race],
    racers: Racers,
    rooms: Any,
    rows: Any,
    stage: int,
) -> None:
    """It stays one flat function for the reason that the solver's entry does."""
    course, settings, race, count = courses[0], all_settings[0], races[0], len(bodies)
    if stage == BEFORE_TICK:
        for a in range(count):
            given[a] = asked[a] if skills[a].human else racers[a].mind.wish
            _allow(settings, race, given[a])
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
            if count > 1 and bodies[a].recovery.resets != racers[a].resets_seen:
                racers[a].resets_seen = bodies[a].recovery.resets
                placement.set_aside(course, road, designs, bodies, a, False)
        return

    green = is_green(race)
    if stage == WATCH:
        if green:
            race.time_s = bodies[0].ticks * TICK_S - race.green_s
        for number in range(count):
            body, racer = bodies[number], racers[number]
            if settings.has_lights:
                penalties.watch_start(settings, race, body, racer)
            if green and racer.status == RUNNING:
                penalties.watch_road(settings, body, racer)
            elif racer.status > HOME and not racer.parked:
                racer.since_done_s += FRAME_S * (body.speed_mps < 1.0)
                if racer.since_done_s > placement.TOWED_AFTER_S:
                    racer.parked = 1
                    placement.set_aside(course, road, designs, bodies, number, True)
        return

    if stage == PLAN:
        if green:
            time_gaps(race, course, racers)
        lifecycle.proceed(settings, race, course, bodies, racers)
        for number in range(count):
            body, racer, mind = bodies[number], racers[number], racers[number].mind
            racer.impacts, racer.resets = body.damage.impacts, body.recovery.resets
            may_tow = settings.tow and skills[number].human and designs[number].takes_tow
            slipstream.follow(
                bodies, racers, number, bool(may_tow and green and racer.status == RUNNING)
            )
            low_m, high_m, most_mps, falling_mps2 = traffic.look_around(
                course, road, lane_sets[number], designs, bodies, number, skills, mind
            )
            if settings.keeps_lanes:
                low_m = high_m = settings.slot_offset_m[racer.slot]
            if racer.status > HOME:
                most_mps = min(most_mps, max(body.speed_mps - PULLING_UP_MPS2 / 3.0, 0.0))
            if racer.status > HOME or (racer.status == HOME and not course.closed):
                mind.stuck_s = mind.blocked_s = 0.0  # It is meant to stand still.
            room = rooms[number]
            room[0], room[1], room[2], room[3] = low_m, high_m, most_mps, falling_mps2
        return

    for number in range(count):
        if stage == HOLD:
            _wait_for_green(settings, race, skills[number], racers[number])
        _report(settings, race, bodies[number], racers, racers[number], rows[number])
