"""A recording as a run of frames that can be paused, sought and played at any speed."""

import numpy as np
from numpy.typing import NDArray

from rig.log.arrays import in_layout
from rig.log.recording import Recording
from rig.log.resimulation import Resimulation
from rig.protocol.frame import RIG_DTYPE
from rig.protocol.messages import Command, Key, Keys
from rig.text.times import format_time
from sim.channels import FRAME_HZ
from sim.frame_tables import OBJECT_DTYPE, ROW_DTYPE, object_rows

SPEEDS = (0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0)
SEEK_ROWS = 5 * FRAME_HZ
JUMP_M = 5.0  # in one frame: a reset or a flashback, which must not be smoothed
POSE = ("x_m", "y_m", "z_m", "attitude")


class SeekableFrames:
    def __init__(
        self, recording: Recording, row: int = 0, speed: float = 1.0, followed: int = 0
    ) -> None:
        self.followed = followed  # the vehicle that it is seen from
        self.position = float(row)  # in rows
        self.speed = speed
        self.paused = self.quit = self.wants_menu = False
        self._recording = recording
        self._no_objects = np.zeros(object_rows(recording.world), OBJECT_DTYPE)
        # A copy has only poses, and no file has objects. With the same physics, the solver gives
        # back all the rest.
        is_partial = recording.is_copy or len(self._no_objects)
        self._again = Resimulation(recording) if is_partial and recording.same_physics else None
        self._lately: dict[int, NDArray[np.void]] = {}
        self._held: frozenset[Key] = frozenset()
        self._shown = 0

    @property
    def at_end(self) -> bool:
        return self.position >= len(self._recording) - 1

    @property
    def time_s(self) -> float:
        return self._recording.frames[int(self.position)] / FRAME_HZ

    @property
    def caption(self) -> str:
        length = format_time(self._recording.frames[-1] / FRAME_HZ)[:-2]
        caption = f"Replay {format_time(self.time_s)[:-2]} of {length} at {self.speed:g}x"
        race = self._recording.world.race
        has_field = race and len(race.drivers) > 1
        return f"{caption} · {race.drivers[self.followed].name}" if race and has_field else caption

    def follow_next(self, way: int) -> None:
        """Go to the car one place behind (1) or ahead (-1), and from the last to the leader."""
        order = self._cars(int(self.position))["position"].argsort(kind="stable").tolist()
        self.followed = order[(order.index(self.followed) + way) % len(order)]

    def skip(self, way: int) -> None:
        self._seek(way * SEEK_ROWS)

    def press(self, keys: Keys) -> None:
        pressed, self._held = keys.held - self._held, keys.held
        self.skip(("right" in pressed) - ("left" in pressed))
        self.follow_next(("shift-up" in pressed) - ("shift-down" in pressed))
        self._change_speed(("throttle" in pressed) - ("brake" in pressed))
        for command in keys.commands:
            self.obey(command)

    def obey(self, command: Command) -> None:
        match command:
            case "pause" | "disarm":
                self.paused = not self.paused
            case "flashback":
                self._seek(-SEEK_ROWS)
            case "reset":
                self.position = 0.0
            case "feel-up" | "feel-down":
                self._change_speed(1 if command == "feel-up" else -1)
            case "feel-next":
                self.follow_next(1)
            case "quit" | "menu":
                self.quit, self.wants_menu = True, command == "menu"

    def next_frame(self) -> bytes:
        """Return the message to show now, and move on by one sixtieth of a second."""
        row, still = int(self.position), self.paused or self.at_end
        rig = in_layout(self._recording.rig[row : row + 1], RIG_DTYPE).copy()
        # The view and the sound keep time by these, so they run evenly whatever is shown.
        self._shown += not still
        rig["frame"], rig["time_s"] = self._shown, self._shown / FRAME_HZ
        rig["paused"], rig["gate"], rig["countdown_s"] = still, 0, 0.0
        cars = self._cars_at(row, self.position - row)
        if not still:
            self._seek(self.speed)
        objects = self._again.world.objects if self._again else self._no_objects
        return bytes(rig.data) + cars.tobytes() + objects.tobytes()

    def _cars_at(self, row: int, share: float) -> NDArray[np.void]:
        cars = self._cars(row).copy()
        if share:
            following = self._cars(row + 1)
            moved_m = np.hypot(following["x_m"] - cars["x_m"], following["y_m"] - cars["y_m"])
            if moved_m.max() < JUMP_M:
                for name in POSE:
                    cars[name] += share * (following[name] - cars[name])
        return cars

    def _cars(self, row: int) -> NDArray[np.void]:
        if row not in self._lately:
            if self._again:
                self._again.seek(row)
                cars = self._again.world.cars.copy()
            else:
                tables = (in_layout(car[row : row + 1], ROW_DTYPE) for car in self._recording.cars)
                cars = np.concatenate(list(tables))
            self._lately = {each: self._lately[each] for each in self._lately if each == row - 1}
            self._lately[row] = cars
        return self._lately[row]

    def _seek(self, rows: float) -> None:
        self.position = min(max(self.position + rows, 0.0), len(self._recording) - 1.0)

    def _change_speed(self, steps: int) -> None:
        if steps > 0:
            self.speed = min((speed for speed in SPEEDS if speed > self.speed), default=self.speed)
        elif steps < 0:
            self.speed = max((speed for speed in SPEEDS if speed < self.speed), default=self.speed)
