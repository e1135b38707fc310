"""The process that answers a game. It does nothing else, so that no upload waits on the force loop.

It sends the loop the whole of what is playing after each change, and as a heartbeat. While the loop
is not reading, changes only replace each other, so nothing queues.
"""

import gc
import os
import select
import signal
import socket
import sys
import time
from typing import Protocol

import msgspec

from drivers.priority import OWNER_PRIORITY, ask_for_real_time
from drivers.virtual.playback import EffectTable, GameCommand
from drivers.virtual.socket_port import SocketPort
from drivers.virtual.uinput_port import UinputPort
from drivers.virtual.wheel import VirtualWheel

HEARTBEAT_NS = 20_000_000
LINE_BYTES = 16384  # room for the largest Playback, or about forty small ones
PRIORITY = OWNER_PRIORITY - 1  # A game's flood must not keep the gate from the processor.


class GamePort(Protocol):
    descriptors: list[int]  # readable when there are commands

    def take(self, now_ns: int) -> list[GameCommand]: ...


class Receiver:
    def __init__(self, port: GamePort, loop: socket.socket) -> None:
        loop.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, LINE_BYTES)
        self._port, self._loop, self._table = port, loop, EffectTable()
        self._encoder = msgspec.msgpack.Encoder()
        self._beat_ns = 0
        self._owes_news = False

    def step(self, now_ns: int) -> None:
        for command in self._port.take(now_ns):
            self._table.apply(command)
            self._owes_news = True
        if self._owes_news or now_ns >= self._beat_ns:
            self._beat_ns = now_ns + HEARTBEAT_NS
            message = self._encoder.encode(self._table.playback(now_ns))
            try:
                self._loop.send(message, socket.MSG_DONTWAIT | socket.MSG_NOSIGNAL)
            except (BlockingIOError, ConnectionError):
                self._owes_news = True
            else:
                self._owes_news = False
                self._table.mark_told()

    def serve(self) -> None:
        """Go on until the loop hangs up."""
        readable: list[int] = []
        line = self._loop.fileno()
        while line not in readable:
            self.step(time.monotonic_ns())
            wait_s = max(self._beat_ns - time.monotonic_ns(), 0) / 1e9
            waiting = [line, *self._port.descriptors]
            readable = select.select(waiting, [line] * self._owes_news, [], wait_s)[0]


def main() -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # The motor lets go first, and then this ends.
    device, loop, node = int(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
    port: GamePort = (
        UinputPort(VirtualWheel(device, node)) if node else SocketPort(socket.socket(fileno=device))
    )
    receiver = Receiver(port, socket.socket(fileno=loop))
    gc.disable()  # Nothing here makes cycles.
    ask_for_real_time(PRIORITY)
    receiver.serve()
    os._exit(0)  # The kernel closes the port's files in the order that it needs.


if __name__ == "__main__":
    main()
