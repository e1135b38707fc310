"""The emulated wheels against closed forms."""

import itertools
import math

import pytest
from msgspec.structs import replace

from drivers.clock import VirtualClock
from drivers.emulated.model import wheel_models
from drivers.emulated.rim import Hands
from drivers.emulated.wheel import STEER, EmulatedWheel
from drivers.motor.protocol import FULL_LEVEL
from tests.drivers.safety.bench import MODELS, MS


def pushed(kind, share, **truth):
    clock = VirtualClock()
    wheel = EmulatedWheel(replace(wheel_models()[kind], **truth), clock)
    motor = wheel.open_motor()
    motor.update(round(share * FULL_LEVEL))
    motor.play()
    return wheel, clock


@pytest.mark.parametrize("kind", MODELS)
def test_a_push_acts_after_the_delay_and_until_its_lease_ends(kind):
    wheel, clock = pushed(kind, 0.3)
    delay_ms = round(wheel.model.delay_s * 1000)
    acting_ms = []
    for ms in range(1, 200):
        clock.advance(MS)
        acting_ms += [ms] * bool(wheel.torque_nm)
    assert acting_ms == list(range(delay_ms + 1, delay_ms + 101))


@pytest.mark.parametrize("kind", MODELS)
def test_the_rim_accelerates_left_as_torque_less_friction_over_inertia(kind):
    wheel, clock = pushed(kind, 0.3, damping_nm_s_per_rad=0.0, delay_s=0.0, force_bits=16)
    model = wheel.model
    clock.advance(50 * MS)
    steering = [event.value for event in wheel.poll(clock.now_ns()) if event.code == STEER]
    acceleration = (0.3 * model.peak_torque_nm - model.friction_nm) / model.inertia_kg_m2
    assert wheel.rim.angle_rad == pytest.approx(acceleration * 0.05**2 / 2, rel=0.01)
    counts = wheel.rim.angle_rad / math.radians(900) * 65535
    assert 32767.5 - steering[-1] == pytest.approx(counts, rel=0.09)


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize(("of_friction", "moves"), [(0.9, False), (1.1, True)])
def test_the_rim_sticks_below_its_friction(kind, of_friction, moves):
    model = wheel_models()[kind]
    wheel, clock = pushed(kind, of_friction * model.friction_nm / model.peak_torque_nm)
    clock.advance(100 * MS)
    wheel.advance()
    assert bool(wheel.rim.angle_rad) == moves


@pytest.mark.parametrize("kind", MODELS)
def test_speed_settles_at_the_limit_and_reports_keep_their_rate(kind):
    wheel, clock = pushed(kind, 1.0, honours_length=False, range_deg=20000.0)
    model = wheel.model
    clock.advance(2000 * MS)
    times_ns = [event.time_ns for event in wheel.poll(clock.now_ns()) if event.code == STEER]
    drag = model.peak_torque_nm / model.speed_limit_rad_s + model.damping_nm_s_per_rad
    top_rad_s = (model.peak_torque_nm - model.friction_nm) / drag
    assert wheel.rim.speed_rad_s == pytest.approx(top_rad_s, rel=0.001)
    assert {b - a for a, b in itertools.pairwise(times_ns[-200:])} == {1e9 / model.report_hz}


def test_a_gear_wheel_has_eight_bit_force():
    wheel, clock = pushed("gear", 0.007)
    clock.advance(50 * MS)
    assert wheel.torque_nm == 0.0


def test_hands_bring_the_rim_to_their_target_against_the_motor():
    wheel, clock = pushed("direct", 0.2, honours_length=False)
    wheel.rim.hands = Hands(target_rad=-1.0)
    clock.advance(3000 * MS)
    assert wheel.torque_nm == pytest.approx(5.0, abs=0.01)
    assert wheel.rim.angle_rad == pytest.approx(-1.0, abs=math.radians(1.6))
