"""An instrument that gives its readings as lines of text, unasked or in answer to an SCPI query."""

import re
from typing import Annotated, Literal, Protocol

import msgspec
from msgspec import Meta

from drivers.device import DeviceError

LONGEST_LINE_BYTES = 256
# SCPI gives 9.9E37 for an overload, and 9.91E37 for "not a number".
NO_READING_FROM = 9.0e37
ASK_AGAIN_NS = 1_000_000_000  # after a query that was never answered
# Digits that end a label, as in "CH1", are no number. Scales often pad after the sign.
NUMBER = re.compile(r"(?:[-+] *|(?<![\w.]))(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")

Command = Annotated[str, Meta(min_length=1, max_length=200)]


class SensorSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The fields are the keys of a plan's [sensors.NAME], and so are public."""

    protocol: Literal["lines", "scpi"] = "lines"
    baud: Annotated[int, Meta(ge=300, le=4_000_000)] = 115200
    setup: Annotated[tuple[Command, ...], Meta(max_length=20)] = ()  # sent once, on opening
    query: Command = "READ?"
    rate_hz: Annotated[float, Meta(ge=0.5, le=500.0)] = 100.0  # of queries, at most
    field: Annotated[int, Meta(ge=1, le=32)] | None = None  # which of a line's several numbers
    scale: Annotated[float, Meta(ge=-1e9, le=1e9)] = 1.0
    offset: Annotated[float, Meta(ge=-1e9, le=1e9)] = 0.0
    accuracy_percent: Annotated[float, Meta(ge=0.0, le=50.0)] = 1.0  # of the reading

    def __post_init__(self) -> None:
        if self.scale == 0.0:
            raise ValueError("a scale of 0 would hide every reading. Leave it out for 1")
        if not all(text.isascii() for text in (self.query, *self.setup)):
            raise ValueError("an instrument takes only ASCII in `query` and `setup`")


class Link(Protocol):
    """A serial port, a socket or an emulation. None of these waits."""

    def read(self) -> bytes: ...

    def send(self, frame: bytes) -> bool: ...

    def close(self) -> None: ...


class Sensor:
    def __init__(self, name: str, port: str, link: Link, settings: SensorSettings) -> None:
        self.name, self.port, self.settings = name, port, settings
        self.identity = ""  # its answer to *IDN?
        self.value, self.read_ns = 0.0, -(1 << 62)
        self._link, self._unfinished, self._trouble = link, b"", ""
        self._is_scpi = self._awaits_identity = settings.protocol == "scpi"
        self._in_mid_line = not self._is_scpi  # A stream may be joined anywhere.
        self._setup = [*settings.setup]
        self._asked_ns = self._ask_ns = 0

    def poll(self, now_ns: int) -> list[float]:
        """Return the readings that have come, without waiting. A lost link is a silence."""
        try:
            *lines, rest = re.split(rb"[\r\n]", self._unfinished + self._link.read())
            if lines and self._in_mid_line:
                lines, self._in_mid_line = lines[1:], False
            if len(rest) > LONGEST_LINE_BYTES:
                rest, self._in_mid_line = b"", True
                self._trouble = "It sends no ends of lines. Check `baud` in the plan"
            self._unfinished = rest
            taken = (self._take(line, now_ns) for line in lines if line.strip())
            values = [value for value in taken if value is not None]
            self._speak(now_ns)
        except DeviceError as error:
            self._trouble = str(error).rstrip(".")
            return []
        if values:
            self.value, self.read_ns, self._trouble = values[-1], now_ns, ""
        return values

    def is_silent(self, now_ns: int, for_s: float) -> bool:
        return now_ns - self.read_ns > for_s * 1e9

    def why_silent(self) -> str:
        remedy = self._trouble or f"Check its cable, and [sensors.{self.name}] in the plan"
        return f"the {self.name} sensor on {self.port} gives no reading. {remedy}"

    def close(self) -> None:
        self._link.close()

    def _speak(self, now_ns: int) -> None:
        if self._setup:
            if self._link.send(f"{self._setup[0]}\n".encode()):
                del self._setup[0]
        elif self._is_scpi and now_ns >= self._ask_ns:
            if self._asked_ns:  # Some instruments never say who they are.
                self._awaits_identity = False
            query = "*IDN?" if self._awaits_identity else self.settings.query
            if self._link.send(f"{query}\n".encode()):
                self._asked_ns, self._ask_ns = max(now_ns, 1), now_ns + ASK_AGAIN_NS

    def _take(self, line: bytes, now_ns: int) -> float | None:
        text = line[:LONGEST_LINE_BYTES].decode("ascii", "replace").strip()
        self._ask_ns = min(self._ask_ns, self._asked_ns + round(1e9 / self.settings.rate_hz))
        if self._awaits_identity:
            self.identity, self._awaits_identity = text, not self._asked_ns
            return None
        numbers, field = NUMBER.findall(text), self.settings.field
        if len(numbers) > 1 and field is None:
            self._trouble = (
                f"It sent {text[:40]!r}, which holds several numbers. Choose one with `field` in "
                "the plan, or have it write a point in decimals"
            )
        elif len(numbers) < (field or 1):
            self._trouble = f"It sent {text[:40]!r}. Check `baud` and `field` in the plan"
        elif abs(value := float(numbers[(field or 1) - 1].replace(" ", ""))) >= NO_READING_FROM:
            self._trouble = "It is overloaded, or has no value to give"
        else:
            return value * self.settings.scale + self.settings.offset
        return None
