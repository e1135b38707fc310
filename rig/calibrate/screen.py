"""Calibration's screen: results scroll up, while the prompt and its live bars stay below them."""

import os
import select
import sys
import termios
import time
import tty
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Self, TextIO

from rich.console import Console, Group
from rich.live import Live
from rich.panel import Panel
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from calibration.guided.desk import BACK, ENTER, KEEP_CLEAR, QUIT, REDO, SKIP, Bar, Prompt

ESCAPE = "\x1b"
WIDEST = 100
EVERYWHERE = ((SKIP, "skip"), (REDO, "redo"), (BACK, "back"), (QUIT, "quit without saving"))


class Screen:
    """A Console. Without a terminal it prints plain lines and reads no keys."""

    def __init__(self, stream: TextIO, pause_per_draw_s: float = 0.0) -> None:
        self._console = Console(file=stream, markup=False, highlight=False, emoji=False)
        self._live = Live(
            console=self._console,
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._pause_per_draw_s = pause_per_draw_s
        self._stack = ExitStack()
        self._has_keyboard = False
        self._typed: deque[str] = deque()
        self._title, self._prompt, self._note = "", Prompt("", "", ""), ""

    def __enter__(self) -> Self:
        if has_keyboard():
            self._stack.callback(termios.tcsetattr, 0, termios.TCSAFLUSH, termios.tcgetattr(0))
            tty.setcbreak(0)
            self._has_keyboard = True
        if self._console.is_interactive:
            self._stack.enter_context(self._live)
        return self

    def __exit__(self, *error: object) -> None:
        with suppress(OSError, termios.error):  # The terminal may have been closed.
            self._stack.close()

    def ask(self, title: str, prompt: Prompt) -> None:
        if self._has_keyboard and prompt.verb != KEEP_CLEAR:
            termios.tcflush(0, termios.TCIFLUSH)
            self._typed.clear()
        self._title, self._prompt, self._note = title, prompt, ""
        if self._live.is_started:
            self._live.update(self._panel([]), refresh=True)
        else:
            keys = "".join(f"  [{_key_name(key)}] {use}" for key, use in prompt.keys)
            self.tell(f"> {title}: {prompt.text}{keys}")

    def tell(self, line: str) -> None:
        self._console.print(printable(line), soft_wrap=not self._live.is_started)

    def draw(self, bars: Callable[[], list[Bar]], note: str) -> None:
        is_news, self._note = note != self._note, note
        if self._live.is_started:
            self._live.update(self._panel(bars()), refresh=True)
            time.sleep(self._pause_per_draw_s)
        elif note and is_news:
            self.tell(note)

    def read_key(self) -> str | None:
        if self._has_keyboard and not self._typed and select.select([0], [], [], 0)[0]:
            try:
                typed = os.read(0, 256).decode(errors="replace") or QUIT
            except OSError:
                typed = QUIT
            # The up arrow's sequence ends in A, which must not arm.
            self._typed += ESCAPE if ESCAPE in typed else typed.lower().replace("\r", ENTER)
        return self._typed.popleft() if self._typed else None

    def _panel(self, bars: list[Bar]) -> Panel:
        prompt, armed = self._prompt, self._prompt.verb == KEEP_CLEAR
        parts: list[Text | Table] = [Text(printable(prompt.text), "bold"), Text()]
        if bars:
            parts += [_bar_table(bars), Text()]
        if self._note:
            parts += [Text(self._note, "yellow"), Text()]
        if armed:
            parts.append(Text("Any key or wheel button stops it."))
        else:
            parts += [_key_line(prompt.keys, "")] if prompt.keys else []
            parts.append(_key_line(EVERYWHERE[prompt.verb in ("begin", "check") :], "dim"))
        return Panel(
            Group(*parts),
            title=Text(self._title),
            title_align="left",
            border_style="red" if armed else "cyan",
            width=min(self._console.width, WIDEST),
        )


def has_keyboard() -> bool:
    with suppress(OSError):
        return bool(sys.stdin) and os.tcgetpgrp(0) == os.getpgrp()
    return False


def printable(text: str) -> str:
    """A device chooses its own name, and could put escape sequences in it."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def _bar_table(bars: list[Bar]) -> Table:
    table = Table.grid(padding=(0, 2), expand=True)
    table.add_column(no_wrap=True)
    table.add_column(ratio=1)
    table.add_column(width=14, no_wrap=True)
    for label, share, text, active in bars:
        style = "bold green" if active else ""
        name = printable(label)
        if len(name) > 32:
            name = f"{name[:22]}\u2026{name.rpartition(',')[2]}"
        if share is None:
            table.add_row(name, Text(text, style), "")
        else:
            colour = "green" if active else "blue"
            bar = ProgressBar(1.0, share, complete_style=colour, finished_style=colour)
            table.add_row(name, bar, Text(text, style))
    return table


def _key_line(keys: tuple[tuple[str, str], ...], style: str) -> Text:
    parts = (Text.assemble((f"[{_key_name(key)}]", "bold"), f" {use}") for key, use in keys)
    return Text("   ", style).join(parts)


def _key_name(key: str) -> str:
    return "Enter" if key == ENTER else key.upper()
