"""Where sysfs keeps a device, and the settings that its driver offers there."""

from pathlib import Path

from drivers import table
from drivers.device import Identity

ROOT = Path("/sys")


def read_text(path: Path) -> str:
    """Return a one-line attribute, or nothing if it is absent or its device has just gone.

    A device chooses its own name, so nothing that a terminal would obey is let through.
    """
    return next(iter(read_lines(path)), "")


def read_lines(path: Path) -> list[str]:
    try:
        lines = path.read_bytes().decode(errors="replace").split("\n")
    except OSError:
        return []
    return ["".join(filter(str.isprintable, line)).strip() for line in lines]


def usb_folder(folder: Path) -> Path | None:
    return next((up for up in folder.resolve().parents if (up / "idVendor").exists()), None)


def wait_for_drivers(usb: Path) -> None:
    """A node appears before its driver has added force feedback, a range or a serial port.

    The kernel locks a USB device until all its drivers are done, and this read takes that lock.
    """
    read_text(usb / "bConfigurationValue")


def driver_name(folder: Path) -> str:
    link = folder / "driver"
    return link.resolve().name if link.exists() else ""


def hid_folder(identity: Identity) -> Path | None:
    node = Path(identity.node).name
    folder = {
        "evdev": ROOT / "class/input" / node / "device/device",
        "hidraw": ROOT / "class/hidraw" / node / "device",
    }.get(identity.transport)
    return folder.resolve() if node and folder and folder.is_dir() else None


def usb_release(identity: Identity) -> str:
    """Return the release number in the USB descriptor, which new firmware often changes."""
    folder = hid_folder(identity)
    usb = usb_folder(folder) if folder else None
    return read_text(usb / "bcdDevice") if usb else ""


def range_file(identity: Identity) -> Path | None:
    folder = hid_folder(identity)
    if folder is None:
        return None
    names = dict.fromkeys(driver.range_file for driver in table.kernel_drivers().values())
    return next((folder / name for name in names if name and (folder / name).is_file()), None)


def rev_led_files(identity: Identity) -> list[Path]:
    """Return the brightness file of each rev LED, in the order in which they light."""
    folder = hid_folder(identity)
    files = folder.glob("leds/*::RPM*/brightness") if folder else ()
    return sorted(files, key=lambda path: (len(path.parent.name), path.parent.name))


def read_range_deg(identity: Identity) -> float | None:
    """Return the rotation from lock to lock, or None if it is unknown or set to "auto"."""
    path = range_file(identity)
    text = read_text(path) if path else ""
    return degrees(int(text) if text.isdecimal() else None, identity.driver)


def degrees(value: int | None, driver: str) -> float | None:
    return float(value) if value and value not in table.bound_driver(driver).auto_ranges else None
