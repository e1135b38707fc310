"""`rig devices`, `doctor`, `monitor` and `udev`, as an ordinary user on a real kernel and udevd."""

import json
import math
import os
import signal
import time
from contextlib import closing

import evdev
import pytest

from tests.docs.manual import example
from tests.lab.bench import wait_for
from tests.lab.firmware import hid
from tests.lab.firmware.accessories import Pedals, Shifter
from tests.lab.firmware.g29 import G29
from tests.lab.station import Station, near, press
from tests.sweeps import thorough

pytestmark = pytest.mark.lab

VRS_PEDALS, UNKNOWN = "0483:a3be", "1209:0002"


def findings(bench, user):
    """Return the doctor's exit code, and what it says of each device and check."""
    code, report = bench.rig_json("doctor", user=user)
    said = {}
    for one in report["findings"]:
        key = one["device"], one["check"]
        said[key] = said.get(key, "") + f"{one['status']}: {one['detail']} {one['fix']}\n"
    return code, said


@thorough
def test_the_doctor_names_each_cause_and_the_udev_rules_remove_it(bench, udev):
    wheel = udev.plug(G29(name="W"))
    pedals = udev.plug(Pedals(VRS_PEDALS, axes=(hid.X, hid.Y, hid.Z)))
    udev.plug(Shifter(128, usb_id=UNKNOWN))
    udev.plug(G29(usb_id="046d:c260", name="PS4"))
    newcomer = udev.user()

    def properties():
        return bench.guest.shell(f"udevadm info --query=property {pedals.nodes['evdev']}")

    assert "ID_INPUT_JOYSTICK=1" not in properties()
    code, said = findings(bench, newcomer)
    assert code == 1
    assert (
        "rules for it are not installed. Run `rig udev --install`."
        in said["Logitech W", "permissions"]
    )
    assert f"--device {UNKNOWN}" in said["Lab Shifter", "permissions"]
    assert "last 48 buttons" in said["Lab Shifter", "button-limit"]
    assert "Slide the switch" in said["Logitech PS4", "mode"]
    assert "driver - rtprio 70" in said[None, "real-time"]
    assert said[None, "audio"].startswith("warning") and said[None, "display"].startswith("warning")

    bench.guest.shell(f"chmod o+r {wheel.nodes['evdev']} {pedals.nodes['evdev']}")
    _, said = findings(bench, newcomer)
    assert "read-only, so there is input but no force" in said["Logitech W", "permissions"]
    assert "dead zone of 6.2% and a noise filter of 0.4%" in said["Lab Pedals", "dead-zones"]

    udev.install("--device", UNKNOWN)
    assert "ID_INPUT_JOYSTICK=1" in properties()
    assert bench.guest.create(evdev.InputDevice, pedals.nodes["evdev"]).absinfo(0)[3:5] == (0, 0)
    modes = bench.guest.shell(f"stat -c '%a %G' {wheel.nodes['evdev']} {wheel.nodes['hidraw']}")
    assert modes == "660 rig\n660 rig\n"
    assert "rig" not in bench.guest.shell("stat -c %G /dev/input/event0"), "the keyboard"

    _, listing = bench.rig_json("devices", user=newcomer)
    listed = next(one for one in listing["devices"] if one["usb_id"] == wheel.usb_id)
    assert (listed["force_feedback"], listed["problems"][0]["fix"]) == (False, "Log out and in.")

    _, said = findings(bench, udev.user())
    assert not [key for key in said if key[1] in ("permissions", "dead-zones")]
    assert said["Logitech W", "devices"].startswith("ok: Input and force")


def test_a_read_only_wheel_gives_input_and_says_that_it_has_no_force(bench, udev):
    wheel = udev.plug(G29())
    bench.guest.shell(f"chmod o+r {wheel.nodes['evdev']}")
    station = Station(bench, "", uid=udev.user()[0])

    with closing(station.live):
        wheel.rim.hold(30.0)
        press(station, wheel, travel=0.6)
        state = station.expect(steer_rad=near(math.radians(30.0), 0.03))

    assert (state["gate"], state["throttle"]) == (None, near(0.6))
    assert "No force feedback" in state["told"] and "`rig doctor`" in state["told"]


def test_the_monitor_follows_every_control_through_a_replug_and_restores_fuzz(bench):
    wheel, pedals = bench.plug(G29()), bench.plug(Pedals())
    monitor = bench.start_rig("monitor", "--seconds", "600", "--json")
    wait_for(lambda: "Watching" in monitor.stderr(), monitor.stderr, every_s=0.2)

    wheel.buttons, wheel.brake = {5}, 1.0
    time.sleep(0.2)
    wheel.buttons, wheel.brake = set(), 0.0
    bench.unplug(pedals)
    onlooker = bench.guest.create(evdev.InputDevice, bench.plug(pedals).nodes["evdev"])
    wait_for(lambda: onlooker.absinfo(3).fuzz == 0, "second attach", every_s=0.1)
    bench.guest.call(os.kill, monitor.pid(), signal.SIGTERM)

    assert bench.finish(monitor) == 0
    seen = {one["usb_id"]: one for one in json.loads(monitor.stdout())["devices"]}
    brake = next(axis for axis in seen[wheel.usb_id]["axes"] if axis["code"] == 5)
    assert (brake["least"], brake["most"], brake["value"]) == (0, 255, 255)
    assert (seen[wheel.usb_id]["buttons_pressed"], seen[wheel.usb_id]["buttons_held"]) == (
        [292],
        [],
    )
    assert onlooker.absinfo(3).fuzz == 255
    assert not any(record.force for record in wheel.records)


def test_a_report_holds_what_the_kernel_knows_of_a_wheel_and_not_its_serial_number(bench):
    wheel = bench.plug(G29(serial="SECRET17"))
    bench.rig_json("doctor", "--report", bench.home / "report.json")
    text = bench.guest.read(bench.home / "report.json")
    print(text)
    assert wheel.report_descriptor.hex() in text.replace(" ", "")
    assert all(fact in text for fact in (wheel.usb_id, "hid_logitech", bench.guest.release))
    assert "SECRET17" not in text


def test_the_manuals_example_runs(bench):
    exec(example("lab.md", "def test"), names := {"G29": G29})
    names["test_the_throttle_is_read"](bench)
