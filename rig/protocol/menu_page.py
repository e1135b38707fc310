"""A menu as the view is to draw it."""

from typing import Literal

import msgspec

MenuEvent = Literal["open", "results", "up", "down", "left", "right", "choose", "back"]


class Row(msgspec.Struct, frozen=True):
    label: str
    value: str = ""  # a row with a value is changed by left and right


class Page(msgspec.Struct, frozen=True, tag=True):
    """One without rows stands for no menu."""

    title: str = ""
    rows: tuple[Row, ...] = ()
    cursor: int = 0
    note: str = ""  # about the row under the cursor
    warning: bool = False  # the note says why a drive cannot start
    wheel: bool = False  # one is there to work the menu with
    results: tuple[tuple[str, ...], ...] = ()  # a heading, then a row for each car or lap
    own_result: int = 0  # the row to mark; 0 for none


class MenuPress(msgspec.Struct, frozen=True, tag=True):
    """For the supervisor: the view sends its keys, and the loop the wheel's and each opening."""

    event: MenuEvent
