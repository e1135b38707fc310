"""The menus of one drive: the first page, and what the loop and the next drive make of them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from calibration.profile.schema import ProfileError
from rig.menu.choices import Choices
from rig.menu.customize import customize_items
from rig.menu.designer import Designer
from rig.menu.feel import MenuFeel
from rig.menu.garage import Garage
from rig.menu.invites import invite_items
from rig.menu.pages import Item, Section, Trail
from rig.menu.records import record_items
from rig.menu.results import results_table
from rig.menu.seat import SeatPage
from rig.protocol.drive_config import DriveConfig, LoopCommand, MenuStart, ScoredProgress
from rig.protocol.menu_page import MenuEvent, Page, Row
from rig.racing.drive_request import DriveRequest
from sim.channels import FRAME_HZ
from sim.formats.text import FileError

NEWS_FRAMES = 6 * FRAME_HZ
_DISARMED = "It begins with the motor disarmed."


class Review(NamedTuple):
    """What to show once the drive has ended and its log is closed."""

    kind: Literal["results", "replay", "analysis"]
    request: DriveRequest  # the choices as they stood, for the menu that follows
    path: Path | None = None  # of a record's replay; otherwise it is the last drive's log


class Menus:
    """Nothing here can arm the motor: its orders resume, quit, or change the feel or the tune.

    With `last`, they open on the results of the drive before, from whose review they come back.
    """

    def __init__(
        self,
        request: DriveRequest,
        plan: DriveConfig,
        start: MenuStart,
        news: str = "",
        last: ScoredProgress | None = None,
    ) -> None:
        self.start = start
        self.chosen: DriveRequest | None = None  # the drive to launch once this one has ended
        self.review: Review | None = None
        self.progress = ScoredProgress()
        self.feel = MenuFeel(
            plan.rigs[0].profile.feel, plan.world.entries[plan.players[0]].car.name
        )
        self.seat = SeatPage(request.presentation)
        self._request, self._plan, self._news, self._last = request, plan, news, last
        self._first_detail = self.seat.view.detail
        self._choices = Choices(request, plan.world)
        self._garage = Garage(self._choices, self._tell)
        self._designer = Designer(self._choices, self._tell)
        self._trail: Trail | None = None  # None while the menu is closed
        self._ended = False
        self._message, self._is_warning = "", False
        self._orders: list[LoopCommand] = []

    @property
    def news(self) -> str:
        """The ruling on the last drive's record, while fresh. The window may hide the terminal."""
        return self._news if self._trail is None and self.progress.frames < NEWS_FRAMES else ""

    @property
    def shows_results(self) -> bool:
        return self._trail is not None and self._results is not None

    def take(self, event: MenuEvent) -> list[LoopCommand]:
        """Act on a press, and return what the loop is to be told."""
        self._message, self._is_warning, self._orders = "", False, []
        if event in ("open", "results"):
            self._ended = event == "results"
            self._trail = Trail(Section("", self._first_page, self._choices.car_preview))
        elif self._trail is None or self.chosen or self.review:
            pass
        elif event == "back" and self._trail.is_at_root and self._is_paused:
            self._resume()
        else:
            try:
                self._trail.press(event)
            except (FileError, ProfileError) as error:
                self._message, self._is_warning = str(error), True
        return self._orders

    def page(self) -> Page:
        if (trail := self._trail) is None:
            return Page()
        self._choices.units = self.seat.view.units
        section, (items, cursor) = trail.section, trail.rows()
        item = items[cursor]
        shown = self._results if trail.is_at_root and not item.preview else None
        results, own = results_table(shown) if shown else ((), 0)
        preview = item.preview or section.preview
        return Page(
            title=section.title or self._title(),
            rows=tuple(Row(i.label, i.value, i.opens is not None, i.marked) for i in items),
            cursor=cursor,
            note=self._message or item.note,
            warning=self._is_warning,
            wheel=self._plan.rigs[0].has_wheel or bool(self._plan.rigs[0].emulate),
            results=results,
            own_result=own,
            verdict=self._news if trail.is_at_root and not self.progress.frames else "",
            preview=preview() if preview and not results else None,
            shows_scene=section.shows_scene,
        )

    @property
    def _is_paused(self) -> bool:
        return bool(self.progress.frames) and not self._ended

    @property
    def _results(self) -> ScoredProgress | None:
        return self.progress if self._ended else None if self.progress.frames else self._last

    def _title(self) -> str:
        if results := self._results:
            return "Car totalled" if results.retired else "Results"
        return "Paused" if self.progress.frames else "rig"

    def _first_page(self) -> list[Item]:
        choices = self._choices
        seat = Section("Seat and screens", self.seat.items, shows_scene=True)
        records = Section("Records", partial(record_items, partial(self._review, "replay")))
        online = Section("Race online", partial(invite_items, self._join))
        feel = Section("Feel", self._feel_items)
        return [
            *self._ways_on(),
            *choices.main_items(),
            *self._link("Race", choices.race_items),
            *self._link("Conditions", choices.condition_items),
            *self._garage_link(),
            *self._link("Handling and assists", choices.handling_items),
            Item("Feel", note="The force in the wheel. It is kept in the profile.", opens=feel),
            Item(seat.title, note="The view, the instruments and the units.", opens=seat),
            Item(records.title, opens=records),
            choices.second_player_item(),
            Item(online.title, note="Join a server that you have an invite to.", opens=online),
            Item("Quit", choose=partial(self._order, LoopCommand("quit"))),
        ]

    def _link(self, label: str, items: Callable[[], list[Item]]) -> list[Item]:
        """Return the row for a page of choices, which sums them up; or none, for an empty page."""
        rows = items()
        summary = " · ".join(f"{row.label}: {row.value}" for row in rows if row.value != "Off")
        section = Section(label, items, self._choices.track_preview)
        return [Item(label, note=summary, opens=section)] if rows else []

    def _garage_link(self) -> list[Item]:
        if self._choices.car_preview() is None:
            return []
        section = Section("Garage", self._garage_items, self._choices.car_preview)
        return [Item("Garage", note="Tune the car, paint it, or design your own.", opens=section)]

    def _garage_items(self) -> list[Item]:
        note = "The car must be standing still. Otherwise the set-up waits for a new drive."
        fit = Item("Fit it and drive on", note=note, choose=self._fit)
        choices = self._choices
        look = Section("Customize", partial(customize_items, choices), choices.car_preview)
        return [
            *[fit] * (self._is_paused and choices.is_loaded_car),
            *self._garage.items(),
            Item(look.title, note="Paint, livery, number, wheels and body.", opens=look),
            Item("Designer", note="Make a vehicle of your own.", opens=self._designer.section()),
        ]

    def _ways_on(self) -> list[Item]:
        is_changed = self._choices.changed or self.feel.needs_a_new_drive
        is_changed |= self.seat.view.detail != self._first_detail
        label = "Start the new drive" if is_changed else "Drive again"
        if self._is_paused:
            lost = "Your changes wait for a new drive." if is_changed else ""
            end = "It leads to the results, the replay and the analysis."
            return [
                Item("Resume", note=lost, choose=self._resume),
                *self._next_session_item(),
                Item(label, note=f"{_DISARMED} This drive's log is kept.", choose=self._launch),
                Item("End this drive", note=end, choose=partial(self._review, "results")),
            ]
        drive = self._launch if is_changed or self._ended else self._resume
        if self._results is None:
            return [Item("Drive", note=_DISARMED, choose=drive)]
        page = "Your laps corner by corner, as a page in the browser."
        return [
            Item(label if self._ended else "Drive", note=_DISARMED, choose=drive),
            Item("Replay", note="Follow any car.", choose=partial(self._review, "replay")),
            Item("Analysis", note=page, choose=partial(self._review, "analysis")),
        ]

    def _next_session_item(self) -> list[Item]:
        race, session = self._plan.world.race, self.progress.session
        if race is None or session == "race":
            return []
        following = "qualifying" if session == "practice" and race.qualifying_s else "the race"

        def end_session() -> None:
            self._order(LoopCommand("end-session"))
            self._resume()

        note = f"It ends {session} now. A lap that is under way does not count."
        return [Item(f"Go on to {following}", note=note, choose=end_session)]

    def _feel_items(self) -> list[Item]:
        return self.feel.items(self._choices.car_title, self.progress.feel_changed, self._order)

    def _order(self, order: LoopCommand) -> None:
        self._orders.append(order)

    def _tell(self, message: str) -> None:
        self._message = message

    def _resume(self) -> None:
        self._trail = None
        self._order(LoopCommand("resume"))

    def _fit(self) -> None:
        self._order(LoopCommand(tune=self._choices.car.tune))
        self._resume()

    def _launch(self) -> None:
        self.chosen = replace(self._choices.request(), presentation=self.seat.presentation)
        self._order(LoopCommand("quit"))

    def _join(self, invite: Path) -> None:
        self._launch()
        self.chosen = self.chosen and replace(self.chosen, join=str(invite))

    def _review(
        self, kind: Literal["results", "replay", "analysis"], path: Path | None = None
    ) -> None:
        try:
            request = self._choices.request()
        except FileError:
            request = self._request
        self.review = Review(kind, replace(request, presentation=self.seat.presentation), path)
        self._order(LoopCommand("quit"))
