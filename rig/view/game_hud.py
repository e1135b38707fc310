"""The games' instruments: items, damage, charges, heat, the scoreboard, the combo, and calls."""

import math
from typing import NamedTuple

import numpy as np

from rig.protocol.frame import HOST, Frame, Values
from rig.protocol.messages import Setup
from rig.text.briefing import (
    EVENT_CALLS,
    ITEM_EFFECTS,
    TRICK_CALLS,
    Tone,
    briefing,
    for_second_player,
)
from rig.view.canvas import AMBER, BLUE, CENTRE, FAINT, GREEN, GREY, RED, RIGHT, WHITE, Canvas, Ink
from rig.view.object_models import ITEM_COLOURS
from rig.view.stopwatch import Stopwatch
from sim.channels import EVENTS, ITEMS, OBJECT_KINDS, TRICKS
from sim.race.mode import Mode
from sim.race.sides import TEAM_PAINTS

TEAM_NAMES = ("BLUE", "ORANGE")
_TEAM_INKS: list[Ink] = [(red, green, blue, 255) for red, green, blue in TEAM_PAINTS]
_ITEM_INKS: dict[str, Ink] = {
    item: (round(255 * red), round(255 * green), round(255 * blue), 255)
    for item, (red, green, blue) in ITEM_COLOURS.items()
}
_TONES: dict[Tone, Ink] = {"good": GREEN, "bad": RED, "plain": WHITE}
_WIDTH, _ABOVE_DASH = 270, 118
_MOST_ABOVE_DASH = 2  # More would hide the road, so the rest stand above the map.
_ABOVE_MAP, _MARGIN = 192, 16
_CALL_S, _MOST_HEAT, _MOST_CHARGES = 1.6, 5, 3
_BALL_IN_VIEW_RAD = 0.62
_BRIEFING_WIDTH = 560


class Audience(NamedTuple):
    """Whom the mode's prompts are for."""

    is_driving: bool = True  # and not watching a replay or another's race
    is_second: bool = False  # of a split screen, with other keys
    button_advice: str = ""

    @classmethod
    def of(cls, setup: Setup, player: int = HOST) -> "Audience":
        advice = setup.button_advice[player] if player < len(setup.button_advice) else ""
        return cls(not setup.replay, player != HOST, advice)

    def worded(self, text: str) -> str:
        return for_second_player(text) if self.is_second else text


