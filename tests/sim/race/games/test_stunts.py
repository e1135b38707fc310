"""Combos and their thresholds, steering in the air, restarts, and the run into a junction."""

import math

import pytest

from sim.compiler.kernel import records
from sim.physics.state import Body
from sim.race.rules.stunt_combo import Stunter, keep_score
from tests.sim.race.games.scoring import racers_of
from tests.sim.race.games.staging import press, rows_of, run, site, staged


class Run:
    """The rule alone, fed by hand."""

    def __init__(self):
        self.body, self.racer = records(Body, 1)[0], racers_of(1, Stunter)[0]
        self.body.up.z = self.body.forward.x = self.body.left.y = 1.0
        self.body.local_mps.x = 30.0

    def roll_on(self, seconds):
        self.racer.tally.air_s = 0.0
        for _ in range(round(60 * seconds)):
            keep_score(None, self.body, self.racer)
        return self

    def jump(self, seconds, rolls=0.0, spins=0.0, fresh_m=0.5):
        self.body.spin_rad_s = (math.tau * rolls / seconds, 0, math.tau * spins / seconds)
        for frame in range(round(60 * seconds)):
            self.racer.tally.air_s, self.racer.tally.fresh_m = (frame + 1) / 60, fresh_m
            keep_score(None, self.body, self.racer)
        return self


@pytest.mark.parametrize(
    ("flight", "score"),
    [
        ({"seconds": 0.48}, 0),
        ({"seconds": 0.5}, 45),
        ({"seconds": 1, "rolls": 0.86}, 90),
        ({"seconds": 1, "rolls": -0.89}, 2 * (90 + 400)),
        ({"seconds": 1, "spins": 0.86}, 90),
        ({"seconds": 1, "spins": 0.89, "rolls": 1.9}, 4 * (90 + 300 + 800)),
        ({"seconds": 1, "rolls": 1, "fresh_m": 0.0}, 0),
    ],
)
def test_what_a_flight_is_worth(flight, score):
    assert Run().jump(**flight).roll_on(7.6).racer.score == pytest.approx(score)


@pytest.mark.parametrize(
    ("upright", "sideways_mps", "score"), [(0.71, 20.9, 90), (0.69, 0, 0), (1, 21.1, 0)]
)
def test_a_flight_counts_only_on_a_clean_landing(upright, sideways_mps, score):
    flown = Run().jump(1)
    flown.body.up.z, flown.body.local_mps.y = upright, sideways_mps
    assert flown.roll_on(7.6).racer.score == pytest.approx(score)


@pytest.mark.parametrize(("apart_s", "score"), [(7.4, 2 * 180), (7.6, 180)])
def test_tricks_chain_within_seven_seconds_of_settling(apart_s, score):
    assert Run().jump(1).roll_on(apart_s).jump(1).roll_on(7.6).racer.score == pytest.approx(score)


@pytest.mark.parametrize(("impact_mps", "resets", "score"), [(8.9, 0, 90), (9.1, 0, 0), (0, 1, 0)])
def test_a_crash_or_a_reset_loses_the_combo(impact_mps, resets, score):
    flown = Run().jump(1).roll_on(1)
    flown.body.damage.impacts, flown.body.damage.impact_mps = 1, impact_mps
    flown.body.recovery.resets = resets
    assert flown.roll_on(7).racer.score == pytest.approx(score)


def test_the_multiplier_stops_at_eight():
    flown = Run()
    flown.racer.tally.near_misses = 9
    assert flown.roll_on(7.1).racer.score == 9 * 150 * 8


def fly(world, **controls):
    """Take the second ramp, hold the controls for half of the flight, and land."""
    world.place(0, 270.0, speed_mps=30.0)
    while not world.race.racers.tally.air_s[0]:
        run(world, 0, throttle=0.5)
    run(world, 0.95, **controls)
    run(world, 3.2)
    return world.cars["combo_points"][0], world.cars["combo_multiplier"][0]


