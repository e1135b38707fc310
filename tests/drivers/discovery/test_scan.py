import os

import pytest

from drivers.base.settings import open_settings
from drivers.discovery import scan as discovery
from drivers.discovery import sysfs
from drivers.discovery.transports import inventory
from drivers.permissions.diagnosis import find_faults, has_fixes
from tests.drivers.fake_sysfs import FakeSysfs
from tests.drivers.input.hid.samples import ARRAY_SHIFTER, WHEEL

PID_KERNELS = ("6.12.24", "6.13.12", "6.14.3", "6.15")


@pytest.fixture
def machine(tmp_path, monkeypatch):
    return FakeSysfs(tmp_path, monkeypatch)


def faults_on(release, monkeypatch):
    monkeypatch.setattr(os, "uname", lambda: os.uname_result(("Linux", "", release, "", "")))
    [ways] = inventory()
    return [f"{finding.detail} {finding.fix}" for finding in find_faults(ways)]


def test_a_machine_without_input_devices_has_none(machine):
    assert inventory() == []


@pytest.mark.parametrize(
    ("kind", "capabilities"),
    [
        (None, {"key": range(1, 128)}),  # keyboard
        (None, {"key": [*range(1, 128), 288], "abs": [0, 1]}),  # one that claims a stick too
        (None, {"key": range(272, 290), "rel": [0, 1]}),  # a mouse with many buttons
        (None, {"key": [272, 273], "abs": [0, 1]}),  # a virtual machine's pointer
        (None, {"key": [256, 257, 331], "abs": [0, 1, 8]}),  # a drawing tablet's pad
        (None, {"key": [330], "abs": [0, 1], "properties": [1]}),  # touch screen
        (None, {"abs": range(6), "properties": [6]}),  # a gamepad's motion sensors
        (None, {"abs": [0, 1, 2], "bus": 0x19}),  # a laptop's accelerometer
        (None, {"key": [113, 114, 115], "abs": [32]}),  # media keys
        ("pedals", {"abs": [0, 1, 2]}),
        ("handbrake", {"abs": [0]}),
        ("buttons", {"key": range(256, 272)}),
        ("gamepad", {"key": range(304, 319), "abs": range(6), "ff": [0x50], "bus": 5}),
        ("joystick", {"key": [288, 767], "abs": [0, 1]}),
        ("wheel", {"key": [288], "abs": [0], "ff": [0x52]}),
    ],
)
def test_a_device_in_no_table_is_judged_by_what_it_offers(machine, kind, capabilities):
    machine.add("1209:0001", **capabilities)
    found = discovery.scan()
    assert [each.kind for each in found] == ([kind] if kind else [])
    assert all(each.buttons == set(capabilities.get("key", ())) for each in found)


def test_a_name_cannot_carry_terminal_commands(machine):
    machine.add("1209:0001", name="A\x1b[2J\x07 wheel\nB", abs=[0])
    assert discovery.scan()[0].identity.name == "A[2J wheel"


def test_a_node_that_is_not_there_is_still_listed(machine, monkeypatch):
    machine.add("1209:0001", abs=[0])
    next((machine.nodes / "input").iterdir()).unlink()
    assert not discovery.scan()[0].readable
    assert "In a container" in faults_on("6.15", monkeypatch)[0]


@pytest.mark.parametrize(
    ("driver", "files", "expected"),
    [
        ("fanatec", {"range": 1080}, 1080),
        ("fanatec", {"range": 2530}, None),
        ("logitech", {"range": 0}, None),
        ("another", {"wheel_range": 2530}, 2530),
        ("another", {"max_angle": "what"}, None),
        ("hid-generic", {}, None),
    ],
)
def test_only_degrees_count_as_a_range(machine, driver, files, expected):
    machine.add_wheel("0eb7:0020", driver=driver, files=files)
    assert sysfs.read_range_deg(discovery.scan()[0].identity) == expected


