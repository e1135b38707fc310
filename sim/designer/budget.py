"""What each choice costs in points of the rating, and whether a vehicle keeps to a class."""

from bisect import bisect_right
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple, cast

from sim import tables
from sim.designer.build import build_vehicle
from sim.designer.choices import (
    AERO,
    LABELS,
    Design,
    options,
    plain_design,
    shown,
    standard_design,
    standard_vehicles,
)
from sim.formats.schema import Spec
from sim.formats.text import FileError, choices
from sim.vehicles.parts.spec import VehicleSpec
from sim.vehicles.rating import performance_rating

OTHER = "other"  # the price of whatever a file or its tune changes beyond the choices
MOST_DRAWS = 60


class VehicleClass(Spec, frozen=True, kw_only=True):
    least: int
    budget: int


class Price(NamedTuple):
    key: str
    choice: str
    standard: str  # the choice that costs nothing
    points: int


class Verdict(NamedTuple):
    """The prices add up to the rating. `over` and `unspent` are 0 for a vehicle of the class."""

    vehicle_class: str
    budget: int
    rating: int
    over: int
    unspent: int
    prices: tuple[Price, ...]
    findings: tuple[str, ...]


CLASSES = tables.rows("designer", "classes", VehicleClass)
rating_of = lru_cache(maxsize=256)(performance_rating)


def class_named(name: str) -> str:
    if name.strip().upper() not in CLASSES:
        raise FileError(f"There is no class named {name!r}. {choices(name, CLASSES)}")
    return name.strip().upper()


def class_for(rating: int) -> str | None:
    return next((name for name, c in CLASSES.items() if c.least <= rating <= c.budget), None)


def nearest_class(rating: int) -> str:
    """A rating beyond every class's gives the first or the last."""
    return next((name for name, c in CLASSES.items() if rating <= c.budget), [*CLASSES][-1])


def design_of(vehicle: VehicleSpec) -> Design:
    """Return the design that is nearest to any vehicle."""
    seen, own = plain_design(vehicle), standard_design(vehicle.look.chassis)
    drag = vehicle.body.drag_area_m2 / standard_vehicles()[seen.chassis].body.drag_area_m2
    aero = min(options(seen.chassis, "aero"), key=lambda name: abs(AERO[str(name)].drag - drag))

    def allowed(key: str, value: Any) -> object:
        offered = options(seen.chassis, key)
        if isinstance(offered, range):
            return min(max(value, offered[0]), offered[-1])
        return value if value in offered else getattr(own, key)

    return Design._make(map(allowed, Design._fields, seen._replace(aero=str(aero))))


def prices_of(vehicle: VehicleSpec, design: Design) -> tuple[Price, ...]:
    """Make the choices one by one, in order: each costs what it then adds to the rating."""
    now = own = standard_design(design.chassis)
    spent = rating_of(build_vehicle(now))
    prices = [Price("chassis", design.chassis, design.chassis, spent)]
    for key in Design._fields[1:]:
        now = now._replace(**{key: getattr(design, key)})
        rating = rating_of(build_vehicle(now))
        prices.append(Price(key, shown(design, key), shown(own, key), rating - spent))
        spent = rating
    return (*prices, Price(OTHER, "", "", rating_of(vehicle) - spent))


def with_power_for(design: Design, rating: int) -> Design:
    """Return the design with the most power that keeps it at a rating, or else with the least."""
    powers = cast(range, options(design.chassis, "power_kw"))
    within = bisect_right(
        powers, rating, key=lambda kw: rating_of(build_vehicle(design._replace(power_kw=kw)))
    )
    return design._replace(power_kw=powers[max(within - 1, 0)])


def random_design(seed: int, vehicle_class: str, chassis: str | None = None) -> Design:
    """Return a design that belongs in a class. The same seed gives the same one."""
    draws, band = Random(seed), CLASSES[vehicle_class]
    cars = [name for name, row in tables.CHASSIS.items() if row.kind == "car"]
    for _ in range(MOST_DRAWS):
        body = chassis or draws.choice(cars)
        rest = (draws.choice(options(body, key)) for key in Design._fields[1:])
        design = Design._make((body, *rest))
        if abs(rating_of(build_vehicle(design)) - band.budget) < 3 * (band.budget - band.least):
            design = with_power_for(design, draws.randint(band.least, band.budget))
            if class_for(rating_of(build_vehicle(design))) == vehicle_class:
                return design
    raise FileError(
        f"No {chassis or 'car'} was found for class {vehicle_class}. Try another class."
    )


def lint(vehicle: VehicleSpec, vehicle_class: str, design: Design | None = None) -> Verdict:
    design, band = design or design_of(vehicle), CLASSES[vehicle_class]
    prices, rating = prices_of(vehicle, design), rating_of(vehicle)
    over, unspent = max(rating - band.budget, 0), max(band.least - rating, 0)
    findings = []
    if over:
        findings.append(
            f"It is {over} over class {vehicle_class}'s budget of {band.budget}, at {rating}."
        )
        costs = sorted((each for each in prices[1:] if each.points > 0), key=lambda p: -p.points)
        if prices[0].points > band.budget:
            findings.append(
                f"Chassis: a standard {design.chassis} is already "
                f"{prices[0].points - band.budget} over."
            )
        findings += [_overspend(price, over) for price in costs]
    elif unspent:
        findings.append(
            f"It is {unspent} short of class {vehicle_class}, which begins at {band.least}, "
            "and would not keep up."
        )
    return Verdict(vehicle_class, band.budget, rating, over, unspent, prices, tuple(findings))


def _overspend(price: Price, over: int) -> str:
    enough = ", which is all of the excess" * (price.points >= over)
    if price.key == OTHER:
        return f"The tune and the file's other figures cost {price.points}{enough}."
    return (
        f"{LABELS[price.key]}: {price.choice} in place of {price.standard} "
        f"costs {price.points}{enough}."
    )
