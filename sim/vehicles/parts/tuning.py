"""Changing a car's tune by preset, by tune file or by `key=value`."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import platformdirs

from sim.formats.schema import content_hash, convert
from sim.formats.text import DATA_FOLDER, FileError, choices, read_toml, typed_path
from sim.vehicles.parts.spec import Tune, VehicleSpec

VehicleT = TypeVar("VehicleT", bound=VehicleSpec)

STOCK = "stock"
MOST_STEM_LETTERS = 50  # of up to four bytes each, in a file name of at most 255
PRESETS: dict[str, dict[str, Any]] = read_toml(DATA_FOLDER / "presets.toml")["presets"]


def with_tune(car: VehicleT, tune: Tune) -> VehicleT:
    """Return the car with this tune in place of its own, checked as a file would be."""
    table = msgspec.to_builtins(car) | {"tune": msgspec.to_builtins(tune)}
    table.pop("kind", None)
    return convert(table, type(car), car.name)


def retuned(car: VehicleT, changes: Iterable[str | Path]) -> VehicleT:
    """Apply changes in order. `stock` and a tune file replace the tune; the rest add to it."""
    tune = car.tune
    for change in changes:
        tune = _changed(tune, change)
    return car if tune == car.tune else with_tune(car, tune)


def presets_for(car: VehicleSpec) -> list[str]:
    return [name for name, changes in PRESETS.items() if all(map(car.takes_tune_key, changes))]


def saved_tune_path(car: VehicleSpec) -> Path:
    """Return where the tune of every car with exactly this name is saved."""
    shared = _shared_tune_path(car)
    mark = content_hash(unicodedata.normalize("NFC", car.name))
    return shared.with_name(f"{shared.stem[:MOST_STEM_LETTERS]}.{mark}.toml")


def find_saved_tune(car: VehicleSpec) -> Path | None:
    return next(filter(Path.exists, (saved_tune_path(car), _shared_tune_path(car))), None)


def with_saved_tune(car: VehicleT) -> VehicleT:
    path = find_saved_tune(car)
    try:
        return retuned(car, [path]) if path else car
    except FileError as error:
        raise FileError(f"{error} To drop the saved tune, delete {path}.") from None


def _shared_tune_path(car: VehicleSpec) -> Path:
    """Where release 0.1.0 saved it. Similar names lead to one file, so it is only ever read."""
    stem = re.sub(r"\W+", "-", unicodedata.normalize("NFC", car.name.lower())).strip("-") or "car"
    return platformdirs.user_config_path("rig") / "tunes" / f"{stem}.toml"


def _changed(tune: Tune, change: str | Path) -> Tune:
    text = str(change).strip()
    if text.lower() == STOCK:
        return Tune()
    if text.lower() in PRESETS:
        return convert(msgspec.to_builtins(tune) | PRESETS[text.lower()], Tune, text)
    if isinstance(change, Path) or text.lower().endswith(".toml"):
        if not (table := read_toml(typed_path(text))):
            raise FileError(f"{text}: it is empty. `rig car schema tune` lists a tune's keys.")
        return convert(table, Tune, text)
    key, equals, value = text.partition("=")
    if not equals:
        raise FileError(
            f"There is no preset named {text!r}. {choices(text, [STOCK, *PRESETS])} "
            "A tune file or key=value will do too."
        )
    table = msgspec.to_builtins(tune)
    key, _, inner = key.strip().lower().replace("-", "_").replace(".tyre.", "_tyre.").partition(".")
    if inner and isinstance(table.get(key), dict):
        table[key][inner] = typed_value(value.strip())
    else:
        table[f"{key}.{inner}" if inner else key] = typed_value(value.strip())
    return convert(table, Tune, "the tune")


def typed_value(text: str) -> object:
    for kind in (int, float):
        try:
            return kind(text.replace(",", "."))
        except ValueError:
            continue
    return text.lower()
