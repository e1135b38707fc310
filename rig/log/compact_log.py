"""The replay-only copy of a drive: controls, keyframes and poses, small enough to share.

After the magic come blocks, each a length, a CRC-32 and zstd-packed MessagePack. The first is the
header and each other holds a minute of frames.
"""

import hashlib
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
import numpy as np
import zstandard
from numpy.typing import NDArray

from rig.log.reader import LogError, Rows
from rig.log.recording import (
    ACTION_INPUTS,
    CAR_INPUTS,
    COMMAND_CHANNELS,
    RIG_INPUTS,
    Recording,
    read_log,
)
from sim.channels import FRAME_HZ, TICK_HZ, TICKS_PER_FRAME
from sim.controls import PEDAL_STEPS, STEER_STEPS_PER_RAD
from sim.spec import WorldSpec

MAGIC = b"\x89RIGREPLAY\r\n"
FORMAT_VERSION = 2
BLOCK_HEAD = struct.Struct("<II")
CHUNK_FRAMES = 60 * FRAME_HZ
POSE_EVERY_ROWS = 6
KEYFRAME_EVERY_FRAMES = 60 * FRAME_HZ
MAX_FILE_BYTES = 256 << 20
MAX_BLOCK_BYTES = 64 << 20
MAX_CAR_FRAMES = 24 * 3600 * FRAME_HZ


class Column(NamedTuple):
    name: str
    steps: float = 1.0  # per unit: values are stored as whole steps
    width: int = 1


_STEPS = dict.fromkeys(("throttle", "brake", "clutch", "handbrake"), PEDAL_STEPS)
STEERING_COLUMNS = (Column("tick_steer_rad", STEER_STEPS_PER_RAD, TICKS_PER_FRAME),)
RIG_COLUMNS = (*map(Column, RIG_INPUTS[:-1]), *STEERING_COLUMNS, Column("state_checksum"))
CAR_COLUMNS = (
    Column("steer_rad", STEER_STEPS_PER_RAD),
    *(Column(name, _STEPS.get(name, 1.0)) for name in CAR_INPUTS[1:]),
    *map(Column, ("gear", "resets", "laps_done", "last_lap_valid")),
    Column("last_lap_s", 1e6),
)
COMMAND_COLUMNS = tuple(map(Column, COMMAND_CHANNELS + ACTION_INPUTS))
POSE_COLUMNS = (
    *(Column(name, 200.0) for name in ("x_m", "y_m", "z_m", "progress_m")),
    Column("attitude", 4000.0, 4),
    Column("speed_mps", 10.0),
    Column("engine_rpm", 0.1),
    Column("lap_time_s", 1e4),
)


class Version(msgspec.Struct):
    format_version: int


class Header(Version):
    physics_version: int
    tick_hz: int
    frame_count: Annotated[int, msgspec.Meta(ge=1)]
    world: msgspec.Raw  # with the seed
    world_hash: str
    inputs_hash: str
    first_state_checksum: int
    last_state_checksum: int
    joined_as: int | None = None


class Chunk(msgspec.Struct):
    rig: dict[str, bytes]
    cars: list[dict[str, bytes]]
    keyframes: dict[int, bytes]
    other_rigs: list[dict[str, bytes]] = []


def open_recording(path: Path) -> Recording:
    """Open a log or a replay-only copy, whichever the file is."""
    try:
        if path.is_file():
            with path.open("rb") as file:
                if file.read(len(MAGIC)) == MAGIC:
                    return _decode(path, file.read(MAX_FILE_BYTES + 1))
    except OSError as error:
        raise LogError(f"Cannot read {path}: {error.strerror}.") from None
    return read_log(path)


