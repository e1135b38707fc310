"""The force loop on an emulated base that reports, and takes a level, 1000 times a second."""

import math

import numpy as np
import pytest

from drivers.motor.protocol import UpdatePolicy
from drivers.safety.force_loop import LONGEST_WAIT_NS, Force, ForceLoop, RimState, SummedSource
from tests.drivers.safety.bench import MS, Bench


class Source:
    """Makes a force so many times a second, until it is frozen."""

    def __init__(self, hertz=60, **terms):
        self.frozen, self._period_ns, self._terms = False, 10**9 // hertz, terms
        self._made_ns = 0

    def force(self, now_ns, rim):
        if not self.frozen:
            self._made_ns = now_ns - now_ns % self._period_ns
        return Force(self._made_ns, **self._terms)


def run(bench, loop, seconds):
    """Wake as a drive does. Return each tick's time, the motor's torque and the rim's angle."""
    rows, clock, end_ns = [], bench.clock, bench.clock.now_ns() + seconds * 1e9
    while clock.now_ns() < end_ns:
        clock.sleep_until(min(loop.deadline_ns, bench.wheel.next_report_ns))
        bench.read()
        if loop.is_due(clock.now_ns(), bench.reported_ns):
            loop.tick(clock.now_ns(), bench.angle_rad, bench.reported_ns)
            rows.append((clock.now_ns(), bench.torque_nm, bench.rim.angle_rad))
    return np.array(rows).T


def held(source, kind="direct"):
    bench = Bench(kind)
    bench.hold()
    loop = ForceLoop(bench.go_live().gate, source)
    run(bench, loop, 1.0)
    return bench, loop


def settling(angles_rad, seconds):
    """Return the overshoot, and the time until the rim stays within half a degree."""
    last = np.flatnonzero(np.abs(angles_rad) > math.radians(0.5))[-1]
    return -min(angles_rad), (last + 1) / len(angles_rad) * seconds


@pytest.mark.parametrize("hertz", [60, 480])
@pytest.mark.parametrize(("stiffness", "damping"), [(25.0, 0.49), (40.0, 0.49), (60.0, 1.0)])
def test_a_stiff_centring_source_settles_no_worse_than_a_torque_made_at_480_hz(
    hertz, stiffness, damping
):
    ticked, before_rad = Bench(policy=UpdatePolicy(480, 30)).go_live(), []
    spring = ticked.spring(stiffness, damping)
    ticked.rim.angle_rad = 0.15
    ticked.run(2.0, lambda time_s: before_rad.append(ticked.rim.angle_rad) or spring(time_s))

    bench, now_rad = Bench().go_live(), []
    source = Source(hertz, stiffness_nm_per_rad=stiffness, damping_nm_s_per_rad=damping)
    loop = ForceLoop(bench.gate, source)
    run(bench, loop, 0.6)
    bench.rim.angle_rad = 0.15
    bench.wheel.timers.append(lambda _: now_rad.append(bench.rim.angle_rad))
    run(bench, loop, 2.0)

    before, now = settling(before_rad, 2.0), settling(now_rad, 2.0)
    print(f"\novershoot in rad and seconds to settle: {before} at 480 Hz, {now} now")
    assert now[0] <= before[0] and now[1] <= before[1] < 2.0


def test_it_answers_every_report_of_a_moving_rim_and_a_still_one_every_2_ms():
    bench, loop = held(Source(torque_nm=0.05))
    assert set(np.diff(run(bench, loop, 0.2)[0])) == {LONGEST_WAIT_NS}
    loop.source = Source(stiffness_nm_per_rad=1.0)
    bench.rim.hands.target_rad = 3.0
    run(bench, loop, 0.05)
    times_ns, torques_nm, _ = run(bench, loop, 0.1)
    assert len(times_ns) == pytest.approx(100, abs=1)
    assert len(set(torques_nm)) > 95


@pytest.mark.parametrize("kind", ["gear", "direct"])
@pytest.mark.parametrize("torque_nm", [2.0, 500.0])
def test_a_stale_source_fades_within_150_ms_and_a_fresh_one_ramps_in(each_driver, kind, torque_nm):
    source = Source(480, torque_nm=torque_nm * each_driver.gain)
    bench, loop = held(source, kind)
    full_nm, frozen_ns = bench.torque_nm, bench.clock.now_ns()
    source.frozen = True
    times_ns, torques_nm, _ = run(bench, loop, 0.4)
    age_ms = (times_ns - frozen_ns) / MS
    assert min(torques_nm[age_ms < 95]) == pytest.approx(full_nm)
    assert 0.0 < np.interp(135, age_ms, torques_nm) < 0.8 * full_nm
    assert not any(torques_nm[age_ms > 175])  # with the driver's pace and the wheel's own delay

    source.frozen = False
    times_ns, torques_nm, _ = run(bench, loop, 0.6)
    assert all(torques_nm <= full_nm * (times_ns - times_ns[0]) / (490 * MS) + 0.03)
    assert torques_nm[-1] == pytest.approx(full_nm)


def test_of_summed_sources_only_the_stale_one_fades_and_ramps_in_again():
    spring, push = Source(centre_rad=0.5, stiffness_nm_per_rad=2.0), Source(torque_nm=0.25)
    both, rim = SummedSource([spring, push]), RimState(0.2)
    assert both.force(0, rim).steady_nm(rim) == pytest.approx(0.85)
    spring.frozen = True
    assert both.force(200 * MS, rim).steady_nm(rim) == pytest.approx(0.25)
    spring.frozen = False
    assert both.force(250 * MS, rim).steady_nm(rim) == pytest.approx(0.25 + 0.1 * 0.6)
