import sys
import threading
from dataclasses import replace

import pytest

from drivers.base.logitech import LogitechCommands
from drivers.device import AXIS, BUTTON, DeviceError, DeviceGone, Event
from drivers.discovery import sysfs
from drivers.input.hid.device import KERNEL_QUEUE_REPORTS, HidrawDevice
from tests.drivers.input.hid.samples import G29, WHEEL, FakeHandle, wheel_report
from tests.waiting import wait_until


@pytest.fixture
def handle(tmp_path, monkeypatch):
    monkeypatch.setattr(sysfs, "ROOT", tmp_path)
    return FakeHandle()


def test_a_poll_drains_the_queue_and_keeps_a_brief_press(handle):
    device = HidrawDevice(G29, handle.opener)
    assert device.poll(1) == []
    handle.reports += [wheel_report(), wheel_report(held=[5]), wheel_report(x=7)]
    events = device.poll(2)
    assert [event.value for event in events if event.kind == BUTTON] == [1, 0]
    assert Event(2, AXIS, 0, 7) in events
    assert device.ranges[0] == (0, 16383)
    assert handle.written == []


def test_a_flood_costs_one_queue_a_poll(handle):
    device = HidrawDevice(G29, handle.opener)
    handle.reports += [wheel_report(x=x) for x in range(1000)]
    device.poll(0)
    assert len(handle.reports) == 1000 - KERNEL_QUEUE_REPORTS


def test_unplugging_and_closing_twice(handle):
    device = HidrawDevice(G29, handle.opener)
    handle.is_plugged = False
    with pytest.raises(DeviceGone, match="G29 was unplugged"):
        device.poll(0)
    device.close()
    device.close()
    assert handle.closes == 1


def test_a_bad_descriptor_names_the_device_and_frees_the_node():
    handle = FakeHandle("a1 01")
    with pytest.raises(DeviceError, match=r"G29 \(/dev/hidraw7\).*never closed.*evdev"):
        HidrawDevice(G29, handle.opener)
    assert handle.closes == 1


def test_hidapi_refusals_are_explained(tmp_path):
    node = tmp_path / "hidraw0"
    with pytest.raises(DeviceGone, match="does not exist"):
        HidrawDevice(replace(G29, node=str(node)))
    node.touch()
    with pytest.raises(DeviceError, match="not a raw HID node"):
        HidrawDevice(replace(G29, node=str(node)))
    assert "hid" not in sys.modules


def test_range_and_leds_are_sent_and_put_back(handle, tmp_path):
    folder = tmp_path / "class/hidraw/hidraw7/device"
    folder.mkdir(parents=True)
    (folder / "range").write_text("540\n")
    commands = LogitechCommands(G29, handle.opener)
    assert commands.set_range(900).outcome == "unverifiable"
    commands.set_rev_leds(0.6)
    wait_until(lambda: len(handle.written) == 2)
    commands.close()
    commands.close()
    wait_until(lambda: handle.closes == 1)
    assert handle.written == [
        "00 f8 81 84 03 00 00 00",
        "00 f8 12 07 00 00 00 00",
        "00 f8 81 1c 02 00 00 00",
        "00 f8 12 00 00 00 00 00",
    ]


def test_commands_are_padded_to_the_declared_report(handle):
    handle.descriptor = bytes.fromhex(WHEEL.replace("95 07 91 02", "95 10 91 02"))
    commands = LogitechCommands(G29, handle.opener)
    commands.set_range(40)
    commands.close()
    wait_until(lambda: handle.closes)
    assert handle.written[-1] == "00 f8 81 84 03" + " 00" * 12


def test_nothing_is_sent_that_the_wheel_cannot_take(handle):
    with pytest.raises(DeviceError, match="does not take"):
        LogitechCommands(replace(G29, product_id=0xC262), handle.opener)
    g25 = LogitechCommands(replace(G29, product_id=0xC299), handle.opener)
    assert {g25.set_range(degrees).outcome for degrees in (39, 901)} == {"unsupported"}
    g25.set_rev_leds(1.0)
    g25.close()
    wait_until(lambda: handle.closes)
    assert handle.written == []


def test_a_stuck_write_holds_up_no_caller_and_the_newest_value_wins(handle):
    is_stuck, may_finish, write = threading.Event(), threading.Event(), handle.write

    def stuck_write(report):
        is_stuck.set()
        may_finish.wait()
        return write(report)

    handle.write = stuck_write
    commands = LogitechCommands(G29, handle.opener)
    commands.set_rev_leds(0.2)
    wait_until(is_stuck.is_set)
    for step in range(101):
        commands.set_rev_leds(step / 100)
    may_finish.set()
    wait_until(lambda: len(handle.written) == 2)
    assert handle.written == ["00 f8 12 01 00 00 00 00", "00 f8 12 1f 00 00 00 00"]
    commands.close()


def test_a_failed_write_ends_the_writer(handle):
    commands = LogitechCommands(G29, handle.opener)
    handle.is_plugged = False
    commands.set_range(500)
    wait_until(lambda: handle.closes)
    commands.set_rev_leds(1.0)
    commands.close()
    assert (len(handle.written), handle.closes) == (1, 1)
