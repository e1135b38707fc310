"""What a driver sees of a server while not driving: its lobby, or a race. No motor is opened."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager

import msgspec
import numpy as np

from calibration.hardware.selection import RigConfig
from rig.menu.lobby import LobbyMenu, LobbyState
from rig.net.messages import Lobby, RaceBegins
from rig.protocol.drive_config import ScoredProgress
from rig.protocol.frame import RIG_DTYPE, layout_of
from rig.protocol.joined import FromClient, Step, Tables
from rig.protocol.menu_page import MenuEvent
from rig.protocol.messages import Banner, Command, Follow, Key, Keys, NextCamera, Setup
from rig.protocol.settings import Presentation, screen_name
from rig.protocol.sockets import drain, offer
from rig.replay.wheel_remote import WheelRemote
from rig.supervisor.child import Child, Keeper
from rig.supervisor.server_link import ServerLink
from rig.supervisor.watch_replay import REPORT_EVERY_FRAMES, presenting
from rig.terminal.terminal import Terminal
from sim.channels import FRAME_HZ, FRAME_S
from sim.spec import WorldSpec
from sim.track.road import build_road

SPECTATOR_KEYS = "F next car · Q leave"
STANDING_HEIGHT_M = 0.5


class Onlooker:
    """`goes_on` is asked each frame, and also takes the server's news."""

    def __init__(
        self,
        presentation: Presentation,
        rig: RigConfig,
        window: Keeper | None,
        goes_on: Callable[[], bool],
    ) -> None:
        self.wants_to_leave = self.wants_to_quit = False
        view = presentation.view if screen_name() else None
        self._presentation = Presentation(view, presentation.audio)
        self._rig, self._window, self._goes_on = rig, window, goes_on
        self._held: frozenset[Key] = frozenset()
        self._children: dict[str, Child] = {}
        self._terminal: Terminal
        self._remote: WheelRemote | None = None

    def wait_in_lobby(self, state: LobbyState) -> None:
        world, view = state.offer.world, self._presentation.view
        world = msgspec.structs.replace(world, entries=(world.entries[state.vehicle],))
        has_wheel = self._rig.has_wheel or bool(self._rig.emulate)
        menu = LobbyMenu(state, view.units if view else "kmh", has_wheel, self._leave)
        tables, said = _on_the_line(world), None
        with self._showing(world, Presentation(view, None)):
            for count in self._frames():
                events, commands = self._presses()
                for event in events:
                    menu.press(event)
                if "end-session" in commands:
                    state.choose(state.vehicle, not state.is_ready)
                if state.lobby != said:
                    self._say_lobby(state.lobby, said)
                    said = state.lobby
                self._show(count, tables)
                if "view" in self._children and (events or count % REPORT_EVERY_FRAMES == 0):
                    self._children["view"].send(menu.page())

    def watch(self, race: RaceBegins, link: ServerLink) -> None:
        assert race.world.race is not None
        drivers, layout, followed, tables = race.world.race.drivers, layout_of(race.world), 0, b""
        with self._showing(race.world, self._presentation):
            self._terminal.say("You are watching this race. F or E follows the next car; Q leaves.")
            for count in self._frames():
                tables = _newest_tables(link, race.race) or tables
                way = self._following_step(*self._presses())
                if not tables:
                    continue
                message = self._show(count, tables)
                order = layout.decode(message).rule["position"].argsort(kind="stable").tolist()
                followed = order[(order.index(followed) + way) % len(order)]
                if way or count % REPORT_EVERY_FRAMES == 0:
                    self._terminal.watch(followed)
                    self._terminal.follow(ScoredProgress(), ScoredProgress(frame=message))
                    for child in self._children.values():
                        child.send(Follow(followed))
                        child.send(Banner(f"Watching {drivers[followed].name}"))

    @contextmanager
    def _showing(self, world: WorldSpec, presentation: Presentation) -> Iterator[None]:
        setup = Setup(world, "", 0, {}, replay=True, spectating=True, menus=True)
        with ExitStack() as stack:
            self._terminal = terminal = stack.enter_context(Terminal(world, SPECTATOR_KEYS))
            self._children = stack.enter_context(
                presenting(setup, presentation, terminal, self._window)
            )
            if presentation.view:
                self._remote = stack.enter_context(closing(WheelRemote(self._rig)))
            terminal.begin_drive("")
            yield

    def _frames(self) -> Iterator[int]:
        due_s, count = time.monotonic(), 0
        while self._goes_on() and not (self.wants_to_leave or self.wants_to_quit):
            count += 1
            yield count
            for child in self._children.values():
                child.look(FRAME_S)
            due_s = max(due_s + FRAME_S, time.monotonic() - 0.05)
            time.sleep(max(due_s - time.monotonic(), 0.0))

    def _presses(self) -> tuple[list[MenuEvent], list[Command]]:
        """Return what the wheel and both keyboards ask for. The shift keys count as paddles."""
        events = self._remote.next_frame()[0] if self._remote else []
        commands = self._terminal.commands()
        if view := self._children.get("view"):
            events, view.menu_events = events + view.menu_events, []
            for message in filter(None, drain(view.loop_end)):
                keys = msgspec.msgpack.decode(message, type=Keys)
                pressed, self._held = keys.held - self._held, keys.held
                events += [_PADDLES[key] for key in pressed if key in _PADDLES]
                commands += keys.commands
        self.wants_to_quit |= "quit" in commands
        return events, commands

    def _following_step(self, events: list[MenuEvent], commands: list[Command]) -> int:
        self.wants_to_leave |= "menu" in commands
        if "choose" in events and "view" in self._children:
            self._children["view"].send(NextCamera())
        return events.count("down") + commands.count("feel-next") - events.count("up")

    def _show(self, count: int, tables: bytes) -> bytes:
        rig = np.zeros(1, RIG_DTYPE)
        rig["frame"], rig["time_s"] = count, count / FRAME_HZ
        message = rig.tobytes() + tables
        for child in self._children.values():
            offer(child.loop_end, message)
        return message

    def _say_lobby(self, lobby: Lobby, before: Lobby | None) -> None:
        if lobby.drivers and (before is None or lobby.drivers != before.drivers):
            people = (f"{each.name} ({each.tier}, {each.state})" for each in lobby.drivers)
            self._terminal.say(f"In the lobby: {', '.join(people)}.")
        # The window counts down, and the terminal says it once.
        now, earlier = (
            each and each.status.partition(" starts in ")[0] for each in (lobby, before)
        )
        if now and now != earlier:
            self._terminal.say(
                lobby.status + " G says that you are." * lobby.status.endswith("ready.")
            )

    def _leave(self) -> None:
        self.wants_to_leave = True


