"""The guided steps with awkward rigs and users."""

import math
from dataclasses import replace

import pytest

from calibration.guided.emulation import EmulatedHardware
from calibration.guided.flow import Abandoned
from calibration.profile.binding import bind
from drivers.device import AxisRange, Identity
from drivers.emulated.panel import AxisSensor, Panel
from tests.calibration.rigs import Bench
from tests.calibration.runs import Run

TEN_BITS = AxisRange(0, 1023)
BOARD = Identity("Board", 0x2341, 0x8036, "evdev", port="1-1")


def rewire(run, name, sensor, declared=TEN_BITS):
    run.base.wire(name, sensor, declared)


def once(run, verb, subject, keys):
    """Press keys at the first such prompt, in place of the operator."""
    waiting = [keys]
    run.interject = lambda *cue: waiting.pop() if cue == (verb, subject) and waiting else None


def test_roles_come_from_what_moved_and_not_from_the_vendors_order():
    run = Run()
    rewire(run, "throttle", AxisSensor(5, 30, 210), AxisRange(0, 255))
    rewire(run, "brake", AxisSensor(2, 255, 0), AxisRange(0, 255))
    run.base.buttons[9999] = True
    profile = run.go("throttle", "brake", "arm")
    throttle, brake = profile.axes.throttle, profile.axes.brake
    assert (throttle.code, throttle.released, throttle.pressed) == (5, 30, 210)
    assert (brake.code, brake.released, profile.buttons["arm"].code) == (2, 255, 711)


def test_combined_pedals_are_found():
    run = Run()
    rewire(run, "throttle", AxisSensor(3, 128, 0), AxisRange(0, 255))
    rewire(run, "brake", AxisSensor(3, 128, 255), AxisRange(0, 255))
    bench = Bench(profile=run.go("throttle", "brake"), ranges=run.base.ranges)
    for raw, expected in ((128, (0, 0)), (0, (1, 0)), (255, (0, 1))):
        inputs = bench.axis(3, raw)
        assert (inputs.throttle, inputs.brake) == expected


def test_a_noisy_pedal_with_spikes_is_steady_at_both_ends():
    run = Run()
    rewire(run, "brake", AxisSensor(5, 100, 900, noise=8, spike_chance=0.03))
    profile = run.go("brake")
    assert profile.axes.brake.pressed == pytest.approx(900, abs=4)
    bench = Bench(profile=profile, ranges=run.base.ranges)
    assert {bench.axis(5, raw).brake for raw in range(92, 109)} == {0.0}
    assert {bench.axis(5, raw).brake for raw in range(892, 909)} == {1.0}
    assert bench.axis(5, 500).brake == pytest.approx(0.5, abs=0.01)


