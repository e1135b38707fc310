"""Discovery and evdev input, against the kernel's own drivers."""

import time

import evdev
import pytest

from drivers.device import AXIS, BUTTON, DeviceGone
from drivers.discovery import scan as discovery
from drivers.discovery import sysfs
from drivers.input.evdev import EvdevInput
from drivers.motor.evdev import EvdevMotor
from tests.lab.bench import wait_for
from tests.lab.firmware import hid
from tests.lab.firmware.accessories import Pedals, Shifter
from tests.lab.firmware.g29 import G29
from tests.lab.firmware.g920 import G920
from tests.lab.firmware.pid import PidWheel
from tests.lab.machine import races

pytestmark = pytest.mark.lab

X, Y, Z, RX, RY, RZ = range(6)


class Reader:
    def __init__(self, bench, device, opener=EvdevInput):
        self.input = bench.guest.create(opener, bench.found(device).identity)
        self._guest = bench.guest
        self.events = []

    def state(self):
        self.events += self.input.poll(self._guest.call(time.monotonic_ns))
        return {(event.kind, event.code): event.value for event in self.events}

    def expect(self, kind, code, value):
        wait_for(
            lambda: self.state().get((kind, code)) == value,
            lambda: f"{value} on {kind, code}: {self.state()}",
            timeout_s=60,
        )


@pytest.mark.parametrize(
    ("firmware", "options", "driver", "kind", "range_deg"),
    [
        (G29, {}, "logitech", "wheel", 900),
        (G920, {}, "logitech-hidpp-device", "wheel", 900),
        (PidWheel, {"serial": "A17"}, "hid-generic", "wheel", None),
        (PidWheel, {"usb_id": "346e:0000"}, "hid-universal-pidff", "wheel", None),
        (Pedals, {"usb_id": "1209:0002"}, "hid-generic", "pedals", None),
        (Shifter, {}, "hid-generic", "shifter", None),
    ],
)
def test_a_device_is_found_and_nothing_else(bench, firmware, options, driver, kind, range_deg):
    device = bench.plug(firmware(**options), port=2)

    [found] = bench.guest.call(discovery.scan)  # The guest has a keyboard too.

    identity = found.identity
    assert (identity.usb_id, identity.serial, identity.port) == (
        device.usb_id,
        device.serial,
        "1-2",
    )
    assert (identity.driver, found.kind, found.force_feedback) == (driver, kind, kind == "wheel")
    assert bench.guest.call(sysfs.read_range_deg, identity) == range_deg


def test_a_wheel_is_not_found_until_its_drivers_have_finished_with_it(bench):
    class SlowToAnswer(PidWheel):
        def get_feature(self, report_id):
            time.sleep(0.5)
            return super().get_feature(report_id)

    assert not bench.guest.call(races.first_sighting, 0.0)  # Its imports take seconds.
    bench.plug(SlowToAnswer(usb_id="346e:0004", serial_firmware=lambda heard: b""), wait=False)

    ways = bench.guest.call(races.first_sighting, 60.0)

    offered = {way.identity.transport: way.force_feedback for way in ways}
    assert offered == {"evdev": True, "hidraw": True, "serial": False}


def test_a_usb_mouse_is_not_listed(bench):
    mouse = Pedals(usb_id="1209:0003")
    mouse.report_descriptor = hid.collection(
        hid.DESKTOP | 0x02,
        hid.buttons(16),
        hid.values(hid.INPUT, [hid.X, hid.Y], 16, -127, 127, flags=0x06),
        application=True,
    )
    bench.plug(mouse)

    assert bench.guest.call(discovery.scan) == []


def test_pedals_are_unknown_until_the_first_report_and_then_all_known(bench):
    wheel = bench.plug(G29(repeat_s=None))
    reader = Reader(bench, wheel)
    motor = bench.guest.create(EvdevMotor, wheel.nodes["evdev"])
    for _ in range(80):  # The kernel echoes these to readers, with a SYN_REPORT now and then.
        motor.play()
    motor.close()
    assert reader.state() == {}

    wheel.brake = 1.0  # Fully pressed is 0, which is no change from what the kernel held.
    reader.expect(AXIS, RZ, 0)

    assert {reader.state()[AXIS, code] for code in (Y, Z)} == {255}
    reader.input.close()


