"""A menu as the view is to draw it."""

from typing import Literal

import msgspec
from msgspec.structs import force_setattr

from sim.vehicles.parts.entry import AnyVehicle
from sim.vehicles.parts.spec_types import decoded_vehicle

MenuEvent = Literal["open", "results", "up", "down", "left", "right", "choose", "back"]


class Row(msgspec.Struct, frozen=True):
    label: str
    value: str = ""  # changed by left and right, unless the row opens a page
    opens: bool = False
    marked: bool = False  # the value is not the usual one


class Preview(msgspec.Struct, frozen=True):
    """What is shown beside the rows: a car or a track's map, above some facts."""

    title: str
    facts: tuple[tuple[str, str], ...] = ()
    car: AnyVehicle | None = None
    map_m: tuple[tuple[float, float], ...] = ()  # the centre line, from the start line on

    def __post_init__(self) -> None:
        if isinstance(self.car, dict):
            force_setattr(self, "car", decoded_vehicle(self.car))


class Page(msgspec.Struct, frozen=True, tag=True):
    """One without rows stands for no menu."""

    title: str = ""
    rows: tuple[Row, ...] = ()
    cursor: int = 0
    note: str = ""  # about the row under the cursor
    warning: bool = False  # the note says why something could not be done
    wheel: bool = False  # one is there to work the menu with
    results: tuple[tuple[str, ...], ...] = ()  # a heading, then a row for each car or lap
    own_result: int = 0  # the row to mark; 0 for none
    verdict: str = ""  # a line under the results
    preview: Preview | None = None
    shows_scene: bool = False  # its rows change the picture, so nothing may dim that


class MenuPress(msgspec.Struct, frozen=True, tag=True):
    """For the supervisor: the view sends its keys, and the loop the wheel's and each opening."""

    event: MenuEvent
