"""What every command that runs at a terminal needs: its keys, a place to draw, and signals."""

import os
import select
import signal
import sys
import termios
import tty
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import FrameType
from typing import Any, Self, TextIO

from rich.console import Console, RenderableType
from rich.live import Live
from rich.text import Text

ESCAPE = "\x1b"


class TerminalKeys:
    """Keys as they are pressed, for as long as the command is in the terminal's foreground."""

    def __init__(self) -> None:
        self.descriptors: list[int] = []  # to wait on; empty while there is no keyboard
        self._stack = ExitStack()
        self._resumed = False

    def __enter__(self) -> Self:
        if has_keyboard():
            self._stack.callback(_restore, termios.tcgetattr(0))
            self._stack.enter_context(handling(self._resume, signal.SIGCONT))
            self._take()
        return self

    def __exit__(self, *error: object) -> None:
        self._stack.close()

    def read(self) -> str | None:
        """Return what has been typed, in lower case, or None once when the terminal closes.

        A return from Ctrl-Z reads as Escape, since hands may be anywhere by then.
        """
        if self._resumed:
            self._resumed = False
            return ESCAPE
        if not (self.descriptors and select.select(self.descriptors, [], [], 0)[0]):
            return ""
        with suppress(OSError):
            if typed := os.read(0, 256):
                return typed.decode(errors="replace").lower().replace("\r", "\n")
        self.descriptors = []
        return None

    def forget_typed(self) -> None:
        if self.descriptors:
            with suppress(termios.error):
                termios.tcflush(0, termios.TCIFLUSH)

    def _resume(self, number: int, frame: FrameType | None) -> None:
        self._resumed = True
        self._take()  # The shell has put its own settings back, under which keys wait for Enter.

    def _take(self) -> None:
        self.descriptors = []
        if has_keyboard():
            tty.setcbreak(0, termios.TCSAFLUSH)  # A key that was typed ahead must not arm.
            self.descriptors = [0]


class _SteadyConsole(Console):
    def on_broken_pipe(self) -> None:
        self.quiet = True  # rich would exit, and take the run and its results along.


class TerminalDisplay:
    """Lines that scroll up, above a part that is drawn afresh. A pipe gets the lines alone.

    It draws only when told to: a thread that drew by itself would delay the ticks.
    """

    def __init__(self, stream: TextIO) -> None:
        self.console = _SteadyConsole(file=stream, markup=False, highlight=False, emoji=False)
        self._live = Live(
            console=self.console,
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )

    def __enter__(self) -> Self:
        if self.console.is_interactive:
            self._live.start()
        return self

    def __exit__(self, *error: object) -> None:
        with suppress(OSError):  # Here and below, the terminal may have been closed.
            self._live.stop()

    @property
    def is_live(self) -> bool:
        return self._live.is_started

    def say(self, line: str | Text) -> None:
        with suppress(OSError):
            text = printable(line) if isinstance(line, str) else line
            self.console.print(text, soft_wrap=not self.is_live)

    def draw(self, picture: RenderableType) -> None:
        if self.is_live:
            with suppress(OSError):
                self._live.update(picture, refresh=True)


def has_keyboard() -> bool:
    with suppress(OSError):
        return bool(sys.stdin) and os.tcgetpgrp(0) == os.getpgrp()
    return False


def printable(text: str) -> str:
    """A device chooses its own name, and could put escape sequences in it."""
    return "".join(letter if letter.isprintable() or letter == "\n" else "?" for letter in text)


@contextmanager
def handling(handler: Callable[[int, FrameType | None], object], *numbers: int) -> Iterator[None]:
    with ExitStack() as stack:
        for number in numbers:
            stack.callback(signal.signal, number, signal.signal(number, handler))
        yield


@contextmanager
def signals_interrupt() -> Iterator[None]:
    """Leave as on Ctrl-C whatever the signal, so that devices and the terminal are put back."""
    with handling(signal.default_int_handler, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
        yield


def _restore(saved: list[Any]) -> None:
    if has_keyboard():
        with suppress(termios.error):
            termios.tcsetattr(0, termios.TCSAFLUSH, saved)
