"""A mode's instruments: position, timer, objective, the tower, its rule's items and the lights."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from rig.protocol.frame import Frame, Table, Values, plain
from rig.protocol.settings import Units
from rig.text.briefing import briefing
from rig.text.standings import format_gap, format_laps_down, format_score, outcome_of, tower_order
from rig.view import flags
from rig.view.canvas import AMBER, BLACK, CENTRE, FAINT, GREEN, GREY, RED, RIGHT, WHITE, Canvas, Ink
from rig.view.game_hud import Audience, GameHud, draw_briefing, side_of
from rig.view.hud import MARGIN, lap_time, paints, slow_stamp, speed
from sim.channels import FLAGS, PHASES, SESSIONS, STATUSES
from sim.race.mode import RaceSpec
from sim.race.scoring import HudItem
from sim.spec import WorldSpec
from sim.vehicles.parts.spec import WheeledSpec

_WIDTH, _TOP, _LINE = 250, 86, 23
_TOWER_ROWS = 8
_LIGHTS = 3
_SESSION_AIMS = {"practice": ["Practice"], "qualifying": ["Qualifying: set your best lap"]}
_DARK: Ink = (48, 20, 22, 255)
_LIGHTS_OUT_S = 1.0  # for which the dark lamps stay up


class Line(NamedTuple):
    label: str
    figure: str
    ink: Ink = WHITE
    name: str = ""  # of the rival that it is about


def readings(race: RaceSpec, frame: Frame, units: Units, is_craft: bool = False) -> list[Line]:
    """Return the lines that the mode's items call for now."""
    car, cars = frame.own_standing(), frame.rule
    items = ("boost",) if car["session"] else race.mode.hud_items
    lines = [line for item in items for line in _item(item, race, car, cars, units)]
    if is_craft:  # Its own panel has the gauge, as BOOST or as HEAT.
        lines = [line for line in lines if line.label != "NITROUS"]
    classes = [driver.vehicle_class for driver in race.drivers]
    if len(set(classes)) > 1:
        in_class = classes.count(classes[frame.own])
        lines.insert(0, Line("IN CLASS", f"P{car['class_position']}/{in_class}"))
    return lines + [Line("PENALTY", f"+{car['penalty_s']:g} s", RED)] * bool(car["penalty_s"])


def _item(item: HudItem, race: RaceSpec, car: Values, cars: Table, units: Units) -> Iterator[Line]:
    score = _score(race, float(car["score"]), units)
    match item:
        case "laps" if race.laps:
            final = PHASES[car["phase"]] == "final-lap"
            yield Line("LAP", f"{max(car['race_lap'], 1)} / {race.laps}", AMBER if final else WHITE)
        case "gaps":
            yield from _gaps(race, car, cars)
        case "best-time":
            yield Line("BEST", score)
        case "drift-meter" | "score":
            yield Line("SCORE", score)
        case "inventory":
            yield Line("TAKEDOWNS", str(car["takedowns"]))
            if race.mode.toggles.guns:
                yield Line("AMMO", str(car["ammo"]), WHITE if car["ammo"] else RED)
        case "wreckage":
            yield Line("WRECKS", str(car["wrecks"]))
            yield Line(
                "SPEED BONUS", f"x{car['crash_multiplier']:.1f}" if car["crash_multiplier"] else "-"
            )
            yield Line("DAMAGE", score, AMBER)
        case "ramp" if car["ramp_speed_mps"]:
            ink = GREEN if car["speed_mps"] >= car["ramp_speed_mps"] else RED
            yield Line("DITCH NEEDS", " ".join(speed(car["ramp_speed_mps"], units)), ink)
        case "speed-trap":
            yield Line("LAST TRAP", " ".join(speed(float(car["trap_speed_mps"]), units)))
            yield Line("TOTAL", score)
        case "elimination":
            yield Line("CARS LEFT", str((cars["race_status"] <= STATUSES.index("finished")).sum()))
            yield Line("YOU ARE", "AT RISK", RED) if car["at_risk"] else Line("YOU ARE", "SAFE")
        case "points":
            yield Line("ROUND", f"{max(car['race_round'], 1)} / {race.mode.rounds}")
            yield Line("SCORE", score)
        case "lead-distance":
            figure = f"{car['score']:+.0f} of {race.mode.winning_lead_m:g} m"
            yield Line("LEAD", figure, RED if car["score"] < 0 else GREEN)
        case "launch" if car["reaction_s"]:
            label, ink = ("PERFECT", GREEN) if car["perfect_launch"] else ("REACTION", WHITE)
            yield Line(label, f"{car['reaction_s']:.3f} s", ink)
        case "boost":
            if car["nitrous_left"] and race.mode.toggles.nitrous:
                yield Line("NITROUS", f"{car['nitrous_left']:.0%}")
            if car["wake"] >= 0.01:
                yield Line("SLIPSTREAM", f"-{car['wake']:.0%} drag", GREEN)


