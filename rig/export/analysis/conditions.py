"""Everything about a lap but the driving that could make it quicker than another."""

import msgspec

from rig.log.arrays import Log
from rig.log.tunes import tune_at
from sim.channels import FRAME_S, SESSIONS
from sim.spec import PHYSICS_VERSION
from sim.vehicles.parts.handling import resolve
from sim.vehicles.parts.spec import Tune

# As the lap began: each one's channel, and how to write it.
_READINGS = {
    "Fuel": ("fuel_kg", "{:.0f} kg"),
    "Tyre wear": ("tyre_wear", "{:.0%}"),
    "Damage": ("damage", "tier {:.0f}"),
    "ABS": ("abs_level", "level {:.0f}"),
    "Traction control": ("traction_level", "level {:.0f}"),
    "Brake bias": ("brake_bias", "{:.1%}"),
}


def driver_of(log: Log) -> str:
    race = log.world.race
    name = race.drivers[log.car_index].name if race else "You"
    return "Autopilot" if name == "You" and log.value_at("autopilot", 0) else name


def conditions_of(log: Log, rows: slice) -> dict[str, str]:
    world, entry = log.world, log.world.entries[log.car_index]
    first, last = (int(log.value_at("frame", row)) for row in (rows.start, rows.stop - 1))
    weathers = world.sky.weathers_between(world.weather, first * FRAME_S, last * FRAME_S)
    found = {
        "Car": world.outside_vehicle or entry.car.name,
        "Car's file": entry.car.content_hashes()["base"][:8],
        "Handling": entry.handling + ("" if entry.dial is None else f", dial {entry.dial:g}"),
        "Assists": ", ".join(resolve(entry.handling, entry.dial, entry.assists).assists) or "none",
        "Gearbox": entry.gearbox + ", manual clutch" * (not entry.auto_clutch),
        "Weather": " and ".join(name for name in world.weathers if name in weathers),
        "Physics": f"version {log.metadata.get('physics_version', 'unknown')}",
        **_tune(log, rows.stop - 1, last),
    }
    if world.race and (world.race.practice_s or world.race.qualifying_s):
        found["Session"] = SESSIONS[log.value_at("session", rows.start)]
    for title, (channel, form) in _READINGS.items():
        if (value := log.value_at(channel, rows.start)) is not None:
            found[title] = form.format(value.max())
    return found


def _tune(log: Log, row: int, frame: int) -> dict[str, str]:
    tune = log.world.entries[log.car_index].car.tune
    if log.value_at("tunes", row):
        if log.metadata.get("physics_version") != str(PHYSICS_VERSION):
            return {"Tune": "changed during the drive"}
        tune = tune_at(log.world, log.keyframes, frame, log.car_index)
    own, stock = _flat(tune), _flat(Tune())
    changed = {f"Tune: {key}": text for key, text in own.items() if text != stock.get(key)}
    return {"Tune": "changed" if changed else "stock", **changed}


def _flat(tune: Tune) -> dict[str, str]:
    flat: dict[str, str] = {}
    for key, value in msgspec.to_builtins(tune).items():
        parts = (
            {f"{key}.{name}": each for name, each in value.items()}
            if isinstance(value, dict)
            else {key: value}
        )
        flat |= {
            name: f"{each:g}" if isinstance(each, float) else str(each)
            for name, each in parts.items()
        }
    return flat
