"""Learn that a device has come or gone."""

import os
import select
from contextlib import suppress

from drivers.discovery import sysfs

CLASSES = ("input", "hidraw", "tty")
USB_DEVICES = "bus/usb/devices"


class Plugs:
    """udev says so at once, and only when it has set a node's permissions.

    Without udev, as in a container, a change in sysfs's lists of devices shows it.
    """

    def __init__(self) -> None:
        self._listing = _listing()
        self._monitor = None
        with suppress(ImportError, OSError):  # pyudev raises ImportError without libudev
            import pyudev

            monitor = pyudev.Monitor.from_netlink(pyudev.Context())
            for name in CLASSES:
                monitor.filter_by(name)
            monitor.start()
            self._monitor = monitor

    def wait(self, timeout_s: float, wake: int | None = None) -> bool:
        """Return whether anything changed. The wait also ends when `wake` can be read."""
        ready = select.select([each for each in (self._monitor, wake) if each], [], [], timeout_s)[
            0
        ]
        announced = self._monitor in ready
        with suppress(OSError):  # The queue overflowed, which is a change too.
            while announced and self._monitor and self._monitor.poll(0):
                pass
        before, self._listing = self._listing, _listing()
        if arrived := self._listing - before:
            # A look at a device that has no nodes yet would be wasted, and would delay the next.
            for name in arrived:
                sysfs.wait_for_drivers(sysfs.ROOT / USB_DEVICES / name.partition(":")[0])
            self._listing = _listing()
        return announced or self._listing != before


def _listing() -> set[str]:
    names: set[str] = set()
    for folder in (*(f"class/{name}" for name in CLASSES), USB_DEVICES):
        with suppress(OSError):
            names.update(os.listdir(sysfs.ROOT / folder))  # noqa: PTH208 - this runs beside the loop
    return names
