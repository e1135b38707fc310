"""The wheel's one button for arming and disarming."""

from drivers.safety.gate import Gate
from sim.channels import FRAME_HZ

# Someone who wants the force off hammers the button, and none of those presses may bring it back.
QUIET_FRAMES = 2 * FRAME_HZ


class ArmButton:
    def __init__(self) -> None:
        self._wait_frames = 0

    def follow(self, gate: Gate | None, pressed: bool) -> None:
        """Call once a frame, with whether the button has just gone down."""
        self._wait_frames = max(self._wait_frames - 1, 0)
        if gate is None:
            return
        if gate.armed or gate.cause:
            self._wait_frames = QUIET_FRAMES
            if pressed:
                gate.disarm()
        elif pressed and self._wait_frames:
            self._wait_frames = QUIET_FRAMES
        elif pressed:
            gate.arm()
