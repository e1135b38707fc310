"""Opens an event node as a busy machine may: the device speaks before the opening is over."""

import time
from unittest.mock import patch

import evdev

from drivers.evdev_input import EvdevInput


class SlowDevice(evdev.InputDevice):
    def __init__(self, node):
        super().__init__(node)
        while not self.absinfo(evdev.ecodes.ABS_X).value:
            time.sleep(0.02)


def open_slowly(identity):
    with patch.object(evdev, "InputDevice", SlowDevice):
        return EvdevInput(identity)
