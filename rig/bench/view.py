"""The view's own CPU time for a frame.

Each mesh is cut to its first triangle and the pictures are tiny, so that every call is still made
but a software renderer has almost nothing to do. Every tyre slides, and the racing line is on.
"""

import time
from contextlib import closing
from unittest.mock import patch

import numpy as np
import raylib as rl
from msgspec.structs import replace

from rig.bench.command import tell
from rig.bench.figure import Figure, Lengths
from rig.view import gpu, notices, screens
from rig.view.bodies import outlines
from rig.view.canvas import Canvas
from rig.view.detail import BUDGETS
from rig.view.display import Display
from rig.view.keyboard import Keyboard
from rig.view.playback import Playback
from rig.view.procession import procession
from rig.view.scene import Scene, prepare
from rig.view.settings import ViewSettings
from sim.channels import FRAME_HZ, PHASES
from sim.race.mode import load_mode
from sim.race.start import start_race
from sim.spec import Entry, WorldSpec
from sim.track.spec import load_track
from sim.vehicle.spec import load_car

TARGET_MS = 4.0
MODES = {12: "circuit", 32: "custom"}  # by cars; the first has the fuller HUD
_WARM_UP_FRAMES = 120


def measure(lengths: Lengths) -> list[Figure]:
    frames = round(10 * lengths.seconds)
    tell("Drawing.")
    settings = ViewSettings(width=160, height=90, racing_line=True)
    try:
        display = Display(settings, Keyboard(lambda _: True))
    except gpu.GraphicsError as error:
        return [Figure("view_work_12_cars", None, "ms", TARGET_MS, f"No view: {error}.")]
    rl.SetTargetFPS(0)
    draw, figures = rl.rlDrawVertexArray, []
    with (
        closing(display),
        patch.dict(BUDGETS, {settings.detail: BUDGETS[settings.detail]._replace(shadow_texels=32)}),
        patch.multiple(
            rl,
            rlDrawVertexArray=lambda start, _: draw(start, 3),
            rlDrawVertexArrayInstanced=lambda start, *_: draw(start, 3),
        ),
    ):
        for name, chosen, car_count, weather, limit_ms in (
            ("12_cars", settings, 12, "clear", TARGET_MS),
            ("12_cars_storm", settings, 12, "storm", None),
            ("12_cars_triple", replace(settings, triple=True), 12, "clear", None),
            ("32_cars", settings, 32, "clear", None),
        ):
            costs_s = _costs_s(chosen, car_count, weather, frames)
            median_ms, high_ms = (1000 * np.percentile(costs_s, (50, 99))).tolist()
            method = (
                f"The drawing thread's median CPU time in {frames} frames of a race at high "
                "detail, with its HUD, mirror, racing line and a ghost, and every tyre sliding. "
                "Each mesh is cut to one triangle, which leaves rasterising out; the calls into "
                f"{gpu.renderer_name()} count. 99th percentile {high_ms:.2f} ms."
            )
            figures.append(Figure(f"view_work_{name}", median_ms, "ms", limit_ms, method))
    return figures


def _costs_s(settings: ViewSettings, car_count: int, weather: str, frames: int) -> list[float]:
    """Return this thread's CPU seconds for each frame, drawn in a window that is already open."""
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
        rig, cars, _ = frame
        cars["slip"], cars["phase"] = 3.0, PHASES.index("racing")
        cars["position"], cars["race_time_s"] = np.arange(car_count, 0, -1), 10.0 + rig["time_s"]
        rig["ghost"], rig["ghost_attitude"] = 1, cars["attitude"][1]
        rig["ghost_position_m"] = cars["x_m"][1], cars["y_m"][1], cars["z_m"][1]
        began_s = time.thread_time()
        playback.add([frame])
        panes = screens.panes(settings, settings.width, settings.height)
        rl.BeginDrawing()
        if moment := playback.advance(1 / FRAME_HZ):
            scene.draw(moment, settings, panes)
        with canvas.over(panes[0].pixels):
            notices.motor(canvas, "live", in_menu=False)
        costs_s.append(time.thread_time() - began_s)
        rl.EndDrawing()
    return costs_s[_WARM_UP_FRAMES:]
