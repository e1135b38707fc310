"""Report descriptors of our own, and a stand-in for hidapi's handle."""

from collections import deque

from drivers.device import Identity
from drivers.input.hid.decoder import ReportDecoder
from drivers.input.hid.descriptor import parse_descriptor

JOYSTICK = "05 01 09 04 a1 01 {} c0"
GAME_PAD = "05 01 09 05 a1 01 {} c0"
HAT = "05 01 09 39 15 00 25 07 75 04 95 01 81 42"


def buttons(count):
    return f"05 09 19 01 29 {count:02x} 15 00 25 01 75 01 95 {count:02x} 81 02"


# No report ids. A hat, 22 buttons, 14 bits of X from bit 26, three pedals; a 7-byte output.
WHEEL = JOYSTICK.format(
    f"{HAT} {buttons(22)} 05 01 09 30 26 ff 3f 75 0e 95 01 81 02"
    " 09 32 09 35 09 31 26 ff 00 75 08 95 03 81 02 06 00 ff 09 02 95 07 91 02"
)
# Report 1: signed X, a Slider of 0 to 1000 and 200 buttons. Report 2: vendor data.
BASE = JOYSTICK.format(
    "85 01 09 30 16 01 80 26 ff 7f 75 10 95 01 81 02 09 36 15 00 26 e8 03 81 02"
    f" {buttons(200)} 85 02 06 00 ff 09 01 26 ff 00 75 08 95 04 81 02"
)
# Two hats, a four-way one from 1 among them, and the simulation page's pedals with a clutch.
BOX = JOYSTICK.format(
    f"{HAT} 09 39 15 01 25 04 81 42 05 02 09 c4 09 c5 09 c6 15 00 25 ff 75 08 95 03 81 02"
)
# One byte names the gear that is in, of seven.
ARRAY_SHIFTER = JOYSTICK.format("05 09 19 01 29 07 15 01 25 07 75 08 95 01 81 00")
PAD = GAME_PAD.format(f"{buttons(24)} 05 01 09 30 09 31 15 81 25 7f 75 08 95 02 81 02")
SAMPLES = {"wheel": WHEEL, "base": BASE, "box": BOX, "shifter": ARRAY_SHIFTER, "pad": PAD}

G29 = Identity("G29", 0x046D, 0xC24F, "hidraw", node="/dev/hidraw7", driver="logitech")


def decoder_for(descriptor, driver=""):
    return ReportDecoder(parse_descriptor(bytes.fromhex(descriptor)), driver)


def changes(decoder, report):
    return {(event.kind, event.code): event.value for event in decoder.decode(report, 0)}


def wheel_report(hat=8, held=(), x=0x2000, pedals=(255, 255, 255)):
    bits = hat | sum(1 << 3 + number for number in held) | x << 26
    return bits.to_bytes(5, "little") + bytes(pedals)


class FakeHandle:
    def __init__(self, descriptor=WHEEL):
        self.descriptor = bytes.fromhex(descriptor)
        self.reports = deque()
        self.written = []
        self.is_plugged = True
        self.closes = 0

    def opener(self, node):
        return self

    def get_report_descriptor(self):
        return list(self.descriptor)

    def read(self, max_length):
        if not self.is_plugged:
            raise OSError("read error")
        return list(self.reports.popleft()[:max_length]) if self.reports else []

    def write(self, report):
        self.written.append(report.hex(" "))
        return len(report) if self.is_plugged else -1

    def close(self):
        self.closes += 1
