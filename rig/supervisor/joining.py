"""`rig drive --join`: a stay on a server, from its lobby through each race to the way out."""

import json
import sys
import time
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path

import msgspec

from rig.errors import FAILED, UsageError
from rig.log.ghost_lap import load_ghost
from rig.log.reader import LogError
from rig.menu.lobby import JoinedMenus
from rig.menu.pages import sentence
from rig.net.entering import entry_request, preferred_vehicle, within_the_rules
from rig.net.invite import load_invite, remember_invite
from rig.net.keys import driver_key
from rig.net.messages import Lobby, Offer, RaceBegins, Ruled
from rig.net.receipt import decode_receipt, receipt_path, results_of, save_receipt
from rig.protocol.drive_config import DriveConfig, Outcome, ScoredProgress
from rig.protocol.joined import ConnectionEnded, LastTables
from rig.protocol.messages import STOP_SIGNALS
from rig.racing.drive_request import DriveRequest
from rig.racing.options import RaceOptions
from rig.supervisor.kept_window import KeptWindow
from rig.supervisor.launch import run_plan
from rig.supervisor.onlooker import Onlooker
from rig.supervisor.rigs import choose_rigs, steers_by_keys
from rig.supervisor.server_link import ServerLink
from rig.terminal.console import handling
from rig.terminal.summary import summary_lines, summary_object
from rig.text.standings import results_table
from rig.text.times import format_time
from sim.formats.text import FileError

LOOK_EVERY_S = 0.02
_THE_SERVERS = {
    "track": "--track", "laps": "--laps", "handling": "--handling", "weather": "--weather",
    "time_of_day": "--time-of-day", "reverse": "--reverse",
}  # fmt: skip
_NOT_ONLINE = {
    "fast": "--fast", "second_player": "--second-player", "controller": "--controller",
    "vehicle": "--vehicle",
}  # fmt: skip


def join_server(request: DriveRequest, *, as_json: bool) -> int:
    """Return the exit code."""
    for field, option in _NOT_ONLINE.items():
        if getattr(request, field):
            raise UsageError(f"{option} does not go with --join. Leave one of them out.")
    unheeded = [option for field, option in _THE_SERVERS.items() if getattr(request, field)]
    unheeded += ["--mode and the rivals"] * (request.race != RaceOptions())
    if unheeded:
        _say(f"The server chooses the race, so these count for nothing: {', '.join(unheeded)}.")
    with closing(KeptWindow()) as window:
        visit = Visit(request, as_json=as_json, window=window)
        visit.run()
    if as_json:
        print(json.dumps(visit.as_object()))
    return FAILED if visit.failure or visit.outcome.progress.fault else 0


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


