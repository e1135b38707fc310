"""The terminal during a run: verdicts scroll up, above a progress bar and any prompt."""

import os
import select
import signal
import termios
import time
import tty
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from calibration.cert.results import Check
from calibration.cert.specimen import Prompt, Watcher
from rig.calibrate.screen import has_keyboard, printable

REDRAW_EVERY_S = 0.2
STYLES = {"pass": "green", "fail": "bold red", "error": "bold yellow", "skip": "dim"}
SIGNALS = {
    signal.SIGINT: "Ctrl-C was pressed",
    signal.SIGTERM: "the program was told to end",
    signal.SIGHUP: "the terminal was closed",
}


class Terminal(Watcher):
    """It is the operator's keyboard too. It writes to standard error alone.

    It draws only when the bench is idle: a thread that drew by itself would delay the ticks.
    """

    def __init__(self) -> None:
        self._console = Console(stderr=True, markup=False, highlight=False, emoji=False)
        self._live = Live(
            console=self._console, auto_refresh=False, transient=True, redirect_stdout=False
        )
        self._has_keyboard = False
        self._stop_cause = self._name = self._prompt = ""
        self._answer: bool | None = None
        self._share_done = self._share = self._expected_s = self._drawn_s = 0.0

    @contextmanager
    def catching_signals(self) -> Iterator[None]:
        """A signal only asks for the end, so that it cannot cut the putting back short."""
        with ExitStack() as stack:
            for number in SIGNALS:
                stack.callback(signal.signal, number, signal.signal(number, self._on_signal))
            yield

    @contextmanager
    def showing(self) -> Iterator[None]:
        stack = ExitStack()
        try:
            if has_keyboard():
                stack.callback(termios.tcsetattr, 0, termios.TCSAFLUSH, termios.tcgetattr(0))
                tty.setcbreak(0)
                self._has_keyboard = True
            if self._console.is_interactive:
                stack.enter_context(self._live)
            yield
        finally:
            with suppress(OSError, termios.error):  # The terminal may have been closed.
                stack.close()

    def say(self, text: str | Text) -> None:
        line = Text(printable(text)) if isinstance(text, str) else text
        with suppress(OSError):
            self._console.print(line, soft_wrap=not self._live.is_started)

    def begin(self, name: str, share_done: float, share: float, expected_s: float) -> None:
        self._name, self._share_done, self._share = name, share_done, share
        self._expected_s = expected_s

    def idle(self, elapsed_s: float) -> None:
        if self._live.is_started and time.monotonic() - self._drawn_s >= REDRAW_EVERY_S:
            self._drawn_s = time.monotonic()
            share = self._share_done + self._share * min(elapsed_s / self._expected_s, 0.95)
            with suppress(OSError):
                self._live.update(self._status(share), refresh=True)

    def end(self, check: Check) -> None:
        words = check.detail
        if check.verdict == "pass":
            first = check.measures[0]
            words = first.note or f"{first.name}: {first.reading} ({first.limit})"
        line = Text.assemble((f"{check.verdict:6}", STYLES[check.verdict]), f"{check.name:20}")
        self.say(line.append(printable(words)))
        for regression in check.regressions:
            self.say(Text(f"{'':26}regression: {printable(regression)}", "red"))

    def stop_cause(self) -> str:
        if self._has_keyboard and select.select([0], [], [], 0)[0]:
            self._read_keys()
        return self._stop_cause

    def ask(self, prompt: Prompt) -> None:
        self.stop_cause()  # An Enter from before the question is no answer to it.
        self._prompt, self._answer, self._drawn_s = prompt.text, None, 0.0
        if not self._live.is_started:
            self.say(f"> {prompt.text}")

    def answer(self, now_ns: int) -> bool | None:
        answer, self._answer = self._answer, None
        return answer

    def thank(self) -> None:
        self._prompt = ""

    def _read_keys(self) -> None:
        try:
            typed = os.read(0, 256).lower()
        except OSError:
            typed = b""
        if not typed:
            self._has_keyboard, self._stop_cause = False, SIGNALS[signal.SIGHUP]
        elif b" " in typed or typed in (b"q", b"\x1b"):
            self._stop_cause = "the operator stopped it"
        elif typed in (b"\n", b"\r", b"y", b"n"):
            self._answer = typed != b"n"

    def _on_signal(self, number: int, frame: object) -> None:
        self._stop_cause = SIGNALS[signal.Signals(number)]

    def _status(self, share: float) -> Group:
        row = Table.grid(padding=(0, 1))
        row.add_row(
            f"{self._name:25}",
            ProgressBar(1.0, share, width=30, complete_style="cyan"),
            f"{share:4.0%}",
            Text("Space stops" if self._has_keyboard else "", "dim"),
        )
        return Group(row, Text(self._prompt, "bold")) if self._prompt else Group(row)
