"""Whether the rim lies inside a rotation range that is about to be set.

Outside it, a base's own end stop throws the rim back, and a Simagic gives no force until it is
restarted.
"""

from contextlib import closing, suppress

import evdev

from drivers.device import Identity
from drivers.discovery import sysfs

STEERING = 0  # ABS_X on every known base
MARGIN = 0.95


def has_room(identity: Identity | None, held_deg: float | None, wanted_deg: float) -> bool:
    """Where the rim's place is unknown, only a base that is known to mind is refused."""
    if identity is None or wanted_deg == held_deg:
        return True
    share = read_share(identity)
    if share is None or not held_deg:
        return not sysfs.kernel_driver(identity).range_needs_rim_inside
    return share * held_deg < MARGIN * wanted_deg


def read_share(identity: Identity) -> float | None:
    """Return how far the rim is from the middle to an end.

    At an end the reading says nothing: the rim may be past it, or may not have reported yet.
    """
    with suppress(OSError), closing(evdev.InputDevice(identity.node)) as device:
        axis = device.absinfo(STEERING)
        if axis.min < axis.value < axis.max:
            return abs(2.0 * int(axis.value - axis.min) / int(axis.max - axis.min) - 1.0)
    return None
