"""Checks what lies outside a log's chunks, which have checksums of their own.

The head has a checksum in its last record, except in logs from release 0.1.0. A closed log also
repeats its schemas and channels in the summary, so damage to those can be undone.
"""

import io
import os
import struct
import zlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from mcap import records
from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode

from rig.log.container import MAGIC, RECORD_HEAD, RecordSpan, serialise, walk

OPENING = MAGIC + serialise(records.Header("ros2", "rig"))
IN_DOUBT = "The log's header is damaged: channels or the drive may be described wrongly."
MENDED = "The log's header is damaged, but its index has a sound copy of that part."
NO_INDEX = "The log's index is damaged or cut off."
_FOOTER = struct.Struct("<BQQQI8s")  # opcode, length, summary's start, offsets' start, CRC, magic
_AFTER_SUMMARY_CRC = 4 + len(MAGIC)
_DATA_END_BYTES = RECORD_HEAD.size + 4
_BLOCK_BYTES = 1 << 20


def sealed(last: records.Channel, before: bytes) -> records.Channel:
    """Return the head's last record, with a checksum that counts only at this place in a file."""
    crc = zlib.crc32(serialise(last), zlib.crc32(before))
    return replace(last, metadata={"offset": str(len(before)), "head_crc32": str(crc)})


class Inspection:
    """The attributes fill in as `sound_records` goes through the file."""

    def __init__(self) -> None:
        self.head_mended = False  # it was damaged, and the summary's copy took its place
        self.head_in_doubt = False  # it is damaged, and there is no copy of that part
        self.index_damaged = False
        self.lost_chunks = 0  # that the summary counts, and that were not found
        self._stated_crc = self._data_bytes = 0

    def sound_records(self, descriptor: int) -> Iterator[RecordSpan]:
        """Like `walk`, with sound records in place of damaged ones where there are any."""
        summary = _Summary(descriptor)
        offset, crc, seen = len(MAGIC), zlib.crc32(MAGIC), Counter[int]()
        for record in self._mended(descriptor, summary):
            if record.opcode == Opcode.CHANNEL:
                self._check_seal(records.Channel.read(_stream(descriptor, record)), offset, crc)
            elif record.opcode == Opcode.ATTACHMENT:
                body = record.body(descriptor)
                stated = int.from_bytes(body[-4:], "little")
                self.head_in_doubt |= stated not in (0, zlib.crc32(body[:-4]))
            elif record.opcode == Opcode.DATA_END:
                self._stated_crc = int.from_bytes(record.body(descriptor, 4), "little")
                self._data_bytes = record.start
                self._check_counts(summary, seen)
            seen[record.opcode] += 1
            if not seen[Opcode.CHUNK]:
                crc = _crc(descriptor, record.start, record.end, crc)
                offset += record.end - record.start
            yield record

    def check_all_data(self, descriptor: int) -> None:
        """A repaired log has one checksum for all its data. Ask only if no chunk was damaged."""
        if self._stated_crc:
            self.head_in_doubt |= self._stated_crc != _crc(descriptor, 0, self._data_bytes)

    def findings(self) -> list[str]:
        found = {
            IN_DOUBT: self.head_in_doubt,
            MENDED: self.head_mended,
            NO_INDEX: self.index_damaged,
        }
        return [text for text, is_so in found.items() if is_so]

    def _mended(self, descriptor: int, summary: "_Summary") -> Iterator[RecordSpan]:
        start, copies = summary.repeated_declarations()
        if not copies:
            yield from walk(descriptor)
            return
        first, end = copies[0].start, copies[-1].end
        before = list(takewhile(lambda record: record.end <= start, walk(descriptor)))
        self.head_in_doubt |= not before or before[-1].end != start
        size = end - first
        self.head_mended = _crc(descriptor, start, start + size) != _crc(descriptor, first, end)
        yield from (*before, *copies)
        yield from walk(descriptor, start + size)

    def _check_seal(self, channel: records.Channel, offset: int, crc: int) -> None:
        if channel.metadata.get("offset") == str(offset):
            crc = zlib.crc32(serialise(replace(channel, metadata={})), crc)
            self.head_in_doubt |= channel.metadata.get("head_crc32") != str(crc)

    def _check_counts(self, summary: "_Summary", seen: Counter[int]) -> None:
        """A record whose opcode is damaged would be passed over without a word."""
        self.index_damaged = not summary.is_sound
        if counts := summary.statistics():
            self.lost_chunks = max(counts.chunk_count - seen[Opcode.CHUNK], 0)
            self.head_in_doubt |= seen[Opcode.METADATA] < counts.metadata_count
            self.head_in_doubt |= seen[Opcode.ATTACHMENT] < counts.attachment_count


