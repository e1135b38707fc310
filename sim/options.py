"""From what a user types to a world's spec. Every mistake is a `FileError`."""

from collections.abc import Iterable
from pathlib import Path
from typing import get_args

import msgspec

from sim import tables
from sim.formats.text import FileError
from sim.sky import MOST_TIME_SCALE, USUAL_TIME_H, Sky, read_forecast, read_time_of_day
from sim.spec import Entry, WorldSpec
from sim.track.load import load_track
from sim.track.spec import DEFAULT_TRACK
from sim.vehicles.car.spec import DEFAULT_CAR
from sim.vehicles.customizing import with_saved_changes
from sim.vehicles.load import load_vehicle
from sim.vehicles.parts.entry import Gearbox
from sim.vehicles.parts.handling import ASSIST_TABLE, PROFILES, resolve
from sim.vehicles.parts.spec import VehicleSpec
from sim.vehicles.parts.tuning import retuned

DEFAULT_WEATHER, DEFAULT_GEARBOX = "clear", "automatic"
GEARBOXES: dict[str, Gearbox] = {name: name for name in get_args(Gearbox)}


def world_spec(
    car: str | Path = DEFAULT_CAR,
    track: str | Path = DEFAULT_TRACK,
    *,
    handling: str | None = None,
    car_handling: str = "simulation",
    weather: str = DEFAULT_WEATHER,
    assists: str | Iterable[str] | None = None,
    tune: Iterable[str | Path] = (),
    gearbox: str = DEFAULT_GEARBOX,
    auto_clutch: bool = True,
    brake_reverses: bool = False,
    reverse: bool = False,
    seed: int = 1337,
    saved_tune: bool = True,
    time_of_day: str | None = None,
    time_scale: float = 1.0,
) -> WorldSpec:
    """Build the spec of one car on one track.

    `handling` is a profile, a dial from 0 to 100, or both as in `drift:40`. Without it a car has
    `car_handling`, and any other vehicle its kind's own. `assists` is `none` or a list, in which
    `+name` and `-name` change the profile's own. Each `tune` is a preset, a tune file or
    `key=value`, and goes on top of the tune saved for the car.
    """
    vehicle = load_vehicle(car)
    profile, dial = _handling(handling or vehicle.usual_handling or car_handling, vehicle)
    weather, changes = read_forecast(weather)
    if not 0.0 <= time_scale <= MOST_TIME_SCALE:
        raise FileError(f"The time scale is {time_scale:g}. It takes 0 to {MOST_TIME_SCALE:g}.")
    start_h = USUAL_TIME_H if time_of_day is None else read_time_of_day(time_of_day)
    sky = Sky(time_of_day_h=start_h, time_scale=time_scale, changes=changes)
    if not 0 <= seed < 2**31:
        raise FileError(f"The seed is {seed}. It takes 0 to {2**31 - 1}.")
    entry = Entry(
        retuned(with_saved_changes(vehicle) if saved_tune else vehicle, tune),
        profile,
        dial,
        None if assists is None else chosen_assists(assists, profile, dial),
        tables.pick("gearbox", gearbox, GEARBOXES),
        auto_clutch,
        brake_reverses,
        "cosmetic" if PROFILES[profile].cosmetic_damage else "full",
    )
    course = load_track(track)
    course = msgspec.structs.replace(course, reverse=course.reverse != reverse)
    return WorldSpec((entry,), course, weather, seed, sky=sky)


def _handling(text: str, vehicle: VehicleSpec) -> tuple[str, float | None]:
    name, _, figure = text.strip().lower().partition(":")
    if name[:1].isdigit():
        name, figure = "", name
    try:
        dial = float(figure.replace(",", ".")) if figure else None
    except ValueError:
        dial = -1.0
    if dial is not None and not 0.0 <= dial <= 100.0:
        raise FileError(f"The handling dial is {figure!r}. It takes 0 (arcade) to 100.")
    if not name and dial is not None:
        plain = ("arcade", "simcade", "simulation")
        name = vehicle.usual_handling or min(
            plain, key=lambda each: abs(PROFILES[each].dial - dial)
        )
    resolve(name, dial)
    return name, dial


def chosen_assists(asked: str | Iterable[str], profile: str, dial: float | None) -> tuple[str, ...]:
    words = asked.replace(",", " ").split() if isinstance(asked, str) else list(asked)
    words = [word.lower() for word in words if word.lower() != "none"]
    relative = bool(words) and all(word[:1] in ("+", "-") for word in words)
    chosen = set(resolve(profile, dial).assists if relative else ())
    for word in words:
        name = word.lstrip("+-")
        tables.pick("assist", name, ASSIST_TABLE)
        chosen = chosen - {name} if word.startswith("-") else chosen | {name}
    return resolve(profile, dial, tuple(name for name in ASSIST_TABLE if name in chosen)).assists
