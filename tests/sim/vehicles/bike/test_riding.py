"""The shipped bikes under a rider, and with the rim as their handlebar."""

import math
import random
from dataclasses import asdict

import numpy as np
import pytest

from sim.channels import FRAME_HZ
from sim.manoeuvres import Cruise, on_pad
from sim.options import world_spec
from sim.vehicles.load import load_vehicle
from sim.world import World
from tests.sim.driving import run, wild_controls
from tests.sweeps import ACCEPTANCE

BIKES = ("shrike", "longhorn")


def rolling(speed_mps, name="shrike", handling="bike", **options):
    world = on_pad(load_vehicle(name), handling=handling, **options)
    world.place(0, 0.0, speed_mps=speed_mps)
    return world


def lean_deg_at(world, speed_mps, share):
    cruise = Cruise(world)
    for _ in range(5 * FRAME_HZ):
        cruise.step(speed_mps, share * world.lock_rad(0))
    assert not world.cars["fallen"][0]
    return math.degrees(world.cars["lean_rad"][0])


@pytest.mark.parametrize("name", BIKES)
@pytest.mark.parametrize(("kph", "share"), [(30, 1.0), (60, -0.5), (120, 0.6), (150, -0.4)])
def test_the_rider_leans_by_steer_and_speed(name, kph, share):
    lean_deg = lean_deg_at(rolling(kph / 3.6, name), kph / 3.6, share)
    assert lean_deg == pytest.approx(share * 58 * min(kph / 120, 1), abs=0.7)


def test_the_rider_leans_no_further_than_grip_and_pegs_allow():
    dry, icy = (lean_deg_at(rolling(34, weather=each), 34, 1.0) for each in ("clear", "ice"))
    assert 50 < dry < 58
    assert 15 < icy < math.degrees(math.atan(1.3 * 0.35)) + 3
    assert 36 < lean_deg_at(rolling(34, "longhorn"), 34, 1.0) < 40


def test_from_dial_88_the_rim_counter_steers_and_pushes_back():
    direct, ridden = rolling(25, handling="simulation"), rolling(25)
    for world in (direct, ridden):
        run(world, 0.3, throttle=0.1)
        run(world, 0.8, steer_rad=0.2, throttle=0.1)
        assert world.feel(0).tyre_nm < -0.2
    assert direct.cars["lean_rad"][0] < -0.05
    assert direct.cars["y_m"][0] < 0.0 < ridden.cars["y_m"][0]


def test_it_wheelies_at_full_throttle_unless_traction_control_stops_it():
    free, helped = (
        run(rolling(15, assists=assists), 2.0, throttle=1.0) for assists in ((), ("traction",))
    )
    assert free["wheelie_rad"].max() > 0.4
    assert helped["wheelie_rad"].max() < 0.2
    assert helped["speed_mps"][-1] > 15 + 2.0 * 7.0


def test_a_front_wheel_locked_in_a_turn_is_a_fall_and_the_rider_gets_back_on():
    world = rolling(25, weather="rain")
    lean_deg_at(world, 25, 0.7)
    rows = run(world, 16.0, steer_rad=0.7 * world.lock_rad(0), brake=1.0)
    down = np.flatnonzero(rows["fallen"])
    assert rows["wheel_speed_rad_s"][: down[0], 0].min() == pytest.approx(0.0)
    assert rows["speed_mps"][down[-1]] < 1.0
    assert (rows["resets"][-1], rows["fallen"][-1]) == (1, 0)
    assert abs(rows["lean_rad"][-1]) < 0.02


@pytest.mark.parametrize("name", BIKES)
def test_abs_stops_it_upright_near_the_limit_of_tipping_or_grip(name):
    rows = run(rolling(100 / 3.6, name, assists=("abs",)), 5.0, brake=1.0)
    assert not rows["fallen"].any()
    assert rows["speed_mps"][-1] < 0.05
    assert 0.75 < (100 / 3.6) ** 2 / (2 * 9.81 * rows["x_m"][-1]) < 1.25


@pytest.mark.parametrize("seed", range(40 if ACCEPTANCE else 2))
def test_the_lean_never_passes_58_degrees_whatever_is_done(seed):
    handling = ("bike", "simulation")[seed % 2]
    world = World(world_spec(BIKES[seed // 2 % 2], "oval", handling=handling, assists="none"))
    chance, leans_rad = random.Random(seed), []
    for turn in range(60):
        if turn % 6 == 0:
            pose = {"speed_mps": chance.uniform(0, 60), "heading_rad": chance.uniform(-0.6, 0.6)}
            world.place(0, chance.uniform(0, 2000), **pose)
        rows = run(world, 0.5, **asdict(wild_controls(chance, world.lock_rad(0))))
        assert np.isfinite(rows["attitude"]).all()
        leans_rad += rows["lean_rad"].tolist()
    assert 57 < math.degrees(np.abs(leans_rad).max()) <= 58
