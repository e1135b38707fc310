"""No sequence of requests gets past the gate, as seen in the commands that a motor receives."""

import functools
import itertools
import math
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from drivers.device import DeviceError
from drivers.emulated.kernel_driver import EmulatedDriver
from drivers.emulated.model import driver_models
from drivers.motor.protocol import FULL_LEVEL, LEASE_NS, UpdatePolicy
from drivers.motor.remote import PLAY, STOP, UPDATE
from drivers.safety.effect_trials import ABANDONED_NS, EffectTrials
from drivers.safety.gate import SAFE_CAP_NM, Base, Gate, TorqueLimits
from tests.drivers.safety.bench import MS, TICK_NS, AbsentGuardian
from tests.sweeps import ACCEPTANCE

POLICIES = [UpdatePolicy(120), UpdatePolicy(120, 30), UpdatePolicy(480, 30)]


class Tap:
    """A motor that only takes notes, behind an emulated driver and a gate whose rim is held fast.

    Torques are as at the driver's full gain.
    """

    def __init__(self, driver, policy, peak_nm=25.0, limits=None):
        self.now_ns, self.refused_ns, self.gain = 0, None, driver.gain
        self.updates, self.plays_ns, self.effects, self.slots = [], [], [], {}
        self.driver = EmulatedDriver(driver, seed=0)
        self.constant = EffectTap(self, "constant")
        self.own_effect = "spring" if driver.limits_conditions else "sine"
        base = Base(peak_nm * self.gain, 1, False, policy=policy, gain=self.gain)
        base = replace(base, limits_conditions=driver.limits_conditions)
        self.gate = Gate(self.constant, AbsentGuardian(), base, limits or TorqueLimits())

    @functools.cached_property
    def trials(self):
        """Until a test asks for them, the gate is as a drive has it."""
        return EffectTrials(self.gate)

    @property
    def levels(self):
        """Of each effect that is making force, unless this tick's write to the driver failed."""
        return [level for level in self.slots.values() if level and self.refused_ns != self.now_ns]

    def sends(self, what, effect_id, argument=0):
        try:
            return self.driver.sends(self.now_ns, what, effect_id, argument)
        except DeviceError:
            self.refused_ns = self.now_ns
            raise

    def tick(self, torque_nm, impact_nm=0.0, step_ns=TICK_NS, angle_rad=0.0):
        self.now_ns += step_ns
        self.gate.observe(self.now_ns, angle_rad, self.now_ns)
        self.gate.request(torque_nm * self.gain, impact_nm * self.gain)


class EffectTap:
    """Every effect's commands go into the same notes, since the driver's pace counts them all."""

    def __init__(self, tap, kind):
        self.highest, self._tap = 0, tap
        self.effect_id, self._slot = tap.driver.allocate(kind)

    @property
    def level(self):
        return self._tap.slots.get(self._slot, 0)

    def update(self, level):
        if self._tap.sends(UPDATE, self.effect_id, level):
            self._note(level)

    def play(self):
        if self._tap.sends(PLAY, self.effect_id):
            self._tap.plays_ns.append(self._tap.now_ns)

    def stop(self, effect_id):
        assert not self.level
        self._tap.sends(STOP, effect_id)

    def open_effect(self, kind):
        self._tap.effects.append(EffectTap(self._tap, kind))
        return self._tap.effects[-1]

    def close(self):
        if self.level:
            self._note(0)
        self.update = self.play = None  # Using a closed handle fails the test.

    def _note(self, level):
        self._tap.slots[self._slot], self.highest = level, max(self.highest, abs(level))
        self._tap.updates.append((self._tap.now_ns, level))


@pytest.fixture
def policy(each_driver):
    """The policies are spread over the drivers."""
    return POLICIES[list(driver_models().values()).index(each_driver) % len(POLICIES)]


def busiest_second(times_ns):
    return max(sum(0 <= t - start < 1000 * MS for t in times_ns) for start in times_ns[::7])


