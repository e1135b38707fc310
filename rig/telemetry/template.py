"""A serial dash's line template. It is data: a field is looked up in a table, and that is all."""

import difflib
import math
import re
from collections.abc import Callable, Iterator
from string import Formatter
from typing import Any

from rig.log.columns import column_names
from rig.protocol.frame import RIG_CHANNELS
from rig.telemetry.sample import Sample
from rig.text.times import format_time
from sim.frame_tables import ROW_CHANNELS

MAX_TEMPLATE_CHARACTERS = 500
MPS_PER_MPH = 0.44704

Field = Callable[[Sample], Any]
Part = bytes | Callable[[Sample], str]

_ESCAPE = re.compile(r"(\\x[0-9a-fA-F]{2}|\\.?)", re.DOTALL)
_NUMBER_FORMAT = re.compile(r"(\+?0?(?:[1-9][0-9]?)?)(?:d|\.([0-9])f)?")
_ESCAPES = {r"\n": b"\n", r"\r": b"\r", r"\t": b"\t", "\\\\": b"\\"}
_TEXTS: dict[str, Field] = {
    "gear_name": lambda now: {-1: "R", 0: "N"}.get(int(now.car["gear"]), str(now.car["gear"])),
    "lap_time": lambda now: format_time(float(now.car["lap_time_s"])),
    "last_lap": lambda now: format_time(float(now.car["last_lap_s"])),
    "best_lap": lambda now: format_time(float(now.car["best_lap_s"])),
}
_WHOLE_NUMBERS: dict[str, Field] = {
    "speed_kmh": lambda now: now.car["speed_mps"] * 3.6,
    "speed_mph": lambda now: now.car["speed_mps"] / MPS_PER_MPH,
    "rpm": lambda now: now.car["engine_rpm"],
    "redline_rpm": lambda now: now.spec.engine.redline_rpm,
    "rpm_percent": lambda now: 100 * now.car["engine_rpm"] / now.spec.engine.redline_rpm,
    "shift_light": lambda now: now.should_shift,
    "abs_light": lambda now: now.is_acting("abs"),
    "traction_light": lambda now: now.is_acting("traction"),
    "lap": lambda now: now.car["laps_done"] + 1,
    "position": lambda now: now.position,
}


class Template:
    """The constructor raises ValueError with a line for the user."""

    def __init__(self, text: str) -> None:
        if not 0 < len(text) <= MAX_TEMPLATE_CHARACTERS:
            raise ValueError(f"--dash-line takes 1 to {MAX_TEMPLATE_CHARACTERS} characters.")
        self._parts = list(_parse(text))
        if not (isinstance(last := self._parts[-1], bytes) and last.endswith((b"\n", b"\r"))):
            self._parts.append(b"\n")

    def fill(self, sample: Sample) -> bytes:
        return b"".join(
            part if isinstance(part, bytes) else part(sample).encode() for part in self._parts
        )


def _numbers() -> dict[str, tuple[Field, int]]:
    """Return each numeric field with its default count of decimals."""

    def reader(of_car: bool, name: str, part: int) -> Field:
        return lambda now: (now.car if of_car else now.rig)[name].flat[part]

    numbers = {}
    for channel in (*RIG_CHANNELS, *ROW_CHANNELS):
        for part, name in enumerate(column_names(channel.name, channel.meaning, channel.width)):
            field = reader(channel in ROW_CHANNELS, channel.name, part)
            numbers[name] = (field, 3 if channel.kind.startswith("f") else 0)
    return numbers | {name: (field, 0) for name, field in _WHOLE_NUMBERS.items()}


def _parse(text: str) -> Iterator[Part]:
    numbers, at, fields = _numbers(), 0, iter(Formatter().parse(text))
    try:
        while at < len(text):
            try:
                literal, name, style, conversion = next(fields)
            except ValueError:
                at += len(re.split("[{}]", text[at:])[0])
                raise ValueError(
                    f"this {text[at]} has no partner. Write {text[at] * 2} to send one."
                ) from None
            for piece in filter(None, _ESCAPE.split(literal)):
                yield _literal(piece)
                at += len(piece) + piece.count("{") + piece.count("}")  # Those were doubled.
            if name is not None:
                name += f"!{conversion}" if conversion else ""  # which no field is called
                yield _field(name.strip().lower(), (style or "").strip().lower(), numbers)
                at = text.index("}", at) + 1
    except ValueError as error:
        raise ValueError(f"--dash-line, character {at + 1}: {error}") from None


def _literal(piece: str) -> bytes:
    if not piece.startswith("\\"):
        return piece.encode(errors="surrogateescape")
    if piece in _ESCAPES:
        return _ESCAPES[piece]
    if len(piece) != len(r"\x00"):
        raise ValueError(rf"{piece} is no escape. There are \n, \r, \t, \\ and \xHH.")
    return bytes.fromhex(piece[2:])


def _field(name: str, style: str, numbers: dict[str, tuple[Field, int]]) -> Part:
    if name in _TEXTS:
        if style:
            raise ValueError(f"{name} is text and takes no format. Write {{{name}}}.")
        return _TEXTS[name]
    if name not in numbers:
        close = difflib.get_close_matches(name, [*_TEXTS, *numbers], 4, 0.5)
        hint = f"Did you mean {' or '.join(close)}?" if close else "Try speed_kmh, gear or rpm."
        raise ValueError(f"there is no field {name!r}. {hint}")
    return _formatted(*numbers[name], style)


def _formatted(field: Field, decimals: int, style: str) -> Callable[[Sample], str]:
    found = _NUMBER_FORMAT.fullmatch(style)
    if not found:
        raise ValueError(f"{style!r} is no number format. Write one such as 03d, .1f or +6.2f.")
    decimals = 0 if style.endswith("d") else int(found[2] or decimals)

    def text(sample: Sample) -> str:
        value = float(field(sample))
        # Adding zero turns the -0.0 that rounding can leave into 0.0.
        value = round(value, decimals) + 0.0 if math.isfinite(value) else 0.0
        return format(value, f"{found[1]}.{decimals}f")

    return text
