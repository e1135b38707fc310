"""Identities and short cuts that the calibration tests share."""

from calibration.controls.mapper import Mapper
from calibration.profile.document import Document
from calibration.profile.layering import layer
from drivers.device import AXIS, BUTTON, AxisRange, Event, Identity

G29 = Identity("G29", 0x046D, 0xC24F, "evdev", "/dev/input/event4", port="1-2", driver="logitech")
EMULATED = Identity("Emulated", 0, 0, "emulated", serial="direct")
G29_RANGES = {0: AxisRange(0, 65535)} | dict.fromkeys((1, 2, 5), AxisRange(0, 255))


def profile_of(text, present=(G29,)):
    return layer(Document.parse("rig.toml", f"version = 1\n{text}"), present)


class Bench:
    """A mapper with one device, and a clock."""

    def __init__(self, text="", ranges=None, profile=None, key="wheel"):
        self.mapper = Mapper(profile or profile_of(text))
        self.inputs, self.key, self.time_ns = self.mapper.inputs, key, 0
        self.mapper.attach(key, G29_RANGES | (ranges or {}))
        self.mapper.feed(key, [])

    def axis(self, code, *values, after_s=0.01):
        for value in values:
            self.time_ns += round(after_s * 1e9)
            self.mapper.feed(self.key, [Event(self.time_ns, AXIS, code, value)])
        return self.inputs

    def button(self, code, *values):
        self.mapper.feed(self.key, [Event(self.time_ns, BUTTON, code, value) for value in values])
        return self.inputs
