"""A client's end of a connection: it proves itself, checks the server, and mirrors each race.

It has no socket or clock. Everything that it passes on has been checked as a file would be.
"""

import hashlib
import hmac
import math
from collections import deque

import msgspec
import numpy as np
from aioquic.quic import events
from aioquic.quic.connection import QuicConnection
from cryptography.hazmat.primitives.serialization import Encoding
from msgspec.structs import replace

from rig.net import messages
from rig.net.connection import Address, Connection, configuration
from rig.net.controls import REPEATS, pack_controls, pack_frame
from rig.net.invite import Invite
from rig.net.keys import DriverKey
from rig.net.messages import BadMessage, Enter, FromServer, Lobby, Offer, RaceBegins, Ruled
from rig.net.mirror import MOST_FIGURE, Mirror
from rig.net.pages import OWN_STATE, PAGES, split_pages
from rig.net.receipt import decode_receipt
from rig.protocol import joined
from rig.protocol.drive_config import SAMPLE_COLUMNS, GhostLap
from rig.protocol.joined import ConnectionEnded, LastTables, OwnState, Step, Tables, WholeState
from sim import tables
from sim.channels import INCIDENTS
from sim.spec import WorldSpec
from sim.track.road import build_road
from sim.vehicles.parts.handling import resolve

PING_EVERY_S = 1.0
MOST_OWN_STATE_BYTES = 4096

# For the command's own process, which shows the lobby and starts each drive.
Announcement = Offer | Lobby | RaceBegins | LastTables | Ruled | ConnectionEnded


