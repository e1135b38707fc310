"""Goals, kick-offs, full time, and the order that comes of them."""

import pytest

from tests.sim.race.games.staging import run, staged, things, throw

LINE_M = 62 + 1.5


@pytest.mark.parametrize(
    ("x_m", "goals"),
    [
        (LINE_M - 0.05, [0, 0]),
        (LINE_M + 0.05, [1, 0]),
        (0.05 - LINE_M, [0, 0]),
        (-LINE_M - 0.05, [0, 1]),
    ],
)
def test_a_goal_needs_all_of_the_ball_over_the_line_and_counts_once(x_m, goals):
    world = staged("soccer")
    throw(world, (x_m, 0, 1.5))
    run(world, 2)
    assert world.cars["score"].tolist() == goals


@pytest.mark.parametrize(
    ("y_m", "z_m", "goals"), [(13.3, 1.5, 1), (15.2, 1.5, 0), (0, 6.3, 1), (0, 8.9, 0)]
)
def test_a_shot_goes_in_only_between_the_posts_and_under_the_bar(y_m, z_m, goals):
    world = staged("soccer")
    throw(world, (56, y_m, z_m), (40, 0, 0))
    run(world, 0.5)
    assert world.cars["score"][0] == goals


def test_after_a_goal_all_go_back_for_the_kick_off():
    world = staged("soccer", rivals=3)
    places = world.cars[["x_m", "y_m"]].tolist()
    world.place(0, 30.0, 20.0)
    ball = throw(world, (66, 0, 1.5))
    assert run(world, 3, throttle=1.0)[0] == ["goal", "kick-off"]
    assert world.cars[["x_m", "y_m"]].tolist() == [pytest.approx(each, abs=0.2) for each in places]
    assert ball.position_m.x == 0
    teams = world.cars["team"][world.cars["position"].argsort()]
    assert teams.tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("is_level", [False, True])
def test_full_time_ends_a_match_unless_it_is_level_and_then_a_goal_does(is_level):
    world = staged("soccer")
    world.race.referee.records["ball_game"][0].scored[0] = (0, 0 if is_level else 1)
    world.race._races.green_s -= 179.0
    run(world, 0.9)
    assert world.race.phase == "racing"
    assert ("golden-goal" in run(world, 2)[0]) == is_level
    if is_level:
        assert world.race.phase == "racing"
        throw(world, (-66, 0, 1.5))
        run(world, 2)
    assert (world.race.phase, world.cars["position"].tolist()) == ("results", [2, 1])


@pytest.mark.parametrize(
    "controls",
    [{}, {"steer_rad": 9.0, "throttle": 0.2}, {"reset": True}],
    ids=["standing", "circling", "resetting"],
)
def test_nothing_is_gained_without_playing_and_a_reset_gains_no_ground(controls):
    world = staged("soccer")
    world.place(0, -30.0, 20.0, heading_rad=1.0)
    for _ in range(8):
        run(world, 0.2)
        run(world, 2, **controls)
    assert not world.cars["score"].any() and not world.race.racers.tally.touches.any()
    assert world.cars[["x_m", "y_m"]][0].tolist() == pytest.approx((-30, 20), abs=15)


def test_a_ball_that_lies_dead_is_dropped_in_the_middle():
    world = staged("soccer")
    throw(world, (40, 30, 1.5))
    run(world, 11.9)
    assert things(world, "ball")[0].position_m.x == 40
    run(world, 0.2)
    assert things(world, "ball")[0].position_m.x == 0
