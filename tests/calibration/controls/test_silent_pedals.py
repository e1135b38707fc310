"""Pedals and wheels that stop reporting with the throttle down."""

import math
from dataclasses import replace

import msgspec
import pytest

from calibration.hardware.connected import OpenDevice
from calibration.hardware.hotplug_thread import Attached
from calibration.hardware.live_rig import LiveRig
from calibration.hardware.selection import RigConfig
from drivers.device import AxisRange
from drivers.emulated.panel import AxisSensor, Panel
from drivers.emulated.wheel import THROTTLE
from drivers.input.hid.device import HidrawDevice
from rig.loop.driver_input import DriverInput
from rig.protocol.messages import Keys
from sim.options import world_spec
from sim.world import World
from tests.calibration.controls.test_pedal_faults import (
    BOARD,
    REPORT_NS,
)
from tests.calibration.rigs import EMULATED, profile_of
from tests.drivers.input.hid.samples import FakeHandle, wheel_report
from tests.drivers.safety.bench import MODELS, Bench


class Desk:
    """A throttle on one device and a brake on another, read as a drive reads them."""

    def __init__(self, raw_hid=False):
        ends = 'released = "max", pressed = "min"'
        profile = profile_of(
            '[devices.gas]\nusb_id = "1209:0002"\n[devices.lever]\nusb_id = "1209:0003"\n[axes]\n'
            f'throttle = {{ device = "gas", code = 2, {ends} }}\n'
            f'brake = {{ device = "lever", code = 5, {ends} }}',
            [BOARD, replace(BOARD, product_id=3)],
        )
        self.rig, self.now_ns = LiveRig(RigConfig(profile), None, print), 0
        self.handle, self.repeats = FakeHandle(), raw_hid
        self.gas, self.lever = Panel(BOARD, 0), Panel(BOARD, 0)
        self.gas.wire("throttle", AxisSensor(2, 255, 0), AxisRange(0, 255))
        self.lever.wire("brake", AxisSensor(5, 255, 0), AxisRange(0, 255))
        self.gas_input = HidrawDevice(BOARD, self.handle.opener) if raw_hid else self.gas
        self.rig._take(Attached("gas", OpenDevice(self.gas_input)))
        self.rig._take(Attached("lever", OpenDevice(self.lever)))
        self._report = None
        self.run(0.1)

    def run(self, seconds, **feet):
        """Return the least throttle of that time."""
        for name, travel in feet.items():
            (self.gas if name == "throttle" else self.lever).travel[name] = travel
        least = 1.0
        for _ in range(round(seconds * 1e9 / REPORT_NS)):
            self.now_ns += REPORT_NS
            raw = round(255 * (1.0 - self.gas.travel["throttle"]))
            before, self._report = self._report, wheel_report(pedals=(raw, 255, 255))
            if self.repeats or before != self._report:
                self.handle.reports.append(self._report)
            self.rig.poll(self.now_ns)
            least = min(least, self.rig.mapper.inputs.throttle)
        return least

    def said(self):
        return " ".join(self.rig.mapper.take_warnings())


@pytest.mark.parametrize(("raw_hid", "repeats"), [(False, False), (True, False), (True, True)])
def test_a_throttle_that_is_floored_for_a_minute_stays_so_through_a_dab_of_brake(raw_hid, repeats):
    desk = Desk(raw_hid)
    desk.repeats = repeats
    assert desk.run(60.0, throttle=1.0) == desk.run(2.0, brake=0.4) == 1.0
    assert not desk.said()


def test_raw_hid_pedals_that_stream_let_go_within_210_ms_of_their_last_report():
    desk = Desk(raw_hid=True)
    desk.run(2.0)
    assert desk.run(0.1, throttle=1.0) == desk.run(3.0, brake=1.0) == 1.0
    desk.repeats = False
    assert (desk.run(0.19), desk.run(0.02)) == (1.0, 0.0)
    assert "gone silent" in desk.said()
    desk.repeats = True
    assert desk.run(0.1) == 1.0


def test_pedals_that_doze_after_five_seconds_are_taken_for_dead_only_once():
    desk, least = Desk(raw_hid=True), []
    for travel in (1.0, 0.8, 1.0):
        desk.repeats = True
        desk.run(5.0, throttle=travel)
        desk.repeats = False
        least.append(desk.run(5.0))
    assert least == [0.0, pytest.approx(0.8, abs=0.02), 1.0]


