"""`rig.open_wheel` on real kernel drivers, watched from the firmware's side."""

import math
import os
import signal
import sys
import time

import pytest

from tests.lab.bench import wait_for, within_limits
from tests.lab.driving import LIMIT_S, WATCH_FOR_S
from tests.lab.firmware.g29 import G29
from tests.lab.firmware.pid import PidWheel
from tests.lab.firmware.wheel import direct_rim
from tests.sweeps import thorough

pytestmark = [pytest.mark.lab, thorough]

SPRING = """
import sys, rig
with rig.open_wheel(max_torque_nm=2.0) as wheel:
    print("open", file=sys.stderr, flush=True)
    while not wheel.read().steer_rad:
        pass
    print("seen", file=sys.stderr, flush=True)
    wheel.arm(60.0)
    while True:
        wheel.read()
        wheel.set_torque(0.0, centre_rad=0.3, stiffness_nm_per_rad=4.0, damping_nm_s_per_rad=0.1)
"""


def reversed_moza():
    return PidWheel(usb_id="346e:0004", rim=direct_rim(polarity=-1))


@pytest.mark.parametrize("model", [G29, reversed_moza])
def test_the_spring_centres_the_rim_and_ends_with_its_script(bench, model):
    wheel = bench.plug(model())
    bench.write_profile()
    script = bench.start(sys.executable, "-c", SPRING)
    wheel.rim.sway(3.0)
    wait_for(lambda: "seen" in script.stderr(), script.stderr, every_s=0.3)
    wheel.rim.release()
    wait_for(lambda: abs(math.radians(wheel.rim.angle_deg) - 0.3) < 0.08, script.stderr, 60)
    time.sleep(1.0)
    assert math.radians(wheel.rim.angle_deg) == pytest.approx(0.3, abs=0.08)
    wheel.rim.hold(-60.0)

    def time_to_slack(number):
        wait_for(lambda: wheel.rim.angle_deg < -30.0 and wheel.torque_nm > 0.5, script.stderr, 30)
        time.sleep(0.3)
        assert wheel.torque_nm <= 2.0 + 2.2 / 127  # A G29's driver rounds to 127 steps.
        pid, watch = script.pid(), bench.stopwatch()
        bench.guest.call(os.kill, pid, number)
        time.sleep(WATCH_FOR_S)
        timing = watch.timing(LIMIT_S, wait_for(wheel.slack_since_s, "slack", timeout_s=5))
        if number == signal.SIGSTOP:
            bench.guest.call(os.kill, pid, signal.SIGCONT)
        return [timing]

    within_limits(lambda: time_to_slack(signal.SIGSTOP))
    within_limits(lambda: time_to_slack(signal.SIGKILL))
    wait_for(lambda: not script.family(), "the end of its processes", 60, 0.2)
    assert wheel.force == 0.0
