"""`rig.make_env`, judged by Gymnasium's own checker."""

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import rig


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", [{}, {"track": "forest-stage", "random_start": True}])
def test_gymnasiums_checker_passes(options):
    check_env(rig.make_env(**options), skip_render_check=True)  # It has no way of rendering.


def run(env, policy):
    observation, _ = env.reset(seed=1)
    total, ended = 0.0, (False, False)
    while not any(ended):
        observation, reward, *ended, info = env.step(policy(observation))
        total += reward
    return total, ended, info


def test_the_observation_is_enough_to_lap_by_and_the_reward_is_the_distance():
    def policy(seen):
        speed, _, _, offset, heading, _, bend, *_ = seen
        return np.array([0.09 * bend - 0.1 * offset - 0.6 * heading, 8.0 * (0.4 - speed)])

    total_m, ended, info = run(rig.make_env(track="oval"), policy)

    assert ended == [True, False] and info["last_lap_valid"]
    assert total_m == pytest.approx(20.0 * info["time_s"], rel=0.1)


def test_leaving_the_road_terminates_and_standing_still_truncates():
    env = rig.make_env(track="oval")
    assert run(env, lambda _: [0.0, 1.0])[1] == [True, False]
    assert run(env, lambda _: [0.0, 0.0])[1] == [False, True]
    with pytest.raises(ValueError, match="Give two numbers"):
        env.step([np.nan, 0.0])
