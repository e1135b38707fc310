"""Walk an MCAP file's records without trusting the sizes that it declares.

The `mcap` package parses single records for us. Its readers need an index, which a killed
recorder never wrote, and they allocate whatever a damaged length field asks for.
"""

import os
import struct
import zlib
from collections.abc import Iterator
from typing import NamedTuple

import zstandard
from mcap.data_stream import RecordBuilder
from mcap.opcode import Opcode
from mcap.records import McapRecord

MAGIC = b"\x89MCAP0\r\n"
MAX_RECORD_BYTES = 64 << 20
RECORD_HEAD = struct.Struct("<BQ")
CHUNK_HEAD = struct.Struct("<QQQII")  # first and last time, unpacked size, CRC, codec name's size


class RecordSpan(NamedTuple):
    opcode: int
    start: int  # of the opcode
    end: int

    def body(self, descriptor: int, limit: int = MAX_RECORD_BYTES) -> bytes:
        start = self.start + RECORD_HEAD.size
        return os.pread(descriptor, min(self.end - start, limit), start)


def walk(descriptor: int, start: int = len(MAGIC)) -> Iterator[RecordSpan]:
    """Yield the data section's whole records. Stop quietly where the file is cut or garbled."""
    size = os.fstat(descriptor).st_size
    while len(head := os.pread(descriptor, RECORD_HEAD.size, start)) == RECORD_HEAD.size:
        opcode, length = RECORD_HEAD.unpack(head)
        end = start + RECORD_HEAD.size + length
        # After a power cut a file may end in zeros, and no record has opcode 0.
        if opcode == 0 or length > MAX_RECORD_BYTES or end > size:
            return
        yield RecordSpan(opcode, start, end)
        if opcode == Opcode.DATA_END:
            return
        start = end


def unpack_chunk(body: bytes) -> bytes | None:
    """Return the records inside a chunk, or None if it is damaged."""
    if len(body) < CHUNK_HEAD.size:
        return None
    _, _, size, crc, codec_size = CHUNK_HEAD.unpack_from(body)
    if size > MAX_RECORD_BYTES:
        return None
    codec_end = CHUNK_HEAD.size + codec_size
    codec, records = body[CHUNK_HEAD.size : codec_end], body[codec_end + 8 :]
    if codec == b"lz4":
        raise ValueError("it was recompressed with lz4; recompress it with zstd")
    if codec:
        try:
            # A stream, because the one-shot call believes the size in the zstd frame's header.
            records = zstandard.ZstdDecompressor().stream_reader(records).read(size)
        except zstandard.ZstdError:
            return None
    return records if len(records) == size and crc in (0, zlib.crc32(records)) else None


def serialise(*records: McapRecord) -> bytes:
    builder = RecordBuilder()
    for record in records:
        record.write(builder)
    return bytes(builder.end())  # type: ignore[no-untyped-call]