class Client(Connection):
    def __init__(
        self, invite: Invite, key: DriverKey, spectates: bool, address: Address, now_s: float
    ) -> None:
        super().__init__(QuicConnection(configuration=configuration(is_client=True)))
        self.announcements: list[Announcement] = []  # for the caller to take, as is the next
        self.for_loop: list[joined.FromClient] = []
        self.ending: ConnectionEnded | None = None
        self._invite, self._key, self._spectates = invite, key, spectates
        self._reader, self._own_states = messages.server_reader(), msgspec.msgpack.Decoder(OwnState)
        self._is_trusted = self._is_welcome = False
        self._race, self._vehicles = 0, 0
        self._mirror: Mirror | None = None
        self._ended: dict[int, LastTables] = {}  # the last two races
        self._lately: deque[bytes] = deque(maxlen=REPEATS)  # controls, the newest first
        self._sent_frame = self._sent_count = 0
        self._pinged_s = now_s
        self.quic.connect(address, now_s)

    def attend(self, now_s: float) -> None:
        """Act on all that has been received, and on the time."""
        for event in self.take_events(now_s):
            try:
                if not self.ending:
                    self._handle(event)
            except BadMessage as error:
                self._end(f"the server at {self._invite.address} is refused: {error}")
        if self._is_trusted and now_s - self._pinged_s > PING_EVERY_S:
            self._pinged_s = now_s
            self.quic.send_ping(0)

    def obey(self, order: joined.ToClient | Enter) -> None:
        # A loop may start late, so it is told of an end whenever it asks.
        if isinstance(order, Step) and order.race in self._ended:
            self.for_loop.append(self._ended[order.race])
        elif self.ending:
            self.for_loop.append(self.ending)
        elif not isinstance(order, Step):
            self.send(order)
        elif order.race == self._race and self._mirror:
            if order.driven:
                self.send_controls(order.frame, order.driven)
            data = self._mirror.next_tables(order.frame + 1 if order.driven else None)
            self.for_loop.append(Tables(order.race, data))

    def send_controls(self, frame: int, driven: joined.DrivenFrame) -> None:
        if frame != self._sent_frame + 1:
            self._lately.clear()
        self._lately.appendleft(pack_frame(driven))
        self._sent_frame, self._sent_count = frame, self._sent_count + 1
        self.send_datagrams([pack_controls(self._race, self._sent_count, frame, self._lately)])

    def _handle(self, event: events.QuicEvent) -> None:
        match event:
            case events.HandshakeCompleted():
                self._check_certificate(event)
            case events.ConnectionTerminated():
                self._end(self._why_terminated(event))
            case events.StreamDataReceived() if self._is_trusted:
                for message in self._reader.messages(self.stream_data(event)):
                    messages.require_plain_text(message)
                    if not self.ending:
                        self._take(message)
            case events.DatagramFrameReceived() if self._mirror:
                self._take_datagram(event.data, self._mirror)

    def _check_certificate(self, event: events.HandshakeCompleted) -> None:
        """Nothing of the driver's is sent before this."""
        shown = b"".join(each.public_bytes(Encoding.DER) for each in event.peer_certificates[:1])
        if not hmac.compare_digest(hashlib.sha256(shown).digest(), self._invite.fingerprint):
            raise BadMessage("its certificate is not the invite's. Ask the host for a new invite")
        self.require_datagrams()
        self._is_trusted = True
        self.send(messages.own_versions())

    def _why_terminated(self, event: events.ConnectionTerminated) -> str:
        address = self._invite.address
        if not self._is_trusted:
            return (
                f"no server answered at {address} within {joined.GONE_S:g} s. Check that it is "
                "running, and that UDP can reach that port"
            )
        if not event.error_code:
            return f"the server at {address} closed the connection"
        return (
            f"the connection to {address} is lost: nothing came for {joined.GONE_S:g} s. If the "
            "server is still running, join again to get your car back"
        )

    def _take(self, message: FromServer) -> None:
        match message:
            case messages.Versions():
                if not message.matches(own := messages.own_versions()):
                    self._end(message.mismatch(own))
            case messages.Challenge(nonce):
                invite = self._invite
                self.send(
                    self._key.hello(nonce, invite.fingerprint, invite.secret, self._spectates)
                )
            case messages.Goodbye(reason, is_failure):
                start = (
                    "the server ended the connection: "
                    if self._is_welcome
                    else "the server refused: "
                )
                self._end(start * is_failure + messages.printable(reason), is_failure)
            case Offer():
                _check_world(message.world)
                self._is_welcome = True
                self.announcements.append(message)
            case RaceBegins():
                self._begin(message)
            case WholeState():
                self.for_loop.append(message)
            case LastTables():
                self._finish(message)
            case Ruled():
                self._check_receipt(message.receipt)
                self.announcements.append(message)
            case Lobby():
                self.announcements.append(message)

    def _begin(self, race: RaceBegins) -> None:
        world, seat = race.world, race.seat
        _check_world(world)
        if not world.race or (
            seat and (seat.vehicle not in world.humans or seat.race != race.race)
        ):
            raise BadMessage("its race has no such seat")
        if race.ghost:
            _check_ghost(race.ghost)
        self._mirror = Mirror(world, race.tables, seat.vehicle if seat else None)
        self._race, self._vehicles = race.race, len(world.entries)
        self.announcements.append(replace(race, tables=b""))

    def _finish(self, last: LastTables) -> None:
        if self._mirror is None or last.race != self._race:
            raise BadMessage("it ended a race that was not on")
        if [*map(len, last.incidents)] != [len(INCIDENTS)] * self._vehicles:
            raise BadMessage("its incidents are not those of this race")
        last = self._ended[last.race] = replace(last, data=self._mirror.replace_all(last.data))
        self._mirror = None
        self._ended.pop(last.race - 2, None)
        self.announcements.append(last)

    def _check_receipt(self, text: bytes) -> None:
        try:
            receipt = decode_receipt(text) if text else None
        except ValueError as error:
            raise BadMessage(
                f"its receipt cannot be read ({messages.printable(str(error))})"
            ) from None
        if receipt and not (receipt.is_signed and receipt.fingerprint == self._invite.fingerprint):
            raise BadMessage("its receipt does not bear its signature")

    def _take_datagram(self, datagram: bytes, mirror: Mirror) -> None:
        if datagram.startswith(PAGES):
            for page in split_pages(datagram):
                if page.race == self._race:
                    mirror.take_page(page)
        elif datagram.startswith(OWN_STATE):
            body = messages.unpacked(datagram[1:], MOST_OWN_STATE_BYTES)
            if (state := messages.decoded(self._own_states, body)).race == self._race:
                mirror.take_standing(state.frame, state.standing)
                self.for_loop.append(replace(state, standing=b""))
        else:
            raise BadMessage("a datagram is of no known kind")

    def _end(self, reason: str, is_failure: bool = True) -> None:
        self.ending = ConnectionEnded(reason, is_failure)
        self.announcements.append(self.ending)
        self.quic.close()


def _check_world(world: WorldSpec) -> None:
    """Decoding has checked every range. What is left is what only building can find."""
    if world.outside_vehicle:
        raise BadMessage("its race names an outside vehicle")
    try:
        build_road(world.track)
        for weather in world.weathers:
            tables.weather(weather)
        for entry in world.entries:
            resolve(entry.handling, entry.dial, entry.assists)
    except ValueError as error:
        raise BadMessage(f"its race cannot be built ({messages.printable(str(error))})") from None


def _check_ghost(ghost: GhostLap) -> None:
    rows, rest = divmod(len(ghost.samples), 8 * SAMPLE_COLUMNS)
    if (
        rest
        or rows < 2
        or not (
            math.isfinite(ghost.time_s)
            and (np.abs(np.frombuffer(ghost.samples)) < MOST_FIGURE).all()
        )
    ):
        raise BadMessage("its ghost is no lap")
