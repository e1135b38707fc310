"""What calibration measures, at work in a drive."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from msgspec.structs import replace

from calibration.profile.editing import save_changes
from calibration.profile.schema import CarFeel, FeelSettings, Wheel
from calibration.profile.store import load_profile, profile_path
from drivers.clock import VirtualClock
from drivers.emulated.model import wheel_models
from drivers.emulated.rigs import random_rig
from drivers.safety.force_loop import ForceLoop
from drivers.safety.gate import Base, GateState
from drivers.safety.rim_motion import Mechanics
from rig.ffb.chain import HANDS_ON_DAMPING_LIMIT
from rig.ffb.deadband import Deadband
from rig.ffb.feedback import Feedback
from rig.ffb.stability import Stability
from rig.ffb.tuning import keep_feel
from tests.calibration.runs import Run
from tests.drivers.safety.bench import TICK_NS, Bench
from tests.rig.loop.virtual import VirtualDrive
from tests.sweeps import seeds

BELT = Wheel(usb_id="0000:0000", minimum_force_nm=0.42, measured_at_peak_nm=3.9)
PARKED = SimpleNamespace(
    **dict.fromkeys(["tyre_nm", "parking_nm", "road_nm", "impact_nm", "speed_mps"], 0.0),
    yaw_acceleration_rad_s2=0.0,
    rear_slip_rad=0.0,
    **dict.fromkeys(["locking", "spinning", "abs_withheld", "slack"], 0.0),
)


def run_feedback(bench, feedback, car, seconds):
    angles_rad, loop = [], ForceLoop(bench.gate, feedback)
    feedback.fit_to(bench.gate)
    for _ in range(round(480 * seconds)):
        bench.clock.advance(TICK_NS)
        bench.read()
        feedback.follow(bench.clock.now_ns(), car)
        loop.tick(bench.clock.now_ns(), bench.angle_rad, bench.reported_ns)
        angles_rad.append(bench.rim.angle_rad)
    return np.array(angles_rad)


@pytest.mark.parametrize(("wheel", "moves"), [(BELT, True), (Wheel(), False)])
def test_a_torque_under_the_friction_is_felt_once_the_deadband_is_known(wheel, moves):
    bench, feedback = Bench("belt").go_live(), Feedback(FeelSettings(), wheel, 2.0, 9.0)
    assert np.ptp(run_feedback(bench, feedback, PARKED, 0.3)) == 0.0
    light = SimpleNamespace(**vars(PARKED) | {"tyre_nm": 0.2})
    assert (np.ptp(run_feedback(bench, feedback, light, 0.3)) > 0.01) == moves


def test_direct_drive_gets_compensation_only_when_asked_and_never_from_anothers_curve():
    base, curve = Base(peak_torque_nm=3.9), ((0.0, 0.0), (0.04, 0.2), (1.0, 1.0))
    assert Deadband(BELT, base, None).extra_nm(0.5) == 0.0
    assert 0.25 < Deadband(BELT, base, True).extra_nm(0.5) < 0.42
    assert Deadband(Wheel(force_curve=curve), base, True).extra_nm(0.5) == 0.0
    geared = Base(peak_torque_nm=2.0, direct_drive=False)
    assert Deadband(Wheel(force_curve=curve), geared, None).extra_nm(-0.08) == pytest.approx(-0.32)
    assert Deadband(BELT, geared, False).extra_nm(0.5) == 0.0


@pytest.mark.parametrize("seed", seeds(40))
def test_a_rim_thrown_into_the_soft_lock_settles_on_any_measured_wheel(seed):
    model = replace(random_rig(seed, VirtualClock()).wheel.model, range_deg=900.0)
    figures = {name: getattr(model, name) for name in ("inertia_kg_m2", "friction_nm", "delay_s")}
    mechanics = Mechanics.estimate(model.mechanism, **figures)
    bench = Bench(model.mechanism, believed={"mechanics": mechanics}, **figures).go_live()
    bench.rim.speed_rad_s = 6.0
    feedback = Feedback(FeelSettings(damping=4.0), Wheel(), 2.0, 0.2)
    # The car pulls it against the lock, so that the spring stays in the loop.
    pulling = SimpleNamespace(**vars(PARKED) | {"tyre_nm": 1.0})
    angles_rad = run_feedback(bench, feedback, pulling, 2.0)
    assert bench.gate.state is GateState.LIVE
    assert angles_rad[-1] > 0.2 and math.degrees(np.ptp(angles_rad[-240:])) < 0.5


def test_a_quick_wheel_gets_a_stiffer_lock_than_a_slow_one():
    quick, slow = (
        Stability.of(
            Base(mechanics=Mechanics.estimate("direct", 0.05, 0.1, delay_s)), HANDS_ON_DAMPING_LIMIT
        )
        for delay_s in (0.001, 0.02)
    )
    assert quick.stiffest_nm_per_rad > 2.0 * slow.stiffest_nm_per_rad


@pytest.mark.parametrize("kind", ["belt", "direct"])
def test_a_mirrored_wheel_returns_to_centre_on_the_move_once_calibrated(kind, monkeypatch):
    monkeypatch.setitem(wheel_models(), kind, replace(wheel_models()[kind], polarity=-1))
    calibration = Run(kind)
    calibration.go("force")
    save_changes(profile_path(f"emulated-{kind}"), calibration.draft.changes)
    rig = VirtualDrive(emulate=kind)
    rig.drive.obey("arm")
    while not rig.frames or rig.frames[-1].cars[0]["speed_mps"] < 12.0:
        assert rig.run(0.1).world.frame < 1800
    rig.wheel.rim.hands, rig.wheel.rim.angle_rad = None, math.radians(45.0)
    rig.run(2.0)
    assert rig.gate.state is GateState.LIVE
    assert np.degrees(np.abs(rig.channel("steer_rad")[-30:]).max()) < 5.0


def test_the_suggested_strength_keeps_clipping_under_two_percent():
    def clipping(strength):
        save_changes(profile_path(None), {("feel", "strength"): strength})
        rig = VirtualDrive(emulate="gear")
        rig.drive.obey("arm")
        feedback = rig.run(45.0).drive.host.feedback
        return feedback.clipped_ticks / feedback.armed_ticks, feedback.headroom.suggested_strength()

    too_much, suggested = clipping(2.5)
    assert too_much > 0.1 and suggested > 0.7
    assert clipping(suggested)[0] < 0.02


def test_feel_is_adjusted_by_keys_and_wheel_buttons_while_driving():
    rig = VirtualDrive().run(3.0)
    for command in ["feel-up", "feel-next", *["feel-down"] * 25]:
        rig.drive.obey(command)
    assert rig.channel("torque_tyre_nm").any()
    assert not rig.run(0.5).channel("torque_tyre_nm")[-20:].any()
    rig.wheel.set_button(707, True)
    assert rig.run(0.1).drive.host.feedback.tuner.changed == {"strength": 1.05, "tyre": 0.05}
    assert rig.drive.notices[-1] == "Feel: tyre 5%."


def test_strength_is_kept_for_the_car_and_gains_for_the_rig():
    saved = FeelSettings(cars={"a": CarFeel(road=0.5)})
    keep_feel(profile_path(None), saved, "A", {"strength": 0.8, "road": 0.6, "yaw": 0.2})
    feel = load_profile(None, []).feel
    assert (feel.for_car("A").strength, feel.for_car("A").road, feel.for_car("A").yaw) == (
        0.8,
        0.6,
        0.2,
    )
    assert (feel.for_car("B").strength, feel.for_car("B").road, feel.for_car("B").yaw) == (
        1,
        1,
        0.2,
    )
