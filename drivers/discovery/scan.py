"""Find the rig's devices.

Everything comes from sysfs, which anyone may read, so a device is found even when its node cannot
be opened. udev's joystick tag is no use here: pedals without buttons do not get it.
"""

import os
import struct
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from drivers.device import VIRTUAL_WHEEL_PHYS, Identity
from drivers.discovery import sysfs, table, user_tables
from drivers.discovery.sysfs import read_text

NODES = Path("/dev")

# Codes from linux/input-event-codes.h.
GAME_AXES = frozenset([*range(0x0B), *range(0x10, 0x18)])  # X to BRAKE, and the hats
GAME_BUTTONS = frozenset([*range(0x120, 0x140), *range(0x2C0, 0x300)])
PLAIN_BUTTONS = frozenset(range(0x100, 0x110))  # where the descriptor names no kind of device
LETTER_KEYS = frozenset(range(16, 26))  # Q to P
PEN_AND_TOUCH = frozenset([0x140, 0x145, 0x14A, 0x14B])
BTN_LEFT, BTN_GAMEPAD, REL_X, FF_CONSTANT = 0x110, 0x130, 0, 0x52
POINTER_OR_SENSOR = frozenset([0, 1, 6])  # INPUT_PROP_POINTER, _DIRECT and _ACCELEROMETER
PLUGGED_BUSES = (0x03, 0x05, 0x06)  # USB, Bluetooth, virtual


@dataclass(frozen=True)
class Found:
    identity: Identity
    force_feedback: bool  # it offers a constant force; using that needs `writable` too
    readable: bool
    writable: bool
    axes: frozenset[int]
    buttons: frozenset[int]
    beside_motor: bool = False  # a further node of a base, to which the base's entry does not apply

    @property
    def model(self) -> table.Model | None:
        return None if self.beside_motor else user_tables.lookup(self.identity)

    @property
    def kind(self) -> str:
        """The table's kind, or else a guess from what the device offers."""
        if (model := self.model) and not model.shared_id:
            return "boot-mode" if model.also_boot_mode and not self.force_feedback else model.kind
        if self.force_feedback:
            return "wheel"
        if self.identity.transport == "serial":
            return "board"
        if BTN_GAMEPAD in self.buttons and len(self.axes) >= 4:
            return "gamepad"
        if not self.buttons:
            return "handbrake" if len(self.axes) == 1 else "pedals"
        return "joystick" if self.axes else "buttons"


def scan() -> list[Found]:
    """Return the event devices that may be part of a rig, in an order that survives a reboot."""
    found = list(filter(None, map(_examine, (sysfs.ROOT / "class/input").glob("event*"))))
    marked = (mark_if_beside_motor(each, found) for each in found if not _is_copy(each, found))
    return sorted(marked, key=lambda each: lasting_order(each.identity))


def mark_if_beside_motor(found: Found, among: Iterable[Found]) -> Found:
    place = found.identity.usb_id, found.identity.port
    motors = {(one.identity.usb_id, one.identity.port) for one in among if one.force_feedback}
    beside = bool(found.identity.port) and place in motors and not found.force_feedback
    return replace(found, beside_motor=beside)


def scan_without_input(among: Iterable[Found]) -> list[Identity]:
    """Return the known USB devices that have no event node: in a boot mode, or lacking a driver."""
    ports_with_input = {each.identity.port for each in among if each.identity.transport == "evdev"}
    identities = []
    for folder in (sysfs.ROOT / "bus/usb/devices").glob("*"):
        vendor, product = read_text(folder / "idVendor"), read_text(folder / "idProduct")
        model = user_tables.lookup_id(f"{vendor}:{product}")
        if model and not model.shared_id and folder.name not in ports_with_input:
            name = read_text(folder / "product") or model.title
            ids = int(vendor, 16), int(product, 16)
            identities.append(Identity(name, *ids, "evdev", port=folder.name))
    return sorted(identities, key=lasting_order)


def lasting_order(identity: Identity) -> tuple[str, ...]:
    return identity.usb_id, identity.serial, identity.port, identity.name, identity.node


def _is_copy(found: Found, among: Iterable[Found]) -> bool:
    """Boxflat grabs pedals that have no buttons, and offers them again through uinput.

    The original stays readable, and outlives the program. A copy that adds force is a driver.
    """
    return any(
        other is not found
        and other.identity.usb_id == found.identity.usb_id
        and other.force_feedback >= found.force_feedback
        and sysfs.hid_folder(found.identity) is None
        and sysfs.hid_folder(other.identity) is not None
        for other in among
    )


def _examine(event: Path) -> Found | None:
    folder = event / "device"
    axes, keys = _bits(folder / "capabilities/abs"), _bits(folder / "capabilities/key")
    try:
        bus = int(read_text(folder / "id/bustype"), 16)
        if not belongs_to_a_rig(bus, axes, keys):  # Most do not, so this is asked first.
            return None
        if read_text(folder / "phys") == VIRTUAL_WHEEL_PHYS:
            return None
        vendor_id, product_id = (
            int(read_text(folder / name), 16) for name in ("id/vendor", "id/product")
        )
    except ValueError:  # unplugged while we looked
        return None
    is_mouse = BTN_LEFT in keys and REL_X in _bits(folder / "capabilities/rel")
    if is_mouse or _bits(folder / "properties") & POINTER_OR_SENSOR:
        return None
    node = NODES / "input" / event.name
    if usb := sysfs.usb_folder(folder):
        sysfs.wait_for_drivers(usb)
    identity = Identity(
        name=read_text(folder / "name"),
        vendor_id=vendor_id,
        product_id=product_id,
        transport="evdev",
        node=str(node),
        serial=read_text(folder / "uniq"),
        port=usb.name if usb else "",
        driver=sysfs.driver_name(folder / "device"),
    )
    found = Found(
        identity,
        force_feedback=FF_CONSTANT in _bits(folder / "capabilities/ff"),
        readable=os.access(node, os.R_OK),
        writable=os.access(node, os.W_OK),
        axes=axes,
        buttons=keys,
    )
    return found if folder.exists() else None  # The wait may have been for its removal.


def belongs_to_a_rig(bus: int, axes: frozenset[int], keys: frozenset[int]) -> bool:
    if keys >= LETTER_KEYS:
        return False
    if keys & GAME_BUTTONS:
        return True
    if BTN_LEFT in keys or keys & PEN_AND_TOUCH:
        return False
    # Media keys come with stray axes, and a laptop's accelerometer looks just like three pedals.
    only_plain_buttons = keys <= PLAIN_BUTTONS
    return bus in PLUGGED_BUSES and only_plain_buttons and bool(axes & GAME_AXES or keys)


def _bits(path: Path) -> frozenset[int]:
    """Read a kernel bitmap: hexadecimal longs, the most significant first."""
    width = 8 * struct.calcsize("l")
    words = [int(word, 16) for word in reversed(read_text(path).split())]
    return frozenset(
        index * width + bit
        for index, word in enumerate(words)
        for bit in range(word.bit_length())
        if word >> bit & 1
    )
