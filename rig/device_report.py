"""The file of `rig doctor --report`: enough to add a wheel or mend a fault, nothing personal."""

import os
import platform
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import msgspec
import platformdirs

from calibration.profile.binding import bind, steering_key
from calibration.profile.layering import controls_in
from calibration.profile.schema import ProfileError
from calibration.profile.store import load_profile
from drivers.device import Identity
from drivers.discovery import device_facts, sysfs
from drivers.discovery.device_facts import Facts
from drivers.discovery.scan import Found
from drivers.discovery.transports import at_node, inventory
from drivers.permissions.diagnosis import Finding, user_name
from rig.errors import UsageError
from rig.version import version

VERSION = 1
PATIENCE_S = 3.0  # for each device's first report
BLUETOOTH_ADDRESS = r"(?i)(?<![0-9a-f:])[0-9a-f]{2}(:[0-9a-f]{2}){5}(?![0-9a-f:])"
# Everything else is a number, an id, hex or a name of the kernel's, which must stay exact.
FREE_TEXT_KEYS = ("kernel", "name", "model", "manufacturer", "product", "device", "detail", "fix")


def make_report(findings: Iterable[Finding], usb_ids: Iterable[str] = ()) -> Facts:
    """`usb_ids` names devices to describe although they show no controls and are in no table."""
    devices = inventory()
    devices += _named(set(usb_ids).difference(ways[0].identity.usb_id for ways in devices))
    nodes = (ways[0].identity.node for ways in devices if ways[0].identity.transport == "evdev")
    opened = device_facts.event_facts(filter(None, nodes), PATIENCE_S)
    learnt = _calibrations([way for ways in devices for way in ways])
    report = {
        "version": VERSION,
        "rig_version": version(),
        "python": platform.python_version(),
        "kernel": os.uname().release,
        "architecture": os.uname().machine,
        "distribution": _distribution(),
        "findings": [asdict(_without_names(finding)) for finding in findings],
        "devices": [_describe(ways, opened, learnt) for ways in devices],
    }
    masked: Facts = _masked(report, _personal([way for ways in devices for way in ways]))
    return masked


def _named(usb_ids: set[str]) -> list[list[Found]]:
    devices = []
    for usb in sorted((sysfs.ROOT / "bus/usb/devices").glob("*")):
        vendor, product = sysfs.read_text(usb / "idVendor"), sysfs.read_text(usb / "idProduct")
        if f"{vendor}:{product}" in usb_ids:
            name, ids = sysfs.read_text(usb / "product"), (int(vendor, 16), int(product, 16))
            devices.append([at_node(Identity(name, *ids, "evdev", port=usb.name))])
    for usb_id in usb_ids.difference(ways[0].identity.usb_id for ways in devices):
        raise UsageError(f"--device: no {usb_id} is plugged in. `lsusb` lists what is.")
    return devices


def _describe(
    ways: Sequence[Found], opened: Mapping[str, Facts], learnt: Mapping[Identity, Facts]
) -> Facts:
    found, identity = ways[0], ways[0].identity
    return {
        "name": identity.name,
        "usb_id": identity.usb_id,
        "kind": found.kind if identity.node or found.model else None,
        "model": found.model.title if found.model else None,
        "transports": [way.identity.transport for way in ways if way.identity.node],
        "force_feedback": found.force_feedback,
        "range_deg": sysfs.read_range_deg(identity),
        "usb": device_facts.usb_facts(identity),
        "hid": device_facts.hid_facts(identity),
        "axes": [{"code": code} for code in sorted(found.axes)],
        "buttons": sorted(found.buttons),
        **dict.fromkeys(("buttons_held", "effects", "effect_slots", "has_reported")),
        **opened.get(identity.node, {}),
        "calibration": next((learnt[way.identity] for way in ways if way.identity in learnt), None),
    }


def _calibrations(present: list[Found]) -> dict[Identity, Facts]:
    """Only a calibration tells which axis is which pedal. Defaults and guesses are left out."""
    try:
        own = load_profile(None, [])
    except ProfileError:
        return {}
    identities = [each.identity for each in present]
    learnt: dict[Identity, Facts] = {}
    for key, identity in bind(own, identities).devices.items():
        tables = learnt.setdefault(identity, {})
        for (*section, name), control in controls_in(msgspec.to_builtins(own)):
            if control.pop("device", "wheel") == key:
                (tables.setdefault(section[0], {}) if section else tables)[name] = control
        if key == steering_key(own):
            wheel = load_profile(None, identities).wheel
            tables["wheel"] = msgspec.to_builtins(msgspec.structs.replace(wheel, serial=""))
    return learnt


def _distribution() -> str | None:
    with suppress(OSError):
        return platform.freedesktop_os_release().get("PRETTY_NAME")
    return None


def _without_names(finding: Finding) -> Finding:
    """Headphones are often named after their owner, and a display after its host."""
    if finding.check in ("audio", "display") and finding.status == "ok":
        return replace(finding, detail="It is there.")
    return finding


def _personal(present: Iterable[Found]) -> dict[str, str]:
    """Return what must not appear, each with what stands in its place."""
    host = os.uname().nodename
    words = {host: "<host>", host.partition(".")[0]: "<host>", user_name(): "<user>"}
    words |= {os.environ.get("SUDO_USER", ""): "<user>", os.path.expanduser("~"): "~"}  # noqa: PTH111
    words[str(platformdirs.user_config_path("rig"))] = "~/.config/rig"
    for identity in (each.identity for each in present):
        if re.fullmatch(BLUETOOTH_ADDRESS, identity.serial):  # Its owner may have named it.
            words[identity.name] = f"Bluetooth device {identity.usb_id}"
        words[identity.serial] = "<serial>"
        usb = Path(sysfs.ROOT, "bus/usb/devices", identity.port)
        words[sysfs.read_text(usb / "serial")] = "<serial>"
    return {word: mask for word, mask in words.items() if len(word) > 1 and word != "rig"}


def _masked(value: Any, personal: Mapping[str, str], key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _masked(item, personal, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_masked(item, personal, key) for item in value]
    if not (isinstance(value, str) and key in FREE_TEXT_KEYS):
        return value
    for word in sorted(personal, key=len, reverse=True):
        # A short name, such as pi, is part of too many other words.
        pattern = "{}" if len(word) > 5 else r"(?<![^\W_]){}(?![^\W_])"
        value = re.sub(f"(?i){pattern.format(re.escape(word))}", personal[word], value)
    return re.sub(BLUETOOTH_ADDRESS, "<address>", value)
