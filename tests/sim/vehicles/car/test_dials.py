"""ABS, traction control and brake bias, changed on the move."""

import itertools

import pytest

from sim.frame_input import Adjust
from tests.sim.driving import car, run, world


def after(setting, steps, speed_mps, **controls):
    road = world(car("stiletto"), speed_mps=speed_mps, assists=("abs", "traction"), weather="rain")
    road.obey(Adjust(0, setting, steps))
    return run(road, 1.0, **controls)[20:]


def test_each_abs_level_allows_less_slip_and_off_locks_the_wheels():
    runs = [after("abs", steps, 40.0, brake=1.0) for steps in range(-3, 3)]
    slips = [-rows["slip_ratio"][:, 0].mean() for rows in runs]

    assert [rows["abs_level"][-1] for rows in runs] == [0, 1, 2, 3, 4, 5]
    assert slips[0] > 0.9 and all(a > b for a, b in itertools.pairwise(slips))


def test_each_traction_level_allows_less_wheelspin():
    runs = [after("traction", steps, 8.0, throttle=1.0) for steps in range(-3, 3)]
    slips = [rows["slip_ratio"][:, 2].mean() for rows in runs]
    assert all(a > b for a, b in itertools.pairwise(slips))


def test_brake_bias_moves_force_between_the_axles_and_stops_at_its_end():
    usual, forward = (after("brake-bias", n, 40.0, brake=0.2, clutch=1.0)[-1] for n in (0, 99))

    def front_share(row):
        return row["tyre_long_n"][:2].sum() / row["tyre_long_n"].sum()

    assert forward["brake_bias"] - usual["brake_bias"] == pytest.approx(0.1)
    assert front_share(forward) - front_share(usual) == pytest.approx(0.1, abs=0.02)
