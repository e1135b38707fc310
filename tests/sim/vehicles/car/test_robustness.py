"""Standing still, pulling away, and surviving anything that a driver can do."""

import random

import numpy as np
import pytest
from pytest import approx

from sim.tables import WEATHER
from sim.vehicles.parts.handling import PROFILES
from tests.sim.driving import (
    CARS,
    TRACKS,
    car,
    run,
    shipped_track,
    straight,
    uprightness,
    wild_controls,
    world,
)
from tests.sweeps import seeds

SLOPE = straight(rise_m=400.0)


@pytest.mark.parametrize("name", CARS)
@pytest.mark.parametrize("heading_rad", [0.0, 1.0, np.pi / 2, np.pi])
def test_a_braked_car_holds_still_on_a_one_in_five_slope(name, heading_rad):
    hill = world(car(name), SLOPE)
    hill.place(0, 100.0, heading_rad=heading_rad)
    rows = run(hill, 14, brake=1.0)[-240:]

    assert rows["speed_mps"].max() < 0.001
    assert abs(rows["x_m"][-1] - 300.0) < 0.25


@pytest.mark.parametrize("name", CARS)
@pytest.mark.parametrize("gear", [1, -1])
def test_a_car_pulls_away_and_reverses_without_jitter(name, gear):
    road = world(car(name))
    run(road, 2, gear=gear)  # Toe and camber together move a contact patch by some micrometres.
    assert run(road, 1, gear=gear)["speed_mps"].max() < 1e-6
    rows = run(road, 2, throttle=0.3, gear=gear)
    onward_mps2 = gear * rows["acceleration_mps2"][:, 0]

    assert gear * rows["velocity_mps"][-1, 0] > 1.0
    assert onward_mps2.min() > -0.02
    # A smooth launch rises to its peak and eases; jitter would add to this sum.
    assert np.abs(np.diff(onward_mps2)).sum() < 3.0 * onward_mps2.max()
    assert run(road, 8, brake=0.6, gear=gear)[-1]["speed_mps"] < 0.001


def test_a_car_pulls_away_up_the_slope():
    hill = world(track=SLOPE)
    run(hill, 1, brake=1.0)

    assert run(hill, 3, throttle=0.6)[-1]["velocity_mps"][0] > 4.0


@pytest.mark.parametrize("roll_rad", [np.pi, 1.6])
def test_a_car_comes_to_rest_on_its_roof_or_side_on_a_slope(roll_rad):
    hill = world(car("ibex"), SLOPE)
    hill.place(0, 100.0, height_m=1.2, roll_rad=roll_rad)
    row = run(hill, 12, brake=1.0)[-1]

    assert uprightness(row) < 0.3
    assert row["speed_mps"] < 0.001
    assert row["resets"] == 0


def test_a_tall_car_can_be_rolled_by_steering_alone():
    road = world(car("ibex", compound="slick-soft"), speed_mps=35.0)

    assert uprightness(run(road, 6, steer_rad=3.0)).min() < 0.0


@pytest.mark.parametrize("name", CARS)
def test_a_car_stays_finite_and_inside_its_ellipse_through_minutes_of_abuse(name):
    spec, impacts, rollovers = car(name), 0, 0
    for seed in seeds(100):
        chance = random.Random(f"{name} {seed}")
        road = world(
            spec,
            shipped_track(chance.choice(TRACKS)),
            chance.choice(list(WEATHER)),
            handling=chance.choice(list(PROFILES)),
            assists=chance.choice([None, ()]),
            gearbox=chance.choice(["automatic", "sequential", "h-pattern"]),
            auto_clutch=chance.random() < 0.7,
            damage=chance.choice(["full", "cosmetic", "cosmetic"]),
            tyre_wear=True,
        )
        for throw in range(6):
            road.place(
                0,
                chance.uniform(0, road.road.length_m),
                speed_mps=chance.uniform(0, 70),
                heading_rad=chance.uniform(-1.5, 1.5),
                height_m=2.5 * (throw % 2),
                roll_rad=3.0 if throw == 1 else chance.uniform(-3, 3) * (throw % 2),
            )
            held = [wild_controls(chance, spec.lock_rad) for _ in range(20)]
            rows = run(road, 10, iter(np.repeat(held, 30)).__next__)

            assert all(np.isfinite(rows[channel]).all() for channel in rows.dtype.names), seed
            assert np.isfinite(road.feel(0)).all(), seed
            assert not rows["resets"].any(), seed  # which is how a diverged solver would show
            assert rows["speed_mps"].max() < 110.0, seed
            assert np.linalg.norm(rows["attitude"], axis=1) == approx(1.0, abs=1e-5), seed
            assert rows["tyre_grip_used"].max() <= 1.0 + 1e-6, seed
            rollovers += uprightness(rows).min() < 0.0
        impacts += rows["impacts"][-1]
    assert impacts > 0 and rollovers > 0
