"""Several devices as one rig: binding, hot-plug, transports and settings, on real drivers."""

import math
import time
import zlib

import pytest

from drivers.motor.evdev import WheelInUse
from tests.drivers.base.serial.firmware import MozaFirmware, OpenFFBoardFirmware
from tests.lab.bench import Timing, wait_for, within_limits
from tests.lab.firmware.accessories import Pedals, Shifter
from tests.lab.firmware.g29 import G29
from tests.lab.firmware.g920 import G920
from tests.lab.firmware.pid import PidWheel
from tests.lab.machine import inside
from tests.lab.station import Station, near, press

pytestmark = pytest.mark.lab

BOARD = "1209:0002"
TWO_BOARDS = f"""
[devices.feet]
usb_id = "{BOARD}"
port = "1-2"
[devices.lever]
usb_id = "{BOARD}"
port = "1-3"
[axes]
throttle = {{ device = "feet", code = 3, released = "min", pressed = "max" }}
handbrake = {{ device = "lever", code = 3, released = "min", pressed = "max" }}
"""


@pytest.fixture
def start(bench):
    stations = []

    def start(profile="", **hardware):
        stations.append(Station(bench, profile, **hardware))
        return stations[-1]

    yield start
    for station in stations:
        station.live.close()


def test_unplugged_pedals_let_go_within_100_ms_and_are_back_within_2_s_disarmed(bench, start):
    wheel, pedals = bench.plug(G29()), bench.plug(Pedals())
    station = start()

    def trial():
        press(station, pedals)
        station.arm(wheel)
        watch = bench.stopwatch()
        bench.unplug(pedals, wait=False)
        station.expect("Lab Pedals was unplugged.", throttle=0.0, missing=1, gate="disarmed")
        let_go = watch.timing(0.1)
        bench.wait_until_gone(pedals)
        pedals.throttle, watch = 0.0, bench.stopwatch()
        bench.plug(pedals, port=4 if pedals.nodes["port"] == "1-2" else 2, wait=False)
        state = station.expect("Lab Pedals is back.", missing=0, gate="disarmed")
        # By now the guest is asked only every few tenths of a second, so it says when that was.
        return [let_go, watch.timing(2.0, time.monotonic() - state["told_ago_s"])]

    within_limits(trial)
    press(station, pedals)
    assert wheel.force == 0.0


def test_roles_follow_the_devices_when_their_nodes_swap(bench, start):
    wheel, pedals, shifter = bench.plug(G29()), bench.plug(Pedals()), bench.plug(Shifter())
    station = start()
    station.arm(wheel)
    nodes = [device.nodes["evdev"] for device in (wheel, pedals, shifter)]

    for device in (wheel, pedals, shifter):
        bench.unplug(device)
    station.expect(missing=3, gate=None, steer_rad=None)
    for device in (shifter, wheel, pedals):
        bench.plug(device)
    assert [device.nodes["evdev"] for device in (shifter, wheel, pedals)] == nodes

    station.expect(missing=0, gate="disarmed")
    wheel.rim.hold(30.0)
    shifter.buttons = {8}
    press(station, pedals)
    state = station.expect(gear=-1, steer_rad=near(math.radians(30.0), 0.03))
    assert "Plug them back" not in state["told"]
    assert wheel.force == 0.0
    station.arm(wheel)


def test_identical_boards_go_by_port_and_the_user_is_asked_if_both_move(bench, start):
    lever, feet = bench.plug(Pedals(BOARD), port=3), bench.plug(Pedals(BOARD), port=2)
    station = start(TWO_BOARDS)
    press(station, feet, "throttle", 0.5)
    press(station, lever, "handbrake", 0.9)

    for board in (feet, lever):
        bench.unplug(board)
    bench.plug(feet, port=1)
    bench.plug(lever, port=4)
    station.expect("Identical devices have changed USB ports", throttle=0.0, handbrake=0.0)

    bench.unplug(feet)
    feet.throttle = lever.throttle = 0.0
    bench.plug(feet, port=2)
    press(station, feet, "throttle", 0.5)
    press(station, lever, "handbrake", 0.9)


def test_pedals_that_arrive_in_mid_drive_take_over_but_a_second_wheel_does_not(bench, start):
    wheel = bench.plug(G29())
    station = start()
    station.arm(wheel)

    pedals = bench.plug(Pedals())
    station.expect("Using Lab Pedals.")
    press(station, pedals)
    other = bench.plug(PidWheel())
    station.expect("Lab PID wheel has no part in this drive", gate="live")

    assert wheel.force
    assert not any(record.force for record in other.records)


def test_73_counts_off_centre_read_one_degree_inside_the_kernels_flat_zone(bench, start):
    wheel = bench.plug(PidWheel())
    station = start()
    wheel.rim.angle_rad = math.radians(-900 * 73 / 65534)
    station.expect(steer_rad=near(math.radians(-1.0), math.radians(0.01)))


