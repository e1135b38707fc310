"""Runs in the lab: feed the same reports to the kernel's decoder and to ours, through uhid."""

import os
import random
import struct
import time
from pathlib import Path

import evdev

from drivers.device import AXIS, BUTTON, DeviceGone, Identity
from drivers.input.hid.codes import ABS_MAX, KEY_MAX
from drivers.input.hid.descriptor import parse_descriptor
from drivers.input.hid.device import HidrawDevice

UHID_CREATE2, UHID_INPUT2, BUS_USB = 11, 12, 3
REPORTS = 12


def plug(descriptor, product_id):
    """Return the uhid descriptor and the sysfs folder of a new device, once its driver is bound."""
    uhid = os.open("/dev/uhid", os.O_RDWR)
    header = (UHID_CREATE2, b"compared", b"", b"", len(descriptor), BUS_USB, 0x1209, product_id)
    os.write(uhid, struct.pack("<I128s64s64sHHIIII4096s", *header, 0, 0, descriptor))
    for _ in range(600):
        for link in Path("/sys/bus/hid/drivers/hid-generic").glob(f"*:1209:{product_id:04X}.*"):
            if any(Path("/dev", node.name).exists() for node in link.glob("hidraw/*")):
                return uhid, link
        time.sleep(0.05)
    raise TimeoutError("the kernel did not bind the device")


def kernel_state(nodes):
    state = {}
    for node in nodes:
        axes, held = node.capabilities(absinfo=False).get(AXIS, ()), node.active_keys()
        # python-evdev's list of keys stops one short of KEY_MAX, so ask sysfs.
        words = Path(f"/sys/class/input/{Path(node.path).name}/device/capabilities/key").read_text()
        mask = int("".join(word.zfill(16) for word in words.split()), 16)
        state |= {(AXIS, code): node.absinfo(code).value for code in axes}
        state |= {
            (BUTTON, code): int(code in held) for code in range(KEY_MAX + 1) if mask >> code & 1
        }
    return state


def compare(descriptor, product_id):
    uhid, folder = plug(descriptor, product_id)
    raw_node = f"/dev/{next(folder.glob('hidraw/*')).name}"
    ours = HidrawDevice(Identity("compared", 0x1209, product_id, "hidraw", node=raw_node))
    nodes = [evdev.InputDevice(f"/dev/input/{path.name}") for path in folder.glob("input/*/event*")]
    ranges = {}
    for node in nodes:
        for code, info in node.capabilities().get(AXIS, ()):
            node.set_absinfo(code, fuzz=0)
            ranges[code] = (info.min, info.max)
    state = {(BUTTON, code): 0 for code in ours.buttons}
    parsed = parse_descriptor(descriptor)
    report_id = parsed.fields[0].report_id
    generator = random.Random(product_id)
    differences, compared = [], 0
    for _ in range(REPORTS):
        body = generator.randbytes((parsed.input_bits[report_id] + 7) // 8)
        if generator.random() < 0.5:  # small values, to land inside narrow ranges
            body = bytes(byte & generator.choice((3, 7, 255)) for byte in body)
        report = bytes([report_id] if report_id else []) + body
        os.write(uhid, struct.pack("<IH", UHID_INPUT2, len(report)) + report)
        state |= {(event.kind, event.code): event.value for event in ours.poll(0)}
        theirs = kernel_state(nodes)
        shared = theirs.keys() & state.keys()
        compared += len(shared)
        differences += [
            (key, state[key], theirs[key]) for key in shared if state[key] != theirs[key]
        ]
    limits = {AXIS: ABS_MAX, BUTTON: KEY_MAX}
    result = {
        "compared": compared,
        "differences": differences[:5],
        "wrong_ranges": [code for code in ranges if ours.ranges.get(code) != ranges[code]],
        "only_kernel": sorted(theirs.keys() - state.keys()),
        "only_ours": sorted(
            key for key in state.keys() - theirs.keys() if key[1] <= limits[key[0]]
        ),
        "has_evdev_node": bool(nodes),
        "idle_events": len(ours.poll(0)),
    }
    os.close(uhid)
    try:
        ours.poll(0)
    except DeviceGone:
        result["noticed_unplug"] = True
    ours.close()
    for node in nodes:
        node.close()
    return result


def button_codes(identity, event_node):
    """Return the button codes of one device as we see them and as the kernel does."""
    ours, node = HidrawDevice(identity), evdev.InputDevice(event_node)
    theirs = {code for kind, code in kernel_state([node]) if kind == BUTTON}
    ours.close()
    node.close()
    return set(ours.buttons), theirs