def encode(recording: Recording) -> bytes:
    """Leaves out the devices, the profile and the time of day, along with the telemetry."""
    world, checksums = msgspec.msgpack.encode(recording.world), recording.rig["state_checksum"]
    header = Header(
        FORMAT_VERSION,
        recording.physics_version,
        TICK_HZ,
        len(recording),
        msgspec.Raw(world),
        hashlib.sha256(world).hexdigest(),
        recording.inputs_hash,
        int(checksums[0]),
        int(checksums[-1]),
        recording.joined_as,
    )
    keep = _keyframes_to_keep(recording)
    chunks = (_chunk(recording, row, keep) for row in range(0, len(recording), CHUNK_FRAMES))
    return MAGIC + b"".join(map(_pack_block, (header, *chunks)))


def _keyframes_to_keep(recording: Recording) -> set[int]:
    frames = recording.rig["frame"]
    needed = (np.diff(frames, prepend=-1) > 1) | (recording.rig["restored_from"] != 0)
    for car in recording.cars:
        needed |= np.diff(car["tunes"], prepend=0) != 0
    return set(frames[needed | (frames % KEYFRAME_EVERY_FRAMES == 0)].tolist())


def _exact_columns(physics_version: int) -> tuple[Column, ...]:
    return CAR_COLUMNS + COMMAND_COLUMNS * (physics_version > 1)


def _chunk(recording: Recording, first_row: int, keep: set[int]) -> Chunk:
    rows = slice(first_row, first_row + CHUNK_FRAMES)
    cars = []
    for car in recording.cars:
        table = car[rows]
        exact = _exact_columns(recording.physics_version)
        cars.append(_pack(table, exact) | _pack(table[_pose_rows(table)], POSE_COLUMNS))
    frames = keep.intersection(recording.frames[rows], recording.keyframes)
    keyframes = {frame: recording.keyframes[frame] for frame in sorted(frames)}
    others = [_pack(rig[rows], STEERING_COLUMNS) for rig in recording.other_rigs]
    return Chunk(_pack(recording.rig[rows], RIG_COLUMNS), cars, keyframes, others)


def stored_pose_rows(car: Rows, row: int) -> NDArray[np.intp]:
    """Return the rows of the chunk around `row` whose poses are stored, not interpolated."""
    first = row - row % CHUNK_FRAMES
    return first + _pose_rows(car[first : first + CHUNK_FRAMES])


def _pose_rows(car: Rows) -> NDArray[np.intp]:
    """Return every sixth row, the last, and those on either side of a new lap or a reset."""
    jumps = np.flatnonzero((np.diff(car["laps_done"]) != 0) | (np.diff(car["resets"]) != 0))
    regular = np.arange(0, len(car), POSE_EVERY_ROWS)
    return np.unique(np.concatenate([regular, jumps, jumps + 1, [len(car) - 1]]))


def _pack(table: Rows, columns: tuple[Column, ...]) -> dict[str, bytes]:
    """Store each column's changes, sign folded in and byte by byte, which zstd packs best."""
    packed = {}
    for name, steps, _ in columns:
        whole = np.rint(np.nan_to_num(table[name].astype("f8")) * steps).astype("<i8")
        changes = np.diff(whole.ravel() if name.startswith("tick_") else whole.T.ravel(), prepend=0)
        folded = (changes << 1) ^ (changes >> 63)
        packed[name] = folded.view("u1").reshape(-1, 8).T.tobytes()
    return packed


def _unpack(data: bytes, column: Column, count: int) -> NDArray[Any]:
    folded = np.frombuffer(data, "u1").reshape(8, count * column.width).T.copy().view("<i8")[:, 0]
    values: NDArray[Any] = np.cumsum((folded >> 1) ^ -(folded & 1)) / column.steps
    if column.width == 1:
        return values
    in_time_order = column.name.startswith("tick_")
    return values.reshape(count, -1) if in_time_order else values.reshape(-1, count).T


def _pack_block(content: msgspec.Struct) -> bytes:
    packed = zstandard.compress(msgspec.msgpack.encode(content), 15)
    return BLOCK_HEAD.pack(len(packed), zlib.crc32(packed)) + packed


