"""Append messages to an MCAP file, a chunk at a time.

`mcap.Writer` cannot carry on in an existing file or take back a failed write, and it keeps every
chunk's index in memory. Here the file is the only state: resuming and the closing summary both
read it back.
"""

import os
import struct
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

import numpy as np
import zstandard
from mcap import records
from mcap.opcode import Opcode
from numpy.typing import NDArray

from rig.log import layout
from rig.log.container import CHUNK_HEAD, MAGIC, RECORD_HEAD, serialise, walk

_CODEC = "zstd"
_INDEX_HEAD = struct.Struct("<HI")  # channel, size of the entries
_INDEX_ENTRY_BYTES = 16
_MESSAGE_HEAD = np.dtype([
    ("opcode", "u1"), ("length", "<u8"), ("channel", "<u2"), ("sequence", "<u4"),
    ("log_time", "<u8"), ("publish_time", "<u8"), ("cdr", "V4"),
])  # fmt: skip


class Head(NamedTuple):
    """Everything before the first chunk, and what the summary repeats of it."""

    data: bytes
    groups: dict[Opcode, bytes]
    channel_count: int
    schema_count: int
    attachment_count: int


class _WrittenChunk(NamedTuple):
    entry: records.ChunkIndex
    message_counts: dict[int, int]

    @property
    def end(self) -> int:
        entry = self.entry
        return entry.chunk_start_offset + entry.chunk_length + entry.message_index_length


Run = tuple[int, slice, NDArray[np.uint8]]  # a channel, its rows of a chunk, and their payloads


class ChunkWriter:
    """A method that raises OSError leaves the file as it was, and may be called again."""

    def __init__(self, path: str | os.PathLike[str], head: Head) -> None:
        self._head = head
        self._compressor = zstandard.ZstdCompressor()
        self._descriptor = os.open(path, os.O_RDWR)
        self._end = 0

    def begin(self) -> None:
        """Write the head, unless it is there."""
        if not self._end:
            self._append(self._head.data)

    def write_runs(
        self, runs: Sequence[Run], numbers: NDArray[np.int64], times_ns: NDArray[np.int64]
    ) -> None:
        """Add a chunk. Each row has a sequence number and a time, and the last channel a run."""
        self.begin()
        self._append(self._build_chunk(runs, numbers, times_ns))

    def close(self) -> None:
        """Add the summary that lets other programs seek. The log is readable without it."""
        try:
            self.begin()
            data_end = self._end
            try:
                self._write_summary()
            except OSError:
                self._cut_back(data_end)
                raise
        finally:
            os.close(self._descriptor)

    def _append(self, data: bytes) -> None:
        written = 0
        try:
            while written < len(data):
                written += os.pwrite(self._descriptor, data[written:], self._end + written)
        except OSError:
            self._cut_back(self._end)
            raise
        self._end += written

    def _cut_back(self, end: int) -> None:
        self._end = end
        with suppress(OSError):  # If this fails too, the next write covers the torn one.
            os.ftruncate(self._descriptor, end)

    def _build_chunk(
        self, runs: Sequence[Run], numbers: NDArray[np.int64], times_ns: NDArray[np.int64]
    ) -> bytes:
        messages = bytearray()
        entries: dict[int, bytes] = {}
        for channel, rows, payloads in runs:
            run = _message_run(channel, numbers[rows], times_ns[rows], payloads)
            offsets = len(messages) + run.shape[1] * np.arange(len(run))
            pairs = np.column_stack([times_ns[rows], offsets]).astype("<u8")
            entries[channel] = entries.get(channel, b"") + pairs.tobytes()
            messages += run.data
        chunk = records.Chunk(
            compression=_CODEC,
            data=self._compressor.compress(messages),
            message_start_time=int(times_ns.min()),
            message_end_time=int(times_ns.max()),
            uncompressed_crc=zlib.crc32(messages),
            uncompressed_size=len(messages),
        )
        return serialise(chunk) + b"".join(_message_index(*item) for item in entries.items())

    def _written_chunks(self) -> Iterator[_WrittenChunk]:
        """Yield each chunk that has all its message indexes, reading only their first bytes."""
        chunk = None
        for record in walk(self._descriptor, len(self._head.data)):
            size = record.end - record.start
            if record.opcode == Opcode.CHUNK:
                head = record.body(self._descriptor, CHUNK_HEAD.size)
                chunk = _WrittenChunk(_chunk_index(record.start, size, head), {})
            elif record.opcode == Opcode.MESSAGE_INDEX and chunk:
                head = record.body(self._descriptor, _INDEX_HEAD.size)
                channel, entry_bytes = _INDEX_HEAD.unpack(head)
                chunk.entry.message_index_offsets[channel] = record.start
                chunk.entry.message_index_length += size
                chunk.message_counts[channel] = entry_bytes // _INDEX_ENTRY_BYTES
                if channel == self._head.channel_count:
                    yield chunk
            else:
                return

    def _write_summary(self) -> None:
        self._append(serialise(records.DataEnd(0)))
        summary_start, crc = self._end, 0
        head, offsets = self._head, []
        statistics = records.Statistics(
            attachment_count=head.attachment_count, channel_count=head.channel_count, chunk_count=0,
            channel_message_counts={}, message_count=0, message_start_time=0, message_end_time=0,
            metadata_count=2, schema_count=head.schema_count,
        )  # fmt: skip

        def write_group(opcode: Opcode, parts: Iterator[bytes]) -> None:
            nonlocal crc
            start = self._end
            while data := b"".join(islice(parts, 512)):
                self._append(data)
                crc = zlib.crc32(data, crc)
            if self._end > start:
                offsets.append(records.SummaryOffset(opcode, start, self._end - start))

        for opcode, data in head.groups.items():
            write_group(opcode, iter([data]))
        write_group(Opcode.CHUNK_INDEX, self._chunk_indexes(statistics))
        write_group(Opcode.STATISTICS, iter([serialise(statistics)]))
        # The CRC covers the summary up to the footer's own last field.
        tail = serialise(*offsets, records.Footer(summary_start, self._end, 0))[:-4]
        self._append(tail + struct.pack("<I", zlib.crc32(tail, crc)) + MAGIC)

    def _chunk_indexes(self, statistics: records.Statistics) -> Iterator[bytes]:
        """Yield every chunk's index record, adding the chunk to `statistics` on the way."""
        counts = Counter[int]()
        for index, message_counts in self._written_chunks():
            if not statistics.chunk_count:
                statistics.message_start_time = index.message_start_time
            statistics.message_end_time = index.message_end_time
            statistics.chunk_count += 1
            counts.update(message_counts)
            yield serialise(index)
        statistics.channel_message_counts = dict(counts)
        statistics.message_count = counts.total()