def test_a_stall_of_our_own_is_no_silence():
    desk = Desk(raw_hid=True)
    desk.run(3.0, throttle=1.0)
    desk.now_ns += 10**9
    assert desk.run(0.1) == 1.0


@pytest.mark.parametrize("silent_s", [0.2, 30.0])
def test_a_hard_brake_on_another_device_ends_a_silent_throttle_until_that_moves(silent_s):
    desk = Desk()
    assert desk.run(silent_s, throttle=1.0) == 1.0
    assert desk.run(max(1.0 - silent_s, 0.0) + 0.01, brake=0.6) == 0.0
    desk.run(5.0, brake=0.0)
    assert desk.rig.mapper.inputs.throttle == 0.0
    assert "gone silent" in desk.said()
    assert desk.run(5.0, throttle=0.9) > 0.89


def test_a_launch_against_the_brake_keeps_its_throttle():
    desk = Desk()
    desk.run(0.5, brake=1.0)
    assert desk.run(10.0, throttle=1.0) == desk.run(10.0, brake=0.0) == 1.0


def test_the_brake_key_ends_a_silent_throttle():
    desk = Desk()
    driver = DriverInput("wheel", World(world_spec()), 0, desk.rig)
    desk.run(2.0, throttle=1.0)
    assert driver.controls(set(), False).throttle == desk.run(0.1) == 1.0
    driver.keyboard.feed(Keys(held=frozenset({"brake"})))
    driver.controls(set(), False)
    assert desk.run(0.01) == driver.controls(set(), False).throttle == 0.0


class FlatOut(Bench):
    """A held wheel with its motor live, and its own throttle floored."""

    def __init__(self, kind):
        super().__init__(kind)
        self.live = LiveRig(RigConfig(profile_of("", [EMULATED])), None, print)
        self.live.gate, self.inputs = self.gate, self.live.mapper.inputs
        self.live._take(Attached("wheel", OpenDevice(self.wheel, self.gate)))
        self.hands = self.hold()
        self.go_live()
        self.wheel.set_pedal(THROTTLE, 1.0)
        self.run(0.1)

    def read(self):
        self.live.poll(self.clock.now_ns())
        self.angle_rad, self.reported_ns = self.inputs.steer_rad, self.inputs.steer_time_ns

    def hang(self):
        self.wheel.model = msgspec.structs.replace(self.model, silent=True)

    def least_throttle(self, seconds, torque):
        seen = []
        self.run(seconds, lambda time_s: seen.append(self.inputs.throttle) or torque(time_s))
        return min(seen)


@pytest.mark.parametrize("kind", MODELS)
def test_a_wheel_whose_rim_is_silent_under_a_changing_push_loses_its_throttle(each_driver, kind):
    wheel = FlatOut(kind)
    wheel.hang()
    assert wheel.least_throttle(2.0, lambda _: 0.0) == 1.0
    assert wheel.least_throttle(0.4, lambda _: 2.0) == 0.0


@pytest.mark.parametrize("kind", MODELS)
def test_an_oval_and_a_doughnut_keep_their_throttle(each_driver, kind):
    wheel = FlatOut(kind)
    assert wheel.least_throttle(9.0, lambda time_s: 2.0 * (time_s // 3 % 2)) == 1.0
    wheel.hands.target_rad = wheel.rim.stop_rad + 0.5
    assert wheel.least_throttle(2.0, lambda _: 0.0) == 1.0
    assert wheel.least_throttle(3.0, lambda time_s: -2.0 * math.sin(time_s)) == 1.0


@pytest.mark.parametrize("stop", [lambda gate: gate.disarm(), lambda gate: gate.fault("any")])
@pytest.mark.parametrize("has_hung", [False, True])
def test_a_stopped_motor_ends_the_throttle_only_of_a_silent_wheel(each_driver, stop, has_hung):
    wheel = FlatOut("belt")
    if has_hung:
        wheel.hang()
    stop(wheel.gate)
    wheel.hands.target_rad = 0.3
    assert wheel.least_throttle(2.0, lambda _: 0.0) == (0.0 if has_hung else 1.0)


def test_a_wheel_that_stops_streaming_loses_its_force(each_driver):
    wheel = FlatOut("direct")
    wheel.wheel.streaming = True
    assert wheel.run(0.1, 1.0)[-1] > 0.9
    wheel.wheel.streaming = False
    assert wheel.run(0.05, 1.0)[-1] == 0.0
    assert wheel.gate.cause == "the wheel stopped reporting"
