"""The cars and tracks that the menus offer, shipped or the user's own, and their previews."""

import re
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Literal, TypeVar

import numpy as np
import platformdirs

from rig.protocol.menu_page import Preview
from rig.protocol.settings import Units
from rig.text.specs import car_summary, track_summary
from sim.formats.text import FileError, shipped_names
from sim.track.load import load_track
from sim.track.road import build_road
from sim.track.spec import TrackSpec
from sim.vehicles.load import load_vehicle
from sim.vehicles.parts.spec import VehicleSpec

Kind = Literal["car", "track"]
Loaded = TypeVar("Loaded")
_ENDINGS = {"car": (".toml",), "track": (".toml", ".csv", ".gpx", ".xodr")}
_MAP_POINTS = 200
_METRES_PER_MILE, _KW_PER_HP = 1609.344, 0.7457


def own_folder(kind: Kind) -> Path:
    return platformdirs.user_data_path("rig") / f"{kind}s"


def names(kind: Kind) -> list[str]:
    """Return the shipped names, and then the paths of the user's own files."""
    paths = sorted(own_folder(kind).glob("[!.]*"), key=lambda path: path.name.casefold())
    own = [path for path in paths if path.suffix.lower() in _ENDINGS[kind]]
    # A name that is not text could be neither shown nor remembered.
    return [*shipped_names(kind), *filter(str.isprintable, map(str, own))]


def own_car_path(name: str) -> Path:
    """Return the file for a vehicle of this name, in the folder that the menus offer."""
    stem = re.sub(r"\W+", "-", name.lower()).strip("-")[:50] or "design"
    return own_folder("car") / f"{stem}.toml"


def car_named(name: str) -> VehicleSpec | FileError:
    return _cars(name, _edited_ns(name))


def track_named(name: str) -> TrackSpec | FileError:
    return _tracks(name, _edited_ns(name))


def _remembering(load: Callable[[str], Loaded]) -> Callable[[str, int], Loaded | FileError]:
    """A page is listed ten times a second, so even a failure is kept until the file changes."""

    @lru_cache(maxsize=128)
    def remembered(name: str, _edited_ns: int) -> Loaded | FileError:
        try:
            return load(name)
        except FileError as error:
            return error

    return remembered


_cars, _tracks = _remembering(load_vehicle), _remembering(load_track)


def _edited_ns(name: str) -> int:
    try:
        return Path(name).stat().st_mtime_ns
    except OSError:
        return 0


@lru_cache(maxsize=4)
def car_preview(car: VehicleSpec, units: Units) -> Preview:
    figures = car_summary(car)
    power_kw = figures["power_kw"]
    facts: tuple[tuple[str, str], ...] = (
        ("Power", f"{power_kw / _KW_PER_HP:.0f} hp" if units == "mph" else f"{power_kw} kW"),
        ("Torque", f"{figures['torque_nm']} Nm"),
        ("Mass", f"{figures['mass_kg']:g} kg"),
        ("Driven wheels", figures["layout"]),
        ("Tyres", figures["compound"]),
        ("Rating", str(figures["rating"])),
    )
    if figures["compound"] is None:
        facts = (facts[0], facts[2], ("Lift", figures["layout"]), facts[-1])
    return Preview(car.name, facts, car=car)


@lru_cache(maxsize=4)
def track_preview(track: TrackSpec, units: Units) -> Preview:
    figures, road = track_summary(track), build_road(track)
    unit_m, unit = (_METRES_PER_MILE, "miles") if units == "mph" else (1000.0, "km")
    facts = (
        ("Length", f"{figures['length_m'] / unit_m:.2f} {unit}"),
        ("Kind", "arena" if track.arena else "circuit" if road.closed else "point to point"),
        ("Width", f"{figures['mean_width_m']:.0f} m"),
        ("Rise", f"{figures['height_range_m']:.0f} m"),
        ("Surface", track.surface),
        ("Sectors", str(track.sectors)),
    )
    at = [road.sample_at(station_m) for station_m in np.linspace(0, road.length_m, _MAP_POINTS)]
    map_m = tuple(zip(road.x_m[at].tolist(), road.y_m[at].tolist(), strict=True))
    return Preview(track.name, facts, map_m=map_m)
