"""From a game's commands to the emulated motor, on the virtual clock."""

import math
import select

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from calibration.profile.schema import FeelSettings, Profile, Wheel
from drivers.device import DeviceError
from drivers.safety.force_loop import RimState
from drivers.virtual.effects import GameEffect, Playing
from drivers.virtual.playback import Playback
from rig.bridge.game_force import GameForce
from rig.bridge.settings import EffectGains, GameSettings
from tests.drivers.virtual import formulas
from tests.rig.bridge.virtual import BARE, VirtualBridge, constant, resisting
from tests.sweeps import ACCEPTANCE

MODELS = ["gear", "belt", "direct"]
CAP_NM = 2.0
NEAR = {"abs": 0.01 * CAP_NM}


@given(
    effects=st.lists(st.sampled_from(formulas.TIMED).flatmap(formulas.timed_effects), max_size=3),
    spring=formulas.conditions,
    gain=st.floats(0, 1),
    since_ms=st.integers(0, 990),
    position=st.floats(-1, 1),
)
def test_effects_add_up_take_the_gain_and_are_clipped(effects, spring, gain, since_ms, position):
    source, since_ms = GameForce(Profile(feel=BARE), GameSettings()), since_ms + 0.123457
    source.fit_to(None, 900.0)  # a cap of 3 Nm, and 120 updates a second
    playing = [Playing(each, 0) for each in (*effects, GameEffect("spring", condition=spring))]
    source.playback = Playback(0, tuple(playing), gain)
    rim = RimState(-position * math.radians(450))
    shares = [formulas.timed_share(each, 1, since_ms, 1000 / 60) for each in effects]
    expected = np.clip(
        gain * (sum(shares) + formulas.condition_share("spring", spring, position)), -1, 1
    )
    assert source.force(round(since_ms * 1e6), rim).steady_nm(rim) / 3 == pytest.approx(
        expected, abs=1e-3
    )


@pytest.mark.parametrize(
    ("kind", "speed_of", "expected"),
    [
        ("damper", lambda t: math.pi, -0.05 * 0.5),  # half a turn a second
        ("friction", lambda t: -3.0, 0.01),
        ("friction", lambda t: 0.25, -0.01 * 0.5),
        ("inertia", lambda t: 100.0 * t, -0.05 * 0.5),
    ],
)
def test_what_resists_movement_has_its_documented_scale(kind, speed_of, expected):
    source = GameForce(Profile(feel=BARE), GameSettings())
    source.fit_to(None, 900.0)
    source.playback = Playback(
        0, (Playing(resisting(kind, 0.01 if kind == "friction" else 0.05), 0),)
    )
    for ms in range(300):
        source.force(ms * 1_000_000, RimState(0.0, speed_of(ms / 1000)))
    assert source.parts_nm[kind] / 3 == pytest.approx(expected, rel=0.04)


@pytest.mark.parametrize("model", MODELS)
def test_full_force_is_the_cap_and_nothing_that_a_game_or_its_settings_ask_gives_more(model):
    bridge = VirtualBridge(model).play(constant(-1.0)).talk(0.5)
    assert bridge.wheel.torque_nm == pytest.approx(-CAP_NM, **NEAR)
    greedy = VirtualBridge(model, strength=4.0, gains=EffectGains(constant=4.0))
    greedy.send("gain", value=2**31 - 1)
    greedy.play(*[constant(1.0)] * 64).talk(0.5)
    assert greedy.wheel.torque_nm == pytest.approx(CAP_NM, **NEAR)
    assert greedy.channel("tick_torque_sent_nm").max() <= CAP_NM
    assert greedy.channel("rig_clipped")[-1] == greedy.channel("game_clipped")[-1] == 1.0


def test_a_game_cannot_arm_the_motor():
    bridge = VirtualBridge(arm=False).play(constant(1.0))
    bridge.send("autocenter", value=65535)
    bridge.talk(1.5)
    assert bridge.gate.state == "disarmed" and bridge.wheel.rim.angle_rad == 0.0
    assert bridge.channel("torque_constant_nm")[-1] == CAP_NM


def test_a_frozen_games_pushes_fade_after_a_second_and_come_back_as_a_ramp():
    sine = GameEffect("sine", 3000, period_ms=50)
    bridge = VirtualBridge(strength=4.0).play(*[constant(1.0)] * 3, sine, resisting("spring", -1))
    assert bridge.run(0.99).gate.sent_nm == pytest.approx(CAP_NM, **NEAR)
    assert bridge.run(0.11).gate.sent_nm == pytest.approx(0.5 * CAP_NM, abs=0.1)
    bridge.run(0.12)
    assert not bridge.run(1.0).channel("tick_torque_sent_nm", 0.95).any()
    assert 0.0 < bridge.talk(0.05).gate.sent_nm < 0.12 * CAP_NM
    assert bridge.talk(0.5).gate.sent_nm == pytest.approx(CAP_NM, **NEAR)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("phase_ms", range(0, 9, 2))
def test_the_fade_has_reached_the_motor_in_time_wherever_its_updates_fall(model, phase_ms):
    bridge = VirtualBridge(model).play(constant(1.0)).talk(0.5).run(phase_ms / 1000)
    bridge.send("play", 63, 0)
    assert bridge.run(1.2).gate.sent_nm == 0.0


