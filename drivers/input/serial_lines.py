"""The line protocol of home-made controls: `RIG1 T=512/1023 B=0/1023 K=0010*<CRC-32>`.

Every line holds the whole state and its own ranges, so the host never has to ask for anything.
"""

import re
import zlib
from typing import NamedTuple

VERSION = 1
MAX_LINE_BYTES = 256
# Throttle, brake, clutch and handbrake; then an analogue shifter's two directions.
AXIS_CODES = {"T": 2, "B": 5, "C": 1, "H": 7, "X": 3, "Y": 4}

_LINE = re.compile(rb"(RIG(\d{1,3}) ([ -)+-~]+))\*([0-9A-Fa-f]{8})\r?\Z")
_AXIS = re.compile(r"([A-Z])=(\d{1,9})/(\d{1,9})")
_BUTTONS = re.compile(r"K=([01]{1,64})")


class LineError(ValueError):
    """A line cannot be trusted. The message says why."""


class Sample(NamedTuple):
    values: dict[int, int]  # by evdev code
    maxima: dict[int, int]
    buttons: str  # a 0 or 1 for each, from button 1


def parse_line(line: bytes) -> Sample:
    # Start at the last RIG, so that noise or half a line in front costs nothing.
    match = _LINE.match(line, max(line.rfind(b"RIG"), 0))
    if match is None:
        raise LineError(f"it does not have the form RIG{VERSION} FIELDS*CHECKSUM")
    checked, version, fields, checksum = match.groups()
    expected = zlib.crc32(checked)
    if int(checksum, 16) != expected:
        raise LineError(f"its checksum should be {expected:08X}")
    if int(version) != VERSION:
        raise LineError(f"it is version {int(version)}, and this program reads version {VERSION}")
    return _parse_fields(fields.decode().split())


def _parse_fields(fields: list[str]) -> Sample:
    if not fields or len({text[0] for text in fields}) < len(fields):
        raise LineError("it must name at least one control, and none twice")
    values, maxima, buttons = {}, {}, ""
    for text in fields:
        if (axis := _AXIS.fullmatch(text)) and axis[1] in AXIS_CODES:
            code = AXIS_CODES[axis[1]]
            values[code], maxima[code] = int(axis[2]), int(axis[3])
            if values[code] > maxima[code] or maxima[code] == 0:
                raise LineError(f"{text} needs a maximum above 0 and a value within it")
        elif switches := _BUTTONS.fullmatch(text):
            buttons = switches[1]
        else:
            letters = ", ".join(AXIS_CODES)
            raise LineError(f"{text} is neither VALUE/MAXIMUM for {letters} nor 0s and 1s for K")
    return Sample(values, maxima, buttons)


class LineSplitter:
    def __init__(self) -> None:
        self.unfinished = b""

    def feed(self, data: bytes) -> list[bytes]:
        *lines, unfinished = (self.unfinished + data).split(b"\n")
        self.unfinished = unfinished[-MAX_LINE_BYTES:]
        return [line[-MAX_LINE_BYTES:] for line in lines if line.strip()]
