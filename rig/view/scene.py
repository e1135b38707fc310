"""One drive's world on screen: turns a moment into views, effects and instruments."""

from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rig.protocol.settings import ViewSettings
from rig.view import screens
from rig.view.atmosphere import ChangingAtmosphere
from rig.view.cameras import Cameras, Eye
from rig.view.canvas import BLACK, Canvas
from rig.view.detail import BUDGETS
from rig.view.effects import Effects, Sprites
from rig.view.fire import Fire
from rig.view.fleet import Fleet, Level
from rig.view.game_hud import Audience
from rig.view.ghost import ghost_of
from rig.view.guide import Guide
from rig.view.hud import Hud
from rig.view.jets import Jets
from rig.view.lamps import Lamps
from rig.view.lens import Lens
from rig.view.mesh import Array
from rig.view.playback import Moment
from rig.view.race_hud import RaceHud
from rig.view.renderer import Renderer, View, view_through
from rig.view.scenery import Scenery, build_scenery
from rig.view.splits import Splits
from sim.spec import WorldSpec
from sim.track.line import racing_line
from sim.track.road import build_road
from sim.track.spec import TrackSpec

if TYPE_CHECKING:
    from rig.view.objects import Objects

_SHADOW_LEAD_M = 55.0  # shadows matter most ahead of the car


class Prepared(NamedTuple):
    scenery: Scenery
    guide: Guide
    own: int  # the vehicle that is followed


def prepare(world: WorldSpec, settings: ViewSettings, own: int = 0) -> Prepared:
    """Do the slow part of making a scene. It needs no window, so any thread can."""
    scenery = _scenery(world.track, BUDGETS[settings.detail].trees_per_km)
    return Prepared(scenery, Guide(world, own), own)


@lru_cache(maxsize=1)  # The next drive is most often on the same track.
def _scenery(track: TrackSpec, trees_per_km: int) -> Scenery:
    return build_scenery(track, build_road(track), racing_line(track).offset_m, trees_per_km)


