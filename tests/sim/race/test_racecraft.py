"""Rivals that race: passing, defending, erring and yielding, judged from the channels."""

import numpy as np
import pytest

from sim.channels import FLAGS, FRAME_HZ
from sim.race import state as layout
from sim.track.line import racing_line
from sim.world import World
from tests.sim.driving import car, some
from tests.sim.race.fields import RING, autopilot, hold, race_spec, start, with_drivers
from tests.sweeps import ACCEPTANCE, seeds

SEQUENTIAL = {"gearbox": "sequential"}
CLEAR_AHEAD_M = 6.0  # A pass counts once the car is more than its length ahead.


def count_passes(progress_m):
    apart_m = progress_m[:, :, None] - progress_m[:, None, :]
    order, passes = np.sign(apart_m[0]), 0
    for now_m in apart_m:
        swapped = (np.abs(now_m) > CLEAR_AHEAD_M) & (np.sign(now_m) != order)
        order, passes = np.where(swapped, np.sign(now_m), order), passes + swapped.sum() // 2
    return int(passes)


def equal_race(seed):
    world = World(race_spec("circuit", "larkhill", seed=seed, laps=5, entry=SEQUENTIAL))
    cars, after_lap_one, marks_m = world.cars, [], []

    def watch():
        running = cars["race_status"] == layout.RUNNING
        if world.frame % 30 == 0 and running.all() and cars["laps_done"].min() >= 1:
            after_lap_one.append(cars["progress_m"].copy())
        if world.frame % (15 * FRAME_HZ) == 0:
            marks_m.append(np.where(running, cars["progress_m"], np.nan))

    autopilot(world, watch=watch)
    assert not (np.diff(marks_m, axis=0) < 5.0).any(), "a car was stuck for 15 s"
    winner = world.spec.race.drivers[cars["position"].argmin()]
    finishers = (cars["race_status"] == layout.HOME).sum()
    return winner, count_passes(np.array(after_lap_one)), cars["mistakes"].sum(), finishers


def test_equal_cars_pass_each_other_err_and_win_in_turn():
    winners, passes, mistakes, finishers = zip(*map(equal_race, seeds(20)), strict=True)
    names, slots = {each.name for each in winners}, [each.slot + 1 for each in winners]
    print(len(names), "winners, from", slots, passes, np.mean(passes), np.mean(mistakes))
    print(sum(finishers), "finished")

    assert np.mean(finishers) >= 0.9 * 12 and min(mistakes) > 0 and min(passes) > 0
    if ACCEPTANCE:
        assert len(names) >= 5 and np.mean(passes) >= 10


def test_a_mistake_costs_time():
    def time_s(mistakes_per_bend):
        world = World(race_spec("practice", "larkhill", laps=2))
        world.race.ai.skills.mistakes_per_bend = mistakes_per_bend
        autopilot(world)
        return world.cars["race_time_s"][0], world.cars["mistakes"][0]

    (clean_s, none), (erring_s, count) = time_s(0.0), time_s(2.0)
    assert none == 0 and count >= 3 and erring_s > clean_s + 0.2 * count


@pytest.mark.parametrize("weather", some(["clear", "rain"], ["rain"]))
def test_a_supercar_from_the_back_leads_seven_hatchbacks_within_three_laps(weather):
    for seed in seeds(5):
        options = {"rivals": 7, "rival_cars": [car("wren")], "weather": weather, "seed": seed}
        world = World(race_spec("circuit", "larkhill", car("stiletto"), laps=4, **options))
        cars, flags = world.cars, set()
        start(world)
        autopilot(
            world,
            lambda cars=cars: cars["position"][0] == 1,
            watch=lambda cars=cars, flags=flags: flags.update(cars["flag"][1:]),
        )
        print(weather, seed, cars["race_time_s"][0], cars["laps_done"][0])

        assert cars["laps_done"][0] < 3 and cars["impacts"][0] == 0
        assert FLAGS.index("blue") in flags and cars["class_position"].tolist().count(1) == 2


def duel(seed, defence):
    """Return a race of two equal drivers at an even pace, with the attacker's car first."""
    spec = race_spec("circuit", "larkhill", seed=seed, rivals=1, laps=3, entry=SEQUENTIAL)
    world = World(with_drivers(spec, skill=80.0, temperament="autopilot"))
    world.race.ai.skills.defence = [0.0, defence]
    return world


@pytest.mark.parametrize(
    ("station_m", "behind_m"),
    some(
        [(at, behind) for at in (1200.0, 2280.0) for behind in (8.0, 12.0, 16.0)], [(2280.0, 12.0)]
    ),
)
def test_defending_costs_an_equal_attacker_time(station_m, behind_m):
    def attackers_s(defence):
        """Time 1500 m, from close behind at the start of a straight."""
        world = duel(1, defence)
        start(world)
        world.place(0, station_m - behind_m, speed_mps=33.0)
        world.place(1, station_m, speed_mps=33.0)
        first, end_m = world.frame, world.cars["distance_m"][0] + 1500.0
        autopilot(world, lambda: world.cars["distance_m"][0] > end_m)
        return (world.frame - first) / FRAME_HZ

    cost_s = attackers_s(1.0) - attackers_s(0.0)
    print(f"{cost_s:.2f} s")
    assert cost_s > 0.3


