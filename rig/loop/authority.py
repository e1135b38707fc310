"""Who advances the world. It alone may pause it or take it back; players only submit input."""

from collections import deque
from typing import Protocol

from rig.loop.rewind import Timeline
from sim.channels import FRAME_HZ, TICKS_PER_FRAME
from sim.frame_input import FrameInput, Pause
from sim.world import Refused, World

RESUME_COUNTDOWN_FRAMES = 2 * FRAME_HZ


class Authority(Protocol):
    """A frame is `begin_frame`, each player's `submit`, eight of `tick`, and `end_frame`."""

    world: World  # the newest that is known, to read and never to change
    timeline: Timeline
    paused: bool

    def begin_frame(self, held: bool) -> bool:
        """`held` asks for a pause. Return true if this frame only puts the world back."""

    def submit(self, vehicle_index: int, inputs: FrameInput) -> str:
        """Take one player's input for a frame. Return why it, or one of its commands, was refused.

        A player at this machine leaves out the ticks' angles, and gives each to `steer` in time.
        """

    def steer(self, vehicle_index: int, steer_rad: float) -> float:
        """Take a rim's angle for the next tick, unless one was submitted. Return the world's."""

    def tick(self) -> None: ...

    def end_frame(self) -> None: ...

    def newest(self) -> memoryview:
        """Return the world's tables, as a frame carries them. They last until the next tick."""

    def flash_back(self) -> str:
        """Ask to go back. Return why that is refused, if it is."""

    def count_down(self) -> None:
        """Ask for a moment between the end of this pause and the next frame that moves."""


class LocalWorld:
    """The Authority of a world in this process."""

    def __init__(self, world: World, taken_over: bytes = b"") -> None:
        self.world, self.timeline = world, Timeline(world, taken_over)
        self.paused = self._has_paused = False
        self._angles_rad: dict[int, deque[float]] = {}  # submitted for the ticks to come

    def begin_frame(self, held: bool) -> bool:
        timeline = self.timeline
        self._angles_rad.clear()
        if timeline.restore():
            self.paused = False
            return True
        if timeline.countdown_frames and not held:
            timeline.countdown_frames -= 1
        self.paused = held or timeline.countdown_frames > 0
        if self._has_paused and not self.paused:
            self.world.obey(Pause())
        self._has_paused = self.paused
        return False

    def submit(self, vehicle_index: int, inputs: FrameInput) -> str:
        steering, refusal = inputs.tick_steer_rad, ""
        if len(inputs.controls) != 1 or [*map(len, steering)] not in ([], [TICKS_PER_FRAME]):
            return f"A player submits one set of controls, with {TICKS_PER_FRAME} angles or none."
        for command in inputs.commands:
            try:
                self.world.obey(command)
                self.timeline.mark()
            except Refused as error:
                refusal = str(error)
        self.world.set_controls(vehicle_index, inputs.controls[0])
        self._angles_rad.pop(vehicle_index, None)
        if steering:
            self._angles_rad[vehicle_index] = deque(steering[0])
        return refusal

    def steer(self, vehicle_index: int, steer_rad: float) -> float:
        submitted_rad = self._angles_rad.get(vehicle_index)
        return self.world.set_steer(vehicle_index, submitted_rad[0] if submitted_rad else steer_rad)

    def tick(self) -> None:
        for vehicle_index, angles_rad in self._angles_rad.items():
            self.world.set_steer(vehicle_index, angles_rad.popleft())
        self.world.tick()

    def end_frame(self) -> None:
        if not self.paused:
            self.timeline.end_frame()

    def newest(self) -> memoryview:
        return self.world.frame_bytes

    def flash_back(self) -> str:
        race = self.world.race
        if self.world.spec.outside_vehicle:
            return "An outside vehicle cannot be taken back."
        if race and not race.spec.mode.toggles.flashback:
            return "This mode allows no flashback."
        self.timeline.flash_back()
        return ""

    def count_down(self) -> None:
        self.timeline.countdown_frames = RESUME_COUNTDOWN_FRAMES if self.timeline.frame else 0