def draw_briefing(canvas: Canvas, mode: Mode, side: str, audience: Audience) -> None:
    """Explain the mode on one screen, in the lobby."""
    texts = [*briefing(mode), *filter(None, [audience.button_advice])]
    paragraphs = [canvas.wrap(audience.worded(text), 17, _BRIEFING_WIDTH - 40) for text in texts]
    items = list(ITEM_EFFECTS.items()) * mode.toggles.pick_ups
    height = 122 + sum(21 * len(lines) + 8 for lines in paragraphs) + 11 * len(items)
    left, y = (canvas.width - _BRIEFING_WIDTH) / 2 + 24, max((canvas.height - height) / 2 - 30, 8)
    canvas.panel(left, y, _BRIEFING_WIDTH, height, (10, 13, 20, 240))
    canvas.text(mode.id.replace("-", " ").upper(), left + 20, y + 28, 28, AMBER)
    canvas.text(side, left + _BRIEFING_WIDTH - 20, y + 28, 19, WHITE, RIGHT)
    canvas.text(canvas.fit(mode.objective, 19, _BRIEFING_WIDTH - 40), left + 20, y + 58, 19)
    y += 88
    for text, lines in zip(texts, paragraphs, strict=True):
        for line in lines:
            canvas.text(line, left + 20, y, 17, WHITE if text == audience.button_advice else GREY)
            y += 21
        y += 8
    for index, (item, effect) in enumerate(items):
        x, row_y = left + 20 + 265 * (index % 2), y + 22 * (index // 2)
        canvas.text(item.upper(), x, row_y, 16, _ITEM_INKS[item])
        canvas.text(effect, x + 66, row_y, 16, GREY)
    ready = "Press the throttle when you are ready"
    canvas.text(ready, left + _BRIEFING_WIDTH / 2, y + 11 * len(items) + 10, 21, WHITE, CENTRE)


def side_of(mode: Mode, team: int) -> str:
    if mode.has_police:
        return "You are the police" if team else "You are wanted"
    return f"You are {TEAM_NAMES[team].lower()}" if mode.grid == "teams" else ""


def _meter(canvas: Canvas, middle: float, top: float, label: str, share: float, ink: Ink) -> None:
    left = middle - _WIDTH / 2
    canvas.text(label, left + 12, top, 14, GREY)
    canvas.bar(left + 82, top - 5, _WIDTH - 94, 10, FAINT)
    canvas.bar(left + 82, top - 5, (_WIDTH - 94) * min(max(share, 0.0), 1.0), 10, ink)


def _panel(canvas: Canvas, middle: float, top: float, height: float) -> float:
    canvas.panel(middle - _WIDTH / 2, top, _WIDTH, height)
    return middle - _WIDTH / 2


def _damage(canvas: Canvas, middle: float, car: Values, bottom: float) -> float:
    """This and the next five stand above the dash. Each returns the height that it took."""
    _panel(canvas, middle, bottom - 24, 24)
    health = car["health"]
    label, ink = "HEALTH", GREEN if health > 0.6 else AMBER if health > 0.3 else RED
    if car["shield_s"] > 0.1:
        label, ink = "SHIELD", _ITEM_INKS["shield"]
    _meter(canvas, middle, bottom - 12, "PUNCTURE" if car["puncture_s"] else label, health, ink)
    return 24


def _inventory(canvas: Canvas, middle: float, car: Values, bottom: float) -> float:
    left = _panel(canvas, middle, bottom - 44, 44)
    if not car["items"][0]:
        canvas.text("no item", left + 61, bottom - 22, 16, GREY, CENTRE)
    for place, number in enumerate(car["items"]):
        x, width = (left + 6, 110) if place == 0 else (left + 48 + 73 * place, 69)
        ink = _ITEM_INKS.get(ITEMS[number], FAINT)
        canvas.outline(x, bottom - 38, width, 32, 3 if place == 0 else 1, ink)
        if number:
            canvas.text(
                ITEMS[number].upper(), x + width / 2, bottom - 22, 15 if place else 22, ink, CENTRE
            )
    return 44


def _power_play(canvas: Canvas, middle: float, car: Values, bottom: float) -> float:
    left = _panel(canvas, middle, bottom - 46, 46)
    for place in range(_MOST_CHARGES):
        share = min(max(car["charge"] - place, 0.0), 1.0)
        canvas.bar(left + 10 + 85 * place, bottom - 16, 80, 10, FAINT)
        canvas.bar(
            left + 10 + 85 * place, bottom - 16, 80 * share, 10, BLUE if share == 1 else GREY
        )
    text, ink = "Drift, draft or jump to charge", GREY
    if car["hazard_victims"]:
        text, ink = f"FIRE NOW: {car['hazard_victims']} in range", GREEN
    elif car["charge"] >= 1:
        text, ink = "Charged: no rival at a hazard", WHITE
    canvas.text(text, middle, bottom - 31, 17, ink, CENTRE)
    return 46


def _combo(canvas: Canvas, middle: float, car: Values, bottom: float) -> float:
    if not car["combo_multiplier"]:
        return 0
    _panel(canvas, middle, bottom - 60, 60)
    figure = f"{car['combo_points']:.0f}  x{car['combo_multiplier']}"
    canvas.text(figure, middle, bottom - 39, 32, AMBER, CENTRE)
    _meter(canvas, middle, bottom - 13, "COMBO", car["combo_left"], AMBER)
    return 60


def _heat(canvas: Canvas, middle: float, car: Values, bottom: float) -> float:
    left, is_police = _panel(canvas, middle, bottom - 68, 68), car["team"] == 1
    canvas.text("HEAT", left + 12, bottom - 54, 14, GREY)
    for level in range(_MOST_HEAT):
        canvas.dot(
            left + 89 + 17 * level, bottom - 54, 7, RED if level + 1 <= car["heat"] else FAINT
        )
    if gap_m := car["chase_gap_m"]:
        place = f"{abs(gap_m):.0f} m {'ahead' if gap_m > 0 else 'behind'}"
        canvas.text(place, left + _WIDTH - 10, bottom - 54, 15, WHITE, RIGHT)
    _meter(canvas, middle, bottom - 33, "ESCAPE", car["escape"], RED if is_police else GREEN)
    _meter(canvas, middle, bottom - 14, "BUSTED", car["arrest"], GREEN if is_police else RED)
    return 68


def _scoreboard(canvas: Canvas, middle: float, car: Values, bottom: float) -> float:
    left, own = _panel(canvas, middle, bottom - 44, 44), car["team"]
    for team, x in enumerate((left + 66, left + _WIDTH - 66)):
        goals = car["goals_for" if team == own else "goals_against"]
        canvas.panel(x - 62, bottom - 40, 124, 36, _TEAM_INKS[team])
        canvas.text(
            f"{'YOU' if team == own else 'THEM'}  {goals}", x, bottom - 22, 26, WHITE, CENTRE
        )
    return 44


def _pile_up(canvas: Canvas, middle: float, crashed_s: float, bottom: float) -> float:
    from sim.race.games.junction import PILES_UP_FOR_S  # Other modes load none of that game.

    left_s = max(PILES_UP_FOR_S - crashed_s, 0.0)
    _panel(canvas, middle, bottom - 52, 52)
    canvas.text(f"Wrecks count for {left_s:.1f} s", middle, bottom - 34, 22, AMBER, CENTRE)
    _meter(canvas, middle, bottom - 13, "PILE-UP", left_s / PILES_UP_FOR_S, AMBER)
    return 52


def _point_to_ball(canvas: Canvas, frame: Frame, car: Values) -> None:
    balls = frame.objects["position_m"][frame.objects["kind"] == OBJECT_KINDS.index("ball")]
    for east_m, north_m in (balls[:, :2] - np.array([car["x_m"], car["y_m"]])).tolist():
        bearing_rad = math.remainder(math.atan2(north_m, east_m) - car["yaw_rad"], math.tau)
        if abs(bearing_rad) > _BALL_IN_VIEW_RAD:
            x = canvas.width / 2 - 300 * math.sin(bearing_rad)
            y = canvas.height / 2 - 130 * math.cos(bearing_rad)
            canvas.arc(x, y, 32, -90 - math.degrees(bearing_rad), AMBER)
            canvas.dot(x, y, 20, WHITE, sides=24)
            canvas.text(f"{math.hypot(east_m, north_m):.0f}", x, y, 18, (10, 12, 16, 255), CENTRE)


class GameHud:
    def __init__(self, mode: Mode, audience: Audience) -> None:
        self._audience = audience
        stacked = {
            "damage": _damage,
            "inventory": _inventory if mode.toggles.pick_ups else None,
            "power-play": _power_play,
            "heat": _heat,
            "combo": _combo,
            "scoreboard": _scoreboard,
        }
        self._stack = [draw for item, draw in stacked.items() if draw and item in mode.hud_items]
        self._has_ball = "scoreboard" in mode.hud_items
        self._crash = Stopwatch() if "wreckage" in mode.hud_items else None
        self._counts: tuple[int, int, int] | None = None
        self._call: tuple[str, Tone] | None = None
        self._called_s = 0.0

    def draw(self, canvas: Canvas, frame: Frame, car: Values) -> None:
        bottom = canvas.height - _ABOVE_DASH - 40 * bool(frame.rig["ghost"])
        for draw in self._stack[:_MOST_ABOVE_DASH]:
            bottom -= draw(canvas, canvas.width / 2, car, bottom) + 4
        if self._crash:
            is_piling_up = car["wrecks"] > 0 and not car["race_status"]
            crashed_s = self._crash.read(frame.own, car["race_time_s"], is_piling_up)
            if crashed_s is not None:
                bottom -= _pile_up(canvas, canvas.width / 2, crashed_s, bottom) + 4
        aside = canvas.height - _ABOVE_MAP
        for draw in self._stack[_MOST_ABOVE_DASH:]:
            aside -= draw(canvas, _MARGIN + _WIDTH / 2, car, aside) + 4
        if self._has_ball:
            _point_to_ball(canvas, frame, car)
        if call := self._newest_call(frame, car):  # Down here it hides none of the road ahead.
            width = canvas.measure(call[0], 30) + 32
            canvas.panel((canvas.width - width) / 2, bottom - 44, width, 44)
            canvas.text(call[0], canvas.width / 2, bottom - 22, 30, call[1], CENTRE)

    def _newest_call(self, frame: Frame, car: Values) -> tuple[str, Ink] | None:
        """Return what to announce now: the newest event or trick, for a moment."""
        time_s, before = float(frame.rig["time_s"]), self._counts
        self._counts = frame.own, car["events"], car["tricks"]
        if before and before[0] == frame.own:
            told = EVENT_CALLS.get(EVENTS[car["event"]]) if car["events"] > before[1] else None
            told = TRICK_CALLS.get(TRICKS[car["trick"]]) if car["tricks"] > before[2] else told
            if told and not (self._crash and told is EVENT_CALLS["hit"]):  # by its own blast
                self._call, self._called_s = told, time_s
        if car["blast_ready"] and self._audience.is_driving:
            return self._audience.worded("FIRE (Z) TO BLOW UP"), AMBER
        if self._call and 0.0 <= time_s - self._called_s < _CALL_S:
            return self._call[0], _TONES[self._call[1]]
        return None
