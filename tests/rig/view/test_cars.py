"""Bodies, wheels, cameras and effects, without a window."""

import numpy as np
import pytest
from msgspec.structs import replace

from rig.bench.fake_frames import procession
from rig.protocol.frame import layout_of
from rig.protocol.settings import CAMERAS, ViewSettings
from rig.view import bodies, hud
from rig.view.atmosphere import ATMOSPHERES
from rig.view.cameras import Cameras
from rig.view.detail import BUDGETS
from rig.view.effects import Effects
from rig.view.fleet import Fleet, Level
from rig.view.mesh import Shape
from rig.view.models import body_of
from rig.view.playback import Playback
from rig.view.renderer import view_through
from rig.view.screens import panes
from sim import tables
from sim.channels import SURFACES
from sim.track.road import build_road
from sim.vehicles.car.spec import load_car
from tests.rig.view.worlds import world

PANE = panes(ViewSettings(), 1280, 720)[0]


class Stage:
    """Cars on the straight, heading along x."""

    def __init__(self, cars=1, weather="clear", own=0):
        self.world = world(cars)
        self.fleet = Fleet([entry.car for entry in self.world.entries], own)
        self.layout = layout_of(self.world, (own,))
        self.effects = Effects(self.fleet, ATMOSPHERES[weather], BUDGETS["high"])
        self.cameras = Cameras(build_road(self.world.track), self.fleet)
        self.playback, self.number, self.active = Playback(), 0, np.ones(cars, bool)

    def run(self, frames, **channels):
        for _ in range(frames):
            self.number += 1
            frame = procession(self.world, self.number / 60)._replace(layout=self.layout)
            for name, value in channels.items():
                frame.cars[name] = value
            self.playback.add([frame])
            step_s = 1 / 60 if self.number > 1 else 0.0
            self.moment = self.playback.advance(1 / 60)._replace(step_s=step_s)
            self.fleet.update(self.moment)
            self.sprites = self.effects.advance(self.moment, self.active, np.zeros(3))
        return self

    def seen(self, shape):
        return self.sprites[self.sprites[:, 1, 3] == shape]


def test_every_chassis_type_has_its_own_body_of_the_car_s_size():
    car, meshes = load_car(), set()
    of_cars = [name for name, chassis in tables.CHASSIS.items() if chassis.kind == "car"]
    for chassis in of_cars:
        mesh = bodies.exterior(body_of(replace(car, look=replace(car.look, chassis=chassis))))
        meshes.add(mesh.tobytes())
        assert np.ptp(mesh[:, 0]) == pytest.approx(car.body.length_m, abs=0.3)
        assert mesh[:, 2].max() == pytest.approx(car.body.height_m, abs=0.1)
    assert len(meshes) == len(of_cars)


def test_every_weather_has_a_sky():
    assert ATMOSPHERES.keys() == tables.WEATHER.keys()


def test_wheels_stand_on_the_road_steer_left_and_roll_forwards():
    stage = Stage().run(16, road_wheel_rad=(0.3, 0.3, 0, 0), wheel_speed_rad_s=2 * np.pi)
    assert stage.fleet.contacts[0, :, 2] == pytest.approx(0, abs=1e-3)
    front, rear = stage.fleet.wheels[0, [0, 2], :3, :3]
    assert np.arctan2(-front[0, 1], front[1, 1]) == pytest.approx(0.3, abs=1e-3)
    # After a quarter of a turn, what was the top of the tyre is at the front.
    assert rear[:, 2] == pytest.approx((load_car().rear.wheel_radius_m, 0, 0), abs=1e-3)


def test_the_top_of_the_rim_goes_left_with_left_steering():
    stage = Stage().run(1, steer_rad=np.pi / 2)
    assert stage.fleet.rim(stage.moment)[0, :3, 2] == pytest.approx((0, 1, 0), abs=1e-3)


@pytest.mark.parametrize("tier", [1, 4])
def test_damage_blends_over_30_frames(tier):
    stage = Stage().run(2)
    assert stage.run(15, visible_damage=tier).fleet.damage == pytest.approx(tier / 2)
    assert stage.run(15, visible_damage=tier).fleet.damage == pytest.approx(tier)
    assert stage.run(15, visible_damage=tier).fleet.damage == pytest.approx(tier)


def test_distant_and_hidden_cars_drop_detail():
    stage = Stage(cars=3).run(1)
    view = view_through(PANE, stage.cameras.eye("bonnet", stage.moment))
    stage.fleet.origins[:, 0] = (20, 400, -60)
    levels = stage.fleet.levels(view.eye.position, [view.world_to_clip], full_m=200)
    assert levels.tolist() == [Level.FULL, Level.REDUCED, Level.POSE_ONLY]
    stage.active[:] = False
    assert not len(stage.run(20, slip=3).sprites)


@pytest.mark.parametrize("camera", ["chase", "trackside"])
def test_outside_cameras_keep_the_car_in_the_picture_for_a_lap(camera):
    stage = Stage()
    for _ in range(130):
        stage.number += 9
        stage.run(1)
        eye = stage.cameras.eye(camera, stage.moment._replace(step_s=1 / 6))
        x, y, _, w = view_through(PANE, eye, True).world_to_clip @ (*stage.moment.positions[0], 1)
        assert max(abs(x), abs(y)) < 0.6 * w


def test_tyres_smoke_and_mark_only_past_their_grip():
    stage = Stage().run(30, slip=1.0)
    assert not len(stage.sprites) and not stage.effects.marks.laid
    assert len(stage.run(30, slip=3.0).seen(Shape.PUFF)) > 30
    # Four tyres, for half a second at 40 m/s.
    assert 2 * stage.effects.marks.sprites[:, 1, 0].sum() == pytest.approx(80, rel=0.1)
    assert not len(stage.run(130, slip=3.0, tyre_load_n=0).sprites)


def test_dirt_throws_brown_dust_and_a_wet_road_white_spray():
    dust = Stage().run(20, surface=SURFACES.index("dirt")).seen(Shape.PUFF)
    spray = Stage(weather="damp").run(20).seen(Shape.PUFF)
    assert len(dust) and (dust[:, 3, 0] > 1.25 * dust[:, 3, 2]).all()
    assert len(spray) and (spray[:, 3, :3] > 0.9).all()


def test_only_a_new_impact_throws_sparks_and_debris():
    stage = Stage().run(3, impacts=5, impact_mps=10)
    assert not len(stage.sprites)
    stage.run(3, impacts=6, impact_mps=10)
    assert len(stage.seen(Shape.GLOW)) and len(stage.seen(Shape.CHIP))


def test_brakes_glow_when_hot():
    glow = Stage().run(1, brake_temperature_c=(200, 200, 900, 900)).fleet.wheels[0, :, 4, 1]
    assert glow.tolist() == [0, 0, 1, 1]


def test_figures_read_as_a_driver_expects():
    assert [hud.lap_time(s) for s in (0, 59.9996, 83.5)] == ["-:--.---", "1:00.000", "1:23.500"]
    assert [hud.gear_name(gear) for gear in (-1, 0, 6)] == ["R", "N", "6"]
    assert hud.speed(44.704, "mph") == ("100", "mph")
    assert hud.speed(50, "kmh") == ("180", "km/h")


@pytest.mark.parametrize("camera", [camera for camera in CAMERAS if camera != "trackside"])
def test_a_camera_goes_with_the_followed_vehicle(camera):
    stage = Stage(cars=3, own=2).run(2)
    eye = stage.cameras.eye(camera, stage.moment)
    distances_m = np.linalg.norm(stage.moment.positions - eye.position, axis=1)
    assert distances_m.argmin() == 2
