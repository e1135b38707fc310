"""The server's door: routes packets to connections, lets in the invited, and holds the limits."""

import secrets
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Protocol

from aioquic.buffer import Buffer
from aioquic.quic import events
from aioquic.quic.connection import QuicConnection
from aioquic.quic.packet import QuicPacketType, pull_quic_header
from cryptography import x509

from rig.net.connection import Address, Connection, Packet, configuration
from rig.net.keys import ServerKey, hello_trouble
from rig.net.messages import (
    BadMessage,
    Challenge,
    Enter,
    FromGuest,
    Goodbye,
    Hello,
    Versions,
    guest_reader,
    own_versions,
)
from rig.protocol.joined import GONE_S, TurnDial, WantState

MOST_STRANGERS, MOST_STRANGERS_FROM_A_HOST = 128, 48  # connections that have not been let in
HELLO_WITHIN_S = 10.0
FAREWELL_S = 1.0  # for a goodbye to arrive, though it may have to be sent again
SMALLEST_FIRST_PACKET = 1200

Request = Enter | WantState | TurnDial | bytes  # the last is a datagram


class RateLimit:
    """A token bucket."""

    def __init__(self, per_s: float, at_once: float) -> None:
        self.per_s, self._most = per_s, at_once
        self._left, self._at_s = at_once, 0.0

    def allows(self, now_s: float) -> bool:
        self._left = min(self._left + max(now_s - self._at_s, 0.0) * self.per_s, self._most)
        self._at_s = now_s
        if self._left < 1.0:
            return False
        self._left -= 1.0
        return True


class Visitor(Connection):
    """One client's connection. It has a `hello` once it has been let in."""

    def __init__(self, quic: QuicConnection, address: Address, now_s: float) -> None:
        super().__init__(quic)
        self.address = address
        self.hello: Hello | None = None
        self.nonce, self.reader = secrets.token_bytes(32), guest_reader()
        self.has_same_version = self.is_dismissed = False
        self.deadline_s: float | None = now_s + HELLO_WITHIN_S  # when it is to be closed
        self.behind_since_s: float | None = None
        self.packets, self.messages, self.requests = (
            RateLimit(400, 800),
            RateLimit(150, 450),
            RateLimit(10, 40),
        )


class Host(Protocol):
    """Whoever is behind the door. Its first two may raise BadMessage, which dismisses a visitor."""

    def admit(self, visitor: Visitor, hello: Hello) -> None: ...

    def serve(self, visitor: Visitor, request: Request) -> None: ...

    def note_gone(self, visitor: Visitor, reason: str) -> None: ...


