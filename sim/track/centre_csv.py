"""Import of a centre line from a CSV file: x, y, width to the right, width to the left."""

import csv
import re
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from sim.formats.text import FileError, read_text
from sim.track import curve
from sim.track.curve import Floats
from sim.track.spec import MAX_POINTS

COLUMNS = ("x", "y", "right", "left")
NUMBER = re.compile(r"[+-]?(?:\d[\d.,]*|[.,]\d+)(?:e[+-]?\d{1,3})?", re.IGNORECASE)
SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/[AV]")
OTHER_UNITS = {"mm", "cm", "km", "ft", "feet", "yd", "deg", "lat", "lon", "latitude", "longitude"}
FAR_FROM_ORIGIN_M = 2e4  # map coordinates are moved to start at the origin
BRIDGE_HEIGHT_M = 6.5
BRIDGE_RAMP_M = 260.0
END_M = (20.0, 240.0)  # of an open road, for the grid and for stopping: the most holds 32 cars
EXPECTED = "Each row takes x, y, width to the right and width to the left, in metres."

Row = tuple[int, list[str]]  # a line's number and its cells


def read_centre_line(path: Path) -> dict[str, Any]:
    """Return the table that a track file of this centre line would hold."""
    try:
        x_m, y_m, right_m, left_m, z_m = _columns(read_text(path))
    except _Misread as error:
        raise FileError(f"{path}: {error}") from None
    if max(abs(x_m[0]), abs(y_m[0])) > FAR_FROM_ORIGIN_M:
        x_m, y_m = x_m - x_m[0], y_m - y_m[0]
    steps_m = np.diff(curve.distances(x_m, y_m))
    gap_m = float(curve.norm(x_m[-1:] - x_m[0], y_m[-1:] - y_m[0])[0])
    closed = bool(gap_m <= min(3.0 * steps_m.max(), 0.35 * curve.distances(x_m, y_m)[-1]))
    keep = np.concatenate(([True], steps_m > 0.01))
    keep[-1] &= gap_m > 0.01
    x_m, y_m, right_m, left_m = x_m[keep], y_m[keep], right_m[keep], left_m[keep]
    z_m = _bridges(x_m, y_m, closed) if z_m is None else z_m[keep]
    keys = ("x_m", "y_m", "z_m", "right_m", "left_m")
    rows = np.stack((x_m, y_m, z_m, right_m, left_m), axis=1).tolist()
    end_m = float(np.clip(round(0.05 * steps_m.sum()), *END_M))
    return {
        **({} if closed else {"lead_in_m": end_m, "run_out_m": end_m}),
        "version": 1,
        "name": "".join(filter(str.isprintable, path.stem))[:60] or "Imported",
        "closed": closed,
        "shape": "spline",
        "points": [dict(zip(keys, row, strict=True)) for row in rows],
    }


class _Misread(ValueError):
    pass


def _columns(text: str) -> tuple[Floats, Floats, Floats, Floats, Floats | None]:
    lines = text.split("\n")
    if len(lines) > 4 * MAX_POINTS:
        raise _Misread(f"it has more than {MAX_POINTS} points, which is the limit. Thin it out.")
    delimiter = _delimiter(lines)
    rows = [(number, _cells(line, delimiter)) for number, line in enumerate(lines, 1)]
    rows = [(number, cells) for number, cells in rows if any(cells)]
    first = next((at for at, (_, cells) in enumerate(rows) if _numbers_in(cells) >= 2), len(rows))
    header = next((row for row in reversed(rows[:first]) if _named(row[1])), None)
    data = [row for row in rows[first:] if not _is_comment(row, header)]
    while data and not _numbers_in(data[-1][1]):
        data.pop()
    if not 3 <= len(data) <= MAX_POINTS:
        raise _Misread(f"it has {len(data)} rows of numbers, not 3 to {MAX_POINTS}. {EXPECTED}")
    places = _places(header, data)
    mark = _decimal_mark(data, list(places.values()))
    values = {name: _column(data, name, place, mark) for name, place in places.items()}
    return values["x"], values["y"], values["right"], values["left"], values.get("z")


def _cells(line: str, delimiter: str) -> list[str]:
    line = re.sub(r"^\s*#\s+", "#", line)
    try:
        cells = line.split() if delimiter == " " else next(csv.reader([line], delimiter=delimiter))
    except csv.Error:
        cells = [line]
    return [cell.strip(" \t'\"\ufeff\u200b").replace("\u2212", "-") for cell in cells]


def _numbers_in(cells: list[str]) -> int:
    return sum(bool(NUMBER.fullmatch(cell.replace(" ", ""))) for cell in cells)


