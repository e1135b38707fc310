"""Noticing a plug without udev, through a stand-in for sysfs."""

from drivers.discovery import sysfs
from drivers.discovery.hotplug import Plugs
from tests.drivers.fake_sysfs import FakeSysfs


def test_a_device_is_announced_once_when_its_drivers_are_done(tmp_path, monkeypatch):
    machine = FakeSysfs(tmp_path, monkeypatch)
    plugs, usb = Plugs(), machine.usb("346e:0003")

    def finish_probing(folder):
        assert folder.resolve() == usb
        machine.event(machine.hid(usb), "346e:0003", abs=[3, 4, 5])

    monkeypatch.setattr(sysfs, "wait_for_drivers", finish_probing)
    assert plugs.wait(0.0)
    assert any(machine.root.glob("class/input/event*"))
    assert not plugs.wait(0.0)
