"""Runs the product in the guest with timing that is otherwise rare."""

import time
from unittest.mock import patch

import evdev

from drivers.discovery import transports
from drivers.input.evdev import EvdevInput


class SlowDevice(evdev.InputDevice):
    def __init__(self, node):
        super().__init__(node)
        while not self.absinfo(evdev.ecodes.ABS_X).value:
            time.sleep(0.02)


def open_slowly(identity):
    """The device speaks before the opening is over."""
    with patch.object(evdev, "InputDevice", SlowDevice):
        return EvdevInput(identity)


def first_sighting(patience_s):
    """Look without pause for a device that is being plugged in."""
    end_s = time.monotonic() + patience_s
    while not (found := transports.scan_all()) and time.monotonic() < end_s:
        time.sleep(0.001)
    return found
