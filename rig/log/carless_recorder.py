"""Writes a log that has no car, on a thread, so that a slow disk never delays the Space key."""

import queue
import threading
import time
from pathlib import Path
from typing import BinaryIO

import numpy as np
from mcap.writer import Writer

from rig.log import layout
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
            with self._path.open("wb") as file:
                self._record(file)
        except OSError as error:
            self.trouble = error.strerror or str(error)

    def _record(self, file: BinaryIO) -> None:
        writer, started_ns, added = Writer(file), 0, 0
        writer.start("ros2", "rig")
        text, dtype = layout.schema_text(self._channels).encode(), record_dtype(self._channels)
        schema = writer.register_schema(f"rig/msg/{self._kind.title()}", "ros2msg", text)
        channel = writer.register_channel(layout.RIG_TOPIC, "cdr", schema)
        for row in iter(self._rows.get, b""):
            frame = np.frombuffer(row, dtype)[0]
            elapsed_ns = round(frame["time_s"] * 1e9)
            if not started_ns:
                now_ns = frame["unix_ns"] if "unix_ns" in (dtype.names or ()) else time.time_ns()
                started_ns = int(now_ns) - elapsed_ns
                self._describe(writer, started_ns)
            time_ns, message = started_ns + elapsed_ns, layout.CDR_HEADER + row
            writer.add_message(channel, time_ns, message, time_ns, int(frame["frame"]))
            added += 1
            if added % self._rows_per_s == 0:  # A kill loses at most a second.
                writer.flush()  # type: ignore[no-untyped-call]
                self.frames_written = added
        writer.finish()  # type: ignore[no-untyped-call]
        file.flush()
        self.frames_written = added

    def _describe(self, writer: Writer, started_ns: int) -> None:
        facts = {
            "format_version": str(layout.CARLESS_VERSIONS[self._kind]),
            "started_unix_ns": str(started_ns),
            "kind": self._kind,
        }
        writer.add_metadata(layout.FORMAT_RECORD, facts)
        writer.add_metadata(layout.DRIVE_RECORD, self._metadata)
