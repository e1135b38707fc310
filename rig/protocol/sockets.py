"""Packet sockets between the processes, and a child's end of them."""

import os
import select
import socket
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import islice

import msgspec

from rig.protocol import frame
from rig.protocol.menu_page import Page
from rig.protocol.messages import (
    Banner,
    Follow,
    Listener,
    NextCamera,
    Preferences,
    Report,
    Setup,
    ToChild,
)
from rig.protocol.outbox import Joiner
from rig.protocol.settings import Presentation

HEARTBEAT = b"\0"
HEARTBEAT_EVERY_S = 0.2
# A sender with a backlog refills the socket as fast as it is read.
MAX_FRAMES_AT_ONCE = 120


def socket_pair() -> tuple[socket.socket, socket.socket]:
    return socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET | socket.SOCK_NONBLOCK)


def offer(link: socket.socket, message: bytes) -> bool:
    """Send without waiting. Return False if the other side is full or gone."""
    try:
        link.send(message, socket.MSG_DONTWAIT | socket.MSG_NOSIGNAL)
    except OSError:
        return False
    return True


def drain(link: socket.socket, size: int = frame.MAX_MESSAGE_BYTES) -> Iterator[bytes]:
    """Yield what has arrived, without waiting. An empty message means that the peer is gone."""
    while True:
        try:
            message = link.recv(size, socket.MSG_DONTWAIT)
        except BlockingIOError:
            return
        except OSError:
            message = b""
        yield message
        if not message:
            return


def await_message(link: socket.socket, patience_s: float) -> None:
    """Wait until something has arrived, or the peer has gone."""
    select.select([link], [], [], patience_s)


def setup_file(setup: msgspec.Struct) -> int:
    """Put a child's setup in an anonymous file, which a restarted child can read again."""
    if hasattr(os, "memfd_create"):
        descriptor = os.memfd_create("rig-setup")
    else:  # A Python that is built for an old glibc, as conda-forge's is, lacks it.
        with tempfile.TemporaryFile() as unnamed:
            descriptor = os.dup(unnamed.fileno())
    with open(descriptor, "wb", closefd=False) as file:
        file.write(msgspec.msgpack.encode(setup))
    return descriptor


def read_setup_file(descriptor: int) -> bytes:
    return os.pread(descriptor, os.fstat(descriptor).st_size, 0)


class Link:
    """What a consumer of frames holds of a drive."""

    def __init__(
        self,
        setup: Setup,
        loop: socket.socket,
        supervisor: socket.socket,
        restarts: int = 0,
        player: int = 0,
    ) -> None:
        self.setup = setup
        self.layout = frame.layout_of(setup.world, setup.players, player)
        self.restarts = restarts  # how many of this child died before it
        self.ended = False  # the drive is over: finish and exit
        self.banner, self.second_banner, self.page = "", "", Page()
        self.camera_steps = 0  # for the view to take
        self.listener: tuple[float, float, float] | None = None
        self._next_heartbeat_s = 0.0
        self._loop, self._supervisor = loop, supervisor
        self._joiner = Joiner()

    @classmethod
    def from_arguments(cls) -> "Link":
        return cls.from_numbers(*map(int, sys.argv[1:]))

    @classmethod
    def from_numbers(
        cls, setup: int, loop: int, supervisor: int, restarts: int, player: int
    ) -> "Link":
        """The first three are descriptors, which become the link's own."""
        decoded = msgspec.msgpack.decode(read_setup_file(setup), type=Setup)
        os.close(setup)
        lines = socket.socket(fileno=loop), socket.socket(fileno=supervisor)
        return cls(decoded, *lines, restarts, player)

    def close(self) -> None:
        self._loop.close()
        self._supervisor.close()

    def frames(self, timeout_s: float = 0.0) -> list[frame.Frame]:
        """Return the frames that have arrived, waiting up to `timeout_s` for the first.

        Call it at least twice a second: it also tells the supervisor that this child is alive.
        The call that sets `ended` still returns the last frames.
        """
        return [self.layout.decode(message) for message in self.messages(timeout_s)]

    def messages(self, timeout_s: float = 0.0) -> list[bytes]:
        """As `frames`, for a child to which the loop sends something else."""
        if (now_s := time.monotonic()) >= self._next_heartbeat_s:
            self._next_heartbeat_s = now_s + HEARTBEAT_EVERY_S
            offer(self._supervisor, HEARTBEAT)
        select.select([self._loop, self._supervisor], [], [], timeout_s)
        for message in drain(self._supervisor):
            news = msgspec.msgpack.decode(message, type=ToChild) if message else None
            match news:
                case Banner(text, second):
                    self.banner, self.second_banner = text, second
                case Page():
                    self.page = news
                case Listener(position_m):
                    self.listener = position_m
                case Preferences(view, audio):
                    self.setup = self.setup.presented(Presentation(view, audio))
                case Follow(vehicle) if vehicle != self.layout.own:
                    self.layout = frame.layout_of(self.setup.world, (vehicle,))
                case NextCamera():
                    self.camera_steps += 1
                case None:
                    self.ended = True
        packets = islice(drain(self._loop), None if self.ended else MAX_FRAMES_AT_ONCE)
        messages = list(self._joiner.messages(packets))
        self.ended |= b"" in messages
        return [message for message in messages if message]

    def report(self, message: Report) -> None:
        offer(self._supervisor, msgspec.msgpack.encode(message))

    def answer(self, message: msgspec.Struct) -> bool:
        """Send the loop what this child has for it, such as the view's keys."""
        return offer(self._loop, msgspec.msgpack.encode(message))