@pytest.mark.parametrize(
    ("controls", "points"),
    [
        ({"steer_rad": 0.29}, 0),
        ({"steer_rad": 1.0}, 400),
        ({"steer_rad": -1.0, "handbrake": 1.0}, 300),
    ],
)
def test_the_rim_rolls_or_spins_a_car_in_the_air(controls, points):
    world = staged("stunt", rivals=0)
    chain, _ = fly(world, **controls)
    chain -= 150 * world.race.racers.tally.near_misses[0]
    assert 3 * 55 < chain - points < 3 * 85  # 58 m of flight, and a bounce


def test_the_same_ramp_pays_only_once():
    world = staged("stunt", rivals=0)
    assert fly(world, steer_rad=1.0)[0] > 0
    press(world, "reset")
    assert fly(world, steer_rad=1.0) == (0, 0) and world.cars["score"][0] == 0


@pytest.mark.parametrize("mode", ["stunt", "crash"])
@pytest.mark.parametrize(
    "controls",
    [{}, {"steer_rad": 9.0, "throttle": 0.2}, {"reset": True}],
    ids=["standing", "circling", "resetting"],
)
def test_nothing_is_scored_by_loitering_at_a_junction(mode, controls):
    world = staged(mode, rivals=0)
    world.place(0, site(world).homes[0].station_m)
    for _ in range(6):
        run(world, 2, fire=True, **controls)
        run(world, 0)
    assert world.cars["score"][0] == world.cars["combo_points"][0] == 0


@pytest.mark.parametrize(("share", "restarts"), [(1.08, False), (0.8, True)])
def test_the_shown_speed_clears_a_ditch_and_a_fall_restarts_at_once(share, restarts):
    world = staged("stunt-trial", rivals=0)
    for station_m in (1000.0, 1600.0, 1740.0):
        run(world, 0)
        world.place(0, station_m, speed_mps=20.0)
    run(world, 0)
    needed_mps = float(world.cars["ramp_speed_mps"][0])
    world.place(0, 1778.0, speed_mps=math.sqrt((share * needed_mps) ** 2 + 2 * 9.81 * 3))
    assert ("restart" in run(world, 3.6, throttle=0.25)[0]) == restarts
    assert (world.cars["station_m"][0] < 1750) == restarts
    assert world.cars["speed_mps"][0] > 10 and world.cars["lap_valid"][0]


def crash_at(speed_mps):
    world = staged("crash", rivals=0)
    row = next(n for n in rows_of(world, "traffic") if abs(site(world).things[n].offset_m) < 30)
    ground = site(world).solids[row].ground
    world.place(0, ground.station_m - 4.4, ground.offset_m, speed_mps=speed_mps)
    return world, run(world, 0.3, clutch=1.0)[0]


@pytest.mark.parametrize(("speed_mps", "counts"), [(11.8, False), (12.3, True)])
def test_a_crash_counts_above_its_least_speed_and_for_nine_seconds(speed_mps, counts):
    world, told = crash_at(speed_mps)
    assert ("too-slow" in told) != counts
    run(world, 8.5)
    assert world.cars["race_status"][0] == 0
    run(world, 0.5)
    wrecks = site(world).things.owner[: len(site(world).solids)] == 0
    cost = (site(world).homes.worth[: len(wrecks)] * site(world).solids.damage.amount)[wrecks].sum()
    assert world.cars["race_status"][0] == 1 and cost > 0
    assert world.cars["score"][0] == pytest.approx(counts * cost * speed_mps * 3.6 / 50, rel=0.02)


@pytest.mark.parametrize(("after_s", "blasts"), [(2.5, 1), (3.1, 0)])
def test_the_wreck_blows_up_once_and_only_within_three_seconds(after_s, blasts):
    world, _ = crash_at(15.0)
    run(world, after_s)
    before = site(world).things.serial[len(site(world).homes) :].sum()
    assert press(world)[0].count("hit") == blasts
    assert world.cars["blast_ready"][0] == 0
    assert site(world).things.serial[len(site(world).homes) :].sum() - before >= blasts
