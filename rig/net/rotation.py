"""The races that a server runs in turn, from its options or from a rotation file."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

from msgspec.structs import asdict, replace

from rig.net.messages import BadMessage, Enter, printable
from rig.racing.drive_request import DriveRequest, solo_world
from rig.racing.options import RaceOptions
from sim.channels import MAX_CARS
from sim.formats.schema import VERSION, Spec, about, convert, within
from sim.formats.text import FileError, read_toml, typed_path
from sim.race.mode import MAX_LAPS, HostToggle
from sim.race.sides import is_police_car
from sim.race_setup import paints_unlike
from sim.spec import Entry, WorldSpec
from sim.vehicles.customizing import with_customization
from sim.vehicles.parts.handling import resolve
from sim.vehicles.parts.spec import Tune
from sim.vehicles.parts.tuning import with_tune

USUAL_MODE = "circuit"
USUAL_MINUTES, ENDLESS_MODES_MINUTES = 120.0, 10.0
Name = Annotated[str, about("as the option of the same name takes it", 1, 4096)]
Minutes = Annotated[float, within(0, 1440, "min", "of a session")]


class RaceChoice(Spec, frozen=True, kw_only=True):
    """What is left out is as on the command line, or else as the mode has it."""

    mode: Name | None = None
    track: Name | None = None
    cars: Annotated[tuple[Name, ...], about("to choose from", 1, MAX_CARS)] | None = None
    laps: Annotated[int, within(1, MAX_LAPS, "", "of the race")] | None = None
    rivals: Annotated[int, within(0, MAX_CARS - 1, "", "cars for the AI")] | None = None
    skill: Annotated[float, within(0, 100, "", "of the best rival")] | None = None
    handling: Name | None = None
    weather: Name | None = None
    time_of_day: Name | None = None
    reverse: bool | None = None
    practice: Minutes | None = None
    qualifying: Minutes | None = None
    start: Annotated[Literal["standing", "rolling"], about("of the race")] | None = None
    toggles: Annotated[tuple[HostToggle, ...], about("of a custom race", 0, 3)] | None = None
    stock: Annotated[bool, about("allows no tunes")] | None = None
    minutes: Annotated[float, within(0.05, 1440, "min", "after which it is ended")] | None = None


class RotationFile(Spec, frozen=True, kw_only=True):
    version: Annotated[int, VERSION]
    race: Annotated[tuple[RaceChoice, ...], about("in the order of their running", 1, 200)]


class PlannedRace:
    """Raises FileError if it could not start, with every seat taken or with only one."""

    def __init__(self, choice: RaceChoice, players: int | None, seed: int) -> None:
        self._choice, self._seed, self.stock = choice, seed, bool(choice.stock)
        self._options = RaceOptions(
            mode=choice.mode or ("custom" if choice.toggles else USUAL_MODE),
            toggles=choice.toggles or (),
            skill=choice.skill,
            practice_minutes=choice.practice,
            qualifying_minutes=choice.qualifying,
            start=choice.start,
        )
        mode = self._options.load_mode()
        assert mode is not None
        self.mode = mode
        self.seats = players or min(2, self.mode.drivers.most)
        solos = [self._solo(car) for car in choice.cars or [None]]
        self.offered = replace(solos[0], entries=tuple(solo.entries[0] for solo in solos))
        for entry in self.offered.entries:
            self._race([entry], ["Driver"], self._rivals(1), 0)
            full = self._race([entry] * self.seats, ["Driver"] * self.seats, choice.rivals, 0)
        assert full.race is not None
        self.laps = full.race.laps
        is_endless = not (self.laps or mode.time_limit_s)
        self.minutes = choice.minutes or (ENDLESS_MODES_MINUTES if is_endless else USUAL_MINUTES)
        self.minutes += (choice.practice or 0.0) + (choice.qualifying or 0.0)

    @property
    def title(self) -> str:
        laps = f", {self.laps} lap{'s' * (self.laps > 1)}" * bool(
            self.laps and self.offered.track.closed
        )
        return f"{self.mode.id} at {self.offered.track.name}{laps}"

    def entry_for(self, asked: Enter, allowed_assists: Sequence[str]) -> Entry:
        """Return a driver's vehicle as the server will simulate it. Raise BadMessage if it may not.

        Assists that the driver's tier does not allow are left out.
        """
        if asked.vehicle >= len(self.offered.entries):
            raise BadMessage("that vehicle is not among those on offer")
        if self.stock and asked.tune != Tune():
            raise BadMessage("this race allows no tunes")
        entry = self.offered.entries[asked.vehicle]
        try:
            car = with_tune(entry.car, asked.tune) if asked.tune != Tune() else entry.car
        except ValueError as error:
            raise BadMessage(f"the tune is out of range ({printable(str(error))})") from None
        try:
            assists = resolve(entry.handling, entry.dial, asked.assists).assists
            car = with_customization(car, asked.look) if asked.look else car
        except ValueError as error:
            raise BadMessage(printable(str(error)).rstrip(".")) from None
        return replace(
            entry,
            car=car,
            assists=tuple(name for name in allowed_assists if name in assists),
            gearbox=asked.gearbox,
            auto_clutch=asked.auto_clutch,
            brake_reverses=asked.brake_reverses,
        )

    def world(self, entries: Sequence[Entry], names: Sequence[str], number: int) -> WorldSpec:
        """Return the race of these people, who have its first vehicles."""
        return self._race(_told_apart(entries), names, self._rivals(len(entries)), number)

    def _rivals(self, people: int) -> int | None:
        """The AI makes up the number that the mode needs."""
        rivals, band = self._choice.rivals, self.mode.drivers
        return (
            None if rivals is None else min(max(rivals, band.fewest - people), band.most - people)
        )

    def _solo(self, car: str | None) -> WorldSpec:
        choice = self._choice
        request = DriveRequest(
            car=car,
            track=choice.track,
            handling=choice.handling,
            weather=choice.weather,
            time_of_day=choice.time_of_day,
            reverse=bool(choice.reverse),
            race=self._options,
            seed=self._seed,
        )
        return solo_world(request, self.mode, by_keys=False, as_saved=False)

    def _race(
        self, entries: Sequence[Entry], names: Sequence[str], rivals: int | None, number: int
    ) -> WorldSpec:
        people = replace(self.offered, entries=tuple(entries), seed=(self._seed + number) % 2**31)
        has_one_side = len({is_police_car(entry.car) for entry in entries}) == 1
        if self.mode.has_police and has_one_side and rivals == 0:
            rivals = 1
        options = dataclasses.replace(self._options, rivals=rivals)
        world = options.set_up(people, self.mode, self._choice.laps, on_a_server=True)
        assert world.race is not None
        drivers = world.race.drivers
        named = (replace(driver, name=name) for driver, name in zip(drivers, names, strict=False))
        return replace(world, race=replace(world.race, drivers=(*named, *drivers[len(names) :])))


def _told_apart(entries: Sequence[Entry]) -> list[Entry]:
    """Repaint any vehicle that looks just like an earlier one."""
    result: list[Entry] = []
    for entry in entries:
        looks, look = [each.car.look for each in result], entry.car.look
        if look in looks:
            paints = paints_unlike([each.paint for each in looks])
            look = replace(look, paint=paints[len(looks) % len(paints)], number=len(looks) + 1)
        result.append(replace(entry, car=replace(entry.car, look=look)))
    return result


def plan_races(
    options: RaceChoice, rotation: Path | None, players: int | None, seed: int
) -> list[PlannedRace]:
    if rotation is None:
        return [PlannedRace(options, players, seed)]
    races = []
    for number, choice in enumerate(convert(read_toml(rotation), RotationFile, rotation).race, 1):
        given = {key: value for key, value in asdict(choice).items() if value is not None}
        for key in given.keys() & {"mode", "track"}:
            given[key] = _beside(rotation, given[key])
        if choice.cars:
            given["cars"] = tuple(_beside(rotation, car) for car in choice.cars)
        try:
            races.append(PlannedRace(replace(options, **given), players, seed))
        except FileError as error:
            raise FileError(f"{rotation}: race[{number}]: {error}") from None
    return races


def _beside(rotation: Path, name: str) -> str:
    """A file is looked for beside the rotation."""
    return str(rotation.parent / typed_path(name)) if Path(name).suffix else name
