"""What a server and its clients say to each other, and the limits on it.

Messages that must arrive go over a stream, each as a length and MessagePack. Controls and the
state of a race go as datagrams, which are never resent: a newer one is already on its way.
"""

import struct
from collections.abc import Iterator
from typing import Annotated, Generic, TypeVar

import msgspec
import zstandard

from rig.protocol.drive_config import GhostLap
from rig.protocol.joined import LastTables, Seat, TurnDial, WantState, WholeState
from rig.version import version
from sim.channels import MAX_CARS
from sim.compiler.kernel import dtype_of
from sim.formats.schema import Spec, content_hash, has_control_letters
from sim.frame_tables import OBJECT_DTYPE, ROW_DTYPE
from sim.physics.state import Body
from sim.race.mode import Mode
from sim.spec import PHYSICS_VERSION, WorldSpec
from sim.vehicles.parts.entry import Gearbox
from sim.vehicles.parts.look import Customization
from sim.vehicles.parts.spec import Tune

PROTOCOL_VERSION = 1
MOST_CLIENT_BYTES = 8 << 10
MOST_SERVER_BYTES = 16 << 20  # unpacked; a surveyed track of 50,000 points takes a quarter of it
MOST_NAME_LETTERS = 24
LENGTH = struct.Struct("<I")

Message = TypeVar("Message")
Bytes32 = Annotated[bytes, msgspec.Meta(min_length=32, max_length=32)]
Word = Annotated[str, msgspec.Meta(max_length=40)]


class BadMessage(Exception):
    """The peer has broken a rule. The text says which, and is safe to print."""


def printable(text: str, most: int = 300) -> str:
    return "".join(letter if letter.isprintable() else "?" for letter in text[:most])


def name_trouble(name: str) -> str:
    """Return why this cannot be a driver's name, if it cannot."""
    if name.strip() and len(name) <= MOST_NAME_LETTERS and name.isprintable():
        return ""
    return f"a name is 1 to {MOST_NAME_LETTERS} letters, digits, signs or spaces, on one line"


class Versions(Spec, frozen=True, tag=True):
    """Each end's first message. It never changes, so that any release can say what it is."""

    protocol: int
    physics: int
    layout: Word  # a hash of the tables that frames are made of
    release: Word

    def matches(self, other: "Versions") -> bool:
        return msgspec.structs.astuple(self)[:3] == msgspec.structs.astuple(other)[:3]

    def mismatch(self, driver: "Versions") -> str:
        """Called on the server's."""
        return (
            f"the server runs {self._describe()}, and the driver {driver._describe()}. "
            "Both need the same release"
        )

    def _describe(self) -> str:
        return (
            f"rig {printable(self.release)} (protocol {self.protocol}, physics {self.physics}, "
            f"tables {printable(self.layout, 8)})"
        )


def own_versions() -> Versions:
    layout = content_hash([str(each) for each in (ROW_DTYPE, OBJECT_DTYPE, dtype_of(Body))])
    return Versions(PROTOCOL_VERSION, PHYSICS_VERSION, layout, version())


class Challenge(Spec, frozen=True, tag=True):
    nonce: Bytes32


class Hello(Spec, frozen=True, tag=True):
    """Both proofs cover this connection's challenge, so neither can be used a second time."""

    name: Annotated[str, msgspec.Meta(max_length=200)]
    key: Bytes32  # the driver's public one
    signature: Annotated[bytes, msgspec.Meta(max_length=64)]
    invited: Bytes32  # made with the invite's secret, which itself is never sent
    spectates: bool = False


class Offer(Spec, frozen=True, tag=True):
    """The next race. Its world has an entry for each vehicle that may be chosen."""

    race: int
    world: WorldSpec
    mode: Mode
    laps: int
    stock: bool  # no tune is allowed
    allowed_assists: tuple[Word, ...]


