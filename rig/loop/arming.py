"""Every rule for when a player's motor may start, and what stops it besides the gate's faults."""

from collections.abc import Callable

from calibration.hardware.live_rig import LiveRig
from sim.channels import FRAME_HZ

# Someone who wants the force off hammers the button, and none of those presses may bring it back.
BUTTON_QUIET_FRAMES = 2 * FRAME_HZ
# Enter both chooses in a menu and arms outside one, so arming waits until it has been left alone.
MENU_QUIET_FRAMES = FRAME_HZ
# Space reaches the loop through the window or the terminal, so force needs them to be answering.
WINDOW_SILENT_FRAMES = 2 * FRAME_HZ
TERMINAL_SILENT_STALLS = 20


class Arming:
    def __init__(self, rig: LiveRig, has_menus: bool, tell: Callable[[str], None]) -> None:
        self._rig, self._tell = rig, tell
        self._menu_is_open = False
        self._menu_frames = MENU_QUIET_FRAMES if has_menus else 0
        self._button_frames = 0
        self._silent_window = self._silent_terminal = ""

    def arm(self) -> None:
        gate = self._rig.gate
        if gate and not gate.armed and not self._refused_after_menu():
            gate.arm()

    def disarm(self) -> None:
        """It also clears a fault."""
        if gate := self._rig.gate:
            gate.disarm()

    def follow_menu(self, is_open: bool) -> None:
        self._menu_is_open = is_open
        if is_open:
            self._menu_frames = MENU_QUIET_FRAMES

    def next_frame(self, button_pressed: bool) -> None:
        """Take whether the wheel's one button for arming and disarming has just gone down."""
        self._menu_frames = max(self._menu_frames - (not self._menu_is_open), 0)
        self._button_frames = max(self._button_frames - 1, 0)
        gate = self._rig.gate
        if gate and (gate.armed or gate.cause):
            self._button_frames = BUTTON_QUIET_FRAMES
            if button_pressed:
                gate.disarm()
        elif gate and button_pressed and not self._refused_after_menu():
            if self._button_frames:
                self._button_frames = BUTTON_QUIET_FRAMES
            else:
                gate.arm()

    def end_of_race(self) -> None:
        """Hands leave the rim for the results. A fault stays on show."""
        if (gate := self._rig.gate) and gate.armed:
            gate.disarm()

    def note_sleep(self) -> None:
        self._fault("the computer was asleep")

    def note_window(self, silent_frames: int) -> None:
        silent = silent_frames > WINDOW_SILENT_FRAMES and self._rig.config.motor is not None
        self._silent_window = "the window stopped answering, and with it the Space key" * silent

    def note_terminal(self, silent_ms: float) -> None:
        silent = silent_ms > TERMINAL_SILENT_STALLS * self._rig.config.profile.safety.stall_ms
        self._silent_terminal = "the command's terminal stopped answering" * silent

    def enforce(self) -> None:
        """Call it before each tick of the gate: these causes fault every arming while they last."""
        if cause := self._rig.range_trouble or self._silent_window or self._silent_terminal:
            self._fault(cause)

    def _fault(self, cause: str) -> None:
        if (gate := self._rig.gate) and gate.armed:
            gate.fault(cause)

    def _refused_after_menu(self) -> bool:
        """Each refusal starts the wait again, so hammering on a key never arms."""
        if refused := self._menu_frames > 0:
            self._menu_frames = MENU_QUIET_FRAMES
            self._tell("Not armed: wait a second after a menu, then press once.")
        return refused