class Visit:
    """It is also the state that the lobby shows and changes."""

    def __init__(self, request: DriveRequest, *, as_json: bool, window: KeptWindow) -> None:
        self.offer: Offer
        self.lobby, self.vehicle, self.is_ready = Lobby((), 0, ""), 0, False
        self.last_race: ScoredProgress | None = None
        self.news = self.failure = self._parting = ""
        self.outcome, self.has_quit = Outcome(), False  # of the last race that was driven
        if request.arm and not request.emulate:  # The server would be choosing the moment.
            _say("--arm arms no real motor on a server. Press Enter once you are on the grid.")
            request = replace(request, arm=False)
        self._request, self._as_json, self._window = request, as_json, window
        self._invite = load_invite(request.join or "")
        self._rigs, self._notes = choose_rigs(request)
        self._offers = self._drives = 0
        self._race: RaceBegins | None = None  # while it is on
        self._logs: dict[int, Path] = {}  # by race
        self._races: list[dict[str, object]] = []  # for the JSON
        self._has_left = self._is_over = False
        self._link: ServerLink

    def run(self) -> None:
        request = self._request
        with ExitStack() as stack:
            stack.enter_context(handling(lambda *_: setattr(self, "has_quit", True), *STOP_SIGNALS))
            key = stack.enter_context(driver_key(request.name))
            _say(f"Joining {self._invite.address} as {key.name}.")
            link = ServerLink(self._invite, key, request.spectate)
            self._link = stack.enter_context(closing(link))
            while self._listen():
                if not self._offers:
                    time.sleep(LOOK_EVERY_S)
                elif self._race and self._race.seat:
                    self._drive(self._race)
                else:
                    self._look_on()
        if self.failure or self._parting:
            _say(f"rig: {self.failure}." if self.failure else self._parting)

    @property
    def last_word(self) -> str:
        """How the stay ended, for the menu that follows it."""
        return sentence(self.failure) or f"{self._parting} {self.news}".strip()

    def as_object(self) -> dict[str, object]:
        """As for a drive, of the last race. If that has ended, the results are the server's."""
        log, last = next(reversed(self._logs.values()), None), self.last_race
        progress = self.outcome.progress
        shown = last if last and not self._race else progress
        return summary_object(self.outcome, log) | {
            "results": msgspec.to_builtins(shown.results),
            "mode": shown.mode.id if shown.mode else None,
            "phase": progress.phase,
            "record": None,
            "failure": self.failure or None,
            "server": self._invite.address,
            "races": self._races,
        }

    def choose(self, vehicle: int, is_ready: bool) -> None:
        by_keys = not self._request.autopilot and steers_by_keys(self._rigs[0])
        try:
            asked = entry_request(self._request, self.offer, vehicle, by_keys)
        except FileError as error:
            if self._offers == 1 and not self.lobby.drivers:
                raise
            _say(f"{error} This race is driven without your tune and assists.")
            plain = replace(self._request, tune=("stock",), assists=None)
            asked = entry_request(plain, self.offer, vehicle, by_keys)
        asked, notes = within_the_rules(asked, self.offer)
        for note in notes if is_ready == self.is_ready else ():
            _say(note)
        self.vehicle, self.is_ready = vehicle, is_ready
        self._link.enter(msgspec.structs.replace(asked, ready=is_ready))

    def _listen(self) -> bool:
        """Take the server's news, and return whether to stay."""
        for news in self._link.announcements():
            match news:
                case _ if self._is_over:
                    pass
                case Offer():
                    self._take_offer(news)
                case Lobby():
                    self.lobby = news
                case RaceBegins():
                    self._race, self.news = news, ""
                case LastTables() if self._race:
                    self._take_result(self._race, news)
                case Ruled():
                    self._take_ruling(news)
                case ConnectionEnded(reason, is_failure):
                    self._is_over, self._parting = True, f"{reason}."
                    self.failure = reason if is_failure else self.failure
        return not (self._is_over or self._has_left or self.has_quit)

    def _take_offer(self, offer: Offer) -> None:
        if not self._offers:
            remember_invite(self._invite)
        wanted = self._request.car
        if self._offers and self.offer.world.entries[1:]:  # The last choice in the lobby stands.
            wanted = self.offer.world.entries[self.vehicle].car.name
        self.offer, self._offers, self.is_ready = offer, self._offers + 1, False
        self.vehicle = preferred_vehicle(wanted, offer) or 0
        cars = ", ".join(entry.car.name for entry in offer.world.entries)
        _say(f"Next: {offer.mode.id} at {offer.world.track.name}. On offer: {cars}.")
        self.choose(self.vehicle, is_ready=False)

    def _take_result(self, race: RaceBegins, last: LastTables) -> None:
        assert race.world.race is not None
        mode, results = race.world.race.mode, results_of(race.world, last.data, last.incidents)
        own = race.seat.vehicle if race.seat else 0
        self._race, self.last_race = None, ScoredProgress(results=results, own=own, mode=mode)
        self.lobby = msgspec.structs.replace(self.lobby, status="")
        listed = msgspec.to_builtins(results)
        self._races.append(
            {"mode": mode.id, "track": race.world.track.name, "results": listed, "receipt": None}
        )
        if not (race.seat or self._as_json):
            print("\n".join(["Results:", *results_table(mode.scoring, results)]), flush=True)

    def _take_ruling(self, ruled: Ruled) -> None:
        self.news = ruled.news
        _say(ruled.news)
        if ruled.receipt and self._races and (log := self._logs.get(ruled.race)):
            try:
                save_receipt(decode_receipt(ruled.receipt), receipt_path(log))
            except LogError as error:
                _say(str(error))
            else:
                self._races[-1]["receipt"] = str(receipt_path(log))
                _say(f"Receipt: {receipt_path(log)}")

    def _look_on(self) -> None:
        race, offers = self._race, self._offers

        def goes_on() -> bool:
            return self._listen() and self._race is race and (bool(race) or self._offers == offers)

        onlooker = Onlooker(self._request.presentation, self._rigs[0], self._window, goes_on)
        if race:
            onlooker.watch(race, self._link)
        else:
            onlooker.wait_in_lobby(self)
        self._has_left |= onlooker.wants_to_leave
        self.has_quit |= onlooker.wants_to_quit

    def _drive(self, race: RaceBegins) -> None:
        first, self._drives = self._request, self._drives + 1
        request = first
        if first.log and self._drives > 1:
            request = replace(request, log=first.log.with_stem(f"{first.log.stem}-{self._drives}"))
        plan, notes = self._plan(request, race)
        has_menus = request.presentation.view and not request.autopilot
        menus = JoinedMenus(request, plan, "closed") if has_menus else None
        self.outcome, log = run_plan(request, plan, notes, menus, self._window, self._link)
        if menus:
            self._request = replace(first, presentation=menus.seat.presentation)
        if log:
            self._logs[race.race] = log
        self.failure = self.outcome.failure
        self._listen()
        if self._race is race:  # It goes on without this driver, so these are no results.
            self.outcome.progress = msgspec.structs.replace(self.outcome.progress, phase="aborted")
        if log and not self._as_json:
            print("\n".join(summary_lines(self.outcome, log)), flush=True)
        self._has_left = bool(self.failure or (menus and menus.has_left))
        self.has_quit |= self.outcome.interrupted or (self._race is race and not self._has_left)

    def _plan(self, request: DriveRequest, race: RaceBegins) -> tuple[DriveConfig, list[str]]:
        assert race.world.race is not None
        if self._drives > 1:  # A device may have come or gone, or the feel have been saved.
            self._rigs, self._notes = choose_rigs(request)
        mode, ghost = race.world.race.mode, race.ghost
        notes = [*self._notes, f"{mode.id}: {mode.objective.rstrip('.')}."]
        if request.ghost:
            try:
                ghost = load_ghost(request.ghost, race.world.track)
            except LogError as error:
                notes.append(f"Your ghost is left out. {error}")
        if ghost and ghost is race.ghost:
            notes.append(f"The ghost is {race.ghost_driver}'s {format_time(ghost.time_s)}.")
        plan = DriveConfig(
            world=race.world,
            rigs=self._rigs,
            seat=race.seat,
            ghost=ghost,
            autopilot=request.autopilot,
            arm=request.arm,
            seconds=request.seconds,
            hands_off=request.hands_off,
        )
        return plan, notes
