"""What is shown whether or not there is a world to draw: the motor's state, banners and help."""

from collections.abc import Sequence
from typing import NamedTuple

from rig.view import menu
from rig.view.canvas import AMBER, BLACK, CENTRE, GREEN, GREY, RED, WHITE, Canvas, Ink
from rig.view.hud import MARGIN


class Badge(NamedTuple):
    title: str
    hint: str
    ground: Ink
    lettering: Ink
    framed: bool  # the whole screen gets a border, which shows from the corner of the eye


_SLATE: Ink = (52, 58, 70, 255)
BADGES = {
    "no motor": Badge("NO MOTOR", "driving without force", _SLATE, WHITE, False),
    "disarmed": Badge("MOTOR DISARMED", "Enter arms it", _SLATE, WHITE, False),
    "ramping": Badge("MOTOR ARMING", "Space disarms it", AMBER, BLACK, True),
    "live": Badge("MOTOR LIVE", "Space disarms it", GREEN, BLACK, True),
    "faulted": Badge("MOTOR FAULT", "force is off", RED, WHITE, True),
    "unknown": Badge("MOTOR UNKNOWN", "no word from the loop; Space disarms", AMBER, BLACK, True),
}
_HELD = Badge("MOTOR ARMED", "slack until you resume; Space disarms", AMBER, BLACK, True)


def badge_for(state: str, *, paused: bool, in_menu: bool) -> Badge:
    if state == "ramping" and (paused or in_menu):
        return _HELD
    if state == "disarmed" and in_menu:
        return BADGES[state]._replace(hint="arm it once you are driving")
    return BADGES[state]


def motor(
    canvas: Canvas, state: str, in_menu: bool, paused: bool = False, arming_key: str = "Enter"
) -> None:
    badge, left = badge_for(state, paused=paused, in_menu=in_menu), canvas.width - MARGIN - 250
    if badge.framed:
        canvas.outline(0, 0, canvas.width, canvas.height, max(4, 2 / canvas.scale), badge.ground)
    canvas.panel(left, MARGIN, 250, 62, badge.ground)
    canvas.text(badge.title, left + 125, MARGIN + 22, 25, badge.lettering, CENTRE)
    canvas.text(
        badge.hint.replace("Enter", arming_key),
        left + 125,
        MARGIN + 47,
        14,
        badge.lettering,
        CENTRE,
    )


def banner(canvas: Canvas, text: str, in_menu: bool) -> None:
    lines = canvas.wrap(text[:400], 20, 520)
    middle, top = canvas.width / 2, 108.0
    if in_menu:
        middle, top = middle + menu.WIDTH / 2 + 8, canvas.height - MARGIN - 24 * len(lines) - 14
    width = max((canvas.measure(line, 20) for line in lines), default=0) + 32
    canvas.panel(middle - width / 2, top, width, 24 * len(lines) + 14, AMBER)
    for index, line in enumerate(lines):
        canvas.text(line, middle, top + 19 + 24 * index, 20, BLACK, CENTRE)


def headline(canvas: Canvas, text: str) -> None:
    width = canvas.measure(text, 44) + 64
    canvas.panel((canvas.width - width) / 2, canvas.height * 0.42 - 38, width, 76)
    canvas.text(text, canvas.width / 2, canvas.height * 0.42, 44, WHITE, CENTRE)


def key_help(canvas: Canvas, rows: Sequence[tuple[str, str]]) -> None:
    widest = max(canvas.measure(effect, 16) for _, effect in rows)
    canvas.panel(MARGIN, 180, widest + 134, 22 * len(rows) + 16)
    for index, (keys, effect) in enumerate(rows):
        canvas.text(keys, MARGIN + 12, 199 + 22 * index, 16)
        canvas.text(effect, MARGIN + 122, 199 + 22 * index, 16, GREY)
