import math

import numpy as np
import pytest

from rig.protocol.frame import FrameLayout
from rig.view.playback import Playback
from sim.frame_tables import ALL_TABLES


def frame(number, x_m=None, yaw_rad=0.0, resets=0, paused=False):
    made = FrameLayout({"bodies": ALL_TABLES["bodies"]}, 1).blank()
    rig, cars = made.rig, made.bodies
    rig["time_s"], rig["paused"] = number / 60, paused
    cars["x_m"], cars["resets"] = number if x_m is None else x_m, resets
    cars["attitude"] = (math.cos(yaw_rad / 2), 0, 0, math.sin(yaw_rad / 2))
    return made


def watch(frames, screen_hz, jitter_s=0.0):
    """Yield the time and the moment of each drawn frame."""
    due_s = np.arange(len(frames)) / 60 + np.random.default_rng(0).uniform(0, jitter_s, len(frames))
    playback, sent = Playback(), 0
    for now_s in np.arange(0.01, due_s[-1], 1 / screen_hz):
        arrived = int(np.searchsorted(due_s, now_s))
        playback.add(frames[sent:arrived])
        sent = arrived
        yield now_s, playback.advance(1 / screen_hz)


@pytest.mark.parametrize("screen_hz", [30, 59.94, 75, 144, 240])
def test_a_car_at_60_mps_moves_evenly_and_soon_on_any_screen(screen_hz):
    seen = watch([frame(number) for number in range(240)], screen_hz, jitter_s=0.004)
    now_s, x_m = np.array(
        [(now_s, moment.positions[0, 0]) for now_s, moment in seen if now_s > 1]
    ).T
    assert np.diff(x_m) * screen_hz == pytest.approx(60, rel=0.07)
    assert (now_s - x_m / 60).max() < 0.04


def test_a_spin_turns_the_short_way_past_half_a_turn():
    yaws = [math.remainder(0.1 * number, math.tau) for number in range(120)]
    for _, moment in watch([frame(n, yaw_rad=yaw) for n, yaw in enumerate(yaws)], 144):
        yaw_rad = 6 * moment.time_s
        nose = (math.cos(yaw_rad), math.sin(yaw_rad), 0)
        assert moment.rotations[0, :, 0] == pytest.approx(nose, abs=1e-3)


def test_a_reset_car_is_never_seen_on_its_way():
    frames = [frame(n, x_m=500 * (n >= 30), resets=n >= 30) for n in range(60)]
    assert {moment.positions[0, 0].round(6) for _, moment in watch(frames, 240)} == {0, 500}


def test_a_pause_comes_to_rest_on_its_frame():
    frames = [frame(min(number, 30), paused=number >= 30) for number in range(60)]
    *_, (_, moment) = watch(frames, 144)
    assert (moment.positions[0, 0], moment.step_s) == (30, 0)


def test_it_follows_a_jump_back_in_time():
    *_, (_, moment) = watch([frame(n) for n in (*range(600, 630), *range(30))], 144)
    assert 25 < moment.positions[0, 0] < 30
