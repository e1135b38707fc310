"""The guardian: a tiny process with its own handle on the wheel, for firmware that ignores leases.

It clears the wheel when its owner falls silent or dies. Over a packet socket the owner sends
`watch EFFECT_ID TIMEOUT_NS NODE`, answered by `ready` or `failed CAUSE`, and then heartbeats,
each of which is echoed. An emulated wheel sends a socket to itself in place of a node.
`cover EFFECT_ID` names a second effect to stop, and is answered as `watch` is.
"""

import select
import signal
import socket
import sys
import time
from contextlib import suppress

from drivers.device import DeviceError
from drivers.emulated.remote import RemoteMotor
from drivers.evdev_motor import EvdevMotor
from drivers.motor import Motor
from drivers.priority import ask_for_real_time

BEAT = b"."
SECOND_TRY_NS = 30_000_000
# Above the loop's, so that a loop that spins cannot starve its own guardian.
PRIORITY = 61


class Watchdog:
    """Clears the wheel twice, a moment apart, in case a full USB queue swallowed the first."""

    def __init__(self, motor: Motor, owner_effect_id: int, timeout_ns: int) -> None:
        self.motor = motor
        self.second_effect_id: int | None = None
        self._owner_effect_id, self._timeout_ns = owner_effect_id, timeout_ns
        self._due_ns: list[int] = []

    @property
    def deadline_ns(self) -> int | None:
        return self._due_ns[0] if self._due_ns else None

    def feed(self, now_ns: int) -> None:
        due_ns = now_ns + self._timeout_ns
        self._due_ns = [due_ns, due_ns + SECOND_TRY_NS]

    def check(self, now_ns: int) -> None:
        if self._due_ns and now_ns >= self._due_ns[0]:
            del self._due_ns[0]
            self.clear()

    def clear(self) -> None:
        with suppress(DeviceError):  # An unplugged wheel has no force to clear.
            self.motor.stop(self._owner_effect_id)
            if self.second_effect_id is not None:
                self.motor.stop(self.second_effect_id)
            self.motor.play()


def _open_watchdog(message: bytes, handles: list[int]) -> Watchdog:
    _, effect_id, timeout_ns, node = message.decode().split(" ", 3)
    motor = RemoteMotor(handles[0]) if handles else EvdevMotor(node, exclusive=False)
    return Watchdog(motor, int(effect_id), int(timeout_ns))


def _reply(owner: socket.socket, message: bytes) -> None:
    with suppress(OSError):
        owner.send(message, socket.MSG_DONTWAIT | socket.MSG_NOSIGNAL)


def _wait_for_message(owner: socket.socket, watchdog: Watchdog | None) -> tuple[bytes, list[int]]:
    while True:
        deadline_ns = watchdog.deadline_ns if watchdog else None
        wait_s = None if deadline_ns is None else max(deadline_ns - time.monotonic_ns(), 0) / 1e9
        if select.select([owner], [], [], wait_s)[0]:
            try:
                return socket.recv_fds(owner, 4096, 1)[:2]
            except OSError:
                return b"", []
        if watchdog:
            watchdog.check(time.monotonic_ns())


def serve(owner: socket.socket) -> None:
    watchdog: Watchdog | None = None
    try:
        while True:
            message, handles = _wait_for_message(owner, watchdog)
            if not message:
                return
            if message == BEAT:
                if watchdog:
                    watchdog.feed(time.monotonic_ns())
                _reply(owner, BEAT)
                continue
            if message.startswith(b"cover "):
                if watchdog:
                    watchdog.second_effect_id = int(message.split()[1])
                _reply(owner, b"ready" if watchdog else b"failed it is watching no wheel")
                continue
            if watchdog:
                watchdog.motor.close()
            try:
                watchdog = _open_watchdog(message, handles)
                _reply(owner, b"ready")
            except DeviceError as error:
                watchdog = None
                _reply(owner, f"failed {error}".encode())
    finally:
        if watchdog:
            for _ in range(2):
                watchdog.clear()
                time.sleep(SECOND_TRY_NS / 1e9)
            watchdog.motor.close()


def main() -> None:
    # It must outlast its owner, and ends when the owner's socket closes.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    ask_for_real_time(PRIORITY)
    serve(socket.socket(fileno=int(sys.argv[1])))


if __name__ == "__main__":
    main()
