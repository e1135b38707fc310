"""The class that each kind of vehicle's file is loaded as. It is imported when first needed."""

from pkgutil import resolve_name
from typing import Any

import msgspec

from sim import tables
from sim.vehicles.parts.spec import VehicleSpec

# By the `kind` in the file, which a car's may leave out.
SPEC_TYPES = {
    "car": "sim.vehicles.car.spec:CarSpec",
    "bike": "sim.vehicles.bike.spec:BikeSpec",
    "hover": "sim.vehicles.hover.spec:HoverSpec",
    "pod": "sim.vehicles.pod.spec:PodSpec",
}


def spec_type(kind: object) -> type[VehicleSpec]:
    found: type[VehicleSpec] = resolve_name(tables.pick("kind", str(kind)[:60], SPEC_TYPES))
    return found


def decoded_vehicle(table: Any) -> VehicleSpec:
    """Return the vehicle that a log or a message holds."""
    kind = spec_type(table.get("kind", "car") if isinstance(table, dict) else "car")
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        raise ValueError(str(error).replace("`$", "`$.car")) from None
