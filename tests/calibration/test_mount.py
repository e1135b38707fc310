"""What torque a full level counts as."""

import pytest

from calibration.mount import nameplate, peak_torque_nm
from drivers.device import Identity


@pytest.mark.parametrize(
    ("usb_id", "stated_nm", "counted_nm"),
    [
        ((0x046D, 0xC24F), None, 2.2),
        ((0x346E, 0x0000), None, 21.0),  # shared by a 16 and a 21 Nm base
        ((0x346E, 0x0000), 16.0, 16.0),
        ((0x346E, 0x0000), 1.6, 16.0),
        ((0x0EB7, 0x0020), None, 35.0),  # shared by an 8 Nm base and others of unknown torque
        ((0x0EB7, 0x0020), 3.0, 8.0),
        ((0x1234, 0x5678), None, 35.0),
        ((0x1234, 0x5678), 2.5, 2.5),
    ],
)
def test_doubt_counts_as_strength(usb_id, stated_nm, counted_nm):
    assert peak_torque_nm(nameplate(Identity("", *usb_id, "evdev")), stated_nm) == counted_nm
