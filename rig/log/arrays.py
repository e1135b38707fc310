"""A drive's log as numpy arrays."""

import difflib
import os
import struct
from collections import defaultdict, deque
from collections.abc import Container, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from rig.errors import import_extra
from rig.log import layout
from rig.log.columns import column_names
from rig.log.inspection import IN_DOUBT
from rig.log.reader import LogError, Reader, Rows, read_header
from rig.protocol.frame import MARKER_TEXT, RIG_DTYPE, Frame, FrameLayout
from sim.frame_tables import ALL_TABLES, ROW_DTYPE
from sim.spec import WorldSpec

__all__ = ["ChannelInfo", "Gap", "Lap", "Log", "LogError", "Marker", "open_log"]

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


class Marker(NamedTuple):
    time_s: float
    text: str


class Gap(NamedTuple):
    """Frames that were driven but are not in the log. Both ends are among them."""

    first_frame: int
    last_frame: int


class _StoredWorld(msgspec.Struct):
    world: WorldSpec


class Log(dict[str, NDArray[Any]]):
    """The rig's channels and one car's. As with a table, `len` counts rows and `iter` names.

    It is also the dict of an exported table's columns, which is what `pandas.DataFrame` takes.
    """

    __eq__, __ne__, __hash__ = object.__eq__, object.__ne__, object.__hash__  # type: ignore[assignment]

    def __init__(self, path: Path, car: int | None = None) -> None:
        self.players = players = read_header(path).players  # each one's car
        car = players[0] if car is None else car
        self.path, self.car_index = path, car
        reader = Reader(path)
        player = players.index(car) if car in players else 0
        topics = [layout.rig_topic(player), layout.car_topic(car)]
        # One growing buffer per topic, since a list of arrays would be copied whole to join it.
        buffers = {topic: bytearray() for topic in topics}
        for topic, rows in reader.tables(topics):
            buffers[topic] += rows.data
        self.kind = reader.kind
        if not (reader.car_count or car):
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
        require_channels(reader, self._columns)
        self._reader, self._marker_bytes = reader, self._columns.pop(MARKER_TEXT, None)
        self.channels: Mapping[str, ChannelInfo] = {
            channel.name: ChannelInfo(channel.unit, channel.meaning)
            for topic in topics
            for channel in reader.channels[topic]
            if channel.name != MARKER_TEXT
        }
        texts = reader.metadata.get(layout.DRIVE_RECORD, {})
        try:
            meta = msgspec.json.decode(texts.get("meta", "{}"), type=dict[str, str])
        except msgspec.DecodeError:
            meta = {}  # Its header is damaged, which `damage` says.
        self.metadata: Mapping[str, Any] = {**texts, "meta": meta}
        self.started_unix_ns = reader.started_unix_ns
        self.car_count = reader.car_count
        self.damage = reader.damage
        self.complete = reader.closed and not self.damage
        super().__init__(self._flat_columns())

    def __getitem__(self, name: str) -> NDArray[Any]:
        if name not in self:
            close = difflib.get_close_matches(str(name), self._columns, 3, 0.5)
            hint = f"did you mean {' or '.join(close)}?" if close else "see log.channels"
            raise KeyError(f"no channel {name!r}; {hint}")
        return (self._columns[name] if name in self._columns else super().__getitem__(name)).copy()

    def value_at(self, name: str, row: int) -> Any:
        """Return one row of a channel without copying the rest, or None if the log lacks it."""
        return self._columns[name][row] if name in self._columns else None

    def __contains__(self, name: object) -> bool:
        return name in self._columns or super().__contains__(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._columns)

    def __len__(self) -> int:
        return self._length

    def __repr__(self) -> str:
        return f"<Log {self.path}: {len(self)} frames, {len(self.laps)} laps>"

    def to_pandas(self) -> Any:
        """Return a DataFrame with a row for each frame, and the columns of an exported table.

        Its `marker` column holds each marker's text, and its `attrs` the metadata and the units.
        """
        table = import_extra("pandas", "pandas", "to_pandas").DataFrame(self)
        texts = {row: marker.text for row, marker in self._markers_by_row.items()}
        table = table.assign(marker=[texts.get(row, "") for row in range(len(self))])
        units = {name: info.unit for name, info in self.channels.items()}
        table.attrs = {**self.metadata, **self.conditions, "units": units}
        return table

    @property
    def markers(self) -> list[Marker]:
        """The markers that a key, a wheel button, a controller or a script set."""
        return list(self._markers_by_row.values())

    @property
    def conditions(self) -> dict[str, str]:
        """The car, track, weather, seed, handling and tune, if the log can still tell them."""
        try:
            world = self.world
        except LogError:
            return {}
        entry = world.entries[self.car_index]
        return {
            "car": world.outside_vehicle or entry.car.name,
            "track": world.track.name,
            "weather": world.weather,
            "seed": str(world.seed),
            "handling": entry.handling,
            "tune": msgspec.json.encode(entry.car.tune).decode(),
        }

    @cached_property
    def _markers_by_row(self) -> dict[int, Marker]:
        if self._marker_bytes is None:
            return {}
        texts, times_s = self._marker_bytes, self._columns["time_s"]
        return {
            row: Marker(
                float(times_s[row]), bytes(texts[row]).rstrip(b"\0").decode(errors="replace")
            )
            for row in np.flatnonzero(texts[:, 0]).tolist()
        }

    def _flat_columns(self) -> dict[str, NDArray[Any]]:
        columns: dict[str, NDArray[Any]] = {}
        for name in dict.fromkeys(["time_s", "frame", *self]):
            values = self._columns[name]
            parts = values.T if values.ndim > 1 else [values]
            names = column_names(name, self.channels[name].meaning, len(parts))
            columns.update(zip(names, parts, strict=True))
        return columns

    def car(self, index: int) -> "Log":
        """Return the same drive with another car's channels and laps, and its player's rig.

        The driver's is `players[0]`, which is 0 except in a race that was joined.
        """
        return Log(self.path, index)

    @cached_property
    def laps(self) -> list[Lap]:
        if not self.car_count:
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
        return stored_world(self._reader)

    @cached_property
    def keyframes(self) -> Mapping[int, bytes]:
        """The world's whole state after some frames, by frame number."""
        reader = Reader(self.path)
        runs = reader.runs([layout.KEYFRAME_TOPIC])
        return dict(each for _, run in runs for each in keyframes_in(reader, run))

    def frames(self) -> Iterator[Frame]:
        """Stream every car as the loop sent it, less keyframes. Channels added since read 0."""
        topics = [layout.RIG_TOPIC, *map(layout.car_topic, range(self.car_count))]
        waiting: dict[str, deque[np.void]] = defaultdict(deque)
        frame_layout = FrameLayout(ALL_TABLES, self.car_count, self.players[:1])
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


