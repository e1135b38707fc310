"""One road of an OpenDRIVE file: its reference line, heights, superelevation and paved lanes."""

import math
from xml.etree.ElementTree import Element

import numpy as np
from numpy.polynomial.polynomial import polyval

from sim.formats.text import FileError, choices
from sim.track import curve
from sim.track.curve import Floats
from sim.track.importing.survey import Survey

STEP_M, FINE_STEP_M = 1.0, 0.1
MOST_STEPS = 20_000
MOST_GAP_M = 0.5  # between one piece of the plan and the next, or the ends of a circuit
UNPAVED = {"none", "sidewalk", "walking", "curb", "border", "median", "rail", "tram"}
UNUSED = {
    "link/*": "links to other roads",
    "lateralProfile/crossfall": "crossfall",
    "lateralProfile/shape": "lateral shape",
    "lateralProfile/crossSectionSurface": "cross-section surface",
    "lanes/laneSection/*/lane/height": "lane heights",
    "lanes/laneSection/*/lane/material": "lane materials",
    "lanes/laneSection/*/lane/roadMark": "road marks",
    "surface/*": "surface data",
    "objects/*": "objects",
    "signals/*": "signals",
}


def read_opendrive(root: Element, wanted: str | None) -> Survey:
    """`wanted` is a road's id. Without it, the longest road outside a junction is read."""
    notes: list[str] = []
    road = _chosen_road(root.findall("road"), wanted, notes)
    try:
        with np.errstate(all="ignore"):
            survey = _survey(road, notes)
    except FileError as error:
        raise FileError(f"road {road.get('id')}: {error}") from None
    if unused := [meaning for path, meaning in UNUSED.items() if road.find(path) is not None]:
        notes.append(f"Left unused: {', '.join(unused)}.")
    notes.append("It is driven the way its reference line runs, over the lanes of both directions.")
    return survey


def _chosen_road(roads: list[Element], wanted: str | None, notes: list[str]) -> Element:
    if not roads:
        raise FileError("it holds no <road>. Export it again.")
    roads.sort(key=lambda road: (road.get("junction", "-1") != "-1", -_number(road, "length")))
    ids = [road.get("id", "") for road in roads]
    if wanted is not None and wanted not in ids:
        raise FileError(f"it has no road with the id {wanted!r}. {choices(wanted, ids[:20])}")
    index = 0 if wanted is None else ids.index(wanted)
    if len(roads) > 1:
        notes.append(
            f"Of its {len(roads)} roads, only road {ids[index]} is read. Add # and an id to the "
            f"file's name for another. The longest are {', '.join(ids[:5])}."
        )
    return roads[index]


def _number(element: Element, name: str) -> float:
    text = element.get(name)
    try:
        if abs(value := float(text or "")) < 1e12:
            return value
    except ValueError:
        pass
    found = "is missing" if text is None else f"is {text[:30]!r}"
    raise FileError(f"{name} of a <{element.tag}> {found}. It takes a number.")


