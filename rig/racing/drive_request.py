"""What the user asked of a drive, and the world that comes of it."""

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
from sim.spec import WorldSpec
from sim.vehicles.car.spec import DEFAULT_CAR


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
    take_over: tuple[WorldSpec, bytes] | None = None  # a world and its state, in place of a new one
    presentation: Presentation = field(default_factory=Presentation)


def world_for(request: DriveRequest, by_keys: bool) -> WorldSpec:
    mode = request.race.load_mode()
    solo = world_spec(
        request.car or DEFAULT_CAR,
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
        time_of_day=request.time_of_day,
        time_scale=1.0 if request.time_scale is None else request.time_scale,
    )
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