def _gaps(race: RaceSpec, car: Values, cars: Table) -> Iterator[Line]:
    """A gap of zero is one that has not been timed yet."""
    places = cars["position"].tolist()
    for label, step in (("AHEAD", -1), ("BEHIND", 1)):
        if car["position"] + step in places:
            other = places.index(car["position"] + step)
            gap_s = cars["gap_ahead_s"][other] if step > 0 else car["gap_ahead_s"]
            if gap_s > 0 and cars["race_status"][other] <= STATUSES.index("finished"):
                yield Line(label, f"{gap_s:.2f} s", name=race.drivers[other].name)


def _score(race: RaceSpec, score: float, units: Units) -> str:
    if race.mode.rule.score_unit == "m/s":
        return " ".join(speed(score, units))
    return format_score(race.mode.scoring, score)


class RaceHud:
    def __init__(
        self, world: WorldSpec, race: RaceSpec, canvas: Canvas, audience: Audience
    ) -> None:
        self._race, self._audience = race, audience
        self._units: Units = "kmh"
        self._paints = paints(world)
        self._is_craft = [not isinstance(entry.car, WheeledSpec) for entry in world.entries]
        self._names = [canvas.fit(driver.name, 17, 122) for driver in race.drivers]
        self._games = GameHud(race.mode, audience) if race.mode.games else None
        self._has_briefing = bool(briefing(race.mode))
        self._objective = canvas.wrap(race.mode.objective, 15, _WIDTH - 24)

    def draw(self, canvas: Canvas, frame: Frame, units: Units) -> None:
        self._units = units
        left, car = canvas.width - MARGIN - _WIDTH, plain(frame.rule[frame.own])
        stamp = slow_stamp(frame, units, car["position"], car["session"])
        canvas.kept("standing", stamp, lambda: self._panels(canvas, frame, left))
        clock = lap_time(car["race_time_s"])
        if car["session"] or (self._race.mode.time_limit_s and not self._race.laps):
            clock = "{}:{:02d} left".format(*divmod(math.ceil(max(car["session_left_s"], 0)), 60))
        canvas.text(clock, left + _WIDTH - 12, _TOP + 25, 24, WHITE, RIGHT)
        flags.draw_flag(canvas, FLAGS[car["flag"]], left - flags.WIDTH - 10, _TOP + 26)
        if self._race.mode.start == "lights" and not car["session"]:
            _start_lights(canvas, car)
        status = STATUSES[car["race_status"]]
        if self._games:
            self._games.draw(canvas, frame, plain(frame.rows[frame.own]))
        if status != "running":
            place = f"  P{car['position']}" if len(self._names) > 1 else ""
            if place and car["penalty_s"] and PHASES[car["phase"]] == "finished":
                place += " so far"  # Those still running may finish within the penalty.
            outcome = outcome_of(self._race, frame.own, status, car)
            _call(canvas, outcome.upper() + place, WHITE if status == "finished" else RED)
        elif PHASES[car["phase"]] == "lobby" and self._race.mode.start == "lights":
            self._lobby(canvas, frame.own, car)
        elif car.get("drift_chain"):
            _call(canvas, f"+{car['drift_chain']:.0f}  x{car['drift_multiplier']:g}", AMBER)

    def _lobby(self, canvas: Canvas, own: int, car: Values) -> None:
        mode = self._race.mode
        if not self._audience.is_driving:
            _call(canvas, "Waiting for the start", WHITE, 28)
        elif self._has_briefing and not car["session"]:
            draw_briefing(canvas, mode, side_of(mode, self._race.drivers[own].team), self._audience)
        else:
            _call(canvas, "Press the throttle when you are ready", WHITE, 28)

    def _panels(self, canvas: Canvas, frame: Frame, left: float) -> None:
        top = self._standing(canvas, frame, left, _TOP)
        if len(self._names) > 1:
            self._tower(canvas, frame, left, top + 6)

    def _standing(self, canvas: Canvas, frame: Frame, left: float, top: float) -> float:
        lines = readings(self._race, frame, self._units, self._is_craft[frame.own])
        car = frame.rule[frame.own]
        right = left + _WIDTH - 12
        objective = _SESSION_AIMS.get(SESSIONS[car["session"]], self._objective)
        below = top + 52 + 17 * len(objective)
        height = below - top + _LINE * len(lines) + 4
        canvas.panel(left, top, _WIDTH, height)
        if len(self._names) > 1:
            canvas.text(f"P{car['position']}/{len(self._names)}", left + 12, top + 25, 30, AMBER)
        for index, text in enumerate(objective):
            canvas.text(text, left + 12, top + 54 + 17 * index, 15, GREY)
        for index, line in enumerate(lines):
            y = below + 10 + _LINE * index
            canvas.text(line.label, left + 12, y, 15, GREY)
            canvas.text(canvas.fit(line.name, 15, 96), left + 68, y, 15)
            canvas.text(line.figure, right, y, 20, line.ink, RIGHT)
        return top + height

    def _tower(self, canvas: Canvas, frame: Frame, left: float, top: float) -> None:
        order, standings = tower_order(frame, _TOWER_ROWS), frame.rule
        canvas.panel(left, top, _WIDTH, _LINE * len(order) + 10)
        for index, number in enumerate(order):
            row = plain(standings[number])
            place, status = row["position"], row["race_status"]
            y, is_out = top + 16 + _LINE * index, status > STATUSES.index("finished")
            if number == frame.own:
                canvas.bar(left + 4, y - 11, _WIDTH - 8, 22, FAINT)
            ink = GREY if is_out else AMBER if number == frame.own else WHITE
            if row.get("at_risk") and not is_out:
                ink = RED
            figure = _score(self._race, row["score"], self._units)
            is_police = self._race.mode.has_police and self._race.drivers[number].team
            if is_police and self._race.laps:
                figure = "police"
            elif is_out and (self._race.mode.rule.keeps_records or not row["score"]):
                figure = "busted" if STATUSES[status] == "busted" else "out"
            elif row["session"]:
                figure = lap_time(float(frame.bodies["best_lap_s"][number]))
            elif row["laps_down"]:
                figure = format_laps_down(row["laps_down"])
            elif not status and self._race.mode.rule.shows_gaps:
                figure = format_gap(place, row["gap_leader_s"])
            canvas.text(str(place), left + 30, y, 17, ink, RIGHT)
            canvas.bar(left + 36, y - 8, 5, 16, self._paints[number])
            canvas.text(self._names[number], left + 47, y, 17, ink)
            canvas.text(figure, left + _WIDTH - 12, y, 17, ink, RIGHT)


def _start_lights(canvas: Canvas, car: Values) -> None:
    phase = PHASES[car["phase"]]
    just_out = phase in ("racing", "final-lap") and car["race_time_s"] < _LIGHTS_OUT_S
    if phase in ("staging", "countdown") or just_out:
        canvas.panel(canvas.width / 2 - 114, 180, 228, 80, BLACK)
        for lamp in range(_LIGHTS):
            ink = RED if lamp < car["start_lights"] else _DARK
            canvas.dot(canvas.width / 2 + 72 * (lamp - 1), 220, 29, ink, sides=40)


def _call(canvas: Canvas, text: str, ink: Ink, size: float = 36) -> None:
    width = canvas.measure(text, size) + 40
    canvas.panel((canvas.width - width) / 2, 222, width, 50)
    canvas.text(text, canvas.width / 2, 247, size, ink, CENTRE)
