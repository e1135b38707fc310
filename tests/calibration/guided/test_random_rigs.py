"""The whole flow on random rigs, judged against the emulator's own figures."""

import math

import pytest

from calibration.controls.mapper import Mapper
from calibration.profile.binding import bind
from drivers.emulated.rigs import ACTIONS
from drivers.safety.gate import SAFE_CAP_NM
from tests.calibration.runs import Run
from tests.sweeps import seeds


def check_axes(run, profile, devices):
    for name in ("steering", "throttle", "brake", "clutch", "handbrake"):
        panel, axis = run.rig.panel_of(name), getattr(profile.axes, name)
        assert (panel is None) == (axis is None), name
        if panel:
            sensor = panel.sensors[name]
            assert (devices[axis.device], axis.code) == (panel.identity, sensor.code), name
            ends = (axis.left, axis.right) if name == "steering" else (axis.released, axis.pressed)
            travel = abs(sensor.end - sensor.start)
            assert ends == pytest.approx((sensor.start, sensor.end), abs=0.01 * travel), name


def check_switches(run, profile, devices):
    for action in ACTIONS:
        panel, code = run.rig.switches[action]
        button = profile.buttons[action]
        assert (devices[button.device], button.code) == (panel.identity, code), action
    gears = set(run.rig.gates or run.rig.switches) - set(ACTIONS)
    assert bool(profile.gears) == bool(gears)
    mapper, keys = Mapper(profile), {identity: key for key, identity in devices.items()}
    panels = [panel for panel in run.rig.panels if panel.identity in keys]
    for panel in panels:
        mapper.attach(keys[panel.identity], panel.ranges)
    for gear in [*sorted(gears), "neutral"] if gears else []:
        run.operator.hear("select", gear)
        for _ in range(110):
            run.clock.advance(20_000_000)
            run.operator.act(run.clock.now_ns())
            for panel in panels:
                mapper.feed(keys[panel.identity], panel.poll(run.clock.now_ns()))
        assert mapper.inputs.gear == int({"reverse": -1, "neutral": 0}.get(gear, gear))


def check_force(run, wheel):
    truth = run.wheel.model
    print(
        f"\nminimum_nm {abs(wheel.minimum_force_nm - truth.friction_nm):.3f}",
        f"friction_nm {abs(wheel.friction_nm - truth.friction_nm):.3f}",
        f"inertia {abs(wheel.inertia_kg_m2 / truth.inertia_kg_m2 - 1):.3f}",
        f"delay_ms {1000 * abs(wheel.delay_s - truth.delay_s):.2f}",
        f"farthest_deg {run.farthest_deg:.0f} most_nm {run.most_nm:.2f}",
        f"took_s {run.clock.now_ns() / 1e9:.0f}",
    )
    sensor = run.base.sensors["steering"]
    assert wheel.polarity == truth.polarity * (1 if sensor.end > sensor.start else -1)
    assert wheel.range_deg == pytest.approx(truth.range_deg, rel=0.025)
    for measured_nm in (wheel.minimum_force_nm, wheel.friction_nm):
        assert measured_nm == pytest.approx(truth.friction_nm, abs=0.03, rel=0.15)
    assert wheel.inertia_kg_m2 == pytest.approx(truth.inertia_kg_m2, rel=0.15)
    assert math.isclose(wheel.delay_s, truth.delay_s, abs_tol=0.003)
    assert 20.0 < run.farthest_deg < 90.0
    assert truth.friction_nm < run.most_nm <= SAFE_CAP_NM


@pytest.mark.parametrize("seed", seeds(200))
def test_a_random_rig_is_learnt_in_two_minutes(seed):
    run = Run(seed=seed)
    profile = run.go()
    assert run.clock.now_ns() < 120e9
    assert not any("motor is off" in line for line in run.lines)
    devices = bind(profile, [panel.identity for panel in run.rig.panels]).devices
    check_axes(run, profile, devices)
    check_force(run, profile.wheel)
    check_switches(run, profile, devices)