def _blocks(data: bytes) -> Iterator[bytes]:
    start = 0
    while True:
        size, checksum = BLOCK_HEAD.unpack_from(data, start)
        start += BLOCK_HEAD.size + size
        packed = data[start - size : start]
        if len(packed) < size or zlib.crc32(packed) != checksum:
            raise ValueError("a block fails its checksum")
        if not 0 <= zstandard.frame_content_size(packed) <= MAX_BLOCK_BYTES:
            raise ValueError(f"a block declares more than {MAX_BLOCK_BYTES >> 20} MiB")
        yield zstandard.decompress(packed)


def _decode(path: Path, data: bytes) -> Recording:
    if len(data) > MAX_FILE_BYTES:
        raise LogError(f"{path} is larger than the limit of {MAX_FILE_BYTES >> 20} MiB.")
    try:
        return _decode_blocks(path, _blocks(data))
    except LogError:
        raise
    except (ValueError, KeyError, struct.error, zstandard.ZstdError, msgspec.DecodeError) as error:
        cause = "it is cut off" if isinstance(error, struct.error) else error
        raise LogError(f"Cannot replay {path}: it is damaged or altered ({cause}).") from None


def _decode_blocks(path: Path, blocks: Iterator[bytes]) -> Recording:
    first = next(blocks)
    if (version := msgspec.msgpack.decode(first, type=Version).format_version) > FORMAT_VERSION:
        raise LogError(
            f"{path} is in replay format {version}, and this rig reads up to format "
            f"{FORMAT_VERSION}. Upgrade rig to open it."
        )
    header = msgspec.msgpack.decode(first, type=Header)
    world = msgspec.msgpack.decode(header.world, type=WorldSpec)
    if header.frame_count * len(world.entries) > MAX_CAR_FRAMES:
        raise ValueError("it declares more than 24 hours of driving, summed over its cars")
    rigs, cars, others = [], [], []
    keyframes: dict[int, bytes] = {}
    for row in range(0, header.frame_count, CHUNK_FRAMES):
        chunk = msgspec.msgpack.decode(next(blocks), type=Chunk)
        if len(chunk.cars) != len(world.entries) or len(chunk.other_rigs) >= len(chunk.cars):
            raise ValueError("its cars are not those of its header")
        count = min(CHUNK_FRAMES, header.frame_count - row)
        rigs.append(_table(chunk.rig, count, RIG_COLUMNS))
        exact = _exact_columns(header.physics_version)
        cars.append([_table(car, count, exact, POSE_COLUMNS) for car in chunk.cars])
        others.append([_table(rig, count, STEERING_COLUMNS) for rig in chunk.other_rigs])
        keyframes |= chunk.keyframes
    tables = tuple(np.concatenate(parts) for parts in zip(*cars, strict=True))
    recording = Recording(
        path,
        world,
        header.physics_version,
        np.concatenate(rigs),
        tables,
        keyframes,
        is_copy=True,
        other_rigs=tuple(np.concatenate(parts) for parts in zip(*others, strict=True)),
        joined_as=header.joined_as,
    )
    hashes = (hashlib.sha256(header.world).hexdigest(), recording.inputs_hash)
    if hashes != (header.world_hash, header.inputs_hash):
        raise ValueError("its contents do not match the hashes in its header")
    return recording


def _table(
    packed: dict[str, bytes], count: int, exact: tuple[Column, ...], poses: tuple[Column, ...] = ()
) -> Rows:
    fields = [
        (name, "i4" if steps == 1.0 else "f8", (width,) if width > 1 else ())
        for name, steps, width in (*exact, *poses)
    ]
    table = np.zeros(count, fields)
    for column in exact:
        table[column.name] = _unpack(packed[column.name], column, count)
    for column in poses:
        rows = _pose_rows(table)
        known = _unpack(packed[column.name], column, len(rows)).reshape(len(rows), -1)
        filled = [np.interp(np.arange(count), rows, values) for values in known.T]
        table[column.name] = np.transpose(filled).reshape(table[column.name].shape)
    return table
