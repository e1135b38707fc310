"""Force ends although writes fail, effects share a slot, or the wheel's reports are taken away."""

import math

import pytest
from msgspec.structs import replace

from drivers.emulated.model import driver_models
from drivers.safety.gate import GateState, TorqueLimits
from tests.drivers.safety.bench import MODELS, MS, AbsentGuardian, Bench

pytestmark = pytest.mark.usefixtures("each_driver")


def pulling(kind="direct", torque_nm=2.0, **options):
    bench = Bench(kind, **options)
    bench.hold()
    assert bench.go_live().run(1.0, torque_nm)[-1] > 0.95 * torque_nm
    return bench


@pytest.mark.parametrize("kind", MODELS)
def test_a_frozen_owners_force_does_not_come_back(kind):
    bench = pulling(kind)
    bench.clock.advance(130 * MS)
    for _ in range(50):
        assert bench.torque_nm == 0.0
        bench.clock.advance(10 * MS)


@pytest.mark.parametrize("failures", [1, 5, 40])
def test_a_zero_that_fails_is_written_again_with_no_heartbeat_meanwhile(failures):
    guard, left, beats = AbsentGuardian(), [failures], []
    bench = pulling(honours_length=False, guard=guard)

    def refuses(*_):
        left[0] -= 1
        return left[0] >= 0

    bench.wheel.driver.refuses, guard.beat = refuses, lambda _: beats.append(left[0])
    bench.gate.disarm()
    assert bench.run((failures + 8) / 480)[-1] == 0.0
    assert max(beats) < 0


def test_the_guardian_lets_go_for_an_owner_whose_writes_all_fail():
    bench = pulling(honours_length=False)
    bench.wheel.driver.refuses = lambda _, effect_id: effect_id == bench.motor.effect_id
    assert bench.run(0.19, lambda time_s: 2.0 - time_s)[-1] == 0.0
    assert "refused force" in bench.gate.cause


def test_one_failed_write_does_not_end_a_drive():
    bench = pulling()
    until_ns = bench.clock.now_ns() + 10 * MS
    bench.wheel.driver.refuses = lambda now_ns, _: now_ns < until_ns
    assert bench.run(0.1, 1.0)[-1] == pytest.approx(1.0, abs=0.01)
    assert bench.gate.state is GateState.LIVE


def test_a_grabbed_rim_is_followed():
    bench = pulling()
    bench.wheel.driver.grabbed = True
    bench.rim.hands.target_rad = 0.5
    bench.run(0.2, 2.0)
    assert bench.gate.rim.angle_rad == pytest.approx(bench.rim.angle_rad, abs=0.01)
    assert bench.rim.angle_rad > 0.4


def test_high_torque_ends_when_the_encoder_falls_silent():
    bench = pulling(torque_nm=10.0, limits=TorqueLimits(10.0, True))
    bench.wheel.model = replace(bench.model, silent=True)
    assert max(bench.run(1.0, 10.0)[96:]) <= 3.0


def test_a_reversed_motor_gets_no_high_torque():
    bench = Bench(limits=TorqueLimits(10.0, True)).go_live()
    bench.wheel.reverse_motor()
    assert max(map(abs, bench.run(1.0, 10.0))) <= 3.0


@pytest.mark.parametrize("range_deg", [180.0, 270.0, 360.0, 540.0])
def test_a_reversed_motor_faults_at_the_first_arming_on_a_range_learnt_late(range_deg):
    bench = Bench("gear", polarity=-1, believed={"polarity": 1})
    bench.set_range_deg(range_deg)
    bench.run(0.1)
    bench.go_live().rim.angle_rad = math.radians(10.0)
    assert bench.run(3.5, bench.spring(8.0))[-1] == 0.0
    assert "reversed" in bench.gate.cause


def test_raising_the_drivers_gain_does_not_lift_the_cap():
    bench = pulling(driver=driver_models()["low-gain"])
    bench.wheel.set_gain(1.0)
    bench.run(0.2, 50.0)
    assert 2.99 < bench.wheel.torque_nm <= 3.0
    bench.gate.set_gain(1.0)
    bench.run(1.0, 1.0)
    assert bench.wheel.torque_nm == pytest.approx(bench.gate.sent_nm, abs=0.01)


@pytest.mark.parametrize("stalls", [False, True])
def test_a_dead_encoder_gets_at_most_half_of_a_ramp_of_one_and_a_quarter_seconds(stalls):
    bench, impulses = Bench(), []
    bench.run(0.1)
    bench.wheel.model = replace(bench.model, silent=True)
    bench.wheel.timers.append(lambda _: impulses.append(abs(bench.torque_nm) * 0.0005))
    bench.gate.arm()
    for _ in range(20):
        bench.run(0.5 if stalls else 0.1)
        bench.clock.advance(60 * MS * stalls)
    assert "did not move the rim" in bench.gate.cause
    assert sum(impulses) <= 3.0 * (0.5 + 0.25) / 2.0
