"""The command's hold on the process that talks to a server."""

import os
import socket
import tempfile
from collections.abc import Iterator

import msgspec

from rig.errors import UsageError
from rig.net.client import Announcement
from rig.net.client_process import ClientSetup
from rig.net.messages import Enter
from rig.protocol.joined import ConnectionEnded
from rig.protocol.outbox import Joiner
from rig.protocol.sockets import drain, offer, setup_file, socket_pair
from rig.supervisor.child import cause_of_death, spawn, wait_or_kill

CLOSING_S = 2.0


class ServerLink:
    def __init__(self, setup: ClientSetup) -> None:
        self.invite, self._joiner = setup.invite, Joiner()
        with _connected(setup.invite.host, setup.invite.port) as udp:
            self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (closed with the link)
            self._line, theirs = socket_pair()
            self.loop_end, frames = socket_pair()  # for each race's loop in turn, or a spectator
            file = setup_file(setup)  # Not an argument, which any user could read.
            with theirs, frames:
                descriptors = (file, udp.fileno(), theirs.fileno(), frames.fileno())
                self._process = spawn("rig.net.client_process", descriptors, [], self._errors)
            os.close(file)

    def announcements(self) -> Iterator[Announcement]:
        for message in self._joiner.messages(drain(self._line)):
            if message:
                yield msgspec.msgpack.decode(message, type=Announcement)
            else:
                cause = cause_of_death(self._process.wait(), self._errors)
                yield ConnectionEnded(f"the process that keeps the connection stopped ({cause})")

    def enter(self, entry: Enter) -> None:
        offer(self._line, msgspec.msgpack.encode(entry))

    def close(self) -> None:
        self._line.close()
        wait_or_kill(self._process, CLOSING_S)
        self.loop_end.close()
        self._errors.close()


def _connected(host: str, port: int) -> socket.socket:
    """A connected socket has the one address that leads to the server, and hears nobody else."""
    try:
        # Where a name has both kinds of address, a server most often listens on the older.
        family, kind, _, _, place = min(socket.getaddrinfo(host, port, type=socket.SOCK_DGRAM))
    except (OSError, UnicodeError):
        raise UsageError(
            f"The invite's host {host} is not known here. Its server takes another with --address."
        ) from None
    udp = socket.socket(family, kind)
    try:
        udp.connect(place)
    except OSError as error:
        udp.close()
        raise OSError(f"Cannot reach {host}: {error.strerror}.") from None
    return udp
