"""Starting the guardian, and the owner's end of the line to it."""

import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from drivers.device import DeviceError
from drivers.safety.guardian import BEAT, DISMISS

HEARTBEAT_TIMEOUT_NS = 100_000_000
BEATS_PER_TIMEOUT = 10
# Counted in beats rather than time, so that the owner's own stall is not blamed on the guardian.
HUNG_AFTER_BEATS = 50
START_PATIENCE_S, EXIT_PATIENCE_S = 60.0, 5.0


def start_guardian() -> tuple[subprocess.Popen[bytes], socket.socket]:
    """Return the process and the owner's socket. It exits once every copy of that is closed."""
    ours, theirs = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "drivers.safety.guardian", str(theirs.fileno())],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            start_new_session=True,  # Signals for the command's process group must not reach it.
        )
    return process, ours


class GuardianLink:
    """A gate's Guard. One link serves a wheel through any number of replugs."""

    def __init__(self, line: socket.socket, timeout_ns: int = HEARTBEAT_TIMEOUT_NS) -> None:
        line.setblocking(False)
        self._line, self._timeout_ns = line, timeout_ns
        self._next_beat_ns = self._unanswered = self._watches_pending = 0
        self._watching = False
        self._trouble: str | None = None

    @property
    def ready(self) -> bool:
        return self._watching and not self._watches_pending

    def watch(self, node: str, effect_id: int, handles: Sequence[int] = ()) -> None:
        """Have the guardian open this wheel. `ready` turns true at a later beat."""
        self._watches_pending += 1
        self._trouble = None
        message = f"watch {effect_id} {self._timeout_ns} {node}".encode()
        with suppress(OSError):  # The next beat finds the guardian gone.
            socket.send_fds(self._line, [message], handles)

    def cover(self, effect_id: int) -> None:
        self._watches_pending += 1
        with suppress(OSError):  # The next beat finds the guardian gone.
            self._line.send(f"cover {effect_id}".encode(), socket.MSG_NOSIGNAL)

    def dismiss(self) -> None:
        with suppress(OSError):
            self._line.send(DISMISS, socket.MSG_NOSIGNAL)

    def beat(self, now_ns: int) -> str | None:
        if now_ns >= self._next_beat_ns:
            self._next_beat_ns = now_ns + self._timeout_ns // BEATS_PER_TIMEOUT
            self._listen()
            if self.ready:
                self._unanswered += 1
                with suppress(OSError):
                    self._line.send(BEAT, socket.MSG_NOSIGNAL)
        if self._unanswered > HUNG_AFTER_BEATS:
            return self._trouble or "the guardian stopped answering"
        return self._trouble

    def wait_until_ready(self) -> None:
        """Call it before taking real-time priority, which could starve a guardian that starts."""
        deadline_s = time.monotonic() + START_PATIENCE_S
        while not (trouble := self.beat(time.monotonic_ns())) and not self.ready:
            if time.monotonic() > deadline_s:
                raise DeviceError("the guardian did not start. Close other programs")
            time.sleep(0.02)
        if trouble:
            raise DeviceError(trouble)

    def close(self) -> None:
        self._line.close()

    def _listen(self) -> None:
        while True:
            try:
                message = self._line.recv(4096)
            except BlockingIOError:
                return
            except OSError:
                message = b""
            if not message:
                self._watching = False
                self._trouble = "the guardian died. Start the command again to get force back"
                return
            self._unanswered = 0
            if message != BEAT:
                self._watches_pending -= 1
                self._watching = message == b"ready"
                cause = message.decode().removeprefix("failed ")
                self._trouble = None if self._watching else f"the guardian has no hold: {cause}"


@contextmanager
def running_guardian(timeout_ns: int) -> Iterator[GuardianLink]:
    """For a command that is its wheel's owner too. On leaving, the guardian clears the wheel."""
    process, line = start_guardian()
    try:
        with line:
            yield GuardianLink(line, timeout_ns)
    finally:
        with suppress(subprocess.TimeoutExpired):
            process.wait(EXIT_PATIENCE_S)
        process.kill()
