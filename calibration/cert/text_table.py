"""A table of plain text, which a terminal and a page each lay out in their own way."""

from collections.abc import Container
from typing import NamedTuple


class Row(NamedTuple):
    cells: list[str]
    is_alarming: bool = False


class TextTable(NamedTuple):
    title: str
    headings: list[str]
    rows: list[Row]
    figures: Container[int] = ()  # the columns that hold numbers
    caption: str = ""
