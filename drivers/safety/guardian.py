"""The guardian: a tiny process with its own handle on the wheel, for firmware that ignores leases.

It clears the wheel when its owner falls silent or dies. Over a packet socket the owner sends
`watch EFFECT_ID TIMEOUT_NS NODE`, answered by `ready` or `failed CAUSE`, and then heartbeats,
each of which is echoed. An emulated wheel sends a socket to itself in place of a node.
`cover EFFECT_ID` names a second effect to stop, and is answered as `watch` is. `dismiss` says that
the owner has closed the wheel.
"""

import select
import signal
import socket
import sys
import time
from contextlib import suppress

from drivers.device import DeviceError, DeviceGone
from drivers.motor.evdev import EvdevMotor
from drivers.motor.protocol import Motor
from drivers.motor.remote import RemoteMotor
from drivers.priority import ask_for_real_time

BEAT, DISMISS = b".", b"dismiss"
RETRY_NS, SECOND_TRY_NS, CLEAR_EVERY_NS = 5_000_000, 30_000_000, 100_000_000
LAST_TRIES = 400  # after the owner has gone
# Above the loop's, so that a loop that spins cannot starve its own guardian.
PRIORITY = 61


class Watchdog:
    """Clears the wheel for as long as its owner is silent.

    The second time is soon, in case a full USB queue swallowed the first. The later ones are for an
    owner that wakes just long enough to finish a write.
    """

    def __init__(self, motor: Motor, owner_effect_id: int, timeout_ns: int) -> None:
        self.motor = motor
        self.second_effect_id: int | None = None
        self.deadline_ns: int | None = None
        self._owner_effect_id, self._timeout_ns = owner_effect_id, timeout_ns
        self._clears, self._dismissed = 0, False

    def feed(self, now_ns: int) -> None:
        self.deadline_ns, self._clears, self._dismissed = now_ns + self._timeout_ns, 0, False

    def dismiss(self, now_ns: int) -> None:
        """The owner will write no more. Clear the wheel twice, and then leave it to others."""
        self.deadline_ns, self._clears, self._dismissed = now_ns, 0, True

    def check(self, now_ns: int) -> None:
        if self.deadline_ns is None or now_ns < self.deadline_ns:
            return
        try:
            self.clear()
        except DeviceGone:  # An unplugged wheel has no force to clear.
            self.deadline_ns = None
        except DeviceError:
            self.deadline_ns = now_ns + RETRY_NS
        else:
            self._clears += 1
            later_ns = None if self._dismissed else now_ns + CLEAR_EVERY_NS
            self.deadline_ns = now_ns + SECOND_TRY_NS if self._clears == 1 else later_ns

    def clear(self) -> None:
        self.motor.stop(self._owner_effect_id)
        if self.second_effect_id is not None:
            self.motor.stop(self.second_effect_id)
        # Where all constant effects share one slot, a bare play would restart the owner's level.
        self.motor.update(0)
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
            if message == DISMISS:
                if watchdog:
                    watchdog.dismiss(time.monotonic_ns())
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
            _clear_for_good(watchdog)


def _clear_for_good(watchdog: Watchdog) -> None:
    watchdog.dismiss(time.monotonic_ns())
    for _ in range(LAST_TRIES):
        watchdog.check(time.monotonic_ns())
        if watchdog.deadline_ns is None:
            break
        time.sleep(RETRY_NS / 1e9)
    time.sleep(SECOND_TRY_NS / 1e9)  # Closing the handle could take back a zero not yet sent.
    watchdog.motor.close()


def main() -> None:
    # It must outlast its owner, and ends when the owner's socket closes.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    ask_for_real_time(PRIORITY)
    serve(socket.socket(fileno=int(sys.argv[1])))


if __name__ == "__main__":
    main()
