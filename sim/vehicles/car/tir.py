"""Import of Magic Formula tyre property files: PAC2002, MF 5.x, 6.1 and 6.2."""

import math
import re
from pathlib import Path
from typing import NamedTuple

from sim import maths
from sim.formats.schema import convert
from sim.formats.text import FileError, read_text
from sim.vehicles.parts.tyre_spec import TyreSpec, TyreTerms

FIT_TYPES = {
    5: "MF 5.0", 6: "MF 5.2", 21: "MF 5.2", 51: "MF 5.1", 52: "MF 5.2", 61: "MF 6.1", 62: "MF 6.2",
}  # fmt: skip
METRES = {"meter": 1.0, "metre": 1.0, "m": 1.0, "mm": 1e-3, "millimeter": 1e-3, "cm": 1e-2}
NEWTONS = {"newton": 1.0, "n": 1.0, "kn": 1e3, "knewton": 1e3, "kilonewton": 1e3}
RADIANS = {"radian": 1.0, "rad": 1.0}
MODEL_SECTION = re.compile(r"COEFFICIENTS|VERTICAL$|STRUCTURAL|CONTACT_PATCH|INERTIA")
# The terms that a scale factor multiplies. A name given twice takes the factor's square.
SCALED_BY = {
    "LHX": "PHX1 PHX2",
    "LVX": "PVX1 PVX2",
    "LMUX": "PVX1 PVX2",
    "LGAX": "PDX3 PDX3",
    "LHY": "PHY1 PHY2",
    "LVY": "PVY1 PVY2",
    "LMUY": "PVY1 PVY2 PVY3 PVY4 QDZ6 QDZ7 QDZ8 QDZ9 QDZ10 QDZ11",
    "LGAY": "PDY3 PDY3 PEY4 PKY3 PHY3 PVY3 PVY4",
    "LKYC": "PKY6 PKY7 PVY3 PVY4",
    "LXAL": "RBX1 RBX3",
    "LYKA": "RBY1 RBY4",
    "LVYKA": "RVY1 RVY2 RVY3",
    "LTR": "QDZ2",
    "LRES": "QDZ6 QDZ7",
    "LGAZ": "QBZ4 QBZ5 QDZ3 QDZ4 QDZ4 QDZ8 QDZ9 QEZ5 QHZ3 QHZ4",
    "LKZC": "QDZ8 QDZ9 QDZ10 QDZ11",
    "LS": "SSZ1 SSZ2 SSZ3 SSZ4",
}
SCALED_AS_SLIP = "QBZ1 QBZ2 QBZ3 QBZ9"  # by LKY over LMUY
# The terms whose sign changes with the tyre's side, the slip angle's sense, and the peak's sign.
ODD_IN_SIDE = "PHY1 PHY2 PVY1 PVY2 RHX1 RBY3 RVY1 RVY2 QBZ4 QDZ3 QDZ6 QDZ7 QEZ4 QHZ1 QHZ2 SSZ1"
ODD_IN_ANGLE = "PHY1 PHY2 PHY3 PEY4 RHX1 RBY3 QBZ10 QEZ4 QEZ5 QHZ1 QHZ2 QHZ3 QHZ4"
ODD_IN_PEAK = "RVY1 RVY2 RVY3 QBZ10"
ONLY_IN_5 = "PHY3 LGAX LGAY LGAZ"
ONLY_IN_6 = "PEY5 PKY5 PKY6 PKY7 RBX3 RBY4 QDZ10 QDZ11 LKYC LKZC"
CAMBER_TERMS = "PDX3 PDY3 PKY6 PVY3 PHY3"
PRESSURE_TERMS = "PPX1 PPX2 PPX3 PPX4 PPY1 PPY2 PPY3 PPY4 PPY5 PPZ1 PPZ2 PFZ1 QSY8"


class TirImport(NamedTuple):
    tyre: TyreSpec
    model: str
    unused: dict[str, list[str]]  # by section: terms that would act in the full formula
    notes: list[str]  # what stands in for terms that the file lacks


