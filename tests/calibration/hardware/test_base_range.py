"""A base's range and its driver's settings during a drive, through a stand-in for sysfs."""

from contextlib import closing
from types import SimpleNamespace

import pytest

from calibration.hardware.base_thread import BaseThread, DriverChanged, RangeChanged
from calibration.hardware.connected import OpenDevice
from calibration.hardware.selection import HardwareOptions
from drivers.base import rim_room
from drivers.base.settings import RANGE, FileSettings, open_settings
from drivers.discovery import scan as discovery
from drivers.discovery import sysfs
from tests.drivers.fake_sysfs import FakeSysfs
from tests.waiting import wait_until


class Base:
    def __init__(self, tmp_path, monkeypatch, usb_id, driver, files):
        self.folder = FakeSysfs(tmp_path, monkeypatch).add_wheel(usb_id, driver=driver, files=files)
        self.share, self.said = None, []  # of the rim's way from the middle to an end
        monkeypatch.setattr(rim_room, "read_share", lambda _: self.share)
        self.identity = discovery.scan()[0].identity
        self.settings = open_settings(self.identity, discovery.scan())

    def range_deg(self):
        return sysfs.read_range_deg(self.identity)

    def keep(self, range_deg=None):
        device = OpenDevice(SimpleNamespace(identity=self.identity), settings=self.settings)
        base_thread = BaseThread(device, self.said.append)
        base_thread.start(HardwareOptions(range_deg=range_deg), None)
        return closing(base_thread)


@pytest.fixture
def simagic(tmp_path, monkeypatch):
    return Base(tmp_path, monkeypatch, "3670:0500", "simagic-ff", {"max_angle": 900})


@pytest.mark.parametrize(("share", "held_deg"), [(None, 900), (0.7, 900), (0.5, 540)])
def test_a_range_is_set_only_with_the_rim_inside_it(simagic, share, held_deg):
    simagic.share = share
    simagic.settings.set(RANGE, 540)
    assert simagic.range_deg() == held_deg


def test_a_narrower_range_is_not_put_back_around_a_rim_outside_it(simagic):
    simagic.share = 0.1
    simagic.settings.set(RANGE, 990)
    simagic.share = 0.99
    assert "set it straight" in simagic.settings.close()[0].detail
    assert simagic.range_deg() == 990


def test_a_drive_gives_no_force_until_the_rim_is_inside_the_range_that_it_wants(simagic):
    simagic.share = 0.9
    with simagic.keep(540) as base_thread:
        assert (simagic.range_deg(), "Turn the rim straight" in base_thread.trouble) == (900, True)
        simagic.share = 0.0
        wait_until(lambda: RangeChanged(540, "") in simagic.said)
        assert simagic.range_deg() == 540


def test_a_range_that_costs_a_usb_request_is_read_once_in_thirty_periods(simagic, monkeypatch):
    polls, reads, read = [], [], FileSettings._read
    monkeypatch.setattr(FileSettings, "poll", lambda _: polls.append(None))
    monkeypatch.setattr(FileSettings, "_read", lambda one: reads.append(len(polls)) or read(one))
    with simagic.keep():
        wait_until(lambda: len(polls) > 31)
    assert all(count % 30 == 0 for count in reads)


def test_a_changed_gain_and_merged_pedals_are_noticed(tmp_path, monkeypatch):
    files = {"range": 900, "gain": 40000, "combine_pedals": 0}
    base = Base(tmp_path, monkeypatch, "044f:b669", "tmff2", files)
    with base.keep():
        (base.folder / "gain").write_text("65535\n")
        (base.folder / "combine_pedals").write_text("1\n")
        wait_until(lambda: DriverChanged(1.0, ("combine_pedals=1", "")) in base.said)
