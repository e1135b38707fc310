"""All that the kernel knows of a device, for someone who has to support it without owning one.

Files are read by name, never wholesale: a driver may keep a serial number among its settings, and
may talk to the base on each read.
"""

import re
import select
import time
from collections.abc import Iterable
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any

import evdev

from drivers.device import AXIS, BUTTON, Identity
from drivers.discovery import sysfs, table
from drivers.discovery.sysfs import read_text

Facts = dict[str, Any]

USB_TEXTS = ("manufacturer", "product", "bcdDevice", "speed")
# Those in the table of kernel drivers are read too.
SETTINGS = (
    *("gain", "autocenter", "enable_autocenter", "alternate_modes", "real_id"),
    *("spring_level", "damper_level", "friction_level", "ff_strength", "mechanical_damper"),
    *("wheel_strength", "wheel_damping", "wheel_ffb_constant_sign", "wheel_mode"),
    *("firmware_version", "fw_version", "wheel_firmware", "wheel_id"),
)
NOT_SETTINGS = ("uevent", "modalias", "report_descriptor", "country")


def usb_facts(identity: Identity) -> Facts | None:
    """A Bluetooth device has the port of its adapter, which is no part of the rig."""
    usb = sysfs.ROOT / "bus/usb/devices" / identity.port
    if f"{read_text(usb / 'idVendor')}:{read_text(usb / 'idProduct')}" != identity.usb_id:
        return None
    # The descriptors hold only the index of each string, so no serial number.
    texts = {name: read_text(usb / name) for name in USB_TEXTS}
    return texts | {"descriptors": _hex(usb / "descriptors")}


def hid_facts(identity: Identity) -> list[Facts]:
    """Describe each HID device that it has, the one with its controls first."""
    return [_hid(folder) for folder in sysfs.hid_folders(identity) or _without_node(identity)]


def event_facts(nodes: Iterable[str], patience_s: float) -> dict[str, Facts]:
    """Return what only an open node tells. The kernel's values are old until a device reports."""
    facts = {}
    with ExitStack() as stack:
        devices = {}
        for node in nodes:
            with suppress(OSError):  # The findings say why.
                devices[node] = stack.enter_context(closing(evdev.InputDevice(node)))
        silent, deadline_s = list(devices.values()), time.monotonic() + patience_s
        while silent and (left_s := deadline_s - time.monotonic()) > 0:
            ready = select.select(silent, [], [], left_s)[0]
            silent = [one for one in silent if one not in ready or not _has_input(one)]
        for node, device in devices.items():
            with suppress(OSError):  # unplugged meanwhile
                facts[node] = _controls(device) | {"has_reported": device not in silent}
    return facts


def _has_input(device: "evdev.InputDevice[str]") -> bool:
    try:
        return any(event.type in (AXIS, BUTTON) for event in device.read())
    except BlockingIOError:
        return False
    except OSError:  # It is gone, so there is nothing to wait for.
        return True


def _controls(device: "evdev.InputDevice[str]") -> Facts:
    offered = device.capabilities(absinfo=False)
    axes = ((code, device.absinfo(code)) for code in offered.get(AXIS, []))
    return {
        "axes": [
            {"code": code, "minimum": one.min, "maximum": one.max}
            | {"fuzz": one.fuzz, "flat": one.flat, "resting": one.value}
            for code, one in axes
        ],
        "buttons_held": sorted(device.active_keys()),
        "effects": [_effect(code) for code in offered.get(evdev.ecodes.EV_FF, [])],
        "effect_slots": device.ff_effects_count,
    }


def _effect(code: int) -> str:
    names = evdev.ecodes.FF.get(code, str(code))
    aliases = [names] if isinstance(names, str) else names
    name = next((one for one in aliases if not re.search("_M(IN|AX)", one)), str(code))
    return name.removeprefix("FF_").lower().replace("_", "-")


def _without_node(identity: Identity) -> list[Path]:
    usb = sysfs.ROOT / "bus/usb/devices" / identity.port
    return sorted(usb.glob(f"*:*/*:{identity.usb_id.upper()}.*")) if identity.port else []


def _hid(folder: Path) -> Facts:
    module = folder / "driver/module"
    names = sorted(path.name for path in folder.glob("*") if path.is_file())
    return {
        "interface": read_text(folder.parent / "bInterfaceNumber"),
        "driver": sysfs.driver_name(folder),
        "module": _module(sysfs.resolved(module)) if module.exists() else None,
        "has_input": (folder / "input").exists(),
        "has_hidraw": (folder / "hidraw").exists(),
        "report_descriptor": _hex(folder / "report_descriptor"),
        "settings": {
            name: "\n".join(sysfs.read_lines(folder / name)).strip() if _is_known(name) else None
            for name in names
            if name not in NOT_SETTINGS
        },
        "leds": sorted(path.name.rpartition(":")[2] for path in folder.glob("leds/*")),
    }


def _is_known(name: str) -> bool:
    drivers = table.kernel_drivers().values()
    return name in SETTINGS or any(
        name in (one.range_file, one.combine_file, *one.invert_files) for one in drivers
    )


def _module(folder: Path) -> Facts:
    values = {path.name: read_text(path) for path in sorted(folder.glob("parameters/*"))}
    return {
        "name": folder.name,
        "version": read_text(folder / "version"),
        "srcversion": read_text(folder / "srcversion"),
        "out_of_tree": "O" in read_text(folder / "taint"),
        "parameters": {
            name: value if re.fullmatch(r"[YN]|-?\d{1,6}", value) else None
            for name, value in values.items()
        },
    }


def _hex(path: Path) -> str | None:
    try:
        return path.read_bytes().hex(" ")
    except OSError:
        return None