def _survey(road: Element, notes: list[str]) -> Survey:
    pieces = [each for each in road.findall("planView/geometry") if _number(each, "length") > 0.0]
    if not pieces:
        raise FileError("its <planView> has no <geometry>. Export it again.")
    pieces.sort(key=lambda piece: _number(piece, "s"))
    length_m = sum(_number(piece, "length") for piece in pieces)
    curve.require_length(length_m, STEP_M)
    s_m = np.linspace(0.0, length_m, min(max(math.ceil(length_m / STEP_M), 8), MOST_STEPS) + 1)
    x_m, y_m = _reference_line(pieces, s_m)
    z_m = _cubics(road.findall("elevationProfile/elevation"), "s", s_m)
    # Superelevation has our sign: it is positive where the road falls to the right.
    bank_rad = _cubics(road.findall("lateralProfile/superelevation"), "s", s_m)
    # Lanes are measured along the banked surface, and our widths in plan.
    left_m, right_m = (edge_m * np.cos(bank_rad) for edge_m in _edges(road, s_m, notes))
    closed = bool(math.hypot(x_m[-1] - x_m[0], y_m[-1] - y_m[0]) <= MOST_GAP_M)
    if min(left_m.min(), right_m.min()) < -0.01:
        notes.append("Its reference line leaves its lanes, so their middle is the centre line.")
        shift_m = curve.smooth(0.5 * (left_m - right_m), min(10, len(s_m) // 8), closed)
        ahead_x, ahead_y = np.gradient(x_m, edge_order=2), np.gradient(y_m, edge_order=2)
        share = shift_m / curve.norm(ahead_x, ahead_y)
        x_m, y_m = x_m - share * ahead_y, y_m + share * ahead_x
        left_m, right_m = left_m - shift_m, right_m + shift_m
        z_m = z_m + shift_m * np.tan(bank_rad)
    survey = Survey(x_m, y_m, z_m, right_m, left_m, np.degrees(bank_rad), closed, notes=notes)
    if not all(np.isfinite(values).all() for values in survey.arrays.values()):
        raise FileError("its figures give no finite road. Export it again.")
    # Rounded, so that a track is the same whichever mathematics library worked it out.
    survey = survey.with_arrays({name: each.round(4) for name, each in survey.arrays.items()})
    return survey.only(slice(-1)) if closed else survey


def _reference_line(pieces: list[Element], s_m: Floats) -> tuple[Floats, Floats]:
    stations: list[Floats] = []
    places, start_m = [], 0.0
    for piece in pieces:
        along_m, local = _piece(piece)
        origin = complex(_number(piece, "x"), _number(piece, "y"))
        places.append(origin + local * np.exp(1j * _number(piece, "hdg")))
        gap_m = abs(places[-1][0] - places[-2][-1]) if stations else 0.0
        if gap_m > MOST_GAP_M:
            raise FileError(
                f"the <geometry> at s = {piece.get('s')} begins {gap_m:.1f} m from the end of the "
                "one before. Close the gap."
            )
        stations.append(start_m + along_m)
        start_m += _number(piece, "length")
    known_m, line = np.concatenate(stations), np.concatenate(places)
    return np.interp(s_m, known_m, line.real), np.interp(s_m, known_m, line.imag)


def _piece(piece: Element) -> tuple[Floats, np.ndarray]:
    """Return close distances along a piece, and the places there as u + iv in its own frame."""
    length_m = _number(piece, "length")
    along_m: Floats = np.linspace(0.0, length_m, math.ceil(length_m / FINE_STEP_M) + 1)
    shape = next((each for each in piece if each.tag not in ("userData", "include")), piece)
    if shape.tag in ("line", "arc", "spiral"):
        names = {"arc": ("curvature", "curvature"), "spiral": ("curvStart", "curvEnd")}
        first, last = [_number(shape, name) for name in names.get(shape.tag, ())] or (0.0, 0.0)
        middle_m = 0.5 * (along_m[1:] + along_m[:-1])
        heading_rad = middle_m * (first + 0.5 * (last - first) * middle_m / length_m)
        return along_m, np.append(0.0, np.cumsum(np.exp(1j * heading_rad) * np.diff(along_m)))
    u_m: Floats
    v_m: Floats
    if shape.tag == "poly3":  # u is not the distance along it, so it ends before u reaches that.
        v_m = polyval(along_m, [_number(shape, name) for name in "abcd"])
        u_m = np.interp(along_m, curve.distances(along_m, v_m), along_m)
        return along_m, u_m + 1j * np.interp(u_m, along_m, v_m)
    if shape.tag != "paramPoly3":
        raise FileError(
            f"the <geometry> at s = {piece.get('s')} is no line, arc, spiral, poly3 or paramPoly3, "
            "which are the shapes that rig reads."
        )
    p = along_m if shape.get("pRange", "").lower() == "arclength" else along_m / length_m
    u_m, v_m = (polyval(p, [_number(shape, name + axis) for name in "abcd"]) for axis in "UV")
    true_m = curve.distances(u_m, v_m)
    if not abs(true_m[-1] - length_m) <= 0.05 * length_m + MOST_GAP_M:
        raise FileError(
            f"the <paramPoly3> at s = {piece.get('s')} is {true_m[-1]:.4g} m long, but its length "
            f"is given as {length_m:.4g}. Check its pRange."
        )
    return true_m * (length_m / max(true_m[-1], 1e-9)), u_m + 1j * v_m


def _cubics(records: list[Element], start: str, at_m: Floats) -> Floats:
    """Evaluate records of a, b, c and d, each of which holds from its start to the next's."""
    if not records:
        return np.zeros_like(at_m)
    rows = [[_number(record, name) for name in (start, *"abcd")] for record in records]
    table = np.array(sorted(rows, key=lambda row: row[0]))
    from_m, a, b, c, d = table[np.maximum(np.searchsorted(table[:, 0], at_m, "right") - 1, 0)].T
    past_m = np.maximum(at_m - from_m, 0.0)
    values: Floats = a + past_m * (b + past_m * (c + past_m * d))
    return values


def _edges(road: Element, s_m: Floats, notes: list[str]) -> tuple[Floats, Floats]:
    """Return how far the paved lanes reach to the left and to the right of the reference line."""
    sections = sorted(road.findall("lanes/laneSection"), key=lambda each: _number(each, "s"))
    starts_m = [_number(section, "s") for section in sections]
    section_at = np.maximum(np.searchsorted(starts_m, s_m, "right") - 1, 0)
    offset_m = _cubics(road.findall("lanes/laneOffset"), "s", s_m)
    leftmost_m, rightmost_m = np.full_like(s_m, -np.inf), np.full_like(s_m, np.inf)
    paved, unpaved = set(), set()
    for side, outward in (("left", 1.0), ("right", -1.0)):
        lanes: list[Element] = []
        for number, section in enumerate(sections):
            # A section for one side alone leaves the other side's lanes running on.
            if section.get("singleSide") != "true" or section.find(side) is not None:
                lanes, start_m = section.findall(f"{side}/lane"), starts_m[number]
            here = np.flatnonzero(section_at == number)
            inner_m = offset_m[here]
            for lane in sorted(lanes, key=lambda each: abs(_number(each, "id"))):
                widths, borders = lane.findall("width"), lane.findall("border")
                size_m = _cubics(widths or borders, "sOffset", s_m[here] - start_m)
                outer_m = size_m if borders and not widths else inner_m + outward * size_m
                if (kind := lane.get("type", "driving")) in UNPAVED:
                    unpaved.add(kind)
                else:
                    paved.add(kind)
                    leftmost_m[here] = np.max([leftmost_m[here], inner_m, outer_m], axis=0)
                    rightmost_m[here] = np.min([rightmost_m[here], inner_m, outer_m], axis=0)
                inner_m = outer_m
    for at in np.flatnonzero(np.isinf(leftmost_m))[:1]:
        raise FileError(f"it has no lane to drive on at s = {s_m[at]:.0f}. Choose another road.")
    others = f" Those of type {', '.join(sorted(unpaved))} count only between them." * bool(unpaved)
    notes.append(f"The road spans its lanes of type {', '.join(sorted(paved))}.{others}")
    return leftmost_m, -rightmost_m
