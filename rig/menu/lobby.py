"""The menus of a server: its lobby, and the short one that Esc opens in its races."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

from rig.menu import library
from rig.menu.menus import Menus
from rig.menu.pages import Item, Section, Trail, title
from rig.menu.results import MOST_ROWS, Table, results_table
from rig.net.messages import Lobby, Offer
from rig.protocol.drive_config import LoopCommand, ScoredProgress
from rig.protocol.menu_page import MenuEvent, Page, Row
from rig.protocol.settings import Units

READY, LAST_RACE = "Ready", "Last race"


class LobbyState(Protocol):
    offer: Offer
    lobby: Lobby
    vehicle: int  # of those on offer
    is_ready: bool
    last_race: ScoredProgress | None
    news: str  # what the last race meant for the driver's rating

    def choose(self, vehicle: int, is_ready: bool) -> None: ...


class LobbyMenu:
    """What is shown beside the rows follows the cursor: the drivers, the car, or the track."""

    def __init__(
        self, state: LobbyState, units: Units, has_wheel: bool, leave: Callable[[], object]
    ) -> None:
        self._state, self._units, self._has_wheel, self._leave = state, units, has_wheel, leave
        self._trail = Trail(Section("Lobby", self._items))

    def press(self, event: MenuEvent) -> None:
        self._trail.press(event)

    def page(self) -> Page:
        state, (items, cursor) = self._state, self._trail.rows()
        item = items[cursor]
        shows_results = item.label == LAST_RACE and state.last_race
        table, own = results_table(shows_results) if shows_results else _drivers_table(state.lobby)
        return Page(
            title="Lobby",
            rows=tuple(Row(each.label, each.value) for each in items),
            cursor=cursor,
            note=item.note,
            wheel=self._has_wheel,
            results=() if item.preview else table,
            own_result=own,
            verdict=f"{state.news} {state.lobby.status}".strip(),
            preview=item.preview() if item.preview else None,
        )

    def _items(self) -> list[Item]:
        state, offer = self._state, self._state.offer
        entries, track = offer.world.entries, offer.world.track
        entry = entries[state.vehicle]

        def step_car(way: int) -> None:
            state.choose((state.vehicle + way) % len(entries), state.is_ready)

        def step_ready(way: int) -> None:
            state.choose(state.vehicle, not state.is_ready)

        laps = f", over {offer.laps} lap{'s' * (offer.laps > 1)}" * bool(
            offer.laps and track.closed
        )
        tunes = "No tunes are allowed." if offer.stock else "Your saved tune is fitted."
        ready = "Once everyone here is ready, the race starts without waiting for more."
        return [
            *[Item(LAST_RACE, note="The server's result.")] * bool(state.last_race),
            Item(READY, "Yes" if state.is_ready else "No", ready, step_ready),
            Item(
                "Car",
                entry.car.name,
                f"{len(entries)} on offer, with {entry.handling} handling. {tunes}",
                step_car,
                preview=partial(library.car_preview, entry.car, self._units),
            ),
            Item(
                f"{title(offer.mode.id)} at {track.name}",
                note=f"{offer.mode.objective.rstrip('.')}{laps}. The host chooses the races.",
                preview=partial(library.track_preview, track, self._units),
            ),
            Item("Leave", choose=self._leave),
        ]


def _drivers_table(lobby: Lobby) -> tuple[Table, int]:
    rows = [
        (str(number), each.name, title(each.tier), str(each.rating), each.state)
        for number, each in enumerate(lobby.drivers, 1)
    ]
    first = max(lobby.own + 1 - MOST_ROWS, 0)
    return (("", "Driver", "Tier", "Rating", ""), *rows[first:][:MOST_ROWS]), lobby.own - first + 1


class JoinedMenus(Menus):
    """The race goes on behind it, with the car braking and the motor slack."""

    has_left = False

    def _title(self) -> str:
        return "The race goes on"

    def _first_page(self) -> list[Item]:
        seat = Section("Seat and screens", self.seat.items, shows_scene=True)
        leave = "The AI drives your car, and you get it back if you join again in this race."
        return [
            Item("Drive on", note="Until you do, your car brakes.", choose=self._resume),
            Item("Feel", note="The force in the wheel.", opens=Section("Feel", self._feel_items)),
            Item(seat.title, note="The view, the instruments and the units.", opens=seat),
            Item("Leave the server", note=leave, choose=self._leave),
        ]

    def _leave(self) -> None:
        self.has_left = True
        self._order(LoopCommand("quit"))