class _Terms:
    """A file's `KEY = value` lines, remembering which of them were asked for."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.entries: dict[str, list[tuple[str, str, int]]] = {}
        self.used: set[str] = set()
        section = ""
        for number, line in enumerate(read_text(path).split("\n"), 1):
            line = re.split(r"[$!]", line, maxsplit=1)[0].strip()
            if line.startswith("["):
                section = line.strip("[] ").upper()
            elif "=" in line:
                key, value = (part.strip(" \t'\"") for part in line.split("=", 1))
                if value:
                    self.entries.setdefault(key.upper(), []).append((section, value, number))

    def text(self, key: str, default: str = "") -> str:
        return self.entries[key][0][1].lower() if key in self.entries else default

    def number(self, key: str, default: float | None = None) -> float:
        self.used.add(key)
        if key not in self.entries:
            if default is None:
                raise FileError(f"{self.path}: {key} is missing. Is this a whole .tir file?")
            return default
        (_, text, line), *repeats = self.entries[key]
        value = _number(text)
        if value is None or abs(value) > 1e12:
            raise FileError(f"{self.path}, line {line}: {key} is {text[:40]!r}. Give a number.")
        for _, other, other_line in repeats:
            if _number(other) != value:
                raise FileError(
                    f"{self.path}: {key} differs between lines {line} and {other_line}. Keep one."
                )
        return value

    def positive(self, key: str, default: float | None = None) -> float:
        value = self.number(key, default)
        if value <= 0.0:
            raise FileError(f"{self.path}: {key} is {value:g}. It must be above 0.")
        return value

    def unit(self, key: str, scales: dict[str, float]) -> float:
        name = self.text(key, next(iter(scales))).removesuffix("s")
        if name not in scales:
            raise FileError(f"{self.path}: {key} is in {name!r}. Use one of {', '.join(scales)}.")
        return scales[name]

    def unused(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for key, entries in self.entries.items():
            for section, text, _ in entries:
                neutral = 1.0 if section.startswith("SCALING") else 0.0
                acts = MODEL_SECTION.search(section) and _number(text) != neutral
                if acts and key not in self.used:
                    found.setdefault(section, []).append(key)
        return found


def _number(text: str) -> float | None:
    try:
        value = float(text.replace(",", ".").lower().replace("d", "e").replace("\u2212", "-"))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def read_tir(path: Path) -> TirImport:
    terms = _Terms(path)
    model = _model(terms)
    metre, newton = terms.unit("LENGTH", METRES), terms.unit("FORCE", NEWTONS)
    terms.unit("ANGLE", RADIANS)
    nominal_n = terms.positive("FNOMIN") * terms.positive("LFZO", 1.0) * newton
    radius_m = terms.positive("UNLOADED_RADIUS") * metre
    table = {"nominal_load_n": nominal_n, **_along(terms), **_across(terms)}
    table |= _relaxation(terms, table, radius_m, newton / metre)
    optional = {
        "vertical_n_m": terms.number("VERTICAL_STIFFNESS", 0.0) * newton / metre,
        "rolling_resistance": abs(terms.number("QSY1", 0.0)) * terms.number("LMY", 1.0),
        "trail_m": abs(terms.number("QDZ1", 0.0)) * terms.number("LTR", 1.0) * radius_m,
    }
    table |= {key: value for key, value in optional.items() if value}
    is_6, notes = model.startswith("MF 6"), []
    lacking = set((ONLY_IN_5 if is_6 else ONLY_IN_6).split())
    typical = set()
    if is_6 and terms.number("NOMPRES", 0.0) > 0.0:
        kpa = 1e-3 * newton / (metre * metre)
        table["nominal_pressure_kpa"] = kpa * terms.number("NOMPRES")
        table["pressure_kpa"] = kpa * terms.positive("INFLPRES", terms.number("NOMPRES"))
    else:
        typical |= set(PRESSURE_TERMS.split())
        notes.append("It has no pressure terms, so a typical tyre's are used, about 220 kPa.")
    if not terms.entries.keys() & set(CAMBER_TERMS.split()):
        typical, is_6 = typical | set(CAMBER_TERMS.split()), True
        notes.append("It has no camber terms, so a typical tyre's are used.")
    rest = _other_terms(terms, lacking, typical) | {"unloaded_radius": radius_m}
    tyre = convert(table | {"formula": "6.1" if is_6 else "5.2", "terms": rest}, TyreSpec, path)
    if not tyre.terms.has_combined_fit:
        terms.used -= {key for key in terms.used if key.startswith("R")}
        notes.append("It has no whole fit for combined slip, so a friction ellipse is used.")
    if not tyre.terms.has_aligning_fit:
        terms.used -= {key for key in terms.used if re.match("Q.Z|SSZ", key)} - {"QDZ1"}
        notes.append("It has no whole fit for the aligning torque, so the trail fades with slip.")
    return TirImport(tyre, model, terms.unused(), notes)


def _other_terms(terms: _Terms, lacking: set[str], typical: set[str]) -> dict[str, float]:
    """Return the keys of a `TyreTerms`. Those that are to stay typical are left out."""
    names = {name.upper() for name in TyreTerms.__struct_fields__} - typical
    names -= {"UNLOADED_RADIUS", "CAMMIN", "CAMMAX"}
    values = {name: 0.0 if name in lacking else terms.number(name, 0.0) for name in sorted(names)}
    factors = [(terms.number(k, 1.0), keys) for k, keys in SCALED_BY.items() if k not in lacking]
    factors += [
        (terms.number("LKY", 1.0) / terms.positive("LMUY", 1.0), SCALED_AS_SLIP),
        (_side(terms), ODD_IN_SIDE),
        (-maths.sign(terms.number("PKY1")), ODD_IN_ANGLE),
        (maths.sign(terms.number("PDY1")), ODD_IN_PEAK),
    ]
    for factor, keys in factors:
        for name in filter(names.__contains__, keys.split()):
            values[name] = values[name] * factor + 0.0  # never a negative zero
    low, high = terms.number("CAMMIN", 0.0), terms.number("CAMMAX", 0.0)
    if low < 0.0 < high:
        values["CAMMIN"], values["CAMMAX"] = sorted(_side(terms) * each for each in (low, high))
    return {name.lower(): value for name, value in values.items()}


def _side(terms: _Terms) -> float:
    return -1.0 if terms.text("TYRESIDE") == "right" else 1.0


def _model(terms: _Terms) -> str:
    fit_type, layout = terms.number("FITTYP", 0.0), terms.text("PROPERTY_FILE_FORMAT")
    if fit_type not in (61, 62) and layout == "pac2002":
        return "PAC2002"
    if fit_type in FIT_TYPES:
        return FIT_TYPES[int(fit_type)]
    if not fit_type and layout == "mf_05":
        return "MF 5.0"
    raise FileError(
        f"{terms.path}: FITTYP {fit_type:g} with PROPERTY_FILE_FORMAT {layout!r} is no model "
        "that can be read. Export the tyre as PAC2002, MF 5.x, 6.1 or 6.2."
    )


def _along(terms: _Terms) -> dict[str, float]:
    number = terms.number
    peak = number("LMUX", 1.0) * maths.sign(number("PDX1"))
    stiffness = number("LKX", 1.0) * maths.sign(number("PKX1"))
    curvature = number("LEX", 1.0)
    return {
        "long_peak": number("PDX1") * peak,
        "long_peak_load": number("PDX2", 0.0) * peak,
        "long_shape": number("PCX1") * number("LCX", 1.0),
        "long_curvature": number("PEX1", 0.0) * curvature,
        "long_curvature_load": number("PEX2", 0.0) * curvature,
        "long_curvature_load2": number("PEX3", 0.0) * curvature,
        "long_curvature_drive": number("PEX4", 0.0),
        "long_stiffness": number("PKX1") * stiffness,
        "long_stiffness_load": number("PKX2", 0.0) * stiffness,
        "long_stiffness_exponent": number("PKX3", 0.0),
    }


def _across(terms: _Terms) -> dict[str, float]:
    number = terms.number
    peak = number("LMUY", 1.0) * maths.sign(number("PDY1"))
    curvature = number("LEY", 1.0)
    # Ours is a left tyre whose slip angle has the sign of its force; the right is its mirror.
    side = maths.sign(number("PKY1")) * _side(terms)
    return {
        "side_peak": number("PDY1") * peak,
        "side_peak_load": number("PDY2", 0.0) * peak,
        "side_shape": number("PCY1") * number("LCY", 1.0),
        "side_curvature": number("PEY1", 0.0) * curvature,
        "side_curvature_load": number("PEY2", 0.0) * curvature,
        "side_curvature_sign": number("PEY3", 0.0) * side,
        "side_stiffness": abs(number("PKY1")) * number("LKY", 1.0),
        "side_stiffness_load": abs(number("PKY2")),
        "side_stiffness_shape": number("PKY4", 0.0) or 2.0,
    }


def _relaxation(
    terms: _Terms, table: dict[str, float], radius_m: float, newton_per_metre: float
) -> dict[str, float]:
    """Return the relaxation lengths at nominal load, where the file has them."""
    number, nominal_n = terms.number, table["nominal_load_n"]
    along_m = number("PTX1", 0.0) * radius_m * number("LSGKP", 1.0)
    across_m = 0.0
    if number("PTY2", 0.0):
        across_m = number("PTY1", 0.0) * maths.sin(2 * maths.atan(1 / number("PTY2")))
        across_m *= radius_m * number("LSGAL", 1.0)
    if carcass_n_m := number("LONGITUDINAL_STIFFNESS", 0.0) * newton_per_metre:
        along_m = table["long_stiffness"] * nominal_n / carcass_n_m
    if carcass_n_m := number("LATERAL_STIFFNESS", 0.0) * newton_per_metre:
        angle_rad = table["side_stiffness_shape"] * maths.atan2(1.0, table["side_stiffness_load"])
        across_m = table["side_stiffness"] * maths.sin(angle_rad) * nominal_n / carcass_n_m
    lengths = {"long_relaxation_m": along_m, "side_relaxation_m": across_m}
    return {key: maths.clamp(value, 0.03, 2.0) for key, value in lengths.items() if value > 0.0}
