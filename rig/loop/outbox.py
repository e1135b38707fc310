"""Messages that must not be dropped lightly, sent without ever waiting."""

import select
import socket
from collections import deque


class Outbox:
    def __init__(self, link: socket.socket, capacity: int) -> None:
        self._link, self._capacity = link, capacity
        self._backlog: deque[bytes] = deque()

    def __len__(self) -> int:
        return len(self._backlog)

    def put(self, message: bytes) -> bool:
        """Queue it for `flush`. Return False if the backlog is full, and the message dropped."""
        if len(self._backlog) >= self._capacity:
            return False
        self._backlog.append(message)
        return True

    def flush(self) -> None:
        # A few at a time, so that a long backlog does not lengthen one tick.
        for _ in range(min(len(self._backlog), 4)):
            try:
                self._link.send(self._backlog[0], socket.MSG_DONTWAIT | socket.MSG_NOSIGNAL)
            except BlockingIOError:
                return
            except OSError:  # Nobody is left to read them.
                self._backlog.clear()
                return
            self._backlog.popleft()

    def wait_until_sent(self, patience_s: float) -> None:
        """For the outermost code only. Gives up if the reader takes nothing for this long."""
        while self._backlog and select.select([], [self._link], [], patience_s)[1]:
            self.flush()
