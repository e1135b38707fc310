"""Copy what is whole of a damaged log to a new one, with the index that other programs need.

Records are copied as they are, so a log with other channels or topics than today's keeps them.
"""

import io
import os
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.exceptions import McapError
from mcap.opcode import Opcode
from mcap.writer import Writer

from rig.log.arrays import Log, LogError, open_log
from rig.log.container import MAX_RECORD_BYTES, RECORD_HEAD, unpack_chunk
from rig.log.files import replacing
from rig.log.inspection import IN_DOUBT, Inspection


def repair(damaged: Log, path: Path) -> Log:
    if os.path.lexists(path):
        raise LogError(f"{path} exists already. Name a new file for the repaired log.")
    if not len(damaged):
        raise LogError(f"{damaged.path} holds no whole frame, so there is nothing to save.")
    if IN_DOUBT in damaged.damage:
        raise LogError(
            f"{damaged.path}: its header is damaged and has no sound copy, and a new file would "
            "hide that. `rig export` still reads its frames."
        )
    with replacing(path) as partial, partial.open("wb") as file, damaged.path.open("rb") as source:
        try:
            _copy(source.fileno(), file)
        except (ValueError, KeyError, struct.error, McapError) as error:
            raise LogError(f"{damaged.path} is damaged beyond repair ({error}).") from None
    return open_log(path)


def _copy(descriptor: int, file: BinaryIO) -> None:
    writer = Writer(file, chunk_size=MAX_RECORD_BYTES // 2, enable_data_crcs=True)
    writer.start("ros2", "rig")
    schemas: dict[int, int] = {0: 0}  # from the old file's numbers to the new one's
    channels: dict[int, int] = {}
    for opcode, body in _whole_records(descriptor):
        stream = ReadDataStream(io.BytesIO(body))
        if opcode == Opcode.MESSAGE:
            one = records.Message.read(stream, len(body))
            if one.channel_id in channels:
                number = channels[one.channel_id]
                writer.add_message(number, one.log_time, one.data, one.publish_time, one.sequence)
        elif opcode == Opcode.CHUNK:
            # Chunks stay a second long.
            writer.flush()  # type: ignore[no-untyped-call]
        elif opcode == Opcode.SCHEMA and (schema := records.Schema.read(stream)).id not in schemas:
            schemas[schema.id] = writer.register_schema(schema.name, schema.encoding, schema.data)
        elif opcode == Opcode.CHANNEL and (new := records.Channel.read(stream)).id not in channels:
            channels[new.id] = writer.register_channel(
                new.topic, new.message_encoding, schemas[new.schema_id], new.metadata
            )
        elif opcode == Opcode.METADATA:
            metadata = records.Metadata.read(stream)
            writer.add_metadata(metadata.name, metadata.metadata)
        elif opcode == Opcode.ATTACHMENT:
            item = records.Attachment.read(stream)
            writer.add_attachment(
                item.create_time, item.log_time, item.name, item.media_type, item.data
            )
    writer.finish()  # type: ignore[no-untyped-call]


def _whole_records(descriptor: int) -> Iterator[tuple[int, bytes]]:
    """Yield opcodes and bodies. A sound chunk gives its contents, then itself with no body."""
    for record in Inspection().sound_records(descriptor):
        if record.opcode != Opcode.CHUNK:
            yield record.opcode, record.body(descriptor)
        elif contents := unpack_chunk(record.body(descriptor)):
            end = 0
            while end < len(contents):
                opcode, length = RECORD_HEAD.unpack_from(contents, end)
                start, end = end + RECORD_HEAD.size, end + RECORD_HEAD.size + length
                yield opcode, contents[start:end]
            yield Opcode.CHUNK, b""
