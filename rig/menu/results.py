"""The table that ends a drive."""

from rig.protocol.drive_config import Result, ScoredProgress
from rig.text.standings import format_result
from rig.text.times import format_time
from sim.race.mode import Mode
from sim.race.rules.table import RULES, Scoring

MOST_ROWS = 14
_OUTCOMES = {"you win": "won", "you lose": "lost", "a draw": "drew", "running": ""}
Table = tuple[tuple[str, ...], ...]


def results_table(progress: ScoredProgress) -> tuple[Table, int]:
    """Return the rows under their heading, and the number of the one to mark.

    A race lists its cars and marks the driver's. A drive alone lists its laps and marks the best,
    unless it has none, or was one run from the lights, whose result includes its penalties.
    """
    mode, results, laps = progress.mode, progress.results, progress.laps
    heading: tuple[str, ...]
    is_one_run = mode and len(laps) <= (mode.start == "lights")
    if mode and results and (len(results) > 1 or not mode.rule.is_best_lap or is_one_run):
        heading, rows = _standings(progress, mode)
        own = results[progress.own].position
    else:
        heading = ("", "Lap time", "")
        rows = [
            (str(number), format_time(lap.time_s), "" if lap.valid else "not valid")
            for number, lap in enumerate(laps, 1)
        ]
        valid = [(lap.time_s, number) for number, lap in enumerate(laps, 1) if lap.valid]
        own = min(valid)[1] if valid else 0
    if own > MOST_ROWS:
        rows[MOST_ROWS - 1], own = rows[own - 1], MOST_ROWS
    return ((heading, *rows[:MOST_ROWS]) if rows else ()), own


def _standings(
    progress: ScoredProgress, mode: Mode
) -> tuple[tuple[str, ...], list[tuple[str, ...]]]:
    """A column that nobody has anything in gets no heading."""
    is_one_run = mode.rule.is_best_lap and len(progress.results) == 1
    notes = [_OUTCOMES.get(each, each) for each in progress.outcomes] or [
        format_time(each.best_lap_s) if each.best_lap_s and not is_one_run else ""
        for each in progress.results
    ]
    ranked = sorted(zip(progress.results, notes, strict=True), key=lambda each: each[0].position)
    rows = [_car_row(mode.scoring, result, note) for result, note in ranked]
    names = ("", "Driver", "Result", "Outcome" if progress.outcomes else "Best lap", "Penalty")
    return tuple(name * any(cells) for name, *cells in zip(names, *rows, strict=True)), rows


def _car_row(scoring: Scoring, result: Result, note: str) -> tuple[str, ...]:
    counts = result.finished or not RULES[scoring].needs_finish
    return (
        str(result.position),
        result.driver or "",
        format_result(scoring, result) if counts else "not finished",
        note,
        f"{result.penalty_s:g} s" if result.penalty_s else "",
    )
