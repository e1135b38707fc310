"""One device may be reached in several ways: by evdev, by raw HID and by a serial port."""

import functools
import os
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from drivers.device import DeviceError, Identity, InputDevice, Transport
from drivers.discovery import scan as discovery
from drivers.discovery import sysfs
from drivers.discovery.scan import Found
from drivers.discovery.sysfs import read_text
from drivers.input.hid.decoder import ReportDecoder
from drivers.input.hid.descriptor import parse_descriptor


def scan_all() -> list[Found]:
    """Return each device once for every transport that reaches it."""
    events = discovery.scan()
    return [*events, *scan_hidraw(events), *scan_serial()]


def inventory() -> list[list[Found]]:
    """Return each device as the ways to reach it, the usual one first.

    A known device that the kernel offers no way to reach is there too, with no node.
    """
    everything = scan_all()
    devices: list[list[Found]] = []
    for found in everything:
        is_stray_port = found.identity.transport == "serial" and not found.model
        if not (is_stray_port or any(found in ways for ways in devices)):
            ways = (twin(found.identity, way, everything) for way in ("evdev", "hidraw", "serial"))
            devices.append([way for way in ways if way])
    ports = {ways[0].identity.port for ways in devices}
    hidden = [one for one in discovery.scan_without_input(everything) if one.port not in ports]
    return devices + [[at_node(identity)] for identity in hidden]


def scan_hidraw(events: Iterable[Found]) -> list[Found]:
    """Return the raw nodes of these event devices, and of controls that evdev does not offer."""
    by_motor = sorted(events, key=lambda each: not each.force_feedback)
    found = []
    for entry in (sysfs.ROOT / "class/hidraw").glob("hidraw*"):
        folder = sysfs.resolved(entry / "device")
        event = next((each for each in by_motor if _carries(folder, each.identity)), None)
        if event or not (folder / "input").exists():
            with suppress(OSError, DeviceError, KeyError, ValueError):  # gone, or undecodable
                found += _examine_hidraw(entry.name, folder, event)
    marked = (discovery.mark_if_beside_motor(each, by_motor) for each in found)
    return sorted(marked, key=lambda each: discovery.lasting_order(each.identity))


def scan_serial() -> list[Found]:
    """Return every USB serial port. None is opened: that would reset an Arduino."""
    found = []
    for entry in (sysfs.ROOT / "class/tty").glob("tty[AU][CS][MB]*"):
        if usb := sysfs.usb_folder(entry):
            with suppress(ValueError):  # unplugged while we looked
                ids = int(read_text(usb / "idVendor"), 16), int(read_text(usb / "idProduct"), 16)
                name = read_text(usb / "product") or entry.name
                node, serial = str(discovery.NODES / entry.name), read_text(usb / "serial")
                found.append(at_node(Identity(name, *ids, "serial", node, serial, usb.name)))
    return sorted(found, key=lambda each: discovery.lasting_order(each.identity))


def at_node(identity: Identity) -> Found:
    readable, writable = (os.access(identity.node, mode) for mode in (os.R_OK, os.W_OK))
    if identity.transport != "evdev":  # These are opened for both, or not at all.
        readable = readable and writable
    return Found(identity, False, readable, writable, frozenset(), frozenset())


def twin(identity: Identity, transport: Transport, among: Iterable[Found]) -> Found | None:
    """Return the same device as another transport reaches it."""
    for each in among:
        other = each.identity
        if (other.transport, other.usb_id, other.port) != (
            transport,
            identity.usb_id,
            identity.port,
        ):
            continue
        if other == identity or "serial" in (transport, identity.transport):
            return each
        event, raw = (identity, other) if transport == "hidraw" else (other, identity)
        if transport != identity.transport and _carries(sysfs.hid_folder(raw), event):
            return each
    return None


def _carries(raw_folder: Path | None, event: Identity) -> bool:
    """Whether the raw node of this HID device has the reports that become the event node's input.

    hid-fanatecff moves the raw node to a second HID device, on the same USB interface.
    """
    folder = sysfs.hid_folder(event)
    if folder is None or raw_folder is None or folder == raw_folder:
        return folder == raw_folder
    beside = bool(event.port) and folder.parent == raw_folder.parent
    return beside and not (folder / "hidraw").exists() and not (raw_folder / "input").exists()


def open_input(identity: Identity) -> InputDevice:
    """This takes tens of milliseconds, so keep it out of a tick."""
    if identity.transport == "serial":
        from drivers.input.serial_pedals import SerialPedals

        return SerialPedals(identity)
    if identity.transport == "hidraw":
        from drivers.input.hid.device import HidrawDevice

        with ExitStack() as stack:
            # The kernel makes the first opener wait 50 ms. Unlike hidapi, os.open lets other
            # threads run meanwhile.
            with suppress(OSError):
                stack.callback(os.close, os.open(identity.node, os.O_RDONLY | os.O_NONBLOCK))
            return HidrawDevice(identity)
    from drivers.input.evdev import EvdevInput

    return EvdevInput(identity)


def _examine_hidraw(name: str, folder: Path, event: Found | None) -> list[Found]:
    facts = dict(line.partition("=")[::2] for line in sysfs.read_lines(folder / "uevent"))
    bus, vendor_id, product_id = (int(part, 16) for part in facts["HID_ID"].split(":"))
    driver, usb = sysfs.driver_name(folder), sysfs.usb_folder(folder)
    axes, buttons = _controls((folder / "report_descriptor").read_bytes(), driver)
    if not (event or discovery.belongs_to_a_rig(bus, axes, buttons)):
        return []
    identity = Identity(
        event.identity.name if event else facts["HID_NAME"],
        vendor_id,
        product_id,
        "hidraw",
        node=str(discovery.NODES / name),
        serial=facts.get("HID_UNIQ", ""),
        port=usb.name if usb else "",
        driver=driver,
    )
    has_force = event is not None and event.force_feedback  # which still goes over evdev
    return [replace(at_node(identity), force_feedback=has_force, axes=axes, buttons=buttons)]


@functools.lru_cache(maxsize=32)
def _controls(descriptor: bytes, driver: str) -> tuple[frozenset[int], frozenset[int]]:
    decoder = ReportDecoder(parse_descriptor(descriptor), driver)
    return frozenset(decoder.ranges), frozenset(decoder.buttons)
