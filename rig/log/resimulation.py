"""Feeds a recording's controls and commands to the solver again."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from rig.log.reader import LogError
from rig.log.recording import COMMAND_CHANNELS, DIALS, Recording
from sim.channels import TICKS_PER_FRAME
from sim.controls import INPUT_CHANNELS, Controls, controls_from
from sim.formats.text import FileError
from sim.frame_input import Adjust, EndSession, FrameInput, Pause, Retune, WorldCommand
from sim.spec import PHYSICS_VERSION
from sim.world import World

BLOCK_ROWS = 600  # Rows are turned into Python values in bulk, which is far quicker.


@lru_cache(maxsize=1024)
def _unsteered(pedals_and_buttons: tuple[Any, ...]) -> Controls:
    return controls_from(0.0, *pedals_and_buttons)


class Resimulation:
    """`world` is as it was after `row`; -1 is before the first."""

    def __init__(self, recording: Recording) -> None:
        if name := recording.world.outside_vehicle:
            raise LogError(
                f"{recording.path} was driven with the outside vehicle {name}. It can be watched "
                "and raced as a ghost, but not simulated again."
            )
        if recording.joined_as is not None:
            raise LogError(
                f"{recording.path} holds what one driver saw of a race on a server. It can be "
                "watched and raced as a ghost, but only the server's log can be simulated again."
            )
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
        # A row's state is its keyframe after a gap, a flashback or a take-over.
        follows_gap = np.diff(recording.rig["frame"], prepend=0) != 1
        self._restored_rows = set(
            np.flatnonzero(follows_gap | np.not_equal(self._restored, 0)).tolist()
        )
        self._commanded_rows = {0}
        for car in (recording.cars[index] for index in recording.world.humans or (0,)):
            for name in COMMAND_CHANNELS:
                self._commanded_rows.update((np.flatnonzero(np.diff(car[name])) + 1).tolist())
        self._block, self._rigs = -1, (recording.rig, *recording.other_rigs)
        self._steering: list[list[list[float]]] = []  # by player, row and tick
        self._inputs: list[list[tuple[Any, ...]]] = []

    def step(self) -> None:
        self.row += 1
        if self.row in self._restored_rows:
            self._restore(self.row)
            return
        try:
            self.world.advance(self._frame_input())
        except (ValueError, IndexError) as error:
            raise self.recording.damaged(f"a command is refused: {error}") from None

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
            names = [*INPUT_CHANNELS, "tunes"]
            self._inputs = [car[rows][names].tolist() for car in self.recording.cars]
            self._steering = [rig["tick_steer_rad"][rows].tolist() for rig in self._rigs]
        return offset

    def _frame_input(self) -> FrameInput:
        world, offset = self.world, self._load_block()
        rows = [car[offset] for car in self._inputs]  # its controls, then its count of tunes
        commands: list[WorldCommand] = [Pause()] if self._follows_a_pause() else []
        # A change of tune is stored in the keyframe of the frame that it came before.
        if (keyframe := self.recording.keyframes.get(self.recording.frames[self.row])) is not None:
            retuned = [car for car, row in enumerate(rows) if row[-1] > world.cars["tunes"][car]]
            commands += [Retune(car, world.tunes_in(keyframe)[car]) for car in retuned]
        if self.row in self._commanded_rows:
            commands += self._other_commands()
        # A log holds each player's steering by the tick, and any other human's by the frame.
        ticks = [tuple(player[offset]) for player in self._steering]
        for car in world.humans[len(ticks) :]:
            ticks.append((rows[car][0],) * TICKS_PER_FRAME)
        controls = [_unsteered(rows[car][1:-1]) for car in world.humans]
        return FrameInput(tuple(controls), tuple(ticks), tuple(commands))

    def _other_commands(self) -> Iterator[WorldCommand]:
        """Yield what brings the world's dials and session to those of the row."""
        cars, now = self.recording.cars, self.world.cars
        for index in self.world.humans:
            for setting, name in DIALS.items():
                if steps := int(cars[index][name][self.row] - now[name][index]):
                    yield Adjust(index, setting, steps)
        if cars[0]["sessions_skipped"][self.row] > now["sessions_skipped"][0]:
            yield EndSession()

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
