"""Feeds a recording's controls and commands to the solver again."""

from bisect import bisect_right
from typing import Any

from rig.replay.recording import CAR_INPUTS, Recording
from rig.telemetry.reader import LogError
from sim.controls import controls_from
from sim.formats.text import FileError
from sim.spec import PHYSICS_VERSION
from sim.world import Refused, Retune, World

BLOCK_ROWS = 600  # Rows are turned into Python values in bulk, which is far quicker.


class Resimulation:
    """`world` is as it was after `row`; -1 is before the first."""

    def __init__(self, recording: Recording) -> None:
        if not recording.same_physics:
            raise LogError(
                f"{recording.path} was driven on physics version {recording.physics_version}, and "
                f"this rig has version {PHYSICS_VERSION}. It can be watched and raced as a ghost, "
                "but only the rig that wrote it can simulate it again."
            )
        self.recording = recording
        self.world = World(recording.world)
        self.row = -1
        self._before_first = self.world.snapshot()
        frames = recording.frames
        self._key_rows = [row for row, frame in enumerate(frames) if frame in recording.keyframes]
        self._restored = recording.rig["restored_from"].tolist()
        self._pauses = recording.rig["pauses"].tolist()
        self._block = -1
        self._steering: list[list[float]] = []
        self._inputs: list[list[tuple[Any, ...]]] = []

    def is_restored(self, row: int) -> bool:
        """Whether a row's state is its keyframe: after a gap, a flashback or a take-over."""
        frames = self.recording.frames
        return bool(self._restored[row]) or frames[row] != (frames[row - 1] if row else 0) + 1

    def step(self) -> None:
        self.row += 1
        if self.is_restored(self.row):
            self._restore(self.row)
            return
        world, offset = self.world, self._load_block()
        if self._follows_a_pause():
            world.note_pause()
        for car, rows in enumerate(self._inputs):
            *inputs, tunes = rows[offset]
            if self.recording.frames[self.row] in self.recording.keyframes:
                self._retune(car, tunes)
            world.set_controls(car, controls_from(*inputs))
        for steer_rad in self._steering[offset]:
            world.set_steer(0, steer_rad)
            world.tick()

    def seek(self, row: int) -> None:
        before = bisect_right(self._key_rows, row)
        key_row = self._key_rows[before - 1] if before else -1
        if not key_row <= self.row <= row:
            self.row = key_row
            if key_row < 0:
                self.world.restore(self._before_first)
            else:
                self._restore(key_row)
        while self.row < row:
            self.step()

    def _follows_a_pause(self) -> bool:
        """The world hears of a pause before the next frame that it simulates."""
        before = self.row - 1
        while before >= 0 and self._restored[before]:
            before -= 1
        return bool(self._pauses[self.row] != (self._pauses[before] if before >= 0 else 0))

    def _load_block(self) -> int:
        block, offset = divmod(self.row, BLOCK_ROWS)
        if block != self._block:
            self._block, rows = block, slice(block * BLOCK_ROWS, (block + 1) * BLOCK_ROWS)
            self._steering = self.recording.rig["tick_steer_rad"][rows].tolist()
            self._inputs = [car[rows][list(CAR_INPUTS)].tolist() for car in self.recording.cars]
        return offset

    def _retune(self, car: int, count: int) -> None:
        """A change of tune is stored in the keyframe of the frame that it came before."""
        if count > self.world.cars["tunes"][car]:
            try:
                tune = self.world.tunes_in(self._keyframe(self.row))[car]
                self.world.retune(Retune(car, tune))
            except (Refused, ValueError, IndexError) as error:
                raise self.recording.damaged(f"a change of tune is refused: {error}") from None

    def _restore(self, row: int) -> None:
        try:
            self.world.restore(self._keyframe(row))
        except FileError as error:
            raise self.recording.damaged(str(error)) from None

    def _keyframe(self, row: int) -> bytes:
        frame = self.recording.frames[row]
        if frame not in self.recording.keyframes:
            raise self.recording.damaged(f"frame {frame} lacks its keyframe")
        return self.recording.keyframes[frame]
