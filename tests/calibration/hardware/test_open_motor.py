"""What torque a full level counts as, and which way it is taken to turn the rim."""

from dataclasses import fields

import pytest

from calibration.hardware.open_motor import (
    TorqueOptions,
    about_rating,
    describe,
    nameplate,
    peak_torque_nm,
)
from drivers.device import Identity
from drivers.discovery import scan as discovery
from drivers.emulated.model import wheel_models
from drivers.safety.gate import GateState
from tests.calibration.rigs import G29, profile_of
from tests.drivers.fake_sysfs import FakeSysfs
from tests.drivers.safety.bench import MODELS, Bench


@pytest.mark.parametrize(
    ("usb_id", "stated_nm", "counted_nm"),
    [
        ((0x046D, 0xC24F), None, 2.2),
        ((0x346E, 0x0000), None, 25.0),  # shared by bases of 16, 21 and 25 Nm
        ((0x346E, 0x0000), 16.0, 16.0),
        ((0x346E, 0x0000), 1.6, 16.0),
        ((0x0EB7, 0x0020), None, 35.0),  # shared by an 8 Nm base and others of unknown torque
        ((0x0EB7, 0x0020), 3.0, 8.0),
        ((0x3670, 0x0502), 1.8, 3.9),  # direct drive of unknown torque, and a slipped point
        ((0x1234, 0x5678), None, 35.0),
        ((0x1234, 0x5678), 2.5, 2.5),
    ],
)
def test_doubt_counts_as_strength(usb_id, stated_nm, counted_nm):
    assert peak_torque_nm(nameplate(Identity("", *usb_id, "evdev")), stated_nm) == counted_nm


@pytest.mark.parametrize("measured", ["", '[wheel]\nusb_id = "046d:c24f"\npolarity = 1\n'])
@pytest.mark.parametrize(
    ("ends", "polarity"),
    [
        ("", 1),
        ('left = "max"\nright = "min"', -1),
        ("left = 65000\nright = 300", -1),
        ('left = "centre"\nright = 300', None),
    ],
)
def test_swapping_the_steerings_ends_cannot_turn_centring_into_runaway(measured, ends, polarity):
    profile = profile_of(f"{measured}[axes.steering]\n{ends}")
    assert describe(nameplate(G29), profile, TorqueOptions()).polarity == polarity


def armed(kind, stated_nm, usb_id=(0x1234, 0x5678), profile="", **truth):
    """Arm an emulated wheel as if it were this base, of which the user has stated the torque."""
    plate, gain = nameplate(Identity("", *usb_id, "evdev")), wheel_models()[kind].driver.gain
    base = describe(plate._replace(gain=gain), profile_of(profile), TorqueOptions(None, stated_nm))
    bench = Bench(
        kind, believed={each.name: getattr(base, each.name) for each in fields(base)}, **truth
    )
    bench.gate.arm()
    return bench.gate, max(map(abs, bench.run(6.0)))


@pytest.mark.parametrize("stated_nm", [1.0, 2.5, 5.0])
def test_the_probe_refutes_a_rating_that_is_far_too_low(each_driver, stated_nm):
    gate, most_nm = armed("direct", stated_nm)
    assert "much stronger than its stated torque" in gate.cause
    assert most_nm < 3.0


@pytest.mark.parametrize("truth", [{}, {"noise_deg": 0.03}, {"encoder_counts": 1024}])
@pytest.mark.parametrize("kind", MODELS)
def test_the_probe_believes_a_true_rating(each_driver, kind, truth):
    gate, _ = armed(kind, wheel_models()[kind].peak_torque_nm, **truth)
    assert gate.state is GateState.LIVE, gate.cause


def test_a_light_rim_is_believed_once_it_has_been_weighed():
    assert "rig calibrate" in armed("direct", 25.0, inertia_kg_m2=0.008)[0].cause
    weighed = '[wheel]\nusb_id = "046d:c24f"\ninertia_kg_m2 = 0.008'
    assert armed("direct", 25.0, profile=weighed, inertia_kg_m2=0.008)[0].state is GateState.LIVE


def test_a_drivers_gain_scales_the_torque_that_a_level_counts_as(tmp_path, monkeypatch):
    machine = FakeSysfs(tmp_path, monkeypatch)
    machine.add_wheel("044f:b669", driver="tmff2", files={"gain": 40000})
    base = describe(nameplate(discovery.scan()[0].identity), profile_of(""), TorqueOptions())
    assert base.peak_torque_nm == pytest.approx(4.0 * 40000 / 65535)


def test_the_owner_of_a_base_with_a_shared_id_is_told_how_to_get_its_whole_force():
    g923 = Identity("G923", 0x046D, 0xC26E, "evdev")
    assert "--peak-torque-nm" in about_rating(g923, profile_of(""), TorqueOptions())
    assert not about_rating(g923, profile_of(""), TorqueOptions(peak_torque_nm=2.2))
    assert not about_rating(G29, profile_of(""), TorqueOptions())
