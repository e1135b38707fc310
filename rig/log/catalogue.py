"""Where logs are kept, and what each past drive was, from its log's head and last second alone."""

import re
import time
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

import msgspec
import platformdirs
from mcap.opcode import Opcode

from rig.errors import UsageError
from rig.log import layout
from rig.log.container import RecordSpan
from rig.log.reader import Reader, read_header

LAST_CHUNKS = 3  # more than one, in case the very last is damaged


class Summary(NamedTuple):
    started_unix_ns: int
    track: str
    car: str
    duration_s: float
    distance_m: float
    laps: int
    best_lap_s: float | None
    closed: bool
    size_bytes: int


# Names alone are decoded, so that a drive is listed whichever version of the car format it has.
class _Named(msgspec.Struct):
    name: str = "?"


class _Entry(msgspec.Struct):
    car: _Named


class _World(msgspec.Struct):
    entries: list[_Entry]
    track: _Named
    outside_vehicle: str = ""


class _Setup(msgspec.Struct):
    world: _World


class _EndsReader(Reader):
    def select(self, descriptor: int) -> Iterator[RecordSpan]:
        last: deque[RecordSpan] = deque(maxlen=LAST_CHUNKS)
        for record in self.inspection.sound_records(descriptor):
            # Until the channels are known, a chunk may be what declares them.
            if record.opcode == Opcode.CHUNK and self.dtypes:
                last.append(record)
            else:
                yield record
        yield from last


def log_folder() -> Path:
    return platformdirs.user_data_path("rig") / "logs"


def reserve_log(wanted: Path | None, title: str) -> Path:
    """Create the log, empty. No log is ever overwritten."""
    folder = log_folder()
    names = re.sub(r"[^a-z0-9]+", "-", title.lower())
    stem = f"{time.strftime('%Y%m%d-%H%M%S')}-{names[:60].strip('-')}"
    for attempt in count(1):
        path = wanted or folder / (f"{stem}.mcap" if attempt == 1 else f"{stem}-{attempt}.mcap")
        try:
            if not path.parent.exists():
                path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(exist_ok=False)
            break
        except OSError as error:
            if wanted or not path.is_file():
                raise UsageError(
                    f"{path}: the log cannot be created ({error.strerror}). "
                    "Name a new file with --log."
                ) from None
    return path.absolute()


def newest_first(folder: Path) -> list[Path]:
    changed_ns = {}
    for path in folder.iterdir():
        if path.suffix.lower() == ".mcap":
            with suppress(FileNotFoundError):
                changed_ns[path] = path.stat().st_mtime_ns
    return sorted(changed_ns, key=lambda path: (changed_ns[path], path), reverse=True)


def summarise(path: Path) -> Summary:
    """Raise LogError if the file is no log."""
    reader, own = _EndsReader(path), read_header(path).players[0]
    last: dict[str, float] = {}
    for _, rows in reader.tables((layout.RIG_TOPIC, layout.car_topic(own))):
        last |= {name: rows[-1][name] for name in rows.dtype.names or ()}
    track = car = "?"
    with suppress(ValueError, IndexError):
        world = msgspec.msgpack.decode(reader.setup, type=_Setup).world
        track, car = world.track.name, world.outside_vehicle or world.entries[own].car.name
    if reader.kind == layout.BRIDGE_KIND:
        track, car = reader.metadata.get(layout.DRIVE_RECORD, {}).get("game", "?"), "(bridge)"
    if reader.kind == layout.WHEEL_KIND:
        track, car = reader.metadata.get(layout.DRIVE_RECORD, {}).get("script", "?"), "(script)"
    return Summary(
        reader.started_unix_ns,
        track,
        car,
        float(last.get("time_s", 0.0)),
        float(last.get("distance_m", 0.0)),
        int(last.get("laps_done", 0)),
        float(last.get("best_lap_s", 0.0)) or None,
        reader.closed and not reader.damage,
        path.stat().st_size,
    )
