"""Which rows of a table are its title, header and points, and which columns hold the road."""

import re
from collections import Counter
from typing import NamedTuple

from sim.formats.text import FileError
from sim.track.importing.cells import TableRow, numbers_in
from sim.track.importing.headings import METRES_PER, UNITS, Heading, read_heading, words_of
from sim.track.importing.survey import require_few_enough
from sim.track.spec import MAX_POINTS

CENTRES = (("x", "y"), ("east", "north"), ("lon", "lat"))
EDGES = (("left", "right"), ("inner", "outer"))
BY_POSITION = {2: ("x", "y"), 4: ("x", "y", "right", "left")}
CONE_COLOURS = {"blue", "yellow"}
MOST_COLUMNS = 1000
EXAMPLE = "a header such as x_m,y_m,right_m,left_m or lat,lon,elevation_m,width_m"


class PointTable(NamedTuple):
    rows: list[TableRow]
    columns: dict[str, Heading]  # by role
    unused: list[Heading]


def find_table(rows: list[TableRow], notes: list[str]) -> PointTable:
    if any(len(row.cells) > MOST_COLUMNS for row in rows):
        raise FileError(f"it has more than {MOST_COLUMNS} columns. Give each point a row.")
    counts = [0 if row.is_remark else numbers_in(row.cells) for row in rows]
    usual = Counter(count for count in counts if count >= 2).most_common(1)
    # A row with one bad cell is a point, to be refused by its line. A title has fewer numbers.
    fewest = max(usual[0][0] - 1, 2) if usual else 2
    first = next((at for at, count in enumerate(counts) if count >= fewest), len(rows))
    whole = next((at for at, count in enumerate(counts) if count > fewest), first)
    before = range(max(whole - 50, 0), whole)
    named = next((at for at in reversed(before) if _is_header(rows[at])), None)
    if named is not None:
        first = next((at for at in range(named + 1, len(rows)) if counts[at]), len(rows))
    above, header = rows[:first], None if named is None else rows[named]
    repeated = [row.cells for row in above[named:]] if header else []
    points = [row for row in rows[first:] if not (row.is_remark or row.cells in repeated)]
    while points and _is_footer(points[-1], fewest):
        above.append(points.pop())
    require_few_enough(len(points))
    if len(points) < 3:
        raise FileError(
            f"it has {len(points)} rows of numbers, not 3 to {MAX_POINTS}. "
            f"A centre line has a row for each point, under {EXAMPLE}."
        )
    _refuse_cones(points)
    filled = Counter(tuple(at for at, cell in enumerate(row.cells) if cell) for row in points)
    places = filled.most_common(1)[0][0]
    if named is None:
        headings = _by_position(rows[:first], points[0], places, notes)
    else:
        units = next(filter(_is_units, rows[named + 1 : first]), TableRow(0, []))
        headings = _by_name(rows[named], units, points[0], places)
        not_empty = set().union(*filled)
        headings = [h if h.place in not_empty else h._replace(role="") for h in headings]
        above = [row for row in above if row not in (header, units)]
    if skipped := sorted(row.line for row in above if not row.is_remark):
        notes.append(f"Lines of text are skipped: {_some([str(line) for line in skipped])}.")
    if not (columns := _chosen(headings)):
        raise FileError(f"line {points[0].line}: a column of its coordinates is empty. Fill it.")
    unused = [each for each in headings if each not in columns.values()]
    return PointTable(points, _with_stated_unit(columns, above, notes), unused)


def _some(items: list[str]) -> str:
    return ", ".join(items[:8]) + (f" and {len(items) - 8} more" if len(items) > 8 else "")


def _is_header(row: TableRow) -> bool:
    headings = [read_heading(cell, place) for place, cell in enumerate(row.cells)]
    return numbers_in(row.cells) < 2 and bool(_chosen(headings))


def _is_units(row: TableRow) -> bool:
    """A row under the header in which every cell is a word or two, or one is a known unit."""
    words = [words_of(cell) for cell in row.cells if cell]
    short = len(words) > 1 and all(len(each) <= 2 for each in words) and not row.is_remark
    return short or sum(len(each) == 1 and each[0] in UNITS for each in words) > 1


