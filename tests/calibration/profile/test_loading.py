import os
from dataclasses import replace
from pathlib import Path

import msgspec
import pytest

from calibration.profile.binding import bind, steering_key
from calibration.profile.document import Document
from calibration.profile.schema import Profile, ProfileError, Wheel
from calibration.profile.store import load_profile
from calibration.profile.vendor_layouts import vendor_layouts, vendors
from drivers.device import Identity
from drivers.discovery.scan import Found
from tests.calibration.rigs import EMULATED, G29, profile_of

MEASURED = """
[wheel]
usb_id = "046d:c24f"
driver = "logitech"
polarity = -1
peak_torque_nm = 2.0
max_torque_nm = 9.0
high_torque_acknowledged = true
"""
OWN_PEDALS = """
[devices]
wheel = { usb_id = "046d:c24f" }
pedals = { usb_id = "1234:0001" }
[axes]
steering = { code = 0, centre = 32000 }
brake = { device = "pedals", code = 3, released = 10, pressed = 900 }
"""
PEDALS = Identity("Pedals", 0x1234, 1, "evdev")


def found(identity, axes, buttons=(), force=False):
    return Found(identity, force, True, True, frozenset(axes), frozenset(buttons))


def test_a_partial_file_keeps_the_vendors_bindings(tmp_path):
    path = tmp_path / "slow.toml"
    path.write_text("version = 1\n[safety]\nstall_ms = 400\n")
    profile = load_profile(str(path), [G29])
    assert (profile.safety.stall_ms, profile.safety.heartbeat_ms) == (400, 100)
    assert profile.axes.brake.code == 5
    assert bind(profile, [G29]).devices[steering_key(profile)] == G29


def test_with_no_devices_nothing_steers():
    assert steering_key(load_profile(None, [])) is None


@pytest.mark.parametrize("codec", [msgspec.json, msgspec.msgpack])
def test_a_profile_survives_the_trip_to_another_process(codec):
    profile = profile_of(MEASURED + OWN_PEDALS + "[feel.cars.gt]\nyaw = 0.5")
    assert codec.decode(codec.encode(profile), type=Profile) == profile


def test_a_cars_feel_replaces_only_what_it_names():
    feel = profile_of("[feel]\nroad = 0.3\n[feel.cars.gt]\nyaw = 0.5").feel
    assert (feel.for_car("gt").yaw, feel.for_car("gt").road, feel.for_car("b").yaw) == (0.5, 0.3, 1)


@pytest.mark.parametrize(
    "other", [EMULATED, replace(G29, serial="B"), replace(G29, driver="another")]
)
def test_what_was_learnt_of_one_wheel_never_reaches_another(other):
    assert profile_of(MEASURED).wheel.polarity == -1
    profile = profile_of(MEASURED, [other])
    assert profile.wheel == Wheel()
    assert "another wheel" in profile.notes[0]


def test_a_torque_that_names_no_wheel_is_refused_with_the_line_to_add():
    with pytest.raises(ProfileError, match=r'line 3.*usb_id = "046d:c24f"'):
        profile_of("[wheel]\npeak_torque_nm = 2.0")


def test_pedals_that_are_unplugged_keep_their_binding():
    profile = profile_of(OWN_PEDALS)
    assert (profile.axes.brake.device, profile.axes.throttle.device) == ("pedals", "wheel")


def test_another_wheel_gets_its_own_defaults_and_the_users_pedals():
    profile = profile_of(OWN_PEDALS, [EMULATED, PEDALS])
    assert (profile.axes.steering.centre, profile.axes.brake.device) == (None, "pedals")
    assert bind(profile, [EMULATED, PEDALS]).devices == {"wheel": EMULATED, "pedals": PEDALS}


def test_a_real_wheels_range_does_not_distort_an_emulated_one():
    assert profile_of("[wheel]\nrange_deg = 540").wheel.range_deg == 540
    assert profile_of("[wheel]\nrange_deg = 540", [EMULATED]).wheel.range_deg is None


def test_a_default_can_be_unbound():
    profile = profile_of('unbound = ["clutch", "gears"]')
    assert (profile.axes.clutch, profile.gears) == (None, None)


def test_devices_in_no_table_work_from_their_capabilities():
    pad = found(Identity("Pad", 0x1234, 2, "evdev"), range(6), [0x130])
    base = found(Identity("Base", 0x1234, 3, "evdev"), [0], [288], force=True)
    assert load_profile(None, [pad]).axes.steering.stick
    profile = load_profile(None, [pad, base, found(PEDALS, [3, 4])])
    assert set(profile.devices) == {"wheel", "pedals"}
    assert (profile.axes.brake.code, profile.axes.clutch, len(profile.notes)) == (4, None, 2)


@pytest.mark.parametrize("vendor", vendors())
def test_every_shipped_layout_is_a_valid_profile(vendor):
    for layout in vendor_layouts(vendor).values():
        assert msgspec.convert(layout, Profile) != Profile()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "[safety]\nstall_ms = 5",
            "line 3: safety.stall_ms is 5. It takes a whole number, 10 to 1000",
        ),
        ("[feel]\nstrenght = 1", "line 3.*Did you mean strength"),
        ("[feel]\nstrength = nan", "feel.strength is nan"),
        ("[feel]\nstrength = 0,5", "line 3.*with a point"),
        ("[feel.cars.gt]\nyaw = 9", "line 3: feel.cars.gt.yaw"),
        ("[axes.steering]\ndeadzone = 0.1", "line 2.*true angle"),
        ("[axes.brake]\ncurve = [[0, 0], [0.5, 0.6], [1, 0.2]]", "must rise"),
        ('[axes.brake]\ndevice = "feet"\ncode = 1', r"no \[devices.feet\]"),
        ("[buttons]\nhorn = { code = 1 }", "unknown key buttons.horn"),
        ("[buttons.arm]\ndevice = 'wheel'", "buttons.arm.code is missing"),
        ("axes = 3", "axes is 3. It takes a table"),
        ("notes = []", "unknown key"),
    ],
)
def test_a_bad_file_is_refused_with_place_cause_and_remedy(text, expected):
    with pytest.raises(ProfileError, match=expected):
        profile_of(text)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    path = tmp_path / "rig.toml"
    path.write_bytes("# caf\u00e9\r\nversion = 1\r\n[feel]\r\nyaw = 0.5\r\n".encode(encoding))
    assert load_profile(str(path), []).feel.yaw == 0.5


def test_a_missing_profile_is_named():
    with pytest.raises(ProfileError, match="no profile named race"):
        load_profile("race", [])


def test_a_profile_may_come_through_a_pipe():
    ours, theirs = os.pipe()
    with os.fdopen(theirs, "wb") as pipe:
        pipe.write(b"version = 1\r\n[feel]\r\nroad = 0.25\r\n")
    with os.fdopen(ours):
        assert Document.read(Path(f"/dev/fd/{ours}")).tables["feel"] == {"road": 0.25}