def require_channels(reader: Reader, names: Container[str]) -> None:
    for name in _REQUIRED if reader.car_count else _REQUIRED[:2]:
        if name not in names:
            raise reader.damaged(f"it has no channel {name}")


def stored_world(reader: Reader) -> WorldSpec:
    if not reader.car_count:
        raise LogError(
            f"{reader.path} is a log of {layout.WRITTEN_BY[reader.kind]}, so it has no car and no "
            "track. `rig export` makes a table of it."
        )
    try:
        return msgspec.msgpack.decode(reader.setup, type=_StoredWorld).world
    except (msgspec.DecodeError, ValueError) as error:
        if IN_DOUBT in reader.damage:
            raise LogError(
                f"Cannot use the cars and track in {reader.path}: its header is damaged. "
                "`rig export` still makes a table of its channels."
            ) from None
        raise LogError(
            f"Cannot use the cars and track in {reader.path}: {error}. "
            "Open it with the version of rig that wrote it; its channels still read here."
        ) from None


def keyframes_in(reader: Reader, run: NDArray[np.uint8]) -> Iterator[tuple[int, bytes]]:
    if run.shape[1] < _KEYFRAME_HEAD.size:
        raise reader.damaged("a keyframe ends early")
    for message in map(bytes, run):
        frame, size = _KEYFRAME_HEAD.unpack_from(message)
        yield frame, message[_KEYFRAME_HEAD.size :][:size]


def in_layout(rows: Rows, dtype: np.dtype[np.void]) -> Rows:
    if rows.dtype == dtype:
        return rows
    converted = np.zeros(len(rows), dtype)
    for name in set(dtype.names or ()) & set(rows.dtype.names or ()):
        if converted[name].shape == rows[name].shape:
            converted[name] = rows[name]
    return converted
