"""A race as text: what to announce, the standing while it runs, and the results."""

from collections.abc import Iterator

from rig.protocol.drive_config import Result
from rig.protocol.frame import Frame, Values
from rig.text.briefing import EVENT_CALLS, briefing
from rig.text.times import format_time
from sim.channels import EVENTS, INCIDENTS, PHASES, SESSIONS, STATUSES
from sim.race.mode import RaceSpec
from sim.race.rules.table import RULES, Scoring

KMH_PER_MPS = 3.6
TOWER_ROWS = 6
GO_WITHIN_S = 3.0
TOLD_EVENTS = (
    "takedown",
    "wrecked",
    "escaped",
    "busted",
    "arrest",
    "goal",
    "conceded",
    "golden-goal",
    "too-slow",
)
ROLLING_CALL = "Rolling start. Follow the car ahead, and pass only once the lights are out."
CALLS = {
    "lobby": "Press the throttle when you are ready.",
    "staging": "On the grid. Lift off, and wait for the lights to go out.",
    "racing": "Go!",
    "final-lap": "Final lap.",
    "finished": "Your race is over. The results follow when the rest are home, or when you quit.",
}
START_CALLS = (CALLS["lobby"], CALLS["staging"], ROLLING_CALL, CALLS["racing"])


def format_score(scoring: Scoring, score: float) -> str:
    match RULES[scoring].score_unit:
        case "s":
            return format_time(score) if score else "no time"
        case "m/s":
            return f"{score * KMH_PER_MPS:.1f} km/h"
        case "m":
            return f"{score:+.1f} m"
        case "laps":
            return f"{score:.0f} lap{'s' * bool(score != 1)}"
        case "goal":
            return f"{score:.0f} goal{'s' * bool(score != 1)}"
        case "dollars":
            return f"${score:,.0f}"
    return f"{score:.0f} point{'s' * (round(score) != 1)}"


def format_result(scoring: Scoring, result: Result) -> str:
    """A lapped car's time is for a shorter race, so it would mislead."""
    if result.laps_down:
        return format_laps_down(result.laps_down)
    return format_score(scoring, result.score or 0.0)


def outcome_of(race: RaceSpec, number: int, status: str, car: Values) -> str:
    """Say how it ended for one driver, in the mode's own word where it has one."""
    if status != "finished" or race.laps:
        return "wrecked" if status == "retired" and car.get("health") == 0 else status
    if race.mode.has_police:
        return "chase over" if race.drivers[number].team else "escaped"
    if "goals_for" in car:
        lead = car["goals_for"] - car["goals_against"]
        return "you win" if lead > 0 else "you lose" if lead else "a draw"
    return status


def format_laps_down(laps: int) -> str:
    return f"+{laps} lap{'s' * (laps > 1)}"


def format_gap(place: int, gap_s: float) -> str:
    """A car that has not been timed yet, as on the grid, has no gap to show."""
    return "leader" if place == 1 else f"+{max(gap_s, 0.1):.1f}" if gap_s > 0 else ""


def class_position(race: RaceSpec, frame: Frame, index: int) -> str:
    """Return B2 for the second car of the second quickest class, or nothing if there is one."""
    classes, places = [each.vehicle_class for each in race.drivers], frame.rule["position"]
    if not any(classes):
        return ""
    own = classes[index]
    place = sum(each == own and places[n] <= places[index] for n, each in enumerate(classes))
    return f"{chr(ord('A') + own)}{place}"


def _called_phase(race: RaceSpec, car: Values) -> str:
    phase: str = PHASES[car["phase"]]
    return "racing" if phase == "final-lap" and race.laps == 1 else phase


