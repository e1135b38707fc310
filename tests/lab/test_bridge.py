"""`rig bridge` between real games' libraries and real kernel drivers.

A bridge takes long to start, so each test proves several things. The profile has no damping, so
that no force from the game is exactly no force at the motor. Each expected torque is the
client's own level times the cap, positive to the left.
"""

import json
import math
import os
import signal
import time

import pytest

from tests.lab.bench import wait_for, within_limits
from tests.lab.bridging import Bridging
from tests.lab.driving import LIMIT_S
from tests.lab.firmware.accessories import Pedals, Shifter
from tests.lab.firmware.g29 import G29
from tests.lab.firmware.pid import PidWheel
from tests.lab.firmware.wheel import direct_rim
from tests.lab.machine import uinput_trials
from tests.sweeps import thorough

pytestmark = pytest.mark.lab

CAP_NM = 1.5
CAP = ("--max-torque-nm", CAP_NM)
FADED_S = 1.2
WHEELS = {
    "g29": G29,
    "pid": lambda: PidWheel(usb_id="346e:0004", rim=direct_rim(polarity=-1)),
}
each_wheel = pytest.mark.parametrize("kind", WHEELS)


@pytest.fixture(autouse=True)
def modules_and_profile(bench):
    bench.guest.shell("modprobe -a uinput joydev")
    bench.write_profile("[feel]\ndamping = 0\n")


def real_nodes(bench, device):
    js = bench.guest.shell(f"cd {device.nodes['sysfs']}/input/input*; echo js*").strip()
    nodes = [device.nodes["evdev"], f"/dev/input/{js}", device.nodes["hidraw"]]
    bench.guest.shell("; ".join(f"true <{node}" for node in nodes))
    return nodes


def play(bridge, game, least_nm, most_nm):
    bridge.wait_for_torque(game, least_nm, most_nm)
    game.kill_family()
    bridge.wait_for_slack()
    return game


def sdl_sees_one_wheel_and_moves_the_motor(bridge):
    sdl = play(bridge, bridge.start_script("sdl_client.py", 16384), 0.70, 0.78)
    assert json.loads(sdl.stdout()) == {
        "joysticks": ["rig virtual wheel"], "haptics": 1, "is_wheel": True,
        "axes": 5, "buttons": 79,
    }  # fmt: skip


def the_kernels_test_tools_move_the_motor(bridge):
    # fftest's effect 1 rises from 0x1000 to 0x2000 at 135 degrees, under a gain of 75 %.
    least_nm = CAP_NM * 0.75 * math.sin(math.radians(135)) / 8
    fftest = f"while sleep 0.4; do echo 1; done | fftest {bridge.node}"
    play(bridge, bridge.start_in_game("sh", "-c", fftest), 0.8 * least_nm, 2.1 * least_nm)
    # ffcfstress pulls the steering that it reads to the centre, which proves both ways at once.
    for side in (1, -1):
        play(bridge, bridge.centring(3, side * 45.0), *sorted((-side * 0.35, -side * 0.48)))
    bridge.wheel.rim.hold(0.0)


def a_game_gets_the_cap_and_a_freeze_of_anything_ends_it(bridge, game):
    wheel = bridge.wheel
    bridge.wait_for_torque(game, 0.98 * CAP_NM, 1.01 * CAP_NM)
    within_limits(lambda: bridge.time_for_game_to_let_go(game, signal.SIGSTOP, FADED_S + LIMIT_S))
    for target in ("command", "loop", "receiver", "group"):
        within_limits(lambda target=target: bridge.time_to_slack(signal.SIGSTOP, target))
    most_nm = max(abs(record.force) for record in wheel.records) * wheel.rim.peak_torque_nm
    assert most_nm <= CAP_NM + wheel.rim.peak_torque_nm / 127  # The G29's driver rounds to 8 bits.


def a_killed_game_leaves_no_force(bridge, game):
    games = [game]

    def trial():
        one = games.pop() if games else bridge.pulling(1.0)
        return bridge.time_for_game_to_let_go(one, signal.SIGKILL, LIMIT_S)

    within_limits(trial)


