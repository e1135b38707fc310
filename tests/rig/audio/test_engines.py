from typing import get_args

import numpy as np
import pytest

from rig.audio.blocks import BLOCK
from rig.protocol.engine_characters import characters
from sim.vehicles.parts.spec import Character
from tests.rig.audio.listening import (
    COMBUSTION,
    ENGINE_OFF,
    PULLING,
    band_decibels,
    decibels,
    during,
    listen,
    peak_hz,
    spectrum,
    sweep,
)

# Worked out from each layout's firing angles: orders that must sound, the strongest first, and
# ones that must cancel. Order 0.5 is left out: at low revs it is below hearing and filtered off.
ORDERS = {
    "inline-4-turbo": ([2, 4, 6], [0.5, 1, 1.5, 2.5, 3]),
    "inline-6": ([3, 6, 9], [0.5, 1, 2, 2.5, 3.5, 4]),
    "v8": ([4, 8, 1.5, 2.5, 3.5], [1, 2, 3]),
    "v12": ([6, 12], [1, 1.5, 2, 4, 4.5, 5]),
    "rotary": ([2, 4, 6], [0.5, 1.5, 2.5]),
    "v-twin": ([3.5, 1, 1.5, 2, 2.5], [4]),
    "boxer": ([2, 4, 1.5, 2.5, 3.5], [1, 3]),
    "two-stroke": ([3, 1, 2, 4], [1.5, 2.5, 3.5]),
    "flat-6": ([3, 6, 9], [1, 2, 2.5, 3.5, 4]),
    "v6-turbo": ([3, 1.5, 4.5], [1, 2]),
    "high-revving-4": ([2, 4, 6], [0.5, 1, 1.5, 2.5, 3]),
    "v10": ([5, 10], [1, 1.5, 2, 3, 4]),
}


def test_every_character_that_a_car_may_name_has_a_voice():
    assert set(characters()) == set(get_args(Character))
    assert set(ORDERS) == set(COMBUSTION)


@pytest.mark.parametrize("rpm", [2400, 4200, 6600])
@pytest.mark.parametrize("character", COMBUSTION)
def test_orders_match_the_firing_table(character, rpm):
    sound = during(listen(1.2, PULLING | {"engine_rpm": rpm}, character=character), 0.2, 1.2)

    def level(order):
        return band_decibels(sound, order * rpm / 60 - 2, order * rpm / 60 + 2)

    sounding, cancelled = ORDERS[character]
    for order in sounding:
        assert level(order) > max(level(order - 0.25), level(order + 0.25)) + 12, order
    for order in cancelled:
        assert level(order) < level(sounding[0]) - 12, order


@pytest.mark.parametrize("character", ["electric", "anti-grav"])
@pytest.mark.parametrize("share", [0.2, 0.6, 1.0])
def test_a_motor_s_pitch_follows_its_lift(character, share):
    sound = listen(1.2, PULLING | {"engine_rpm": share * 7500}, character=character)

    motor = characters()[character]
    expected_hz = motor.base_hz * (0.78 + share * motor.lift)
    assert peak_hz(during(sound, 0.2, 1.2)) == pytest.approx(expected_hz, rel=0.004)


@pytest.mark.parametrize("character", COMBUSTION)
def test_load_is_louder_and_brighter_than_overrun(character):
    pulling, overrun = (
        during(listen(0.6, {"engine_rpm": 4800, "engine_load": load}, character=character), 0.2, 1)
        for load in (1, 0)
    )

    louder = decibels(pulling) - decibels(overrun)
    assert 5 < louder < 14
    assert band_decibels(pulling, 1500, 6000) - band_decibels(overrun, 1500, 6000) > louder + 3


def test_the_limiter_stutters():
    def flutter(limiter):
        sound = during(listen(1.2, PULLING | {"engine_rpm": 7500, "limiter": limiter}), 0.2, 1.2)
        return band_decibels(sound**2, 10, 20) - band_decibels(sound**2, 0, 1)

    assert flutter(1) > flutter(0) + 15


def lift(before, after, rpm, over_s=0.0, character="v8"):
    """Return whether a lift at 0.3 s cracks. The load is held, so nothing else changes."""

    def car(time_s):
        throttle = np.interp(time_s, [0.301, 0.302 + over_s], [before, after])
        return {"engine_rpm": rpm, "engine_load": 0.1, "throttle": throttle}

    sound = listen(1.2, car, character=character)
    quiet = band_decibels(during(sound, 0.1, 0.3), 3000, 12000)
    later = [
        band_decibels(during(sound, s, s + 0.1), 3000, 12000) for s in np.arange(0.3, 1.1, 0.05)
    ]
    return max(later) > quiet + 15