def count_moves(offsets_m, least_m=1.0):
    """Count the stretches of movement one way by more than `least_m`."""
    moves, way, turned_at_m = 0, 0.0, offsets_m[0]
    for offset_m in offsets_m:
        if way * (offset_m - turned_at_m) > 0.0:
            turned_at_m = offset_m
        elif abs(offset_m - turned_at_m) > least_m:
            moves, way, turned_at_m = moves + 1, np.sign(offset_m - turned_at_m), offset_m
    return moves


@pytest.mark.parametrize("weaves_every_s", some([1.0, 1.5, 2.5], [1.5]))
def test_a_defender_moves_once_however_the_attacker_weaves(weaves_every_s):
    world = duel(1, 1.0)
    cars, mind, line_m = world.cars, world.race.racers.mind, racing_line(world.spec.track, "ai")
    start(world)
    autopilot(world, lambda: cars["race_time_s"][0] > 20.0)
    for index, station_m in ((0, -262.0), (1, -245.0)):  # on the main straight
        world.place(index, station_m, line_m.offset_m[int(station_m)], speed_mps=40.0)
    mind.lane = mind.side = 0.0
    from_line_m = []

    def watch():
        mind.lane[0] = 1.0 if world.frame // int(weaves_every_s * FRAME_HZ) % 2 else -1.0
        mind.lane[0] *= 0.25
        at = world.road.sample_at(cars["station_m"][1])
        from_line_m.append(cars["offset_m"][1] - line_m.offset_m[at])

    autopilot(world, lambda: 320.0 < cars["station_m"][1] < 400.0, watch=watch)
    assert count_moves(from_line_m) == 1 and max(from_line_m) > 3.0


@pytest.mark.parametrize("weather", ["clear", "storm"])
def test_the_whole_field_is_past_a_stalled_pole_sitter_in_eight_seconds_untouched(weather):
    for seed in seeds(5):
        world = World(race_spec("circuit", "larkhill", grid=1, seed=seed, weather=weather))
        cars = world.cars
        while world.race.phase != "racing":
            hold(world, 0, throttle=float(world.race.phase == "lobby"))
        hold(world, 8.0)

        assert (cars["progress_m"][1:] > cars["progress_m"][0] + car().body.length_m).all()
        assert not cars["impacts"].any() and not cars["resets"].any()
        assert cars["gap_leader_s"][0] > 8.0 - cars["reaction_s"].max() - 3.0


def test_rivals_idle_in_the_lobby_and_hold_revs_at_the_lights():
    world, engine = World(race_spec("circuit", rivals=2)), car().engine
    hold(world, 3.0)
    assert (world.cars["engine_rpm"][1:] < 1.3 * engine.idle_rpm).all()

    autopilot(world, lambda: world.cars["start_lights"][0] == 3)
    assert world.cars["engine_rpm"][1:] == pytest.approx(0.5 * engine.redline_rpm, rel=0.2)


def test_the_ai_puts_wheels_on_kerbs_and_none_beyond():
    world = World(race_spec("practice", "larkhill", laps=1))
    frames_on_kerb, frames_off = [], []

    def watch():
        frames_on_kerb.append((world.cars["surface"][0] == 8).any())
        frames_off.append(world.cars["wheels_off"][0] > 0)

    autopilot(world, watch=watch)
    assert sum(frames_on_kerb) > 2 * FRAME_HZ and sum(frames_off) == 0


def test_a_stopped_car_brings_out_a_yellow_flag_before_it_and_not_after():
    world = World(race_spec("practice", "larkhill", rivals=1))
    world.place(0, 900.0)
    seen = {}
    while world.cars["station_m"][1] < 1300.0 or world.cars["station_m"][1] > 2000.0:
        hold(world, 0, handbrake=1.0)
        seen.setdefault(FLAGS[world.cars["flag"][1]], []).append(world.cars["station_m"][1])

    assert 670.0 < min(seen["yellow"]) < 690.0 and 895.0 < max(seen["yellow"]) < 905.0
    assert max(seen["green"]) > 905.0 and world.cars["impacts"][1] == 0


def test_a_lapped_car_gets_a_blue_flag_lets_the_leader_by_and_finishes_a_lap_down():
    spec = race_spec("circuit", RING, rivals=1, laps=7, skill=0.0, entry=SEQUENTIAL)
    world = World(spec)
    world.race.ai.skills.effort[1] = 0.4
    cars, flags = world.cars, [[], []]

    def watch():
        for own, flag in zip(flags, cars["flag"], strict=True):
            own.extend([FLAGS[flag]] * (FLAGS[flag] not in own))

    autopilot(world, watch=watch)
    assert cars["position"].tolist() == [1, 2] and (cars["race_status"] == layout.HOME).all()
    assert cars["laps_down"][0] == 0 < cars["laps_down"][1] and not cars["impacts"].any()
    assert flags[0][-2:] == ["white", "chequered"] and "blue" in set(flags[1]) - set(flags[0])
