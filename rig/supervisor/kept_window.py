"""The view's process, kept from one drive or replay to the next so that its window stays open."""

import socket
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress

import msgspec

from rig.protocol.sockets import socket_pair
from rig.supervisor.child import spawn, wait_or_kill

CLOSING_S = 3.0


class KeptWindow:
    """Each drive's descriptors go to the process through a socket, whose closing ends it."""

    def __init__(self) -> None:
        self.errors = tempfile.TemporaryFile()  # noqa: SIM115 (closed with the window)
        self._running: tuple[subprocess.Popen[bytes], socket.socket] | None = None

    def start(
        self, module: str, descriptors: Sequence[int], numbers: Sequence[int]
    ) -> subprocess.Popen[bytes]:
        if self._running is None or self._running[0].poll() is not None:
            self.close_window()
            ours, theirs = socket_pair()
            with theirs:
                self._running = spawn(module, [theirs.fileno()], [], self.errors), ours
        process, door = self._running
        with suppress(OSError):  # If it has just died, its `Child` finds that out.
            socket.send_fds(door, [msgspec.msgpack.encode(numbers)], descriptors)
        return process

    def close_window(self) -> None:
        if self._running:
            (process, door), self._running = self._running, None
            door.close()
            wait_or_kill(process, CLOSING_S)

    def close(self) -> None:
        self.close_window()
        self.errors.close()
