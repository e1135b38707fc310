"""Raw HID and serial on the kernel's real nodes, and our decoder against the kernel's."""

from dataclasses import replace

import pytest

from drivers.base.logitech import LogitechCommands
from drivers.base.serial.bases import open_base
from drivers.input.hid.codes import KEY_MAX
from tests.drivers.base.serial.firmware import MozaFirmware, OpenFFBoardFirmware
from tests.drivers.input.hid.guest_compare import button_codes, compare
from tests.drivers.input.hid.samples import SAMPLES
from tests.lab.bench import wait_for
from tests.lab.firmware.g29 import G29
from tests.lab.firmware.pid import PidWheel

pytestmark = pytest.mark.lab


def identity_on(bench, device, transport):
    return replace(bench.found(device).identity, transport=transport, node=device.nodes[transport])


def check_against_the_kernel(bench, descriptors, first_product_id):
    bench.guest.shell("/sbin/modprobe uhid")
    for product_id, (name, text) in enumerate(descriptors.items(), first_product_id):
        result = bench.guest.call(compare, bytes.fromhex(text), product_id)
        assert result["noticed_unplug"] and not result["idle_events"], name
        if result["has_evdev_node"]:
            assert result["compared"], name
            faults = ("differences", "wrong_ranges", "only_kernel", "only_ours")
            assert not any(result[fault] for fault in faults), (name, result)
        else:  # the kernel passes over a descriptor with no application collection
            assert "a1 01" not in text and result["only_ours"], name


def test_our_descriptors_decode_as_in_the_kernel(bench):
    check_against_the_kernel(bench, SAMPLES, 0x100)


@pytest.mark.reference
def test_real_descriptors_decode_as_in_the_kernel(bench, reference_data):
    paths = sorted(reference_data.glob("descriptors/*.hex"))
    assert paths
    check_against_the_kernel(bench, {path.stem: path.read_text() for path in paths}, 0x200)


def test_logitech_commands_reach_the_wheel_and_are_put_back(bench):
    wheel = bench.plug(G29())
    bench.guest.write(f"{wheel.nodes['sysfs']}/range", "720")
    wait_for(lambda: wheel.range_deg == 720, "range from the driver", timeout_s=60)
    commands = bench.guest.create(LogitechCommands, identity_on(bench, wheel, "hidraw"))
    commands.set_range(540)
    commands.set_rev_leds(0.6)
    wait_for(lambda: (wheel.range_deg, wheel.leds) == (540, 0b111), "commands", timeout_s=60)
    commands.close()
    wait_for(lambda: (wheel.range_deg, wheel.leds) == (720, 0), "restoring", timeout_s=60)


def test_buttons_are_numbered_as_under_hid_universal_pidff(bench):
    wheel = bench.plug(PidWheel(usb_id="346e:0000"))
    identity = identity_on(bench, wheel, "hidraw")
    ours, theirs = bench.guest.call(button_codes, identity, wheel.nodes["evdev"])
    assert 624 in ours
    assert {code for code in ours if code <= KEY_MAX} == theirs - {0}


@pytest.mark.parametrize("model", [MozaFirmware, OpenFFBoardFirmware])
def test_a_base_is_set_and_put_back_over_usb_serial(bench, model):
    firmware = model(cable=None)
    before = dict(firmware.registers)
    usb_id = "{:04x}:{:04x}".format(*model.usb_id)
    wheel = bench.plug(PidWheel(usb_id=usb_id, serial_firmware=firmware.answer))
    wheel.nodes["serial"] = wait_for(
        lambda: bench.guest.shell("find /dev -name 'ttyACM*'"), "tty"
    ).strip()
    base = bench.guest.create(open_base, identity_on(bench, wheel, "serial"))
    base.request("range_deg", 900)
    # Time stands still, so a slow guest cannot miss a reply's deadline.
    (result,) = wait_for(lambda: base.poll(0), "result", timeout_s=60, every_s=0.001)
    assert result.outcome == "applied" and firmware.registers != before
    base.close()
    wait_for(lambda: firmware.registers == before, "restoring", timeout_s=60)
