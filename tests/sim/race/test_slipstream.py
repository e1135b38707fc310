"""Each threshold of the wake and the tow, from both sides."""

import math

import pytest

from sim.controls import Controls
from sim.frame_input import Pause
from sim.race import slipstream
from sim.race import state as layout
from sim.world import World
from tests.sim.driving import car
from tests.sim.race.fields import STRIP, autopilot, by_hand, hold, race_spec


@pytest.fixture(scope="module")
def pair():
    return by_hand(car(), car(), handling="arcade")


def arrange(world, gap=20.0, side=0.0, up=0.0, own=20.0, rival=20.0, alignment=1.0, throttle=1.0,
            brake=0.0, rival_brake=0.0, gear=2, rival_gear=2):  # fmt: skip
    world.place(0, 100.0, speed_mps=own)
    world.place(
        1, 100.0 + gap, side, speed_mps=rival, heading_rad=math.acos(alignment), height_m=up
    )
    a, b = world.states
    a.driveline.gear, b.driveline.gear = gear, rival_gear
    world.restore(world.snapshot())  # The bodies learn of their gears.
    a.throttle, a.brake, b.brake = throttle, brake, rival_brake
    a.inputs.handbrake = b.inputs.handbrake = 0
    return a, b


@pytest.mark.parametrize(
    ("name", "inside", "outside", "rest"),
    [
        ("own", 12.01, 11.99, {}),
        ("rival", 10.01, 9.99, {"own": 15.0}),
        ("gap", 7.01, 6.99, {}),
        ("gap", 37.99, 38.01, {}),
        ("side", 3.79, 3.81, {}),
        ("side", -3.79, -3.81, {}),
        ("up", 2.29, 2.31, {}),
        ("up", -2.29, -2.31, {}),
        ("alignment", 0.941, 0.939, {}),
        ("throttle", 0.30, 0.299, {}),
        ("own", 29.99, 30.01, {}),
        ("brake", 0.0, 0.01, {}),
        ("rival_brake", 0.0, 0.01, {}),
        ("gear", 1, -1, {}),
        ("rival_gear", 1, -1, {}),
        ("throttle", 1.0, math.nan, {}),
    ],
)
def test_each_threshold_of_the_tow(pair, name, inside, outside, rest):
    assert 0.0 < slipstream.tow(*arrange(pair, **{name: inside}, **rest)) <= 0.06
    assert slipstream.tow(*arrange(pair, **{name: outside}, **rest)) == 0.0


def test_the_tow_fades_from_six_percent(pair):
    tows = [slipstream.tow(*arrange(pair, *place)) for place in ((7.001, 0), (20, 0), (20, 2))]
    assert pytest.approx(0.06, rel=1e-3) == tows[0] > tows[1] > tows[2]


def test_the_shape_of_the_wake(pair):
    wake = {gap: slipstream.wake(*arrange(pair, gap)) for gap in (-9, 7.4, 7.5, 7.6, 41.9, 42.1)}
    assert wake[7.4] < wake[7.5] > wake[7.6] > wake[41.9] > wake[42.1] == wake[-9] == 0.0
    assert wake[7.5] == pytest.approx(0.24)


def test_the_wake_takes_its_share_of_drag():
    losses = []
    for side_m in (0.0, 10.0):
        world = by_hand(car(), car())
        world.place(0, 100.0, speed_mps=60.0)
        world.place(1, 107.5, side_m, speed_mps=60.0)
        hold(world, 0.5, clutch=1.0)
        losses.append(60.0 - world.cars["speed_mps"][0])
    drag_mps2 = 0.5 * 1.2 * 0.7 * 59.7**2 / 1480
    assert losses[1] - losses[0] == pytest.approx(0.24 * drag_mps2 * 0.5, rel=0.1)


def towed(own=None, handling="arcade", seconds=0.4, **options):
    world = by_hand(own or car(), car(), handling=handling, **options)
    world.place(0, 100.0, speed_mps=30.0)
    world.place(1, 109.0, speed_mps=30.0)
    hold(world, seconds, throttle=0.6)
    return world


def frames_until_towed(world):
    for frame in range(60):
        hold(world, 0, throttle=0.6)
        if world.cars["tow_bonus"][0]:
            return frame
    return None


def test_the_tow_needs_its_time_again_after_a_pause_or_any_break():
    # Ten frames are 0.167 s and eleven 0.183 s. The engine has it in the frame after.
    world = towed(seconds=0)
    assert frames_until_towed(world) == 10
    world.obey(Pause())
    assert frames_until_towed(world) == 11
    hold(world, 0, throttle=0.2)
    assert frames_until_towed(world) == 11


@pytest.mark.parametrize("who", [0, 1])
def test_no_tow_survives_a_reset(who):
    world = towed()
    assert world.cars["tow_bonus"][0] > 0.0
    world.set_controls(who, Controls(throttle=1.0, reset=True))
    world.step()
    assert frames_until_towed(world) is None


def test_no_tow_survives_a_finished_rival():
    world = towed()
    world.place(0, world.road.length_m - 29.0, speed_mps=30.0)
    world.place(1, world.road.length_m - 20.0, speed_mps=30.0)
    while world.cars["race_status"][1] != layout.HOME:
        hold(world, 0, throttle=0.6)
    assert world.cars["tow_bonus"][0] > 0.0
    hold(world, 0, throttle=0.6)
    assert (world.cars["race_status"][0], world.cars["tow_bonus"][0]) == (layout.RUNNING, 0.0)


def test_only_a_human_under_green_and_below_simulation_is_towed():
    assert frames_until_towed(towed(handling="simulation")) is None
    world = towed()
    world.race.abort()
    world.step()
    assert frames_until_towed(world) is None
    world, most = (
        World(race_spec("practice", STRIP, rivals=1, grid=1, entry={"handling": "arcade"})),
        [],
    )
    autopilot(world, "racing")
    world.place(0, 120.0, speed_mps=30.0)
    world.place(1, 100.0, speed_mps=30.0)
    autopilot(
        world, lambda: world.frame > 40, watch=lambda: most.append(world.cars["tow_bonus"][1])
    )
    assert max(most) == 0.0 < world.cars["wake"][1]


def test_nitrous_comes_first_in_the_budget():
    world = towed(car(nitrous={"power_scale": 1.38, "rise_s": 0.05}))
    hold(world, 0.1, throttle=0.6, nitrous=True)
    assert world.cars["power_bonus"][0] == pytest.approx(0.40)
    assert world.cars["tow_bonus"][0] == pytest.approx(0.02)
    assert world.states[0].engine.power_scale == pytest.approx(1.40)
