"""`rig cert station`: scan a serial, plug the unit in, test it, show the verdict, and so on."""

import sys
import time
from contextlib import ExitStack, suppress
from datetime import datetime
from pathlib import Path

from msgspec.structs import replace

from calibration.cert.labels import Labels, one_line
from calibration.cert.report import prepare_folder
from calibration.cert.results import Verdict
from calibration.profile.schema import ProfileError
from drivers.device import DeviceError
from rig.cert.banner import show_verdict
from rig.cert.command import Tested, agree_to_code, reports_home, run_unit, trials, worst_verdict
from rig.cert.hardware import NoWheel
from rig.cert.options import CertOptions, Job, read_job, read_labels
from rig.cert.output import say, say_object
from rig.cert.terminal import CertTerminal
from rig.cert.unit import ReadyUnit, open_unit, require_consent
from rig.errors import FAILED
from rig.terminal.console import TerminalDisplay, TerminalKeys, has_keyboard, signals_interrupt

LOOK_EVERY_S = 0.5
KEEP_CLEAR_S = 5.0
LONGEST_LINE_BYTES = 4096


class _PassedOver(Exception):
    """The operator, or a signal, ended the wait for a unit."""


def run_station(options: CertOptions) -> int:
    job = read_job(options, read_labels(options, ""))
    if job.emulation is None:
        require_consent(job)
    agree_to_code(job)
    lot = options.out or reports_home() / f"lot-{datetime.now():%Y-%m-%d}"
    prepare_folder(lot)
    station = _Station(job, lot)
    with signals_interrupt(), suppress(KeyboardInterrupt):
        station.work()
    print(file=sys.stderr)  # The prompt for a serial left its line open.
    verdicts = station.verdicts
    passed = sum(verdict == "pass" for verdict in verdicts.values())
    if options.as_json:
        say_object(
            {"folder": str(lot), "units": len(verdicts), "passed": passed, "verdicts": verdicts}
        )
    elif not verdicts:
        say(["No unit was tested. Scan or type a serial for each, or pipe them in, one to a line."])
    else:
        say([f"{passed} of {len(verdicts)} units passed. See `rig cert summary {lot}`."])
    return 0 if 0 < passed == len(verdicts) else FAILED


class _Station:
    def __init__(self, job: Job, lot: Path) -> None:
        self.verdicts: dict[str, Verdict] = {}  # each unit's latest
        self._job, self._lot = job, lot
        self._terminal, self._display = CertTerminal(True), TerminalDisplay(sys.stderr)
        self._plugged: tuple[str, str, int | None] = "", "", None  # serial, node and its inode

    def work(self) -> None:
        while not self._terminal.was_signalled and (serial := self._next_serial()) is not None:
            if serial in self.verdicts:
                self._display.say(f"{serial} is tested again. Its earlier report is kept.")
            try:
                self._test(replace(self._job.request.labels, unit=serial))
            except _PassedOver:
                self._display.say(f"{serial} was not tested.")
            except DeviceError as error:
                self._show(serial, "error", [str(error)])

    def _next_serial(self) -> str | None:
        """An empty line ends nothing, since many scanners end a code with two line ends."""
        while True:
            if has_keyboard():
                with TerminalKeys():  # which drops what was typed or scanned too early
                    pass
                print(
                    "\nScan or type a serial (q to finish): ", end="", file=sys.stderr, flush=True
                )
            try:
                line = sys.stdin.buffer.readline(LONGEST_LINE_BYTES) if sys.stdin else b""
            except OSError:
                return None
            if not line or line.strip().lower() == b"q":
                return None
            try:
                if serial := one_line(line.decode("utf-8-sig", "surrogateescape"), "The serial"):
                    return serial
            except ProfileError as error:
                self._display.say(str(error))
                if not has_keyboard():  # Nobody is there to scan it again.
                    self.verdicts[ascii(line.strip()[:40])[2:-1]] = "error"

    def _test(self, labels: Labels) -> None:
        job, terminal = self._job, self._terminal
        tested: list[Tested] = []
        for trial in trials(job, labels, tested):
            with ExitStack() as stack:
                stack.enter_context(terminal.catching_signals())
                ready = self._await_unit(stack, trial)
                tested.append(run_unit(job, ready, terminal, self._lot, lambda report: None))
        verdict = worst_verdict([each.report for each in tested])
        if verdict == "pass" and not all(each.passes(job.options) for each in tested):
            verdict = "fail"
        lines = [
            f"{check.name}: {check.detail}"
            for each in tested
            for check in each.report.checks
            if check.verdict in ("fail", "error")
        ]
        self._show(labels.unit, verdict, [*lines, *(x for each in tested for x in each.lines())])

    def _show(self, serial: str, verdict: Verdict, lines: list[str]) -> None:
        self.verdicts[serial] = verdict
        passed = sum(each == "pass" for each in self.verdicts.values())
        if self._display.console.is_terminal:
            with suppress(OSError):
                show_verdict(self._display.console, verdict)
        self._display.say(
            f"Unit {serial}: {verdict.upper()}. So far {passed} of {len(self.verdicts)} passed."
        )
        for line in lines:
            self._display.say(line)

    def _await_unit(self, stack: ExitStack, labels: Labels) -> ReadyUnit:
        job, said = self._job, ""
        if job.emulation:
            return open_unit(stack, job, labels, self._terminal)
        with self._terminal.showing():
            while True:
                serial, node, inode = self._plugged
                if serial not in ("", labels.unit) and inode and _inode(node) == inode:
                    wish = f"Unplug {serial}, which is still connected, and plug in {labels.unit}."
                else:
                    with ExitStack() as attempt, suppress(NoWheel):
                        ready = open_unit(attempt, job, labels, self._terminal)
                        stack.enter_context(attempt.pop_all())
                        break
                    wish = f"Plug in {labels.unit}. Keep clear: it may turn as it starts up."
                if wish != said:
                    self._terminal.say(f"{wish} Space passes over it.")
                said = wish
                self._pause(LOOK_EVERY_S)
            node = ready.unit.identity.node
            self._plugged = labels.unit, node, _inode(node)
            if job.options.unattended and "direction" in ready.request.names:
                self._terminal.say(f"Keep clear: the rim turns by itself in {KEEP_CLEAR_S:g} s.")
                self._pause(KEEP_CLEAR_S)
        return ready

    def _pause(self, seconds: float) -> None:
        end_s = time.monotonic() + seconds
        while time.monotonic() < end_s:
            if self._terminal.stop_cause():
                raise _PassedOver
            time.sleep(0.02)


def _inode(node: str) -> int | None:
    """The kernel makes a device's node anew each time that it is plugged in."""
    with suppress(OSError):
        return Path(node).stat().st_ino
    return None
