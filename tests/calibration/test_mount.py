"""What torque a full level counts as, and which way it is taken to turn the rim."""

import pytest

from calibration.mount import TorqueOptions, describe, nameplate, peak_torque_nm
from drivers.device import Identity
from tests.calibration.rigs import G29, profile_of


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
