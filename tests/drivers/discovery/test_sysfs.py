import pytest

from drivers.discovery import scan as discovery
from drivers.discovery import sysfs, table
from drivers.discovery.transports import scan_all
from tests.drivers.fake_sysfs import FakeSysfs


@pytest.fixture
def machine(tmp_path, monkeypatch):
    return FakeSysfs(tmp_path, monkeypatch)


def wheel():
    return discovery.scan()[0].identity


def test_every_driver_can_be_recognised():
    for name, driver in table.kernel_drivers().items():
        assert driver.bound_as, name
        assert all(table.bound_driver(one, driver.loaded_as) is driver for one in driver.bound_as)


@pytest.mark.parametrize(
    ("module", "expected"), [("hid_logitech", "hid-logitech"), ("hid_logitech_new", "new-lg4ff")]
)
def test_drivers_that_share_a_name_are_told_apart_by_their_module(machine, module, expected):
    machine.add_wheel("046d:c24f", driver="logitech")
    machine.module("logitech", module)
    assert wheel().driver == "logitech"
    assert sysfs.kernel_driver(wheel()) is table.kernel_drivers()[expected]


def test_a_range_on_another_interface_is_read(machine):
    hid = machine.add_wheel("046d:c272", driver="logitech-dd")
    machine.hid(hid.parents[1], "logitech-dd", interface=1, files={"wheel_range": 1080})
    assert sysfs.read_range_deg(wheel()) == 1080


def test_the_range_of_another_base_is_not_borrowed(machine):
    machine.add_wheel("046d:c272", driver="logitech-dd")
    machine.hid(machine.usb("046d:c272"), "logitech-dd", interface=1, files={"wheel_range": 1080})
    assert sysfs.read_range_deg(wheel()) is None


@pytest.mark.parametrize(
    ("usb_id", "driver", "module", "text", "expected"),
    [
        ("044f:b66e", "tmff2", "hid_tmff_new", 40000, pytest.approx(0.610, abs=0.001)),
        ("044f:b66e", "tmff2", "hid_tmff_new", 0, 0.0),
        ("044f:b66e", "tmff2", "hid_tmff_new", 70000, 1.0),
        ("044f:b66e", "tmff2", "hid_tmff_new", "what", None),
        ("046d:c24f", "logitech", "hid_logitech_new", 13107, 0.2),
        ("046d:c266", "logitech-dd", "hid_logitech_dd", 13107, 0.2),
        ("046d:c24f", "logitech", "a_fork", 100, None),
        ("046d:c276", "logitech-dd", "hid_logitech_dd", 13107, None),
        ("044f:b677", "hid-t150", "hid_t150", 80, None),
    ],
)
def test_a_gain_counts_only_where_its_meaning_is_certain(
    machine, usb_id, driver, module, text, expected
):
    machine.add_wheel(usb_id, driver=driver, files={"gain": text})
    machine.module(driver, module)
    assert sysfs.read_gain(wheel()) == expected


@pytest.mark.parametrize(
    ("usb_id", "files", "option", "expected"),
    [
        ("046d:c266", {"combine_pedals": 0}, "N", ("", "")),
        ("046d:c266", {"combine_pedals": 0}, "Y", ("", "g923_pedal_invert=Y")),
        ("046d:c266", {"combine_pedals": 2}, "Y", ("combine_pedals=2", "")),
        ("046d:c24f", {"invert_pedals": 7}, "N", ("", "invert_pedals=7")),
        ("046d:c276", {}, "Y", ("", "")),
        ("046d:c276", {"wheel_combined_pedals": 1}, "Y", ("wheel_combined_pedals=1", "")),
    ],
)
def test_what_the_driver_does_to_the_pedals_is_named(machine, usb_id, files, option, expected):
    machine.add_wheel(usb_id, driver="logitech-dd", files=files)
    machine.module("logitech-dd", "hid_logitech_dd", {"parameters/g923_pedal_invert": option})
    assert sysfs.read_pedal_settings(wheel()) == expected


def test_settings_that_cost_a_usb_request_are_read_seldom():
    assert table.bound_driver("simagic-ff").settings_poll_s >= 1.0
    assert table.bound_driver("logitech").settings_poll_s < 0.1


def test_a_device_that_goes_while_its_links_are_read_does_not_end_a_scan(machine, monkeypatch):
    def gone(path):
        raise FileNotFoundError(path)

    machine.add_wheel("046d:c24f", driver="logitech")
    monkeypatch.setattr("os.readlink", gone)
    assert len(scan_all()) <= 1
