"""Turns key events into messages for the loop, so that no press depends on the frame rate."""

from collections import Counter
from collections.abc import Callable
from typing import Literal

import raylib as rl

from rig.protocol.menu_page import MenuEvent
from rig.protocol.messages import ARMING, Command, Key, Keys

Action = Literal["camera", "second-camera", "mirror", "racing-line", "fullscreen", "help"]

DRIVING: dict[int, Key] = {
    rl.KEY_LEFT: "left",
    rl.KEY_A: "left",
    rl.KEY_RIGHT: "right",
    rl.KEY_D: "right",
    rl.KEY_UP: "throttle",
    rl.KEY_W: "throttle",
    rl.KEY_DOWN: "brake",
    rl.KEY_S: "brake",
    rl.KEY_E: "shift-up",
    rl.KEY_Q: "shift-down",
    rl.KEY_X: "handbrake",
    rl.KEY_N: "nitrous",
    rl.KEY_Z: "fire",
    rl.KEY_V: "next-item",
}
# In split screen these are a set of their own.
RIGHT_HAND: dict[int, Key] = {
    rl.KEY_LEFT: "left",
    rl.KEY_RIGHT: "right",
    rl.KEY_UP: "throttle",
    rl.KEY_DOWN: "brake",
    rl.KEY_PERIOD: "shift-up",
    rl.KEY_COMMA: "shift-down",
    rl.KEY_SLASH: "handbrake",
    rl.KEY_RIGHT_SHIFT: "nitrous",
    rl.KEY_APOSTROPHE: "fire",
    rl.KEY_SEMICOLON: "next-item",
}
COMMANDS: dict[int, Command] = {
    rl.KEY_RIGHT_BRACKET: "arm-second",
    rl.KEY_LEFT_BRACKET: "reset-second",
    rl.KEY_ENTER: "arm",
    rl.KEY_KP_ENTER: "arm",
    rl.KEY_SPACE: "disarm",
    rl.KEY_P: "pause",
    rl.KEY_R: "reset",
    rl.KEY_B: "flashback",
    rl.KEY_T: "tune",
    rl.KEY_ESCAPE: "quit",
    rl.KEY_EQUAL: "feel-up",
    rl.KEY_KP_ADD: "feel-up",
    rl.KEY_MINUS: "feel-down",
    rl.KEY_KP_SUBTRACT: "feel-down",
    rl.KEY_F: "feel-next",
    rl.KEY_K: "marker",
    rl.KEY_Y: "pedals-released",
    rl.KEY_G: "end-session",
    rl.KEY_ONE: "abs-down",
    rl.KEY_TWO: "abs-up",
    rl.KEY_THREE: "traction-down",
    rl.KEY_FOUR: "traction-up",
    rl.KEY_FIVE: "bias-back",
    rl.KEY_SIX: "bias-forward",
}
IN_A_MENU: dict[int, MenuEvent] = {
    rl.KEY_UP: "up",
    rl.KEY_W: "up",
    rl.KEY_DOWN: "down",
    rl.KEY_S: "down",
    rl.KEY_LEFT: "left",
    rl.KEY_A: "left",
    rl.KEY_RIGHT: "right",
    rl.KEY_D: "right",
    rl.KEY_ENTER: "choose",
    rl.KEY_KP_ENTER: "choose",
    rl.KEY_ESCAPE: "back",
}
ACTIONS: dict[int, Action] = {
    rl.KEY_C: "camera",
    rl.KEY_BACKSLASH: "second-camera",
    rl.KEY_M: "mirror",
    rl.KEY_L: "racing-line",
    rl.KEY_F11: "fullscreen",
    rl.KEY_F1: "help",
}
HELP = (
    ("Arrows, WASD", "drive"),
    ("E / Q", "shift up / down"),
    ("X / N", "handbrake / nitrous"),
    ("Z / V", "fire / next item"),
    ("Enter", "arm the motor"),
    ("Space", "disarm the motor"),
    ("P / R", "pause / reset the car"),
    ("B / T / K", "flashback / next tune / marker"),
    ("1 2 / 3 4 / 5 6", "ABS / traction / brake bias"),
    ("F / + / -", "choose / adjust the feel"),
    ("C / M / L", "camera / mirror / line"),
    ("F1 / F11", "this help / full screen"),
    ("Esc", "quit"),
)
MENU_HELP = (*HELP[:-1], ("Esc", "menu"))
ONLINE_HELP = (*HELP[:6], ("R / K", "reset the car / marker"), *MENU_HELP[8:])
FIRST_PLAYER_HELP = (("W A S D", "drive"), *HELP[1:-1], ("Esc", "menu, or quit"))
SECOND_PLAYER_HELP = (
    ("Arrows", "drive"),
    (". / ,", "shift up / down"),
    ("Slash / Shift", "handbrake / nitrous"),
    ("' / ;", "fire / next item"),
    ("] / Space", "arm / disarm both motors"),
    ("[ / \\", "reset the car / camera"),
)
REPLAY_HELP = (
    ("Left / Right", "back / forward 5 s"),
    ("Up / Down", "faster / slower"),
    ("P, Space", "pause"),
    ("Q / E", "the car ahead / behind"),
    ("R", "start again"),
    *HELP[-3:],
)
SPECTATOR_HELP = (("Q / E, paddles", "the car ahead / behind"), *HELP[-3:-1], ("Esc", "leave"))
WHEEL_REPLAY_HELP = (
    ("Paddles", "the car ahead / behind"),
    ("Rim", "back / forward 5 s"),
    ("Throttle", "next camera"),
    ("Brake, Esc", "back to the menu"),
    *REPLAY_HELP[:-1],
)
_SHIFTS: frozenset[Key] = frozenset({"shift-up", "shift-down"})