def killing_ends_the_force(bench, bridge, target):
    bridges = [bridge]

    def trial():
        one = bridges.pop() if bridges else Bridging(bench, bridge.wheel, *CAP)
        game = one.centring(6, 45.0)
        timings = one.time_to_slack(signal.SIGKILL, target)
        wait_for(lambda: not bench.guest.call(os.path.exists, one.node), "end to the node", 20)
        game.kill_family()
        left = one.program.family
        wait_for(lambda: all(each.startswith("sleep") for each in left().values()), left, 60, 0.2)
        assert one.wheel.force == 0.0 and "Traceback" not in one.program.stderr()
        return timings

    within_limits(trial)


def a_flood_loses_no_stop(bench, bridge, seconds):
    """Return how many updates were sent."""
    sent = []

    def trial():
        game = bridge.start_script("flood.py", bridge.node, seconds)
        bridge.wait_for_torque(game, 0.6, 0.85)
        time.sleep(max(seconds - 5.0, 0.0))
        watch = None
        while not (said := game.stdout()):
            watch = bench.stopwatch()
            time.sleep(0.02)
        watch = watch or bench.stopwatch()
        timing = watch.timing(LIMIT_S, wait_for(bridge.wheel.slack_since_s, "stop", 5))
        game.kill_family()
        sent.append(json.loads(said)["uploads"])
        print(f"{sent[-1] / seconds:.0f} updates a second; {said}")
        return [timing]

    within_limits(trial)
    assert "more commands at once" not in bridge.program.stderr()
    return sum(sent)


@pytest.mark.parametrize("kind", ["g29", pytest.param("pid", marks=thorough)])
def test_games_drive_a_hidden_wheel_through_the_gate(bench, tmp_path, kind):
    wheel, pedals = bench.plug(WHEELS[kind]()), bench.plug(Pedals())
    pedals.throttle = pedals.brake = 0.01  # A pedal counts once it has been seen near rest.
    bridge = Bridging(bench, wheel, *CAP)
    pedals.throttle, pedals.brake, pedals.clutch = 1.0, 0.51, 0.0
    wheel.ignores_lengths = True

    hidden = [*real_nodes(bench, wheel), pedals.nodes["evdev"], pedals.nodes["hidraw"]]
    assert bridge.can_open(*hidden, bridge.node) == [bridge.node]
    assert len(bench.guest.call(uinput_trials.discovered_nodes)) == 2
    game = bridge.pulling(1.0)
    a_game_gets_the_cap_and_a_freeze_of_anything_ends_it(bridge, game)
    a_killed_game_leaves_no_force(bridge, game)
    shown = bench.guest.call(uinput_trials.axis_values, bridge.node, 1, 2, 5)
    assert shown == pytest.approx([65535, 0, 65535 / 2], abs=1000)
    sdl_sees_one_wheel_and_moves_the_motor(bridge)
    the_kernels_test_tools_move_the_motor(bridge)
    killing_ends_the_force(bench, bridge, "command")

    log = bridge.read_log(tmp_path)
    assert (log["raw_throttle"].max(), log["throttle"].max()) == (65535, 1.0)
    assert log["torque_constant_nm"].max() == pytest.approx(CAP_NM, abs=0.01)
    assert log["tick_torque_sent_nm"].max() == pytest.approx(CAP_NM, abs=0.01)


@thorough
@each_wheel
def test_no_game_leaves_its_gain_behind_and_two_get_no_more_than_the_cap(bench, kind):
    bridge = Bridging(bench, bench.plug(WHEELS[kind]()), *CAP)
    play(bridge, bridge.pulling(-0.5), -0.78, -0.70)
    play(bridge, bridge.pulling(1.0, "gain 0.5"), 0.70, 0.78)
    first = bridge.pulling(1.0)
    bridge.wait_for_torque(first, 0.98 * CAP_NM, 1.01 * CAP_NM)
    second = bridge.pulling(1.0)
    wait_for(lambda: second.stdout().count("\n") > 4, "second game")
    bridge.wait_for_torque(second, 0.98 * CAP_NM, 1.01 * CAP_NM)


