"""The pit crew's game: a marker runs to the middle of a bar, which is the moment to press."""

from rig.protocol.frame import Values
from rig.view.canvas import AMBER, CENTRE, FAINT, GREEN, GREY, RED, RIGHT, WHITE, Canvas
from sim.channels import PIT_PRESSES, PIT_TASKS
from sim.physics.pit_crew import GOOD_WITHIN_S, PERFECT_WITHIN_S

_WIDTH, _TOP, _UNITS_PER_S = 400, 282, 300
_VERDICT_INKS = {"perfect": GREEN, "good": AMBER, "fumbled": RED}


def draw_pit_crew(canvas: Canvas, car: Values) -> None:
    middle, left = canvas.width / 2, (canvas.width - _WIDTH) / 2
    canvas.panel(left, _TOP, _WIDTH, 96)
    canvas.text(PIT_TASKS[car["pit_task"]].upper(), left + 16, _TOP + 22, 26)
    if (verdict := PIT_PRESSES[car["pit_press"]]) in _VERDICT_INKS:
        canvas.text(
            f"last press: {verdict}",
            left + _WIDTH - 16,
            _TOP + 22,
            20,
            _VERDICT_INKS[verdict],
            RIGHT,
        )
    reach = _WIDTH / 2 - 16
    for half, ink in (
        (reach, FAINT),
        (GOOD_WITHIN_S * _UNITS_PER_S, AMBER),
        (PERFECT_WITHIN_S * _UNITS_PER_S, GREEN),
    ):
        canvas.bar(middle - half, _TOP + 44, 2 * half, 18, ink)
    canvas.bar(middle - min(car["pit_cue_s"] * _UNITS_PER_S, reach) - 3, _TOP + 38, 6, 30, WHITE)
    hint = "Fire (Z) on the green, or leave it to the crew"
    canvas.text(hint, middle, _TOP + 81, 16, GREY, CENTRE)
