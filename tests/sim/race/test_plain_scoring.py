"""The rules that need no objects: each threshold from both sides, and ways to cheat them."""

import math
from types import SimpleNamespace

import pytest

from sim.channels import FRAME_HZ
from sim.compiler.kernel import records
from sim.physics.body import Body
from sim.race import state as layout
from sim.race.rules import canyon_lead_distance, drift_score
from sim.world import World
from tests.sim.race.fields import hold, race_spec, start


class Drift:
    """The drift rule, fed a body that moves as it is told to."""

    def __init__(self):
        self.body, self.racer = records(Body, 1)[0], records(drift_score.Drifter, 1)[0]

    def go(self, seconds, angle_rad, speed_mps=20.0):
        body = self.body
        body.speed_mps = speed_mps
        body.local_mps.x, body.local_mps.y = math.cos(angle_rad), math.sin(angle_rad)
        for _ in range(round(seconds * FRAME_HZ)):
            body.lap.progress_m += speed_mps / FRAME_HZ
            drift_score.keep_score(None, body, self.racer)
        return self


@pytest.mark.parametrize(
    ("angle_rad", "speed_mps", "points"),
    [
        (0.16, 20.0, 0.0),
        (0.18, 20.0, 36.0),
        (0.5, 7.9, 0.0),
        (0.5, 8.1, 40.5),
        (0.79, 20.0, 158.0),
        (0.9, 20.0, 160.0),
        (1.74, 20.0, 160.0),
        (1.76, 20.0, 0.0),
    ],
)
def test_a_second_of_drift_scores_within_its_angles_and_above_its_speed(
    angle_rad, speed_mps, points
):
    assert Drift().go(1.0, angle_rad, speed_mps).go(1.1, 0.0).racer.score == pytest.approx(points)


@pytest.mark.parametrize(("straight_s", "counts"), [(0.95, False), (1.05, True)])
def test_a_drift_counts_after_a_second_straight(straight_s, counts):
    assert (Drift().go(1.0, 0.5).go(straight_s, 0.0).racer.score > 0.0) == counts


@pytest.mark.parametrize(
    ("seconds", "times"), [(1.95, 1), (2.05, 2), (7.95, 4), (8.05, 5), (11, 5)]
)
def test_a_drifts_multiplier_rises_every_two_seconds_up_to_five(seconds, times):
    assert drift_score.multiplier(Drift().go(seconds, 0.5).racer) == times


@pytest.mark.parametrize(("lead_m", "ends"), [(149.9, False), (150.1, True), (-150.1, True)])
def test_a_duel_is_won_by_the_lead_gained_since_the_grid(lead_m, ends):
    settings = SimpleNamespace(slot_station_m=[-20.0, -8.0], winning_lead_m=150.0)
    racers = records(layout.Racer, 2)
    racers.slot, racers.last_progress_m = [0, 1], [480.0 + lead_m, 492.0]
    canyon_lead_distance.duel(settings, SimpleNamespace(phase=layout.RACING), racers)
    assert racers.score[0] == pytest.approx(lead_m) and all(racers.status == layout.HOME) == ends


TRICKS = {
    "standing": lambda _: {"handbrake": 1.0},
    "circling": lambda _: {"throttle": 0.6, "steer_rad": 7.0},
    "resetting": lambda frame: {"reset": frame % 60 == 0},
}


@pytest.mark.parametrize("trick", TRICKS)
@pytest.mark.parametrize(
    "mode",
    ["circuit", "time-trial", "drift", "speed-trap", "eliminator", "tournament", "canyon-duel"],
)
def test_staying_by_the_line_earns_nothing(mode, trick):
    world = World(race_spec(mode, rivals=int(mode != "time-trial")))
    row, best = world.cars[0], 0.0
    start(world)
    for frame in range(30 * FRAME_HZ):
        hold(world, 0, **TRICKS[trick](frame))
        best = max(best, row["score"] * (frame > 10 * FRAME_HZ))

    assert (row["laps_done"], row["best_lap_s"], best) == (0, 0.0, 0.0)
    assert row["position"] == len(world.cars)
