"""The process that holds a client's connection, so that no network ever delays a force loop."""

import select
import socket
import sys
import time
from contextlib import suppress

import msgspec

from rig.net.client import Client
from rig.net.connection import Address
from rig.net.invite import Invite
from rig.net.keys import DriverKey
from rig.net.messages import Enter
from rig.protocol import joined
from rig.protocol.outbox import Outbox
from rig.protocol.sockets import drain, offer, read_setup_file

LONGEST_WAIT_S = 0.25
MOST_PACKETS_AT_ONCE = 200
BACKLOG = 256


class ClientSetup(msgspec.Struct, frozen=True):
    invite: Invite
    address: Address  # that its host stands for
    key: DriverKey
    spectates: bool


def run(
    setup: ClientSetup, udp: socket.socket, supervisor: socket.socket, loop: socket.socket
) -> None:
    """Return once the supervisor has hung up."""
    address = setup.address
    client = Client(setup.invite, setup.key, setup.spectates, address, time.monotonic())
    announcements, orders = (
        Outbox(supervisor, BACKLOG),
        msgspec.msgpack.Decoder(joined.ToClient | Enter),
    )
    while True:
        now_s = time.monotonic()
        for _ in range(MOST_PACKETS_AT_ONCE):
            try:
                client.quic.receive_datagram(udp.recv(2048), address, now_s)
            except OSError:  # Nothing more has come.
                break
        client.attend(now_s)
        for message in (*drain(supervisor), *drain(loop)):
            if message:
                client.obey(orders.decode(message))
            else:
                client.quic.close()
                _send(client, udp)
                return
        _send(client, udp)
        while client.for_loop:
            offer(loop, msgspec.msgpack.encode(client.for_loop.pop(0)))
        while client.announcements:
            news = client.announcements.pop(0)
            announcements.put(msgspec.msgpack.encode(news), even_if_full=news is client.ending)
        announcements.flush()
        wait_s = min((client.quic.get_timer() or now_s + LONGEST_WAIT_S) - now_s, LONGEST_WAIT_S)
        select.select(
            [udp, supervisor, loop], [supervisor] if announcements else [], [], max(wait_s, 0.001)
        )


def _send(client: Client, udp: socket.socket) -> None:
    for packet, address in client.quic.datagrams_to_send(time.monotonic()):
        with suppress(OSError):  # To QUIC it is one more lost packet.
            udp.sendto(packet, address)


def main() -> None:
    setup_file, *numbers = map(int, sys.argv[1:])
    setup = msgspec.msgpack.decode(read_setup_file(setup_file), type=ClientSetup)
    udp, supervisor, loop = (socket.socket(fileno=number) for number in numbers)
    udp.setblocking(False)
    run(setup, udp, supervisor, loop)


if __name__ == "__main__":
    main()
