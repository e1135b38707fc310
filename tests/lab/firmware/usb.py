"""A full-speed USB HID device, with a serial interface beside it if it has one."""

import struct
import time
from collections import deque
from typing import NamedTuple

CONTROL, BULK, INTERRUPT = 0, 2, 3
HID_IN, HID_OUT, SERIAL_IN, SERIAL_OUT, SERIAL_STATUS = 0x81, 0x01, 0x82, 0x02, 0x83
PACKET_BYTES = 64
OUTPUT_REPORT, FEATURE_REPORT = 2, 3
# The header, call management, ACM and union descriptors of interfaces 1 and 2.
CDC_DESCRIPTORS = bytes.fromhex("0524001001 0524010002 04240202 0524060102")


class Interface(NamedTuple):
    kind: tuple  # class, subclass, protocol
    extra: bytes
    endpoints: list  # of address, type and interval in ms


class Record(NamedTuple):
    time_s: float  # on the host's monotonic clock
    event: str
    force: float  # afterwards, from -1 to 1; positive as a positive evdev level asks
    details: dict


class UsbDevice:
    """Subclasses give the ids, the names, `report_descriptor` and `input_report`.

    Tests set `throttle`, `brake` and `clutch` (0 to 1) and `buttons` (HID numbers, from 1).
    The device reports a change at once, and repeats itself every `repeat_s` unless that is None.
    """

    release = 0x0100
    output_interval_ms = 1
    # Slower than real wheels, because the emulated processor pays dearly for each interrupt.
    report_interval_s = 0.004

    def __init__(self, usb_id=None, name=None, serial="", repeat_s=0.05, serial_firmware=None):
        self.usb_id, self.name = usb_id or self.usb_id, name or self.name
        self.vendor_id, self.product_id = (int(part, 16) for part in self.usb_id.split(":"))
        self.serial, self.repeat_s = serial, repeat_s
        self.serial_firmware = serial_firmware  # a function from bytes received to bytes to send
        self.serial_stream = None  # a function that gives bytes to send unasked, 100 times a second
        self.throttle = self.brake = self.clutch = 0.0
        self.buttons = set()
        self.force = 0.0
        self.records = []
        self.nodes = {}
        self.now_s = time.monotonic()

    @property
    def button_bits(self):
        return sum(1 << number - 1 for number in tuple(self.buttons))

    def record(self, event, force=None, **details):
        if force is not None:
            self.force = force
        self.records.append(Record(time.monotonic(), event, self.force, details))

    def power_on(self):
        self._replies, self._serial_out = deque(), b""
        self._streamed_s = 0.0
        self._last_report, self._reported_s = self.input_report(), 0.0
        self.now_s = time.monotonic()
        self.record("plugged")

    def power_off(self):
        self.record("unplugged", force=0.0)

    def advance(self, now_s):
        self.now_s = now_s

    def reply(self, report):
        self._replies.append(report)

    def next_report(self):
        if self._replies:
            return self._replies.popleft()
        age_s = self.now_s - self._reported_s
        if age_s < self.report_interval_s:
            return None
        report = self.input_report()
        if report == self._last_report and (self.repeat_s is None or age_s < self.repeat_s):
            return None
        self._last_report, self._reported_s = report, self.now_s
        return report

    def on_output(self, data):
        self.record("output", raw=data)

    def on_feature(self, data):
        self.record("feature", raw=data)

    def get_feature(self, report_id):
        """Return the report with its id, or None to stall."""

    def on_serial(self, data):
        self._serial_out += self.serial_firmware(data)

    def next_serial_packet(self):
        if self.serial_stream and not self._serial_out and self.now_s >= self._streamed_s + 0.01:
            self._serial_out, self._streamed_s = self.serial_stream(), self.now_s
        size = PACKET_BYTES - 1  # A short packet ends the host's read.
        packet, self._serial_out = self._serial_out[:size], self._serial_out[size:]
        return packet

    def interfaces(self):
        hid = struct.pack("<BBHBBBH", 9, 0x21, 0x111, 0, 1, 0x22, len(self.report_descriptor))
        endpoints = [(HID_IN, INTERRUPT, 1), (HID_OUT, INTERRUPT, self.output_interval_ms)]
        interfaces = [Interface((3, 0, 0), hid, endpoints)]
        if self.serial_firmware:
            interfaces += [
                Interface((2, 2, 1), CDC_DESCRIPTORS, [(SERIAL_STATUS, INTERRUPT, 255)]),
                Interface((10, 0, 0), b"", [(SERIAL_IN, BULK, 0), (SERIAL_OUT, BULK, 0)]),
            ]
        return interfaces

    def control(self, request_type, request, value, data):
        """Answer a control transfer, or return None to stall it."""
        kind, index = divmod(value, 256)
        match request_type, request:
            case (0x80 | 0x81, 6):
                return self._descriptor(kind, index)
            case (0x80, 0):  # GET_STATUS
                return bytes(2)
            case (0xA1, 1):  # GET_REPORT
                return self.get_feature(index) if kind == FEATURE_REPORT else self.input_report()
            case (0x21, 9):  # SET_REPORT
                (self.on_output if kind == OUTPUT_REPORT else self.on_feature)(data)
        return None if request_type & 0x80 else b""

    def _descriptor(self, kind, index):
        strings = [self.maker, self.name, self.serial]
        if kind == 1:
            ids = struct.pack("<3H", self.vendor_id, self.product_id, self.release)
            head = bytes([18, 1, 0, 2, 0, 0, 0, PACKET_BYTES])
            return head + ids + bytes([1, 2, 3 if self.serial else 0, 1])
        if kind == 2:
            return self._configuration()
        if kind == 3 and index <= len(strings):
            text = strings[index - 1].encode("utf-16-le") if index else b"\x09\x04"
            return bytes([2 + len(text), 3]) + text
        return self.report_descriptor if kind == 0x22 else None

    def _configuration(self):
        body, interfaces = b"", self.interfaces()
        for number, (kind, extra, endpoints) in enumerate(interfaces):
            body += bytes([9, 4, number, 0, len(endpoints), *kind, 0]) + extra
            for address, transfer, interval_ms in endpoints:
                body += struct.pack("<4BHB", 7, 5, address, transfer, PACKET_BYTES, interval_ms)
        return struct.pack("<BBH5B", 9, 2, 9 + len(body), len(interfaces), 1, 0, 0x80, 50) + body


def scale(fraction, low, high):
    return round(low + min(max(fraction, 0), 1) * (high - low))
