"""A profile of ours from another machine or another person."""

import re
from typing import Any

import tomlkit

from calibration.profile.document import Document
from calibration.profile.editing import Changes, Keys
from calibration.profile.importers.lut import snatch
from calibration.profile.importers.result import Imported
from calibration.profile.layering import controls_in, free_key, layer
from calibration.profile.schema import WHEEL_KEY
from drivers.safety.gate import SAFE_CAP_NM

NAMING_KEYS = ("usb_id", "serial", "driver")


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
    names = [role[-1] for role, _ in controls_in(tables)]
    if names or "unbound" in tables:
        before = saved.tables.get("unbound", [])
        kept = [one for one in before if one not in names]
        if (unbound := list(dict.fromkeys(kept + tables.get("unbound", [])))) != before:
            result.changes["unbound",] = unbound or None
    _take_feel(document, result)
    _take_wheel(document, saved, result)
    if tables.get("safety"):
        result.left_out.append("[safety]: it suits one computer")
    # Listed from the changes themselves, so that none can go unsaid.
    result.taken = [_as_line(keys, value) for keys, value in result.changes.items()]
    return result


def _as_line(keys: Keys, value: Any) -> str:
    return f"{tomlkit.key(keys).as_string()} = {_inline([] if value is None else value)}"


def _inline(value: Any) -> str:
    if not isinstance(value, dict):
        return str(tomlkit.item(value).as_string())
    return "{" + ", ".join(_as_line((key,), item) for key, item in value.items()) + "}"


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


def _take_feel(document: Document, result: Imported) -> None:
    for key, value in document.tables.get("feel", {}).items():
        if key == "cars":
            result.changes |= {("feel", key, car): own for car, own in value.items()}
        elif key == "deadband_compensation" and value:
            result.left_out.append(
                "feel.deadband_compensation = true: with a weaker wheel's curve, a direct-drive "
                "base would snatch. Set it yourself, once the curve is this base's own"
            )
        else:
            result.changes["feel", key] = value


def _take_wheel(document: Document, saved: Document, result: Imported) -> None:
    """A cap is taken only where it is lower, whichever base the user's own was saved for."""
    cap_nm = min(saved.tables.get("wheel", {}).get("max_torque_nm", SAFE_CAP_NM), SAFE_CAP_NM)
    withheld = []
    for key, value in document.tables.get("wheel", {}).items():
        if key == "max_torque_nm" and value >= cap_nm:
            result.left_out.append(
                f"wheel.{key} = {value:g}: an import takes only a cap below {cap_nm:g} Nm"
            )
        elif key == "force_curve" and value and (danger := snatch(value)):
            result.left_out.append(f"wheel.{key}: {danger}")
        elif key in ("range_deg", "force_curve", "max_torque_nm"):
            result.changes["wheel", key] = value
        elif key not in NAMING_KEYS:
            withheld.append(key)
    if withheld:
        result.left_out.insert(
            0,
            f"{', '.join(withheld)}: torque and polarity are never taken on trust. "
            "Run `rig calibrate --only force`",
        )
