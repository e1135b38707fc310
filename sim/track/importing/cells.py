"""The cells and numbers of a table, however a spreadsheet or a script saved it."""

import csv
import re
from typing import NamedTuple

import numpy as np

from sim.formats.text import FileError
from sim.track.curve import Floats
from sim.track.importing.survey import require_few_enough

NUMBER = re.compile(r"[+-]?(?:\d[\d.,]*|[.,]\d+)(?:e[+-]?\d{1,3})?", re.IGNORECASE)
SPREADSHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]|#N/[AV]")
MOST_OTHER_LINES = 1000  # titles and remarks


class TableRow(NamedTuple):
    line: int
    cells: list[str]

    def cell(self, place: int) -> str:
        return self.cells[place] if place < len(self.cells) else ""

    @property
    def is_remark(self) -> bool:
        return self.cells[0].startswith("#") and not SPREADSHEET_ERROR.fullmatch(self.cells[0])


def read_rows(text: str) -> list[TableRow]:
    """Return the rows that are not empty."""
    lines = [(at, line) for at, line in enumerate(text.split("\n"), 1) if line.strip(" \t,;")]
    require_few_enough(len(lines) - MOST_OTHER_LINES)
    delimiter = _delimiter([line for _, line in lines])
    rows = (TableRow(at, _cells(line, delimiter)) for at, line in lines)
    return [row for row in rows if any(row.cells)]


def numbers_in(cells: list[str]) -> int:
    return sum(bool(NUMBER.fullmatch(cell.replace(" ", ""))) for cell in cells)


def read_column(rows: list[TableRow], name: str, place: int, mark: str) -> Floats:
    values, group = [], "," if mark == "." else "."
    grouping = re.compile(rf"(?<=\d)[ '\{group}](?=\d{{3}}(?!\d))")
    for row in rows:
        plain = grouping.sub("", row.cell(place)).replace(mark, ".")
        try:
            values.append(float(plain if NUMBER.fullmatch(plain) else ""))
        except ValueError:
            raise FileError(
                f"line {row.line}: {name} is {row.cell(place)[:30]!r}. It takes a plain number."
            ) from None
    return np.array(values)


def decimal_mark(data: list[TableRow], places: list[int]) -> str:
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
        raise FileError(
            f"line {line} has {cell} and line {other_line} has {other}. Use one decimal mark."
        )
    return next(iter(marks), ".")


def _cells(line: str, delimiter: str) -> list[str]:
    line = re.sub(r"^\s*#\s+", "#", line)
    if delimiter == " ":  # A unit in brackets belongs to the heading before it.
        line = re.sub(r"(?<=\w) (?=[(\[])", "", line)
    try:
        cells = line.split() if delimiter == " " else next(csv.reader([line], delimiter=delimiter))
    except csv.Error:
        cells = [line]
    return [cell.strip(" \t'\"\ufeff\u200b").replace("\u2212", "-") for cell in cells]


def _delimiter(lines: list[str]) -> str:
    """Choose the first that cuts most rows into numbers. A comma may be a decimal mark."""
    filled = [line for line in lines if any(map(str.isdigit, line))]
    sample = filled[:: len(filled) // 40 + 1]
    for delimiter in (";", "\t", "|", ",", " "):
        cut = [_cells(line, delimiter) for line in sample]
        whole = [c for c in cut if numbers_in(c) >= 2 and not any(map(_is_two_numbers, c))]
        if 2 * len(whole) >= len(sample):
            return delimiter
    return ","


def _is_two_numbers(cell: str) -> bool:
    return bool(re.fullmatch(r"-?\d+ +-?\d+", cell))
