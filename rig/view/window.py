"""The view's process: `python -m rig.view.window`, as the supervisor starts it."""

import math
import select
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import msgspec
import raylib as rl
from msgspec.structs import asdict, replace

from rig.log.layout import JOINED_KEY
from rig.protocol.frame import GATE_STATES
from rig.protocol.menu_page import MenuPress
from rig.protocol.messages import Listener, Notice, Ready, Unavailable
from rig.protocol.settings import CAMERAS, ViewSettings
from rig.protocol.sockets import Link
from rig.text.standings import CALLS
from rig.view import gpu, notices, screens
from rig.view.cameras import Eye
from rig.view.canvas import BLACK, Canvas
from rig.view.display import Display
from rig.view.game_hud import Audience
from rig.view.gpu import GraphicsError, in_software
from rig.view.keyboard import (
    FIRST_PLAYER_HELP,
    HELP,
    MENU_HELP,
    ONLINE_HELP,
    REPLAY_HELP,
    SPECTATOR_HELP,
    WHEEL_REPLAY_HELP,
    Action,
    Keyboard,
)
from rig.view.menu import draw_menu, picture_pixels
from rig.view.playback import Moment, Playback
from rig.view.scene import Scene, prepare
from rig.view.second_player import SecondView
from rig.view.showroom import Showroom
from sim.vehicles.parts.handling import highest_dial, resolve

_HELP_S = 8.0
_SILENCE_S = 1.0  # after this long without a frame, the last state of the motor is not shown
_LOADING_WAIT_S = 0.02
_LOADING_REDRAW_S = 1.0  # without a frame; drawing oftener would only slow the loading
_LOADING_PATIENCE_S = 20.0  # Much longer, and the drive would start as one without a window.
_BETWEEN_DRIVES_S = 0.05
_SLOW = "The view has no graphics card to draw with, so it will be slow. Try --detail low."
_NO_LINE = f"The racing line is allowed up to handling dial {highest_dial('racing-line'):g}."


class Window:
    """What lasts from one drive to the next: the display, its keyboard and its settings."""

    def __init__(self, settings: ViewSettings) -> None:
        self.settings = self._asked = settings  # Keys change the first, and menus the second.
        self.keyboard = Keyboard(lambda _: False, lambda _: None)
        self.display = Display(settings, self.keyboard)
        self.canvas = Canvas()
        self.has_warned = False  # that it will be slow

    def take_changes(self, asked: ViewSettings) -> None:
        """Take what a menu has changed, and leave alone what the keys have."""
        if asked == self._asked:
            return
        before, now, self._asked = asdict(self._asked), asdict(asked), asked
        self.settings = replace(self.settings, **{k: v for k, v in now.items() if v != before[k]})
        if asked.fullscreen != before["fullscreen"] or (
            asked.fullscreen and asked.triple != before["triple"]
        ):
            self.display.set_fullscreen(asked.fullscreen, asked.triple)

    def await_drive(self, door: socket.socket) -> Link | None:
        """Stay on the screen until the next drive or replay, or until there is none."""
        self.keyboard.connect(lambda _: False, lambda _: None)
        while not select.select([door], [], [], _BETWEEN_DRIVES_S)[0]:
            rl.BeginDrawing()
            rl.ClearBackground(BLACK)
            with self.canvas.over(screens.panes(self.settings, *self.display.size)[0].pixels):
                notices.headline(self.canvas, "One moment…")
            rl.EndDrawing()
        return _next_link(door)


