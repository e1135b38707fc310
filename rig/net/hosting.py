"""Runs a server on a real socket and the real clock."""

import shlex
import socket
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from ipaddress import ip_address
from pathlib import Path
from typing import NamedTuple

from rig.errors import UsageError
from rig.log.catalogue import reserve_log
from rig.net.invite import SUFFIX, Invite, invites_folder, split_address
from rig.net.keys import server_key
from rig.net.ladder import Ladder, usual_server_folder
from rig.net.server import Programme, Server
from sim.channels import FRAME_S

MOST_PACKETS_A_FRAME = 2000
MOST_OWED_S = 0.25  # A server that falls further behind gives that time up, and its clients follow.
RECEIVE_BUFFER_BYTES = 1 << 21
SWITCH_INTERVAL_S = 0.001


class HostOptions(NamedTuple):
    listen: str
    address: str | None = None  # for the invite
    invite: Path | None = None
    new_secret: bool = False
    folder: Path | None = None


@contextmanager
def hosting(
    programme: Programme, options: HostOptions, say: Callable[[str], None]
) -> Iterator[tuple[Server, socket.socket]]:
    """Open the port and write the invite. Once that file is there, drivers can join."""
    if programme.log:
        reserve_log(programme.log, "").unlink()  # Better refused now than with everyone waiting.
    folder = options.folder or usual_server_folder()
    with listening_socket(options.listen) as udp, ThreadPoolExecutor(1) as worker:
        host, port = _public_address(udp, options.address)
        ladder, key = Ladder(folder), server_key(folder, options.new_secret)
        server = Server(programme, key, ladder, worker, say)
        invite, path = Invite(host, port, key.fingerprint, key.secret), options.invite
        path = path or invites_folder() / f"This computer{SUFFIX}"
        invite.save(path)
        say(f"Listening at {invite.address}. Whoever has this file can join:")
        say(f"  rig drive --join {shlex.quote(str(path))}")
        if ip_address(udp.getsockname()[0]).is_loopback:
            say(f"Only this computer can reach it. For others, add --listen 0.0.0.0:{port}.")
        # The worker's Python would otherwise hold up each packet and frame by 5 ms.
        sys.setswitchinterval(SWITCH_INTERVAL_S)
        yield server, udp


def _public_address(udp: socket.socket, asked: str | None) -> tuple[str, int]:
    host, port, *_ = udp.getsockname()
    if asked is None:
        return socket.gethostname() if ip_address(host).is_unspecified else host, port
    parts = split_address(asked) or split_address(f"{asked.strip()}:{port}")
    if not (parts and parts[1]):
        raise UsageError(f"--address {asked[:80]!r}: give a name or a number, as in 192.168.1.20.")
    return parts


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
