"""What `rig drive` was told about a race, and the world that comes of it."""

from dataclasses import dataclass

from sim import tables
from sim.formats import text as files
from sim.options import world_spec
from sim.race.mode import Mode, load_mode
from sim.race_setup import DEFAULT_SKILL, Weekend, check_vehicles, start_race
from sim.spec import WorldSpec
from sim.track.spec import DEFAULT_TRACK
from sim.vehicles.car.spec import DEFAULT_CAR
from sim.vehicles.load import load_vehicle

STARTS = {"standing": False, "rolling": True}


@dataclass(frozen=True, kw_only=True)
class RaceOptions:
    mode: str | None = None
    rivals: int | None = None
    rival_cars: tuple[str, ...] = ()
    skill: float | None = None
    grid: int | None = None
    practice_minutes: float | None = None
    qualifying_minutes: float | None = None
    start: str | None = None
    toggles: tuple[str, ...] = ()  # the host's

    def load_mode(self) -> Mode | None:
        """Return None for a free drive. Rivals without a mode join a practice.

        A weekend's options without a mode lead up to a circuit race, and toggles to a custom one.
        """
        if self.mode is None and self in (RaceOptions(), RaceOptions(rivals=0)):
            return None
        has_weekend = self.practice_minutes or self.qualifying_minutes or self.start
        usual = "custom" if self.toggles else "circuit" if has_weekend else "practice"
        return load_mode(self.mode or usual).with_toggles(self.toggle_names)

    @property
    def toggle_names(self) -> list[str]:
        return " ".join(self.toggles).replace(",", " ").lower().split()

    def usual_track(self, mode: Mode | None) -> str:
        """Return the track for a drive that names none. A mode's own is looked for beside it."""
        if not (self.mode and mode and mode.track):
            return DEFAULT_TRACK
        return _beside(self.mode, mode.track)

    def usual_car(self, mode: Mode | None) -> str:
        return _beside(self.mode, mode.car) if self.mode and mode and mode.car else DEFAULT_CAR

    def set_up(
        self, solo: WorldSpec, mode: Mode, laps: int | None, on_a_server: bool = False
    ) -> WorldSpec:
        return start_race(
            solo,
            mode,
            rivals=self.rivals,
            laps=laps,
            skill=DEFAULT_SKILL if self.skill is None else self.skill,
            grid=self.grid,
            rival_cars=[load_vehicle(name) for name in self.rival_cars],
            weekend=Weekend(
                60.0 * (self.practice_minutes or 0.0),
                60.0 * (self.qualifying_minutes or 0.0),
                tables.pick("start", self.start or "standing", STARTS),
            ),
            on_a_server=on_a_server,
        )


def _beside(mode: str, name: str) -> str:
    path = files.find("mode", mode).parent / name
    return str(path) if path.suffix else name


def checked_mode(name: str) -> Mode:
    """Load a mode, and also the vehicle, the track and the handling that it names."""
    mode = load_mode(name)
    try:
        options = RaceOptions(mode=name)
        car, track = options.usual_car(mode), options.usual_track(mode)
        solo = world_spec(car, track, car_handling=mode.handling or "simulation", saved_tune=False)
        check_vehicles(mode, [solo.entries[0].car] * bool(mode.car))
    except files.FileError as error:
        raise files.FileError(f"{name}: {error}") from None
    return mode
