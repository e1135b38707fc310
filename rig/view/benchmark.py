"""The view's own CPU time for a frame: `python -m rig.view.benchmark`, on any screen.

Each mesh is cut to its first triangle and the pictures are tiny, so that every call is still made
but a software renderer has almost nothing to do. Every tyre slides, and the racing line is on.
"""

import time
from unittest.mock import patch

import numpy as np
import raylib as rl
from msgspec.structs import replace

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
from sim.channels import FRAME_HZ
from sim.spec import Entry, WorldSpec
from sim.track.spec import load_track
from sim.vehicle.spec import load_car

_WARM_UP_FRAMES = 120


def measure(settings: ViewSettings, car_count: int, weather: str, frames: int) -> list[float]:
    """Return this thread's CPU seconds for each frame, drawn in a window that is already open."""
    car, chassis = load_car(), list(outlines())
    looks = (replace(car.look, chassis=chassis[n % len(chassis)]) for n in range(car_count))
    entries = tuple(Entry(replace(car, look=look)) for look in looks)
    world = WorldSpec(entries, load_track(), weather)
    canvas, playback, costs_s = Canvas(), Playback(), []
    scene = Scene(world, settings, prepare(world, settings), canvas)
    for number in range(_WARM_UP_FRAMES + frames):
        frame = procession(world, number / FRAME_HZ)
        frame.cars["slip"] = 3.0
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


def main() -> None:
    settings = ViewSettings(width=160, height=90, racing_line=True)
    display = Display(settings, Keyboard(lambda _: True))
    rl.SetTargetFPS(0)
    BUDGETS[settings.detail] = BUDGETS[settings.detail]._replace(shadow_texels=32)
    draw = rl.rlDrawVertexArray
    print(f"renderer: {gpu.renderer_name()}")
    for name, chosen, car_count, weather in (
        ("1 car", settings, 1, "clear"),
        ("12 cars", settings, 12, "clear"),
        ("12 cars, storm", settings, 12, "storm"),
        ("12 cars, triple", replace(settings, triple=True), 12, "clear"),
        ("32 cars", settings, 32, "clear"),
    ):
        with patch.multiple(
            rl,
            rlDrawVertexArray=lambda start, _: draw(start, 3),
            rlDrawVertexArrayInstanced=lambda start, *_: draw(start, 3),
        ):
            costs_s = measure(chosen, car_count, weather, 300)
        median, worst = np.percentile(costs_s, (50, 99)) * 1000
        print(f"{name:16} median {median:.2f} ms, 99th percentile {worst:.2f} ms", flush=True)
    display.close()


if __name__ == "__main__":
    main()
