"""The class that a lap competes in: its handling, its upgrades and its weather."""

from typing import NamedTuple

from sim.formats.schema import content_hash
from sim.spec import WorldSpec
from sim.vehicles.parts.spec import Tune, WheeledSpec

STOCK, CHANGING = "stock", "changing"
# These make a car better and cost it nothing. Every other key of a tune is set-up, which is free.
_OTHER_UPGRADES = (
    "front_tyre", "rear_tyre", "front_unsprung_kg", "rear_unsprung_kg", "slide_helper",
)  # fmt: skip


class RecordClass(NamedTuple):
    handling: str
    tune: str
    weather: str


def class_of(
    world: WorldSpec, tune: Tune | None = None, from_s: float = 0.0, to_s: float = 0.0
) -> RecordClass:
    """Return the class of a lap between two times of a drive; by default, of its start."""
    entry = world.entries[0]
    handling = entry.handling + ("" if entry.dial is None else f":{entry.dial:g}")
    weathers = world.sky.weathers_between(world.weather, from_s, to_s)
    weather = weathers.pop() if len(weathers) == 1 else CHANGING
    compound = entry.car.compound if isinstance(entry.car, WheeledSpec) else ""
    return RecordClass(handling, _upgrades(tune or entry.car.tune, compound), weather)


def _upgrades(tune: Tune, own_compound: str) -> str:
    words = [f"engine {tune.engine_level}"] * bool(tune.engine_level)
    words += [f"brakes {tune.brake_level}"] * bool(tune.brake_level)
    if tune.compound and tune.compound.lower() != own_compound.lower():
        words.append(f"{tune.compound.lower()} tyres")
    others = [getattr(tune, key) for key in _OTHER_UPGRADES]
    if others != [getattr(Tune(), key) for key in _OTHER_UPGRADES]:
        words.append(f"custom {content_hash(others)[:6]}")
    return ", ".join(words) or STOCK
