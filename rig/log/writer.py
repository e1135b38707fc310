"""Append a drive's frames to its log, which a restarted recorder can carry on in."""

import os
import struct
from collections.abc import Sequence

import msgspec
import numpy as np
from mcap import records
from mcap.opcode import Opcode
from numpy.typing import NDArray

from rig.log import layout
from rig.log.chunks import ChunkWriter, Head, add_metadata
from rig.log.container import serialise
from rig.log.inspection import OPENING, sealed
from rig.protocol.frame import RIG_CHANNELS, Frame
from rig.protocol.messages import Setup
from sim.channels import FRAME_HZ
from sim.frame_tables import ROW_CHANNELS

_KEYFRAME_ID, _RIG_ID, _FIRST_CAR_ID = 1, 2, 3


class LogWriter(ChunkWriter):
    """Writes to `setup.log_path`, which is empty or holds the start of this same drive."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup.log_path, _build_head(setup))
        self._started_ns = setup.started_unix_ns
        self.frames_written = 0
        self.last_frame = 0
        try:
            self._resume()
        except OSError:
            os.close(self._descriptor)
            raise

    def write(self, frames: Sequence[Frame]) -> None:
        """Group messages by channel: that packs better, and a reader can take a run at once."""
        numbers = np.array([frame.rig["frame"] for frame in frames], np.int64)
        times_ns = self._started_ns + numbers * 10**9 // FRAME_HZ
        runs = [
            (_KEYFRAME_ID, slice(row, row + 1), _keyframe_payload(int(numbers[row]), state))
            for row, frame in enumerate(frames)
            if (state := frame.keyframe)
        ]
        rigs = np.frombuffer(b"".join(frame.rigs.tobytes() for frame in frames), np.uint8)
        rigs = rigs.reshape(len(frames), len(frames[0].rigs), -1)
        cars = np.frombuffer(b"".join(frame.rows.tobytes() for frame in frames), np.uint8)
        cars = cars.reshape(len(frames), len(frames[0].rows), -1)
        runs.append((_RIG_ID, slice(None), rigs[:, 0]))
        runs += [(_FIRST_CAR_ID + car, slice(None), cars[:, car]) for car in range(cars.shape[1])]
        last_car = _FIRST_CAR_ID + cars.shape[1] - 1
        runs += [(last_car + n, slice(None), rigs[:, n]) for n in range(1, rigs.shape[1])]
        self.write_runs(runs, numbers, times_ns)
        self.frames_written += len(frames)
        self.last_frame = int(frames[-1].rig["frame"])

    def _resume(self) -> None:
        found = os.pread(self._descriptor, len(self._head.data), 0)
        if not self._head.data.startswith(found):
            raise FileExistsError(0, "it holds something other than this drive")
        if found == self._head.data:
            self._end = len(found)
            for chunk in self._written_chunks():
                self._end = chunk.end
                self.frames_written += chunk.message_counts[_RIG_ID]
                elapsed_ns = chunk.entry.message_end_time - self._started_ns
                self.last_frame = round(elapsed_ns * FRAME_HZ / 10**9)
        self._cut_back(self._end)


def _build_head(setup: Setup) -> Head:
    car_count = len(setup.world.entries)
    texts = {
        "Keyframe": layout.KEYFRAME_SCHEMA,
        "Rig": layout.schema_text(RIG_CHANNELS),
        "Car": layout.schema_text(ROW_CHANNELS),
    }
    schemas = [
        records.Schema(number, text.encode(), "ros2msg", f"rig/msg/{name}")
        for number, (name, text) in enumerate(texts.items(), 1)
    ]
    topics = [layout.KEYFRAME_TOPIC, layout.RIG_TOPIC, *map(layout.car_topic, range(car_count))]
    channels = [
        records.Channel(number, topic, "cdr", {}, schema_id=min(number, _FIRST_CAR_ID))
        for number, topic in enumerate(topics, 1)
    ]
    channels += [
        records.Channel(len(topics) + player, layout.rig_topic(player), "cdr", {}, _RIG_ID)
        for player in range(1, len(setup.players))
    ]
    facts = {
        "format_version": str(layout.FORMAT_VERSION),
        "started_unix_ns": str(setup.started_unix_ns),
        "cars": str(car_count),
    }
    if setup.players != (0,):
        facts[layout.PLAYERS_FACT] = ",".join(map(str, setup.players))

    data = OPENING
    groups = {Opcode.SCHEMA: serialise(*schemas), Opcode.CHANNEL: b""}
    groups[Opcode.METADATA_INDEX] = b""
    for name, values in ((layout.FORMAT_RECORD, facts), (layout.DRIVE_RECORD, setup.metadata)):
        data, entry = add_metadata(data, name, values)
        groups[Opcode.METADATA_INDEX] += entry
    # The world alone: the rest names this computer's folders, sound cards and network peers.
    packed, time_ns = msgspec.msgpack.encode({"world": setup.world}), setup.started_unix_ns
    label = (layout.SETUP_ATTACHMENT, "application/vnd.msgpack")
    record = serialise(records.Attachment(time_ns, time_ns, *label, packed))
    groups[Opcode.ATTACHMENT_INDEX] = serialise(
        records.AttachmentIndex(len(data), len(record), time_ns, time_ns, len(packed), *label)
    )
    data += record + groups[Opcode.SCHEMA]
    channels[-1] = sealed(channels[-1], data + serialise(*channels[:-1]))
    groups[Opcode.CHANNEL] = serialise(*channels)
    return Head(data + groups[Opcode.CHANNEL], groups, len(channels), len(schemas), 1)


def _keyframe_payload(frame: int, state: bytes) -> NDArray[np.uint8]:
    return np.frombuffer(struct.pack("<iI", frame, len(state)) + state, np.uint8)[None]
