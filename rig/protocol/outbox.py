"""Messages that must not be dropped lightly, sent without ever waiting, in parts if need be."""

import errno
import select
import socket
import struct
import time
from collections import deque
from collections.abc import Iterable, Iterator

from rig.protocol.frame import MAX_MESSAGE_BYTES

PART_MARK = b"\xff" * 8  # As a frame's time it is not a number, and no report begins so.
PART_HEAD = struct.Struct("<8sII")  # the mark, the part's offset, the whole message's size
SHORT_OF_MEMORY = (errno.ENOBUFS, errno.ENOMEM)


class Outbox:
    def __init__(self, link: socket.socket, capacity: int) -> None:
        self._link, self._capacity = link, capacity
        self._backlog: deque[bytes] = deque()
        # The kernel refuses a packet that is near the size of the socket's whole buffer.
        buffer_bytes = link.getsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF)
        self._packet_bytes = min(buffer_bytes // 2, MAX_MESSAGE_BYTES)
        self._offset = 0  # how much of the first message has gone

    def __len__(self) -> int:
        return len(self._backlog)

    def put(self, message: bytes, even_if_full: bool = False) -> bool:
        """Queue it for `flush`. Return False if the backlog is full, and the message dropped."""
        if len(self._backlog) >= self._capacity and not even_if_full:
            return False
        self._backlog.append(message)
        return True

    def flush(self) -> bool:
        """Return whether anything went. A few at a time, so that no backlog lengthens a tick."""
        sent = 0
        while self._backlog and sent < 4 and self._send_packet():
            sent += 1
        return sent > 0

    def wait_until_sent(self, patience_s: float) -> None:
        """For the outermost code only. Gives up if the reader takes nothing for this long."""
        while self._backlog and select.select([], [self._link], [], patience_s)[1]:
            if not self.flush() and self._backlog:  # The kernel is short of memory.
                time.sleep(0.01)
                patience_s = max(patience_s - 0.01, 0.0)
                if not patience_s:
                    return

    def _send_packet(self) -> bool:
        packet = message = self._backlog[0]
        end = len(message)
        if end > self._packet_bytes:
            end = self._offset + self._packet_bytes - PART_HEAD.size
            head = PART_HEAD.pack(PART_MARK, self._offset, len(message))
            packet = head + message[self._offset : end]
        try:
            self._link.send(packet, socket.MSG_DONTWAIT | socket.MSG_NOSIGNAL)
        except OSError as error:
            if error.errno not in (errno.EAGAIN, *SHORT_OF_MEMORY):  # Nobody is left to read.
                self._backlog.clear()
                self._offset = 0
            return False
        self._offset = end if end < len(message) else 0
        if not self._offset:
            self._backlog.popleft()
        return True


class Joiner:
    """The reader's side of an outbox."""

    def __init__(self) -> None:
        self._begun = bytearray()

    def messages(self, packets: Iterable[bytes]) -> Iterator[bytes]:
        """Yield each whole message. A restarted reader passes over one whose start it missed."""
        for packet in packets:
            if not packet.startswith(PART_MARK):
                yield packet
                continue
            _, offset, size = PART_HEAD.unpack_from(packet)
            if offset == len(self._begun):
                self._begun += packet[PART_HEAD.size :]
            if len(self._begun) == size:
                message, self._begun = bytes(self._begun), bytearray()
                yield message
