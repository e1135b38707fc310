"""A server, one frame at a time: lobby, race, receipt, and round again. It has no socket or clock.

It takes nothing from a driver but controls and the choices of `Enter`, and simulates all the rest.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from pathlib import Path
from typing import NamedTuple

from rig.errors import UsageError, plain_words
from rig.log.catalogue import reserve_log
from rig.log.reader import LogError
from rig.net.controls import ControlQueue, unpack_controls
from rig.net.door import Door, Request, Visitor
from rig.net.hosted_race import HostedRace
from rig.net.keys import ServerKey
from rig.net.ladder import Ladder, RatedDriver
from rig.net.lobby import MOST_GUESTS, Guest, GuestList
from rig.net.messages import BadMessage, Enter, Hello, Lobby, Offer, RaceBegins, Ruled
from rig.net.officiating import course_of, officiate
from rig.net.pages import SNAPSHOT_EVERY_FRAMES
from rig.net.race_log import RaceLog
from rig.net.receipt import Receipt, Unverified, receipt_path, results_of
from rig.net.rotation import PlannedRace
from rig.protocol.drive_config import Result
from rig.protocol.joined import LastTables, Seat, TurnDial, WantState
from rig.text.standings import results_table
from sim.channels import FRAME_HZ
from sim.formats.text import FileError

LOADING_S = 180.0  # A first race compiles the solver on each driver's computer.
LOBBY_NEWS_EVERY_FRAMES = FRAME_HZ // 4
_TROUBLES = (Unverified, FileError, LogError, UsageError, OSError)


class Programme(NamedTuple):
    rotation: Sequence[PlannedRace]
    races: int  # 0 for no end
    log: Path | None = None  # of the first race; later ones are numbered after it


class RaceReport(NamedTuple):
    mode: str
    track: str
    ending: str
    frames: int
    results: tuple[Result, ...]
    log: Path
    receipt: Path | None = None


class Server:
    """Give its `door` the packets that arrive, call `advance` 60 times a second, and send on."""

    def __init__(
        self,
        programme: Programme,
        key: ServerKey,
        ladder: Ladder,
        worker: Executor,
        say: Callable[[str], None],
    ) -> None:
        """`worker` has one thread, for all that is slow: building, writing and verifying."""
        self.door = Door(key, self, say)
        self.reports: list[RaceReport] = []
        self.race: HostedRace | None = None
        self.failure, self.is_closing = "", False
        self._programme, self._key, self._ladder = programme, key, ladder
        self._worker, self._say, self._list = worker, say, GuestList()
        self._by_visitor: dict[Visitor, Guest] = {}
        self._building: Future[HostedRace] | None = None
        self._ruling: Future[Receipt] | None = None
        self._number, self._frames, self._is_stopping = 1, 0, False
        self._now_s = self._loading_until_s = 0.0
        say(f"Race 1: {self._planned.title}.")

    @property
    def _planned(self) -> PlannedRace:
        rotation = self._programme.rotation
        return rotation[(self._number - 1) % len(rotation)]

    def advance(self, now_s: float) -> None:
        self._now_s, self._frames = now_s, self._frames + 1
        self.door.attend(now_s)
        if self.is_closing:
            return
        if self._building:
            self._begin_when_built(self._building)
        elif self._ruling:
            self._go_on_when_ruled(self._ruling)
        elif self.race:
            self._run(self.race)
        elif self._is_stopping:
            self._close("The host has stopped the server")
        elif self._list.starts_in_s(self._planned.seats, now_s) == 0.0:
            self._build()
        if self._frames % LOBBY_NEWS_EVERY_FRAMES == 0 and not self.race:
            self._show_lobby()

    def stop(self) -> None:
        """End in good order. A race that is on keeps its log and receipt, but is not rated."""
        self._is_stopping = True

    def admit(self, visitor: Visitor, hello: Hello) -> None:
        for earlier in [guest for guest in self._list.guests if guest.key == hello.key]:
            self.door.dismiss(earlier.visitor, "this driver has joined again from elsewhere")
        if self.is_closing:
            raise BadMessage("the server is closing")
        has_seat = self.race and any(seat.key == hello.key for seat in self.race.seats)
        if len(self._list.guests) >= MOST_GUESTS and not has_seat:
            raise BadMessage(f"the server is full, with {MOST_GUESTS} people")
        rated = self._rated(hello.key, self._list.free_name(hello.name))
        guest = self._by_visitor[visitor] = Guest(visitor, hello.key, rated, hello.spectates)
        self._list.guests.append(guest)
        self._say(f"{guest.name} has joined ({rated.tier.name}, {rated.rating}).")
        self._offer(guest)
        if self.race:
            self._bring_in(guest, self.race)

    def serve(self, visitor: Visitor, request: Request) -> None:
        guest, race = self._by_visitor[visitor], self.race
        if isinstance(request, Enter):
            if request.race == self._number:
                guest.entry = self._planned.entry_for(request, guest.rated.tier.allowed_assists)
                guest.is_ready = request.ready
            return
        message = unpack_controls(request) if isinstance(request, bytes) else request
        if race is None or guest.vehicle is None or message.race != race.number:
            return
        if isinstance(message, WantState):
            race.seats[guest.vehicle].wants_state = True
        elif isinstance(message, TurnDial):
            race.turn_dial(guest.vehicle, message)
        elif not race.take_controls(guest.vehicle, message):
            self.door.refusals["late or repeated controls"] += 1

    def note_gone(self, visitor: Visitor, reason: str) -> None:
        guest = self._by_visitor.pop(visitor)
        self._list.guests.remove(guest)
        line = f"{guest.name} has left{f': {reason}' * bool(reason)}."
        if self.race and guest.vehicle is not None:
            self.race.seats[guest.vehicle].is_connected = False
            line += " The AI drives until they are back."
        if not self.is_closing:
            self._say(line)

    def _rated(self, key: bytes, name: str) -> RatedDriver:
        try:
            return self._ladder.driver(key.hex(), name)
        except FileError as error:
            self._say(str(error))
            return RatedDriver(key.hex(), name)

    def _offer(self, guest: Guest) -> None:
        planned, assists = self._planned, guest.rated.tier.allowed_assists
        guest.visitor.send(
            Offer(self._number, planned.offered, planned.mode, planned.laps, planned.stock, assists)
        )

    def _show_lobby(self) -> None:
        seats = self._planned.seats
        status = self._list.status(seats, self._now_s)
        status = "The server is setting up the race." if self._building else status
        status = "The server is verifying the race." if self._ruling else status
        table = self._list.table(seats)
        for index, guest in enumerate(self._list.guests):
            if (lobby := Lobby(table, index, status)) != guest.shown:
                guest.shown = lobby
                guest.visitor.send(lobby)

    def _build(self) -> None:
        planned, number = self._planned, self._number
        seated = self._list.seated(planned.seats)
        entries, names = [each.entry for each in seated if each.entry], [g.name for g in seated]
        people = [(guest.key, guest.rated.tier.allowed_assists) for guest in seated]

        def build() -> HostedRace:
            spec = planned.world(entries, names, number - 1)
            path = reserve_log(self._log_path(number), f"server {planned.title}")
            keys = [key for key, _ in people]
            log = RaceLog(path, spec, self._key.fingerprint, keys, self._worker, self._say)
            return HostedRace(number, spec, people, planned.minutes, log)

        self._say(f"Race {number} begins, with {', '.join(names)}.")
        self._building = self._worker.submit(build)

    def _log_path(self, number: int) -> Path | None:
        first = self._programme.log
        return first.with_stem(f"{first.stem}-{number}") if first and number > 1 else first

    def _begin_when_built(self, building: Future[HostedRace]) -> None:
        if not building.done():
            return
        self._building = None
        try:
            self.race = race = building.result()
        except _TROUBLES as error:
            self.failure = plain_words(error).rstrip(".")
            self._close("the server could not start the race")
            return
        self._loading_until_s = self._now_s + LOADING_S
        for seat in race.seats:
            seat.is_connected = False
        for guest in self._list.guests:
            self._bring_in(guest, race)

    def _bring_in(self, guest: Guest, race: HostedRace) -> None:
        """Give a driver their seat, or give it back. Anyone else watches."""
        spec, seat, ghost = race.world.spec, None, None
        for vehicle, own in enumerate(race.seats):
            if own.key == guest.key and not guest.spectates:
                own.is_connected, own.wants_state, own.controls = True, False, ControlQueue()
                guest.vehicle, seat = vehicle, Seat(race.number, vehicle, own.allowed_assists)
        mode = self._planned.mode
        if seat and (mode.network == "ghost" or mode.rule.is_best_lap):
            try:
                ghost = self._ladder.ghost(course_of(spec, seat.vehicle)[0])
            except FileError as error:
                self._say(str(error))
        tables = bytes(race.world.frame_bytes)
        guest.visitor.send(RaceBegins(race.number, spec, tables, seat, *(ghost or ())))

    def _run(self, race: HostedRace) -> None:
        has_loaded = all(seat.wants_state or not seat.is_connected for seat in race.seats)
        if (
            race.world.frame
            or has_loaded
            or self._is_stopping
            or self._now_s > self._loading_until_s
        ):
            for guest in self._list.guests:
                if guest.vehicle is not None and (state := race.wanted_state(guest.vehicle)):
                    guest.visitor.send(state)
            race.step()
        if self._frames % SNAPSHOT_EVERY_FRAMES == 0:
            shared = race.shared_datagrams()
            for guest in tuple(self._list.guests):
                own = [] if guest.vehicle is None else [race.own_datagram(guest.vehicle)]
                self.door.stream_to(guest.visitor, own + shared)
        if race.ending or self._is_stopping:
            self._end(race, race.ending or "stopped")

    def _end(self, race: HostedRace, ending: str) -> None:
        spec, tables, mode = race.world.spec, bytes(race.world.frame_bytes), self._planned.mode
        for guest in self._list.guests:
            guest.visitor.send(LastTables(race.number, tables, race.incidents))
        results = results_of(spec, tables, race.incidents)
        self.reports.append(
            RaceReport(mode.id, spec.track.name, ending, race.world.frame, results, race.log.path)
        )
        self._say(f"Race {race.number}: {ending}.")
        for line in results_table(mode.scoring, results):
            self._say(line)

        def rule() -> Receipt:
            race.log.close()
            return officiate(race.log.path, ending, self._key, self._ladder)

        self.race, self._ruling = None, self._worker.submit(rule)

    def _go_on_when_ruled(self, ruling: Future[Receipt]) -> None:
        if not ruling.done():
            return
        self._ruling, report = None, self.reports[-1]
        try:
            self._publish(ruling.result(), report)
        except _TROUBLES as error:
            self.failure = f"race {self._number} does not count: {plain_words(error).rstrip('.')}"
            self._say(f"{self.failure[0].upper()}{self.failure[1:]}.")
            for guest in self._list.guests:
                guest.visitor.send(Ruled(self._number, b"", "The server could not keep this race."))
        if self._is_stopping or self._number == self._programme.races:
            self._close(
                "The host has stopped the server" if self._is_stopping else "That was the last race"
            )
            return
        self._number += 1
        self._say(f"Race {self._number}: {self._planned.title}.")
        self._list.reopen(self._now_s)
        for guest in self._list.guests:
            self._offer(guest)

    def _publish(self, receipt: Receipt, report: RaceReport) -> None:
        self.reports[-1] = report._replace(receipt=receipt_path(report.log))
        self._say(f"Log: {report.log}")
        self._say(f"Receipt: {receipt_path(report.log)}")
        remarks = {driver.key: driver.remark for driver in receipt.drivers}
        for guest in self._list.guests:
            before, guest.rated = guest.rated, self._rated(guest.key, guest.name)
            news = _rating_news(before, guest.rated, remarks.get(guest.key.hex(), ""))
            guest.visitor.send(Ruled(self._number, receipt.encode(), news))

    def _close(self, reason: str) -> None:
        self.is_closing = True
        self.door.dismiss_all(reason, is_failure=bool(self.failure) and not self.reports)


def _rating_news(before: RatedDriver, after: RatedDriver, remark: str) -> str:
    if after.races == before.races:
        return "The server has verified the race."
    news = (
        f"Your rating is {after.rating} ({after.rating - before.rating:+d}), in {after.tier.name}."
    )
    if lost := [
        name for name in before.tier.allowed_assists if name not in after.tier.allowed_assists
    ]:
        news += f" That tier drives without {' and '.join(lost)}."
    return f"Rated as last: {remark}. {news}" if remark else news
