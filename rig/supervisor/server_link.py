"""The command's hold on the process that talks to a server."""

import os
import socket
import tempfile
from collections.abc import Iterator

import msgspec

from rig.errors import UsageError
from rig.net.client import Announcement
from rig.net.client_process import ClientSetup
from rig.net.connection import Address
from rig.net.invite import Invite
from rig.net.keys import DriverKey
from rig.net.messages import Enter
from rig.protocol.joined import ConnectionEnded
from rig.protocol.outbox import Joiner
from rig.protocol.sockets import drain, offer, setup_file, socket_pair
from rig.supervisor.child import cause_of_death, spawn, wait_or_kill

CLOSING_S = 2.0


class ServerLink:
    def __init__(self, invite: Invite, key: DriverKey, spectates: bool) -> None:
        self.invite, self._joiner = invite, Joiner()
        setup = ClientSetup(invite, _resolved(invite), key, spectates)
        with _socket_towards(setup.address) as udp:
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


def _socket_towards(place: Address) -> socket.socket:
    """Bind the one address that leads to the server, as opposed to all of this computer's.

    It is left unconnected, since a server with several addresses may answer from another.
    """
    family = socket.AF_INET6 if ":" in place[0] else socket.AF_INET
    try:
        with socket.socket(family, socket.SOCK_DGRAM) as trial:
            trial.connect(place)  # This only looks up the route.
            own, _, *scope = trial.getsockname()
    except OSError as error:
        raise OSError(f"Cannot reach {place[0]}: {error.strerror}.") from None
    udp = socket.socket(family, socket.SOCK_DGRAM)
    udp.bind((own, 0, *scope))
    return udp


def _resolved(invite: Invite) -> Address:
    try:
        # Where a name has both kinds of address, a server most often listens on the older.
        return min(socket.getaddrinfo(invite.host, invite.port, type=socket.SOCK_DGRAM))[-1]
    except (OSError, UnicodeError):
        raise UsageError(
            f"The invite's host {invite.host} is not known here. Ask for one that was made with "
            "`rig serve --address` and a number."
        ) from None