def test_buttons_past_the_kernels_limit_arrive_over_raw_hid_beside_force(bench, start):
    wheel = bench.plug(G29())
    shifter = bench.plug(Shifter(button_count=128, usb_id=BOARD))
    profile = f'[devices.box]\nusb_id = "{BOARD}"\ntransport = "hidraw"\n'
    profile += '[gears]\ndevice = "box"\nbuttons = { 1 = 801, reverse = 800 }\n'
    station = start(profile, transport="hidraw")

    shifter.buttons = {114}
    press(station, wheel)
    station.expect(gear=1)
    station.arm(wheel)

    bench.unplug(wheel)
    station.expect(gate=None, throttle=0.0)
    bench.plug(wheel)
    station.expect(gate="disarmed", missing=0)
    station.arm(wheel)


def test_home_made_pedals_on_a_serial_port_are_lost_when_they_hang(bench, start):
    board = bench.plug(Shifter(usb_id="2341:8036", serial_firmware=lambda heard: b""))
    profile = '[devices.feet]\nusb_id = "2341:8036"\ntransport = "serial"\n'
    profile += '[axes]\nthrottle = { device = "feet", code = 2, released = "min" }\n'

    def line():
        text = f"RIG1 T={round(board.throttle * 1000)}/1000".encode()
        return b"%s*%08X\n" % (text, zlib.crc32(text))

    board.serial_stream = line
    station = start(profile)
    press(station, board)

    board.serial_stream, board.throttle = None, 0.0
    station.expect("stopped sending", throttle=0.0, missing=1)
    board.serial_stream = line
    press(station, board)


def test_a_wheel_that_returns_in_another_mode_is_named_and_gets_no_force(bench, start):
    wheel = bench.plug(G29())
    station = start()
    station.arm(wheel)

    bench.unplug(wheel)
    console = bench.plug(G29(usb_id="046d:c260"))
    console.throttle = 1.0

    station.expect("G29 in PS4 mode cannot be used. Slide", gate=None, throttle=0.0, missing=1)
    assert not any(record.force for record in console.records)


def test_measurements_are_not_reused_on_a_wheel_that_returns_as_another_unit(bench, start):
    wheel = bench.plug(G29())
    station = start('[wheel]\nusb_id = "046d:c24f"\npolarity = -1\n')
    station.expect(polarity=-1)

    bench.unplug(wheel)
    bench.plug(G29(serial="another"))

    station.expect("the profile's force settings are not used", polarity=1, gate="disarmed")


def test_a_range_changed_from_outside_cuts_force_and_returns_only_on_a_still_rim(bench, start):
    wheel = bench.plug(G29())
    station = start()

    def trial():
        station.live.tell_gate("disarm")
        station.arm(wheel)
        wheel.rim.sway(20.0)
        watch = bench.stopwatch()
        bench.guest.write(f"{wheel.nodes['sysfs']}/range", "90")
        state = station.expect(gate="faulted")
        wait_for(wheel.slack_since_s, "slack")
        noticed = watch.timing(2.0)
        assert "changed from 900 to 90 degrees" in state["cause"]

        station.live.tell_gate("disarm")
        station.live.tell_gate("arm")
        time.sleep(1.2)
        restored = wheel.range_deg != 90 or wheel.force != 0.0

        wheel.rim.hold(20.0)
        wait_for(lambda: wheel.range_deg == 900, "range")
        station.expect("range_deg = 900: applied", steer_rad=near(math.radians(20.0), 0.03))
        # A host that stops the guest for half a second makes any rim look still.
        return [noticed, Timing(0.5 * restored, 0.0, watch.timing(0.0).stalled_s)]

    within_limits(trial)
    assert wheel.force == 0.0


@pytest.mark.parametrize("firmware", [G29, G920])
def test_the_range_is_set_through_sysfs_and_put_back(bench, start, firmware):
    wheel = bench.plug(firmware())
    station = start(range_deg=540)
    wheel.rim.hold(45.0)

    station.expect("range_deg = 540: applied", steer_rad=near(math.radians(45.0), 0.03))
    assert wheel.range_deg == 540
    station.live.close()
    wait_for(lambda: wheel.range_deg == 900, "range", timeout_s=60)


def test_a_range_that_the_wheel_cannot_take_is_reported_and_not_believed(bench, start):
    wheel = bench.plug(G29())
    station = start(range_deg=1080, base_settings={"strength_percent": 50})
    wheel.rim.hold(45.0)

    state = station.expect(
        "range_deg = 1080: unsupported (the base takes 40 to 900)",
        steer_rad=near(math.radians(45.0), 0.03),
    )
    assert "strength_percent = 50: unsupported" in state["told"]


def test_a_classic_wheel_without_its_driver_takes_a_range_unverifiably_over_raw_hid(bench, start):
    wheel = bench.plug(G29(usb_id="046d:c266"))
    station = start(range_deg=540)
    station.live.show_revs(1.0)

    station.expect("range_deg = 540: unverifiable", gate=None)
    wait_for(lambda: (wheel.range_deg, wheel.leds) == (540, 0b11111), "settings", timeout_s=60)
    assert "offers no force feedback" in station.live.close()
    wait_for(lambda: (wheel.range_deg, wheel.leds) == (900, 0), "reset", timeout_s=60)


