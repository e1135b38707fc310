"""`rig cert` through the kernel's own drivers, against firmware with a rim."""

import json
import os
import signal

import pytest

from tests.drivers.base.serial.firmware import MozaFirmware
from tests.lab.bench import MOST_TRIALS, note_repeat, wait_for
from tests.lab.firmware.accessories import Pedals
from tests.lab.firmware.g29 import G29
from tests.lab.firmware.pid import PidWheel
from tests.lab.test_calibrate import Person
from tests.sweeps import thorough

pytestmark = pytest.mark.lab

PID_TORQUE = ("--peak-torque-nm", 5.5)
BUSY_HOST_S = 0.5


def start(bench, wheel, checks, *options):
    bench.write_profile()
    wheel.rim.angle_rad = 0.05  # The kernel takes an axis at exactly 0 for one that never spoke.
    only = [word for check in checks.split() for word in ("--only", check)]
    out = bench.home / "report"
    return bench.start_rig("cert", "--unattended", "--arm", "--json", "--out", out, *only, *options)


def finish(bench, program):
    code = bench.finish(program)
    assert program.stdout().startswith("{"), program.stderr()
    report = json.loads(program.stdout())
    print(program.stderr())
    return code, report, {check["name"]: check for check in report["checks"]}


def certify(bench, wheel, checks, *options):
    """A run that could not measure while the host withheld its cores proves nothing."""
    for _ in range(MOST_TRIALS):
        watch = bench.stopwatch()
        code, report, found = finish(bench, start(bench, wheel, checks, *options))
        assert wheel.force == 0.0
        stalled_s = watch.timing(0.0).stalled_s
        if report["verdict"] != "error" or stalled_s < BUSY_HOST_S:
            break
        note_repeat(stalled_s)
    return code, report, found


def is_cleared(bench, wheel):
    folder = bench.home / "state/rig"
    passes = bench.guest.shell(f"cat {folder}/fail-safe.json 2>&1 || true")
    return wheel.usb_id in passes and f'"usb_release": "{wheel.release:04x}"' in passes


@thorough
@pytest.mark.parametrize(
    ("firmware", "options", "driver", "plan"),
    [(G29, (), "logitech", "logitech"), (PidWheel, PID_TORQUE, "hid-generic", "generic")],
)
def test_a_sound_wheel_passes_and_is_cleared(bench, firmware, options, driver, plan):
    wheel = bench.plug(firmware())
    code, report, found = certify(bench, wheel, "minimum-force fail-safe", *options)

    assert (code, report["emulated"]) == (0, False), report["checks"]
    assert (report["device"]["driver"], report["plan"]["name"]) == (driver, plan)
    assert f"{wheel.release:04x}" in report["device"]["firmware"]
    assert found["direction"]["value"] == 1
    true_percent = 100 * wheel.rim.friction_nm / wheel.rim.peak_torque_nm
    assert found["minimum-force"]["value"] == pytest.approx(true_percent, abs=1.0)
    assert found["fail-safe"]["value"] > 50  # the lease, and so nothing of ours, ended the force
    assert is_cleared(bench, wheel)


def test_mirrored_firmware_that_ignores_lengths_fails_both_checks(bench):
    wheel = PidWheel(ignores_lengths=True)
    wheel.rim.polarity = -1
    code, _, found = certify(bench, bench.plug(wheel), "fail-safe", *PID_TORQUE)

    assert (code, found["direction"]["verdict"], found["fail-safe"]["verdict"]) == (
        1,
        "fail",
        "fail",
    )
    assert "after a freeze: still driving" in found["fail-safe"]["detail"]
    assert "close" not in found["fail-safe"]["detail"]
    assert not is_cleared(bench, wheel)


@thorough
@pytest.mark.parametrize("how", ["Ctrl-C", "unplugged"])
def test_a_run_cut_short_under_force_leaves_a_report_and_no_force(bench, how):
    wheel = bench.plug(PidWheel(ignores_lengths=True))
    program = start(bench, wheel, "soak", *PID_TORQUE)
    wait_for(lambda: " direction  " in program.stderr(), program.stderr, every_s=0.3)
    assert "pass  direction" in program.stderr(), program.stderr()
    wait_for(lambda: wheel.force, program.stderr)
    if how == "Ctrl-C":
        bench.guest.call(os.kill, program.pid(), signal.SIGINT)
    else:
        bench.unplug(wheel)
    code, report, found = finish(bench, program)

    assert (code, report["complete"], found["soak"]["verdict"]) == (1, False, "error")
    assert wheel.force == 0.0
    assert "cut short" in bench.guest.read(bench.home / "report/report.html")


