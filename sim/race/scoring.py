"""What a scoring rule is, the parts that rules share, and the entry that is compiled for each."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from sim.channels import MAX_CARS, Channel
from sim.compiler.kernel import kernel
from sim.physics.state import Bodies, Body
from sim.race.state import (
    HOME,
    RACE,
    RETIRED,
    RUNNING,
    Race,
    Racer,
    Racers,
    RaceSettings,
    is_green,
    is_time_up,
)
from sim.track.course import Course

LOST_PER_PENALTY_S = 0.01  # of a score in points or speed
SCORE, REPORT = range(2)
OVERTIME_S = 300.0  # in which to end the lap that is under way when a session's time is up

HudItem = Literal[
    "timer", "position-tower", "objective", "laps", "gaps", "best-time", "ghost-delta",
    "drift-meter", "speed-trap", "elimination", "points", "lead-distance", "launch", "boost",
    "score", "heat", "scoreboard", "combo", "inventory", "damage", "power-play", "wreckage", "ramp",
]  # fmt: skip
Kernel = Callable[..., Any]
Merit = tuple[float, float, float]  # greater for the racer ahead; the first that differs decides


@kernel
def nothing(first: Any, second: Any, third: Any) -> None:
    """Stands in for each step that a rule does without."""


@kernel
def plain_score(racer: Racer) -> float:
    return racer.score


@kernel
def score_less_penalties(racer: Racer) -> float:
    return racer.score * max(1.0 - LOST_PER_PENALTY_S * racer.penalty_s, 0.0)


@kernel
def net_progress_m(racer: Racer) -> float:
    """A penalty costs the ground that the car covers in that time, at its mean speed."""
    progress_m = racer.last_progress_m
    return progress_m - racer.penalty_s * max(progress_m, 0.0) / max(racer.time_s, 1.0)


@kernel
def by_road(course: Course, racer: Racer, score: float) -> Merit:
    """Finishers by their time, then those who run, and those who are out, by their progress."""
    if racer.status == HOME and racer.laps_down:  # It is level with all who run to that line.
        return 0.0, 1.0, racer.laps * course.length_m - 1e-6 * (racer.time_s + racer.penalty_s)
    if racer.status == HOME:
        return 0.0, 2.0, -racer.time_s - racer.penalty_s
    return 0.0, 1.0 if racer.status == RUNNING else 0.0, racer.last_progress_m


@kernel
def by_score(course: Course, racer: Racer, score: float) -> Merit:
    _, tier, run = by_road(course, racer, score)
    return score if tier > 0.0 else -1e9, tier, run


@kernel
def time_the_finish(course: Course, body: Body, racer: Racer) -> None:
    if racer.status == HOME:
        racer.score = racer.time_s + racer.penalty_s


class Rule(NamedTuple):
    """All that sets one way of scoring apart. Each kernel's arguments follow it."""

    score_unit: Literal["s", "m/s", "m", "laps", "points", "goal", "dollars"]
    hud: tuple[HudItem, ...]
    merit: Kernel  # course, racer, net score
    state: type[Racer] = Racer
    keep_score: Kernel = nothing  # course, body, racer: each frame that it runs, its last included
    before_ranking: Kernel = nothing  # settings, race, racers
    after_ranking: Kernel = nothing  # settings, race, racers
    net_score: Kernel = plain_score  # racer
    channels: tuple[Channel, ...] = ()  # besides those of every race
    report: Kernel = nothing  # racers, racer, row: writes those channels
    ai_drifts: bool = False
    scores_tricks: bool = False  # so the AI tries them
    games: tuple[str, ...] = ()  # those whose doings it scores; any brings the world's objects
    # What a mode with this rule must say.
    fewest_drivers: int = 1
    most_drivers: int = MAX_CARS
    needs_closed_course: bool = False
    is_series: bool = False  # it takes points and rounds
    one_lap_a_rival: bool = False
    has_no_laps: bool = False  # it runs to a time limit
    may_have_no_laps: bool = False
    # How results and records read.
    is_best_lap: bool = False  # so it may run without a limit of laps
    shows_gaps: bool = False  # beside those still running, in place of their scores
    needs_finish: bool = False  # there is no score before it
    adds_up: bool = False  # a record is the score for each lap, and not a lap time
    ends_before_line: bool = False  # a record is then the whole score, and needs no lap
    keeps_records: bool = True