class _DrivingKeys:
    """One driver's keys, between two messages to the loop."""

    def __init__(self, meanings: dict[int, Key]) -> None:
        self.meanings = meanings
        self.down: set[int] = set()
        self.taps: Counter[Key] = Counter()
        self._sent: frozenset[Key] = frozenset()

    def press(self, code: int) -> None:
        self.down.add(code)
        self.taps[self.meanings[code]] += 1

    def held(self) -> frozenset[Key]:
        """A tap counts as held for one message, and two taps of a shift get a gap between."""
        gaps = self._sent & _SHIFTS & self.taps.keys()
        return frozenset({self.meanings[code] for code in self.down} | self.taps.keys()) - gaps

    def note_sent(self, held: frozenset[Key]) -> None:
        self._sent = held
        self.taps -= Counter(held)
        self.taps = Counter({key: n for key, n in self.taps.items() if key in _SHIFTS})


class Keyboard:
    def __init__(
        self, send: Callable[[Keys], bool], press_in_menu: Callable[[MenuEvent], None]
    ) -> None:
        self.in_touch = False  # the loop is running, so it would act on a command at once
        self.has_menus = self.in_menu = self.is_split = False
        self._send, self._press_in_menu = send, press_in_menu
        self._focus_lost = False
        self._usual, self._right_hand = _DrivingKeys(DRIVING), _DrivingKeys(RIGHT_HAND)
        self._commands: list[Command] = []
        self._actions: list[Action] = []

    def connect(
        self, send: Callable[[Keys], bool], press_in_menu: Callable[[MenuEvent], None]
    ) -> None:
        """Begin another drive. Of what was pressed since the last, only a wish to quit stands."""
        self._send, self._press_in_menu = send, press_in_menu
        self._commands = [command for command in self._commands if command == "quit"]
        self._usual.taps.clear()
        self._right_hand.taps.clear()
        self.in_touch = self.in_menu = False

    def press(self, code: int, modified: bool = False) -> None:
        """Take a key going down; `modified` if Alt, Ctrl or Super is held with it."""
        if self.in_menu and code in IN_A_MENU:
            self._press_in_menu(IN_A_MENU[code])
        elif self.has_menus and code == rl.KEY_ESCAPE:
            self.command("menu")
        elif self.is_split and code in RIGHT_HAND:
            self._right_hand.press(code)
        elif code in DRIVING:
            self._usual.press(code)
        elif code in ACTIONS:
            self._actions.append(ACTIONS[code])
        elif COMMANDS.get(code) in ARMING:
            # Alt+Enter is a habit for full screen. Neither it nor an Enter that would lie waiting
            # for the loop may start a motor.
            if self.in_touch and not modified:
                self.command(COMMANDS[code])
        elif code in COMMANDS:
            self.command(COMMANDS[code])

    def release(self, code: int) -> None:
        self._usual.down.discard(code)
        self._right_hand.down.discard(code)

    def focus(self, focused: bool) -> None:
        """X takes the focus from a new window and gives it straight back, which is no loss."""
        self._focus_lost = not focused

    def command(self, command: Command) -> None:
        self._commands.append(command)

    def take_actions(self) -> list[Action]:
        actions, self._actions = self._actions, []
        return actions

    def flush(self) -> None:
        """Send what is held and what was pressed. What does not fit goes with the next call."""
        if self._focus_lost:
            self._focus_lost = False
            self.command("suspend")
        keys = Keys(self._usual.held(), tuple(self._commands), self._right_hand.held())
        if self._send(keys):
            self._commands.clear()
            self._usual.note_sent(keys.held)
            self._right_hand.note_sent(keys.right_hand)
        else:
            # A motor that starts long after the key was pressed would take the driver by surprise.
            self._commands = [command for command in self._commands if command not in ARMING]