def test_rev_leds_follow_the_engine_and_go_out_on_exit(bench, start):
    wheel = bench.plug(G29())
    station = start()
    for share, mask in ((0.82, 0b11), (1.0, 0b11111), (0.5, 0), (0.9, 0b111)):
        station.live.show_revs(share)
        wait_for(lambda mask=mask: wheel.leds == mask, f"mask {mask:b}", timeout_s=60)
    station.live.close()
    wait_for(lambda: wheel.leds == 0, "dark", timeout_s=60)


def test_a_moza_takes_settings_and_leds_over_its_serial_port_and_gets_its_own_back(bench, start):
    moza = MozaFirmware(cable=None)
    before = dict(moza.registers)
    bench.plug(PidWheel(usb_id="346e:0004", serial_firmware=moza.answer))
    station = start(range_deg=900, base_settings={"strength_percent": 50})
    station.live.show_revs(1.0)

    station.expect("strength_percent = 50: applied")
    station.expect("range_deg = 900: applied")
    assert (moza.registers[0x01], moza.registers[0x17], moza.registers[0x02]) == (450, 450, 500)
    wait_for(lambda: moza.leds and moza.leds[-1], "LEDs", timeout_s=60)

    moza.registers[0x01] = 45  # on the base's own panel
    station.expect("changed from 900 to 90 degrees")
    wait_for(lambda: moza.registers[0x01] == 450, "range", timeout_s=60)

    station.live.close()
    assert (moza.registers, moza.leds[-1]) == (before, 0)


def test_a_setting_that_is_accepted_and_ignored_is_found_out(bench, start):
    board = OpenFFBoardFirmware(cable=None)
    board.ignored.add("axis.0.degrees")
    wheel = bench.plug(PidWheel(usb_id="1209:ffb0", serial_firmware=board.answer))
    wheel.range_deg = 1080
    station = start(range_deg=540)
    wheel.rim.hold(45.0)

    station.expect(
        "range_deg = 540: unsupported (the device holds 1080)",
        steer_rad=near(math.radians(45.0), 0.02),
    )


def test_a_g29_that_another_program_grabs_is_followed_and_the_grab_is_named(bench, start):
    wheel = bench.plug(G29())
    station = start()
    station.arm(wheel)

    def trial():
        press(station, wheel)
        grab = bench.guest.create(inside.Grab, wheel.nodes["evdev"])
        wheel.throttle, watch = 0.0, bench.stopwatch()
        station.expect(throttle=0.0)
        noticed = watch.timing(0.2)
        grab.close()
        return [noticed]

    within_limits(trial)
    grab = bench.guest.create(inside.Grab, wheel.nodes["evdev"])
    wheel.rim.hold(-60.0)
    wait_for(lambda: wheel.rim.angle_deg < -50.0 and not wheel.rim.speed_rad_s, "turn")
    wheel.buttons = {5}
    station.expect("Another program has grabbed", steer_rad=near(wheel.rim.angle_rad, 0.05))
    station.expect(actions={"shift_up"}, gate="live")
    _, report = bench.rig_json("doctor")
    assert [one["device"] for one in report["findings"] if "grab" in one["check"]], report
    grab.close()


def test_a_g29s_flipped_pedals_give_no_throttle_however_long_the_gas_was_held(bench, start):
    wheel = bench.plug(G29())
    wheel.pedals_flipped = True
    station = start()
    wheel.rim.hold(5.0)
    station.expect("they have been flipped", throttle=0.0, brake=0.0)

    wheel.throttle = 1.0
    time.sleep(4.0)
    wheel.throttle = 0.0
    wheel.rim.hold(30.0)
    station.expect(steer_rad=near(math.radians(30.0), 0.03), throttle=0.0, brake=0.0)


def test_pedals_that_the_g29s_driver_merges_give_no_throttle_and_it_is_named(bench, start):
    wheel = bench.plug(G29())
    station = start()
    press(station, wheel)

    bench.guest.write(f"{wheel.nodes['sysfs']}/combine_pedals", "1")
    wheel.throttle, wheel.brake = 0.0, 1.0
    station.expect("combine_pedals=1", throttle=0.0)
    wheel.brake = 0.0
    wheel.rim.hold(30.0)
    station.expect(steer_rad=near(math.radians(30.0), 0.03), throttle=0.0)

    bench.guest.write(f"{wheel.nodes['sysfs']}/combine_pedals", "0")
    wheel.rim.hold(0.0)
    station.expect(steer_rad=near(0.0, 0.03))
    press(station, wheel)


def test_a_second_program_leaves_the_wheel_and_its_range_alone(bench, start):
    wheel = bench.plug(G29())
    start()

    with pytest.raises(WheelInUse):
        start(range_deg=540)
    assert [one.details for one in wheel.records if one.event == "range"] == [{"degrees": 900}]