_PADDLES: dict[Key, MenuEvent] = {"shift-up": "down", "shift-down": "up"}


def _newest_tables(link: ServerLink, race: int) -> bytes:
    """Return the answer to the last frame's asking, and ask again."""
    tables = b""
    for message in filter(None, drain(link.loop_end)):
        news = msgspec.msgpack.decode(message, type=FromClient)
        tables = news.data if isinstance(news, Tables) and news.race == race else tables
    offer(link.loop_end, msgspec.msgpack.encode(Step(race)))
    return tables


def _on_the_line(world: WorldSpec) -> bytes:
    """Return the row of a car that stands at the start, as a backdrop. It needs no solver."""
    road, rows = build_road(world.track), layout_of(world).blank().rows
    at = road.sample_at(0.0)
    yaw_rad = math.atan2(road.y_m[at + 1] - road.y_m[at], road.x_m[at + 1] - road.x_m[at])
    rows["x_m"], rows["y_m"], rows["z_m"] = (
        road.x_m[at],
        road.y_m[at],
        road.z_m[at] + STANDING_HEIGHT_M,
    )
    rows["attitude"], rows["yaw_rad"] = (
        (math.cos(yaw_rad / 2), 0, 0, math.sin(yaw_rad / 2)),
        yaw_rad,
    )
    rows["time_of_day_h"] = world.sky.time_of_day_h
    return rows.tobytes()
