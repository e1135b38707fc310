"""The terminal during a run: verdicts scroll up, above a progress bar and any prompt."""

import math
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from rich.console import Console, Group
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from calibration.cert.device_under_test import OperatorPrompt, Watcher
from calibration.cert.results import CheckResult
from calibration.cert.text_table import TextTable
from rig.terminal.console import ESCAPE, TerminalDisplay, TerminalKeys, handling, printable

REDRAW_EVERY_S = 0.2
LONE_KEY_S = 0.15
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

    def __init__(self, beside_a_scanner: bool = False) -> None:
        """A barcode scanner types too, so beside one only a key on its own is an answer."""
        self.was_signalled = False
        self._quiet_s = LONE_KEY_S if beside_a_scanner else 0.0
        self._typed_s = -math.inf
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
        self._stop_cause = self._stop_cause if self.was_signalled else ""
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
            limit = f" ({first.limit})" if first.limit else ""
            words = first.note or f"{first.name}: {first.reading}{limit}"
        line = Text.assemble((f"{check.verdict:6}", STYLES[check.verdict]), f"{check.name:19} ")
        self.say(line.append(printable(words)))
        for regression in check.regressions:
            self.say(Text(f"{'':26}regression: {printable(regression)}", "red"))

    def stop_cause(self) -> str:
        typed = self._keyboard.read()
        if typed is None:
            self._stop_cause = SIGNALS[signal.SIGHUP]
        elif " " in typed or typed in ("q", ESCAPE):
            self._stop_cause = "the operator stopped it"
        elif typed:
            is_alone = time.monotonic() - self._typed_s >= self._quiet_s
            self._typed_s = time.monotonic()
            self._answer = typed != "n" if is_alone and typed in (*self._yes, "n") else None
        return self._stop_cause

    def ask(self, prompt: OperatorPrompt) -> None:
        self.stop_cause()  # An Enter from before the question is no answer to it.
        self._prompt, self._answer, self._drawn_s = prompt.text, None, 0.0
        # Every other prompt takes Enter, and one press too many must not start the motor.
        self._yes = ("a",) if prompt.arms else ("\n", "y")
        if not self._display.is_live:
            self.say(f"> {prompt.text}")

    def answer(self, now_ns: int) -> bool | None:
        if time.monotonic() - self._typed_s < self._quiet_s:
            return None
        answer, self._answer = self._answer, None
        return answer

    def thank(self) -> None:
        self._prompt = ""

    def _on_signal(self, number: int, frame: object) -> None:
        self._stop_cause, self.was_signalled = SIGNALS[signal.Signals(number)], True

    def _status(self, share: float) -> Group:
        row = Table.grid(padding=(0, 1))
        row.add_row(
            f"{self._name:25}",
            ProgressBar(1.0, share, width=30, complete_style="cyan"),
            f"{share:4.0%}",
            Text("Space stops" if self._keyboard.descriptors else "", "dim"),
        )
        return Group(row, Text(self._prompt, "bold")) if self._prompt else Group(row)


def show_tables(console: Console, tables: list[TextTable]) -> None:
    if not console.is_terminal:
        console.width = 200  # A pipe has no edge to fold at.
    for table in tables:
        drawn = Table(box=None, pad_edge=False, header_style="dim", collapse_padding=True)
        for number, heading in enumerate(table.headings):
            is_figure = number in table.figures
            drawn.add_column(heading, justify="right" if is_figure else "left", overflow="fold")
        for row in table.rows:
            cells = (Text(printable(cell)) for cell in row.cells)
            drawn.add_row(*cells, style="red" if row.is_alarming else None)
        console.print(Text(f"\n{table.title}", "bold"), drawn)
