"""The seven scoring rules, and the order that follows from them."""

from sim.compiler.kernel import kernel
from sim.maths import atan2, blend
from sim.race import state as layout
from sim.race.state import HOME, RUNNING, TIMING_MARKS, Race, Racer, Racers, RaceSettings
from sim.vehicles.car.settings import FRAME_S, Course
from sim.vehicles.car.state import CarState

DRIFT_FROM_RAD, FULL_DRIFT_RAD, SPUN_RAD, DRIFT_MPS = 0.17, 0.8, 1.75, 8.0
DRIFT_POINTS_PER_M_RAD = 10.0
CHAIN_ENDS_S, MULTIPLIER_STEP_S, MOST_MULTIPLIER = 1.0, 2.0, 5
LOST_PER_PENALTY_S = 0.01  # of a score in points or speed
MARKS_PER_LAP = 128

Merit = tuple[float, float, float]


@kernel
def multiplier(racer: Racer) -> int:
    return min(1 + int(racer.chain_s / MULTIPLIER_STEP_S), MOST_MULTIPLIER)


@kernel
def _drift(state: CarState, racer: Racer, finishing: bool) -> None:
    body = state.body
    angle_rad = abs(atan2(body.local_mps.y, body.local_mps.x)) * (body.speed_mps > 2.0)
    upset = state.damage.impacts != racer.impacts or state.recovery.resets != racer.resets
    # Only new ground scores, so circling on the spot earns nothing.
    fresh_m = max(state.lap.progress_m - racer.furthest_m, 0.0)
    racer.furthest_m += fresh_m
    racer.straight_s += FRAME_S
    if upset or angle_rad > SPUN_RAD or state.lap.wheels_off == 4:
        racer.chain = racer.chain_s = 0.0
    elif angle_rad > DRIFT_FROM_RAD and body.speed_mps > DRIFT_MPS and fresh_m > 0.0:
        points = DRIFT_POINTS_PER_M_RAD * min(angle_rad, FULL_DRIFT_RAD) * fresh_m
        racer.chain += points * multiplier(racer)
        racer.chain_s += FRAME_S
        racer.straight_s = 0.0
    if finishing or racer.straight_s > CHAIN_ENDS_S:
        racer.score += racer.chain
        racer.chain = racer.chain_s = 0.0


@kernel
def keep_score(
    rules: RaceSettings, race: Race, course: Course, state: CarState, racer: Racer
) -> None:
    """Once a frame, for a car that is still running."""
    lap = state.lap
    racer.laps, racer.time_s = lap.done - racer.laps_before, race.time_s
    finishing = 0 < rules.laps <= racer.laps
    if rules.scoring == layout.DRIFT:
        _drift(state, racer, finishing)
    elif rules.scoring == layout.SPEED_TRAP:
        if (lap.gates - 1) // course.gates_per_sector > racer.traps:
            racer.traps, racer.trap_mps = racer.traps + 1, state.body.speed_mps
            racer.score += racer.trap_mps
    elif rules.scoring == layout.ELIMINATOR:
        racer.score = racer.laps
    if finishing:
        racer.status, racer.time_s = HOME, lap.start_s - race.green_s
    elif state.damage.retired:
        racer.status = layout.RETIRED
    if rules.scoring == layout.BEST_TIME and course.closed:
        racer.score = lap.best_s
    elif rules.scoring <= layout.BEST_TIME and finishing:
        racer.score = racer.time_s + racer.penalty_s


@kernel
def net_score(rules: RaceSettings, racer: Racer) -> float:
    if rules.scoring == layout.DRIFT or rules.scoring == layout.SPEED_TRAP:
        return racer.score * max(1.0 - LOST_PER_PENALTY_S * racer.penalty_s, 0.0)
    return racer.score


@kernel
def _net_progress_m(racer: Racer) -> float:
    """A penalty costs the ground that the car covers in that time, at its mean speed."""
    progress_m = racer.last_progress_m
    return progress_m - racer.penalty_s * max(progress_m, 0.0) / max(racer.time_s, 1.0)


