"""The pit crew's game: a marker runs to the middle of a bar, which is the moment to press."""

from collections.abc import Callable

from rig.protocol.frame import Values
from rig.view.canvas import AMBER, CENTRE, FAINT, GREEN, GREY, RED, RIGHT, WHITE, Canvas
from rig.view.stopwatch import Stopwatch
from sim.channels import PIT_PRESSES, PIT_TASKS
from sim.physics.pit_crew import GOOD_WITHIN_S, PERFECT_WITHIN_S

_WIDTH, _TOP, _UNITS_PER_S = 400, 282, 300
_VERDICT_INKS = {"perfect": GREEN, "good": AMBER, "fumbled": RED}
_TOLD_FOR_S, _WORTH_TELLING_S = 4.0, 0.1


class StopTimer:
    """A stop's whole time, and what the driver's presses made of the crew's own."""

    def __init__(self) -> None:
        self._watch = Stopwatch()
        self._by_crew_s = self._whole_s = self._seen_s = 0.0
        self._served = (0, 0)  # the vehicle, and its count of stops once this one is done

    def line(self, own: int, time_s: float, car: Values) -> str:
        """Return what to say during a stop and just after it. It needs every drawn frame."""
        left_s = car["pit_left_s"]
        elapsed_s = self._watch.read(own, time_s, left_s > 0)
        if elapsed_s is not None:
            self._whole_s, self._seen_s = elapsed_s + left_s, time_s
            self._served = own, car["pit_stops"] + 1
            if not car["pit_press"]:
                self._by_crew_s = self._whole_s
            return f"PIT STOP  {left_s:.1f} s left of {self._whole_s:.1f}"
        if left_s > 0:
            return f"PIT STOP  {left_s:.1f} s left"
        is_fresh = self._whole_s and 0.0 <= time_s - self._seen_s < _TOLD_FOR_S
        if not (is_fresh and self._served == (own, car["pit_stops"])):
            return ""
        saved_s = self._by_crew_s - self._whole_s
        share = f": you {'saved' if saved_s > 0 else 'lost'} {abs(saved_s):.1f} s"
        return f"GO!  The stop took {self._whole_s:.1f} s" + share * (
            abs(saved_s) >= _WORTH_TELLING_S
        )


def draw_pit_crew(canvas: Canvas, car: Values, worded: Callable[[str], str]) -> None:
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
    hint = worded("Fire (Z) on the green, or leave it to the crew")
    canvas.text(hint, middle, _TOP + 81, 16, GREY, CENTRE)