def test_a_first_report_that_comes_while_the_node_is_being_opened_counts(bench):
    shifter = Shifter()
    shifter.buttons = {3}
    reader = Reader(bench, bench.plug(shifter), races.open_slowly)

    assert reader.state() == {(AXIS, X): 128, (AXIS, Y): 128, (BUTTON, 290): 1}
    reader.input.close()


def test_what_the_kernel_remembers_from_the_last_reader_is_not_believed(bench):
    wheel = bench.plug(G29(repeat_s=None))
    first = Reader(bench, wheel)
    wheel.throttle = 0.8
    first.expect(AXIS, Z, 51)
    first.input.close()

    second = Reader(bench, wheel)
    time.sleep(0.2)
    assert second.state() == {}

    wheel.clutch = 0.5
    second.expect(AXIS, Z, 51)
    second.expect(AXIS, X, 32768)
    second.input.close()


def test_fuzz_is_zeroed_on_every_attach_and_put_back(bench):
    pedals = Pedals()
    for _ in range(2):
        bench.plug(pedals)
        onlooker = bench.guest.create(evdev.InputDevice, pedals.nodes["evdev"])
        assert onlooker.absinfo(RX)[3:5] == (255, 4095)
        reader = Reader(bench, pedals)
        assert onlooker.absinfo(RX)[3:5] == (0, 0)

        for counts in (30000, 30400, 30380):
            pedals.throttle = counts / 65535
            reader.expect(AXIS, RX, counts)

        reader.input.close()
        reader.input.close()
        assert onlooker.absinfo(RX)[3:5] == (255, 4095)
        bench.unplug(pedals)


def test_events_are_stamped_on_the_monotonic_clock_when_they_arrive(bench):
    shifter = bench.plug(Shifter())
    reader = Reader(bench, shifter)
    reader.expect(AXIS, X, 128)
    onlooker = bench.guest.create(evdev.InputDevice, shifter.nodes["evdev"])

    before_ns = bench.guest.call(time.monotonic_ns)
    shifter.buttons = {3}
    wait_for(onlooker.active_keys, "button")
    after_ns = bench.guest.call(time.monotonic_ns)

    reader.expect(BUTTON, 290, 1)
    assert before_ns < reader.events[-1].time_ns < after_ns
    reader.input.close()


def test_a_release_that_was_lost_to_an_overflow_is_recovered(bench):
    wheel = bench.plug(G29())
    reader = Reader(bench, wheel)
    wheel.buttons, wheel.brake = {5}, 1.0
    reader.expect(BUTTON, 292, 1)
    onlooker = bench.guest.create(evdev.InputDevice, wheel.nodes["evdev"])

    wheel.buttons, wheel.brake = {6}, 0.0
    for step in range(150):
        wheel.throttle = wheel.clutch = step / 255
        wait_for(lambda s=step: onlooker.absinfo(Z).value == 255 - s, "report", every_s=0.002)
    seen = len(reader.events)
    state = reader.state()

    assert len(reader.events) - seen < 150, "the queue did not overflow"
    assert (state[BUTTON, 292], state[BUTTON, 293]) == (0, 1)
    assert (state[AXIS, RZ], state[AXIS, Z]) == (255, 255 - 149)
    reader.input.close()


def test_an_unplugged_device_is_gone(bench):
    pedals = bench.plug(Pedals())
    identity = bench.found(pedals).identity
    reader = Reader(bench, pedals)
    bench.unplug(pedals)

    with pytest.raises(DeviceGone):
        reader.state()
    reader.input.close()

    assert bench.plug(Shifter()).nodes["evdev"] == identity.node
    with pytest.raises(DeviceGone):
        bench.guest.create(EvdevInput, identity)