def test_a_spring_outlasts_silence_and_a_knock_after_it_is_whole():
    bridge = VirtualBridge().play(resisting("spring"))
    bridge.hold(90.0)
    degrees = math.degrees(bridge.run(3.0).wheel.rim.angle_rad)
    assert bridge.wheel.torque_nm == pytest.approx(-CAP_NM * degrees / 450, **NEAR) and degrees > 85
    assert bridge.play(constant(1.0, length_ms=40)).run(0.02).gate.sent_nm > 0.99 * CAP_NM


def test_a_dead_games_force_and_autocenter_go_at_once_and_the_next_has_full_gain():
    bridge = VirtualBridge().play(constant(1.0))
    bridge.hold(-200.0)
    bridge.send("gain", value=32768)
    bridge.send("autocenter", value=65535)
    assert bridge.talk(1.0).wheel.torque_nm == pytest.approx(0.5 * 1.25 * CAP_NM, **NEAR)
    bridge.send("closed")
    bridge.send("erase")
    assert bridge.run(0.01).wheel.torque_nm == 0.0
    assert bridge.play(constant(1.0)).talk(0.1).wheel.torque_nm == pytest.approx(CAP_NM, **NEAR)


@pytest.mark.parametrize("model", MODELS)
def test_a_frozen_receiver_leaves_no_force_and_a_long_freeze_is_a_fault(model):
    bridge = VirtualBridge(model).play(constant(1.0), resisting("spring", centre=-9000)).talk(0.3)
    bridge.receiver_runs = False
    assert bridge.run(0.18).wheel.torque_nm == 0.0
    assert "stood still" in bridge.run(1.0).statuses[-1].fault
    bridge.receiver_line.close()
    with pytest.raises(DeviceError, match="has stopped"):
        bridge.run(0.01)


def test_two_thousand_updates_a_second_lose_no_stop_and_build_no_queue():
    bridge, seconds, sent = VirtualBridge(), 60 if ACCEPTANCE else 3, []

    def update():
        sent.append(0.5 + 0.3 * math.sin(len(sent) / 50))
        bridge.send("upload", effect=constant(sent[-1]))

    bridge.send("upload", effect=constant(0.0))
    for _ in range(4 * seconds):
        bridge.send("play", value=1)
        assert bridge.run(0.24, update, 2000).gate.sent_nm == pytest.approx(
            CAP_NM * sent[-1], abs=0.03
        )
        bridge.send("play", value=0)
        assert bridge.run(0.01, update, 2000).wheel.torque_nm == 0.0
        assert not select.select([bridge.line], [], [], 0)[0]
    assert bridge.run(0.1).channel("game_updates").sum() - 1 == len(sent) == 2000 * seconds
    assert 0.0 < bridge.channel("tick_motor_delay_s").max() <= 0.001


def test_a_loop_that_stood_still_takes_the_newest_word_and_no_backlog():
    bridge = VirtualBridge().play(constant(1.0)).talk(0.1)
    bridge.loop_runs = False
    bridge.run(0.5, lambda: bridge.send("upload", effect=constant(1.0)), 2000)
    bridge.send("play", value=0)
    bridge.loop_runs = True
    assert not bridge.run(0.5).channel("tick_torque_sent_nm", 0.45).any()
    assert bridge.channel("game_updates").sum() == 1001


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("kind", [*formulas.RESISTING, "all"])
def test_the_strongest_conditions_do_not_make_a_free_rim_ring(model, kind):
    bridge = VirtualBridge(model, cap_nm=3.0, strength=4.0, range_deg=90.0)
    bridge.hold(20.0)
    bridge.talk(0.4).play(*map(resisting, 4 * (formulas.RESISTING if kind == "all" else [kind])))
    bridge.wheel.rim.hands, bridge.wheel.rim.speed_rad_s = None, -3.0
    assert bridge.talk(2.0).gate.state == "live"
    assert np.ptp(np.degrees(bridge.channel("tick_steer_rad", 0.5))) < 0.5
    assert np.ptp(bridge.channel("tick_torque_sent_nm", 0.5)) < 0.3


def test_a_wave_too_quick_for_the_driver_is_not_turned_into_a_slow_one():
    bridge = VirtualBridge("gear").play(GameEffect("sine", 32767, period_ms=8)).talk(0.5)
    assert not bridge.channel("tick_torque_sent_nm", 0.5).any()


def test_the_profiles_feel_and_linearisation_apply():
    feel = FeelSettings(strength=0.5, damping=0.0)
    wheel = Wheel(force_curve=((0.0, 0.0), (0.25, 0.5), (1.0, 1.0)))
    bridge = VirtualBridge("gear", edits={"feel": feel, "wheel": wheel}).play(constant(0.3))
    assert bridge.talk(0.5).gate.sent_nm == pytest.approx(2 * 0.3 * 0.5 * CAP_NM, **NEAR)
    damped = VirtualBridge("gear", edits={"feel": replace(BARE, damping=1.0)})
    damped.hold(200.0)
    assert damped.run(0.15).gate.sent_nm < -0.5


def test_invert_turns_pushes_round_and_never_a_spring():
    bridge = VirtualBridge(invert=True, gains=EffectGains(constant=0.5))
    bridge.hold(90.0)
    bridge.play(constant(1.0), resisting("spring")).talk(1.0)
    assert bridge.channel("torque_constant_nm")[-1] == -0.5 * CAP_NM
    assert bridge.channel("torque_spring_nm")[-1] == pytest.approx(-0.2 * CAP_NM, **NEAR)
    assert bridge.wheel.torque_nm == pytest.approx(-0.7 * CAP_NM, **NEAR)
