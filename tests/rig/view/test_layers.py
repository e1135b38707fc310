"""The effect layers that burn, glow or bend the picture, and objects' shapes; without a window."""

import numpy as np
import pytest

from rig.protocol.frame import layout_of
from rig.view.detail import BUDGETS, LAYERS
from rig.view.fire import Fire
from rig.view.fleet import Fleet
from rig.view.jets import Jets
from rig.view.lens import Lens
from rig.view.mesh import Shape
from rig.view.objects import KIND, Objects
from rig.view.playback import Playback
from rig.view.renderer import view_through
from tests.rig.view.test_cars import PANE, Stage
from tests.sim.race.games.contests import shipped

SHOWN, FAR_OFF = np.array([True]), np.array([False])


@pytest.fixture
def stage():
    stage = Stage()
    stage.fire = Fire(stage.fleet, stage.effects.particles, np.array([True]))
    return stage


def moment_of(spec, **objects):
    frame, playback = layout_of(spec).blank(), Playback()
    frame.rows["attitude"][:, 0] = frame.objects["attitude"][:, 0] = 1.0
    for name, value in objects.items():
        frame.objects[name][0] = value
    playback.add([frame])
    return playback.advance(0.0)


def test_there_are_sixteen_layers_and_lower_detail_only_takes_away():
    low, medium, high = BUDGETS.values()
    assert len(LAYERS) == 16 and low.layers < medium.layers < high.layers == LAYERS
    assert low.full_car_m < medium.full_car_m < high.full_car_m


@pytest.mark.parametrize(
    ("channels", "smokes", "burns"),
    [
        ({"visible_damage": 1, "engine_temperature_c": 114}, False, False),
        ({"visible_damage": 2}, True, False),
        ({"engine_temperature_c": 116}, True, False),
        ({"visible_damage": 4}, True, True),
    ],
)
def test_an_engine_smokes_when_damaged_or_boiling_and_a_wreck_burns(stage, channels, smokes, burns):
    for active, expected in ((FAR_OFF, (False, False)), (SHOWN, (smokes, burns))):
        for _ in range(40):
            stage.fire.smoke(stage.run(1, slip=0, **channels).moment, active)
        assert (len(stage.seen(Shape.PUFF)) > 0, len(stage.seen(Shape.GLOW)) > 0) == expected
    from_seat = stage.fire.plume(stage.moment, np.zeros(3))[:, 1, 3]
    assert (Shape.PUFF in from_seat, Shape.GLOW in from_seat) == (smokes, burns)


@pytest.mark.parametrize(
    ("rpm", "lifted_to", "active", "flames"),
    [
        (4300, 0.3, SHOWN, True),
        (4100, 0.3, SHOWN, False),
        (4300, 0.4, SHOWN, False),
        (4300, 0, FAR_OFF, False),
    ],
)
def test_a_backfire_flames_once_by_the_rule_of_its_bang(stage, rpm, lifted_to, active, flames):
    lit = [
        len(stage.fire.backfires(stage.run(1, throttle=throttle, engine_rpm=rpm).moment, active))
        > 0
        for throttle in [1.0] * 10 + [lifted_to] * 30
    ]
    assert sum(lit) == pytest.approx(9 * flames, abs=1) and not lit[-1]


@pytest.mark.parametrize(
    ("bonus", "tow", "active", "flames"),
    [(0.2, 0, SHOWN, True), (0.05, 0.05, SHOWN, False), (0.2, 0, FAR_OFF, False)],
)
def test_nitrous_flames_and_shimmers_but_a_tow_does_not(stage, bonus, tow, active, flames):
    moment = stage.run(1, power_bonus=bonus, engine_load=1).moment
    moment.frame.rows["tow_bonus"] = tow
    assert (len(stage.fire.nitrous(moment, active)) > 0) == flames
    assert len(stage.fire.heat(moment, active)) == flames


def test_dents_and_glowing_brakes_drop_out_with_distance(stage):
    fleet = stage.run(40, visible_damage=3, brake_temperature_c=900).fleet
    for full in (SHOWN, FAR_OFF):
        fleet.keep_effects_of(full)
        assert (fleet.bodies[0, 3, 3] > 0, fleet.wheels[0, 0, 4, 1] > 0) == (full[0], full[0])


def test_a_craft_lights_the_ground_more_the_lower_it_flies():
    spec = shipped("anti-grav", rivals=1)
    jets, moment = Jets(Fleet([entry.car for entry in spec.entries])), moment_of(spec)
    moment.frame.rows["hover_height_m"] = (1.0, 3.0)
    low, high = jets.field_glow(moment, np.array([True, True]))[:, 3, 3]
    assert low > high > 0 and not len(jets.field_glow(moment, np.array([False, False])))


@pytest.mark.parametrize(("within_m", "bursts"), [(60.0, False), (200.0, True)])
def test_a_blast_always_flashes_and_bursts_once_if_it_is_near(stage, within_m, bursts):
    moment = moment_of(shipped("crash"), kind=KIND["blast"], position_m=(100, 0, 0), half_size_m=6)
    counts = []
    for _ in range(2):
        assert len(stage.fire.blasts(moment, np.zeros(3), within_m)) > 0
        counts.append(len(stage.effects.particles.advance(0.01)))
    assert counts[0] == counts[1] and (counts[0] > 0) == bursts


def test_the_picture_streams_from_where_the_car_is_heading_and_only_at_speed(stage):
    moment = stage.run(1).moment
    to_clip = view_through(PANE, stage.cameras.eye("bonnet", moment)).world_to_clip
    assert Lens(np.array([24.0, 0, 0])).is_clear and not Lens(drops=0.5).is_clear
    x, _, depth = Lens(np.array([75.0, 0, 0])).uniforms(to_clip)["heading"]
    assert (x, depth) == pytest.approx((0, 1), abs=0.02)
    assert Lens(np.array([75.0, 20, 0])).uniforms(to_clip)["heading"][0] < -0.1


@pytest.mark.parametrize("kind", [name for name in KIND if name not in ("none", "blast")])
def test_every_kind_of_object_is_drawn(kind):
    spec = shipped("crash")
    objects, fleet = Objects(spec, spec.race), Fleet([spec.entries[0].car])
    moment = moment_of(spec, kind=KIND[kind], variety=kind == "pick-up", half_size_m=1)
    assert sum(map(len, objects.instances(moment, fleet))) == 1 or len(
        objects.sprites(moment, fleet)
    )


def test_the_chase_camera_rises_over_a_pile_up(stage):
    heights_m = []
    for wrecks in (0, 1, 0):
        moment = stage.run(1).moment._replace(step_s=1.0)
        moment.frame.rows["wrecks"] = wrecks
        heights_m.append(stage.cameras.eye("chase", moment).position[2])
    assert heights_m[1] > 10 > 4 > max(heights_m[::2])


def test_heat_haze_leaves_the_vehicle_that_gives_it_off_alone(stage):
    moment = stage.run(1, power_bonus=0.2, engine_load=1).moment
    to_clip = view_through(PANE, stage.cameras.eye("chase", moment)).world_to_clip
    backdrop = Lens(hazes=stage.fire.heat(moment, SHOWN)).uniforms(to_clip)["backdrops"][0]
    nose, road = (to_clip @ (*(moment.own_position + np.array([x, 0, 0])), 1) for x in (2.5, 10))
    assert nose[2] / nose[3] < 2 * backdrop - 1 < road[2] / road[3]
