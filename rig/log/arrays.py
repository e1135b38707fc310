"""A drive's log as numpy arrays."""

import difflib
import os
import struct
from collections import defaultdict, deque
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from rig.log import layout
from rig.log.inspection import IN_DOUBT
from rig.log.reader import LogError, Reader, Rows
from rig.protocol.frame import RIG_DTYPE, Frame, FrameLayout
from sim.frame_tables import ALL_TABLES, ROW_DTYPE
from sim.spec import WorldSpec

__all__ = ["ChannelInfo", "Gap", "Lap", "Log", "LogError", "open_log"]

_REQUIRED = ("frame", "time_s", "laps_done", "last_lap_s", "last_lap_valid")
_KEYFRAME_HEAD = struct.Struct("<iI")


class ChannelInfo(NamedTuple):
    unit: str
    meaning: str


class Lap(NamedTuple):
    number: int  # from 1
    time_s: float
    valid: bool
    rows: slice  # `log["speed_mps"][lap.rows]` is this lap alone


class Gap(NamedTuple):
    """Frames that were driven but are not in the log. Both ends are among them."""

    first_frame: int
    last_frame: int


class _StoredWorld(msgspec.Struct):
    world: WorldSpec


class Log:
    """The rig's channels and one car's. As with a table, `len` counts rows and `iter` names."""

    def __init__(self, path: Path, car: int = 0) -> None:
        self.path = path
        reader = Reader(path)
        topics = [layout.RIG_TOPIC, layout.car_topic(car)]
        # One growing buffer per topic, since a list of arrays would be copied whole to join it.
        buffers = {topic: bytearray() for topic in topics}
        for topic, rows in reader.tables(topics):
            buffers[topic] += rows.data
        self.is_bridge = reader.kind == layout.BRIDGE_KIND
        if self.is_bridge and not car:
            topics = topics[:1]
        elif not 0 <= car < reader.car_count:
            raise IndexError(f"{path} has cars 0 to {reader.car_count - 1}, and no car {car}")
        tables = [np.frombuffer(buffers[topic], reader.dtypes[topic]) for topic in topics]
        self._length = min(map(len, tables))
        self._columns = {
            name: table[name][: self._length]
            for table in tables
            for name in table.dtype.names or ()
        }
        required = _REQUIRED[:2] if self.is_bridge else _REQUIRED
        if missing := [name for name in required if name not in self._columns]:
            raise reader.damaged(f"it has no channel {missing[0]}")
        self._setup = reader.setup
        self.channels: Mapping[str, ChannelInfo] = {
            channel.name: ChannelInfo(channel.unit, channel.meaning)
            for topic in topics
            for channel in reader.channels[topic]
        }
        self.metadata: Mapping[str, str] = reader.metadata.get(layout.DRIVE_RECORD, {})
        self.started_unix_ns = reader.started_unix_ns
        self.car_count = reader.car_count
        self.damage = reader.damage
        self.complete = reader.closed and not self.damage

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self._columns:
            close = difflib.get_close_matches(str(name), self._columns, 3, 0.5)
            hint = f"did you mean {' or '.join(close)}?" if close else "see log.channels"
            raise KeyError(f"no channel {name!r}; {hint}")
        return self._columns[name].copy()

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return self._length

    def __repr__(self) -> str:
        return f"<Log {self.path}: {len(self)} frames, {len(self.laps)} laps>"

    def car(self, index: int) -> "Log":
        """Return the same drive with another car's channels and laps. The driver's is 0."""
        return Log(self.path, index)

    @cached_property
    def laps(self) -> list[Lap]:
        if self.is_bridge:
            return []
        done, times_s = self["laps_done"], self["time_s"]
        laps: list[Lap] = []
        start = 0
        restored = self._columns.get("restored_from", np.zeros(len(self)))
        for row in np.flatnonzero(np.diff(done, prepend=0)).tolist():
            if restored[row]:  # A flashback undoes the laps that it goes back past.
                laps, start = [lap for lap in laps if lap.number <= done[row]], row
                continue
            time_s = float(self._columns["last_lap_s"][row])
            if not restored[start:row].any():  # With a flashback, it has more rows than time.
                start += int(np.searchsorted(times_s[start:row], times_s[row] - time_s - 1e-6))
            valid = bool(self._columns["last_lap_valid"][row])
            laps.append(Lap(int(done[row]), time_s, valid, slice(start, row)))
            start = row
        return laps

    @cached_property
    def gaps(self) -> list[Gap]:
        frames = np.concatenate([[0], self["frame"]])
        jumps = np.flatnonzero(np.diff(frames) > 1)
        return [Gap(int(frames[row]) + 1, int(frames[row + 1]) - 1) for row in jumps]

    @cached_property
    def world(self) -> WorldSpec:
        """The cars and the track as they were driven."""
        if self.is_bridge:
            raise LogError(
                f"{self.path} is a log of `rig bridge`, so it has no car and no track. "
                "`rig export` makes a page or a table of it."
            )
        try:
            return msgspec.msgpack.decode(self._setup, type=_StoredWorld).world
        except (msgspec.DecodeError, ValueError) as error:
            if IN_DOUBT in self.damage:
                raise LogError(
                    f"Cannot use the cars and track in {self.path}: its header is damaged. "
                    "`rig export` still makes a table of its channels."
                ) from None
            raise LogError(
                f"Cannot use the cars and track in {self.path}: {error}. "
                "Open it with the version of rig that wrote it; its channels still read here."
            ) from None

    @cached_property
    def keyframes(self) -> Mapping[int, bytes]:
        """The world's whole state after some frames, by frame number."""
        reader, states = Reader(self.path), {}
        for _, run in reader.runs([layout.KEYFRAME_TOPIC]):
            if run.shape[1] < _KEYFRAME_HEAD.size:
                raise reader.damaged("a keyframe ends early")
            for message in map(bytes, run):
                frame, size = _KEYFRAME_HEAD.unpack_from(message)
                states[frame] = message[_KEYFRAME_HEAD.size :][:size]
        return states

    def frames(self) -> Iterator[Frame]:
        """Stream every car as the loop sent it, less keyframes. Channels added since read 0."""
        topics = [layout.RIG_TOPIC, *map(layout.car_topic, range(self.car_count))]
        waiting: dict[str, deque[np.void]] = defaultdict(deque)
        frame_layout = FrameLayout(ALL_TABLES, self.car_count)
        remaining = len(self)  # The file may have grown since it was opened.
        for topic, rows in Reader(self.path).tables(topics):
            dtype = RIG_DTYPE if topic == layout.RIG_TOPIC else ROW_DTYPE
            waiting[topic].extend(in_layout(rows, dtype))
            while remaining and all(waiting[topic] for topic in topics):
                message = b"".join(waiting[topic].popleft().tobytes() for topic in topics)
                yield frame_layout.decode(message)
                remaining -= 1
            if not remaining:
                return


def open_log(path: str | os.PathLike[str]) -> Log:
    """Open a drive's log, finished or not. Raise `LogError` if the file is none."""
    return Log(Path(path).expanduser().absolute())


def in_layout(rows: Rows, dtype: np.dtype[np.void]) -> Rows:
    if rows.dtype == dtype:
        return rows
    converted = np.zeros(len(rows), dtype)
    for name in set(dtype.names or ()) & set(rows.dtype.names or ()):
        if converted[name].shape == rows[name].shape:
            converted[name] = rows[name]
    return converted
