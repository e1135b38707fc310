"""Earning charges, and spending them."""

import math

import pytest

from sim.compiler.kernel import records
from sim.objects.state import Exposure
from sim.physics.state import Body
from sim.race.games.power_play import earning_per_m
from tests.sim.race.games.staging import players, press, run, staged, things


@pytest.mark.parametrize(
    ("speed_mps", "slip_rad", "wake", "air_s", "earns"),
    [
        (10.1, 0.11, 0, 0, True), (9.9, 0.11, 0, 0, False), (20, 0.09, 0, 0, False),
        (20, 1.25, 0, 0, False), (20, 0, 0.045, 0, True), (20, 0, 0.035, 0, False),
        (20, 0, 0, 0.1, True),
    ],
)  # fmt: skip
def test_what_earns_charge(speed_mps, slip_rad, wake, air_s, earns):
    body, exposure = records(Body, 1)[0], records(Exposure, 1)[0]
    body.speed_mps, body.wake, exposure.air_s = speed_mps, wake, air_s
    body.local_mps = (speed_mps * math.cos(slip_rad), speed_mps * math.sin(slip_rad), 0)
    assert (earning_per_m(body, exposure) > 0) == earns


@pytest.mark.parametrize(("charge", "works"), [(0.99, False), (1.0, True)])
def test_a_whole_charge_sets_off_the_hazard_that_a_rival_is_coming_to(charge, works):
    world = staged("power-play")
    (barrels, *_), (load, *_) = things(world, "barrels"), things(world, "load")
    world.place(1, load.station_m - 30, speed_mps=20.0)
    world.place(0, load.station_m - 215)
    players(world, "power_play").charge[0] = charge
    press(world)
    assert (load.active, barrels.active) == (works, False)
    assert world.cars["charge"][0] == pytest.approx(charge - works)


def test_ground_that_was_covered_before_earns_nothing():
    world, earned = staged("power-play"), []
    for _ in range(2):
        world.place(0, 100.0, speed_mps=25.0, height_m=3.0)
        run(world, 0.7)
        earned.append(float(world.cars["charge"][0]))
    assert earned[0] > 0.2 and earned[1] == pytest.approx(earned[0], abs=0.01)
