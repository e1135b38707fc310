"""From `--controller` and `--vehicle` to a drive's request. Nothing of theirs is run."""

from dataclasses import replace
from pathlib import Path

from rig.errors import UsageError
from rig.racing.drive_request import DriveRequest, OutsideVehicle
from rig.scripting.fmu_map import read_fmu_map
from rig.scripting.user_file import check_python_file


def with_user_code(
    request: DriveRequest, controller: Path | None, vehicle: Path | None
) -> DriveRequest:
    if controller:
        request = replace(request, controller=check_python_file(controller))
    if vehicle is None:
        return request
    if request.race.mode or request.tune:
        raise UsageError(
            "An outside vehicle drives alone and as it is. Leave out --mode and --tune."
        )
    ending = vehicle.suffix.lower()
    if ending == ".py":
        return replace(request, vehicle=OutsideVehicle(check_python_file(vehicle), vehicle.stem))
    if ending not in (".fmu", ".toml"):
        raise UsageError(f"--vehicle {vehicle}: give a .py file, an .fmu, or the .toml map of one.")
    path = vehicle.with_suffix(".toml") if ending == ".fmu" else vehicle
    if path != vehicle and not path.exists():
        raise UsageError(
            f"{vehicle} needs a map of its variables beside it, named {path.name}. "
            "docs/outside-vehicles.md has one to start from."
        )
    plan = read_fmu_map(path)
    if path != vehicle and plan.archive.resolve() != vehicle.resolve():
        raise UsageError(
            f"{path} is the map of {plan.settings.fmu}, and not of {vehicle.name}. "
            f'Set fmu = "{vehicle.name}" in it, or give --vehicle {path}.'
        )
    car = plan.settings.car
    car = str(path.parent / car) if car.lower().endswith(".toml") else car
    outside = OutsideVehicle(path.absolute(), plan.settings.name or plan.archive.stem)
    return replace(request, vehicle=outside, car=request.car or car or None)
