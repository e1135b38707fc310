"""The loop's side of the menus: whether one is open, and what the wheel does in it."""

import math
from collections.abc import Set

from calibration.controls.mapper import RigInputs
from rig.protocol.drive_config import MenuStart
from rig.protocol.menu_page import MenuEvent
from sim.channels import FRAME_HZ

# A driver who is still racing when the results come up must not choose anything by it.
SETTLING_FRAMES = FRAME_HZ // 2
REPEAT_FRAMES = FRAME_HZ * 2 // 3
QUICK_REPEAT_FRAMES, QUICK_LEVEL = FRAME_HZ // 10, 3.0  # for the rim, turned three times as far
TURN_RAD = math.radians(30)
PRESS_TRAVEL = 0.5
RELEASE_SHARE = 0.5  # of the turn or the travel that counts as a press


class MenuInput:
    def __init__(self, start: MenuStart) -> None:
        self.enabled = start != "none"
        self.is_open = False
        self.events: list[MenuEvent] = []  # for the caller to take
        self._open_frames = 0
        self._at_rest: set[MenuEvent] = set()
        self._repeat_at: dict[MenuEvent, int] = {}
        self._ended = False
        if start == "open":
            self.toggle()

    def toggle(self) -> None:
        """Open the menu, or go back in it."""
        if self.is_open:
            self.events.append("back")
        else:
            self._open("open")

    def show_results(self) -> None:
        if not self._ended:
            self._ended = True
            self._open("results")

    def close(self) -> None:
        self.is_open = self._ended and self.enabled

    def next_frame(self, inputs: RigInputs, actions: Set[str]) -> None:
        if not self.is_open:
            return
        self._open_frames += 1
        if self._open_frames < SETTLING_FRAMES:
            return
        turn = (inputs.steer_rad or 0.0) / TURN_RAD
        self._follow("up", "shift_down" in actions)
        self._follow("down", "shift_up" in actions)
        self._follow("left", turn)
        self._follow("right", -turn)
        self._follow("choose", inputs.throttle / PRESS_TRAVEL)
        self._follow("back", inputs.brake / PRESS_TRAVEL)

    def _open(self, event: MenuEvent) -> None:
        self.is_open, self._open_frames = True, 0
        self._at_rest.clear()
        self._repeat_at.clear()
        self.events.append(event)

    def _follow(self, event: MenuEvent, level: float) -> None:
        """A control counts on reaching 1, and only once it has been seen at rest."""
        if level < RELEASE_SHARE:
            self._at_rest.add(event)
            self._repeat_at.pop(event, None)
        elif level >= 1 and (
            event in self._at_rest or self._open_frames >= self._repeat_at.get(event, math.inf)
        ):
            self._at_rest.discard(event)
            self.events.append(event)
            if event not in ("choose", "back"):
                is_quick = level >= QUICK_LEVEL and event in self._repeat_at
                wait = QUICK_REPEAT_FRAMES if is_quick else REPEAT_FRAMES
                self._repeat_at[event] = self._open_frames + wait
