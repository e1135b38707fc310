"""A sysfs tree for the drivers and kernels that the lab does not have."""

import itertools

from drivers.discovery import scan as discovery
from drivers.discovery import sysfs

JOYSTICK_BUTTONS = range(288, 304)


def bitmap(codes):
    bits = sum(1 << code for code in set(codes))
    words = [bits >> shift & (1 << 64) - 1 for shift in range(0, max(bits.bit_length(), 1), 64)]
    return " ".join(f"{word:x}" for word in reversed(words))


class FakeSysfs:
    def __init__(self, folder, monkeypatch):
        self.root, self.nodes = folder / "sys", folder / "dev"
        self._numbers = itertools.count(1)
        monkeypatch.setattr(sysfs, "ROOT", self.root)
        monkeypatch.setattr(discovery, "NODES", self.nodes)

    def usb(self, usb_id):
        port = f"1-{next(self._numbers)}"
        folder = self.root / "devices" / port
        vendor, product = usb_id.split(":")
        _write(folder, {"idVendor": vendor, "idProduct": product})
        _link(self.root / "bus/usb/devices" / port, folder)
        return folder

    def hid(self, usb, driver="hid-generic", interface=0, files=None):
        """Add a HID device, as yet with no node, to a USB device's folder."""
        usb_id = ":".join(sysfs.read_text(usb / name) for name in ("idVendor", "idProduct"))
        name = f"0003:{usb_id.upper()}.{next(self._numbers):04X}"
        hid = usb / f"{usb.name}:1.{interface}" / name
        _write(hid, files or {})
        (self.root / "drivers" / driver).mkdir(parents=True, exist_ok=True)
        _link(hid / "driver", self.root / "drivers" / driver)
        return hid

    def module(self, driver, name, files=None):
        """Say which module a driver comes from. Its options are files under parameters/."""
        _write(self.root / "module" / name, {"refcnt": 0} | (files or {}))
        _link(self.root / "drivers" / driver / "module", self.root / "module" / name)

    def add(self, usb_id, name="Thing", driver="hid-generic", bus=3, files=None, **capabilities):
        """Capabilities are abs, key, rel, ff and properties. Return the HID device's folder."""
        hid = self.hid(self.usb(usb_id), driver, files=files)
        self.event(hid, usb_id, name, bus, **capabilities)
        return hid

    def event(self, hid, usb_id, name="Thing", bus=3, uniq="", **capabilities):
        """Give a HID device an event node, and return that. With no HID device, it is uinput's."""
        number = next(self._numbers)
        folder = (hid or self.root / "devices/virtual") / f"input/input{number}"
        vendor, product = usb_id.split(":")
        attributes = {"name": name, "uniq": uniq, "id/bustype": f"{bus:04x}"}
        attributes |= {"id/vendor": vendor, "id/product": product}
        attributes["properties"] = bitmap(capabilities.pop("properties", ()))
        attributes |= {f"capabilities/{key}": bitmap(codes) for key, codes in capabilities.items()}
        _write(folder, attributes)
        if hid:
            _link(folder / "device", hid)
        _link(self.root / f"class/input/event{number}/device", folder)
        _write(self.nodes / "input", {f"event{number}": ""})
        return self.nodes / f"input/event{number}"

    def hidraw(self, hid, descriptor, name="Thing"):
        node = f"hidraw{next(self._numbers)}"
        _write(hid, {"uevent": f"HID_ID={hid.name.partition('.')[0]}\nHID_NAME={name}"})
        (hid / "report_descriptor").write_bytes(bytes.fromhex(descriptor))
        (hid / "hidraw" / node).mkdir(parents=True)
        _link(self.root / "class/hidraw" / node / "device", hid)
        _write(self.nodes, {node: ""})

    def tty(self, usb, node):
        """Give a USB device a serial port, whose node leads to a real terminal."""
        name = f"ttyACM{next(self._numbers)}"
        (usb / name).mkdir()
        _link(self.root / "class/tty" / name, usb / name)
        _link(self.nodes / name, node)
        return self.nodes / name

    def add_wheel(self, usb_id, force=True, **options):
        ff = [0x52] if force else []
        return self.add(usb_id, abs=range(6), key=JOYSTICK_BUTTONS, ff=ff, **options)


def _write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"{text}\n")


def _link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)
