"""What the user asked of a drive, and the world that comes of it."""

import dataclasses
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from calibration.hardware.open_motor import TorqueOptions
from calibration.hardware.selection import HardwareOptions
from rig.protocol.settings import Presentation
from rig.racing.options import RaceOptions
from sim.formats.text import FileError
from sim.options import DEFAULT_GEARBOX, DEFAULT_WEATHER, world_spec
from sim.race.mode import Mode, load_mode
from sim.race_setup import paints_unlike
from sim.spec import Entry, WorldSpec


class OutsideVehicle(NamedTuple):
    path: Path  # of its Python file, or of its FMU's map
    name: str


@dataclass(frozen=True, kw_only=True)
class DriveRequest:
    car: str | None = None
    track: str | None = None
    handling: str | None = None
    weather: str | None = None
    time_of_day: str | None = None
    time_scale: float | None = None
    assists: str | None = None
    tune: tuple[str, ...] = ()
    gearbox: str | None = None
    manual_clutch: bool = False
    reverse: bool = False
    race: RaceOptions = field(default_factory=RaceOptions)
    seed: int = 1337
    laps: int | None = None
    seconds: float | None = None
    profile: str | None = None
    arm: bool = False
    torque: TorqueOptions = field(default_factory=TorqueOptions)
    hardware: HardwareOptions = field(default_factory=HardwareOptions)
    emulate: str | None = None
    autopilot: bool = False
    fast: bool = False
    log: Path | None = None
    ghost: Path | None = None
    controller: Path | None = None
    vehicle: OutsideVehicle | None = None
    meta: dict[str, str] = field(default_factory=dict)
    hands_off: bool = False
    second_player: str | None = None  # a profile, "keys" or "autopilot"
    second_car: str | None = None
    join: str | None = field(default=None, repr=False)  # an invite, or its file
    name: str | None = None  # on a server
    spectate: bool = False
    take_over: tuple[WorldSpec, bytes] | None = None  # a world and its state, in place of a new one
    presentation: Presentation = field(default_factory=Presentation)


def solo_world(
    request: DriveRequest, mode: Mode | None, by_keys: bool, as_saved: bool = True
) -> WorldSpec:
    """Return the driver's vehicle alone on the track, `as_saved` with its saved tune and look."""
    return world_spec(
        request.car or request.race.usual_car(mode),
        request.track or request.race.usual_track(mode),
        handling=request.handling,
        car_handling=(mode and mode.handling) or ("simcade" if by_keys else "simulation"),
        weather=request.weather or DEFAULT_WEATHER,
        assists=request.assists,
        tune=request.tune,
        gearbox=request.gearbox or DEFAULT_GEARBOX,
        auto_clutch=not request.manual_clutch,
        brake_reverses=by_keys,
        reverse=request.reverse,
        seed=request.seed,
        saved_tune=as_saved,
        time_of_day=request.time_of_day,
        time_scale=1.0 if request.time_scale is None else request.time_scale,
    )


def world_for(request: DriveRequest, by_keys: bool, second_by_keys: bool = False) -> WorldSpec:
    # Two need rules, for without any their cars would pass through each other.
    mode = request.race.load_mode() or (load_mode("practice") if request.second_player else None)
    solo = solo_world(request, mode, by_keys)
    if request.second_player:
        second = _second_entry(request, mode, second_by_keys, solo.entries[0])
        solo = replace(solo, entries=(*solo.entries, second))
    if request.vehicle and (kind := solo.entries[0].car.kind) != "car":
        raise FileError(
            f"An outside vehicle borrows a car's body, and --car names a {kind}. Choose a car."
        )
    if request.vehicle:
        return replace(solo, outside_vehicle=request.vehicle.name)
    if mode is None:
        return solo
    needs_an_end = request.fast and request.seconds is None and mode.rule.is_best_lap
    return request.race.set_up(
        solo, mode, request.laps or (1 if needs_an_end and not mode.laps else None)
    )


def _second_entry(request: DriveRequest, mode: Mode | None, by_keys: bool, first: Entry) -> Entry:
    """It has the first player's car and tune, unless it has a car of its own."""
    tune = () if request.second_car else request.tune
    own = dataclasses.replace(request, car=request.second_car or request.car, tune=tune)
    if by_keys:  # They have no clutch and no lever.
        own = dataclasses.replace(own, gearbox=None, manual_clutch=False)
    entry = solo_world(own, mode, by_keys).entries[0]
    if entry.car.look.paint != first.car.look.paint:
        return entry
    look = replace(entry.car.look, paint=paints_unlike([first.car.look.paint])[0])
    return replace(entry, car=replace(entry.car, look=look))
