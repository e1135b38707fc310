"""A design as figures and prices."""

from typing import Any

from rig.text.specs import car_summary
from rig.text.table import columns
from sim.designer import budget
from sim.designer.budget import OTHER, Verdict
from sim.designer.build import build_vehicle
from sim.designer.choices import LABELS, Design, open_keys
from sim.vehicles.parts.spec import VehicleSpec
from sim.vehicles.rating import estimates_of


def figures(vehicle: VehicleSpec) -> dict[str, str]:
    guess, rating = estimates_of(vehicle), budget.rating_of(vehicle)
    return {
        "0 to 100 km/h": f"{guess.to_100_kmh_s:.1f} s" if guess.to_100_kmh_s else "never",
        "Top speed": f"{3.6 * guess.top_speed_mps:.0f} km/h",
        "Cornering": f"{guess.cornering_g:.2f} g",
        "Rating": f"{rating}, class {budget.class_for(rating) or 'none'}",
    }


def verdict_of(vehicle: VehicleSpec, wanted: str | None, design: Design | None = None) -> Verdict:
    """Without a class, it is held to the one that it is nearest to."""
    return budget.lint(vehicle, wanted or budget.nearest_class(budget.rating_of(vehicle)), design)


def report(
    vehicle: VehicleSpec, verdict: Verdict, design: Design, *, numbered: bool = False
) -> tuple[dict[str, Any], str]:
    keys = open_keys(design.chassis)
    rows: list[tuple[str, ...]] = [("Choice", "Is", "Points")]
    for price in verdict.prices:
        points = f"{price.points}" if price.key == "chassis" else f"{price.points:+d}"
        if price.key in keys:
            number = f"{keys.index(price.key) + 1} " * numbered
            rows.append((number + LABELS[price.key], price.choice, points))
        elif price.key == OTHER and price.points:
            rows.append(("Other figures", "", points))
    spare = verdict.budget - verdict.rating
    fits = f"It keeps to class {verdict.vehicle_class}, with {spare} of {verdict.budget} to spare."
    estimates = "   ".join(f"{name}: {value}" for name, value in figures(vehicle).items())
    text = "\n\n".join((columns(rows), estimates, "\n".join(verdict.findings) or fits))
    result = {
        **car_summary(vehicle),
        **estimates_of(vehicle)._asdict(),
        "design": design._asdict(),
        "class": verdict.vehicle_class,
        "budget": verdict.budget,
        "over": verdict.over,
        "unspent": verdict.unspent,
        "prices": [price._asdict() for price in verdict.prices],
        "findings": verdict.findings,
    }
    return result, text


def design_report(
    design: Design, name: str, wanted: str | None, *, numbered: bool = False
) -> tuple[dict[str, Any], str]:
    vehicle = build_vehicle(design, name)
    return report(vehicle, verdict_of(vehicle, wanted, design), design, numbered=numbered)
