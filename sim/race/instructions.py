"""What the race holds each vehicle to: its controls on the grid and in the pits, and AI orders."""

import math

from sim.ai.effort import START, chance
from sim.ai.orders import Orders, keep_between, limit_speed, set_free
from sim.channels import FRAME_S
from sim.compiler.kernel import kernel
from sim.controls import PEDAL_STEPS
from sim.maths import clamp
from sim.physics.state import Bodies, Body, SolverInputs
from sim.race import lifecycle, placement
from sim.race.state import (
    COUNTDOWN,
    HOME,
    LOBBY,
    RACE,
    RACING,
    RUNNING,
    Race,
    Racer,
    Racers,
    RaceSettings,
    has_lights,
    is_rolling_up,
)
from sim.track.course import Course
from sim.vehicles.driving import Skill

FORMATION_MPS, CLOSING_UP_MPS = 20.0, 4.0
FORMATION_MOST_MPS = FORMATION_MPS + CLOSING_UP_MPS + 1.0
FORMATION_MPS2 = 2.5
IN_COLUMN_S, SPREADS_MPS = 2.5, 1.2  # after the start, and how fast the field then fans out
RELEASED_EVERY_S = 4.0  # from the pits, at the start of practice or qualifying
PULLING_UP_MPS = 1.3  # under its present speed, for a car that is out
COOLING_DOWN_EASING = 0.75
START_VARIES_S = 2.0  # times a temperament's unevenness
READY_THROTTLE = 0.5


@kernel
def _limit(inputs: SolverInputs, body: Body, most_mps: float) -> None:
    share = clamp(most_mps - body.speed_mps, 0.0, 1.0)
    inputs.throttle = min(inputs.throttle, math.floor(share * PEDAL_STEPS) / PEDAL_STEPS)


@kernel
def allow(
    settings: RaceSettings,
    race: Race,
    course: Course,
    body: Body,
    racer: Racer,
    inputs: SolverInputs,
) -> None:
    """This changes nothing if it is done twice, as in a replay."""
    inputs.nitrous *= settings.nitrous
    if racer.held_s > 0.0:
        inputs.throttle, inputs.handbrake, inputs.reset = 0.0, 1.0, 0
        inputs.brake = 1.0 * (body.speed_mps > 1.0 and body.direction >= 0)
    if racer.in_pit_lane:
        _limit(inputs, body, course.lane_limit_mps)
    if has_lights(settings, race) and race.phase < RACING:
        inputs.reset = 0
        if race.phase < COUNTDOWN or (settings.holds_grid and inputs.handbrake < 1.0):
            inputs.clutch = inputs.handbrake = 1.0
        elif settings.rolling:
            _limit(inputs, body, FORMATION_MOST_MPS)
        elif inputs.throttle < lifecycle.LIFTED_THROTTLE:
            inputs.handbrake = 1.0


@kernel
def _keep_station(
    settings: RaceSettings, race: Race, bodies: Bodies, racers: Racers, number: int, orders: Orders
) -> None:
    """Before a rolling start, stay a slot behind the car in front, unless that has stopped."""
    slot, most_mps = racers[number].slot, 1.5 + FORMATION_MPS2 * race.phase_frames * FRAME_S
    for index in range(len(racers)):
        if racers[index].slot == slot - 1 and not racers[index].mind.standing_s > 3.0:
            wanted_m = 1.15 * (settings.slot_station_m[slot - 1] - settings.slot_station_m[slot])
            spare_m = bodies[index].lap.progress_m - bodies[number].lap.progress_m - wanted_m
            most_mps = bodies[index].speed_mps + 0.8 * spare_m + 1.0
    limit_speed(orders, clamp(most_mps, 0.0, FORMATION_MPS + CLOSING_UP_MPS * (slot > 0)), 0.0)
    orders.waits = int(most_mps < 1.0 and bodies[number].speed_mps < 1.0)


@kernel
def give_orders(
    settings: RaceSettings,
    race: Race,
    course: Course,
    bodies: Bodies,
    skill: Skill,
    racers: Racers,
    number: int,
    orders: Orders,
) -> None:
    body, racer, slot_m = (
        bodies[number],
        racers[number],
        settings.slot_offset_m[racers[number].slot],
    )
    set_free(orders)
    racer.mind.revving = 0
    if race.session != RACE:
        orders.waits = int(race.time_s < RELEASED_EVERY_S * number)
    elif is_rolling_up(settings, race):
        _keep_station(settings, race, bodies, racers, number, orders)
    elif has_lights(settings, race):
        slip = chance(course, number, START, race.round_number)
        reaction_s = skill.reaction_s + START_VARIES_S * skill.unevenness * slip * slip
        is_late = race.time_s < reaction_s and not settings.rolling
        orders.waits = int(race.phase < RACING or is_late)
        racer.mind.revving = int(orders.waits and race.phase >= COUNTDOWN)
        if race.phase < RACING or (orders.waits and not skill.human):
            racer.mind.standing_s = 0.0
    if settings.keeps_lanes or (has_lights(settings, race) and len(racers) > 1):
        within_m = (
            0.0 if settings.keeps_lanes else SPREADS_MPS * max(race.time_s - IN_COLUMN_S, 0.0)
        )
        if within_m < 10.0:
            keep_between(orders, slot_m - within_m, slot_m + within_m)
    if race.session == RACE and racer.status == RUNNING:
        orders.fights = int(settings.fights and race.phase >= RACING)
        if settings.laps:
            orders.left_m = settings.laps * course.length_m - body.lap.progress_m
    if racer.status == HOME:
        orders.easing, orders.left_m = COOLING_DOWN_EASING, 0.0
        orders.waits = int(not course.closed and body.speed_mps < 1.0)
    if placement.must_park(body, racer):
        limit_speed(orders, max(body.speed_mps - PULLING_UP_MPS, 0.0), 0.0)
        orders.waits = int(body.speed_mps < 2.0)


@kernel
def wait_for_green(settings: RaceSettings, race: Race, racer: Racer) -> None:
    """Hold the AI's wish still on the grid. For a person's car, it also says that it is ready."""
    wish, is_held = racer.mind.wish, race.phase < COUNTDOWN
    if has_lights(settings, race) and (is_held or racer.mind.revving):
        wish.steer_rad, wish.handbrake = 0.0, 1.0
        if is_held:
            wish.throttle = READY_THROTTLE * (
                race.phase == LOBBY and settings.awaited[racer.number]
            )
