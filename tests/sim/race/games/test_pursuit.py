"""Heat, escape and arrest, each on both sides of its threshold; and who is on which side."""

import pytest

from sim.channels import STATUSES
from sim.compiler.kernel import records
from sim.formats.text import FileError
from sim.race.games.pursuit import Runner, run_meters
from sim.race.rules.pursuit_escape import Pursuer, keep_scores
from sim.race.state import BUSTED, HOME, RUNNING
from tests.sim.race.games.contests import play, shipped
from tests.sim.race.games.scoring import racers_of
from tests.sim.race.games.staging import players, run, staged, things


def meters_after(seconds, gap_m, speed_mps, heat=0.0):
    runner = records(Runner, 1)[0]
    runner.gap_m, runner.heat = gap_m, heat
    for _ in range(round(60 * seconds)):
        run_meters(runner, abs(gap_m), speed_mps, speed_mps / 60)
    return runner.escape >= 1, runner.arrest >= 1


@pytest.mark.parametrize(
    ("seconds", "gap_m", "speed_mps", "heat", "escaped", "busted"),
    [
        (12.1, -111, 8.1, 0, True, False),
        (11.9, -111, 8.1, 0, False, False),
        (12.1, -109, 8.1, 0, False, False),
        (12.1, -111, 7.9, 0, False, False),
        (19.9, 111, 30, 4, False, False),
        (20.1, 111, 30, 4, True, False),
        (3.05, 9.9, 5.9, 0, False, True),
        (2.95, 9.9, 5.9, 0, False, False),
        (3.05, 10.1, 5.9, 0, False, False),
        (3.05, 9.9, 6.1, 0, False, False),
    ],
)
def test_the_thresholds_of_escape_and_arrest(seconds, gap_m, speed_mps, heat, escaped, busted):
    assert meters_after(seconds, gap_m, speed_mps, heat) == (escaped, busted)


@pytest.mark.parametrize(("speed_mps", "rises"), [(21.0, False), (23.5, True)])
def test_speeding_in_sight_raises_the_heat(speed_mps, rises):
    world = staged("pursuit")
    world.place(0, 50.0, speed_mps=speed_mps)
    run(world, 0.5, throttle=0.15)
    assert (world.cars["heat"][0] > 1) == rises


@pytest.mark.parametrize(("speed_mps", "heat"), [(2.5, 1.0), (8.0, 1.25)])
def test_ramming_the_police_raises_the_heat(speed_mps, heat):
    world = staged("pursuit")
    world.place(1, 105.0)
    world.place(0, 100.0, speed_mps=speed_mps)
    run(world, 0.4, clutch=1.0)
    assert world.cars["heat"].tolist() == [heat, heat]


@pytest.mark.parametrize(
    ("heat", "sent"), [(1.9, set()), (2.0, {"road-block"}), (3.0, {"road-block", "spike-strip"})]
)
def test_heat_brings_road_blocks_and_then_spike_strips(heat, sent):
    world = staged("pursuit")
    world.place(0, 100.0)
    players(world, "pursuit").heat[0] = heat - 1
    told = run(world, 1)[0]
    world.place(0, 700.0)
    world.place(1, 650.0)
    assert {*told, *run(world, 14)[0]} == sent
    if "spike-strip" in sent:
        (strip,) = things(world, "spike-strip")
        for number, back_m in enumerate((10, 25)):
            world.place(number, strip.station_m - back_m, strip.offset_m, speed_mps=20.0)
        assert run(world, 1.5) == [["spikes"], []]


@pytest.mark.parametrize(
    "controls",
    [{}, {"steer_rad": 9.0, "throttle": 0.3}, {"reset": True}],
    ids=["standing", "circling", "resetting"],
)
def test_nobody_escapes_or_earns_a_bounty_without_driving_on(controls):
    world = staged("pursuit")
    world.place(0, 1000.0)
    for _ in range(10):
        run(world, 2, **controls)
        run(world, 0)
    assert world.cars["escape"][0] < 0.1 and world.cars["score"][0] == 0


def test_the_police_close_on_a_suspect_who_waits_and_arrest_it():
    game = play(shipped("pursuit"), idle=True)
    assert (game.status(), game.score(), game.world.race.phase) == ("busted", 0, "results")
    assert game.position() == len(game.world.cars) and game.world.frame < 30 * 60


@pytest.mark.parametrize(("escapes", "suspects_win"), [(1, False), (2, True)])
def test_the_suspects_win_if_half_get_away_and_a_bust_loses_the_bounty(escapes, suspects_win):
    statuses = [HOME] * escapes + [BUSTED] * (4 - escapes) + [RUNNING] * 2
    racers = racers_of(
        6, Pursuer, status=statuses, is_police=[0, 0, 0, 0, 1, 1], arrests=1,
        chase_points=[50, 50, 50, 50, 10.1, 9.9],
    )  # fmt: skip
    keep_scores(None, None, racers)
    assert racers.side_is_ahead.tolist() == [suspects_win] * 4 + [not suspects_win] * 2
    assert racers.score.tolist() == [1050] * escapes + [0] * (4 - escapes) + [1010.1, 9.9]


def test_an_interceptor_puts_its_driver_among_the_police_who_start_last():
    for car, team in (("marlin", 0), ("warden", 1)):
        spec = shipped("cops-vs-racers", car=car)
        teams = [driver.team for driver in spec.race.drivers]
        assert teams[0] == team and sum(teams) == 4
        assert [entry.car.look.chassis == "police-interceptor" for entry in spec.entries] == teams
        assert all((driver.slot >= 4) == driver.team for driver in spec.race.drivers)
    assert shipped("pursuit", car="warden").race.drivers[0].team == 0
    with pytest.raises(FileError, match="both police and a suspect"):
        shipped("custom", rivals=0, toggles=("pursuit",))


def test_in_a_custom_race_an_arrest_is_a_stop_and_the_police_never_finish():
    world = staged("custom", toggles=("pursuit",), laps=1)
    world.place(0, 100.0)
    world.place(1, 93.0)
    assert "busted" in run(world, 9.2)[0]
    run(world, 4, throttle=1.0)
    assert world.cars["speed_mps"][0] < 1
    run(world, 3, throttle=1.0)
    assert world.cars["speed_mps"][0] > 5
    for station_m in (*range(400, 2600, 400), 10):
        world.place(1, station_m - 200)
        world.place(0, station_m)
        run(world, 0.1)
    assert [STATUSES[n] for n in world.cars["race_status"]] == ["finished", "off-duty"]
    assert world.cars["position"].tolist() == [1, 2]