def announcements(race: RaceSpec, before: Values | None, now: Values) -> Iterator[str]:
    """Say what has happened between two of the driver's standings. The first has none before it."""
    phase = _called_phase(race, now)
    if session := SESSIONS[now["session"]] * bool(now["session"]):
        if before is None or before["session"] != now["session"]:
            yield f"{session.capitalize()} has begun. G, or the pause menu, ends it early."
    elif before is None or _called_phase(race, before) != phase:
        is_needed = race.mode.start == "lights" or phase == "final-lap"
        if (
            phase == "racing"
        ):  # A flashback or a take-over also arrives in it, long after the start.
            is_needed &= now["race_time_s"] < GO_WITHIN_S
        if is_needed and phase in CALLS and (phase != "finished" or len(race.drivers) > 1):
            yield from briefing(race.mode) if phase == "lobby" else ()
            yield ROLLING_CALL if race.rolling and phase == "staging" else CALLS[phase]
    is_news = before is not None and now.get("events", 0) > before.get("events", 0)
    if is_news and (event := EVENTS[now["event"]]) in TOLD_EVENTS:
        yield f"{EVENT_CALLS[event][0].capitalize().rstrip('!')}."
    if before is not None and now["perfect_launch"] > before["perfect_launch"]:
        yield f"Perfect launch: {now['reaction_s']:.3f} s."
    if before is not None and now["incidents"] > before["incidents"]:
        added_s = now["penalty_s"] - before["penalty_s"]
        verdict = f"{added_s:g} s penalty" if added_s > 0.0 else "a warning"
        yield f"{INCIDENTS[now['incident']].replace('-', ' ').capitalize()}: {verdict}."


def start_call_in(news: str) -> str:
    """Return the part of the first player's news that a second player needs too."""
    return next((call for call in START_CALLS if news.endswith(call)), "")


def headline(race: RaceSpec, car: Values) -> str:
    phase = PHASES[car["phase"]]
    if phase == "countdown":
        return " ".join("●" * int(car["start_lights"]))
    if phase in ("lobby", "staging"):
        return phase
    parts = [f"P{car['position']}/{len(race.drivers)}", format_time(car["race_time_s"])]
    laps = [f"lap {car['race_lap']}/{race.laps}"] * (race.laps > 1)
    parts += [SESSIONS[car["session"]]] if car["session"] else laps
    parts += [f"round {car['race_round']}/{race.mode.rounds}"] * (race.mode.rounds > 1)
    parts += [f"+{car['penalty_s']:g} s"] * bool(car["penalty_s"])
    parts += [f"drift {car['drift_chain']:.0f}"] if car.get("drift_chain") else []
    parts += [f"boost {car['power_bonus']:.0%}"] * bool(car["power_bonus"])
    parts += ["AT RISK"] * car.get("at_risk", 0) + ["WRONG WAY"] * (
        car["wrong_way"] and race.mode.course != "arena"
    )
    return "  ".join(parts)


def tower_order(frame: Frame, most_rows: int) -> list[int]:
    """Return the leader and the vehicles around the driver, by their numbers."""
    order: list[int] = frame.rule["position"].argsort(kind="stable").tolist()
    first = max(min(order.index(frame.own) - most_rows // 2 + 1, len(order) - most_rows + 1), 1)
    return order[:1] + order[first : first + most_rows - 1]


def tower(race: RaceSpec, frame: Frame) -> list[str]:
    lines = []
    for index in tower_order(frame, TOWER_ROWS):
        car, scoring = frame.rule[index], race.mode.scoring
        status = STATUSES[car["race_status"]]
        by_gap = race.mode.rule.shows_gaps and status == "running"
        figure = format_score(scoring, car["score"])
        if by_gap:
            figure = format_gap(car["position"], car["gap_leader_s"])
        name = race.drivers[index].name
        lines.append(f"{car['position']:2d} {name:<9}{figure:>13} {status * (status != 'running')}")
    return lines


def results_table(scoring: Scoring, results: tuple[Result, ...]) -> list[str]:
    lines, width = [], max(len(result.car or "") for result in results)
    names = max(9, *(len(result.driver or "") for result in results))
    for result in sorted(results, key=lambda result: result.position):
        notes = (
            [] if result.finished else [(result.status or "").replace("running", "not finished")]
        )
        notes += [f"class {result.class_position}"] if result.class_position else []
        notes += [f"{stops} pit stop{'s' * (stops > 1)}"] if (stops := result.pit_stops) else []
        if result.best_lap_s and not RULES[scoring].is_best_lap:
            notes.append(f"best lap {format_time(result.best_lap_s)}")
        notes += [f"{count} {kind}" for kind, count in (result.incidents or {}).items()]
        notes += [f"{result.penalty_s:g} s penalty"] if result.penalty_s else []
        score = format_result(scoring, result)
        lines.append(
            f"{result.position:2d}  {result.driver:<{names}} {result.car:<{width}} {score:>13}  "
            f"{', '.join(notes)}".rstrip()
        )
    return lines
