"""Just enough of HID 1.11 report descriptors to write one, and to read any wheel's.

It shares no code with the product's parser, so that each checks the other.
"""

from collections import defaultdict
from dataclasses import dataclass

INPUT, OUTPUT, FEATURE = 0x80, 0x90, 0xB0
DESKTOP, BUTTON, ORDINAL, PID, VENDOR = (page << 16 for page in (1, 9, 0x0A, 0x0F, 0xFF00))
JOYSTICK, HAT = DESKTOP | 0x04, DESKTOP | 0x39
X, Y, Z, RX, RY, RZ = (DESKTOP | usage for usage in range(0x30, 0x36))
HAT_CENTRED = 8


def item(tag, value):
    return bytes([tag | 3]) + value.to_bytes(4, "little", signed=value < 0)


def collection(usage, *parts, report_id=None, application=False):
    head = item(0x08, usage) + bytes([0xA1, 1 if application else 2])
    return head + (bytes([0x85, report_id]) if report_id else b"") + b"".join(parts) + b"\xc0"


def values(kind, usages, size, low, high, count=None, flags=0x02):
    limits = item(0x14, low) + item(0x24, high) + bytes([0x75, size, 0x95, count or len(usages)])
    return b"".join(item(0x08, usage) for usage in usages) + limits + bytes([kind | 1, flags])


def choice(kind, usages):
    return values(kind, usages, 8, 1, len(usages), count=1, flags=0)


def padding(kind, bits):
    return bytes([0x75, bits, 0x95, 1, kind | 1, 0x03])


def buttons(count):
    return values(INPUT, [BUTTON | number + 1 for number in range(count)], 1, 0, 1)


@dataclass
class Field:
    usage: int  # for a choice, that of the collection around it
    choices: list
    collections: tuple
    offset: int
    size: int
    low: int
    high: int

    def read(self, bits):
        value = bits >> self.offset & (1 << self.size) - 1
        if self.low < 0 and value >> self.size - 1:
            value -= 1 << self.size
        return dict(enumerate(self.choices, self.low)).get(value) if self.choices else value

    def bits(self, value):
        if self.choices:
            value = self.choices.index(value) + self.low
        return (value & (1 << self.size) - 1) << self.offset


class Report:
    """Fields of one report. Payloads here never include the report id."""

    def __init__(self):
        self.fields, self.size = [], 0

    def field(self, usage):
        return next((field for field in self.fields if field.usage == usage), None)

    def decode(self, payload):
        bits = int.from_bytes(payload, "little")
        return {field.usage: field.read(bits) for field in reversed(self.fields)}

    def encode(self, by_usage):
        bits = sum(f.bits(by_usage[f.usage]) for f in self.fields if f.usage in by_usage)
        return bits.to_bytes((self.size + 7) // 8, "little")


def parse(descriptor):
    """Return {(INPUT | OUTPUT | FEATURE, report id): Report}."""
    reports, state, saved, usages, stack = defaultdict(Report), defaultdict(int), [], [], []
    while descriptor:
        tag, length = descriptor[0] & 0xFC, (0, 1, 2, 4)[descriptor[0] & 3]
        data, descriptor = descriptor[1 : 1 + length], descriptor[1 + length :]
        value = int.from_bytes(data, "little", signed=tag == 0x14)
        if tag in (0x08, 0x18, 0x28):  # usage, usage minimum, usage maximum
            usage = value if length == 4 else state[0x04] << 16 | value
            usages += range(usages[-1] + 1, usage + 1) if tag == 0x28 else [usage]
        elif tag == 0xA4:
            saved.append(state.copy())
        elif tag == 0xB4:
            state = saved.pop()
        elif tag & 0x0C == 0x04:
            state[tag] = value
        elif tag == 0xA0:
            stack.append(usages[0] if usages else 0)
        elif tag == 0xC0:
            stack.pop()
        elif tag in (INPUT, OUTPUT, FEATURE):
            report = reports[tag, state[0x84]]
            for index in range(state[0x94]):
                if usages and not value & 1:
                    usage = usages[min(index, len(usages) - 1)]
                    meaning = (usage, []) if value & 2 else (stack[-1], usages)
                    shape = report.size, state[0x74], state[0x14], state[0x24]
                    report.fields.append(Field(*meaning, tuple(stack), *shape))
                report.size += state[0x74]
        if tag & 0x0C == 0:
            usages = []
    return dict(reports)
