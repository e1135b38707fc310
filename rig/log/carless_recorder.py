"""Writes a log that has no car, on a thread, so that a slow disk never delays the Space key."""

import queue
import threading
import time
from contextlib import closing
from itertools import chain, islice
from pathlib import Path

import numpy as np
from mcap import records
from mcap.opcode import Opcode

from rig.log import layout
from rig.log.chunks import ChunkWriter, Head, add_metadata
from rig.log.container import serialise
from rig.log.inspection import OPENING
from rig.protocol.bridge_frame import BRIDGE_CHANNELS
from rig.protocol.wheel_frame import WHEEL_CHANNELS
from sim.channels import FRAME_HZ, record_dtype

# Each kind's channels, and about how many rows it has in a second.
KINDS = {layout.BRIDGE_KIND: (BRIDGE_CHANNELS, FRAME_HZ), layout.WHEEL_KIND: (WHEEL_CHANNELS, 500)}
BACKLOG_S = 30
CLOSING_S = 30.0


class CarlessRecorder:
    def __init__(
        self, path: Path, metadata: dict[str, str], kind: str = layout.BRIDGE_KIND
    ) -> None:
        self.frames_written = 0
        self.trouble = ""  # why recording has stopped
        self._path, self._metadata, self._kind = path, metadata, kind
        self._channels, self._rows_per_s = KINDS[kind]
        self._rows: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def add(self, row: bytes) -> None:
        if not self.trouble and self._rows.qsize() < BACKLOG_S * self._rows_per_s:
            self._rows.put(row)

    def close(self) -> None:
        self._rows.put(b"")
        self._thread.join(CLOSING_S)
        if self._thread.is_alive():
            self.trouble = "its disk does not answer"

    def _run(self) -> None:
        try:
            self._path.write_bytes(b"")
            if first := self._rows.get():
                self._record(first)
        except OSError as error:
            self.trouble = error.strerror or str(error)

    def _record(self, first: bytes) -> None:
        dtype, rows = record_dtype(self._channels), chain([first], iter(self._rows.get, b""))
        frame = np.frombuffer(first, dtype)[0]
        now_ns = frame["unix_ns"] if "unix_ns" in (dtype.names or ()) else time.time_ns()
        started_ns = int(now_ns) - round(frame["time_s"] * 1e9)
        writer = ChunkWriter(self._path, self._head(started_ns))
        with closing(writer):
            # A kill loses at most a second.
            while data := b"".join(islice(rows, self._rows_per_s)):
                frames = np.frombuffer(data, dtype)
                times_ns = started_ns + np.round(frames["time_s"] * 1e9).astype(np.int64)
                payloads = np.frombuffer(data, np.uint8).reshape(len(frames), -1)
                numbers = frames["frame"].astype(np.int64)
                writer.write_runs([(1, slice(None), payloads)], numbers, times_ns)
                self.frames_written += len(frames)

    def _head(self, started_ns: int) -> Head:
        text = layout.schema_text(self._channels).encode()
        schema = records.Schema(1, text, "ros2msg", f"rig/msg/{self._kind.title()}")
        channel = records.Channel(1, layout.RIG_TOPIC, "cdr", {}, schema_id=1)
        facts = {
            "format_version": str(layout.CARLESS_VERSIONS[self._kind]),
            "started_unix_ns": str(started_ns),
            "kind": self._kind,
        }
        data, of_format = add_metadata(OPENING, layout.FORMAT_RECORD, facts)
        data, of_drive = add_metadata(data, layout.DRIVE_RECORD, self._metadata)
        groups = {
            Opcode.SCHEMA: serialise(schema),
            Opcode.CHANNEL: serialise(channel),
            Opcode.METADATA_INDEX: of_format + of_drive,
        }
        return Head(data + serialise(schema, channel), groups, 1, 1, 0)
