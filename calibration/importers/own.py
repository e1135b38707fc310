"""A profile of ours from another machine or another person."""

import re

from calibration.document import Document
from calibration.editing import Changes
from calibration.importers.result import Imported
from calibration.layering import controls_in, free_key, layer
from calibration.profile import WHEEL_KEY
from drivers.gate import SAFE_CAP_NM

PORTABLE_WHEEL_KEYS = ("range_deg", "force_curve")


def recognises(text: str) -> bool:
    return bool(re.search(r"(?m)^[ \t]*version[ \t]*=", text))


def read(name: str, text: str, saved: Document) -> Imported:
    document = Document.parse(name, text)
    layer(document, [])
    tables, result = document.tables, Imported("rig profile")
    keys = _take_devices(document, saved, result.changes)
    for role, control in controls_in(tables):
        key = keys.get(control.get("device", WHEEL_KEY))
        whole = "code" in control or role == ("gears",)
        if whole:
            result.changes[role] = control | ({"device": key} if key else {})
        else:
            result.changes |= {(*role, part): value for part, value in control.items()}
    if names := [role[-1] for role, _ in controls_in(tables)]:
        result.taken.append(f"controls: {', '.join(names)}")
    if names or "unbound" in tables:
        unbound = [one for one in saved.tables.get("unbound", []) if one not in names]
        result.changes["unbound",] = (
            list(dict.fromkeys(unbound + tables.get("unbound", []))) or None
        )
    for key, value in tables.get("feel", {}).items():
        parts = {(key, car): value[car] for car in value} if key == "cars" else {(key,): value}
        result.changes |= {("feel", *part): item for part, item in parts.items()}
        result.taken += [".".join(("feel", *part)) for part in parts]
    _take_wheel(document, result)
    if tables.get("safety"):
        result.left_out.append("[safety]: it suits one computer")
    return result


def _take_devices(document: Document, saved: Document, changes: Changes) -> dict[str, str]:
    """Return the key that each device has in the user's profile, where keys may mean others."""
    own = dict(saved.tables.get("devices", {}))
    keys: dict[str, str] = {}
    for key, device in document.tables.get("devices", {}).items():
        alike = [
            other
            for other, known in own.items()
            if other not in keys.values()
            and known["usb_id"].lower() == device["usb_id"].lower()
            and known.get("transport") == device.get("transport")
        ]
        keys[key] = key if key in alike else alike[0] if alike else free_key(key, own)
        if not alike:
            changes["devices", keys[key]] = own[keys[key]] = device
    return keys


def _take_wheel(document: Document, result: Imported) -> None:
    withheld = []
    for key, value in document.tables.get("wheel", {}).items():
        if key in PORTABLE_WHEEL_KEYS or (key == "max_torque_nm" and value < SAFE_CAP_NM):
            result.changes["wheel", key] = value
            result.taken.append(f"wheel.{key}")
        elif key not in ("usb_id", "serial", "driver"):
            withheld.append(key)
    if withheld:
        result.left_out.append(
            f"{', '.join(withheld)}: torque and polarity are never taken on trust. "
            "Run `rig calibrate --only force`"
        )
