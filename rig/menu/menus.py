"""The menus of one drive: their rows, and what choosing one does."""

from functools import partial
from typing import Literal

from rig.menu.choices import Choices, Item, title
from rig.menu.feel import MenuFeel
from rig.menu.results import results_table
from rig.protocol.drive_config import DriveConfig, LoopCommand, MenuStart, ScoredProgress
from rig.protocol.menu_page import MenuEvent, Page, Row
from rig.racing.drive_request import DriveRequest
from sim.channels import FRAME_HZ
from sim.formats.text import FileError

NEWS_FRAMES = 6 * FRAME_HZ
Section = Literal["", "Assists", "Feel"]
_FEEL_NOTES = {
    "strength": "All of the force, for the {car}. The torque cap still holds.",
    "tyre": "The front tyres' pull, which fades as they slide.",
    "yaw": "The cue that the rear is stepping out.",
    "road": "Kerbs and the surface.",
    "slip": "The judder of locked or spinning tyres, and the pulse of ABS.",
    "impact": "Knocks from walls and other cars.",
    "parking": "The weight of the steering at low speed.",
    "soft_lock": "The stop at the car's steering lock.",
    "damping": "Resistance to turning the rim quickly.",
}


class Menus:
    """Nothing here can arm the motor: its orders resume, quit or change the feel."""

    def __init__(
        self, request: DriveRequest, plan: DriveConfig, start: MenuStart, news: str = ""
    ) -> None:
        self.start = start
        self.chosen: DriveRequest | None = None  # the drive to launch once this one has ended
        self.progress = ScoredProgress()
        self.feel = MenuFeel(plan.rigs[0].profile.feel, plan.world.entries[0].car.name)
        self._request, self._plan, self._news = request, plan, news
        self._choices: Choices | None = None  # None while the menu is closed
        self._ended = False
        self._section: Section = ""
        self._cursors: dict[Section, int] = {}
        self._trouble = ""
        self._orders: list[LoopCommand] = []

    @property
    def news(self) -> str:
        """The ruling on the last drive's record, while fresh. The window may hide the terminal."""
        return self._news if self.progress.frames < NEWS_FRAMES else ""

    def take(self, event: MenuEvent) -> list[LoopCommand]:
        """Act on a press, and return what the loop is to be told."""
        self._trouble, self._orders = "", []
        if event in ("open", "results"):
            self._ended = event == "results"
            self._choices = Choices(self._request, self._plan.world)
            self._section, self._cursors = "", {}
        elif self._choices and not self.chosen:
            self._press(event, self._items(self._choices))
        return self._orders

    def page(self) -> Page:
        if self._choices is None:
            return Page()
        items = self._items(self._choices)
        results, own = results_table(self.progress) if self._ended else ((), 0)
        return Page(
            title=self._section or self._title(),
            rows=tuple(Row(item.label, item.value) for item in items),
            cursor=self._cursor,
            note=self._trouble or items[self._cursor].note,
            warning=bool(self._trouble),
            wheel=self._plan.rigs[0].has_wheel,
            results=results,
            own_result=own,
        )

    @property
    def _cursor(self) -> int:
        return self._cursors.get(self._section, 0)

    def _title(self) -> str:
        if self._ended:
            return "Car totalled" if self.progress.retired else "Results"
        return "Paused" if self.progress.frames else "rig"

    def _press(self, event: MenuEvent, items: list[Item]) -> None:
        item = items[self._cursor]
        if event in ("up", "down"):
            self._cursors[self._section] = (self._cursor + (-1 if event == "up" else 1)) % len(
                items
            )
        elif event == "choose" or (event in ("left", "right") and item.value):
            item.act(-1 if event == "left" else 1)
        elif event == "back" and self._section:
            self._section = ""
        elif event == "back" and self.progress.frames and not self._ended:
            self._resume()
        elif event == "back":
            self._cursors[""] = len(items) - 1

    def _items(self, choices: Choices) -> list[Item]:
        if self._section:
            is_feel = self._section == "Feel"
            rows = self._feel_items(choices.car_title) if is_feel else choices.assists()
            return [*rows, Item("Back", lambda _: self._enter(""))]
        return [
            *self._ways_on(choices),
            *choices.items(),
            Item(
                "Assists", lambda _: self._enter("Assists"), note="Those that the handling allows."
            ),
            Item("Feel", lambda _: self._enter("Feel"), note="Kept in the profile."),
            Item("Quit", lambda _: self._orders.append(LoopCommand("quit"))),
        ]

    def _ways_on(self, choices: Choices) -> list[Item]:
        note = "It begins with the motor disarmed."

        def launch(_: int) -> None:
            self._launch(choices)

        if not self.progress.frames:
            return [
                Item("Drive", launch if choices.changed else lambda _: self._resume(), "", note)
            ]
        label = "Start the new drive" if choices.changed else "Drive again"
        again = Item(label, launch, "", f"{note} This drive's log is kept.")
        lost = "Changes other than the feel need a new drive." if choices.changed else ""
        return (
            [again] if self._ended else [Item("Resume", lambda _: self._resume(), "", lost), again]
        )

    def _feel_items(self, car: str) -> list[Item]:
        return [
            Item(
                title(name),
                partial(self._step_feel, car, name),
                f"{value:.0%}",
                _FEEL_NOTES[name].format(car=car),
            )
            for name, value in self.feel.values(car, self.progress.feel_changed).items()
        ]

    def _step_feel(self, car: str, name: str, way: int) -> None:
        if self.feel.is_in_use(car, name):
            self._orders.append(LoopCommand("feel-up" if way > 0 else "feel-down", name))
        else:
            self.feel.step(car, name, way)

    def _enter(self, section: Section) -> None:
        self._section = section
        self._cursors = {"": self._cursors.get("", 0)}

    def _resume(self) -> None:
        self._choices = None
        self._orders.append(LoopCommand("resume"))

    def _launch(self, choices: Choices) -> None:
        try:
            self.chosen = choices.request()
        except FileError as error:
            self._trouble = str(error)
        else:
            self._orders.append(LoopCommand("quit"))
