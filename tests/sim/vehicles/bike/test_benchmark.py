"""The solver itself, given the benchmark bicycle, against the published linear model."""

import math
from functools import cache

import numpy as np
import pytest
from scipy.optimize import brentq

from sim.channels import FRAME_HZ
from sim.controls import Controls
from sim.manoeuvres import on_pad
from tests.sim.vehicles.bike.benchmark import bicycle, linear_model

WEAVE_MPS, CAPSIZE_MPS = 4.292, 6.024
SOFT_ARMS_NM_PER_RAD = 2.0


def coasting(speed_mps, arm_nm_per_rad=0.0):
    world = on_pad(bicycle(arm_nm_per_rad))
    world.place(0, 0.0, speed_mps=speed_mps)
    world.set_controls(0, Controls(clutch=1.0))
    return world


@cache
def modes(speed_mps):
    """Nudge it with hands off, and fit the three slow eigenvalues to what follows."""
    world = coasting(speed_mps)
    state, trace = world.states[0], []
    state.spin_rad_s.x = 1e-3
    for _ in range(3 * FRAME_HZ):
        world.step()
        trace.append((state.lean_rad, state.spin_rad_s.x, state.steer_rad))
    settled = np.array(trace[FRAME_HZ:])
    stepping = np.linalg.lstsq(settled[:-1], settled[1:], rcond=None)[0]
    return np.log(np.linalg.eigvals(stepping).astype(complex)) * FRAME_HZ


def growth_per_s(speed_mps):
    return modes(speed_mps).real.max()


def steady_turn(speed_mps, lean_rad):
    """Hold a lean by torque on the bar. Return that torque, the lean, speed and yaw rate."""
    world = coasting(speed_mps, SOFT_ARMS_NM_PER_RAD)
    state, learnt_nm = world.states[0], 0.0
    for frame in range(14 * FRAME_HZ):
        over_rad = state.lean_rad - lean_rad * min(frame / (3 * FRAME_HZ), 1.0)
        learnt_nm += 4.0 * over_rad / FRAME_HZ
        torque_nm = learnt_nm + 8.0 * over_rad - 3.0 * state.spin_rad_s.x
        rim_rad = 12.0 * (state.steer_rad + torque_nm / SOFT_ARMS_NM_PER_RAD)
        world.set_controls(0, Controls(rim_rad, clutch=1.0))
        world.step()
    turning_rad_s = math.hypot(state.spin_rad_s.y, state.spin_rad_s.z)
    return state.bar_nm, state.lean_rad, state.speed_mps, turning_rad_s


def test_it_is_self_stable_between_the_published_speeds():
    assert growth_per_s(3.5) > 0.0 > growth_per_s(5.0)
    assert growth_per_s(7.0) > 0.0
    weave_mps = brentq(growth_per_s, 3.5, 5.0, xtol=0.005)
    capsize_mps = brentq(growth_per_s, 5.0, 7.0, xtol=0.005)
    print(f"self-stable from {weave_mps:.3f} to {capsize_mps:.3f} m/s")
    assert weave_mps == pytest.approx(WEAVE_MPS, rel=0.03)
    assert capsize_mps == pytest.approx(CAPSIZE_MPS, rel=0.03)


@pytest.mark.parametrize("speed_mps", [3.5, 5.0, 7.0])
def test_its_weave_and_capsize_modes_are_those_of_the_linear_model(speed_mps):
    expected = sorted(np.ravel(linear_model().calc_eigen(v=speed_mps)[0]), key=np.real)[1:]
    for mode in expected:
        assert np.abs(modes(speed_mps) - mode).min() < 0.03 + 0.03 * abs(mode)


def test_the_steady_steer_torque_changes_sign_at_the_capsize_speed():
    slower, faster = (steady_turn(share * CAPSIZE_MPS, 0.03)[0] for share in (0.97, 1.03))
    print(f"zero torque at {CAPSIZE_MPS * (0.97 + 0.06 * slower / (slower - faster)):.3f} m/s")
    assert slower < 0.0 < faster  # out of a left turn, and then into it


@pytest.mark.parametrize(("speed_mps", "lean_deg"), [(5.0, 10), (8.0, -10), (15.0, 25)])
def test_on_thin_tyres_it_leans_as_the_turn_demands(speed_mps, lean_deg):
    _, lean_rad, speed_mps, turning_rad_s = steady_turn(speed_mps, math.radians(lean_deg))
    assert math.degrees(lean_rad) == pytest.approx(lean_deg, rel=0.1)  # It is a real turn.
    assert abs(lean_rad) == pytest.approx(math.atan(speed_mps * turning_rad_s / 9.81), rel=0.03)
