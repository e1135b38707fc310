"""Which devices a drive takes, and which controls they have before any calibration."""

import shutil
from contextlib import closing
from functools import partial

import pytest

from calibration.hardware import selection
from calibration.hardware.hotplug_thread import HotplugThread
from calibration.hardware.selection import HardwareOptions, Survey, choose
from drivers.discovery.transports import inventory, scan_all
from drivers.emulated.panel import Panel
from drivers.permissions.diagnosis import find_faults
from tests.drivers.fake_sysfs import JOYSTICK_BUTTONS, FakeSysfs
from tests.drivers.input.hid.samples import WHEEL
from tests.waiting import wait_until


@pytest.fixture
def machine(tmp_path, monkeypatch):
    return FakeSysfs(tmp_path, monkeypatch)


def plug(machine, usb_id, driver, axes, force=True):
    machine.add(usb_id, driver=driver, abs=axes, key=JOYSTICK_BUTTONS, ff=[0x52] * force)
    return choose(None, HardwareOptions())


def pedal_codes(choice):
    return {name: pedal.code for name, pedal in choice.profile.axes.pedals().items()}


def test_a_driving_force_is_driven_under_its_own_id(machine):
    choice = plug(machine, "046d:c294", "logitech", [0, 1, 5])
    assert choice.motor and not choice.complaints
    assert pedal_codes(choice) == {"throttle": 1, "brake": 5}
    assert find_faults(inventory()[0]) == []


def test_a_later_wheel_that_has_yet_to_leave_that_id_is_named_and_not_used(machine):
    choice = plug(machine, "046d:c294", "hid-generic", [0, 1], force=False)
    assert not choice.has_wheel
    assert "modprobe hid-logitech" in choice.complaints[0]
    assert [fault.check for fault in find_faults(inventory()[0])] == ["mode"]


@pytest.mark.parametrize(
    ("usb_id", "driver", "axes"),
    [
        ("044f:b66e", "hid-generic", [0, 1, 5, 6]),
        ("044f:b66e", "hid-generic", [0, 1, 2, 5, 6]),
        ("044f:b66e", "tmff2", [0, 1, 5, 6]),
        ("044f:b66d", "hid-generic", [0, 1, 5, 6]),  # It has no layout, so the guess is at stake.
        ("046d:c26e", "logitech-dd", [0, 1, 2, 5]),  # This driver flips the pedals.
        ("046d:c29a", "logitech", [0, 1]),  # Both pedals are on one axis.
    ],
)
def test_a_layout_for_another_driver_or_other_axes_binds_no_pedal(machine, usb_id, driver, axes):
    choice = plug(machine, usb_id, driver, axes)
    assert (choice.profile.axes.steering.code, pedal_codes(choice)) == (0, {})
    assert any("rig calibrate" in line for line in choice.complaints)


def test_a_layout_applies_under_the_driver_that_it_was_written_for(machine):
    choice = plug(machine, "044f:b66e", "tmff2", [0, 1, 2, 5])
    assert pedal_codes(choice) == {"throttle": 2, "brake": 5, "clutch": 1}
    assert not choice.profile.notes


@pytest.mark.parametrize(("driver", "fourth"), [("fanatec", 657), ("hid-generic", 704)])
def test_a_layouts_gears_follow_the_drivers_numbering_of_buttons(machine, driver, fourth):
    gears = plug(machine, "0eb7:0020", driver, [0, 1, 2, 5]).profile.gears.buttons
    assert (gears["3"], gears["4"]) == (303, fourth)


def test_raw_hid_on_a_second_hid_device_steers_and_the_motor_is_still_found(machine):
    hid = machine.add_wheel("0eb7:0020", driver="fanatec")
    machine.hidraw(machine.hid(hid.parents[1], "fanatec"), WHEEL)
    choice = choose(None, HardwareOptions(transport="hidraw"))
    assert [each.identity.transport for each in choice.devices.values()] == ["hidraw"]
    assert (choice.motor.transport, choice.unused) == ("evdev", ())


def test_a_second_node_with_the_bases_own_name_does_not_keep_it_from_being_bound(machine):
    hid = machine.add_wheel("0eb7:0020", driver="fanatec")
    machine.event(hid, "0eb7:0020", abs=range(6), key=JOYSTICK_BUTTONS)
    choice = choose(None, HardwareOptions())
    assert choice.motor and not choice.complaints


def plug_pedals(machine):
    hid = machine.add("346e:0003", "Pedals", abs=[3, 4, 5])
    machine.hidraw(hid, WHEEL, "Pedals")
    return hid


@pytest.mark.parametrize("when", ["before the scan", "during it"])
@pytest.mark.parametrize(("transport", "first_to_go"), [("evdev", "input"), ("hidraw", "hidraw")])
def test_the_last_node_of_a_half_removed_device_is_no_device(
    machine, monkeypatch, when, transport, first_to_go
):
    hid = plug_pedals(machine)
    assert [each.identity.transport for each in Survey([], transport).usable] == [transport]
    whole = scan_all()

    (hid / "driver").unlink()
    shutil.rmtree(hid / first_to_go)
    shutil.rmtree(machine.root / "class" / first_to_go)
    if when == "during it":
        monkeypatch.setattr(selection, "scan_all", lambda: whole)

    assert {each.identity.transport for each in Survey([], transport).usable} <= {transport}


def test_a_device_that_has_only_a_raw_node_is_read_by_that(machine):
    machine.hidraw(machine.hid(machine.usb("1209:0002")), WHEEL)
    assert [each.identity.transport for each in Survey([], "evdev").usable] == ["hidraw"]


def test_a_second_identical_device_on_another_port_is_welcomed(machine, monkeypatch):
    monkeypatch.setattr("calibration.hardware.connected.open_input", partial(Panel, seed=0))
    plug_pedals(machine)
    with closing(HotplugThread(choose(None, HardwareOptions()), None)) as hotplug:
        hotplug.start()
        hotplug.news.clear()
        plug_pedals(machine)
        said = wait_until(lambda: [one for one in list(hotplug.news) if isinstance(one, str)])
    assert said[0].startswith(("Using Pedals", "Pedals has no part"))
