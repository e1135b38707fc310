"""Cert's two trials: the device's own effects, and a force that is left to expire."""

import math

import pytest

from drivers.device import DeviceError
from drivers.motor.protocol import CONDITIONS, EFFECTS
from drivers.safety.effect_trials import ABANDONED_NS, EffectTrials
from drivers.safety.gate import GateState, TorqueLimits
from tests.drivers.safety.bench import MODELS, MS, AbsentGuardian, Bench

pytestmark = pytest.mark.usefixtures("each_driver")


class TrialBench(Bench):
    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.trials = EffectTrials(self.gate)


def playing(kind, effect, torque_nm=2.0, **options):
    """Return a bench whose rim is held off centre, with an effect in use."""
    bench = TrialBench(kind, effects=EFFECTS, **options).go_live()
    bench.hold().target_rad = math.radians(200.0)
    if effect in CONDITIONS and not bench.model.driver.limits_conditions:
        with pytest.raises(DeviceError, match="cannot hold"):
            bench.trials.load_effect(effect)
        effect = "constant"
    bench.trials.load_effect(effect)
    bench.run(0.7)
    bench.trials.use_effect()
    torques_nm = bench.run(0.2, torque_nm)
    assert any(torques_nm) or effect in ("damper", "friction", "inertia")
    return bench


@pytest.mark.parametrize("effect", EFFECTS)
def test_an_effect_saturates_at_the_safe_cap_whatever_the_rim_does(effect):
    bench = playing("direct", effect, limits=TorqueLimits(20.0, True))
    torques_nm = []
    for target_rad in (0.0, 3.0):
        bench.rim.hands.target_rad = target_rad
        torques_nm += bench.run(0.4, 50.0)
    assert 2.5 < max(map(abs, torques_nm)) <= 3.0


@pytest.mark.parametrize("kind", MODELS)
def test_an_effect_is_leased(kind):
    bench = playing(kind, "spring", honours_length=True, guard=AbsentGuardian())
    bench.clock.advance(115 * MS)
    assert bench.torque_nm == 0.0


@pytest.mark.parametrize("effect", ["spring", "sine", "constant"])
def test_the_guardian_clears_an_effect_that_the_firmware_would_play_for_ever(effect):
    alone = playing("direct", effect, honours_length=False, guard=AbsentGuardian())
    guarded = playing("direct", effect, honours_length=False)
    for bench in (alone, guarded):
        bench.clock.advance(115 * MS)
    assert alone.torque_nm != 0.0
    assert guarded.torque_nm == 0.0


def test_a_refused_effect_leaves_the_constant_force_usable():
    bench = TrialBench(effects=("constant",)).go_live()
    bench.hold()
    with pytest.raises(DeviceError):
        bench.trials.load_effect("spring")
    assert bench.run(0.7, 1.0)[-1] == pytest.approx(1.0, abs=0.01)


def abandoned(**truth):
    bench = TrialBench(**truth).go_live()
    bench.hold()
    bench.run(0.2, 1.0)
    bench.trials.abandon()
    return bench


def test_an_abandoned_force_ends_with_its_lease():
    assert abandoned(honours_length=True).run(0.11, 1.0)[-1] == 0.0


def test_the_guardian_leaves_an_abandoned_force_alone_and_the_gate_ends_it():
    bench = abandoned(honours_length=False)
    assert all(bench.run(ABANDONED_NS / 1e9 - 0.01, 0.0))
    assert bench.run(0.02, 0.0)[-1] == 0.0
    assert bench.gate.state is GateState.RAMPING


def test_the_guardian_ends_an_abandoned_force_if_the_owner_really_freezes():
    bench = abandoned(honours_length=False)
    bench.clock.advance(115 * MS)
    assert bench.torque_nm == 0.0


def test_a_force_above_the_safe_cap_is_never_abandoned():
    bench = TrialBench(limits=TorqueLimits(10.0, True)).go_live()
    bench.hold()
    assert bench.run(1.0, 8.0)[-1] > 7.0
    bench.trials.abandon()
    assert not bench.trials.abandoned


def test_trials_that_begin_under_force_start_from_zero_and_cannot_be_begun_twice():
    bench = Bench().go_live()
    bench.hold()
    assert bench.run(0.2, 1.0)[-1] > 0.9
    EffectTrials(bench.gate)
    assert bench.gate.state is GateState.RAMPING
    assert bench.run(0.02, 0.0)[-1] == 0.0
    with pytest.raises(ValueError, match="already"):
        EffectTrials(bench.gate)
