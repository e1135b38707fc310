"""The gate's states and limits, judged by the torque at an emulated motor."""

import math

import pytest

from drivers.safety.gate import Base, GateState, TorqueLimits
from tests.drivers.safety.bench import MODELS, MS, AbsentGuardian, Bench

pytestmark = pytest.mark.usefixtures("each_driver")

HIGH = TorqueLimits(cap_nm=12.0, high_torque_allowed=True)


def held(kind="direct", **options):
    bench = Bench(kind, **options)
    bench.hold()
    return bench.go_live()


@pytest.mark.parametrize("kind", MODELS)
def test_nothing_reaches_the_motor_until_it_is_armed(kind):
    assert not any(Bench(kind).run(1.0, 2.0))


@pytest.mark.parametrize("kind", MODELS)
def test_a_live_gate_gives_the_torque_asked_up_to_the_cap(kind):
    bench = held(kind)
    assert bench.run(0.3, 1.5)[-1] == pytest.approx(1.5, abs=0.02)
    assert not bench.gate.clipped
    cap_nm = min(3.0, bench.model.peak_torque_nm)
    assert bench.run(0.3, -50.0)[-1] == pytest.approx(-cap_nm, abs=0.02)
    assert bench.gate.clipped


def interrupt_by_pause(bench):
    bench.gate.pause(True)
    assert not any(bench.run(0.2, 2.0)[10:])
    bench.gate.pause(False)


def interrupt_by_disarming(bench):
    bench.gate.disarm()
    bench.gate.arm()


@pytest.mark.parametrize(
    "interrupt",
    [
        interrupt_by_pause,
        interrupt_by_disarming,
        lambda bench: bench.gate.ramp_again(),
        lambda bench: bench.clock.advance(50 * MS),
    ],
)
def test_torque_ramps_in_over_half_a_second_after_any_interruption(interrupt):
    bench = held("belt")
    bench.run(0.3, 2.0)
    interrupt(bench)
    torques_nm = bench.run(0.6, 2.0)
    assert all(nm <= 2.0 * tick / 240 for tick, nm in enumerate(torques_nm) if tick > 6)
    assert torques_nm[-1] == pytest.approx(2.0, abs=0.01)


def test_a_late_tick_short_of_a_stall_does_not_interrupt():
    bench = held()
    bench.run(0.3, 2.0)
    bench.clock.advance(45 * MS)
    assert min(bench.run(0.1, 2.0)) > 1.99


def test_a_long_freeze_needs_arming_again():
    bench = held()
    bench.clock.advance(1000 * MS)
    assert not any(bench.run(1.0, 2.0))
    assert "stood still" in bench.gate.cause


@pytest.mark.parametrize("kind", MODELS)
def test_the_lease_alone_ends_the_force_of_a_frozen_owner(kind):
    bench = held(kind, honours_length=True, guard=AbsentGuardian())
    assert bench.run(0.3, 2.0)[-1] > 1.9
    bench.clock.advance(115 * MS)
    assert bench.torque_nm == 0.0


@pytest.mark.parametrize("kind", MODELS)
def test_the_guardian_ends_it_when_the_firmware_ignores_lengths(kind):
    alone = held(kind, honours_length=False, guard=AbsentGuardian())
    guarded = held(kind, honours_length=False)
    for bench in (alone, guarded):
        bench.run(0.3, 2.0)
        bench.clock.advance(115 * MS)
    assert alone.torque_nm > 1.9
    assert guarded.torque_nm == 0.0


@pytest.mark.parametrize("bad", [math.nan, math.inf, -math.inf])
def test_a_fault_latches_with_its_first_cause_until_it_is_acknowledged(bad):
    bench = held()
    bench.run(0.1, 2.0)
    bench.run(0.01, bad)
    bench.gate.fault("something else")
    bench.gate.arm()
    assert not any(bench.run(1.0, 2.0))
    assert (bench.gate.state, bench.gate.cause) == (
        GateState.FAULTED,
        "the torque asked for was not a number",
    )
    bench.gate.disarm()
    assert not any(bench.run(1.0, 2.0))
    assert bench.go_live().run(0.1, 2.0)[-1] > 1.9


def test_no_force_before_the_guardian_is_ready_and_a_fault_when_it_fails():
    guard = AbsentGuardian()
    guard.ready = False
    bench = Bench(guard=guard)
    bench.hold()
    bench.gate.arm()
    assert not any(bench.run(1.0, 2.0))
    guard.ready = True
    assert bench.go_live().run(0.1, 2.0)[-1] > 1.9
    guard.beat = lambda now_ns: "the guardian died"
    assert bench.run(0.02, 2.0)[-1] == 0.0
    assert bench.gate.cause == "the guardian died"


def test_unplugging_faults_and_closing_is_harmless_afterwards():
    bench = held()
    bench.run(0.1, 1.0)
    bench.observe()
    bench.wheel.unplug()
    bench.gate.request(2.0)
    assert "unplugged" in bench.gate.cause
    bench.gate.close()
    bench.gate.close()


