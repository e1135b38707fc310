"""From lobby to results: the steps that are allowed, and when each is taken."""

from sim.channels import FRAME_HZ, TICKS_PER_FRAME
from sim.compiler.kernel import kernel
from sim.race import placement
from sim.race import state as layout
from sim.race.state import (
    ABORTED,
    COUNTDOWN,
    FINAL_LAP,
    FINISHED,
    LOBBY,
    OFFICIATING,
    RACING,
    RESULTS,
    RUNNING,
    STAGING,
    Designs,
    Race,
    Racers,
    RaceSettings,
    States,
)
from sim.vehicles.car.settings import TICK_S, Course

LIGHTS = 3
SHORTEST_COUNTDOWN_FRAMES, HOLD_VARIES_FRAMES = 160, 47
READY_THROTTLE, LIFTED_THROTTLE = 0.3, 0.1
STAGING_S, LONGEST_STAGING_S = 1.5, 5.0
COOL_DOWN_S = 90.0  # for the rest, once there is a winner and the driver is done
OFFICIATING_S = 1.0


@kernel
def enter(rules: RaceSettings, race: Race, phase: int) -> bool:
    """Take a step and return true, or refuse it."""
    now = race.phase
    if now == OFFICIATING and race.round_number < rules.rounds:
        legal = phase in (STAGING, ABORTED)
    else:
        cut_short = now == RACING and phase == FINISHED
        legal = now < RESULTS and (phase in (now + 1, ABORTED) or cut_short)
    if legal:
        race.phase, race.phase_frames = phase, 0
    return legal


@kernel
def _next_on_the_grid(rules: RaceSettings, race: Race, course: Course, states: States) -> int:
    seconds, throttle = race.phase_frames / FRAME_HZ, states[0].inputs.throttle
    if not rules.has_lights:
        return race.phase + 1
    if race.phase == LOBBY:
        return STAGING if throttle > READY_THROTTLE else LOBBY
    if race.phase == STAGING:
        # A foot that is still down from the lobby would jump the start.
        wait_s = STAGING_S if throttle < LIFTED_THROTTLE else LONGEST_STAGING_S
        return COUNTDOWN if seconds >= wait_s else STAGING
    began = states[0].ticks // TICKS_PER_FRAME - race.phase_frames
    race.lights = min(1 + int(seconds), LIGHTS)
    hold_frames = (began * 7919 + course.seed) % HOLD_VARIES_FRAMES  # so it cannot be learnt
    return RACING if race.phase_frames >= SHORTEST_COUNTDOWN_FRAMES + hold_frames else COUNTDOWN


@kernel
def _next_on_the_road(rules: RaceSettings, race: Race, racers: Racers) -> int:
    running, home, last_lap = 0, 0, False
    for index in range(len(racers)):
        running += racers[index].status == RUNNING
        home += racers[index].status == layout.HOME
        last_lap = last_lap or 0 < rules.laps <= racers[index].laps + 1
    if race.phase != FINISHED:
        if racers[0].status != RUNNING:
            return FINISHED
        return FINAL_LAP if last_lap else race.phase
    race.phase_frames *= int(home > 0)
    over = race.phase_frames >= COOL_DOWN_S * FRAME_HZ
    return OFFICIATING if over or not running else FINISHED


@kernel
def proceed(
    rules: RaceSettings, race: Race, course: Course, cars: Designs, states: States, racers: Racers
) -> None:
    """Once a frame. The race waits for the first car, which is the driver's."""
    race.phase_frames += 1
    wanted = race.phase
    if race.phase < RACING:
        wanted = _next_on_the_grid(rules, race, course, states)
    elif race.phase < OFFICIATING:
        wanted = _next_on_the_road(rules, race, racers)
    elif race.phase_frames >= OFFICIATING_S * FRAME_HZ:
        wanted = STAGING if race.round_number < rules.rounds else RESULTS
    again = race.phase == OFFICIATING and wanted == STAGING
    if wanted == race.phase or not enter(rules, race, wanted):
        return
    if wanted == RACING:
        race.lights, race.green_s = 0, states[0].ticks * TICK_S
    if again:
        race.round_number, race.time_s, race.marks = race.round_number + 1, 0.0, 0
    for index in range(len(racers)):
        racer = racers[index]
        if wanted == OFFICIATING and racer.status == layout.HOME:
            racer.score += rules.points[racer.place - 1]
        if again:
            racer.slot = len(racers) - racer.position
            placement.line_up(rules, cars[index], states[index], racer)
