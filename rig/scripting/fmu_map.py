"""The TOML file that says which of an FMU's variables are the controls and the vehicle's state."""

import math
from dataclasses import MISSING, fields
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from msgspec import field

from rig.errors import import_extra
from rig.scripting.dotted import dotted
from sim.channels import FRAME_S, TICK_S
from sim.formats.schema import VERSION, Spec, about, convert, within
from sim.formats.text import FileError, choices, read_toml
from sim.outside_world import VehicleState

# By the ending of our name: how many of our unit make one of theirs. The first is ours.
UNITS = {
    "_rad_s": {"rad/s": 1.0, "deg/s": math.pi / 180},
    "_rad": {"rad": 1.0, "deg": math.pi / 180},
    "_mps": {"m/s": 1.0, "km/h": 1 / 3.6, "mph": 0.44704},
    "_m": {"m": 1.0, "cm": 0.01, "mm": 0.001, "ft": 0.3048},
    "_rpm": {"rpm": 1.0, "1/min": 1.0, "rev/min": 1.0, "rad/s": 30 / math.pi},
    "_nm": {"N.m": 1.0, "Nm": 1.0, "N m": 1.0, "N*m": 1.0},
    "_n": {"N": 1.0, "kN": 1e3},
    "": {"1": 1.0, "-": 1.0, "%": 0.01},
}
INPUTS = ("steer_rad", "throttle", "brake", "clutch", "handbrake", "shift_up", "shift_down", "gear")
OUTPUTS = tuple(each.name for each in fields(VehicleState))
NEEDED = tuple(each.name for each in fields(VehicleState) if each.default is MISSING)
Parameter = Annotated[float, within(-1e300, 1e300, "", "in the FMU's own unit")]


class Mapped(Spec, frozen=True, kw_only=True):
    variable: Annotated[str, about("its name in the FMU", 1, 500)]
    unit: Annotated[str, about("if left out, the one that the FMU declares, or else ours")] = ""
    scale: Annotated[float, within(-1e9, 1e9, "", "multiplies it on its way in or out")] = 1.0


class FmuMap(Spec, frozen=True, kw_only=True):
    version: Annotated[int, VERSION]
    fmu: Annotated[str, about("its file, relative to this one", 1, 500)]
    name: Annotated[str, about("shown in the log", 0, 60)] = ""
    car: Annotated[str, about("whose body, voice and steering lock it takes")] = ""
    step_s: Annotated[float, within(0.99 * TICK_S, 1.01 * FRAME_S, "s", "of each step")] = TICK_S
    absolute_pose: Annotated[bool, about("its pose is on the track's own axes")] = False
    inputs: dict[str, str | Mapped]
    outputs: dict[str, str | Mapped]
    parameters: dict[str, Parameter | bool] = field(default_factory=dict)


class Port(NamedTuple):
    variable: Any  # fmpy's description of it
    factor: float


class FmuPlan(NamedTuple):
    settings: FmuMap
    archive: Path
    description: Any
    inputs: dict[str, Port]
    outputs: dict[str, Port]
    parameters: list[tuple[Any, float]]


def read_fmu_map(path: Path) -> FmuPlan:
    """Read a map and check it against its FMU's description. None of the FMU's code runs."""
    written = read_toml(path)
    if isinstance(written.get("parameters"), dict):  # TOML makes a table of a bare `body.mass`.
        written["parameters"] = dotted(written["parameters"])
    settings = convert(written, FmuMap, path)
    archive = path.parent / settings.fmu
    description = _describe(archive, path)
    variables = {each.name: each for each in description.modelVariables}

    def variable(place: str, name: str, causalities: tuple[str, ...] = ()) -> Any:
        if name not in variables:
            raise FileError(
                f"{path}: {place}: {archive.name} has no variable {name!r}. "
                f"{choices(name, variables)}"
            )
        found = variables[name]
        if found.type in ("String", "Binary", "Clock") or getattr(found, "dimensions", None):
            raise FileError(f"{path}: {place}: {name} is no single number. Name one that is.")
        if causalities and found.causality not in causalities:
            raise FileError(
                f"{path}: {place}: {name} is {found.causality}, so it cannot be set. Name one "
                f"whose causality is {causalities[0]}."
            )
        return found

    def ports(table: str, known: tuple[str, ...], causalities: tuple[str, ...]) -> dict[str, Port]:
        found = {}
        for written, entry in getattr(settings, table).items():
            key, mapped = (
                written.lower(),
                Mapped(variable=entry) if isinstance(entry, str) else entry,
            )
            if key not in known:
                raise FileError(f"{path}: unknown key {table}.{written}. {choices(key, known)}")
            own = variable(f"{table}.{key}", mapped.variable, causalities)
            size = _size_of(mapped.unit or _declared_unit(own), key, f"{path}: {table}.{key}")
            found[key] = Port(own, mapped.scale / size if causalities else mapped.scale * size)
        return found

    inputs, outputs = ports("inputs", INPUTS, ("input",)), ports("outputs", OUTPUTS, ())
    if lacking := [key for key in NEEDED if key not in outputs]:
        raise FileError(f"{path}: outputs.{lacking[0]} is missing. It needs {', '.join(NEEDED)}.")
    parameters = [
        (variable(f"parameters.{name}", name, ("parameter", "input")), value)
        for name, value in settings.parameters.items()
    ]
    return FmuPlan(settings, archive, description, inputs, outputs, parameters)


def _describe(archive: Path, path: Path) -> Any:
    fmpy = import_extra("fmpy", "fmi", "An FMU")
    if not archive.is_file():
        raise FileError(f"{path}: there is no file {archive}. Set fmu to the FMU's path.")
    try:
        description = fmpy.read_model_description(str(archive), validate=False)
        platforms = fmpy.supported_platforms(str(archive))
    except Exception as error:  # fmpy raises the bare class.
        raise FileError(
            f"{archive} is no FMU that can be read ({error}). Export it again."
        ) from None
    if description.fmiVersion[:1] not in ("2", "3") or description.coSimulation is None:
        raise FileError(f"{archive} is not for co-simulation under FMI 2 or 3. Export it as that.")
    if fmpy.platform not in platforms:
        raise FileError(
            f"{archive} has no binary for {fmpy.platform}, only {', '.join(platforms) or 'none'}. "
            "Export it for Linux."
        )
    return description


def _declared_unit(variable: Any) -> str:
    return str(variable.unit or (variable.declaredType and variable.declaredType.unit) or "")


def _size_of(unit: str, key: str, place: str) -> float:
    sizes = next(sizes for ending, sizes in UNITS.items() if key.endswith(ending))
    if unit and unit not in sizes:
        raise FileError(
            f"{place} is in {unit!r}. Give it a unit out of {', '.join(sizes)}, with a scale if "
            "none fits."
        )
    return sizes[unit] if unit else 1.0