def test_an_analogue_shifters_own_gates_are_taught():
    run = Run()
    run.rig.switches.clear()
    run.base.wire("column", AxisSensor(3, 0, 1000, noise=3), TEN_BITS, 0.5)
    run.base.wire("row", AxisSensor(4, 900, 100, noise=3), TEN_BITS, 0.5)
    run.rig.gates = {str(n + 1): ((0.33, 0.56, 0.76)[n // 2], n % 2) for n in range(6)}
    bench = Bench(profile=run.go("gears"), ranges=run.base.ranges)
    bench.axis(4, 900)
    assert {bench.axis(3, column).gear for column in range(520, 601)} == {3}


def test_a_range_that_disagrees_with_the_profile_is_reported_and_offered():
    run = Run(saved='[wheel]\nusb_id = "0000:0000"\nserial = "belt"\nrange_deg = 330')
    assert run.go("steering").wheel.range_deg == 900
    assert any("A real 90 degrees reads as 33" in line for line in run.lines)


def test_a_base_that_misreports_its_range_still_gives_true_degrees(monkeypatch):
    monkeypatch.setattr(EmulatedHardware, "range_deg", lambda *_: 330.0)
    profile = Run().go("steering")
    bench = Bench(profile=profile)
    bench.mapper.set_range_deg(330.0)
    assert math.degrees(bench.axis(0, round(65535 * 0.4)).steer_rad) == pytest.approx(90, abs=2)


def test_one_control_is_recalibrated_alone_and_keeps_its_response():
    saved = "[axes.brake]\ngamma = 2.0\n[axes.throttle]\ncode = 2\nreleased = 200\npressed = 9"
    profile = Run(saved=saved).go("brake")
    assert (profile.axes.brake.released, profile.axes.brake.gamma) == (255, 2.0)
    assert (profile.axes.throttle.released, profile.buttons["shift_up"].code) == (200, 292)


def test_a_control_that_takes_anothers_axis_says_so():
    run = Run(saved="[axes.throttle]\ncode = 5\nreleased = 255\npressed = 0")
    profile = run.go("brake")
    assert (profile.axes.brake.code, profile.axes.throttle.code) == (5, 2)
    assert any("used to be the throttle" in line for line in run.lines)


def test_skip_keeps_a_binding_and_none_removes_it():
    run = Run()
    run.interject = lambda verb, subject: {"brake": "s", "clutch": "n"}.get(subject)
    profile = run.go("brake", "clutch")
    assert (profile.axes.brake.released, profile.axes.clutch) == ("max", None)


@pytest.mark.parametrize(("key", "asked"), [("r", "tbb"), ("b", "tbtb")])
def test_a_step_can_be_redone(key, asked):
    run = Run()
    once(run, "press", "brake", key)
    profile = run.go("throttle", "brake")
    assert "".join(one.subject[0] for one in run.prompts if one.verb == "press") == asked
    assert (profile.axes.throttle.pressed, profile.axes.brake.pressed) == (0, 0)


def test_redoing_with_the_pedal_still_down_does_not_invert_it():
    run, waiting = Run(), ["r"]

    def redo_then_let_go(verb, subject):
        if verb == "release" and waiting:
            run.operator.hear(verb, subject)
            return waiting.pop()
        return "" if verb == "begin" and not waiting else None

    run.interject = redo_then_let_go
    brake = run.go("brake").axes.brake
    assert (brake.released, brake.pressed) == (255, 0)


def test_the_same_pedal_twice_is_refused_and_a_missing_button_explained():
    run = Run()
    run.interject = lambda *cue: (
        run.operator.hear("press", "throttle") or "" if cue == ("press", "brake") else None
    )
    run.wheel.timers.append(lambda now_ns: now_ns == 12 * 10**9 and run.keys.append("s"))
    run.go("throttle", "brake")
    assert "That is the throttle." in run.notes

    run = Run()
    once(run, "push", "arm", "")
    run.wheel.timers.append(lambda now_ns: now_ns == 12 * 10**9 and run.keys.append("q"))
    with pytest.raises(Abandoned):
        run.go("arm")
    assert any("first 80 buttons" in note for note in run.notes)


def test_a_hat_can_be_taught_as_a_button():
    run = Run()
    run.base.wire("hat", AxisSensor(17, 0, -1), AxisRange(-1, 1))

    def use_hat(verb, subject):
        if verb == "push":
            for step in ("press", "release"):
                run.operator.hear(step, "hat")
            return ""
        return None

    run.interject = use_hat
    button = run.go("pause").buttons["pause"]
    assert (button.code, button.released, button.pressed) == (17, 0, -1)


def test_the_live_check_shows_the_inputs_and_changes_a_pedals_response():
    run = Run()
    run.interject = lambda verb, _: run.keys.append("2") if verb == "check" else None
    assert run.go("ports").axes.brake.gamma == 1.5
    texts = {(bar.label, bar.text.strip()) for bars in run.bars for bar in bars}
    assert {("Throttle", "100% linear"), ("Brake", "100% gentle")} <= texts
    assert any(label == "Steering" and text.endswith("left") for label, text in texts)


def test_identical_boards_that_both_moved_are_told_apart_by_asking():
    saved = """
    [devices]
    pedals = { usb_id = "2341:8036", port = "3-1" }
    lever = { usb_id = "2341:8036", port = "3-2" }
    [axes]
    brake = { device = "pedals", code = 0 }
    handbrake = { device = "lever", code = 0 }
    """
    run = Run(saved=saved)
    del run.base.sensors["brake"], run.base.travel["brake"]
    for port, name in (("1-1", "handbrake"), ("1-2", "brake")):
        run.rig.panels.append(Panel(replace(BOARD, port=port), 0))
        run.rig.panels[-1].wire(name, AxisSensor(0, 0, 1023), TEN_BITS)
    devices = bind(run.go("ports"), [panel.identity for panel in run.rig.panels]).devices
    assert (devices["pedals"].port, devices["lever"].port) == ("1-2", "1-1")


def test_a_new_wheel_inherits_nothing_from_the_one_it_replaces():
    saved = """
    [devices.wheel]
    usb_id = "346e:0004"
    [wheel]
    usb_id = "346e:0004"
    peak_torque_nm = 5.5
    max_torque_nm = 5.0
    high_torque_acknowledged = true
    [axes]
    steering = { code = 0 }
    brake = { code = 7 }
    """
    run = Run(saved=saved)
    profile = run.go("steering")
    assert set(run.draft.tables["wheel"]) == {"usb_id", "serial", "range_deg"}
    assert (list(profile.devices), profile.axes.brake.code) == (["wheel"], 5)
