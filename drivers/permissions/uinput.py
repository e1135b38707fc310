"""Whether this user may make a virtual wheel, and the fix if not."""

import errno
import os
from pathlib import Path

from drivers.permissions import rules as udev
from drivers.permissions.diagnosis import Finding, why_group_is_refused

UINPUT_NODE = Path("/dev/uinput")


def find_uinput_trouble() -> Finding | None:
    try:
        os.close(os.open(UINPUT_NODE, os.O_RDWR | os.O_NONBLOCK))
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EPERM):
            cause = "the kernel's uinput module is not loaded"
            fix = f"Run `sudo modprobe uinput`. In a container, pass {UINPUT_NODE} in."
        elif udev.is_uinput_installed():
            cause, fix = why_group_is_refused("Run `rig udev --install` again, or restart.")
        else:
            cause, fix = "the udev rule for it is not installed", "Run `rig udev --install`."
        detail = f"`rig bridge` cannot open {UINPUT_NODE} to make its virtual wheel: {cause}."
        return Finding("bridge", "warning", detail, fix)
    return None
