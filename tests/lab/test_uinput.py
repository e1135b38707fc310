"""The virtual wheel's port against the real uinput, whose queue holds 15 events."""

import pytest
from evdev import ecodes, ff

from drivers.virtual.effects import Condition, Envelope, GameEffect
from tests.lab.machine import uinput_trials

pytestmark = pytest.mark.lab


@pytest.fixture
def call(guest):
    guest.shell("modprobe uinput")
    return guest.call


def kernel_effect(code, **parts):
    timing = ff.Trigger(0, 0), ff.Replay(60000, 7)
    return bytes(ff.Effect(code, -1, 0x6000, *timing, ff.EffectType(**parts)))


def test_every_field_of_every_effect_arrives_in_its_place(call):
    envelope = ff.Envelope(attack_length=1, attack_level=2, fade_length=3, fade_level=65535)
    timing = {"direction": 0x6000, "length_ms": 60000, "delay_ms": 7}
    shaped = timing | {
        "envelope": Envelope(attack_ms=1, attack_level=2, fade_ms=3, fade_level=65535)
    }
    sides = {
        "right_saturation": 65535,
        "left_saturation": 2,
        "right_coeff": -3,
        "left_coeff": 4,
        "deadband": 5,
    }
    conditions = (ff.Condition * 2)(
        ff.Condition(**sides, center=-6), ff.Condition(9, 9, 9, 9, 9, 9)
    )
    pairs = {
        kernel_effect(ecodes.FF_CONSTANT, ff_constant_effect=ff.Constant(-32768, envelope)):
            GameEffect("constant", -32768, **shaped),
        kernel_effect(ecodes.FF_RAMP, ff_ramp_effect=ff.Ramp(-5, 6, envelope)):
            GameEffect("ramp", -5, end_level=6, **shaped),
        kernel_effect(ecodes.FF_RUMBLE, ff_rumble_effect=ff.Rumble(65535, 8)):
            GameEffect("rumble", 65535, end_level=8, **timing),
    }  # fmt: skip
    for code, kind in enumerate(["square", "triangle", "sine", "saw_up", "saw_down"], 0x58):
        wave = ff.Periodic(code, period=20, magnitude=-30, offset=40, phase=50, envelope=envelope)
        pairs[kernel_effect(ecodes.FF_PERIODIC, ff_periodic_effect=wave)] = GameEffect(
            kind, -30, period_ms=20, offset=40, phase=50, **shaped
        )
    for code, kind in enumerate(["spring", "friction", "damper", "inertia"], 0x53):
        pairs[kernel_effect(code, ff_condition_effect=conditions)] = GameEffect(
            kind, condition=Condition(**sides, centre=-6), **timing
        )

    assert call(uinput_trials.effects_as_received, list(pairs)) == list(pairs.values())


@pytest.mark.parametrize("events", [15, 16, 20, 100])
def test_a_stop_outlasts_an_overflow_of_the_kernels_queue(call, events):
    assert call(uinput_trials.after_a_burst, events) == (1, 0)


def test_a_burst_beyond_the_echo_too_stops_everything(call):
    assert call(uinput_trials.after_a_burst, 1000) == (0, 1)


def test_an_upload_whose_event_overflowed_is_still_answered(call):
    assert call(uinput_trials.uploads_after_a_full_queue) == 1


@pytest.mark.parametrize("has_effect", [False, True])
def test_the_games_own_end_resets_its_gain_and_no_other_close_does(call, has_effect):
    assert call(uinput_trials.gains_around_closes, has_effect) == [(0, 1, has_effect), (1, 0, 0)]
