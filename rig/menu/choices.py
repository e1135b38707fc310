"""What a menu can change about the next drive, and which values go together."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from calibration.profile.files import replace_text
from calibration.profile.store import profile_names
from rig.menu import library, set_ups
from rig.menu.conditions import condition_items
from rig.menu.pages import Item, beside, on_or_off, sentence, title
from rig.menu.tune_keys import as_options
from rig.protocol.menu_page import Preview
from rig.protocol.settings import Units
from rig.racing.drive_request import DriveRequest, world_for
from rig.racing.options import STARTS, RaceOptions
from rig.text.specs import as_toml
from sim.formats.text import FileError
from sim.options import DEFAULT_GEARBOX, GEARBOXES
from sim.race.mode import catalogue
from sim.race_setup import DEFAULT_SKILL, suits
from sim.spec import WorldSpec
from sim.track.spec import DEFAULT_TRACK, TrackSpec
from sim.vehicles.customizing import (
    customization_of,
    saved_customization_path,
    with_customization,
    with_saved_changes,
)
from sim.vehicles.load import load_vehicle
from sim.vehicles.parts.handling import ASSIST_TABLE, PROFILES, highest_dial, resolve
from sim.vehicles.parts.look import Customization
from sim.vehicles.parts.spec import Tune, VehicleSpec
from sim.vehicles.parts.tuning import with_tune

_LAPS = (1, 2, 3, 5, 10, 15, 20, 30, 50)
_SESSION_MINUTES = (0.0, 2.0, 5.0, 10.0, 15.0, 20.0, 30.0, 45.0, 60.0)
_SKILLS = tuple(range(0, 101, 10))
_TOGGLE_NOTES = {
    "combat": "Items lie on the road. A wreck comes back repaired.",
    "power-plays": "Drifting, drafting and jumping earn charges that set off hazards.",
    "pursuit": "A quarter of the field are police. Whom they catch must stop for 5 s.",
}
_modes = cache(catalogue)
_with_tune: Callable[[VehicleSpec, Tune], VehicleSpec] = lru_cache(maxsize=4)(with_tune)
_with_saved: Callable[[VehicleSpec], VehicleSpec] = lru_cache(maxsize=4)(with_saved_changes)


class Choices:
    """Starts from the request and the world of the present drive."""

    def __init__(self, request: DriveRequest, world: WorldSpec) -> None:
        self.units: Units = "kmh"
        self._first = self._request = request
        self._own, self._first_track = world.entries[0], world.track
        self._mode = self._first_mode = world.race.mode if world.race else None
        self._picked_car = request.car
        self._first_values = (self._car_name, self._track_name, self._handling)
        self._tunes: dict[str, Tune] = {}  # those changed in the garage, by car
        self._looks: dict[str, Customization] = {}
        self._is_redesigned = False
        self._first_shown = self._shown()

    @property
    def changed(self) -> bool:
        return self._shown() != self._first_shown or bool(self._looks) or self._is_redesigned

    @property
    def is_loaded_car(self) -> bool:
        return self._car_name == self._first_values[0] and not self._is_redesigned

    @property
    def car(self) -> VehicleSpec:
        """The car on show, with its tune. Raises FileError if its file cannot be used."""
        car = self._own.car if self.is_loaded_car else library.car_named(self._car_name)
        if isinstance(car, FileError):
            raise FileError(str(car))
        car = car if self.is_loaded_car else _with_saved(car)
        if self._car_name in self._tunes:
            car = _with_tune(car, self._tunes[self._car_name])
        look = self._looks.get(self._car_name)
        return with_customization(car, look) if look else car

    @property
    def car_title(self) -> str:
        """The name of the car on show, under which its feel is kept."""
        return _described(self._car_name, self._car_or_error)[0]

    @property
    def track_title(self) -> str:
        return _described(self._track_name, self._track(self._track_name))[0]

    def set_tune(self, tune: Tune) -> None:
        """Raises FileError if the car cannot take it."""
        _with_tune(self.car, tune)
        self._tunes[self._car_name] = tune

    def set_look(self, look: Customization | None) -> None:
        """Save it for the car on show. None puts back the look that the car's file gives."""
        path = saved_customization_path(self.car)
        if look:
            replace_text(path, as_toml(look))
        else:
            set_ups.delete(path)
        self._looks[self._car_name] = look or customization_of(load_vehicle(self._car_name))

    def set_car(self, name: str) -> None:
        """Show a file that has just been written, perhaps over the one that is being driven."""
        self._is_redesigned |= name == self._first_values[0]
        self._tunes.pop(name, None)
        self._set(car=name)

    def car_preview(self) -> Preview | None:
        car = self._car_or_error
        return None if isinstance(car, FileError) else library.car_preview(car, self.units)

    def track_preview(self) -> Preview | None:
        track = self._track(self._track_name)
        return None if isinstance(track, FileError) else library.track_preview(track, self.units)

    def request(self) -> DriveRequest:
        """Return what to launch. Raises FileError if such a drive cannot start."""
        first, tune = self._first, self._tunes.get(self._car_name)
        request = replace(
            self._request,
            arm=False,
            tune=as_options(tune) if tune else first.tune if self.is_loaded_car else (),
            ghost=first.ghost if self._track_name == self._first_values[1] else None,
        )
        if not self._has_weekend:  # They were chosen for another mode or track.
            race = replace(request.race, practice_minutes=None, qualifying_minutes=None, start=None)
            request = replace(request, race=race)
        world_for(request, by_keys=self._own.brake_reverses)
        return request

    def main_items(self) -> list[Item]:
        mode = self._mode
        objective = f"{mode.objective}." if mode else "Alone, with no rules and no end."
        car = _described(self._car_name, self._car_or_error)
        track = _described(self._track_name, self._track(self._track_name))
        return [
            Item("Mode", title(mode.id) if mode else "Free drive", objective, self._step_mode),
            Item("Car", *car, self._step_car, preview=self.car_preview),
            Item("Track", *track, self._step_track, preview=self.track_preview),
        ]

    def second_player_item(self) -> Item:
        now = self._request.second_player or ""

        def step(way: int) -> None:
            chosen = beside(["", "keys", "autopilot", *profile_names()], now, way)
            self._set(second_player=chosen or None, race=replace(self._request.race, rivals=None))

        note = "Splits the screen. For a second wheel, choose the profile that was made for it."
        return Item("Second player", title(now) or "Off", note, step)

    def race_items(self) -> list[Item]:
        """Return none for a drive that has no such choices."""
        mode, race, items = self._mode, self._request.race, []
        if mode is None:
            return []
        band = mode.drivers
        people = 2 if self._request.second_player else 1
        rivals = max(band.usual - people, 0) if race.rivals is None else race.rivals
        skill = DEFAULT_SKILL if race.skill is None else race.skill

        def step_rivals(way: int) -> None:
            count = beside(range(max(band.fewest - people, 0), band.most - people + 1), rivals, way)
            self._set(race=replace(race, mode=race.mode or mode.id, rivals=count, grid=None))

        def step_skill(way: int) -> None:
            self._set(race=replace(race, skill=beside(_SKILLS, skill, way)))

        if mode.laps and self._is_closed(self._track_name):
            items.append(self._item("laps", _LAPS, self._request.laps or mode.laps))
        if band.most > band.fewest:
            items.append(Item("Rivals", str(rivals), step=step_rivals))
        if rivals:
            items.append(Item("Rivals' skill", f"{skill:g}", "From 0 to 100.", step_skill))
            items.append(self._rival_car_item())
        items += map(self._toggle_item, mode.host_toggles)
        return items + self._weekend_items() * self._has_weekend

    def _toggle_item(self, name: str) -> Item:
        race = self._request.race

        def step(_: int) -> None:
            toggles = tuple(sorted({*race.toggle_names} ^ {name}))
            self._set(race=replace(race, mode=race.mode or self._mode_id, toggles=toggles))

        return Item(title(name), on_or_off(name in race.toggle_names), _TOGGLE_NOTES[name], step)

    def condition_items(self) -> list[Item]:
        return condition_items(self._request, self._set)

    def handling_items(self) -> list[Item]:
        """After the handling and the gearbox come the assists that this handling allows."""
        dial, on = self._dial_and_assists()

        def assist(name: str) -> Item:
            toggled = ",".join(sorted(on ^ {name})) or "none"
            note = sentence(ASSIST_TABLE[name].meaning)
            return Item(
                title(name), on_or_off(name in on), note, lambda _: self._set(assists=toggled)
            )

        gearbox = (self._request.gearbox or DEFAULT_GEARBOX).lower()
        return [
            Item("Handling", title(self._handling), "It sets the assists.", self._step_handling),
            self._item("gearbox", list(GEARBOXES), gearbox),
            *(assist(name) for name in ASSIST_TABLE if dial <= highest_dial(name)),
        ]

    @property
    def _car_name(self) -> str:
        return self._request.car or self._request.race.usual_car(self._mode)

    @property
    def _car_or_error(self) -> VehicleSpec | FileError:
        try:
            return self.car
        except FileError as error:
            return error

    @property
    def _track_name(self) -> str:
        return self._request.track or self._request.race.usual_track(self._mode) or DEFAULT_TRACK

    def _track(self, name: str) -> TrackSpec | FileError:
        return self._first_track if name == self._first_values[1] else library.track_named(name)

    def _is_closed(self, name: str) -> bool:
        """A file that cannot be read counts, so that the driver gets to see why."""
        track = self._track(name)
        return isinstance(track, FileError) or track.closed

    @property
    def _handling(self) -> str:
        usual = "simcade" if self._own.brake_reverses else "simulation"
        car = (
            self._own.car
            if self._car_name == (self._first.car or self._first.race.usual_car(self._first_mode))
            else library.car_named(self._car_name)
        )
        made_for_it = "" if isinstance(car, FileError) else car.usual_handling
        return (
            self._request.handling or made_for_it or (self._mode and self._mode.handling) or usual
        )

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

    def _shown(self) -> list[object]:
        pages = self.main_items(), self.race_items(), self.condition_items(), self.handling_items()
        tune = self._tunes.get(self._car_name, self._own.car.tune)
        return [self._car_name, self._track_name, tune, *(i.value for page in pages for i in page)]

    def _set(self, **changes: Any) -> None:
        self._request = replace(self._request, **changes)

    def _item(self, field: str, values: Sequence[object], now: object) -> Item:
        def step(way: int) -> None:
            self._set(**{field: beside(values, now, way)})

        return Item(title(field), title(str(now)), step=step)

    @property
    def _has_weekend(self) -> bool:
        mode = self._mode
        from_grid = mode is not None and mode.start == "lights" and mode.grid != "abreast"
        has_games = bool(mode and mode.games) or bool(self._request.race.toggles)
        return from_grid and not has_games and self._is_closed(self._track_name)

    def _weekend_items(self) -> list[Item]:
        race = self._request.race

        def item(label: str, field: str, values: Sequence[Any], note: str) -> Item:
            now = getattr(race, field) or values[0]

            def step(way: int) -> None:
                changes = {field: beside(values, now, way), "mode": race.mode or self._mode_id}
                self._set(race=replace(race, **changes))

            shown = title(now) if isinstance(now, str) else f"{now:g} min" if now else "Off"
            return Item(label, shown, note, step)

        early = "The pause menu ends it early."
        return [
            item("Practice", "practice_minutes", _SESSION_MINUTES, f"It comes first. {early}"),
            item(
                "Qualifying",
                "qualifying_minutes",
                _SESSION_MINUTES,
                f"Best laps set the grid. {early}",
            ),
            item("Start", "start", list(STARTS), ""),
        ]

    @property
    def _mode_id(self) -> str | None:
        return self._mode.id if self._mode else None

    def _rival_car_item(self) -> Item:
        race = self._request.race
        fields = [(), *((name,) for name in filter(self._is_permitted, library.names("car")))]
        titles = [
            _described(name, library.car_named(name))[0] if (name,) in fields else Path(name).name
            for name in race.rival_cars
        ]

        def step(way: int) -> None:
            self._set(race=replace(race, rival_cars=beside(fields, race.rival_cars, way)))

        note = "Rivals in another car race in a class of their own."
        return Item("Rivals' car", ", ".join(titles) or "The same as yours", note, step)

    def _step_car(self, way: int) -> None:
        names = [*filter(self._is_permitted, _with(library.names("car"), self._first_values[0]))]
        self._picked_car = beside(names, self._car_name, way)
        self._set(car=self._picked_car)

    def _is_permitted(self, name: str) -> bool:
        if not (self._mode and self._mode.vehicles):
            return True
        car = self._own.car if name == self._first_values[0] else library.car_named(name)
        return isinstance(car, FileError) or car.kind in self._mode.vehicles

    def _step_track(self, way: int) -> None:
        """Look at one file after another, since a survey can take seconds to read."""
        names, name = _with(library.names("track"), self._first_values[1]), self._track_name
        for _ in names:
            if self._suits_mode(name := beside(names, name, way)):
                self._set(track=name)
                return

    def _suits_mode(self, track: str) -> bool:
        mode = self._mode
        if mode and mode.course == "straight":
            return track == (mode.track or self._track_name)
        spec = self._track(track)
        return mode is None or isinstance(spec, FileError) or suits(mode, spec)

    def _step_mode(self, way: int) -> None:
        handling, race = self._handling, self._request.race
        mode = self._mode = beside([None, *_modes()], self._mode, way)
        race = (
            replace(race, mode=mode.id, rivals=None, grid=None, toggles=())
            if mode
            else RaceOptions()
        )
        self._set(race=race, laps=None)
        if (mode and mode.track) or not self._suits_mode(self._track_name):
            self._set(track=None)
        picked = self._picked_car  # It comes back after the modes that bring their own.
        keeps = picked and not (mode and mode.car) and self._is_permitted(picked)
        self._set(car=picked if keeps else None)
        if not all(map(self._is_permitted, race.rival_cars)):
            self._set(race=replace(race, rival_cars=()))
        if self._handling != handling:
            self._set(assists=None)

    def _step_handling(self, way: int) -> None:
        self._set(handling=beside(list(PROFILES), self._handling, way), assists=None)


def _with(names: list[str], first: str) -> list[str]:
    """A file from the command line stays on offer."""
    return names if first in names or first.lower() in names else [*names, first]


def _described(name: str, spec: VehicleSpec | TrackSpec | FileError) -> tuple[str, str]:
    """Return its title, and a line about it."""
    if isinstance(spec, FileError):
        return Path(name).name, f"It cannot be used. {str(spec).replace(name, Path(name).name)}"
    return spec.name, spec.description or (name if Path(name).suffix else "")
