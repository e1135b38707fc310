"""A car as it is entered in a world."""

from typing import Annotated, Literal

from sim.formats.schema import Spec, within
from sim.vehicles.car.spec import CarSpec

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
    fuel_use: bool = True  # False keeps the fuel at its first level
