"""The flag that each racer is shown."""

from sim.ai.traffic import is_stopped
from sim.channels import FLAGS, FRAME_S
from sim.compiler.kernel import kernel
from sim.physics import pit
from sim.physics.laps import gap_m
from sim.physics.state import Bodies
from sim.race.state import HOME, RACE, RUNNING, Race, Racers, RaceSettings, is_green
from sim.track.course import Course, Samples

NO_FLAG, GREEN, YELLOW, BLUE, WHITE, CHEQUERED = range(len(FLAGS))
YELLOW_BEFORE_M = 220.0
DANGER_BESIDE_M = 6.0  # A car that has stopped further than this from the road is no danger.
GREEN_FOR_S = 4.0
BLUE_WITHIN_S, BLUE_WITHIN_M = 1.2, 15.0


@kernel
def mark_dangers(course: Course, road: Samples, bodies: Bodies, racers: Racers) -> None:
    for index in range(len(racers)):
        ground, racer = bodies[index].ground, racers[index]
        at = road[ground.sample]
        near = -at.right_m - DANGER_BESIDE_M < ground.offset_m < at.left_m + DANGER_BESIDE_M
        has_arrived = racer.status == HOME and not course.closed
        racer.is_danger = int(is_stopped(racer.mind) and near and not has_arrived)
        if racer.is_danger and (racer.parked or pit.is_in_lane(course, ground)):
            racer.is_danger = 0


@kernel
def _must_yield(
    settings: RaceSettings,
    race: Race,
    course: Course,
    bodies: Bodies,
    racers: Racers,
    number: int,
    index: int,
) -> bool:
    """To a car that is lapping it, one of a quicker class, or one whose lap counts and not its."""
    own, other = bodies[number], bodies[index]
    if racers[index].status != RUNNING or other.speed_mps < own.speed_mps - 3.0:
        return False
    if racers[number].status != RUNNING:
        return True
    if settings.vehicle_class[number] > settings.vehicle_class[index]:
        return True
    if race.session != RACE or not settings.fights:
        return other.lap.gates > 0 and own.lap.gates == 0
    return other.lap.progress_m - own.lap.progress_m > 0.5 * course.length_m


@kernel
def show(
    settings: RaceSettings,
    race: Race,
    course: Course,
    bodies: Bodies,
    racers: Racers,
    number: int,
) -> tuple[bool, int]:
    """Set a racer's flag. Return whether there is danger ahead, and whom to let by, or -1."""
    own, racer = bodies[number], racers[number]
    danger, quicker, nearest_m = False, -1, BLUE_WITHIN_M + BLUE_WITHIN_S * own.speed_mps
    is_flagged = is_green(race) and race.time_s > GREEN_FOR_S and not settings.is_rough
    for index in range(len(racers) * is_flagged):
        ahead_m = gap_m(course, own, bodies[index])
        danger = danger or (racers[index].is_danger > 0 and 0.0 < ahead_m < YELLOW_BEFORE_M)
        if 0.0 < -ahead_m < nearest_m and _must_yield(
            settings, race, course, bodies, racers, number, index
        ):
            quicker, nearest_m = index, -ahead_m
    if pit.is_in_lane(course, own.ground):
        danger, quicker = False, -1
    racer.green_s = GREEN_FOR_S if danger or not is_green(race) else racer.green_s - FRAME_S
    on_last_lap = race.session == RACE and 1 < settings.laps == racer.laps + 1
    if racer.status != RUNNING or not is_green(race):
        racer.flag = CHEQUERED if racer.status == HOME else NO_FLAG
    elif danger:
        racer.flag = YELLOW
    elif quicker >= 0:
        racer.flag = BLUE
    elif on_last_lap and own.lap.progress_m - racer.laps * course.length_m < YELLOW_BEFORE_M:
        racer.flag = WHITE
    else:
        racer.flag = GREEN if racer.green_s > 0.0 and len(racers) > 1 else NO_FLAG
        racer.flag *= 1 - settings.is_rough
    return danger, quicker
