"""Default bindings for devices that nobody has calibrated: the vendor's, or else generic ones.

Each file in profiles/ holds one vendor's layouts. A layout is a profile's `wheel`, `axes`,
`buttons` and `gears` for a single device, and may name another in its file that it `extends`.
"""

import functools
from dataclasses import dataclass
from pathlib import Path

from calibration.document import Document, Table
from calibration.profile import PEDALS
from drivers import table
from drivers.device import Identity
from drivers.discovery import Found

FOLDER = Path(__file__).with_name("profiles")
GENERIC = "generic"
EMULATED_LAYOUT = ("logitech", "g29")
HATS = range(0x10, 0x18)


@dataclass(frozen=True)
class Layout:
    kind: str  # such as wheel, pedals or gamepad; it also names the device in the profile
    tables: Table
    guessed: bool


def layout_for(device: Identity | Found) -> Layout | None:
    """A bare identity that is in no table gives nothing: only its capabilities could tell."""
    identity = identity_of(device)
    if identity.transport == "emulated":
        return Layout("wheel", vendor_layouts(EMULATED_LAYOUT[0])[EMULATED_LAYOUT[1]], False)
    model = table.lookup(identity)
    found = device if isinstance(device, Found) else None
    if model and not model.shared_id:
        if (found or model).kind == "boot-mode":
            return None
        if known := vendor_layouts(model.vendor).get(model.layout or ""):
            return Layout(model.kind, _within(known, found), False)
    kind = found.kind if found else model.kind if model else ""
    if found and kind in ("pedals", "handbrake"):
        names = PEDALS[:3] if kind == "pedals" else (kind,)
        codes = sorted(found.axes.difference(HATS))
        axes = {name: {"code": code} for name, code in zip(names, codes, strict=False)}
        return Layout(kind, {"axes": axes}, True)
    generic = vendor_layouts(GENERIC).get(kind)
    return Layout(kind, _within(generic, found), kind != "gamepad") if generic else None


def identity_of(device: Identity | Found) -> Identity:
    return device.identity if isinstance(device, Found) else device


def vendors() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.toml"))


@functools.cache
def vendor_layouts(vendor: str) -> dict[str, Table]:
    path = FOLDER / f"{vendor}.toml"
    if not path.exists():
        return {}
    layouts: dict[str, Table] = {}
    for name, own in Document.read(path).tables["layouts"].items():
        layouts[name] = merged(layouts[own.pop("extends")] if "extends" in own else {}, own)
    return layouts


def merged(under: Table, over: Table) -> Table:
    result = dict(under)
    for key, value in over.items():
        both_tables = isinstance(value, dict) and isinstance(under.get(key), dict)
        result[key] = merged(under[key], value) if both_tables else value
    return result


def _within(layout: Table, found: Found | None) -> Table:
    if found is None:
        return layout
    axes = layout.get("axes", {})
    return layout | {
        "axes": {name: axes[name] for name in axes if axes[name]["code"] in found.axes}
    }
