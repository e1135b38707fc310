"""A car's named set-ups. Each is a tune file, which `--tune` takes too."""

from pathlib import Path

from calibration.profile.files import replace_text
from rig.text.specs import as_toml
from sim.formats.text import FileError
from sim.vehicles.parts.spec import Tune, VehicleSpec
from sim.vehicles.parts.tuning import saved_tune_path


def folder_of(car: VehicleSpec) -> Path:
    return saved_tune_path(car).with_suffix("")


def saved(car: VehicleSpec) -> dict[str, Path]:
    paths = sorted(folder_of(car).glob("*.toml"), key=lambda path: path.name.casefold())
    return {path.stem: path for path in paths if path.stem.isprintable()}


def save(car: VehicleSpec, name: str, tune: Tune) -> Path:
    path = folder_of(car) / f"{name}.toml"
    replace_text(path, as_toml(tune))
    return path


def delete(path: Path) -> None:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        raise FileError(f"{path} cannot be deleted: {error.strerror}.") from None
