"""Draws the world: the sun's shadow map, then solids, sky and sprites for each view of it."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import raylib as rl
from numpy.typing import ArrayLike, NDArray

from rig.view import bodies, gpu, textures
from rig.view.atmosphere import Atmosphere
from rig.view.cameras import Eye, looking
from rig.view.canvas import Canvas
from rig.view.detail import Budget
from rig.view.effects import SPRITE_VECTORS, Sprites
from rig.view.fleet import INSTANCE_VECTORS, Fleet, Instances, still_instance
from rig.view.ghost import GhostCar
from rig.view.lens import Lens
from rig.view.mesh import VERTEX_LAYOUT, Array, Mesh
from rig.view.models import cabin_of, exterior_of
from rig.view.scenery import Scenery
from rig.view.screens import Pane
from sim.channels import MAX_OBJECTS

_SQUARE = np.array([(-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1)], np.float32)
_SHADOW_REACH_M = 110.0
_SHADOW_DEPTH_M = 250.0
_SPARE_SPRITES = 1536  # for contact shadows, lamps, flames, objects and the racing line
TEXTURE_NAMES = ("noise", "atlas", "shadowMap")
_projection = lru_cache(maxsize=16)(Pane.projection)


class View(NamedTuple):
    pane: Pane
    eye: Eye
    world_to_clip: Array
    own_body: bool  # seen from outside
    own_cabin: bool


def view_through(pane: Pane, eye: Eye, own_body: bool = False, own_cabin: bool = False) -> View:
    world_to_clip = _projection(pane, eye.near_m, eye.zoom) @ eye.world_to_eye()
    return View(pane, eye, world_to_clip, own_body, own_cabin)


def solid(mesh: Mesh, capacity: int = 1) -> gpu.Batch:
    return gpu.Batch(mesh, VERTEX_LAYOUT, INSTANCE_VECTORS, capacity)


class Renderer:
    def __init__(self, scenery: Scenery, budget: Budget, canvas: Canvas) -> None:
        self._scenery = scenery
        self._shadow_texels = budget.shadow_texels
        self._shadow_target, shadow_map = gpu.load_depth_target(max(budget.shadow_texels, 1))
        rl.rlDisableFramebuffer()
        self._textures = (
            gpu.load_texture(textures.noise(), budget.anisotropy),
            gpu.load_texture(textures.atlas(canvas)),
            shadow_map,
        )
        self._solids = gpu.Program("solid.vert", "solid.frag")
        self._depth = gpu.Program("solid.vert", "depth.frag")
        self._sky = gpu.Program("sky.vert", "sky.frag")
        self._sprites = gpu.Program("sprite.vert", "sprite.frag")
        for program in (self._solids, self._depth, self._sky, self._sprites):
            program.name_textures(TEXTURE_NAMES)
            program.use(shadowTexels=budget.shadow_texels, digits=textures.DIGITS_UV)
        self._lens = gpu.Program("sky.vert", "lens.frag")
        self._lens.name_textures((*TEXTURE_NAMES, "picture"))
        rl.rlDisableShader()

        self._land = solid(scenery.mesh)
        self._land.fill(still_instance())
        self._screen = gpu.Batch(_SQUARE, (2,), 1, 1)
        self._marks = gpu.Batch(_SQUARE, (2,), SPRITE_VECTORS, budget.skid_marks)
        capacity = budget.particles + budget.drops + _SPARE_SPRITES
        self._loose = gpu.Batch(_SQUARE, (2,), SPRITE_VECTORS, capacity)
        self._sun_axes = np.eye(3)
        self._car_batches: list[gpu.Batch] = []
        self._objects: list[gpu.Batch] = []
        self._picture = gpu.ScreenCopy(len(TEXTURE_NAMES) + 1)

    def load_atmosphere(self, atmosphere: Atmosphere) -> None:
        self._sun_axes = looking(np.array(atmosphere.to_sun), np.zeros(3)).axes
        for program in (self._solids, self._sky, self._sprites):
            program.use(**atmosphere.uniforms(), beamCount=0)
        rl.rlDisableShader()

    def load_beams(self, beams: dict[str, ArrayLike]) -> None:
        self._solids.use(**beams)
        self._sprites.use(**beams)
        rl.rlDisableShader()

    def load_fleet(self, fleet: Fleet) -> None:
        """Build the vehicles' shapes, in place of any before."""
        for batch in self._car_batches:
            batch.release()
        self._fleet, own, count = fleet, fleet.shapes[fleet.own], len(fleet.shapes)
        self._own_body, self._own_wheels = solid(exterior_of(own)), solid(bodies.wheel(), 4)
        self._bonnet, self._cabin, self._rim = map(solid, cabin_of(own))
        self._ghost = solid(exterior_of(own)), solid(bodies.wheel(), 4)
        self._ghost_opacity = 0.0
        self._wheels = solid(bodies.wheel(), 4 * count)
        self._rivals = [
            (solid(exterior_of(shape), count), np.array([s == shape for s in fleet.shapes]))
            for shape in dict.fromkeys(fleet.shapes[: fleet.own] + fleet.shapes[fleet.own + 1 :])
        ]
        self._car_batches = [self._own_body, self._own_wheels, self._cabin, self._rim, self._bonnet]
        self._car_batches += [*self._ghost, self._wheels, *(batch for batch, _ in self._rivals)]

    def load_cars(self, shown: NDArray[np.bool_], rim: Instances) -> None:
        fleet = self._fleet
        for batch in (self._own_body, self._bonnet, self._cabin):
            batch.fill(fleet.bodies[fleet.own, None])
        self._own_wheels.fill(fleet.wheels[fleet.own])
        self._rim.fill(rim)
        rivals = shown & (np.arange(len(shown)) != fleet.own)
        self._wheels.fill(fleet.wheels[rivals].reshape(-1, INSTANCE_VECTORS, 4))
        for batch, wearers in self._rivals:
            batch.fill(fleet.bodies[wearers & rivals])

    def load_ghost(self, ghost: GhostCar | None) -> None:
        self._ghost_opacity = ghost.opacity if ghost else 0.0
        if ghost:
            self._ghost[0].fill(ghost.body)
            self._ghost[1].fill(ghost.wheels)

    def load_object_shapes(self, meshes: Sequence[Mesh]) -> None:
        self._objects = [solid(mesh, MAX_OBJECTS) for mesh in meshes]

    def load_objects(self, instances: Sequence[Instances]) -> None:
        for batch, each in zip(self._objects, instances, strict=True):
            batch.fill(each)

    def load_marks(self, marks: Sprites) -> None:
        self._marks.fill(marks)

    def load_sprites(self, sprites: Sprites) -> None:
        self._loose.fill(sprites)

    def draw(
        self, views: Sequence[View], focus: Array, time_s: float, lens: Lens | None = None
    ) -> None:
        """Draw views in order. Shadows are kept for the ground around `focus`."""
        rl.rlDrawRenderBatchActive()
        rl.rlDisableBackfaceCulling()
        rl.rlEnableDepthTest()
        gpu.bind_textures(self._textures)
        if self._shadow_texels:
            self._draw_shadows(focus)
        rl.rlEnableScissorTest()
        for view in views:
            rl.rlViewport(*view.pane.pixels)
            rl.rlScissor(*view.pane.pixels)
            rl.rlClearScreenBuffers()
            self._draw_view(view, time_s)
            if lens and not (lens.is_clear or view.pane.mirrored):
                self._draw_through(lens, view, time_s)
        rl.rlDisableScissorTest()
        rl.rlDisableVertexArray()
        rl.rlDisableShader()

    def _draw_shadows(self, focus: Array) -> None:
        # Moving by whole texels keeps the edges of shadows from crawling.
        texel_m = 2 * _SHADOW_REACH_M / self._shadow_texels
        centre = np.round(focus @ self._sun_axes / texel_m) * texel_m
        to_shadow = np.eye(4)
        scale = np.array([[_SHADOW_DEPTH_M], [_SHADOW_REACH_M], [_SHADOW_REACH_M]])
        to_shadow[:3] = (np.column_stack([self._sun_axes.T, -centre]) / scale)[[1, 2, 0]]
        rl.rlEnableFramebuffer(self._shadow_target)
        rl.rlViewport(0, 0, self._shadow_texels, self._shadow_texels)
        rl.rlClearScreenBuffers()
        self._depth.use(worldToClip=to_shadow)
        self._land.draw_ranges(self._scenery.visible(to_shadow, shadows=True))
        self._draw_cars(own=True)
        rl.rlDisableFramebuffer()
        self._solids.use(worldToShadow=to_shadow)

    def _draw_cars(self, own: bool) -> None:
        if own:
            self._own_body.draw()
            self._own_wheels.draw()
        self._wheels.draw()
        for batch in (*(batch for batch, _ in self._rivals), *self._objects):
            batch.draw()

    def _draw_view(self, view: View, time_s: float) -> None:
        to_clip, eye = view.world_to_clip, view.eye.position
        self._solids.use(worldToClip=to_clip, eye=eye, mirrored=view.pane.mirrored)
        # Nearest things first, so that what they hide is never shaded.
        self._draw_on_board(view)
        self._draw_cars(view.own_body)
        self._land.draw_ranges(self._scenery.visible(to_clip))

        rl.rlDisableDepthMask()
        self._sky.use(clipToDirection=_clip_to_direction(to_clip), time=time_s)
        self._screen.draw_ranges([(0, len(_SQUARE))])
        self._sprites.use(worldToClip=to_clip, eye=eye)
        self._marks.draw()
        self._loose.draw()
        rl.rlEnableDepthMask()
        if self._ghost_opacity:
            self._draw_ghost()

    def _draw_on_board(self, view: View) -> None:
        if view.own_cabin:
            self._rim.draw()
            self._cabin.draw()
        if not view.own_body and not view.pane.mirrored:
            self._bonnet.draw()
            self._own_wheels.draw()

    def _draw_through(self, lens: Lens, view: View, time_s: float) -> None:
        """Draw the picture over itself, and then the cabin again, which stays sharp and dry."""
        self._picture.take(view.pane.pixels)
        rl.rlDisableDepthMask()
        self._lens.use(
            pane=view.pane.pixels, time=time_s % 1000, **lens.uniforms(view.world_to_clip)
        )
        self._screen.draw_ranges([(0, len(_SQUARE))])
        rl.rlEnableDepthMask()
        self._solids.use()
        self._draw_on_board(view)

    def _draw_ghost(self) -> None:
        self._solids.use(translucency=1 - self._ghost_opacity)
        # Depth alone first, so that only its nearest skin is blended in.
        for coloured in (False, True):
            rl.rlColorMask(coloured, coloured, coloured, coloured)
            for batch in self._ghost:
                batch.draw()
        self._solids.use(translucency=0)


def _clip_to_direction(to_clip: Array) -> list[float]:
    """Invert the rows for x, y and w. At this size numpy takes several times as long."""
    (a, b, c, _), (d, e, f, _), _, (g, h, i, _) = to_clip.tolist()
    determinant = a * (e * i - f * h) + b * (f * g - d * i) + c * (d * h - e * g)
    adjugate = (
        e * i - f * h, c * h - b * i, b * f - c * e, 0.0,
        f * g - d * i, a * i - c * g, c * d - a * f, 0.0,
        d * h - e * g, b * g - a * h, a * e - b * d, 0.0,
    )  # fmt: skip
    return [each / determinant for each in adjugate] + [0.0] * 4
