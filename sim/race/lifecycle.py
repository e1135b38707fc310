"""From lobby to results: the steps that are allowed, and when each is taken."""

from sim.channels import FRAME_HZ, TICK_S, TICKS_PER_FRAME
from sim.compiler.kernel import kernel
from sim.physics.state import Bodies
from sim.race import placement
from sim.race.state import (
    ABORTED,
    COUNTDOWN,
    FINAL_LAP,
    FINISHED,
    HOME,
    LOBBY,
    OFFICIATING,
    PRACTICE,
    QUALIFYING,
    RACE,
    RACING,
    RESULTS,
    RUNNING,
    STAGING,
    Race,
    Racers,
    RaceSettings,
    has_lights,
)
from sim.track.course import Course

LIGHTS = 3
SHORTEST_COUNTDOWN_FRAMES, HOLD_VARIES_FRAMES = 160, 47
READY_THROTTLE, LIFTED_THROTTLE = 0.3, 0.1
STAGING_S, LONGEST_STAGING_S = 1.5, 5.0
COOL_DOWN_S = 90.0  # for the rest, once there is a winner and every human is done
OFFICIATING_S = 1.0
GREEN_BEFORE_M, LONGEST_ROLL_S = 20.0, 45.0


@kernel
def enter(settings: RaceSettings, race: Race, phase: int) -> bool:
    """Take a step and return true, or refuse it."""
    now = race.phase
    if now == OFFICIATING and race.session != RACE:
        legal = phase in (LOBBY, ABORTED)
    elif now == OFFICIATING and race.round_number < settings.rounds:
        legal = phase in (STAGING, ABORTED)
    else:
        cut_short = now == RACING and phase == FINISHED
        legal = now < RESULTS and (phase in (now + 1, ABORTED) or cut_short)
    if legal:
        race.phase, race.phase_frames = phase, 0
    return legal


@kernel
def _next_on_the_grid(settings: RaceSettings, race: Race, course: Course, bodies: Bodies) -> int:
    seconds, least, most = race.phase_frames / FRAME_HZ, 1.0, 0.0
    for index in range(len(bodies)):
        if settings.awaited[index]:
            throttle = bodies[index].inputs.throttle
            least, most = min(least, throttle), max(most, throttle)
    if not has_lights(settings, race):
        return race.phase + 1
    if race.phase == LOBBY:
        return STAGING if least > READY_THROTTLE else LOBBY
    if race.phase == STAGING:
        # A foot that is still down from the lobby would jump the start.
        wait_s = STAGING_S if most < LIFTED_THROTTLE else LONGEST_STAGING_S
        return COUNTDOWN if seconds >= wait_s else STAGING
    began = bodies[0].ticks // TICKS_PER_FRAME - race.phase_frames
    race.lights = min(1 + int(seconds), LIGHTS)
    hold_frames = (began * 7919 + course.seed) % HOLD_VARIES_FRAMES  # so it cannot be learnt
    if settings.rolling:
        first_m = -1e9
        for index in range(len(bodies)):
            first_m = max(first_m, bodies[index].lap.progress_m)
        is_due = first_m > -GREEN_BEFORE_M - hold_frames or seconds > LONGEST_ROLL_S
        return RACING if is_due else COUNTDOWN
    return RACING if race.phase_frames >= SHORTEST_COUNTDOWN_FRAMES + hold_frames else COUNTDOWN


@kernel
def _next_on_the_road(settings: RaceSettings, race: Race, racers: Racers) -> int:
    running, awaited, home, last_lap = 0, 0, 0, False
    for index in range(len(racers)):
        running += racers[index].status == RUNNING
        awaited += settings.awaited[index] * (racers[index].status == RUNNING)
        home += racers[index].status == HOME
        last_lap = last_lap or 0 < settings.laps <= racers[index].laps + 1
    last_lap = last_lap and race.session == RACE
    if race.phase != FINISHED:
        if not awaited:
            return FINISHED
        return FINAL_LAP if last_lap else race.phase
    race.phase_frames *= int(home > 0 or race.session != RACE)
    over = race.phase_frames >= COOL_DOWN_S * FRAME_HZ
    return OFFICIATING if over or not running else FINISHED


@kernel
def _next_session(
    settings: RaceSettings, race: Race, course: Course, bodies: Bodies, racers: Racers
) -> None:
    qualified = race.session == QUALIFYING
    qualifies = race.session == PRACTICE and settings.session_s[QUALIFYING] > 0.0
    race.session, race.time_s, race.marks = QUALIFYING if qualifies else RACE, 0.0, 0
    for index in range(len(racers)):
        racer = racers[index]
        racer.slot = racer.position - 1 if qualified else racer.slot
        racer.score = bodies[index].lap.best_s = 0.0
        for kind in range(len(racer.incidents)):
            racer.incidents[kind] = 0
        placement.line_up(settings, race, course, bodies[index], racer)


@kernel
def proceed(
    settings: RaceSettings, race: Race, course: Course, bodies: Bodies, racers: Racers
) -> None:
    """Once a frame. The race waits for every human to be ready, and to finish."""
    race.phase_frames += 1
    wanted = race.phase
    if race.phase < RACING:
        wanted = _next_on_the_grid(settings, race, course, bodies)
    elif race.phase < OFFICIATING:
        wanted = _next_on_the_road(settings, race, racers)
    elif race.phase_frames >= OFFICIATING_S * FRAME_HZ:
        wanted = STAGING if race.round_number < settings.rounds else RESULTS
        wanted = wanted if race.session == RACE else LOBBY
    again = race.phase == OFFICIATING and wanted == STAGING
    if wanted == race.phase or not enter(settings, race, wanted):
        return
    if wanted == LOBBY:
        _next_session(settings, race, course, bodies, racers)
    if wanted == RACING:
        race.lights, race.green_s = 0, bodies[0].ticks * TICK_S
    if again:
        race.round_number, race.time_s, race.marks = race.round_number + 1, 0.0, 0
    for index in range(len(racers)):
        racer = racers[index]
        if wanted == OFFICIATING and racer.status == HOME and race.session == RACE:
            racer.score += settings.points[racer.place - 1]
        if again:
            racer.slot = len(racers) - racer.position
            placement.line_up(settings, race, course, bodies[index], racer)