def add_metadata(data: bytes, name: str, values: dict[str, str]) -> tuple[bytes, bytes]:
    """Return the head with this record at its end, and the record's entry for the summary."""
    record = serialise(records.Metadata(name, values))
    return data + record, serialise(records.MetadataIndex(len(data), len(record), name))


def _message_run(
    channel: int,
    numbers: NDArray[np.int64],
    times_ns: NDArray[np.int64],
    payloads: NDArray[np.uint8],
) -> NDArray[np.uint8]:
    """Return one MCAP message record per row of `payloads`."""
    heads = np.empty(len(payloads), _MESSAGE_HEAD)
    heads["opcode"] = Opcode.MESSAGE
    heads["length"] = _MESSAGE_HEAD.itemsize - RECORD_HEAD.size + payloads.shape[1]
    heads["channel"] = channel
    heads["sequence"] = numbers
    heads["log_time"] = heads["publish_time"] = times_ns
    heads["cdr"] = layout.CDR_HEADER
    return np.hstack([heads.view(np.uint8).reshape(len(heads), -1), payloads])


def _message_index(channel: int, entries: bytes) -> bytes:
    body = _INDEX_HEAD.pack(channel, len(entries)) + entries
    return RECORD_HEAD.pack(Opcode.MESSAGE_INDEX, len(body)) + body


def _chunk_index(start: int, size: int, head: bytes) -> records.ChunkIndex:
    start_ns, end_ns, unpacked_size, _, codec_size = CHUNK_HEAD.unpack(head)
    return records.ChunkIndex(
        chunk_length=size,
        chunk_start_offset=start,
        compression=_CODEC,
        compressed_size=size - RECORD_HEAD.size - CHUNK_HEAD.size - codec_size - 8,
        message_start_time=start_ns,
        message_end_time=end_ns,
        message_index_length=0,
        message_index_offsets={},
        uncompressed_size=unpacked_size,
    )
