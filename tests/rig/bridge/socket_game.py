"""Runs `rig bridge` with a socket in place of uinput, and holds a force on it as a game would.

python -m tests.rig.bridge.socket_game OPTION...
"""

import os
import socket
import sys
import time
from contextlib import suppress

import msgspec

from drivers.virtual.effects import GameEffect
from drivers.virtual.playback import GameCommand


def hold_full_force(line):
    with suppress(OSError):
        while True:
            for command in (("upload", 0, 0, GameEffect("constant", 32767)), ("play", 0, 1)):
                line.send(msgspec.msgpack.encode(GameCommand(time.monotonic_ns(), *command)))
            time.sleep(0.02)


def main():
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    if not os.fork():
        theirs.close()
        os.closerange(0, 3)
        hold_full_force(ours)
        os._exit(0)
    theirs.set_inheritable(True)
    options = ["--emulate", "gear", "--stand-in", str(theirs.fileno()), *sys.argv[1:]]
    os.execv(sys.executable, [sys.executable, "-m", "rig", "bridge", *options])


if __name__ == "__main__":
    main()
