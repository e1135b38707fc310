"""Who opens and closes the virtual wheel's node, since uinput does not tell that a game went."""

import ctypes
import os
import struct
from pathlib import Path

from drivers.virtual.playback import GameCommand

IN_CLOSE, IN_OPEN = 0x18, 0x20
EVENT_HEAD = struct.Struct("iIII")  # the watch, what happened, a cookie, the size of a name


class NodeWatch:
    def __init__(self, node: str) -> None:
        libc = ctypes.CDLL(None, use_errno=True)
        self.descriptor: int = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        # inotify merges an event with an equal one before it. The folder's events keep them apart.
        self._watch, _ = (
            libc.inotify_add_watch(self.descriptor, os.fsencode(path), IN_OPEN | IN_CLOSE)
            for path in (node, Path(node).parent)
        )
        if self._watch < 0:
            raise OSError(
                f"{node} cannot be watched. Raise fs.inotify.max_user_instances and "
                "fs.inotify.max_user_watches with sysctl"
            )

    def take(self, now_ns: int) -> list[GameCommand]:
        try:
            data = os.read(self.descriptor, 16384)
        except BlockingIOError:
            return []
        commands, start = [], 0
        while start < len(data):
            watch, what, _, name_bytes = EVENT_HEAD.unpack_from(data, start)
            start += EVENT_HEAD.size + name_bytes
            if watch == self._watch and what & (IN_OPEN | IN_CLOSE):
                commands.append(GameCommand(now_ns, "opened" if what & IN_OPEN else "closed"))
        return commands