@thorough
@each_wheel
def test_a_minute_at_the_fastest_rate_loses_no_stop_and_builds_no_queue(bench, tmp_path, kind):
    bridge = Bridging(bench, bench.plug(WHEELS[kind]()), *CAP)
    sent = a_flood_loses_no_stop(bench, bridge, seconds=60)
    summary = bridge.end()
    assert (summary["updates"], summary["fault"]) == (sent, None)
    delays_s = bridge.read_log(tmp_path)["tick_force_delay_s"].ravel()
    delays_s = sorted(delays_s[delays_s > 0][-200:])
    print(f"median delay at the end: {delays_s[100]:.4f} s")
    assert delays_s[100] < LIMIT_S


@thorough
@each_wheel
@pytest.mark.parametrize("target", ["loop", "receiver", "group"])
def test_killing_any_part_ends_the_force(bench, kind, target):
    wheel = bench.plug(WHEELS[kind]())
    wheel.ignores_lengths = True
    killing_ends_the_force(bench, Bridging(bench, wheel, *CAP), target)


@thorough
def test_a_game_never_waits_on_the_loop_and_is_freed_when_a_frozen_bridge_is_killed(bench):
    bridge = Bridging(bench, bench.plug(G29()))
    game = bridge.pulling(0.5)
    bridge.wait_for_torque(game, 0.5, 2.0)
    bench.guest.call(os.kill, bridge.pid_of("loop"), signal.SIGSTOP)
    answered = game.stdout().count('"id"')
    wait_for(lambda: game.stdout().count('"id"') > answered + 50, "uploads past the loop", 25)
    for number in (signal.SIGSTOP, signal.SIGKILL):
        bench.guest.call(os.kill, -bridge.program.pid(), number)
        time.sleep(1.0)
    wait_for(lambda: "No such device" in game.stdout(), "end to the wait", timeout_s=10)


@thorough
def test_an_ordinary_user_bridges_a_whole_rig_that_stays_hidden_through_a_replug(bench, udev):
    def doctor():
        findings = bench.rig_json("doctor", user=udev.user())[1]["findings"]
        return next(one for one in findings if one["check"] == "bridge")

    bench.guest.shell("chmod 600 /dev/uinput; chgrp root /dev/uinput")
    assert "rig udev --install" in doctor()["fix"]
    udev.install()
    assert doctor()["status"] == "ok"
    wheel, shifter = udev.plug(G29()), udev.plug(Shifter())
    bridge = Bridging(bench, wheel, *CAP, user=udev.user())

    assert bridge.can_open(*real_nodes(bench, wheel), bridge.node) == [bridge.node]
    sdl = play(bridge, bridge.start_script("sdl_client.py", -16384), -0.78, -0.70)
    assert json.loads(sdl.stdout())["is_wheel"]
    wheel.buttons, shifter.buttons = {1, 5, 20}, {3, 10}  # cross, a paddle, plus; third, a spare
    buttons = uinput_trials.buttons_down
    wait_for(lambda: bench.guest.call(buttons, bridge.node) == [288, 292, 302, 716], "buttons", 20)
    wheel.buttons = set()
    bench.unplug(wheel)
    bridge.expect("was unplugged")
    udev.plug(wheel)
    bridge.expect("is back")
    assert bridge.can_open(*real_nodes(bench, wheel), bridge.node) == [bridge.node]
    assert "NOT PROTECTED" not in bridge.program.stderr()
    assert bridge.end()["settings"]["strength"] == 1.05


@thorough
def test_the_benchmark_goes_through_uinput_where_there_is_one(bench):
    program = bench.start_rig("bench", "bridge", "--seconds", "20", "--json")
    bench.finish(program)
    figures = json.loads(program.stdout())["figures"]
    print(figures)
    assert "through the kernel's uinput" in figures[0]["method"]
