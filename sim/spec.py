"""Everything that a drive is simulated from. A log holds it whole."""

from typing import Annotated, Literal

from sim.formats.schema import Spec, about, within
from sim.race.mode import MAX_CARS as MAX_CARS
from sim.race.mode import RaceSpec
from sim.track.spec import TrackSpec
from sim.vehicles.car.spec import CarSpec

# Raised whenever the same spec and controls would give another result.
PHYSICS_VERSION = 1

Gearbox = Literal["automatic", "sequential", "h-pattern"]


class Entry(Spec, frozen=True):
    """One car, and how it is to be driven."""

    car: CarSpec
    handling: str = "simulation"
    dial: Annotated[float, within(0, 100, "", "replaces the profile's own")] | None = None
    assists: tuple[str, ...] | None = None  # None takes the profile's own
    gearbox: Gearbox = "automatic"
    auto_clutch: bool = True  # False leaves the clutch to the pedal, so the engine can stall
    brake_reverses: bool = False  # for keys and pads: at rest, holding the brake backs the car up
    damage: Literal["full", "cosmetic"] = "full"
    tyre_wear: bool = True  # False keeps the tyres new and at their best temperature


class WorldSpec(Spec, frozen=True):
    entries: Annotated[tuple[Entry, ...], about("the cars, the driver's first", 1, MAX_CARS)]
    track: TrackSpec
    weather: str = "clear"
    seed: Annotated[int, within(0, 2**31 - 1, "", "seeds the texture of the ground")] = 1337
    race: RaceSpec | None = None  # without one there are no rules, and cars ignore each other

    def __post_init__(self) -> None:
        slots = sorted(driver.slot for driver in self.race.drivers) if self.race else None
        if slots not in (None, list(range(len(self.entries)))):
            raise ValueError("a race needs a driver for each entry, each in a slot of its own")
