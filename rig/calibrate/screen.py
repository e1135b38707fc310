"""Calibration's screen: results scroll up, while the prompt and its live bars stay below them."""

import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from typing import Self, TextIO

from rich.console import Group
from rich.panel import Panel
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from calibration.guided.motor import ARM
from calibration.guided.readings import BACK, ENTER, KEEP_CLEAR, QUIT, REDO, SKIP, Bar, Prompt
from rig.terminal.console import ESCAPE, TerminalDisplay, TerminalKeys, printable

WIDEST = 100
EVERYWHERE = ((SKIP, "skip"), (REDO, "redo"), (BACK, "back"), (QUIT, "quit without saving"))


class Screen:
    """A Console. Without a terminal it prints plain lines and reads no keys."""

    def __init__(self, stream: TextIO, pause_per_draw_s: float = 0.0) -> None:
        self._display, self._keyboard = TerminalDisplay(stream), TerminalKeys()
        self._pause_per_draw_s = pause_per_draw_s
        self._stack = ExitStack()
        self._typed: deque[str] = deque()
        self._title, self._prompt, self._note = "", Prompt("", "", ""), ""

    def __enter__(self) -> Self:
        self._stack.enter_context(self._keyboard)
        self._stack.enter_context(self._display)
        return self

    def __exit__(self, *error: object) -> None:
        self._stack.close()

    def ask(self, title: str, prompt: Prompt) -> None:
        if prompt.verb != KEEP_CLEAR:
            self._keyboard.forget_typed()
            self._typed.clear()
        self._title, self._prompt, self._note = title, prompt, ""
        if self._display.is_live:
            self._display.draw(self._panel([]))
        else:
            keys = "".join(f"  [{_key_name(key)}] {use}" for key, use in prompt.keys)
            self.tell(f"> {title}: {prompt.text}{keys}")

    def tell(self, line: str) -> None:
        self._display.say(line)

    def draw(self, bars: Callable[[], list[Bar]], note: str) -> None:
        is_news, self._note = note != self._note, note
        if self._display.is_live:
            self._display.draw(self._panel(bars()))
            time.sleep(self._pause_per_draw_s)
        elif note and is_news:
            self.tell(note)

    def read_key(self) -> str | None:
        if not self._typed:
            typed = self._keyboard.read()
            if typed is None:
                return QUIT
            # Neither a paste nor the up arrow, whose sequence ends in A, may arm.
            is_stray = ESCAPE in typed or (ARM in typed and typed != ARM)
            self._typed += ESCAPE if is_stray else typed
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
            width=min(self._display.console.width, WIDEST),
        )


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
