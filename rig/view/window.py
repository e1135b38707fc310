"""The view's process: `python -m rig.view.window`, as the supervisor starts it."""

import math
import time
from concurrent.futures import ThreadPoolExecutor

import raylib as rl
from msgspec.structs import replace

from rig.protocol.frame import GATE_STATES
from rig.protocol.menu_page import MenuPress
from rig.protocol.messages import Listener, Notice, Ready, Unavailable
from rig.protocol.settings import CAMERAS
from rig.protocol.sockets import Link
from rig.view import notices, screens
from rig.view.cameras import Eye
from rig.view.canvas import BLACK, Canvas
from rig.view.display import Display
from rig.view.gpu import GraphicsError, in_software
from rig.view.keyboard import HELP, MENU_HELP, REPLAY_HELP, Action, Keyboard
from rig.view.menu import draw_menu
from rig.view.playback import Moment, Playback
from rig.view.scene import Scene, prepare
from sim.vehicles.car.handling import highest_dial, resolve

_HELP_S = 8.0
_SILENCE_S = 1.0  # after this long without a frame, the last state of the motor is not shown
_LOADING_WAIT_S = 0.02
_LOADING_REDRAW_S = 1.0  # without a frame; drawing oftener would only slow the loading
_LOADING_PATIENCE_S = 20.0  # Much longer, and the drive would start as one without a window.
_SLOW = "The view has no graphics card to draw with, so it will be slow. Try --detail low."
_NO_LINE = f"The racing line is allowed up to handling dial {highest_dial('racing-line'):g}."


class Window:
    def __init__(self, link: Link) -> None:
        self._link, self._settings = link, link.setup.view
        # On another thread, so that meanwhile the window opens and Space works.
        self._prepared = ThreadPoolExecutor(1).submit(
            prepare, link.setup.world, self._settings, link.layout.own
        )
        own = link.setup.world.entries[link.layout.own]
        handling = resolve(own.handling, own.dial, own.assists)
        self._allows_line = link.setup.replay or handling.dial <= highest_dial("racing-line")
        self._wants_line = self._settings.racing_line or "racing-line" in handling.assists
        self._listener, self._is_ready = Listener(), False
        self._keyboard = Keyboard(link.answer, lambda event: link.report(MenuPress(event)))
        self._keyboard.has_menus = link.setup.menus
        self._display = Display(self._settings, self._keyboard)
        self._canvas = Canvas()
        self._playback = Playback()
        self._drawn_s = time.monotonic() - _LOADING_REDRAW_S
        self._heard_s = -math.inf
        self._help = None if self._settings.hud else False  # None until the driver chooses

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
            scene = Scene(link.setup.world, self._settings, prepared.result(), self._canvas)
            self._report_ready()
            while not link.ended:
                self._frame(scene)
        self._display.close()

    def _report_ready(self) -> None:
        if not self._is_ready:
            self._is_ready = True
            self._link.report(Ready())
            if in_software() and self._settings.detail != "low" and not self._link.restarts:
                self._link.report(Notice(_SLOW))
            self._show_line(self._wants_line)

    def _frame(self, scene: Scene | None) -> None:
        frames = self._link.frames(0.0 if scene else _LOADING_WAIT_S)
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
        self._drawn_s = now_s
        panes = screens.panes(self._settings, *self._display.size)
        in_menu = self._keyboard.in_menu = bool(self._link.page.rows)

        rl.BeginDrawing()
        if scene and moment:
            settings = replace(self._settings, mirror=False) if in_menu else self._settings
            self._tell_the_sound(
                scene.draw(moment, settings, panes, hud=settings.hud and not in_menu)
            )
        else:
            rl.ClearBackground(BLACK)
        with self._canvas.over(panes[0].pixels):
            self._draw_notices(moment, loading=not (scene and moment))
        rl.EndDrawing()  # also delivers the keyboard's events

        self._keyboard.flush()
        for action in self._keyboard.take_actions():
            self._act(action, moment)

    def _tell_the_sound(self, eye: Eye) -> None:
        x, y, z = eye.position.tolist()
        listener = Listener((x, y, z) if self._settings.camera == "trackside" else None)
        if listener != self._listener:
            self._listener = listener
            self._link.report(listener)

    def _draw_notices(self, moment: Moment | None, loading: bool) -> None:
        canvas, link, in_menu = self._canvas, self._link, self._keyboard.in_menu
        if in_menu:
            draw_menu(canvas, link.page)
        else:
            self._draw_headline_and_help(moment, loading)
        if link.banner:
            notices.banner(canvas, link.banner, in_menu)
        if moment and not link.setup.replay:
            state = GATE_STATES[moment.frame.rig["gate"]] if self._keyboard.in_touch else "unknown"
            notices.motor(canvas, state, in_menu, bool(moment.frame.rig["paused"]))

    def _draw_headline_and_help(self, moment: Moment | None, loading: bool) -> None:
        canvas, replay = self._canvas, self._link.setup.replay
        if loading:
            notices.headline(canvas, self._link.setup.world.track.name)
        elif moment and moment.frame.rig["countdown_s"]:
            notices.headline(canvas, str(math.ceil(moment.frame.rig["countdown_s"])))
        elif moment and moment.frame.rig["paused"] and not replay:  # A replay's banner says so.
            notices.headline(canvas, "PAUSED: P drives on")
        if self._shows_help(moment):
            driving = MENU_HELP if self._link.setup.menus else HELP
            notices.key_help(canvas, REPLAY_HELP if replay else driving)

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
        self._settings = replace(self._settings, racing_line=wanted and self._allows_line)

    def _act(self, action: Action, moment: Moment | None) -> None:
        settings = self._settings
        if action == "camera":
            camera = CAMERAS[(CAMERAS.index(settings.camera) + 1) % len(CAMERAS)]
            self._settings = replace(settings, camera=camera)
        elif action == "mirror":
            self._settings = replace(settings, mirror=not settings.mirror)
        elif action == "racing-line":
            self._show_line(not settings.racing_line)
        elif action == "fullscreen":
            self._display.toggle_fullscreen(settings.triple)
        else:
            self._help = not self._shows_help(moment)


def main() -> None:
    link = Link.from_arguments()
    try:
        Window(link).run()
    except GraphicsError as error:
        link.report(Unavailable(f"No view: {error}."))


if __name__ == "__main__":
    main()