class _Summary:
    """What follows the data in a closed file. Nothing in it is used unless its checksum holds."""

    def __init__(self, descriptor: int) -> None:
        self.is_sound = False
        self._descriptor, self._start = descriptor, 0
        self._groups: dict[int, records.SummaryOffset] = {}
        size = os.fstat(descriptor).st_size
        tail = os.pread(descriptor, _FOOTER.size, max(size - _FOOTER.size, 0))
        if len(tail) < _FOOTER.size:
            return
        opcode, _, self._start, offsets_start, crc, magic = _FOOTER.unpack(tail)
        if (opcode, magic) != (Opcode.FOOTER, MAGIC) or max(self._start, offsets_start) > size:
            return
        covered = self._start or size - _FOOTER.size
        self.is_sound = crc in (0, _crc(descriptor, covered, size - _AFTER_SUMMARY_CRC))
        if self.is_sound and crc and offsets_start:
            for record in walk(descriptor, offsets_start):
                if record.opcode == Opcode.SUMMARY_OFFSET:
                    group = records.SummaryOffset.read(_stream(descriptor, record))
                    self._groups[group.group_opcode] = group

    def statistics(self) -> records.Statistics | None:
        return next(map(records.Statistics.read, self._streams(Opcode.STATISTICS)), None)

    def repeated_declarations(self) -> tuple[int, list[RecordSpan]]:
        """Return where the head's schemas and channels start, and the summary's copies of them.

        There are none unless the recorder laid this file out, with them just after the attachment.
        """
        copies = [*self._group(Opcode.SCHEMA), *self._group(Opcode.CHANNEL)]
        setup = next(
            map(records.AttachmentIndex.read, self._streams(Opcode.ATTACHMENT_INDEX)), None
        )
        chunk = next(map(records.ChunkIndex.read, self._streams(Opcode.CHUNK_INDEX)), None)
        if not (copies and setup and os.pread(self._descriptor, len(OPENING), 0) == OPENING):
            return 0, []
        end = chunk.chunk_start_offset if chunk else self._start - _DATA_END_BYTES
        start = setup.offset + setup.length
        return (start, copies) if end - start == copies[-1].end - copies[0].start else (0, [])

    def _group(self, opcode: Opcode) -> Iterator[RecordSpan]:
        if group := self._groups.get(opcode):
            end = group.group_start + group.group_length
            yield from takewhile(
                lambda one: one.end <= end, walk(self._descriptor, group.group_start)
            )

    def _streams(self, opcode: Opcode) -> Iterator[ReadDataStream]:
        return (_stream(self._descriptor, record) for record in self._group(opcode))


def _stream(descriptor: int, record: RecordSpan) -> ReadDataStream:
    return ReadDataStream(io.BytesIO(record.body(descriptor)))


def _crc(descriptor: int, start: int, end: int, crc: int = 0) -> int:
    for offset in range(start, end, _BLOCK_BYTES):
        crc = zlib.crc32(os.pread(descriptor, min(end - offset, _BLOCK_BYTES), offset), crc)
    return crc
