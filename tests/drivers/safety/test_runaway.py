"""What faults the gate, and what a driver may do without faulting it."""

import math

import pytest

from drivers.safety.gate import GateState
from drivers.safety.runaway import Overspeed
from tests.drivers.safety.bench import MODELS, MS, Bench

pytestmark = pytest.mark.usefixtures("each_driver")


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize(("start_deg", "end_deg"), [(90, -270), (0, 400), (-360, 360), (0, 470)])
def test_a_counter_steer_of_1000_degrees_a_second_is_no_fault(kind, start_deg, end_deg):
    bench = Bench(kind)
    hands = bench.hold()
    bench.go_live()
    speeds_rad_s = []

    def centring(time_s):
        speeds_rad_s.append(abs(bench.rim.speed_rad_s))
        return bench.spring(2.0, 0.2)(time_s)

    for target_deg in (start_deg, end_deg, start_deg, end_deg, 0):
        hands.target_rad = math.radians(target_deg)
        bench.run(0.8, centring)
    assert max(speeds_rad_s) >= math.radians(1000.0)
    assert bench.gate.state is GateState.LIVE


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("hertz", [0.7, 1.5, 3.0])
def test_sawing_harder_and_harder_is_no_fault(kind, hertz):
    bench = Bench(kind)
    hands = bench.hold()
    bench.go_live()

    def saw(time_s):
        hands.target_rad = 0.12 * time_s * math.sin(math.tau * hertz * time_s)
        return bench.spring(3.0, 0.1)(time_s)

    bench.run(6.0, saw)
    assert bench.gate.state is GateState.LIVE


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("stiffness_nm_per_rad", [2.0, 10.0])
def test_a_reversed_motor_faults_and_is_probed_at_the_next_arming(kind, stiffness_nm_per_rad):
    bench = Bench(kind, polarity=-1, believed={"polarity": 1, "direct_drive": False}).go_live()
    bench.rim.angle_rad = math.radians(20.0)
    assert bench.run(3.0, bench.spring(stiffness_nm_per_rad, 0.05))[-1] == 0.0
    assert "reversed" in bench.gate.cause

    bench.gate.disarm()
    bench.rim.angle_rad, bench.rim.speed_rad_s = math.radians(45.0), 0.0
    bench.go_live().run(3.0, bench.spring(5.0, 0.4))
    assert abs(bench.rim.angle_rad) < math.radians(6.0)


@pytest.mark.parametrize("kind", MODELS)
def test_a_growing_oscillation_faults(kind):
    bench = Bench(kind, delay_s=0.03).go_live()
    bench.rim.angle_rad = math.radians(8.0)
    assert bench.run(4.0, bench.spring(12.0))[-1] == 0.0
    assert "swung by itself" in bench.gate.cause


def test_a_dying_oscillation_does_not():
    bench = Bench().go_live()
    bench.rim.angle_rad = math.radians(60.0)
    bench.run(5.0, bench.spring(2.5, 0.01))
    assert bench.gate.state is GateState.LIVE


@pytest.mark.parametrize(
    ("speed_rad_s", "for_ms", "faults"), [(29.9, 500, False), (30.1, 49, False), (-30.1, 50, True)]
)
def test_overspeed_is_30_radians_a_second_for_50_ms(speed_rad_s, for_ms, faults):
    overspeed = Overspeed()
    assert any(overspeed.check(ms * MS, speed_rad_s) for ms in range(for_ms + 1)) == faults


def test_a_rim_that_the_motor_spins_up_faults():
    bench = Bench(range_deg=2700.0, believed={"range_rad": math.radians(2700.0)}).go_live()
    bench.run(1.0 / bench.gain, 3.0)
    assert "faster than 30 rad/s" in bench.gate.cause
