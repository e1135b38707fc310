"""Loading a vehicle of any kind."""

from pathlib import Path

from sim.formats.schema import convert
from sim.formats.text import FileError, find, read_toml
from sim.vehicles.car.spec import DEFAULT_CAR, car_from
from sim.vehicles.parts.spec import VehicleSpec
from sim.vehicles.parts.spec_types import spec_type


def load_vehicle(name_or_path: str | Path = DEFAULT_CAR) -> VehicleSpec:
    """Load a shipped vehicle by name, or a vehicle's file."""
    path = find("car", name_or_path)
    table = read_toml(path)
    kind = table.pop(next((key for key in table if key.lower() == "kind"), ""), "car")
    try:
        spec = spec_type(kind)
    except FileError as error:
        raise FileError(f"{path}: {error}") from None
    return convert(table, spec, path) if spec.__struct_config__.tag else car_from(table, path)
