"""The few choices that make a vehicle, and what each chassis type allows."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from sim import tables
from sim.formats.schema import Spec
from sim.formats.text import FileError, choices, shipped_names
from sim.vehicles.load import load_vehicle
from sim.vehicles.parts.spec import VehicleSpec, WheeledSpec
from sim.vehicles.rating import output_of

STANDARD_AERO = "standard"
MASS_RANGE = (0.75, 1.3)  # times the standard vehicle's
LEAST_POWER, MOST_POWER = 0.4, (1.25, 3.0)  # Within the last two, its kind's limit decides.
SHORTEST_TYRE_LIFE = 2.0  # The rating knows nothing of wear, and drag tyres do not last a lap.
STEPS = 40  # about, from one end of a range to the other


class Design(NamedTuple):
    chassis: str
    mass_kg: int
    engine: str
    power_kw: int
    drivetrain: str
    tyres: str  # A craft has none.
    aero: str


LABELS = {
    "chassis": "Chassis", "mass_kg": "Mass", "engine": "Engine", "power_kw": "Power",
    "drivetrain": "Drivetrain", "tyres": "Tyres", "aero": "Aero",
}  # fmt: skip
UNITS = {"mass_kg": " kg", "power_kw": " kW"}


class Aero(Spec, frozen=True, kw_only=True):
    downforce: float
    drag: float
    keeps: float = 1.0  # the share of the chassis's own downforce that stays


class Offer(Spec, frozen=True, kw_only=True):
    engines: tuple[str, ...]
    drivetrains: tuple[str, ...]
    aero: tuple[str, ...]
    most_kw_per_kg: float = 0.0
    most_dry_grip: dict[str, float] = {}  # noqa: RUF012
    never_front_driven: tuple[str, ...] = ()


AERO = tables.rows("designer", "aero", Aero)
OFFERS = tables.rows("designer", "kinds", Offer)


@cache
def standard_vehicles() -> dict[str, VehicleSpec]:
    """Return the shipped vehicle of each chassis type, from which a design takes its geometry."""
    shipped = {each.look.chassis: each for each in map(load_vehicle, shipped_names("car"))}
    return {chassis: shipped[chassis] for chassis in tables.CHASSIS}


@cache
def standard_design(chassis: str) -> Design:
    tables.chassis(chassis)
    return plain_design(standard_vehicles()[chassis.lower()])


def plain_design(vehicle: VehicleSpec) -> Design:
    """Return the choices that a vehicle's file shows at a glance. Its aero is not one."""
    return Design(
        chassis=vehicle.look.chassis.lower(),
        mass_kg=round(vehicle.body.mass_kg),
        engine=vehicle.engine.character,
        power_kw=round(output_of(vehicle).power_w / 1000),
        drivetrain=vehicle.layout,
        tyres=(vehicle.tune.compound or vehicle.compound).lower()
        if isinstance(vehicle, WheeledSpec)
        else "",
        aero=STANDARD_AERO,
    )


def options(chassis: str, key: str) -> Sequence[str] | range:
    """Return what a choice may be. A figure may be any whole number of its range."""
    own, offer = standard_design(chassis), OFFERS[tables.chassis(chassis).kind]
    most_kw = sorted((*(own.power_kw * n for n in MOST_POWER), offer.most_kw_per_kg * own.mass_kg))
    offered: dict[str, Sequence[str] | range] = {
        "chassis": list(tables.CHASSIS),
        "mass_kg": _whole(MASS_RANGE[0] * own.mass_kg, MASS_RANGE[1] * own.mass_kg),
        "engine": offer.engines,
        "power_kw": _whole(LEAST_POWER * own.power_kw, most_kw[1]),
        "drivetrain": [
            name
            for name in offer.drivetrains
            if name != "front" or chassis not in offer.never_front_driven
        ],
        "tyres": _compounds(offer.most_dry_grip.get(chassis, math.inf)) if own.tyres else [""],
        "aero": offer.aero,
    }
    return offered[key]


def _compounds(most_dry_grip: float) -> list[str]:
    return [
        name
        for name, each in tables.COMPOUNDS.items()
        if each.dry <= most_dry_grip and each.life_mj_per_kn >= SHORTEST_TYRE_LIFE
    ]


def _whole(least: float, most: float) -> range:
    return range(round(least), round(most) + 1)


def open_keys(chassis: str) -> list[str]:
    """Return the choices that have more than one answer."""
    return [key for key in Design._fields if len(options(chassis, key)) > 1]


def chosen(design: Design, key: str, value: str | float) -> Design:
    """Return the design with one choice changed. Another chassis starts afresh."""
    offered, what = options(design.chassis, key), LABELS[key].lower()
    if isinstance(offered, range):
        try:
            figure = round(float(str(value).lower().replace(",", ".").rstrip("kgw ")))
        except (ValueError, OverflowError):
            figure = -1
        if figure not in offered:
            raise FileError(
                f"The {what} is {value!r}. A {design.chassis} takes "
                f"{offered[0]} to {offered[-1]}{UNITS[key]}."
            )
        return design._replace(**{key: figure})  # type: ignore[arg-type]
    name = str(value).strip().lower()
    if key == "chassis":
        return standard_design(name)
    if not any(offered):
        raise FileError(f"A {design.chassis} has no {what}. Leave that choice out.")
    if name not in offered:
        raise FileError(f"A {design.chassis} has no {what} {value!r}. {choices(name, offered)}")
    return design._replace(**{key: name})  # type: ignore[arg-type]


def stepped(design: Design, key: str, way: int) -> Design:
    """Return the design with the next answer to a choice, or with the one before."""
    offered, now = options(design.chassis, key), getattr(design, key)
    if not isinstance(offered, range):
        return chosen(design, key, offered[(offered.index(now) + way) % len(offered)])
    step = max(size for size in (1, 2, 5, 10, 20, 50) if size == 1 or size * STEPS < len(offered))
    figure = (now // step + 1) * step if way > 0 else (now - 1) // step * step
    return chosen(design, key, min(max(figure, offered[0]), offered[-1]))


def shown(design: Design, key: str) -> str:
    return f"{getattr(design, key)}{UNITS.get(key, '')}"
