"""Each part of the force, on its own."""

import math
from types import SimpleNamespace

import pytest

from calibration.profile.schema import FEEL_SETTINGS, FeelSettings, Wheel
from drivers.safety.force_loop import RimState
from drivers.safety.gate import Base, Gate, TorqueLimits
from drivers.safety.rim_motion import Mechanics
from rig.ffb.chain import Parts
from rig.ffb.feedback import Feedback
from tests.drivers.safety.bench import AbsentGuardian, Bench

BASE = Base(mechanics=Mechanics.estimate("direct"))
LOCK_RAD = math.radians(270.0)
BUSY = {"tyre_nm": 4.0, "parking_nm": 1.0, "road_nm": 0.5, "impact_nm": 2.0, "rear_slip_rad": 0.3}
BUSY |= {"locking": 0.5, "spinning": 0.5, "abs_withheld": 0.5}


def settled(feel=None, cap_nm=3.0, angle_rad=0.0, speed_rad_s=0.0, hands_off=False, **car):
    resting = dict.fromkeys([*BUSY, "yaw_acceleration_rad_s2", "slack"], 0.0) | {"speed_mps": 30.0}
    feedback = Feedback(feel or FeelSettings(), Wheel(), 8.0, LOCK_RAD)
    feedback.fit_to(Gate(Bench().motor, AbsentGuardian(), BASE, TorqueLimits(cap_nm, True)))
    for now_ns in range(0, 10**9, 10**9 // 480):
        feedback.follow(now_ns, SimpleNamespace(**resting | car))
        feedback.force(now_ns, RimState(angle_rad, speed_rad_s, hands_off))
    return feedback.parts


@pytest.mark.parametrize("part", FEEL_SETTINGS[1:])
def test_each_gain_silences_its_own_part(part):
    situation = {"angle_rad": LOCK_RAD + 0.1, "speed_rad_s": 1.0, **BUSY}
    if part == "damping":
        situation["angle_rad"] = 0.0
    full, muted = settled(**situation), settled(FeelSettings(**{part: 0.0}), **situation)
    assert getattr(full, part) != 0.0
    assert getattr(muted, part) == 0.0
    assert all(
        getattr(muted, name) == getattr(full, name)
        for name in (*Parts._fields[:5], "slip")
        if name != part
    )


def test_the_tyres_peak_fits_under_a_low_cap_and_is_life_size_under_a_high_one():
    assert 2.0 < settled(tyre_nm=8.0).tyre < 3.0
    assert settled(cap_nm=20.0, tyre_nm=8.0).tyre == 8.0


def test_the_yaw_cue_pulls_toward_opposite_lock():
    """In a left-hand slide the tail moves right, so its slip is negative."""
    assert settled(rear_slip_rad=-0.25).yaw < -0.1
    assert settled(yaw_acceleration_rad_s2=2.0).yaw < -0.1
    assert settled(rear_slip_rad=-0.04).yaw == 0.0


@pytest.mark.parametrize("side", [1, -1])
def test_the_soft_lock_begins_at_the_cars_own_lock(side):
    assert settled(angle_rad=side * (LOCK_RAD - 0.001)).soft_lock == 0.0
    assert side * settled(angle_rad=side * (LOCK_RAD + math.radians(15.0))).soft_lock < -3.0


@pytest.mark.parametrize("speed_mps", [0.0, 40.0, 120.0])
def test_damping_stays_light_with_hands_on_whatever_its_gain(speed_mps):
    assert (
        -0.5
        < settled(FeelSettings(damping=4.0), speed_rad_s=1.0, speed_mps=speed_mps).damping
        < 0.0
    )
    assert settled(speed_rad_s=1.0, speed_mps=speed_mps, hands_off=True).damping < -0.5


def test_damping_grows_with_speed():
    slow, fast = (settled(speed_rad_s=-1.0, speed_mps=mps).damping for mps in (5.0, 50.0))
    assert 0.0 < slow < fast
