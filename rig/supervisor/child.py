"""The supervisor's hold on one consumer of frames."""

import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import IO, Protocol

import msgspec

from rig.protocol.consumers import Consumer
from rig.protocol.menu_page import MenuEvent, MenuPress
from rig.protocol.messages import Listener, Notice, Ready, Report, ToChild, Unavailable
from rig.protocol.sockets import HEARTBEAT, drain, offer, socket_pair

HUNG_AFTER_S = 5.0
# A silent recorder is most often waiting for its disk, and the loop keeps its frames this long.
LOSSLESS_HUNG_AFTER_S = 30.0
DYING_S = 2.0
QUIET_S = 1.0  # five heartbeats
SLOWEST_START_S = 300.0
# One that keeps dying young is given up, so that restarts do not take the machine from the loop.
YOUNG_S, MOST_YOUNG_DEATHS = 2.0, 5


def spawn(
    module: str,
    descriptors: Sequence[int],
    extra: Iterable[int | str],
    errors: IO[bytes],
    also_blocked: Iterable[int] = (),
) -> subprocess.Popen[bytes]:
    """Start a child that Ctrl-C does not reach: the supervisor ends them in order, motor first."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, (signal.SIGINT, signal.SIGHUP, *also_blocked))
    try:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", module, *map(str, (*descriptors, *extra))],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            pass_fds=[descriptor for descriptor in descriptors if descriptor >= 0],
        )
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def cause_of_death(code: int, errors: IO[bytes]) -> str:
    if code < 0:
        return signal.strsignal(-code) or f"signal {-code}"
    errors.seek(max(errors.seek(0, 2) - 2000, 0))
    lines = errors.read().decode(errors="replace").strip().splitlines()
    return lines[-1] if code and lines else f"exit code {code}"


def wait_or_kill(process: subprocess.Popen[bytes], patience_s: float) -> None:
    with suppress(subprocess.TimeoutExpired):
        process.wait(patience_s)
    process.kill()
    process.wait()


class Keeper(Protocol):
    """Lends a child a process that outlives it."""

    @property
    def errors(self) -> IO[bytes]: ...

    def start(
        self, module: str, descriptors: Sequence[int], numbers: Sequence[int]
    ) -> subprocess.Popen[bytes]: ...


class Child:
    """Keeps the child's end of the line to the loop, so that the loop never sees a restart."""

    def __init__(
        self,
        consumer: Consumer,
        player: int,
        setup_file: int,
        tell: Callable[[str], None],
        keeper: Keeper | None = None,
    ) -> None:
        self._keeper = keeper
        self.name, self._module, self.lossless, self.is_users, *_ = consumer
        self.ready = self.given_up = False
        self.restarts = 0
        self.tally: dict[str, int] = {}
        self.menu_events: list[MenuEvent] = []  # for the caller to take
        self.trouble = ""  # the cause of its last failed write, or of its last death
        self.loop_end, self._frames = socket_pair()
        self._player, self._setup_file, self._tell = player, setup_file, tell
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (closed with the child)
        self._hung_after_s = LOSSLESS_HUNG_AFTER_S if self.lossless else HUNG_AFTER_S
        self._young_deaths = 0
        self._start()

    def look(self, waited_s: float) -> bool:
        """Take its reports, and restart it if it has died or hung. Return whether it was."""
        if self.given_up:
            return False
        code = self._process.poll()
        self._silent_s += waited_s
        self._take_reports()
        if self.given_up:
            self._frames.close()
            return False
        if code is None:
            self._kill_if_hung(waited_s)
            return False
        if self._drive_has_ended():
            return False
        errors = self._keeper.errors if self._keeper else self._errors
        cause = cause_of_death(code, errors) if self._dying_s is None else "it hung"
        self.trouble = f"the {self.name} stopped: {cause}"
        self.line.close()
        young = not self.ready or time.monotonic() - self._started_s < YOUNG_S
        self._young_deaths = self._young_deaths + 1 if young else 0
        if self.is_users:  # Its state is lost, so a second start would not be the same experiment.
            self.given_up = True
            self._frames.close()
            self._tell(f"The {self.name} has stopped: {cause}.")
            return False
        if self._young_deaths >= MOST_YOUNG_DEATHS:
            self.given_up = True
            self._frames.close()
            self._tell(f"The {self.name} keeps stopping ({cause}); the drive goes on without it.")
            return False
        self._tell(f"The {self.name} stopped ({cause}) and is being restarted.")
        self.restarts += 1
        self._start()
        return True

    def send(self, message: ToChild) -> None:
        if self.ready:
            offer(self.line, msgspec.msgpack.encode(message))

    def ask_to_finish(self) -> None:
        with suppress(OSError):  # It may have been given up.
            self.line.shutdown(socket.SHUT_WR)

    @property
    def is_quiet(self) -> bool:
        return self.ready and not self.given_up and self._silent_s >= QUIET_S

    def resume(self) -> bool:
        """Let it go on if a signal has stopped it, and return whether one had."""
        with suppress(ChildProcessError):  # It has ended.
            if os.waitid(os.P_PID, self._process.pid, os.WSTOPPED | os.WNOHANG | os.WNOWAIT):
                self._process.send_signal(signal.SIGCONT)
                return True
        return False

    def wait(self, patience_s: float) -> bool:
        """Return whether it has ended within this time."""
        deadline_s = time.monotonic() + patience_s
        while not self._has_ended() and time.monotonic() < deadline_s:
            self._take_reports()
            time.sleep(0.01)
        self._take_reports()
        return self._has_ended()

    def _has_ended(self) -> bool:
        """A kept process lives on, and says that it is done by closing its line."""
        return self._process.poll() is not None or (self._keeper is not None and self._has_hung_up)

    def finish(self, patience_s: float) -> None:
        if not self.wait(patience_s):
            self._process.kill()
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(DYING_S)
        for each in (self.line, self._frames, self.loop_end, self._errors):
            each.close()

    def _start(self) -> None:
        self.line, theirs = socket_pair()
        self.ready, self.listener, self._has_hung_up = False, Listener(), False
        self._started_s, self._silent_s = time.monotonic(), 0.0
        self._dying_s: float | None = None  # since it was killed
        with theirs:
            descriptors = (self._setup_file, self._frames.fileno(), theirs.fileno())
            # A SIGTERM for the whole group must leave the recorder time to close the log.
            blocked = [signal.SIGTERM] if self.lossless else []
            numbers = [self.restarts, self._player]
            if self._keeper:
                self._process = self._keeper.start(self._module, descriptors, numbers)
            else:
                self._process = spawn(self._module, descriptors, numbers, self._errors, blocked)

    def _take_reports(self) -> None:
        if self.line.fileno() < 0:
            return
        for message in drain(self.line):
            if not message:
                self._has_hung_up = True
                break
            self._silent_s = 0.0
            if message == HEARTBEAT:
                continue
            report: Report = msgspec.msgpack.decode(message, type=Report)
            if isinstance(report, Ready):
                self.ready = True
            elif isinstance(report, Notice):
                self.trouble = report.cause or self.trouble
                self._tell(report.text)
            elif isinstance(report, Unavailable):
                self.given_up, self.trouble = True, self.trouble or report.text
                for line in report.text.splitlines():
                    self._tell(line)
            elif isinstance(report, Listener):
                self.listener = report
            elif isinstance(report, MenuPress):
                self.menu_events.append(report.event)
            else:
                self.tally |= report.counts

    def _kill_if_hung(self, waited_s: float) -> None:
        """Never wait for its death: a stalled disk holds even a killed process.

        Nor may another take its place sooner, since its last write can still land.
        """
        if self._dying_s is not None:
            before_s, self._dying_s = self._dying_s, self._dying_s + waited_s
            if before_s < DYING_S <= self._dying_s:
                self._tell(
                    f"The {self.name} is stuck, perhaps on a disk that does not answer. "
                    "The drive goes on, and it is restarted once it is free."
                )
        elif self._silent_s >= (self._hung_after_s if self.ready else SLOWEST_START_S):
            self._process.kill()
            self._dying_s = 0.0

    def _drive_has_ended(self) -> bool:
        """A child ends when the loop hangs up, which can be before the loop's process is gone."""
        hang_up = select.poll()
        hang_up.register(self._frames, select.POLLHUP)
        return bool(hang_up.poll(0))