@thorough
def test_the_g29s_range_is_set_seen_in_its_encoder_and_put_back(bench):
    wheel = bench.plug(G29())
    code, report, _ = certify(bench, wheel, "range-setting effects")
    assert code == 0, report["checks"]
    ranges_deg = [one.details["degrees"] for one in wheel.records if one.event == "range"]
    assert 540 in ranges_deg
    assert ranges_deg[-1] == 900


@thorough
def test_a_mozas_settings_are_read_back_and_its_effects_reach_it_within_the_cap(bench):
    moza = MozaFirmware(cable=None)
    before = dict(moza.registers)
    wheel = bench.plug(PidWheel(usb_id="346e:0004", serial_firmware=moza.answer))
    _, report, found = certify(bench, wheel, "serial-settings effects")

    assert found["serial-settings"]["verdict"] == "pass", report["checks"]
    assert moza.registers == before
    # This firmware takes every effect, and plays only a constant one.
    notes = {one["name"]: one["note"] for one in found["effects"]["measures"]}
    assert notes["constant"] == "accepted, acts"
    assert notes["spring"] == notes["sine"] == "accepted, no action seen"
    cap = 32767 * 3.0 / report["device"]["peak_torque_nm"]
    for event, field in (("set_condition", "positive_saturation"), ("set_periodic", "magnitude")):
        levels = [one.details[field] for one in wheel.records if one.event == event]
        assert 0.5 * cap < max(levels) <= cap


OWN_CHECK = """
def nudge(context):
    before_rad = context.angle_rad
    context.push(0.4, 0.15)
    context.measure("travel", context.angle_rad - before_rad, "rad", least=0.01)
"""
PLAN = """version = 2
name = "Line"
plan_version = "1"
[checks.nudge]
file = "own.py"
needs_force = true
"""


@thorough
def test_a_station_runs_an_own_check_and_stops_when_the_fixture_slips(bench):
    bench.write_profile()
    bench.guest.write(bench.home / "own.py", OWN_CHECK)
    bench.guest.write(bench.home / "plan.toml", PLAN)
    wheel, sensor = PidWheel(), Pedals("1209:0001", serial_firmware=lambda _: b"")
    sensor.serial_stream = lambda: b"%.3f Nm\r\n" % wheel.torque_nm
    options = (
        *("station", "--plan", bench.home / "plan.toml", "--out", bench.home / "lot", *PID_TORQUE),
        *("--only", "nudge,rated-torque", "--fixture", 5.5),
        *("--sensor", f"torque={bench.plug(sensor).nodes['serial']}"),
    )
    bench.guest.shell(f"rm {sensor.nodes['evdev']} {sensor.nodes['hidraw']}")  # It is no control.
    person = Person(bench, *options, verb="cert")
    person.sees("Run it?"), person.types("yes\n")
    person.sees("Scan or type"), person.types("A1\n")
    person.sees("Plug in A1")
    bench.plug(wheel).rim.angle_rad = 0.05
    while person.sees("Press A to arm", "Turn the rim a little") != "Press A to arm":
        wheel.rim.angle_rad += 0.05
        person.types("\n")
    person.types("a")
    person.sees("Lock the shaft")
    wheel.rim.friction_nm = 4.5
    person.types("\n")
    person.sees("up to 5.5 Nm"), person.types("a")
    person.sees("Unit A1: ERROR")
    assert wheel.force == 0.0
    person.sees("Scan or type"), person.types("A2\n")
    person.sees("Unplug A1"), person.types(" ")
    person.sees("Scan or type"), person.types("q\n")
    assert bench.finish(person.program) == 1

    report = json.loads(bench.guest.read(bench.home / "lot/A1/run-1/report.json"))
    print(report["statement"])
    assert [one["verdict"] for one in report["checks"]] == ["pass"] * 4 + ["error"], report[
        "checks"
    ]
    assert "the shaft moved" in report["statement"]
    assert 4.5 < 5.5 * max(abs(one.force) for one in wheel.records) <= 5.5
