"""A vehicle as it is entered in a world."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Annotated, Any, Literal

import msgspec

from sim.formats.schema import Spec, within
from sim.vehicles.car.spec import CarSpec

Gearbox = Literal["automatic", "sequential", "h-pattern"]
# By the `kind` in a vehicle's file, which a car's may leave out.
SPECS = {"car": "sim.vehicles.car.spec:CarSpec"}

if TYPE_CHECKING:
    AnyVehicle = CarSpec
else:  # msgspec reads a union only if every member is tagged, and a saved car has no tag.
    AnyVehicle = Any


def kind_name(vehicle: Spec) -> str:
    return str(vehicle.__struct_config__.tag or "car")


def _decoded(table: Any) -> Spec:
    kind = table.get("kind", "car") if isinstance(table, dict) else "car"
    if not isinstance(kind, str) or kind not in SPECS:
        raise ValueError(f"this rig has no vehicle of the kind {kind!r:.60}")
    try:
        vehicle: Spec = msgspec.convert(table, resolve_name(SPECS[kind]))
    except msgspec.ValidationError as error:
        raise ValueError(str(error).replace("`$", "`$.car")) from None
    return vehicle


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
            msgspec.structs.force_setattr(self, "car", _decoded(self.car))