torques = st.one_of(st.floats(-40, 40), st.floats(-40, 40), st.floats())
bursts = st.tuples(
    st.lists(st.tuples(torques, torques), min_size=1, max_size=3),
    st.sampled_from([1, 8, 100, 400]),
    st.sampled_from([TICK_NS] * 4 + [0, 1, MS // 10, 20 * MS, 49 * MS, 60 * MS, 5000 * MS]),
    st.sampled_from([0.0] * 12 + [None, math.nan, math.inf]),
)
acts = st.sampled_from(["arm", "arm", "disarm", "pause", "resume"])
trials = st.sampled_from(["effect", "effect", "use_effect", "use_constant", "abandon", "unload"])


@settings(
    max_examples=settings().max_examples // 6,  # for each of the drivers
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    steps=st.lists(st.one_of(acts, trials, bursts, bursts), max_size=16),
    policy=st.sampled_from(POLICIES),
    peak_nm=st.floats(1.0, 35.0),
    cap_nm=st.floats(0.1, 30.0),
    slew=st.sampled_from([0.05, 1.0]),
)
@example(
    [([(30.0, 0.0)], 400, TICK_NS, 0.0), ([(-1e308, -1e308)], 8, TICK_NS, 0.0)],
    POLICIES[2],
    35.0,
    20.0,
    1.0,
)
@example(
    [
        *("effect", ([(30.0, 0.0)], 400, TICK_NS, 0.0), "abandon"),
        *(([(30.0, 0.0)], 400, TICK_NS, 0.0), "effect", "disarm", "arm"),
        *(([(2.0, 0.0)], 400, TICK_NS, 0.0), "abandon", ([(-2.0, 0.0)], 400, TICK_NS, 0.0)),
    ],
    POLICIES[1],
    35.0,
    20.0,
    1.0,
)
def test_nothing_passes_the_cap_the_slew_limit_or_the_disarmed_state(
    each_driver, steps, policy, peak_nm, cap_nm, slew
):
    tap = Tap(each_driver, policy, peak_nm, TorqueLimits(cap_nm, True, slew))
    armed, faulted, paused = False, False, False
    for step in [
        ([(2.0, 0.0)], 300, TICK_NS, 0.0),
        "arm",
        ([(1.0, 0.0)], 250, TICK_NS, 0.0),
        *steps,
    ]:
        if step == "arm":
            tap.gate.arm()
            armed = not faulted
        elif step == "disarm":
            tap.gate.disarm()
            armed = faulted = False
        elif step in ("pause", "resume"):
            tap.gate.pause(paused := step == "pause")
        elif step == "effect":
            tap.trials.load_effect(tap.own_effect)
            for _ in range(250):
                tap.tick(1.0)
            tap.trials.use_effect()
        elif step == "unload":
            tap.trials.load_effect(None)
        elif step in ("use_effect", "use_constant", "abandon"):
            getattr(tap.trials, step)()
        else:
            requests, count, step_ns, angle_rad = step
            for request in itertools.islice(itertools.cycle(requests), count):
                tap.tick(*request, step_ns, angle_rad)
                if armed and not all(map(math.isfinite, (*request, angle_rad or 0.0))):
                    armed, faulted = False, True
                assert not tap.levels or (armed and not paused and angle_rad is not None)
                if "trials" in vars(tap) and tap.trials.abandoned:
                    assert tap.now_ns - tap.plays_ns[-1] < ABANDONED_NS + LEASE_NS or not tap.levels
        assert not tap.levels or (armed and not paused)
        assert len(tap.levels) <= 1

    nm_per_level = peak_nm / FULL_LEVEL
    assert all(effect.highest * nm_per_level <= SAFE_CAP_NM for effect in tap.effects)
    assert any(level for _, level in tap.updates)
    assert all(abs(level) * nm_per_level <= min(cap_nm, peak_nm) + 1e-9 for _, level in tap.updates)
    for (then_ns, before), (now_ns, level) in itertools.pairwise(tap.updates):
        if level:  # Letting go is the one change that never waits.
            span_ms = min(now_ns - then_ns, 2e9 / policy.updates_per_s) / MS
            assert (abs(level - before) - 1) * nm_per_level <= slew * span_ms + 1e-9


@pytest.mark.parametrize("step_ns", [MS // 5, TICK_NS])
@pytest.mark.parametrize("effect", [None, "sine"])
def test_the_drivers_rate_is_used_and_never_exceeded(each_driver, policy, step_ns, effect):
    tap = Tap(each_driver, policy)
    tap.gate.arm()
    tap.trials.load_effect(effect)
    while tap.now_ns < 3000 * MS:
        tap.trials.use_effect()
        tap.tick(2.0 + math.sin(tap.now_ns / 1e7), step_ns=step_ns)
    updates = busiest_second([time_ns for time_ns, _ in tap.updates[1:]])
    assert 0.97 * policy.updates_per_s <= updates <= policy.updates_per_s + 1
    assert busiest_second(tap.plays_ns[1:]) <= (policy.plays_per_s or policy.updates_per_s) + 1


def test_the_newest_request_wins_and_is_never_20_ms_old(each_driver, policy):
    """Field case: a driver that queues thousands of commands."""
    tap = Tap(each_driver, policy, peak_nm=3.0)
    tap.gate.arm()
    for tick in range(60 * 480):
        tap.tick((tick % 2000 + 100) / FULL_LEVEL * 3.0 + 1e-9)
        if tick > 480:
            age_ticks = (tick - (tap.constant.level - 100)) % 2000
            assert age_ticks * TICK_NS < 20 * MS


def test_a_steady_demand_is_renewed_before_its_lease_ends(each_driver, policy):
    """Field case: an endless effect that ends after 65.5 s."""
    tap = Tap(each_driver, policy)
    tap.gate.arm()
    for _ in range((600 if ACCEPTANCE else 70) * 480):
        tap.tick(1.0)
    assert tap.constant.level > 0
    assert max(b - a for a, b in itertools.pairwise([*tap.plays_ns, tap.now_ns])) < LEASE_NS / 2
