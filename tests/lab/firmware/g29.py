"""The firmware's side of a Logitech G29, for the kernel's hid-logitech driver."""

import struct

from tests.lab.firmware import hid
from tests.lab.firmware.usb import scale
from tests.lab.firmware.wheel import Wheel, gear_rim


class G29(Wheel):
    """Holds its last force until told otherwise: the kernel keeps the effect's timer."""

    usb_id, release = "046d:c24f", 0x8900
    maker, name = "Logitech", "G29 Driving Force Racing Wheel"
    output_interval_ms = 2
    default_rim = staticmethod(gear_rim)
    leds = 0
    pedals_flipped = False  # as some drivers' options make them
    report_descriptor = hid.collection(
        hid.JOYSTICK,
        hid.values(hid.INPUT, [hid.HAT], 4, 0, 7, flags=0x42),
        hid.buttons(25),
        hid.padding(hid.INPUT, 3),
        hid.values(hid.INPUT, [hid.X], 16, 0, 65535),
        hid.values(hid.INPUT, [hid.Z, hid.RZ, hid.Y], 8, 0, 255),
        hid.padding(hid.INPUT, 24),
        hid.values(hid.OUTPUT, [hid.VENDOR | 2], 8, 0, 255, count=16),
        application=True,
    )

    def input_report(self):
        ends = (0, 255) if self.pedals_flipped else (255, 0)
        pedals = (scale(pedal, *ends) for pedal in (self.throttle, self.brake, self.clutch))
        switches = self.button_bits << 4 | hid.HAT_CENTRED
        return struct.pack("<IH3B3x", switches, scale(self.steering, 0, 65535), *pedals)

    def on_output(self, data):
        match list(data):
            case [0x11, 0x00 | 0x08, level, *_]:
                self.record("constant", force=max((level - 0x80) / 127, -1))
            case [0x13 | 0xF3, *_]:
                self.record("stop", force=0.0)
            case [0xF8, 0x81, low, high, *_]:
                self.range_deg = high << 8 | low
                self.record("range", degrees=self.range_deg)
            case [0xF8, 0x12, mask, *_]:
                self.leds = mask
                self.record("leds", mask=mask)
            case [0x14 | 0xF5 as command, *_]:
                self.record("autocentre", on=command == 0x14)
            case _:
                super().on_output(data)
