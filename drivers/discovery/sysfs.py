"""Where sysfs keeps a device, and the settings that its driver offers there."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from drivers.device import Identity, PedalSettings
from drivers.discovery import table

ROOT = Path("/sys")
FULL_GAIN = 65535
HID_PLACES = {"evdev": "class/input/{}/device/device", "hidraw": "class/hidraw/{}/device"}


def read_text(path: Path) -> str:
    """Return a one-line attribute, or nothing if it is absent or its device has just gone.

    A device chooses its own name, so nothing that a terminal would obey is let through.
    """
    return next(iter(read_lines(path)), "")


def read_lines(path: Path) -> list[str]:
    try:
        with path.open("rb", buffering=0) as file:
            lines = file.read().decode(errors="replace").split("\n")
    except OSError:
        return []
    return ["".join(filter(str.isprintable, line)).strip() for line in lines]


def resolved(path: Path) -> Path:
    """Follow links. One that goes while it is being read leaves a path at which nothing is."""
    with suppress(OSError):  # The kernel does in one call what takes Python one for each folder.
        handle = os.open(path, os.O_PATH)
        try:
            return Path(os.readlink(f"/proc/self/fd/{handle}"))  # noqa: PTH115
        finally:
            os.close(handle)
    try:
        return path.resolve()
    except OSError:
        return path


def usb_folder(folder: Path) -> Path | None:
    return next((up for up in resolved(folder).parents if (up / "idVendor").exists()), None)


def wait_for_drivers(usb: Path) -> None:
    """A node appears before its driver has added force feedback, a range or a serial port.

    The kernel locks a USB device until all its drivers are done, and this read takes that lock.
    """
    read_text(usb / "bConfigurationValue")


def driver_name(folder: Path) -> str:
    link = folder / "driver"
    return resolved(link).name if link.exists() else ""


def module_folder(identity: Identity) -> Path | None:
    folder = hid_folder(identity)
    link = folder / "driver/module" if folder else None
    return resolved(link) if link and link.exists() else None


def kernel_driver(identity: Identity) -> table.KernelDriver:
    """Return what is known of the device's driver, even where two drivers share a name."""
    module = module_folder(identity)
    return table.bound_driver(identity.driver, module.name if module else "")


def hid_folder(identity: Identity) -> Path | None:
    node, place = identity.node.rpartition("/")[2], HID_PLACES.get(identity.transport)
    folder = ROOT / place.format(node) if node and place else None
    return resolved(folder) if folder and folder.is_dir() else None


def is_leaving(identity: Identity) -> bool:
    """Whether the kernel has begun to remove an event or raw node's device, or has finished.

    It unlinks the driver first, and then takes the nodes away one at a time.
    """
    if folder := hid_folder(identity):
        return not (folder / "driver").exists()
    kind = "input" if identity.transport == "evdev" else "hidraw"
    return not (ROOT / "class" / kind / Path(identity.node).name / "device").exists()


def hid_folders(identity: Identity) -> list[Path]:
    """Return the device's own HID folder, then those of its USB device's other interfaces."""
    folder = hid_folder(identity)
    if folder is None:
        return []
    usb = usb_folder(folder)
    try:
        others = sorted(usb.glob(f"*:*/*:{identity.usb_id.upper()}.*")) if usb else []
    except OSError:  # unplugged while we looked
        others = []
    return list(dict.fromkeys([folder, *others]))


def usb_release(identity: Identity) -> str:
    """Return the release number in the USB descriptor, which new firmware often changes."""
    folder = hid_folder(identity)
    usb = usb_folder(folder) if folder else None
    return read_text(usb / "bcdDevice") if usb else ""


def range_file(identity: Identity) -> Path | None:
    drivers = [table.bound_driver(identity.driver), *table.kernel_drivers().values()]
    return next(iter(_setting_files(identity, (one.range_file for one in drivers))), None)


def rev_led_files(identity: Identity) -> list[Path]:
    """Return the brightness file of each rev LED, in the order in which they light."""
    folder = hid_folder(identity)
    files = folder.glob("leds/*::RPM*/brightness") if folder else ()
    return sorted(files, key=lambda path: (len(path.parent.name), path.parent.name))


def read_range_deg(identity: Identity) -> float | None:
    """Return the rotation from lock to lock, or None if it is unknown or set to "auto"."""
    path = range_file(identity)
    return degrees(_read_number(path) if path else None, identity.driver)


def degrees(value: int | None, driver: str) -> float | None:
    return float(value) if value and value not in table.bound_driver(driver).auto_ranges else None


def gain_file(identity: Identity) -> Path | None:
    gain, folder = kernel_driver(identity).gain, hid_folder(identity)
    return folder / gain.file if folder and gain and gain.acts_on(identity) else None


def read_gain(identity: Identity) -> float | None:
    """Return the share, 0 to 1, by which the driver's own setting scales all force, if known."""
    path = gain_file(identity)
    value = _read_number(path) if path else None
    return None if value is None else min(value / FULL_GAIN, 1.0)


def read_pedal_settings(identity: Identity) -> PedalSettings:
    drivers = table.kernel_drivers().values()
    combined = _switched_on(identity, (one.combine_file for one in drivers))
    inverted = _switched_on(identity, (name for one in drivers for name in one.invert_files))
    # The module's option leaves merged pedals alone.
    return PedalSettings(combined, inverted or ("" if combined else _invert_parameter(identity)))


def _switched_on(identity: Identity, names: Iterable[str]) -> str:
    values = ((path.name, _read_number(path)) for path in _setting_files(identity, names))
    return next((f"{name}={value}" for name, value in values if value), "")


def _invert_parameter(identity: Identity) -> str:
    option, module = kernel_driver(identity).invert_parameter, module_folder(identity)
    if not (option and module and option.acts_on(identity) and identity.transport == "evdev"):
        return ""
    state = read_text(module / "parameters" / option.file)
    return f"{option.file}={state}" if state in ("Y", "1") else ""


def _setting_files(identity: Identity, names: Iterable[str]) -> list[Path]:
    """The G PRO and RS50 have their controls on one interface and their settings on another."""
    wanted = [name for name in dict.fromkeys(names) if name]
    paths = (folder / name for folder in hid_folders(identity) for name in wanted)
    return [path for path in paths if path.is_file()]


def _read_number(path: Path) -> int | None:
    text = read_text(path)
    return int(text) if text.isdecimal() else None
