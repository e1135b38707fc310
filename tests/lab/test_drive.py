"""Whole drives on real kernel drivers. A drive takes long to start, so each proves several things.

The G29's effect length is kept by the kernel. On the others it is the firmware's to keep or ignore.
"""

import signal
import time

import pytest

from tests.lab.bench import wait_for, within_limits
from tests.lab.driving import Driving
from tests.lab.firmware.accessories import Pedals, Shifter
from tests.lab.firmware.g29 import G29
from tests.lab.firmware.g920 import G920
from tests.lab.firmware.pid import PidWheel
from tests.lab.firmware.wheel import direct_rim
from tests.sweeps import thorough

pytestmark = pytest.mark.lab

KILL_LOOP, KILL_GROUP = (signal.SIGKILL, "loop"), (signal.SIGKILL, "group")
CTRL_C, TERMINATE = (signal.SIGINT, "group"), (signal.SIGTERM, "command")
ENDINGS = [KILL_LOOP, KILL_GROUP, CTRL_C, TERMINATE]


def freezes_end_the_force(drive):
    drive.lean_on_the_soft_lock()
    for target in ("loop", "group"):
        within_limits(lambda target=target: drive.time_to_slack(signal.SIGSTOP, target))


def ending_ends_the_force(drive, start_again, ending):
    """Return the summary, if the command lived to print one."""
    drives, summaries = [drive], []

    def trial():
        drive = drives.pop() if drives else start_again()
        drive.lean_on_the_soft_lock()
        timings = drive.time_to_slack(*ending)
        summaries.append(drive.finish())
        drive.wheel.rim.hold(0.0)
        wait_for(lambda: abs(drive.wheel.rim.angle_deg) < 5.0, "turn")
        return timings

    within_limits(trial)
    return summaries[0]


def prove(bench, wheel, pedals, *options, ending):
    """Force opposes the steering, and ends on a freeze and at the end whatever the firmware."""
    bench.write_profile()
    drive = Driving(bench, wheel, *options)
    drive.show_that_force_opposes_steering(pedals)
    freezes_end_the_force(drive)
    if not isinstance(wheel, G29):
        wheel.ignores_lengths = True
        freezes_end_the_force(drive)
    return drive, ending_ends_the_force(drive, lambda: Driving(bench, wheel, *options), ending)


def name(ending):
    return f"{ending[0].name}-{ending[1]}"


every_ending = pytest.mark.parametrize("ending", ENDINGS, ids=name)


def test_a_g29_drives_the_car_and_lets_go_on_a_freeze_and_on_ctrl_c(bench, tmp_path):
    wheel = bench.plug(G29())

    drive, summary = prove(bench, wheel, wheel, ending=CTRL_C)

    assert summary["driver"] == "wheel"
    assert summary["distance_m"] > 1.0
    log = drive.read_log(tmp_path)
    assert log["throttle"].max() == pytest.approx(0.6, abs=0.01)
    assert log["steer_rad"].max() > 0.4
    assert log["speed_mps"].max() > 1.0


@pytest.mark.parametrize(
    "ending", [KILL_LOOP, KILL_GROUP, pytest.param(TERMINATE, marks=thorough)], ids=name
)
def test_a_g29_lets_go_when_the_drive_is_killed(bench, ending):
    wheel = bench.plug(G29())
    bench.write_profile()
    ending_ends_the_force(Driving(bench, wheel), lambda: Driving(bench, wheel), ending)


@thorough
def test_the_udev_rules_let_an_ordinary_user_drive_and_set_the_range(bench, udev):
    udev.install()
    wheel = udev.plug(G29())
    bench.write_profile()

    def start():
        return Driving(bench, wheel, "--range-deg", "540", user=udev.user())

    drive = start()
    drive.expect("range_deg = 540: applied")
    assert wheel.range_deg == 540
    summary = ending_ends_the_force(drive, start, TERMINATE)

    assert summary["fault"] is None
    assert wheel.range_deg == 900


@thorough
@every_ending
def test_a_g920_drives_and_lets_go(bench, ending):
    wheel = bench.plug(G920())
    prove(bench, wheel, wheel, ending=ending)


@thorough
@pytest.mark.reference
@every_ending
def test_openffboards_descriptor_drives_and_lets_go(bench, reference_data, ending):
    descriptor = bytes.fromhex((reference_data / "descriptors/openffboard-wheel.hex").read_text())
    wheel = bench.plug(PidWheel(descriptor, usb_id="1209:ffb0"))
    assert wheel.nodes["driver"] == "hid-generic"
    prove(bench, wheel, bench.plug(Pedals()), "--peak-torque-nm", "5.5", ending=ending)


@thorough
@every_ending
def test_a_reversed_moza_pedals_and_a_shifter_drive_as_one_rig_through_replugs(
    bench, tmp_path, ending
):
    wheel = bench.plug(PidWheel(usb_id="346e:0004", rim=direct_rim(polarity=-1)))
    pedals, shifter = bench.plug(Pedals()), bench.plug(Shifter())
    assert wheel.nodes["driver"] == "hid-universal-pidff"
    bench.write_profile("[buttons]\narm = { code = 288 }\n")
    drive = Driving(bench, wheel, "--gearbox", "h-pattern")

    for device in (pedals, shifter, wheel):
        bench.unplug(device)
        drive.expect(f"{device.name} was unplugged")
        bench.plug(device)
        drive.expect(f"{device.name} is back")
    wheel.rim.hold(15.0)  # A button that is down in a device's first report does not arm.
    time.sleep(1.5)
    assert wheel.force == 0.0
    wheel.buttons = {1}
    drive.wait_until_armed(count=2)
    shifter.buttons = {2}
    drive.show_that_force_opposes_steering(pedals)
    freezes_end_the_force(drive)
    wheel.ignores_lengths, wheel.buttons = True, set()
    freezes_end_the_force(drive)
    ending_ends_the_force(drive, lambda: Driving(bench, wheel), ending)

    log = drive.read_log(tmp_path)
    missing = log["devices_missing"]
    assert (missing[1:] > missing[:-1]).sum() == 3
    assert log["speed_mps"][log["gear"] == 2].max() > 1.0
