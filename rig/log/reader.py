"""One pass over a log: its head, then its messages as arrays."""

import io
import os
import stat
import struct
from collections.abc import Collection, Iterator
from pathlib import Path

import numpy as np
from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from numpy.typing import NDArray

from rig.log import layout
from rig.log.container import MAGIC, MAX_RECORD_BYTES, RECORD_HEAD, RecordSpan, unpack_chunk
from rig.log.inspection import Inspection
from sim.channels import Channel

MAX_CARS = 1024
MAX_PACKING_RATIO = 200  # far above that of a parked car, whose log packs best
_RUN_KEY_BYTES = RECORD_HEAD.size + 2  # opcode, length and channel
_PAYLOAD_START = _RUN_KEY_BYTES + 20 + len(layout.CDR_HEADER)
_DECLARATIONS = (Opcode.SCHEMA, Opcode.CHANNEL, Opcode.METADATA, Opcode.ATTACHMENT)

Rows = NDArray[np.void]


class LogError(ValueError):
    """A file cannot be read as a log. The message names the file and the cause."""


def read_header(path: Path) -> "Reader":
    """Return a reader that has gone no further than the first frame."""
    reader = Reader(path)
    next(reader.runs([layout.RIG_TOPIC]), None)
    return reader


class Reader:
    """Reads by the file's own schemas. The attributes fill in as `runs` goes through it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.metadata: dict[str, dict[str, str]] = {}
        self.setup = b""
        self.kind = ""  # "drive", "bridge" or "wheel", once the file has said that it is ours
        self.car_count = 0
        self.players: tuple[int, ...] = (0,)  # each one's car
        self.started_unix_ns = 0
        self.channels: dict[str, tuple[Channel, ...]] = {}  # by topic
        self.dtypes: dict[str, np.dtype[np.void]] = {}
        self.closed = False
        self.damaged_chunks = 0
        self.inspection = Inspection()
        self._schemas: dict[int, bytes] = {}
        self._topics: dict[int, str] = {}

    def runs(self, topics: Collection[str]) -> Iterator[tuple[str, NDArray[np.uint8]]]:
        """Yield runs of messages on `topics`: the topic, and a row of bytes for each message."""
        try:
            # Without O_NONBLOCK, opening a named pipe would wait for ever.
            descriptor = os.open(self.path, os.O_RDONLY | os.O_NONBLOCK)
            try:
                yield from self._read(descriptor, topics)
            finally:
                os.close(descriptor)
        except OSError as error:
            raise LogError(f"Cannot read the log {self.path}: {error.strerror}.") from None
        except LogError:
            raise
        except (ValueError, KeyError, OverflowError, struct.error, McapError) as error:
            raise self.damaged(str(error) or "a record ends early") from None

    def tables(self, topics: Collection[str]) -> Iterator[tuple[str, Rows]]:
        """Like `runs`, with each row decoded by its topic's schema."""
        for topic, run in self.runs(topics):
            yield topic, self.rows_of(topic, run)

    def rows_of(self, topic: str, run: NDArray[np.uint8]) -> Rows:
        dtype = self.dtypes[topic]
        if run.shape[1] != dtype.itemsize:
            raise self.damaged(f"messages on {topic} do not match their schema")
        return np.frombuffer(run.copy(), dtype)

    def select(self, descriptor: int) -> Iterator[RecordSpan]:
        """Yield the records that are to be read."""
        yield from self.inspection.sound_records(descriptor)
        if not self.damaged_chunks:
            self.inspection.check_all_data(descriptor)

    @property
    def damage(self) -> list[str]:
        """A sentence for each kind of damage that was found. Being cut off is none."""
        chunks = self.damaged_chunks + self.inspection.lost_chunks
        lost = [f"Damaged chunks, of about a second each, are left out: {chunks}."] * bool(chunks)
        return [*self.inspection.findings(), *lost]

    def damaged(self, cause: str) -> LogError:
        return LogError(f"Cannot read the log {self.path}: it is damaged or altered ({cause}).")

    def _read(
        self, descriptor: int, topics: Collection[str]
    ) -> Iterator[tuple[str, NDArray[np.uint8]]]:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode):
            raise LogError(f"{self.path} is not a rig log: it is not a file.")
        if not MAGIC.startswith(os.pread(descriptor, len(MAGIC), 0)):
            raise LogError(f"{self.path} is not a rig log: it is not an MCAP file.")
        allowance = MAX_RECORD_BYTES + MAX_PACKING_RATIO * status.st_size
        for record in self.select(descriptor):
            if record.opcode in _DECLARATIONS:
                self._declare(record.opcode, record.body(descriptor))
            elif record.opcode == Opcode.CHUNK:
                if not self.kind:
                    raise self._foreign()
                contents = unpack_chunk(record.body(descriptor))
                if contents is None:
                    self.damaged_chunks += 1
                    continue
                allowance -= len(contents)
                if allowance < 0:
                    raise self.damaged(f"it unpacks to over {MAX_PACKING_RATIO} times its size")
                yield from self._split(contents, topics)
            elif record.opcode == Opcode.DATA_END:
                self.closed = True
        if self.closed and not self.kind:
            raise self._foreign()
        if not self.kind or len(self.dtypes) < self.car_count + len(self.players):
            raise LogError(f"{self.path} holds no drive: it is empty or ends within its header.")

    def _foreign(self) -> LogError:
        return LogError(f"{self.path} is not a rig log: another program wrote this MCAP file.")

    def _split(
        self, contents: bytes, topics: Collection[str]
    ) -> Iterator[tuple[str, NDArray[np.uint8]]]:
        start = 0
        while start < len(contents):
            opcode, length = RECORD_HEAD.unpack_from(contents, start)
            size = RECORD_HEAD.size + length
            if size > len(contents) - start:
                raise self.damaged("a record runs past the end of its chunk")
            count = 1
            if opcode == Opcode.MESSAGE and size >= _PAYLOAD_START:
                key = contents[start : start + _RUN_KEY_BYTES]
                while contents.startswith(key, start + count * size):
                    count += 1
                topic = self._topics.get(int.from_bytes(key[RECORD_HEAD.size :], "little"), "")
                if topic in topics:
                    run = np.frombuffer(contents, np.uint8, count * size, start)
                    yield topic, run.reshape(count, size)[:, _PAYLOAD_START:]
            elif opcode in _DECLARATIONS:  # Tools that rewrite a log move these into chunks.
                self._declare(opcode, contents[start + RECORD_HEAD.size : start + size])
            start += count * size

    def _declare(self, opcode: int, body: bytes) -> None:
        stream = ReadDataStream(io.BytesIO(body))
        if opcode == Opcode.SCHEMA:
            schema = records.Schema.read(stream)
            self._schemas[schema.id] = schema.data
        elif opcode == Opcode.CHANNEL:
            self._add_channel(records.Channel.read(stream))
        elif opcode == Opcode.METADATA:
            metadata = records.Metadata.read(stream)
            self.metadata[metadata.name] = metadata.metadata
            if metadata.name == layout.FORMAT_RECORD:
                self._check_format(metadata.metadata)
        else:
            attachment = records.Attachment.read(stream)
            if attachment.name == layout.SETUP_ATTACHMENT:
                self.setup = attachment.data

    def _check_format(self, facts: dict[str, str]) -> None:
        version = int(facts["format_version"])
        kind = facts.get("kind", "")
        has_no_car = kind in layout.CARLESS_VERSIONS
        newest = layout.CARLESS_VERSIONS.get(kind, layout.FORMAT_VERSION)
        if version > newest:
            raise LogError(
                f"{self.path} is in log format {version}, and this rig reads up to format "
                f"{newest}. Upgrade rig to open it."
            )
        self.kind = kind if has_no_car else "drive"
        self.started_unix_ns = int(facts["started_unix_ns"])
        self.car_count = 0 if has_no_car else int(facts["cars"])
        if not (has_no_car or 1 <= self.car_count <= MAX_CARS):
            raise self.damaged(f"it declares {self.car_count} cars")
        self.players = tuple(map(int, facts.get(layout.PLAYERS_FACT, "0").split(",", MAX_CARS)))
        if not (has_no_car or all(0 <= car < self.car_count for car in self.players)):
            raise self.damaged("a player has no car")

    def _add_channel(self, channel: records.Channel) -> None:
        topic = channel.topic
        if not self.kind or topic in self.dtypes:
            return
        self._topics[channel.id] = topic
        rigs = map(layout.rig_topic, range(len(self.players)))
        if topic in rigs or topic in map(layout.car_topic, range(self.car_count)):
            text = self._schemas[channel.schema_id].decode()
            self.channels[topic], self.dtypes[topic] = layout.parse_schema(text)