def test_a_base_on_auto_goes_back_to_auto_and_its_leds_to_how_they_were(machine):
    leds = {f"leds/base::RPM{number}/brightness": int(number == 9) for number in range(1, 10)}
    folder = machine.add_wheel("0eb7:0020", driver="fanatec", files={"range": 2530} | leds)
    settings = open_settings(discovery.scan()[0].identity, [])

    def lit():
        return "".join(sysfs.read_text(folder / name) for name in leds)

    assert settings.set("range_deg", 900).outcome == "applied"
    settings.set_rev_leds(0.5)
    assert (settings.range_deg(), lit()) == (900, "111100000")
    settings.close()
    assert (sysfs.read_text(folder / "range"), lit()) == ("2530", "000000001")


@pytest.mark.parametrize(
    ("release", "good"),
    [
        ("6.1.0-59-amd64", False),
        ("6.12.23", False),
        ("6.12.24+deb13-amd64", True),
        ("6.13.11", False),
        ("6.14.0-27-generic", False),
        ("6.14.3", True),
        ("6.15.0-rc1", True),
        ("7.0", True),
    ],
)
def test_a_backport_counts_only_in_its_own_series(release, good):
    assert has_fixes(release, PID_KERNELS) == good


@pytest.mark.parametrize(
    ("usb_id", "driver", "force", "release", "expected"),
    [
        ("0eb7:0020", "hid-generic", False, "6.15", "github.com/gotzl/hid-fanatecff"),
        ("046d:c24f", "hid-generic", False, "6.15", "sudo modprobe hid-logitech"),
        ("046d:c26e", "hid-generic", False, "6.1.0", "Use Linux 6.3 or later"),
        ("346e:0004", "hid-generic", False, "6.8.0", "6.8.0 is too old"),
        ("1209:ffb0", "hid-generic", True, "6.1.0", "has known faults. Use Linux 6.15"),
        ("346e:0004", "hid-universal-pidff", True, "6.8.0", None),
        ("046d:c24f", "logitech", True, "5.10.0", None),
        ("044f:b65d", "hid-generic", False, "6.15", "start-up mode"),
    ],
)
def test_a_missing_or_old_driver_is_named(
    machine, monkeypatch, usb_id, driver, force, release, expected
):
    machine.add_wheel(usb_id, driver=driver, force=force)
    faults = faults_on(release, monkeypatch)
    assert len(faults) == bool(expected)
    assert all(expected in fault for fault in faults)


def test_a_wheel_in_xbox_mode_has_no_node_and_is_named_all_the_same(machine, monkeypatch):
    machine.usb("046d:c261")
    machine.usb("1d6b:0002")
    assert "usb-modeswitch" in faults_on("6.15", monkeypatch)[0]


def test_a_raw_node_on_a_second_hid_device_belongs_to_its_base(machine):
    for _ in range(2):
        hid = machine.add_wheel("0eb7:0020", driver="fanatec")
        machine.hidraw(machine.hid(hid.parents[1], "fanatec"), WHEEL)
    devices = inventory()
    assert [[way.identity.transport for way in ways] for ways in devices] == [
        ["evdev", "hidraw"]
    ] * 2
    for event, raw in devices:
        assert raw.identity.port == event.identity.port and raw.force_feedback
        assert find_faults([event, raw]) == []


@pytest.mark.parametrize("node", ["evdev", "hidraw"])
def test_a_further_interface_of_a_base_is_not_a_second_base_without_force(machine, node):
    hid = machine.add_wheel("346e:0004", driver="hid-universal-pidff")
    machine.hidraw(hid, WHEEL)
    other = machine.hid(hid.parents[1], interface=1)
    if node == "evdev":
        machine.event(other, "346e:0004", "Rim", key=range(288, 300))
    else:
        machine.hidraw(other, ARRAY_SHIFTER, "Rim")
    assert sorted(ways[0].kind for ways in inventory()) == ["buttons", "wheel"]
    assert [fault for ways in inventory() for fault in find_faults(ways)] == []