class DriveView:
    """One drive or replay in the window. Given none, it opens one."""

    def __init__(self, link: Link, window: Window | None) -> None:
        self._link = link
        # On another thread, so that meanwhile the window opens and Space works.
        self._prepared = ThreadPoolExecutor(1).submit(
            prepare, link.setup.world, link.setup.view, link.layout.own
        )
        self.window = window or Window(link.setup.view)
        self.window.take_changes(link.setup.view)
        own = link.setup.world.entries[link.layout.own]
        handling = resolve(own.handling, own.dial, own.assists)
        self._allows_line = link.setup.replay or handling.dial <= highest_dial("racing-line")
        self._wants_line = link.setup.view.racing_line or "racing-line" in handling.assists
        self._listener, self._is_ready = Listener(), False
        self._keyboard, self._canvas = self.window.keyboard, self.window.canvas
        self._keyboard.connect(link.answer, lambda event: link.report(MenuPress(event)))
        self._keyboard.has_menus = link.setup.menus
        self._keyboard.is_split = len(link.setup.players) > 1
        self._playback = Playback()
        self._second: SecondView | None = None
        self._showroom: Showroom | None = None
        self._drawn_s = time.monotonic() - _LOADING_REDRAW_S
        self._heard_s = -math.inf
        self._help = None if self.window.settings.hud else False  # None until the driver chooses

    def run(self) -> None:
        link, prepared = self._link, self._prepared
        # A drive starts once the window is ready, and nobody should have to begin it blind.
        if link.restarts:
            self._report_ready()
        began_s = time.monotonic()
        while not link.ended and not prepared.done():
            self._frame(None)
            if time.monotonic() - began_s > _LOADING_PATIENCE_S:
                self._report_ready()
        if not link.ended:
            setup, settings = link.setup, self.window.settings
            scene = Scene(
                setup.world, settings, prepared.result(), self._canvas, Audience.of(setup)
            )
            if self._keyboard.is_split:
                self._second = SecondView(link.setup, self.window.settings)
            self._report_ready()
            while not link.ended:
                self._frame(scene)
        link.close()
        if self._second:
            self._second.close()
        gpu.release_all()
        self._canvas.forget()

    def _report_ready(self) -> None:
        if not self._is_ready:
            self._is_ready = True
            self._link.report(Ready())
            is_slow = in_software() and self.window.settings.detail != "low"
            if is_slow and not (self._link.restarts or self.window.has_warned):
                self.window.has_warned = True
                self._link.report(Notice(_SLOW))
            self._show_line(self._wants_line)

    def _frame(self, scene: Scene | None) -> None:
        frames = self._link.frames(0.0 if scene else _LOADING_WAIT_S)
        self.window.take_changes(self._link.setup.view)
        now_s = time.monotonic()
        if frames:
            self._heard_s = now_s
        self._keyboard.in_touch = now_s - self._heard_s < _SILENCE_S
        if not (scene or frames) and now_s - self._drawn_s < _LOADING_REDRAW_S:
            rl.PollInputEvents()
            self._keyboard.flush()
            return
        self._playback.add(frames)
        moment = self._playback.advance(now_s - self._drawn_s)
        panes = own_panes = screens.panes(self.window.settings, *self.window.display.size)
        if second := self._second:
            second.advance(frames, now_s - self._drawn_s)
            *own_panes, second_pane = screens.split_panes(
                self.window.settings, *self.window.display.size
            )
        self._drawn_s = now_s
        in_menu = self._keyboard.in_menu = bool(self._link.page.rows)

        rl.BeginDrawing()
        if scene and moment:
            settings = self.window.settings
            settings = replace(settings, mirror=False) if in_menu else settings
            hud = settings.hud and not in_menu
            self._tell_the_sound(scene.draw(moment, settings, own_panes, hud))
            if second:
                second.draw_scene(settings, second_pane, hud)
        else:
            rl.ClearBackground(BLACK)
        if in_menu:
            self._draw_menu(panes[0], has_scene=bool(scene and moment))
        with self._canvas.over(own_panes[0].pixels):
            self._draw_notices(moment, loading=not (scene and moment))
        if second:
            second.draw_notices(
                second_pane,
                self._unless_repeated(self._link.second_banner),
                in_touch=self._keyboard.in_touch,
                in_menu=in_menu,
                shows_help=self._shows_help(moment),
            )
        rl.EndDrawing()  # also delivers the keyboard's events

        self._keyboard.flush()
        steps, self._link.camera_steps = self._link.camera_steps, 0
        for _ in range(steps):
            self._act("camera", moment)
        for action in self._keyboard.take_actions():
            self._act(action, moment)

    def _draw_menu(self, pane: screens.Pane, has_scene: bool) -> None:
        canvas, page = self._canvas, self._link.page
        with canvas.over(pane.pixels):
            canvas.kept("menu", page, lambda: draw_menu(canvas, page))
        if has_scene and page.preview and page.preview.car:
            self._showroom = self._showroom or Showroom()
            self._showroom.draw(
                page.preview.car, picture_pixels(canvas, pane.pixels), self._drawn_s
            )

    def _tell_the_sound(self, eye: Eye) -> None:
        x, y, z = eye.position.tolist()
        listener = Listener((x, y, z) if self.window.settings.camera == "trackside" else None)
        if listener != self._listener:
            self._listener = listener
            self._link.report(listener)

    def _draw_notices(self, moment: Moment | None, loading: bool) -> None:
        canvas, link, in_menu = self._canvas, self._link, self._keyboard.in_menu
        if not in_menu:
            self._draw_headline_and_help(moment, loading)
        if banner := self._unless_repeated(link.banner):
            notices.banner(canvas, banner, in_menu)
        if moment and not link.setup.replay:
            state = GATE_STATES[moment.frame.rig["gate"]] if self._keyboard.in_touch else "unknown"
            notices.motor(canvas, state, in_menu, bool(moment.frame.rig["paused"]))

    def _unless_repeated(self, banner: str) -> str:
        """The instruments make the lobby's call themselves."""
        return banner.removesuffix(CALLS["lobby"]).strip() if self.window.settings.hud else banner

    def _draw_headline_and_help(self, moment: Moment | None, loading: bool) -> None:
        canvas, replay = self._canvas, self._link.setup.replay
        if loading:
            notices.headline(canvas, self._link.setup.world.track.name)
        elif moment and moment.frame.rig["countdown_s"]:
            notices.headline(canvas, str(math.ceil(moment.frame.rig["countdown_s"])))
        elif moment and moment.frame.rig["paused"] and not replay:  # A replay's banner says so.
            notices.headline(canvas, "PAUSED: P drives on")
        if self._shows_help(moment):
            plain, with_menus = (REPLAY_HELP, WHEEL_REPLAY_HELP) if replay else (HELP, MENU_HELP)
            usual = with_menus if self._link.setup.menus else plain
            driving = ONLINE_HELP if JOINED_KEY in self._link.setup.metadata else usual
            rows = SPECTATOR_HELP if self._link.setup.spectating else driving
            notices.key_help(canvas, FIRST_PLAYER_HELP if self._second else rows)

    def _shows_help(self, moment: Moment | None) -> bool:
        if moment is None:
            return True
        if moment.frame.rig["paused"] and not (
            moment.frame.rig["countdown_s"] or self._link.setup.replay
        ):
            return True
        return moment.time_s < _HELP_S if self._help is None else self._help

    def _show_line(self, wanted: bool) -> None:
        if wanted and not self._allows_line:
            self._link.report(Notice(_NO_LINE))
        self.window.settings = replace(
            self.window.settings, racing_line=wanted and self._allows_line
        )

    def _act(self, action: Action, moment: Moment | None) -> None:
        settings = self.window.settings
        if action == "camera":
            camera = CAMERAS[(CAMERAS.index(settings.camera) + 1) % len(CAMERAS)]
            self.window.settings = replace(settings, camera=camera)
        elif action == "second-camera":
            if self._second:
                self._second.next_camera()
        elif action == "mirror":
            self.window.settings = replace(settings, mirror=not settings.mirror)
        elif action == "racing-line":
            self._show_line(not settings.racing_line)
        elif action == "fullscreen":
            display = self.window.display
            display.set_fullscreen(not display.is_fullscreen, settings.triple)
        else:
            self._help = not self._shows_help(moment)


def _next_link(door: socket.socket) -> Link | None:
    select.select([door], [], [])
    try:
        message, descriptors, *_ = socket.recv_fds(door, 64, 3)
    except OSError:
        return None
    return Link.from_numbers(*descriptors, *msgspec.msgpack.decode(message)) if message else None


def main() -> None:
    """Given one descriptor alone, it shows each drive that comes through that, in one window."""
    door = socket.socket(fileno=int(sys.argv[1])) if len(sys.argv) == 2 else None
    link, window = _next_link(door) if door else Link.from_arguments(), None
    while link:
        try:
            view = DriveView(link, window)
            view.run()
        except GraphicsError as error:
            link.report(Unavailable(f"No view: {error}."))
            return
        window = view.window
        link = window.await_drive(door) if door else None
    if window:
        window.display.close()


if __name__ == "__main__":
    main()
