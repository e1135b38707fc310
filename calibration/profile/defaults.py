"""Default bindings for devices that nobody has calibrated: the vendor's, or else generic ones.

Each file in data/ holds one vendor's layouts. A layout is a profile's `wheel`, `axes`,
`buttons` and `gears` for a single device, and may name another in its file that it `extends`.
"""

from dataclasses import dataclass

from calibration.profile.document import Table
from calibration.profile.schema import PEDALS
from calibration.profile.user_layouts import installed_layouts
from calibration.profile.vendor_layouts import merged, vendor_layouts
from drivers.device import Identity
from drivers.discovery import table, user_tables
from drivers.discovery.scan import Found
from drivers.input.hid.codes import joystick_button_code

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
    found = device if isinstance(device, Found) else None
    model = found.model if found else user_tables.lookup(identity)
    if model and not model.shared_id:
        if (found or model).kind == "boot-mode":
            return None
        if known := _stated(model, identity.driver):
            if _suits_driver(model, identity.driver) and _has_main_axes(known, found):
                return Layout(model.kind, _within(known, found), False)
            if model.kind == "wheel":
                return Layout("wheel", _steering_alone(known, found), True)
    return _guess(found.kind if found else model.kind if model else "", found)


def identity_of(device: Identity | Found) -> Identity:
    return device.identity if isinstance(device, Found) else device


def _within(layout: Table, found: Found | None) -> Table:
    if found is None:
        return layout
    axes = layout.get("axes", {})
    return layout | {
        "axes": {name: axes[name] for name in axes if axes[name]["code"] in found.axes}
    }


def _stated(model: table.Model, driver: str) -> Table | None:
    if model.user_file and (own := installed_layouts(model.user_file).get(model.layout or "")):
        return own
    shipped = vendor_layouts(model.vendor).get(model.layout or "")
    return shipped and _renumbered(shipped, model, driver)


def _guess(kind: str, found: Found | None) -> Layout | None:
    if found and kind in ("pedals", "handbrake"):
        names = PEDALS[:3] if kind == "pedals" else (kind,)
        codes = sorted(found.axes.difference(HATS))
        axes = {name: {"code": code} for name, code in zip(names, codes, strict=False)}
        return Layout(kind, {"axes": axes}, True)
    generic = vendor_layouts(GENERIC).get(kind)
    if generic and kind == "wheel" and not _has_main_axes(generic, found):
        return Layout(kind, _steering_alone(generic, found), True)
    return Layout(kind, _within(generic, found), kind != "gamepad") if generic else None


def _suits_driver(model: table.Model, driver: str) -> bool:
    return not model.layout_drivers or not driver or driver in model.layout_drivers


def _has_main_axes(layout: Table, found: Found | None) -> bool:
    """Where one of them is not in its place, the others may have changed places too."""
    axes = layout.get("axes", {})
    codes = {axes[name]["code"] for name in ("steering", "throttle", "brake") if name in axes}
    return found is None or codes <= found.axes


def _steering_alone(layout: Table, found: Found | None) -> Table:
    axes = _within(layout, found).get("axes", {})
    return {"axes": {name: axis for name, axis in axes.items() if name == "steering"}}


def _renumbered(layout: Table, model: table.Model, driver: str) -> Table:
    """A layout has the codes of the model's first driver. Others differ from the 17th button on."""
    if not (model.drivers and driver):
        return layout
    stated_for = table.kernel_drivers()[model.drivers[0]].bound_as[0]
    stated, actual = (joystick_button_code(17, name) for name in (stated_for, driver))

    def moved(code: int) -> int:
        return code + actual - stated if code >= stated else code

    buttons = layout.get("buttons", {})
    changes = {"buttons": {name: {"code": moved(one["code"])} for name, one in buttons.items()}}
    if gears := layout.get("gears", {}).get("buttons"):
        changes["gears"] = {"buttons": {name: moved(code) for name, code in gears.items()}}
    return merged(layout, changes)
