"""A vehicle as it is entered in a world."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec

from sim.formats.schema import Spec, within
from sim.vehicles.parts.spec import VehicleSpec
from sim.vehicles.parts.spec_types import decoded_vehicle

Gearbox = Literal["automatic", "sequential", "h-pattern"]

if TYPE_CHECKING:
    AnyVehicle = VehicleSpec
else:  # msgspec reads a union only if every member is tagged, and a saved car has no tag.
    AnyVehicle = Any


class Entry(Spec, frozen=True):
    """One vehicle, and how it is to be driven."""

    car: AnyVehicle
    handling: str = "simulation"
    dial: Annotated[float, within(0, 100, "", "replaces the profile's own")] | None = None
    assists: tuple[str, ...] | None = None  # None takes the profile's own
    gearbox: Gearbox = "automatic"
    auto_clutch: bool = True  # False leaves the clutch to the pedal, so the engine can stall
    brake_reverses: bool = False  # for keys and pads: at rest, holding the brake backs the car up
    damage: Literal["full", "cosmetic"] = "full"
    tyre_wear: bool = True  # False keeps the tyres new and at their best temperature
    fuel_use: bool = True  # False keeps the fuel at its first level

    def __post_init__(self) -> None:
        if not isinstance(self.car, Spec):
            msgspec.structs.force_setattr(self, "car", decoded_vehicle(self.car))
