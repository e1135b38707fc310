"""A car on a turntable, for the menus."""

import math

import numpy as np
import raylib as rl

from rig.protocol.frame import FrameLayout
from rig.view import bodies, gpu
from rig.view.atmosphere import ATMOSPHERES
from rig.view.cameras import looking
from rig.view.fleet import Fleet
from rig.view.mesh import Material, Mesh, join, points, sheet
from rig.view.models import exterior_of
from rig.view.playback import Moment
from rig.view.renderer import TEXTURE_NAMES, solid, view_through
from rig.view.screens import Pane
from rig.view.textures import DIGITS_UV
from sim.frame_tables import ALL_TABLES
from sim.vehicles.parts.spec import VehicleSpec

_TURN_S, _HOVERS_M = 24.0, 0.4
_HALF_HEIGHT = 0.2  # of the picture, at unit distance


class Showroom:
    """It is always day here. Draw it after the scene, whose textures it uses."""

    def __init__(self) -> None:
        self._program = gpu.Program("solid.vert", "solid.frag")
        self._program.name_textures(TEXTURE_NAMES)
        self._program.use(**ATMOSPHERES["clear"].uniforms(), digits=DIGITS_UV)
        rl.rlDisableShader()
        self._car: VehicleSpec | None = None
        self._batches: list[gpu.Batch] = []
        self._reach_m = self._height_m = 1.0

    def draw(self, car: VehicleSpec, pixels: tuple[int, int, int, int], time_s: float) -> None:
        if car != self._car:
            self._load(car)
        angle_rad = 0.7 + math.tau * time_s / _TURN_S
        place = 3.7 * self._reach_m * np.array([math.cos(angle_rad), math.sin(angle_rad), 0.3])
        eye = looking(place, np.array([0, 0, 0.38 * self._height_m]))
        half_width = _HALF_HEIGHT * pixels[2] / max(pixels[3], 1)
        view = view_through(Pane(pixels, 0.0, -half_width, half_width, _HALF_HEIGHT), eye)
        rl.rlViewport(*pixels)
        rl.rlEnableScissorTest()
        rl.rlScissor(*pixels)
        rl.rlColorMask(False, False, False, False)  # Only the depth is cleared.
        rl.rlClearScreenBuffers()
        rl.rlColorMask(True, True, True, True)
        rl.rlEnableDepthTest()
        self._program.use(worldToClip=view.world_to_clip, eye=eye.position)
        for batch in self._batches:
            batch.draw()
        rl.rlDisableScissorTest()
        rl.rlDisableVertexArray()
        rl.rlDisableShader()

    def _load(self, car: VehicleSpec) -> None:
        for batch in self._batches:
            batch.release()
        fleet, frame = Fleet([car]), FrameLayout(ALL_TABLES, 1).blank()
        frame.cars["suspension_m"] = fleet.stance.at_rest_m
        fleet.update(Moment(0.0, 0.0, fleet.stance.centre_m, np.eye(3)[None], frame))
        length_m, width_m, self._height_m = fleet.sizes_m[0].tolist()
        self._car, self._reach_m = car, 0.5 * math.hypot(length_m, width_m, self._height_m)
        table = _turntable(1.05 * self._reach_m)
        table[:, 2] -= _HOVERS_M * (not fleet.stance.shown.any())
        body = solid(join([exterior_of(fleet.shapes[0]), table]))
        wheels = solid(bodies.wheel(), 4)
        body.fill(fleet.bodies)
        wheels.fill(fleet.wheels[0])
        self._batches = [body, wheels]


def _turntable(radius_m: float) -> Mesh:
    angles, radii = np.linspace(0, math.tau, 49)[:, None], radius_m * np.array([0.01, 0.97, 1.0])
    grid = points(radii * np.cos(angles), radii * np.sin(angles), 0.0)
    return sheet(grid, ((0.2, 0.21, 0.23), (0.6, 0.62, 0.66)), Material.MATTE)
