"""A drive's own count of frames, which runs on when a flashback takes the world back."""

from collections import deque

from rig.protocol.frame import TAKEN_OVER
from sim.channels import FRAME_HZ
from sim.world import World

KEEP_EVERY_FRAMES = FRAME_HZ // 2
FLASHBACK_FRAMES = 5 * FRAME_HZ
KEPT_FRAMES = 60 * FRAME_HZ
KEYFRAME_EVERY_FRAMES = 10 * FRAME_HZ
TAKE_OVER_COUNTDOWN_FRAMES = 3 * FRAME_HZ
FLASHBACK_COUNTDOWN_FRAMES = 2 * FRAME_HZ


class Timeline:
    """A restored state takes a frame of its own, in which nothing is simulated."""

    def __init__(self, world: World, taken_over: bytes = b"") -> None:
        self.frame = 0
        self.state = b""  # after the last frame
        self.restored_from = 0
        self.countdown_frames = 0
        self.needs_keyframe = False
        self._world = world
        self._wanted = (TAKEN_OVER, taken_over) if taken_over else None
        self._marked = False
        self._kept: deque[tuple[int, bytes]] = deque(maxlen=KEPT_FRAMES // KEEP_EVERY_FRAMES)

    def flash_back(self) -> None:
        """Ask to go back about five seconds. Asking again goes farther."""
        for _ in range(min(FLASHBACK_FRAMES // KEEP_EVERY_FRAMES, len(self._kept) - 1)):
            self._kept.pop()
        if self._kept:
            self._wanted = self._kept[-1]

    def mark(self) -> None:
        """Have the next frame carry a keyframe, since more than controls went into it."""
        self._marked = True

    def restore(self) -> bool:
        """Between frames: carry out a flashback or a take-over, if one is waiting."""
        self.restored_from = 0
        if self._wanted is None:
            return False
        (self.restored_from, state), self._wanted = self._wanted, None
        self._world.restore(state)
        taken_over = self.restored_from == TAKEN_OVER
        self.countdown_frames = (
            TAKE_OVER_COUNTDOWN_FRAMES if taken_over else FLASHBACK_COUNTDOWN_FRAMES
        )
        self.mark()
        return True

    def end_frame(self) -> None:
        self.frame += 1
        self.state = self._world.snapshot()
        self.needs_keyframe = self._marked or self.frame % KEYFRAME_EVERY_FRAMES == 0
        self._marked = False
        if self.frame % KEEP_EVERY_FRAMES == 1 and self.restored_from <= 0:
            self._kept.append((self.frame, self.state))
