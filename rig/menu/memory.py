"""The menus' choices, kept from one `rig drive` to the next. None of them concerns the motor."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import msgspec
import platformdirs
import tomlkit

from calibration.profile.files import replace_text
from rig.racing.drive_request import DriveRequest
from rig.racing.options import RaceOptions
from sim.channels import MAX_CARS
from sim.formats.schema import Spec, about, convert, versions, within
from sim.formats.text import read_toml, typed_path
from sim.race.mode import MAX_LAPS, MOST_SESSION_S
from sim.sky import MOST_TIME_SCALE

FORMAT_VERSION = 2
Name = Annotated[str, about("as the option of the same name takes it", 1, 4096)]
Minutes = Annotated[float, within(0, MOST_SESSION_S / 60, "min", "of a session")]


class Remembered(Spec, frozen=True, kw_only=True, omit_defaults=True):
    version: Annotated[int, versions(FORMAT_VERSION)]
    mode: Name | None = None
    car: Name | None = None
    track: Name | None = None
    laps: Annotated[int, within(1, MAX_LAPS, "", "of a race")] | None = None
    rivals: Annotated[int, within(0, MAX_CARS - 1, "", "in a race")] | None = None
    skill: Annotated[float, within(0, 100, "", "of the best rival")] | None = None
    weather: Name | None = None
    handling: Name | None = None
    gearbox: Name | None = None
    assists: Name | None = None
    practice: Minutes | None = None
    qualifying: Minutes | None = None
    start: Name | None = None
    time_of_day: Name | None = None
    time_scale: Annotated[float, within(0, MOST_TIME_SCALE, "", "of the clock")] | None = None
    tune: tuple[Name, ...] = ()
    rival_cars: tuple[Name, ...] = ()
    toggles: tuple[Name, ...] = ()


def memory_path() -> Path:
    return platformdirs.user_config_path("rig") / "menu.toml"


def remember(request: DriveRequest) -> None:
    """Raises ProfileError if the file cannot be written."""
    choices = Remembered(
        version=FORMAT_VERSION,
        mode=_from_anywhere(request.race.mode),
        car=_from_anywhere(request.car),
        track=_from_anywhere(request.track),
        laps=request.laps,
        rivals=request.race.rivals,
        skill=request.race.skill,
        weather=request.weather,
        handling=request.handling,
        gearbox=request.gearbox,
        assists=request.assists or None,
        practice=request.race.practice_minutes,
        qualifying=request.race.qualifying_minutes,
        start=request.race.start,
        time_of_day=request.time_of_day,
        time_scale=request.time_scale,
        tune=tuple(_from_anywhere(change) or change for change in request.tune),
        rival_cars=tuple(_from_anywhere(car) or car for car in request.race.rival_cars),
        toggles=request.race.toggles,
    )
    replace_text(memory_path(), tomlkit.dumps(msgspec.to_builtins(choices)))


def _from_anywhere(name: str | None) -> str | None:
    """The next command may be given in another folder, so a file is kept by its whole path."""
    is_file = name and os.path.isfile(typed_path(name.partition("#")[0]))  # noqa: PTH113
    return str(typed_path(name).absolute()) if name and is_file and "." in name else name


def recalled(request: DriveRequest) -> DriveRequest:
    """Fill in what the command line left open. Raises FileError if the file is unreadable."""
    path = memory_path()
    if not path.exists():
        return request
    kept = convert(read_toml(path), Remembered, path)
    if request.race == RaceOptions():
        race = RaceOptions(
            mode=kept.mode,
            rivals=kept.rivals,
            skill=kept.skill,
            rival_cars=kept.rival_cars,
            practice_minutes=kept.practice,
            qualifying_minutes=kept.qualifying,
            start=kept.start,
            toggles=kept.toggles,
        )
        request = replace(request, race=race, laps=kept.laps)
    if request.handling is None and request.assists is None:  # Assists go with their handling.
        request = replace(request, assists=kept.assists)
    return replace(
        request,
        car=kept.car,
        track=kept.track,
        tune=request.tune or kept.tune,
        weather=request.weather or kept.weather,
        time_of_day=request.time_of_day or kept.time_of_day,
        time_scale=kept.time_scale if request.time_scale is None else request.time_scale,
        handling=request.handling or kept.handling,
        gearbox=request.gearbox or kept.gearbox,
    )