@pytest.mark.parametrize(
    ("before", "after", "rpm", "over_s", "backfires"),
    [
        (1.0, 0.34, 5000, 0.0, True),
        (1.0, 0.35, 5000, 0.0, False),
        (0.66, 0.0, 5000, 0.0, True),
        (0.64, 0.0, 5000, 0.0, False),
        (1.0, 0.0, 4201, 0.0, True),
        (1.0, 0.0, 4200, 0.0, False),
        (1.0, 0.0, 5000, 0.375, True),  # 0.667 in any 0.25 s
        (1.0, 0.0, 5000, 0.395, False),  # 0.633
    ],
)
def test_backfire_needs_a_quick_deep_lift_at_high_revs(before, after, rpm, over_s, backfires):
    assert lift(before, after, rpm, over_s) == backfires


def test_a_motor_never_backfires():
    assert not lift(1.0, 0.0, 6000, character="electric")


def test_a_start_cranks_and_a_stall_shudders_into_silence():
    def car(time_s):
        rpm = np.interp(time_s, [0.2, 0.25, 0.8, 0.9, 1.4, 1.5], [0, 240, 240, 900, 900, 0])
        return {"engine_rpm": rpm, "engine_running": 0.8 < time_s < 1.4}

    sound = listen(2.4, car)

    assert not during(sound, 0, 0.19).any()
    starter = band_decibels(during(sound, 0.4, 0.8), 400, 1200)
    assert starter > band_decibels(during(sound, 1.5, 1.9), 400, 1200) + 10
    assert decibels(during(sound, 1.0, 1.4)) > -40
    assert decibels(during(sound, 1.55, 1.7)) > -45
    assert decibels(during(sound, 2.1, 2.4)) < -100


def test_a_shift_knocks():
    sound = listen(0.6, lambda time_s: ENGINE_OFF | {"gear": 2 if time_s < 0.3 else 3})

    assert not during(sound, 0, 0.28).any()
    assert decibels(during(sound, 0.28, 0.35)) > -40


def test_a_turbo_whistles_higher_with_boost_and_blows_off_on_a_lift():
    def turbo(boost_kpa, lift_s=9.0):
        return listen(
            1, lambda time_s: ENGINE_OFF | {"boost_kpa": boost_kpa, "throttle": time_s < lift_s}
        )

    low, high = (during(turbo(boost_kpa), 0.6, 0.8) for boost_kpa in (30, 100))

    assert 2000 < peak_hz(low) < peak_hz(high) - 1000
    assert decibels(during(turbo(100, lift_s=0.6), 0.6, 0.8)) > decibels(high) + 6


def edge_roughness(samples):
    """Return how much rougher the sound is where blocks meet than elsewhere.

    The sixth difference leaves little of anything smooth, and ten times any step. Each block counts
    alike, so that loud ones hide nothing, down to steps of one bit in a 16-bit file.
    """
    rough = abs(np.diff(samples, 6))[BLOCK // 2 - 3 :]
    blocks = rough[: len(rough) // BLOCK * BLOCK].reshape(-1, BLOCK) + 10 / 2**15
    by_place = (blocks / blocks.mean(axis=1, keepdims=True)).mean(axis=0)
    return by_place[BLOCK // 2 - 4 : BLOCK // 2 + 4].max() / np.median(by_place)


@pytest.mark.parametrize("character", characters())
def test_a_full_sweep_neither_clips_nor_clicks(character):
    sound = listen(8, sweep, character=character)

    assert 0.5 < abs(sound).max() < 0.99
    stepped = sound[0] * (1 + 0.05 * (np.arange(sound.shape[1]) // BLOCK % 2))
    assert edge_roughness(sound[0]) < 1.2 < edge_roughness(stepped)
    hz, power = spectrum(sound)
    assert power[hz < 10].sum() < 1e-3 * power.sum()


@pytest.mark.parametrize("character", characters())
def test_every_engine_grows_louder_with_revs_to_much_the_same_level(character):
    low, middle, high = (
        decibels(during(listen(1, PULLING | {"engine_rpm": rpm}, character=character), 0.15, 1))
        for rpm in (1500, 4000, 7300)
    )

    assert low < middle < high
    assert high == pytest.approx(-17, abs=3.5)
