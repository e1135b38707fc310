"""The terminal during a drive: plain lines, a live dashboard, and the keys that arm and disarm."""

import os
import select
import signal
import sys
import termios
import time
import tty
from contextlib import ExitStack, suppress
from typing import Self

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner

from rig.loop.dashboard import KEY_HELP, dashboard, describe_lap, status_line
from rig.loop.frame import decode
from rig.loop.messages import Command
from rig.loop.plan import Progress
from rig.racing.standings import announcements, headline
from sim.spec import WorldSpec

KEYS: dict[str, Command] = {
    "\n": "arm",
    "\r": "arm",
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
}
REDRAW_EVERY_S = 0.1
PLAIN_STATUS_EVERY_S = 5.0
NOTICE_FRESH_S = 6.0


class _SteadyConsole(Console):
    def on_broken_pipe(self) -> None:
        self.quiet = True  # rich would exit, and take the drive and its summary along.


class Terminal:
    """Writes to standard error alone, which leaves standard output to the summary."""

    def __init__(self, world: WorldSpec, key_help: str = KEY_HELP) -> None:
        self.descriptors: list[int] = []
        self._world, self._key_help = world, key_help
        self._console = _SteadyConsole(stderr=True, markup=False, highlight=False, emoji=False)
        self._live = Live(
            console=self._console, auto_refresh=False, transient=True, redirect_stdout=False
        )
        self._stack = ExitStack()
        self._spinner: Spinner | None = None
        self._notice, self._noticed_s = "", 0.0
        self._drawn_s = time.monotonic()

    def __enter__(self) -> Self:
        if self._console.is_interactive:
            self._stack.enter_context(self._live)
        return self

    def __exit__(self, *error: object) -> None:
        with suppress(OSError, termios.error):  # The terminal may have been closed.
            self._stack.close()

    @property
    def fresh_notice(self) -> str:
        return self._notice if time.monotonic() - self._noticed_s < NOTICE_FRESH_S else ""

    def say(self, text: str) -> None:
        self._notice, self._noticed_s = text, time.monotonic()
        self._print(text)

    def show_wait(self, text: str) -> None:
        if self._spinner is None:
            self._spinner = Spinner("dots", text)
            if not self._live.is_started:
                self._print(text)
        if self._live.is_started:
            self._live.update(self._spinner, refresh=True)

    def begin_drive(self, line: str) -> None:
        if line:
            self.say(line)
        self._drawn_s = time.monotonic()
        if sys.stdin and sys.stdin.isatty() and _is_in_foreground():
            saved = termios.tcgetattr(0)
            self._stack.callback(_restore, saved)
            before = signal.signal(signal.SIGCONT, lambda *_: self._take_keyboard())
            self._stack.callback(signal.signal, signal.SIGCONT, before)
            self._take_keyboard()

    def commands(self) -> list[Command]:
        if not (self.descriptors and select.select(self.descriptors, [], [], 0)[0]):
            return []
        try:
            typed = os.read(0, 256).decode(errors="ignore").lower()
        except OSError:
            typed = ""
        if not typed:
            self.descriptors = []
        if " " in typed:
            return ["disarm"]
        # Several bytes at once are a paste or an escape sequence, and must not arm.
        return [KEYS[typed]] if typed in KEYS else []

    def follow(self, before: Progress, now: Progress) -> None:
        if now.motor and now.motor != before.motor:
            self._print(now.motor)
        for number, lap in list(enumerate(now.laps, 1))[len(before.laps) :]:
            self._print(describe_lap(number, lap))
        if self._world.race and now.phase and now.frame:
            count = len(self._world.entries)
            rows = [
                decode(each.frame, count).cars[0] if each.frame else None for each in (before, now)
            ]
            for line in announcements(self._world.race, *rows):
                self.say(line)
        every_s = REDRAW_EVERY_S if self._live.is_started else PLAIN_STATUS_EVERY_S
        if now.frame and time.monotonic() - self._drawn_s >= 0.9 * every_s:
            self._drawn_s = time.monotonic()
            frame = decode(now.frame, len(self._world.entries))
            if self._live.is_started:
                with suppress(OSError):
                    self._live.update(dashboard(self._world, frame, self._key_help), refresh=True)
            else:
                race = self._world.race
                standing = f"  {headline(race, frame.cars[0])}" if race else ""
                self._print(status_line(frame) + standing)

    def _take_keyboard(self) -> None:
        self.descriptors = []
        if _is_in_foreground():
            tty.setcbreak(0, termios.TCSAFLUSH)  # An Enter that was typed ahead must not arm.
            self.descriptors = [0]

    def _print(self, text: str) -> None:
        with suppress(OSError):
            self._console.print(text, soft_wrap=True)


def _is_in_foreground() -> bool:
    try:
        return os.tcgetpgrp(0) == os.getpgrp()
    except OSError:
        return False


def _restore(saved: list[int | list[bytes | int]]) -> None:
    if _is_in_foreground():
        termios.tcsetattr(0, termios.TCSAFLUSH, saved)
