"""WheelCheck's "Step Log 2": how far the rim travelled at each of a rising series of forces."""

import csv
import re

from calibration.profile.curves import deadband_curve
from calibration.profile.importers.result import Imported, number
from calibration.profile.schema import ProfileError

FULL_FORCE = 10000.0
MOVED_DEG = 1.0
LARGEST_DEADBAND = 0.4
HEADER = re.compile(r"(?im)^.*\bdelta[ _]?x[ _]?deg\b.*$")


def recognises(text: str) -> bool:
    return any("force" in line.lower() for line in _headers(text))


def read(name: str, text: str) -> Imported:
    steps = sorted(_steps(name, text))
    moved = [force for force, travel_deg in steps if abs(travel_deg) > MOVED_DEG]
    if not moved:
        raise ProfileError(f"{name}: the rim never moved by {MOVED_DEG:g} degree. Log it again.")
    # A knock may move the rim once at a force too small to, so the next steps must move it too.
    index = next(
        index
        for index in range(len(steps) + 1)
        if all(abs(travel_deg) > MOVED_DEG for _, travel_deg in steps[index : index + 3])
    )
    share = steps[index][0] / FULL_FORCE if index < len(steps) else 1.0
    if index == 0 or share > LARGEST_DEADBAND:
        raise ProfileError(
            f"{name}: the log must start with a still rim that moves by {LARGEST_DEADBAND:.0%} of "
            "full force. Log it again from force 0, hands off, with the gain at 100%."
        )
    return Imported(
        "WheelCheck step log",
        {("wheel", "force_curve"): [list(point) for point in deadband_curve(share)]},
        [f"first movement at {share:.0%} of full force, as a curve that makes up for it"],
        [
            f"the travel at the {len(steps) - index - 1} stronger steps: a motor's speed limit "
            "bends it, so a curve made from it would weaken the middle of the range for nothing"
        ],
    )


def _headers(text: str) -> list[str]:
    return [line for line in text.split("\n") if len(line) < 500 and HEADER.match(line)]


def _steps(name: str, text: str) -> list[tuple[float, float]]:
    lines, header = text.split("\n"), _headers(text)[0]
    separator = max(",;\t|", key=header.count)
    columns = [re.sub("[^a-z]", "", cell.lower()) for cell in _cells(header, separator)]
    if "force" not in columns or "deltaxdeg" not in columns:
        raise ProfileError(f"{name}: the header must name the columns force and deltaXDeg.")
    steps, first = [], lines.index(header) + 1
    for line_number, line in enumerate(lines[first:], first + 1):
        place, cells = f"{name}, line {line_number}", _cells(line[:10_000], separator)
        if not any(cells) or line == header or line.lstrip().startswith("#"):
            continue
        if any(cells[len(columns) :]) or len(cells) <= max(
            map(columns.index, ("force", "deltaxdeg"))
        ):
            raise ProfileError(
                f"{place}: {len(cells)} cells under {len(columns)} headings. Mend the row; if "
                "its decimals have commas, save the file with semicolons between the cells."
            )
        row = dict(zip(columns, cells, strict=False))
        steps.append((_force(row["force"], place), number(row["deltaxdeg"], place, "deltaXDeg")))
    return steps


def _force(cell: str, place: str) -> float:
    # Forces are whole numbers, so a mark before the last three digits groups thousands.
    grouped = re.fullmatch(r"([1-9]\d?)[.,'\s](\d{3})([.,]0+)?", cell)
    force = number(grouped[1] + grouped[2] if grouped else cell, place, "the force")
    if not 0.0 <= force <= FULL_FORCE or force != round(force):
        raise ProfileError(
            f"{place}: the force must be a whole number from 0 to 10000, not {cell}."
        )
    return force


def _cells(line: str, separator: str) -> list[str]:
    row = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in row]
