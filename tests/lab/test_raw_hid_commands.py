"""The manual's raw HID commands, with a button that the kernel's event node drops."""

import json
import os
import signal
import time
import tomllib

import pytest

from tests.docs.manual import arguments, example
from tests.lab.bench import wait_for
from tests.lab.firmware.accessories import Shifter
from tests.lab.firmware.g29 import G29
from tests.lab.test_calibrate import Person
from tests.sweeps import thorough

pytestmark = [pytest.mark.lab, thorough]

MONITOR, CALIBRATE = (
    arguments(line.partition("  #")[0])
    for line in example("raw-hid.md", "rig monitor").splitlines()
)
BUTTON, CODE = 114, 801  # Buttons from 17 have the codes from 704, and evdev ends at 767.


@pytest.fixture
def box(bench):
    return bench.plug(Shifter(button_count=128, usb_id=CALIBRATE[-1]))


def tap(box):
    box.buttons = {BUTTON}
    time.sleep(0.5)
    box.buttons = set()
    time.sleep(0.5)


def test_the_monitor_shows_the_button(bench, box):
    monitor = bench.start_rig(*MONITOR, "--seconds", "600", "--json")
    wait_for(lambda: "Watching" in monitor.stderr(), monitor.stderr, every_s=0.2)
    tap(box)
    bench.guest.call(os.kill, monitor.pid(), signal.SIGTERM)

    assert bench.finish(monitor) == 0
    seen = {one["usb_id"]: one for one in json.loads(monitor.stdout())["devices"]}[box.usb_id]
    assert (seen["transport"], seen["buttons_pressed"]) == ("hidraw", [CODE])


def test_calibration_binds_the_button(bench, box):
    bench.plug(G29())
    person = Person(bench, *CALIBRATE[1:], "--only", "shift_up", verb=CALIBRATE[0])
    person.sees("Start:")
    person.types("\n")
    person.sees("shifts UP")
    tap(box)
    person.sees("Try everything")
    person.types("\n")

    assert bench.finish(person.program) == 0
    saved = tomllib.loads(bench.guest.shell(f"cat {bench.home}/config/rig/profiles/default.toml"))
    button = saved["buttons"]["shift_up"]
    device = saved["devices"][button["device"]]
    assert (button["code"], device["usb_id"], device["transport"]) == (CODE, box.usb_id, "hidraw")
