"""From a design to a whole vehicle, by scaling the standard one of its chassis type."""

import math
import re
from functools import lru_cache
from typing import Any

import msgspec

from sim.designer.choices import AERO, Aero, Design, standard_design, standard_vehicles
from sim.formats.schema import convert
from sim.maths import clamp
from sim.vehicles.parts.spec import VehicleSpec, WheeledSpec
from sim.vehicles.rating import output_of

Table = dict[str, Any]
# These grow with the mass, which keeps ride height, ride frequency and braking as they were.
_BY_MASS = re.compile(r".*(_kg|_kg_m2|_n_m|_n_s_m)|(hand)?brake_torque_nm|reverse_n")
_ALL_WHEEL_LOSS = 0.04
_FRONT_DOWNFORCE_SHARE = 0.38  # Less than its weight share keeps a car stable at speed.
_SIDE_GRIP_PER_DOWNFORCE = 0.25


@lru_cache(maxsize=256)
def build_vehicle(design: Design, name: str = "My design") -> VehicleSpec:
    standard = standard_vehicles()[design.chassis]
    table = msgspec.to_builtins(standard) | {"name": name, "description": _described(design)}
    table.pop("kind", None)
    _scale_mass(table, design.mass_kg / standard.body.mass_kg)
    _fit_aero(table, AERO[design.aero])
    power_scale = design.power_kw / standard_design(design.chassis).power_kw
    drag_scale = AERO[design.aero].drag
    if isinstance(standard, WheeledSpec):
        donor = _engine_donor(standard, design.engine)
        table["compound"] = design.tyres
        _fit_engine(table, donor, design)
        _fit_gears(table, standard, donor, (power_scale / drag_scale) ** (1 / 3))
        _fit_drive(table, design.drivetrain)
    else:
        # A craft's power is its thrust times its top speed, which goes by the thrust's root.
        table["thrust"]["force_n"] *= (power_scale * power_scale * drag_scale) ** (1 / 3)
        table["lift"]["layout"] = design.drivetrain
    return convert(_rounded(table), type(standard), f"the {design.chassis}")


def _described(design: Design) -> str:
    parts = [f"{design.power_kw} kW {design.engine}", f"{design.mass_kg} kg"]
    parts += [f"{design.tyres} tyres"] * bool(design.tyres) + [f"{design.aero} aero"]
    return f"A {design.chassis}: {', '.join(parts)}"


def _scale_mass(table: Table, scale: float) -> None:
    for name, part in table.items():
        if isinstance(part, dict) and name not in ("engine", "tune"):
            for key, value in part.items():
                if value is not None and _BY_MASS.fullmatch(key):
                    part[key] = value * scale


def _fit_aero(table: Table, aero: Aero) -> None:
    body = table["body"]
    body["drag_area_m2"] *= aero.drag
    if "lift" in table:
        table["lift"]["side_grip"] *= 1.0 + _SIDE_GRIP_PER_DOWNFORCE * (
            aero.downforce + 0.5 * (aero.keeps - 1.0)
        )
    elif "downforce_area_m2" in table["front"]:
        added_m2 = aero.downforce * body["width_m"] * body["height_m"]
        for name, share in (
            ("front", _FRONT_DOWNFORCE_SHARE),
            ("rear", 1 - _FRONT_DOWNFORCE_SHARE),
        ):
            axle = table[name]
            axle["downforce_area_m2"] = min(
                aero.keeps * axle["downforce_area_m2"] + share * added_m2, 4.0
            )


def _engine_donor(standard: WheeledSpec, character: str) -> WheeledSpec:
    """Return the shipped vehicle with such an engine that is nearest in mass."""
    donors = [
        each
        for each in standard_vehicles().values()
        if isinstance(each, WheeledSpec) and each.engine.character == character
    ]
    return min(donors, key=lambda each: abs(math.log(each.body.mass_kg / standard.body.mass_kg)))


def _fit_engine(table: Table, donor: WheeledSpec, design: Design) -> None:
    scale = design.power_kw / (output_of(donor).power_w / 1000)
    engine = msgspec.to_builtins(donor.engine) | {"governor_mps": table["engine"]["governor_mps"]}
    engine["peak_torque_nm"] *= scale
    engine["inertia_kg_m2"] = clamp(engine["inertia_kg_m2"] * scale, 0.002, 3.0)
    table["engine"] = engine
    table["fuel"]["consumption_g_per_kwh"] = donor.fuel.consumption_g_per_kwh


def _fit_gears(table: Table, standard: WheeledSpec, donor: WheeledSpec, speed_scale: float) -> None:
    """Gear it so that the top gear runs out at the top speed, as the standard vehicle's does."""
    own, gears = standard.drivetrain, table["drivetrain"]
    box = own if standard.engine.is_motor == donor.engine.is_motor else donor.drivetrain
    overall = own.final_drive * own.ratios[-1] * donor.engine.redline_rpm
    if standard.engine.governor_mps:
        speed_scale = min(speed_scale, 1.0)
    overall /= standard.engine.redline_rpm * speed_scale
    gears["final_drive"] = clamp(overall / box.ratios[-1], 1.0, 25.0)
    rest = overall / box.ratios[-1] / gears["final_drive"]
    gears["ratios"] = [ratio * rest for ratio in box.ratios]
    gears["reverse_ratio"] = box.reverse_ratio * rest


def _fit_drive(table: Table, layout: str) -> None:
    gears, driven = table["drivetrain"], ("all", "locked-4x4")
    gears["efficiency"] -= _ALL_WHEEL_LOSS * ((layout in driven) - (gears["layout"] in driven))
    if layout != gears["layout"] and layout in ("front", "rear"):
        table[layout]["differential"] = "limited-slip"
    gears["layout"] = layout


def _rounded(value: Any) -> Any:
    """Four figures are plenty, and leave a file that a person can read."""
    if isinstance(value, dict):
        return {key: _rounded(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_rounded(each) for each in value]
    return float(f"{value:.4g}") if isinstance(value, float) else value
