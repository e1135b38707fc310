"""A handle on an emulated wheel from another process, as the guardian has on a real one."""

import socket
import struct
import time
from contextlib import suppress
from typing import NoReturn

from drivers.device import DeviceError

COMMAND = struct.Struct("<qci")  # when, what, argument
UPDATE, PLAY, STOP = b"u", b"p", b"s"


class RemoteMotor:
    effect_id = -1  # Only the wheel knows it, and nobody needs to stop it.

    def __init__(self, descriptor: int) -> None:
        self._wheel = socket.socket(fileno=descriptor)

    def update(self, level: int) -> None:
        self._send(UPDATE, level)

    def play(self) -> None:
        self._send(PLAY, 0)

    def stop(self, effect_id: int) -> None:
        self._send(STOP, effect_id)

    def open_effect(self, kind: str) -> NoReturn:
        raise DeviceError("a guardian's handle plays no other effect")

    def close(self) -> None:
        self._wheel.close()

    def _send(self, command: bytes, argument: int) -> None:
        # The wheel may be frozen along with its owner, so each command carries its time.
        with suppress(OSError):
            self._wheel.send(
                COMMAND.pack(time.monotonic_ns(), command, argument),
                socket.MSG_DONTWAIT | socket.MSG_NOSIGNAL,
            )
