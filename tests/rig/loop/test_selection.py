"""Which devices a drive takes, and which controls they have before any calibration."""

import pytest

from drivers.diagnosis import find_faults
from drivers.transports import inventory
from rig.loop.selection import HardwareOptions, choose
from tests.drivers.fake_sysfs import JOYSTICK_BUTTONS, FakeSysfs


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
