"""Everything that a drive is simulated from. A log holds it whole."""

from typing import Annotated, Literal

from sim.schema import Spec, about, within
from sim.track.spec import TrackSpec
from sim.vehicle.spec import CarSpec

# Raised whenever the same spec and controls would give another result.
PHYSICS_VERSION = 1
MAX_CARS = 32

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
