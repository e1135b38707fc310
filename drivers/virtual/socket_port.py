"""A packet socket in place of uinput, so that the bridge can be measured on a machine without it.

The game's end sends each GameCommand as MessagePack, and reads reports as from an event node.
"""

import socket

import msgspec

from drivers.virtual.playback import GameCommand

MOST_AT_ONCE = 256


class SocketPort:
    def __init__(self, line: socket.socket) -> None:
        self._line, self._decoder = line, msgspec.msgpack.Decoder(GameCommand)
        self.descriptors = [line.fileno()]

    def take(self, now_ns: int) -> list[GameCommand]:
        commands: list[GameCommand] = []
        while self.descriptors and len(commands) < MOST_AT_ONCE:
            try:
                message = self._line.recv(4096, socket.MSG_DONTWAIT)
            except BlockingIOError:
                break
            except ConnectionError:
                continue  # The game left reports unread. Its end is told next.
            if message:
                commands.append(self._decoder.decode(message))
            else:
                self.descriptors = []
        return commands
