"""What the virtual wheel offers a game, and the writing of its axes and buttons.

Its controls have a G29's codes, so that a game's preset for the default id has a chance to fit.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from evdev import ecodes

from drivers.input.evdev import RECORD, SYN_REPORT, SYNC
from drivers.virtual.effects import KINDS

NAME = "rig virtual wheel"
DEFAULT_USB_ID = "046d:c24f"  # SDL knows a wheel by its id alone, and this is a G29's.

STEERING = 0  # from 0 at full left
PEDAL_AXES = {"clutch": 1, "throttle": 2, "brake": 5, "handbrake": 6}  # at AXIS_MOST when released
HAT_AXES = (0x10, 0x11)
AXIS_MOST = 0xFFFF
# From 0x130 on, buttons would make it a gamepad. SDL does not count the last code, 0x2FF.
BUTTON_CODES = (*range(0x120, 0x130), *range(0x2C0, 0x2FF))
END_OF_REPORT = RECORD.pack(0, 0, SYNC, SYN_REPORT, 0)


class VirtualWheel(NamedTuple):
    descriptor: int
    node: str  # empty if the descriptor is a socket that stands in for uinput


def effect_codes() -> dict[int, str]:
    return {getattr(ecodes, f"FF_{kind.upper()}"): kind for kind in KINDS}


def write_report(descriptor: int, changes: Iterable[tuple[int, int, int]]) -> None:
    """Show a game these changes of kind, code and value, all at once. It never waits."""
    records = [RECORD.pack(0, 0, *change) for change in changes]
    with suppress(OSError):  # The device has gone, or a stand-in is not being read.
        os.write(descriptor, b"".join([*records, END_OF_REPORT]))
