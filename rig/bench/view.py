"""The view's own CPU time for a frame, rasterising aside."""

import time
from collections.abc import Callable
from contextlib import closing
from typing import Any
from unittest.mock import patch

import numpy as np
import raylib as rl
from msgspec.structs import replace
from numpy.typing import NDArray

from rig.bench.command import tell
from rig.bench.fake_frames import procession
from rig.bench.figure import Figure, Lengths
from rig.protocol.settings import ViewSettings
from rig.view import gpu, notices, screens
from rig.view.canvas import Canvas
from rig.view.detail import BUDGETS
from rig.view.display import Display
from rig.view.keyboard import Keyboard
from rig.view.outline import outlines
from rig.view.playback import Playback
from rig.view.scene import Scene, prepare
from sim.channels import FRAME_HZ, PHASES
from sim.race.mode import load_mode
from sim.race_setup import start_race
from sim.spec import Entry, WorldSpec
from sim.track.load import load_track
from sim.vehicles.car.spec import load_car

TARGET_MS = 3.0
MODES = {12: "circuit", 32: "custom"}  # by cars; the first has the fuller HUD
_WARM_UP_FRAMES = 120


class Rasteriser:
    """Times the five calls in which a software renderer does a graphics card's work.

    Each mesh is cut to its first triangle, which only makes the benchmark quicker.
    """

    def __init__(self) -> None:
        self.spent_s = 0.0
        draw = rl.rlDrawVertexArray
        self.calls: dict[str, Any] = {
            "rlDrawVertexArray": self._timed(lambda start, _: draw(start, 3)),
            "rlDrawVertexArrayInstanced": self._timed(lambda start, *_: draw(start, 3)),
            "rlClearScreenBuffers": self._timed(rl.rlClearScreenBuffers),
            "rlDrawRenderBatchActive": self._timed(rl.rlDrawRenderBatchActive),
        }
        self.copy = self._timed(gpu.ScreenCopy.take)

    def _timed(self, call: Callable[..., None]) -> Callable[..., None]:
        def timed(*arguments: object) -> None:
            began_s = time.thread_time()
            call(*arguments)
            self.spent_s += time.thread_time() - began_s

        return timed


def measure(lengths: Lengths) -> list[Figure]:
    frames = round(10 * lengths.seconds)
    tell("Drawing.")
    settings = ViewSettings(width=160, height=90, racing_line=True)
    try:
        display = Display(settings, Keyboard(lambda _: True, lambda _: None))
    except gpu.GraphicsError as error:
        return [Figure("view_work_12_cars", None, "ms", TARGET_MS, f"No view: {error}.")]
    rl.SetTargetFPS(0)
    rasteriser, figures = Rasteriser(), []
    with (
        closing(display),
        patch.dict(BUDGETS, {settings.detail: BUDGETS[settings.detail]._replace(shadow_texels=32)}),
        patch.multiple(rl, **rasteriser.calls),
        patch.object(gpu.ScreenCopy, "take", rasteriser.copy),
    ):
        for name, chosen, car_count, weather, limit_ms in (
            ("12_cars", settings, 12, "clear", TARGET_MS),
            ("12_cars_storm", settings, 12, "storm", None),
            ("12_cars_triple", replace(settings, triple=True), 12, "clear", None),
            ("32_cars", settings, 32, "clear", None),
        ):
            own_ms, drawn_ms = 1000 * _costs_s(chosen, car_count, weather, frames, rasteriser)
            method = (
                f"The drawing thread's median CPU time in {frames} frames of a race at high "
                "detail, with its HUD, mirror, racing line and a ghost, and every tyre sliding "
                f"(99th percentile {np.percentile(own_ms, 99):.2f} ms). Left out: "
                f"{np.median(drawn_ms):.2f} ms inside the draw, copy and clear calls of "
                f"{gpu.renderer_name()}, with each mesh cut to one triangle."
            )
            median_ms = float(np.median(own_ms))
            figures.append(Figure(f"view_work_{name}", median_ms, "ms", limit_ms, method))
    return figures


def _costs_s(
    settings: ViewSettings, car_count: int, weather: str, frames: int, rasteriser: Rasteriser
) -> NDArray[np.float64]:
    """Return each frame's CPU seconds in two rows: the view's own, and the rasteriser's."""
    car, chassis = load_car(), list(outlines())
    looks = (replace(car.look, chassis=chassis[n % len(chassis)]) for n in range(car_count))
    entries = tuple(Entry(replace(car, look=look)) for look in looks)
    solo = WorldSpec(entries[:1], load_track(), weather)
    world = replace(
        start_race(solo, load_mode(MODES[car_count]), rivals=car_count - 1), entries=entries
    )
    canvas, playback, costs_s = Canvas(), Playback(), []
    scene = Scene(world, settings, prepare(world, settings), canvas)
    for number in range(_WARM_UP_FRAMES + frames):
        frame = procession(world, number / FRAME_HZ)
        rig, cars = frame.rig, frame.rows
        cars["slip"], cars["phase"] = 3.0, PHASES.index("racing")
        cars["position"], cars["race_time_s"] = np.arange(car_count, 0, -1), 10.0 + rig["time_s"]
        rig["ghost"], rig["ghost_attitude"] = 1, cars["attitude"][1]
        rig["ghost_position_m"] = cars["x_m"][1], cars["y_m"][1], cars["z_m"][1]
        began_s, rasteriser.spent_s = time.thread_time(), 0.0
        playback.add([frame])
        panes = screens.panes(settings, settings.width, settings.height)
        rl.BeginDrawing()
        if moment := playback.advance(1 / FRAME_HZ):
            scene.draw(moment, settings, panes)
        with canvas.over(panes[0].pixels):
            notices.motor(canvas, "live", in_menu=False)
        costs_s.append((time.thread_time() - began_s - rasteriser.spent_s, rasteriser.spent_s))
        rl.EndDrawing()
    return np.array(costs_s[_WARM_UP_FRAMES:]).T
