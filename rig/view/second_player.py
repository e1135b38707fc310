"""The second player's half of a split screen."""

from collections.abc import Iterable

from msgspec.structs import replace

from rig.protocol.frame import GATE_STATES, Frame, layout_of
from rig.protocol.messages import Setup
from rig.protocol.settings import CAMERAS, ViewSettings
from rig.view import notices
from rig.view.canvas import BLACK, Canvas
from rig.view.game_hud import Audience
from rig.view.keyboard import SECOND_PLAYER_HELP
from rig.view.playback import Moment, Playback
from rig.view.scene import Scene, prepare
from rig.view.screens import Pane

SECOND = 1


class SecondView:
    """It has a canvas of its own, since a canvas keeps what it drew under each name."""

    def __init__(self, setup: Setup, settings: ViewSettings) -> None:
        self._layout = layout_of(setup.world, setup.players, SECOND)
        self._canvas, self._playback, self._camera = Canvas(), Playback(), settings.camera
        prepared = prepare(setup.world, settings, self._layout.own)
        self._scene = Scene(
            setup.world, settings, prepared, self._canvas, Audience.of(setup, SECOND)
        )
        self._moment: Moment | None = None

    def next_camera(self) -> None:
        self._camera = CAMERAS[(CAMERAS.index(self._camera) + 1) % len(CAMERAS)]

    def advance(self, frames: Iterable[Frame], wall_step_s: float) -> None:
        self._playback.add(frame._replace(layout=self._layout) for frame in frames)
        self._moment = self._playback.advance(wall_step_s)

    def draw_scene(self, settings: ViewSettings, pane: Pane, hud: bool) -> None:
        if self._moment:
            self._scene.draw(self._moment, replace(settings, camera=self._camera), [pane], hud)
        with self._canvas.over(pane.pixels):
            self._canvas.outline(0, 0, self._canvas.width, self._canvas.height, 2, BLACK)

    def draw_notices(
        self, pane: Pane, banner: str, *, in_touch: bool, in_menu: bool, shows_help: bool
    ) -> None:
        if self._moment is None:
            return
        canvas, rig = self._canvas, self._moment.frame.rig
        with canvas.over(pane.pixels):
            if shows_help and not in_menu:
                notices.key_help(canvas, SECOND_PLAYER_HELP)
            if banner:
                notices.banner(canvas, banner, in_menu)
            state = GATE_STATES[rig["gate"]] if in_touch else "unknown"
            notices.motor(canvas, state, in_menu, bool(rig["paused"]), arming_key="]")

    def close(self) -> None:
        self._canvas.close()