class Scene:
    def __init__(
        self,
        world: WorldSpec,
        settings: ViewSettings,
        prepared: Prepared,
        canvas: Canvas,
        audience: Audience | None = None,
    ) -> None:
        self._world, self._road = world, build_road(world.track)
        self._canvas, self._budget = canvas, BUDGETS[settings.detail]
        self._atmosphere = ChangingAtmosphere(world)
        self._renderer = Renderer(prepared.scenery, self._budget, canvas)
        self._guide, self._player = prepared.guide, prepared.own
        self._audience = audience or Audience()
        self._race_hud = world.race and RaceHud(world, world.race, canvas, self._audience)
        self._splits = Splits(len(world.entries), world.track.sectors)
        self._objects: Objects | None = None
        if world.race and world.race.mode.games:
            from rig.view import objects

            self._objects = objects.Objects(world, world.race)
            self._renderer.load_object_shapes(self._objects.meshes)
        self._follow(prepared.own)

    def _follow(self, own: int) -> None:
        self._fleet = Fleet([entry.car for entry in self._world.entries], own)
        self._cameras = Cameras(self._road, self._fleet)
        self._effects = Effects(self._fleet, self._atmosphere.now, self._budget)
        burns_fuel = np.array([entry.car.tank_kg > 0 for entry in self._world.entries])
        self._fire = Fire(self._fleet, self._effects.particles, burns_fuel)
        self._lamps = Lamps(self._fleet, self._budget.beams)
        self._jets = Jets(self._fleet)
        self._renderer.load_fleet(self._fleet)
        self._hud = Hud(
            self._world, self._road, own, self._splits, own == self._player, self._audience.worded
        )

    def draw(
        self, moment: Moment, settings: ViewSettings, panes: list[screens.Pane], hud: bool = True
    ) -> Eye:
        """Draw into the frame that has been begun, and return where it was seen from."""
        if moment.frame.own != self._fleet.own:
            self._follow(moment.frame.own)
        fleet, renderer = self._fleet, self._renderer
        if self._atmosphere.follow(moment.frame):
            renderer.load_atmosphere(self._atmosphere.now)
            self._effects.set_atmosphere(self._atmosphere.now)
        fleet.update(moment)
        self._splits.follow(moment.frame)
        views = self._views(moment, settings, panes)
        eye = views[0].eye
        levels = fleet.levels(
            eye.position, [view.world_to_clip for view in views], self._budget.full_car_m
        )
        levels[fleet.own] = Level.FULL
        full = levels == Level.FULL
        fleet.keep_effects_of(full)
        rim = fleet.rim(moment)
        renderer.load_cars(levels > Level.POSE_ONLY, rim if settings.rim else rim[:0])
        ghost = ghost_of(moment, fleet.bodies[fleet.own, None], fleet.wheels[fleet.own])
        renderer.load_ghost(ghost if fleet.own == self._player else None)

        marks, laid = self._effects.marks, self._effects.marks.laid
        flames = self._flames(moment, full, eye.position)
        in_the_air = self._effects.advance(moment, full, eye.position)
        if marks.laid != laid:
            renderer.load_marks(marks.sprites)
        sprites = [self._effects.contact_shadows(moment), in_the_air, *flames]
        if from_seat := settings.is_from_seat:
            sprites.append(self._fire.plume(moment, eye.position))
        if self._objects:
            renderer.load_objects(self._objects.instances(moment, fleet, from_seat=from_seat))
            sprites.append(self._objects.sprites(moment, fleet))
        if settings.racing_line and settings.camera != "trackside" and not self._world.track.arena:
            own = moment.frame.bodies[fleet.own]
            sprites.insert(0, self._guide.ahead(float(own["station_m"]), float(own["speed_mps"])))
        if strength := self._atmosphere.now.lamps:
            renderer.load_beams(self._lamps.beams(moment))
            sprites.append(self._lamps.glare(moment, strength))
        renderer.load_sprites(np.concatenate(sprites))
        renderer.draw(
            views,
            moment.own_position + _SHADOW_LEAD_M * eye.axes[:, 0],
            moment.time_s,
            self._lens(moment, full, settings),
        )

        with self._canvas.over(panes[0].pixels):
            for view in views[len(panes) :]:
                self._frame_mirror(view.pane, panes[0])
            if hud:
                self._hud.draw(self._canvas, moment, settings)
            if hud and self._race_hud:
                self._race_hud.draw(self._canvas, moment.frame, settings.units)
        return eye

    def _flames(self, moment: Moment, full: NDArray[np.bool_], eye: Array) -> list[Sprites]:
        fire = self._fire
        fire.smoke(moment, full)
        return [
            self._jets.field_glow(moment, full),
            self._jets.flames(moment),
            fire.backfires(moment, full),
            fire.nitrous(moment, full),
            *([fire.blasts(moment, eye, self._budget.full_car_m)] if self._objects else []),
        ]

    def _lens(self, moment: Moment, full: NDArray[np.bool_], settings: ViewSettings) -> Lens:
        layers, own = self._budget.layers, moment.frame.rows[moment.frame.own]
        lens = Lens(speed_mps=float(own["speed_mps"]))
        if "motion-blur" in layers and settings.camera != "trackside":
            lens = lens._replace(velocity_mps=moment.own_rotation @ own["velocity_mps"])
        if "heat-haze" in layers:
            lens = lens._replace(hazes=self._fire.heat(moment, full))
        if (
            "windscreen-drops" in layers
            and settings.is_from_seat
            and self._atmosphere.now.falling == "rain"
        ):
            lens = lens._replace(drops=float(own["rain"]))
        return lens

    def _views(
        self, moment: Moment, settings: ViewSettings, panes: list[screens.Pane]
    ) -> list[View]:
        seat_m = (settings.seat_forward_cm / 100, 0.0, settings.seat_up_cm / 100)
        eye = self._cameras.eye(settings.camera, moment, seat_m)
        outside = not settings.is_from_seat
        views = [view_through(pane, eye, outside, settings.camera == "cockpit") for pane in panes]
        if settings.mirror and not outside:
            mirror = screens.mirror_pane(panes[0])
            views.append(view_through(mirror, self._cameras.mirror(moment)))
            if settings.side_mirrors and self._budget.side_mirrors:
                sides = screens.side_mirror_panes(mirror)
                for pane, side_eye in zip(sides, self._cameras.side_mirrors(moment), strict=True):
                    views.append(view_through(pane, side_eye, own_body=True))
        return views

    def _frame_mirror(self, mirror: screens.Pane, middle: screens.Pane) -> None:
        canvas = self._canvas
        left, bottom, width, height = (value / canvas.scale for value in mirror.pixels)
        left -= middle.pixels[0] / canvas.scale
        top = canvas.height - bottom - height + middle.pixels[1] / canvas.scale
        canvas.outline(left - 4, top - 4, width + 8, height + 8, 5, BLACK)