class Enter(Spec, frozen=True, tag=True):
    """All that a driver may choose. The vehicle itself is the server's."""

    race: int
    vehicle: Annotated[int, msgspec.Meta(ge=0, lt=MAX_CARS)] = 0  # of those offered
    tune: Tune = Tune()
    look: Customization | None = None
    assists: Annotated[tuple[Word, ...], msgspec.Meta(max_length=20)] | None = None
    gearbox: Gearbox = "automatic"
    auto_clutch: bool = True
    brake_reverses: bool = False
    ready: bool = False  # to start with seats empty


class LobbyDriver(Spec, frozen=True):
    name: Word
    rating: int
    tier: Word
    state: Word


class Lobby(Spec, frozen=True, tag=True):
    drivers: tuple[LobbyDriver, ...]
    own: int
    status: str


class RaceBegins(Spec, frozen=True, tag=True):
    race: int
    world: WorldSpec
    tables: bytes  # as they are now
    seat: Seat | None  # None for a spectator
    ghost: GhostLap | None = None
    ghost_driver: Word = ""


class Ruled(Spec, frozen=True, tag=True):
    """The server has verified its log of a race."""

    race: int
    receipt: bytes  # as its file holds it
    news: str  # what it means for this driver


class Goodbye(Spec, frozen=True, tag=True):
    reason: str
    is_failure: bool


FromGuest = Versions | Hello | Enter | WantState | TurnDial
FromServer = (
    Versions | Challenge | Offer | Lobby | RaceBegins | WholeState | LastTables | Ruled | Goodbye
)


def framed(message: msgspec.Struct, compressed: bool) -> bytes:
    """Only a server compresses, so that it never has to unpack what a stranger sends."""
    body = msgspec.msgpack.encode(message)
    body = zstandard.compress(body) if compressed else body
    return LENGTH.pack(len(body)) + body


def unpacked(data: bytes, most_bytes: int) -> bytes:
    try:
        if 0 <= zstandard.frame_content_size(data) <= most_bytes:
            return zstandard.decompress(data)
    except zstandard.ZstdError:
        raise BadMessage("a message is malformed (it cannot be unpacked)") from None
    raise BadMessage(f"a message unpacks to over the limit of {most_bytes} bytes")


def decoded(decoder: "msgspec.msgpack.Decoder[Message]", data: bytes) -> Message:
    """Every range that a file's figure has is checked here too."""
    try:
        return decoder.decode(data)
    except (ValueError, msgspec.DecodeError, RecursionError, OverflowError) as error:
        what = "the tune is out of range" if "`$.tune" in str(error) else "a message is malformed"
        raise BadMessage(f"{what} ({printable(str(error), 200)})") from None


class StreamReader(Generic[Message]):
    """Cuts a stream into messages. One that is too long is refused by its length alone."""

    def __init__(self, kinds: object, most_bytes: int, compressed: bool) -> None:
        self._decoder: msgspec.msgpack.Decoder[Message] = msgspec.msgpack.Decoder(kinds)
        self._most_bytes, self._compressed = most_bytes, compressed
        self._waiting = bytearray()

    def messages(self, data: bytes) -> Iterator[Message]:
        self._waiting += data
        while len(self._waiting) >= LENGTH.size:
            (size,) = LENGTH.unpack_from(self._waiting)
            if size > self._most_bytes:
                raise BadMessage(
                    f"a message of {size} bytes is over the limit of {self._most_bytes}"
                )
            if len(self._waiting) < LENGTH.size + size:
                return
            body = bytes(self._waiting[LENGTH.size : LENGTH.size + size])
            del self._waiting[: LENGTH.size + size]
            yield decoded(
                self._decoder, unpacked(body, self._most_bytes) if self._compressed else body
            )


def guest_reader() -> StreamReader[FromGuest]:
    return StreamReader(FromGuest, MOST_CLIENT_BYTES, compressed=False)


def server_reader() -> StreamReader[FromServer]:
    return StreamReader(FromServer, MOST_SERVER_BYTES, compressed=True)


def require_plain_text(message: msgspec.Struct) -> None:
    """As in a file, no text may hold an escape or a line break."""
    if has_control_letters(msgspec.to_builtins(message, builtin_types=(bytes,))):
        raise BadMessage("a message has control characters in its text")
