"""The engine characters in `engine_characters.toml`, which explains each field."""

import tomllib
from functools import cache
from importlib.resources import files

import msgspec

# A backfire, heard and seen, takes this drop in throttle within this time, above these revs.
BACKFIRE_DROP, BACKFIRE_WINDOW_S, BACKFIRE_RPM = 0.65, 0.25, 4200.0


class Combustion(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    firing_order: tuple[int, ...]
    intervals_deg: tuple[float, ...]
    banks: tuple[tuple[int, ...], ...]
    headers_m: tuple[float, ...]
    pipes_m: tuple[float, ...]
    muffler_m: tuple[float, ...]
    body_hz: float
    intake_hz: float
    intake: float
    rasp: float
    sharpness: float

    def __post_init__(self) -> None:
        cylinders = list(range(1, len(self.headers_m) + 1))
        banked = sorted(cylinder for bank in self.banks for cylinder in bank)
        if sorted(self.firing_order) != cylinders or banked != cylinders:
            raise ValueError("firing_order, banks and headers_m must each cover every cylinder")
        if len(self.banks) != len(self.pipes_m) or len(self.banks) > 2:
            raise ValueError("there must be one or two banks, with a length in pipes_m for each")

    @property
    def firings_per_turn(self) -> float:
        return 360 * len(self.intervals_deg) / sum(self.intervals_deg)


class Tonal(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    base_hz: float
    lift: float
    partials: tuple[tuple[float, float], ...]
    flutter_hz: float
    flutter: float
    standstill: float


class _File(msgspec.Struct, forbid_unknown_fields=True):
    combustion: dict[str, Combustion]
    tonal: dict[str, Tonal]


@cache
def characters() -> dict[str, Combustion | Tonal]:
    text = files("rig.protocol").joinpath("engine_characters.toml").read_text("utf-8")
    tables = msgspec.convert(tomllib.loads(text), _File)
    return {**tables.combustion, **tables.tonal}
