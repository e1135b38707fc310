"""Changing a vehicle's look by `key=value`, and the customization that is saved for it."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from sim import tables
from sim.formats.schema import convert
from sim.formats.text import DATA_FOLDER, FileError, read_toml, typed_path
from sim.vehicles.parts.look import Customization
from sim.vehicles.parts.spec import VehicleSpec
from sim.vehicles.parts.tuning import STOCK, VehicleT, saved_tune_path, typed_value, with_saved_tune

KEYS = Customization.__struct_fields__[1:]
PAINTS: dict[str, tuple[int, ...]] = {
    name: tuple(rgb) for name, rgb in read_toml(DATA_FOLDER / "paints.toml")["paints"].items()
}


def customization_of(vehicle: VehicleSpec) -> Customization:
    return Customization(**{key: getattr(vehicle.look, key) for key in KEYS})


def with_customization(vehicle: VehicleT, custom: Customization) -> VehicleT:
    look = replace(vehicle.look, **{key: getattr(custom, key) for key in KEYS})
    return vehicle if look == vehicle.look else replace(vehicle, look=look)


def customized(vehicle: VehicleT, changes: Iterable[str | Path]) -> VehicleT:
    """Apply changes in order. Each is a customization file, or `key=value`."""
    for change in changes:
        source, table = _table(change)
        before = asdict(customization_of(vehicle))
        kept = {key: value for key, value in before.items() if key not in map(str.lower, table)}
        merged = msgspec.to_builtins(kept) | _with_colours_read(table, source)
        vehicle = with_customization(vehicle, convert(merged, Customization, source))
    return vehicle


def saved_customization_path(vehicle: VehicleSpec) -> Path:
    tune = saved_tune_path(vehicle)
    return tune.parent.with_name("looks") / tune.name


def with_saved_customization(vehicle: VehicleT) -> VehicleT:
    path = saved_customization_path(vehicle)
    try:
        return customized(vehicle, [path]) if path.exists() else vehicle
    except FileError as error:
        raise FileError(f"{error} To drop the saved look, delete {path}.") from None


def with_saved_changes(vehicle: VehicleT) -> VehicleT:
    """Return it with the tune and the look that its driver has saved."""
    return with_saved_customization(with_saved_tune(vehicle))


def paint_name(rgb: tuple[int, ...]) -> str:
    named = (name for name, each in PAINTS.items() if each == rgb)
    return next(named, f"#{bytes(rgb).hex()}")


def _table(change: str | Path) -> tuple[str, dict[str, Any]]:
    text = str(change).strip()
    if isinstance(change, Path) or text.lower().endswith(".toml"):
        return text, read_toml(typed_path(text))
    key, equals, value = text.partition("=")
    if not equals:
        raise FileError(
            f"{text!r} is no change of look. Give key=value, a .toml file, or first {STOCK}. "
            f"The keys are: {', '.join(KEYS)}."
        )
    key = key.strip().lower().replace("-", "_")
    return "the look", {key: value if key.endswith("paint") else typed_value(value.strip())}


def _with_colours_read(table: dict[str, Any], source: str) -> dict[str, Any]:
    """A paint may also be a name, or six hexadecimal digits."""

    def rgb(text: str) -> list[int]:
        if digits := re.fullmatch(r"#?([0-9a-f]{6})", text):
            return list(bytes.fromhex(digits[1]))
        try:
            return list(tables.pick("paint", text, PAINTS))
        except FileError as error:
            raise FileError(f"{source}: {error} A code such as #1854b0 will do too.") from None

    return {
        key: rgb(value.strip().lower())
        if key.lower().endswith("paint") and isinstance(value, str)
        else value
        for key, value in table.items()
    }
