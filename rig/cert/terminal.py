"""The terminal during a run: verdicts scroll up, above a progress bar and any prompt."""

import signal
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from rich.console import Group
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from calibration.cert.device_under_test import OperatorPrompt, Watcher
from calibration.cert.results import CheckResult
from rig.terminal.console import ESCAPE, TerminalDisplay, TerminalKeys, handling, printable

REDRAW_EVERY_S = 0.2
STYLES = {"pass": "green", "fail": "bold red", "error": "bold yellow", "skip": "dim"}
SIGNALS = {
    signal.SIGINT: "Ctrl-C was pressed",
    signal.SIGTSTP: "Ctrl-Z was pressed",
    signal.SIGQUIT: "the program was told to end",
    signal.SIGTERM: "the program was told to end",
    signal.SIGHUP: "the terminal was closed",
}


class CertTerminal(Watcher):
    """It is the operator's keyboard too. It writes to standard error alone."""

    def __init__(self) -> None:
        self._display, self._keyboard = TerminalDisplay(sys.stderr), TerminalKeys()
        self._yes: tuple[str, ...] = ()
        self._stop_cause = self._name = self._prompt = ""
        self._answer: bool | None = None
        self._share_done = self._share = self._expected_s = self._drawn_s = 0.0

    def catching_signals(self) -> AbstractContextManager[None]:
        """A signal only asks for the end, so that it cannot cut the putting back short."""
        return handling(self._on_signal, *SIGNALS)

    @contextmanager
    def showing(self) -> Iterator[None]:
        with self._keyboard, self._display:
            yield

    def say(self, text: str | Text) -> None:
        self._display.say(text)

    def begin(self, name: str, share_done: float, share: float, expected_s: float) -> None:
        self._name, self._share_done, self._share = name, share_done, share
        self._expected_s = expected_s

    def idle(self, elapsed_s: float) -> None:
        if self._display.is_live and time.monotonic() - self._drawn_s >= REDRAW_EVERY_S:
            self._drawn_s = time.monotonic()
            share = self._share_done + self._share * min(elapsed_s / self._expected_s, 0.95)
            self._display.draw(self._status(share))

    def end(self, check: CheckResult) -> None:
        words = check.detail
        if check.verdict == "pass":
            first = check.measures[0]
            words = first.note or f"{first.name}: {first.reading} ({first.limit})"
        line = Text.assemble((f"{check.verdict:6}", STYLES[check.verdict]), f"{check.name:20}")
        self.say(line.append(printable(words)))
        for regression in check.regressions:
            self.say(Text(f"{'':26}regression: {printable(regression)}", "red"))

    def stop_cause(self) -> str:
        typed = self._keyboard.read()
        if typed is None:
            self._stop_cause = SIGNALS[signal.SIGHUP]
        elif " " in typed or typed in ("q", ESCAPE):
            self._stop_cause = "the operator stopped it"
        elif typed in (*self._yes, "n"):
            self._answer = typed != "n"
        return self._stop_cause

    def ask(self, prompt: OperatorPrompt) -> None:
        self.stop_cause()  # An Enter from before the question is no answer to it.
        self._prompt, self._answer, self._drawn_s = prompt.text, None, 0.0
        # Every other prompt takes Enter, and one press too many must not start the motor.
        self._yes = ("a",) if prompt.arms else ("\n", "y")
        if not self._display.is_live:
            self.say(f"> {prompt.text}")

    def answer(self, now_ns: int) -> bool | None:
        answer, self._answer = self._answer, None
        return answer

    def thank(self) -> None:
        self._prompt = ""

    def _on_signal(self, number: int, frame: object) -> None:
        self._stop_cause = SIGNALS[signal.Signals(number)]

    def _status(self, share: float) -> Group:
        row = Table.grid(padding=(0, 1))
        row.add_row(
            f"{self._name:25}",
            ProgressBar(1.0, share, width=30, complete_style="cyan"),
            f"{share:4.0%}",
            Text("Space stops" if self._keyboard.descriptors else "", "dim"),
        )
        return Group(row, Text(self._prompt, "bold")) if self._prompt else Group(row)
