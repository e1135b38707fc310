"""Items, guns and ramming, and the points that they earn."""

import math

import pytest

from sim.race.games import combat
from sim.race.rules.combat_takedown import FINISH_POINTS, keep_scores
from sim.race.state import HOME, RETIRED, RUNNING
from tests.sim.race.games.scoring import racers_of, settings_of
from tests.sim.race.games.staging import give, held, players, press, run, staged, things


@pytest.fixture
def duel():
    """The second stands 40 m ahead of the first."""
    world = staged("combat")
    world.place(0, 20.0)
    world.place(1, 60.0)
    return world


def drive_through(world, box):
    world.place(0, box.station_m - 6, box.offset_m, speed_mps=15.0)
    run(world, 0.8)


def test_three_items_are_held_and_the_next_button_turns_them(duel):
    boxes = things(duel, "pick-up")[1::3]
    for box in boxes[:4]:
        drive_through(duel, box)
    items = held(duel)
    assert len(items) == 3 and boxes[3].present
    press(duel, "next_item")
    assert held(duel) == [*items[1:], items[0]]
    run(duel, 0.2, fire=True)
    assert held(duel) == [items[2], items[0]]  # Holding the button uses only one.


@pytest.mark.parametrize("item", ["bolt", "shunt"])
@pytest.mark.parametrize("shielded", [False, True])
def test_a_shot_harms_scores_and_is_felt_unless_a_shield_is_up(duel, item, shielded):
    give(duel, 0, item)
    duel.race.referee.site.exposures[1].shield_s = 6.0 * shielded
    press(duel)
    jolt_nm = max(run(duel, 0) and abs(duel.feel(1).impact_nm) for _ in range(80))
    lost = 1 - duel.cars["health"][1]
    assert (lost > 0.25, jolt_nm > 3) == (not shielded, not shielded)
    assert duel.cars["score"].tolist() == pytest.approx([100 * lost, 0], abs=0.01)


def test_a_bolt_cannot_pass_through_an_oncoming_car_or_a_wall(duel):
    duel.place(0, 20.0, speed_mps=110.0)
    duel.place(1, 90.0, heading_rad=math.pi, speed_mps=110.0)
    give(duel, 0, "bolt", "bolt")
    press(duel)
    assert run(duel, 0.22)[1] == ["hit"]
    duel.place(0, 200.0, heading_rad=-math.pi / 2)
    press(duel)
    run(duel, 0.4)
    assert not any(each.present for each in things(duel, "bolt"))


def test_a_shunt_follows_the_road_round_a_bend(duel):
    duel.place(0, 340.0)
    duel.place(1, 500.0, 4.0)
    give(duel, 0, "shunt")
    press(duel)
    assert run(duel, 6)[1] == ["hit"]


def test_a_mine_waits_for_whoever_runs_over_it(duel):
    duel.place(0, 100.0, speed_mps=10.0)
    give(duel, 0, "mine")
    press(duel)
    assert run(duel, 3) == [[], []]
    duel.place(1, 80.0, speed_mps=20.0)
    assert run(duel, 1.5) == [[], ["hit"]] and duel.cars["score"][0] > 30


def test_boost_pushes_and_repair_mends(duel):
    duel.states[0].damage.amount = 0.8
    give(duel, 0, "repair", "boost")
    press(duel)
    assert (duel.cars["health"][0], duel.cars["damage"][0]) == (pytest.approx(0.8), 2)
    press(duel)
    run(duel, 2.1, clutch=1.0)
    assert duel.cars["speed_mps"][0] == pytest.approx(14, abs=2)


@pytest.mark.parametrize(("after_s", "takedowns"), [(4.8, 1), (5.2, 0)])
def test_a_wreck_is_owed_to_whoever_harmed_it_in_the_last_five_seconds(duel, after_s, takedowns):
    give(duel, 0, "bolt")
    press(duel)
    while not run(duel, 0)[1]:
        pass
    run(duel, after_s)
    duel.states[1].damage.amount, duel.states[1].damage.retired = 1.0, 1
    assert run(duel, 0.1) == [["takedown"] * takedowns, ["wrecked"]]
    assert duel.cars["score"][0] == pytest.approx(30 + 100 * takedowns)
    run(duel, combat.OUT_FOR_S)
    assert duel.cars["health"][1] == 1 and duel.cars["engine_running"][1]
    assert duel.cars["race_status"][1] == RUNNING and duel.cars["shield_s"][1] > 2


@pytest.mark.parametrize(("speed_mps", "scores"), [(2.9, False), (3.6, True), (20.0, True)])
def test_only_the_one_who_drives_into_the_other_scores_for_a_ram(speed_mps, scores):
    world = staged("derby")
    world.place(1, 0.0, heading_rad=math.pi / 2)
    world.place(0, -3.2, speed_mps=speed_mps)
    run(world, 0.4, clutch=1.0)
    wanted = 100 * (speed_mps / combat.TOTALS_AT_MPS) ** 2 * scores
    assert world.cars["score"].tolist() == pytest.approx([wanted, 0], rel=0.15)


def test_the_last_one_running_ends_a_derby_and_gains_nothing_by_having_hidden():
    world = staged("derby")
    world.states[1].damage.amount, world.states[1].damage.retired = 1.0, 1
    run(world, 1.5)
    assert world.race.phase == "results"
    assert world.cars[["race_status", "score"]].tolist() == [(HOME, 0), (RETIRED, 0)]


def test_places_at_the_finish_pay_down_to_the_fifth():
    racers = racers_of(7, status=HOME, laps=2, time_s=range(100, 107))
    racers.status[6] = RUNNING
    keep_scores(settings_of(laps=2), None, racers)
    assert racers.score.tolist() == [*FINISH_POINTS, 0, 0]


@pytest.mark.parametrize(
    "controls",
    [{}, {"steer_rad": 9.0, "throttle": 0.2}, {"reset": True}],
    ids=["standing", "circling", "resetting"],
)
def test_neither_items_nor_rounds_can_be_farmed(controls):
    world = staged("combat")
    box = things(world, "pick-up")[1]
    world.place(0, box.station_m, box.offset_m)
    told = [event for _ in range(10) for event in run(world, 2, **controls)[0] + run(world, 0)[0]]
    assert told.count("pick-up") == 1
    world = staged("death-race")
    for _ in range(10):
        run(world, 2, **controls)
        run(world, 0)
    assert players(world, "combat").ammo[0] < 1


def test_guns_are_loaded_by_the_metre_and_hit_what_is_ahead():
    world = staged("death-race")
    world.place(0, 220.0)
    world.place(1, 260.0, 3.0)
    run(world, 0.1)
    rounds = world.cars["ammo"][0]
    assert rounds == 10
    run(world, 3, fire=True)
    assert (world.cars["ammo"][0], world.cars["shots"][0]) == (0, rounds)
    assert world.cars["health"][1] == pytest.approx(1 - 0.02 * rounds)
