"""The firmware's side of a Logitech G920, for the kernel's hid-logitech-hidpp driver."""

import math
import struct

from tests.lab.firmware import hid
from tests.lab.firmware.usb import scale
from tests.lab.firmware.wheel import Wheel, gear_rim

LONG, VERY_LONG = 0x11, 0x12
ROOT_INDEX, FORCE_INDEX, FORCE_FEATURE = 0, 0x0B, b"\x81\x23"
INFO, RESET, DOWNLOAD, SET_STATE, DESTROY, GET_RANGE, SET_RANGE, GET_GAIN, SET_GAIN = range(9)
CONSTANT, AUTOSTART, PLAY, SLOTS = 0, 0x80, 2, 16


def hidpp_channel(report_id, size):
    both = (hid.values(k, [hid.VENDOR | 2], 8, 0, 255, size, 0) for k in (hid.INPUT, hid.OUTPUT))
    return hid.collection(hid.VENDOR | report_id, *both, report_id=report_id, application=True)


class G920(Wheel):
    """Only Play restarts an effect's length."""

    usb_id, maker, name = "046d:c262", "Logitech", "G920 Driving Force Racing Wheel"
    default_rim = staticmethod(gear_rim)
    report_descriptor = (
        hid.collection(
            hid.JOYSTICK,
            hid.values(hid.INPUT, [hid.HAT], 4, 0, 7, flags=0x42),
            hid.buttons(19),
            hid.padding(hid.INPUT, 1),
            hid.values(hid.INPUT, [hid.X], 16, 0, 65535),
            hid.values(hid.INPUT, [hid.Y, hid.Z, hid.RZ], 8, 0, 255),
            hid.padding(hid.INPUT, 8),
            report_id=1,
            application=True,
        )
        + hidpp_channel(LONG, 19)
        + hidpp_channel(VERY_LONG, 63)
    )

    def power_on(self):
        self._effects, self._ends, self._gain = {}, {}, 0xFFFF
        super().power_on()

    def input_report(self):
        switches = (self.button_bits << 4 | hid.HAT_CENTRED).to_bytes(3, "little")
        pedals = (scale(pedal, 255, 0) for pedal in (self.throttle, self.brake, self.clutch))
        return struct.pack("<B3sH3Bx", 1, switches, scale(self.steering, 0, 65535), *pedals)

    def on_output(self, data):
        feature, function, arguments = data[2], data[3] >> 4, data[4:]
        event, answer = "other", b""
        if feature == ROOT_INDEX and function == 0:
            event, answer = "find_feature", bytes([FORCE_INDEX * (arguments[:2] == FORCE_FEATURE)])
        elif feature == ROOT_INDEX:
            event, answer = "ping", bytes([4, 2, arguments[2]])
        elif feature == FORCE_INDEX:
            event, answer = self._force_command(function, arguments)
        self.reply(bytes([LONG, *data[1:4]]) + answer.ljust(16, b"\0"))
        self.record(event, force=self._total())

    def expire_effects(self):
        for slot in [slot for slot, end in self._ends.items() if end <= self.now_s]:
            del self._ends[slot]
            self.record("expired", slot=slot, force=self._total())

    def _total(self):
        total = sum(self._effects[slot][0] for slot in self._ends) * self._gain / 0xFFFF
        return min(max(total, -1), 1)

    def _start(self, slot):
        if slot in self._effects:
            self._ends[slot] = self.now_s + (self._effects[slot][1] or math.inf)

    def _force_command(self, function, arguments):
        slot, word = arguments[0], int.from_bytes(arguments[:2], "big")
        if function == INFO:
            return "info", bytes([SLOTS])
        if function == RESET:
            self._effects, self._ends = {}, {}
            return "reset", b""
        if function == DOWNLOAD:
            kind, length, _, level = struct.unpack_from(">xBHHh", arguments)
            slot = slot or next(n for n in range(1, 256) if n not in self._effects)
            level = level / 32767 if kind & ~AUTOSTART == CONSTANT else 0
            self._effects[slot] = level, length / 1000
            if kind & AUTOSTART:
                self._start(slot)
            return "download", bytes([slot])
        if function == SET_STATE and arguments[1] == PLAY:
            self._start(slot)
            return "play", arguments[:2]
        if function == SET_STATE:
            self._ends.pop(slot, None)
            return "stop", arguments[:2]
        if function == DESTROY:
            self._ends.pop(slot, None)
            self._effects.pop(slot, None)
            return "destroy", b""
        if function in (GET_RANGE, SET_RANGE):
            self.range_deg = word if function == SET_RANGE else self.range_deg
            return "range", self.range_deg.to_bytes(2, "big")
        if function in (GET_GAIN, SET_GAIN):
            self._gain = word if function == SET_GAIN else self._gain
            return "gain", self._gain.to_bytes(2, "big")
        return "other", b""