class Door:
    def __init__(self, key: ServerKey, host: Host, say: Callable[[str], None]) -> None:
        self.refusals: Counter[str] = Counter()  # by kind
        self._key, self._host, self._say = key, host, say
        self._configuration, self._versions = configuration(is_client=False), own_versions()
        self._configuration.certificate = x509.load_der_x509_certificate(key.certificate)
        self._configuration.private_key = key.signer
        self._visitors: list[Visitor] = []
        self._by_id: dict[bytes, Visitor] = {}
        # A handshake takes some milliseconds, and a line in the terminal someone's attention.
        self._handshakes, self._complaints = RateLimit(10, 48), RateLimit(0.5, 20)
        self._strays = RateLimit(400, 800)
        self._now_s = 0.0

    @property
    def is_empty(self) -> bool:
        return all(visitor.quic.is_closing() for visitor in self._visitors)

    def receive(self, data: bytes, address: Address, now_s: float) -> None:
        self._now_s = now_s
        try:
            header = pull_quic_header(Buffer(data=data), self._configuration.connection_id_length)
        except ValueError:
            self.refusals["packets"] += 1
            return
        visitor = self._by_id.get(header.destination_cid)
        is_first = (
            header.packet_type == QuicPacketType.INITIAL and len(data) >= SMALLEST_FIRST_PACKET
        )
        if (
            visitor is None
            and is_first
            and header.version in self._configuration.supported_versions
        ):
            visitor = self._open(header.destination_cid, address)
        # Copies that are sent from elsewhere must not use up a driver's own allowance.
        if visitor and (visitor.packets if address == visitor.address else self._strays).allows(
            now_s
        ):
            visitor.quic.receive_datagram(data, address, now_s)
        else:
            self.refusals["packets"] += 1

    def attend(self, now_s: float) -> None:
        """Act on all that has been received, and on the time."""
        self._now_s = now_s
        for visitor in tuple(self._visitors):
            for event in visitor.take_events(now_s):
                try:
                    self._handle(visitor, event)
                except BadMessage as error:
                    self._refuse(visitor, str(error))
            if visitor.deadline_s is not None and now_s >= visitor.deadline_s:
                visitor.deadline_s = None
                visitor.quic.close()

    def packets(self, now_s: float) -> Iterator[Packet]:
        for visitor in self._visitors:
            yield from visitor.quic.datagrams_to_send(now_s)

    def stream_to(self, visitor: Visitor, datagrams: list[bytes]) -> None:
        if visitor.send_datagrams(datagrams):
            visitor.behind_since_s = None
        elif visitor.behind_since_s is None:
            visitor.behind_since_s = self._now_s
        elif self._now_s - visitor.behind_since_s > GONE_S:
            self.dismiss(visitor, "the connection is too slow for a race")

    def dismiss(self, visitor: Visitor, reason: str, is_failure: bool = True) -> None:
        """Nothing more that it sends is read."""
        if not visitor.is_dismissed:
            visitor.send(Goodbye(reason, is_failure))
            visitor.deadline_s = self._now_s + FAREWELL_S
            self._forget(visitor, reason if is_failure else "")

    def dismiss_all(self, reason: str, is_failure: bool) -> None:
        for visitor in self._visitors:
            self.dismiss(visitor, reason, is_failure)

    def _open(self, first_id: bytes, address: Address) -> Visitor | None:
        strangers = [each.address[0] for each in self._visitors if each.hello is None]
        if (
            len(strangers) >= MOST_STRANGERS
            or strangers.count(address[0]) >= MOST_STRANGERS_FROM_A_HOST
        ):
            return None
        if not self._handshakes.allows(self._now_s):
            return None
        quic = QuicConnection(
            configuration=self._configuration, original_destination_connection_id=first_id
        )
        self._by_id[first_id] = self._by_id[quic.host_cid] = visitor = Visitor(
            quic, address, self._now_s
        )
        self._visitors.append(visitor)
        return visitor

    def _handle(self, visitor: Visitor, event: events.QuicEvent) -> None:
        match event:
            case events.ConnectionIdIssued():
                self._by_id[event.connection_id] = visitor
            case events.ConnectionIdRetired():
                self._by_id.pop(event.connection_id, None)
            case events.ConnectionTerminated():
                self._visitors.remove(visitor)
                self._by_id = {key: one for key, one in self._by_id.items() if one is not visitor}
                self._forget(visitor, "the connection was lost" if event.error_code else "")
            case _ if visitor.is_dismissed:
                pass
            case events.HandshakeCompleted():
                visitor.require_datagrams()
                visitor.send(self._versions)
                visitor.send(Challenge(visitor.nonce))
            case events.DatagramFrameReceived():
                self._count(visitor.messages)
                self._pass_on(visitor, event.data)
            case events.StreamDataReceived():
                self._count(visitor.messages)
                for message in visitor.reader.messages(visitor.stream_data(event)):
                    self._count(visitor.requests)
                    self._take(visitor, message)

    def _count(self, limit: RateLimit) -> None:
        if not limit.allows(self._now_s):
            raise BadMessage(f"messages came faster than the limit of {limit.per_s:g} a second")

    def _take(self, visitor: Visitor, message: FromGuest) -> None:
        match message:
            case Versions() if not visitor.has_same_version:
                if not message.matches(self._versions):
                    raise BadMessage(self._versions.mismatch(message))
                visitor.has_same_version = True
            case Hello() if visitor.has_same_version and visitor.hello is None:
                if trouble := hello_trouble(message, visitor.nonce, self._key):
                    raise BadMessage(trouble)
                self._host.admit(visitor, message)
                visitor.hello, visitor.deadline_s = message, None
            case Versions() | Hello():
                raise BadMessage("a greeting came out of turn")
            case _:
                self._pass_on(visitor, message)

    def _pass_on(self, visitor: Visitor, request: Request) -> None:
        if visitor.hello is None:
            raise BadMessage("a message came before the invite was shown")
        visitor.address = visitor.quic.get_peer_address() or visitor.address
        self._host.serve(visitor, request)

    def _refuse(self, visitor: Visitor, reason: str) -> None:
        self.refusals["connections"] += 1
        if visitor.hello is None and self._complaints.allows(self._now_s):
            self._say(f"Refused {visitor.address[0]}: {reason}.")
        self.dismiss(visitor, reason)

    def _forget(self, visitor: Visitor, reason: str) -> None:
        was_here, visitor.is_dismissed = not visitor.is_dismissed, True
        if was_here and visitor.hello:
            self._host.note_gone(visitor, reason)
