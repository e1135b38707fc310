"""Moza's serial protocol: 7e, length, group, device, command, value, checksum."""

from typing import Literal, NamedTuple

from drivers.base.serial.dialect import Reading, Reply, Setting
from drivers.base.setting_result import rev_led_mask

Leds = Literal["rim", "old-rim", "dash"]

_START = 0x7E
_CHECKSUM_SEED = 13
_MAX_PAYLOAD_BYTES = 64
_REPLY_FLAG = 0x80
_BASE, _DASH, _RIM = 0x13, 0x14, 0x17
_FROM_BASE = 0x31  # a reply swaps the device's nibbles
_LED_COUNT = 10


class Frame(NamedTuple):
    group: int
    device: int
    payload: bytes  # the command's id, then its value


class _Register(NamedTuple):
    read_group: int
    write_group: int | None
    command: int


_REGISTERS = {
    "rotation_limit": _Register(0x28, 0x29, 0x01),
    "rotation_maximum": _Register(0x28, 0x29, 0x17),
    "strength": _Register(0x28, 0x29, 0x02),
    "controller_temperature": _Register(0x2B, None, 0x04),
    "mosfet_temperature": _Register(0x2B, None, 0x05),
    "motor_temperature": _Register(0x2B, None, 0x06),
}
_SETTINGS = {
    "range_deg": Setting(("rotation_limit", "rotation_maximum"), range(90, 2701, 2), 0.5),
    "strength_percent": Setting(("strength",), range(101), 10),
}
_READINGS = {
    "controller_temperature_c": Reading("controller_temperature", 100),
    "mosfet_temperature_c": Reading("mosfet_temperature", 100),
    "motor_temperature_c": Reading("motor_temperature", 100),
}


def encode_frame(frame: Frame) -> bytes:
    body = bytes([frame.group, frame.device]) + frame.payload
    sent = bytes([_START, len(frame.payload)]) + _escape(body)
    return sent + _escape(bytes([_checksum(sent)]))


def _escape(data: bytes) -> bytes:
    return data.replace(b"\x7e", b"\x7e\x7e")


def _checksum(sent: bytes) -> int:
    """The sum covers the bytes as sent, so a doubled 7e counts twice."""
    return (_CHECKSUM_SEED + sum(sent)) % 256


class FrameParser:
    """Finds frames in a stream, however it is split, and finds its place again after damage."""

    def __init__(self) -> None:
        self._buffer = b""

    def feed(self, data: bytes) -> list[Frame]:
        buffer = self._buffer + data
        frames = []
        start = buffer.find(_START)
        while start >= 0 and (outcome := _frame_at(buffer, start)):
            frame, resume_at = outcome
            if frame:
                frames.append(frame)
            start = buffer.find(_START, resume_at)
        self._buffer = buffer[start:] if start >= 0 else b""
        return frames


def _frame_at(buffer: bytes, start: int) -> tuple[Frame | None, int] | None:
    """Return the frame, if sound, and where to look next; or None if more bytes are needed."""
    damaged = None, start + 1
    if start + 1 == len(buffer):
        return None
    length = buffer[start + 1]
    if length > _MAX_PAYLOAD_BYTES:
        return damaged
    body = bytearray()
    position = start + 2
    while len(body) < length + 3:  # with the group, the device and the checksum
        last_at = position
        position += 2 if buffer[position : position + 1] == b"\x7e" else 1
        if position > len(buffer):
            return None
        if buffer[last_at] != buffer[position - 1]:  # a lone 7e starts the next frame
            return damaged
        body.append(buffer[last_at])
    if body[-1] != _checksum(buffer[start:last_at]):
        return damaged
    return Frame(body[0], body[1], bytes(body[2:-1])), position


class Moza:
    settings = _SETTINGS
    readings = _READINGS
    stop_register = None

    def __init__(self, leds: Leds = "rim") -> None:
        self._leds = leds
        self._parser = FrameParser()

    def read(self, register: str) -> bytes:
        group, _, command = _REGISTERS[register]
        return encode_frame(Frame(group, _BASE, bytes([command, 0, 1])))

    def write(self, register: str, value: int) -> bytes:
        _, group, command = _REGISTERS[register]
        if group is None:
            raise ValueError(f"{register} cannot be written")
        return encode_frame(Frame(group, _BASE, bytes([command]) + value.to_bytes(2)))

    def rev_leds(self, fraction: float) -> bytes:
        mask = rev_led_mask(fraction, _LED_COUNT)
        if self._leds == "rim":
            return encode_frame(Frame(0x3F, _RIM, b"\x1a\x00" + mask.to_bytes(2, "little")))
        device = _DASH if self._leds == "dash" else _RIM
        return encode_frame(Frame(0x41, device, b"\xfd\xde" + mask.to_bytes(4)))

    def feed(self, data: bytes) -> list[Reply]:
        replies = []
        for group, device, payload in self._parser.feed(data):
            if device != _FROM_BASE or len(payload) != 3:
                continue
            asked = group - _REPLY_FLAG, payload[0]
            value = int.from_bytes(payload[1:])
            for name, (read_group, write_group, command) in _REGISTERS.items():
                if asked == (read_group, command):
                    replies.append(Reply(name, "read", value))
                elif asked == (write_group, command):
                    replies.append(Reply(name, "write", value))
        return replies
