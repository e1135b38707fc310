"""The shipped tables: chassis types, compounds, surfaces, weather and handling."""

from functools import cache
from typing import Any, Literal, TypeVar

import msgspec

from sim.formats.schema import Spec, SpecT
from sim.formats.text import DATA_FOLDER, FileError, choices, read_toml

RowT = TypeVar("RowT")


class Chassis(Spec, frozen=True, kw_only=True):
    """A body's outline, in shares of its length from the tail and of its height."""

    kind: str = "car"  # Only a car has an outline.
    cabin_from: float = 0.0
    cabin_to: float = 0.0
    waist: float = 0.0


class Compound(Spec, frozen=True, kw_only=True):
    dry: float
    wet: float
    dirt: float
    best_c: float
    life_mj_per_kn: float
    all_weather: bool = False


class Surface(Spec, frozen=True, kw_only=True):
    grip: float = 1.0
    wetness: float = 0.0
    dirt_cover: float = 0.0
    stiffness: float = 1.0
    rolling_drag: float = 1.0
    iso_8608_class: Literal["A", "B", "C", "D", "E"] | None = None  # without one it is smooth
    seam_m: float = 0.0
    rut_m: float = 0.0

    @property
    def gd_m3(self) -> float:
        """The spectral density of its height at 0.1 cycles a metre: the middle of its class."""
        return 16e-6 * (1 << 2 * "ABCDE".index(self.iso_8608_class)) if self.iso_8608_class else 0.0


class Weather(Spec, frozen=True, kw_only=True):
    wetness: float = 0.0
    dirt_cover: float = 0.0
    grip: float = 1.0
    least_grip: float = 0.0
    rain: float = 0.0  # or snow, from 0 to 1
    air_c: float


@cache
def _file(name: str) -> dict[str, Any]:
    return read_toml(DATA_FOLDER / f"{name}.toml")


def rows(file: str, section: str, kind: type[SpecT]) -> dict[str, SpecT]:
    return {name: msgspec.convert(row, kind) for name, row in _file(file)[section].items()}


def pick(what: str, name: str, table: dict[str, RowT]) -> RowT:
    if name.lower() not in table:
        raise FileError(f"There is no {what} named {name!r}. {choices(name, table)}")
    return table[name.lower()]


CHASSIS = rows("chassis", "chassis", Chassis)
COMPOUNDS = rows("grip", "compounds", Compound)
SURFACE_TABLE = rows("grip", "surfaces", Surface)
WEATHER = rows("grip", "weather", Weather)


def chassis(name: str) -> Chassis:
    return pick("chassis type", name, CHASSIS)


def compound(name: str) -> Compound:
    return pick("compound", name, COMPOUNDS)


def weather(name: str) -> Weather:
    return pick("weather", name, WEATHER)
