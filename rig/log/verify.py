"""Simulates a recording again, and finds the first frame that comes out differently."""

import hashlib
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from rig.log.arrays import Gap
from rig.log.compact_log import CAR_COLUMNS, POSE_COLUMNS, open_recording, stored_pose_rows
from rig.log.inspection import IN_DOUBT, MENDED
from rig.log.reader import Rows
from rig.log.recording import Recording
from rig.log.resimulation import BLOCK_ROWS, Resimulation
from rig.protocol.frame import PLACED, TAKEN_OVER, state_checksum
from sim.frame_tables import ROW_DTYPE

# A copy holds whole steps, and poses on some rows only.
COPY_SLACK = {column.name: 0.51 / column.steps for column in (*CAR_COLUMNS, *POSE_COLUMNS)}
POSE_NAMES = {column.name for column in POSE_COLUMNS}


class Verdict(NamedTuple):
    frames: int
    first_different_frame: int | None
    reason: str  # what differs there, or else what is wrong with the whole file
    gaps: list[Gap]
    cut_off: bool
    flashbacks: int
    taken_over: bool
    replay_hash: str  # of the cars, the track and every input
    damage: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        return not self.reason

    @property
    def unbroken(self) -> bool:
        """Whether every frame from the grid onwards was simulated, and none taken on trust."""
        return not (self.gaps or self.taken_over)


def verify(source: Recording | Path) -> Verdict:
    """Raise LogError if the file cannot be simulated at all."""
    recording = open_recording(source) if isinstance(source, Path) else source
    row: int | None
    if {IN_DOUBT, MENDED} & set(recording.damage):
        row, reason = None, "the log's header is damaged"
    else:
        row, reason = _first_difference(recording) or (None, "")
    restored = recording.rig["restored_from"]
    contents = msgspec.msgpack.encode(recording.world) + recording.inputs_hash.encode()
    return Verdict(
        frames=len(recording),
        first_different_frame=None if row is None else recording.frames[row],
        reason=reason,
        gaps=recording.gaps,
        cut_off=recording.cut_off,
        flashbacks=int(np.count_nonzero(restored > 0)),
        taken_over=bool(np.any(restored < 0)),
        replay_hash=hashlib.sha256(contents).hexdigest(),
        damage=recording.damage,
    )


def _first_difference(recording: Recording) -> tuple[int, str] | None:
    again = Resimulation(recording)
    checksums, restored = (
        recording.rig[name].tolist() for name in ("state_checksum", "restored_from")
    )
    targets = set(restored).intersection(recording.frames)
    car_bytes = again.world.frame_bytes[: again.world.cars.nbytes]
    earlier: dict[int, bytes] = {}
    for first in range(0, len(recording), BLOCK_ROWS):
        simulated = bytearray()
        found = None
        for row in range(first, min(first + BLOCK_ROWS, len(recording))):
            again.step()
            frame, state = recording.frames[row], again.world.snapshot()
            simulated += car_bytes
            if state_checksum(state) != checksums[row]:
                found = row, "the state's checksum differs"
            elif recording.keyframes.get(frame, state) != state:
                found = row, "the keyframe differs"
            elif restored[row] in targets and earlier.get(restored[row]) != state:
                found = row, f"the flashback does not return to frame {restored[row]}"
            elif restored[row] and restored[row] not in targets and not _is_excused(recording, row):
                found = row, "the state is restored from a frame that was never driven"
            if found:
                break
            if frame in targets:
                earlier[frame] = state
        rows = np.frombuffer(simulated, ROW_DTYPE).reshape(-1, len(recording.cars))
        if differences := [*filter(None, [found]), *_channel_differences(recording, first, rows)]:
            return min(differences, key=lambda difference: difference[0])
    return None


def _is_excused(recording: Recording, row: int) -> bool:
    source, frame = int(recording.rig["restored_from"][row]), recording.frames[row]
    if source in (TAKEN_OVER, PLACED):
        return frame == 1 or source == PLACED
    return any(first <= source <= last < frame for first, last in recording.gaps)


def _channel_differences(recording: Recording, first: int, rows: Rows) -> list[tuple[int, str]]:
    """Compare what the file says of each car, such as its lap times, with what was simulated."""
    differences = []
    for index, car in enumerate(recording.cars):
        recorded, simulated = car[first : first + len(rows)], rows[:, index]
        if recorded.dtype == ROW_DTYPE and recorded.tobytes() == simulated.tobytes():
            continue
        for name in set(recorded.dtype.names or ()) & set(ROW_DTYPE.names or ()):
            slack = COPY_SLACK.get(name, 0.0) if recording.is_copy else 0.0
            close = np.abs(recorded[name] - simulated[name]) <= slack
            wrong = np.flatnonzero(~close.reshape(len(rows), -1).all(axis=1)) + first
            if recording.is_copy and name in POSE_NAMES:
                wrong = np.intersect1d(wrong, stored_pose_rows(car, first))
            differences += [(int(row), f"{name} of car {index} differs") for row in wrong[:1]]
    return sorted(differences)
