"""The benchmarks' arithmetic, and the timing that a drive records of itself."""

import json
import math

import numpy as np
import pytest

from rig.bench import commonroad, cyclictest
from rig.bench.figure import Figure, report
from tests.rig.loop.virtual import VirtualDrive

TICK_S = 1 / 480


@pytest.mark.parametrize(
    ("value", "at_least", "code"),
    [(5.1, False, 1), (4.9, False, 0), (5.1, True, 0), (4.9, True, 1)],
)
def test_a_figure_on_the_wrong_side_of_its_limit_fails(capsys, value, at_least, code):
    figure = Figure("size", value, "MB", 5.0, "weighed", at_least)

    assert report([lambda: [figure]], as_json=False) == code
    assert ("MISSES" in capsys.readouterr().out) == bool(code)


def test_what_was_not_measured_is_named_and_never_passes(capsys):
    figures = [Figure("size", 1.0, "MB", 5.0, "weighed").unmeasured("There are no scales.")]

    report([lambda: figures], as_json=True)
    assert json.loads(capsys.readouterr().out)["figures"][0]["passed"] is None
    report([lambda: figures], as_json=False)
    assert "met: 0 of 0.\nNot measured: size." in capsys.readouterr().out


def test_the_peers_integrator_is_of_fourth_order():
    def error(steps):
        state = [1.0, 0.0]
        for _ in range(steps):
            state = commonroad.rk4_step(lambda _, x: [x[1], -x[0]], 0.0, state, 1 / steps)
        return abs(state[0] - math.cos(1.0))

    assert error(20) / error(40) == pytest.approx(16, rel=0.1)


def test_the_periods_that_cyclictest_skips_in_a_stall_count_as_late():
    text = (
        "# Histogram\n000000 000000\n000030 000002\n005000 000001\n# Histogram Overflows: 00000\n"
    )

    assert sorted(cyclictest.read_histogram(text) * 1e6) == pytest.approx([30, 30, 834, 2917, 5000])


def test_a_cyclictest_that_was_refused_is_quoted():
    with pytest.raises(cyclictest.CyclictestMissing, match="Unable to change scheduling policy"):
        cyclictest.read_histogram("Unable to change scheduling policy!\neither run as root\n")


def test_no_angle_waits_where_the_driver_takes_an_update_for_every_report():
    drive = VirtualDrive(emulate="direct")
    drive.gate.arm()

    assert not drive.run(8).channel("tick_response_s").any()
    assert drive.gate.state == "live" and np.ptp(drive.channel("throttle")) > 0.5


def test_a_report_waits_for_at_most_one_of_the_drivers_turns():
    drive, period_s = VirtualDrive(emulate="belt"), 1 / 120
    drive.gate.arm()
    waited_s = drive.run(8).channel("tick_response_s")

    assert not waited_s[:20].any()  # the force is not live yet
    assert 0.9 * period_s < np.percentile(waited_s[waited_s > 0], 99) <= np.float32(period_s)


def test_a_stall_shows_in_each_tick_that_it_delayed():
    drive = VirtualDrive().run(0.1)
    drive.clock.advance(7_000_000)
    late_s = drive.run(0.1).channel("tick_late_s").ravel()

    assert late_s[late_s > 0] == pytest.approx(0.007 - TICK_S * np.arange(4), abs=2e-6)
