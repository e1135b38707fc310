"""A race's receipt: its result and hashes, signed by the server, and checked against its log."""

import hashlib
import tempfile
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec.structs import replace

from rig.log.arrays import open_log
from rig.log.files import replacing
from rig.log.recording import Recording, read_log
from rig.log.resimulation import Resimulation
from rig.log.verify import verify
from rig.net.keys import ServerKey, is_signed, key_in, read_versioned
from rig.net.messages import printable
from rig.net.race_log import DRIVER_KEYS, SERVER_KEY
from rig.protocol.drive_config import Progress, Result
from rig.protocol.frame import RIG_DTYPE, layout_of
from rig.racing.scoreboard import Scoreboard
from sim.channels import MAX_CARS, TICK_HZ
from sim.formats.schema import content_hash, has_control_letters
from sim.formats.text import FileError, read_text
from sim.spec import WorldSpec

FORMAT_VERSION = 1
SUFFIX = ".receipt.json"


class RaceHashes(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    replay: str
    mode: str
    track: str
    vehicles: tuple[str, ...]  # each with its tune and its assists
    physics: str


class RacedDriver(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A person. They have the first of the results, in this order."""

    key: str
    remark: str = ""  # why the ladder puts them last, whatever their place


class Receipt(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    version: int = FORMAT_VERSION
    started_unix_ns: int
    mode: str
    track: str
    physics_version: int
    frames: int
    ending: str
    results: Annotated[tuple[Result, ...], msgspec.Meta(min_length=1, max_length=MAX_CARS)]
    drivers: tuple[RacedDriver, ...]
    hashes: RaceHashes
    certificate: bytes = b""  # the server's
    signature: bytes = b""  # of all the rest

    @property
    def fingerprint(self) -> bytes:
        return hashlib.sha256(self.certificate).digest()

    @property
    def is_signed(self) -> bool:
        return is_signed(key_in(self.certificate), self.signature, self._claim())

    def signed(self, key: ServerKey) -> "Receipt":
        named = replace(self, certificate=key.certificate)
        return replace(named, signature=key.signer.sign(named._claim()))

    def encode(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"

    def _claim(self) -> bytes:
        return b"rig receipt\0" + msgspec.msgpack.encode(
            replace(self, signature=b""), order="sorted"
        )


def receipt_path(log: Path) -> Path:
    return log.with_suffix(SUFFIX)


def decode_receipt(text: str | bytes) -> Receipt:
    """Raise ValueError if it is none."""
    receipt = read_versioned(text, Receipt, FORMAT_VERSION)
    if has_control_letters(msgspec.to_builtins(receipt)):
        raise ValueError("it has control characters in its text")
    return receipt


def read_receipt(path: Path) -> Receipt:
    text = read_text(path)
    try:
        return decode_receipt(text)
    except ValueError as error:
        raise FileError(
            f"{path}: not a receipt that this rig can read ({printable(str(error))}). "
            f"A server writes one beside each log, named *{SUFFIX}."
        ) from None


def save_receipt(receipt: Receipt, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_bytes(receipt.encode())


def results_of(world: WorldSpec, tables: bytes, incidents: list[list[int]]) -> tuple[Result, ...]:
    progress = Progress(bytes(RIG_DTYPE.itemsize) + tables, incidents=incidents)
    return Scoreboard(world, layout_of(world), None).score(progress).results


class Unverified(Exception):
    """A log does not prove a race. The message says why."""


def receipt_for(recording: Recording, ending: str) -> Receipt:
    """Simulate a server's log again, and return what it proves, unsigned and without remarks."""
    verdict, world, log = verify(recording), recording.world, open_log(recording.path)
    if not verdict.ok:
        at = verdict.first_different_frame
        raise Unverified(
            f"the log does not verify: {f'at frame {at}, ' * bool(at)}{verdict.reason}"
        )
    if not verdict.unbroken or verdict.flashbacks or verdict.cut_off:
        raise Unverified("the log is not whole: it has a gap, or was cut off")
    again = Resimulation(recording)
    if not (world.race and again.world.race and DRIVER_KEYS in log.metadata):
        raise Unverified("the log is not a server's")
    again.seek(len(recording) - 1)
    incidents = again.world.race.incidents.tolist()
    return Receipt(
        started_unix_ns=log.started_unix_ns,
        mode=world.race.mode.id,
        track=world.track.name,
        physics_version=recording.physics_version,
        frames=len(recording),
        ending=ending,
        results=results_of(world, bytes(again.world.frame_bytes), incidents),
        drivers=tuple(map(RacedDriver, log.metadata[DRIVER_KEYS].split(","))),
        hashes=RaceHashes(
            replay=verdict.replay_hash,
            mode=content_hash(world.race.mode),
            track=content_hash(world.track),
            vehicles=tuple(map(content_hash, world.entries)),
            # What the solver makes of the first frame stands for its code and its tables.
            physics=content_hash(
                (recording.physics_version, TICK_HZ, int(recording.rig["state_checksum"][0]))
            ),
        ),
    )


def receipt_trouble(receipt: Receipt, log: Path, fingerprint: bytes | None = None) -> str:
    """Return why a receipt is not to be believed, if it is not. The quick checks come first."""
    if not receipt.is_signed:
        return "its signature does not fit what it says"
    if fingerprint not in (None, receipt.fingerprint):
        return "it was signed by another server than the invite's"
    recording = read_log(log, scratch=Path(tempfile.gettempdir()))
    if recording.joined_as is not None:
        raise FileError(f"{log} is a driver's own log. Ask the host for the server's.")
    if open_log(log).metadata.get(SERVER_KEY) != receipt.fingerprint.hex():
        return "it was signed by another server than the one that wrote the log"
    try:
        proven = receipt_for(recording, receipt.ending)
    except Unverified as error:
        return str(error)
    if [each.key for each in receipt.drivers] != [each.key for each in proven.drivers]:
        return "its drivers are not the log's"
    for name in RaceHashes.__struct_fields__:
        if getattr(receipt.hashes, name) != getattr(proven.hashes, name):
            return f"its hash of the {name} is not the log's"
    for name in ("results", "frames", "mode", "track", "physics_version", "started_unix_ns"):
        if getattr(receipt, name) != getattr(proven, name):
            return f"what it says under {name} is not what the log gives"
    return ""