def test_closing_lets_go_even_if_the_firmware_would_not():
    bench = held(honours_length=False, guard=AbsentGuardian())
    bench.run(0.1, 2.0)
    bench.gate.close()
    bench.gate.arm()
    assert not any(bench.run(1.0, 2.0)[3:])


def test_impacts_add_at_most_three_tenths_of_the_cap():
    assert held().run(0.1, 1.0, impact_nm=50.0)[-1] == pytest.approx(1.9, abs=0.01)


def test_a_cap_above_three_newton_metres_must_be_allowed():
    assert TorqueLimits(cap_nm=3.0).cap_nm == 3.0
    with pytest.raises(ValueError, match="not been allowed"):
        TorqueLimits(cap_nm=3.01)


@pytest.mark.parametrize("bad", [math.nan, math.inf, 0.0, -1.0])
def test_limits_must_be_positive_numbers(bad):
    with pytest.raises(ValueError, match="cap_nm"):
        TorqueLimits(cap_nm=bad, high_torque_allowed=True)
    with pytest.raises(ValueError, match="peak_torque_nm"):
        Base(peak_torque_nm=bad)


def test_high_torque_passes_to_hands_and_falls_back_when_they_let_go():
    bench = held(limits=HIGH)
    assert min(bench.run(2.0, lambda t: min(20.0 * t, 10.0))[-480:]) > 9.99
    bench.rim.hands = None
    torques_nm = bench.run(0.15, 10.0)
    assert max(torques_nm[round(0.07 * 480) :]) <= 3.0


def test_a_free_rim_never_gets_high_torque():
    bench = Bench(limits=HIGH).go_live()
    assert max(bench.run(0.3, 12.0)) <= 3.0


def test_kerbs_do_not_take_high_torque_from_hands_that_hold_on():
    bench = held(limits=HIGH)
    bench.run(1.0, 7.0)
    assert min(bench.run(2.0, lambda t: 7.0 + 2.0 * math.sin(math.tau * 18.0 * t))) > 4.9


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("polarity", [1, -1])
@pytest.mark.parametrize("hands", [False, True])
def test_the_probe_finds_the_sign_with_little_torque_and_travel(kind, polarity, hands):
    bench = Bench(kind, polarity=polarity)
    if hands:
        bench.hold(stiffness_nm_per_rad=20.0)
    bench.gate.arm()
    farthest_rad = strongest_nm = 0.0
    while bench.gate.waiting_for:
        strongest_nm = max(strongest_nm, abs(bench.run(1 / 480, 3.0)[0]))
        farthest_rad = max(farthest_rad, abs(bench.rim.angle_rad))
    assert bench.gate.polarity == polarity
    assert bench.clock.now_ns() < 3000 * MS / bench.gain
    assert strongest_nm * bench.gain < 1.5
    assert farthest_rad < math.radians(10.0)


def test_direct_drive_is_probed_at_every_arming_whatever_was_stored():
    bench = held(polarity=-1, believed={"polarity": 1})
    assert bench.run(0.1, 1.0)[-1] > 0.99
    interrupt_by_disarming(bench)
    assert bench.gate.waiting_for == "polarity"


def test_a_known_polarity_needs_no_probe():
    bench = Bench("gear", believed={"polarity": 1})
    bench.gate.arm()
    assert not any(bench.run(0.6))
    assert bench.gate.state is GateState.LIVE


def test_a_weak_wheel_taken_for_the_strongest_asks_for_its_rated_torque():
    bench = Bench("gear", believed={"peak_torque_nm": Base().peak_torque_nm})
    bench.gate.arm()
    bench.run(2.0)
    assert "--peak-torque-nm" in bench.gate.cause


def test_the_probe_trusts_nothing_while_the_rim_is_being_steered():
    bench = Bench(polarity=-1)
    hands = bench.hold()

    def steer(time_s):
        hands.target_rad = 0.5 * math.sin(3.0 * time_s)
        return 0.0

    bench.gate.arm()
    bench.run(11.0, steer)
    assert bench.gate.polarity is None
    assert "Hold it lightly and still" in bench.gate.cause


def test_the_probe_gets_its_answer_between_stalls():
    bench = Bench(polarity=-1)
    bench.gate.arm()
    for _ in range(12):
        bench.run(0.7)
        bench.clock.advance(60 * MS)
    assert bench.gate.polarity == -1


def test_high_torque_ramps_in_after_a_lapse_whatever_the_stall_time():
    bench = held(limits=TorqueLimits(12.0, True, stall_ns=1000 * MS))
    assert bench.run(2.0, lambda t: min(20.0 * t, 8.0))[-1] > 7.9
    bench.clock.advance(300 * MS)
    assert max(bench.run(0.1, 8.0)) < 1.7