def _delimiter(lines: list[str]) -> str:
    """Choose the first that cuts most rows into numbers. A comma may be a decimal mark."""
    filled = [line for line in lines if any(map(str.isdigit, line))]
    sample = filled[:: len(filled) // 40 + 1]
    for delimiter in (";", "\t", "|", ",", " "):
        cut = [_cells(line, delimiter) for line in sample]
        whole = [c for c in cut if _numbers_in(c) >= 2 and not any(map(_is_two_numbers, c))]
        if 2 * len(whole) >= len(sample):
            return delimiter
    return ","


def _is_two_numbers(cell: str) -> bool:
    return bool(re.fullmatch(r"-?\d+ +-?\d+", cell))


def _is_comment(row: Row, header: Row | None) -> bool:
    remark = row[1][0].startswith("#") and not SPREADSHEET_ERROR.fullmatch(row[1][0])
    return remark or (header is not None and row[1] == header[1])


def _words(cell: str) -> set[str]:
    return set(re.findall("[a-z]+", re.sub("([a-z])([A-Z])", r"\1 \2", cell).lower()))


def _named(cells: list[str]) -> dict[str, int]:
    """Return the place of each column that a header names, if it names at least two."""
    places: dict[str, int] = {}
    for place, cell in enumerate(cells):
        for name in ("right", "left", "x", "y", "z"):
            if name in _words(cell):
                places.setdefault(name, place)
                break
    return places if len(set(places.values())) >= 2 else {}


def _places(header: Row | None, data: list[Row]) -> dict[str, int]:
    named = _named(header[1]) if header else {}
    for place in named.values():
        if header and _words(header[1][place]) & OTHER_UNITS:
            raise _Misread(f"line {header[0]}: {header[1][place]!r} is not in metres. {EXPECTED}")
    filled = Counter(tuple(at for at, cell in enumerate(cells) if cell) for _, cells in data)
    used = filled.most_common(1)[0][0]
    if header and all(name in named for name in COLUMNS):
        if used[-1] >= len(header[1]):
            raise _Misread(
                f"line {data[0][0]} has more cells than the header. If commas mark decimals, "
                "separate the cells with semicolons."
            )
        return named
    places = dict(zip(COLUMNS, used, strict=False))
    if len(used) != len(COLUMNS) or any(places.get(name) != at for name, at in named.items()):
        raise _Misread(
            f"line {data[0][0]} has {len(used)} cells, and no header names all four. {EXPECTED} "
            "With other columns, add a header such as x_m,y_m,right_m,left_m."
        )
    return places


def _decimal_mark(data: list[Row], places: list[int]) -> str:
    """Tell the decimal mark from the cells in which it cannot be a thousands separator."""
    seen: dict[str, tuple[int, str]] = {}
    possible: dict[str, tuple[int, str]] = {}
    for number, cells in data:
        for cell in (cells[place] for place in places if place < len(cells)):
            mark = max(".,", key=cell.rfind)
            if mark in cell and NUMBER.fullmatch(cell):
                grouped = re.fullmatch(rf"[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+", cell)
                (possible if grouped else seen).setdefault(mark, (number, cell))
    marks = seen or possible
    if len(marks) > 1:
        (line, cell), (other_line, other) = marks.values()
        raise _Misread(
            f"line {line} has {cell} and line {other_line} has {other}. Use one decimal mark."
        )
    return next(iter(marks), ".")


def _column(data: list[Row], name: str, place: int, mark: str) -> Floats:
    values, group = [], "," if mark == "." else "."
    for number, cells in data:
        cell = cells[place] if place < len(cells) else ""
        plain = re.sub(rf"(?<=\d)[ '\{group}](?=\d{{3}}(?!\d))", "", cell).replace(mark, ".")
        try:
            value = float(plain if NUMBER.fullmatch(plain) else "")
        except ValueError:
            raise _Misread(f"line {number}: {name} is {cell[:30]!r}. {EXPECTED}") from None
        low, high = (1.0, 5000.0) if name in ("left", "right") else (-1e8, 1e8)
        if not low <= value <= high:
            raise _Misread(f"line {number}: {name} is {cell}. It takes {low:g} to {high:g} m.")
        values.append(value)
    return np.array(values)


def _bridges(x_m: Floats, y_m: Floats, closed: bool) -> Floats:
    """Return heights that carry the later pass over the earlier wherever a flat track crosses."""
    along_m, z_m = curve.distances(x_m, y_m), np.zeros_like(x_m)
    stride = len(x_m) // 1000 + 1
    x, y, at_m = x_m[::stride], y_m[::stride], along_m[::stride]
    # Two segments cross when each has the other's ends on opposite sides.
    sides = np.diff(x)[:, None] * (y - y[:-1, None]) - np.diff(y)[:, None] * (x - x[:-1, None])
    straddles = (sides[:, :-1] < 0.0) != (sides[:, 1:] < 0.0)
    for under, over in np.argwhere(np.triu(straddles & straddles.T, 2)):
        apart_m = np.abs(along_m - at_m[over])
        if closed:
            apart_m = np.minimum(apart_m, along_m[-1] - apart_m)
        ramp_m = min(BRIDGE_RAMP_M, 0.8 * apart_m[under * stride])
        share = np.clip(1.0 - apart_m / max(ramp_m, 1.0), 0.0, 1.0)
        z_m = np.maximum(z_m, BRIDGE_HEIGHT_M * share * share * (3.0 - 2.0 * share))
    return z_m
