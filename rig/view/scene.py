"""One drive's world on screen: turns a moment into views, effects and instruments."""

from typing import NamedTuple

import numpy as np

from rig.protocol.settings import ViewSettings
from rig.view import screens
from rig.view.atmosphere import ATMOSPHERES
from rig.view.cameras import Cameras, Eye
from rig.view.canvas import BLACK, Canvas
from rig.view.detail import BUDGETS
from rig.view.effects import Effects
from rig.view.fleet import Fleet, Level
from rig.view.ghost import ghost_of
from rig.view.guide import Guide
from rig.view.hud import Hud
from rig.view.playback import Moment
from rig.view.race_hud import RaceHud
from rig.view.renderer import Renderer, View, view_through
from rig.view.scenery import Scenery, build_scenery
from sim.spec import WorldSpec
from sim.track.line import racing_line
from sim.track.road import build_road

_SHADOW_LEAD_M = 55.0  # shadows matter most ahead of the car


class Prepared(NamedTuple):
    scenery: Scenery
    guide: Guide
    own: int  # the vehicle that is followed


def prepare(world: WorldSpec, settings: ViewSettings, own: int = 0) -> Prepared:
    """Do the slow part of making a scene. It needs no window, so any thread can."""
    road = build_road(world.track)
    line_offset_m = racing_line(world.track).offset_m
    trees_per_km = BUDGETS[settings.detail].trees_per_km
    return Prepared(
        build_scenery(world.track, road, line_offset_m, trees_per_km), Guide(world, own), own
    )


class Scene:
    def __init__(
        self, world: WorldSpec, settings: ViewSettings, prepared: Prepared, canvas: Canvas
    ) -> None:
        road, atmosphere = build_road(world.track), ATMOSPHERES[world.weather.lower()]
        self._canvas, self._budget = canvas, BUDGETS[settings.detail]
        self._fleet = Fleet([entry.car for entry in world.entries], prepared.own)
        self._cameras = Cameras(road, self._fleet)
        self._effects = Effects(self._fleet, atmosphere, self._budget)
        self._renderer = Renderer(prepared.scenery, self._fleet, atmosphere, self._budget, canvas)
        self._guide = prepared.guide
        self._hud = Hud(world, road, settings.units, prepared.own)
        self._race_hud = world.race and RaceHud(world, world.race, settings.units, canvas)

    def draw(
        self, moment: Moment, settings: ViewSettings, panes: list[screens.Pane], hud: bool = True
    ) -> Eye:
        """Draw into the frame that has been begun, and return where it was seen from."""
        fleet, renderer = self._fleet, self._renderer
        fleet.update(moment)
        views = self._views(moment, settings, panes)
        eye = views[0].eye
        levels = fleet.levels(
            eye.position, [view.world_to_clip for view in views], self._budget.full_car_m
        )
        levels[fleet.own] = Level.FULL
        rim = fleet.rim(moment)
        renderer.load_cars(levels > Level.POSE_ONLY, rim if settings.rim else rim[:0])
        renderer.load_ghost(
            ghost_of(moment, fleet.bodies[fleet.own, None], fleet.wheels[fleet.own])
        )

        marks, laid = self._effects.marks, self._effects.marks.laid
        in_the_air = self._effects.advance(moment, levels == Level.FULL, eye.position)
        if marks.laid != laid:
            renderer.load_marks(marks.sprites)
        sprites = [self._effects.contact_shadows(moment), in_the_air]
        if settings.racing_line and settings.camera != "trackside":
            own = moment.frame.bodies[fleet.own]
            sprites.insert(0, self._guide.ahead(float(own["station_m"]), float(own["speed_mps"])))
        renderer.load_sprites(np.concatenate(sprites))
        renderer.draw(views, moment.own_position + _SHADOW_LEAD_M * eye.axes[:, 0], moment.time_s)

        with self._canvas.over(panes[0].pixels):
            if views[-1].pane.mirrored:
                self._frame_mirror(views[-1].pane, panes[0])
            if hud:
                self._hud.draw(self._canvas, moment)
            if hud and self._race_hud:
                self._race_hud.draw(self._canvas, moment.frame)
        return eye

    def _views(
        self, moment: Moment, settings: ViewSettings, panes: list[screens.Pane]
    ) -> list[View]:
        eye = self._cameras.eye(settings.camera, moment)
        outside = settings.camera in ("chase", "trackside")
        views = [view_through(pane, eye, outside, settings.camera == "cockpit") for pane in panes]
        if settings.mirror and not outside:
            views.append(view_through(screens.mirror_pane(panes[0]), self._cameras.mirror(moment)))
        return views

    def _frame_mirror(self, mirror: screens.Pane, middle: screens.Pane) -> None:
        canvas = self._canvas
        left, bottom, width, height = (value / canvas.scale for value in mirror.pixels)
        left -= middle.pixels[0] / canvas.scale
        top = canvas.height - bottom - height
        canvas.outline(left - 4, top - 4, width + 8, height + 8, 5, BLACK)
