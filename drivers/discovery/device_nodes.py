"""Every node through which a program could reach a device."""

from collections.abc import Iterable
from pathlib import Path

from drivers.device import Identity
from drivers.discovery import scan as discovery
from drivers.discovery import sysfs

CLASSES = {"input": "input", "hidraw": "", "tty": "", "usbmisc": "usb"}  # and their folders in /dev


def nodes_of(identities: Iterable[Identity]) -> set[Path]:
    """Return their event, js, hidraw, hiddev, serial and raw USB nodes, on every interface."""
    nodes, folders = set(), set()
    for identity in identities:
        nodes.add(sysfs.resolved(Path(identity.node)))
        usb = sysfs.ROOT / "bus/usb/devices" / identity.port
        ids = (sysfs.read_text(usb / name) for name in ("idVendor", "idProduct"))
        if ":".join(ids) == identity.usb_id:  # A Bluetooth device has its adapter's port.
            folders.add(sysfs.resolved(usb))
            bus, number = (sysfs.read_text(usb / name).zfill(3) for name in ("busnum", "devnum"))
            nodes.add(discovery.NODES / "bus/usb" / bus / number)
        elif hid := sysfs.hid_folder(identity):
            folders.add(hid)
        elif identity.transport == "evdev":
            folders.add(
                sysfs.resolved(sysfs.ROOT / f"class/input/{Path(identity.node).name}/device")
            )
    for name, place in CLASSES.items() if folders else ():
        for entry in (sysfs.ROOT / "class" / name).glob("*"):
            owner = sysfs.resolved(entry / "device")
            if folders.intersection([owner, *owner.parents]):
                nodes.add(discovery.NODES / place / entry.name)
    return {node for node in nodes if node.exists()}
