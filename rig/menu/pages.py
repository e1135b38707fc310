"""Rows, pages, and the way through them.

A page is a title and a function that lists its rows afresh for every press. To add one, write that
function and put a row that `opens` it on another page.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from rig.protocol.menu_page import MenuEvent, Preview

Value = TypeVar("Value")


class Item(NamedTuple):
    """A row. Its functions may raise FileError or ProfileError, which the driver is then shown."""

    label: str
    value: str = ""
    note: str = ""
    step: Callable[[int], object] | None = None  # given -1 for left and 1 for right
    choose: Callable[[], object] | None = None  # without it, choosing steps to the right
    opens: "Section | None" = None
    closes: bool = False  # choosing it also goes back a page
    marked: bool = False
    preview: Callable[[], Preview | None] | None = None


class Section(NamedTuple):
    title: str
    items: Callable[[], list[Item]]
    preview: Callable[[], Preview | None] | None = None  # for the rows without their own
    shows_scene: bool = False


@dataclass
class _Place:
    section: Section
    cursor: int = 0


class Trail:
    """The pages that are open, one on another, each with its cursor."""

    def __init__(self, root: Section) -> None:
        self._places = [_Place(root)]

    @property
    def section(self) -> Section:
        return self._places[-1].section

    @property
    def is_at_root(self) -> bool:
        return len(self._places) == 1

    def rows(self) -> tuple[list[Item], int]:
        """Return the top page's rows, and which has the cursor."""
        items = self.section.items() + [Item("Back", closes=True)] * (not self.is_at_root)
        return items, min(self._places[-1].cursor, len(items) - 1)

    def press(self, event: MenuEvent) -> None:
        """Going back from the first page only moves to its last row."""
        (items, cursor), place = self.rows(), self._places[-1]
        item = items[cursor]
        if event in ("up", "down"):
            place.cursor = (cursor + (-1 if event == "up" else 1)) % len(items)
        elif event == "back" and self.is_at_root:
            place.cursor = len(items) - 1
        elif event == "back":
            self._places.pop()
        elif event == "choose" and item.opens:
            self._places.append(_Place(item.opens))
        elif event == "choose" and item.choose:
            item.choose()
        elif item.step:
            item.step(-1 if event == "left" else 1)
        if event == "choose" and item.closes:
            self._places.pop()


def confirmed(label: str, note: str, act: Callable[[], object]) -> Item:
    """Return a row that asks before it acts. The cursor starts on No."""
    rows = [Item("No", note=note, closes=True), Item("Yes", note=note, choose=act, closes=True)]
    return Item(label, note=note, opens=Section(f"{label}?", lambda: rows))


def title(name: str) -> str:
    return "ABS" if name == "abs" else name.replace("-", " ").replace("_", " ").capitalize()


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:].rstrip('.')}." if text else ""


def on_or_off(is_on: bool) -> str:
    return "On" if is_on else "Off"


def beside(values: Sequence[Value], now: Value, way: int) -> Value:
    return values[(values.index(now) + way) % len(values)] if now in values else values[0]
