"""OpenFFBoard's text protocol: `axis.0.degrees?;` is answered by `[axis.0.degrees?|900]`."""

import re

from drivers.base.serial.dialect import Reading, Reply, Setting

_DEGREES, _POWER, _STOP, _VERSION = "axis.0.degrees", "axis.0.power", "main.0.estop", "sys.0.swver"
# The board also obeys save, reboot, dfu and format, so only what is listed here can be sent.
_WRITABLE = {_DEGREES, _POWER, _STOP}
_READABLE = {*_WRITABLE, _VERSION}

_SETTINGS = {
    "range_deg": Setting((_DEGREES,), range(1, 32768)),
    # Power scales the motor's current, and only its builder knows what the motor can bear.
    "power": Setting((_POWER,), range(32768), only_lower=True),
}
_READINGS = {"version": Reading(_VERSION, 1)}

_MAX_REPLY_BYTES = 128
_BRACKETED = re.compile(rb"\[([^\[\]]{0,%d})\]" % _MAX_REPLY_BYTES)
_REPLY = re.compile(rb"(\w+)\.(?:(\d)\.)?(\w+)(\?|=-?\d+)\|([ -~]*)")


class OpenFFBoard:
    settings = _SETTINGS
    readings = _READINGS
    stop_register = _STOP

    def __init__(self) -> None:
        self._buffer = b""

    def read(self, register: str) -> bytes:
        if register not in _READABLE:
            raise ValueError(f"{register} is not a command that we send")
        return f"{register}?;".encode()

    def write(self, register: str, value: int) -> bytes:
        if register not in _WRITABLE:
            raise ValueError(f"{register} is not a command that we send")
        return f"{register}={value:d};".encode()

    def rev_leds(self, fraction: float) -> bytes:
        return b""

    def feed(self, data: bytes) -> list[Reply]:
        # Results may span lines, so the brackets do the framing.
        buffer = self._buffer + data
        self._buffer = buffer[buffer.rfind(b"]") + 1 :][-_MAX_REPLY_BYTES - 1 :]
        return [reply for text in _BRACKETED.findall(buffer) if (reply := _parse_reply(text))]


def _parse_reply(text: bytes) -> Reply | None:
    match = _REPLY.fullmatch(text)
    if match is None:
        return None
    owner, instance, name, operation, result = (part.decode() for part in match.groups(b"0"))
    value: int | str | None = result
    if result in ("ERR", "NOT_FOUND"):
        value = None
    elif re.fullmatch(r"-?\d{1,10}", result):
        value = int(result)
    return Reply(f"{owner}.{instance}.{name}", "read" if operation == "?" else "write", value)
