"""hidapi on real nodes, and our decoder against the kernel's."""

# ruff: noqa: F811  (the lab's fixtures are imported)

from dataclasses import replace

import pytest

from drivers.hid.logitech import LogitechCommands
from tests.drivers.hid.guest_compare import compare
from tests.drivers.hid.samples import SAMPLES
from tests.lab.bench import wait_for
from tests.lab.conftest import bench, guest  # noqa: F401
from tests.lab.firmware.g29 import G29

pytestmark = pytest.mark.lab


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
    identity = replace(bench.found(wheel).identity, transport="hidraw", node=wheel.nodes["hidraw"])
    commands = bench.guest.create(LogitechCommands, identity)
    commands.set_range(540)
    commands.set_rev_leds(0.6)
    wait_for(lambda: (wheel.range_deg, wheel.leds) == (540, 0b111), "commands", timeout_s=60)
    commands.close()
    wait_for(lambda: (wheel.range_deg, wheel.leds) == (720, 0), "restoring", timeout_s=60)
