"""Shows the calibrated controls of all a rig's devices as those of the one virtual wheel."""

from collections.abc import Iterable, Mapping, Set

from calibration.controls.mapper import RigInputs
from calibration.profile.schema import Profile
from drivers.device import AXIS, BUTTON, Event
from drivers.virtual.wheel import (
    AXIS_MOST,
    BUTTON_CODES,
    HAT_AXES,
    PEDAL_AXES,
    STEERING,
    write_report,
)

# As on a G29, which has no seventh or eighth gear.
PADDLE_BUTTONS = {"shift_up": 292, "shift_down": 293}
GEAR_BUTTONS = {1: 300, 2: 301, 3: 302, 4: 303, 5: 704, 6: 705, -1: 706, 7: 713, 8: 714}
BRIDGE_ACTIONS = ("arm", "feel_up", "feel_down", "feel_next")  # A game never sees these.
FIRST_SPARE = 715

Change = tuple[int, int, int]  # kind, code and value
ButtonMap = dict[str, dict[int, int]]  # a virtual code, by device and real code


def lay_out_buttons(
    profile: Profile, buttons: Mapping[str, Iterable[int]], wheel_key: str
) -> tuple[ButtonMap, int]:
    """Give a code to each button that is no paddle or gear. Also return how many got none.

    The wheel's buttons keep their codes where they can. Other devices' come next, since a base may
    declare a hundred buttons that no rim has.
    """
    named = (*PADDLE_BUTTONS, *BRIDGE_ACTIONS)
    bound = [button for action, button in profile.buttons.items() if action in named]
    taken = {(button.device, button.code) for button in bound if button.pressed is None}
    if profile.gears:
        taken |= {(profile.gears.device, code) for code in profile.gears.buttons.values()}
    left = [(key, code) for key in buttons for code in buttons[key] if (key, code) not in taken]
    left.sort(key=lambda button: (button[0] == wheel_key, button))
    reserved = {*PADDLE_BUTTONS.values(), *GEAR_BUTTONS.values()}
    free = [code for code in BUTTON_CODES if code not in reserved]
    layout: ButtonMap = {key: {} for key in buttons}
    for key, code in tuple(left):
        if key == wheel_key and code < FIRST_SPARE and code in free:
            layout[key][code] = code
            free.remove(code)
            left.remove((key, code))
    free.sort(key=lambda code: code < FIRST_SPARE)
    for (key, code), virtual in zip(left, free, strict=False):
        layout[key][code] = virtual
    return layout, max(len(left) - len(free), 0)


class VirtualControls:
    def __init__(self, descriptor: int, profile: Profile, layout: ButtonMap) -> None:
        self.pressed: set[int] = set()
        self._descriptor, self._layout = descriptor, layout
        self._kept_hats = {
            (button.device, button.code)
            for action, button in profile.buttons.items()
            if action in BRIDGE_ACTIONS and button.pressed is not None
        }
        self._shown: dict[tuple[int, int], int] = {}
        self._changes: list[Change] = []
        self._hat_owners: dict[int, str] = {}

    def hear(self, key: str, events: list[Event] | None) -> None:
        """Take a device's raw events. With None it has gone, and what it held is let go."""
        codes = self._layout.get(key, {})
        if events is None:
            for code in codes.values():
                self._set(BUTTON, code, 0)
            for code, owner in self._hat_owners.items():
                if owner == key:
                    self._set(AXIS, code, 0)
            return
        for _, kind, code, value in events:
            if kind == BUTTON and code in codes:
                self._set(BUTTON, codes[code], value)
            elif kind == AXIS and code in HAT_AXES and (key, code) not in self._kept_hats:
                if value:
                    self._hat_owners[code] = key
                if self._hat_owners.get(code) == key:
                    self._set(AXIS, code, max(-1, min(value, 1)))

    def show(self, inputs: RigInputs, actions: Set[str], half_range_rad: float) -> None:
        to_right = 0.5 - 0.5 * (inputs.steer_rad or 0.0) / half_range_rad
        self._set(AXIS, STEERING, round(AXIS_MOST * min(max(to_right, 0.0), 1.0)))
        for name, code in PEDAL_AXES.items():
            self._set(AXIS, code, round(AXIS_MOST * (1.0 - getattr(inputs, name))))
        for action, code in PADDLE_BUTTONS.items():
            self._set(BUTTON, code, action in actions)
        for gear, code in GEAR_BUTTONS.items():
            self._set(BUTTON, code, gear == inputs.gear)
        if self._changes:
            write_report(self._descriptor, self._changes)
            self._changes.clear()

    def _set(self, kind: int, code: int, value: int) -> None:
        if self._shown.get((kind, code)) != value:
            self._shown[kind, code] = value
            self._changes.append((kind, code, value))
            if kind == BUTTON:
                (self.pressed.add if value else self.pressed.discard)(code)
