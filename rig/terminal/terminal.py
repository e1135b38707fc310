"""The terminal during a drive: plain lines, a live dashboard, and the keys that arm and disarm."""

import sys
import time
from contextlib import ExitStack
from typing import Self

from rig.protocol.drive_config import ScoredProgress
from rig.protocol.frame import layout_of
from rig.protocol.messages import Command
from rig.terminal.console import TerminalDisplay, TerminalKeys
from rig.terminal.dashboard import KEY_HELP, dashboard, describe_lap, status_line
from rig.text.standings import announcements, headline
from sim.compiler import progress as compile_progress
from sim.spec import WorldSpec

KEYS: dict[str, Command] = {
    "\n": "arm",
    "]": "arm-second",
    "[": "reset-second",
    " ": "disarm",
    "p": "pause",
    "r": "reset",
    "b": "flashback",
    "t": "tune",
    "q": "quit",
    "+": "feel-up",
    "=": "feel-up",
    "-": "feel-down",
    "f": "feel-next",
    "k": "marker",
    "y": "pedals-released",
    "g": "end-session",
    "1": "abs-down",
    "2": "abs-up",
    "3": "traction-down",
    "4": "traction-up",
    "5": "bias-back",
    "6": "bias-forward",
}
REDRAW_EVERY_S = 0.1
PLAIN_STATUS_EVERY_S = 5.0
NOTICE_FRESH_S = 6.0


def typed_commands(keyboard: TerminalKeys) -> list[Command]:
    typed = keyboard.read() or ""
    if " " in typed:
        return ["disarm"]
    # Several bytes at once are a paste or an escape sequence, and must not arm.
    return [KEYS[typed]] if typed in KEYS else []


class Terminal:
    """Writes to standard error alone, which leaves standard output to the summary."""

    def __init__(
        self, world: WorldSpec, key_help: str = KEY_HELP, players: tuple[int, ...] = (0,)
    ) -> None:
        self._world, self._key_help = world, key_help
        self._layout = layout_of(world, players)
        self._display, self._keyboard = TerminalDisplay(sys.stderr), TerminalKeys()
        self._stack = ExitStack()
        self._notice, self._noticed_s = "", 0.0
        self._drawn_s = time.monotonic()

    def __enter__(self) -> Self:
        self._stack.enter_context(self._display)
        return self

    def __exit__(self, *error: object) -> None:
        self._stack.close()

    @property
    def descriptors(self) -> list[int]:
        return self._keyboard.descriptors

    @property
    def fresh_notice(self) -> str:
        return self._notice if time.monotonic() - self._noticed_s < NOTICE_FRESH_S else ""

    def say(self, text: str) -> None:
        self._notice, self._noticed_s = text, time.monotonic()
        self._display.say(text)

    def watch(self, vehicle: int) -> None:
        """Show another vehicle from now on."""
        if vehicle != self._layout.own:
            self._layout = layout_of(self._world, (vehicle,))

    def show_compiling(self, what: str, share: float) -> None:
        if self._display.is_live:
            self._display.draw(compile_progress.describe(what, share) if share < 1 else "")
        elif not share:
            self._display.say(compile_progress.describe(what))

    def begin_drive(self, line: str) -> None:
        if line:
            self.say(line)
        self._drawn_s = time.monotonic()
        self._stack.enter_context(self._keyboard)

    def commands(self) -> list[Command]:
        return typed_commands(self._keyboard)

    def follow(self, before: ScoredProgress, now: ScoredProgress) -> None:
        if now.motor and now.motor != before.motor:
            self._display.say("Player 1: " * bool(now.second) + now.motor)
        if now.second and now.second.motor not in ("", before.second and before.second.motor):
            self._display.say(f"Player 2: {now.second.motor}")
        for number, lap in list(enumerate(now.laps, now.first_lap))[len(before.laps) :]:
            self._display.say(describe_lap(number, lap))
        if self._world.race and now.phase and now.frame:
            earlier = self._layout.decode(before.frame).own_standing() if before.frame else None
            standing = self._layout.decode(now.frame).own_standing()
            for line in announcements(self._world.race, earlier, standing):
                self.say(line)
        every_s = REDRAW_EVERY_S if self._display.is_live else PLAIN_STATUS_EVERY_S
        if now.frame and time.monotonic() - self._drawn_s >= 0.9 * every_s:
            self._drawn_s = time.monotonic()
            frame = self._layout.decode(now.frame)
            if self._display.is_live:
                self._display.draw(dashboard(self._world, frame, self._key_help))
            else:
                race = self._world.race
                in_race = f"  {headline(race, frame.own_standing())}" if race else ""
                self._display.say(status_line(self._world, frame) + in_race)