def _is_footer(row: TableRow, fewest: int) -> bool:
    count = numbers_in(row.cells)
    is_total = set(words_of(row.cells[0])) & {"total", "sum", "mean", "average"}
    return not count or bool(is_total) or (count < fewest and row.cells[0][:1].isalpha())


def _refuse_cones(points: list[TableRow]) -> None:
    words = {
        word for row in points[:2000] for cell in row.cells for word in cell.lower().split("_")
    }
    if words >= CONE_COLOURS:
        raise FileError(
            "this is a map of blue and yellow cones, which rig does not read. Give the track's "
            "centre line, or pair the cones in rows under left_x,left_y,right_x,right_y."
        )


def _by_name(
    header: TableRow, units: TableRow, point: TableRow, places: tuple[int, ...]
) -> list[Heading]:
    if places[-1] >= len(header.cells):
        raise FileError(
            f"line {point.line} has more cells than the header. If commas mark decimals, "
            "separate the cells with semicolons."
        )
    return [
        read_heading(header.cell(at).lstrip("#")[:60] or f"column {at + 1}", at, units.cell(at))
        for at in range(len(header.cells))
        if header.cell(at) or at in places
    ]


def _by_position(
    above: list[TableRow], point: TableRow, places: tuple[int, ...], notes: list[str]
) -> list[Heading]:
    for row in above[-2:]:
        if sum(map(bool, row.cells)) == len(places) and not numbers_in(row.cells):
            raise FileError(
                f"line {row.line}: the headings {_some([repr(c[:30]) for c in row.cells if c])} "
                f"name no pair of coordinates. Use {EXAMPLE}."
            )
    if len(places) not in BY_POSITION:
        raise FileError(
            f"line {point.line} has {len(places)} cells, and no header names them. Add {EXAMPLE}."
        )
    roles = BY_POSITION[len(places)]
    notes.append(f"It has no header, so its columns are taken as {', '.join(roles)}.")
    return [Heading(role, at, role, "", 0) for role, at in zip(roles, places, strict=True)]


def _chosen(headings: list[Heading]) -> dict[str, Heading]:
    """Return the columns that describe the road, or nothing if none says where it lies."""
    best: dict[str, Heading] = {}
    for heading in sorted(headings, key=lambda each: each.doubt):
        best.setdefault(heading.role, heading)

    def first_whole(*groups: tuple[str, ...]) -> tuple[str, ...]:
        whole = [group for group in groups if all(role in best for role in group)]
        return min(whole, key=lambda group: max(best[role].doubt for role in group), default=())

    centre = first_whole(*CENTRES)
    edges = first_whole(*(tuple(f"{s}_{axis}" for s in pair for axis in "xy") for pair in EDGES))
    if edges and centre == ("lon", "lat"):
        centre = ()
    if not (centre or edges):
        return {}
    roles = [*centre, *edges, *first_whole(("z",)), *first_whole(("bank",))]
    if edges and "bank" not in best:
        roles += first_whole(tuple(f"{role[:-1]}z" for role in edges[::2]))
    if not edges:
        sides = [side for side in ("left", "right") if side in best and best[side].doubt < 2]
        whole = first_whole(("width",), ("half_width",))
        roles += first_whole(("left", "right")) or (*sides, *whole)
    return {role: best[role] for role in roles}


def _with_stated_unit(
    columns: dict[str, Heading], above: list[TableRow], notes: list[str]
) -> dict[str, Heading]:
    """Follow a title such as `Units: feet`, in each length whose heading has no unit."""
    for row in above:
        found = re.findall(r"\b(?:units?(?: are)?|in)\W+(?=(\w+))", " ".join(row.cells).lower())
        unit = next((word for word in found if word in METRES_PER and word != "in"), "")
        bare = [r for r, each in columns.items() if not (each.unit or r in ("lat", "lon", "bank"))]
        if unit and bare:
            notes.append(f"Line {row.line} gives the unit of its lengths as {unit}.")
            return columns | {role: columns[role]._replace(unit=unit) for role in bare}
    return columns
