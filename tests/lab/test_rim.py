"""The lab's rim against closed forms. These need no guest."""

import math

import pytest

from tests.lab.firmware.wheel import direct_rim, gear_rim


@pytest.mark.parametrize("polarity", [1, -1])
def test_a_free_rim_accelerates_by_torque_less_friction_over_inertia(polarity):
    rim = gear_rim(polarity=polarity)
    rim.advance(0.1, force=0.5)
    assert rim.angle_rad == pytest.approx(polarity * (1.1 - 0.25) / 0.02 * 0.1**2 / 2, rel=0.01)


def test_a_rim_sticks_below_its_friction():
    rim = gear_rim()
    rim.advance(1.0, force=0.24 / 2.2)
    assert rim.angle_rad == 0.0


def test_full_force_reaches_the_speed_at_which_the_motor_only_matches_friction():
    rim = gear_rim(stop_rad=math.inf)
    rim.advance(2.0, force=-1.0)
    assert rim.speed_rad_s == pytest.approx(-16.0 * (1 - 0.25 / 2.2), rel=0.01)


def test_the_hand_holds_against_force_until_it_lets_go():
    rim = direct_rim()
    rim.hold(45.0)
    rim.advance(1.5, force=-0.2)
    assert rim.angle_deg == pytest.approx(45.0 - math.degrees(1.1 / 15.0), abs=0.5)

    rim.release()
    rim.advance(0.3, force=-0.2)
    assert rim.angle_deg < 0.0