@kernel
def _merit(rules: RaceSettings, course: Course, racer: Racer) -> Merit:
    """Return figures that are greater for the car ahead; the first that differs decides."""
    if racer.status == HOME:
        tier, run = 2.0, -racer.time_s - racer.penalty_s
    elif rules.scoring == layout.ELIMINATOR:
        tier = 1.0 if racer.status == RUNNING else -1.0 / (1.0 + racer.time_s)
        run = _net_progress_m(racer)
    else:
        tier, run = 1.0 if racer.status == RUNNING else 0.0, racer.last_progress_m
    if rules.scoring == layout.BEST_TIME and course.closed:
        return -racer.score if racer.score > 0.0 else -1e9, tier, run
    if rules.scoring in (layout.DRIFT, layout.SPEED_TRAP, layout.DUEL):
        return net_score(rules, racer) if tier > 0.0 else -1e9, tier, run
    return 0.0, tier, run


@kernel
def _beats(a: Merit, b: Merit, on_a_tie: bool) -> bool:
    for index in range(3):
        if a[index] != b[index]:
            return a[index] > b[index]
    return on_a_tie


@kernel
def rank(rules: RaceSettings, course: Course, racers: Racers) -> None:
    for number in range(len(racers)):
        racer = racers[number]
        merit, racer.place = _merit(rules, course, racer), 1
        for index in range(len(racers)):
            other = _merit(rules, course, racers[index])
            racer.place += _beats(other, merit, racers[index].slot < racer.slot)
        racer.position = racer.place
    for number in range(len(racers) if rules.scoring == layout.TOURNAMENT else 0):
        racer = racers[number]
        racer.position = 1
        for index in range(len(racers)):
            rival = racers[index]
            on_a_tie = rival.score == racer.score and rival.place < racer.place
            racer.position += rival.score > racer.score or on_a_tie


@kernel
def eliminate(rules: RaceSettings, race: Race, racers: Racers) -> None:
    """Take out the last cars once all who stay in have ended the lap."""
    running = through = 0
    for index in range(len(racers)):
        if racers[index].status == RUNNING:
            running += 1
            through += racers[index].laps > race.eliminations
    laps_left = rules.laps - race.eliminations
    staying = max(running - (running + laps_left - 2) // max(laps_left, 1), 1)
    over = laps_left <= 1 or running <= 1
    for index in range(len(racers)):
        if racers[index].status == HOME:
            through, staying = 1, 1
    if through < staying and running > 1:
        return
    race.eliminations += 1
    for index in range(len(racers)):
        racer = racers[index]
        if racer.status == RUNNING and racer.place > staying:
            racer.status = layout.ELIMINATED
        elif racer.status == RUNNING and (over or staying == 1):
            racer.status = HOME


@kernel
def duel(rules: RaceSettings, racers: Racers) -> None:
    """Score the lead that each has made since the grid, until one of them ends it."""
    a, b = racers[0], racers[1]
    if a.status != RUNNING and b.status != RUNNING:
        return
    lead_m = _net_progress_m(a) - _net_progress_m(b)
    lead_m -= rules.slot_station_m[a.slot] - rules.slot_station_m[b.slot]
    a.score, b.score = lead_m, -lead_m
    if abs(lead_m) >= rules.winning_lead_m or a.status != RUNNING or b.status != RUNNING:
        a.status, b.status = max(a.status, HOME), max(b.status, HOME)


@kernel
def time_gaps(race: Race, course: Course, racers: Racers) -> None:
    """Set how long ago the first car passed the place where each one is now."""
    mark_m = course.length_m / MARKS_PER_LAP
    for index in range(len(racers)):
        if racers[index].last_progress_m >= race.marks * mark_m:
            race.mark_s[race.marks % TIMING_MARKS] = race.time_s
            race.marks += 1
    for index in range(len(racers)):
        racer = racers[index]
        at = racer.last_progress_m / mark_m
        if racer.status != RUNNING:
            continue
        if not 0.0 <= at < race.marks:
            racer.gap_s = 0.0
        elif at < race.marks - TIMING_MARKS + 1:
            racer.gap_s = race.time_s * (1.0 - at / race.marks)
        elif int(at) + 1 < race.marks:
            before_s = race.mark_s[int(at) % TIMING_MARKS]
            after_s = race.mark_s[(int(at) + 1) % TIMING_MARKS]
            racer.gap_s = race.time_s - blend(before_s, after_s, at - int(at))
        else:
            since_s = race.time_s - race.mark_s[int(at) % TIMING_MARKS]
            racer.gap_s = min(racer.gap_s, since_s) * (racer.place > 1)
