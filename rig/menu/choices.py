"""What a menu can change about the next drive, and which values go together."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple, TypeVar

from rig.racing.drive_request import DriveRequest, world_for
from rig.racing.options import RaceOptions
from sim.formats.text import shipped_names
from sim.options import DEFAULT_GEARBOX, DEFAULT_WEATHER, GEARBOXES
from sim.race.mode import Mode, catalogue
from sim.race_setup import DEFAULT_SKILL
from sim.spec import WorldSpec
from sim.tables import WEATHER
from sim.track.load import load_track
from sim.track.spec import DEFAULT_TRACK
from sim.vehicles.car.handling import ASSIST_TABLE, PROFILES, highest_dial, resolve
from sim.vehicles.car.spec import DEFAULT_CAR, load_car

_LAPS = (1, 2, 3, 5, 10, 15, 20, 30, 50)
_SKILLS = tuple(range(0, 101, 10))
_car, _track, _modes = cache(load_car), cache(load_track), cache(catalogue)
Value = TypeVar("Value")


class Item(NamedTuple):
    """A row of a menu. `act` is given -1 for left, and 1 for right or for choosing the row."""

    label: str
    act: Callable[[int], object]
    value: str = ""
    note: str = ""


def title(name: str) -> str:
    return "ABS" if name == "abs" else name.replace("-", " ").replace("_", " ").capitalize()


class Choices:
    """Starts from the request and the world of the present drive."""

    def __init__(self, request: DriveRequest, world: WorldSpec) -> None:
        self._first = self._request = request
        self._own = world.entries[0]
        self._mode = world.race.mode if world.race else None
        self._first_values = (self._car_name, self._track_name, self._handling)
        self._first_shown = self._shown()

    @property
    def changed(self) -> bool:
        return self._shown() != self._first_shown

    @property
    def car_title(self) -> str:
        """The name of the car on show, under which its feel is kept."""
        is_loaded = self._car_name == self._first_values[0]
        return (self._own.car if is_loaded else _car(self._car_name)).name

    def request(self) -> DriveRequest:
        """Return what to launch. Raises FileError if such a drive cannot start."""
        first, (car, track, _) = self._first, self._first_values
        request = replace(
            self._request,
            arm=False,
            tune=first.tune if self._car_name == car else (),
            ghost=first.ghost if self._track_name == track else None,
        )
        world_for(request, by_keys=self._own.brake_reverses)
        return request

    def items(self) -> list[Item]:
        request, mode = self._request, self._mode
        car, track = _car(self._car_name), _track(self._track_name)
        objective = f"{mode.objective}." if mode else "Alone, with no rules and no end."
        return [
            Item("Mode", self._step_mode, title(mode.id) if mode else "Free drive", objective),
            self._item("car", shipped_names("car"), self._car_name, car.name, car.description),
            self._item("track", self._tracks(), self._track_name, track.name, track.description),
            *(self._race_items(mode) if mode else ()),
            self._item("weather", list(WEATHER), (request.weather or DEFAULT_WEATHER).lower()),
            Item("Handling", self._step_handling, title(self._handling), "It sets the assists."),
            self._item("gearbox", list(GEARBOXES), (request.gearbox or DEFAULT_GEARBOX).lower()),
        ]

    def assists(self) -> list[Item]:
        """Return those that the chosen handling allows."""
        dial, on = self._dial_and_assists()

        def item(name: str) -> Item:
            toggled = ",".join(sorted(on ^ {name})) or "none"
            meaning = ASSIST_TABLE[name].meaning
            note = f"{meaning[0].upper()}{meaning[1:].rstrip('.')}."
            value = "On" if name in on else "Off"
            return Item(title(name), lambda _: self._set(assists=toggled), value, note)

        return [item(name) for name in ASSIST_TABLE if dial <= highest_dial(name)]

    @property
    def _car_name(self) -> str:
        return self._request.car or DEFAULT_CAR

    @property
    def _track_name(self) -> str:
        return self._request.track or (self._mode and self._mode.track) or DEFAULT_TRACK

    @property
    def _handling(self) -> str:
        usual = "simcade" if self._own.brake_reverses else "simulation"
        return self._request.handling or (self._mode and self._mode.handling) or usual

    def _dial_and_assists(self) -> tuple[float, set[str]]:
        own, asked = self._own, self._request.assists
        if self._handling == self._first_values[2]:
            if asked == self._first.assists:
                handling = resolve(own.handling, own.dial, own.assists)
                return handling.dial, set(handling.assists)
            handling = resolve(own.handling, own.dial)
        else:
            handling = resolve(self._handling)
        return handling.dial, set(handling.assists if asked is None else asked.split(",")) - {
            "none"
        }

    def _shown(self) -> list[str]:
        return [item.value for item in (*self.items(), *self.assists())]

    def _set(self, **changes: Any) -> None:
        self._request = replace(self._request, **changes)

    def _item(
        self, field: str, values: Sequence[object], now: object, shown: str = "", note: str = ""
    ) -> Item:
        def step(way: int) -> None:
            self._set(**{field: _beside(values, now, way)})

        return Item(title(field), step, shown or title(str(now)), note)

    def _tracks(self) -> list[str]:
        mode = self._mode
        if mode and mode.course == "straight":
            return [mode.track or self._track_name]
        needs_laps = mode is not None and mode.course == "closed"
        return [name for name in shipped_names("track") if not needs_laps or _track(name).closed]

    def _race_items(self, mode: Mode) -> list[Item]:
        race, band, items = self._request.race, mode.drivers, []
        rivals = band.usual - 1 if race.rivals is None else race.rivals
        skill = DEFAULT_SKILL if race.skill is None else race.skill

        def step_rivals(way: int) -> None:
            count = _beside(range(band.fewest - 1, band.most), rivals, way)
            self._set(race=replace(race, mode=mode.id, rivals=count, grid=None))

        def step_skill(way: int) -> None:
            self._set(race=replace(race, skill=_beside(_SKILLS, skill, way)))

        if mode.laps and _track(self._track_name).closed:
            items.append(self._item("laps", _LAPS, self._request.laps or mode.laps))
        if band.most > band.fewest:
            items.append(Item("Rivals", step_rivals, str(rivals)))
        if rivals:
            items.append(Item("Rivals' skill", step_skill, f"{skill:g}", "From 0 to 100."))
        return items

    def _step_mode(self, way: int) -> None:
        handling, race = self._handling, self._request.race
        mode = self._mode = _beside([None, *_modes()], self._mode, way)
        race = replace(race, mode=mode.id, rivals=None, grid=None) if mode else RaceOptions()
        self._set(race=race, laps=None)
        if (mode and mode.track) or self._track_name not in self._tracks():
            self._set(track=None)
        if self._handling != handling:
            self._set(assists=None)

    def _step_handling(self, way: int) -> None:
        self._set(handling=_beside(list(PROFILES), self._handling, way), assists=None)


def _beside(values: Sequence[Value], now: Value, way: int) -> Value:
    return values[(values.index(now) + way) % len(values)] if now in values else values[0]
