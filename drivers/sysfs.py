"""Wheel settings that kernel drivers offer as files: the rotation range and the rev LEDs."""

from pathlib import Path

from drivers import table
from drivers.device import Identity

ROOT = Path("/sys")


def read_text(path: Path) -> str:
    """Return an attribute, or nothing if it is absent or its device has just gone."""
    try:
        return path.read_text(encoding="utf-8", errors="replace").strip()
    except OSError:
        return ""


def hid_folder(identity: Identity) -> Path | None:
    node = Path(identity.node).name
    folder = {
        "evdev": ROOT / "class/input" / node / "device/device",
        "hidraw": ROOT / "class/hidraw" / node / "device",
    }.get(identity.transport)
    return folder.resolve() if node and folder and folder.is_dir() else None


def range_file(identity: Identity) -> Path | None:
    folder = hid_folder(identity)
    if folder is None:
        return None
    names = dict.fromkeys(driver.range_file for driver in table.kernel_drivers().values())
    return next((folder / name for name in names if name and (folder / name).is_file()), None)


def read_range_deg(identity: Identity) -> float | None:
    """Return the rotation from lock to lock, or None if it is unknown or set to "auto"."""
    path = range_file(identity)
    text = read_text(path) if path else ""
    if not text.isdecimal() or int(text) in (0, *table.bound_driver(identity.driver).auto_ranges):
        return None
    return float(text)
