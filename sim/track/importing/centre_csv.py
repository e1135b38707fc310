"""A centre line or two edges in a CSV file, read by the names and units of its columns."""

from dataclasses import replace

import numpy as np

from sim.formats.text import FileError
from sim.track import curve
from sim.track.curve import Floats
from sim.track.importing.cells import decimal_mark, read_column, read_rows
from sim.track.importing.gps import projected
from sim.track.importing.header import CENTRES, EDGES, PointTable, find_table
from sim.track.importing.headings import DEGREES_PER, METRES_PER, PERCENT, words_of
from sim.track.importing.survey import Survey
from sim.track.spec import MOST_BANK_DEG

WIDTHS = ("left", "right", "width", "half_width")
ANGLES = {"lat": 90.0, "lon": 360.0, "bank": 90.0}  # the most of each, in degrees
MEANINGS = {"east": "x", "north": "y", "z": "height", "bank": "banking"}
MEANINGS |= {"left": "the width to the left", "right": "the width to the right"}
MEANINGS |= {"width": "the whole width", "half_width": "the width to each side"}


def read_centre_line(text: str) -> Survey:
    notes: list[str] = []
    table = find_table(read_rows(text), notes)
    _check_headings(table)
    mark = decimal_mark(table.rows, [each.place for each in table.columns.values()])
    values = {role: _column(table, role, mark, notes) for role in table.columns}
    _note_columns(table, notes)
    x, y = next(((values[a], values[b]) for a, b in CENTRES if a in values), (None, None))
    sides = next((pair for pair in EDGES if f"{pair[0]}_x" in values), None)
    if x is None or y is None:
        assert sides
        x, y = (0.5 * (values[f"{sides[0]}_{a}"] + values[f"{sides[1]}_{a}"]) for a in "xy")
        notes.append("Its centre line is taken half-way between its edges.")
    survey = Survey(x, y, values.get("z"), bank_deg=values.get("bank"), notes=notes)
    if sides:
        survey = _between_edges(survey, table, values, sides)
    elif widths := _widths(values):
        survey = replace(survey, left_m=widths[0], right_m=widths[1])
    if "lat" in values:
        return projected(survey)
    _check_axes(survey, table)
    return survey


def _check_headings(table: PointTable) -> None:
    columns = table.columns
    for used in columns.values():
        if any(other.text.lower() == used.text.lower() for other in table.unused):
            raise FileError(f"two columns are headed {used.text!r}. Rename or remove one.")
        if used.unit == "in" and any("out" in words_of(other.text) for other in table.unused):
            raise FileError(
                f"{used.text!r} may be in inches, or an inner edge. Head it with inch or inner."
            )
    widths = [role for role in WIDTHS if role in columns]
    if widths in (["left"], ["right"]):
        raise FileError(
            f"{columns[widths[0]].text!r} gives the width to one side only. "
            "Head the other side's column left_m or right_m, or give the whole as width_m."
        )
    # Such a file has the shape of x, y, right, left, so a default width would be a guess.
    if len(columns) == len(table.unused) == 2 and not any(each.unit for each in table.unused):
        cells = [row.cell(each.place) for row in table.rows for each in table.unused]
        wholes = [cell.replace(",", ".").partition(".")[0] for cell in cells]
        if "lat" not in columns and all(w.isdecimal() and 0 < float(w) < 20 for w in wholes):
            first, second = (each.text for each in table.unused)
            raise FileError(
                f"the headings {first!r} and {second!r} are unknown, and may be widths. "
                "If they are, head them right_m and left_m. If not, remove them."
            )
    lengths = [each for role, each in columns.items() if role not in ANGLES]
    others = [e for e in lengths if METRES_PER.get(e.unit, 1.0) != 1.0 and e.role != "z"]
    if others and (bare := [each for each in lengths if not each.unit]):
        raise FileError(
            f"{others[0].text!r} is in {others[0].unit}, and {bare[0].text!r} names no unit. "
            f"Head it {bare[0].text}_m or {bare[0].text}_{others[0].unit}."
        )


def _column(table: PointTable, role: str, mark: str, notes: list[str]) -> Floats:
    """Return a column in metres or degrees."""
    heading = table.columns[role]
    values, unit = read_column(table.rows, role, heading.place, mark), heading.unit
    scales = DEGREES_PER if role in ANGLES else METRES_PER
    if role == "bank" and not unit and values.any():
        unit = "deg" if np.abs(values).max() > np.radians(MOST_BANK_DEG) else "rad"
        notes.append(f"{heading.text!r} names no unit. By the size of its figures it is in {unit}.")
    if role == "bank" and unit in PERCENT:
        values = np.degrees(np.arctan(values / 100.0)).round(6)
    elif unit and unit not in scales:
        raise FileError(
            f"{heading.text!r} is in {unit!r}, which is no unit that it takes. Convert it to "
            f"{'deg or rad' if role in ANGLES else 'm, mm, cm, km, in, ft, yd or mi'}."
        )
    elif unit:
        with np.errstate(over="ignore"):
            values = values * scales[unit]
    if role == "right" and (values < 0.0).all():
        values = -values
        notes.append(f"{heading.text!r} is negative throughout, and is taken without its sign.")
    high = 5000.0 if role in WIDTHS else ANGLES.get(role, 1e4 if role == "z" else 1e8)
    low = 0.0 if role in WIDTHS else -high
    for at in np.flatnonzero((values < low) | (values > high))[:1]:
        raise FileError(
            f"line {table.rows[at].line}: {role} is {table.rows[at].cell(heading.place)[:30]}. "
            f"It takes {low:g} to {high:g} {'deg' if role in ANGLES else 'm'}."
        )
    return values


