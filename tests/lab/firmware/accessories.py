"""Devices without a motor, which the kernel's generic HID driver takes."""

import struct

from tests.lab.firmware import hid
from tests.lab.firmware.usb import UsbDevice, scale


class Pedals(UsbDevice):
    """Three axes that rest at 0, and no buttons. By default they have a Moza set's id and axes."""

    usb_id, maker, name = "346e:0003", "Lab", "Pedals"

    def __init__(self, usb_id=None, axes=(hid.RX, hid.RY, hid.RZ), **options):
        super().__init__(usb_id, **options)
        values = hid.values(hid.INPUT, axes, 16, 0, 65535)
        self.report_descriptor = hid.collection(hid.JOYSTICK, values, application=True)

    def input_report(self):
        pedals = (scale(pedal, 0, 65535) for pedal in (self.throttle, self.brake, self.clutch))
        return struct.pack("<3H", *pedals)


class Shifter(UsbDevice):
    """A button for each gate. By default a TH8A: buttons 1 to 7 are gears, and 8 is reverse."""

    usb_id, maker, name = "044f:b660", "Lab", "Shifter"

    def __init__(self, button_count=10, **options):
        super().__init__(**options)
        self._bytes = button_count // 8 + 1
        self.report_descriptor = hid.collection(
            hid.JOYSTICK,
            hid.buttons(button_count),
            hid.padding(hid.INPUT, 8 * self._bytes - button_count),
            hid.values(hid.INPUT, [hid.X, hid.Y], 8, 0, 255),
            application=True,
        )

    def input_report(self):
        return self.button_bits.to_bytes(self._bytes, "little") + bytes([128, 128])
