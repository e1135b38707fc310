"""Makes the virtual wheel in the kernel, and takes it away again."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from evdev import AbsInfo, UInput, UInputError, ecodes

from drivers.device import AXIS, BUTTON, VIRTUAL_WHEEL_PHYS, DeviceError
from drivers.permissions.uinput import UINPUT_NODE, find_uinput_trouble
from drivers.virtual.playback import MOST_EFFECTS
from drivers.virtual.wheel import (
    AXIS_MOST,
    BUTTON_CODES,
    HAT_AXES,
    NAME,
    PEDAL_AXES,
    STEERING,
    VirtualWheel,
    effect_codes,
)

UI_DEV_DESTROY = 0x5502


@contextmanager
def virtual_wheel(usb_id: str) -> Iterator[VirtualWheel]:
    if trouble := find_uinput_trouble():
        raise DeviceError(f"{trouble.detail} {trouble.fix}")
    vendor_id, product_id = (int(part, 16) for part in usb_id.split(":"))
    axes = [
        (STEERING, AbsInfo(AXIS_MOST // 2, 0, AXIS_MOST, 0, 0, 0)),
        *((code, AbsInfo(AXIS_MOST, 0, AXIS_MOST, 0, 0, 0)) for code in PEDAL_AXES.values()),
        *((code, AbsInfo(0, -1, 1, 0, 0, 0)) for code in HAT_AXES),
    ]
    forces = [*effect_codes(), ecodes.FF_PERIODIC, ecodes.FF_GAIN, ecodes.FF_AUTOCENTER]
    try:
        device = UInput(
            {AXIS: axes, BUTTON: BUTTON_CODES, ecodes.EV_FF: forces},
            NAME,
            vendor_id,
            product_id,
            devnode=str(UINPUT_NODE),
            phys=VIRTUAL_WHEEL_PHYS,
            max_effects=MOST_EFFECTS,
        )
    except (OSError, UInputError) as error:
        raise DeviceError(
            f"The virtual wheel could not be made or opened ({error}). Run `rig udev --install`."
        ) from None
    device.device.close()  # a reader that it opens for itself
    try:
        yield VirtualWheel(device.fd, str(device.device.path))
    finally:
        # Closing is not enough while a child has a copy, and a game may be waiting for an answer.
        with suppress(OSError):
            fcntl.ioctl(device.fd, UI_DEV_DESTROY)
        os.close(device.fd)