def _note_columns(table: PointTable, notes: list[str]) -> None:
    renamed = [
        f"{each.text!r} as {MEANINGS.get(role, role)}"
        for role, each in table.columns.items()
        if each.doubt or (role in MEANINGS and role not in each.text.lower())
        or role in ("east", "north", "width")
    ]  # fmt: skip
    if renamed:
        notes.append(f"It reads {', '.join(renamed)}.")
    by_unit: dict[str, list[str]] = {}
    for role, each in table.columns.items():
        if role not in ANGLES and not (each.unit and METRES_PER[each.unit] == 1.0):
            by_unit.setdefault(each.unit, []).append(repr(each.text))
    for unit, names in by_unit.items():
        start = f"Converted from {unit}" if unit else "Taken as metres, since no unit is given"
        notes.append(f"{start}: {', '.join(names)}.")
    if "bank" in table.columns:
        notes.append("Positive banking is taken to raise the left edge.")
    if table.unused:
        notes.append(f"Columns left unused: {', '.join(repr(e.text) for e in table.unused)}.")


def _widths(values: dict[str, Floats]) -> tuple[Floats, Floats] | None:
    """Return the widths to the left and to the right."""
    left_m, right_m = values.get("left"), values.get("right")
    whole_m = 2.0 * values["half_width"] if "half_width" in values else values.get("width")
    if whole_m is None:
        return None if left_m is None or right_m is None else (left_m, right_m)
    if left_m is None:
        left_m = 0.5 * whole_m if right_m is None else whole_m - right_m
    return left_m, whole_m - left_m


def _between_edges(
    survey: Survey, table: PointTable, values: dict[str, Floats], sides: tuple[str, str]
) -> Survey:
    """Measure from each point of the centre line to the edges' points in the same row."""
    ahead_x, ahead_y = np.gradient(survey.x_m), np.gradient(survey.y_m)
    step_m = np.maximum(curve.norm(ahead_x, ahead_y), 1e-9)
    leftward_m, forward_m = {}, {}
    for side in sides:
        out_x, out_y = values[f"{side}_x"] - survey.x_m, values[f"{side}_y"] - survey.y_m
        leftward_m[side] = (out_y * ahead_x - out_x * ahead_y) / step_m
        forward_m[side] = np.abs(out_x * ahead_x + out_y * ahead_y) / step_m
    left, right = sorted(sides, key=lambda side: -float(np.median(leftward_m[side])))
    if left != "left":
        survey.notes.append(f"In the order of its rows, its {left} edge lies on the driver's left.")
    left_m, right_m = leftward_m[left], -leftward_m[right]
    astray = np.maximum(forward_m[left], forward_m[right]) > left_m + right_m
    for at in np.flatnonzero(astray | (np.minimum(left_m, right_m) < -0.01))[:1]:
        raise FileError(
            f"line {table.rows[at].line}: its edges do not lie to either side of its centre line. "
            "Each row takes points that are straight across the road from each other."
        )
    survey = replace(survey, left_m=left_m, right_m=right_m)
    if f"{left}_z" not in values:
        return survey
    slope = (values[f"{left}_z"] - values[f"{right}_z"]) / np.maximum(left_m + right_m, 1e-9)
    survey.notes.append("Its banking is worked out from the heights of its edges.")
    z_m = values.get("z", values[f"{right}_z"] + slope * right_m)
    return replace(survey, z_m=z_m, bank_deg=np.degrees(np.arctan(slope)).round(6))


def _check_axes(survey: Survey, table: PointTable) -> None:
    first, second = (each.text for each in list(table.columns.values())[:2])
    x_m, y_m = survey.x_m, survey.y_m
    if 0.0 < max(np.ptp(x_m), np.ptp(y_m)) < 1.0 and max(abs(x_m[0]), abs(y_m[0])) <= 180.0:
        raise FileError(
            f"{first!r} and {second!r} span less than a metre. If they are degrees, head them lat "
            "and lon. If they have another unit, name it, as in x_km."
        )
    if survey.z_m is not None and np.abs(np.diff(survey.z_m)).sum() > 0.35 * survey.along_m[-1]:
        raise FileError(
            "its heights climb and fall by more than 35 % of its length. Check their unit. If y "
            "is up, as in many games, head that column height and the level ones east and north."
        )
