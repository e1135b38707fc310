"""What a column's heading says that it holds, and in which unit."""

import math
import re
from typing import NamedTuple


def _each(words: str, meaning: float) -> dict[str, float]:
    return dict.fromkeys(words.split(), meaning)


METRES_PER = {
    **_each("m meter meters metre metres", 1.0),
    **_each("mm millimeters millimetres", 0.001),
    **_each("cm centimeters centimetres", 0.01),
    **_each("km kilometers kilometres", 1000.0),
    **_each("in inch inches", 0.0254),
    **_each("ft foot feet", 0.3048),
    **_each("ftus usft", 1200 / 3937),
    **_each("yd yard yards", 0.9144),
    **_each("mi mile miles", 1609.344),
}
DEGREES_PER = _each("deg degree degrees °", 1.0) | _each("rad radian radians", 180 / math.pi)
PERCENT = ("%", "percent", "pct")
UNITS = {*METRES_PER, *DEGREES_PER, *PERCENT, "px", "pixel", "pixels"}

# The first that a heading names counts, so `x_north` is y. Sides combine with x, y and z.
QUANTITIES = {
    "lat": "lat latitude breitengrad",
    "lon": "lon long lng longitude längengrad",
    "east": "east easting eastings rechtswert",
    "north": "north northing northings hochwert",
    "x": "x xpos posx cx",
    "y": "y ypos posy cy",
    "z": "z zpos posz cz elevation elev ele altitude alt height höhe hoehe",
    "bank": "bank banking superelevation camber crossfall",
    "half_width": "half halfwidth",
    "width": "width w trackwidth roadwidth breite largeur ancho larghezza",
}
SIDES = {
    "right": "right wr rw rightwidth widthright rechts droite derecha destra",
    "left": "left wl lw leftwidth widthleft links gauche izquierda sinistra",
    "inner": "inner inside",
    "outer": "outer outside",
}
INITIALS = {"r": "right", "l": "left", "e": "east", "n": "north"}
# Words that add nothing to a heading, and words that make it something other than geometry.
FILLER = (
    "tr track road total full pos position coord coordinate coordinates centre center centreline "
    "centerline line ref world global local map utm gps gnss wgs msl edge bound boundary border "
    "side to the of in dist distance angle point"
)
NOT_GEOMETRY = (
    "v vel velocity speed mps kph kmh mph s a g acc accel acceleration force rate gyro omega "
    "norm normal normvec tangent dir direction heading quat rot std sd sigma var variance cov "
    "covariance err error accuracy tyre tire wheel front rear ride slip kerb curb runoff "
    "fl fr rl rr down depth south west"
)


class Heading(NamedTuple):
    text: str
    place: int
    role: str  # such as x, left or left_x; empty if it is none of ours
    unit: str  # empty if none is given
    doubt: int  # 0 if every word is known, 1 with other words, 2 for a bare initial


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|[%°]", re.sub("([a-z])([A-Z])", r"\1 \2", text).lower())


def read_heading(text: str, place: int, unit_below: str = "") -> Heading:
    """`unit_below` is the column's cell in a row of units."""
    words = words_of(text)
    units = [word for word in words[1:] if word in UNITS and (word != "in" or word == words[-1])]
    known = set(" ".join((*QUANTITIES.values(), *SIDES.values(), FILLER)).split())
    bracketed = words_of(" ".join(re.findall(r"[(\[]([^)\]]*)", text[1:])))
    units += [word for word in bracketed if word not in known and not units]
    units += [word for word in words_of(unit_below) if word not in known or word in UNITS][:1]
    unit = units[0] if units else ""
    named = set(words) - set(units)
    counts_westwards = "w" in words and _first_named(QUANTITIES, named) == "lon"
    if counts_westwards or set(words) & set(NOT_GEOMETRY.split()):
        return Heading(text, place, "", unit, 0)
    quantity, side = _first_named(QUANTITIES, named), _first_named(SIDES, named)
    initial = next((letter for letter in INITIALS if letter in named), "")
    if quantity and not side and initial in ("l", "r"):
        side, named = INITIALS[initial], named - {initial}
    if side and quantity in ("", "width", "half_width"):
        role = side
    elif side:
        role = f"{side}_{ {'east': 'x', 'north': 'y'}.get(quantity, quantity) }"
    elif not quantity and initial and named - known == {initial}:
        return Heading(text, place, INITIALS[initial], unit, 2)
    else:
        role = quantity
    return Heading(text, place, role, unit, int(bool(named - known)))


def _first_named(table: dict[str, str], words: set[str]) -> str:
    return next((name for name, spellings in table.items() if words & set(spellings.split())), "")