@kernel
def _beats(a: Merit, b: Merit, on_a_tie: bool) -> bool:
    for index in range(3):
        if a[index] != b[index]:
            return a[index] > b[index]
    return on_a_tie


@kernel
def _time_session(settings: RaceSettings, race: Race, bodies: Bodies, racers: Racers) -> None:
    """Practice and qualifying go by the best lap, whatever the race's rule."""
    over_s, best_s = race.time_s - settings.session_s[race.session], 1e9
    for number in range(len(racers)):
        body, racer = bodies[number], racers[number]
        if is_green(race) and racer.status == RUNNING:
            racer.laps, racer.time_s = body.lap.done - racer.laps_before, race.time_s
            racer.score, racer.last_progress_m = body.lap.best_s, body.lap.progress_m
            has_crossed = body.lap.start_s - race.green_s > settings.session_s[race.session]
            has_no_lap = racer.in_pit_lane or body.speed_mps < 1.0 or not body.lap.gates
            if over_s > 0.0 and (has_crossed or has_no_lap or over_s > OVERTIME_S):
                racer.status = HOME
            elif body.damage.retired:
                racer.status = RETIRED
        best_s = min(best_s, racer.score or 1e9)
    for number in range(len(racers)):
        racer = racers[number]
        racer.place, racer.gap_s = 1, max(racer.score - best_s, 0.0)
        for index in range(len(racers)):
            own_s, theirs_s = racer.score or 1e9, racers[index].score or 1e9
            on_a_tie = theirs_s == own_s and racers[index].slot < racer.slot
            racer.place += theirs_s < own_s or on_a_tie
        racer.position = racer.place


def entry_of(rule: Rule) -> Callable[..., None]:
    """Return the function to compile for a rule, so that a race pays for no other rule."""
    keep_score, merit, net_score, report = rule.keep_score, rule.merit, rule.net_score, rule.report
    before_ranking, after_ranking = rule.before_ranking, rule.after_ranking

    def score(
        courses: Sequence[Course],
        all_settings: Sequence[RaceSettings],
        races: Sequence[Race],
        bodies: Bodies,
        racers: Racers,
        rows: Any,
        stage: int,
    ) -> None:
        course, settings, race, count = courses[0], all_settings[0], races[0], len(racers)
        if stage == REPORT:
            for number in range(count):
                racer, row = racers[number], rows[number]
                row.score, row.score_to_beat = net_score(racer), 0.0
                for index in range(count):
                    if racers[index].position == (2 if racer.position == 1 else 1):
                        row.score_to_beat = net_score(racers[index])
                report(racers, racer, row)
            return
        if race.session != RACE:
            _time_session(settings, race, bodies, racers)
            return
        is_won = False
        for number in range(count * settings.flags_lapped):
            is_won = is_won or racers[number].status == HOME
        for number in range(count):
            body, racer = bodies[number], racers[number]
            is_on_duty = racer.tally.is_police and settings.laps  # and so is not in the race
            if is_green(race) and racer.status == RUNNING and not is_on_duty:
                has_crossed = body.lap.done - racer.laps_before > racer.laps
                racer.laps, racer.time_s = body.lap.done - racer.laps_before, race.time_s
                if 0 < settings.laps <= racer.laps or (is_won and has_crossed):
                    racer.status, racer.time_s = HOME, body.lap.start_s - race.green_s
                    racer.laps_down = settings.laps - racer.laps
                elif body.damage.retired and not settings.respawns:
                    racer.status = RETIRED
                elif is_time_up(settings, race):
                    racer.status = RETIRED if settings.laps else HOME
                keep_score(course, body, racer)
                racer.last_progress_m = body.lap.progress_m
        before_ranking(settings, race, racers)
        for number in range(count):
            racer = racers[number]
            own, racer.place = merit(course, racer, net_score(racer)), 1
            for index in range(count):
                other = racers[index]
                theirs = merit(course, other, net_score(other))
                racer.place += _beats(theirs, own, other.slot < racer.slot)
            racer.position = racer.place
        after_ranking(settings, race, racers)

    return score
