"""Give HID usages the evdev codes that Linux does, so one profile serves both transports."""

from drivers.device import AXIS, BUTTON
from drivers.input.hid.descriptor import Field

KEY_MAX, ABS_MAX = 767, 63
HAT_SWITCH = 0x0001_0039

_DESKTOP_PAGE, _SIMULATION_PAGE, _BUTTON_PAGE = 0x01, 0x02, 0x09
_POINTER, _MOUSE, _JOYSTICK, _GAME_PAD = 0x0001_0001, 0x0001_0002, 0x0001_0004, 0x0001_0005
_SYSTEM_CONTROL = 0x0001_0080
_BTN_MISC, _BTN_MOUSE, _BTN_JOYSTICK, _BTN_GAMEPAD, _BTN_TRIGGER_HAPPY = 256, 272, 288, 304, 704
_ABS_RZ, _ABS_HAT0X, _ABS_MISC = 5, 16, 40

_FIRST_BUTTON = {
    _POINTER: _BTN_MOUSE,
    _MOUSE: _BTN_MOUSE,
    _JOYSTICK: _BTN_JOYSTICK,
    _GAME_PAD: _BTN_GAMEPAD,
}
# These drivers start a joystick's 17th button lower, to fit more under KEY_MAX.
_SEVENTEENTH_BUTTON = {"hid-universal-pidff": 624, "fanatec": 657}
_CODES = {
    **{0x0001_0030 + code: (AXIS, code) for code in range(9)},  # X to Rz, Slider, Dial, Wheel
    HAT_SWITCH: (AXIS, _ABS_HAT0X),
    0x0001_003D: (BUTTON, 315),  # Start
    0x0001_003E: (BUTTON, 314),  # Select
    0x0002_00BA: (AXIS, 7),  # Rudder
    0x0002_00BB: (AXIS, 6),  # Throttle
    0x0002_00C4: (AXIS, 9),  # Accelerator
    0x0002_00C5: (AXIS, 10),  # Brake
    0x0002_00C8: (AXIS, 8),  # Steering
}
# Spare button codes start well clear of the numbered buttons that run on past KEY_MAX.
_FIRST_SPARE = {AXIS: ABS_MAX + 1, BUTTON: 2048}


def joystick_button_code(number: int, driver: str = "") -> int:
    """Return the code of a joystick's button, counted from 1. It runs on past KEY_MAX."""
    if number <= 16:
        return _BTN_JOYSTICK + number - 1
    return _SEVENTEENTH_BUTTON.get(driver, _BTN_TRIGGER_HAPPY) + number - 17


class CodeBook:
    """Hands out codes in descriptor order. A control that evdev would drop gets a spare one."""

    def __init__(self, driver: str) -> None:
        self._driver = driver
        self._taken: set[tuple[int, int]] = set()
        self._next_spare = dict(_FIRST_SPARE)

    def assign(self, field: Field, usage: int) -> tuple[int, int] | None:
        """Return the kind and code of a usage, or None if it is no control. A hat takes two."""
        page = usage >> 16
        if page == _BUTTON_PAGE:
            if not usage & 0xFFFF:
                return None
            kind, code = BUTTON, self._button_code(field, usage & 0xFFFF)
        elif field.is_relative or field.is_array or field.application == _SYSTEM_CONTROL:
            return None
        elif usage in _CODES:
            kind, code = _CODES[usage]
        elif page == _DESKTOP_PAGE and usage & 0xFFFF:
            kind, code = (BUTTON, _BTN_MISC) if field.size_bits == 1 else (AXIS, _ABS_MISC)
        elif page == _SIMULATION_PAGE:  # such as Clutch, which the kernel has no code for
            return self._spare(AXIS, width=1)
        else:
            return None
        # The kernel lets X to Rz recur, and drops any other usage that it has met before.
        may_recur = kind == AXIS and code <= _ABS_RZ
        if (kind, code) in self._taken and not may_recur:
            return self._spare(kind, width=2 if usage == HAT_SWITCH else 1)
        self._taken.add((kind, code))
        return kind, code

    def _spare(self, kind: int, width: int) -> tuple[int, int]:
        code = self._next_spare[kind]
        while (kind, code) in self._taken:
            code += 1
        self._next_spare[kind] = code + width
        self._taken.add((kind, code))
        return kind, code

    def _button_code(self, field: Field, number: int) -> int:
        if field.application == _JOYSTICK:
            return joystick_button_code(number, self._driver)
        if field.application == _GAME_PAD and number > 16:
            return joystick_button_code(number)
        owner = field.application if field.application in _FIRST_BUTTON else field.physical
        return _FIRST_BUTTON.get(owner, _BTN_MISC) + number - 1
