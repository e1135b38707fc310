"""What a replay needs of a drive, read from its log or from a replay-only copy."""

import hashlib
import io
import mmap
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np

from rig.log import layout
from rig.log.arrays import Gap, keyframes_in, require_channels, stored_world
from rig.log.reader import LogError, Reader, Rows, read_header
from sim.channels import FRAME_HZ
from sim.controls import INPUT_CHANNELS
from sim.frame_input import Setting
from sim.spec import PHYSICS_VERSION, WorldSpec

RIG_INPUTS = ("frame", "pauses", "restored_from", "tick_steer_rad")
ACTION_INPUTS = INPUT_CHANNELS[-2:]  # Physics version 1 had no such buttons.
CAR_INPUTS = (*INPUT_CHANNELS[:-2], "tunes")
# The channels from which other commands are told. Physics version 1 had none of them.
DIALS: dict[Setting, str] = {
    "abs": "abs_level", "traction": "traction_level", "brake-bias": "brake_bias_steps",
}  # fmt: skip
COMMAND_CHANNELS = (*DIALS.values(), "sessions_skipped")


@dataclass(frozen=True, eq=False)
class Recording:
    path: Path
    world: WorldSpec
    physics_version: int
    rig: Rows
    cars: tuple[Rows, ...]
    keyframes: dict[int, bytes]  # the state after a frame, by its number
    cut_off: bool = False  # the file was never closed, so the drive may have gone on
    is_copy: bool = False  # then only its inputs are exact, and it has little else but poses
    damage: tuple[str, ...] = ()  # a sentence for each kind that its log has
    other_rigs: tuple[Rows, ...] = ()  # of the players after the first, in the order of their cars
    joined_as: int | None = None  # the driver's car, if this is a client's view of a server's race

    def __post_init__(self) -> None:
        if not len(self.rig):
            raise LogError(f"{self.path} holds no frame to replay.")
        lacking = {*RIG_INPUTS, "state_checksum"} - set(self.rig.dtype.names or ())
        lacking |= set(self.car_inputs) - set(self.cars[0].dtype.names or ())
        if lacking:
            raise self.damaged(f"it has no channel {min(lacking)}")
        if len(self.cars) != len(self.world.entries):
            raise self.damaged("its cars are not those of its setup")
        if self.other_rigs and len(self.other_rigs) != len(self.world.humans) - 1:
            raise self.damaged("its players are not those of its setup")
        if any("tick_steer_rad" not in (rig.dtype.names or ()) for rig in self.other_rigs):
            raise self.damaged("a player has no channel tick_steer_rad")
        if not 0 <= self.own < len(self.cars):
            raise self.damaged("its driver has no car")
        if self.rig["frame"][0] < 1 or np.any(np.diff(self.rig["frame"]) < 1):
            raise self.damaged("its frames are out of order")

    def __len__(self) -> int:
        return len(self.rig)

    @property
    def own(self) -> int:
        """The first player's car."""
        return self.joined_as or 0

    @property
    def same_physics(self) -> bool:
        """Whether this solver drove it, and so can again."""
        is_ours = not self.world.outside_vehicle and self.joined_as is None
        return self.physics_version == PHYSICS_VERSION and is_ours

    @property
    def car_inputs(self) -> tuple[str, ...]:
        return CAR_INPUTS + ACTION_INPUTS * (self.physics_version > 1)

    @cached_property
    def frames(self) -> list[int]:
        return [int(frame) for frame in self.rig["frame"].tolist()]

    @cached_property
    def gaps(self) -> list[Gap]:
        pairs = zip([0, *self.frames], self.frames, strict=False)
        return [Gap(before + 1, frame - 1) for before, frame in pairs if frame > before + 1]

    @cached_property
    def inputs_hash(self) -> str:
        """A hash of everything that the drivers did; the same for a log and its copy."""
        columns = [self.rig[name] for name in RIG_INPUTS]
        columns += [car[name] for car in self.cars for name in self.car_inputs]
        digest = hashlib.sha256()
        for column in columns + [rig["tick_steer_rad"] for rig in self.other_rigs]:
            digest.update((column.astype("<f8") + 0.0).tobytes())
        return digest.hexdigest()

    def row_at(self, time_s: float) -> int:
        """Return the first row at or after a time, or the last."""
        row = int(np.searchsorted(self.rig["frame"], round(time_s * FRAME_HZ)))
        return min(row, len(self) - 1)

    def damaged(self, cause: str) -> LogError:
        return LogError(f"Cannot replay {self.path}: it is damaged or altered ({cause}).")


def _read_tables(
    reader: Reader, topics: list[str], scratch: Path | None
) -> tuple[list[Rows], dict[int, bytes]]:
    """Return each topic's rows, and the keyframes, from one pass through the file."""
    keyframes: dict[int, bytes] = {}
    with ExitStack() as stack:
        files: dict[str, IO[bytes]] = {
            topic: stack.enter_context(TemporaryFile(dir=scratch)) if scratch else io.BytesIO()
            for topic in topics
        }
        for topic, run in reader.runs([*topics, layout.KEYFRAME_TOPIC]):
            if topic in files:
                files[topic].write(reader.rows_of(topic, run).view(np.uint8).data)
            else:
                keyframes.update(keyframes_in(reader, run))
        tables = [np.frombuffer(_contents(files[topic]), reader.dtypes[topic]) for topic in topics]
    return tables, keyframes


def _contents(file: IO[bytes]) -> Any:
    if isinstance(file, io.BytesIO):
        return file.getbuffer()
    file.flush()
    return mmap.mmap(file.fileno(), 0) if file.tell() else b""


def read_log(path: Path, scratch: Path | None = None) -> Recording:
    """With a `scratch` folder the tables lie there, since a full grid's take 3 MB a second."""
    reader = Reader(path.expanduser().absolute())
    header = read_header(reader.path)
    rig_topics = [*map(layout.rig_topic, range(len(header.players)))]
    topics = [*rig_topics, *map(layout.car_topic, range(header.car_count))]
    tables, keyframes = _read_tables(reader, topics, scratch)
    require_channels(reader, {name for table in tables for name in table.dtype.names or ()})
    tables = [table[: min(map(len, tables))] for table in tables]
    metadata = reader.metadata.get(layout.DRIVE_RECORD, {})
    # After a damaged chunk, nothing can be simulated before the next keyframe.
    frames = tables[0]["frame"]
    index = np.arange(len(frames))
    last_gap = np.maximum.accumulate(np.where(np.diff(frames, prepend=0) > 1, index, -1))
    last_key = np.maximum.accumulate(np.where(np.isin(frames, list(keyframes)), index, -1))
    usable = last_key >= last_gap
    tables = tables if usable.all() else [table[usable] for table in tables]
    (rig, *other_rigs), cars = tables[: len(rig_topics)], tables[len(rig_topics) :]
    physics = metadata.get("physics_version", "")
    version = int(physics) if physics.isdecimal() else 0
    return Recording(
        path,
        stored_world(reader),
        version,
        rig,
        tuple(cars),
        keyframes,
        cut_off=not reader.closed,
        damage=tuple(reader.damage),
        other_rigs=tuple(other_rigs),
        joined_as=reader.players[0] if layout.JOINED_KEY in metadata else None,
    )
