"""Runs a server on a real socket and the real clock."""

import socket
import time
from contextlib import suppress

from rig.errors import UsageError
from rig.net.invite import split_address
from rig.net.server import Server
from sim.channels import FRAME_S

MOST_PACKETS_A_FRAME = 2000
MOST_OWED_S = 0.25  # A server that falls further behind gives that time up, and its clients follow.
RECEIVE_BUFFER_BYTES = 1 << 21


def listening_socket(address: str) -> socket.socket:
    if (parts := split_address(address)) is None:
        raise UsageError(
            f"--listen {address[:80]!r}: give HOST:PORT, as in 127.0.0.1:47800, 0.0.0.0:47800 "
            "or [::]:47800."
        )
    try:
        family, kind, _, _, place = socket.getaddrinfo(*parts, type=socket.SOCK_DGRAM)[0]
        udp = socket.socket(family, kind | socket.SOCK_NONBLOCK)
    except (OSError, UnicodeError) as error:
        raise UsageError(f"--listen {address}: that host is not known ({error}).") from None
    try:
        udp.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, RECEIVE_BUFFER_BYTES)
        udp.bind(place)
    except OSError as error:
        udp.close()
        advice = "Choose another port, or an address of this computer."
        raise OSError(f"Cannot listen on {address}: {error.strerror}. {advice}") from None
    return udp


def serve_one_frame(server: Server, udp: socket.socket, now_s: float) -> None:
    for _ in range(MOST_PACKETS_A_FRAME):
        try:
            server.door.receive(*udp.recvfrom(2048), now_s)
        except BlockingIOError:
            break
    server.advance(now_s)
    for packet, address in server.door.packets(now_s):
        with suppress(OSError):  # To QUIC it is one more lost packet.
            udp.sendto(packet, address)


def serve_until_closed(server: Server, udp: socket.socket) -> None:
    due_s = time.monotonic()
    while not (server.is_closing and server.door.is_empty):
        serve_one_frame(server, udp, time.monotonic())
        due_s = max(due_s + FRAME_S, time.monotonic() - MOST_OWED_S)
        time.sleep(max(due_s - time.monotonic(), 0.0))
